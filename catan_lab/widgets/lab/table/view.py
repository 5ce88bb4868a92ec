"""The table's view itself, which arranges its panels."""

from __future__ import annotations

from functools import partial
from typing import Any

from catan_lab.board.resources import WAYS
from catan_lab.plotting.island import Map
from catan_lab.widgets.lab.lab_state import LabState, Screen, View
from catan_lab.widgets.lab.table import displays, mending
from catan_lab.widgets.lab.table.advice_panel import AdvicePanel
from catan_lab.widgets.lab.table.file_panel import FilePanel
from catan_lab.widgets.lab.table.match import PERSON, bots_play
from catan_lab.widgets.lab.table.moves_panel import MovesPanel
from catan_lab.widgets.lab.table.set_up_panel import SetUpPanel
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.map_picker import game_map
from catan_lab.widgets.parts.clickable_map import SCALE
from catan_lab.widgets.parts.controls import ButtonRow, Controls, Press, show, switch, write

_MEND, _FILE, _SET_UP = "mend a roll", "file", "set-up"


class TableView(View):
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
        self._look_row = ButtonRow(make)
        self._moves = MovesPanel(table, make)
        self._advice = AdvicePanel(self.state, table, make)
        dice_row = make.row(self._dice, self._look_row.widget, look="apart")
        self._game_box = make.column(self._standings, dice_row, self._cards, self._moves.widget, self._advice.widget)
        return make.column(self._tools.widget, *self._drawers.values(), self._game_box)

    def build_under_map(self, make: Controls) -> Any:
        self._log = make.html()
        return self._log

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
        while table.now.bots_turn and (later := self.state.ask(bots_play, table.now)):
            table.pass_on_to(later)
        now, sight = table.now, table.sight
        self._draw_tools()
        self._moves.draw()
        self._advice.draw()
        write(self._standings, displays.standings(now, sight, self._advice.chances()))
        write(self._dice, displays.dice(now))
        write(self._cards, displays.own_cards(sight))
        write(self._log, displays.log(now, sight))
        self._look_row.show(self._look_presses())
        return Screen(game_map(now.game), self._moves.targets(), self._moves.prompt(), self._advice.chart)

    def _draw_without_game(self) -> Screen:
        self._tools.show([])
        for name, drawer in self._drawers.items():
            show(drawer, name != _MEND)
        prompt = "A new game takes its board and rules from Board and pieces."
        return Screen(Map(self.racer.board, True, SCALE), {}, prompt)

    def _draw_tools(self) -> None:
        table = self.table
        rolls = mending.past_rolls(table.now.game) if table.now.real_dice else {}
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
