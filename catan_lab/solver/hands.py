"""The hands that a question follows, and how rolls, trades and payments turn one into another.

There is no end to the hands a racer could hold, so only the likely ones are kept. A hand's weight guesses the
chance of holding at least those cards: what one might keep at the end of a turn (the payment being saved for, and
a few spares), plus one round of rolls. Hands above a floor are kept, with every hand that trades or payments make
of them. A card that would lead outside the set is lost. The guess only shapes the set: the solver lowers the floor,
one `level` at a time, until the answer stands still.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from catan_lab.errors import LimitError
from catan_lab.island.arithmetic import add_up
from catan_lab.island.resources import NO_CARDS, Counts
from catan_lab.rules.prices import discards
from catan_lab.solver import kernels
from catan_lab.solver.kernels import SEVEN, Array
from catan_lab.solver.layers import Economy, Question

MAX_HANDS = 3_000_000
MAX_HAND = 50  # cards to start with
MAX_SIZE = 100  # cards at any time

# The odds of keeping one more spare card: short of a trade, enough for one, never produced, and over the hand limit.
_SPARE, _TRADABLE, _UNPRODUCED, _CROWDED = 0.8, 0.2, 0.05, 0.7
_STASHED = 0.4  # and one that the stash would take
_FIRST_FLOOR, _FLOOR_STEP = 1e-2, 0.1


class Moves(NamedTuple):
    """What one economy does to each hand."""

    gained: Array  # [hand, payout]: the hand after it, or none if it changes nothing
    chances: Array  # [payout]
    stay: Array  # [hand]: the chance that a roll changes nothing
    traders: Array  # [lot]: a hand, once for each resource that it can trade away
    trades: Array  # [lot, card taken]: the hand after that trade
    starts: Array  # hand h's trades are trades.ravel()[starts[h] : starts[h + 1]]


class Hands:
    def __init__(self, question: Question, hand: Counts, level: float, stashed: tuple[int, ...]) -> None:
        self.cards, self.weights, self._ranks, slots = _gather(question, hand, level, stashed)
        self.count = count = len(self.cards)
        self._slots = slots
        numbers = np.arange(count + 1, dtype=np.uint32)
        self._fewer, self._more = np.full((5, count + 1), count, np.uint32), np.tile(numbers, (5, 1))
        kernels.link_hands(self.cards, slots, self._fewer, self._more)
        self._numbers = numbers
        self.parts = np.ascontiguousarray(np.where(self._fewer < count, self._fewer, self._fewer.min(axis=0)).T)

        sizes = self.cards.sum(axis=1)
        first = np.searchsorted(sizes, np.arange(sizes[-1] + 2))
        limit = question.racer.rules.hand_limit
        largest = {size - discards(size, limit): size for size in range(sizes[-1] + 1) if size > limit}
        cuts = [(first[kept], first[kept + 1], first[size + 1]) for kept, size in reversed(largest.items())]
        self.cuts = np.array(cuts, np.int64).reshape(-1, 3)
        self.first_over = int(first[limit + 1]) if cuts else count
        self.keepable = int(cuts[0][1]) if cuts else 0  # the hands that a 7 can leave are among the first so many
        self.paid, self.moves = cache(self._paid), cache(self._moves)

    def number(self, hand: Counts) -> int:
        return int(self._slots[kernels.rank(*hand)])

    def find(self, hand: Counts) -> int | None:
        """Its number, if it is in the set."""
        rank = kernels.rank(*hand)
        return int(self._slots[rank]) if rank < len(self._slots) and self._ranks[self._slots[rank]] == rank else None

    def within(self, other: "Hands") -> Array:
        """Each hand's number in another set, with "no such hand" last. One that is not there loses cards to fit."""
        hands = self._numbers[:-1].copy()
        while True:
            numbers = other._slots.take(self._ranks[hands], mode="clip")
            missing = other._ranks[numbers] != self._ranks[hands]
            if not missing.any():
                return np.append(numbers, np.uint32(other.count))
            hands[missing] = self.parts[hands[missing], 0]

    def _paid(self, cost: Counts) -> Array:
        """Each hand after paying `cost`."""
        return self._follow(self._fewer, cost)

    def _follow(self, links: Array, cards: Counts) -> Array:
        hands = self._numbers
        for resource in np.repeat(range(5), cards):
            hands = links[resource].take(hands)
        return hands

    def _moves(self, economy: Economy) -> Moves:
        count, gains = self.count, economy.gains()
        gained = np.empty((count, len(gains)), np.uint32)
        stay = np.full(count, 1.0 - add_up(gains.values()))
        stay[self.first_over :] -= SEVEN
        for column, (cards, chance) in enumerate(gains.items()):
            after = self._follow(self._more, cards)[:count]
            full = after == self._numbers[:count]
            gained[:, column] = np.where(full, count, after)
            stay += chance * full
        # A hand with no room for any payout would wait for ever, unless a 7 halves it. Let it start afresh.
        blocked = np.flatnonzero((gained[: self.first_over] == count).all(axis=1))
        gained[blocked], stay[blocked] = gained[0], stay[0]
        lots = [self._paid(tuple(rate * (r == give) for r in range(5))) for give, rate in enumerate(economy.rates)]
        hands, gives = np.nonzero(np.stack(lots, axis=1) < count)
        takes = np.array([[take for take in range(5) if take != give] for give in range(5)])[gives]
        trades = self._more[takes, np.stack(lots)[gives, hands][:, None]]
        starts = (4 * np.searchsorted(hands, self._numbers)).astype(np.uint32)
        return Moves(
            gained, np.array(list(gains.values()), float), np.minimum(stay, 1), hands.astype(np.uint32), trades, starts
        )


def _gather(question: Question, hand: Counts, level: float, stashed: tuple[int, ...]) -> tuple[Array, ...]:
    """The hands in order of size, their weights and ranks, and the number of each by its rank."""
    if sum(hand) > MAX_HAND:
        raise LimitError(f"a forecast takes a hand of up to {MAX_HAND} cards, not {sum(hand)}; spend some first")
    racer, economies = question.racer, set(question.economies.values())
    richest: dict[int, Counts] = {}
    for total, paid in (pair for economy in economies for pair in economy.production):
        richest[total] = tuple(map(max, paid, richest.get(total, NO_CARDS)))
    rates = np.array([economy.rates for economy in economies])
    gains = Economy(tuple(sorted(richest.items())), NO_CARDS).gains()
    payouts = np.array(list(gains), np.int64).reshape(-1, 5)

    extra = np.arange(MAX_SIZE + 1)
    odds = np.where(extra < rates.max(axis=0)[:, None], _SPARE, _TRADABLE)
    odds[list(stashed)] = np.minimum(odds[list(stashed)], _STASHED)
    odds[~payouts.any(axis=0)] = _UNPRODUCED
    odds[:, 0] = 1
    kept = np.array(sorted(question.aims | {hand}), np.int64)
    free = np.maximum(kept.sum(axis=1), min(racer.rules.hand_limit, MAX_SIZE))

    # Memory that is never written to costs nothing.
    cards, reach = np.zeros((MAX_HANDS, 5), np.int8), np.zeros((MAX_HANDS, 5), np.float32)
    slots = np.zeros(comb(MAX_SIZE + 5, 5), np.uint32)
    floor = _FIRST_FLOOR * _FLOOR_STEP**level
    count = kernels.gather_hands(
        cards, slots, reach, np.zeros(5, np.int64), kept, odds.cumprod(axis=1), _CROWDED**extra, free,
        payouts, np.array(list(gains.values()), float), rates.min(axis=0), racer.players, floor,
    )  # fmt: skip
    if count < 0:
        raise LimitError(
            f"this question needs more than the limit of {MAX_HANDS:,} different hands; "
            "ask with fewer cards in hand or in one payment, fewer builds, or a looser tolerance"
        )
    slots = slots[: comb(int(cards[:count].sum(axis=1).max()) + 5, 5)].copy()
    ranks = np.flatnonzero(slots)
    rows = slots[ranks] - 1
    slots[ranks] = np.arange(count)
    weights = reach[rows, racer.players].astype(float)
    return cards[rows], weights / weights.sum(), ranks, slots
