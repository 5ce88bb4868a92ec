"""Where a racer stands in a race, and what is worth solving exactly from there."""

from collections.abc import Iterable
from operator import add
from typing import NamedTuple

from catan_lab.estimate import build_options, courses
from catan_lab.estimate.income import Amounts, IncomeAndRates, corner_earnings, earnings_of
from catan_lab.forecast.questions import RallyQuestion, RegattaQuestion
from catan_lab.island.places import clockwise
from catan_lab.rules.builds import Build, Built
from catan_lab.rules.prices import TOLLS_PER_LAP
from catan_lab.rules.racer import Racer, pieces_of
from catan_lab.rules.roadbook import DELAY, Tiles, roadbook
from catan_lab.solver.layers import RaceQuestion

RACES = ("rally", "regatta")


class CandidatePlan(NamedTuple):
    """A route, which is empty in the Regatta, and the builds to allow."""

    tiles: Tiles
    builds: Built


class RacePosition(NamedTuple):
    racer: Racer
    variant: str
    start: str  # the car's tile, or the buoy
    tolls: int = 0

    @property
    def here(self) -> str:
        return self.start if self.variant == "rally" else clockwise(self.start, 2 * self.tolls)

    def race(self, candidate: CandidatePlan) -> RaceQuestion:
        if self.variant == "rally":
            return RallyQuestion(self.racer, sorted(candidate.builds), [candidate.tiles])
        tolls = range(self.tolls, self.racer.rules.laps * TOLLS_PER_LAP)
        return RegattaQuestion(self.racer, sorted(candidate.builds), self.start, tolls)

    def earnings(self) -> IncomeAndRates:
        racer = self.racer
        return earnings_of(corner_earnings(racer.board, racer.players), racer.settlements, racer.cities)

    def ways(self, count: int, held: Amounts, also: Iterable[Tiles] = ()) -> list[courses.Course]:
        racer = self.racer
        if self.variant == "regatta":
            return [courses.ring(racer.board, racer.rules, self.start, self.tolls)]
        book = roadbook(racer.board, racer.rules)
        found = courses.quickest(book, self.start, racer.roads, self.earnings(), held, 2 * count) if count else []
        found = list({tuple(one.bill): one for one in sorted(found, key=lambda one: -one.delay)}.values())
        found = sorted(found, key=lambda one: one.time(self.earnings(), held))[:count]
        return list({one.tiles: one for one in (*(courses.along(book, t, racer.roads) for t in also), *found)}.values())

    def _ways_after(self, project: build_options.BuildOption, tiles: Tiles, held: Amounts) -> list[courses.Course]:
        """A settlement's roads can halve steps too, and its income can make another route the quickest."""
        book, earnings = roadbook(self.racer.board, self.racer.rules), self.earnings().plus(project.earnings)
        roads = (*self.racer.roads, *(place or "" for kind, place in project.moves if kind == "road"))
        found = [courses.along(book, tiles, roads), *courses.quickest(book, self.start, roads, earnings, held, 4)]
        return sorted(found, key=lambda course: course.time(earnings, held))[:2]

    def boldest(self) -> CandidatePlan:
        """The route that lacks the fewest cards, however long the desert may hold the car."""
        racer = self.racer
        routes, bills = roadbook(racer.board, racer.rules).bills(self.start, racer.roads)
        lacking = (bills[:, :DELAY] - racer.hand.counts - racer.stash.counts).clip(0).sum(axis=1)
        return CandidatePlan(
            routes[int((lacking + 0.01 * bills[:, DELAY] + 1e-4 * bills[:, :DELAY].sum(axis=1)).argmin())], frozenset()
        )

    def candidates(
        self, routes: int, building: bool = True, also: Iterable[Tiles] = (), wide: bool = False
    ) -> list[tuple[float, CandidatePlan]]:
        """Each of some routes with no project or one, by the quick estimate of its turns, the best first."""
        racer, earnings = self.racer, self.earnings()
        hand, pieces = racer.hand.counts, pieces_of(racer)
        held = list(map(add, hand, racer.stash.counts))
        ways = sorted(self.ways(routes, held, also), key=lambda course: course.time(earnings, held))
        found = [(course.time(earnings, held), CandidatePlan(course.tiles, frozenset())) for course in ways]
        options: list[tuple[build_options.BuildOption, courses.Course]] = []
        if building:
            buildings = build_options.buildings(
                pieces, corner_earnings(racer.board, racer.players), build_options.REACH + wide
            )
            for one in buildings:
                after = self._ways_after(one, ways[0].tiles, held) if wide and ways[0].tiles else ways[:1]
                options += [(one, course) for course in after]
        if building and self.variant == "rally":
            options += build_options.halving(roadbook(racer.board, racer.rules), pieces, ways, 2 * wide)
        for one, course in options:
            builds = frozenset(Build(kind, place or "") for kind, place in one.moves)
            found.append(
                (build_options.time_with(one, course, earnings, held, hand), CandidatePlan(course.tiles, builds))
            )
        ranked = sorted(found, key=lambda pair: pair[0])
        return sorted(
            {candidate: (turns, candidate) for turns, candidate in reversed(ranked)}.values(), key=lambda pair: pair[0]
        )
