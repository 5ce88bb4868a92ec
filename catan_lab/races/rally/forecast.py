"""The exact time that a car takes on a route."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from catan_lab.checks import check_type
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.rally.pictures import route_map
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route, read_route
from catan_lab.rules.builds import read_builds
from catan_lab.rules.racer import Racer
from catan_lab.solver.iteration import TOLERANCE

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class RallyForecast(RaceForecast):
    @cached_property
    def route(self) -> Route:
        return Route(self.racer, self._race.tiles)

    def plot_map(self) -> Figure:
        """The route, with each step's price and mean wait."""
        from catan_lab.figures import spec

        island = route_map({"": self.route}, waits=self._waits())
        return spec.figure(island.spec(f"{self.route}, and the mean waits"))


def rally_time(
    racer: Racer, route: Route | Iterable[str], *, builds: Iterable[str] = (), tolerance: float = TOLERANCE
) -> RallyForecast:
    """The own turns that the car takes on a route: a `Route`, or its tiles with the start first.

    `builds` lists moves such as "city A1-A2-B2", each of which the racer may make at any time, or never.
    """
    check_type("racer", racer, Racer)
    tiles = read_route(racer, route)
    race = RallyQuestion(racer, read_builds(builds), [tiles])
    return RallyForecast(with_builds(f"Rally {' '.join(tiles)}", race.positions.builds), race, tolerance)
