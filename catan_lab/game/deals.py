"""The deals of the resource cards that are still possible, and how likely each is. It knows no rule of the game.

A *case* has the least and the most of each resource in each pile, so that a hand of "9 ?" is one case, and not 715.
Its counts are a table by holder, pile and resource, in which the last entry along each axis is the sum of the others.
All reasoning is `_tighten`, which makes the bounds of a sum and of its parts agree. So a case may allow a deal that
closer reasoning would rule out, but never rules out a possible one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK
from catan_lab.board.resources import RESOURCES

Array = NDArray[Any]

HAND, STASH, BOTH = range(3)
SIZE = len(RESOURCES)  # the column of a pile's size
_EVERYONE = -1  # as a holder

MAX_CASES = 200  # more keep the chances of unseen thefts closer, and make each move slower
_LEAST_CHANCE = 1e-30  # so that no possible case is lost to rounding, however long the game
_MOST_LOPSIDED = 0.98  # the same, for a card's chance of being in a pile
_WAYS_TO_CHOOSE = np.array([[comb(cards, chosen) for cards in range(BANK + 1)] for chosen in range(BANK + 1)], float)


class Spot(NamedTuple):
    """Where a pile lies."""

    holder: int  # a seat, from 0
    pile: int = HAND


THE_BANK = Spot(-2)


@dataclass(frozen=True, eq=False)
class Deals:
    """Cases, with bounds by [holder, pile, column, case]. With none, no deal is possible, and it counts as false."""

    low: Array
    high: Array
    chances: Array

    @classmethod
    def of(cls, known: Array) -> Self:
        """From each pile's known cards and size, by [holder, hand or stash, column]. The bank is the last holder."""
        holders = len(known)
        low = np.zeros((holders + 1, BOTH + 1, SIZE + 1, 1), np.int16)
        high = np.full_like(low, ALL_RESOURCE_CARDS)
        low[:holders, :BOTH, :, 0], high[:holders, :BOTH, SIZE, 0] = known, known[..., SIZE]
        low[_EVERYONE, BOTH, :SIZE] = high[_EVERYONE, BOTH, :SIZE] = BANK
        return cls(low, high, np.ones(1)).tightened()[0]

    def __bool__(self) -> bool:
        return bool(len(self.chances))

    def possible(self, spot: Spot, column: int) -> range:
        """From the least to the most that a count can be."""
        return range(self.low[*spot, column].min(), self.high[*spot, column].max() + 1)

    def share(self, spot: Spot) -> Array:
        """By case: of the cards that may or may not be in a pile, the share that are."""
        low, high = self.low[spot], self.high[spot]
        missing = (low[SIZE] + high[SIZE]) / 2 - low[:SIZE].sum(axis=0)
        return np.asarray(missing / np.maximum(1, (high - low)[:SIZE].sum(axis=0)))

    def means(self, spot: Spot) -> Array:
        """By [resource, case]: a pile's mean cards, if those that may be in it are all as likely."""
        low, high = self.low[spot][:SIZE], self.high[spot][:SIZE]
        return np.asarray(low + (high - low) * self.share(spot))

    def tightened(self) -> tuple[Self, Array]:
        """With each bound as tight as the sums make it; and the numbers of the cases left. It spoils `self`."""
        low, high, kept = self.low, self.high, np.arange(len(self.chances))
        width = None
        while width != (width := (high - low).sum()):
            for axis in range(3):
                _tighten(low.swapaxes(0, axis), high.swapaxes(0, axis))
            if (is_impossible := (low > high).any(axis=(0, 1, 2))).any():
                low, high, kept = (counts.compress(~is_impossible, axis=-1) for counts in (low, high, kept))
        return type(self)(low, high, self.chances[kept]), kept

    def where(self, spot: Spot, column: int, least: int, most: int = ALL_RESOURCE_CARDS) -> Self:
        """The deals in which a count lies within these bounds. No case becomes less likely for losing some."""
        cell = (*spot, column)
        if (self.low[cell] >= least).all() and (self.high[cell] <= most).all():
            return self
        low, high = self.low.copy(), self.high.copy()
        low[cell], high[cell] = low[cell].clip(min=min(least, ALL_RESOURCE_CARDS + 1)), high[cell].clip(max=most)
        return type(self)(low, high, self.chances).tightened()[0]

    def given(self, spot: Spot, resource: int, least: int, most: int = BANK) -> Self:
        """As `where`, for a count that was seen. Each case is weighted by how likely it made that."""
        low, high = self.low[*spot, resource], self.high[*spot, resource]
        if (low >= least).all() and (high <= most).all():
            return self
        share, more = self.share(spot).clip(1 - _MOST_LOPSIDED, _MOST_LOPSIDED), np.arange(BANK + 1)[:, None]
        binomial = _WAYS_TO_CHOOSE[:, high - low] * share**more * (1 - share) ** (high - low - more)
        likelihood = binomial.sum(axis=0, where=(least <= low + more) & (low + more <= most))
        return type(self)(self.low, self.high, self.chances * likelihood).where(spot, resource, least, most)

    def moved(self, source: Spot, target: Spot, least: Array, most: Array) -> Self:
        """With so many cards moved, by [column, case]."""
        signs = np.zeros((*self.low.shape[:2], 1, 1), np.int16)
        for (holder, pile), sign in ((source, -1), (target, 1)):
            signs[[holder, holder, _EVERYONE, _EVERYONE], [pile, BOTH, pile, BOTH]] += sign
        gains, losses = signs > 0, signs < 0
        low, high = self.low + gains * least - losses * most, self.high + gains * most - losses * least
        return type(self)(low.clip(min=0), high, self.chances)

    def after_seen(self, source: Spot, target: Spot, resource: int, count: int) -> Self:
        """After cards of one resource have moved."""
        cards = np.zeros((SIZE + 1, 1), np.int16)
        cards[[resource, SIZE]] = count
        return self.given(source, resource, count).moved(source, target, cards, cards) if count else self

    def after_unseen(self, source: Spot, target: Spot, count: int) -> Self:
        """After cards have moved that their holder chose."""
        deals = self.where(source, SIZE, count)
        low, high = deals.low[source], deals.high[source]
        most, least = high.clip(max=count), (low - (high[SIZE] - count)).clip(min=0)
        least[SIZE] = count
        _tighten(least, most)
        return deals.moved(source, target, least, most).tightened()[0]

    def after_draw(self, source: Spot, target: Spot, resources: Sequence[int]) -> Self:
        """After a card was drawn at random, and proved to be one of these resources."""
        deals = self.where(source, SIZE, 1)
        means = deals.means(source)
        branches = []
        for resource in resources:
            weighted = type(self)(deals.low, deals.high, deals.chances * means[resource] / means.sum(axis=0))
            branches.append(weighted.where(source, resource, 1).after_seen(source, target, resource, 1))
        return self.any_of(branches)

    @classmethod
    def any_of(cls, branches: Sequence[Self]) -> Self:
        """Cases in which each holder has the same become one. So do the least likely, past `MAX_CASES`."""
        low, high, chances = branches[0].low, branches[0].high, np.concatenate([one.chances for one in branches])
        if len(chances):
            chances = chances / max(chances.sum(), _LEAST_CHANCE**2) + _LEAST_CHANCE
        if len(branches) == 1 or not len(chances):
            return cls(low, high, chances)
        low, high = (
            np.concatenate([one.low for one in branches], -1),
            np.concatenate([one.high for one in branches], -1),
        )
        held = np.concatenate([low[:, BOTH], high[:, BOTH]]).reshape(-1, len(chances)).T.copy()
        _, groups = np.unique(held.view(f"V{held[0].nbytes}").ravel(), return_inverse=True)  # quicker than by rows
        ranks = np.argsort(-np.bincount(groups, chances), kind="stable").argsort().clip(max=MAX_CASES - 1)[groups]
        order = ranks.argsort(kind="stable")
        firsts = np.searchsorted(ranks[order], np.arange(ranks.max() + 1))
        low, high = np.minimum.reduceat(low[..., order], firsts, -1), np.maximum.reduceat(high[..., order], firsts, -1)
        return cls(np.ascontiguousarray(low), np.ascontiguousarray(high), np.bincount(ranks, chances))


def _tighten(low: Array, high: Array) -> None:
    """Along the first axis, whose last entry is the sum of the others."""
    least_sum, most_sum = low[:-1].sum(axis=0, dtype=low.dtype), high[:-1].sum(axis=0, dtype=low.dtype)
    np.maximum(low[-1], least_sum, out=low[-1])
    np.minimum(high[-1], most_sum, out=high[-1])
    least, most = high[:-1] - (most_sum - low[-1]), low[:-1] + (high[-1] - least_sum)
    np.maximum(low[:-1], least, out=low[:-1])
    np.minimum(high[:-1], most, out=high[:-1])
