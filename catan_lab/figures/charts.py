"""Charts with axes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from catan_lab.figures.frame import AXIS_TITLE_SIZE, Margins, framed
from catan_lab.figures.style import DASHES, FAINT, GRID, SERIES, Point, Spec, escaped

PERCENT = {"tickformat": ".1~%", "hoverformat": ".2%"}  # the settings of an axis of chances

_GAP = 76  # pixels between panels
_HEADROOM = 0.04  # the share of an axis that is added beyond the data
_BAR_ROOM = 0.6  # x units beside the first and the last bar's centre, so that both show whole


@dataclass
class Panel:
    """One pair of axes. `x` and `y` hold any further settings of theirs."""

    x_title: str
    y_title: str
    traces: list[Spec] = field(default_factory=list)
    x: Spec = field(default_factory=dict)
    y: Spec = field(default_factory=dict)

    def axis(self, name: str) -> Spec:
        """The settings of the axis "x" or "y"."""
        is_x = name == "x"
        title = self.x_title if is_x else self.y_title
        settings = {
            "gridcolor": GRID,
            "showgrid": not is_x,
            "zeroline": False,
            "showline": is_x,
            "title": {"text": title, "font": {"size": AXIS_TITLE_SIZE}, "standoff": 6},
            "linecolor": FAINT,
            "range": self._range(name),
        }
        return settings | (self.x if is_x else self.y)

    def _range(self, name: str) -> list[float]:
        """The ends of an axis that shows all the data, and starts at 0 or below."""
        values = [value for trace in self.traces for value in trace[name] if value is not None]
        low = min([0, *values])
        high = max(values, default=0)
        has_bars = any(trace["type"] == "bar" for trace in self.traces)
        room = _BAR_ROOM if name == "x" and has_bars else 0
        start = (1 + _HEADROOM) * low - room
        end = high + max(room, _HEADROOM * (high - low))
        if end == 0:  # with no data, the axis would have no length
            end = 1
        return [start, end]


def named_ticks(names: Sequence[object]) -> Spec:
    """An axis with these names at 0, 1, 2 and so on."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(map(escaped, names)),
        "range": [-_BAR_ROOM, len(names) - (1 - _BAR_ROOM)],
        "showgrid": False,
    }


def chart(title: str, panels: Sequence[Panel], size: Point = (760, 250), left: int = 62, legend: bool = True) -> Spec:
    """Panels side by side, `size` pixels in all, with a margin of `left` pixels for the first y axis."""
    traces: list[Spec] = []
    axes: Spec = {}
    # Plotly places the panels by shares of the whole width.
    panel_share = (1 - _GAP * (len(panels) - 1) / size[0]) / len(panels)
    gap_share = _GAP / size[0]
    for index, panel in enumerate(panels):
        suffix = "" if index == 0 else str(index + 1)  # plotly's axes are x, x2, x3 and so on
        start = index * (panel_share + gap_share)
        end = min(1, start + panel_share)
        axes[f"xaxis{suffix}"] = panel.axis("x") | {"domain": [start, end], "anchor": f"y{suffix}"}
        axes[f"yaxis{suffix}"] = panel.axis("y") | {"anchor": f"x{suffix}"}
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel.traces]
    if not legend:
        traces = [trace | {"showlegend": False} for trace in traces]
    return framed(traces, title, size, Margins(left=left, top=12, right=18, bottom=48), **axes)


def series(at: int) -> tuple[str, str]:
    """A colour and a dash that differ from those of the series before."""
    return SERIES[at % len(SERIES)], DASHES[at % len(DASHES)]


def stairs(points: Sequence[Point]) -> list[Point]:
    """A line that holds each value until the next. Each point gives two corners: before its jump, and after."""
    corners: list[Point] = []
    for x, y in points:
        held = corners[-1][1] if corners else y
        corners += [(x, held), (x, y)]
    return corners
