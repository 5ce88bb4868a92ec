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
from catan_lab.solver.layers import FINISH, CourseQuestion, Key, RaceQuestion
from catan_lab.solver.levels import TOLERANCE, Answer, read_tolerance, solve
from catan_lab.solver.policy import Policy
from catan_lab.solver.schedule import Schedule
from catan_lab.solver.solver import Solver

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True)
class Advice:
    """The best moves of one turn. You get one from `Forecast.advice`.

    Attributes
    ----------
    moves : tuple of str
        In order, in the notation of game files. The payment of `time_to_afford` is not a move, and is left out.
    turns : float
        The mean own turns to finish, this one included.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> race = cl.regatta_time(me, "S2", laps=1)
    >>> advice = race.advice({"grain": 2})
    >>> advice.moves, round(advice.turns)
    (('sail grain', 'end'), 16)
    """

    moves: tuple[str, ...]
    turns: float

    def __repr__(self) -> str:
        moves = ", ".join(self.moves) if self.moves else "pay"
        return f"<{moves}: {self.turns:.2f} own turns to finish, this one included>"


class Forecast(Distribution):
    """The own turns that a racer needs under the best play: a `Distribution` that can also say how to play.

    You get one from `time_to_afford`, `rally_time` or `regatta_time`. The mean is found at once, and the whole
    distribution on first use. `help(cl.Distribution)` lists the methods shared with SciPy; docs/model.md says what
    is computed.

    A forecast can be pickled and copied, so it can come back from a process pool. It takes along its mean and
    whatever else has been worked out, but not the solver's tables.

    Attributes
    ----------
    racer : Racer
        Whom the forecast is for.
    name, unit, kind, tolerance, table
        As in `Distribution`.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> times = cl.time_to_afford(me, "city")
    >>> round(times.mean(), 1)
    8.0
    >>> times.advice({"grain": 2, "ore": 2, "wool": 4}).moves
    ('trade 4 wool for 1 ore',)
    """

    def __init__(self, name: str, race: CourseQuestion, tolerance: float = TOLERANCE) -> None:
        self.racer = racer = race.racer
        self._race = race
        self._tolerance_asked = read_tolerance(tolerance)
        self._start = race.key(0, racer.stash.counts, NO_BUILDS)
        if not race.marks:
            super().__init__(name, np.ones(1).copy, 0.0, 0.0)
            return
        answer = self._solve(self._start, racer, racer.seat)
        self._solver = answer.solver
        self._level = answer.solver.level
        super().__init__(name, self._finish, answer.tolerance, answer.mean)

    def __getstate__(self) -> dict[str, Any]:
        """What has been worked out, without the solver's tables, which are large and can be laid out again."""
        return {name: value for name, value in vars(self).items() if name not in ("_solver", "_policy")}

    @cached_property
    def _solver(self) -> Solver:
        """For a copy: over the same set of hands as the mean, so that it finds the same distribution."""
        return Solver(Schedule(self._race, [self._start]), self.racer.hand.counts, self._level, self._tolerance_asked)

    def _solve(self, key: Key, racer: Racer, seat: int) -> Answer:
        return solve(self._race, key, racer.hand.counts, seat, self._tolerance_asked)

    def _follow(self, restarts: Iterable[int] = ()) -> list[Floats]:
        """For each mark, the chance of passing it on each own turn. See `passing_times`."""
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
        """The layer that the arguments of `advice` or `discard` describe, and its solution."""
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
        """What to do with a hand on one's own turn, after the roll.

        The moves stop at a try out of the desert. Ask again once you know how it went.

        Parameters
        ----------
        hand : dict or str
            The cards in hand, such as `{"ore": 2}` or `"2 ore"`.
        passed : int, default 0
            The harbours passed or steps driven since this forecast's start.
        stash : dict or str, optional
            The cards in the stash. By default it is the racer's own at the start, and empty later.
        built : list of str, optional
            Those of the forecast's `builds` that have been made.
        tried : bool, default False
            Whether this turn's tries out of the desert have failed.

        Returns
        -------
        Advice
            The best `.moves` of this turn, and the mean `.turns` to go.

        Raises
        ------
        ReadError
            If an argument cannot be read or is out of range, or the car started on a finish tile.
        RuleError
            If the racer could not have these cards or builds.
        LimitError
            If the hand is too large to solve for.

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
        >>> race = cl.regatta_time(me, "S2", laps=1)
        >>> race.advice({"grain": 2, "ore": 2}).moves
        ('sail grain', 'sail ore', 'end')
        """
        key, answer = self._situation(hand, passed, stash, built, 0)
        race = self._race
        policy = Policy(answer.solver)
        moves = race.drives(passed, race.passed(key))
        in_desert = key is not FINISH and answer.solver.schedule.layer(key).payments[0].chance < 1
        tried = check_bool("tried", tried) and in_desert
        turns = policy.turns_after_failure if tried else answer.mean
        for move, payment in policy.turn(key, answer.solver.hand, tried):
            if move:
                moves.append(move)
            if payment:
                drives = race.drives(race.passed(key), race.passed(payment.to))
                # What follows a try out of the desert depends on the dice.
                moves += drives[:1] if payment.chance < 1 else drives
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
        """Which cards to give up on a 7.

        Parameters
        ----------
        hand : dict or str
            The cards in hand when the 7 is rolled.
        rolls_left : int, default 0
            The rolls after this 7 and before one can act: 0 on one's own roll, and at most `players - 1`.
        passed : int, default 0
            The harbours passed or steps driven since this forecast's start.
        stash : dict or str, optional
            The cards in the stash. By default it is the racer's own at the start, and empty later.
        built : list of str, optional
            Those of the forecast's `builds` that have been made.

        Returns
        -------
        Cards
            A count for each resource, like a dict. It is empty if the hand is within the limit.

        Raises
        ------
        ReadError
            If an argument cannot be read or is out of range, or the car started on a finish tile.
        RuleError
            If the racer could not have these cards or builds, or the stash covers the rest of the route.
        LimitError
            If the hand is too large to solve for.

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
        >>> race = cl.regatta_time(me, "S2", laps=1)
        >>> print(race.discard({"grain": 1, "wool": 7}))
        4 wool
        """
        rolls_left = check_int("rolls_left", rolls_left, 0, self.racer.players - 1)
        key, answer = self._situation(hand, passed, stash, built, rolls_left + 1)
        if key is FINISH:
            raise RuleError("that stash covers the rest of the route, so it does not matter what is discarded")
        return Policy(answer.solver).discard(key, answer.solver.hand, rolls_left)


class RaceForecast(Forecast):
    """A `Forecast` of a whole race, which also says when each tile or harbour is passed.

    You get one from `rally_time` or `regatta_time`.

    Attributes
    ----------
    passes : tuple of Distribution
        The own turn on which each tile is entered, or each harbour passed.
    timetable : pandas.DataFrame
        The same as a table, with the mean wait for each.
    racer, name, unit, kind, tolerance, table
        As in `Forecast`.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> race = cl.regatta_time(me, "S2", laps=1)
    >>> race.passes[0].name, round(race.passes[0].mean(), 1)
    ('S3', 5.1)
    >>> list(race.timetable.columns)
    ['place', 'wait', 'mean', 'std', '10%', 'median', '90%']
    """

    _race: RaceQuestion

    @cached_property
    def passes(self) -> tuple[Distribution, ...]:
        """A `Distribution` for each tile or harbour, in order: the own turn on which it is entered or passed."""
        marks = zip(self._race.marks, self._times, strict=True)
        return tuple(Distribution(place, times.copy, self.tolerance) for place, times in marks)

    @property
    def timetable(self) -> pd.DataFrame:
        """A DataFrame with a row for each tile or harbour, indexed by how many have then been `passed`.

        `place` names it, and `wait` is the mean own turns since the one before. `mean`, `std`, `10%`, `median` and
        `90%` describe the own turn on which it is passed.
        """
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
        """The race's graph of prices, with the time spent waiting for each step.

        Returns
        -------
        networkx.DiGraph
            A new graph, as from `rally_graph` or `regatta_graph`. Each edge that the racer takes also has `waits`,
            the mean own turns for each time that it is taken, and `wait`, their sum.

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
        >>> race = cl.regatta_time(me, "S2", laps=1)
        >>> round(race.graph().size("wait")), round(race.mean())
        (17, 17)
        """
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
