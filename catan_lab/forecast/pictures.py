"""The chart of one or more distributions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.figures.charts import PERCENT, Panel, chart, series, stairs
from catan_lab.figures.players import colours_named_in, owner_colours
from catan_lab.figures.style import SERIES, Spec, bars, escaped, lines

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution

# These were set by trial.
_SHOWN_QUANTILES = (0.0005, 0.998)
_ENDLESS_RANGE = (1, 10)  # the turns shown if no forecast ever finishes
_MOST_POINTS = 400
_FEW_TURNS = 8  # below this range, every turn has a tick
_BAR_WIDTH = 0.8  # as a share of the distance between bars

_NO_PLAYER = (SERIES[2], SERIES[3], SERIES[6])  # colours that no player has


def distribution_panels(forecasts: Mapping[str, Distribution], looks: Sequence[int] = ()) -> list[Panel]:
    """A panel of pmfs and one of cdfs. `looks` are the numbers of the series to draw them as, if not the first ones."""
    first, last = _range_shown(forecasts.values())
    turns = np.arange(first, last + 1, 1 + (last - first) // _MOST_POINTS)
    x: Spec = {"range": [first - 0.5, last + 0.5]}
    if last - first < _FEW_TURNS:
        x["dtick"] = 1
    pmf = Panel("own turns", "chance of exactly this", x=x, y=PERCENT)
    cdf = Panel("own turns", "chance of at most this", x=x, y=PERCENT | {"range": [0, 1.03]})
    numbers = looks if looks else range(len(forecasts))
    players_colours = _players_colours(forecasts)
    for number, (name, forecast) in zip(numbers, forecasts.items(), strict=False):
        colour, dash = series(number)
        if players_colours and not looks:
            colour = players_colours.get(name, _NO_PLAYER[number % len(_NO_PLAYER)])
        look: Spec = {"legendgroup": str(number), "hoverinfo": "x+y"}
        exactly = forecast.pmf(turns)
        if len(forecasts) == 1:
            pmf.traces.append(bars(turns, exactly, colour, _BAR_WIDTH * float(turns[1] - turns[0])))
        else:
            mean = f"mean {forecast.mean():.2f}" if math.isfinite(forecast.mean()) else "may never finish"
            points = list(zip(turns, exactly, strict=True))
            pmf.traces.append(lines([points], colour, 2.2, dash, name=f"{escaped(name)}: {mean}", **look))
        at_most = list(zip(turns, forecast.cdf(turns), strict=True))
        cdf.traces.append(lines([stairs(at_most)], colour, 2, dash, **look))
    return [pmf, cdf]


def _players_colours(forecasts: Mapping[str, Distribution]) -> dict[str, str]:
    """The line colour of each forecast that is for a player of a game, or is named after a player's colour."""
    colours = {}
    for name, forecast in forecasts.items():
        racer = getattr(forecast, "racer", None)
        if found := owner_colours(forecast) or owner_colours(racer) or colours_named_in(name):
            colours[name] = found.line
    return colours


def _range_shown(forecasts: Iterable[Distribution]) -> tuple[float, float]:
    """The first and the last turn on the axis, to fit the races that end."""
    finishing = [(forecast, forecast.cdf(math.inf)) for forecast in forecasts]
    ranges = [forecast.ppf(np.multiply(_SHOWN_QUANTILES, chance)) for forecast, chance in finishing if chance]
    if not ranges:
        ranges = [np.array(_ENDLESS_RANGE)]
    return max(0, min(low for low, _ in ranges) - 1), max(high for _, high in ranges) + 1


def distributions(forecasts: Mapping[str, Distribution]) -> Spec:
    """The pmfs beside the cdfs."""
    (name, first), *others = forecasts.items()
    kinds = " and ".join(sorted({forecast.kind for forecast in forecasts.values()}))
    title = f"How long each takes ({kinds})" if others else f"{escaped(name)}: {first._summary()}"
    return chart(title, distribution_panels(forecasts))
