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
    """What `compare` returns."""

    def __init__(self, forecasts: Mapping[str, Distribution]) -> None:
        self._forecasts = forecasts

    @property
    def table(self) -> pd.DataFrame:
        """A row per forecast, in own turns."""
        import pandas as pd

        rows = [(f.mean(), f.std(), f.ppf(0.1), f.median(), f.ppf(0.9), f.tolerance) for f in self._forecasts.values()]
        columns = pd.Index(["mean", "std", "10%", "median", "90%", "tolerance"], name=Distribution.unit)
        return pd.DataFrame(rows, index=list(self._forecasts), columns=columns)

    def plot(self) -> Figure:
        """All the pmfs beside all the cdfs."""
        from catan_lab.figures import spec

        return spec.figure(distributions(self._forecasts))

    def _repr_html_(self) -> str:
        digits: Any = dict.fromkeys(["10%", "median", "90%"], "{:.0f}".format) | {"tolerance": "{:.3f}".format}
        return self.table.to_html(float_format="{:.2f}".format, formatters=digits, border=0)

    def __repr__(self) -> str:
        return str(self.table.round(3))


def compare(forecasts: Mapping[str, Distribution] | Iterable[Distribution]) -> Comparison:
    """Put forecasts side by side. Give a list, or a dict to name them yourself."""
    times = list(forecasts.values()) if isinstance(forecasts, Mapping) else as_list("forecasts", forecasts)
    if not times:
        raise ReadError("there is nothing to compare; give a list or a dict of forecasts")
    for forecast in times:
        check_type("each forecast", forecast, Distribution)
    names = list(map(str, forecasts)) if isinstance(forecasts, Mapping) else [forecast.name for forecast in times]
    repeated = Counter(names)
    names = [f"{name} ({at})" if repeated[name] > 1 else name for at, name in enumerate(names, 1)]
    return Comparison(dict(zip(names, times, strict=True)))
