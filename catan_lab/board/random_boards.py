"""The tiles, chips and harbours that come in the box, and random boards made of them (rule B1).

A seed's board is promised to stay the same, so the order of the draws here must not change.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from catan_lab.board.places import LAND, NEIGHBOURS, SEA, position
from catan_lab.board.resources import DESERT, GENERIC, RED_CHIPS, RESOURCES, WAYS

BOXED_TILES = Counter({"wood": 4, "brick": 3, "wool": 4, "grain": 4, "ore": 3, DESERT: 1})
BOXED_CHIPS = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)  # in the order of the spiral
BOXED_HARBOURS = Counter({GENERIC: 4, **dict.fromkeys(RESOURCES, 1)})

Tile = tuple[str, int | None]  # what it yields, and its chip
Layout = tuple[dict[str, Tile], dict[str, str]]  # a whole board: its land tiles, and its harbours by sea tile


Piece = TypeVar("Piece")

CHIP_ORDERS = ("spiral", "shuffled")

# The pips that a balanced board gives a resource, by its number of tiles: all that lie within 1.5 of an even share of
# the 58, which is 9.7 for three tiles and 12.9 for four. A narrower margin takes more deals, and leaves
# fewer different boards. One deal in 25 or so meets this one.
_EVEN_PIPS = {3: range(9, 12), 4: range(12, 15)}


def random_layout(random: Random, chip_order: str) -> Layout:
    """Shuffled tiles and harbours, with the chips laid in one of the CHIP_ORDERS."""
    resources = _deal(list(BOXED_TILES.elements()), LAND, random)
    harbours = _deal_harbours(random)
    chips = _lay_chips([tile for tile in LAND if resources[tile] != DESERT], chip_order, random)
    return {tile: (resources[tile], chips.get(tile)) for tile in LAND}, harbours


def balanced_layout(random: Random, chip_order: str) -> Layout:
    """A layout that meets the criteria in `Board.random`.

    The chips are settled first, and the resources are then dealt under them. That takes some 150 deals in all, where
    dealing both afresh until they fit would take thousands.
    """
    harbours = _deal_harbours(random)
    desert = random.choice(LAND)
    producing = [tile for tile in LAND if tile != desert]

    chips = _lay_chips(producing, chip_order, random)
    while _like_chips_touch(chips) or _red_chips_touch(chips):
        chips = _lay_chips(producing, chip_order, random)

    boxed = [resource for resource in BOXED_TILES.elements() if resource != DESERT]
    resources = _deal(boxed, producing, random)
    while not _pips_are_even(resources, chips) or _has_clump(resources):
        resources = _deal(boxed, producing, random)
    return {tile: (resources.get(tile, DESERT), chips.get(tile)) for tile in LAND}, harbours


def _deal(pieces: Sequence[Piece], tiles: Sequence[str], random: Random) -> dict[str, Piece]:
    """One of the pieces for each tile, at random."""
    return dict(zip(tiles, random.sample(pieces, len(pieces)), strict=True))


def _deal_harbours(random: Random) -> dict[str, str]:
    return _deal(list(BOXED_HARBOURS.elements()), SEA[::2], random)


def _lay_chips(tiles: Sequence[str], chip_order: str, random: Random) -> dict[str, int]:
    """In a spiral, or else at random and dealt again until no 6 or 8 lies beside another."""
    if chip_order == "spiral":
        return _spiral_chips(tiles, random)
    chips = _deal(BOXED_CHIPS, tiles, random)
    while _red_chips_touch(chips):
        chips = _deal(BOXED_CHIPS, tiles, random)
    return chips


def _spiral_chips(tiles: Sequence[str], random: Random) -> dict[str, int]:
    """The chips in their boxed order: anticlockwise and inwards, from one of the island's six corners."""
    start_degrees = 60 * random.randrange(6)

    def place_in_spiral(tile: str) -> tuple[int, int]:
        x, y = position(tile)
        ring = round(math.hypot(x, y))
        degrees = round(math.degrees(math.atan2(y, x)))
        return -ring, (degrees - start_degrees) % 360

    return dict(zip(sorted(tiles, key=place_in_spiral), BOXED_CHIPS, strict=True))


def _red_chips_touch(chips: Mapping[str, int]) -> bool:
    red = {tile for tile, chip in chips.items() if chip in RED_CHIPS}
    return any(other in red for tile in red for other in NEIGHBOURS[tile])


def _like_chips_touch(chips: Mapping[str, int]) -> bool:
    return any(_like_neighbours(tile, chips) > 0 for tile in chips)


def _has_clump(resources: Mapping[str, str]) -> bool:
    """Whether three tiles of one resource are joined. If so, one of them touches the other two."""
    return any(_like_neighbours(tile, resources) > 1 for tile in resources)


def _like_neighbours(tile: str, pieces: Mapping[str, object]) -> int:
    return sum(pieces.get(other) == pieces[tile] for other in NEIGHBOURS[tile])


def _pips_are_even(resources: Mapping[str, str], chips: Mapping[str, int]) -> bool:
    pips: Counter[str] = Counter()
    for tile, chip in chips.items():
        pips[resources[tile]] += WAYS[chip]
    return all(total in _EVEN_PIPS[BOXED_TILES[resource]] for resource, total in pips.items())
