"""The shape of a page of the Board view, and the boxes for cards that two pages share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from catan_lab.board.racer import Racer
from catan_lab.board.resources import UNKNOWN
from catan_lab.plotting.island import COLOURS
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.clickable_map import Targets
from catan_lab.widgets.parts.controls import Controls


class Page:
    """It is made when it is first opened, and puts its controls in `widget`."""

    prompt = ""
    widget: Any

    def __init__(self, state: LabState) -> None:
        self.state = state

    @property
    def racer(self) -> Racer:
        return self.state.position.racer

    def draw(self) -> None:
        """Set the controls from the state."""
        raise NotImplementedError

    def targets(self) -> Targets:
        return {}

    def click(self, place: str) -> str | None:
        """Only the `targets` take clicks."""
        return None


def card_heading(kind: str) -> markup.Html:
    if kind == UNKNOWN:
        return markup.join(["unknown"])
    return markup.join([markup.swatch(COLOURS[kind][0]) if kind in COLOURS else None, kind])


class CardBoxes:
    """A number box for each kind of card, in a row for each pile. `change` takes the pile, the kind and the count."""

    def __init__(
        self, make: Controls, piles: Sequence[str], kinds: Sequence[str], change: Callable[[str, str, int], None]
    ) -> None:
        self._boxes: dict[tuple[str, str], Any] = {}
        names = [make.html(card_heading(kind), look="caption") for kind in kinds]
        headings = make.row(make.label(""), *names, look="cards")
        self.rows = {}
        for pile in piles:
            for kind in kinds:
                name = "unknown cards" if kind == UNKNOWN else kind
                self._boxes[pile, kind] = make.number(f"{name} in the {pile}", partial(change, pile, kind))
            self.rows[pile] = make.row(make.label(pile), *(self._boxes[pile, kind] for kind in kinds), look="cards")
        self.widget = make.column(headings, *self.rows.values(), look="close")

    def draw(self, piles: Mapping[str, Mapping[str, int]]) -> None:
        for (pile, kind), box in self._boxes.items():
            box.value = piles[pile].get(kind, 0)
