"""What the views share: one position with its history, and the shape of a view."""

import math
from collections import deque
from typing import Any, NamedTuple

from catan_lab.board.board import Board
from catan_lab.errors import RuleError
from catan_lab.figures.island import Map
from catan_lab.game.saving import is_custom
from catan_lab.rules.graph_text import as_python
from catan_lab.rules.options import GRAPH_KINDS, Rules
from catan_lab.rules.racer import Racer
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.markup import Html

_MOST_UNDOS = 200  # set by trial


class LabState:
    """The racer that all views show, the racers to undo and redo to, and the way to ask for slow answers."""

    def __init__(self, racer: Racer, answers: Answers) -> None:
        self.racer = racer
        self.ask = answers.ask
        self.past = deque[Racer](maxlen=_MOST_UNDOS)
        self.future: list[Racer] = []

    def change(self, **changes: Any) -> None:
        if (racer := self.racer.replace(**changes)) != self.racer:
            self.past.append(self.racer)
            self.racer = racer
            self.future = []

    def step(self, back: bool) -> None:
        """Undo or redo one change."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            raise RuleError(f"there is nothing to {'undo' if back else 'redo'}")
        target.append(self.racer)
        self.racer = source.pop()


class Screen(NamedTuple):
    island: Map
    targets: dict[str, str | None]  # the places that take a click; those with a label are lit
    panel: Html
    prompt: str


class Pane:
    """One view. Its `do_` methods are what its controls call; each may return something to tell the user."""

    title = ""

    def __init__(self, state: LabState) -> None:
        self.state = state

    @property
    def racer(self) -> Racer:
        return self.state.racer

    def screen(self) -> Screen:
        raise NotImplementedError

    def code(self) -> list[str]:
        """The lines that reproduce the screen."""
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


def format_turns(mean: float | None) -> str:
    """A mean for the screen. None is one that is still being worked out."""
    if mean is None:
        return "…"
    return "never" if mean == math.inf else f"{mean:.2f}"
