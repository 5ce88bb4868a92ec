"""A spec as SVG. It draws the marks of style.py; restating.py restates a user's own marks as those.

Sizes are in pixels, and y runs downwards.
"""

import html
import math
from collections.abc import Iterable, Iterator
from typing import Any

from catan_lab.plotting import charts
from catan_lab.plotting.charts import AXIS_TITLE_SIZE, LINE_HEIGHT, TITLE_SIZE
from catan_lab.plotting.style import (
    FAINT,
    FONT,
    FONT_SIZE,
    GRID,
    INK,
    PAPER,
    SYMBOLS,
    TITLE_INSET,
    Point,
    Spec,
    strokes_of,
)

_DASH_PATTERNS = {"dash": (3, 3), "dot": (1, 1), "dashdot": (3, 1, 1, 1)}  # ink and gap in turn, in line widths
_SHORTEST_DASH = 3
_SIDES = {"top": -1, "middle": 0, "bottom": 1}
_ANCHORS = {"left": "end", "center": None, "right": "start"}
_INK = "currentColor"  # the figure's own, which its outermost element sets

_PIXELS_PER_TICK = 26
_FEWEST_TICKS = 2.5
_MOST_TICKS = 7
# From an axis to its labels and to its title.
_X_LABEL_GAP = 12
_X_TITLE_GAP = 34
_Y_LABEL_GAP = 4
_Y_TITLE_GAP = 48

_LEGEND_INDENT = 5
_FIRST_LEGEND_ROW = 4  # below the legend's top
_THICKEST_LEGEND_LINE = 5
_LARGEST_LEGEND_DOT = 16
_BASELINE_DROP = 0.35  # below the middle of a line, as a share of the font's size


class _Axis:
    """One axis of a spec, laid between two pixels."""

    def __init__(self, spec: Spec, start: float, end: float) -> None:
        self.spec = spec
        self.low, self.high = spec["range"]
        start_share, end_share = spec.get("domain", (0, 1))
        self.start = start + start_share * (end - start)
        self.end = start + end_share * (end - start)

    def pixel(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(float(self.start + share * (self.end - self.start)), 1)

    def scale(self) -> float:
        """The pixels in a unit."""
        return float(abs((self.end - self.start) / (self.high - self.low)))

    def shorten(self, scale: float) -> None:
        """Give up the room that is spare at a smaller scale."""
        spare = (self.end - self.start) * (1 - scale / self.scale())
        if abs(spare) >= 1:  # less comes from rounding the figure's size
            before = 0 if self.spec.get("constraintoward") == "left" else spare / 2
            self.start, self.end = self.start + before, self.end + before - spare

    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's value and label."""
        if "tickvals" in self.spec:
            return list(zip(self.spec["tickvals"], self.spec["ticktext"], strict=True))
        step = self.spec.get("dtick") or self._round_step()
        least, most = sorted((self.low, self.high))
        values = [n * step for n in range(math.ceil(least / step), math.floor(most / step) + 1)]
        if "%" in self.spec.get("tickformat", ""):
            return [(value, f"{100 * value:g}%") for value in values]
        return [(value, f"{value:g}") for value in values]

    def _round_step(self) -> float:
        """The least of 1, 2 or 5 times a power of ten that does not crowd the ticks."""
        ticks_that_fit = abs(self.end - self.start) / _PIXELS_PER_TICK
        least_step = abs(self.high - self.low) / min(_MOST_TICKS, max(_FEWEST_TICKS, ticks_that_fit))
        return charts.round_step(least_step)


def description(spec: Spec) -> str:
    """What the figure shows, as plain text for those who cannot see it."""
    layout = spec["layout"]
    if title := layout["title"]["text"]:
        return charts.without_bold(title).replace("<br>", "; ")
    return "A chart" if layout["xaxis"].get("visible", True) else "The island"


def render(spec: Spec) -> str:
    """The whole figure as one SVG element."""
    layout = spec["layout"]
    width, height = layout["width"], layout["height"]
    parts = [f'<rect width="{width}" height="{height}" fill="{layout.get("paper_bgcolor", PAPER)}"/>']
    for key in layout:
        if key.startswith("xaxis"):
            parts += _panel(spec, key.removeprefix("xaxis"))

    parts.append(_title(layout["title"], width))

    legend_width = charts.plot_size(layout)[0]
    legend_top = height - charts.legend_height(spec["data"], legend_width)
    for trace, offset, top, bottom in charts.legend_entries(spec["data"], legend_width):
        y = legend_top + _FIRST_LEGEND_ROW + (top + bottom) / 2
        parts += _legend_entry(trace, layout["margin"]["l"] + offset + _LEGEND_INDENT, y)
    ink = layout.get("font", {}).get("color", INK)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}" color="{ink}" text-anchor="middle" stroke-linejoin="round" '
        'role="img">'
        f"<title>{html.escape(description(spec))}</title>{''.join(parts)}</svg>"
    )


def _title(title: Spec, width: float) -> str:
    """Unless it has a size, it is small enough to fit."""
    text, font = title["text"], title.get("font", {})
    size_that_fits = (width - 2 * TITLE_INSET) / max(1, charts.text_width(text, 1))
    size, colour = font.get("size", min(TITLE_SIZE, size_that_fits)), font.get("color", _INK)
    middle = title["pad"]["t"] + charts.text_size(text, size)[1] / 2
    x = title["x"] * width
    if title["x"] <= 1 / 3:
        return _text((x + TITLE_INSET, middle), text, size, colour, anchor="start")
    return _text((x, middle), text, size, colour, anchor="end" if title["x"] >= 2 / 3 else None)


def pixels_of(points: Iterable[Point], layout: Spec) -> list[Point]:
    """Where these points lie in a figure with this layout and one pair of axes."""
    x_axis, y_axis = axes_of(layout)
    return [(x_axis.pixel(x), y_axis.pixel(y)) for x, y in points]


def axes_of(layout: Spec, suffix: str = "") -> tuple[_Axis, _Axis]:
    """A panel's x and y axis. Their names end in "", "2", "3" and so on."""
    margin = layout["margin"]
    x_axis = _Axis(layout[f"xaxis{suffix}"], margin["l"], layout["width"] - margin["r"])
    y_axis = _Axis(layout[f"yaxis{suffix}"], layout["height"] - margin["b"], margin["t"])
    if "scaleanchor" in y_axis.spec:
        scale = min(x_axis.scale(), y_axis.scale())
        x_axis.shorten(scale)
        y_axis.shorten(scale)
    return x_axis, y_axis


def _panel(spec: Spec, suffix: str) -> Iterator[str]:
    """One pair of axes, with the traces and tags that belong to it."""
    layout, x_name = spec["layout"], f"x{suffix}"
    x_axis, y_axis = axes_of(layout, suffix)
    x, y = f"{x_axis.start:.0f}", f"{y_axis.end:.0f}"
    width, height = f"{x_axis.end - x_axis.start:.0f}", f"{y_axis.start - y_axis.end:.0f}"
    if (ground := layout.get("plot_bgcolor", PAPER)) != layout.get("paper_bgcolor", PAPER):
        yield f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{ground}"/>'
    if x_axis.spec.get("visible", True):
        yield from _axes(x_axis, y_axis)
    # An inner <svg> clips the traces to the panel.
    yield f'<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">'
    for trace in spec["data"]:
        if trace.get("xaxis", "x") == x_name and trace.get("visible", True):
            yield from _trace(trace, x_axis, y_axis)
    yield "</svg>"
    for tag in layout.get("annotations", ()):
        if tag.get("xref", "x") == x_name:
            yield from _tag(tag, x_axis.pixel(tag["x"]), y_axis.pixel(tag["y"]))


def _axes(x_axis: _Axis, y_axis: _Axis) -> Iterator[str]:
    left, right = x_axis.start, x_axis.end
    bottom, top = y_axis.start, y_axis.end
    edge, outwards, anchor = (right, 1, "start") if y_axis.spec.get("side") == "right" else (left, -1, "end")
    for value, label in x_axis.ticks():
        x = x_axis.pixel(value)
        if x_axis.spec["showgrid"]:
            yield f'<path d="M{x} {bottom}V{top}" stroke="{GRID}"/>'
        yield _text((x, bottom + _X_LABEL_GAP + charts.extra_height([label]) / 2), label, FONT_SIZE, _INK)
    for value, label in y_axis.ticks():
        y = y_axis.pixel(value)
        if y_axis.spec["showgrid"]:
            yield f'<path d="M{left:.1f} {y}H{right:.1f}" stroke="{GRID}"/>'
        yield _text((edge + outwards * _Y_LABEL_GAP, y), label, FONT_SIZE, _INK, anchor)
    yield f'<path d="M{left:.1f} {bottom}H{right:.1f}" stroke="{FAINT}"/>'
    x_title = x_axis.spec["title"]["text"]
    drop = charts.extra_height(x_axis.spec.get("ticktext", ())) + charts.extra_height([x_title], AXIS_TITLE_SIZE) / 2
    yield _text(((left + right) / 2, bottom + _X_TITLE_GAP + drop), x_title, AXIS_TITLE_SIZE, _INK)
    # In the turned frame, (x, y) is written as (-y, x).
    middle = -(bottom + top) / 2, edge + outwards * _Y_TITLE_GAP
    y_title = _text(middle, y_axis.spec["title"]["text"], AXIS_TITLE_SIZE, _INK)
    yield f'<g transform="rotate(-90)">{y_title}</g>'


def _trace(trace: Spec, x_axis: _Axis, y_axis: _Axis) -> Iterator[str]:
    if "opacity" in trace:
        yield f'<g opacity="{trace["opacity"]}">'
        yield from _trace({key: value for key, value in trace.items() if key != "opacity"}, x_axis, y_axis)
        yield "</g>"
    elif trace["type"] == "bar":
        yield _bars(trace, x_axis, y_axis)
    elif trace["mode"] == "lines":
        yield _lines(trace, x_axis, y_axis)
    else:
        centres = [(x_axis.pixel(x), y_axis.pixel(y)) for x, y in _points(trace)]
        if trace["mode"] == "markers":
            yield from _dots(trace["marker"], centres)
        else:
            yield from _words(trace, centres)


def _words(trace: Spec, points: list[Point]) -> Iterator[str]:
    """Each text lies on the side of its point that `textposition` names."""
    font = {"size": FONT_SIZE, "color": _INK} | trace["textfont"]
    for index, (x, y) in enumerate(points):
        text = trace["text"][index]
        vertical, horizontal = _setting_of(index, trace.get("textposition", "middle center")).split()
        drop = _SIDES[vertical] * charts.text_size(text, font["size"])[1] / 2
        yield _text((x, y + drop), text, font["size"], _setting_of(index, font["color"]), _ANCHORS[horizontal])


def _points(trace: Spec) -> Iterator[tuple[Any, Any]]:
    return zip(trace["x"], trace["y"], strict=True)


def _bars(trace: Spec, x_axis: _Axis, y_axis: _Axis) -> str:
    half_width = trace["width"] / 2
    floor = y_axis.pixel(0)
    path = "".join(
        f"M{x_axis.pixel(x - half_width)} {floor}V{y_axis.pixel(y)}H{x_axis.pixel(x + half_width)}V{floor}z"
        for x, y in _points(trace)
    )
    return f'<path d="{path}" fill="{trace["marker"]["color"]}"/>'


def _lines(trace: Spec, x_axis: _Axis, y_axis: _Axis) -> str:
    path = ""
    for points in strokes_of(trace):
        path += "M" + " ".join(f"{x_axis.pixel(x):g} {y_axis.pixel(y):g}" for x, y in points)
    return f'<path d="{path}" fill="{trace.get("fillcolor", "none")}" {_stroke(trace["line"])}/>'


def _dots(marker: Spec, centres: list[Point]) -> Iterator[str]:
    radius = marker["size"] / 2
    yield f"<g {_stroke(marker['line'])}>"
    for index, (x, y) in enumerate(centres):
        fill = _setting_of(index, marker["color"])
        if outline := SYMBOLS.get(marker.get("symbol", "circle")):
            corners = " ".join(f"{x + radius * right:.1f} {y - radius * up:.1f}" for right, up in outline)
            yield f'<polygon points="{corners}" fill="{fill}"/>'
        else:
            yield f'<circle cx="{x}" cy="{y}" r="{radius:.3g}" fill="{fill}"/>'
    yield "</g>"


def _setting_of(index: int, setting: str | list[str]) -> str:
    """One point's colour or position. A trace has one for all its points, or one for each."""
    return setting[index] if isinstance(setting, list) else setting


def _stroke(line: Spec) -> str:
    """The SVG attributes for one of plotly's lines."""
    attributes = f'stroke="{line["color"]}" stroke-width="{line["width"]:.3g}"'
    if line.get("dash") in _DASH_PATTERNS:
        unit = max(_SHORTEST_DASH, line["width"])
        lengths = " ".join(f"{length * unit:g}" for length in _DASH_PATTERNS[line["dash"]])
        attributes += f' stroke-dasharray="{lengths}"'
    return attributes


def _text(middle: Point, text: str, size: float, colour: str, anchor: str | None = None) -> str:
    """A text of one or more lines, centred on a point. An `anchor` of "start" or "end" puts that end there."""
    x, y = middle
    rows = text.replace("<b>", '<tspan font-weight="bold">').replace("</b>", "</tspan>").split("<br>")
    style = f'font-size="{size:.3g}" fill="{colour}"'
    if anchor is not None:
        style += f' text-anchor="{anchor}"'
    first_baseline = y + size * (_BASELINE_DROP - LINE_HEIGHT / 2 * (len(rows) - 1))
    return "".join(
        f'<text x="{x:.1f}" y="{first_baseline + LINE_HEIGHT * size * index:.1f}" {style}>{row}</text>'
        for index, row in enumerate(rows)
        if row
    )


def _tag(tag: Spec, x: float, y: float) -> Iterator[str]:
    width, height = charts.tag_size(tag)
    yield (
        f'<rect x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}" height="{height:.1f}" rx="3" '
        f'fill="{tag["bgcolor"]}" stroke="{tag["bordercolor"]}"/>'
    )
    yield _text((x, y), tag["text"], tag["font"].get("size", FONT_SIZE), tag["font"]["color"])


def _legend_entry(trace: Spec, x: float, y: float) -> Iterator[str]:
    """One of the trace's dots, a square of its colour or a piece of its line, and then its name."""
    if trace.get("mode") == "markers":
        yield from _dots(trace["marker"] | {"size": min(_LARGEST_LEGEND_DOT, trace["marker"]["size"])}, [(x + 15, y)])
    elif "marker" in trace or "fillcolor" in trace:
        colour = trace["fillcolor"] if "fillcolor" in trace else trace["marker"]["color"]
        yield f'<rect x="{x + 9:.1f}" y="{y - 6:.1f}" width="12" height="12" fill="{colour}" stroke="{FAINT}"/>'
    else:
        line = trace["line"] | {"width": min(_THICKEST_LEGEND_LINE, trace["line"]["width"])}
        yield f'<path d="M{x:.1f} {y:.1f}h30" {_stroke(line)}/>'
    yield _text((x + 36, y), trace["name"], FONT_SIZE, _INK, anchor="start")
