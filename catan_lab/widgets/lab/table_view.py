"""The table's view: the forms that start, save and open a game, and the standings, dice, cards and log."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
from markupsafe import Markup

from catan_lab import _files
from catan_lab._checks import not_none
from catan_lab._display import counted
from catan_lab.board.racer import colour_names
from catan_lab.board.resources import UNKNOWN
from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError, GameError, ReadError, RuleError
from catan_lab.game import loading
from catan_lab.game.game import MAX_CHARACTERS, NAMES, Game
from catan_lab.plotting.island import Map
from catan_lab.plotting.replay import drawings
from catan_lab.races import VARIANTS, Race, races
from catan_lab.strategy.bots.play import BOTS
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Confirmation, Controls, Press, read_whole_number, show, switch, write
from catan_lab.widgets.lab import match
from catan_lab.widgets.lab.match import PEOPLE, PERSON, UNSEEN, Moment, SeenGame, TableState
from catan_lab.widgets.lab.position import NOBODY
from catan_lab.widgets.lab.state import LabPart, LabState, LabView, Screen, ViewChart
from catan_lab.widgets.lab.table_panels import AdvicePanel, MovesPanel, player_label
from catan_lab.widgets.maps import SCALE, game_map

_MEND, _FILE, _SET_UP = "mend a move", "file", "set-up"
_USUAL_NAME = "game.toml"
_DRAWINGS = {name: Markup(drawing) for name, drawing in drawings().items()}
_MOST_CARDS_DRAWN = 4  # of one kind; the number beside them says how many there are


class _Form(LabPart):
    """A form that opens over the game. It calls `close` once it has put a game on the table."""

    def __init__(self, state: LabState, table: TableState, make: Controls, close: Callable[[], None]) -> None:
        super().__init__(state)
        self._table, self._close, self._question = table, close, Confirmation(make)
        self.widget = make.column(*self._build(make), self._question.widget)

    def _build(self, make: Controls) -> list[Any]:
        raise NotImplementedError


class _SetUpPanel(_Form):
    """Starts a game, or changes who plays in one. Its widgets hold the choices, until a button is pressed."""

    def _build(self, make: Controls) -> list[Any]:
        self._race = make.choice("Race", {race.title: name for name, race in races().items()}, self._on_change)
        self._dice = make.choice("Dice and cards", {"random": False, "from a real table": True}, self._on_change)
        self._names = [make.text(f"Name {seat}", self._on_change, name) for seat, name in enumerate(NAMES, 1)]
        self._seats = []
        for seat in range(1, len(NAMES) + 1):
            options = [*PEOPLE, *BOTS, NOBODY] if seat == len(NAMES) else [*PEOPLE, *BOTS]
            usual = PERSON if seat == 1 else "planner"
            self._seats.append(make.menu(f"Seat {seat}", options, self._on_change, value=usual))
        self._seed = make.text("Seed", self._on_change, "any")
        self._go_on_button = make.button("go on with this game", self._go_on)
        seats = map(make.row, self._seats, self._names)
        explanation = (
            "Seat 1 goes first, and a player who is named after a colour gets it. "
            "An unseen opponent sits at a real table: you record the moves, and never see the cards."
        )
        buttons = make.row(self._seed, make.button("new game", self._new_game, look="main"), self._go_on_button)
        return [self._race, self._dice, *seats, make.html(controls.note(explanation)), buttons]

    def _on_change(self, _value: object) -> None:
        self._question.drop()  # it was about other choices

    def copy_game(self) -> None:
        """Start from how the game at the table is played."""
        now = self._table.now
        if now.race:
            self._race.value = now.game.variant
        self._dice.value = now.real_dice
        for seat, controller in zip(self._seats, (*now.controllers, NOBODY), strict=False):
            seat.value = controller
        for box, name in zip(self._names, (*now.game.players, ""), strict=False):
            box.value = name
        self._question.drop()

    def _seated(self) -> tuple[str, ...]:
        seated = tuple(seat.value for seat in self._seats if seat.value != NOBODY)
        if UNSEEN in seated and not self._dice.value:
            raise RuleError("an unseen opponent needs dice and cards from a real table")
        return seated

    def _players(self) -> tuple[str, ...]:
        """The names as typed. An empty box stands for the colour that its seat gets."""
        boxes = [box for box, seat in zip(self._names, self._seats, strict=True) if seat.value != NOBODY]
        typed = [box.value.strip() for box in boxes]
        return tuple(name or colour for name, colour in zip(typed, colour_names(typed), strict=True))

    def _new_game(self) -> None:
        seated, racer = self._seated(), self.racer
        seed = read_whole_number("the seed", self._seed.value)
        game = Game(self._race.value, board=racer.board, rules=racer.rules, players=self._players(), seed=seed)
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
        if self._players() != now.game.players:
            raise RuleError(f"this game's players are {', '.join(now.game.players)}; other names need a new game")
        self._start(Moment(now.game, seated, self._dice.value, postponed=now.postponed))

    def code(self) -> str:
        """The call that makes the game which the form describes."""
        seed = self._seed.value.strip()
        seeded = f", seed={int(seed)}" if seed.isdecimal() else ""
        return f'cl.Game("{self._race.value}", board=board, rules=me.rules, players={self._players()}{seeded})'

    def draw(self) -> None:
        for box, colour in zip(self._names, colour_names([box.value.strip() for box in self._names]), strict=True):
            box.placeholder = colour
        show(self._go_on_button, self._table.history.now)


class _FilePanel(_Form):
    """Saves and opens a game's file."""

    def _build(self, make: Controls) -> list[Any]:
        self._name = make.make(ipywidgets.Text, "wide", description="File", value=_USUAL_NAME)
        save, download = self._needing_game = make.button("save", self._save), make.button("download", self._download)
        return [
            make.row(self._name, save, make.button("open", self._open)),
            make.row(download, make.upload("upload", self._open_text, MAX_CHARACTERS)),
            make.html(controls.note("Save and open use the notebook's folder. A file holds every hidden card.")),
        ]

    @property
    def name(self) -> str:
        return str(self._name.value).strip()

    def _path(self) -> Path:
        self._question.drop()
        if not self.name:
            raise ReadError(f"first type a name for the file, such as {_USUAL_NAME}")
        return _files.check_path("the file's name", self.name)

    def _save(self) -> str | None:
        path = self._path()
        loss = self._loss_by_replacing(path)
        if loss is None:
            return self._write(path)
        self._question.ask(f"{loss} Replace it with this game?", "replace it", partial(self._write, path))
        return None

    def _loss_by_replacing(self, path: Path) -> str | None:
        """What to warn of. Nothing is lost with an untouched save of this game's earlier moves."""
        if not os.path.lexists(path):
            return None
        try:
            saved = loading.read(_files.read_text(path, MAX_CHARACTERS))
        except GameError as error:
            return f"Move {error.move} of {path} is not legal. That move and all after it would be lost."
        except CatanError:
            return f"{path} exists."
        game = self._table.now.game
        if (more := len(saved.moves) - len(game.moves)) > 0:
            return f"{path} has {counted(more, 'move')} more than this game."
        is_earlier_save = not _files.reason_to_keep(path, "game") and saved == game.at(len(saved.moves))
        return None if is_earlier_save else f"{path} exists."

    def _write(self, path: Path) -> str:
        now = self._table.now
        now.copy().save(path, overwrite=True)
        self._table.safe_moment = now
        return f"Saved as {path}."

    def _download(self) -> str:
        now, name = self._table.now, self._path().name
        self.state.download(name, str(now.copy()))
        self._table.safe_moment = now
        return f"The game was sent to your browser, as {name}."

    def _open(self) -> str:
        return self._open_text(_files.read_text(self._path(), MAX_CHARACTERS))

    def _open_text(self, text: str) -> str:
        had_game = self._table.history.now is not None
        notice = self._table.open_text(text)
        self._close()
        return f"{notice} Undo brings back the game before it." if had_game else notice

    def draw(self) -> None:
        for button in self._needing_game:
            button.disabled = self._table.history.now is None


class TableView(LabView):
    title = "The table"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self.table = TableState()
        self._drawer = ""  # which of the extra panels is open, if any
        self._is_set_up_stale = True
        self._opened_for: Game | None = None

    def build(self, make: Controls) -> Any:
        table, self._tools = self.table, ButtonRow(make)
        self._set_up = _SetUpPanel(self.state, table, make, self._close_drawer)
        self._file = _FilePanel(self.state, table, make, self._close_drawer)
        self._entry_menu = make.menu("Which", [])
        self._totals = ButtonRow(make, "was really")
        mend = make.column(self._entry_menu, self._totals.widget)
        self._drawers = {_SET_UP: self._set_up.widget, _FILE: self._file.widget, _MEND: mend}
        for drawer in self._drawers.values():
            drawer.add_class("drawer")
        self._standings, self._dice, self._cards = make.html(), make.html(), make.html(look="own-cards")
        self._look_row, self.under_map = ButtonRow(make), make.html(look="last")
        self._moves = MovesPanel(table, make)
        self._advice = AdvicePanel(self.state, table, make)
        dice_row = make.row(self._dice, self._look_row.widget, look="apart")
        self._game_box = make.column(self._standings, dice_row, self._cards, self._moves.widget, self._advice.widget)
        return make.column(self._tools.widget, *self._drawers.values(), self._game_box)

    def _close_drawer(self) -> None:
        self._drawer = ""

    def _toggle_drawer(self, name: str) -> None:
        self._drawer = "" if name == self._drawer else name
        self._opened_for = self.table.now.game
        self._is_set_up_stale = True

    def _mend(self, move: Move) -> str:
        notice = self.table.mend(self._entry_menu.value.move_index, move)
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
        while table.now.bots_turn and (later := self.ask(match.bots_play, table.now)):
            table.pass_on_to(later)
        now, sight = table.now, table.sight
        self._draw_tools()
        self._moves.draw()
        self._advice.draw()
        write(self._standings, _standings(now, sight, self._advice.chances()))
        write(self._dice, _dice(now))
        write(self._cards, _own_cards(sight))
        write(self.under_map, _log(now, sight))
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
        can_mend = table.now.real_dice and any(move.roll or move.seen or move.guessed for move in table.now.game.moves)
        entries = match.past_entries(table.now.game) if can_mend and self._drawer == _MEND else {}
        if self._drawer == _MEND and (not entries or self._opened_for is not table.now.game):  # a slip there costs much
            self._close_drawer()
        presses = [
            Press("undo", table.undo if table.can_undo() else None, "repeats"),
            Press("redo", table.redo if table.history.future else None, "repeats"),
        ]
        for name, drawer in self._drawers.items():
            toggle = partial(self._toggle_drawer, name) if name != _MEND or can_mend else None
            presses.append(switch(name, name == self._drawer, toggle))
            show(drawer, name == self._drawer)
        self._tools.show(presses)
        if self._drawer == _MEND:
            if tuple(entries.items()) != self._entry_menu.options:
                self._entry_menu.options = tuple(entries.items())
                self._entry_menu.index = 0
            moves = match.mended_moves(table.now.game, self._entry_menu.value)
            self._totals.show([Press(str(value), partial(self._mend, move)) for value, move in moves.items()])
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
        lines.append('print(game.move_table[["turn", "sentence"]].to_string())  # this tells hidden cards too')
        return [*lines, *self._advice.code(), "game.plot()"]


def _standings(now: Moment, sight: SeenGame, chances: Mapping[str, str]) -> Markup:
    """What all can see of each player. `chances` adds a column, if it is not empty."""
    game = now.game
    variant = VARIANTS[game.variant]
    rows = []
    for player, controller in zip(sight.players, now.controllers, strict=True):
        row: dict[str, object] = {"player": player_label(game.players, player.name, player.name == game.to_move)}
        if player.name == game.winner:
            row["player"] = controls.join([row["player"], " ", controls.tag("b", "winner", class_="winner")])
        row["played by"] = controls.tag("span", controller, class_="note")
        if isinstance(variant, Race):
            row[variant.piece] = "" if player.at is None else player.at
        row["hand"] = _sizes(sight.sizes(player.name))
        if variant.has_stash:
            row["stash"] = _sizes(sight.sizes(player.name, of_stash=True))
        if variant.has_points:
            row |= {"cards": sight.card_counts[player.name], "points": player.points}
        else:
            row[variant.score_name] = player.tolls
        if chances:
            row["wins"] = chances[player.name]
        rows.append(row)
    return controls.table(rows[0], (row.values() for row in rows))


def _sizes(sizes: range) -> str:
    return f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else str(sizes[0])


def _dice(now: Moment) -> Markup:
    """The last roll. A game records only the total, so the two dice are the most even pair that makes it."""
    last = next((move for move in reversed(now.game.moves) if move.kind == "roll"), None)
    if last is None or last.roll is None:
        return controls.note("This turn has had its roll." if now.table.rolled else "No roll yet.")
    faces = (last.roll // 2, last.roll - last.roll // 2)
    pictures = [_DRAWINGS[str(face)] for face in faces]
    pair = controls.tag("span", *pictures, class_="picture", title="Only the total is recorded.")
    return controls.tag("p", pair, f" {last.player} rolled ", controls.tag("b", last.roll))


def _own_cards(sight: SeenGame) -> Markup | None:
    """The viewer's piles, as pictures. An unknown card lies face down."""
    own = sight.own
    if own is None:
        return None
    piles = {"hand": not_none(own.hand), "stash": not_none(own.stash), "development cards": Counter(own.cards)}
    rows = []
    for label, pile in piles.items():
        if pile or label == "hand":
            kinds = [_some_cards(kind, count) for kind, count in pile.items()]
            heading = controls.tag("span", f"{own.name}'s {label}: ", class_="note")
            rows.append(controls.tag("p", heading, controls.join(kinds) or "empty"))
    return controls.join(rows)


def _some_cards(kind: str, count: int) -> Markup:
    pictures = controls.tag("span", *[_DRAWINGS[kind]] * min(count, _MOST_CARDS_DRAWN), class_="picture fanned")
    return controls.tag("span", pictures, f" {count} {'unknown' if kind == UNKNOWN else kind}", class_="pile")


def _log(now: Moment, sight: SeenGame) -> Markup:
    lines = [controls.join([controls.tag("span", number, class_="note"), " ", text]) for number, text in sight.log]
    if now.refused:
        lines.insert(0, controls.join([f"{now.refused[-1].other} declines {now.refused[-1].player}'s offer."]))
    paragraphs = [controls.tag("p", line) for line in lines] or [controls.note("The moves will be told here.")]
    return controls.tag("div", *paragraphs, class_="log", role="log", tabindex=0, aria_label="last moves, newest first")
