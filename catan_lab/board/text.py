"""The board text: read as people type it, written in one plain form."""

from collections.abc import Mapping

from catan_lab._checks import not_none
from catan_lab.board.box import BOXED_HARBOURS, BOXED_TILES, Layout, Tile, custom_mix_faults, mix_faults
from catan_lab.board.lines import DESERT_NUMBERS, Cells, HarbourLine, Row, harbour_kind, is_number, sort_lines
from catan_lab.errors import LimitError, ReadError, TextWithRemedy, cause_of, quote, suggest
from catan_lab.island.dice import CHIPS
from catan_lab.island.places import ROWS, SEA, clockwise
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES, WORDS

MAX_CHARACTERS = 100_000  # a stated limit
# These keep the message short when the text is no board at all. Both were set by eye.
MAX_FAULTS = 40
_MAX_ROW_SIZES_SHOWN = 9

_HARBOUR_COUNT = BOXED_HARBOURS.total()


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
    rows, harbour_lines = sort_lines(text)
    tiles = _read_rows(_north_to_south(rows, faults), faults)
    harbours = _read_harbours(harbour_lines, faults)
    faults += custom_mix_faults(tiles) if custom else mix_faults(tiles, harbours)
    if faults:
        shown = faults[:MAX_FAULTS]
        if len(faults) > MAX_FAULTS:
            shown.append(f"and {len(faults) - MAX_FAULTS} more")
        lines = ["the board cannot be read:", *shown]
        raise ReadError(TextWithRemedy("\n- ".join(lines), "\n- ".join(map(cause_of, lines))))
    return tiles, harbours


def _north_to_south(rows: list[Row], faults: list[str]) -> list[Cells]:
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
        for number, tokens in enumerate(row[:MAX_FAULTS], 1):
            tile_faults: list[str] = []
            tile = _read_tile(tokens, tile_faults)
            faults += [f"row {line}, tile {number} ({letter}{number}): {fault}" for fault in tile_faults]
            if tile is not None:
                tiles[f"{letter}{number}"] = tile
    return tiles


def _wrong_number_of_rows(rows: list[Cells]) -> str:
    found = f"found {len(rows)} rows"
    if rows:
        sizes = ", ".join(str(len(row)) for row in rows[:_MAX_ROW_SIZES_SHOWN])
        found += f" (of {sizes} tiles)"
    return f"{found}; type five lines of 3, 4, 5, 4 and 3 tiles, north to south, or all 19 on one line"


def _read_tile(tokens: list[str], faults: list[str]) -> Tile | None:
    """A tile from its word and its number, or None after adding its faults to `faults`, which starts empty."""
    word = next((token for token in tokens if not is_number(token)), None)
    number = next((token for token in tokens if is_number(token)), None)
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
    if faults:
        return None
    return not_none(resource), int(float(not_none(number)))  # a spreadsheet may write 6.0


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


def _harbour_order(lines: list[HarbourLine], faults: list[str]) -> tuple[str, int]:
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


def _read_harbours(lines: list[HarbourLine], faults: list[str]) -> dict[str, str]:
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
    for number, word in enumerate(words[:MAX_FAULTS]):
        sea = clockwise(first, 2 * number * step)  # a harbour lies on every other sea tile
        if kind := harbour_kind(word):
            harbours[sea] = kind
        else:
            hint = suggest(word, BOXED_HARBOURS)
            faults.append(f"harbour {number + 1} ({sea}): {quote(word)} is not a harbour{hint}; use 3:1 or a resource")
    return {sea: harbours[sea] for sea in SEA if sea in harbours}
