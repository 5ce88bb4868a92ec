"""The board text: read as people type it, written in one plain form."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from catan_lab.board.lines import Cells, HarbourLine, Row, harbour_kind, is_number, sort_lines
from catan_lab.errors import LimitError, ReadError, quote, suggest
from catan_lab.island.dice import CHIPS
from catan_lab.island.places import LAND, ROWS, SEA, clockwise
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES, WORDS

MAX_CHARACTERS = 100_000
MAX_FAULTS = 40

BOXED_TILES = Counter({"wood": 4, "brick": 3, "wool": 4, "grain": 4, "ore": 3, DESERT: 1})
BOXED_CHIPS = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)  # in the order of the spiral
BOXED_HARBOURS = Counter({GENERIC: 4, **dict.fromkeys(RESOURCES, 1)})

Tile = tuple[str, int | None]  # what it yields, and its chip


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
    rows, ports = sort_lines(text)
    tiles = _read_rows(_north_to_south(rows, faults), faults)
    harbours = _read_harbours(ports, faults)
    faults += _mix_faults(tiles, harbours, custom)
    if faults:
        more = [f"and {len(faults) - MAX_FAULTS} more"] if len(faults) > MAX_FAULTS else []
        raise ReadError("\n- ".join(["the board cannot be read:", *faults[:MAX_FAULTS], *more]))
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
    if len(rows) != len(ROWS):
        sizes = f" (of {', '.join(str(len(row)) for row in rows[:9])} tiles)" if rows else ""
        remedy = "type five lines of 3, 4, 5, 4 and 3 tiles, north to south, or all 19 on one line"
        faults.append(f"found {len(rows)} rows{sizes}; {remedy}")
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
    word = next((token for token in tokens if not is_number(token)), None)
    number = next((token for token in tokens if is_number(token)), None)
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
        generic = {*map(harbour_kind, named)} == {GENERIC}
        if len(cells) > 1 and generic and len(named) < len(cell):
            named = [" ".join(cell)]  # at odds with itself, as in `2:1 ?`
        elif len(cells) > 1 and generic and len(named) == len(set(named)) == 2:
            named = [GENERIC]
        words += named or (cell if len(cells) == BOXED_HARBOURS.total() else [])
    return words


def _harbour_order(lines: list[HarbourLine], faults: list[str]) -> tuple[str, int]:
    """The sea tile of the first harbour, and 1 for clockwise or -1 for anticlockwise."""
    starts = list(dict.fromkeys(start for line in lines for start in line.starts)) or ["S1"]
    steps = {step for line in lines for step in line.steps} or {1}
    if len(starts) > 1:
        faults.append(f"the harbours start both from {starts[0]} and from {starts[1]}; list all nine from one tile")
    if len(steps) > 1:
        faults.append("the harbours run both clockwise and anticlockwise; keep one")
    if starts[0] not in SEA:
        faults.append(f"harbours from {starts[0]}: the sea tiles are S1 to S18")
        return "S1", max(steps)
    return starts[0], max(steps)


def _read_harbours(lines: list[HarbourLine], faults: list[str]) -> dict[str, str]:
    if not lines:
        faults.append("the harbours are missing; add a line like 'harbours: 3:1, grain, ore, ...', clockwise from S1")
        return {}
    first, step = _harbour_order(lines, faults)
    words = _harbour_words([cell for line in lines for cell in line.cells])
    if len(words) != BOXED_HARBOURS.total():
        direction = "clockwise" if step == 1 else "anticlockwise"
        faults.append(f"found {len(words)} harbours; list all nine, {direction} from {first}")
    harbours = {}
    for number, word in enumerate(words[:MAX_FAULTS]):
        sea = clockwise(first, 2 * number * step)
        if kind := harbour_kind(word):
            harbours[sea] = kind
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
