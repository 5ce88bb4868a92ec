"""Writing game files."""

from __future__ import annotations

import re
import zlib
from typing import TYPE_CHECKING, Any

import tomli_w

from catan_lab import _files
from catan_lab.board.board import Board
from catan_lab.board.rules import needs_format_2, write_options
from catan_lab.errors import LimitError, ReadError, with_code_remedy

if TYPE_CHECKING:
    from catan_lab.game.game import Game

NEWEST_FORMAT = 2  # it adds some options, and unknown cards; any other game is still written as format 1
MAX_CHARACTERS = 5_000_000
OWN_KEYS = ("format", "variant", "players", "seed", "custom_board", "board", "moves", "rules", "position")


def is_custom(board: Board) -> bool:
    """Whether a board's mix of tiles, chips or harbours is not the boxed one."""
    try:
        Board.parse(str(board))
    except ReadError:
        return True
    return False


def write(game: Game) -> str:
    """The text of a game's file, without the line that `save` adds."""
    if clash := set(game.notes) & set(OWN_KEYS):
        raise ReadError(f"the notes cannot have the key {clash.pop()}, which the file needs; rename it")
    version = NEWEST_FORMAT if needs_format_2(game.rules) or game._filling else 1
    keys: dict[str, Any] = {"format": version, "variant": game.variant, "players": game.players, "seed": game.seed}
    keys |= game.notes
    if is_custom(game.board):
        keys["custom_board"] = True
    keys["board"] = str(game.board)
    keys["moves"] = "\n".join(map(str, game.moves)) + "\n"
    if options := write_options(game.rules, game.board):
        keys["rules"] = options
    if game._position:
        keys["position"] = game._position
    try:
        return tomli_w.dumps(keys, multiline_strings=True)
    except TypeError as error:
        raise ReadError(f"the notes must hold text, numbers, dates, lists and dicts: {error}") from None


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def without_signature(text: str) -> str:
    return re.sub(r"(?m)^# saved by Catan Lab, [0-9a-f]{8}$", "", text)


def is_untouched(text: str) -> bool:
    """Whether this is a file just as `save` wrote it."""
    return _files.is_signed(text.encode(), "game")


def save(game: Game, path: _files.FilePath, overwrite: bool) -> None:
    content = write(game).encode()
    if len(_files.signed(content, "game").decode()) > MAX_CHARACTERS:
        cause = f"a game file holds {MAX_CHARACTERS:,} characters"
        raise LimitError(with_code_remedy(cause, "save fewer moves with game.at(...)"))
    _files.save(path, content, "game", overwrite, loaded_from=game._source)
