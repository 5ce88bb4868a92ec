"""Standard ipywidgets, wired so that every change goes through one function, and the HTML that they show.

A plain `str` is always escaped; only `Markup` goes in as it is.
"""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import ipywidgets
from markupsafe import Markup, escape

from catan_lab._files import decode_text
from catan_lab.errors import LimitError, ReadError

Action = Callable[..., "str | None"]  # it may give a notice for the user


def join(parts: Iterable[object]) -> Markup:
    """Parts that are None are left out."""
    return Markup().join(escape(part) for part in parts if part is not None)


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An `_` in an attribute's name stands for `-`, or at its end for nothing."""
    written = "".join(f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{written}>{join(children)}</{name}>")


def note(*children: object) -> Markup:
    """A line of help."""
    return tag("p", *children, class_="note")


def answer(*children: object) -> Markup:
    """A line that stands out."""
    return tag("p", *children, class_="answer")


def table(head: Iterable[object], rows: Iterable[Iterable[object]]) -> Markup:
    body = (tag("tr", *(tag("td", cell) for cell in cells)) for cells in rows)
    return tag("table", tag("tbody", tag("tr", *(tag("th", cell) for cell in head)), *body))


def swatch(colour: str) -> Markup:
    return tag("span", class_="swatch", style=f"background: {colour}")


def set_class(widget: Any, name: str, wanted: bool) -> None:
    if wanted:
        widget.add_class(name)
    else:
        widget.remove_class(name)


def show(widget: Any, is_shown: object) -> None:
    set_class(widget, "hidden", not is_shown)


def write(widget: Any, *parts: object) -> None:
    """Fill an HTML widget, and hide it while it is empty."""
    widget.value = str(join(parts))
    show(widget, widget.value)


def read_whole_number(what: str, text: str) -> int | None:
    """None for an empty box."""
    if not text.strip():
        return None
    try:
        return int(text)
    except ValueError:
        raise ReadError(f"{what} must be a whole number, or left empty") from None


def _only_redraw(_value: object) -> None:
    """The action of a widget that holds its value itself, for the next drawing to read."""


class Controls:
    """Makes widgets. `act(action, *arguments)` carries out what one of them asks for."""

    def __init__(self, act: Callable[..., None]) -> None:
        self.act = act
        # Layouts and styles are widgets too. Sharing them saves two thirds of the messages to the browser.
        self._layout = ipywidgets.Layout()
        self._styles: dict[type, Any] = {}

    def make(self, kind: type, look: str = "", **settings: Any) -> Any:
        """`look` has the names of classes in the style sheet."""
        if kind in self._styles:
            settings["style"] = self._styles[kind]
        widget = kind(layout=self._layout, _dom_classes=look.split(), **settings)
        if hasattr(widget, "style"):
            self._styles[kind] = widget.style
        return widget

    def row(self, *children: Any, look: str = "") -> Any:
        return self.make(ipywidgets.HBox, f"line {look}", children=children)

    def column(self, *children: Any, look: str = "") -> Any:
        return self.make(ipywidgets.VBox, f"stack {look}", children=children)

    def html(self, *parts: object, look: str = "") -> Any:
        return self.make(ipywidgets.HTML, look, value=str(join(parts)))

    def label(self, text: str) -> Any:
        return self.html(text, look="caption")

    def button(self, label: str, action: Action, *arguments: object, look: str = "") -> Any:
        button = self.make(ipywidgets.Button, look, description=label)
        button.on_click(lambda _: self.act(action, *arguments))
        return button

    def field(self, kind: type, label: str, action: Action, **settings: Any) -> Any:
        """A widget whose new value is given to `action`."""
        widget = self.make(kind, description=label, **settings)
        is_typed = kind in (ipywidgets.FloatText, ipywidgets.Text)
        widget.observe(lambda change: self.act(action, change["new"], is_typed=is_typed), "value")
        return widget

    def choice(self, label: str, options: Iterable[Any], action: Action = _only_redraw) -> Any:
        """A row of buttons, of which one is pressed. The options may be a dict, by label."""
        return self.field(ipywidgets.ToggleButtons, label, action, options=_options(options))

    def menu(self, label: str, options: Iterable[Any], action: Action = _only_redraw, **settings: Any) -> Any:
        return self.field(ipywidgets.Dropdown, label, action, options=_options(options), **settings)

    def number(self, label: str, action: Action) -> Any:
        """`action` gets a whole number. ipywidgets' `IntText` would drop the point of "1.5", and give 15."""

        def take(number: float) -> str | None:
            if not number.is_integer():
                raise ReadError(f"{number} is not a whole number; type one, such as 2")
            return action(int(number))

        return self.field(ipywidgets.FloatText, label, take, step=1)

    def text(self, label: str, action: Action, placeholder: str) -> Any:
        """Enter, or leaving the box, applies what was typed."""
        return self.field(ipywidgets.Text, label, action, placeholder=placeholder, continuous_update=False)

    def tick_box(self, label: str, action: Action) -> Any:
        return self.field(ipywidgets.Checkbox, label, action, indent=False)

    def upload(self, label: str, action: Action, limit: int) -> Any:
        """`action` gets the text of a file of up to `limit` bytes."""
        widget = self.make(ipywidgets.FileUpload, description=label, icon="")

        def take(files: Sequence[Any]) -> str | None:
            widget.value = ()  # so that the same file can come again
            (file,) = files
            if len(file.content) > limit:
                raise LimitError(f"{file.name} is over the limit of {limit:,} bytes; check that it is the right file")
            return action(decode_text(io.BytesIO(file.content), file.name))

        widget.observe(lambda change: change["new"] and self.act(take, change["new"]), "value")
        return widget


def _options(options: Iterable[Any]) -> list[tuple[str, Any]]:
    return list(options.items()) if isinstance(options, Mapping) else [(str(option), option) for option in options]


class Press(NamedTuple):
    """One button of a `ButtonRow`. It is greyed out if it has no action."""

    label: str
    action: Action | None
    look: str = ""


def one_pressed(options: Mapping[str, Any], chosen: object, choose: Action) -> list[Press]:
    """A button for each option, by its label."""
    return [Press(label, partial(choose, one), "pressed" if one == chosen else "") for label, one in options.items()]


def switch(label: str, is_on: bool, toggle: Action | None) -> Press:
    return Press(label, toggle, "pressed" if is_on else "")


class ButtonRow:
    """Buttons that change. The widgets are used again, since each new one would stay in memory."""

    _LOOKS = ("main", "pressed", "repeats")

    def __init__(self, make: Controls, label: str = "", look: str = "") -> None:
        self._make = make
        self._presses: Sequence[Press] = ()
        self._buttons: list[Any] = []
        self.widget = make.row(*([make.label(label)] if label else []), look=look)

    def show(self, presses: Sequence[Press]) -> None:
        self._presses = presses
        added = [self._make.button("", self._press, at) for at in range(len(self._buttons), len(presses))]
        self._buttons += added
        for button, press in zip(self._buttons, presses, strict=False):
            with button.hold_sync():
                button.description, button.disabled = press.label, press.action is None
                for look in self._LOOKS:
                    set_class(button, look, look in press.look.split())
                show(button, True)
        for button in self._buttons[len(presses) :]:
            show(button, False)
        self.widget.children += tuple(added)
        show(self.widget, presses)

    def _press(self, at: int) -> str | None:
        """A click may have been on its way while its button went."""
        action = self._presses[at].action if at < len(self._presses) else None
        return action() if action else None


class Confirmation:
    """Asks before something is lost. It has a row of its own, so that it never appears under the pointer."""

    def __init__(self, make: Controls) -> None:
        self._text, self._buttons = make.html(), ButtonRow(make)
        self.widget = make.column(self._text, self._buttons.widget, look="question hidden")

    def ask(self, text: str, yes: str, action: Action) -> None:
        def agree() -> str | None:
            self.drop()
            return action()

        write(self._text, text)
        self._buttons.show([Press("cancel", self.drop), Press(yes, agree)])
        show(self.widget, True)

    def drop(self) -> None:
        self._buttons.show([])
        show(self.widget, False)
