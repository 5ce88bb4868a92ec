"""The replay's map and charts, as SVG that scales with the page and suits either theme."""

import base64
import colorsys
import re
from typing import Any

from catan_lab.figures import charts, svg
from catan_lab.figures.style import Point, Spec, lines

_DARKEST = 0.12  # the lightness that white takes in a dark theme; set by eye
_SAMPLE_SIZE = (27, 10)  # pixels
_FEW_MOVES = 7
_PAINT = re.compile(r'(fill|stroke|color)="(#[0-9a-f]{6})"')


def _themed(colour: str) -> str:
    """A colour as CSS. In a dark theme it keeps its hue, and is as light as it was dark."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    flipped = colorsys.hls_to_rgb(hue, 1 - (1 - _DARKEST) * lightness, saturation)
    return f"light-dark({colour}, #{bytes(round(255 * part) for part in flipped).hex()})"


def _for_either_theme(picture: str) -> str:
    return _PAINT.sub(lambda paint: f'{paint[1]}="{_themed(paint[2])}"', picture)


def _without_paper(spec: Spec) -> str:
    return svg.render(spec | {"layout": spec["layout"] | {"paper_bgcolor": "none", "plot_bgcolor": "none"}})


def backdrop(island: Spec) -> dict[str, Any]:
    """The fixed island as one image, so that a step redraws only the pieces."""
    source = "data:image/svg+xml;base64," + base64.b64encode(_without_paper(island).encode()).decode()
    return {"image": source, "width": island["layout"]["width"], "height": island["layout"]["height"]}


def move_chart(panel: charts.Panel, moves: int, size: Point) -> dict[str, Any]:
    """A chart over a game's moves. Its `plot` is the box inside the axes, as shares of the whole picture."""
    panel.x["range"] = [0, max(1, moves)]
    if moves < _FEW_MOVES:
        panel.x["dtick"] = 1  # or the ticks would fall between moves
    spec = charts.chart("", [panel], size, legend=False)
    width, height, margin = (spec["layout"][key] for key in ("width", "height", "margin"))
    plot = {
        "left": margin["l"] / width,
        "top": margin["t"] / height,
        "width": size[0] / width,
        "height": size[1] / height,
    }
    return {"svg": _for_either_theme(_without_paper(spec)), "plot": plot, "name": panel.y_title}


def line_sample(colour: str, dash: str) -> str:
    """A short piece of a chart's line, for its legend."""
    width, height = _SAMPLE_SIZE
    axis = {"range": [-1, 1]}
    layout = {"width": width, "height": height, "margin": dict.fromkeys("ltrb", 0), "xaxis": axis, "yaxis": axis}
    (mark,) = svg.marks([lines([[(-1, 0), (1, 0)]], colour, 2, dash)], layout)
    return f'<svg width="{width}" height="{height}">{_for_either_theme(mark)}</svg>'
