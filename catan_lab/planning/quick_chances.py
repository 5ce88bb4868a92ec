"""A rough chance of winning a race, in a millisecond, by which the expert rates openings and rivals.

Each player's time comes from the quick estimate, and the times are taken as independent. Users get play-outs instead.
"""

import math
from operator import add

import numpy as np
from scipy.special import gammaincc

from catan_lab.board.places import add_up
from catan_lab.forecast.estimate import NO_AMOUNTS
from catan_lab.planning.candidates import earnings_at, likely_builds, likely_courses
from catan_lab.races import RacePosition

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
