"""The table's view, which arranges its panels, and the form that starts a game."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from catan_lab.board.resources import WAYS
from catan_lab.errors import RuleError
from catan_lab.game.game import NAMES, Game
from catan_lab.plotting.island import Map
from catan_lab.races import races
from catan_lab.strategy.bots.play import BOTS
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Confirmation, Controls, Press, read_whole_number, show, switch, write
from catan_lab.widgets.lab import match, table_panels
from catan_lab.widgets.lab.match import PEOPLE, PERSON, UNSEEN, Moment, TableState, bots_play
from catan_lab.widgets.lab.moves_panel import MovesPanel
from catan_lab.widgets.lab.position import NOBODY
from catan_lab.widgets.lab.state import LabState, LabView, Screen, ViewChart
from catan_lab.widgets.lab.table_panels import AdvicePanel, FilePanel
from catan_lab.widgets.maps import SCALE, game_map

# ----------------------------------------------------------------------------
# The form that starts a game, or changes who plays in one.


class SetUpPanel:
    """Its widgets hold the choices themselves, until a button is pressed. `close` is called once there is a game."""

    def __init__(self, state: LabState, table: TableState, make: Controls, close: Callable[[], None]) -> None:
        self._state, self._table, self._close = state, table, close
        self._question = Confirmation(make)
        self._race = make.choice("Race", {race.title: name for name, race in races().items()}, self._on_change)
        self._dice = make.choice("Dice and cards", {"random": False, "from a real table": True}, self._on_change)
        self._seats, self._names = [], []
        for seat in range(1, len(NAMES) + 1):
            options = [*PEOPLE, *BOTS]
            if seat == len(NAMES):  # only the last seat may stay empty
                options.append(NOBODY)
            usual = PERSON if seat == 1 else "planner"
            self._seats.append(make.menu(f"Seat {seat}", options, self._on_change, value=usual))
            self._names.append(make.html())
        self._seed = make.text("Seed", self._on_change, "any")
        self._go_on_button = make.button("go on with this game", self._go_on)
        seats = map(make.row, self._seats, self._names)
        explanation = "An unseen opponent sits at a real table: you record the moves, and never see the cards."
        self.widget = make.column(
            self._race,
            self._dice,
            *seats,
            make.html(controls.note(explanation)),
            make.row(self._seed, make.button("new game", self._new_game, look="main"), self._go_on_button),
            self._question.widget,
        )

    def _on_change(self, _value: object) -> None:
        self._question.drop()  # it was about other choices

    def copy_game(self) -> None:
        """Start from how the game at the table is played."""
        now = self._table.now
        if now.game.variant in races():
            self._race.value = now.game.variant
        self._dice.value = now.real_dice
        for seat, controller in zip(self._seats, (*now.controllers, NOBODY), strict=False):
            seat.value = controller
        self._question.drop()

    def _seated(self) -> tuple[str, ...]:
        seated = tuple(seat.value for seat in self._seats if seat.value != NOBODY)
        if UNSEEN in seated and not self._dice.value:
            raise RuleError("an unseen opponent needs dice and cards from a real table")
        return seated

    def _new_game(self) -> None:
        seated, racer = self._seated(), self._state.positions.now.racer
        seed = read_whole_number("the seed", self._seed.value)
        game = Game(self._race.value, board=racer.board, rules=racer.rules, players=NAMES[: len(seated)], seed=seed)
        start = partial(self._start, Moment(game, seated, self._dice.value))
        if self._table.is_unsaved and not self._table.now.stopped:
            self._question.ask("The game at the table is not saved. Start a new one?", "start the new game", start)
        else:
            start()

    def _start(self, moment: Moment) -> None:
        self._table.open(moment)
        self._close()

    def _go_on(self) -> None:
        now, seated = self._table.now, self._seated()
        if len(seated) != len(now.controllers):
            raise RuleError(f"this game has {len(now.controllers)} players; fill as many seats, or start a new game")
        self._start(Moment(now.game, seated, self._dice.value, postponed=now.postponed))

    def code(self) -> str:
        """The call that makes the game which the form describes."""
        players = NAMES[: sum(seat.value != NOBODY for seat in self._seats)]
        seed = self._seed.value.strip()
        seeded = f", seed={int(seed)}" if seed.isdecimal() else ""
        return f'cl.Game("{self._race.value}", board=board, rules=me.rules, players={players}{seeded})'

    def draw(self) -> None:
        now = self._table.history.now
        names = (*now.game.players, NAMES[-1]) if now else NAMES
        for label, name in zip(self._names, names, strict=False):
            write(label, controls.tag("span", name, class_="name"))
        show(self._go_on_button, now)


# ----------------------------------------------------------------------------
# The table's view itself, which arranges its panels.

_MEND, _FILE, _SET_UP = "mend a roll", "file", "set-up"


class TableView(LabView):
    title = "The table"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self.table = TableState()
        self._drawer = ""  # which of the extra panels is open, if any
        self._is_set_up_stale = True

    def build(self, make: Controls) -> Any:
        table = self.table
        self._tools = ButtonRow(make)
        self._set_up = SetUpPanel(self.state, table, make, self._close_drawer)
        self._file = FilePanel(self.state, table, make, self._close_drawer)
        self._roll_menu = make.menu("Roll", [], lambda _: None)
        self._totals = ButtonRow(make, "was really")
        self._mend = make.column(self._roll_menu, self._totals.widget)
        self._drawers = {_SET_UP: self._set_up.widget, _FILE: self._file.widget, _MEND: self._mend}
        for drawer in self._drawers.values():
            drawer.add_class("drawer")
        self._standings, self._dice, self._cards = make.html(), make.html(), make.html()
        self._look_row, self.under_map = ButtonRow(make), make.html()
        self._moves = MovesPanel(table, make)
        self._advice = AdvicePanel(self.state, table, make)
        dice_row = make.row(self._dice, self._look_row.widget, look="apart")
        self._game_box = make.column(self._standings, dice_row, self._cards, self._moves.widget, self._advice.widget)
        return make.column(self._tools.widget, *self._drawers.values(), self._game_box)

    def _close_drawer(self) -> None:
        self._drawer = ""

    def _toggle_drawer(self, name: str) -> None:
        self._drawer = "" if name == self._drawer else name
        self._is_set_up_stale = True

    def _mend_roll(self, total: int) -> str:
        notice = self.table.mend(self._roll_menu.value, total)
        self._close_drawer()
        return notice

    def click(self, place: str) -> str | None:
        return self._moves.click(place)

    def draw(self) -> Screen:
        table = self.table
        self._file.draw()
        self._set_up.draw()
        show(self._game_box, table.history.now)
        if table.history.now is None:
            return self._draw_without_game()
        while table.now.bots_turn and (later := self.ask(bots_play, table.now)):
            table.pass_on_to(later)
        now, sight = table.now, table.sight
        self._draw_tools()
        self._moves.draw()
        self._advice.draw()
        write(self._standings, table_panels.standings(now, sight, self._advice.chances()))
        write(self._dice, table_panels.dice(now))
        write(self._cards, table_panels.own_cards(sight))
        write(self.under_map, table_panels.log(now, sight))
        self._look_row.show(self._look_presses())
        return Screen(game_map(now.game), self._moves.targets(), self._moves.prompt(), ViewChart(self._advice.chart))

    def _draw_without_game(self) -> Screen:
        self._tools.show([])
        for name, drawer in self._drawers.items():
            show(drawer, name != _MEND)
        prompt = "A new game takes its board and rules from Board and pieces."
        return Screen(Map(self.racer.board, True, SCALE), {}, prompt)

    def _draw_tools(self) -> None:
        table = self.table
        rolls = match.past_rolls(table.now.game) if table.now.real_dice else {}
        if self._drawer == _MEND and not rolls:
            self._close_drawer()
        presses = [
            Press("undo", table.undo if table.can_undo() else None, "repeats"),
            Press("redo", table.redo if table.history.future else None, "repeats"),
        ]
        for name, drawer in self._drawers.items():
            toggle = partial(self._toggle_drawer, name) if name != _MEND or rolls else None
            presses.append(switch(name, name == self._drawer, toggle))
            show(drawer, name == self._drawer)
        self._tools.show(presses)
        if self._drawer == _MEND:
            if tuple(rolls.items()) != self._roll_menu.options:
                self._roll_menu.options = tuple(rolls.items())
                self._roll_menu.index = 0
            self._totals.show([Press(str(total), partial(self._mend_roll, total)) for total in WAYS])
        if self._drawer == _SET_UP and self._is_set_up_stale:
            self._set_up.copy_game()
            self._is_set_up_stale = False

    def _look_presses(self) -> list[Press]:
        table = self.table
        person = table.now.person
        if not table.has_several_viewers or person is None or table.now.played_by(person) != PERSON:
            return []
        return [Press(f"{'hide' if table.viewer else 'show'} {person}'s cards", table.toggle_looking)]

    def code(self) -> list[str]:
        if self.table.history.now is None:
            return [*super().code(), f"game = {self._set_up.code()}", "game"]
        viewer = self.table.viewer
        lines = [
            "import catan_lab as cl",
            f"game = cl.load({self._file.name!r})  # first press file, and save",
            "print(repr(game))",
            "for player in map(game.player, game.players):",
            '    shown_points = player.points - player.cards.count("point")',
            "    sizes = player.hand_size, player.stash_size, len(player.cards)",
            "    print(player.name, *sizes, shown_points, player.tolls)",
        ]
        if viewer:
            lines += [f"mine = game.player({viewer!r})", "print(mine.hand, mine.stash, mine.cards, sep='; ')"]
        lines.append('print(*game.move_table.sentence, sep="\\n")  # this tells hidden cards too')
        return [*lines, *self._advice.code(), "game.plot()"]
