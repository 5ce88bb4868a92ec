"""The lab's controls, as HTML. A plain `str` is always escaped; only `Html` goes in as it is."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import quote

from catan_lab.figures import svg
from catan_lab.figures.island import HALF_HEIGHT, HALF_WIDTH, Map
from catan_lab.figures.style import Spec
from catan_lab.island.places import CORNERS, SIDES, position

# Sizes in pixels, set by trial.
SCALE = 64  # of one unit of the map
CHART_WIDTH = 296
CHART = (CHART_WIDTH, 104)
_MAP_MARGIN = 4
_TARGET_RADIUS = {"corner": 9, "side": 7, "tile": 19}


class Html(str):
    """Markup that is safe."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts if part is not None))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An attribute that is None or False is left out, and `_` in its name stands for `-`."""
    given = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(
        f' {key}="{escape(str(value))}"' for key, value in given.items() if value is not None and value is not False
    )
    if name == "input":  # it has no closing tag
        return Html(f"<{name}{written}>")
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def action(do: str, *arguments: object) -> dict[str, str]:
    """What makes an element call the view's `do_` method, with its value last if it has one."""
    return {"data_do": json.dumps([do, *arguments])}


def button(label: object, do: str, *arguments: object, pressed: bool | None = None, **more: object) -> Html:
    return tag(
        "button",
        label,
        aria_pressed=None if pressed is None else str(pressed).lower(),
        **action(do, *arguments),
        **more,
    )


def row(*children: object) -> Html:
    return tag("div", *children, class_="row")


def note(*children: object) -> Html:
    return tag("p", *children, class_="note")


def choice(
    label: str, options: Mapping[str, object] | Iterable[object], chosen: object, do: str, *arguments: object
) -> Html:
    """A labelled row of buttons, of which one is pressed."""
    named = options if isinstance(options, Mapping) else {str(option): option for option in options}
    buttons = (button(name, do, *arguments, value, pressed=value == chosen) for name, value in named.items())
    return tag(
        "div",
        tag("span", label, class_="label") if label else None,
        *buttons,
        class_="row",
        role="group",
        aria_label=label or do,
    )


def field(label: str, value: object, do: str | None, *arguments: object, **more: object) -> Html:
    """A labelled input, of the kind that suits its value."""
    given: dict[str, object]
    if isinstance(value, bool):
        given = {"type": "checkbox", "checked": value}
    else:
        given = {"type": "number" if isinstance(value, int) else "text", "value": value}
    given |= more
    if do:
        given |= action(do, *arguments)
    return tag("label", tag("span", label), tag("input", **given))


def menu(label: str, options: Iterable[object], chosen: object, do: str, *arguments: object) -> Html:
    entries = (tag("option", option, selected=option == chosen) for option in options)
    return tag("label", tag("span", label), tag("select", *entries, **action(do, *arguments)))


def table(head: Iterable[object], rows: Iterable[Iterable[object]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in cells)) for cells in rows)
    return tag("table", tag("tbody", tag("tr", *(tag("th", cell) for cell in head)), *body))


def swatch(colour: str, text: object = "", ink: str = "") -> Html:
    return tag("span", text, class_="swatch", style=f"background: {colour}; color: {ink}")


def download(name: str, text: str) -> Html:
    return tag("a", "download", href=f"data:text/plain;charset=utf-8,{quote(text)}", download=name, class_="button")


def picture(spec: Spec) -> Html:
    return Html(svg.render(spec))


def _shape_of(place: str) -> str:
    if place in CORNERS:
        return "corner"
    return "side" if place in SIDES else "tile"


def _target(place: str, label: str | None) -> Html:
    x, y = position(place)
    shape = _shape_of(place)
    attributes: dict[str, object] = {
        "r": _TARGET_RADIUS[shape],
        "data_place": place,
        "cx": round(_MAP_MARGIN + (x + HALF_WIDTH) * SCALE, 1),
        "cy": round(_MAP_MARGIN + (HALF_HEIGHT - y) * SCALE, 1),
    }
    if label:
        attributes |= {"role": "button", "tabindex": 0, "aria_label": label, "class_": f"lit {shape}"}
    return tag("circle", tag("title", label or place), **attributes, **action("click", place))


def clickable(island: Map, targets: Mapping[str, str | None]) -> Html:
    """The map under its targets. One with a label is lit, and in reach of the keyboard; others only say why not."""
    for trace in island.paths + island.pieces:
        trace["showlegend"] = False
    spec = island.spec()
    circles = [_target(place, label) for place, label in targets.items()]
    layer = tag("svg", *circles, width=spec["layout"]["width"], height=spec["layout"]["height"], class_="targets")
    return tag("div", picture(spec), layer, class_="map")
