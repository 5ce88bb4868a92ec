"""How a figure with a user's edits is restated as a spec that svg.py draws, and what that leaves out.

Each trace, shape and annotation becomes the marks of style.py. Only the settings that are listed here are drawn, so any
other is named as left out. The defaults here are plotly's. Sizes are in pixels.
"""

import html
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

from catan_lab._checks import not_none
from catan_lab.plotting import charts, style, svg
from catan_lab.plotting.fitting import fitted, legend_names, title_lift, usual_size
from catan_lab.plotting.style import DASHES, FONT_SIZE, INK, PAPER, SERIES, SYMBOLS, Point, Spec, escaped

# The tags that plotly knows. It shows any other as text.
_TAG = re.compile(r"<(/?)(b|strong|br|i|em|s|u|sub|sup|span|a)(?:\s[^<>]*|/)?>", re.IGNORECASE)

_SMALLEST_PLOT = 20
_FEWEST_POINTS_WITHOUT_DOTS = 20
_DOT_SIZE = 6
_TEXT_GAP = 4  # pixels between a dot and a text beside it
_SIDE_OF_ANCHOR = {"left": 1, "bottom": 1, "right": -1, "top": -1}  # where a tag lies, seen from its point
_MOST_TICKS = 1000

# The settings that are drawn, for each part of a figure.
_TRACE = "type x y xaxis yaxis opacity showlegend marker.color marker.opacity"
_LINE = "line.color line.width line.dash"
_AXIS = "type visible range autorange domain anchor title.text showgrid tickvals ticktext dtick tickformat"
_DRAWN = {
    "layout": """width height margin.l margin.t margin.r margin.b paper_bgcolor plot_bgcolor font.color showlegend
        barmode title.text title.subtitle.text title.x title.pad.t title.automargin
        title.font.size title.font.color""",
    "xaxis": _AXIS,
    "yaxis": f"{_AXIS} side scaleanchor",
    "scatter": f"""{_TRACE} {_LINE} mode fill fillcolor text textposition textfont.size textfont.color
        marker.size marker.symbol marker.line.color marker.line.width""",
    "bar": f"{_TRACE} width",
    "shape": f"{_LINE} type x0 x1 y0 y1 xref yref layer fillcolor opacity",
    "annotation": """text font.size font.color bgcolor bordercolor x y xref yref xanchor yanchor xshift yshift
        showarrow ax ay arrowcolor""",
}
# These are drawn only with the value that the kit gives them.
_AXIS_AS_GIVEN = {"zeroline": False, "title": {"standoff": 6}, "constrain": "domain"}
_AS_GIVEN: dict[str, Spec] = {
    "layout": {"title": style.TITLE_PLACE, "legend": charts.LEGEND},
    "xaxis": _AXIS_AS_GIVEN | {"showline": True, "constraintoward": "left"},
    "yaxis": _AXIS_AS_GIVEN | {"showline": False},
    "annotation": {"borderpad": 1},
}
# A still picture has no use for settings that start so. It has no controls either, and shows their present stop.
_UNSEEN = (
    *("hover", "name", "meta", "customdata", "uid", "ids", "visible", "legendgroup", "uirevision", "autosize"),
    *("automargin", "fixedrange", "dragmode", "clickmode", "modebar", "spike", "showspikes", "sliders", "updatemenus"),
)
# Without these a mark is only plainer, so a figure is saved even where there is no Chrome.
_ROUGHLY = {
    "annotation": "align borderpad borderwidth arrowhead arrowsize arrowwidth",
    "bar": "marker.line.color marker.line.width",
    "scatter": "cliponaxis",
}


class Restated(NamedTuple):
    """As much of a figure as svg.py can draw."""

    spec: Spec | None  # None if nothing can be drawn
    left_out: list[str]
    simplified: list[str]  # what is drawn, but more plainly than by plotly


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


def _settings(part: Spec, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting's path, such as "marker.line.width", and its value."""
    for key, value in part.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _undrawn(part: Spec, kind: str) -> list[str]:
    """The settings that would show on screen, and not in the SVG."""
    drawn, given = _DRAWN[kind].split(), dict(_settings(_AS_GIVEN.get(kind, {})))
    others = (path for path, value in _settings(part) if path not in given or value != given[path])
    return [path for path in others if path not in drawn and not path.startswith(_UNSEEN)]


def _styled_texts(part: Spec) -> Iterator[str]:
    """The styles in a part's texts and dashes that the SVG lacks."""
    for path, value in _settings(part):
        if path.endswith("dash") and value not in DASHES:
            yield f"the dash {value}"
        elif path.endswith(("text", "name")) and not path.startswith("hover"):
            tags = {found[2].lower() for found in _TAG.finditer(str(value))} - {"b", "strong", "br"}
            yield from (f"the text style <{tag}>" for tag in sorted(tags))


def _plain_marks(trace: Spec, index: int, ink: str, units_per_pixel: Point) -> list[Spec]:
    """The marks of the figure's trace number `index`, with the one that can stand for it in a legend first."""
    marker, line = trace.get("marker", {}), trace.get("line", {})
    usual_colour = marker["color"] if isinstance(marker.get("color"), str) else SERIES[index % len(SERIES)]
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
    spacing = min((right - left for left, right in pairwise(sorted({x for x, _ in points}))), default=1)
    width = _one_number(trace.get("width", 0.8 * spacing), "width")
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
    gap = _TEXT_GAP + _one_number(dot_size, "size") / 2
    spots = []
    for (x, y), position in zip(points, positions, strict=True):
        vertical, horizontal = position.split()
        right = {"left": -1, "center": 0, "right": 1}[horizontal] * gap
        up = {"bottom": -1, "middle": 0, "top": 1}[vertical] * gap
        spots.append((x + right * units_per_pixel[0], y + up * units_per_pixel[1]))
    colours = list(map(_colour_text, _for_each(font.get("color", ink), kept, ink)))
    return style.words(spots, texts, size, colours) | {"textposition": positions}


def plain_figure(spec: Spec) -> Restated:
    """The figure in the marks of style.py, at its usual width unless it has another."""
    if (usual := usual_size(spec)) is None:
        kinds = " and ".join(sorted({trace["type"] for trace in spec["data"]})) or "no"
        return Restated(None, [f"a figure of {kinds} traces that is not one of the kit's"], [])
    try:
        if not {"l", "t", "r", "b"} <= set(spec["layout"].get("margin", ())):
            raise _UndrawableError("no margins")
        size = {"width": usual.width, "height": usual.height}
        figure = _Restatement(fitted(spec | {"layout": size | spec["layout"]}, wraps_title=False))
    except _UndrawableError as cause:
        return Restated(None, [f"a figure that has {cause}"], [])
    return Restated(figure.spec(), figure.left_out, list(dict.fromkeys(figure.simplified)))


def _plain_axis(name: str, axis: Spec) -> Spec:
    if axis.get("type", "linear") not in ("linear", "-"):
        raise _UndrawableError(f"a {axis['type']} scale on its {name}")
    ends = [end for end in map(_number, axis.get("range", ())) if end is not None]
    if axis.get("autorange") or len(set(ends)) != 2:
        raise _UndrawableError(f"no fixed range on its {name}")
    if "ticktext" not in axis and axis.get("tickformat", ".0%") not in (".0%", charts.PERCENT["tickformat"]):
        raise _UndrawableError(f"the tick format {axis['tickformat']} on its {name}")
    low, high = sorted(ends)
    plain = {"showgrid": False} | axis | {"range": ends, "title": {"text": _text_of(axis.get("title", {}))}}
    if "tickvals" in axis:
        values = [not_none(_number(value)) for value in axis["tickvals"]]
        numbers = [f"{100 * value:g}%" if "tickformat" in axis else f"{value:g}" for value in values]
        labels = axis.get("ticktext", numbers)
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
        self._layout = layout = spec["layout"]
        if layout.get("barmode") != "overlay" and sum(trace["type"] == "bar" for trace in spec["data"]) > 1:
            raise _UndrawableError("stacked or grouped bars")
        if min(charts.plot_size(layout)) < _SMALLEST_PLOT:
            raise _UndrawableError(f"no room for its plot in {layout['width']:g} by {layout['height']:g} pixels")
        self._axes = {key: _plain_axis(key, layout[key]) for key in layout if key.startswith(("xaxis", "yaxis"))}
        self._ink = _colour_text(layout.get("font", {}).get("color", INK))
        self._traces: list[Spec] = []
        self._tags: list[Spec] = []
        self.left_out = [f"image {index}" for index in range(len(layout.get("images", ())))]
        self.simplified: list[str] = []
        self._check_layout()
        self._legend = legend_names(spec)
        for index, trace in enumerate(spec["data"]):
            self._take(f"trace {index}", trace["type"], trace, partial(self._add_trace, index))
        for index, shape in enumerate(layout.get("shapes", ())):
            self._take(f"shape {index}", "shape", shape, self._add_shape)
        for index, tag in enumerate(layout.get("annotations", ())):
            self._take(f"annotation {index}", "annotation", tag, self._add_tag)

    def _check_layout(self) -> None:
        apart = ("template", "shapes", "annotations", "images", *self._axes)
        rest = {key: value for key, value in self._layout.items() if key not in apart}
        paths = _undrawn(rest, "layout")
        self.simplified += _styled_texts(rest)
        for name in self._axes:
            paths += [f"{name}.{path}" for path in _undrawn(self._layout[name], name[: len("xaxis")])]
            self.simplified += _styled_texts(self._layout[name])
            if self._axes[name].get("visible", True) != self._axes.get(f"x{name[1:]}", {}).get("visible", True):
                paths.append(f"{name}.visible")  # a pair of axes is drawn or hidden together
        self.left_out += [f"the setting {path}" for path in paths]
        if self._layout.get("template") != style.TEMPLATES["catan_lab"]:
            self.left_out.append("the template")

    def _take(self, name: str, kind: str, mark: Spec, add: Callable[[Spec], None]) -> None:
        if mark.get("visible", True) is False:
            return
        try:
            if kind not in _DRAWN:
                raise _UndrawableError(f"the type {kind}")
            if mark.get("visible", True) is True:
                add(mark)
        except _UndrawableError as cause:
            self.left_out.append(f"{name}, which has {cause}")
            return
        self.simplified += _styled_texts(mark)
        for path in _undrawn(mark, kind):
            is_rough = path in _ROUGHLY.get(kind, "").split()
            (self.simplified if is_rough else self.left_out).append(f"the setting {path} of {name}")

    def spec(self) -> Spec:
        layout = self._layout
        title = layout["title"]
        lines = [_text_of(part) for part in (title, title.get("subtitle", {})) if part.get("text")]
        font = title.get("font", {})
        font = font | {"color": _colour_text(font.get("color", self._ink))}
        top = title["pad"].get("t", 0) - title_lift(title, font.get("size", charts.TITLE_SIZE))
        changes = {
            "title": {"text": "<br>".join(lines), "x": title["x"], "pad": {"t": top}, "font": font},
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
        x_axis, y_axis = svg.axes_of(self._layout | self._axes, suffix)
        x_unit, y_unit = (math.copysign(1 / axis.scale(), axis.high - axis.low) for axis in (x_axis, y_axis))
        return x_unit, y_unit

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
        if (kind := shape.get("type", "rect")) not in ("line", "rect"):
            raise _UndrawableError(f"the type {kind}")
        suffix = self._panel(shape.get("xref", "x"), shape.get("yref", "y"))
        (x0, y0), (x1, y1) = self._point(shape, suffix, "x0", "y0"), self._point(shape, suffix, "x1", "y1")
        corners = [(x0, y0), (x1, y1)] if kind == "line" else [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
        line = shape.get("line", {})
        mark = style.lines([corners], _colour_text(line.get("color", INK)), line.get("width", 2), _dash_of(line))
        mark |= {"fillcolor": _colour_text(shape.get("fillcolor", "none")), "opacity": shape.get("opacity", 1)}
        self._traces.insert(0 if shape.get("layer") == "below" else len(self._traces), mark | {"xaxis": f"x{suffix}"})

    def _add_tag(self, given: Spec) -> None:
        """An arrow is drawn as a plain line."""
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
            self.simplified.append("the head of an arrow")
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
