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
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.answers import Answers
from catan_lab.widgets.lab.board_pane import BoardPane
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen
from catan_lab.widgets.lab.ring_pane import RingPane
from catan_lab.widgets.lab.route_pane import RoutePane
from catan_lab.widgets.lab.surface import Surface, error_message
from catan_lab.widgets.lab.table_pane import TablePane


class Lab(Surface):
    """The lab's widget, from `lab`. Its attributes bring what is on screen back into Python.

    Attributes
    ----------
    view : str
        The open view.
    board : Board
        The board.
    racer : Racer
        The position.
    routes : dict of str to Route
        The Rally's routes, by name.
    buoy : str
        The ship's start.
    tolls_paid : int
        How far the ship has come.
    game : Game or None
        The game at the table.
    code : str
        The lines that reproduce the open view.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.lab().racer.settlements
    ('A1-A2-B2', 'C1-C2-D1')
    """

    _noun = "lab"

    def __init__(self, racer: Racer, game: Game | None, view: str, alone: bool) -> None:
        super().__init__()
        self._answers = Answers(self._lock, self._draw)
        self._state = LabState(racer, self._answers)
        self._routes = RoutePane(self._state)
        self._ring = RingPane(self._state)
        self._table = TablePane(self._state)
        panes = {"board": BoardPane(self._state), "routes": self._routes, "regatta": self._ring, "table": self._table}
        self._view = check_choice("view", view, panes)
        self._panes: dict[str, Pane] = {view: panes[view]} if alone else panes
        self._showing_code = False
        if game:
            self._table.take_over(game)
        self._draw()

    def _handle(self, view: str, do: str, *arguments: Any) -> str | None:
        if do == "view":
            self._view = check_choice("view", arguments[0], self._panes)
        elif do == "code":
            self._showing_code = not self._showing_code
        elif view == self._view:  # else it was meant for a screen that has gone
            reply: str | None = getattr(self._panes[view], f"do_{do}")(*arguments)
            return reply
        return None

    def _draw(self) -> None:
        with self._lock:
            self._answers.begin()
            try:
                screen = self._panes[self._view].screen()
                code = self.code if self._showing_code else None
            except Exception as error:
                screen = Screen(Map(self.board, True, markup.SCALE), {}, markup.Html(), "")
                code = None
                self._answers.faults.append(error)
            busy = self._answers.end()
            self._island = screen.island
            panel = markup.tag("pre", code, tabindex=0, aria_label="the code") if code else screen.panel
            self._show(
                self._header(busy),
                markup.tag("div", markup.clickable(screen.island, screen.targets), self._notice_line(screen.prompt)),
                markup.tag("div", panel, class_="panel"),
                class_="screen",
                data_view=self._view,
                aria_busy=str(busy).lower(),
            )

    def _header(self, busy: bool) -> markup.Html:
        tabs = markup.choice("", {pane.title: name for name, pane in self._panes.items()}, self._view, "view")
        sign = markup.tag("span", "working …" if busy else "", class_="busy", role="status")
        code_button = markup.button("show the code", "code", pressed=self._showing_code)
        return markup.tag("div", tabs, markup.row(sign, code_button), class_="spread head")

    def _notice_line(self, prompt: str) -> markup.Html:
        """The answer to the last click, or else what went wrong with the screen, or else what to do next."""
        if self._notice:
            text, is_error = self._notice, self._refused
        elif self._answers.faults:
            text, is_error = error_message(self._answers.faults[0]), True
        else:
            text, is_error = prompt, False
        return markup.tag("div", text, class_="notice wrong" if is_error else "notice", role="alert")

    def wait(self) -> None:
        """Return once every answer on screen has filled in.

        Examples
        --------
        >>> import catan_lab as cl
        >>> opened = cl.lab(view="board")
        >>> opened.wait()
        """
        while thread := self._answers.thread:
            thread.join(0.1)

    @property
    def view(self) -> str:
        """The open view: "board", "routes", "regatta" or "table"."""
        return self._view

    @property
    def racer(self) -> Racer:
        """The position on screen, with all that you have clicked into it."""
        return self._state.racer

    @property
    def board(self) -> Board:
        """The board on screen."""
        return self.racer.board

    @property
    def routes(self) -> dict[str, Route]:
        """The routes of the view "routes" that are known so far, by name: "cheapest", "quickest", "yours", "pin 1"."""
        with self._lock, self._answers.only_known():
            return {name: route for name, route in self._routes.routes().items() if route}

    @property
    def buoy(self) -> str:
        """Where the ship starts in the view "regatta"."""
        return self._ring.start

    @property
    def tolls_paid(self) -> int:
        """How many tolls the ship has paid in the view "regatta"."""
        return self._ring.tolls_paid

    @property
    def game(self) -> Game | None:
        """A copy of the game at the table, or None before there is one."""
        moment = self._table.moment
        return moment.copy() if moment else None

    @property
    def code(self) -> str:
        """The lines of Python that reproduce the open view."""
        return "\n".join(self._panes[self._view].code())

    def _still(self) -> str:
        return svg.render(self._island.spec())

    def __repr__(self) -> str:
        return f"<Lab, at the view {self._view!r}>"


def lab(subject: Board | Racer | Game | None = None, *, view: str | None = None, alone: bool = False) -> Lab:
    """Explore a position by clicking: set it up, compare routes and laps, or play a race.

    The widget needs a running kernel.

    Parameters
    ----------
    subject : Board, Racer, Game or Replay, optional
        What to open. A game, or a replay as it stands, is taken over at the table. By default, an example position.
    view : {"board", "routes", "regatta", "table"}, optional
        The first view. By default "routes" for a racer, "table" for a game or a replay, and else "board".
    alone : bool, default False
        Whether to show only that view.

    Returns
    -------
    Lab
        The widget, which shows itself as a cell's last line.

    Raises
    ------
    ReadError
        If the lab cannot open on `subject`, or there is no such view.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.lab(cl.Board.random(1)).view
    'board'
    """
    found = subject.game if isinstance(subject, anywidget.AnyWidget) and hasattr(subject, "move") else subject
    game = found if isinstance(found, Game) else None
    if game:
        racer = game.racer(game.to_move or game.players[0])
        default_view = "table"
    elif isinstance(found, Racer):
        racer = found
        default_view = "routes"
    elif found is None or isinstance(found, Board):
        racer = example_racer() if found is None else Racer(found)
        default_view = "board"
    else:
        raise ReadError(f"the lab opens on a board, a racer, a game or a replay, not {quote(subject)}")
    return Lab(racer, game, default_view if view is None else view, check_bool("alone", alone))
