"""Reading game files."""

import re
import tomllib
from typing import Any

from catan_lab import files
from catan_lab.board.board import Board
from catan_lab.board.resources import fold
from catan_lab.errors import GameError, ReadError, flag, quote, suggest, whole
from catan_lab.game.game import MAX_SEED, Game
from catan_lab.game.guesses import FILE_WORK, fill_in
from catan_lab.game.notation import COMMENT, read_move
from catan_lab.game.saving import FORMAT, MAX_CHARACTERS, OWN_KEYS, checksum, without_signature
from catan_lab.rules.options import Rules

_NEEDED = ("format", "variant", "players", "board", "moves")
_OPTIONS = tuple(Rules.__dataclass_fields__)


def load(path: files.FilePath) -> Game:
    """Read a game file. A faulty move raises a `GameError`, whose `.game` has the moves before it."""
    return read(files.read_text(path, MAX_CHARACTERS))


def read(text: str) -> Game:
    keys = _keys(text)
    game = _setting(keys)
    lines = [(at, COMMENT.split(line, maxsplit=1)[0].strip()) for at, line in enumerate(keys["moves"].split("\n"))]
    lines, moves, unread = [line for line in lines if line[1]], [], None
    try:
        for _, typed in lines:
            moves.append(read_move(typed, game.players))
    except ReadError as error:
        unread = error
    found = fill_in(lambda: game._branch()._table, moves, FILE_WORK)
    game._table, game._moves = found.table, found.made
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


def _keys(text: str) -> dict[str, Any]:
    try:
        # Word processors and Japanese keyboards indent with spaces that TOML does not know.
        typed = tomllib.loads(re.sub("[\xa0\u3000]", " ", text))
    except (ValueError, RecursionError) as error:
        hint = "; the file may be cut off, or lack a closing quote" * ("end of document" in str(error))
        hint = '; use straight quotes ("), not curly ones' if re.search(r"=\s*\[?[“”‘]", text) else hint
        raise ReadError(f"this is not a game file in TOML: {str(error)[:200]}{hint}") from None
    keys = {fold(key) if fold(key) in OWN_KEYS else key: value for key, value in typed.items()}
    if len(keys) < len(typed):
        raise ReadError("a key is given twice, in different letter case; keep one")
    if "format" in keys and (version := whole("format", keys["format"], 1)) != FORMAT:
        raise ReadError(f"this game file has format {version}, not {FORMAT}; upgrade Catan Lab to read it")
    for key in _NEEDED:
        if key not in keys:
            raise ReadError(f"the key {key} is missing; a game file has {', '.join(_NEEDED)}, above any [table]")
    for key in keys.keys() - OWN_KEYS:
        # Keys of the writer's own are welcome, but these would silently change nothing.
        if key in _OPTIONS or (isinstance(keys[key], dict) and suggest(key, ("rules", "position"))):
            raise ReadError(f"{quote(key)} has no effect there; options go under [rules], a position under [position]")
    if not isinstance(keys["moves"], str):
        raise ReadError('moves must be one text between """ and """, with one move a line')
    return keys


def _setting(keys: dict[str, Any]) -> Game:
    options, seed = keys.get("rules", {}), keys.get("seed")
    if not isinstance(options, dict):
        raise ReadError(f"rules must be a table, under a line [rules], not {quote(options)}")
    game = Game(
        keys["variant"],
        board=Board.parse(keys["board"], custom=flag("custom_board", keys.get("custom_board", False))),
        players=keys["players"],
        rules=Rules(**options),
        seed=seed if type(seed) is int and 0 <= seed <= MAX_SEED else checksum(keys["board"] + keys["moves"]),
        position=keys.get("position"),
    )
    game.notes = {key: value for key, value in keys.items() if key not in OWN_KEYS}
    return game
