"""Lower bounds on a route's mean.

One is its mean in the kinder game, where every build pays from the first turn; that is sampled, with a wide margin.
Long races outrun the sample. For them there is a second bound: the time in which the mean income, traded in fractions,
meets the bill. By Wald's identity, no play has a smaller mean.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Built, Positions
from catan_lab.forecast.estimate import steady_time
from catan_lab.races.rally.search.kinder_game import KinderGame, Purse, is_past_horizon
from catan_lab.races.rally.track import bill_of, track_of

RUNS, FEW_RUNS = 4000, 300  # of the dice; the small sample rules most routes out already
MANY_RUNS = 10_000  # for a spread, which a sample shows less well than a mean
_STD_MARGIN = 3  # standard errors of a normal sample's spread; set by trial
MARGIN = 6  # standard errors: a sample strays this far about once in a billion


class LowerBounds:
    """Bounds for the routes of one racer. With a deadline `within`, being late costs `lateness` more turns."""

    def __init__(self, positions: Positions, within: int = 0, lateness: float = 0.0) -> None:
        self._positions, self._racer = positions, positions.racers[NO_BUILDS]
        self._within, self._lateness = within, lateness
        self._track = track_of(self._racer.board, self._racer.rules)
        self._game, self._purse = cache(self._new_game), cache(self._new_purse)
        self._times, self.steady_bound = cache(self._sample_times), cache(self._steady_bound)

    def _new_game(self, runs: int) -> KinderGame:
        return KinderGame(self._racer, runs)

    def _new_purse(self, built: Built, runs: int) -> Purse:
        return self._game(runs).purse(self._positions.racers[built], [build.piece for build in built])

    def _sample_times(self, route: Tiles, runs: int) -> NDArray[np.float64]:
        by_builds = [
            self._game(runs).times(self._purse(built, runs), self._track.steps_along(racer.roads, route))
            for built, racer in self._positions.racers.items()
        ]
        return np.asarray(np.min(by_builds, axis=0))

    def _costs(self, route: Tiles, runs: int) -> NDArray[np.float64]:
        times = self._times(route, runs)
        return times + self._lateness * (times > self._within)

    def _steady_bound(self, route: Tiles) -> float:
        racer, rolls = self._racer, math.inf
        held = np.add(racer.hand.counts, racer.stash.counts)
        for built, after in self._positions.racers.items():
            need = bill_of(self._track.steps_along(after.roads, route)) + self._purse(built, FEW_RUNS).spent - held
            (time,) = steady_time(need[None], list(after.income.values()), tuple(after.rates.values()))
            if after.production or time < 1:  # with no income, only a bill that the hand can pay is ever met
                rolls = min(rolls, float(time))
        return 1 + max(0, rolls - racer.seat) / racer.players

    def rough_bound(self, route: Tiles) -> float:
        return max(self.steady_bound(route), float(self._costs(route, FEW_RUNS).mean()))

    def rules_out(self, route: Tiles, cost: float) -> bool:
        """Whether the route surely costs more than this on average."""
        if self.steady_bound(route) > cost or _least_mean(self._times(route, FEW_RUNS)) > cost:
            return True
        # The large sample takes time, and can only help where the small one has come close.
        may_help = self._within or self._times(route, FEW_RUNS).mean() > cost
        return bool(may_help) and _least_mean(self._costs(route, RUNS)) > cost

    def least_mean_and_std(self, route: Tiles, runs: int) -> tuple[float, float]:
        """A bound on the mean, and a low guess at the spread, which sevens seldom make smaller.

        A race that outruns the sample gets an infinite spread, so that it can win only on its cards or its mean.
        """
        times = self._times(route, runs)
        mean = max(self.steady_bound(route), _least_mean(times))
        if is_past_horizon(times):
            return mean, math.inf
        return mean, float(times.std()) * (1 - _STD_MARGIN / math.sqrt(2 * runs))


def _least_mean(sample: NDArray[np.float64]) -> float:
    return float(sample.mean() - MARGIN * sample.std() / math.sqrt(len(sample)))
