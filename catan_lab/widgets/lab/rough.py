"""Rough times from the quick estimate. They take a millisecond, and stand in while the exact ones are solved."""

from functools import lru_cache
from math import inf
from operator import add

from catan_lab.board.places import Tiles
from catan_lab.board.racer import Racer
from catan_lab.forecast.estimate import Payments
from catan_lab.races import Race, RacePosition
from catan_lab.strategy.candidates import earnings_at, likely_courses

# The estimate is too hopeful, the more so where cards wait in the hand. These were fitted to exact means.
_FIRST_TURN, _SLOWER_WITH_STASH, _SLOWER_WITHOUT = 1.15, 1.05, 1.12
_ROUTES = 3  # of which the best stands in for the quickest
_MOST_TURNS = 999  # beyond this, as with no income, a guess tells nothing


@lru_cache(maxsize=64)
def _estimated(position: RacePosition, route: Tiles = ()) -> tuple[float, Payments | None]:
    """About the mean own turns, and the course that takes them."""
    racer = position.racer
    held = list(map(add, racer.hand.counts, racer.stash.counts))
    courses = likely_courses(position, 0, held, [route]) if route else likely_courses(position, _ROUTES, held)
    if not courses:
        return inf, None
    slower = _SLOWER_WITH_STASH if courses[0].kept == 1 else _SLOWER_WITHOUT
    return _FIRST_TURN + slower * courses[0].time(earnings_at(racer), held), courses[0]


def starts_by_estimate(racer: Racer, race: Race) -> list[str]:
    """The order that stands in until the starts' exact means are known."""
    return sorted(race.starts(racer.board, racer.rules), key=lambda at: _estimated(RacePosition(racer, race, at))[0])


def rough_turns(position: RacePosition, route: Tiles = ()) -> str:
    """For the screen, by this route or else the likeliest. It is only text, so it cannot be taken for a mean."""
    turns, course = _estimated(position, route)
    if course is None or turns > _MOST_TURNS:
        return "…"
    # Where sevens keep undoing the saving for one payment, the race can take several times the estimate.
    if course.kept < 1 and any(2 * cards > position.racer.rules.hand_limit for _, cards in course.payments):
        return "…"
    return f"≈ {turns:.0f}"
