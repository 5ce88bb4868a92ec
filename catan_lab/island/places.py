"""Tiles, sides and corners: their names, where they lie and what touches what."""

import math
import re
import unicodedata
from itertools import combinations

from catan_lab.errors import ReadError, quote
from catan_lab.island.arithmetic import add_up

Tiles = tuple[str, ...]  # a route, or any other list of tiles

ROWS = {row: tuple(f"{row}{n + 1}" for n in range(size)) for row, size in zip("ABCDE", (3, 4, 5, 4, 3), strict=True)}
LAND = tuple(tile for row in ROWS.values() for tile in row)
SEA = tuple(f"S{n}" for n in range(1, 19))
TILES = LAND + SEA
NORTH = SEA[:4]

_MAP = """
S1 S2 S3 S4
S18 A1 A2 A3 S5
S17 B1 B2 B3 B4 S6
S16 C1 C2 C3 C4 C5 S7
S15 D1 D2 D3 D4 S8
S14 E1 E2 E3 S9
S13 S12 S11 S10
"""
_SHORE = "A1 A2 A2 A3 B4 B4 C5 D4 D4 E3 E2 E2 E1 D1 D1 C1 B1 B1"

# Neighbouring centres are one unit apart, and north is up.
_CENTRE = {
    tile: (column - (len(row) - 1) / 2, (3 - line) * math.sqrt(3) / 2)
    for line, row in enumerate(map(str.split, _MAP.strip().splitlines()))
    for column, tile in enumerate(row)
}


def _name(*tiles: str) -> str:
    return "-".join(sorted(tiles, key=TILES.index))


NEIGHBOURS = {a: tuple(b for b in TILES if 0 < math.dist(_CENTRE[a], _CENTRE[b]) < 1.1) for a in TILES}
SIDE_BETWEEN = {(a, b): _name(a, b) for a in TILES for b in NEIGHBOURS[a] if a in LAND or b in LAND}
SIDES = tuple(dict.fromkeys(SIDE_BETWEEN.values()))
CORNERS = tuple(
    dict.fromkeys(_name(a, b, c) for a in LAND for b, c in combinations(NEIGHBOURS[a], 2) if c in NEIGHBOURS[b])
)
TILES_AT = {place: tuple(place.split("-")) for place in TILES + SIDES + CORNERS}
CORNERS_OF = {
    place: tuple(corner for corner in CORNERS if all(tile in TILES_AT[corner] for tile in TILES_AT[place]))
    for place in LAND + SIDES
}
SIDES_AT = {corner: tuple(side for side in SIDES if corner in CORNERS_OF[side]) for corner in CORNERS}
SIDES_OF = {tile: tuple(SIDE_BETWEEN[tile, other] for other in NEIGHBOURS[tile]) for tile in LAND}
NEXT_CORNERS = {
    corner: tuple(end for side in SIDES_AT[corner] for end in CORNERS_OF[side] if end != corner) for corner in CORNERS
}
WAYS_FROM = {corner: tuple(zip(SIDES_AT[corner], NEXT_CORNERS[corner], strict=True)) for corner in CORNERS}
HARBOUR_SIDE = {sea: SIDE_BETWEEN[sea, land] for sea, land in zip(SEA, _SHORE.split(), strict=True)}

_KINDS = {
    1: ("tile", "land is A1-A3, B1-B4, C1-C5, D1-D4 and E1-E3, and the sea is S1-S18"),
    2: ("side", "name two tiles that touch, at least one of them land, such as A2-B2"),
    3: ("corner", "name three tiles that meet, such as A1-A2-B2"),
}


def position(place: str) -> tuple[float, float]:
    """Where a tile, side or corner lies on the map."""
    xs, ys = zip(*(_CENTRE[tile] for tile in TILES_AT[place]), strict=True)
    return add_up(xs) / len(xs), add_up(ys) / len(ys)


def clockwise(sea: str, steps: int) -> str:
    return SEA[(SEA.index(sea) + steps) % len(SEA)]


def tile_words(text: str) -> list[str]:
    """The would-be tile names in a typed place or route."""
    return re.findall(r"[^\W_ー]+", unicodedata.normalize("NFKC", text).upper())


def _read(name: object, *sizes: int) -> str:
    tiles = tile_words(name) if isinstance(name, str) else []
    if len(tiles) in sizes and all(tile in TILES for tile in tiles) and _name(*tiles) in TILES_AT:
        return _name(*tiles)
    kinds, hints = zip(*(_KINDS[size] for size in sizes), strict=True)
    raise ReadError(f"{quote(name)} is not a {' or '.join(kinds)}: {', or '.join(hints)}")


def read_tile(name: object) -> str:
    return _read(name, 1)


def read_side(name: object) -> str:
    return _read(name, 2)


def read_corner(name: object) -> str:
    return _read(name, 3)


def read_site(name: object) -> str:
    """A place where a piece can stand: a side or a corner."""
    return _read(name, 2, 3)
