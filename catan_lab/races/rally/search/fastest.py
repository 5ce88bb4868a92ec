"""The quickest of all routes.

Three filters leave a few routes to solve exactly.

1. A route is dropped if another covers it (contenders.py).
2. A route is dropped if it is too slow even in a kinder game (bounds.py).
3. The rest are solved together over a small set of hands, and only those still in reach go on to larger sets.
"""

import math
from collections.abc import Iterable, Sequence

from catan_lab.board.places import Tiles, read_tile
from catan_lab.board.racer import NO_BUILDS, Positions, Racer, read_builds
from catan_lab.errors import LimitError
from catan_lab.forecast.solver import policy
from catan_lab.forecast.solver.levels import COARSE, TOLERANCE, read_tolerance
from catan_lab.forecast.solver.solver import Solver
from catan_lab.forecast.solver.sweeps import Schedule, TooSlowError
from catan_lab.races.rally.cheapest import cheapest_route
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.search.bounds import LowerBounds
from catan_lab.races.rally.search.contenders import contenders

# These were set by trial.
_COARSE_EXCESS = 0.05  # the share of a mean that the smallest set of hands may add to it
_COARSE_RISK = 0.2  # the same for the chance of being late, as a share of that event's standard deviation
_CHANCE_PER_TURN = 0.1  # the tolerance of a chance, for each turn of the tolerance of a mean
_MOST_REFINEMENTS = 8


def fastest_route(
    racer: Racer,
    start: str,
    *,
    builds: Iterable[str] = (),
    avoid_desert: bool = False,
    tolerance: float = TOLERANCE,
    by_turn: int | None = None,
) -> Route:
    """Which route gets this racer to the finish in the fewest own turns, on average?

    That is often not the cheapest one, since some cards are easier to come by than others and the desert can hold a
    car. Every route that visits no tile twice is considered.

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
    positions = Positions(racer, read_builds(builds))
    search = RouteSearch(positions, read_tolerance(tolerance), policy.read_deadline(by_turn))
    (tiles,) = search.best_of_each([contenders(positions, read_tile(start), avoid_desert)])
    return cheapest if tiles is None else Route(racer, tiles)


def fastest_from_each(racer: Racer, starts: Sequence[str]) -> list[Tiles]:
    """`fastest_route` from several tiles. Routes with like bills share layers, so this is quicker than one by one."""
    positions = Positions(racer, ())
    found = RouteSearch(positions).best_of_each([contenders(positions, start, avoid_desert=False) for start in starts])
    return [tiles if tiles else cheapest_route(racer, start).tiles for start, tiles in zip(starts, found, strict=True)]


class RouteSearch:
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
        open_groups = [group for group in groups if len(group) > 1]
        fields = self._first_costs(open_groups) if open_groups else []
        winners = iter(self._refine_until_one_leads(fields))
        return [next(winners) if len(group) > 1 else group[0] for group in groups]

    def _first_costs(self, groups: list[list[Tiles]]) -> list[dict[Tiles, float]]:
        """In each group, coarse costs for the likeliest route, and for those that the kinder game cannot rule out."""
        bounds = LowerBounds(self._positions, self._within, self._lateness)
        favourites = [min(group, key=bounds.rough_bound) for group in groups]
        costs = self.costs(
            [route for route in favourites if math.isfinite(bounds.rough_bound(route))], self._first_level
        )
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
