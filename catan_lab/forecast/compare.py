"""Several forecasts in one table and one plot."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from catan_lab._checks import as_list, check_type
from catan_lab.errors import ReadError
from catan_lab.forecast.distribution import Distribution, Floats
from catan_lab.forecast.pictures import distributions

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


class Comparison:
    """Several forecasts in one table and one plot. You get one from `compare`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each forecast, in own turns.
    chance_first : pandas.Series
        Each one's chance of finishing first. The times are taken as independent, and a tie goes to the earlier entry.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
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
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        rows = [
            (times.mean(), times.std(), times.ppf(0.1), times.median(), times.ppf(0.9), times.tolerance)
            for times in self._forecasts.values()
        ]
        columns = pd.Index(["mean", "std", "10%", "median", "90%", "tolerance"], name=Distribution.unit)
        return RoundedFrame(rows, index=list(self._forecasts), columns=columns)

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
        """Draw all the forecasts on the same axes.

        Returns
        -------
        plotly.graph_objects.Figure
            Two panels: the pmfs and the cdfs.

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
        >>> both = cl.compare({piece: cl.time_to_afford(me, piece) for piece in ("road", "city")})
        >>> figure = both.plot()
        """
        from catan_lab.figures import spec

        return spec.figure(distributions(self._forecasts))

    def _repr_html_(self) -> str:
        digits: Any = dict.fromkeys(["10%", "median", "90%"], "{:.0f}".format) | {"tolerance": "{:.3f}".format}
        table, note = self._shown()
        digits |= dict.fromkeys(["never", "first"], "{:.1%}".format)
        html = table.to_html(float_format="{:z.2f}".format, formatters=digits, border=0)
        return f"{html}<p>{note}</p>" if note else html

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
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], rules=cl.Rules(laps=1))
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
