"""The cards of a game as users are shown them: those that are certain by name, and the rest as "?".

A card is certain if it is there under every filling. The piles' sizes are the engine's. They too can rest on a guess,
after a monopoly or a step from a stash with unknown cards, so nothing is concluded from such a size.
"""

from collections import Counter
from collections.abc import Mapping
from copy import copy
from typing import Any

from catan_lab._checks import not_none
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards, cards_in
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Pile, Player, PlayerState, player_record, spread
from catan_lab.game.counting.development import DevelopmentCount
from catan_lab.game.counting.sight import Sight
from catan_lab.game.unknown.resource_guesses import is_advance, is_theft
from catan_lab.races import VARIANTS


class ShownCards:
    """For a game without unknown cards, which shows all that lies on the table."""

    has_unknown_cards = False

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""

    def bank(self, table: BaseGame) -> Cards:
        return cards_in(table.bank)

    def player(self, table: BaseGame, player: PlayerState) -> Player:
        return player_record(player, table.points(player), openly=True)

    def stripped(self, player: PlayerState) -> PlayerState:
        """The player with only their certain cards, for reading."""
        return player

    def score(self, table: BaseGame, player: PlayerState) -> int:
        return VARIANTS[table.variant].score(table, player)

    def progress(self, table: BaseGame, player: PlayerState) -> float:
        return table.progress(player)


class CertainCards(ShownCards):
    """Follows a game with unknown cards from its `start`. `position` is in its plain form."""

    has_unknown_cards = True

    def __init__(self, start: BaseGame, position: Mapping[str, Any] | None) -> None:
        sight = Sight(None, position)
        parts = {name: not_none(sight.typed_start(name)) for name in start.named}
        self._hands = {name: _named(part.get("hand", {})) for name, part in parts.items()}
        self._stashes = {name: _named(part.get("stash", {})) for name, part in parts.items()}
        self._bank = Counter[str]()
        self._development = DevelopmentCount(start, sight)
        self._with_guessed_sizes: set[str] = set()
        self._take_stock(start)

    def see(self, move: Move, table: BaseGame) -> None:
        self._development.see(move, table)
        hand = self._hands[move.player]
        if is_theft(move) and move.guessed:
            victim = table.named[not_none(move.other)]
            certain, left = (self._stashes, victim.stash) if move.from_stash else (self._hands, victim.hand)
            self._pass_unseen(1, victim.name, certain[victim.name], left, hand)
        elif UNKNOWN in move.gives:
            target = self._stashes[move.player] if move.kind == "stash" else self._bank
            hand -= _named(move.gives)
            target += _named(move.gives)
            self._pass_unseen(move.gives[UNKNOWN], move.player, hand, table.named[move.player].hand, target)
        elif move.kind == "play" and move.resource:
            self._see_monopoly(move.player, move.resource)
        elif is_advance(table, move):
            self._see_advance(move.player, table)
        else:
            for player in table.players:
                _follow(self._hands[player.name], self._hands_before[player.name], player.hand)
                _follow(self._stashes[player.name], self._stashes_before[player.name], player.stash)
            _follow(self._bank, self._bank_before, table.bank)
        self._take_stock(table)

    def _pass_unseen(self, count: int, owner: str, source: Counter[str], left: Pile, target: Counter[str]) -> None:
        """Any of the `source` may have gone, and those that the cards `left` have no room for must have."""
        if owner not in self._with_guessed_sizes:
            target += source - Counter(dict.fromkeys(RESOURCES, sum(left.values())))
        source -= Counter(dict.fromkeys(RESOURCES, count))

    def _see_monopoly(self, taker: str, resource: str) -> None:
        for name, hand in self._hands.items():
            if name != taker:
                if name in self._with_guessed_sizes or hand.total() < sum(self._hands_before[name].values()):
                    self._with_guessed_sizes |= {name, taker}
                self._hands[taker][resource] += hand.pop(resource, 0)

    def _see_advance(self, name: str, table: BaseGame) -> None:
        """The stash pays first. Its unknown cards may have paid, or the hand."""
        price = Counter(table.bank) - Counter(self._bank_before)
        beyond_stash = price - self._stashes[name]
        if beyond_stash and self._stashes[name].total() < sum(self._stashes_before[name].values()):
            self._with_guessed_sizes.add(name)
        self._stashes[name] -= price
        self._hands[name] -= beyond_stash
        self._bank += price

    def _take_stock(self, table: BaseGame) -> None:
        """Note the piles for the next move, and that the bank has all the cards that no player can."""
        self._hands_before = {player.name: dict(player.hand) for player in table.players}
        self._stashes_before = {player.name: dict(player.stash) for player in table.players}
        self._bank_before = dict(table.bank)
        piles = [*self._hands.values(), *self._stashes.values()]
        held = [sum(pile[resource] for pile in piles) for resource in RESOURCES]
        unknown = ALL_RESOURCE_CARDS - sum(table.bank.values()) - sum(held)
        for resource, count in zip(RESOURCES, held, strict=True):
            self._bank[resource] = max(self._bank[resource], BANK - count - unknown)

    def bank(self, table: BaseGame) -> Cards:
        return _with_rest_unknown(self._bank, table.bank)

    def player(self, table: BaseGame, player: PlayerState) -> Player:
        certain = self.stripped(player).cards
        return (
            super()
            .player(table, player)
            ._replace(
                hand=_with_rest_unknown(self._hands[player.name], player.hand),
                stash=_with_rest_unknown(self._stashes[player.name], player.stash),
                cards=spread(certain | {UNKNOWN: sum(player.cards.values()) - sum(certain.values())}),
                points=table.points(player) - player.cards["point"] + certain["point"],
            )
        )

    def score(self, table: BaseGame, player: PlayerState) -> int:
        return super().score(*self._with_stripped(table, player))

    def progress(self, table: BaseGame, player: PlayerState) -> float:
        return super().progress(*self._with_stripped(table, player))

    def _with_stripped(self, table: BaseGame, player: PlayerState) -> tuple[BaseGame, PlayerState]:
        """The stripped player, and a table for reading on which they have the player's awards."""
        stripped, for_reading = self.stripped(player), copy(table)
        for_reading.awards = {award: stripped if holder is player else holder for award, holder in table.awards.items()}
        return for_reading, stripped

    def stripped(self, player: PlayerState) -> PlayerState:
        stripped = copy(player)
        stripped.hand = {resource: self._hands[player.name][resource] for resource in RESOURCES}
        stripped.stash = {resource: self._stashes[player.name][resource] for resource in RESOURCES}
        seen = self._development.seen_cards(player.name)
        stripped.cards = {card: seen.count(card) for card in DECK}
        return stripped


def _named(cards: Mapping[str, int]) -> Counter[str]:
    return Counter({resource: count for resource, count in cards.items() if resource != UNKNOWN})


def _follow(certain: Counter[str], before: Pile, after: Pile) -> None:
    """Cards that came or went in the open. What the certain cards could not pay, unknown ones did."""
    if before != after:
        for resource in RESOURCES:
            certain[resource] = max(0, certain[resource] + after[resource] - before[resource])


def _with_rest_unknown(certain: Counter[str], pile: Pile) -> Cards:
    named = Cards.of(certain[resource] for resource in RESOURCES)
    return named.with_unknown(sum(pile.values()) - certain.total())
