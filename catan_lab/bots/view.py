"""What one seat can see."""

import random
from collections.abc import Callable, Sequence
from functools import partial

from catan_lab.board.board import Board
from catan_lab.checks import check_choice
from catan_lab.engine import awards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player, PlayerState, seen
from catan_lab.engine.racers import racer_at
from catan_lab.game.notation import read_player
from catan_lab.island.resources import Cards, cards_in
from catan_lab.races import all_kinds
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import Racer


class View:
    """What a bot is given. It follows the game, and never shows another player's cards or the dice to come."""

    def __init__(self, table: BaseGame, seat: PlayerState, source: random.Random, refused: Sequence[Move] = ()) -> None:
        self._table, self._seat = table, seat
        self._refused = refused  # whoever runs the game keeps this list up to date
        self._list: dict[str, Callable[[], Sequence[Move]]] = {
            kind: partial(lister, table, seat) for kind, lister in table.listers.items()
        } | {"offer": self._offers}
        self.name, self.players = seat.name, tuple(table.named)
        self.variant: str = table.variant
        self.board: Board = table.board
        self.rules: Rules = table.rules
        self.random = source

    @property
    def hand(self) -> Cards:
        return cards_in(self._seat.hand)

    @property
    def stash(self) -> Cards:
        return cards_in(self._seat.stash)

    @property
    def bank(self) -> Cards:
        return cards_in(self._table.bank)

    @property
    def robber(self) -> str:
        return self._table.robber

    @property
    def turn(self) -> int:
        """The turns begun, by all players; 0 in the opening."""
        return self._table.turn

    @property
    def active(self) -> str:
        """Whose turn it is."""
        return self._table.active.name

    @property
    def tries(self) -> int:
        """One's own tries to leave the desert in this turn."""
        return self._table.tries if self._seat is self._table.active else 0

    @property
    def taken(self) -> frozenset[str]:
        """The corners and sides that opponents hold."""
        return frozenset(self._seat.taken)

    @property
    def deck(self) -> int:
        """The development cards left to buy."""
        return sum(self._table.deck.values())

    @property
    def points_to_win(self) -> int | None:
        return self._table.goal

    @property
    def winner(self) -> str | None:
        """Someone only in a game that races on."""
        return self._table.winner.name if self._table.winner else None

    @property
    def refused(self) -> tuple[Move, ...]:
        """One's own offers that were turned down this turn."""
        return tuple(self._refused)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of move whose moment it is. Some may have no legal move, for lack of cards or room."""
        return self._table.moment(self._seat)

    def player(self, name: str | None = None) -> Player:
        """Oneself, or what can be seen of an opponent."""
        seat = self._seat if name is None else self._table.named[read_player(name, self.players)]
        return seen(seat, self._table.points(seat), seat is self._seat)

    def racer(self) -> Racer:
        """One's own position, for any forecast."""
        return racer_at(self._table, self._seat)

    def legal_moves(self, kind: str | None = None) -> list[Move]:
        """As for a game, but an offer is listed whether or not the partner has the card."""
        if kind is None:
            return [move for kind in self.kinds for move in self._list[kind]()]
        if not isinstance(kind, str) or kind not in self._list:
            check_choice("kind", kind, all_kinds())
        return list(self._list[kind]()) if kind in self.kinds else []

    def award_roads(self) -> list[str]:
        """Where one more road would bring Longest Road."""
        table, seat = self._table, self._seat
        length = max(awards.LEAST["longest_road"] - 1, *(other.longest for other in table.players if other is not seat))
        if table.awards["longest_road"] is seat or len(seat.roads) < length:
            return []
        return [side for side in table.open_sites(seat, "road") if awards.trail_through(seat, side) > length]

    def _offers(self) -> Sequence[Move]:
        return [move for move in self._table.list_offer(self._seat, blind=True) if move not in self._refused]
