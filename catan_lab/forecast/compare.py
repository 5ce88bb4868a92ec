"""Several forecasts in one table and one plot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from catan_lab.checks import as_list, check_type
from catan_lab.errors import ReadError
from catan_lab.forecast.distribution import Distribution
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

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> both = cl.compare({piece: cl.time_to_afford(me, piece) for piece in ("road", "city")})
    >>> list(both.table.columns)
    ['mean', 'std', '10%', 'median', '90%', 'tolerance']
    """

    def __init__(self, forecasts: Mapping[str, Distribution]) -> None:
        self._forecasts = forecasts

    @property
    def table(self) -> pd.DataFrame:
        """A DataFrame with a row for each forecast: its mean, std, 10%, median, 90% and tolerance, in own turns."""
        import pandas as pd

        rows = [
            (times.mean(), times.std(), times.ppf(0.1), times.median(), times.ppf(0.9), times.tolerance)
            for times in self._forecasts.values()
        ]
        columns = pd.Index(["mean", "std", "10%", "median", "90%", "tolerance"], name=Distribution.unit)
        return pd.DataFrame(rows, index=list(self._forecasts), columns=columns)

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
        return self.table.to_html(float_format="{:.2f}".format, formatters=digits, border=0)

    def __repr__(self) -> str:
        return str(self.table.round(3))


def compare(forecasts: Mapping[str, Distribution] | Iterable[Distribution]) -> Comparison:
    """Put forecasts side by side.

    Parameters
    ----------
    forecasts : list or dict of Distribution
        A dict's keys name the rows; in a list, each goes by its own `name`. Repeated names are numbered.

    Returns
    -------
    Comparison
        With one `.table` and one `.plot()` for them all.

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
