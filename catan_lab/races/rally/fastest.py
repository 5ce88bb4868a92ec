"""The quickest of all routes, and a ranking of every route that is worth a look.

Three filters leave a few routes to solve exactly:

1. A route is dropped if another covers it (`contenders` in relaxed.py).
2. A route is dropped if it is too slow even in the relaxed race (`LowerBounds`, there too).
3. The rest are solved together over a small set of hands, and only those still in reach go on to larger sets.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from catan_lab._checks import check_type
from catan_lab._display import ShowsTables, figure, html_table, paragraph
from catan_lab._progress import watched
from catan_lab.board.places import LAND, Tiles, read_tile
from catan_lab.board.racer import NO_BUILDS, Positions, Racer, read_builds
from catan_lab.errors import LimitError
from catan_lab.forecast.solver import policy
from catan_lab.forecast.solver.layers import Schedule
from catan_lab.forecast.solver.levels import COARSE, TOLERANCE, read_tolerance
from catan_lab.forecast.solver.solver import Solver, TooSlowError
from catan_lab.races.rally.forecast import RallyForecast, RallyQuestion, route_time
from catan_lab.races.rally.race import RALLY
from catan_lab.races.rally.relaxed import FEW_RUNS, MANY_RUNS, LowerBounds, contenders, contenders_among
from catan_lab.races.rally.routes import Route, cheapest_paths, cheapest_route, open_steps
from catan_lab.races.rally.track import track_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


# Higher shares keep more routes in the search, which is slower and safer.
_COARSE_EXCESS = 0.05  # the share of a mean that the smallest set of hands may add to it
_COARSE_RISK = 0.2  # the same for the chance of being late, as a share of that event's standard deviation
_CHANCE_PER_TURN = 0.1  # the tolerance of a chance, for each turn of the tolerance of a mean
_MOST_REFINEMENTS = 8

# A ranking finds more of the steady routes, and takes longer, with more of the cheapest and with a lower share.
_CHEAPEST = 300  # routes that are looked at beside the contenders
_SHARED_EXCESS = 0.6  # of what sevens add to one route's spread, the share taken to hold for others
_MAP_TOLERANCE = 0.05  # turns; the map shows one decimal


def fastest_route(
    racer: Racer,
    start: str,
    *,
    builds: Iterable[str] = (),
    avoid_desert: bool = False,
    tolerance: float = TOLERANCE,
    by_turn: int | None = None,
) -> Route:
    """Which fixed route gets this racer to the finish in the fewest own turns, on average?

    That is often not the cheapest one, since some cards are easier to come by than others and the desert can hold a
    car. Every route that visits no tile twice is considered. A car that chooses its way as the cards come is often
    quicker still: see `rally_time(racer, start)`.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    start : str
        The tile where the car stands, such as "S2".
    builds : list of str, optional
        Up to 10 builds that the racer may make, such as "city A1-A2-B2", "settle B3-B4-C4" or "road B2-C2". Each is
        made at the best moment, which may be never.
    avoid_desert : bool, default False
        Whether to leave out the routes that enter the desert.
    tolerance : float, default 0.01
        A route that is quicker by less than this many own turns may be missed.
    by_turn : int, optional
        Choose the route with the best chance of finishing by this own turn, up to 200, and not the least mean. That
        chance is `rally_time(racer, route, by_turn=by_turn).cdf(by_turn)`. Between equal chances, the mean decides.

    Returns
    -------
    Route
        The one with the least mean `rally_time`, or with `by_turn` the best chance. If none can be finished for
        certain, the cheapest.

    Raises
    ------
    CatanError
        If no route leads from `start` to the finish, a build can never be legal, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.fastest_route(me, "C2")
    <Route C2 D1 E1: 9 cards (4 wood 5 brick)>
    """
    cheapest = cheapest_route(racer, start, avoid_desert=avoid_desert)
    positions = Positions(racer, read_builds(builds, racer.board))
    search = _RouteSearch(positions, read_tolerance(tolerance), policy.read_deadline(by_turn))
    (tiles,) = search.best_of_each([contenders(positions, read_tile(start), avoid_desert)])
    return cheapest if tiles is None else Route(racer, tiles)


def fastest_from_each(racer: Racer, starts: Sequence[str]) -> list[Tiles]:
    """`fastest_route` from several tiles. Routes with like bills share layers, so this is quicker than one by one."""
    positions = Positions(racer, ())
    found = _RouteSearch(positions).best_of_each([contenders(positions, start, avoid_desert=False) for start in starts])
    return [tiles or cheapest_route(racer, start).tiles for start, tiles in zip(starts, found, strict=True)]


class _RouteSearch:
    """Finds the route with the least cost: its mean turns, and with a deadline `within`, a penalty for being late."""

    def __init__(self, positions: Positions, tolerance: float = TOLERANCE, within: int = 0) -> None:
        self._racer = positions.racers[NO_BUILDS]
        self._positions = positions
        self._tolerance = tolerance
        self._within = within
        self._lateness = policy.lateness(tolerance) if within else 0.0
        self._first_level = COARSE if self._racer.rules.stash else 0  # whole steps from the hand need the larger set

    def best_of_each(self, groups: Sequence[list[Tiles]]) -> list[Tiles | None]:
        """The best route of each group; None where there are several, and none can be finished for certain."""
        fields = self._first_costs([group for group in groups if len(group) > 1])
        winners = iter(self._refine_until_one_leads(fields))
        return [next(winners) if len(group) > 1 else group[0] for group in groups]

    def _first_costs(self, groups: list[list[Tiles]]) -> list[dict[Tiles, float]]:
        """In each group, coarse costs for the likeliest route, and for those that the relaxed race cannot rule out."""
        bounds = LowerBounds(self._positions, self._within, self._lateness)
        favourites = [min(group, key=bounds.rough_bound) for group in groups]
        hopeful = [route for route in favourites if math.isfinite(bounds.rough_bound(route))]
        costs = self.costs(hopeful, self._first_level)
        rivals = [
            [route for route in group if route == favourite or not bounds.rules_out(route, costs[favourite])]
            if favourite in costs
            else []
            for group, favourite in zip(groups, favourites, strict=True)
        ]
        costs |= self.costs([route for group in rivals for route in group if route not in costs], self._first_level)
        return [{route: costs[route] for route in group if math.isfinite(costs[route])} for group in rivals]

    def _refine_until_one_leads(self, fields: list[dict[Tiles, float]]) -> list[Tiles | None]:
        """Solve over larger sets of hands, which only lowers a cost, until one route leads each field beyond doubt."""
        may_fall_by = {route: self._coarse_excess(cost) for field in fields for route, cost in field.items()}
        for finer in range(1, _MOST_REFINEMENTS + 1):
            fields = [self._still_in_reach(field, may_fall_by) for field in fields]
            close = {route: cost for field in fields if len(field) > 1 for route, cost in field.items()}
            if not close:
                break
            better = self.costs(list(close), self._first_level + finer)
            may_fall_by |= {route: abs(close[route] - cost) / 2 for route, cost in better.items()}
            fields = [{route: better.get(route, cost) for route, cost in field.items()} for field in fields]
        return [min(field, key=field.__getitem__, default=None) for field in fields]

    def _risk(self, cost: float) -> float:
        """About the chance of being late."""
        return min(1.0, cost / self._lateness) if self._within else 0.0

    def _coarse_excess(self, cost: float) -> float:
        risk = self._risk(cost)
        of_turns = _COARSE_EXCESS * max(self._within, cost - risk * self._lateness)
        return of_turns + _COARSE_RISK * self._lateness * math.sqrt(risk * (1 - risk))

    def _still_in_reach(self, field: dict[Tiles, float], may_fall_by: dict[Tiles, float]) -> dict[Tiles, float]:
        """The leader, and the routes that may yet beat it by more than the tolerance."""
        if not field:
            return field
        leader = min(field, key=field.__getitem__)
        risk = self._risk(field[leader])
        slack = self._tolerance / 2 * (1 + _CHANCE_PER_TURN * self._lateness * 4 * risk * (1 - risk))
        to_beat = field[leader] - slack
        return {route: cost for route, cost in field.items() if route == leader or cost - may_fall_by[route] < to_beat}

    def costs(self, routes: list[Tiles], level: float) -> dict[Tiles, float]:
        """Solve some routes together over one level of hands, or in halves if that is too much."""
        if not routes:
            return {}
        try:
            return dict(zip(routes, self._solve_together(routes, level), strict=True))
        except LimitError as error:
            if len(routes) > 1:
                half = len(routes) // 2
                return self.costs(routes[:half], level) | self.costs(routes[half:], level)
            if isinstance(error, TooSlowError):
                return {routes[0]: math.inf}
            raise

    def _solve_together(self, routes: list[Tiles], level: float) -> list[float]:
        racer = self._racer
        race = RallyQuestion(racer, self._positions.builds, routes)
        starts = [race.start_of(route, racer.stash.counts, NO_BUILDS) for route in routes]
        solver = Solver(Schedule(race, starts), racer.hand.counts, level, self._tolerance)
        if self._within:
            return policy.costs(solver, starts, racer.seat, self._within)
        return solver.means(starts, racer.seat)


class _Merits(NamedTuple):
    """Of a route. Less is better in each."""

    cards: int
    mean: float
    std: float

    def beats(self, other: _Merits, tolerance: float) -> bool:
        """Whether it is as good in each, as far as the solver can tell. Of two equal routes, the first is kept."""
        return self.cards <= other.cards and self.mean <= other.mean + tolerance and self.std <= other.std + tolerance


def _unbeaten_routes(racer: Racer, starts: Sequence[str], tolerance: float) -> list[RallyForecast]:
    """The forecasts of the routes that no other beats, the quickest first.

    The candidates are taken from the cheapest up. One is solved unless a route solved before beats what it does in the
    relaxed race.
    """
    bounds = LowerBounds(Positions(racer, ()))
    cards = _candidates(racer, starts)
    kept: dict[_Merits, RallyForecast] = {}
    to_beat: list[_Merits] = []  # of the solved routes, with their spreads brought near those of the relaxed race

    def is_beaten(merits: _Merits, others: Iterable[_Merits]) -> bool:
        return any(other.beats(merits, tolerance) for other in others)

    for route in watched(sorted(cards, key=lambda route: (cards[route], bounds.rough_bound(route))), "routes"):
        at_best = (_Merits(cards[route], *bounds.least_mean_and_std(route, runs)) for runs in (FEW_RUNS, MANY_RUNS))
        if any(is_beaten(merits, to_beat) for merits in at_best):
            continue
        forecast = route_time(racer, route, tolerance=tolerance)
        _, relaxed_std = bounds.least_mean_and_std(route, MANY_RUNS)
        if is_beaten(_Merits(cards[route], forecast.mean(), relaxed_std), to_beat):
            continue  # before the spread is found, which takes longer than the mean
        merits = _Merits(cards[route], forecast.mean(), forecast.std())
        added_by_sevens = merits.std - relaxed_std if relaxed_std < merits.std < math.inf else 0.0
        to_beat.append(merits._replace(std=merits.std - _SHARED_EXCESS * added_by_sevens))
        if not is_beaten(merits, kept):
            kept = {other: kept[other] for other in kept if not merits.beats(other, tolerance)} | {merits: forecast}
    return [kept[merits] for merits in sorted(kept, key=lambda merits: merits.mean)]


def _candidates(racer: Racer, starts: Sequence[str]) -> dict[Tiles, int]:
    """The routes to look at, with their cards.

    The contenders hold the cheapest and the quickest routes. A steadier one may lie among the next cheapest, so there
    is one of those for each further bill.
    """
    track = track_of(racer.board, racer.rules)
    bills = {route: track.bill(racer.roads, route) for route in contenders_among(racer, starts)}
    graph = open_steps(racer, starts[0], avoid_desert=False)
    graph.add_edges_from((("begin", start) for start in starts), weight=0)
    for path in cheapest_paths(graph, "begin", racer.rules.finish, _CHEAPEST):
        if (bill := track.bill(racer.roads, path[1:])) not in bills.values():
            bills[path[1:]] = bill
    return {route: sum(bill) for route, bill in bills.items()}


class RouteRanking(ShowsTables):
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
        turns = [route_time(self.racer, route, tolerance=_MAP_TOLERANCE).mean() for route in routes]
        return pd.Series(turns, pd.Index(tiles, name="tile"), name="turns")

    def plot(self) -> Figure:
        """Draw each route's cards against its mean turns, with a line for its spread. Hover to see its tiles."""
        from catan_lab.plotting import rally

        return figure(rally.cards_against_turns(self.table))

    def plot_map(self) -> Figure:
        """Colour each tile by the mean own turns still needed from there, and draw the quickest route.

        The numbers are those of `turns_from`, which takes some seconds on first use.
        """
        from catan_lab.plotting import rally

        return figure(rally.turns_map(self.routes[0], dict(zip(self.turns_from.index, self.turns_from, strict=True))))

    def _summary(self) -> str:
        where = self._starts[0] if len(self._starts) == 1 else "any start"
        return (
            f"The routes from {where} that no other beats in cards, mean own turns and spread (std) together.\n"
            "Nine races in ten end within the turns under 90%."
        )

    def _html_parts(self) -> list[str]:
        return [paragraph(self._summary()), html_table(self.table, formatters={"90%": "{:.0f}".format})]

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.round(2).to_string()}"


def rank_routes(racer: Racer, start: str | None = None, *, tolerance: float = TOLERANCE) -> RouteRanking:
    """Which of the Rally's fixed routes are worth a look?

    Lists each route that no other beats in cards, mean own turns and their standard deviation together. For a route
    that is left out, one in the list is as cheap, and within the tolerance as quick and as steady. There are no builds.

    For cards and turns, all routes are looked at. One that wins only by being steadier is sought among the 300
    cheapest, and can be missed if it is steadier by little. A whole race takes some seconds.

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
    return RouteRanking(racer, starts, _unbeaten_routes(racer, starts, read_tolerance(tolerance)))
