"""The exact time that a car takes on a route."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from catan_lab._checks import check_type
from catan_lab.board.racer import Racer, read_builds
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.rally.pictures import route_map
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route, read_route

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class RallyForecast(RaceForecast):
    """How many own turns a car takes on its route. `rally_time` gives one.

    It is a `Distribution`, and also has the `route`, a `timetable`, the best moves (`advice`) and a map.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.rally_time(me, "C2 D1 E1").timetable.place.tolist()
    ['D1', 'E1']
    """

    @cached_property
    def route(self) -> Route:
        """The route, priced with the roads that the racer has at the start."""
        return Route(self.racer, self._race.tiles)

    def plot_map(self) -> Figure:
        """Draw the route, with each step's price and the mean own turns spent waiting for it.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
        >>> cl.rally_time(me, "D1 E1").plot_map().layout.title.text
        'D1 E1: 5 cards (5 brick), and the mean waits'
        """
        from catan_lab.figures import spec

        island = route_map({"": self.route}, waits=self._waits())
        return spec.figure(island.spec(f"{self.route}, and the mean waits"))


def rally_time(
    racer: Racer,
    route: Route | Iterable[str],
    *,
    builds: Iterable[str] = (),
    tolerance: float = TOLERANCE,
    by_turn: int | None = None,
) -> RallyForecast:
    """How many own turns does a car take on a route, under the best play?

    This is a solo forecast: it is exact for a racer who is alone with the dice, with no robber and no opponents.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    route : Route, str or list of str
        The tiles from where the car stands to the finish, such as "S2 A2 B2 C2 D1 E1".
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
    RallyForecast
        A `Distribution` of own turns, the turn of finishing included.

    Raises
    ------
    CatanError
        If the route cannot be driven, a build can never be legal, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> race = cl.rally_time(me, "C2 D1 E1")
    >>> round(race.mean(), 1), round(race.cdf(10), 2)
    (8.8, 0.82)
    """
    check_type("racer", racer, Racer)
    tiles = read_route(racer, route)
    race = RallyQuestion(racer, read_builds(builds), [tiles])
    return RallyForecast(with_builds(f"Rally {' '.join(tiles)}", race.positions.builds), race, tolerance, by_turn)
