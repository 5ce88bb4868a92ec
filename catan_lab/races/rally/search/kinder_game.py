"""A kinder game than the Rally, whose times can be read off a sample of the dice with nothing to solve.

In it, sevens take nothing and the racer knows the dice beforehand. So some cards can be paid on the first turn when all
that was earned so far can be traded into them, and into all that was paid before. The desert holds the car from the
first turn when the bill up to its exit could be met. For any one run of the dice, no real racer is quicker.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.building import COSTS
from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES, THROWS, Counts
from catan_lab.races.rally.track import Step, bill_of, track_of

Ints = NDArray[np.int16]

HORIZON = 127  # turns; a longer race counts as this long, which keeps a bound a bound
_HALVES = (64, 32, 16, 8, 4, 2, 1)  # these add up to the horizon
_INCOMES_KEPT = 8
_FEW_CUT_SHORT = 0.01  # the share of runs


class Purse(NamedTuple):
    """What a racer has earned and spent in each run of the dice."""

    racer: Racer  # with the builds made
    earned: Ints  # [run, turn, resource], the hand included
    spent: Ints  # [resource], or [run, resource]


class KinderGame:
    """One fixed sample of the dice, for a racer's seat."""

    def __init__(self, racer: Racer, runs: int) -> None:
        self._track = track_of(racer.board, racer.rules)
        rng = np.random.default_rng(0)
        self._totals = np.array(THROWS, np.int8)[rng.integers(36, size=(racer.players, runs, HORIZON), dtype=np.int8)]
        self._totals[racer.seat :, :, 0] = 7  # a 7 pays nothing, so it stands for no roll
        # Evenly spread, since the desert's wait varies more than all else.
        self._desert_draws = (np.arange(runs) + 0.5) / runs
        self._runs = np.arange(runs)
        self._income = lru_cache(_INCOMES_KEPT)(self._find_income)

    def _find_income(self, production: tuple[tuple[int, Counts], ...]) -> Ints:
        """[run, turn, resource]: what these payouts add up to by each turn."""
        pays = np.zeros((13, len(RESOURCES)), np.int16)
        for total, cards in production:
            pays[total] = cards
        return np.cumsum(sum(pays.take(totals, axis=0) for totals in self._totals), axis=1, dtype=np.int16)

    def _income_of(self, racer: Racer) -> Ints:
        return self._income(tuple((total, cards.counts) for total, cards in racer.production.items()))

    def purse(self, racer: Racer, pieces: Sequence[str] = ()) -> Purse:
        """For a racer whose buildings all pay from the first turn, and who still owes the price of these pieces."""
        spent = np.array([COSTS[piece].counts for piece in pieces], np.int16).reshape(-1, len(RESOURCES)).sum(axis=0)
        return Purse(racer, self._income_of(racer) + np.array(racer.hand.counts, np.int16), spent.astype(np.int16))

    def after_build(self, purse: Purse, piece: str, owner: Racer) -> Purse:
        """With a piece built as soon as it can be paid. `owner` is the racer who has it.

        The trades for a building cannot be taken back. That is closer to real play, but no longer a bound on it.
        """
        spent = purse.spent + np.array(COSTS[piece].counts, np.int16)
        if piece == "road":
            return Purse(owner, purse.earned, spent)
        built_on = self._first_turn_affording(purse, spent).clip(max=HORIZON - 1)
        more = self._income_of(owner) - self._income_of(purse.racer)
        more = np.maximum(more - more[self._runs, built_on][:, None], 0)
        spare = purse.earned[self._runs, built_on] - spent
        return Purse(owner, purse.earned + more, spent + self._trades(spare, purse.racer))

    def _trades(self, spare: Ints, racer: Racer) -> Ints:
        """[run, resource]: the cards given less those taken, if the largest piles are traded for all that is short."""
        rates = np.array(list(racer.rates.values()), np.int16)
        given = spare.clip(max=0)
        short = -given.sum(axis=1)
        for lot in range(short.max()):
            piles = ((spare - given) / rates).argmax(axis=1)
            given[self._runs, piles] += rates[piles] * (short > lot)
        return given

    def _first_turn_affording(self, purse: Purse, need: Ints) -> NDArray[np.int64]:
        """For each run, the first turn (from 0) when `need` can be met, by bisection."""
        rates = np.array(list(purse.racer.rates.values()), np.int16)
        earned = purse.earned.reshape(-1, len(RESOURCES))
        first_rows = self._runs * HORIZON
        rows = first_rows.copy()
        for half in _HALVES:
            spare = earned.take(rows + (half - 1), axis=0) - need
            rows += half * (np.minimum(spare, spare // rates) @ np.ones(len(RESOURCES), np.int16) < 0)
        return rows - first_rows

    def times(self, purse: Purse, steps: Sequence[Step]) -> NDArray[np.float64]:
        """For each run, the own turns that these steps take."""

        def unpaid(some: Sequence[Step]) -> Ints:
            return np.subtract(bill_of(some), purse.racer.stash.counts).clip(0).astype(np.int16)

        times: NDArray[np.float64] = self._first_turn_affording(purse, unpaid(steps) + purse.spent).astype(float)
        for at, step in enumerate(steps):
            if (chance := self._track.chance_in_a_turn(step)) < 1:
                ready = self._first_turn_affording(purse, unpaid(steps[: at + 1]))
                times = np.maximum(times, ready + np.floor(np.log(self._desert_draws) / math.log(1 - chance)))
        return times + 1


def is_past_horizon(times: NDArray[np.float64]) -> bool:
    """Whether so many runs were cut short that a sample says little more than that the race is long."""
    return bool(np.mean(times > HORIZON) > _FEW_CUT_SHORT)
