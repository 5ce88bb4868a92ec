"""The HTML of texts and tables. A plain `str` is always escaped; only `Html` goes in as it is."""

from collections.abc import Iterable
from html import escape


class Html(str):
    """Markup that is safe."""


def join(parts: Iterable[object]) -> Html:
    """Parts that are None are left out."""
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts if part is not None))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An `_` in an attribute's name stands for `-`, or at its end for nothing."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def note(*children: object) -> Html:
    """A line of help."""
    return tag("p", *children, class_="note")


def answer(*children: object) -> Html:
    """A line that stands out."""
    return tag("p", *children, class_="answer")


def table(head: Iterable[object], rows: Iterable[Iterable[object]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in cells)) for cells in rows)
    return tag("table", tag("tbody", tag("tr", *(tag("th", cell) for cell in head)), *body))


def swatch(colour: str) -> Html:
    return tag("span", class_="swatch", style=f"background: {colour}")
