"""What one player can see of a game."""

import random
from collections.abc import Callable, Sequence
from functools import partial

from catan_lab._checks import check_choice
from catan_lab.board.board import Board
from catan_lab.board.racer import Racer
from catan_lab.board.resources import Cards, cards_in
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Move
from catan_lab.engine.table import MINIMUM, Player, PlayerState, player_record, trail_through
from catan_lab.game.notation import read_player
from catan_lab.races import all_kinds


class View:
    """What one player can see of a game. A bot is given one each time that it must choose.

    A view follows the game as it goes on, and never shows another player's cards or the dice to come.

    Attributes
    ----------
    name : str
        The player whose view this is.
    players : tuple of str
        Everyone's names, in seat order.
    variant : str
        "rally", "regatta" or "base".
    board : Board
    rules : Rules
    points_to_win : int or None
        None if points cannot win this game.
    hand, stash : Cards
        One's own resource cards.
    bank : Cards
        The cards left in the bank.
    deck : int
        The number of development cards left to buy.
    robber : str
        The robber's tile.
    taken : frozenset of str
        The corners and sides that opponents hold.
    turn : int
        The turns begun, by all players; 0 in the opening.
    active : str
        Whose turn it is.
    winner : str or None
        Who has won, in a game that races on.
    kinds : tuple of str
        The kinds of move that fit this moment.
    tries : int
        One's own tries to leave the desert in this turn.
    refused : tuple of Move
        One's own offers that were turned down in this turn.
    random : random.Random
        The bot's own random numbers. Draw only from these, and the same seed always gives the same game.

    Examples
    --------
    >>> import catan_lab as cl
    >>> def curious(view):
    ...     if view.turn == 1 and "roll" in view.kinds:
    ...         print(view.name, view.players, view.deck)
    ...     return view.random.choice(view.legal_moves())
    >>> game = cl.play("base", bots=[curious, "random", "random"], seed=1, rules=cl.Rules(turn_limit=3))
    red ('red', 'blue', 'white') 25
    """

    def __init__(
        self, table: BaseGame, player: PlayerState, source: random.Random, refused: Sequence[Move] = ()
    ) -> None:
        self._table = table
        self._player = player
        self._refused = refused  # whoever runs the game keeps this list up to date
        # For each kind of move, a function that lists the legal ones.
        self._listers: dict[str, Callable[[], Sequence[Move]]] = {
            kind: partial(lister, table, player) for kind, lister in table.listers.items()
        }
        self._listers["offer"] = self._offers
        self.name = player.name
        self.players = tuple(table.named)
        self.variant: str = table.variant
        self.board: Board = table.board
        self.rules: Rules = table.rules
        self.random = source

    @property
    def hand(self) -> Cards:
        """One's own resource cards, apart from the stash."""
        return cards_in(self._player.hand)

    @property
    def stash(self) -> Cards:
        """One's own cards that are put aside for driving."""
        return cards_in(self._player.stash)

    @property
    def bank(self) -> Cards:
        """The cards left in the bank."""
        # Made afresh, since the bank is too seldom the same for the cache of `cards_in`.
        return Cards({resource: count for resource, count in self._table.bank.items() if count})

    @property
    def robber(self) -> str:
        """The robber's tile."""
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
        return self._table.tries if self._player is self._table.active else 0

    @property
    def taken(self) -> frozenset[str]:
        """The corners and sides that opponents hold."""
        return frozenset(self._player.taken)

    @property
    def deck(self) -> int:
        """The development cards left to buy."""
        return sum(self._table.deck.values())

    @property
    def points_to_win(self) -> int | None:
        """The points that win the game, or None if points cannot win it."""
        return self._table.goal

    @property
    def winner(self) -> str | None:
        """Who has won, if anyone. A bot only sees a winner in a game that races on."""
        return self._table.winner.name if self._table.winner else None

    @property
    def refused(self) -> tuple[Move, ...]:
        """One's own offers that were turned down this turn."""
        return tuple(self._refused)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of move that fit this moment. Some may have no legal move, for lack of cards or room."""
        return self._table.allowed_kinds(self._player)

    def player(self, name: str | None = None) -> Player:
        """Oneself at this moment, or what can be seen of the opponent with this name.

        An opponent's `hand`, `stash` and `cards` are None, and their `points` leave out point cards. Raises a
        `CatanError` if no player has that name.
        """
        player = self._player if name is None else self._table.named[read_player(name, self.players)]
        return player_record(player, self._table.points(player), player is self._player)

    def racer(self) -> Racer:
        """One's own pieces, cards and place at the table at this moment, for any forecast."""
        return racer_at(self._table, self._player)

    def legal_moves(self, kind: str | None = None) -> list[Move]:
        """The moves that one may make now: all, or those of one `kind`, such as "road" or "trade".

        They are as from `Game.legal_moves`, but an offer is listed whether or not the partner has the card, until it
        has been turned down in this turn. Raises a `CatanError` if there is no such kind of move.
        """
        if kind is None:
            return [move for kind in self.kinds for move in self._listers[kind]()]
        if not isinstance(kind, str) or kind not in self._listers:
            check_choice("kind", kind, all_kinds())
        return list(self._listers[kind]()) if kind in self.kinds else []

    def random_move(self) -> Move:
        """A legal move, drawn evenly among the kinds and then within the kind, without listing them all."""
        kinds = list(self._table.allowed_kinds(self._player))
        draw = self.random.random
        while True:  # trying kinds in a random order is as even as listing them all, and quicker
            kind = kinds.pop(int(draw() * len(kinds)))
            if moves := self._listers[kind]():
                return moves[int(draw() * len(moves))]

    def award_roads(self) -> list[str]:
        """The sides where one more road would bring Longest Road, affordable or not. Empty for the award's holder."""
        table, me = self._table, self._player
        rivals_longest = max(rival.longest for rival in table.players if rival is not me)
        to_beat = max(MINIMUM["longest_road"] - 1, rivals_longest)
        if table.awards["longest_road"] is me or len(me.roads) < to_beat:
            return []
        return [side for side in table.open_sites(me, "road") if trail_through(me, side) > to_beat]

    def _offers(self) -> Sequence[Move]:
        return [move for move in self._table.list_offer(self._player, blind=True) if move not in self._refused]


# More that a player can see, for the kit's own bots. These are not methods, so that they are not public.


def opening_of(view: View) -> BaseGame:
    """A table of one's own, with the opening as it stands. Nothing in an opening is hidden."""
    assert not view.turn
    return view._table.copy()  # noqa: SLF001 - the view's own module


def rival_racer(view: View, name: str) -> Racer:
    """An opponent's pieces and place at the table, without their cards."""
    table = view._table  # noqa: SLF001
    return racer_at(table, table.named[name]).replace(hand={}, stash={})
