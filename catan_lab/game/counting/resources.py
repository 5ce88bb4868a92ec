"""Following the resource cards through a game, as one player sees them.

A move's effect is read off the engine's table, as the difference between the piles before and after it. Only thefts,
moves to the stash and discards typed as "?" hide anything, and those are read from the move alone.
"""

from collections.abc import Mapping
from functools import partial
from operator import add, sub

import numpy as np

from catan_lab.board.building import BANK
from catan_lab.board.places import add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, UNKNOWN, Cards, Counts, counts_of_one
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.forecast.estimate import Floats, IncomeAndRates, corner_earnings, earnings_of
from catan_lab.game.counting.bounds import PileBounds
from catan_lab.game.counting.sight import Sight
from catan_lab.game.counting.totals import OPEN, THE_BANK, Ints, Totals
from catan_lab.races import VARIANTS, Race

_INCOME_OFFSET = 0.15  # cards a round; trades and thefts bring a player some of what they do not earn


def player_earnings(table: BaseGame, player: PlayerState) -> IncomeAndRates:
    return earnings_of(corner_earnings(table.board, len(table.players)), player.settlements, player.cities)


def hand_shares(table: BaseGame, seat_index: int) -> list[float]:
    """The chance of each resource, for a card in a player's hand of which nothing else is known."""
    weights = [income + _INCOME_OFFSET for income in player_earnings(table, table.players[seat_index]).income]
    total = add_up(weights)
    return [weight / total for weight in weights]


class ResourceCount:
    """The `totals` that the players may hold, and bounds on their `hands` and `stashes`, in seat order."""

    def __init__(self, start: BaseGame, sight: Sight) -> None:
        self._sight = sight
        self._seats = {name: seat_index for seat_index, name in enumerate(start.named)}
        variant = VARIANTS[start.variant]
        self._advance_kind = variant.advance_kind if isinstance(variant, Race) else None
        self.hands = [_first_bounds(sight, player.name, "hand", player.hand) for player in start.players]
        self.stashes = [_first_bounds(sight, player.name, "stash", player.stash) for player in start.players]
        rows = []
        for hand, stash in zip(self.hands, self.stashes, strict=True):
            named = list(map(add, hand.least, stash.least))
            rows.append([*named, hand.size + stash.size - sum(named)])
        bank = list(start.bank.values())
        rows.append([*NO_CARDS, sum(bank)] if sight.start_has_unknown_cards else [*bank, 0])
        self.totals = Totals(rows)
        self._piles = _piles_on(start)

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""
        before, self._piles = self._piles, _piles_on(table)
        seat_index = self._seats[move.player]
        if move.kind == "robber" and move.other:
            self._see_theft(move, self._seats[move.other], table)
        elif move.kind == "stash":
            self._see_stashing(move, seat_index)
        elif move.kind == "discard":
            self._see_discard(move.gives, seat_index, table)
        elif self._piles != before or move.card == "monopoly":
            self._see_open_move(move, before)
        else:
            return
        self._fit_totals(table)

    def _see_open_move(self, move: Move, before: list[tuple[Counts, Counts]]) -> None:
        for seat_index, (old, new) in enumerate(zip(before, self._piles, strict=True)):
            for pile, had, has in zip((self.hands[seat_index], self.stashes[seat_index]), old, new, strict=True):
                if has != had:
                    self._exchange_with_bank(seat_index, pile, tuple(map(sub, has, had)))
        mover = self._seats[move.player]
        if move.kind == "play" and move.resource:  # a monopoly
            for seat_index, hand in enumerate(self.hands):
                if seat_index != mover:
                    hand.rule_out(RESOURCES.index(move.resource))
        elif move.kind == self._advance_kind:
            hand_before, hand_after = before[mover][0], self._piles[mover][0]
            for resource, (count_before, count_after) in enumerate(zip(hand_before, hand_after, strict=True)):
                if count_after < count_before:  # the stash pays first, so it has run out
                    self.stashes[mover].rule_out(resource)

    def _exchange_with_bank(self, seat_index: int, pile: PileBounds, gains: Counts) -> None:
        """In a trade between players, the bank's two parts cancel out."""
        pile.change(gains)
        self.totals.add(seat_index, gains)
        self.totals.add(THE_BANK, _negated(gains))

    def _see_theft(self, move: Move, victim: int, table: BaseGame) -> None:
        thief = self._seats[move.player]
        pile = self.stashes[victim] if move.from_stash else self.hands[victim]
        likelihoods = self._likely_cards(victim, move.from_stash)
        if move.resource and self._sight.sees(move):
            resource = RESOURCES.index(move.resource)
            self.totals.pass_seen(victim, thief, likelihoods, resource, hand_shares(table, victim)[resource])
            pile.change(counts_of_one(move.resource, -1))
            self.hands[thief].change(counts_of_one(move.resource, 1))
        else:
            self.totals.pass_unseen(victim, thief, likelihoods)
            pile.pass_unseen(1, self.hands[thief])

    def _see_stashing(self, move: Move, seat_index: int) -> None:
        hand, stash = self.hands[seat_index], self.stashes[seat_index]
        seen = move.gives.counts if self._sight.sees(move) else NO_CARDS
        hand.change(_negated(seen))
        stash.change(seen)
        hand.pass_unseen(sum(move.gives.values()) - sum(seen), stash)

    def _see_discard(self, cards: Cards, seat_index: int, table: BaseGame) -> None:
        """Cards typed as "?" are taken to be discarded at random."""
        hand = self.hands[seat_index]
        self._exchange_with_bank(seat_index, hand, _negated(cards.counts))
        for _ in range(cards[UNKNOWN]):
            self._fit_totals(table)
            self.totals.pass_unseen(seat_index, THE_BANK, self._likely_cards(seat_index, from_stash=False))
            hand.pass_unseen(1, None)

    def _fit_totals(self, table: BaseGame) -> None:
        piles = list(zip(self.hands, self.stashes, strict=True))
        least = [list(map(add, hand.least, stash.least)) for hand, stash in piles]
        most = [list(map(add, hand.most, stash.most)) for hand, stash in piles]
        self.totals.fit(
            np.array([*least, NO_CARDS], dtype=np.int16),
            np.array([*most, [BANK] * len(RESOURCES)], dtype=np.int16),
            partial(hand_shares, table),
        )

    def pile_range(self, seat_index: int, of_stash: bool) -> tuple[Ints, Ints]:
        """The least and the most of a player's total that can be in one of their piles, by case and column."""
        pile, other = self.hands[seat_index], self.stashes[seat_index]
        if of_stash:
            pile, other = other, pile
        total = self.totals.cases[:, seat_index]
        least, most = np.zeros_like(total), total.copy()
        least[:, :OPEN] = np.maximum(total[:, :OPEN] - other.most, pile.least)
        most[:, :OPEN] = np.minimum(total[:, :OPEN] - other.least, pile.most)
        return least, most

    def _likely_cards(self, seat_index: int, from_stash: bool) -> Floats:
        """The chance of each column, by case, for a card taken at random from one of a player's piles.

        The cards that could be in either pile are taken to be spread evenly between the two.
        """
        size = (self.stashes if from_stash else self.hands)[seat_index].size
        least, most = self.pile_range(seat_index, from_stash)
        in_either = most - least
        share_here = (size - least.sum(axis=1)) / np.maximum(in_either.sum(axis=1), 1)
        mean_cards: Floats = least + in_either * share_here.clip(0, 1)[:, np.newaxis]
        return mean_cards / size


def _first_bounds(sight: Sight, name: str, key: str, pile: Mapping[str, int]) -> PileBounds:
    part = sight.typed_start(name)
    named = NO_CARDS if part is None else Cards(part.get(key, {})).counts
    return PileBounds(named, unknown=sum(pile.values()) - sum(named))


def _piles_on(table: BaseGame) -> list[tuple[Counts, Counts]]:
    """Each player's hand and stash."""
    return [(tuple(player.hand.values()), tuple(player.stash.values())) for player in table.players]


def _negated(counts: Counts) -> Counts:
    return tuple(-count for count in counts)
