"""The lab's widget: its tabs, and what stands around each view's own panel."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets
from markupsafe import Markup

from catan_lab._checks import check_bool, check_choice
from catan_lab.board.board import Board
from catan_lab.board.racer import Racer, example_racer
from catan_lab.board.resources import UNKNOWN, Cards
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.game.game import NAMES, Game
from catan_lab.plotting import svg
from catan_lab.races.rally.routes import Route
from catan_lab.widgets import controls
from catan_lab.widgets.controls import Controls, set_class, show, write
from catan_lab.widgets.lab.board_view import BoardView
from catan_lab.widgets.lab.drafts import Drafts, Recovery
from catan_lab.widgets.lab.match import Moment, SeenGame, taken_over
from catan_lab.widgets.lab.position import PIECE_FIELDS, Position, Seat, seating_of
from catan_lab.widgets.lab.regatta_view import RegattaView
from catan_lab.widgets.lab.route_view import RouteView
from catan_lab.widgets.lab.state import Answers, History, LabState, LabView, RaceView, ViewChart
from catan_lab.widgets.lab.table_view import TableView
from catan_lab.widgets.maps import LabMap, racer_map
from catan_lab.widgets.replay import Replay
from catan_lab.widgets.surface import Surface, error_message

if TYPE_CHECKING:
    from catan_lab.widgets.chart import Chart

_STOPPED = "The kernel has stopped, so the lab cannot answer. Run this cell again: it will offer what was unsaved."
_WAIT_SECONDS = 0.1  # so that `wait` can be interrupted


def _load_chart_class() -> type[Chart]:
    """Importing plotly's widget can take ten seconds, so the lab asks for this like any slow answer."""
    from catan_lab.widgets.chart import Chart

    return Chart


class _ViewWidgets:
    """One view's widgets: the map over its notice, and the panel over the chart."""

    def __init__(self, view: LabView, make: Controls) -> None:
        self.position = view.position  # as last drawn
        self.map = LabMap()
        self.map.on_msg(lambda _widget, place, _buffers: make.act(view.click, place))
        self.notice = make.html(look="notice")
        self._act, self._ask = make.act, view.ask
        self._chart: Chart | None = None
        self._caption, self._chart_box = make.html(look="hidden"), make.column()
        panel = make.column(view.build(make), self._caption, self._chart_box)
        under_map = [view.under_map] if view.under_map else []
        self.columns = (make.column(self.map, self.notice, *under_map, look="close"), panel)

    def show_chart(self, chart: ViewChart) -> None:
        """The chart is made when it is first needed, so that the rest is painted before its script arrives."""
        write(self._caption, controls.note(chart.caption) if chart.caption else None)
        if chart.spec and self._chart is None and (chart_class := self._ask(_load_chart_class)):
            self._chart = chart_class(chart.spec)
            self._chart_box.children = (self._chart.widget,)
        if chart.spec and self._chart:
            self._chart.show(chart.spec, partial(self._act, chart.on_click) if chart.on_click else None)
        show(self._chart_box, chart.spec)  # last, since it may have held an earlier position's chart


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
        The lines that print every number of the open view.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.lab().racer.settlements
    ('A1-A2-B2', 'C1-C2-D1')
    """

    _noun = "lab"

    def __init__(self, position: Position, moment: Moment | None, view: str, alone: bool) -> None:
        self._drafts = Drafts()
        super().__init__()
        make = self._controls
        self._answers = Answers(self._lock)
        open_table = None if alone else self._open_table
        state = LabState(History(position), self._answers, self._download, open_table, self._take_from_table, position)
        self._state = state
        self._routes, self._regatta, self._table = RouteView(state), RegattaView(state), TableView(state)
        views = {"board": BoardView(state), "routes": self._routes, "regatta": self._regatta, "table": self._table}
        self._view = check_choice("view", view, views)
        self._views: dict[str, LabView] = {view: views[view]} if alone else views
        if moment:
            self._table.table.open(moment)
            self._table.table.safe_moment = moment
        self._followed = moment.game if moment else None  # the last game that the position has caught up with
        self._frames: dict[str, _ViewWidgets] = {}
        self._is_showing_code = False
        self._boxes = {name: make.row(look="view") for name in self._views}
        titles = [one.title for one in self._views.values()]
        self._tabs = make.make(ipywidgets.Tab, children=list(self._boxes.values()), titles=titles)
        self._tabs.observe(lambda change: self._act(self._open_tab, change["new"]), "selected_index")
        self._recovery = Recovery(self._drafts, state, self._table.table, make, list(self._views), self._open_view)
        self._code_button = make.button("show the code", self._toggle_code)
        self._code, self._working = make.html(), make.html(look="working caption")
        self._redraw()
        self.children = (
            self._link,
            make.html(controls.answer(_STOPPED), look="stopped"),
            self._recovery.widget,
            make.row(self._working, self._code_button, look="corner"),
            self._tabs,
            self._code,
        )

    def close(self) -> None:
        """End the lab. The next one offers what it left unsaved."""
        self._drafts.leave()
        super().close()

    def _hear(self, message: Any) -> None:
        if isinstance(message, dict):
            self._act(self._open_tab, message["tab"])
        else:
            super()._hear(message)

    def _open_view(self, name: str) -> str | None:
        """The position catches up with the table when that is left, so that a whole game is one step to undo."""
        self._view = name
        now = self._table.table.history.now
        return None if name == "table" or now is None or now.game is self._followed else self._take_from_table()

    def _take_from_table(self) -> str:
        now, state = self._table.table.history.now, self._state
        if now is None:
            raise RuleError("there is no game at the table yet")
        self._followed, before = now.game, state.positions.now
        at_table = _position_at(now)
        state.from_table = replace(at_table, route=before.route, pins=before.pins, kept_edits=before.kept_edits)
        state.positions.change(state.from_table)
        left_out = "" if now.only_person else f", without {at_table.me}'s cards, since the screen is shared"
        undo = "Undo, under Board and pieces, brings back the one before."
        return f"The position is now that of the table{left_out}. {undo}"

    def _open_tab(self, index: int | None) -> str | None:
        return None if index is None else self._open_view(list(self._views)[index])

    def _open_table(self, moment: Moment) -> None:
        self._followed = moment.game
        self._table.table.open(moment)
        self._open_view("table")

    def _toggle_code(self) -> None:
        self._is_showing_code = not self._is_showing_code

    def _has_news(self) -> bool:
        return self._answers.news.is_set()

    def _draw(self) -> bool:
        view, screen = self._views[self._view], None
        if self._view not in self._frames:
            self._frames[self._view] = _ViewWidgets(view, self._controls)
        frame = self._frames[self._view]
        self._answers.begin()
        try:
            screen = view.draw()
            self._island = screen.island
            frame.map.show(screen.island, screen.targets)
            frame.show_chart(screen.chart)
            code = controls.tag("pre", self.code, tabindex=0, aria_label="the code") if self._is_showing_code else None
            write(self._code, code)
            self._recovery.keep_drafts()
        except Exception as error:  # Jupyter would only log it, and the lab would seem to work for ever
            self._answers.faults.append(error)
        if screen is None:
            self._island = racer_map(self.racer)
            frame.map.show(self._island, {})
        write(frame.notice, self._notice_line(screen.prompt if screen else ""))
        self._boxes[self._view].children = frame.columns
        frame.position = view.position
        for name, other in self._frames.items():  # the page opens a tab before the kernel can draw it anew
            set_class(self._boxes[name], "outdated", other.position != frame.position)
        write(self._working, "≈ is rough; working …" if isinstance(view, RaceView) else "working …")
        self._tabs.selected_index = list(self._views).index(self._view)
        set_class(self._code_button, "pressed", self._is_showing_code)
        self._recovery.draw()
        return self._answers.end()

    def _notice_line(self, prompt: str) -> Markup:
        """Why the last click was refused, or what went wrong with the screen; or else what to do next."""
        if self._is_refusal or self._answers.faults:
            text = self._notice if self._is_refusal else error_message(self._answers.faults[0])
            return controls.tag("p", text, class_="wrong", role="alert")
        return controls.tag("p", f"{self._notice} {prompt}".strip(), role="alert")

    def wait(self) -> None:
        """Return once every answer on screen has filled in."""
        while self._link.status["busy"]:
            if self._answers.news.wait(_WAIT_SECONDS):
                self._redraw()

    @property
    def view(self) -> str:
        """The open view: "board", "routes", "regatta" or "table"."""
        return self._view

    @property
    def racer(self) -> Racer:
        """The position, with all that you have clicked into it. It catches up with the table when you leave that."""
        return self._state.positions.now.racer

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
        with self._lock, self._answers.only_known():
            return self._regatta.start

    @property
    def tolls_paid(self) -> int:
        """How many tolls the ship has paid in the view "regatta"."""
        return self._regatta.tolls_paid

    @property
    def game(self) -> Game | None:
        """A copy of the game at the table, or None before there is one."""
        moment = self._table.table.history.now
        return moment.copy() if moment else None

    @property
    def code(self) -> str:
        """The lines of Python that print every number of the open view."""
        with self._lock, self._answers.only_known():
            return "\n".join(self._views[self._view].code())

    def _still(self) -> str:
        return svg.render(self._island.spec())

    def __repr__(self) -> str:
        return f"<Lab, at the view {self._view!r}>"


def _position_at(moment: Moment) -> Position:
    """As the one person sees it. Where several share the screen, it is the mover's, without the cards."""
    game, table, viewer, race = moment.game, moment.table, moment.only_person, moment.race
    me = viewer or game.to_move or game.players[0]
    racer = game.racer(me) if viewer else game.racer(me).replace(hand=None, stash=None)
    sight = SeenGame(game, viewer)
    seats = [Seat()] * len(NAMES)
    for index, player in enumerate(sight.players):
        own = sight.own if player.name == me else None
        cards = own.cards if own and own.cards else (UNKNOWN,) * sight.card_counts[player.name]
        tile = player.start if race and "start" in race.position_keys else player.at
        parts: dict[str, Any] = {}
        if player.name != me:
            parts = {part: tuple(sorted(getattr(player, part))) for part in PIECE_FIELDS}
            for pile, size in (("hand", player.hand_size), ("stash", player.stash_size)):
                parts[pile] = Cards.read(pile, {UNKNOWN: size}, may_be_unknown=True)
        seats[index] = Seat(cards=cards, knights=player.knights, tile=tile or "", tolls=player.tolls, **parts)
    seating = seating_of(game.players)
    position = Position(racer, tuple(seats), seating, me=me, turn=table.active.name, rolled=table.rolled)
    holders: dict[str, Any] = {award: holder.name for award, holder in table.awards.items() if holder}
    return replace(position, variant=race.name if race else position.variant, robber=game.robber, **holders)


def lab(subject: Board | Racer | Game | Replay | None = None, view: str | None = None, alone: bool = False) -> Lab:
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
    found = subject.game if isinstance(subject, Replay) else subject
    moment = taken_over(found) if isinstance(found, Game) else None
    if moment:
        position = _position_at(moment)
        default_view = "table"
    elif isinstance(found, Racer):
        position = replace(Position(found).seated(found.seat, found.players), racer=found)  # it keeps its colour
        default_view = "routes"
    elif found is None or isinstance(found, Board):
        position = Position(example_racer() if found is None else Racer(found))
        default_view = "board"
    else:
        raise ReadError(f"the lab opens on a board, a racer, a game or a replay, not {quote(subject)}")
    return Lab(position, moment, default_view if view is None else view, check_bool("alone", alone))
