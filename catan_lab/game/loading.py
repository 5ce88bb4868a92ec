"""Reading game files. `Game.__str__` writes them."""

import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from catan_lab import _files
from catan_lab._checks import check_bool, check_int
from catan_lab.board.board import Board
from catan_lab.board.resources import fold_text
from catan_lab.board.rules import OPTIONS, Rules, read_options
from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError, GameError, ReadError, quote
from catan_lab.game.game import MAX_CHARACTERS, NEWEST_FORMAT, OWN_KEYS, Game
from catan_lab.game.notation import COMMENT, read_move

_NEEDED = ("format", "variant", "players", "board", "moves")
_SIGNATURE = re.compile(r"(?m)^# saved by Catan Lab, [0-9a-f]{8}$")

_POSITION_KEYS = ("turn", "rolled", "robber")
_SETTINGS_TABLE = re.compile("rules|setting|option|config")
# Among other notes, as under [result], these more likely tell how the game went.
_EVERYDAY_WORDS = ("points", "finish")
# How alike, by difflib's measure, a key must be to pass for a misspelling. Less would refuse more of a
# writer's own notes, and more would let more slips pass unseen.
_LIKE_AN_OPTION = 0.85
_LIKE_A_TABLE = 0.75
_COMPARED_LETTERS = 40  # keeps a huge key from slowing the comparison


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
        The game after the file's last move. A move is legal if some cards in place of each "?" make it so.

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
    moves, read_error = _read_moves(lines, game)
    # An illegal move is told first, since it comes before any line that could not be read.
    made, why_illegal = _play(game, moves)
    if fault := why_illegal or read_error:
        raise GameError(f"move {made + 1}, {_where(lines[made], text)}: {fault}", game, made + 1)
    if not COMMENT.search(_SIGNATURE.sub("", text)):
        game.record.loaded_from = zlib.crc32(text.encode())
    return game


def _play(game: Game, moves: list[Move]) -> tuple[int, CatanError | None]:
    """Make the moves. Gives how many were legal, and why the next one is not."""
    for index, move in enumerate(moves):
        try:
            game.record.play(move)
        except CatanError as error:
            return index, error
    return len(moves), None


def _move_lines(moves: str) -> list[_MoveLine]:
    lines = [COMMENT.split(line, maxsplit=1)[0].strip() for line in moves.split("\n")]
    return [_MoveLine(offset, line) for offset, line in enumerate(lines) if line]


def _read_moves(lines: list[_MoveLine], game: Game) -> tuple[list[Move], ReadError | None]:
    """The moves up to the first line that cannot be read, and that line's error."""
    read_line = cache(lambda typed: read_move(typed, game.players, board=game.board))  # most lines recur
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
    saved = _files.is_signed(text.rstrip().encode() + b"\n", "game")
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
        _refuse_stray_settings(keys)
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
        seed=keys["seed"] if "seed" in keys else zlib.crc32((keys["board"] + keys["moves"]).encode()),
        position=keys.get("position"),
    )
    game.notes = {key: value for key, value in keys.items() if key not in OWN_KEYS}
    return game


def _squashed(key: str) -> str:
    """A key without its differences of case, hyphens, underscores and spaces."""
    return re.sub(r"[-_\s]", "", fold_text(key))


def _known_as(key: str, known: Iterable[str]) -> str | None:
    return next((name for name in known if _squashed(name) == _squashed(key)), None)


def respelled(table: dict[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """The table with `hand_limit` for `Hand-Limit`, and so on. Keys that are not known stay as typed."""
    spellings = {_squashed(name): name for name in known}
    plain: dict[str, Any] = {}
    for key, value in table.items():
        name = spellings.get(_squashed(key), key)
        if name in plain:
            raise ReadError(f"the key {name} is given twice, in different letter case or spelling; keep one")
        plain[name] = value
    return plain


def _refuse_stray_settings(keys: dict[str, Any]) -> None:
    """Keys of the writer's own are welcome, but not those that look like settings and would change nothing."""
    for key, value in keys.items():
        if key in OWN_KEYS:
            continue
        if _is_option(key, value) or _known_as(key, _POSITION_KEYS) or _is_settings_table(key, value):
            raise ReadError(
                f"{quote(key)} has no effect there; options go under [rules], a position under [position], "
                "and the seed above any [table]. If it is a note of your own, rename it"
            )


def _is_option(key: str, value: Any) -> bool:
    """Whether the key names an option, or nearly does and has a value for it: `lap = 1`, but not `finished = true`."""
    if _known_as(key, OPTIONS):
        return True
    option = _nearest(key, OPTIONS, _LIKE_AN_OPTION)
    if option is None:
        return False
    try:
        Rules(**{option: value})
    except CatanError:
        return False
    return True


def _nearest(key: str, known: Iterable[str], likeness: float) -> str | None:
    matches = get_close_matches(fold_text(key)[:_COMPARED_LETTERS], known, n=1, cutoff=likeness)
    return matches[0] if matches else None


def _is_settings_table(key: str, value: object) -> bool:
    """Whether a value is or holds a table that, by its name or by its keys, was meant to set something."""
    for name, table in _tables(key, value):
        if _SETTINGS_TABLE.search(fold_text(name)) or _nearest(name, ("rules", "position"), _LIKE_A_TABLE):
            return True
        settings = [inner for inner in table if _is_option(inner, table[inner]) or _known_as(inner, ["seed"])]
        has_only_settings = bool(table) and len(settings) == len(table)
        if has_only_settings or any(fold_text(inner) not in _EVERYDAY_WORDS for inner in settings):
            return True
    return False


def _tables(key: str, value: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every table in a value, at any depth, with its name."""
    waiting = [(key, value)]
    while waiting:
        name, inner = waiting.pop()
        if isinstance(inner, dict):
            yield name, inner
            waiting += inner.items()
        elif isinstance(inner, list):
            waiting += [(name, item) for item in inner]
