"""The page of the rules' options."""

import re
from functools import partial
from typing import Any

from catan_lab.board.rules import GRAPH_KINDS, PLAIN_OPTIONS, Rules
from catan_lab.widgets.lab.board.page import Page
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.controls import Controls, read_whole_number

_MOST_DIGITS = 8  # a longer number in a list stays text, which the rules refuse


def help_of(option: str) -> str:
    """The option's paragraph in the docstring of `Rules`, so that it is stated once."""
    found = re.search(rf"^( *){option} : .*\n((?:\1 +\S.*\n)+)", Rules.__doc__ or "", re.MULTILINE)
    return " ".join(found[2].replace("`", "").split()) if found else ""


class RulesPage(Page):
    prompt = "Enter applies what you have typed. Write a list with spaces, as in E1 E2 E3."

    def __init__(self, state: LabState, make: Controls) -> None:
        super().__init__(state)
        self._fields = {name: self._field(make, name) for name in PLAIN_OPTIONS}
        cells = [
            cell for name, field in self._fields.items() for cell in (field, make.html(markup.note(help_of(name))))
        ]
        self.widget = make.row(*cells, look="options")

    def _field(self, make: Controls, name: str) -> Any:
        label, usual = name.replace("_", " "), getattr(Rules(), name)
        if name == "discount":
            return make.menu(label, ("touching", "crossing"), partial(self._set, name))
        if isinstance(usual, bool):
            return make.tick_box(label, partial(self._set, name))
        return make.text(label, partial(self._set_typed, name), placeholder="usual")

    def _set(self, name: str, value: object) -> None:
        self.state.change_racer(rules=self.racer.rules.replace(**{name: value}))

    def _set_typed(self, name: str, text: str) -> None:
        """An empty box brings back the usual value."""
        usual = getattr(Rules(), name)
        if not text.strip():
            self._set(name, usual)
        elif isinstance(usual, tuple):
            words = re.findall(r"[^\s,;]+", text)
            self._set(name, [int(word) if word.isdecimal() and len(word) <= _MOST_DIGITS else word for word in words])
        else:
            self._set(name, read_whole_number(name.replace("_", " "), text))

    def draw(self) -> None:
        rules = self.racer.rules
        replaced = [name for kind in GRAPH_KINDS if getattr(rules, kind.option) is not None for name in kind.replaces]
        for name, field in self._fields.items():
            field.value = _shown(getattr(rules, name))
            field.disabled = name in replaced


def _shown(value: object) -> bool | str:
    if isinstance(value, bool):
        return value
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
