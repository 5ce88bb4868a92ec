"""The lab's widget: the tabs, the notice, and the way from a click to the next screen."""

from __future__ import annotations

from typing import Any

import anywidget

from catan_lab.board.board import Board
from catan_lab.checks import check_bool, check_choice
from catan_lab.errors import ReadError, quote
from catan_lab.figures import svg
from catan_lab.figures.island import Map
from catan_lab.game.game import Game
from catan_lab.races.rally.routes import Route
from catan_lab.rules.racer import Racer, example_racer
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.board_pane import BoardPane
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen
from catan_lab.widgets.lab.ring_pane import RingPane
from catan_lab.widgets.lab.route_pane import RoutePane
from catan_lab.widgets.lab.surface import Surface, message
from catan_lab.widgets.lab.table_pane import TablePane


class Lab(Surface):
    """What `lab` returns. Its properties tell what is on screen."""

    _noun = "lab"

    def __init__(self, racer: Racer, game: Game | None, view: str, alone: bool) -> None:
        super().__init__()
        self._answers = Answers(self._turn, self._draw)
        self._desk = desk = LabState(racer, self._answers)
        self._routes, self._ring, self._table = RoutePane(desk), RingPane(desk), TablePane(desk)
        panes = {"board": BoardPane(desk), "routes": self._routes, "regatta": self._ring, "table": self._table}
        self._view = check_choice("view", view, panes)
        self._panes: dict[str, Pane] = {view: panes[view]} if alone else panes
        self._coding = False
        if game:
            self._table.take_over(game)
        self._draw()

    def _handle(self, view: str, do: str, *arguments: Any) -> str | None:
        if do == "view":
            self._view = check_choice("view", arguments[0], self._panes)
        elif do == "code":
            self._coding = not self._coding
        elif view == self._view:  # else it was meant for a screen that has gone
            told: str | None = getattr(self._panes[view], f"do_{do}")(*arguments)
            return told
        return None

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
            fault = next(map(message, self._answers.faults), "")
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
            self._show(*body, class_="screen", data_view=self._view, aria_busy=str(busy).lower())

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

    def _still(self) -> str:
        return svg.render(self._island.spec())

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
        racer, usual = Racer(found) if found else example_racer(), "board"
    else:
        raise ReadError(f"the lab opens on a board, a racer, a game or a replay, not {quote(subject)}")
    return Lab(racer, game, usual if view is None else view, check_bool("alone", alone))
