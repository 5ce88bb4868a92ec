"""Charts in which the game is the unit: how a number is spread over the games, and how one game went."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from catan_lab._intervals import Estimate
from catan_lab.figures.charts import PERCENT, Panel, chart
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import DASHES, INK, SERIES, Point, Spec, bars, faded, lines, shapes
from catan_lab.game.game import NAMES
from catan_lab.races import VARIANTS
from catan_lab.study.pictures.means import STUDY_COLOUR, seat_names
from catan_lab.study.trajectories import flat_lists, track_points

if TYPE_CHECKING:
    from catan_lab.study.study import Study

# These were set by eye.
_MOST_BARS = 20
_FAR_OUT = 6  # a value is far out if it is above the middle half by this many times the width of that half
_BAR_FILL = 0.88  # the share of its bin that a bar covers
_END_ROOM = 0.6  # bins, beyond the middle of the first bar and of the last
_HEADROOM = 1.08
_MOST_TICKS = 6
_LINE_GAP = 0.006  # between the players' lines, so that equal ones all show
_BAR_COLOUR = faded(STUDY_COLOUR, 0.55)
_FAR_OUT_COLOUR = SERIES[1]


def histogram(
    title: str, x_title: str, values: NDArray[Any], mean: Estimate, confidence: float, size: Point, shares: bool = False
) -> Spec:
    """The share of the games in each bin, under the mean and its interval.

    `values` are whole numbers, or whole percentages if they are `shares`. Those that are far out share a last bar, so
    that one long game does not squeeze the rest.
    """
    unit = 0.01 if shares else 1
    whole = np.rint(values / unit).astype(int)
    low, high = np.quantile(whole, [0.25, 0.75])
    usual = whole[whole <= high + max(_MOST_BARS, _FAR_OUT * (high - low))]
    per_bar = math.ceil((usual.max() + 1) / _MOST_BARS)
    usual_bars = usual.max() // per_bar + 1
    heights = np.bincount(np.minimum(whole // per_bar, usual_bars)) / len(whole)
    firsts = per_bar * np.arange(len(heights))
    centres = unit * (firsts + (per_bar - 1) / 2)
    top = _HEADROOM * heights.max()
    room = _END_ROOM * unit * per_bar
    x_axis: Spec = {"range": [-room, max(float(centres[-1]), mean.mean) + room]}
    if shares:
        x_axis |= PERCENT
    elif whole.max() < _MOST_TICKS:
        x_axis["dtick"] = 1
    panel = Panel(x_title, "share of the games", x=x_axis, y=PERCENT | {"range": [0, float(top)]})
    width = _BAR_FILL * unit * per_bar
    sign = "%" if shares else ""
    hover = [
        f"{_bin_name(first, per_bar)}{sign}: {height:.1%} of the games"
        for first, height in zip(firsts[:usual_bars], heights[:usual_bars], strict=True)
    ]
    panel.traces.append(
        bars(centres[:usual_bars], heights[:usual_bars], _BAR_COLOUR, width, hovertext=hover, hoverinfo="text")
    )
    if len(heights) > usual_bars:
        name = f"{firsts[-1]}{sign} or more"
        panel.traces.append(bars(centres[-1:], heights[-1:], _FAR_OUT_COLOUR, width, name=name, hoverinfo="y+name"))
    panel.traces.append(lines([[(mean.mean, 0), (mean.mean, top)]], INK, 1.5, name="mean"))
    if math.isfinite(mean.high):
        band = [(mean.low, 0), (mean.high, 0), (mean.high, top), (mean.low, top)]
        panel.traces.append(shapes([band], faded(INK, 0.2), INK, 0, name=f"mean's {100 * confidence:g}% interval"))
    return chart(title, [panel], size)


def _bin_name(first: int, count: int) -> str:
    return str(first) if count == 1 else f"{first} to {first + count - 1}"


def game_progress(study: Study, place: int, title: str, size: Point) -> Spec:
    """A line for each player of the game that is at this place among the study's games."""
    seats = len(study.bots)
    tracks = flat_lists(study, "track")
    panel = Panel("own turns", VARIANTS[study.variant].progress_label, y=PERCENT | {"range": [-0.03, 1.03]})
    for index, name in enumerate(seat_names(range(1, seats + 1))):
        lift = _LINE_GAP * ((seats - 1) / 2 - index)
        points = [(turn, progress + lift) for turn, progress in track_points(tracks, place * seats + index)]
        panel.traces.append(lines([points], colours_of(NAMES)[index].line, 2.2, DASHES[index], name=name))
    if max(max(trace["x"]) for trace in panel.traces) < _MOST_TICKS:
        panel.x["dtick"] = 1
    return chart(title, [panel], size)
