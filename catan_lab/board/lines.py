"""The layout of a typed board: which of its words are rows, harbours or a title. `text.py` reads what they mean."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from catan_lab.errors import ReadError, quote
from catan_lab.island.places import LAND, ROWS
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES, WORDS, fold_text

VERSION = 1
DESERT_NUMBERS = ("0", "7")  # what people type beside the desert to mean "no chip"

Cells = list[list[str]]  # tokens, grouped by cell or by tile

_TILES_IN_WIDEST_ROW = len(ROWS["C"])
_TILES_IN_FIRST_ROW = len(ROWS["A"])
_MOST_HARBOUR_WORDS_IN_TITLE = 2  # "Port of wood and ore" is a title; with more it is a list. Set by eye.

# All patterns apply to folded text, which is in lower case.
_SEPARATOR = re.compile(r"[,;\t|、]")
# 3:1 or 2:1, also as the time of day that a spreadsheet makes of it: 3:01, 03:01:00 or 3:01 am.
_RATE = re.compile(r"(?<![\d:])0?([23]) ?: ?0?1(?::00)?(?: ?am\b)?(?!\d)")
_TOKEN = re.compile(
    r"\d:1(?!\d)"  # a harbour's rate
    r"|(?<![^\s(])-\d+"  # a negative number, but not the hyphen of ore-6
    r"|\d+(?:\.\d+)?"  # a number
    r"|[^\W\d_]+\?*"  # a word
    r"|\?+"  # the mark on a 3:1 harbour
)
_VERSION = re.compile(r"\W*(?:board )?(?:format|version)\W*(\d{1,9})\W*")  # format 1
_ROW_LABEL = re.compile(r"\W*(?:row )?([a-e])(?:\s*[:,;\t]|\b(?=\W*\w))")  # row a:

# The parts of a label such as "harbours clockwise from s2".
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
    """One typed row of land tiles."""

    tiles: Cells
    label: str | None  # the letter typed before it
    typed: str


class HarbourLine(NamedTuple):
    """One typed line of harbours."""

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
    _drop_titles(rows)
    return rows, harbours


def _drop_titles(rows: list[Row]) -> None:
    while rows and _starts_with_title(rows):
        title = rows.pop(0).typed
        if _NOT_A_TITLE.search(title):
            raise ReadError(
                f"the line {quote(title)} would be skipped as a title, but seems to say how the board lies. "
                "Label the rows A: (north) to E:, and the harbours as in 'harbours clockwise from S2:'; "
                "then remove that line, or put # before it"
            )


def harbour_kind(word: str) -> str | None:
    """A resource, or 3:1, which the harbour's own piece shows as a question mark."""
    kind = GENERIC if word == "?" else WORDS.get(word)
    return None if kind == DESERT else kind


def is_number(token: str) -> bool:
    """Whether a token could be a chip. A rate such as 3:1 could not."""
    return token[-1].isdigit() and ":" not in token


def tokens_in(typed: str) -> list[str]:
    """The words, numbers and rates of a short text, such as one harbour's."""
    return _TOKEN.findall(_with_plain_rates(fold_text(typed)))


def _with_plain_rates(text: str) -> str:
    return _RATE.sub(r" \1:1 ", text)


def _lines(text: str) -> Iterator[str]:
    """The lines without comments. One that holds several rows, or rows and harbours, is taken apart."""
    for typed in fold_text(text).splitlines():
        line = _with_plain_rates(typed.partition("#")[0].replace("\ufeff", ""))
        if version := _VERSION.fullmatch(line):
            if int(version[1]) != VERSION:
                raise ReadError(f"this board text is version {version[1]}, not {VERSION}; upgrade Catan Lab to read it")
            continue
        yield from _split_long_line(line)


def _split_long_line(line: str) -> list[str]:
    """A line with more tiles than any row has, as its rows and then its harbours. Any other line stays whole."""
    harbour_word = re.search(_HARBOUR_WORD, line)
    cut = harbour_word.start() if harbour_word else len(line)
    land, sea = line[:cut], line[cut:]
    if _count_whole_tiles(_tiles(land)) <= _TILES_IN_WIDEST_ROW:
        return [line]
    # A slash may divide the rows, but may also stand between single tiles, or inside one.
    parts = land.split("/")
    if any(_count_whole_tiles(_tiles(part)) > 1 for part in parts):
        return [*parts, sea]
    return [land, sea]


def _is_harbours(line: str, rows_before: int, harbours_before: bool) -> bool:
    """Whether a line lists harbours: by its label, or by having no chips where no more rows are due."""
    tiles = _tiles(line)
    harbour_words = sum(harbour_kind(token) is not None for tile in tiles for token in tile)
    if label := _HARBOUR_LABEL.match(line):
        # At the top, a line such as "Port Royal" is a title.
        only_label = not _cells(line[label.end() :])
        if rows_before or harbour_words > _MOST_HARBOUR_WORDS_IN_TITLE or only_label:
            return True
    harbours_are_due = harbours_before or rows_before >= len(ROWS)
    return harbours_are_due and harbour_words > 0 and _count_whole_tiles(tiles) == 0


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
    if len(row.tiles) != len(LAND) or _count_whole_tiles(row.tiles) <= _TILES_IN_WIDEST_ROW:
        return [row]
    tiles = iter(row.tiles)
    first, *others = (list(islice(tiles, len(names))) for names in ROWS.values())
    return [row._replace(tiles=first), *(Row(other, None, row.typed) for other in others)]


def _starts_with_title(rows: list[Row]) -> bool:
    """Whether the first line is a heading, and not a mistyped first row or stray tiles."""
    first = rows[0].tiles
    if len(rows) > len(ROWS):
        return _count_whole_tiles(first) < min(len(first), _TILES_IN_FIRST_ROW)
    return _count_whole_tiles(first) == 0 and len(rows) > 1 and len(rows[1].tiles) == _TILES_IN_FIRST_ROW


def _count_whole_tiles(tiles: Cells) -> int:
    """How many of these have both a resource and a number."""
    return sum(len(tile) == 2 and any(WORDS.get(token) in RESOURCES for token in tile) for tile in tiles)


def _cells(line: str) -> Cells:
    """The tokens between each two separators. Empty cells are left out."""
    return [tokens for cell in _SEPARATOR.split(line) if (tokens := _TOKEN.findall(cell))]


def _tiles(line: str) -> Cells:
    """Group a row's tokens into tiles: a word and its number, in either order."""
    label = _ROW_LABEL.match(line)
    cells = _cells(line[label.end() :] if label else line)
    if all(len(cell) == 1 for cell in cells):  # as in "ore, 10, wool, 2", where the commas tell nothing
        cells = [[token for (token,) in cells]]
    return [tile for cell in cells for tile in _tiles_in_cell(cell)]


def _tiles_in_cell(cell: list[str]) -> Cells:
    tiles: Cells = []
    for token in cell:
        last_is_half = bool(tiles) and len(tiles[-1]) == 1
        if last_is_half and _belong_together(tiles[-1][0], token, fill_the_cell=len(cell) == 2):
            tiles[-1].append(token)
        else:
            tiles.append([token])
    return tiles


def _belong_together(first: str, second: str, fill_the_cell: bool) -> bool:
    """Whether two tokens are one tile. In "desert 3 wood", the 3 belongs to the wood."""
    if is_number(first) == is_number(second):
        return False
    word, number = (second, first) if is_number(first) else (first, second)
    return fill_the_cell or WORDS.get(word) != DESERT or number in DESERT_NUMBERS
