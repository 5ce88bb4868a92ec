"""Means with intervals, where the game is the unit.

The players of one game are not independent: one of them wins. So a group's mean is a ratio of two sums over games,
and its variance comes from each game's share of the error (the delta method). Numbers get Student's interval.
Yes-or-no columns get Wilson's, for as many independent trials as would vary that much.
Differences are paired by game; see `rate_difference_of` for those that are rare.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

_FEW_PAIRS = 10  # fewer differences than this say too little about their own size, and Student's interval is too narrow
_ROUNDING_ERROR = 1e-9  # a rate or a standard error below this is zero

Shares = NDArray[np.float64]  # one for each game


class Sample(NamedTuple):
    """Some values, and the game that each comes from."""

    values: ArrayLike
    games: ArrayLike


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def count_games(games: ArrayLike) -> int:
    """How many different games these are."""
    return len(pd.unique(np.asarray(games)))


def _mean_and_shares(values: ArrayLike, games: ArrayLike) -> tuple[float, Shares]:
    """The mean, and each game's share of its error."""
    numbers = np.asarray(values, float)
    mean = float(numbers.mean())
    errors = np.subtract(numbers, mean, out=np.zeros(len(numbers)), where=numbers != mean)  # both may be infinite
    return mean, _sum_by_game(errors, games) / len(numbers)


def _sum_by_game(values: ArrayLike, games: ArrayLike) -> Shares:
    """In the order of the games' numbers."""
    _, places = np.unique(games, return_inverse=True)
    return np.asarray(np.bincount(places, np.asarray(values)), float)


def _variance(shares: Shares) -> float:
    return float(np.square(shares).sum()) * len(shares) / (len(shares) - 1)


def _student_interval(mean: float, shares: Shares, confidence: float) -> Estimate:
    if len(shares) < 2:
        return Estimate(mean, -math.inf, math.inf)
    half = float(stdtrit(len(shares) - 1, (1 + confidence) / 2)) * math.sqrt(_variance(shares))
    return Estimate(mean, mean - half, mean + half)


def mean_of(values: ArrayLike, games: ArrayLike, confidence: float) -> Estimate:
    """The mean of numbers, with Student's interval."""
    return _student_interval(*_mean_and_shares(values, games), confidence)


def rate_of(values: ArrayLike, games: ArrayLike, confidence: float, once_a_game: bool) -> Estimate:
    """The share of yeses, with Wilson's interval.

    `once_a_game` says that at most one row of a game can be a yes, as with a win. The interval is then worked out for
    the share of games with a yes, and scaled back to rows.
    """
    mean, shares = _mean_and_shares(values, games)
    scale = np.size(values) / len(shares) if once_a_game else 1
    rate = min(1.0, mean * scale)
    trials = float(len(shares))
    if _ROUNDING_ERROR < rate < 1 - _ROUNDING_ERROR and trials > 1:
        variance = _variance(shares) * scale**2
        if variance > _ROUNDING_ERROR**2:  # the number of independent trials that would vary this much
            trials = rate * (1 - rate) / variance * trials / (trials - 1)
    return _wilson_interval(mean, trials, confidence, scale)


def share_of(yeses: int, trials: int, confidence: float) -> Estimate:
    """The share of yeses among independent trials, with Wilson's interval."""
    return _wilson_interval(yeses / trials, trials, confidence)


def _wilson_interval(share: float, trials: float, confidence: float, scale: float = 1) -> Estimate:
    """It is worked out for `scale` times the share, and then scaled back."""
    rate = min(1.0, share * scale)
    pull = float(ndtri((1 + confidence) / 2)) ** 2 / trials  # z squared over n, which pulls the middle towards a half
    middle = rate + pull / 2
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (end / (1 + pull) / scale for end in (middle - half, middle + half))
    return Estimate(share, min(max(0.0, low), share), max(min(1.0, high), share))


def _difference_and_shares(first: Sample, second: Sample) -> tuple[float, Shares]:
    """The difference of two means, and each game's share of its error. What both owe to board and dice cancels."""
    mean, shares = _mean_and_shares(*first)
    other, other_shares = _mean_and_shares(*second)
    games = np.concatenate([np.unique(sample_games) for _, sample_games in (first, second)])
    return mean - other, _sum_by_game(np.concatenate([shares, -other_shares]), games)


def _adjusted_interval(first: Sample, second: Sample, confidence: float, largest: float) -> Estimate:
    """The normal interval, after adding z squared imagined games that differ by `largest`, half of them each way."""
    difference, shares = _difference_and_shares(first, second)
    z = float(ndtri((1 + confidence) / 2))
    games = min(count_games(sample_games) for _, sample_games in (first, second))
    # The sum of the games' squared differences, and then of the imagined ones.
    squares = games**2 * float(np.square(shares).sum()) + games * difference**2 + z**2 * largest**2
    total = games + z**2
    middle = difference * games / total
    half = z * math.sqrt((squares / total - middle**2) / total)
    # The imagined games pull the middle towards zero. The far end must not follow, or it would miss large differences.
    return Estimate(difference, min(middle, difference) - half, max(middle, difference) + half)


def rate_difference_of(first: Sample, second: Sample, confidence: float, once_a_game: bool) -> Estimate:
    """The adjusted Wald interval for paired proportions, with the game as the pair.

    Without imagined games, differences that are too rare to have been seen would count as impossible. Bonett and Price
    add one each way. Here it is z squared over two, 1.92 at 95%, which gives Tango's score interval when no pair
    differs: 24 games that all agree leave 13.8 points either way. `once_a_game` is as in `rate_of`.
    """
    largest = max(count_games(games) / np.size(games) for _, games in (first, second)) if once_a_game else 1.0
    difference, low, high = _adjusted_interval(first, second, confidence, largest)
    return Estimate(difference, max(-1.0, low), min(1.0, high))


def difference_of(first: Sample, second: Sample, confidence: float) -> Estimate:
    """The difference of two means, with Student's paired interval.

    That interval is too narrow when only a few games differ. The interval of `rate_difference_of` is then used, with
    imagined games that differ by the whole range of the values seen.
    """
    ours, theirs = (pd.Series(np.asarray(one.values)).groupby(np.asarray(one.games)).mean() for one in (first, second))
    differs = ours.ne(theirs)
    if len(differs) < 2 or differs.sum() >= min(_FEW_PAIRS, len(differs) / 2):
        return _student_interval(*_difference_and_shares(first, second), confidence)
    value_range = float(np.ptp(np.concatenate([first.values, second.values])))
    if value_range == 0:  # nothing tells how large a difference could be
        return Estimate(0.0, -math.inf, math.inf)
    return _adjusted_interval(first, second, confidence, value_range)
