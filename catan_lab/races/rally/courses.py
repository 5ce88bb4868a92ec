"""The Rally for the quick estimate: the bills of all likely routes at once."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from catan_lab.board.board import Board
from catan_lab.engine.player_state import Player
from catan_lab.estimate.courses import KEPT_IN_HAND, Course, CourseBook
from catan_lab.estimate.income import Amounts, IncomeAndRates
from catan_lab.estimate.steady import Floats, steady_time
from catan_lab.island.places import Tiles
from catan_lab.island.resources import RESOURCES
from catan_lab.races.rally.likely_routes import LikelyRoutes, likely_routes
from catan_lab.races.rally.track import Track, track_of
from catan_lab.rules.options import Rules

_DELAY = len(RESOURCES)  # the column after a bill's cards

# Set by trial, in games between planners.
_DELAY_WEIGHT = 0.6  # cards come in during a wait in the desert, so only this share of it is lost
_USUAL_STEPS = 5  # from a start to the finish
_STASHED_CARD_PROGRESS = 0.04  # the share of a race that a rival's stashed card is taken to be worth


class _PricedStep(NamedTuple):
    """A step, before it is known where the driver's roads lie."""

    resource: int
    cards: int
    halved: int
    sides: frozenset[str]  # where a road halves it
    delay: float  # the mean turns lost to failed tries


class _PriceTable(NamedTuple):
    full: Floats  # [step]: the cards by resource, and then the delay
    halved: Floats  # the same with a road
    steps_halved_by: dict[str, list[int]]  # by side


class RouteBook(CourseBook):
    """One track's steps, priced beforehand with and without a road. Get it from `route_book`."""

    has_routes = True

    def __init__(self, track: Track) -> None:
        self.track = track
        self._kept = 1.0 if track.rules.stash else KEPT_IN_HAND
        self._step, self._prices_from = cache(self._price_step), cache(self._price_all_steps)

    def _price_step(self, here: str, there: str) -> _PricedStep:
        sides = self.track.halving_sides(here, there)
        full, halved = self.track.step((), here, there), self.track.step(sides, here, there)
        resource = 0 if full.resource is None else RESOURCES.index(full.resource)
        delay = 1 / self.track.chance_in_a_turn(full) - 1
        return _PricedStep(resource, full.cards, halved.cards, frozenset(sides), delay)

    def _price_all_steps(self, start: str) -> tuple[LikelyRoutes, _PriceTable]:
        likely = likely_routes(self.track, start)
        full, halved = np.zeros((2, len(likely.steps), _DELAY + 1))
        steps_halved_by: dict[str, list[int]] = {}
        for row, step in enumerate(starmap(self._step, likely.steps)):
            full[row, step.resource], halved[row, step.resource] = step.cards, step.halved
            full[row, _DELAY] = halved[row, _DELAY] = step.delay
            for side in step.sides:
                steps_halved_by.setdefault(side, []).append(row)
        return likely, _PriceTable(full, halved, steps_halved_by)

    def bills(self, start: str, roads: Collection[str]) -> tuple[list[Tiles], Floats, Floats]:
        """The likely routes from a tile, each one's cards by resource, and each one's delay."""
        likely, prices = self._prices_from(start)
        halved_rows = [row for side in roads for row in prices.steps_halved_by.get(side, ())]
        costs = prices.full.copy()
        costs[halved_rows] = prices.halved[halved_rows]
        totals = likely.uses @ costs
        return likely.routes, totals[:, :_DELAY], totals[:, _DELAY]

    def along(self, tiles: Tiles, roads: Collection[str]) -> Course:
        payments, delay = [], 0.0
        bill, beyond_desert = [0] * len(RESOURCES), [0] * len(RESOURCES)
        for step in map(self._step, tiles, tiles[1:]):
            if cards := step.cards if step.sides.isdisjoint(roads) else step.halved:
                payments.append((step.resource, cards))
                bill[step.resource] += cards
                if delay:
                    beyond_desert[step.resource] += cards
            delay += step.delay
        return Course(payments, bill, 0, self._kept, tiles, delay, beyond_desert)

    def quickest(
        self, start: str, tolls: int, roads: Collection[str], earnings: IncomeAndRates, held: Amounts, count: int
    ) -> list[Course]:
        routes, bills, delays = self.bills(start, roads)
        times = steady_time(bills - held, earnings.income, tuple(earnings.rates)) + _DELAY_WEIGHT * delays
        order = times.round(6).argsort(kind="stable")  # rounded, so that ties fall alike on every machine
        return [self.along(routes[at], roads) for at in order[:count].tolist()]

    def shortlist(
        self,
        start: str,
        tolls: int,
        roads: Collection[str],
        earnings: IncomeAndRates,
        held: Amounts,
        count: int,
        also: Iterable[Tiles] = (),
    ) -> list[Course]:
        likely = self.quickest(start, tolls, roads, earnings, held, 2 * count) if count else []
        # Of routes with one bill, the last one listed stays: that with the least delay.
        by_bill = {tuple(course.bill): course for course in sorted(likely, key=lambda course: -course.delay)}
        best = sorted(by_bill.values(), key=lambda course: course.time(earnings, held))[:count]
        courses = [self.along(tiles, roads) for tiles in also] + best
        return list({course.tiles: course for course in courses}.values())

    def with_roads(self, course: Course, roads: Collection[str]) -> Course:
        return self.along(course.tiles, roads)

    def road_savings(self, course: Course, roads: Collection[str]) -> Iterator[tuple[frozenset[str], int]]:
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

    def first_payment(self, course: Course, roads: Collection[str]) -> tuple[int, int]:
        step = self._step(*course.tiles[:2])
        return step.resource, step.cards if step.sides.isdisjoint(roads) else step.halved

    def visible_progress(self, player: Player) -> float:
        if player.at is None:
            return 0.0
        return 1 - self.steps_to_finish(player.at) / _USUAL_STEPS + _STASHED_CARD_PROGRESS * player.stash_size


_route_book = lru_cache(maxsize=16)(RouteBook)


def route_book(board: Board, rules: Rules) -> RouteBook:
    return _route_book(track_of(board, rules))
