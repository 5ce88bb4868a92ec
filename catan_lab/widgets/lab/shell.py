"""The lab's widget: the tabs, the notice, and the way from a click to the next screen."""

from __future__ import annotations

import threading
from typing import Any

import anywidget
import traitlets

from catan_lab.board.board import Board
from catan_lab.errors import CatanError, ReadError, flag, one_of, quote
from catan_lab.figures import svg
from catan_lab.figures.island import Map
from catan_lab.forecast.routes import Route
from catan_lab.game.game import Game
from catan_lab.rules.racer import Racer
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.board_pane import BoardPane
from catan_lab.widgets.lab.desk import Desk, Pane, Screen
from catan_lab.widgets.lab.ring_pane import RingPane
from catan_lab.widgets.lab.route_pane import RoutePane
from catan_lab.widgets.lab.table_pane import TablePane
from catan_lab.widgets.script import asset

_EXAMPLE: Any = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "roads": ["A2-B2", "C2-D1"]}


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, CatanError) else f"a fault in Catan Lab itself: {error!r}"


class Lab(anywidget.AnyWidget):
    """What `lab` returns. Its properties tell what is on screen."""

    _esm, _css = asset("lab.js"), asset("lab.css")
    _html = traitlets.Unicode().tag(sync=True)

    def __init__(self, racer: Racer, game: Game | None, view: str, alone: bool) -> None:
        super().__init__()
        self._turn = threading.RLock()
        self._answers = Answers(self._turn, self._draw)
        self._desk = desk = Desk(racer, self._answers)
        self._routes, self._ring, self._table = RoutePane(desk), RingPane(desk), TablePane(desk)
        panes = {"board": BoardPane(desk), "routes": self._routes, "regatta": self._ring, "table": self._table}
        self._view = one_of("view", view, panes)
        self._panes: dict[str, Pane] = {view: panes[view]} if alone else panes
        self._notice, self._refused, self._coding, self._heard = "", False, False, 0
        if game:
            self._table.take_over(game)
        self._draw()
        self.on_msg(lambda _widget, message, _buffers: self._act(*message))

    def _act(self, view: str, do: str, *arguments: Any) -> None:
        with self._turn:
            self._notice, self._refused, self._heard = "", False, self._heard + 1
            try:
                if do == "view":
                    self._view = one_of("view", arguments[0], self._panes)
                elif do == "code":
                    self._coding = not self._coding
                elif view == self._view:  # else it was meant for a screen that has gone
                    self._notice = getattr(self._panes[view], f"do_{do}")(*arguments) or ""
            except Exception as error:
                self._notice, self._refused = _message(error), True
            self._draw()

    def _draw(self) -> None:
        with self._turn:
            self._answers.begin()
            try:
                screen = self._panes[self._view].screen()
                code = self.code if self._coding else None
            except Exception as error:
                screen, code = Screen(Map(self.board, True, m.SCALE), {}, m.Html(), ""), None
                self._answers.faults.append(error)
            busy, self._island = self._answers.end(), screen.island
            fault = next(map(_message, self._answers.faults), "")
            wrong = self._refused if self._notice else bool(fault)
            tabs = m.choice("", {pane.title: name for name, pane in self._panes.items()}, self._view, "view")
            sign = m.tag("span", "working …" if busy else "", class_="busy", role="status")
            header = m.tag(
                "div", tabs, m.row(sign, m.button("show the code", "code", pressed=self._coding)), class_="spread head"
            )
            notice = m.tag(
                "div", self._notice or fault or screen.prompt, class_="notice" + " wrong" * wrong, role="alert"
            )
            side = m.tag("pre", code, tabindex=0, aria_label="the code") if code else screen.panel
            body = (
                header,
                m.tag("div", m.clickable(screen.island, screen.targets), notice),
                m.tag("div", side, class_="panel"),
            )
            state = {"data_view": self._view, "data_heard": self._heard, "aria_busy": str(busy).lower()}
            self._html = m.tag("div", *body, class_="screen", **state)

    def wait(self) -> None:
        """Return once every answer on screen has filled in."""
        while thread := self._answers.thread:
            thread.join(0.1)

    @property
    def view(self) -> str:
        return self._view

    @property
    def racer(self) -> Racer:
        return self._desk.racer

    @property
    def board(self) -> Board:
        return self.racer.board

    @property
    def routes(self) -> dict[str, Route]:
        """Those of the route explorer that are known, by name."""
        with self._turn:
            asked = self._answers._asked
            self._answers.begin()  # a look from Python sets no work going
            try:
                return self._routes.routes()
            finally:
                self._answers._asked = asked

    @property
    def buoy(self) -> str:
        return self._ring.start

    @property
    def tolls_paid(self) -> int:
        return self._ring.tolls

    @property
    def game(self) -> Game | None:
        """A copy of the game at the table."""
        moment = self._table.moment
        return moment.copy() if moment else None

    @property
    def code(self) -> str:
        """The lines that reproduce the open view."""
        return "\n".join(self._panes[self._view].code())

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return bundle | {"text/plain": repr(self), "image/svg+xml": svg.render(self._island.spec())}, metadata

    def __repr__(self) -> str:
        return f"<Lab, at the view {self._view!r}>"


def lab(subject: Board | Racer | Game | None = None, *, view: str | None = None, alone: bool = False) -> Lab:
    """Four views of one position: "board", "routes", "regatta" and "table". `alone` shows only the one given.

    It opens on a board, a racer, or a game or replay to take over; by default on an example.
    """
    found = subject.game if isinstance(subject, anywidget.AnyWidget) and hasattr(subject, "move") else subject
    game = found if isinstance(found, Game) else None
    if game:
        racer, usual = game.racer(game.to_move or game.players[0]), "table"
    elif isinstance(found, Racer):
        racer, usual = found, "routes"
    elif found is None or isinstance(found, Board):
        racer, usual = Racer(found) if found else Racer(Board.beginners(), **_EXAMPLE), "board"
    else:
        raise ReadError(f"the lab opens on a board, a racer, a game or a replay, not {quote(subject)}")
    return Lab(racer, game, view or usual, flag("alone", alone))
