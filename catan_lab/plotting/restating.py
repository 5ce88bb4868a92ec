"""The plotly figure that `.plot()` gives, and how one with a user's edits is restated as a spec that svg.py draws.

A figure is first fitted to the title, size and traces that a user has given it. Then each of its traces, shapes and
annotations becomes the marks of style.py, or is named as left out. The defaults here are plotly's. Sizes are in pixels.
"""

import copy
import html
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import plotly.graph_objects as go
from plotly.colors import qualitative

from catan_lab._checks import not_none
from catan_lab._display import picture_bundle
from catan_lab.plotting import charts, style, svg
from catan_lab.plotting.charts import FONT_SIZE, META_KEY, FirstFrame, text_size
from catan_lab.plotting.style import CONFIG, DASHES, INK, PAPER, SYMBOLS, Point, Spec, escaped

# The tags that plotly knows. It shows any other as text.
_TAG = re.compile(r"<(/?)(b|strong|br|i|em|s|u|sub|sup|span|a)(?:\s[^<>]*|/)?>", re.IGNORECASE)

_SMALLEST_PLOT = 20

_GAP_UNDER_TITLE = 6
# The settings that grow and shrink with a map, by their paths in a trace or a tag, and the least that plotly takes.
_SIZES = {
    ("line", "width"): 0,
    ("marker", "size"): 0,
    ("marker", "line", "width"): 0,
    ("textfont", "size"): 1,
    ("font", "size"): 1,
}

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

_SHAPE_SETTINGS = ("type", "x0", "x1", "y0", "y1", "xref", "yref", "layer", "line", "fillcolor", "opacity")
_TAG_SETTINGS = (
    *("text", "font", "align", "bgcolor", "bordercolor", "borderpad", "borderwidth"),
    *("x", "y", "xref", "yref", "xanchor", "yanchor", "xshift", "yshift"),
    *("showarrow", "ax", "ay", "arrowcolor", "arrowhead", "arrowsize", "arrowwidth"),
)
_SIDE_OF_ANCHOR = {"left": 1, "bottom": 1, "right": -1, "top": -1}  # where a tag lies, seen from its point
_MOST_TICKS = 1000


class Figure(go.Figure):  # type: ignore[misc]
    """An ordinary figure that also leaves a picture in the notebook, for previews that run no scripts."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None, **options: Any) -> dict[str, Any]:
        # Some of plotly's renderers, such as Colab's, write HTML of their own, which must stay.
        return _preview(spec_of(self)) | self._live_bundle()

    def _live_bundle(self) -> dict[str, Any]:
        """What plotly itself would put in the notebook. Outside a notebook, that is nothing."""
        return dict(self._fitted()._repr_mimebundle_(config=CONFIG))

    def _fitted(self) -> go.Figure:
        return go.Figure(fitted(spec_of(self)))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self._repr_mimebundle_(), raw=True)

    def show(self, *args: Any, **kwargs: Any) -> None:
        """Show the figure as plotly does. With no arguments, in a notebook, this leaves a picture too."""
        if args or kwargs or not self._live_bundle():
            self._fitted().show(*args, **kwargs)
        else:
            self._ipython_display_()


def _preview(spec: Spec) -> dict[str, str]:
    plain, left_out = plain_figure(spec)
    bundle = {"text/html": ""} if plain is None else picture_bundle(svg.render(plain), svg.description(plain))
    if left_out:
        note = f"This preview leaves out {'; and '.join(left_out)}. Run the cell to see it."
        bundle["text/html"] += f"<p>{html.escape(note)}</p>"
    return bundle


def plain_markup(text: object) -> str:
    """A text with only <br>, and <b> that closes on its own line. Other styles are dropped, and their words stay."""
    source = str(text)
    pieces, is_bold, position = [], False, 0
    for found in _TAG.finditer(source):
        pieces.append(_marked_up_words(source[position : found.start()], is_bold))
        name, is_closing = found[2].lower(), bool(found[1])
        if name == "br":
            pieces.append("<br>")
        elif name in ("b", "strong"):
            is_bold = not is_closing
        position = found.end()
    return "".join([*pieces, _marked_up_words(source[position:], is_bold)])


def _marked_up_words(source: str, is_bold: bool) -> str:
    words = escaped(html.unescape(source))
    return f"<b>{words}</b>" if is_bold and words else words


def spec_of(figure: Any) -> Spec:
    """A plotly figure as plain dicts. Its own `to_dict` would pack a user's arrays into bytes."""
    return {"data": [trace.to_plotly_json() for trace in figure.data], "layout": figure.layout.to_plotly_json()}


def _first_frame(spec: Spec) -> FirstFrame | None:
    """How the kit laid this figure out, or None if it is not one of the kit's."""
    meta = spec["layout"].get("meta")
    return FirstFrame(**meta[META_KEY]) if isinstance(meta, dict) and META_KEY in meta else None


def _legend_names(spec: Spec) -> dict[int, str]:
    """What the legend calls each trace that is in it, by the trace's index."""
    if not spec["layout"].get("showlegend", True):
        return {}
    return {
        index: trace.get("name", f"trace {index}")
        for index, trace in enumerate(spec["data"])
        if trace.get("showlegend", True) and trace.get("visible", True) is True
    }


def _plot_size(layout: Spec) -> Point:
    """What the margins leave."""
    margin = layout["margin"]
    return layout["width"] - margin["l"] - margin["r"], layout["height"] - margin["t"] - margin["b"]


def fitted(spec: Spec) -> Spec:
    """A copy with room for its title and its legend. A map keeps its proportions, and its marks scale with it."""
    spec = copy.deepcopy(spec)
    layout, first = spec["layout"], _first_frame(spec)
    if first is None or not {"l", "t", "r", "b"} <= set(layout.get("margin", ())):
        return spec
    margin = layout["margin"]
    layout.setdefault("width", first.plot_width + margin["l"] + margin["r"])
    layout.setdefault("height", first.plot_height + margin["t"] + margin["b"])
    _fit_title(layout, first)
    entries = [{"name": name, "showlegend": True} for name in _legend_names(spec).values()]
    margin["b"] += max(0, charts.legend_height(entries, _plot_size(layout)[0]) - first.legend_height)
    width, height = _plot_size(layout)
    if min(width, height) >= _SMALLEST_PLOT and (width, height) != (first.plot_width, first.plot_height):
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
    usual = charts.title_settings(text, layout["width"], font.get("size", charts.TITLE_SIZE))
    layout["title"] = usual | given | {"font": font | usual["font"]}
    if text:
        if subtitle := given.get("subtitle", {}).get("text"):
            text += f"<br>{subtitle}"
        needed = charts.TITLE_INSET + text_size(text, usual["font"]["size"])[1] + _GAP_UNDER_TITLE
        layout["margin"]["t"] = max(layout["margin"]["t"], first.title_gap + max(charts.TITLE_HEIGHT, round(needed)))


def _scale_drawing(spec: Spec, first: FirstFrame) -> None:
    """Centre a map or a diagram in the plot, as large as fits."""
    layout = spec["layout"]
    width, height = _plot_size(layout)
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


class _UndrawableError(Exception):
    """Its text says what the SVG cannot draw."""


def _colour_text(colour: object) -> str:
    """A colour for an SVG attribute."""
    if not isinstance(colour, str):
        raise _UndrawableError("a colour scale")
    return html.escape(colour)


def _number(value: object) -> float | None:
    """None for a gap in the data."""
    if value is not None and not isinstance(value, Real):
        raise _UndrawableError("a value that is no number")
    return float(value) if value is not None and math.isfinite(value) else None


def _dash_of(line: Spec) -> str:
    """The nearest of the kit's dashes."""
    dash = line.get("dash", "solid").removeprefix("long")
    return str(dash) if dash in DASHES else "dash"


def _refuse_others(settings: Iterable[str], drawn: Iterable[str]) -> None:
    """Refuse a setting that would show on screen, and not in the SVG."""
    for name in sorted(set(settings) - set(drawn)):
        if not name.startswith(_UNSEEN_SETTINGS):
            raise _UndrawableError(f"the setting {name}")


def _plain_marks(trace: Spec, index: int, ink: str, units_per_pixel: Point) -> list[Spec]:
    """The marks of the figure's trace number `index`, with the one that can stand for it in a legend first."""
    if trace["type"] not in _DRAWN_SETTINGS:
        raise _UndrawableError(f"the type {trace['type']}")
    _refuse_others(trace, _DRAWN_SETTINGS[trace["type"]])
    marker, line = trace.get("marker", {}), trace.get("line", {})
    _refuse_others(marker, ("color", "size", "opacity", "line", "symbol"))
    _refuse_others(line, ("color", "width", "dash"))
    usual_colour = marker["color"] if isinstance(marker.get("color"), str) else _PALETTE[index % len(_PALETTE)]
    colour = _colour_text(line.get("color", usual_colour))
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
    xs, ys = ([_number(value) for value in trace.get(name, range(count))[:count]] for name in "xy")
    return xs, ys


def _for_each(setting: Any, kept: Sequence[int], usual: Any) -> list[Any]:
    """A setting is one value for all points, or a list with one for each."""
    if isinstance(setting, str | Real):
        return [setting] * len(kept)
    return [setting[at] if at < len(setting) else usual for at in kept]


def _one_number(setting: object, name: str) -> float:
    if not isinstance(setting, Real):
        raise _UndrawableError(f"a list for {name}")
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
        by_colour.setdefault(_colour_text(colour), []).append(point)
    groups = by_colour or {usual_colour: []}
    marks = [style.bars([x for x, _ in tops], [y for _, y in tops], colour, width) for colour, tops in groups.items()]
    return _translucent(marker, marks)


def _line(trace: Spec, colour: str, is_stroked: bool) -> Spec:
    line = trace.get("line", {})
    width = line.get("width", 2) if is_stroked else 0
    mark = style.lines([], colour, width, _dash_of(line))
    if trace.get("fill", "none") == "none":
        return mark
    if trace["fill"] != "toself":
        raise _UndrawableError(f"the fill {trace['fill']}")
    if "fillcolor" in trace:
        return mark | {"fillcolor": _colour_text(trace["fillcolor"])}
    return mark | {"fillcolor": colour, "opacity": 0.5}


def _dots(marker: Spec, points: Sequence[Point], kept: Sequence[int], usual_colour: str) -> list[Spec]:
    symbol = marker.get("symbol", "circle")
    if not isinstance(symbol, str) or symbol not in ("circle", *SYMBOLS):
        raise _UndrawableError(f"a symbol other than circle, {', '.join(SYMBOLS)}")
    fills = list(map(_colour_text, _for_each(marker.get("color", usual_colour), kept, usual_colour))) or usual_colour
    edge = marker.get("line", {})
    size, edge_width = _one_number(marker.get("size", _DOT_SIZE), "size"), _one_number(edge.get("width", 0), "width")
    return [style.dots(points, size, fills, _colour_text(edge.get("color", "#444")), edge_width, symbol)]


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
    return style.words(centres, texts, size, list(map(_colour_text, _for_each(font.get("color", ink), kept, ink))))


def plain_figure(spec: Spec) -> tuple[Spec | None, list[str]]:
    """As much of a figure as can be drawn, or None if nothing can; and what is left out, with the reasons."""
    if _first_frame(spec) is None:
        kinds = " and ".join(sorted({trace["type"] for trace in spec["data"]})) or "no"
        return None, [f"a figure of {kinds} traces that is not one of the kit's"]
    try:
        figure = _Restatement(fitted(spec))
    except _UndrawableError as cause:
        return None, [f"a figure that has {cause}"]
    return figure.spec(), figure.left_out


def _plain_axis(name: str, axis: Spec) -> Spec:
    if axis.get("type", "linear") not in ("linear", "-"):
        raise _UndrawableError(f"a {axis['type']} scale on its {name}")
    ends = [end for end in map(_number, axis.get("range", ())) if end is not None]
    if axis.get("autorange") or len(set(ends)) != 2:
        raise _UndrawableError(f"no fixed range on its {name}")
    low, high = sorted(ends)
    plain = {"showgrid": False} | axis | {"range": ends, "title": {"text": _text_of(axis.get("title", {}))}}
    if "tickvals" in axis:
        values = [not_none(_number(value)) for value in axis["tickvals"]]
        labels = axis.get("ticktext", [f"{value:g}" for value in values])
        ticks = [(value, label) for value, label in zip(values, labels, strict=False) if low <= value <= high]
        plain |= {"tickvals": [value for value, _ in ticks], "ticktext": [plain_markup(label) for _, label in ticks]}
    elif (step := _number(axis.get("dtick"))) and high - low > _MOST_TICKS * step:
        raise _UndrawableError(f"over {_MOST_TICKS:,} ticks on its {name}")
    return plain


def _text_of(settings: Spec) -> str:
    return plain_markup(settings.get("text", ""))


class _Restatement:
    """Takes a figure's traces, shapes and annotations one by one."""

    def __init__(self, spec: Spec) -> None:
        self._legend_gap = not_none(_first_frame(spec)).legend_gap
        self._layout = layout = spec["layout"]
        if not {"l", "t", "r", "b"} <= set(layout.get("margin", ())):
            raise _UndrawableError("no margins")
        if layout.get("barmode") != "overlay" and sum(trace["type"] == "bar" for trace in spec["data"]) > 1:
            raise _UndrawableError("stacked or grouped bars")
        if min(_plot_size(layout)) < _SMALLEST_PLOT:
            raise _UndrawableError(f"no room for its plot in {layout['width']:g} by {layout['height']:g} pixels")
        self._axes = {key: _plain_axis(key, layout[key]) for key in layout if key.startswith(("xaxis", "yaxis"))}
        self._ink = _colour_text(layout.get("font", {}).get("color", INK))
        self._traces: list[Spec] = []
        self._tags: list[Spec] = []
        self.left_out = [f"image {index}" for index in range(len(layout.get("images", ())))]
        self._legend = _legend_names(spec)
        for index, trace in enumerate(spec["data"]):
            self._take(f"trace {index}", trace, partial(self._add_trace, index))
        for index, shape in enumerate(layout.get("shapes", ())):
            self._take(f"shape {index}", shape, self._add_shape)
        for index, tag in enumerate(layout.get("annotations", ())):
            self._take(f"annotation {index}", tag, self._add_tag)

    def _take(self, name: str, mark: Spec, add: Callable[[Spec], None]) -> None:
        try:
            if mark.get("visible", True) is True:
                add(mark)
        except _UndrawableError as cause:
            self.left_out.append(f"{name}, which has {cause}")

    def spec(self) -> Spec:
        layout = self._layout
        title = layout["title"]
        lines = [_text_of(part) for part in (title, title.get("subtitle", {})) if part.get("text")]
        font = {"size": title["font"]["size"], "color": _colour_text(title["font"].get("color", self._ink))}
        changes = {
            "title": {"text": "<br>".join(lines), "x": title["x"], "font": font},
            "legend": {"y": -self._legend_gap / _plot_size(layout)[1]},
            "annotations": self._tags,
            "font": {"color": self._ink},
            "paper_bgcolor": _colour_text(layout.get("paper_bgcolor", PAPER)),
            "plot_bgcolor": _colour_text(layout.get("plot_bgcolor", PAPER)),
        }
        return {"data": self._traces, "layout": layout | self._axes | changes}

    def _panel(self, x_reference: str, y_reference: str) -> str:
        """The suffix of the pair of axes that a mark refers to, as in "x2" or "y domain". "paper" takes the first."""
        suffixes = {name.split()[0][1:] for name in (x_reference, y_reference) if name != "paper"} or {""}
        suffix = suffixes.pop()
        if suffixes or not {f"xaxis{suffix}", f"yaxis{suffix}"} <= set(self._axes):
            raise _UndrawableError("axes of its own")
        return suffix

    def _units_per_pixel(self, suffix: str) -> Point:
        def along(axis: Spec, pixels: float) -> float:
            start, end = axis.get("domain", (0, 1))
            return float((axis["range"][1] - axis["range"][0]) / (pixels * (end - start)))

        width, height = _plot_size(self._layout)
        return along(self._axes[f"xaxis{suffix}"], width), along(self._axes[f"yaxis{suffix}"], height)

    def _point(self, mark: Spec, suffix: str, x_key: str, y_key: str) -> Point:
        """A shape's or a tag's point in the units of the axes. It may be given as a share of the panel or the plot."""

        def along(name: str, key: str) -> float:
            value, reference = _number(mark.get(key)), mark.get(f"{name}ref", name)
            axis = self._axes[f"{name}axis{suffix}"]
            if value is None:
                raise _UndrawableError(f"no {key}")
            if reference == "paper":
                start, end = axis.get("domain", (0, 1))
                value = (value - start) / (end - start)
            elif not reference.endswith("domain"):
                return value
            low, high = axis["range"]
            return float(low + value * (high - low))

        return along("x", x_key), along("y", y_key)

    def _add_trace(self, index: int, trace: Spec) -> None:
        suffix = self._panel(trace.get("xaxis", "x"), trace.get("yaxis", "y"))
        marks = _plain_marks(trace, index, self._ink, self._units_per_pixel(suffix))
        name = self._legend.get(index)
        if marks and name is not None and marks[0].get("mode") != "text":
            marks[0] |= {"name": plain_markup(name), "showlegend": True}
        self._traces += [mark | {"xaxis": f"x{suffix}"} for mark in marks]

    def _add_shape(self, shape: Spec) -> None:
        _refuse_others(shape, _SHAPE_SETTINGS)
        if (kind := shape.get("type", "rect")) not in ("line", "rect"):
            raise _UndrawableError(f"the type {kind}")
        suffix = self._panel(shape.get("xref", "x"), shape.get("yref", "y"))
        (x0, y0), (x1, y1) = self._point(shape, suffix, "x0", "y0"), self._point(shape, suffix, "x1", "y1")
        corners = [(x0, y0), (x1, y1)] if kind == "line" else [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
        line = shape.get("line", {})
        mark = style.lines([corners], _colour_text(line.get("color", "#444")), line.get("width", 2), _dash_of(line))
        mark |= {"fillcolor": _colour_text(shape.get("fillcolor", "none")), "opacity": shape.get("opacity", 1)}
        self._traces.insert(0 if shape.get("layer") == "below" else len(self._traces), mark | {"xaxis": f"x{suffix}"})

    def _add_tag(self, given: Spec) -> None:
        """An arrow is drawn as a plain line."""
        _refuse_others(given, _TAG_SETTINGS)
        suffix = self._panel(given.get("xref", "x"), given.get("yref", "y"))
        x, y = self._point(given, suffix, "x", "y")
        font = given.get("font", {})
        fill, edge = (_colour_text(given.get(key, "none")) for key in ("bgcolor", "bordercolor"))
        ink = _colour_text(font.get("color", self._ink))
        tag = style.tag((x, y), _text_of(given), font.get("size", FONT_SIZE), fill, ink, edge)
        has_arrow = given.get("showarrow", True)
        width, height = charts.tag_size(tag)
        right = given.get("xshift", 0) + width / 2 * _side(given, "x", has_arrow)
        up = given.get("yshift", 0) + height / 2 * _side(given, "y", has_arrow)
        x_unit, y_unit = self._units_per_pixel(suffix)
        if has_arrow:
            reach_right, reach_up = given.get("ax", -10), -given.get("ay", -30)
            # The line stops at the tag's box.
            share = 1 - min(1, width / 2 / (abs(reach_right) or 1), height / 2 / (abs(reach_up) or 1))
            end = x + share * reach_right * x_unit, y + share * reach_up * y_unit
            line = style.lines([[(x, y), end]], _colour_text(given.get("arrowcolor", self._ink)), 1.5)
            self._traces.append(line | {"xaxis": f"x{suffix}"})
            right, up = right + reach_right, up + reach_up
        self._tags.append(tag | {"x": x + right * x_unit, "y": y + up * y_unit, "xref": f"x{suffix}"})


def _side(tag: Spec, name: str, has_arrow: bool) -> int:
    """1 if a tag lies to the right of its point, or above it; -1 if on the other side; 0 if it is centred there."""
    anchor = tag.get(f"{name}anchor", "auto")
    if anchor == "auto" and not has_arrow and tag.get(f"{name}ref") == "paper":
        return int(tag[name] < 1 / 3) - int(tag[name] > 2 / 3)  # it keeps to the inside of the plot
    return _SIDE_OF_ANCHOR.get(anchor, 0)
