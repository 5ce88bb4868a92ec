"""The layout of a typed board: which of its words are rows, harbours or a title. `text.py` reads what they mean."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from catan_lab.errors import ReadError, quote
from catan_lab.island.places import LAND, ROWS
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES, WORDS, fold

VERSION = 1

Cells = list[list[str]]  # tokens, grouped by cell or by tile

_SEPARATOR = re.compile(r"[,;\t|、]")
# A spreadsheet takes 3:1 for a time of day.
_RATE = re.compile(r"(?<![\d:])0?([23]) ?: ?0?1(?::00)?(?: ?am\b)?(?!\d)")
_TOKEN = re.compile(r"\d:1(?!\d)|(?<![^\s(])-\d+|\d+(?:\.\d+)?|[^\W\d_]+\?*|\?+")
_VERSION = re.compile(r"\W*(?:board )?(?:format|version)\W*(\d{1,9})\W*")
_ROW_LABEL = re.compile(r"\W*(?:row )?([a-e])(?:\s*[:,;\t]|\b(?=\W*\w))")

_HARBOUR_WORD = r"(?:harbou?rs?|ports?)(?![a-z])|(?<!一般)港"
_DIRECTION = r"(anti|counter)?[- ]?clockwise"
_START = r"(?:from|(?:start|begin)(?:s|n?ing)?(?: (?:at|from|on|with))?)[^\w?]*s\s*(\d{1,9})"
_HARBOUR_LABEL = re.compile(rf"\W*(?:{_HARBOUR_WORD})(?:[^\w?]*(?:{_DIRECTION}|{_START}))*")

# A title is not kept, so it must not say how the board lies.
_NOT_A_TITLE = re.compile(
    rf"{_START}|(?:anti|counter)[- ]?clockwise|upside.down|\b(?:flipped|mirrored|reversed)\b"
    r"|\b(?:south\W+to\W+north|bottom\W+to\W+top|east\W+to\W+west|right\W+to\W+left|bottom\W+up)\b"
    r"|\b(?:south|bottom)(?: row)? (?:first|(?:is )?(?:up|at the top|on top))|\bfrom (?:the )?(?:south|bottom)\b"
    rf"|(?:{_HARBOUR_WORD}).{{0,40}}(?:(?<![a-z])s\d|\beven\b)|\brobber\b.{{0,40}}\b[a-e]\d"
)


class Row(NamedTuple):
    tiles: Cells
    label: str | None  # the letter typed before it
    typed: str


class HarbourLine(NamedTuple):
    cells: Cells
    starts: list[str]  # the sea tiles that its label starts from
    steps: list[int]  # 1 if its label says clockwise, and -1 for anticlockwise


def sort_lines(text: str) -> tuple[list[Row], list[HarbourLine]]:
    """The rows and the lines of harbours, each in the order typed."""
    rows: list[Row] = []
    harbours: list[HarbourLine] = []
    label = None
    for line in _lines(text):
        if _is_harbours(line, len(rows), bool(harbours)):
            harbours.append(_harbour_line(line))
            continue
        if found := _ROW_LABEL.match(line):
            label = found[1].upper()
        if tiles := _tiles(line):
            rows += _cut_into_rows(Row(tiles, label, line.strip()))
            label = None  # until here, a label on a line of its own waits for its row
    while rows and _is_title(rows):
        title = rows.pop(0).typed
        if _NOT_A_TITLE.search(title):
            raise ReadError(
                f"the line {quote(title)} would be skipped as a title, but seems to say how the board lies. "
                "Label the rows A: (north) to E:, and the harbours as in 'harbours clockwise from S2:'; "
                "then remove that line, or put # before it"
            )
    return rows, harbours


def harbour_kind(word: str) -> str | None:
    """A resource, or 3:1, which the harbour's own piece shows as a question mark."""
    kind = GENERIC if word == "?" else WORDS.get(word)
    return None if kind == DESERT else kind


def is_number(token: str) -> bool:
    return token[-1].isdigit() and ":" not in token


def _lines(text: str) -> Iterator[str]:
    """The lines without comments. One that holds several rows, or rows and harbours, is taken apart."""
    for typed in fold(text).splitlines():
        line = _RATE.sub(r" \1:1 ", typed.partition("#")[0].replace("\ufeff", ""))
        if version := _VERSION.fullmatch(line):
            if int(version[1]) != VERSION:
                raise ReadError(f"this board text is version {version[1]}, not {VERSION}; upgrade Catan Lab to read it")
            continue
        found = re.search(_HARBOUR_WORD, line)
        cut = found.start() if found else len(line)
        land, sea = line[:cut], line[cut:]
        if _good_tiles(_tiles(land)) <= len(ROWS["C"]):
            yield line
            continue
        # A slash may also stand between single tiles, or inside one.
        parts = land.split("/")
        yield from parts if any(_good_tiles(_tiles(part)) > 1 for part in parts) else [land]
        yield sea


def _is_harbours(line: str, rows_before: int, harbours_before: bool) -> bool:
    tiles = _tiles(line)
    named = sum(harbour_kind(token) is not None for tile in tiles for token in tile)
    if label := _HARBOUR_LABEL.match(line):
        # At the top, a line such as "Port Royal" is a title.
        only_label = not _cells(line[label.end() :])
        if rows_before or named > 2 or only_label:
            return True
    return _good_tiles(tiles) == 0 and named > 0 and (harbours_before or rows_before >= len(ROWS))


def _harbour_line(line: str) -> HarbourLine:
    found = _HARBOUR_LABEL.match(line)
    label = found[0] if found else ""
    return HarbourLine(
        cells=_cells(re.sub(_HARBOUR_WORD, " ", line.removeprefix(label))),
        starts=[f"S{int(number)}" for number in re.findall(_START, label)],
        steps=[-1 if against else 1 for against in re.findall(_DIRECTION, label)],
    )


def _cut_into_rows(row: Row) -> list[Row]:
    """Five rows from a line with the whole island. Any other line is one row."""
    if len(row.tiles) != len(LAND) or _good_tiles(row.tiles) <= len(ROWS["C"]):
        return [row]
    tiles = iter(row.tiles)
    first, *others = (list(islice(tiles, len(names))) for names in ROWS.values())
    return [row._replace(tiles=first), *(Row(other, None, row.typed) for other in others)]


def _is_title(rows: list[Row]) -> bool:
    """Whether the first line is a heading, and not a mistyped first row or stray tiles."""
    first = rows[0].tiles
    if len(rows) > len(ROWS):
        return _good_tiles(first) < min(len(first), len(ROWS["A"]))
    return _good_tiles(first) == 0 and len(rows) > 1 and len(rows[1].tiles) == len(ROWS["A"])


def _good_tiles(tiles: Cells) -> int:
    return sum(len(tile) == 2 and any(WORDS.get(token) in RESOURCES for token in tile) for tile in tiles)


def _cells(line: str) -> Cells:
    return [tokens for cell in _SEPARATOR.split(line) if (tokens := _TOKEN.findall(cell))]


def _tiles(line: str) -> Cells:
    """Group a row's tokens into tiles: a word and its number, in either order."""
    label = _ROW_LABEL.match(line)
    cells = _cells(line[label.end() :] if label else line)
    if all(len(cell) == 1 for cell in cells):
        cells = [[token for (token,) in cells]]
    tiles: Cells = []
    for cell in cells:
        for at, token in enumerate(cell):
            last = tiles[-1] if at else []
            if len(last) == 1 and _belong_together(last[0], token, alone=len(cell) == 2):
                last.append(token)
            else:
                tiles.append([token])
    return tiles


def _belong_together(first: str, second: str, alone: bool) -> bool:
    if is_number(first) == is_number(second):
        return False
    word, number = (second, first) if is_number(first) else (first, second)
    return alone or WORDS.get(word) != DESERT or number in ("0", "7")
