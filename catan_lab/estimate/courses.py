"""What lies ahead of a racer, for the quick estimate: the payments of a route or of the ring."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from operator import sub
from typing import NamedTuple

from catan_lab.engine.player_state import Player
from catan_lab.estimate.income import Amounts, IncomeAndRates, turns_to_earn
from catan_lab.island.places import Tiles
from catan_lab.island.resources import RESOURCES

ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed


class Course(NamedTuple):
    """Payments in their order, each a resource's number and a count."""

    payments: Sequence[tuple[int, int]]
    bill: Amounts
    loose: int
    kept: float
    tiles: Tiles = ()
    delay: float = 0.0  # the mean turns lost in the desert
    after: Amounts = ()  # the part of the bill that lies beyond the desert

    def time(self, earnings: IncomeAndRates, held: Amounts) -> float:
        """The turns to finish with these cards in hand, or owed if negative."""
        need = list(map(sub, self.bill, held))
        paying = turns_to_earn(need, earnings, self.loose, self.kept)
        if not self.delay:
            return paying
        # Cards for the rest of the way come in while the car waits.
        out = turns_to_earn(list(map(sub, need, self.after)), earnings, 0, self.kept) + self.delay
        rest = max(0.0, paying - out + self.delay)
        return max(paying, out) + 0.4 * min(rest, self.delay) * self.delay / (rest + self.delay)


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

    def steps_to_finish(self, tile: str) -> int:
        """The fewest steps from a tile of a route."""
        raise NotImplementedError
