"""By the quick estimate: which routes and builds are worth solving, and a rough chance of winning."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations_with_replacement
from operator import add, itemgetter, sub
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from catan_lab._checks import not_none
from catan_lab.board.places import Tiles, add_up
from catan_lab.board.racer import NO_BUILDS, Build, Built, Racer, pieces_of
from catan_lab.board.resources import Counts
from catan_lab.forecast.estimate import (
    NO_AMOUNTS,
    REACH,
    RESOURCE_NUMBERS,
    Amounts,
    BuildOption,
    CourseBook,
    IncomeAndRates,
    Payments,
    TimedBuild,
    approaches,
    best_builds,
    buildings,
    corner_earnings,
    earnings_of,
    price_cutting_roads,
    road_sites,
)
from catan_lab.races import RacePosition

# ----------------------------------------------------------------------------
# Which routes and builds are worth solving exactly, by the quick estimate.

# For a wide search. Set by trial, against exhaustive searches of small positions.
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
    return earnings_of(corner_earnings(racer.board, racer.players), racer.settlements, racer.cities)


def _cards_held(racer: Racer) -> list[int]:
    """The hand and the stash together."""
    return list(map(add, racer.hand.counts, racer.stash.counts))


def likely_courses(position: RacePosition, count: int, held: Amounts, also: Iterable[Tiles] = ()) -> list[Payments]:
    """The best `count` courses and the routes in `also`, the quickest first."""
    racer, _, start, tolls = position
    earnings = earnings_at(racer)
    courses = course_book_at(position).shortlist(start, tolls, racer.roads, earnings, held, count, also)
    return sorted(courses, key=lambda course: course.time(earnings, held))


def _courses_after(position: RacePosition, option: BuildOption, course: Payments, held: Amounts) -> list[Payments]:
    """A settlement's roads can halve steps too, and its income can make another route the quickest."""
    racer, _, start, tolls = position
    book = course_book_at(position)
    earnings = earnings_at(racer).plus(option.earnings)
    roads = (*racer.roads, *(not_none(place) for kind, place in option.moves if kind == "road"))
    courses = [book.with_roads(course, roads), *book.quickest(start, tolls, roads, earnings, held, _FRESH_ROUTES)]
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
    for option in buildings(pieces, corner_earnings(racer.board, racer.players), REACH + 1 if wide else REACH):
        after = _courses_after(position, option, courses[0], held) if wide and book.has_routes else courses[:1]
        options += [(option, course) for course in after]
    options += price_cutting_roads(book, pieces, courses, _SPARE_ROADS if wide else 0)
    return best_builds(options, earnings_at(racer), held, hand)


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
            builds = frozenset(Build(kind, not_none(place)) for kind, place in option.moves)
            timed.append((turns, CandidatePlan(course.tiles, builds)))
    # Going from the worst up leaves each candidate its best time. Of equal candidates, the one found last leads.
    timed.sort(key=itemgetter(0))
    best_times = {candidate: turns for turns, candidate in reversed(timed)}
    return sorted(((turns, candidate) for candidate, turns in best_times.items()), key=itemgetter(0))


def next_builds(position: RacePosition) -> list[tuple[Build, ...]]:
    """Each city, and each settlement and road in reach after the roads that lead to it."""
    racer = position.racer
    pieces = pieces_of(racer)
    options = buildings(pieces, corner_earnings(racer.board, racer.players))
    found = [tuple(Build(kind, not_none(place)) for kind, place in option.moves) for option in options]
    chains = list(road_sites(pieces).values())
    if course_book_at(position).has_routes:
        chains += [sides for sides in approaches(pieces, _LONGEST_CHAIN).values() if len(sides) > REACH]
    return found + [tuple(Build("road", side) for side in sides) for sides in chains]


@lru_cache(maxsize=4096)
def hands_after_paying(hand: Counts, cost: Counts, rates: Counts) -> list[Counts]:
    """What can be left of a hand that pays a cost, and buys from the bank just what it lacks. Empty if it cannot."""
    balance = list(map(sub, hand, cost))
    lacking = -sum(cards for cards in balance if cards < 0)
    plentiful = [resource for resource in RESOURCE_NUMBERS if balance[resource] >= rates[resource]]
    hands = [
        tuple(max(0, balance[resource]) - rates[resource] * sold.count(resource) for resource in RESOURCE_NUMBERS)
        for sold in combinations_with_replacement(plentiful, lacking)
    ]
    return [left for left in hands if min(left) >= 0]


def gambles(position: RacePosition) -> list[CandidatePlan]:
    """Plans for a deadline, which may be slow on average."""
    racer = position.racer
    routes = course_book_at(position).gambles(position.start, racer.roads, _cards_held(racer))
    return [CandidatePlan(tiles, NO_BUILDS) for tiles in routes]


# ----------------------------------------------------------------------------
# A rough chance of winning a race, in a millisecond, by which the expert rates openings and rivals.
#
# Each player's time comes from the quick estimate, and the times are taken as independent. Users get play-outs instead.

# All set by trial.
_HORIZON = 400  # turns that are looked ahead
_LEAST_MEAN = 0.05  # turns; a gamma distribution needs a mean above 0
_ROUTES = 3  # that are compared for each player


def _shared_out(cards: int, weights: list[float]) -> list[float]:
    """So many cards, split between the resources in proportion to the weights."""
    total = add_up(weights)
    if total == 0:
        return [0.0] * len(weights)
    return [cards * weight / total for weight in weights]


def turns_to_go(position: RacePosition, hidden_hand: int = 0, hidden_stash: int = 0) -> float:
    """The estimated turns beyond the next one in which the racer acts, with the best single thing to build.

    Hidden cards are given by their number. A hand is taken to follow the income, and a stash the bill.
    """
    if not position.race.can_finish(position):
        return math.inf
    racer = position.racer
    earnings = earnings_at(racer)
    hand = list(map(float, racer.hand.counts))
    stash = list(map(float, racer.stash.counts))
    if hidden_hand:
        hand = _shared_out(hidden_hand, list(earnings.income))
    if hidden_stash:
        stash = _shared_out(hidden_stash, list(likely_courses(position, 1, NO_AMOUNTS)[0].bill))
    # Add what the rolls before the racer's turn will bring.
    hand = [cards + income * racer.seat / racer.players for cards, income in zip(hand, earnings.income, strict=True)]
    held = list(map(add, hand, stash))
    courses = likely_courses(position, _ROUTES, held)
    builds = likely_builds(position, courses, held, hand)
    return min([courses[0].time(earnings, held), *(build.turns for build in builds)])


def race_to_finish(means: list[float], spread: tuple[float, float]) -> list[float]:
    """The chance that each racer is first, given their mean turns to go in the order of their next turns.

    Each time follows a gamma distribution, rounded to whole turns. With `spread=(a, b)`, its variance is
    a * mean + b * mean ** 2.
    """
    clipped = np.clip(means, _LEAST_MEAN, _HORIZON)[:, None]
    scales = spread[0] + spread[1] * clipped
    # By racer and turn: the chance of still racing after that turn, and before it.
    racing_after = gammaincc(clipped / scales, (np.arange(_HORIZON + 1) + 0.5) / scales)
    racing_before = np.hstack([np.ones((len(means), 1)), racing_after[:, :-1]])
    wins = []
    for racer in range(len(means)):
        finishes = racing_before[racer] - racing_after[racer]
        earlier_players_have_not = racing_after[:racer].prod(axis=0)
        later_players_have_not = racing_before[racer + 1 :].prod(axis=0)
        wins.append((finishes * earlier_players_have_not * later_players_have_not).sum())
    wins = [0.0 if math.isinf(mean) else win for mean, win in zip(means, wins, strict=True)]
    total = add_up(wins)
    if total == 0:
        return [1 / len(wins)] * len(wins)
    return [float(win / total) for win in wins]
