"""What the views share: one position with its history, and the shape of a view."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from catan_lab.board.board import Board
from catan_lab.board.race_graphs import as_python
from catan_lab.board.racer import Racer
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.game.saving import is_custom
from catan_lab.plotting.island import Map
from catan_lab.plotting.style import Spec
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.position import Position
from catan_lab.widgets.parts.clickable_map import Targets
from catan_lab.widgets.parts.controls import Action, Controls

if TYPE_CHECKING:
    from catan_lab.widgets.lab.table.match import Moment

T = TypeVar("T")

CHART_SIZE = (330, 130)  # pixels of the plot itself; its width then follows the panel's
NO_PIECES = "You have no settlement yet, so no cards come in. Place one under Board and pieces."
_MOST_UNDOS = 200  # set by trial


class History(Generic[T]):
    """A value, and those to undo and redo to."""

    def __init__(self, now: T) -> None:
        self.now = now
        self.past = deque[T](maxlen=_MOST_UNDOS)
        self.future: list[T] = []

    def change(self, value: T) -> None:
        if value != self.now:
            self.past.append(self.now)
            self.now = value
            self.future = []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now = self.future.pop()


class LabState:
    """The position that all views show, and what a view may ask of the lab."""

    def __init__(
        self,
        position: Position,
        answers: Answers,
        download: Callable[[str, str], None],
        open_table: Callable[[Moment], None] | None,
    ) -> None:
        self.positions = History(position)
        self.safe_position = self.position  # as it was last given, downloaded or uploaded
        self.from_table: Position | None = None  # as it was last taken from the game at the table
        self.ask = answers.ask
        self.download = download  # takes a file's name and text
        self.open_table = open_table  # None if the lab has no table

    @property
    def position(self) -> Position:
        return self.positions.now

    def change_racer(self, **changes: Any) -> None:
        self.positions.change(self.position.with_racer(**changes))


class Screen(NamedTuple):
    """What a view wants shown, besides its own panel."""

    island: Map
    targets: Targets
    prompt: str
    chart: Spec | None = None
    on_chart_click: Action | None = None  # gets the number of the dot


class View:
    """One of the lab's tabs. Its widgets are built only when it is first opened."""

    title = ""

    def __init__(self, state: LabState) -> None:
        self.state = state

    @property
    def racer(self) -> Racer:
        return self.state.position.racer

    def build(self, make: Controls) -> Any:
        """The panel beside the map."""
        raise NotImplementedError

    def build_under_map(self, make: Controls) -> Any:
        """A widget for under the map, or None."""
        return None

    def draw(self) -> Screen:
        """Set the panel's widgets from the state."""
        raise NotImplementedError

    def click(self, place: str) -> str | None:
        """Answer a click on the map."""
        raise NotImplementedError

    def code(self) -> list[str]:
        """The lines that print every number on screen."""
        board = self.racer.board
        if board == Board.beginners():
            made = "cl.Board.beginners()"
        else:
            custom = ", custom=True" if is_custom(board) else ""
            made = f'cl.Board.parse("""\n{board}"""{custom})'
        racer = repr(self.racer).replace("rules=Rules(", "rules=cl.Rules(")
        lines, rules = ["import catan_lab as cl", f"board = {made}"], self.racer.rules
        for kind in GRAPH_KINDS:
            if (given := getattr(rules, kind.option)) is not None:
                lines += as_python(kind, kind.edges_on(board, rules), kind.usual_edges(board, Rules()))
                racer = racer.replace(f"{kind.option}={given!r}", f"{kind.option}={kind.option}")
        return [*lines, f"me = cl.{racer}"]


def has_no_income(racer: Racer) -> bool:
    return not racer.settlements and not racer.cities


def format_turns(mean: float | None) -> str:
    """A mean for the screen. None is one that is still being worked out."""
    if mean is None:
        return "…"
    return "never" if mean == math.inf else f"{mean:.2f}"


def turns_saved(without: float | None, with_it: float | None) -> float | None:
    """None until both means are known."""
    if without is None or with_it is None:
        return None
    return 0.0 if with_it >= without else without - with_it
