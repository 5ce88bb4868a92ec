"""What lies ahead of a racer, for the quick estimate: the payments of a route or of the ring."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from math import inf
from operator import sub
from typing import NamedTuple

from catan_lab.board.places import Tiles
from catan_lab.board.resources import RESOURCES
from catan_lab.engine.player_state import Player
from catan_lab.estimate.income import Amounts, IncomeAndRates, turns_to_earn

ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed; set by trial
TURNS_PER_BLOCKED_CARD = 20  # about the wait until the robber frees a wanted card from a stash
_DESERT_OVERRUN = 0.4  # what it adds that a wait in the desert is sometimes much longer than its mean; set by trial


class Course(NamedTuple):
    """Payments in their order, each a resource's number and a count."""

    payments: Sequence[tuple[int, int]]
    bill: Amounts
    loose: int  # the cards, besides the bill, that can be of any resource
    kept: float  # the share of an income that can be saved until it is needed
    tiles: Tiles = ()  # of a route
    delay: float = 0.0  # the mean turns lost in the desert
    after: Amounts = ()  # the part of the bill that lies beyond the desert

    def time(self, earnings: IncomeAndRates, held: Amounts, limit: float = inf) -> float:
        """The turns to finish with these cards in hand, or owed if negative.

        A search can save work with a `limit`: for a course that takes longer, it gets just some time over the limit.
        """
        if self.delay > limit:
            return self.delay
        need = list(map(sub, self.bill, held))
        paying = turns_to_earn(need, earnings, self.loose, self.kept)
        if not self.delay or paying > limit:
            return paying
        # Cards for the rest of the way come in while the car waits.
        need_to_exit = list(map(sub, need, self.after))
        leaving = turns_to_earn(need_to_exit, earnings, 0, self.kept) + self.delay
        rest = max(0.0, paying - leaving + self.delay)
        overrun = _DESERT_OVERRUN * min(rest, self.delay) * self.delay / (rest + self.delay)
        return max(paying, leaving) + overrun


def least_time(courses: Iterable[Course], earnings: IncomeAndRates, held: Amounts, limit: float = inf) -> float:
    """The turns to finish by the quickest of some courses, or `limit` if none is quicker than that."""
    for course in courses:
        limit = min(limit, course.time(earnings, held, limit))
    return limit


class Assets(NamedTuple):
    """What a racer has, as far as the choice of a route depends on it."""

    roads: Collection[str]
    earnings: IncomeAndRates
    held: Amounts


class CourseBook(ABC):
    """The courses of one race, on one board and under one set of rules. Each race has its own subclass.

    The defaults suit a race with one fixed course from each start. `start` and `tolls` are as in a `RacePosition`, and
    `held` is the cards in hand and stash.
    """

    has_routes = False  # whether the racer chooses among courses, whose prices roads can lower

    @abstractmethod
    def quickest(
        self, start: str, tolls: int, roads: Collection[str], earnings: IncomeAndRates, held: Amounts, count: int
    ) -> list[Course]:
        """Up to `count` courses that would be quickest if cards flowed in evenly."""

    @abstractmethod
    def visible_progress(self, player: Player) -> float:
        """Roughly the share of the race that a player has behind them, from what opponents can see."""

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
        """The routes listed in `also`, and the best `count` courses with different bills."""
        return self.quickest(start, tolls, roads, earnings, held, 1)

    def with_roads(self, course: Course, roads: Collection[str]) -> Course:
        """The same course, for a racer with these roads."""
        return course

    def road_savings(self, course: Course, roads: Collection[str]) -> Iterable[tuple[frozenset[str], int]]:
        """For each payment that one more road would lower: the sides where it could lie, and the cards saved."""
        return ()

    def gambles(self, start: str, roads: Collection[str], held: Sequence[int]) -> list[Tiles]:
        """Routes that are slow on average, but could be finished soonest with luck."""
        return []

    def quickest_routes(self, start: str, racers: Sequence[Assets], count: int) -> list[list[Tiles]]:
        """For each of several racers, the routes that `quickest` would choose. It is faster to ask for all at once."""
        raise NotImplementedError

    def with_each_road(self, tiles: Tiles, roads: Collection[str], sides: Sequence[str]) -> list[Course]:
        """For each of the `sides`, the course of a route for a racer with these roads and one more there."""
        raise NotImplementedError

    def steps_to_finish(self, tile: str) -> float:
        """The fewest steps from a tile of a route."""
        raise NotImplementedError

    def detours(self, start: str, racer: Assets, bank: Sequence[int], count: int) -> list[Course]:
        """The best routes, longer ones included, if cards that neither the racer nor the bank has are slow to come."""
        raise NotImplementedError

    def is_free(self, here: str, there: str) -> bool:
        """Whether a step of a route costs no cards."""
        raise NotImplementedError

    def may_circle(self, here: str, there: str) -> bool:
        """Whether a step is free and leads to another free step, so that a racer could go round for ever."""
        raise NotImplementedError

    def first_payment(self, course: Course, roads: Collection[str]) -> tuple[int, int]:
        """The resource's number and the cards to hold before the very next step or toll.

        A free step needs none. But one that `may_circle` waits for the payment beyond it, while the plan may change.
        """
        return course.payments[0]
