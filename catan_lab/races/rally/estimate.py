"""The Rally for the quick estimate: the likely routes, and the bills of all of them at once.

These routes serve the bots and the search for plans, never `fastest_route`.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.board import Board
from catan_lab.board.places import NEIGHBOURS, Tiles
from catan_lab.board.resources import RESOURCES
from catan_lab.board.rules import Rules
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import Assets, CourseBook, Floats, Payments, steady_time
from catan_lab.races.rally.track import StepLayout, Track, layout_of, track_of

_DETOUR = 1  # steps more than the fewest that a fairly direct route may take
_LONG_DETOUR = 2  # the same, to get round a resource that cannot be had
_MOST_DIRECT = 2000  # routes; the usual race has far fewer, but a graph full of tunnels could have millions

# For an edited race. More routes give the bots more choice, and make each of their turns slower.
_CHEAPEST = 12  # routes
_CARDS_PER_STEP = 0.01  # so that the shorter of two equal routes comes first
_CARDS_PER_LOST_TURN = 2  # in the desert

# What the bots assume of real play; `benchmarks/bots.py` shows their strength.
_DELAY_WEIGHT = 0.6  # cards come in during a wait in the desert, so only this share of it is lost; more shuns it
_USUAL_STEPS = 5  # from a start to the finish
_STASHED_CARD_PROGRESS = 0.04  # the share of a race that a rival's stashed card is taken to be worth

_DELAY = len(RESOURCES)  # the row after a bill's cards


class _LikelyRoutes(NamedTuple):
    routes: list[Tiles]
    steps: list[tuple[str, str]]  # all that any of them takes
    uses: Floats  # [step, route]: 1 where the route takes the step


def _likely_routes(track: Track, start: str, detour: int) -> _LikelyRoutes:
    """The routes from a tile with at most `detour` steps more than the fewest. There are none from a dead end.

    In an edited race those may all be dear, as when a costly tunnel is the only short way. So there the fairly direct
    routes over land and the cheapest routes count too.
    """
    direct = _direct_routes(track.layout, start, detour)
    if not track.is_edited or not direct.routes:
        return direct
    no_tunnels = tuple((here, there) for here, there in track.layout.steps if there in NEIGHBOURS[here])
    over_land = _direct_routes(layout_of(no_tunnels, track.layout.finish), start, detour)
    return _tabulated(list(dict.fromkeys([*direct.routes, *over_land.routes, *_cheapest_routes(track, start)])))


def _tabulated(routes: list[Tiles]) -> _LikelyRoutes:
    taken = [set(pairwise(tiles)) for tiles in routes]
    steps = sorted(set().union(*taken))
    uses = np.array([[step in own for own in taken] for step in steps], float)
    return _LikelyRoutes(routes, steps, uses.reshape(len(steps), len(routes)))


@lru_cache(maxsize=256)
def _direct_routes(layout: StepLayout, start: str, detour: int) -> _LikelyRoutes:
    steps_left = layout.steps_to_finish

    def continuations(tiles: Tiles) -> Iterator[Tiles]:
        if tiles[-1] in layout.finish:
            yield tiles
            return
        for there in layout.onward[tiles[-1]]:
            if there in steps_left and there not in tiles and len(tiles) + steps_left[there] <= most_steps:
                yield from continuations((*tiles, there))

    if start not in steps_left:
        return _tabulated([])
    most_steps = steps_left[start] + detour
    return _tabulated(list(islice(continuations((start,)), _MOST_DIRECT)))


def _cheapest_routes(track: Track, start: str) -> list[Tiles]:
    # Late, so that playing the usual race does not load networkx.
    import networkx as nx

    from catan_lab.races.rally.routes import cheapest_paths

    graph: nx.DiGraph[str] = nx.DiGraph()
    for here, there in track.layout.steps:
        if here not in track.layout.finish:
            step = track.step((), here, there)
            graph.add_edge(here, there, weight=step.cards + _CARDS_PER_STEP + _CARDS_PER_LOST_TURN * track.delay(step))
    return cheapest_paths(graph, start, track.layout.finish, _CHEAPEST)


class _PricedStep(NamedTuple):
    """A step, before it is known where the driver's roads lie."""

    resource: int
    cards: int
    halved: int
    sides: frozenset[str]  # where a road halves it
    delay: float  # the mean turns lost to failed tries


class _PriceTable(NamedTuple):
    full: Floats  # a column for each step: the cards by resource, and then the delay
    halvings: dict[str, list[tuple[int, int, int]]]  # by a road's side: each row and column, with the cards it leaves

    def with_roads(self, roads: Collection[str]) -> Floats:
        """As `full`, for a racer with these roads."""
        costs = self.full.copy()
        for side in roads:
            for resource, column, cards in self.halvings.get(side, ()):
                costs[resource, column] = cards
        return costs


def quickest_first(paying: Floats, delays: Floats) -> NDArray[np.intp]:
    """The order of some routes, by their turns to pay and their delays. The last axis runs over the routes."""
    times = paying + _DELAY_WEIGHT * delays
    return times.round(6).argsort(kind="stable")  # rounded, so that ties fall alike on every machine


class RouteBook(CourseBook):
    """One track's steps, priced beforehand with and without a road. Get it from `route_book`."""

    has_routes = True

    def __init__(self, track: Track) -> None:
        self.track = track
        self._kept = 1.0 if track.rules.stash else estimate.KEPT_IN_HAND
        self._step, self._prices_from = cache(self._price_step), cache(self._price_all_steps)

    def __reduce__(self) -> tuple[Any, ...]:
        return route_book, (self.track.board, self.track.rules)

    def _price_step(self, here: str, there: str) -> _PricedStep:
        sides = self.track.halving_sides(here, there)
        full, halved = self.track.step((), here, there), self.track.step(sides, here, there)
        resource = 0 if full.resource is None else RESOURCES.index(full.resource)
        return _PricedStep(resource, full.cards, halved.cards, frozenset(sides), self.track.delay(full))

    def _price_all_steps(self, start: str, detour: int = _DETOUR) -> tuple[_LikelyRoutes, _PriceTable]:
        likely = _likely_routes(self.track, start, detour)
        full = np.zeros((_DELAY + 1, len(likely.steps)))
        halvings: dict[str, list[tuple[int, int, int]]] = {}
        for column, step in enumerate(starmap(self._step, likely.steps)):
            full[step.resource, column] = step.cards
            full[_DELAY, column] = step.delay
            for side in step.sides:
                halvings.setdefault(side, []).append((step.resource, column, step.halved))
        return likely, _PriceTable(full, halvings)

    def bills(self, start: str, roads: Collection[str]) -> tuple[list[Tiles], Floats, Floats]:
        """The likely routes from a tile, each one's cards by resource, and each one's delay."""
        likely, prices = self._prices_from(start)
        totals = prices.with_roads(roads) @ likely.uses
        return likely.routes, totals[:_DELAY].T, totals[_DELAY]

    def along(self, tiles: Tiles, roads: Collection[str]) -> Payments:
        payments, delay = [], 0.0
        bill, beyond_desert = [0] * len(RESOURCES), [0] * len(RESOURCES)
        for resource, full, halved, sides, step_delay in map(self._step, tiles, tiles[1:]):
            if cards := full if sides.isdisjoint(roads) else halved:
                payments.append((resource, cards))
                bill[resource] += cards
                if delay:
                    beyond_desert[resource] += cards
            delay += step_delay
        return Payments(payments, bill, 0, self._kept, tiles, delay, beyond_desert)

    def quickest(self, start: str, tolls: int, racer: Assets, count: int) -> list[Payments]:
        roads, earnings, held = racer
        routes, bills, delays = self.bills(start, roads)
        order = quickest_first(steady_time(bills - held, earnings.income, tuple(earnings.rates)), delays)
        return [self.along(routes[at], roads) for at in order[:count].tolist()]

    def quickest_routes(self, start: str, racers: Sequence[Assets], count: int) -> list[list[Tiles]]:
        likely, prices = self._prices_from(start)
        totals = np.array([prices.with_roads(racer.roads) for racer in racers]) @ likely.uses  # [racer, row, route]
        needs = totals[:, :_DELAY] - np.array([racer.held for racer in racers], float)[:, :, np.newaxis]
        orders = quickest_first(estimate.steady_times(needs, [racer.earnings for racer in racers]), totals[:, _DELAY])
        return [[likely.routes[at] for at in order] for order in orders[:, :count].tolist()]

    def shortlist(
        self, start: str, tolls: int, racer: Assets, count: int, also: Iterable[Tiles] = ()
    ) -> list[Payments]:
        likely = self.quickest(start, tolls, racer, 2 * count) if count else []
        # Of routes with one bill, the last one listed stays: that with the least delay.
        by_bill = {tuple(course.bill): course for course in sorted(likely, key=lambda course: -course.delay)}
        best = sorted(by_bill.values(), key=lambda course: course.time(racer.earnings, racer.held))[:count]
        courses = [self.along(tiles, racer.roads) for tiles in also] + best
        return list({course.tiles: course for course in courses}.values())

    def with_roads(self, course: Payments, roads: Collection[str]) -> Payments:
        return self.along(course.tiles, roads)

    def with_each_road(self, tiles: Tiles, roads: Collection[str], sides: Sequence[str]) -> list[Payments]:
        halving = [side for step in map(self._step, tiles, tiles[1:]) for side in step.sides]
        unchanged = self.along(tiles, roads)
        return [self.along(tiles, (*roads, side)) if side in halving else unchanged for side in sides]

    def road_savings(self, course: Payments, roads: Collection[str]) -> Iterator[tuple[frozenset[str], int]]:
        for step in map(self._step, course.tiles, course.tiles[1:]):
            if step.cards and step.sides.isdisjoint(roads):
                yield step.sides, step.cards - step.halved

    def gambles(self, start: str, roads: Collection[str], held: Sequence[int]) -> list[Tiles]:
        routes, bills, delays = self.bills(start, roads)
        lacking = (bills - held).clip(0).sum(axis=1)
        # Ties go to the shorter delay, and then to the smaller bill.
        return [routes[int((lacking + 1e-2 * delays + 1e-4 * bills.sum(axis=1)).argmin())]]

    def steps_to_finish(self, tile: str) -> float:
        return self.track.layout.steps_to_finish.get(tile, math.inf)

    def detours(self, start: str, racer: Assets, bank: Sequence[int], count: int) -> list[Payments]:
        likely, prices = self._prices_from(start, _LONG_DETOUR)
        costs = prices.with_roads(racer.roads)
        blocked = (costs[:_DELAY].T - racer.held - bank).clip(0).sum(axis=1) @ likely.uses
        totals = costs @ likely.uses
        paying = steady_time(totals[:_DELAY].T - racer.held, racer.earnings.income, tuple(racer.earnings.rates))
        order = quickest_first(paying + estimate.TURNS_PER_BLOCKED_CARD * blocked, totals[_DELAY])
        return [self.along(likely.routes[at], racer.roads) for at in order[:count].tolist()]

    def is_free(self, here: str, there: str) -> bool:
        return not self._step(here, there).cards

    def may_circle(self, here: str, there: str) -> bool:
        return self.is_free(here, there) and any(self.is_free(there, beyond) for beyond in self.track.onward[there])

    def first_payment(self, course: Payments, roads: Collection[str]) -> tuple[int, int]:
        step = self._step(*course.tiles[:2])
        if course.payments and not step.delay and self.may_circle(*course.tiles[:2]):
            return course.payments[0]
        return step.resource, step.cards if step.sides.isdisjoint(roads) else step.halved

    def visible_progress(self, player: Player) -> float:
        if player.at is None:
            return 0.0
        return 1 - self.steps_to_finish(player.at) / _USUAL_STEPS + _STASHED_CARD_PROGRESS * player.stash_size


_route_book = lru_cache(maxsize=16)(RouteBook)


def route_book(board: Board, rules: Rules) -> RouteBook:
    return _route_book(track_of(board, rules))
