"""Reading game files."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from catan_lab import _files
from catan_lab._checks import check_bool, check_int
from catan_lab.board.board import Board
from catan_lab.board.resources import UNKNOWN
from catan_lab.board.rules import OPTIONS, read_options
from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError, GameError, ReadError, quote
from catan_lab.game import unknown
from catan_lab.game.game import Game
from catan_lab.game.guesses import FILE_WORK, fill_in, without_idle_claims
from catan_lab.game.notation import COMMENT, read_move
from catan_lab.game.saving import (
    MAX_CHARACTERS,
    NEWEST_FORMAT,
    OWN_KEYS,
    checksum,
    is_untouched,
    refuse_stray_settings,
    respelled,
    without_signature,
)
from catan_lab.game.unknown import Search

_NEEDED = ("format", "variant", "players", "board", "moves")
_UNKNOWN_CARDS_WORK = 2 * FILE_WORK  # enough for a Regatta of 50 laps that is typed from one seat
_GAVE_UP = f"the search for the unknown cards stops after replaying {_UNKNOWN_CARDS_WORK:,} moves; name more of them"


class _MoveLine(NamedTuple):
    offset: int  # among the lines of `moves`, from 0, with blank lines and comments counted
    text: str


def load(path: _files.FilePath) -> Game:
    """Read a game file, and replay its moves under the rules.

    Parameters
    ----------
    path : str or path
        A file that `game.save` wrote, or that someone typed: TOML in UTF-8, of up to 5,000,000 characters.

    Returns
    -------
    Game
        The game after the file's last move. A card typed as "?" is guessed so that the later moves are legal.

    Raises
    ------
    GameError
        At a faulty move. Its `.move` is that move's number, and its `.game` has all the moves before it.
    CatanError
        If the file cannot be read, or has a fault outside its moves.

    Examples
    --------
    >>> import catan_lab as cl
    >>> cl.play("rally", seed=1).at(30).save("friday.toml")
    >>> len(cl.load("friday.toml").moves)
    30
    """
    return read(_files.read_text(path, MAX_CHARACTERS))


def read(text: str) -> Game:
    """The game in the text of a file."""
    keys = _keys(text)
    game = _game_before_its_moves(keys)
    lines = _move_lines(keys["moves"])
    moves, read_error = _read_moves(lines, game.players)
    has_unknown_cards = game._filling or any(UNKNOWN in move.gives for move in moves)
    made, why_illegal = (_play_with_unknown_cards if has_unknown_cards else _play_with_guesses)(game, moves)
    # An illegal move is told first, since it comes before any line that could not be read.
    if fault := why_illegal or read_error:
        raise GameError(f"move {made + 1}, {_where(lines[made], text)}: {fault}", game, made + 1)
    if not COMMENT.search(without_signature(text)):
        game._source = checksum(text)
    return game


def _play_with_guesses(game: Game, moves: list[Move]) -> tuple[int, str | None]:
    """Make the moves. Gives how many were legal, and why the next one is not."""
    found = fill_in(game._fresh_table, moves, FILE_WORK)
    game._table = found.table
    game._moves = without_idle_claims(found.made)
    if found.error is None:
        return len(moves), None
    remark = "; no other guess for the ? before it was found to help" if game.guesses else ""
    return len(found.made), f"{found.error}{remark}"


def _play_with_unknown_cards(game: Game, moves: list[Move]) -> tuple[int, str | None]:
    """The same, by the steps that `game.play` takes. So a saved game opens with the guesses that it was played on."""
    search = Search(game._fresh_table, work=_UNKNOWN_CARDS_WORK)
    for index, move in enumerate(moves):
        try:
            unknown.play(game, move, search)
        except CatanError as error:
            return index, _GAVE_UP if search.is_exhausted else str(error)
    return len(moves), None


def _move_lines(moves: str) -> list[_MoveLine]:
    lines = [COMMENT.split(line, maxsplit=1)[0].strip() for line in moves.split("\n")]
    return [_MoveLine(offset, line) for offset, line in enumerate(lines) if line]


def _read_moves(lines: list[_MoveLine], players: tuple[str, ...]) -> tuple[list[Move], ReadError | None]:
    """The moves up to the first line that cannot be read, and that line's error."""
    read_line = cache(lambda typed: read_move(typed, players))  # most lines recur
    moves = []
    try:
        for line in lines:
            moves.append(read_line(line.text))
    except ReadError as error:
        return moves, error
    return moves, None


def _where(line: _MoveLine, text: str) -> str:
    """A move's line in the file, if it is found there. TOML's escapes can put it elsewhere."""
    if opening := re.search(r"""(?im)^[^\S\n]*moves\s*=\s*(?:\"\"\"|''')\n?""", text):
        file_lines = text.split("\n")
        index = text.count("\n", 0, opening.end()) + line.offset
        if index < len(file_lines) and line.text.split()[-1] in file_lines[index]:
            return f"line {index + 1}"
    return f"line {line.offset + 1} of the moves"


def read_typed_toml(text: str, what: str, known_keys: Iterable[str]) -> dict[str, Any]:
    """The keys of a file that someone may have typed. `what` names the kind of file."""
    # Word processors and Japanese keyboards indent with spaces that TOML does not know.
    return respelled(_toml(re.sub("[\xa0\u3000]", " ", text), what), known_keys)


def _toml(text: str, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"this is not a {what} in TOML: {str(error)[:200]}"
        if re.search(r"=\s*\[?[“”‘]", text):
            message += '; use straight quotes ("), not curly ones'
        elif "end of document" in str(error):
            message += "; the file may be cut off, or lack a closing quote"
        raise ReadError(message) from None


def _keys(text: str) -> dict[str, Any]:
    # What the kit itself saved is taken to the letter: its other keys were `game.notes`, whatever they look like.
    saved = is_untouched(text.rstrip() + "\n")
    keys = _toml(text, "game file") if saved else read_typed_toml(text, "game file", OWN_KEYS)
    if "format" in keys and (version := check_int("format", keys["format"], 1)) > NEWEST_FORMAT:
        raise ReadError(
            f"this game file has format {version}, which is newer than this kit; upgrade Catan Lab to read it"
        )
    for key in _NEEDED:
        if key not in keys:
            needed = ", ".join(_NEEDED).replace("format", "format = 1")
            raise ReadError(f"the key {key} is missing; a game file has {needed}, above any [table]")
    if not saved:
        refuse_stray_settings(keys)
    if not isinstance(keys["moves"], str):
        raise ReadError('moves must be one text between """ and """, with one move a line')
    return keys


def _game_before_its_moves(keys: dict[str, Any]) -> Game:
    options = keys.get("rules", {})
    if not isinstance(options, dict):
        raise ReadError(f"rules must be a table, under a line [rules], not {quote(options)}")
    board = Board.parse(keys["board"], custom=check_bool("custom_board", keys.get("custom_board", False)))
    game = Game(
        keys["variant"],
        board=board,
        players=keys["players"],
        rules=read_options(respelled(options, OPTIONS), board),
        seed=keys["seed"] if "seed" in keys else checksum(keys["board"] + keys["moves"]),
        position=keys.get("position"),
    )
    game.notes = {key: value for key, value in keys.items() if key not in OWN_KEYS}
    return game
