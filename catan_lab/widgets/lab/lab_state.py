"""What the views share: one position with its history, and the shape of a view."""

from collections import deque
from typing import Any, NamedTuple

from catan_lab.board.board import Board
from catan_lab.errors import RuleError
from catan_lab.figures.island import Map
from catan_lab.game.saving import is_custom
from catan_lab.rules.racer import Racer
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.markup import Html

_UNDOS = 200


class LabState:
    def __init__(self, racer: Racer, answers: Answers) -> None:
        self.racer, self.ask = racer, answers.ask
        self.past, self.future = deque[Racer](maxlen=_UNDOS), list[Racer]()

    def change(self, **changes: Any) -> None:
        if (racer := self.racer.replace(**changes)) != self.racer:
            self.past.append(self.racer)
            self.racer, self.future = racer, []

    def step(self, back: bool) -> None:
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            raise RuleError(f"there is nothing to {'undo' if back else 'redo'}")
        target.append(self.racer)
        self.racer = source.pop()


class Screen(NamedTuple):
    island: Map
    targets: dict[str, str | None]
    panel: Html
    prompt: str


class Pane:
    """One view. Its `do_` methods are what its controls call; each may return something to tell the user."""

    title = ""

    def __init__(self, desk: LabState) -> None:
        self.desk = desk

    @property
    def racer(self) -> Racer:
        return self.desk.racer

    def screen(self) -> Screen:
        raise NotImplementedError

    def code(self) -> list[str]:
        """The lines that reproduce the screen."""
        board = self.racer.board
        parsed = f'cl.Board.parse("""\n{board}"""{", custom=True" * is_custom(board)})'
        made = "cl.Board.beginners()" if board == Board.beginners() else parsed
        racer = repr(self.racer).replace("rules=Rules(", "rules=cl.Rules(")
        return ["import catan_lab as cl", f"board = {made}", f"me = cl.{racer}"]


def turns(mean: float | None) -> str:
    return "…" if mean is None else "never" if mean == float("inf") else f"{mean:.2f}"
