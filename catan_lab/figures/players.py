"""The players' colours, which are the same in every figure."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from catan_lab.figures.style import INK

T = TypeVar("T")


class Colours(NamedTuple):
    """A player's colours."""

    fill: str  # of a piece
    line: str  # of a trail, or of a line in a chart
    ink: str  # of a number on a piece


# They differ in lightness as well as in hue.
COLOURS = {
    "red": Colours("#c1272d", "#c1272d", "#ffffff"),
    "blue": Colours("#0061a8", "#0061a8", "#ffffff"),
    "white": Colours("#ffffff", "#30343a", INK),
    "orange": Colours("#f5a623", "#c77c00", INK),
}


def colours_of(players: Sequence[str]) -> list[Colours]:
    """A player called by a colour gets it, and the others get those left. Of "Red" and "red", the first gets it."""
    owners = {name.lower(): name for name in reversed(players) if name.lower() in COLOURS}
    unclaimed = (colours for colour_name, colours in COLOURS.items() if colour_name not in owners)
    return [COLOURS[name.lower()] if name in owners.values() else next(unclaimed) for name in players]


def colours_named_in(text: str) -> Colours | None:
    """The colours that a text such as "blue, alone" names, if it names just one."""
    named = set(re.findall(r"\w+", text.lower())) & set(COLOURS)
    return COLOURS[named.pop()] if len(named) == 1 else None


def drawn_in(colours: Colours | None, subject: T) -> T:
    """Note on a racer or a forecast whose it is. That changes only how it is drawn."""
    vars(subject)["_owner_colours"] = colours  # a racer is frozen
    return subject


def owner_colours(subject: object) -> Colours | None:
    """What `drawn_in` has noted."""
    return getattr(subject, "_owner_colours", None)
