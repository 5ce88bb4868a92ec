"""What a racer could build next, with the roads that it would take."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from math import inf
from operator import sub
from typing import NamedTuple

from catan_lab.board.building import COSTS, Pieces
from catan_lab.board.places import WAYS_FROM, add_up
from catan_lab.board.resources import Counts
from catan_lab.estimate.courses import Course, CourseBook
from catan_lab.estimate.income import NO_EARNINGS, RESOURCE_NUMBERS, Amounts, IncomeAndRates, turns_to_earn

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


@cache
def _cost_of_settling(roads: int) -> Counts:
    return cost_of(*["road"] * roads, "settle")


def approaches(pieces: Pieces, reach: int = REACH) -> dict[str, tuple[str, ...]]:
    """The corners in reach, each with the fewest new roads that lead there."""
    taken = pieces.taken
    ways: dict[str, tuple[str, ...]] = {corner: () for corner in pieces.ends() if corner not in taken}
    most = min(reach, pieces.left("road"))
    queue = list(ways)
    for corner in queue:
        roads = ways[corner]
        if len(roads) >= most:
            break  # the queue is in order of distance
        for side, there in WAYS_FROM[corner]:
            if there not in ways and there not in taken and side not in taken:
                ways[there] = (*roads, side)
                queue.append(there)
    return ways


def buildings(pieces: Pieces, corners: dict[str, IncomeAndRates], reach: int = REACH) -> Iterator[BuildOption]:
    """Each city and settlement in reach, with the roads that it needs. `corners` is from `corner_earnings`."""
    for corner in pieces.sites("city"):
        yield BuildOption([("city", corner)], cost_of("city"), corners[corner], 1)
    if not pieces.left("settle"):
        return
    for corner, roads in approaches(pieces, reach).items():
        if not pieces.crowding(corner):
            moves = [("road", side) for side in roads] + [("settle", corner)]
            yield BuildOption(moves, _cost_of_settling(len(roads)), corners[corner], 1)


def road_sites(pieces: Pieces) -> dict[str, tuple[str, ...]]:
    """The free sides in reach, each with the fewest new roads that end in it."""
    sites: dict[str, tuple[str, ...]] = {}
    roads_left = pieces.left("road")
    for corner, roads in approaches(pieces, REACH - 1).items():
        if len(roads) >= roads_left:
            continue
        for side, _ in WAYS_FROM[corner]:
            if side not in sites and side not in pieces.taken and side not in pieces.roads:
                sites[side] = (*roads, side)
    return sites


@lru_cache(maxsize=16)
def _kept_road_sites(*pieces: Collection[str]) -> dict[str, tuple[str, ...]]:
    """A bot asks on every turn, and pieces are placed far less often."""
    return road_sites(Pieces(*pieces))


def time_with(option: BuildOption, course: Course, earnings: IncomeAndRates, held: Amounts, hand: Amounts) -> float:
    """The turns to finish if one builds first. `held` is the cards in hand and stash.

    The new income is counted from the start, and owed back for the time that building takes.
    """
    wait = turns_to_earn(list(map(sub, option.cost, hand)), earnings)
    return _time_after_wait(option, course, earnings, held, wait)


def _time_after_wait(
    option: BuildOption, course: Course, earnings: IncomeAndRates, held: Amounts, wait: float, limit: float = inf
) -> float:
    """`wait` is the turns until the build is paid for, and `limit` is as for `Course.time`."""
    cost, more = option.cost, option.earnings.income
    left = [held[resource] - cost[resource] - wait * more[resource] for resource in RESOURCE_NUMBERS]
    return max(wait, course.time(earnings.plus(option.earnings), left, limit))


def price_cutting_roads(
    book: CourseBook, pieces: Pieces, courses: Sequence[Course], spare: int = 0
) -> Iterator[tuple[BuildOption, Course]]:
    """The roads that lower a payment, each with its course as it is then. `spare` admits some that save fewer cards."""
    if not book.has_routes:
        return
    roads_to = _kept_road_sites(
        tuple(pieces.roads), tuple(pieces.settlements), tuple(pieces.cities), frozenset(pieces.taken)
    )
    for course in courses:
        for sides, cards_saved in book.road_savings(course, pieces.roads):
            if roads_to.keys().isdisjoint(sides):
                continue
            chains = [roads_to[side] for side in sorted(sides) if side in roads_to]
            fewest = min(map(len, chains))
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


def best_build(
    options: Iterable[tuple[BuildOption, Course]], earnings: IncomeAndRates, held: Amounts, hand: Amounts, limit: float
) -> TimedBuild | None:
    """The first of `best_builds`, if it finishes in at most `limit` turns. Hopeless options are not timed in full."""
    best = None
    waits: dict[Counts, float] = {}  # by cost, which many options share
    for option, course in options:
        if option.cost not in waits:
            waits[option.cost] = turns_to_earn(list(map(sub, option.cost, hand)), earnings)
        if waits[option.cost] > limit:
            continue
        turns = _time_after_wait(option, course, earnings, held, waits[option.cost], limit)
        if turns < limit or (turns == limit and best is None):
            best, limit = TimedBuild(turns, option, course), turns
    return best


class Shortlist:
    """Picks the most promising of some buildings. What does not depend on the turns left is worked out once."""

    def __init__(self, buildings: Sequence[BuildOption], earnings: IncomeAndRates) -> None:
        self.buildings = buildings
        self._gains_and_costs = [(_cards_per_turn(option, earnings), sum(option.cost)) for option in buildings]

    def best(self, racing: float, count: int, least: float) -> list[BuildOption]:
        """Up to `count` buildings whose `promise` is over `least`, the highest first."""
        promises = [gain * racing / cost for gain, cost in self._gains_and_costs]
        order = sorted(range(len(promises)), key=promises.__getitem__, reverse=True)
        return [self.buildings[at] for at in order[:count] if promises[at] > least]


def promise(option: BuildOption, earnings: IncomeAndRates, racing: float) -> float:
    """About the cards that a building brings in `racing` turns, for each that it costs."""
    return _cards_per_turn(option, earnings) * racing / sum(option.cost)


def _cards_per_turn(option: BuildOption, earnings: IncomeAndRates) -> float:
    """About what a building adds to these earnings, with a better rate at the bank counted as income."""
    has_better_rate = min(option.earnings.rates) < max(earnings.rates)
    harbour = _HARBOUR_GAIN * add_up(earnings.income) if has_better_rate else 0.0
    return add_up(option.earnings.income) + harbour
