"""Which routes and builds are worth solving, by the quick estimate."""

from collections.abc import Iterable
from operator import add, itemgetter
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Racer, pieces_of
from catan_lab.board.resources import NO_CARDS, Counts, less
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import REACH, Amounts, BuildOption, CourseBook, IncomeAndRates, Payments, TimedBuild
from catan_lab.races import RacePosition

# For a wide search. More misses fewer plans, and takes longer; `benchmarks/advice.py` compares with exhaustive search.
_FRESH_ROUTES = 4  # looked at for each building
_KEPT_ROUTES = 2  # of those
_SPARE_ROADS = 2  # see `price_cutting_roads`

_LONGEST_CHAIN = 4  # roads in a row that are weighed, where the last may lower a price


class CandidatePlan(NamedTuple):
    """A route, which is empty in a race with a fixed course, and the builds to allow."""

    tiles: Tiles
    builds: Built


def course_book_at(position: RacePosition) -> CourseBook:
    return position.race.course_book(position.racer.board, position.racer.rules)


def earnings_at(racer: Racer) -> IncomeAndRates:
    return estimate.earnings_of(estimate.corner_earnings(racer.board, racer.players), racer.settlements, racer.cities)


def _cards_held(racer: Racer) -> list[int]:
    """The hand and the stash together."""
    return list(map(add, racer.hand.counts, racer.stash.counts))


def _builds_of(option: BuildOption) -> tuple[Build, ...]:
    return tuple(Build(kind, not_none(place)) for kind, place in option.moves)


def likely_courses(position: RacePosition, count: int, held: Amounts, also: Iterable[Tiles] = ()) -> list[Payments]:
    """The best `count` courses and the routes in `also`, the quickest first."""
    racer, _, start, tolls = position
    earnings = earnings_at(racer)
    courses = course_book_at(position).shortlist(
        start, tolls, estimate.Assets(racer.roads, earnings, held), count, also
    )
    return sorted(courses, key=lambda course: course.time(earnings, held))


def unpaid(position: RacePosition, route: Tiles) -> Counts:
    """The cards that the stash lacks for a route."""
    (course,) = likely_courses(position, 0, NO_CARDS, [route])
    return less(tuple(map(int, course.bill)), position.racer.stash.counts)


def _courses_after(position: RacePosition, option: BuildOption, course: Payments, held: Amounts) -> list[Payments]:
    """A settlement's roads can halve steps too, and its income can make another route the quickest."""
    racer, _, start, tolls = position
    book = course_book_at(position)
    earnings = earnings_at(racer).plus(option.earnings)
    roads = (*racer.roads, *(not_none(place) for kind, place in option.moves if kind == "road"))
    fresh = book.quickest(start, tolls, estimate.Assets(roads, earnings, held), _FRESH_ROUTES)
    courses = [book.with_roads(course, roads), *fresh]
    return sorted(courses, key=lambda course: course.time(earnings, held))[:_KEPT_ROUTES]


def likely_builds(
    position: RacePosition, courses: list[Payments], held: Amounts, hand: Amounts, wide: bool = False
) -> list[TimedBuild]:
    """Each building in reach and each road that lowers a payment, the best first.

    A `wide` search goes one road further, and chooses the route again for each building.
    """
    racer = position.racer
    book = course_book_at(position)
    pieces = pieces_of(racer)
    options: list[tuple[BuildOption, Payments]] = []
    corners = estimate.corner_earnings(racer.board, racer.players)
    for option in estimate.buildings(pieces, corners, REACH + 1 if wide else REACH):
        after = _courses_after(position, option, courses[0], held) if wide and book.has_routes else courses[:1]
        options += [(option, course) for course in after]
    options += estimate.price_cutting_roads(book, pieces, courses, _SPARE_ROADS if wide else 0)
    return estimate.best_builds(options, earnings_at(racer), held, hand)


def ranked_candidates(
    position: RacePosition, routes: int, building: bool = True, also: Iterable[Tiles] = (), wide: bool = False
) -> list[tuple[float, CandidatePlan]]:
    """Each likely course with nothing to build or one thing, with its estimated turns, the best first."""
    racer = position.racer
    earnings = earnings_at(racer)
    held = _cards_held(racer)
    courses = likely_courses(position, routes, held, also)
    timed = [(course.time(earnings, held), CandidatePlan(course.tiles, NO_BUILDS)) for course in courses]
    if building:
        for turns, option, course in likely_builds(position, courses, held, racer.hand.counts, wide):
            timed.append((turns, CandidatePlan(course.tiles, frozenset(_builds_of(option)))))
    # Going from the worst up leaves each candidate its best time. Of equal candidates, the one found last leads.
    timed.sort(key=itemgetter(0))
    best_times = {candidate: turns for turns, candidate in reversed(timed)}
    return sorted(((turns, candidate) for candidate, turns in best_times.items()), key=itemgetter(0))


def next_builds(position: RacePosition) -> list[tuple[Build, ...]]:
    """Each city, and each settlement and road in reach after the roads that lead to it."""
    racer = position.racer
    pieces = pieces_of(racer)
    options = estimate.buildings(pieces, estimate.corner_earnings(racer.board, racer.players))
    chains = list(estimate.road_sites(pieces).values())
    if course_book_at(position).has_routes:
        chains += [sides for sides in estimate.approaches(pieces, _LONGEST_CHAIN).values() if len(sides) > REACH]
    return [*map(_builds_of, options), *(tuple(Build("road", side) for side in sides) for sides in chains)]


def gambles(position: RacePosition) -> list[CandidatePlan]:
    """Plans for a deadline, which may be slow on average."""
    racer = position.racer
    routes = course_book_at(position).gambles(position.start, racer.roads, _cards_held(racer))
    return [CandidatePlan(tiles, NO_BUILDS) for tiles in routes]
