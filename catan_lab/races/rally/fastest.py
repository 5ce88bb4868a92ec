"""The quickest of all routes.

Three sieves leave a few routes to solve exactly.

1. A route is dropped if another asks no more of the racer at any point (`_Trip.covers`).
2. Without sevens and with every build free to start with, the time to earn a bill can be read off the dice alone.
   That is a lower bound, sampled with a wide margin (bounds.py).
3. The rest are solved together over a small set of hands, and only those still in reach go on to larger sets.
"""

import math
from collections.abc import Iterable
from operator import le
from typing import NamedTuple

from catan_lab.island.places import Tiles, read_tile
from catan_lab.island.resources import Counts
from catan_lab.races.rally.bounds import Dice
from catan_lab.races.rally.cheapest import cheapest_route, open_steps
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.track import Step, bill_of, track_of
from catan_lab.rules.builds import NO_BUILDS, Build, Positions, read_builds
from catan_lab.rules.racer import Racer
from catan_lab.solver.iteration import COARSE, TOLERANCE, Solver, TooSlowError, read_tolerance

_FIRST_DOUBT = 0.05  # the share of a mean that the smallest set of hands may add to it


class _Trip(NamedTuple):
    """A route so far, priced under each set of roads that may be built."""

    tiles: Tiles
    steps: tuple[tuple[Step, ...], ...]
    bills: Counts
    exit_bills: Counts  # up to and including the step out of the desert; empty if there is none
    exit_chance: float

    def covers(self, other: "_Trip", stash: bool) -> bool:
        """Whether whoever can drive `other` can drive this as soon."""
        if not all(map(le, self.bills, other.bills)) or self.exit_chance < other.exit_chance:
            return False
        if stash:
            return all(map(le, self.exit_bills, other.exit_bills))
        # Paid from the hand, the order counts too: each step must match a later and later one of the other's.
        theirs = zip(*other.steps, strict=True)
        mine = (step for step in zip(*self.steps, strict=True) if step[0].cards)
        return all(any(all(map(_no_dearer, step, their)) for their in theirs) for step in mine)


def _no_dearer(step: Step, other: Step) -> bool:
    return step.resource == other.resource and step.cards <= other.cards and step.chance >= other.chance


def contenders(positions: Positions, start: str, avoid_desert: bool) -> list[Tiles]:
    """The routes that no other route covers."""
    racer = positions.racers[NO_BUILDS]
    track, onward = track_of(racer.board, racer.rules), open_steps(racer, start, avoid_desert)
    road_sets = list(dict.fromkeys(other.roads for other in positions.racers.values()))
    best: dict[str, list[_Trip]] = {}
    queue = [_Trip((start,), ((),) * len(road_sets), (), (), 1.0)]
    for trip in queue:
        here = trip.tiles[-1]
        rivals = best.setdefault("finish" if here in racer.rules.finish else here, [])
        if any(rival.covers(trip, racer.rules.stash) for rival in rivals):
            continue
        rivals[:] = [rival for rival in rivals if not trip.covers(rival, racer.rules.stash)] + [trip]
        for there in onward[here]:
            if there not in trip.tiles:
                so_far = zip(trip.steps, road_sets, strict=True)
                steps = tuple((*earlier, track.step(roads, here, there)) for earlier, roads in so_far)
                bills = tuple(cards for priced in steps for cards in bill_of(priced))
                chance = steps[0][-1].chance
                way_out = (bills, chance) if chance < 1 else (trip.exit_bills, trip.exit_chance)
                queue.append(_Trip((*trip.tiles, there), steps, bills, *way_out))
    return [trip.tiles for trip in best["finish"]]


def fastest_route(
    racer: Racer, start: str, *, builds: Iterable[str] = (), avoid_desert: bool = False, tolerance: float = TOLERANCE
) -> Route:
    """The route from any tile with the least mean `rally_time`, to within `tolerance` turns.

    If no route can be finished for certain, it is the cheapest.
    """
    cheapest = cheapest_route(racer, start, avoid_desert=avoid_desert)
    allowed, tolerance = read_builds(builds), read_tolerance(tolerance)
    positions = Positions(racer, allowed)
    routes = contenders(positions, read_tile(start), avoid_desert)
    if len(routes) == 1:
        return Route(racer, routes[0])
    dice = Dice(positions)
    routes.sort(key=dice.rough_bound)
    if math.isinf(dice.rough_bound(routes[0])):
        return cheapest

    level = COARSE if racer.rules.stash else 0  # whole steps from the hand need the larger set
    means = _means(racer, allowed, routes[:1], level, tolerance)
    for route in routes[1:]:
        if not dice.rules_out(route, min(means.values())):
            means |= _means(racer, allowed, [route], level, tolerance)
    if math.isinf(min(means.values())):
        return cheapest
    return Route(racer, _refine(racer, allowed, means, level, tolerance))


def _refine(
    racer: Racer, builds: tuple[Build, ...], means: dict[Tiles, float], level: float, tolerance: float
) -> Tiles:
    """Solve over larger sets of hands, which only lowers a mean, until one route leads beyond doubt."""
    doubt = {route: _FIRST_DOUBT * mean for route, mean in means.items()}
    for finer in range(1, 9):
        best = min(means, key=means.__getitem__)
        close = [r for r in means if r != best and means[r] - doubt[r] < means[best] - tolerance / 2]
        if not close:
            break
        better = _means(racer, builds, [best, *close], level + finer, tolerance)
        doubt = {route: abs(means[route] - mean) / 2 for route, mean in better.items()}
        means = better
    return min(means, key=means.__getitem__)


def _means(
    racer: Racer, builds: tuple[Build, ...], routes: list[Tiles], level: float, tolerance: float
) -> dict[Tiles, float]:
    race = RallyQuestion(racer, builds, routes)
    starts = [race.start_of(route, racer.stash.counts, NO_BUILDS) for route in routes]
    solver = Solver(race, race.unfold(starts), racer.hand.counts, level, tolerance)
    try:
        return dict(zip(routes, solver.means(starts, racer.seat), strict=True))
    except TooSlowError:
        return dict.fromkeys(routes, math.inf)
