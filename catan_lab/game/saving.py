"""A game file's keys, and writing one."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import tomli_w

from catan_lab import _files
from catan_lab.board.board import Board
from catan_lab.board.resources import fold_text
from catan_lab.board.rules import OPTIONS, Rules, needs_format_2, write_options
from catan_lab.errors import CatanError, LimitError, ReadError, quote

if TYPE_CHECKING:
    from catan_lab.game.game import Game

# ----------------------------------------------------------------------------
# Writing game files.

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
        raise LimitError(cause, remedy="save fewer moves with game.at(...)")
    _files.save(path, content, "game", overwrite, loaded_from=game._source)


# ----------------------------------------------------------------------------
# The keys of a game file: which are the format's own, which are notes, and which are settings gone astray.

_POSITION_KEYS = ("turn", "rolled", "robber")
_SETTINGS_TABLE = re.compile("rules|setting|option|config")
# Among other notes, as under [result], these more likely tell how the game went.
_EVERYDAY_WORDS = ("points", "finish")
# How alike, by difflib's measure, a key must be to pass for a misspelling. Set by trial.
_LIKE_AN_OPTION = 0.85
_LIKE_A_TABLE = 0.75
_COMPARED_LETTERS = 40  # keeps a huge key from slowing the comparison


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


def refuse_stray_settings(keys: dict[str, Any]) -> None:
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
