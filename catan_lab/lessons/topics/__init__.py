"""The eight lessons' numbers, exercises and experiments, in a module each. Their prose is in notebooks/course/.

Here are the dice, the words and the charts that they share.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab.board.racer import Racer
from catan_lab.board.resources import THROWS, WAYS, chance
from catan_lab.forecast.distribution import Distribution
from catan_lab.plotting import charts
from catan_lab.plotting.charts import Panel
from catan_lab.plotting.style import INK, PAPER, SERIES, Spec, bars, dots, lines

CHANCE_OF_SEVEN = chance(7)
_SHARE_SHOWN = 0.995  # of a histogram's values; the far tail would squeeze the other bars together


def chance_of_at_most(total: int) -> float:
    return sum(chance(lower) for lower in WAYS if lower <= total)


def with_article(total: int) -> str:
    """A total as in "a 6" and "an 8"."""
    return f"an {total}" if total in (8, 11) else f"a {total}"


def roll(rng: np.random.Generator, *shape: int) -> NDArray[np.int64]:
    return rng.choice(THROWS, shape)


@lru_cache(maxsize=1)  # two lessons ask about it
def one_lap(racer: Racer) -> Distribution:
    from catan_lab.races.regatta.forecast import regatta_time

    return regatta_time(racer, racer.board.buoys[0], laps=1)


def histogram(x_title: str, values: ArrayLike, exact: Mapping[int, float] | None = None, width: int = 1) -> Panel:
    """The shares of whole numbers, `width` of them to a bar, with the exact chances as dots."""
    middles = np.ceil(np.asarray(values) / width) * width - (width - 1) / 2
    seen, counts = np.unique(middles, return_counts=True)
    shown = seen <= np.quantile(middles, _SHARE_SHOWN, method="higher")
    shares = bars(seen[shown], counts[shown] / counts.sum(), SERIES[5], 0.8 * width)
    panel = Panel(x_title, "share", [shares], y=charts.PERCENT)
    if exact:
        last = max(12, seen[shown][-1])
        panel.traces.append(dots([point for point in exact.items() if point[0] <= last], 6, INK, PAPER))
    return panel


def curves(x_title: str, y_title: str, x: ArrayLike, named: Mapping[str, ArrayLike]) -> Panel:
    panel = Panel(x_title, y_title)
    for index, (name, y) in enumerate(named.items()):
        colour, dash = charts.series(index)
        panel.traces.append(lines([list(zip(np.asarray(x), np.asarray(y), strict=True))], colour, 2.2, dash, name=name))
    return panel


def figure(title: str, *panels: Panel) -> Spec:
    return charts.chart(title, panels, (700, 200))
