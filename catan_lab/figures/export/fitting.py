"""Fitting a figure to the title, size and traces that a user has given it. Sizes are in pixels."""

import copy
from typing import Any

from catan_lab.figures.frame import (
    META_KEY,
    TITLE_HEIGHT,
    TITLE_INSET,
    TITLE_SIZE,
    FirstFrame,
    legend_height,
    text_size,
    title_settings,
)
from catan_lab.figures.style import Point, Spec

SMALLEST_PLOT = 20

_GAP_UNDER_TITLE = 6
# The settings that grow and shrink with a map, by their paths in a trace or a tag, and the least that plotly takes.
_SIZES = {
    ("line", "width"): 0,
    ("marker", "size"): 0,
    ("marker", "line", "width"): 0,
    ("textfont", "size"): 1,
    ("font", "size"): 1,
}


def spec_of(figure: Any) -> Spec:
    """A plotly figure as plain dicts. Its own `to_dict` would pack a user's arrays into bytes."""
    return {"data": [trace.to_plotly_json() for trace in figure.data], "layout": figure.layout.to_plotly_json()}


def first_frame(spec: Spec) -> FirstFrame | None:
    """How the kit laid this figure out, or None if it is not one of the kit's."""
    meta = spec["layout"].get("meta")
    return FirstFrame(**meta[META_KEY]) if isinstance(meta, dict) and META_KEY in meta else None


def legend_names(spec: Spec) -> dict[int, str]:
    """What the legend calls each trace that is in it, by the trace's index."""
    if not spec["layout"].get("showlegend", True):
        return {}
    return {
        index: trace.get("name", f"trace {index}")
        for index, trace in enumerate(spec["data"])
        if trace.get("showlegend", True) and trace.get("visible", True) is True
    }


def plot_size(layout: Spec) -> Point:
    """What the margins leave."""
    margin = layout["margin"]
    return layout["width"] - margin["l"] - margin["r"], layout["height"] - margin["t"] - margin["b"]


def fitted(spec: Spec) -> Spec:
    """A copy with room for its title and its legend. A map keeps its proportions, and its marks scale with it."""
    spec = copy.deepcopy(spec)
    layout, first = spec["layout"], first_frame(spec)
    if first is None or not {"l", "t", "r", "b"} <= set(layout.get("margin", ())):
        return spec
    margin = layout["margin"]
    layout.setdefault("width", first.plot_width + margin["l"] + margin["r"])
    layout.setdefault("height", first.plot_height + margin["t"] + margin["b"])
    _fit_title(layout, first)
    entries = [{"name": name, "showlegend": True} for name in legend_names(spec).values()]
    margin["b"] += max(0, legend_height(entries, plot_size(layout)[0]) - first.legend_height)
    width, height = plot_size(layout)
    if min(width, height) >= SMALLEST_PLOT and (width, height) != (first.plot_width, first.plot_height):
        if layout.get("legend", {}).get("y", 0) < 0:  # it is still under the plot
            layout["legend"]["y"] = -first.legend_gap / height
        if layout.get("xaxis", {}).get("visible") is False:
            _scale_drawing(spec, first)
    return spec


def _fit_title(layout: Spec, first: FirstFrame) -> None:
    """`update_layout(title="...")` drops the title's place and size, so they are set again."""
    given = layout.get("title", {})
    font = given.get("font", {})
    text = given.get("text", "")
    usual = title_settings(text, layout["width"], font.get("size", TITLE_SIZE))
    layout["title"] = usual | given | {"font": font | usual["font"]}
    if text:
        if subtitle := given.get("subtitle", {}).get("text"):
            text += f"<br>{subtitle}"
        needed = TITLE_INSET + text_size(text, usual["font"]["size"])[1] + _GAP_UNDER_TITLE
        layout["margin"]["t"] = max(layout["margin"]["t"], first.title_gap + max(TITLE_HEIGHT, round(needed)))


def _scale_drawing(spec: Spec, first: FirstFrame) -> None:
    """Centre a map or a diagram in the plot, as large as fits."""
    layout = spec["layout"]
    width, height = plot_size(layout)
    zoom = min(width / first.plot_width, height / first.plot_height)
    for axis, share in (("xaxis", zoom * first.plot_width / width), ("yaxis", zoom * first.plot_height / height)):
        spare = max(0, 1 - share) / 2
        layout[axis]["domain"] = [spare, 1 - spare]
    for mark in (*spec["data"], *layout.get("annotations", ())):
        for (*parents, key), least in _SIZES.items():
            settings = mark
            for parent in parents:
                settings = settings.get(parent, {})
            if isinstance(settings.get(key), int | float):
                settings[key] = max(least, zoom * settings[key])
