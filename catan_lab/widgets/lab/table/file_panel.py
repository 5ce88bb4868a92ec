"""Saving and opening a game's file."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets

from catan_lab import _files
from catan_lab._display import counted
from catan_lab.errors import CatanError, GameError, ReadError
from catan_lab.game import loading
from catan_lab.game.saving import MAX_CHARACTERS
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.table.match import taken_over
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.controls import Controls, Question

USUAL_NAME = "game.toml"


def open_text(table: TableState, text: str) -> str:
    """Put the game of a file's text on the table. A faulty move is only numbered, since its reason may name cards."""
    try:
        game, is_whole, notice = loading.read(text), True, "The game was opened."
    except GameError as error:
        game, is_whole = error.game, False
        notice = (
            f"Move {error.move} of the file is not legal, so the game stops before it. "
            "What you save or download from here lacks that move and all after it."
        )
    table.open(moment := taken_over(game))
    table.safe_moment = moment if is_whole else None
    return f"{notice} Its dice {'come from a real table' if moment.real_dice else 'are random'}."


class FilePanel:
    """`close` is called once a game has been opened."""

    def __init__(self, state: LabState, table: TableState, make: Controls, close: Callable[[], None]) -> None:
        self._state, self._table, self._close = state, table, close
        self._name = make.make(ipywidgets.Text, "wide", description="File", value=USUAL_NAME)
        self._question = Question(make)
        self._needing_game = [make.button("save", self._save), make.button("download", self._download)]
        save, download = self._needing_game
        self.widget = make.column(
            make.row(self._name, save, make.button("open", self._open)),
            make.row(download, make.upload("upload", self._open_text, MAX_CHARACTERS)),
            make.html(markup.note("Save and open use the notebook's folder. A file holds every hidden card.")),
            self._question.widget,
        )

    @property
    def name(self) -> str:
        return str(self._name.value).strip()

    def _path(self) -> Path:
        self._question.drop()
        if not self.name:
            raise ReadError(f"first type a name for the file, such as {USUAL_NAME}")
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
        self._state.download(name, str(now.copy()))
        self._table.safe_moment = now
        return f"The game was sent to your browser, as {name}."

    def _open(self) -> str:
        return self._open_text(_files.read_text(self._path(), MAX_CHARACTERS))

    def _open_text(self, text: str) -> str:
        had_game = self._table.history.now is not None
        notice = open_text(self._table, text)
        self._close()
        return f"{notice} Undo brings back the game before it." if had_game else notice

    def draw(self) -> None:
        for button in self._needing_game:
            button.disabled = self._table.history.now is None
