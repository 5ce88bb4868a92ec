"""Each player's chance of winning a race, from what one seat can see."""

from operator import add

import numpy as np
from scipy.special import gammaincc

from catan_lab.estimate.income import NO_AMOUNTS
from catan_lab.island.arithmetic import add_up
from catan_lab.planning.candidates import earnings_at, likely_builds, likely_courses
from catan_lab.races import RacePosition

METHOD = (
    "estimated: each player's turns to go by the quick estimate, with opponents' hidden cards guessed from their "
    "number, spread as in games between planners, and taken as independent; a win on points is left out"
)
_HORIZON = 400  # turns
_ROUTES = 3


def turns_to_go(position: RacePosition, hidden_hand: int = 0, hidden_stash: int = 0) -> float:
    """Beyond the next turn in which the racer acts, with the best single thing to build.

    Hidden cards are given by their number. A hand is taken to follow the income, and a stash the bill.
    """
    racer, earnings = position.racer, earnings_at(position.racer)
    hand, stash = list(map(float, racer.hand.counts)), list(map(float, racer.stash.counts))
    if hidden_hand:
        income = add_up(earnings.income) or 1e-9
        hand = [hidden_hand * flow / income for flow in earnings.income]
    if hidden_stash:
        bill = likely_courses(position, 1, NO_AMOUNTS)[0].bill
        stash = [hidden_stash * cards / (sum(bill) or 1) for cards in bill]
    hand = [cards + flow * racer.seat / racer.players for cards, flow in zip(hand, earnings.income, strict=True)]
    held = list(map(add, hand, stash))
    courses = likely_courses(position, _ROUTES, held)
    builds = likely_builds(position, courses, held, hand)
    return min([courses[0].time(earnings, held), *(build.turns for build in builds)])


def race_to_finish(means: list[float], spread: tuple[float, float]) -> list[float]:
    """The chance that each is first, for racers in the order of their next turns."""
    centres = np.clip(means, 0.05, _HORIZON)[:, None]
    scales = spread[0] + spread[1] * centres
    later = gammaincc(centres / scales, (np.arange(_HORIZON + 1) + 0.5) / scales)
    still = np.hstack([np.ones((len(means), 1)), later[:, :-1]])
    wins = [
        ((still[at] - later[at]) * later[:at].prod(axis=0) * still[at + 1 :].prod(axis=0)).sum()
        for at in range(len(means))
    ]
    return [float(win / add_up(wins)) if add_up(wins) else 1 / len(wins) for win in wins]
