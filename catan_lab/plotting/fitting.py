"""What a template cannot do for an edited figure: break a long title, and scale a map's marks to a new size."""

import copy
import math
from itertools import count
from typing import NamedTuple

from catan_lab.plotting import charts, style
from catan_lab.plotting.animation import at_sliders_stop
from catan_lab.plotting.style import FONT_SIZE, TITLE_INSET, Spec

_META_KEY = "catan_lab"  # under which `layout.meta` has the UsualSize
_TITLE_SCALE = 1.4  # plotly's title is so much larger than its font
_GAP_UNDER_TITLE = 6
# The settings that grow and shrink with a map, by their paths in a trace or a tag, and the least that plotly takes.
_SIZES = {
    ("line", "width"): 0,
    ("marker", "size"): 0,
    ("marker", "line", "width"): 0,
    ("textfont", "size"): 1,
    ("font", "size"): 1,
}


class UsualSize(NamedTuple):
    """How the kit laid a figure out, in pixels. The figure carries this along."""

    width: float
    height: float
    plot_width: float  # for which a map's marks are sized
    plot_height: float
    legend_height: float


def size_note(spec: Spec) -> Spec:
    """The `meta` that tells a figure's present size as its usual one."""
    layout = spec["layout"]
    plot = charts.plot_size(layout)
    usual = UsualSize(layout["width"], layout["height"], *plot, charts.legend_height(spec["data"], plot[0]))
    return {_META_KEY: usual._asdict()}


def usual_size(spec: Spec) -> UsualSize | None:
    """None if the figure is not one of the kit's."""
    meta = spec["layout"].get("meta")
    return UsualSize(**meta[_META_KEY]) if isinstance(meta, dict) and _META_KEY in meta else None


def legend_names(spec: Spec) -> dict[int, str]:
    """What the legend calls each trace that is in it, by the trace's index."""
    if not spec["layout"].get("showlegend", True):
        return {}
    return {
        index: trace.get("name", f"trace {index}")
        for index, trace in enumerate(spec["data"])
        if trace.get("showlegend", True) and trace.get("visible", True) is True
    }


def fitted(spec: Spec, wraps_title: bool = True) -> Spec:
    """A copy with room for its title and legend, and with a map's marks to scale. A second fit changes nothing."""
    usual = usual_size(spec)
    if usual is None or not {"l", "t", "r", "b"} <= set(spec["layout"].get("margin", ())):
        return spec
    spec = copy.deepcopy(spec)
    layout = spec["layout"]
    spec["data"] = at_sliders_stop(spec)
    if layout.get("height") == usual.height:  # a larger font must not take the plot's room
        growth = round(layout["margin"]["b"] * max(0, _font_size(layout) / FONT_SIZE - 1))
        layout["height"] += growth if "scaleanchor" in layout.get("yaxis", {}) else 2 * growth
        layout["margin"]["b"] += growth
    _fit_title(layout, usual, wraps_title)
    sized = usual._asdict() | layout
    entries = [{"name": name, "showlegend": True} for name in legend_names(spec).values()]
    legend_height = max(usual.legend_height, charts.legend_height(entries, charts.plot_size(sized)[0]))
    layout["margin"]["b"] += legend_height - usual.legend_height
    width, height = charts.plot_size(sized)
    zoom = min(width / usual.plot_width if "width" in layout else math.inf, height / usual.plot_height)
    if zoom > 0 and not math.isclose(zoom, 1) and "scaleanchor" in layout.get("yaxis", {}):
        _scale_map(spec, zoom)
        usual = usual._replace(plot_width=zoom * usual.plot_width, plot_height=zoom * usual.plot_height)
    layout["meta"][_META_KEY] = usual._replace(legend_height=legend_height)._asdict()
    return spec


def _font_size(layout: Spec) -> float:
    template = layout.get("template", {}).get("layout", {})
    return float(({"size": FONT_SIZE} | template.get("font", {}) | layout.get("font", {}))["size"])


def _fit_title(layout: Spec, usual: UsualSize, wraps: bool) -> None:
    """`update_layout(title="...")` drops the title's place, and another template may not set it again."""
    title = layout["title"] = style.TITLE_PLACE | layout.get("title", {})
    if not title.get("text"):
        return
    font_size = _font_size(layout)
    size = title.get("font", {}).get("size", round(_TITLE_SCALE * font_size))
    if wraps:
        room = layout.get("width", min(usual.width, charts.NARROW_CELL * font_size)) - 2 * TITLE_INSET
        title["text"] = "<br>".join(charts.wrapped(line, room, size) for line in title["text"].split("<br>"))
    if "<br>" in title["text"] and title["pad"] == style.TITLE_PLACE["pad"]:
        title |= {"pad": title["pad"] | {"t": TITLE_INSET + title_lift(title, size)}, "automargin": False}
    text = "<br>".join(filter(None, [title["text"], title.get("subtitle", {}).get("text")]))
    needed = TITLE_INSET + charts.text_size(text, size)[1] + _GAP_UNDER_TITLE
    layout["margin"]["t"] = max(layout["margin"]["t"], round(needed))


def title_lift(title: Spec, size: float) -> int:
    """How much too high plotly draws a title of several lines: by the height of a capital."""
    return round(0.7 * size) if "<br>" in title.get("text", "") else 0


def _scale_map(spec: Spec, zoom: float) -> None:
    """Plotly sizes dots, lines and texts in pixels. The map is on the first axes, and a chart may be beside it."""
    on_map = {index for index, trace in enumerate(spec["data"]) if trace.get("xaxis", "x") == "x"}
    marks = []
    for state in (spec, *spec.get("frames", ())):
        traces = zip(state.get("traces", count()), state.get("data", ()), strict=False)
        marks += [trace for index, trace in traces if index in on_map]
    marks += [tag for tag in spec["layout"].get("annotations", ()) if tag.get("xref", "x") == "x"]
    for mark in marks:
        for (*parents, key), least in _SIZES.items():
            settings = mark
            for parent in parents:
                settings = settings.get(parent, {})
            if isinstance(settings.get(key), int | float):
                settings[key] = max(least, zoom * settings[key])
            elif isinstance(settings.get(key), list):
                settings[key] = [size and max(least, zoom * size) for size in settings[key]]
