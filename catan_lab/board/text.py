"""The board text: read as people type it, written in one plain form."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from catan_lab.board.dice import CHIPS
from catan_lab.board.places import LAND, ROWS, SEA, clockwise
from catan_lab.board.resources import DESERT, GENERIC, RESOURCES, WORDS, fold
from catan_lab.errors import LimitError, ReadError, quote, suggest

VERSION = 1
MAX_CHARACTERS = 100_000
MAX_FAULTS = 40

BOXED_TILES = Counter({"wood": 4, "brick": 3, "wool": 4, "grain": 4, "ore": 3, DESERT: 1})
BOXED_CHIPS = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)  # in the order of the spiral
BOXED_HARBOURS = Counter({GENERIC: 4, **dict.fromkeys(RESOURCES, 1)})

Tile = tuple[str, int | None]  # what it yields, and its chip
Cells = list[list[str]]

_SEPARATOR = re.compile(r"[,;\t|、]")
# A spreadsheet takes 3:1 for a time of day.
_RATE = re.compile(r"(?<![\d:])0?([23]) ?: ?0?1(?::00)?(?: ?am\b)?(?!\d)")
_TOKEN = re.compile(r"\d:1(?!\d)|(?<![^\s(])-\d+|\d+(?:\.\d+)?|[^\W\d_]+|\?")
_HARBOUR_WORD = r"(?:harbou?rs?|ports?)(?![a-z])|(?<!一般)港"
_LABEL = re.compile(rf"\W*(?:{_HARBOUR_WORD})(?:\W*from\W*s\s*(\d{{1,9}})\)?)?\s*:?")
_ROW_LABEL = re.compile(r"^\W*(?:row )?[a-e]\s*[:,;\t]")
_VERSION = re.compile(r"\W*(?:board )?(?:format|version)\W*(\d{1,9})\W*")


def write(tiles: Mapping[str, Tile], harbours: Mapping[str, str]) -> str:
    words = {name: kind if chip is None else f"{kind} {chip}" for name, (kind, chip) in tiles.items()}
    rows = [", ".join(words[name] for name in row) for row in ROWS.values()]
    label = "harbours" if "S1" in harbours else "harbours from S2"
    return "\n".join([*rows, f"{label}: {', '.join(harbours.values())}"]) + "\n"


def read(text: str, custom: bool) -> tuple[dict[str, Tile], dict[str, str]]:
    """The tiles and harbours of a board text, or one error with all of its faults."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the board text is over the limit of {MAX_CHARACTERS:,} characters; a board takes six lines")
    faults: list[str] = []
    rows, ports = _sort_lines(text)
    tiles = _read_rows(rows, faults)
    harbours = _read_harbours(ports, faults)
    faults += _mix_faults(tiles, harbours, custom)
    if faults:
        more = [f"and {len(faults) - MAX_FAULTS} more"] if len(faults) > MAX_FAULTS else []
        raise ReadError("\n- ".join(["the board cannot be read:", *faults[:MAX_FAULTS], *more]))
    return tiles, harbours


def _cells(line: str) -> Cells:
    return [tokens for cell in _SEPARATOR.split(line) if (tokens := _TOKEN.findall(cell))]


def _sort_lines(text: str) -> tuple[list[list[list[str]]], list[str]]:
    """The rows, each a list of tiles' tokens, and the lines of harbours."""
    rows: list[Cells] = []
    ports: list[str] = []
    for typed in fold(text).splitlines():
        line = _RATE.sub(r" \1:1 ", typed.partition("#")[0].replace("\ufeff", ""))
        if version := _VERSION.fullmatch(line):
            if int(version[1]) != VERSION:
                raise ReadError(f"this board text is version {version[1]}, not {VERSION}; upgrade Catan Lab to read it")
            continue
        tiles = _pair(_cells(_ROW_LABEL.sub("", line)))
        named = sum(WORDS.get(token) in BOXED_HARBOURS for tile in tiles for token in tile)
        unlabelled = _good_tiles(tiles) == 0 and named and (ports or len(rows) >= len(ROWS))
        if unlabelled or (_LABEL.match(line) and (rows or named > 2)):
            ports.append(line)
        elif tiles:
            rows.append(tiles)
    while rows and _is_title(rows):
        del rows[0]
    return rows, ports


def _good_tiles(tiles: Cells) -> int:
    return sum(len(tile) == 2 and any(WORDS.get(token) in RESOURCES for token in tile) for tile in tiles)


def _is_title(rows: list[Cells]) -> bool:
    """Whether the first line is a heading, and not a mistyped first row."""
    if len(rows) > len(ROWS):
        return _good_tiles(rows[0]) < len(ROWS["A"])
    return _good_tiles(rows[0]) == 0 and len(rows) > 1 and len(rows[1]) == len(ROWS["A"])


def _is_number(token: str) -> bool:
    return token[-1].isdigit() and ":" not in token


def _pair(cells: Cells) -> Cells:
    """Group a row's tokens into tiles: a word and its number, in either order."""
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
    if _is_number(first) == _is_number(second):
        return False
    word, number = (second, first) if _is_number(first) else (first, second)
    return alone or WORDS.get(word) != DESERT or number in ("0", "7")


def _read_rows(rows: list[Cells], faults: list[str]) -> dict[str, Tile]:
    if len(rows) != len(ROWS):
        sizes = f" (of {', '.join(str(len(row)) for row in rows[:9])} tiles)" if rows else ""
        faults.append(f"found {len(rows)} rows{sizes}; type five lines of 3, 4, 5, 4 and 3 tiles, north to south")
    tiles = {}
    for line, ((letter, names), row) in enumerate(zip(ROWS.items(), rows, strict=False), 1):
        if len(row) != len(names) and len(rows) == len(ROWS):
            faults.append(f"row {line} ({letter}) has {len(row)} tiles; it needs {len(names)}")
        for number, tokens in enumerate(row[:MAX_FAULTS], 1):
            tile, wrong = _read_tile(tokens)
            faults += [f"row {line}, tile {number} ({letter}{number}): {fault}" for fault in wrong]
            if not wrong:
                tiles[f"{letter}{number}"] = tile
    return tiles


def _read_tile(tokens: list[str]) -> tuple[Tile, list[str]]:
    word = next((token for token in tokens if not _is_number(token)), None)
    number = next((token for token in tokens if _is_number(token)), None)
    kind = WORDS.get(word or "", "")
    if kind == DESERT:
        return (DESERT, None), [] if number in (None, "0", "7") else [f"the desert has no chip; remove {quote(number)}"]
    wrong = []
    if word is None:
        wrong.append(f"the chip {quote(number)} has no resource; write a tile like 'brick 6'")
    elif kind not in RESOURCES:
        wrong.append(f"{quote(word)} is not a resource{suggest(word, WORDS)}; use {', '.join(BOXED_TILES)}")
    if number is None:
        return (kind, None), wrong or [f"{kind} has no chip; add its number, like '{kind} 6'"]
    if float(number) not in CHIPS:
        return (kind, None), [*wrong, f"there is no chip {quote(number)}; chips run from 2 to 12, without 7"]
    return (kind, int(float(number))), wrong


def _harbour_words(cells: Cells) -> list[str]:
    """One word per harbour. A rate beside a name, as in `2:1 ore` or `any 3:1`, adds nothing."""
    words = []
    for cell in cells:
        named = [token for token in cell if token != "2:1"]
        if len(cells) > 1 and len(named) == 2 and len(set(named)) == 2 and {*map(WORDS.get, named)} == {GENERIC}:
            named = [GENERIC]
        words += named or (cell if len(cells) == BOXED_HARBOURS.total() else [])
    return words


def _read_harbours(lines: list[str], faults: list[str]) -> dict[str, str]:
    if not lines:
        faults.append("the harbours are missing; add a line like 'harbours: 3:1, grain, ore, ...', clockwise from S1")
        return {}
    label = _LABEL.match(lines[0])
    first = f"S{int(label[1])}" if label and label[1] else "S1"
    if first not in SEA:
        faults.append(f"harbours from {first}: the sea tiles are S1 to S18")
        first = "S1"
    text = re.sub(_HARBOUR_WORD, " ", ",".join(lines)[label.end() if label else 0 :])
    words = _harbour_words(_cells(text))
    if len(words) != BOXED_HARBOURS.total():
        faults.append(f"found {len(words)} harbours; list all nine, clockwise from {first}")
    harbours = {}
    for number, word in enumerate(words[:MAX_FAULTS]):
        sea = clockwise(first, 2 * number)
        if WORDS.get(word) in BOXED_HARBOURS:
            harbours[sea] = WORDS[word]
        else:
            hint = suggest(word, BOXED_HARBOURS)
            faults.append(f"harbour {number + 1} ({sea}): {quote(word)} is not a harbour{hint}; use 3:1 or a resource")
    return {sea: harbours[sea] for sea in SEA if sea in harbours}


def _mix_faults(tiles: Mapping[str, Tile], harbours: Mapping[str, str], custom: bool) -> list[str]:
    """What differs from the box, judged only for the parts that were read whole."""
    faults: list[str] = []
    if set(tiles) == set(LAND):
        kinds = {name: kind for name, (kind, _) in tiles.items()}
        chips = {name: str(chip) for name, (_, chip) in tiles.items() if chip}
        if not custom:
            faults += _unboxed("tiles", kinds, BOXED_TILES.elements())
            faults += _unboxed("chips", chips, map(str, sorted(BOXED_CHIPS)))
        elif len(chips) != len(BOXED_CHIPS):
            faults.append(f"found {len(LAND) - len(chips)} deserts; even a custom board has exactly one")
    if len(harbours) == BOXED_HARBOURS.total() and not custom:
        faults += _unboxed("harbours", harbours, BOXED_HARBOURS.elements())
    if faults and not custom:
        faults[-1] += ". Correct the slip or, if it is meant, ask for a custom board (custom=True, or --custom)"
    return faults


def _unboxed(what: str, placed: Mapping[str, str], boxed: Iterable[str]) -> Sequence[str]:
    found, wanted = Counter(placed.values()), Counter(boxed)
    missing = ", ".join((wanted - found).elements())
    extra = ", ".join(
        f"{kind} (on {', '.join(place for place in placed if placed[place] == kind)}: {count} too many)"
        for kind, count in (found - wanted).items()
    )
    if not missing and not extra:
        return []
    return [f"the {what} are not the boxed mix: missing {missing or 'none'}; extra {extra or 'none'}"]
