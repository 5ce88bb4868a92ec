"""The lab's controls, as HTML. A plain `str` is always escaped; only `Html` goes in as it is."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import quote

from catan_lab.figures import svg
from catan_lab.figures.island import HALF_HEIGHT, HALF_WIDTH, Map
from catan_lab.figures.style import Spec
from catan_lab.island.places import CORNERS, SIDES, position

SCALE = 64
CHART = (296, 104)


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
    return Html(f"<{name}{written}>" + ("" if name == "input" else f"{join(children)}</{name}>"))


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
    kind = "checkbox" if isinstance(value, bool) else "number" if isinstance(value, int) else "text"
    given = {"type": kind, "checked" if kind == "checkbox" else "value": value} | more
    return tag("label", tag("span", label), tag("input", **given, **(action(do, *arguments) if do else {})))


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


def clickable(island: Map, targets: Mapping[str, str | None]) -> Html:
    """The map under its targets. One with a label is lit, and in reach of the keyboard; others only say why not."""
    for trace in island.paths + island.pieces:
        trace["showlegend"] = False
    spec, circles = island.spec(), []
    for place, label in targets.items():
        x, y = position(place)
        at = {"cx": round(4 + (x + HALF_WIDTH) * SCALE, 1), "cy": round(4 + (HALF_HEIGHT - y) * SCALE, 1)}
        size, shape = (9, "corner") if place in CORNERS else (7, "side") if place in SIDES else (19, "tile")
        lit = {"role": "button", "tabindex": 0, "aria_label": label, "class_": f"lit {shape}"} if label else {}
        circles.append(
            tag("circle", tag("title", label or place), r=size, data_place=place, **at, **lit, **action("click", place))
        )
    layer = tag("svg", *circles, width=spec["layout"]["width"], height=spec["layout"]["height"], class_="targets")
    return tag("div", picture(spec), layer, class_="map")
