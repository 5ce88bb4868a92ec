"""Writing game files."""

from __future__ import annotations

import os
import zlib
from typing import TYPE_CHECKING, Any

import tomli_w

from catan_lab import files
from catan_lab.board.board import Board
from catan_lab.errors import CatanError, LimitError, ReadError, with_code_remedy
from catan_lab.rules.stored import needs_format_2, write_options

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
        cause = f"a game file holds {MAX_CHARACTERS:,} characters"
        raise LimitError(with_code_remedy(cause, "save fewer moves with game.at(...)"))
    # Path.is_file raises in a locked folder.
    if not overwrite and os.path.isfile(target) and not _is_safe_to_replace(path, game):  # noqa: PTH113
        raise CatanError(
            f"{path} was typed or edited by someone, and is kept; "
            "save under another name, or pass overwrite=True (in a shell, --overwrite)"
        )
    files.write_whole(path, text)


def _is_safe_to_replace(path: files.FilePath, game: Game) -> bool:
    """Whether a file is empty, an untouched save, or the very text that the game was loaded from."""
    try:
        old = files.read_text(path, MAX_CHARACTERS)
    except CatanError:
        return False
    return not old or is_untouched(old) or checksum(old) == game._source
