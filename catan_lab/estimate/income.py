"""A quick estimate of the turns that some cards take to earn. It serves to compare choices, not to forecast.

Cards are taken to flow in evenly. A race is over when the spare cards, traded at their rates, make up for those
still short. A shortfall is rounded off near zero, since real dice leave some even where the mean income is enough.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import sqrt
from operator import add
from typing import NamedTuple

from catan_lab.board.board import Board
from catan_lab.island.arithmetic import add_up
from catan_lab.island.dice import chance
from catan_lab.island.places import CORNERS
from catan_lab.island.resources import RESOURCES
from catan_lab.rules import prices

Amounts = Sequence[float]  # per resource

HOPELESS_TURNS = 1e6
NO_AMOUNTS: Amounts = (0.0,) * len(RESOURCES)
_SPREAD = 0.8  # how far a shortfall is rounded off


class IncomeAndRates(NamedTuple):
    """What buildings give a player."""

    income: Amounts  # in a round of rolls
    rates: Sequence[int]

    def plus(self, other: "IncomeAndRates") -> "IncomeAndRates":
        rates = self.rates if other.rates == NO_EARNINGS.rates else tuple(map(min, self.rates, other.rates))
        return IncomeAndRates(tuple(map(add, self.income, other.income)), rates)


NO_EARNINGS = IncomeAndRates(NO_AMOUNTS, (prices.BANK_RATE,) * len(RESOURCES))


@lru_cache(maxsize=64)
def corner_earnings(board: Board, players: int) -> dict[str, IncomeAndRates]:
    """What a settlement on each corner gives, and a city gives once more."""
    earnings = {}
    for corner in CORNERS:
        income = [0.0] * len(RESOURCES)
        for total, cards in prices.production(board, [corner], ()).items():
            income = [had + players * chance(total) * count for had, count in zip(income, cards, strict=True)]
        earnings[corner] = IncomeAndRates(income, tuple(rates[0] for rates in prices.legal_rates(board, [corner])))
    return earnings


def earnings_of(
    corners: dict[str, IncomeAndRates], settlements: Collection[str], cities: Collection[str]
) -> IncomeAndRates:
    earnings = NO_EARNINGS
    for corner in (*settlements, *cities, *cities):
        earnings = earnings.plus(corners[corner])
    return earnings


def turns_to_earn(need: Amounts, earnings: IncomeAndRates, loose: float = 0, kept: float = 1) -> float:
    """The turns to earn `need`, which is negative where cards are in hand, and `loose` more cards of any resource.

    `kept` is the share of an income that can be saved until it is needed: less than 1 without a stash.
    """
    income, rates = earnings
    # The bots' hottest code, so its sums are taken in one loop, in the order of `add_up`.
    total = needed = buying = owed = 0.0
    short = []
    for n, flow, rate in zip(need, income, rates, strict=False):
        total += flow
        needed += n
        buying += flow / rate
        owed += n / rate
        if n > 0:
            short.append((n, kept * flow, 0.5 - 0.5 / rate))
    if total <= 0:
        spare = add_up(-n / rate if n < 0 else -n for n, rate in zip(need, rates, strict=True))
        return 0.0 if spare >= loose else HOPELESS_TURNS
    least = (needed + loose) / total
    time = max(least, 0.1) * 1.4
    owed += loose / max(rates)
    for _ in range(3):  # Newton's method
        balance, slope = buying * time - owed, buying
        for wanted, flow, weight in short:
            gap = wanted - flow * time
            root = sqrt(gap * gap + _SPREAD * flow * time)
            balance -= weight * (gap + root)
            slope += weight * flow * (1 + (gap - _SPREAD / 2) / root)
        step = balance / max(slope, buying)
        time = max(time - step, time / 4)
        if -0.2 * time < step < 0.2 * time:
            break
    return max(time, least)
