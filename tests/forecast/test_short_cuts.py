"""The short cuts that make the bots quick, each beside the long way to the same answer."""

import random

import pytest

import catan_lab as cl
from catan_lab.board.building import Pieces
from catan_lab.board.places import CORNERS, SIDES_AT
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import Assets, corner_earnings, earnings_of, least_time
from catan_lab.races.rally.estimate import route_book


class Case:
    """A racer with random pieces and cards, on a random board."""

    def __init__(self, seed):
        source, board = random.Random(seed), cl.Board.random(seed)
        rules = cl.Rules(discount="touching") if seed % 2 else cl.Rules()
        self.book, self.corners = route_book(board, rules), corner_earnings(board, 4)
        self.settlements = source.sample(list(CORNERS), 3)
        self.roads = [source.choice(SIDES_AT[corner]) for corner in self.settlements]
        self.pieces = Pieces(self.roads, self.settlements, (), ())
        self.earnings = earnings_of(self.corners, self.settlements, ())
        self.held = [source.randrange(4) for _ in range(5)]
        self.courses = self.book.quickest("S2", 0, Assets(self.roads, self.earnings, self.held), 200)
        self.buildings = list(estimate.buildings(self.pieces, self.corners))


@pytest.fixture(scope="module", params=range(6))
def case(request):
    return Case(request.param)


def test_a_limit_changes_only_the_times_that_are_over_it(case):
    times = [course.time(case.earnings, case.held) for course in case.courses]
    for limit in (0.5, min(times), sorted(times)[len(times) // 2], max(times)):
        for course, time in zip(case.courses, times, strict=True):
            limited = course.time(case.earnings, case.held, limit)
            assert limited == time if time <= limit else limit < limited <= time
        assert least_time(case.courses, case.earnings, case.held, limit) == min(limit, *times)


def test_the_best_build_is_the_first_of_all_if_it_is_within_the_limit(case):
    options = [(building, course) for course in case.courses[:9] for building in case.buildings]
    options += estimate.price_cutting_roads(case.book, case.pieces, case.courses[:9])
    arguments = (options, case.earnings, case.held, case.held)
    first = estimate.best_builds(*arguments)[0]
    assert estimate.best_build(*arguments, limit=first.turns + 100) == first
    assert estimate.best_build(*arguments, limit=first.turns) == first
    assert estimate.best_build(*arguments, limit=first.turns - 0.01) is None


@pytest.mark.parametrize("racing", [2, 7.5, 30])
def test_a_shortlist_has_the_buildings_with_the_most_promise(case, racing):
    def promise(building):
        return estimate.cards_per_turn(building, case.earnings) * racing / sum(building.cost)

    expected = [one for one in sorted(case.buildings, key=promise, reverse=True)[:3] if promise(one) > 0.8]
    assert estimate.Shortlist(case.buildings, case.earnings).best(racing, 3, 0.8) == expected


def test_racers_who_ask_together_get_the_routes_that_each_gets_alone(case):
    racers = [Assets(SIDES_AT[corner], case.earnings.plus(case.corners[corner]), case.held) for corner in CORNERS]
    alone = [[course.tiles for course in case.book.quickest("S2", 0, racer, 4)] for racer in racers]
    assert case.book.quickest_routes("S2", racers, 4) == alone


def test_a_route_with_each_road_is_priced_as_with_that_road_alone(case):
    sides = [side for corner in CORNERS for side in SIDES_AT[corner]]
    for course in case.courses[:3]:
        expected = [case.book.with_roads(course, (*case.roads, side)) for side in sides]
        assert case.book.with_each_road(course.tiles, case.roads, sides) == expected
