"""A figure with a user's edits, restated as a spec that svg.py draws. The defaults here are plotly's."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.figures import style
from catan_lab.figures.export.fitting import SMALLEST_PLOT, first_frame, fitted, legend_names, plot_size
from catan_lab.figures.export.markup import plain_markup
from catan_lab.figures.export.plain_marks import (
    UndrawableError,
    colour_text,
    dash_of,
    number,
    plain_marks,
    refuse_others,
)
from catan_lab.figures.frame import FONT_SIZE, tag_size
from catan_lab.figures.style import INK, PAPER, Point, Spec

_SHAPE_SETTINGS = ("type", "x0", "x1", "y0", "y1", "xref", "yref", "layer", "line", "fillcolor", "opacity")
_TAG_SETTINGS = (
    *("text", "font", "align", "bgcolor", "bordercolor", "borderpad", "borderwidth"),
    *("x", "y", "xref", "yref", "xanchor", "yanchor", "xshift", "yshift"),
    *("showarrow", "ax", "ay", "arrowcolor", "arrowhead", "arrowsize", "arrowwidth"),
)
_SIDE_OF_ANCHOR = {"left": 1, "bottom": 1, "right": -1, "top": -1}  # where a tag lies, seen from its point
_MOST_TICKS = 1000


class PlainFigure(NamedTuple):
    spec: Spec | None  # None if nothing can be drawn
    left_out: list[str]  # what cannot be drawn, and why


def plain_figure(spec: Spec) -> PlainFigure:
    """As much of a figure as can be drawn."""
    if first_frame(spec) is None:
        kinds = " and ".join(sorted({trace["type"] for trace in spec["data"]})) or "no"
        return PlainFigure(None, [f"a figure of {kinds} traces that is not one of the kit's"])
    try:
        figure = _Restatement(fitted(spec))
    except UndrawableError as cause:
        return PlainFigure(None, [f"a figure that has {cause}"])
    return PlainFigure(figure.spec(), figure.left_out)


def _plain_axis(name: str, axis: Spec) -> Spec:
    if axis.get("type", "linear") not in ("linear", "-"):
        raise UndrawableError(f"a {axis['type']} scale on its {name}")
    ends = [end for end in map(number, axis.get("range", ())) if end is not None]
    if axis.get("autorange") or len(set(ends)) != 2:
        raise UndrawableError(f"no fixed range on its {name}")
    low, high = sorted(ends)
    plain = {"showgrid": False} | axis | {"range": ends, "title": {"text": _text_of(axis.get("title", {}))}}
    if "tickvals" in axis:
        values = [not_none(number(value)) for value in axis["tickvals"]]
        labels = axis.get("ticktext", [f"{value:g}" for value in values])
        ticks = [(value, label) for value, label in zip(values, labels, strict=False) if low <= value <= high]
        plain |= {"tickvals": [value for value, _ in ticks], "ticktext": [plain_markup(label) for _, label in ticks]}
    elif (step := number(axis.get("dtick"))) and high - low > _MOST_TICKS * step:
        raise UndrawableError(f"over {_MOST_TICKS:,} ticks on its {name}")
    return plain


def _text_of(settings: Spec) -> str:
    return plain_markup(settings.get("text", ""))


class _Restatement:
    """Takes a figure's traces, shapes and annotations one by one."""

    def __init__(self, spec: Spec) -> None:
        self._source = spec
        self._layout = layout = spec["layout"]
        if not {"l", "t", "r", "b"} <= set(layout.get("margin", ())):
            raise UndrawableError("no margins")
        if layout.get("barmode") != "overlay" and sum(trace["type"] == "bar" for trace in spec["data"]) > 1:
            raise UndrawableError("stacked or grouped bars")
        if min(plot_size(layout)) < SMALLEST_PLOT:
            raise UndrawableError(f"no room for its plot in {layout['width']:g} by {layout['height']:g} pixels")
        self._axes = {key: _plain_axis(key, layout[key]) for key in layout if key.startswith(("xaxis", "yaxis"))}
        self._ink = colour_text(layout.get("font", {}).get("color", INK))
        self._traces: list[Spec] = []
        self._tags: list[Spec] = []
        self.left_out = [f"image {index}" for index in range(len(layout.get("images", ())))]
        self._legend = legend_names(spec)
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
        except UndrawableError as cause:
            self.left_out.append(f"{name}, which has {cause}")

    def spec(self) -> Spec:
        layout = self._layout
        title = layout["title"]
        lines = [_text_of(part) for part in (title, title.get("subtitle", {})) if part.get("text")]
        font = {"size": title["font"]["size"], "color": colour_text(title["font"].get("color", self._ink))}
        changes = {
            "title": {"text": "<br>".join(lines), "x": title["x"], "font": font},
            "legend": {"y": -not_none(first_frame(self._source)).legend_gap / plot_size(layout)[1]},
            "annotations": self._tags,
            "font": {"color": self._ink},
            "paper_bgcolor": colour_text(layout.get("paper_bgcolor", PAPER)),
            "plot_bgcolor": colour_text(layout.get("plot_bgcolor", PAPER)),
        }
        return {"data": self._traces, "layout": layout | self._axes | changes}

    def _panel(self, x_reference: str, y_reference: str) -> str:
        """The suffix of the pair of axes that a mark refers to, as in "x2" or "y domain". "paper" takes the first."""
        suffixes = {name.split()[0][1:] for name in (x_reference, y_reference) if name != "paper"} or {""}
        suffix = suffixes.pop()
        if suffixes or not {f"xaxis{suffix}", f"yaxis{suffix}"} <= set(self._axes):
            raise UndrawableError("axes of its own")
        return suffix

    def _units_per_pixel(self, suffix: str) -> Point:
        def along(axis: Spec, pixels: float) -> float:
            start, end = axis.get("domain", (0, 1))
            return float((axis["range"][1] - axis["range"][0]) / (pixels * (end - start)))

        width, height = plot_size(self._layout)
        return along(self._axes[f"xaxis{suffix}"], width), along(self._axes[f"yaxis{suffix}"], height)

    def _point(self, mark: Spec, suffix: str, x_key: str, y_key: str) -> Point:
        """A shape's or a tag's point in the units of the axes. It may be given as a share of the panel or the plot."""

        def along(name: str, key: str) -> float:
            value, reference = number(mark.get(key)), mark.get(f"{name}ref", name)
            axis = self._axes[f"{name}axis{suffix}"]
            if value is None:
                raise UndrawableError(f"no {key}")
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
        marks = plain_marks(trace, index, self._ink, self._units_per_pixel(suffix))
        name = self._legend.get(index)
        if marks and name is not None and marks[0].get("mode") != "text":
            marks[0] |= {"name": plain_markup(name), "showlegend": True}
        self._traces += [mark | {"xaxis": f"x{suffix}"} for mark in marks]

    def _add_shape(self, shape: Spec) -> None:
        refuse_others(shape, _SHAPE_SETTINGS)
        if (kind := shape.get("type", "rect")) not in ("line", "rect"):
            raise UndrawableError(f"the type {kind}")
        suffix = self._panel(shape.get("xref", "x"), shape.get("yref", "y"))
        (x0, y0), (x1, y1) = self._point(shape, suffix, "x0", "y0"), self._point(shape, suffix, "x1", "y1")
        corners = [(x0, y0), (x1, y1)] if kind == "line" else [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
        line = shape.get("line", {})
        mark = style.lines([corners], colour_text(line.get("color", "#444")), line.get("width", 2), dash_of(line))
        mark |= {"fillcolor": colour_text(shape.get("fillcolor", "none")), "opacity": shape.get("opacity", 1)}
        self._traces.insert(0 if shape.get("layer") == "below" else len(self._traces), mark | {"xaxis": f"x{suffix}"})

    def _add_tag(self, given: Spec) -> None:
        """An arrow is drawn as a plain line."""
        refuse_others(given, _TAG_SETTINGS)
        suffix = self._panel(given.get("xref", "x"), given.get("yref", "y"))
        x, y = self._point(given, suffix, "x", "y")
        font = given.get("font", {})
        fill, edge = (colour_text(given.get(key, "none")) for key in ("bgcolor", "bordercolor"))
        ink = colour_text(font.get("color", self._ink))
        tag = style.tag((x, y), _text_of(given), font.get("size", FONT_SIZE), fill, ink, edge)
        has_arrow = given.get("showarrow", True)
        width, height = tag_size(tag)
        right = given.get("xshift", 0) + width / 2 * _side(given, "x", has_arrow)
        up = given.get("yshift", 0) + height / 2 * _side(given, "y", has_arrow)
        x_unit, y_unit = self._units_per_pixel(suffix)
        if has_arrow:
            reach_right, reach_up = given.get("ax", -10), -given.get("ay", -30)
            # The line stops at the tag's box.
            share = 1 - min(1, width / 2 / (abs(reach_right) or 1), height / 2 / (abs(reach_up) or 1))
            end = x + share * reach_right * x_unit, y + share * reach_up * y_unit
            line = style.lines([[(x, y), end]], colour_text(given.get("arrowcolor", self._ink)), 1.5)
            self._traces.append(line | {"xaxis": f"x{suffix}"})
            right, up = right + reach_right, up + reach_up
        self._tags.append(tag | {"x": x + right * x_unit, "y": y + up * y_unit, "xref": f"x{suffix}"})


def _side(tag: Spec, name: str, has_arrow: bool) -> int:
    """1 if a tag lies to the right of its point, or above it; -1 if on the other side; 0 if it is centred there."""
    anchor = tag.get(f"{name}anchor", "auto")
    if anchor == "auto" and not has_arrow and tag.get(f"{name}ref") == "paper":
        return int(tag[name] < 1 / 3) - int(tag[name] > 2 / 3)  # it keeps to the inside of the plot
    return _SIDE_OF_ANCHOR.get(anchor, 0)
