"""Arithmetic that gives the same last digit on every Python."""

from collections.abc import Iterable


def add_up(values: Iterable[float]) -> float:
    """The sum of floats, from left to right.

    The built-in `sum` rounds otherwise from Python 3.12 on. The last digit breaks a bot's ties, so with `sum` one
    seed would give different games. Whole numbers are safe with either.
    """
    total = 0.0
    for value in values:
        total += value
    return total
