"""Charts with axes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from catan_lab.figures.style import DASHES, FAINT, GRID, SERIES, Point, Spec, plain, sheet

PERCENT = {"tickformat": ".1~%", "hoverformat": ".2%"}
_GAP = 76  # pixels between panels


@dataclass
class Panel:
    """One pair of axes. `x` and `y` hold any further settings of theirs."""

    x_title: str
    y_title: str
    traces: list[Spec] = field(default_factory=list)
    x: Spec = field(default_factory=dict)
    y: Spec = field(default_factory=dict)

    def axis(self, name: str) -> Spec:
        values = [value for trace in self.traces for value in trace[name] if value is not None] or [0]
        low, high = min(0, *values), max(values)
        pad = 0.6 if name == "x" and any(trace["type"] == "bar" for trace in self.traces) else 0
        title = {"text": self.x_title if name == "x" else self.y_title, "font": {"size": 13}, "standoff": 6}
        look = {"gridcolor": GRID, "showgrid": name == "y", "zeroline": False, "showline": name == "x"}
        ends = [1.04 * low - pad, (high + max(pad, 0.04 * (high - low))) or 1]
        return look | {"title": title, "linecolor": FAINT, "range": ends} | (self.x if name == "x" else self.y)


def named_ticks(names: Sequence[object]) -> Spec:
    """An axis with these names at 0, 1, 2 and so on."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(plain, names))}
    return ticks | {"range": [-0.6, len(names) - 0.4], "showgrid": False}


def chart(title: str, panels: Sequence[Panel], size: Point = (760, 250), left: int = 62, legend: bool = True) -> Spec:
    """Panels side by side, `size` pixels in all."""
    traces, layout = [], dict[str, Any]()
    share = (1 - _GAP * (len(panels) - 1) / size[0]) / len(panels)
    for at, panel in enumerate(panels):
        n, start = str(at + 1) if at else "", at * (share + _GAP / size[0])
        layout[f"xaxis{n}"] = panel.axis("x") | {"domain": [start, min(1, start + share)], "anchor": f"y{n}"}
        layout[f"yaxis{n}"] = panel.axis("y") | {"anchor": f"x{n}"}
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in panel.traces]
    traces = traces if legend else [trace | {"showlegend": False} for trace in traces]
    return sheet(traces, title, size, (left, 12, 18, 48), **layout)


def series(at: int) -> tuple[str, str]:
    """A colour and a dash that differ from those of the series before."""
    return SERIES[at % len(SERIES)], DASHES[at % len(DASHES)]


def stairs(points: Sequence[Point]) -> list[Point]:
    """A line that holds each value until the next."""
    return [corner for at, (x, y) in enumerate(points) for corner in ((x, points[max(0, at - 1)][1]), (x, y))]
