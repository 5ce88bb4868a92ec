"""The chart of one or more distributions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.figures.charts import PERCENT, Panel, chart, series, stairs
from catan_lab.figures.style import Spec, bars, lines, plain

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution


def distribution_panels(forecasts: Mapping[str, Distribution], looks: Sequence[int] = ()) -> list[Panel]:
    """`looks` are the numbers of the series to draw them as, if not the first ones."""
    ends = [f.ppf([0.0005, 0.998]) for f in forecasts.values() if math.isfinite(f.mean())] or [np.array([1, 10])]
    first, last = max(0, min(end[0] for end in ends) - 1), max(end[1] for end in ends) + 1
    turns = np.arange(first, last + 1, 1 + (last - first) // 400)
    x: Spec = {"range": [first - 0.5, last + 0.5]} | ({"dtick": 1} if last - first < 8 else {})
    pmf = Panel("own turns", "chance of exactly this", x=x, y=PERCENT)
    cdf = Panel("own turns", "chance of at most this", x=x, y=PERCENT | {"range": [0, 1.03]})
    for at, (name, forecast) in zip(looks or count(), forecasts.items(), strict=False):
        (colour, dash), exact = series(at), forecast.pmf(turns)
        look: Spec = {"legendgroup": str(at), "hoverinfo": "x+y"}
        if len(forecasts) == 1:
            pmf.traces.append(bars(turns, exact, colour, 0.8 * float(turns[1] - turns[0])))
        else:
            mean = f"mean {forecast.mean():.2f}" if math.isfinite(forecast.mean()) else "may never finish"
            points = list(zip(turns, exact, strict=True))
            pmf.traces.append(lines([points], colour, 2.2, dash, name=f"{plain(name)}: {mean}", **look))
        cdf.traces.append(lines([stairs(list(zip(turns, forecast.cdf(turns), strict=True)))], colour, 2, dash, **look))
    return [pmf, cdf]


def distributions(forecasts: Mapping[str, Distribution]) -> Spec:
    """The pmfs beside the cdfs."""
    (name, first), *others = forecasts.items()
    kinds = " and ".join(sorted({forecast.kind for forecast in forecasts.values()}))
    title = f"How long each takes ({kinds})" if others else f"{plain(name)}: {first._summary()}"
    return chart(title, distribution_panels(forecasts))
