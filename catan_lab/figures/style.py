"""The kit's look, and the marks that its figures are made of.

A figure is a `Spec`: plotly's own JSON as plain dicts, so that it can be built, and drawn as SVG, without loading
plotly. Every figure brings its own paper and ink, and so reads the same in light and dark themes.

All sizes, offsets and colours in this folder were set by eye, unless a comment names their source.
"""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

Spec = dict[str, Any]
Point = tuple[float, float]

PAPER = "#fbf9f4"
INK = "#22272e"
FAINT = "#5d6570"
GRID = "#e3dfd5"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Told apart with any kind of colour blindness; after Okabe and Ito, and Tol.
SERIES = ("#0061a8", "#d55e00", "#00876c", "#aa4499", "#b8860b", "#56b4e9", "#332288", "#882255", "#555555")
DASHES = ("solid", "dash", "dot", "dashdot")
CONFIG = {"displayModeBar": False}

# Decimals kept of a coordinate: far finer than a pixel, and short in a saved notebook.
_POINT_DECIMALS = 5
_TAG_DECIMALS = 4


def escaped(text: object) -> str:
    """A user's text, safe from being read as markup or as a formula."""
    return html.escape(re.sub(r"[\x00-\x1f]", " ", str(text)), quote=False).replace("$", "&#36;")


def faded(colour: str, opacity: float) -> str:
    """A colour such as "#0061a8", made partly transparent."""
    red, green, blue = bytes.fromhex(colour[1:7])
    return f"rgba({red}, {green}, {blue}, {opacity})"


def _scatter(paths: Iterable[Sequence[Point]], mode: str, **rest: Any) -> Spec:
    """One trace for all the paths. `rest` holds plotly's own settings; a `name` puts the trace in the legend."""
    xs: list[float | None] = []
    ys: list[float | None] = []
    for index, path in enumerate(paths):
        if index > 0:  # plotly lifts the pen at a None
            xs.append(None)
            ys.append(None)
        for x, y in path:
            xs.append(round(float(x), _POINT_DECIMALS))
            ys.append(round(float(y), _POINT_DECIMALS))
    hover = "text" if "hovertext" in rest else "skip"
    return {"type": "scatter", "x": xs, "y": ys, "mode": mode, "hoverinfo": hover, "showlegend": "name" in rest} | rest


def strokes_of(trace: Spec) -> list[list[Point]]:
    """A trace's paths or outlines."""
    runs = groupby(zip(trace["x"], trace["y"], strict=True), key=lambda point: None in point)
    return [list(points) for is_gap, points in runs if not is_gap]


def lines(paths: Iterable[Sequence[Point]], colour: str, width: float, dash: str = "solid", **rest: Any) -> Spec:
    """A line along each path."""
    return _scatter(paths, "lines", line={"color": colour, "width": width, "dash": dash}, **rest)


def shapes(outlines: Iterable[Sequence[Point]], fill: str, edge: str, width: float, **rest: Any) -> Spec:
    """Filled polygons, with an edge of `width` pixels."""
    closed = ([*outline, outline[0]] for outline in outlines)
    return lines(closed, edge, width, fill="toself", fillcolor=fill, **rest)


def dots(
    points: Sequence[Point],
    size: float,
    fill: str | list[str],
    edge: str,
    width: float = 1,
    symbol: str = "circle",
    **rest: Any,
) -> Spec:
    """Discs `size` pixels across, in one colour or in one each. `symbol` may name another shape, from icons.py."""
    marker = {"size": size, "color": fill, "opacity": 1, "symbol": symbol, "line": {"color": edge, "width": width}}
    return _scatter([points], "markers", marker=marker, **rest)


def words(points: Sequence[Point], texts: Iterable[str], size: float, colour: str | list[str] = INK) -> Spec:
    """A text centred on each point. It may hold <b> and <br>, so a user's text goes through `escaped` first."""
    return _scatter([points], "text", text=list(texts), textfont={"size": size, "color": colour})


def bars(x: Iterable[float], y: Iterable[float], colour: str, width: float = 0.8, **rest: Any) -> Spec:
    """Upright bars. `width` is in the units of the x axis."""
    return {
        "type": "bar",
        "marker": {"color": colour},
        "showlegend": "name" in rest,
        "hoverinfo": "x+y",
        "x": list(map(float, x)),
        "y": list(map(float, y)),
        "width": width,
        **rest,
    }


def tag(at: Point, text: str, size: float, fill: str = PAPER, ink: str = INK, edge: str = INK) -> Spec:
    """A label in a small box. It is one of plotly's annotations, and not a trace."""
    return {
        "x": round(at[0], _TAG_DECIMALS),
        "y": round(at[1], _TAG_DECIMALS),
        "text": text,
        "font": {"size": size, "color": ink},
        "bgcolor": fill,
        "bordercolor": edge,
        "borderpad": 1,
        "showarrow": False,
    }
