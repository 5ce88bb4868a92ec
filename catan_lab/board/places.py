"""Tiles, sides and corners: their names, where they lie and what touches what."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.board.resources import DESERT, WORDS, fold_text, read_resource
from catan_lab.errors import ReadError, quote

if TYPE_CHECKING:
    from catan_lab.board.board import Board

Tiles = tuple[str, ...]  # a route, or any other list of tiles

ROWS = {
    "A": ("A1", "A2", "A3"),
    "B": ("B1", "B2", "B3", "B4"),
    "C": ("C1", "C2", "C3", "C4", "C5"),
    "D": ("D1", "D2", "D3", "D4"),
    "E": ("E1", "E2", "E3"),
}
LAND = tuple(tile for row in ROWS.values() for tile in row)
SEA = tuple(f"S{n}" for n in range(1, 19))  # clockwise from the north-west
TILES = LAND + SEA
NORTH = SEA[:4]  # the top row

_MAP = """
         S1  S2  S3  S4
      S18  A1  A2  A3  S5
    S17  B1  B2  B3  B4  S6
  S16  C1  C2  C3  C4  C5  S7
    S15  D1  D2  D3  D4  S8
      S14  E1  E2  E3  S9
        S13 S12 S11 S10
"""
# The land tile that a harbour faces, for each of S1 to S18.
_FACED_BY_HARBOUR = "A1 A2 A2 A3 B4 B4 C5 D4 D4 E3 E2 E2 E1 D1 D1 C1 B1 B1"


def _centres() -> dict[str, tuple[float, float]]:
    """Each tile's centre. C3 is at the origin, neighbours are one unit apart, and north is up."""
    rows = [line.split() for line in _MAP.strip().splitlines()]
    centres = {}
    for row_index, row in enumerate(rows):
        y = (len(rows) // 2 - row_index) * math.sqrt(3) / 2
        for column, tile in enumerate(row):
            centres[tile] = (column - (len(row) - 1) / 2, y)
    return centres


_CENTRE = _centres()


def _touch(tile: str, other: str) -> bool:
    return math.isclose(math.dist(_CENTRE[tile], _CENTRE[other]), 1)


def _name(*tiles: str) -> str:
    """The one name of the place where these tiles meet."""
    return "-".join(sorted(tiles, key=TILES.index))


# Seeded games depend on the order within each of these tables.

# tile -> the tiles that touch it
NEIGHBOURS = {tile: tuple(other for other in TILES if _touch(tile, other)) for tile in TILES}
# two tiles, in either order -> their side; two sea tiles have none
SIDE_BETWEEN = {
    (tile, other): _name(tile, other) for tile in TILES for other in NEIGHBOURS[tile] if tile in LAND or other in LAND
}
SIDES = tuple(dict.fromkeys(SIDE_BETWEEN.values()))
CORNERS = tuple(
    dict.fromkeys(
        _name(tile, second, third)
        for tile in LAND
        for second, third in combinations(NEIGHBOURS[tile], 2)
        if _touch(second, third)
    )
)
# any place -> the tiles in its name
TILES_AT = {place: tuple(place.split("-")) for place in TILES + SIDES + CORNERS}
# land tile -> its six corners, and side -> its two ends
CORNERS_OF = {
    place: tuple(corner for corner in CORNERS if all(tile in TILES_AT[corner] for tile in TILES_AT[place]))
    for place in LAND + SIDES
}
# corner -> the sides that end there
SIDES_AT = {corner: tuple(side for side in SIDES if corner in CORNERS_OF[side]) for corner in CORNERS}
# corner -> the corners one road away
NEXT_CORNERS = {
    corner: tuple(end for side in SIDES_AT[corner] for end in CORNERS_OF[side] if end != corner) for corner in CORNERS
}
# corner -> each side from it, paired with the corner at that side's other end
WAYS_FROM = {corner: tuple(zip(SIDES_AT[corner], NEXT_CORNERS[corner], strict=True)) for corner in CORNERS}
# sea tile -> the side whose two ends a harbour there serves
HARBOUR_SIDE = {sea: SIDE_BETWEEN[sea, land] for sea, land in zip(SEA, _FACED_BY_HARBOUR.split(), strict=True)}


class _PlaceKind(NamedTuple):
    noun: str
    places: Tiles
    remedy: str


_TILE = _PlaceKind("tile", TILES, "land is A1-A3, B1-B4, C1-C5, D1-D4 and E1-E3, and the sea is S1-S18")
_SIDE = _PlaceKind("side", SIDES, "name two tiles that touch, at least one of them land, such as A2-B2")
_CORNER = _PlaceKind("corner", CORNERS, "name three tiles that meet, such as A1-A2-B2")

_SEA_WORDS = ("sea", "coast", "water")
_DESERT_WORDS = (DESERT, "0", "7")
_MOST_WORDS = 6  # a number and a resource for each of a corner's tiles
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


def add_up(values: Iterable[float]) -> float:
    """The sum of floats, from left to right.

    The built-in `sum` rounds otherwise from Python 3.12 on. The last digit breaks a bot's ties, so with `sum` one
    seed would give different games. Whole numbers are safe with either.
    """
    total = 0.0
    for value in values:
        total += value
    return total


def position(place: str) -> tuple[float, float]:
    """Where a tile, side or corner lies on the map."""
    xs, ys = zip(*(_CENTRE[tile] for tile in TILES_AT[place]), strict=True)
    return add_up(xs) / len(xs), add_up(ys) / len(ys)


def clockwise(sea: str, steps: int) -> str:
    """The sea tile that lies `steps` further clockwise. Negative steps go the other way."""
    return SEA[(SEA.index(sea) + steps) % len(SEA)]


def tile_words(text: str) -> list[str]:
    """The would-be tile names in a typed place or route."""
    # Runs of letters and digits. A Japanese keyboard types ー for a hyphen, and Unicode calls that a letter.
    return re.findall(r"[^\W_ー]+", unicodedata.normalize("NFKC", text).upper())


def _read(name: object, board: Board | None, *kinds: _PlaceKind) -> str:
    """The kit's name for a typed place of one of these kinds. Its tiles may come in any order and letter case.

    With a `board`, the tiles may be given by their numbers too.
    """
    text = name if isinstance(name, str) else ""
    tiles = tile_words(text)
    if all(tile in TILES for tile in tiles):
        place = _name(*tiles)
        if any(place in kind.places for kind in kinds):
            return place
    nouns = " or ".join(kind.noun for kind in kinds)
    names_a_tile = any(re.fullmatch(r"[A-Z]\d+", tile) for tile in tiles)
    if board and not names_a_tile and re.search(rf"\d|{DESERT}", fold_text(text)):
        return _read_by_numbers(text, board, [place for kind in kinds for place in kind.places], nouns)
    remedies = ", or ".join(kind.remedy for kind in kinds)
    raise ReadError(f"{quote(name)} is not a {nouns}: {remedies}")


def _read_by_numbers(text: str, board: Board, places: Sequence[str], noun: str) -> str:
    """The one place that fits a text such as "6-4-3", "6 wood 4 grain 3 wool" or "6 4 sea"."""
    words = [_plain_word(word) for word in re.findall(r"\d+|[^\W\d_ー]+", fold_text(text)) if word != "and"]
    fitting = [place for place in places if len(words) <= _MOST_WORDS and _fits(words, TILES_AT[place], board)]
    if not fitting:
        raise ReadError(f"no {noun} of this board fits {quote(text)}: give the number of each of its tiles")
    if len(fitting) > 1:
        candidates = " or ".join(f"{place} ({_describe(place, board)})" for place in fitting)
        raise ReadError(f"{quote(text)} fits more than one {noun}: write {candidates}")
    return fitting[0]


def _plain_word(word: str) -> str:
    if word in _SEA_WORDS:
        return "sea"
    if WORDS.get(word, word) in _DESERT_WORDS:
        return DESERT
    return word if word.isdecimal() else read_resource(word)


def _fits(words: list[str], tiles: Tiles, board: Board) -> bool:
    """Whether the words list just these tiles, in some order. The sea and the desert may be left out."""
    if not words:
        return not any(tile in board.chips for tile in tiles)
    for tile in tiles:
        in_full = _words_for(tile, board)
        others = tuple(other for other in tiles if other != tile)
        for spelling in (in_full[:1], in_full, in_full[::-1]):
            if words[: len(spelling)] == spelling and _fits(words[len(spelling) :], others, board):
                return True
    return False


def _words_for(tile: str, board: Board) -> list[str]:
    if tile in board.chips:
        return [str(board.chips[tile]), board.resources[tile]]
    return [DESERT if tile in LAND else "sea"]


def _describe(place: str, board: Board) -> str:
    """A place as it looks on a real board. The compass tells apart those that touch one land tile only."""
    tiles = TILES_AT[place]
    looks = [" ".join(_words_for(tile, board)) for tile in tiles]
    if tiles[1] in LAND:
        return ", ".join(looks)
    (x, y), (tile_x, tile_y) = position(place), position(tiles[0])
    eighths_from_north = round(math.atan2(x - tile_x, y - tile_y) / (math.pi / 4))
    return f"{_COMPASS[eighths_from_north]} of {looks[0]}"


def read_tile(name: object) -> str:
    return _read(name, None, _TILE)


def read_side(name: object, board: Board | None = None) -> str:
    return _read(name, board, _SIDE)


def read_corner(name: object, board: Board | None = None) -> str:
    return _read(name, board, _CORNER)


def read_site(name: object, board: Board | None = None) -> str:
    """A place where a piece can stand: a side or a corner."""
    return _read(name, board, _SIDE, _CORNER)
