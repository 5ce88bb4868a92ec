"""The exact time that a ship takes for its laps."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from catan_lab._checks import check_type
from catan_lab._display import counted, figure
from catan_lab.board.racer import Racer, read_builds
from catan_lab.board.rules import Rules
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Distribution
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.regatta.ring import regatta_graph, ring_of
from catan_lab.races.tolls import TollQuestion, read_tolls_paid

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

    from catan_lab.plotting.island import Map


class _LapsQuestion(TollQuestion):
    """Some laps from a buoy, which need not be as many as the rules ask for."""

    def graph(self) -> nx.DiGraph[str]:
        return regatta_graph(self.racer.board, rules=self.racer.rules)


class RegattaForecast(RaceForecast):
    """How many own turns a ship takes to finish. `regatta_time` gives one.

    It is a `Distribution`, and also has its `start`, its `laps`, a `timetable`, the best moves (`advice`) and a map.

    Examples
    --------
    >>> [round(lap.mean()) for lap in cl.regatta_time(me, "S2").laps]
    [18, 14]
    """

    _race: _LapsQuestion

    @property
    def start(self) -> str:
        """The buoy: the sea tile where the race began."""
        return self._race.tolls[0].here

    @cached_property
    def laps(self) -> tuple[Distribution, ...]:
        """A `Distribution` of own turns for each lap still to sail. Their means add up to the race's.

        The race is played for its whole length, so the first of two laps is not the same as a race of one lap. With
        `by_turn`, only a last lap can be timed alone.
        """
        race, lap_length = self._race, len(set(self._race.tolls))
        laps_left = range(race.paid // lap_length + 1, len(race.tolls) // lap_length + 1)
        if self.by_turn and len(laps_left) > 1:
            raise RuleError("with by_turn, laps are not timed one by one; .timetable says when each harbour is passed")
        tolls_to_end = {lap: lap * lap_length - race.paid for lap in laps_left}
        times = self._follow(tolls_to_end.values()) if len(laps_left) > 1 else self._times
        return tuple(
            Distribution(f"Lap {lap}", times[tolls - 1].copy, self.tolerance) for lap, tolls in tolls_to_end.items()
        )

    def _is_like_fitted_races(self) -> bool:
        """With more laps, the opponents have longer to build, and the fitted ranges are too narrow."""
        laps = len(self._race.tolls) // len(set(self._race.tolls))
        return laps <= Rules.laps and super()._is_like_fitted_races()

    def plot_map(self) -> Figure:
        """Draw the ring, with each toll and the mean own turns spent waiting to pay it."""
        from catan_lab.plotting import regatta

        island = regatta.ring_map(self.racer, self.start, mean_waits(self.graph()))
        return figure(island.spec(f"Tolls from {self.start}, and the mean wait before each"))

    def _course_map(self) -> Map:
        from catan_lab.plotting import regatta

        return regatta.ring_map(self.racer, self._race.tiles[0])


def mean_waits(graph: nx.DiGraph[str]) -> dict[str, float]:
    """From a forecast's graph: the mean turns that the ship spends on a tile, each time that it is there."""
    return {here: fmean(edge["waits"]) for here, _, edge in graph.edges(data=True) if "waits" in edge}


def regatta_time(
    racer: Racer,
    start: str,
    *,
    laps: int | None = None,
    at: str | None = None,
    lap: int | None = None,
    tolls_paid: int = 0,
    builds: Iterable[str] = (),
    tolerance: float = TOLERANCE,
    by_turn: int | None = None,
) -> RegattaForecast:
    """How many own turns does a ship take to finish the Regatta, under the best play?

    This is a solo forecast: it is exact for a racer who is alone with the dice, with no robber and no opponents.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    start : str
        The buoy: the open-sea tile where the ship began, such as "S2".
    laps : int, optional
        The length of the race, up to 100 laps. Unless given, that of the racer's rules.
    at : str, optional
        The tile where the ship is now. Unless given, it is at its buoy.
    lap : int, optional
        The lap that the ship is in, counted from 1. Back at its buoy, it is in the next.
    tolls_paid : int, default 0
        In place of `at` and `lap`, how many tolls the ship has behind it.
    builds : list of str, optional
        Up to 10 builds that the racer may make, such as "city A1-A2-B2", "settle B3-B4-C4" or "road B2-C2". Each is
        made at the best moment, which may be never.
    tolerance : float, default 0.01
        The error to aim for in the mean, in own turns, from 0.000001 to 1.
    by_turn : int, optional
        Play for the best chance of finishing by this own turn, up to 200, and not for the least mean. Read that chance
        with `.cdf(by_turn)`. Once it is too late, the play is for the mean again.

    Returns
    -------
    RegattaForecast
        A `Distribution` of own turns, the turn of finishing included.

    Raises
    ------
    CatanError
        If no ship can start on `start`, a build can never be legal, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.regatta_time(me, "S2").interval(0.8)
    (26.0, 38.0)
    >>> cl.regatta_time(me, "S2", at="S18", lap=2).name
    'Regatta from S2, 2 laps, 17 tolls paid'
    """
    check_type("racer", racer, Racer)
    ring = ring_of(racer.board, racer.rules)
    buoy = ring.read_buoy(start)
    laps = racer.rules.laps if laps is None else racer.rules.replace(laps=laps).laps
    tolls = ring.lap_from(buoy) * laps
    paid = read_tolls_paid(tolls, "tolls_paid", tolls_paid, at, lap)
    race = _LapsQuestion(racer, read_builds(builds, racer.board), tolls, paid, "sail")
    name = f"Regatta from {buoy}, {counted(laps, 'lap')}"
    if paid:
        name += f", {paid} tolls paid"
    return RegattaForecast(with_builds(name, race.positions.builds), race, tolerance, by_turn)
