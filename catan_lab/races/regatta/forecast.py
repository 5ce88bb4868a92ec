"""The exact time that a ship takes for its laps."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any

from catan_lab.checks import check_int, check_type
from catan_lab.forecast.distribution import Distribution
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.regatta.graph import regatta_graph
from catan_lab.races.regatta.pictures import ring_map
from catan_lab.races.regatta.ring import ring_of
from catan_lab.races.tolls import TollQuestion
from catan_lab.rules.builds import Build, read_builds
from catan_lab.rules.racer import Racer
from catan_lab.solver.iteration import TOLERANCE
from catan_lab.words import counted

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure


class _LapsQuestion(TollQuestion):
    """Some laps from a buoy, which need not be as many as the rules ask for."""

    def __init__(self, racer: Racer, builds: Iterable[Build], buoy: str, laps: int, paid: int) -> None:
        self.ring, self.buoy, self.laps = ring_of(racer.board, racer.rules), buoy, laps
        super().__init__(racer, builds, self.ring.lap_from(buoy) * laps, paid, "sail")

    def graph(self) -> nx.DiGraph[str]:
        return regatta_graph(self.racer.board, rules=self.racer.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return _LapsQuestion, (self.racer, self.positions.builds, self.buoy, self.laps, self.paid)


class RegattaForecast(RaceForecast):
    _race: _LapsQuestion

    @property
    def start(self) -> str:
        """The buoy."""
        return self._race.buoy

    @cached_property
    def laps(self) -> tuple[Distribution, ...]:
        """The turns that each lap still to sail takes, in a race played for its whole length. The means add up."""
        race, lap_length = self._race, self._race.ring.lap_length
        laps_left = range(race.paid // lap_length + 1, race.laps + 1)
        tolls_to_end = {lap: lap * lap_length - race.paid for lap in laps_left}
        times = self._follow(tolls_to_end.values()) if len(laps_left) > 1 else self._times
        return tuple(
            Distribution(f"Lap {lap}", times[tolls - 1].copy, self.tolerance) for lap, tolls in tolls_to_end.items()
        )

    def plot_map(self) -> Figure:
        """The ring, with each harbour's toll and mean wait per passing."""
        from catan_lab.figures import spec

        island = ring_map(self.racer, self.start, mean_waits(self.graph()))
        return spec.figure(island.spec(f"Tolls from {self.start}, and the mean wait before each"))


def mean_waits(graph: nx.DiGraph[str]) -> dict[str, float]:
    """From a forecast's graph: the mean turns that the ship spends on a tile, each time that it is there."""
    return {here: fmean(edge["waits"]) for here, _, edge in graph.edges(data=True) if "waits" in edge}


def regatta_time(
    racer: Racer,
    start: str,
    *,
    laps: int | None = None,
    tolls_paid: int = 0,
    builds: Iterable[str] = (),
    tolerance: float = TOLERANCE,
) -> RegattaForecast:
    """The own turns that a ship takes from its buoy `start`, or from `tolls_paid` harbours further on.

    `laps` is the rules' number unless given. `builds` is as for `rally_time`.
    """
    check_type("racer", racer, Racer)
    ring = ring_of(racer.board, racer.rules)
    buoy = ring.read_buoy(start)
    laps = racer.rules.laps if laps is None else racer.rules.replace(laps=laps).laps
    paid = check_int("tolls_paid", tolls_paid, 0, laps * ring.lap_length - 1)
    race = _LapsQuestion(racer, read_builds(builds), buoy, laps, paid)
    name = f"Regatta from {buoy}, {counted(laps, 'lap')}"
    if paid:
        name += f", {paid} tolls paid"
    return RegattaForecast(with_builds(name, race.positions.builds), race, tolerance)
