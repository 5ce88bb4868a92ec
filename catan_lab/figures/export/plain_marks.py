"""A plotly trace, whoever made it, restated as the marks of style.py. The defaults here are plotly's."""

import html
import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

from plotly.colors import qualitative

from catan_lab.figures import style
from catan_lab.figures.export.markup import plain_markup
from catan_lab.figures.frame import FONT_SIZE, text_size
from catan_lab.figures.icons import SYMBOLS
from catan_lab.figures.style import DASHES, Point, Spec

_PALETTE = qualitative.D3  # for traces that have no colour
_FEWEST_POINTS_WITHOUT_DOTS = 20
_DOT_SIZE = 6
_TEXT_GAP = 4  # pixels between a dot and a text beside it
_UNSEEN_SETTINGS = ("hover", "legend", "showlegend", "name", "meta", "customdata", "uid", "ids", "visible", "clip")
_SHARED_SETTINGS = {"type", "x", "y", "xaxis", "yaxis", "opacity", "marker"}
_DRAWN_SETTINGS = {
    "scatter": _SHARED_SETTINGS | {"mode", "line", "fill", "fillcolor", "text", "textfont", "textposition"},
    "bar": _SHARED_SETTINGS | {"width"},
}


class UndrawableError(Exception):
    """Its text says what the SVG cannot draw."""


def colour_text(colour: object) -> str:
    """A colour for an SVG attribute."""
    if not isinstance(colour, str):
        raise UndrawableError("a colour scale")
    return html.escape(colour)


def number(value: object) -> float | None:
    """None for a gap in the data."""
    if value is not None and not isinstance(value, Real):
        raise UndrawableError("a value that is no number")
    return float(value) if value is not None and math.isfinite(value) else None


def dash_of(line: Spec) -> str:
    """The nearest of the kit's dashes."""
    dash = line.get("dash", "solid").removeprefix("long")
    return str(dash) if dash in DASHES else "dash"


def refuse_others(settings: Iterable[str], drawn: Iterable[str]) -> None:
    """Refuse a setting that would show on screen, and not in the SVG."""
    for name in sorted(set(settings) - set(drawn)):
        if not name.startswith(_UNSEEN_SETTINGS):
            raise UndrawableError(f"the setting {name}")


def plain_marks(trace: Spec, index: int, ink: str, units_per_pixel: Point) -> list[Spec]:
    """The marks of the figure's trace number `index`, with the one that can stand for it in a legend first."""
    if trace["type"] not in _DRAWN_SETTINGS:
        raise UndrawableError(f"the type {trace['type']}")
    refuse_others(trace, _DRAWN_SETTINGS[trace["type"]])
    marker, line = trace.get("marker", {}), trace.get("line", {})
    refuse_others(marker, ("color", "size", "opacity", "line", "symbol"))
    refuse_others(line, ("color", "width", "dash"))
    usual_colour = marker["color"] if isinstance(marker.get("color"), str) else _PALETTE[index % len(_PALETTE)]
    colour = colour_text(line.get("color", usual_colour))
    xs, ys = _coordinates(trace)
    kept = [at for at, point in enumerate(zip(xs, ys, strict=True)) if None not in point]
    points: list[Any] = [(xs[at], ys[at]) for at in kept]
    if trace["type"] == "bar":
        return _translucent(trace, _bars(trace, points, kept, colour))
    modes = trace.get("mode", "lines+markers" if len(xs) < _FEWEST_POINTS_WITHOUT_DOTS else "lines").split("+")
    marks = []
    if "lines" in modes or "fill" in trace:
        marks.append(_line(trace, colour, "lines" in modes) | {"x": xs, "y": ys})
    if "markers" in modes:
        marks += _translucent(marker, _dots(marker, points, kept, colour))
    if "text" in modes and "text" in trace:
        marks.append(_words(trace, points, kept, ink, units_per_pixel))
    return _translucent(trace, marks)


def _coordinates(trace: Spec) -> tuple[list[float | None], list[float | None]]:
    """Where only x or only y is given, the other counts up from 0."""
    count = min((len(trace[name]) for name in "xy" if name in trace), default=0)
    xs, ys = ([number(value) for value in trace.get(name, range(count))[:count]] for name in "xy")
    return xs, ys


def _for_each(setting: Any, kept: Sequence[int], usual: Any) -> list[Any]:
    """A setting is one value for all points, or a list with one for each."""
    if isinstance(setting, str | Real):
        return [setting] * len(kept)
    return [setting[at] if at < len(setting) else usual for at in kept]


def _one_number(setting: object, name: str) -> float:
    if not isinstance(setting, Real):
        raise UndrawableError(f"a list for {name}")
    return float(setting)


def _translucent(settings: Spec, marks: list[Spec]) -> list[Spec]:
    opacity = _one_number(settings.get("opacity", 1), "opacity")
    return marks if opacity == 1 else [mark | {"opacity": opacity * mark.get("opacity", 1)} for mark in marks]


def _bars(trace: Spec, points: Sequence[Point], kept: Sequence[int], usual_colour: str) -> list[Spec]:
    """A mark for each colour."""
    marker = trace.get("marker", {})
    width = _one_number(trace.get("width", 0.8), "width")
    by_colour: dict[str, list[Point]] = {}
    for point, colour in zip(points, _for_each(marker.get("color", usual_colour), kept, usual_colour), strict=True):
        by_colour.setdefault(colour_text(colour), []).append(point)
    groups = by_colour or {usual_colour: []}
    marks = [style.bars([x for x, _ in tops], [y for _, y in tops], colour, width) for colour, tops in groups.items()]
    return _translucent(marker, marks)


def _line(trace: Spec, colour: str, is_stroked: bool) -> Spec:
    line = trace.get("line", {})
    width = line.get("width", 2) if is_stroked else 0
    mark = style.lines([], colour, width, dash_of(line))
    if trace.get("fill", "none") == "none":
        return mark
    if trace["fill"] != "toself":
        raise UndrawableError(f"the fill {trace['fill']}")
    if "fillcolor" in trace:
        return mark | {"fillcolor": colour_text(trace["fillcolor"])}
    return mark | {"fillcolor": colour, "opacity": 0.5}


def _dots(marker: Spec, points: Sequence[Point], kept: Sequence[int], usual_colour: str) -> list[Spec]:
    symbol = marker.get("symbol", "circle")
    if not isinstance(symbol, str) or symbol not in ("circle", *SYMBOLS):
        raise UndrawableError(f"a symbol other than circle, {', '.join(SYMBOLS)}")
    fills = list(map(colour_text, _for_each(marker.get("color", usual_colour), kept, usual_colour))) or usual_colour
    edge = marker.get("line", {})
    size, edge_width = _one_number(marker.get("size", _DOT_SIZE), "size"), _one_number(edge.get("width", 0), "width")
    return [style.dots(points, size, fills, colour_text(edge.get("color", "#444")), edge_width, symbol)]


def _words(trace: Spec, points: Sequence[Point], kept: Sequence[int], ink: str, units_per_pixel: Point) -> Spec:
    font = trace.get("textfont", {})
    size = _one_number(font.get("size", FONT_SIZE), "size")
    texts = list(map(plain_markup, _for_each(trace["text"], kept, "")))
    positions = _for_each(trace.get("textposition", "middle center"), kept, "middle center")
    dot_size = trace.get("marker", {}).get("size", _DOT_SIZE) if "markers" in trace["mode"] else 0
    gap = _TEXT_GAP + dot_size / 2
    centres = []
    for (x, y), text, position in zip(points, texts, positions, strict=True):
        vertical, horizontal = position.split()
        width, height = text_size(text, size)
        right = {"left": -1, "center": 0, "right": 1}[horizontal] * (width / 2 + gap)
        up = {"bottom": -1, "middle": 0, "top": 1}[vertical] * (height / 2 + gap)
        centres.append((x + right * units_per_pixel[0], y + up * units_per_pixel[1]))
    return style.words(centres, texts, size, list(map(colour_text, _for_each(font.get("color", ink), kept, ink))))
