"""Means with intervals, where the game is the unit.

The players of one game are not independent: one of them wins. So a group's mean is a ratio of two sums over games,
and its variance comes from each game's share of the error (the delta method). Numbers get Student's interval.
Yes-or-no columns get Wilson's, for as many independent trials as would vary that much.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def _shares(values: pd.Series, games: pd.Series) -> tuple[float, pd.Series]:
    """The mean, and each game's share of its error."""
    mean = float(values.mean())
    return mean, (values - mean).groupby(games).sum() / len(values)


def _variance(shares: pd.Series) -> float:
    return float(np.square(shares).sum()) * len(shares) / (len(shares) - 1)


def _student(mean: float, shares: pd.Series, confidence: float) -> Estimate:
    if len(shares) < 2:
        return Estimate(mean, -math.inf, math.inf)
    half = float(stdtrit(len(shares) - 1, (1 + confidence) / 2)) * math.sqrt(_variance(shares))
    return Estimate(mean, mean - half, mean + half)


def mean_of(values: pd.Series, games: pd.Series, confidence: float) -> Estimate:
    return _student(*_shares(values, games), confidence)


def rate_of(values: pd.Series, games: pd.Series, confidence: float, once_a_game: bool) -> Estimate:
    """`once_a_game` says that at most one row of a game can be a yes, as with a win."""
    mean, shares = _shares(values, games)
    scale = len(values) / len(shares) if once_a_game else 1
    rate, trials = min(1.0, mean * scale), float(len(shares))
    if 1e-9 < rate < 1 - 1e-9 and trials > 1 and (variance := _variance(shares) * scale**2) > 1e-18:
        trials = rate * (1 - rate) / variance * trials / (trials - 1)
    pull = float(ndtri((1 + confidence) / 2)) ** 2 / trials
    middle, half = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((middle + side * half) / (1 + pull) / scale for side in (-1, 1))
    return Estimate(mean, min(max(0.0, low), mean), max(min(1.0, high), mean))


def difference_of(
    first: tuple[pd.Series, pd.Series], second: tuple[pd.Series, pd.Series], confidence: float
) -> Estimate:
    """Paired by game number, so that what both owe to the board and the dice cancels."""
    (mean, shares), (other, other_shares) = _shares(*first), _shares(*second)
    return _student(mean - other, shares.sub(other_shares, fill_value=0), confidence)
