"""A quick estimate of the turns that some cards take to earn. It serves to compare choices, not to forecast.

Cards are taken to flow in evenly. A race is over when the spare cards, traded at their rates, make up for those
still short. A shortfall is rounded off near zero, since real dice leave some even where the mean income is enough.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from catan_lab.board.board import Board
from catan_lab.board.dice import chance
from catan_lab.board.places import CORNERS
from catan_lab.board.resources import RESOURCES
from catan_lab.rules import prices

Amounts = Sequence[float]  # per resource

NEVER = 1e6
NONE: Amounts = (0.0,) * len(RESOURCES)
_SPREAD = 0.8  # how far a shortfall is rounded off


class Means(NamedTuple):
    """What buildings give a player."""

    income: Amounts  # in a round of rolls
    rates: Sequence[int]

    def plus(self, other: "Means") -> "Means":
        return Means(
            [a + b for a, b in zip(self.income, other.income, strict=True)], list(map(min, self.rates, other.rates))
        )


NO_MEANS = Means(NONE, (prices.BANK_RATE,) * len(RESOURCES))


@lru_cache(maxsize=64)
def corner_means(board: Board, players: int) -> dict[str, Means]:
    """What a settlement on each corner gives, and a city gives once more."""
    means = {}
    for corner in CORNERS:
        income = [0.0] * len(RESOURCES)
        for total, cards in prices.production(board, [corner], ()).items():
            income = [had + players * chance(total) * count for had, count in zip(income, cards, strict=True)]
        means[corner] = Means(income, [rates[0] for rates in prices.legal_rates(board, [corner])])
    return means


def means_of(corners: dict[str, Means], settlements: Collection[str], cities: Collection[str]) -> Means:
    means = NO_MEANS
    for corner in (*settlements, *cities, *cities):
        means = means.plus(corners[corner])
    return means


def turns(need: Amounts, means: Means, loose: float = 0, kept: float = 1) -> float:
    """The turns to earn `need`, which is negative where cards are in hand, and `loose` more cards of any resource.

    `kept` is the share of an income that can be saved until it is needed: less than 1 without a stash.
    """
    income, rates = means
    total = sum(income)
    if total <= 0:
        spare = sum(-n / rate if n < 0 else -n for n, rate in zip(need, rates, strict=True))
        return 0.0 if spare >= loose else NEVER
    least = (sum(need) + loose) / total
    time = max(least, 0.1) * 1.4
    for _ in range(3):  # Newton's method
        balance, slope = -loose / max(rates), 0.0
        for wanted, flow, rate in zip(need, income, rates, strict=True):
            balance += (flow * time - wanted) / rate
            slope += flow / rate
            if wanted > 0:
                saved = kept * flow * time
                gap = wanted - saved
                root = sqrt(gap * gap + _SPREAD * saved)
                balance -= (1 - 1 / rate) * (gap + root) / 2
                slope += (1 - 1 / rate) * kept * flow * (1 + gap / root) / 2
        step = balance / slope
        time = max(time - step, time / 4)
        if -0.02 * time < step < 0.02 * time:
            break
    return max(time, least)
