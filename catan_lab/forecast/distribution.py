"""A distribution over whole turns, with the methods of `scipy.stats`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab.checks import as_list, check_int
from catan_lab.display import ShowsPicture
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.forecast.pictures import distributions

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

    def pmf(self, turns: ArrayLike | None = None, *, k: ArrayLike | None = None) -> Any:
        """The chance of taking exactly this many turns. `k` is SciPy's name for `turns`."""
        at = _numbers("turns", _either(turns=turns, k=k))
        inside = (at >= 0) & (at < len(self._pmf)) & (at == np.floor(at))
        return _answer(at, np.where(inside, self._pmf[np.where(inside, at, 0).astype(int)], 0.0))

    def cdf(self, turns: ArrayLike | None = None, *, x: ArrayLike | None = None) -> Any:
        """The chance of taking at most this many turns. `x` is SciPy's name for `turns`."""
        at = _numbers("turns", _either(turns=turns, x=x))
        rows = np.nan_to_num(at).clip(0, len(self._cdf) - 1).astype(int)
        return _answer(at, np.where(at < 0, 0.0, self._cdf[rows]))

    def sf(self, turns: ArrayLike | None = None, *, x: ArrayLike | None = None) -> Any:
        """The chance of taking more than this many turns. `x` is SciPy's name for `turns`."""
        return 1 - self.cdf(turns, x=x)

    def ppf(self, chance: ArrayLike | None = None, *, q: ArrayLike | None = None) -> Any:
        """The fewest turns that are enough with at least this chance. `q` is SciPy's name for `chance`."""
        wanted = _chances(_either(chance=chance, q=q))
        turns = np.searchsorted(self._cdf, np.maximum(wanted - 1e-12, 1e-300))
        endless = (wanted == 1) & (np.count_nonzero(self._pmf) > 1)
        return _answer(wanted, np.where((turns == len(self._cdf)) | endless, np.inf, turns))

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The turns between which this share of races end, with equal tails."""
        share = _chances(confidence)
        return self.ppf((1 - share) / 2), self.ppf((1 + share) / 2)

    def rvs(self, size: int | Sequence[int] | None = None, random_state: Any = None) -> Any:
        """Random times: ints, or floats with `inf` if the racer may never finish.

        `random_state` is a seed, a `Generator` or a `RandomState`. Without one, `np.random.seed` decides the draws.
        """
        shape, source = _shape(size), _random_source(random_state)
        try:
            chances = source.random(shape)
        except (MemoryError, ValueError):
            raise LimitError(f"a size of {quote(size)} does not fit into memory; draw fewer at a time") from None
        times = np.asarray(self.ppf(chances))
        return _plain(times if math.isinf(self.mean()) else times.astype(int))

    @property
    def table(self) -> pd.DataFrame:
        """`pmf` and `cdf`, indexed by turns."""
        import pandas as pd

        turns = pd.RangeIndex(0 if self._pmf[0] else 1, len(self._pmf), name="turns")
        return pd.DataFrame({"pmf": self._pmf[turns], "cdf": self._cdf[turns]}, index=turns)

    def plot(self) -> Figure:
        """The pmf beside the cdf."""
        from catan_lab.figures import spec

        return spec.figure(distributions({self.name: self}))

    def _repr_svg_(self) -> str | None:
        from catan_lab.figures import svg

        return svg.render(distributions({self.name: self})) if self.mean() <= MAX_MEAN else None

    def __repr__(self) -> str:
        return f"<{self.name}: {self._summary()}>"

    def _summary(self) -> str:
        if math.isinf(self.mean()):
            return "may never finish, so the mean is infinite"
        return f"mean {self.mean():.2f} {self.unit}, exact to {math.ceil(self.tolerance * 1000) / 1000:g}"


def _either(**names: ArrayLike | None) -> ArrayLike:
    """An argument that goes by two names, the kit's and SciPy's."""
    given = [value for value in names.values() if value is not None]
    if len(given) != 1:
        raise ReadError(f"give one number or array of numbers, as either {' or '.join(names)}")
    return given[0]


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise ReadError(f"{name} must be a number or an array of numbers, not {quote(values)}") from None


def _chances(values: ArrayLike) -> Floats:
    chances = _numbers("a chance", values)
    if np.any((chances < 0) | (chances > 1)):
        raise ReadError(f"a chance lies between 0 and 1, unlike {quote(values)}; write 90% as 0.9")
    return chances


def _shape(size: object) -> tuple[int, ...]:
    if size is None:
        return ()
    if isinstance(size, np.ndarray):
        size = size.tolist()
    lengths = as_list("size", size) if isinstance(size, Sequence) else [size]
    return tuple(check_int("size", length, 0) for length in lengths)


def _random_source(random_state: Any) -> Any:
    if random_state is None or random_state is np.random:
        return np.random
    if isinstance(random_state, np.random.RandomState):
        return random_state
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ReadError(
            f"random_state must be a seed of 0 or more, a Generator or a RandomState, not {quote(random_state)}"
        ) from None


def _answer(asked: Floats, values: NDArray[Any]) -> Any:
    """As in SciPy, NaN gives NaN."""
    return _plain(np.where(np.isnan(asked), np.nan, values))


def _plain(values: NDArray[Any]) -> Any:
    return values.item() if values.ndim == 0 else values


def without_solver(times: Distribution) -> Distribution:
    """A forecast's distribution alone. Its solver is too large to keep many of."""
    return Distribution(times.name, times._pmf.copy, times.tolerance, times.mean())
