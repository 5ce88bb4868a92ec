"""The quickest of all routes.

Three filters leave a few routes to solve exactly.

1. A route is dropped if another asks no more of the racer at any point (`_PartialRoute.covers`).
2. Without sevens and with every build free to start with, the time to earn a bill can be read off the dice alone.
   That is a lower bound, sampled with a wide margin (bounds.py).
3. The rest are solved together over a small set of hands, and only those still in reach go on to larger sets.
"""

import math
from collections.abc import Iterable
from operator import le
from typing import NamedTuple

from catan_lab.errors import LimitError
from catan_lab.island.places import Tiles, read_tile
from catan_lab.island.resources import Counts
from catan_lab.races.rally.bounds import LowerBounds
from catan_lab.races.rally.cheapest import cheapest_route, open_steps
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.track import Step, bill_of, track_of
from catan_lab.rules.builds import NO_BUILDS, Build, Positions, read_builds
from catan_lab.rules.racer import Racer
from catan_lab.solver.levels import COARSE, TOLERANCE, read_tolerance
from catan_lab.solver.schedule import Schedule
from catan_lab.solver.solver import Solver
from catan_lab.solver.sweeps import TooSlowError

_COARSE_EXCESS = 0.05  # the share of a mean that the smallest set of hands may add to it; set by trial
_MOST_REFINEMENTS = 8
MAX_PARTIAL_ROUTES = 200_000


class _PartialRoute(NamedTuple):
    """A route so far, priced under each set of roads that may be built."""

    tiles: Tiles
    steps: tuple[tuple[Step, ...], ...]
    bills: Counts
    exit_bills: Counts  # up to and including the step out of the desert; empty if there is none
    exit_chance: float

    def covers(self, other: "_PartialRoute", stash: bool) -> bool:
        """Whether whoever can drive `other` can drive this as soon."""
        if not all(map(le, self.bills, other.bills)) or self.exit_chance < other.exit_chance:
            return False
        if stash:
            return all(map(le, self.exit_bills, other.exit_bills))
        # Paid from the hand, the order counts too: each step must match a later and later one of the other's.
        theirs = zip(*other.steps, strict=True)
        mine = (step for step in zip(*self.steps, strict=True) if step[0].cards or step[0].chance < 1)
        return all(any(all(map(_no_dearer, step, their)) for their in theirs) for step in mine)


def _no_dearer(step: Step, other: Step) -> bool:
    return step.resource == other.resource and step.cards <= other.cards and step.chance >= other.chance


def contenders(positions: Positions, start: str, avoid_desert: bool) -> list[Tiles]:
    """The routes that no other route covers."""
    racer = positions.racers[NO_BUILDS]
    track, onward = track_of(racer.board, racer.rules), open_steps(racer, start, avoid_desert)
    road_sets = list(dict.fromkeys(other.roads for other in positions.racers.values()))
    best: dict[str, list[_PartialRoute]] = {}
    queue = [_PartialRoute((start,), ((),) * len(road_sets), (), (), 1.0)]
    for partial in queue:
        if len(queue) > MAX_PARTIAL_ROUTES:
            raise LimitError(
                f"this race has more than the limit of {MAX_PARTIAL_ROUTES:,} routes that are worth comparing; "
                "take some edges out of rally_graph, or compare cheapest_routes with rally_time"
            )
        here = partial.tiles[-1]
        rivals = best.setdefault("finish" if here in racer.rules.finish else here, [])
        if any(rival.covers(partial, racer.rules.stash) for rival in rivals):
            continue
        rivals[:] = [rival for rival in rivals if not partial.covers(rival, racer.rules.stash)] + [partial]
        for there in onward[here]:
            if there not in partial.tiles:
                so_far = zip(partial.steps, road_sets, strict=True)
                steps = tuple((*earlier, track.step(roads, here, there)) for earlier, roads in so_far)
                bills = tuple(cards for priced in steps for cards in bill_of(priced))
                chance = steps[0][-1].chance
                way_out = (bills, chance) if chance < 1 else (partial.exit_bills, partial.exit_chance)
                queue.append(_PartialRoute((*partial.tiles, there), steps, bills, *way_out))
    return [partial.tiles for partial in best["finish"]]


def fastest_route(
    racer: Racer, start: str, *, builds: Iterable[str] = (), avoid_desert: bool = False, tolerance: float = TOLERANCE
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

    Returns
    -------
    Route
        The one with the least mean `rally_time`. If none can be finished for certain, the cheapest.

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
    allowed, tolerance = read_builds(builds), read_tolerance(tolerance)
    positions = Positions(racer, allowed)
    routes = contenders(positions, read_tile(start), avoid_desert)
    if len(routes) == 1:
        return Route(racer, routes[0])
    bounds = LowerBounds(positions)
    routes.sort(key=bounds.rough_bound)
    if math.isinf(bounds.rough_bound(routes[0])):
        return cheapest

    level = COARSE if racer.rules.stash else 0  # whole steps from the hand need the larger set
    means = _solve_together(racer, allowed, routes[:1], level, tolerance)
    for route in routes[1:]:
        if not bounds.rules_out(route, min(means.values())):
            means |= _solve_together(racer, allowed, [route], level, tolerance)
    if math.isinf(min(means.values())):
        return cheapest
    return Route(racer, _refine_until_one_leads(racer, allowed, means, level, tolerance))


def _refine_until_one_leads(
    racer: Racer, builds: tuple[Build, ...], means: dict[Tiles, float], level: float, tolerance: float
) -> Tiles:
    """Solve over larger sets of hands, which only lowers a mean, until one route leads beyond doubt."""
    may_fall_by = {route: _COARSE_EXCESS * mean for route, mean in means.items()}
    for finer in range(1, _MOST_REFINEMENTS + 1):
        best = min(means, key=means.__getitem__)
        close = [r for r in means if r != best and means[r] - may_fall_by[r] < means[best] - tolerance / 2]
        if not close:
            break
        better = _solve_together(racer, builds, [best, *close], level + finer, tolerance)
        may_fall_by = {route: abs(means[route] - mean) / 2 for route, mean in better.items()}
        means = better
    return min(means, key=means.__getitem__)


def _solve_together(
    racer: Racer, builds: tuple[Build, ...], routes: list[Tiles], level: float, tolerance: float
) -> dict[Tiles, float]:
    race = RallyQuestion(racer, builds, routes)
    starts = [race.start_of(route, racer.stash.counts, NO_BUILDS) for route in routes]
    solver = Solver(Schedule(race, starts), racer.hand.counts, level, tolerance)
    try:
        return dict(zip(routes, solver.means(starts, racer.seat), strict=True))
    except TooSlowError:
        return dict.fromkeys(routes, math.inf)
