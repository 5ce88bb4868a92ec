"""The time to earn a bill if cards flowed in evenly, and the bank traded in fractions. No real play is quicker."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.resources import RESOURCES
from catan_lab.estimate.income import IncomeAndRates

Floats = NDArray[np.float64]

_SHORTAGES = tuple(product((False, True), repeat=len(RESOURCES)))  # every set of resources that could run short
_TRICKLE = 1e-9  # added to an income, so that having none gives a huge time and not an error


def steady_time(needs: NDArray[Any], income: Sequence[float], rates: tuple[int, ...]) -> Floats:
    """For each row of cards needed, the time in which `income` meets it. A negative need is cards in hand.

    Whichever resources run short, the others must make up for them at the bank's `rates`. So the time is the longest
    over all sets of short resources, with a short card counted whole and any other as the fraction that it buys.
    """
    worth = _worth_by_shortage(rates)
    time_per_card = worth / (income @ worth + _TRICKLE)
    # With a row for each set, since NumPy finds the largest down columns several times faster than along short rows.
    times: Floats = (time_per_card.T @ needs.T).max(axis=0, initial=0.0)
    return times


def steady_times(needs: Floats, earnings: Sequence[IncomeAndRates]) -> Floats:
    """`steady_time` for several racers at once. `needs` is by racer, resource and bill; the times by racer and bill."""
    worth = np.array([_worth_by_shortage(tuple(rates)) for _, rates in earnings])
    incomes = np.array([[income] for income, _ in earnings])
    time_per_card = worth / (incomes @ worth + _TRICKLE)
    times: Floats = (time_per_card.transpose(0, 2, 1) @ needs).max(axis=1, initial=0.0)
    return times


@cache
def _worth_by_shortage(rates: tuple[int, ...]) -> Floats:
    """[resource, set of short resources]"""
    return np.where(_SHORTAGES, 1, 1 / np.array(rates)).T.copy()
