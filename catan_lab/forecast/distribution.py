"""A distribution over whole turns, with the methods of `scipy.stats`, and several side by side."""

from __future__ import annotations

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab._checks import as_list, check_int, check_type
from catan_lab._display import ShowsPicture, ShowsTables, Spec, figure, html_table, paragraph
from catan_lab.board.building import FEWEST_PLAYERS
from catan_lab.errors import LimitError, ReadError, quote

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


Floats = NDArray[np.float64]

MAX_MEAN = 5_000  # beyond this many turns, only the mean is given

_LOST_TAIL = 1e-5  # following the dice leaves out a far tail, of about a tenth of this at most
_SURE = 1 - 1e-9  # a total chance that is 1 but for rounding
_ROUNDING = 1e-12  # what a sum of chances may lack from floats alone
_ABOVE_ZERO = 1e-300  # so that `ppf(0)` skips the turns that have no chance

# The factor by which a table stretches a solo time. `benchmarks/trust.py` checks it.
_LUCK = np.linspace(-7, 7, 141)  # steps of a standard logistic variable, whose tails beyond hold 0.2%
_CHANCES_OF_LUCK = np.cosh(_LUCK / 2) ** -2 / np.sum(np.cosh(_LUCK / 2) ** -2)
_LONGEST_FITTED = 40  # own turns; few of the fitted races were longer, so the factor narrows no further


class Distribution(ShowsPicture):
    """How many own turns something takes, with the methods of a frozen `scipy.stats` distribution.

    You get one from `time_to_afford`, `rally_time` or `regatta_time`. Its methods are `mean`, `std`, `var`, `median`,
    `pmf`, `cdf`, `sf`, `ppf`, `interval` and `rvs`. If the racer may never finish, the mean is infinite.

    Attributes
    ----------
    name : str
        What is being timed, as in a plot's title.
    unit : str
        Always "own turns".
    kind : str
        "exact" for a forecast, whose chances are computed; "fitted" from `at_a_table`; or "simulated".
    tolerance : float
        The estimated error of the mean, in own turns.
    table : pandas.DataFrame
        The `pmf` and `cdf`, indexed by turns.

    Notes
    -----
    The methods take numbers or arrays, also under SciPy's keywords: `pmf(k=)`, `cdf(x=)`, `sf(x=)` and `ppf(q=)`.
    `turns=` and `chance=` mean the same. NaN gives NaN. These things differ from SciPy:

    - A chance outside 0 to 1, as in `ppf(90)`, raises a `ReadError` that says to write 0.9. SciPy gives NaN.
    - `ppf(0)`, and the lower end of `interval(1)`, is the fewest turns possible. SciPy gives one less.
    - `ppf(1)` is `inf`, unless only one time is possible. SciPy gives the largest value, if there is one.
    - `rvs(random_state=7)` draws from `np.random.default_rng(7)`. SciPy draws from `np.random.RandomState(7)`.
    - If the racer may never finish, the chances add up to less than 1, and `ppf` and `rvs` can give `inf`.
    - `isf`, `logpmf`, `moment` and SciPy's other methods are absent.

    For a forecast whose mean is above 5,000 turns, all but `mean()` raise a `LimitError`.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> times = cl.time_to_afford(me, "city")
    >>> round(times.mean(), 1), times.median()
    (8.0, 8.0)
    >>> times.cdf([5, 10]).round(2).tolist()
    [0.15, 0.85]
    """

    unit = "own turns"
    kind = "exact"

    def __init__(self, name: str, chances: Callable[[], Floats], tolerance: float, mean: float | None = None) -> None:
        self.name = name
        self.tolerance = tolerance
        self._find_chances = chances
        self._mean = mean

    @cached_property
    def _pmf(self) -> Floats:
        chances = self._find_chances()
        total = float(chances.sum())
        lacks_only_tail = total > 1 - _LOST_TAIL and self._mean != math.inf
        return chances / total if lacks_only_tail else chances

    @cached_property
    def _cdf(self) -> Floats:
        return self._pmf.cumsum().clip(max=1)

    def mean(self) -> float:
        """The mean number of own turns, to within about `tolerance`; `inf` if the racer may never finish."""
        if self._mean is not None:
            return self._mean
        return float(self._pmf @ np.arange(len(self._pmf))) if self._cdf[-1] > _SURE else math.inf

    def var(self) -> float:
        """The variance, in own turns squared; `inf` if the racer may never finish."""
        if math.isinf(self.mean()):
            return math.inf
        turns = np.arange(len(self._pmf))
        return float(self._pmf @ (turns - self._pmf @ turns) ** 2)

    def std(self) -> float:
        """The standard deviation: how far a time typically lies from the mean. It is `inf` if the mean is."""
        return math.sqrt(self.var())

    def median(self) -> float:
        """The fewest own turns that are enough at least half of the time; `inf` if no time is."""
        return float(self.ppf(0.5))

    def pmf(self, k: ArrayLike) -> Any:
        """The chance of taking exactly `k` own turns. An array of turns gives an array of chances."""
        at = _numbers("turns", k)
        inside = (at >= 0) & (at < len(self._pmf)) & (at == np.floor(at))
        return _answer(at, np.where(inside, self._pmf[np.where(inside, at, 0).astype(int)], 0.0))

    def cdf(self, x: ArrayLike) -> Any:
        """The chance of taking at most `x` own turns. An array of turns gives an array of chances."""
        at = _numbers("turns", x)
        rows = np.nan_to_num(at).clip(0, len(self._cdf) - 1).astype(int)
        return _answer(at, np.where(at < 0, 0.0, self._cdf[rows]))

    def sf(self, x: ArrayLike) -> Any:
        """The chance of taking more than `x` own turns, or of never finishing. `x` can be an array."""
        return 1 - self.cdf(x)

    def ppf(self, q: ArrayLike) -> Any:
        """The fewest own turns that are enough with at least the chance `q`; `inf` where no time is that sure.

        `q` is a number from 0 to 1, or an array of them. Unlike in SciPy, `ppf(0)` is the fewest turns possible, and
        `ppf(1)` is `inf` unless only one time is possible.

        Examples
        --------
        >>> cl.time_to_afford(me, "city").ppf(0.9)  # enough in nine races of ten
        11.0
        """
        wanted = _chances(q)
        turns = np.searchsorted(self._cdf, np.maximum(wanted - _ROUNDING, _ABOVE_ZERO))
        endless = (wanted == 1) & (np.count_nonzero(self._pmf) > 1)
        return _answer(wanted, np.where((turns == len(self._cdf)) | endless, np.inf, turns))

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The own turns between which the share `confidence` of races end, from 0 to 1. Both ends are included.

        The tails are equal: the ends are `ppf((1 - confidence) / 2)` and `ppf((1 + confidence) / 2)`.
        """
        share = _chances(confidence)
        return self.ppf((1 - share) / 2), self.ppf((1 + share) / 2)

    def rvs(self, size: int | Sequence[int] | None = None, random_state: Any = None) -> Any:
        """Draw random own turns. They are whole numbers; but if the racer may never finish, floats that can be `inf`.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the result. Without it, one time is drawn.
        random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
            A seed goes to `np.random.default_rng`, unlike in SciPy. If none is given, `np.random.seed` decides.

        Examples
        --------
        >>> cl.time_to_afford(me, "city").rvs(5, random_state=1).tolist()
        [8, 13, 5, 13, 6]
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
        """A DataFrame indexed by own turns, with the chances of exactly (`pmf`) and at most (`cdf`) so many."""
        import pandas as pd

        turns = pd.RangeIndex(0 if self._pmf[0] else 1, len(self._pmf), name="turns")
        return pd.DataFrame({"pmf": self._pmf[turns], "cdf": self._cdf[turns]}, index=turns)

    def plot(self) -> Figure:
        """Draw the chance of each number of own turns, beside the chance of at most so many."""
        return figure(self._picture())

    def _picture(self) -> Spec:
        from catan_lab.plotting import results

        return results.distribution_chart(self, self._summary(), self._remark())

    def _can_be_drawn(self) -> bool:
        return self.kind == "simulated" or self.mean() <= MAX_MEAN

    def __repr__(self) -> str:
        return f"<{self.name}: {'; '.join(filter(None, [self._summary(), self._remark()]))}>"

    def _summary(self) -> str:
        if math.isinf(self.mean()):
            return "may never finish, so the mean is infinite"
        return f"mean {self.mean():.2f} {self.unit}, exact to {math.ceil(self.tolerance * 1000) / 1000:g}"

    def _remark(self) -> str:
        """A second line for the summary, if there is one."""
        return ""


def usual_range(times: Distribution) -> str:
    """The 80% interval, as in "26 to 38"."""
    low, high = times.interval(0.8)
    return f"{low:.0f}" if low == high else f"{low:.0f} to {high:.0f}"


class TableEffect(NamedTuple):
    """The random factor by which a full table stretches a solo time. `benchmarks/trust.py fit` gives the numbers.

    Its logarithm is logistic, with one scale below the median and another above. Each pair is for three players and
    for four. The scales are those of a race of 20 own turns: in a longer one, more of the mishaps even out.
    """

    medians: tuple[float, float]
    early_scale: float
    late_scales: tuple[float, float]
    mean_error: float  # in a typical position, as a share of the mean
    usual_options: tuple[str, ...]  # the fit does not hold if one of these rules is changed

    def factors(self, players: int, mean: float) -> Floats:
        """One for each step of `_LUCK`."""
        size = players - FEWEST_PLAYERS
        widening = (25 / (5 + min(mean, _LONGEST_FITTED))) ** 0.75
        scales = widening * np.where(_LUCK < 0, self.early_scale, self.late_scales[size])
        return np.asarray(self.medians[size] * np.exp(scales * _LUCK))


class FittedTime(Distribution):
    """A solo time, stretched as at a full table. You get one from a race forecast's `at_a_table`."""

    kind = "fitted"

    def __init__(self, solo: Distribution, effect: TableEffect, players: int, seat: int, holds: bool = True) -> None:
        self._holds = holds
        factors = effect.factors(players, solo.mean())
        longest = len(solo._cdf) * max(1, factors.max())  # noqa: SLF001 (its `table` would load pandas)
        turns = np.arange(math.ceil(longest) + 1)
        # What is stretched is the rounds of opponents' turns, so a finish before any of them stays as sure as it was.
        rounds = turns - 1 + max(0, seat - 1) / players
        alone, cdf = solo.cdf(turns), np.zeros(len(turns))
        for factor, chance in zip(factors, _CHANCES_OF_LUCK, strict=True):
            cdf += chance * np.interp(rounds / factor, rounds, alone)
        cdf[0] = alone[0]
        cdf = np.maximum.accumulate(cdf.round(12))  # so that what is sure stays so
        chances = np.diff(cdf[: cdf.argmax() + 1], prepend=0)
        mean = float(chances @ turns[: len(chances)]) if math.isfinite(solo.mean()) else math.inf
        tolerance = effect.mean_error * mean if math.isfinite(mean) else 0.0
        super().__init__(f"{solo.name}, at a table", chances.copy, tolerance, mean)

    def _summary(self) -> str:
        if math.isinf(self.mean()):
            return super()._summary()
        return f"mean {self.mean():.1f} {self.unit}; 80% of races take {usual_range(self)}"

    def _remark(self) -> str:
        basis = "fitted to games among bots under the usual rules"
        return basis if self._holds else f"{basis}, and this race is far from those: use full_table_time"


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


def key_figures(times: Distribution) -> dict[str, float]:
    """The columns by which a table describes a distribution."""
    low, median, high = times.ppf([0.1, 0.5, 0.9])
    return {"mean": times.mean(), "std": times.std(), "10%": low, "median": median, "90%": high}


def without_solver(times: Distribution) -> Distribution:
    """A forecast's distribution alone. Its solver is too large to keep many of."""
    chances = times.pmf(np.arange(1 + max(times.table.index, default=0)))
    return Distribution(times.name, chances.copy, times.tolerance, times.mean())


class Comparison(ShowsTables):
    """Several forecasts in one table and one plot. You get one from `compare`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each forecast, in own turns.
    chance_first : pandas.Series
        Each one's chance of finishing first. The times are taken as independent, and a tie goes to the earlier entry.

    Examples
    --------
    >>> both = cl.compare({piece: cl.time_to_afford(me, piece) for piece in ("road", "city")})
    >>> list(both.table.columns)
    ['mean', 'std', '10%', 'median', '90%', 'tolerance']
    """

    _tie_rule = "a tie goes to the earlier row"

    def __init__(self, forecasts: Mapping[str, Distribution]) -> None:
        self._forecasts = forecasts

    @property
    def table(self) -> pd.DataFrame:
        """A DataFrame with a row for each forecast: its mean, std, 10%, median, 90% and tolerance, in own turns."""
        from catan_lab._tables import RoundedFrame

        rows = [key_figures(times) | {"tolerance": times.tolerance} for times in self._forecasts.values()]
        return RoundedFrame(rows, index=list(self._forecasts)).rename_axis(columns=Distribution.unit)

    @property
    def chance_first(self) -> pd.Series[float]:
        """Each one's chance of finishing first, by name. A race that nobody finishes counts for nobody.

        In `compare`, a tie goes to the earlier entry, as to an earlier seat. In `rank_starts` it is shared.
        The times are taken as independent. At one table they are not, since all players share the dice.
        """
        import pandas as pd

        forecasts = list(self._forecasts.values())
        turns = np.arange(1 + max(len(times.table) for times in forecasts))
        exactly = np.array([times.pmf(turns) for times in forecasts])
        later = np.array([times.sf(turns) for times in forecasts])
        chances = [exactly[at] @ self._chance_ahead(at, exactly, later) for at in range(len(forecasts))]
        return pd.Series(chances, index=list(self._forecasts), name="chance first")

    def _chance_ahead(self, at: int, exactly: Floats, later: Floats) -> Floats:
        """For each turn, the chance that entry `at` is first if it finishes then. The arrays have a row an entry."""
        not_sooner = later + exactly
        return np.asarray(later[:at].prod(axis=0) * not_sooner[at + 1 :].prod(axis=0))

    def _shown(self) -> tuple[pd.DataFrame, str]:
        """The table as it is displayed, and a note on it."""
        table, notes = self.table, []
        if np.isinf(table["mean"]).any():
            table["never"] = [times.sf(math.inf) for times in self._forecasts.values()]
            notes.append("never: the chance of not finishing at all.")
        if len(table) > 1:
            table["first"] = self.chance_first
            notes.append(f"first: the chance of finishing first, if the times are independent; {self._tie_rule}.")
        return table, " ".join(notes)

    def plot(self) -> Figure:
        """Draw all the forecasts on the same axes, in two panels: the pmfs and the cdfs."""
        from catan_lab.plotting import results

        if len(self._forecasts) > 1:
            return figure(results.comparison_chart(self._forecasts))
        ((name, forecast),) = self._forecasts.items()
        renamed = copy.copy(forecast)
        renamed.name = name
        return renamed.plot()

    def _html_parts(self) -> list[str]:
        digits = dict.fromkeys(["10%", "median", "90%"], "{:.0f}".format) | {"tolerance": "{:.3f}".format}
        digits |= dict.fromkeys(["never", "first"], "{:.1%}".format)
        table, note = self._shown()
        return [html_table(table, formatters=digits), paragraph(note)]

    def __repr__(self) -> str:
        table, note = self._shown()
        return f"{table}\n{note}".rstrip()


class Ranking(Comparison):
    """A `Comparison` of one racer's choices, the quickest first. You get one from `rank_starts`.

    Attributes
    ----------
    table : pandas.DataFrame
        As in `Comparison`, with a column `behind`: the mean own turns more than the best choice takes.
    chance_first : pandas.Series
        As in `Comparison`, but ties are shared, so equal choices get equal chances.

    Examples
    --------
    >>> me = cl.Racer(board, settlements=["A1-A2-B2", "C1-C2-D1"], rules=cl.Rules(laps=1))
    >>> float(cl.rank_starts(me, "regatta").table.behind.iloc[0])
    0.0
    """

    _tie_rule = "ties are shared"

    def __init__(self, forecasts: Mapping[str, Distribution]) -> None:
        super().__init__(dict(sorted(forecasts.items(), key=lambda item: item[1].mean())))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each choice: its mean, std, 10%, median, 90%, tolerance and how far it is `behind` the best."""
        table = super().table
        best = table["mean"].min()
        table["behind"] = [0.0 if mean == best else mean - best for mean in table["mean"]]  # both may be infinite
        return table

    def _chance_ahead(self, at: int, exactly: Floats, later: Floats) -> Floats:
        """Each entry draws a lot from 0 to 1, and the highest wins a tie.

        For a given lot, the chance is a polynomial in it, of which Gauss's rule gives the exact mean.
        """
        nodes, weights = np.polynomial.legendre.leggauss(len(exactly))  # from -1 to 1
        beaten = [np.delete(later + lot * exactly, at, axis=0).prod(axis=0) for lot in (nodes + 1) / 2]
        return np.asarray(np.average(beaten, axis=0, weights=weights))


def compare(forecasts: Mapping[str, Distribution] | Iterable[Distribution]) -> Comparison:
    """Put forecasts side by side.

    Parameters
    ----------
    forecasts : list or dict of Distribution
        A dict's keys name the rows; in a list, each goes by its own `name`. Repeated names are numbered.

    Returns
    -------
    Comparison
        With one `.table` and one `.plot()` for them all, and each one's `.chance_first`.

    Raises
    ------
    ReadError
        If there are no forecasts, or something else is among them.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> both = cl.compare({piece: cl.time_to_afford(me, piece) for piece in ("road", "city")})
    >>> both.table["mean"].round(1).to_dict()
    {'road': 3.3, 'city': 8.0}
    >>> both.chance_first.round(2).to_dict()
    {'road': 0.98, 'city': 0.02}
    """
    times = list(forecasts.values()) if isinstance(forecasts, Mapping) else as_list("forecasts", forecasts)
    if not times:
        raise ReadError("there is nothing to compare; give a list or a dict of forecasts")
    for forecast in times:
        check_type("each forecast", forecast, Distribution)
    names = list(map(str, forecasts)) if isinstance(forecasts, Mapping) else [forecast.name for forecast in times]
    repeated = Counter(names)
    names = [f"{name} ({at})" if repeated[name] > 1 else name for at, name in enumerate(names, 1)]
    return Comparison(dict(zip(names, times, strict=True)))
