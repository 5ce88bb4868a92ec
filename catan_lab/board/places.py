"""Tiles, sides and corners: their names, where they lie and what touches what."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from catan_lab.errors import ReadError, quote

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
    tile_count: int  # in its name
    remedy: str


_TILE = _PlaceKind("tile", 1, "land is A1-A3, B1-B4, C1-C5, D1-D4 and E1-E3, and the sea is S1-S18")
_SIDE = _PlaceKind("side", 2, "name two tiles that touch, at least one of them land, such as A2-B2")
_CORNER = _PlaceKind("corner", 3, "name three tiles that meet, such as A1-A2-B2")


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


def _read(name: object, *kinds: _PlaceKind) -> str:
    """The kit's name for a typed place of one of these kinds. Its tiles may come in any order and letter case."""
    tiles = tile_words(name) if isinstance(name, str) else []
    if len(tiles) in [kind.tile_count for kind in kinds] and all(tile in TILES for tile in tiles):
        place = _name(*tiles)
        if place in TILES_AT:
            return place
    nouns = " or ".join(kind.noun for kind in kinds)
    remedies = ", or ".join(kind.remedy for kind in kinds)
    raise ReadError(f"{quote(name)} is not a {nouns}: {remedies}")


def read_tile(name: object) -> str:
    return _read(name, _TILE)


def read_side(name: object) -> str:
    return _read(name, _SIDE)


def read_corner(name: object) -> str:
    return _read(name, _CORNER)


def read_site(name: object) -> str:
    """A place where a piece can stand: a side or a corner."""
    return _read(name, _SIDE, _CORNER)
