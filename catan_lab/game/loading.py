"""Reading game files."""

import re
import tomllib
from functools import cache
from typing import Any

from catan_lab import files
from catan_lab.board.board import Board
from catan_lab.checks import check_bool, check_int
from catan_lab.errors import GameError, ReadError, quote
from catan_lab.game.game import Game
from catan_lab.game.guesses import FILE_WORK, fill_in
from catan_lab.game.keys import OPTIONS, refuse_stray_settings, respelled
from catan_lab.game.notation import COMMENT, read_move
from catan_lab.game.saving import FORMAT, MAX_CHARACTERS, OWN_KEYS, checksum, is_untouched, without_signature
from catan_lab.game.wins import without_idle_claims
from catan_lab.rules.options import Rules

_NEEDED = ("format", "variant", "players", "board", "moves")


def load(path: files.FilePath) -> Game:
    """Read a game file. A faulty move raises a `GameError`, whose `.game` has the moves before it."""
    return read(files.read_text(path, MAX_CHARACTERS))


def read(text: str) -> Game:
    keys = _keys(text)
    game = _setting(keys)
    lines = [(at, COMMENT.split(line, maxsplit=1)[0].strip()) for at, line in enumerate(keys["moves"].split("\n"))]
    lines, moves, unread = [line for line in lines if line[1]], [], None
    read_line = cache(lambda typed: read_move(typed, game.players))  # most lines recur
    try:
        for _, typed in lines:
            moves.append(read_line(typed))
    except ReadError as error:
        unread = error
    found = fill_in(game._fresh_table, moves, FILE_WORK)
    game._table, game._moves = found.table, without_idle_claims(found.made)
    if fault := found.error or unread:
        number, doubt = len(found.made) + 1, "; no other guess for the ? before it was found to help"
        message = f"move {number}, {_line(text, *lines[number - 1])}: {fault}"
        raise GameError(message + doubt * bool(found.error and game.guesses), game, number)
    if not COMMENT.search(without_signature(text)):
        game._source = checksum(text)
    return game


def _line(text: str, at: int, typed: str) -> str:
    """Where a line of the moves is. Escapes can put it elsewhere in the file."""
    if opening := re.search(r"""(?im)^[^\S\n]*moves\s*=\s*(?:\"\"\"|''')\n?""", text):
        number = text.count("\n", 0, opening.end()) + at
        if typed.split()[-1] in "".join(text.split("\n")[number : number + 1]):
            return f"line {number + 1}"
    return f"line {at + 1} of the moves"


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; the file may be cut off, or lack a closing quote" * ("end of document" in str(error))
        hint = '; use straight quotes ("), not curly ones' if re.search(r"=\s*\[?[“”‘]", text) else hint
        raise ReadError(f"this is not a game file in TOML: {str(error)[:200]}{hint}") from None


def _keys(text: str) -> dict[str, Any]:
    # What the kit itself saved is taken to the letter: its other keys were `game.notes`, whatever they look like.
    saved = is_untouched(text.rstrip() + "\n")
    # Word processors and Japanese keyboards indent with spaces that TOML does not know.
    keys = _toml(text) if saved else respelled(_toml(re.sub("[\xa0\u3000]", " ", text)), OWN_KEYS)
    if "format" in keys and (version := check_int("format", keys["format"], 1)) != FORMAT:
        raise ReadError(f"this game file has format {version}, not {FORMAT}; upgrade Catan Lab to read it")
    for key in _NEEDED:
        if key not in keys:
            raise ReadError(f"the key {key} is missing; a game file has {', '.join(_NEEDED)}, above any [table]")
    if not saved:
        refuse_stray_settings(keys)
    if not isinstance(keys["moves"], str):
        raise ReadError('moves must be one text between """ and """, with one move a line')
    return keys


def _setting(keys: dict[str, Any]) -> Game:
    options = keys.get("rules", {})
    if not isinstance(options, dict):
        raise ReadError(f"rules must be a table, under a line [rules], not {quote(options)}")
    game = Game(
        keys["variant"],
        board=Board.parse(keys["board"], custom=check_bool("custom_board", keys.get("custom_board", False))),
        players=keys["players"],
        rules=Rules(**respelled(options, OPTIONS)),
        seed=keys["seed"] if "seed" in keys else checksum(keys["board"] + keys["moves"]),
        position=keys.get("position"),
    )
    game.notes = {key: value for key, value in keys.items() if key not in OWN_KEYS}
    return game
