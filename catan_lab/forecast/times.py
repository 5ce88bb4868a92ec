"""Exact forecasts: how many own turns something takes under the best play."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from catan_lab.checks import check_bool, check_int
from catan_lab.errors import LimitError, ReadError, RuleError
from catan_lab.forecast.distribution import MAX_MEAN, Distribution, Floats
from catan_lab.island.resources import Cards, CardsLike
from catan_lab.rules.builds import NO_BUILDS, Build
from catan_lab.rules.racer import Racer
from catan_lab.solver.flow import passing_times
from catan_lab.solver.iteration import TOLERANCE, Answer, Solver, read_tolerance, solve
from catan_lab.solver.layers import FINISH, CourseQuestion, Key, RaceQuestion
from catan_lab.solver.policy import Policy

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True)
class Advice:
    """The best moves of one turn, and the mean own turns to finish, this one included."""

    moves: tuple[str, ...]
    turns: float

    def __repr__(self) -> str:
        return f"<{', '.join(self.moves) or 'pay'}: {self.turns:.2f} own turns to finish, this one included>"


class Forecast(Distribution):
    """The own turns that a racer needs under the best play. The distribution is worked out on first use."""

    def __init__(self, name: str, race: CourseQuestion, tolerance: float = TOLERANCE) -> None:
        self.racer = racer = race.racer
        self._race, self._asked = race, read_tolerance(tolerance)
        self._start = race.key(0, racer.stash.counts, NO_BUILDS)
        if not race.marks:
            super().__init__(name, np.ones(1).copy, 0.0, 0.0)
            return
        answer = self._solve(self._start, racer, racer.seat)
        self._solver, self._level = answer.solver, answer.solver.level
        super().__init__(name, self._finish, answer.tolerance, answer.mean)

    def __getstate__(self) -> dict[str, Any]:
        """What has been worked out, without the solver's tables, which are large and can be laid out again."""
        return {name: value for name, value in vars(self).items() if name not in ("_solver", "_policy")}

    @cached_property
    def _solver(self) -> Solver:
        """For a copy: over the same set of hands as the mean, so that it finds the same distribution."""
        layers = self._race.unfold([self._start])
        return Solver(self._race, layers, self.racer.hand.counts, self._level, self._asked)

    def _solve(self, key: Key, racer: Racer, seat: int) -> Answer:
        return solve(self._race, key, racer.hand.counts, seat, self._asked)

    def _follow(self, restarts: Iterable[int] = ()) -> list[Floats]:
        if MAX_MEAN < self.mean() < math.inf:
            raise LimitError(
                f"the mean is {self.mean():,.0f} turns, and whole distributions are given only up to {MAX_MEAN:,}; "
                "use mean(), or ask about a shorter race"
            )
        return passing_times(self._race, self._policy, self._start, set(restarts))

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self._solver)

    @cached_property
    def _times(self) -> list[Floats]:
        return self._follow() if self._race.marks else []

    def _finish(self) -> Floats:
        return self._times[-1]

    def _situation(
        self, hand: CardsLike, passed: int, stash: CardsLike | None, built: Iterable[str], seat: int
    ) -> tuple[Key, Answer]:
        if not self._race.marks:
            raise ReadError("the car already stands on a finish tile, so there is nothing to advise")
        passed = check_int("passed", passed, 0, len(self._race.marks) - 1)
        if stash is None:
            stash = {} if passed else self.racer.stash
        racer = self.racer.replace(hand=hand, stash=stash)
        key = self._race.key(passed, racer.stash.counts, self._race.positions.read(built))
        return key, self._solve(key, racer, seat)

    def advice(
        self,
        hand: CardsLike,
        *,
        passed: int = 0,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
        tried: bool = False,
    ) -> Advice:
        """What to do with this hand after one's own roll, in the notation of game files.

        `passed` counts the harbours or steps behind, from this forecast's start, and `built` lists the builds made.
        The stash is the racer's own at the start and empty later, unless given. The moves stop at a try out of
        the desert: ask again with the outcome, and `tried=True` once this turn's tries have failed.
        """
        key, answer = self._situation(hand, passed, stash, built, 0)
        race, policy = self._race, Policy(answer.solver)
        moves = race.drives(passed, race.passed(key))
        layer = answer.solver.layers.get(key)
        tried = check_bool("tried", tried) and layer is not None and layer.payments[0].chance < 1
        turns = policy.turns_after_failure if tried else answer.mean
        for move, payment in policy.turn(key, answer.solver.hand, tried):
            moves += [move] if move else []
            if payment:
                moves += race.drives(race.passed(key), race.passed(payment.to))[: 1 if payment.chance < 1 else None]
                key = payment.to
        return Advice(tuple(race.tidy(moves)), turns)

    def discard(
        self,
        hand: CardsLike,
        *,
        rolls_left: int = 0,
        passed: int = 0,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
    ) -> Cards:
        """The cards to give up on a 7, with `rolls_left` more rolls before one can act. See `advice`."""
        rolls_left = check_int("rolls_left", rolls_left, 0, self.racer.players - 1)
        key, answer = self._situation(hand, passed, stash, built, rolls_left + 1)
        if key is FINISH:
            raise RuleError("that stash covers the rest of the route, so it does not matter what is discarded")
        return Policy(answer.solver).discard(key, answer.solver.hand, rolls_left)


class RaceForecast(Forecast):
    """A forecast along a route or round the ring."""

    _race: RaceQuestion

    @cached_property
    def passes(self) -> tuple[Distribution, ...]:
        """The turn on which each tile is entered, or each harbour passed, in order."""
        marks = zip(self._race.marks, self._times, strict=True)
        return tuple(Distribution(place, times.copy, self.tolerance) for place, times in marks)

    @property
    def timetable(self) -> pd.DataFrame:
        """A row per tile or harbour: the mean `wait` for it, and the mean and the spread of the turn it is passed."""
        import pandas as pd

        rows = [
            (at.name, wait, at.mean(), at.std(), at.ppf(0.1), at.median(), at.ppf(0.9))
            for at, wait in zip(self.passes, self._waits(), strict=True)
        ]
        columns = ["place", "wait", "mean", "std", "10%", "median", "90%"]
        return pd.DataFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="passed"))

    def _waits(self) -> list[float]:
        means = [0.0, *(at.mean() for at in self.passes)]
        return [max(0.0, after - before) if math.isfinite(after) else after for before, after in pairwise(means)]

    def graph(self) -> nx.DiGraph[str]:
        """The race's graph. Each edge taken has `waits`, the mean turns for each passing, and `wait`, their sum."""
        graph = self._race.graph()
        for step, wait in zip(pairwise(self._race.tiles), self._waits(), strict=True):
            waits = (*graph.edges[step].get("waits", ()), wait)
            graph.edges[step].update(waits=waits, wait=sum(waits))
        return graph


def with_builds(name: str, builds: Sequence[Build]) -> str:
    """A forecast's name, with the builds that it allows."""
    if not builds:
        return name
    return f"{name}, with {builds[0]}" if len(builds) == 1 else f"{name}, with {len(builds)} builds"
