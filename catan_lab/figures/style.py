"""The kit's look, and the marks that its figures are made of.

A figure is a `Spec`: plotly's own JSON as plain dicts, so that it can be built, and drawn as SVG, without loading
plotly. Every figure brings its own paper and ink, and so reads the same in light and dark themes.
"""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any

Spec = dict[str, Any]
Point = tuple[float, float]

PAPER, INK, FAINT, GRID = "#fbf9f4", "#22272e", "#5d6570", "#e3dfd5"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Told apart with any kind of colour blindness; after Okabe and Ito, and Tol.
SERIES = ("#0061a8", "#d55e00", "#00876c", "#aa4499", "#b8860b", "#56b4e9", "#332288", "#882255", "#555555")
DASHES = ("solid", "dash", "dot", "dashdot")
CONFIG = {"displayModeBar": False}


def plain(text: object) -> str:
    """A user's text, safe from being read as markup or as a formula."""
    return html.escape(re.sub(r"[\x00-\x1f]", " ", str(text)), quote=False).replace("$", "&#36;")


def faded(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))}, {opacity})"


def _scatter(paths: Iterable[Sequence[Point]], mode: str, **rest: Any) -> Spec:
    points = [point for path in paths for point in (*path, None)][:-1]
    x, y = ([point and round(float(point[axis]), 5) for point in points] for axis in (0, 1))
    hover = "text" if "hovertext" in rest else "skip"
    return {"type": "scatter", "x": x, "y": y, "mode": mode, "hoverinfo": hover, "showlegend": "name" in rest} | rest


def lines(paths: Iterable[Sequence[Point]], colour: str, width: float, dash: str = "solid", **rest: Any) -> Spec:
    return _scatter(paths, "lines", line={"color": colour, "width": width, "dash": dash}, **rest)


def shapes(outlines: Iterable[Sequence[Point]], fill: str, edge: str, width: float, **rest: Any) -> Spec:
    return lines(([*path, path[0]] for path in outlines), edge, width, fill="toself", fillcolor=fill, **rest)


def dots(points: Sequence[Point], size: float, fill: str | list[str], edge: str, width: float = 1, **rest: Any) -> Spec:
    marker = {"size": size, "color": fill, "opacity": 1, "line": {"color": edge, "width": width}}
    return _scatter([points], "markers", marker=marker, **rest)


def words(points: Sequence[Point], texts: Iterable[str], size: float, colour: str | list[str] = INK) -> Spec:
    return _scatter([points], "text", text=list(texts), textfont={"size": size, "color": colour})


def bars(x: Iterable[float], y: Iterable[float], colour: str, width: float = 0.8, **rest: Any) -> Spec:
    sizes = {"x": list(map(float, x)), "y": list(map(float, y)), "width": width}
    return {"type": "bar", "marker": {"color": colour}, "showlegend": "name" in rest, "hoverinfo": "x+y"} | sizes | rest


def tag(at: Point, text: str, size: float, fill: str = PAPER, ink: str = INK, edge: str = INK) -> Spec:
    """A label on a plate of its own."""
    plate = {"bgcolor": fill, "bordercolor": edge, "borderpad": 1, "showarrow": False}
    return {"x": round(at[0], 4), "y": round(at[1], 4), "text": text, "font": {"size": size, "color": ink}} | plate


def text_width(text: str, size: float) -> float:
    """About how many pixels the longest line takes."""
    bare = html.unescape(re.sub("</?b>", "", text))
    return size * max(sum(0.56 if ord(letter) < 0x2E80 else 1 for letter in line) for line in bare.split("<br>"))


def legend_places(traces: Iterable[Spec], width: float) -> list[tuple[Spec, float, int]]:
    """Each named trace with its offset and row in a legend that wraps."""
    named = [trace for trace in traces if trace.get("showlegend")]
    sizes = [text_width(trace["name"], 12) + 50 for trace in named]
    if sum(sizes) <= width:
        return [(trace, sum(sizes[:at]), 0) for at, trace in enumerate(named)]
    columns = max(1, int(width // max(sizes)))
    return [(trace, at % columns * max(sizes), at // columns) for at, trace in enumerate(named)]


def sheet(traces: list[Spec], title: str, inner: Point, margin: tuple[int, int, int, int], **layout: Any) -> Spec:
    """A whole figure: a plot of `inner` pixels in margins (left, top, right, bottom), with a title and a legend."""
    left, top, right, bottom = margin
    rows = max((row + 1 for _, _, row in legend_places(traces, inner[0])), default=0)
    top += 34 * bool(title)
    below = bottom + 20 * rows + 12 * bool(rows)
    width, height = round(inner[0] + left + right), round(inner[1] + top + below)
    size = min(15, (width - 24) / max(1, text_width(title, 1)))
    heading = {"text": title, "x": 12 / width, "y": 1 - 12 / height, "yanchor": "top", "font": {"size": size}}
    legend = {"orientation": "h", "x": 0, "y": -bottom / inner[1], "yanchor": "top", "traceorder": "normal"}
    frame = {
        "width": width,
        "height": height,
        "margin": {"l": left, "t": top, "r": right, "b": below, "autoexpand": False},
        "title": heading,
        "legend": legend | {"font": {"size": 12}},
        "showlegend": bool(rows),
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "font": {"family": FONT, "color": INK, "size": 12},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "font": {"color": INK}},
        "barmode": "overlay",
    }
    return {"data": traces, "layout": frame | layout}
