"""Which builds and routes are worth solving, by their times in the kinder game.

Every set of up to two builds is timed on the routes that suit it. Only the best sets of each size grow further.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from catan_lab.board.building import COSTS, PIECES
from catan_lab.board.places import Tiles
from catan_lab.board.racer import Build, Built, Racer, pieces_of, with_build
from catan_lab.board.resources import NO_CARDS
from catan_lab.forecast.estimate import Floats, road_sites, steady_time
from catan_lab.races.race import ScreenedPlan
from catan_lab.races.rally.search.contenders import contenders_with_roads
from catan_lab.races.rally.search.kinder_game import KinderGame, Purse, is_past_horizon
from catan_lab.races.rally.track import bill_of, track_of

# These were set by trial, against searches of all sets of two builds.
_RUNS = 600  # of the dice
_ALL_SETS_UP_TO, _MOST_BUILDS = 2, 4
_SETS_GROWN = 4  # of each larger size, for a budget of 1
_ROUTES_TIMED = 3  # for each set
_DELAY_WEIGHT = 0.6  # the share of a wait in the desert that is lost, when choosing the routes to time
_FORESIGHT = 0.5  # the share that real play gets of the gain from building only in the runs where it pays
_KINDNESS = {"road": 0.05, "settle": 0.15, "city": 0.15}  # turns by which the kinder game flatters each build


class _Order(NamedTuple):
    """Builds, each made as soon as it can be paid."""

    builds: tuple[Build, ...]
    purses: tuple[Purse, ...]  # before the first build, and after each

    @property
    def racer(self) -> Racer:
        return self.purses[-1].racer


class _Screen:
    def __init__(self, racer: Racer, start: str) -> None:
        self._racer = racer
        self._track = track_of(racer.board, racer.rules)
        self._game = KinderGame(racer, _RUNS)
        self._routes = _routes_for_any_roads(racer, start)
        self._bills = np.array([bill_of(self._track.steps_along(racer.roads, route)) for route in self._routes])
        self._waits = np.array([self._desert_wait(route) for route in self._routes])
        self._savings = cache(self._find_savings)
        self._racers: dict[Built, Racer] = {}
        self._likely_routes: dict[Built, list[Tiles]] = {}
        self._times: dict[tuple[tuple[Build, ...], Tiles], Floats] = {}
        self.no_builds = _Order((), (self._game.purse(racer),))

    def _desert_wait(self, route: Tiles) -> float:
        return max(1 / self._track.chance_in_a_turn(step) - 1 for step in self._track.steps_along((), route))

    def _find_savings(self, road: str) -> Floats:
        """[route, resource]: the cards that one more road saves."""
        roads = (*self._racer.roads, road)
        bills = [bill_of(self._track.steps_along(roads, route)) for route in self._routes]
        return np.asarray(self._bills - bills, float)

    def longer(self, order: _Order) -> Iterator[_Order]:
        """With each legal build added."""
        pieces = pieces_of(order.racer)
        for build in (Build(piece, place) for piece in PIECES for place in pieces.sites(piece)):
            builds = (*order.builds, build)
            if frozenset(builds) not in self._racers:
                self._racers[frozenset(builds)] = with_build(order.racer, build)
            purse = self._game.after_build(order.purses[-1], build.piece, self._racers[frozenset(builds)])
            yield _Order(builds, (*order.purses, purse))

    def times(self, order: _Order, made: int, route: Tiles) -> Floats:
        """The turns in each run, if only so many of the builds are made."""
        key, purse = (order.builds[:made], route), order.purses[made]
        if key not in self._times:
            self._times[key] = self._game.times(purse, self._track.steps_along(purse.racer.roads, route))
        return self._times[key]

    def likely_routes(self, order: _Order) -> list[Tiles]:
        built = frozenset(order.builds)
        if built not in self._likely_routes:
            self._likely_routes[built] = self._quickest_by_mean_income(order.racer, built)
        return self._likely_routes[built]

    def _quickest_by_mean_income(self, racer: Racer, built: Built) -> list[Tiles]:
        """Of routes with one bill and one wait, only the first counts."""
        savings = [self._savings(place) for piece, place in built if piece == "road"]
        bills = self._bills - np.sum(savings, axis=0)
        price = np.sum([NO_CARDS, *(COSTS[piece].counts for piece, _ in built)], axis=0)
        needs = (bills - racer.stash.counts).clip(0) + price - racer.hand.counts
        rolls = steady_time(needs, list(racer.income.values()), tuple(racer.rates.values()))
        turns = rolls / racer.players + _DELAY_WEIGHT * self._waits
        different: dict[tuple[float, ...], Tiles] = {}
        for at in turns.round(6).argsort(kind="stable").tolist():  # rounded, so that ties fall alike on every machine
            different.setdefault((*bills[at], self._waits[at]), self._routes[at])
            if len(different) == _ROUTES_TIMED:
                break
        return list(different.values())

    def promise(self, order: _Order) -> float:
        """The mean turns if all the builds are made."""
        means = (self.times(order, len(order.builds), route).mean() for route in self.likely_routes(order))
        return round(float(min(means)), 6)

    def plans(self, order: _Order) -> Iterator[ScreenedPlan]:
        """These builds on each likely route. A build is never forced, so one may also stop after any of them."""
        for route in self.likely_routes(order):
            if not any(self._is_idle(build, order, route) for build in order.builds):
                times = np.array([self.times(order, made, route) for made in range(len(order.purses))])
                decided_first, decided_last = times.mean(axis=1).min(), times.min(axis=0).mean()
                turns = decided_first + _FORESIGHT * (decided_last - decided_first)
                turns += math.fsum(_KINDNESS[piece] for piece, _ in order.builds)
                yield ScreenedPlan(round(float(turns), 6), route, frozenset(order.builds))

    def _is_idle(self, build: Build, order: _Order, route: Tiles) -> bool:
        """Whether this is a road that neither halves a step nor leads to a later build."""
        if build.piece != "road":
            return False
        other_roads = set(order.racer.roads) - {build.place}
        steps_without = self._track.steps_along(other_roads, route)
        if bill_of(steps_without) != bill_of(self._track.steps_along(order.racer.roads, route)):
            return False
        later = range(order.builds.index(build) + 1, len(order.builds))
        for at in later:
            pieces = pieces_of(order.purses[at].racer)
            if pieces._replace(roads=set(pieces.roads) - {build.place}).obstacle(*order.builds[at]):
                return False
        return True


def _routes_for_any_roads(racer: Racer, start: str) -> list[Tiles]:
    """The contenders as things are, and as they would be if each road in reach were built."""
    every_road = (*racer.roads, *road_sites(pieces_of(racer)))
    routes = (route for roads in (racer.roads, every_road) for route in contenders_with_roads(racer, start, roads))
    return list(dict.fromkeys(routes))


def _best_order_of_each_set(screen: _Screen, orders: list[_Order]) -> list[_Order]:
    """The most promising come first."""
    by_set: dict[Built, _Order] = {}
    for order in sorted(orders, key=screen.promise):
        by_set.setdefault(frozenset(order.builds), order)
    return list(by_set.values())


def screen_plans(racer: Racer, start: str, budget: float) -> list[ScreenedPlan]:
    """Plans with builds, the best first. There are none if the race is too long to sample."""
    screen = _Screen(racer, start)
    orders = [screen.no_builds]
    if all(is_past_horizon(screen.times(orders[0], 0, route)) for route in screen.likely_routes(orders[0])):
        return []
    plans: list[ScreenedPlan] = []
    for size in range(1, _MOST_BUILDS + 1):
        orders = _best_order_of_each_set(screen, [longer for order in orders for longer in screen.longer(order)])
        plans += [plan for order in orders for plan in screen.plans(order)]
        if size >= _ALL_SETS_UP_TO:
            orders = orders[: math.ceil(_SETS_GROWN * budget)]
    # Plans that differ only in the way to a site have the very same times, and one of them is enough.
    different = {(plan.turns, plan.tiles): plan for plan in reversed(plans)}
    return sorted(different.values(), key=lambda plan: plan.turns)
