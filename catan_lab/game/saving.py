"""Writing game files."""

from __future__ import annotations

import os
import zlib
from typing import TYPE_CHECKING, Any

import tomli_w

from catan_lab import files
from catan_lab.board.board import Board
from catan_lab.errors import CatanError, LimitError, ReadError
from catan_lab.rules.options import changed_options

if TYPE_CHECKING:
    from catan_lab.game.game import Game

FORMAT = 1
MAX_CHARACTERS = 5_000_000
OWN_KEYS = ("format", "variant", "players", "seed", "custom_board", "board", "moves", "rules", "position")


def is_custom(board: Board) -> bool:
    try:
        Board.parse(str(board))
    except ReadError:
        return True
    return False


def write(game: Game) -> str:
    if clash := set(game.notes) & set(OWN_KEYS):
        raise ReadError(f"the notes cannot have the key {clash.pop()}, which the file needs; rename it")
    keys: dict[str, Any] = {"format": FORMAT, "variant": game.variant, "players": game.players, "seed": game.seed}
    keys |= game.notes | ({"custom_board": True} if is_custom(game.board) else {})
    keys |= {"board": str(game.board), "moves": "".join(f"{move}\n" for move in game._moves) or "\n"}
    keys |= {
        key: table for key, table in (("rules", changed_options(game.rules)), ("position", game._position)) if table
    }
    try:
        return tomli_w.dumps(keys, multiline_strings=True)
    except TypeError as error:
        raise ReadError(f"the notes must hold text, numbers, dates, lists and dicts: {error}") from None


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _signed(text: str) -> str:
    """The text with a last line by which a later save can tell that nobody has edited it."""
    return f"{text}# saved by Catan Lab, {checksum(text):08x}\n"


def without_signature(text: str) -> str:
    return text.rpartition("# saved by Catan Lab")[0] or text


def is_untouched(text: str) -> bool:
    """Whether this is a file just as `save` wrote it."""
    return text == _signed(without_signature(text))


def save(game: Game, path: files.FilePath, overwrite: bool) -> None:
    target = files.check_path("path", path)
    text = _signed(write(game))
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"a game file holds {MAX_CHARACTERS:,} characters; save fewer moves with game.at(...)")
    if not overwrite and os.path.isfile(target):  # noqa: PTH113 - Path.is_file raises in a locked folder
        try:
            old = files.read_text(path, MAX_CHARACTERS)
        except CatanError:
            old = "unreadable"
        if old and not is_untouched(old) and checksum(old) != game._source:
            raise CatanError(
                f"{path} was typed or edited by someone, and is kept; "
                "save under another name, or pass overwrite=True (in a shell, --overwrite)"
            )
    files.write_whole(path, text)
