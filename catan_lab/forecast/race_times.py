"""The forecast of a whole race, which also says when each tile or harbour is passed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from catan_lab.board.racer import Build
from catan_lab.forecast.distribution import Distribution
from catan_lab.forecast.times import Forecast
from catan_lab.solver.layers import RaceQuestion

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


class RaceForecast(Forecast):
    """A `Forecast` of a whole race, which also says when each tile or harbour is passed.

    You get one from `rally_time` or `regatta_time`.

    Attributes
    ----------
    passes : tuple of Distribution
        The own turn on which each tile is entered, or each harbour passed.
    timetable : pandas.DataFrame
        The same as a table, with the mean wait for each.
    racer, by_turn, name, unit, kind, tolerance, table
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

        from catan_lab._tables import RoundedFrame

        rows = [
            (at.name, wait, at.mean(), at.std(), at.ppf(0.1), at.median(), at.ppf(0.9))
            for at, wait in zip(self.passes, self._waits(), strict=True)
        ]
        columns = ["place", "wait", "mean", "std", "10%", "median", "90%"]
        return RoundedFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="passed"))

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
