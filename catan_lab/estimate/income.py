"""A quick estimate of the turns that some cards take to earn. It serves to compare choices, not to forecast.

Cards are taken to flow in evenly. A race is over when the spare cards, traded at their rates, make up for those
still short. A shortfall is rounded off near zero, since real dice leave some even where the mean income is enough.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import sqrt
from operator import add
from typing import NamedTuple

from catan_lab.board import building
from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, add_up
from catan_lab.board.resources import RESOURCES, chance

Amounts = Sequence[float]  # per resource

HOPELESS_TURNS = 1e6  # for a racer with no income; finite, so that choices can still be compared
NO_AMOUNTS: Amounts = (0.0,) * len(RESOURCES)
RESOURCE_NUMBERS = range(len(RESOURCES))

# These were all set by trial.
_SPREAD = 0.8  # how far a shortfall is rounded off
_HALF_SPREAD = _SPREAD / 2
_NEWTON_STEPS = range(3)
_FIRST_GUESS = 1.4  # times the turns that it would take if every card were of use
_LEAST_GUESS = 0.1  # turns
_MOST_SHRINKING = 4.0  # the factor by which one step may cut the time
_CLOSE_ENOUGH = 0.2  # the last step, as a share of the time


class IncomeAndRates(NamedTuple):
    """What buildings give a player."""

    income: Amounts  # in a round of rolls
    rates: Sequence[int]

    def plus(self, other: "IncomeAndRates") -> "IncomeAndRates":
        """Both incomes, and the better rate for each resource."""
        if other is NO_EARNINGS:
            return self
        rates = self.rates if other.rates == NO_EARNINGS.rates else tuple(map(min, self.rates, other.rates))
        return IncomeAndRates(tuple(map(add, self.income, other.income)), rates)


NO_EARNINGS = IncomeAndRates(NO_AMOUNTS, (building.BANK_RATE,) * len(RESOURCES))


@lru_cache(maxsize=64)
def corner_earnings(board: Board, players: int) -> dict[str, IncomeAndRates]:
    """What a settlement on each corner gives, and a city gives once more."""
    earnings = {}
    for corner in CORNERS:
        income = [0.0] * len(RESOURCES)
        for total, cards in building.production(board, [corner], ()).items():
            for resource, count in enumerate(cards):
                if count:
                    income[resource] += players * chance(total) * count
        best_rates = [rates[0] for rates in building.legal_rates(board, [corner])]
        earnings[corner] = IncomeAndRates(tuple(income), tuple(best_rates))
    return earnings


def earnings_of(
    corners: dict[str, IncomeAndRates], settlements: Collection[str], cities: Collection[str]
) -> IncomeAndRates:
    """What these buildings give together. `corners` is from `corner_earnings`."""
    earnings = NO_EARNINGS
    for corner in (*settlements, *cities, *cities):
        earnings = earnings.plus(corners[corner])
    return earnings


def turns_to_earn(need: Amounts, earnings: IncomeAndRates, loose: float = 0, kept: float = 1) -> float:
    """The turns to earn `need`, which is negative where cards are in hand, and `loose` more cards of any resource.

    `kept` is the share of an income that can be saved until it is needed: less than 1 without a stash.
    """
    income, rates = earnings
    # The bots' hottest code. Its sums are taken in one loop, in the order of `add_up`, and an `if` stands for `max`.
    total = needed = 0.0  # the income and the need, in cards
    buying = owed = 0.0  # the same, in what the bank would give for them
    short = []
    for resource in RESOURCE_NUMBERS:
        cards, flow, rate = need[resource], income[resource], rates[resource]
        total += flow
        buying += flow / rate
        if cards:
            needed += cards
            owed += cards / rate
            if cards > 0:
                short.append((cards, kept * flow, 0.5 - 0.5 / rate))
    if total <= 0.0:
        spare = add_up(-cards / rate if cards < 0 else -cards for cards, rate in zip(need, rates, strict=True))
        return 0.0 if spare >= loose else HOPELESS_TURNS
    if loose:
        needed += loose
        owed += loose / max(rates)
    least = needed / total
    time = (least if least > _LEAST_GUESS else _LEAST_GUESS) * _FIRST_GUESS
    # Newton's method, for the time at which the balance with the bank is zero. A card that is still short costs a
    # whole card, not only its worth at the bank; `(gap + root) / 2` is `max(gap, 0)`, rounded off.
    for _ in _NEWTON_STEPS:
        balance = buying * time - owed
        slope = buying
        for wanted, flow, weight in short:
            gap = wanted - flow * time
            root = sqrt(gap * gap + _SPREAD * flow * time)
            balance -= weight * (gap + root)
            slope += weight * flow * (1.0 + (gap - _HALF_SPREAD) / root)
        step = balance / (slope if slope > buying else buying)
        shortest = time / _MOST_SHRINKING
        time -= step
        if time < shortest:
            time = shortest
        if abs(step) < _CLOSE_ENOUGH * time:
            break
    return least if least > time else time
