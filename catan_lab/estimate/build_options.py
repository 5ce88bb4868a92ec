"""What a racer could build next, with the roads that it would take."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import sub
from typing import NamedTuple

from catan_lab.estimate.courses import Course, CourseBook
from catan_lab.estimate.income import NO_EARNINGS, Amounts, IncomeAndRates, turns_to_earn
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import WAYS_FROM
from catan_lab.island.resources import Counts
from catan_lab.rules.placing import Pieces
from catan_lab.rules.prices import COSTS

REACH = 2  # the most new roads for one build; set by trial
_HARBOUR_GAIN = 0.1  # what a better bank rate is worth, as a share of the income; set by trial

_COUNTS = {kind: cost.counts for kind, cost in COSTS.items()}


class BuildOption(NamedTuple):
    """Moves, each a kind and a place, with what they cost and bring."""

    moves: Sequence[tuple[str, str | None]]
    cost: Counts
    earnings: IncomeAndRates
    points: float

    @property
    def payments(self) -> list[tuple[int, int]]:
        """The cost in the form of a course's payments, move by move."""
        return [(resource, count) for kind, _ in self.moves for resource, count in enumerate(_COUNTS[kind]) if count]


def build_option(
    moves: Sequence[tuple[str, str | None]], earnings: IncomeAndRates = NO_EARNINGS, points: float = 0
) -> BuildOption:
    """The option of making these moves, at their usual prices."""
    return BuildOption(moves, cost_of(*[kind for kind, _ in moves]), earnings, points)


@cache
def cost_of(*kinds: str) -> Counts:
    """The cards for one move of each of these kinds."""
    costs = [_COUNTS[kind] for kind in kinds]
    return tuple(map(sum, zip(*costs, strict=True)))


def approaches(pieces: Pieces, reach: int = REACH) -> dict[str, tuple[str, ...]]:
    """The corners in reach, each with the fewest new roads that lead there."""
    ways: dict[str, tuple[str, ...]] = {corner: () for corner in pieces.ends() if corner not in pieces.taken}
    most = min(reach, pieces.left("road"))
    queue = list(ways)
    for corner in queue:
        if len(ways[corner]) >= most:
            continue
        for side, there in WAYS_FROM[corner]:
            if there not in ways and there not in pieces.taken and side not in pieces.taken:
                ways[there] = (*ways[corner], side)
                queue.append(there)
    return ways


def buildings(pieces: Pieces, corners: dict[str, IncomeAndRates], reach: int = REACH) -> Iterator[BuildOption]:
    """Each city and settlement in reach, with the roads that it needs. `corners` is from `corner_earnings`."""
    for corner in pieces.sites("city"):
        yield build_option([("city", corner)], corners[corner], 1)
    if not pieces.left("settle"):
        return
    for corner, roads in approaches(pieces, reach).items():
        if not pieces.crowding(corner):
            yield build_option([*(("road", side) for side in roads), ("settle", corner)], corners[corner], 1)


def road_sites(pieces: Pieces) -> dict[str, tuple[str, ...]]:
    """The free sides in reach, each with the fewest new roads that end in it."""
    sites: dict[str, tuple[str, ...]] = {}
    for corner, roads in approaches(pieces, REACH - 1).items():
        if len(roads) >= pieces.left("road"):
            continue
        for side, _ in WAYS_FROM[corner]:
            if side not in sites and side not in pieces.taken and side not in pieces.roads:
                sites[side] = (*roads, side)
    return sites


def time_with(option: BuildOption, course: Course, earnings: IncomeAndRates, held: Amounts, hand: Amounts) -> float:
    """The turns to finish if one builds first. `held` is the cards in hand and stash.

    The new income is counted from the start, and owed back for the time that building takes.
    """
    wait = turns_to_earn(list(map(sub, option.cost, hand)), earnings)
    left = [
        have - cost - wait * more for have, cost, more in zip(held, option.cost, option.earnings.income, strict=True)
    ]
    return max(wait, course.time(earnings.plus(option.earnings), left))


def price_cutting_roads(
    book: CourseBook, pieces: Pieces, courses: Sequence[Course], spare: int = 0
) -> Iterator[tuple[BuildOption, Course]]:
    """The roads that lower a payment, each with its course as it is then. `spare` admits some that save fewer cards."""
    if not book.has_routes:
        return
    roads_to = road_sites(pieces)
    for course in courses:
        for sides, cards_saved in book.road_savings(course, pieces.roads):
            chains = [roads_to[side] for side in sorted(sides & roads_to.keys())]
            fewest = min(map(len, chains), default=0)
            shortest = [roads for roads in chains if len(roads) == fewest]
            for roads in shortest[: 1 + spare]:
                if len(roads) < cards_saved + spare:
                    option = build_option([("road", side) for side in roads])
                    yield option, book.with_roads(course, (*pieces.roads, *roads))


class TimedBuild(NamedTuple):
    """A build, with the course to take after it."""

    turns: float  # to finish
    option: BuildOption
    course: Course


def best_builds(
    options: Iterable[tuple[BuildOption, Course]], earnings: IncomeAndRates, held: Amounts, hand: Amounts
) -> list[TimedBuild]:
    """Things to build, each with the course to take then, the quickest to finish first."""
    timed = [TimedBuild(time_with(option, course, earnings, held, hand), option, course) for option, course in options]
    return sorted(timed, key=lambda build: build.turns)


def promise(option: BuildOption, earnings: IncomeAndRates, racing: float) -> float:
    """About the cards that a building brings in `racing` turns, for each that it costs."""
    has_better_rate = min(option.earnings.rates) < max(earnings.rates)
    harbour = _HARBOUR_GAIN * add_up(earnings.income) if has_better_rate else 0.0
    return (add_up(option.earnings.income) + harbour) * racing / sum(option.cost)
