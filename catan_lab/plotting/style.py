"""The kit's look: its colours and pictograms, and the marks that its figures are made of.

A figure is a `Spec`: plotly's own JSON as plain dicts, so that it can be built, and drawn as SVG, without loading
plotly. Its paper, ink and font are left to a template. Its marks cannot be, so they must show on light and dark paper.

The sizes and offsets in this folder trade legibility against overlap, and change no result.
tests/plotting/test_labels.py checks that the labels on maps stay clear of each other.
"""

import html
import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from catan_lab._display import Spec as Spec
from catan_lab.board.racer import colour_names

Point = tuple[float, float]
Outline = list[Point]

PAPER = "#fbf9f4"
INK = "#22272e"
FAINT = "#5d6570"
GRID = "#e3dfd5"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
FONT_SIZE = 12
TITLE_INSET = 12  # from the figure's top and sides
# Told apart with any kind of colour blindness; after Okabe and Ito, and Tol.
SERIES = ("#0061a8", "#d55e00", "#00876c", "#aa4499", "#b8860b", "#56b4e9", "#332288", "#882255", "#555555")
STUDY_COLOUR = SERIES[6]  # for many players together, and so no one player's
DASHES = ("solid", "dash", "dot", "dashdot")
CONFIG = {"displayModeBar": False}

# Decimals kept of a coordinate: far finer than a pixel, and short in a saved notebook.
_POINT_DECIMALS = 5
_TAG_DECIMALS = 4
# Luminances. A colour under the first is lost on dark paper. At the second, its contrast is over 3 to 1 on any paper.
_TOO_DARK, _LIGHT_ENOUGH = 0.11, 0.17


# At the top left, with as much room as its font and its lines need.
TITLE_PLACE = {"x": 0, "y": 1, "yanchor": "top", "pad": {"l": TITLE_INSET, "t": TITLE_INSET}, "automargin": True}


def _template(paper: str, ink: str, faint: str, grid: str, series: Sequence[str]) -> Spec:
    """It sets one size of font, from which plotly works out those of the titles, the ticks and the legend."""
    axis = {"gridcolor": grid, "linecolor": faint, "zeroline": False, "automargin": True, "title": {"standoff": 6}}
    layout = {
        "paper_bgcolor": paper,
        "plot_bgcolor": paper,
        "colorway": list(series),
        "font": {"family": FONT, "color": ink, "size": FONT_SIZE},
        "title": TITLE_PLACE,
        "xaxis": axis | {"showline": True},
        "yaxis": axis,
        "shapedefaults": {"line": {"color": ink}},
        "annotationdefaults": {"arrowcolor": ink},
        "hoverlabel": {"bgcolor": paper, "font": {"color": ink}},
    }
    return {"layout": layout}


_SERIES_ON_DARK = ("#56b4e9", "#f0883e", "#2fbf9b", "#e07bcd", "#e0b33c", "#a5d8f5", "#9d8df1", "#e8799f", "#b0b0b0")
TEMPLATES = {
    "catan_lab": _template(PAPER, INK, FAINT, GRID, SERIES),
    "catan_lab_dark": _template("#1c1f24", "#e4e6ea", "#a4abb5", "#3a3f47", _SERIES_ON_DARK),
}


class Colours(NamedTuple):
    """A player's colours."""

    fill: str  # of a piece
    line: str  # of a trail, or of a line in a chart
    ink: str  # of a number on a piece


# They differ in lightness as well as in hue.
COLOURS = {
    "red": Colours("#c1272d", "#c1272d", "#ffffff"),
    "blue": Colours("#0061a8", "#0061a8", "#ffffff"),
    "white": Colours("#ffffff", "#30343a", "#000000"),
    "orange": Colours("#f5a623", "#c77c00", "#000000"),
}


def escaped(text: object) -> str:
    """A user's text, safe from being read as markup or as a formula."""
    return html.escape(re.sub(r"[\x00-\x1f]", " ", str(text)), quote=False).replace("$", "&#36;")


def faded(colour: str, opacity: float) -> str:
    """A colour such as "#0061a8", made partly transparent."""
    red, green, blue = bytes.fromhex(colour[1:7])
    return f"rgba({red}, {green}, {blue}, {opacity})"


def _luminance(channels: bytes) -> float:
    red, green, blue = ((channel / 255) ** 2.2 for channel in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@cache
def _lightened(colour: str) -> str:
    """A colour, which may be `faded`, mixed with white if it is too dark."""
    if found := re.fullmatch(r"rgba\((\d+), (\d+), (\d+), (.+)\)", colour):
        return faded(_lightened(f"#{bytes(map(int, found.groups()[:3])).hex()}"), float(found[4]))
    if not re.fullmatch("#[0-9a-f]{6}", colour) or _luminance(channels := bytes.fromhex(colour[1:])) > _TOO_DARK:
        return colour
    while _luminance(channels) < _LIGHT_ENOUGH:
        channels = bytes(channel + (255 - channel) // 50 for channel in channels)
    return f"#{channels.hex()}"


def lightened(settings: Any) -> Any:
    """A colour, a list of them, or a line's or a marker's settings, with none too dark for dark paper."""
    if isinstance(settings, dict):
        return settings | {key: lightened(settings[key]) for key in ("color", "line") if key in settings}
    if isinstance(settings, list):
        return list(map(lightened, settings))
    return _lightened(settings) if isinstance(settings, str) else settings


def on_any_paper(trace: Spec) -> Spec:
    """A trace that lies on the bare paper, made to suit any template. A text on a dot keeps its colour and size."""
    changes: Spec = {key: lightened(trace[key]) for key in ("line", "marker", "fillcolor") if key in trace}
    font = trace.get("textfont", {})
    if font and font.get("color") not in (PAPER, *(colours.ink for colours in COLOURS.values())):
        is_usual = {"color": font.get("color") in (INK, FAINT), "size": font.get("size", FONT_SIZE) <= FONT_SIZE}
        changes["textfont"] = lightened({key: value for key, value in font.items() if not is_usual.get(key)})
    return trace | changes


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
    """Discs `size` pixels across, in one colour or in one each. `symbol` may name another shape, from `SYMBOLS`."""
    marker = {"size": size, "color": fill, "opacity": 1, "symbol": symbol, "line": {"color": edge, "width": width}}
    return _scatter([points], "markers", marker=marker, **rest)


def words(points: Sequence[Point], texts: Iterable[str], size: float, colour: str | list[str] | None = INK) -> Spec:
    """A text centred on each point. It may hold <b> and <br>, so a user's text goes through `escaped` first.

    With no colour, it takes the template's.
    """
    font = {"size": size} if colour is None else {"size": size, "color": colour}
    return _scatter([points], "text", text=list(texts), textfont=font)


def bars(x: Iterable[float], y: Iterable[float], colour: str, width: float = 0.8, **rest: Any) -> Spec:
    """Upright bars. `width` is in the units of the x axis."""
    data = {"type": "bar", "x": list(map(float, x)), "y": list(map(float, y)), "width": width}
    return data | {"marker": {"color": colour}, "showlegend": "name" in rest, "hoverinfo": "x+y"} | rest


def tag(at: Point, text: str, size: float, fill: str = PAPER, ink: str = INK, edge: str = INK) -> Spec:
    """A label in a small box. It is one of plotly's annotations, and not a trace."""
    spot = {"x": round(at[0], _TAG_DECIMALS), "y": round(at[1], _TAG_DECIMALS), "showarrow": False}
    box = {"bgcolor": fill, "bordercolor": edge, "borderpad": 1}
    return spot | box | {"text": text, "font": {"size": size, "color": ink}}


def colours_of(players: Sequence[str]) -> list[Colours]:
    """Each player's colours."""
    return [COLOURS[colour] for colour in colour_names(players)]


def colours_named_in(text: str) -> Colours | None:
    """The colours that a text such as "blue, alone" names, if it names just one."""
    named = set(re.findall(r"\w+", text.lower())) & set(COLOURS)
    return COLOURS[named.pop()] if len(named) == 1 else None


def _outline(numbers: str) -> Outline:
    """A polygon from a text of its coordinates: "x y x y ..."."""
    values = list(map(float, numbers.split()))
    return list(zip(values[::2], values[1::2], strict=True))


def circle(centre: Point, radius: float, corners: int, turn: float = 0) -> Outline:
    """A regular polygon, whose first corner lies `turn` radians anticlockwise from the east."""
    angles = (turn + math.tau * n / corners for n in range(corners))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def _box(left: float, low: float, width: float, height: float) -> Outline:
    """An upright rectangle, from its lower left corner."""
    return [(left, low), (left + width, low), (left + width, low + height), (left, low + height)]


def _fleece() -> Outline:
    """A sheep's body: an oval with seven bumps."""
    angles = [math.tau * n / 28 for n in range(28)]
    radii = [0.9 + 0.14 * abs(math.sin(3.5 * angle)) for angle in angles]
    return [(r * math.cos(a) - 0.1, 0.15 + 0.66 * r * math.sin(a)) for a, r in zip(angles, radii, strict=True)]


def _ear() -> list[Outline]:
    """An ear of grain: three pairs of seeds, one at the tip, and the stalk."""
    seed = _outline("0.08 0 0.52 0.1 0.68 0.52 0.22 0.42")
    seeds = [[(side * x, y + rise) for x, y in seed] for side in (-1, 1) for rise in (-0.75, -0.3, 0.15)]
    return [*seeds, _outline("0 0.45 0.2 0.75 0 1.1 -0.2 0.75"), _box(-0.05, -1.05, 0.1, 1.4)]


# Pictograms as outlines, about two units across and centred on the origin.
ICONS = {
    "wood": [_outline("0 1.1 .55 .25 .3 .25 .85 -.6 .15 -.6 .15 -1 -.15 -1 -.15 -.6 -.85 -.6 -.3 .25 -.55 .25")],
    "brick": [_box(-1.05, -0.8, 0.98, 0.6), _box(0.07, -0.8, 0.98, 0.6), _box(-0.5, -0.05, 1, 0.6)],
    "wool": [_fleece(), circle((1.05, 0.45), 0.32, 8), _box(-0.6, -0.9, 0.18, 0.45), _box(0.25, -0.9, 0.18, 0.45)],
    "grain": _ear(),
    "ore": [_outline("-1.2 -.8 -.3 .9 .2 -.05 .55 .4 1.2 -.8")],
    "desert": [_outline("-1.3 -.8 -.8 -.3 -.35 -.15 .15 -.5 .6 -.35 1.3 -.8"), circle((0.45, 0.45), 0.36, 12)],
    "settle": [_outline("-.8 -.85 .8 -.85 .8 .3 0 1.05 -.8 .3")],
    "city": [_outline("-1.25 -.95 1.25 -.95 1.25 .3 .1 .3 .1 .75 -.57 1.4 -1.25 .75")],
    "arrow": [_outline("1 0 -.8 .85 -.4 0 -.8 -.85")],
    "flag": [_outline("-.6 -1 -.6 1 .9 .5 -.42 0 -.42 -1")],
    "robber": [_outline("-.7 -1 .7 -1 .5 -.1 .25 .2 .45 .5 .35 .88 0 1.05 -.35 .88 -.45 .5 -.25 .2 -.5 -.1")],
    "car": [
        _outline(
            "-1.3 -.45 -1.3 .15 -.85 .25 -.55 .75 .4 .75 .8 .25 1.3 .1 1.3 -.45 1 -.45 .9 -.75 .55 -.75 .45 -.45 "
            "-.45 -.45 -.55 -.75 -.9 -.75 -1 -.45"
        )
    ],
    "ship": [_outline("-1.2 -.3 -.8 -.9 .8 -.9 1.2 -.3 .9 -.3 .9 -.15 0 1.25 -.8 -.15 -.8 -.3")],
}

# Markers besides the circle, by plotly's names for them, and about as large as plotly draws them at a radius of 1.
SYMBOLS = {
    "square": _box(-1, -1, 2, 2),
    "diamond": circle((0, 0), 1.3, 4),
    "triangle-up": _outline("-1.15 -.5 1.15 -.5 0 1"),
    "triangle-down": _outline("-1.15 .5 1.15 .5 0 -1"),
    "x": _outline("0 .55 .55 1.1 1.1 .55 .55 0 1.1 -.55 .55 -1.1 0 -.55 -.55 -1.1 -1.1 -.55 -.55 0 -1.1 .55 -.55 1.1"),
    "star": _outline("0 1.4 .31 .43 1.33 .43 .51 -.17 .82 -1.13 0 -.53 -.82 -1.13 -.51 -.17 -1.33 .43 -.31 .43"),
}


def placed(icon: str, points: Iterable[Point], size: float, angle: float = 0) -> list[Sequence[Point]]:
    """An icon's outlines at each of these points, scaled by `size` and turned anticlockwise by `angle` radians."""
    cos = size * math.cos(angle)
    sin = size * math.sin(angle)
    outlines: list[Sequence[Point]] = []
    for x, y in points:
        for outline in ICONS[icon]:
            outlines.append([(x + right * cos - up * sin, y + right * sin + up * cos) for right, up in outline])
    return outlines
