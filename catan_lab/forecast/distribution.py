"""A distribution over whole turns, with the methods of `scipy.stats`."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab.display import ShowsPicture
from catan_lab.errors import ReadError, quote

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Floats = NDArray[np.float64]

MAX_MEAN = 5_000  # beyond this many turns, only the mean is given


class Distribution(ShowsPicture):
    """How many own turns something takes. Like a frozen `scipy.stats` distribution, it takes numbers or arrays.

    `tolerance` is the solver's estimate of the error of the mean, in turns. If the racer may never get there,
    the mean is infinite and the chances add up to less than 1.
    """

    unit = "own turns"
    kind = "exact"

    def __init__(self, name: str, chances: Callable[[], Floats], tolerance: float, mean: float | None = None) -> None:
        self.name, self.tolerance = name, tolerance
        self._find_chances, self._mean = chances, mean

    @cached_property
    def _pmf(self) -> Floats:
        chances = self._find_chances()
        # Following the dice leaves out a far tail of about one in a million at most.
        total = float(chances.sum())
        return chances / total if total > 1 - 1e-5 else chances

    @cached_property
    def _cdf(self) -> Floats:
        return self._pmf.cumsum().clip(max=1)

    def mean(self) -> float:
        if self._mean is not None:
            return self._mean
        return float(self._pmf @ np.arange(len(self._pmf))) if self._cdf[-1] > 1 - 1e-9 else math.inf

    def var(self) -> float:
        if math.isinf(self.mean()):
            return math.inf
        turns = np.arange(len(self._pmf))
        return float(self._pmf @ (turns - self._pmf @ turns) ** 2)

    def std(self) -> float:
        return math.sqrt(self.var())

    def median(self) -> float:
        return float(self.ppf(0.5))

    def pmf(self, turns: ArrayLike) -> Any:
        """The chance of taking exactly this many turns."""
        at = _numbers("turns", turns)
        inside = (at >= 0) & (at < len(self._pmf)) & (at == np.floor(at))
        return _plain(np.where(inside, self._pmf[np.where(inside, at, 0).astype(int)], 0.0))

    def cdf(self, turns: ArrayLike) -> Any:
        """The chance of taking at most this many turns."""
        at = _numbers("turns", turns)
        return _plain(np.where(at < 0, 0.0, self._cdf[np.clip(at, 0, len(self._cdf) - 1).astype(int)]))

    def sf(self, turns: ArrayLike) -> Any:
        """The chance of taking more than this many turns."""
        return 1 - self.cdf(turns)

    def ppf(self, chance: ArrayLike) -> Any:
        """The fewest turns that are enough with at least this chance."""
        wanted = _numbers("a chance", chance)
        if np.any((wanted < 0) | (wanted > 1)):
            raise ReadError(f"a chance lies between 0 and 1, unlike {quote(chance)}; write 90% as 0.9")
        turns = np.searchsorted(self._cdf, np.maximum(wanted - 1e-12, 1e-300))
        endless = (wanted == 1) & (np.count_nonzero(self._pmf) > 1)
        return _plain(np.where((turns == len(self._cdf)) | endless, np.inf, turns))

    def interval(self, confidence: float) -> tuple[float, float]:
        """The turns between which this share of races end, with equal tails."""
        self.ppf(confidence)
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Any:
        """Random times: ints, or floats with `inf` if the racer may never finish."""
        times = np.asarray(self.ppf(np.random.default_rng(random_state).random(size)))
        return _plain(times if math.isinf(self.mean()) else times.astype(int))

    @property
    def table(self) -> pd.DataFrame:
        """`pmf` and `cdf`, indexed by turns."""
        import pandas as pd

        turns = pd.RangeIndex(0 if self._pmf[0] else 1, len(self._pmf), name="turns")
        return pd.DataFrame({"pmf": self._pmf[turns], "cdf": self._cdf[turns]}, index=turns)

    def plot(self) -> Figure:
        """The pmf beside the cdf."""
        from catan_lab.figures import charts, spec

        return spec.figure(charts.distributions({self.name: self}))

    def _repr_svg_(self) -> str | None:
        from catan_lab.figures import charts, svg

        return svg.render(charts.distributions({self.name: self})) if self.mean() <= MAX_MEAN else None

    def __repr__(self) -> str:
        return f"<{self.name}: {self._summary()}>"

    def _summary(self) -> str:
        if math.isinf(self.mean()):
            return "may never finish, so the mean is infinite"
        return f"mean {self.mean():.2f} {self.unit}, exact to {math.ceil(self.tolerance * 1000) / 1000:g}"


def _numbers(name: str, values: ArrayLike) -> Floats:
    numbers = np.asarray(values)
    if numbers.dtype.kind not in "iuf" or np.isnan(numbers).any():
        raise ReadError(f"{name} must be a number or an array of numbers, not {quote(values)}")
    return numbers.astype(float)


def _plain(values: NDArray[Any]) -> Any:
    return values.item() if values.ndim == 0 else values
