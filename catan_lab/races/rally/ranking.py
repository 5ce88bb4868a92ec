"""Every route that is worth a look, as a table and as pictures."""

from __future__ import annotations

import html
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from catan_lab._checks import check_type
from catan_lab._progress import watched
from catan_lab.board.places import LAND, read_tile
from catan_lab.board.racer import Racer
from catan_lab.forecast.solver.levels import TOLERANCE, read_tolerance
from catan_lab.races.rally import pictures
from catan_lab.races.rally.forecast import RallyForecast, rally_time
from catan_lab.races.rally.race import RALLY
from catan_lab.races.rally.search.fastest import fastest_from_each
from catan_lab.races.rally.search.unbeaten import unbeaten_routes
from catan_lab.races.rally.track import track_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_MAP_TOLERANCE = 0.05  # turns; the map shows one decimal


class RouteRanking:
    """The routes that no other beats in cards, mean turns and spread together. `rank_routes` returns them.

    Attributes
    ----------
    racer : Racer
    routes : tuple of Route
        The quickest first.
    forecasts : tuple of RallyForecast
        Of those routes, in the same order. `cl.compare` takes them.
    table : pandas.DataFrame
        A row for each of them.
    turns_from : pandas.Series
        The mean own turns still needed from each tile.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> ranking = cl.rank_routes(me, "C2")
    >>> ranking.routes[0]
    <Route C2 D1 E1: 9 cards (4 wood 5 brick)>
    """

    def __init__(self, racer: Racer, starts: Sequence[str], forecasts: Sequence[RallyForecast]) -> None:
        self.racer = racer
        self.forecasts = tuple(forecasts)
        self.routes = tuple(forecast.route for forecast in forecasts)
        self._starts = starts

    @property
    def table(self) -> pd.DataFrame:
        """A row for each route, the quickest first, indexed by its place in `routes`.

        `route` lists its tiles, and `cards` is what it costs. `mean` and `std` are the mean and the standard deviation
        of its own turns, and nine races in ten take at most `90%` turns. `bill` has the cards by resource.
        """

        from catan_lab._tables import RoundedFrame

        rows = [
            (" ".join(route.tiles), route.cards, times.mean(), times.std(), times.ppf(0.9), str(route.bill))
            for route, times in zip(self.routes, self.forecasts, strict=True)
        ]
        return RoundedFrame(rows, columns=["route", "cards", "mean", "std", "90%", "bill"])

    @cached_property
    def turns_from(self) -> pd.Series[float]:
        """By tile, the mean own turns that the racer would need with the car there, to within 0.05.

        On every tile the racer has the hand and the stash that were given, and takes the quickest route from it.
        It covers the starts that were asked about, and all land from which the finish can be reached.
        """
        import pandas as pd

        reaching = track_of(self.racer.board, self.racer.rules).layout.steps_to_finish
        tiles = [tile for tile in dict.fromkeys([*self._starts, *LAND]) if tile in reaching]
        routes = watched(fastest_from_each(self.racer, tiles), "tiles")
        turns = [rally_time(self.racer, route, tolerance=_MAP_TOLERANCE).mean() for route in routes]
        return pd.Series(turns, pd.Index(tiles, name="tile"), name="turns")

    def plot(self) -> Figure:
        """Draw each route's cards against its mean turns, with a line for its spread. Hover over a dot for its tiles.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
        >>> cl.rank_routes(me, "D1").plot().layout.xaxis.title.text
        'cards'
        """
        from catan_lab.figures import spec

        return spec.figure(pictures.cards_against_turns(self.table))

    def plot_map(self) -> Figure:
        """Colour each tile by the mean own turns still needed from there, and draw the quickest route.

        The numbers are those of `turns_from`, which takes some seconds on first use.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> rules = cl.Rules(finish=["C1", "C2", "C3", "C4", "C5"])  # a short race
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], rules=rules)
        >>> figure = cl.rank_routes(me, "B2").plot_map()
        """
        from catan_lab.figures import spec

        return spec.figure(
            pictures.turns_map(self.routes[0], dict(zip(self.turns_from.index, self.turns_from, strict=True)))
        )

    def _summary(self) -> str:
        where = self._starts[0] if len(self._starts) == 1 else "any start"
        return (
            f"The routes from {where} that no other beats in cards, mean own turns and spread (std) together.\n"
            "Nine races in ten end within the turns under 90%."
        )

    def _repr_html_(self) -> str:
        table = self.table.to_html(float_format="{:z.2f}".format, formatters={"90%": "{:.0f}".format}, border=0)
        return f"<p>{html.escape(self._summary())}</p>{table}"

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.round(2).to_string()}"


def rank_routes(racer: Racer, start: str | None = None, *, tolerance: float = TOLERANCE) -> RouteRanking:
    """Which of the Rally's routes are worth a look?

    Lists each route that no other beats in cards, mean own turns and their standard deviation together. For a route
    that is left out, one in the list is as cheap, and within the tolerance as quick and as steady. There are no builds.

    For cards and turns, all routes are looked at. One that wins only by being steadier is sought among the 300
    cheapest, and can be missed if it is steadier by little. A whole race takes ten seconds or more.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    start : str, optional
        The tile where the car stands, such as "S2". By default, the routes from all starts compete.
    tolerance : float, default 0.01
        The error to aim for in each mean, in own turns.

    Returns
    -------
    RouteRanking
        With a `table`, the `routes` and their `forecasts`, `plot()` and `plot_map()`.

    Raises
    ------
    CatanError
        If no route leads from `start` to the finish, or a route is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.rank_routes(me, "C2").table[["route", "cards", "mean", "std"]].round(1)
          route  cards  mean  std
    0  C2 D1 E1      9   8.8  2.0
    1  C2 D2 E1      8   9.1  2.0
    """
    check_type("racer", racer, Racer)
    starts = RALLY.starts(racer.board, racer.rules) if start is None else [read_tile(start)]
    return RouteRanking(racer, starts, unbeaten_routes(racer, starts, read_tolerance(tolerance)))
