"""Lower bounds on a route's mean, from a kinder game whose times can be read off the dice.

In that game sevens take nothing, and the racer knows the dice beforehand. Every build pays from the first turn. A race
then ends on the first turn when the cards earned so far can be traded into the whole bill, the builds' cost included.
The desert holds the car from the first turn when the bill up to its exit could be met. For any one run of the dice, no
real racer is quicker.

Long races outrun the sample. For them there is a second bound: the time in which the mean income, traded in fractions,
meets the bill. By Wald's identity, no play has a smaller mean.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from catan_lab.estimate.steady import steady_time
from catan_lab.island.dice import THROWS
from catan_lab.island.places import Tiles
from catan_lab.races.rally.track import bill_of, track_of
from catan_lab.rules.builds import NO_BUILDS, Built, Positions
from catan_lab.rules.prices import COSTS

Ints = NDArray[np.int16]

RUNS, FEW_RUNS = 8000, 300  # of the dice; the small sample rules most routes out already
MARGIN = 6  # standard errors: a sample strays this far about once in a billion
_HORIZON = 127  # turns; a longer race counts as this long, which keeps the bound a bound


def _cost(built: Built) -> NDArray[np.int64]:
    return sum((np.array(COSTS[build.piece].counts) for build in built), np.zeros(5, np.int64))


class LowerBounds:
    """Bounds for the routes of one racer, from one fixed sample of dice."""

    def __init__(self, positions: Positions) -> None:
        self.positions, self.racer = positions, positions.racers[NO_BUILDS]
        rng = np.random.default_rng(0)
        throws = np.array(THROWS, np.int8)
        self.totals = throws[rng.integers(36, size=(RUNS, _HORIZON, self.racer.players), dtype=np.int8)]
        self.totals[:, 0, self.racer.seat :] = 7  # a 7 pays nothing, so it stands for no roll
        self.desert_draws = 1 - rng.random(RUNS)
        self.track = track_of(self.racer.board, self.racer.rules)
        self.earned, self.rough_bound = cache(self._earned), cache(self._rough_bound)

    def _income(self, built: Built) -> Ints:
        """[run, turn, resource]: what these buildings would have paid by each turn."""
        pays = np.zeros((13, 5), np.int16)
        for total, cards in self.positions.racers[built].production.items():
            pays[total] = cards.counts
        rounds = sum(pays.take(self.totals[:, :, roll], axis=0) for roll in range(self.racer.players))
        return np.cumsum(rounds, axis=1, dtype=np.int16)

    def _earned(self, builds: Built) -> Ints:
        return self._income(builds) + np.array(self.racer.hand.counts, np.int16)

    def _first_turn_affording(self, built: Built, need: NDArray[np.int64], runs: int) -> NDArray[np.int64]:
        """For each run, the first turn (from 0) when `need` can be met, by bisection."""
        earned = self.earned(built)
        rates = np.array(list(self.positions.racers[built].rates.values()), np.int16)
        low, rows, wanted = np.zeros(runs, np.int64), np.arange(runs), need.astype(np.int16)
        for half in (64, 32, 16, 8, 4, 2, 1):  # these add up to the horizon
            spare = earned[rows, low + half - 1] - wanted
            low += half * (np.where(spare < 0, spare, spare // rates).sum(axis=1) < 0)
        return low

    def _sampled_times(self, route: Tiles, runs: int) -> NDArray[np.float64]:
        best: NDArray[np.float64] = np.full(runs, np.inf)
        stash = np.array(self.racer.stash.counts)
        for built, racer in self.positions.racers.items():
            steps = self.track.steps_along(racer.roads, route)
            need = np.maximum(bill_of(steps) - stash, 0) + _cost(built)
            times = self._first_turn_affording(built, need, runs).astype(float)
            for at, step in enumerate(steps):
                if (chance := self.track.chance_in_a_turn(step)) < 1:
                    ready = self._first_turn_affording(built, np.maximum(bill_of(steps[: at + 1]) - stash, 0), runs)
                    times = np.maximum(times, ready + np.floor(np.log(self.desert_draws[:runs]) / math.log(1 - chance)))
            best = np.minimum(best, times)
        return best + 1

    def steady_bound(self, route: Tiles) -> float:
        racer, rolls = self.racer, math.inf
        held = np.add(racer.hand.counts, racer.stash.counts)
        for built, after in self.positions.racers.items():
            need = bill_of(self.track.steps_along(after.roads, route)) + _cost(built) - held
            (time,) = steady_time(need[None], list(after.income.values()), tuple(after.rates.values()))
            if after.production or time < 1:  # with no income, only a bill that the hand can pay is ever met
                rolls = min(rolls, float(time))
        return 1 + max(0, rolls - racer.seat) / racer.players

    def _rough_bound(self, route: Tiles) -> float:
        return max(self.steady_bound(route), float(self._sampled_times(route, FEW_RUNS).mean()))

    def rules_out(self, route: Tiles, turns: float) -> bool:
        """Whether the route surely takes more than `turns` on average."""
        if self.steady_bound(route) > turns:
            return True
        for runs in (FEW_RUNS, RUNS):
            times = self._sampled_times(route, runs)
            if times.mean() - MARGIN * times.std() / math.sqrt(runs) > turns:
                return True
        return False
