"""The board text: read as people type it, and written in one plain form.

Reading takes two passes. `_sort_lines` tells which words are rows, harbours or a title, and `read` what they mean.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from catan_lab._display import counted
from catan_lab.board.places import LAND, ROWS, SEA, clockwise
from catan_lab.board.random_boards import BOXED_CHIPS, BOXED_HARBOURS, BOXED_TILES, Layout, Tile
from catan_lab.board.resources import CHIPS, DESERT, GENERIC, RESOURCES, WORDS, fold_text
from catan_lab.errors import LimitError, ReadError, quote, suggest

_FORMAT = 1
DESERT_NUMBERS = ("0", "7")  # what people type beside the desert to mean "no chip"

MAX_CHARACTERS = 100_000  # a stated limit
# These keep the message short when the text is no board at all. Lower limits would hide real slips.
_MAX_FAULTS = 40
_MAX_ROW_SIZES_SHOWN = 9

_HARBOUR_COUNT = BOXED_HARBOURS.total()

Cells = list[list[str]]  # tokens, grouped by cell or by tile

_TILES_IN_WIDEST_ROW = len(ROWS["C"])
_TILES_IN_FIRST_ROW = len(ROWS["A"])
_MOST_HARBOUR_WORDS_IN_TITLE = 2  # "Port of wood and ore" is a title; with more it is a list.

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


class _TypedRow(NamedTuple):
    """One typed row of land tiles."""

    tiles: Cells
    label: str | None  # the letter typed before it
    typed: str


class _HarbourLine(NamedTuple):
    """One typed line of harbours."""

    cells: Cells
    starts: list[str]  # the sea tiles that its label starts from
    steps: list[int]  # 1 if its label says clockwise, and -1 for anticlockwise


def write(tiles: Mapping[str, Tile], harbours: Mapping[str, str]) -> str:
    """The board text in its one plain form. The harbours must be in clockwise order."""
    words = {name: kind if chip is None else f"{kind} {chip}" for name, (kind, chip) in tiles.items()}
    rows = [", ".join(words[name] for name in row) for row in ROWS.values()]
    label = "harbours" if "S1" in harbours else "harbours from S2"
    return "\n".join([*rows, f"{label}: {', '.join(harbours.values())}"]) + "\n"


def read(text: str, custom: bool) -> Layout:
    """The tiles and harbours of a board text, or one error with all of its faults."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the board text is over the limit of {MAX_CHARACTERS:,} characters; a board takes six lines")
    faults: list[str] = []
    rows, harbour_lines = _sort_lines(text)
    tiles = _read_rows(_north_to_south(rows, faults), faults)
    harbours = _read_harbours(harbour_lines, faults)
    unboxed = [] if custom else mix_faults(tiles, harbours)
    faults += unboxed
    deserts = sum(resource == DESERT for resource, _ in tiles.values())
    if custom and set(tiles) == set(LAND) and deserts != 1:
        faults.append(f"found {deserts} deserts; even a custom board has exactly one")
    if faults:
        shown = faults[:_MAX_FAULTS]
        if len(faults) > _MAX_FAULTS:
            shown.append(f"and {len(faults) - _MAX_FAULTS} more")
        remedy = "correct the slip or, if it is meant, ask for a custom board (custom=True, or --custom)"
        is_told = unboxed and len(faults) <= _MAX_FAULTS
        raise ReadError("\n- ".join(["the board cannot be read:", *shown]), remedy=remedy if is_told else "")
    return tiles, harbours


def _sort_lines(text: str) -> tuple[list[_TypedRow], list[_HarbourLine]]:
    """The rows and the lines of harbours, each in the order typed."""
    rows: list[_TypedRow] = []
    harbours: list[_HarbourLine] = []
    label = None
    for line in _lines(text):
        if _is_harbours(line, len(rows), bool(harbours)):
            harbours.append(_harbour_line(line))
            continue
        if found := _ROW_LABEL.match(line):
            label = found[1].upper()
        if tiles := _tiles(line):
            rows += _cut_into_rows(_TypedRow(tiles, label, line.strip()))
            label = None  # until here, a label on a line of its own waits for its row
    _drop_titles(rows)
    return rows, harbours


def _drop_titles(rows: list[_TypedRow]) -> None:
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


def _is_number(token: str) -> bool:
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
            if int(version[1]) != _FORMAT:
                raise ReadError(f"this board text is version {version[1]}, not {_FORMAT}; upgrade Catan Lab to read it")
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


def _harbour_line(line: str) -> _HarbourLine:
    found = _HARBOUR_LABEL.match(line)
    label = found[0] if found else ""
    return _HarbourLine(
        cells=_cells(re.sub(_HARBOUR_WORD, " ", line.removeprefix(label))),
        starts=[f"S{int(number)}" for number in re.findall(_START, label)],
        steps=[-1 if against else 1 for against in re.findall(_DIRECTION, label)],
    )


def _cut_into_rows(row: _TypedRow) -> list[_TypedRow]:
    """Five rows from a line with the whole island. Any other line is one row."""
    if len(row.tiles) != len(LAND) or _count_whole_tiles(row.tiles) <= _TILES_IN_WIDEST_ROW:
        return [row]
    tiles = iter(row.tiles)
    first, *others = (list(islice(tiles, len(names))) for names in ROWS.values())
    return [row._replace(tiles=first), *(_TypedRow(other, None, row.typed) for other in others)]


def _starts_with_title(rows: list[_TypedRow]) -> bool:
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
    if _is_number(first) == _is_number(second):
        return False
    word, number = (second, first) if _is_number(first) else (first, second)
    return fill_the_cell or WORDS.get(word) != DESERT or number in DESERT_NUMBERS


def _north_to_south(rows: list[_TypedRow], faults: list[str]) -> list[Cells]:
    """Five labels give the order. Fewer must agree with the order typed."""
    by_label = {row.label: row.tiles for row in rows}
    if len(rows) == len(ROWS):
        if by_label.keys() == ROWS.keys():
            return [by_label[letter] for letter in ROWS]
        for line, (letter, row) in enumerate(zip(ROWS, rows, strict=True), 1):
            if row.label not in (None, letter):
                faults.append(
                    f"row {line} is labelled {row.label}, not {letter}; label the rows A (north) to E, once each"
                )
    return [row.tiles for row in rows]


def _read_rows(rows: list[Cells], faults: list[str]) -> dict[str, Tile]:
    """The tiles that can be read. What is wrong with the others is added to `faults`."""
    if len(rows) != len(ROWS):
        faults.append(_wrong_number_of_rows(rows))
    tiles = {}
    for line, ((letter, names), row) in enumerate(zip(ROWS.items(), rows, strict=False), 1):
        if len(row) != len(names) and len(rows) == len(ROWS):
            faults.append(f"row {line} ({letter}) has {len(row)} tiles; it needs {len(names)}")
        for number, tokens in enumerate(row[:_MAX_FAULTS], 1):
            tile_faults: list[str] = []
            tile = _read_tile(tokens, tile_faults)
            faults += [f"row {line}, tile {number} ({letter}{number}): {fault}" for fault in tile_faults]
            if tile is not None:
                tiles[f"{letter}{number}"] = tile
    return tiles


def _wrong_number_of_rows(rows: list[Cells]) -> str:
    found = f"found {counted(len(rows), 'row')}"
    if rows:
        sizes = ", ".join(str(len(row)) for row in rows[:_MAX_ROW_SIZES_SHOWN])
        found += f" (of {sizes} tiles)"
    return f"{found}; type five lines of 3, 4, 5, 4 and 3 tiles, north to south, or all 19 on one line"


def _read_tile(tokens: list[str], faults: list[str]) -> Tile | None:
    """A tile from its word and its number, or None after adding its faults to `faults`, which starts empty."""
    word = next((token for token in tokens if not _is_number(token)), None)
    number = next((token for token in tokens if _is_number(token)), None)
    resource = None if word is None else WORDS.get(word)
    if resource == DESERT:
        if number is None or number in DESERT_NUMBERS:
            return DESERT, None
        faults.append(f"the desert has no chip; remove {quote(number)}")
        return None

    if word is None:
        faults.append(f"the chip {quote(number)} has no resource; write a tile like 'brick 6'")
    elif resource not in RESOURCES:
        faults.append(f"{quote(word)} is not a resource{suggest(word, WORDS)}; use {', '.join(BOXED_TILES)}")
    elif number is None:
        faults.append(f"{resource} has no chip; add its number, like '{resource} 6'")
    if number is not None and float(number) not in CHIPS:
        faults.append(f"there is no chip {quote(number)}; chips run from 2 to 12, without 7")
    if faults or resource is None or number is None:
        return None
    return resource, int(float(number))  # a spreadsheet may write 6.0


def _harbour_words(cells: Cells) -> list[str]:
    """One word per harbour. A rate beside a name, as in `2:1 ore` or `any 3:1`, adds nothing."""
    words = []
    for cell in cells:
        names = [token for token in cell if token != "2:1"]
        # With no separators, all nine harbours share one cell, and each name is a harbour of its own.
        is_one_generic = len(cells) > 1 and set(map(harbour_kind, names)) == {GENERIC}
        if is_one_generic and "2:1" in cell:
            words.append(" ".join(cell))  # at odds with itself, as in `2:1 ?`, and refused later
        elif is_one_generic and len(names) == 2 and names[0] != names[1]:
            words.append(GENERIC)  # said twice, as in `any 3:1`
        elif names:
            words += names
        elif len(cells) == _HARBOUR_COUNT:
            words += cell  # a bare 2:1 in a harbour's place, which is refused later
    return words


def _harbour_order(lines: list[_HarbourLine], faults: list[str]) -> tuple[str, int]:
    """The sea tile of the first harbour, and 1 for clockwise or -1 for anticlockwise."""
    starts = list(dict.fromkeys(start for line in lines for start in line.starts))
    steps = {step for line in lines for step in line.steps}
    if len(starts) > 1:
        faults.append(f"the harbours start both from {starts[0]} and from {starts[1]}; list all nine from one tile")
    if len(steps) > 1:
        faults.append("the harbours run both clockwise and anticlockwise; keep one")
    first = starts[0] if starts else "S1"
    if first not in SEA:
        faults.append(f"harbours from {first}: the sea tiles are S1 to S18")
        first = "S1"
    return first, max(steps, default=1)


def _read_harbours(lines: list[_HarbourLine], faults: list[str]) -> dict[str, str]:
    """The harbours that can be read, clockwise. What is wrong with the others is added to `faults`."""
    if not lines:
        faults.append("the harbours are missing; add a line like 'harbours: 3:1, grain, ore, ...', clockwise from S1")
        return {}
    first, step = _harbour_order(lines, faults)
    words = _harbour_words([cell for line in lines for cell in line.cells])
    if len(words) != _HARBOUR_COUNT:
        direction = "clockwise" if step == 1 else "anticlockwise"
        faults.append(f"found {len(words)} harbours; list all nine, {direction} from {first}")
    harbours = {}
    for number, word in enumerate(words[:_MAX_FAULTS]):
        sea = clockwise(first, 2 * number * step)  # a harbour lies on every other sea tile
        if kind := harbour_kind(word):
            harbours[sea] = kind
        else:
            hint = suggest(word, BOXED_HARBOURS)
            faults.append(f"harbour {number + 1} ({sea}): {quote(word)} is not a harbour{hint}; use 3:1 or a resource")
    return {sea: harbours[sea] for sea in SEA if sea in harbours}


def mix_faults(tiles: Mapping[str, Tile], harbours: Mapping[str, str]) -> list[str]:
    """What differs from the box, judged only for the parts that are whole."""
    faults = []
    if set(tiles) == set(LAND):
        resources = {name: resource for name, (resource, _) in tiles.items()}
        chips = {name: str(chip) for name, (_, chip) in tiles.items() if chip is not None}
        faults += _differences("tiles", resources, BOXED_TILES.elements())
        faults += _differences("chips", chips, map(str, sorted(BOXED_CHIPS)))
    if len(harbours) == BOXED_HARBOURS.total():
        faults += _differences("harbours", harbours, BOXED_HARBOURS.elements())
    return faults


def _differences(what: str, placed: Mapping[str, str], boxed: Iterable[str]) -> list[str]:
    """One fault that lists the missing and the extra pieces, or no fault."""
    found = Counter(placed.values())
    wanted = Counter(boxed)
    if found == wanted:
        return []
    missing = ", ".join((wanted - found).elements())
    extra = []
    for kind, count in (found - wanted).items():
        places = ", ".join(place for place in placed if placed[place] == kind)
        extra.append(f"{kind} (on {places}: {count} too many)")
    return [f"the {what} are not the boxed mix: missing {missing or 'none'}; extra {', '.join(extra) or 'none'}"]
