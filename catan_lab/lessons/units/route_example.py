"""Lesson 7's example: a start from which the cheapest route is not the quickest."""

from typing import NamedTuple

import numpy as np

from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES
from catan_lab.forecast.estimate import steady_time
from catan_lab.lessons.unit import ROLLS_PER_TURN
from catan_lab.races.rally.forecast import rally_time
from catan_lab.races.rally.routes import Route, cheapest_routes
from catan_lab.races.rally.track import track_of

_USUAL_START = "B2"

# These were set by trial.
_OTHER_STARTS = ("B1", "B3", "B4", "A1", "A2", "A3", "C1", "C2", "C4", "C5")
_ROUTES_COMPARED = 10  # from each start, by cards and again by scarcity
_CLEAR_GAIN = 0.5  # turns, by the solver
_TOLERANCE = 0.1  # turns


class RouteExample(NamedTuple):
    cheap: Route
    is_beaten: bool  # whether a route that costs more is clearly quicker than any at the lowest price


class _Contest(NamedTuple):
    cheapest: list[Route]  # all at the lowest price
    rival: Route  # of those that cost more, the one that looks quickest

    def rough_gain(self) -> float:
        return min(map(_rough_turns, self.cheapest)) - _rough_turns(self.rival)


def _rough_turns(route: Route) -> float:
    racer = route.racer
    bill = np.array([[route.bill[resource] for resource in RESOURCES]])
    income = [ROLLS_PER_TURN * racer.income[resource] for resource in RESOURCES]
    earning = steady_time(bill, income, tuple(racer.rates[resource] for resource in RESOURCES))[0]
    steps = track_of(racer.board, racer.rules).steps_along(racer.roads, route.tiles)
    return float(earning) + sum(1 / step.chance - 1 for step in steps)


def _contest(racer: Racer, start: str) -> _Contest:
    by_cards = cheapest_routes(racer, start, _ROUTES_COMPARED)
    by_scarcity = cheapest_routes(racer, start, _ROUTES_COMPARED, weight="scarcity")
    least = by_cards[0].cards
    dearer = [route for route in by_cards + by_scarcity if route.cards > least]
    return _Contest([route for route in by_cards if route.cards == least], min(dearer, key=_rough_turns))


def route_example(racer: Racer, attempt: int) -> RouteExample:
    """Attempt 0 is from the usual start, attempt 1 from the most promising of the others, and so on."""
    if attempt == 0:
        contest = _contest(racer, _USUAL_START)
    else:
        contests = sorted((_contest(racer, start) for start in _OTHER_STARTS), key=_Contest.rough_gain, reverse=True)
        contest = contests[attempt - 1]

    def turns(route: Route) -> float:
        return rally_time(racer, route, tolerance=_TOLERANCE).mean()

    return RouteExample(contest.cheapest[0], min(map(turns, contest.cheapest)) - turns(contest.rival) > _CLEAR_GAIN)
