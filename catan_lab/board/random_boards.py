"""Random boards, from the pieces in the box (B1).

A seed's board is promised to stay the same, so the order of the draws here must not change.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from catan_lab.board.box import BOXED_CHIPS, BOXED_HARBOURS, BOXED_TILES, Layout
from catan_lab.island.dice import RED_CHIPS
from catan_lab.island.places import LAND, NEIGHBOURS, SEA, position
from catan_lab.island.resources import DESERT

Piece = TypeVar("Piece")

CHIP_ORDERS = ("spiral", "shuffled")


def random_layout(random: Random, chip_order: str) -> Layout:
    """Shuffled tiles and harbours, with the chips laid in one of the CHIP_ORDERS."""
    resources = _deal(list(BOXED_TILES.elements()), LAND, random)
    harbours = _deal(list(BOXED_HARBOURS.elements()), SEA[::2], random)
    producing = [tile for tile in LAND if resources[tile] != DESERT]
    chips = _spiral_chips(producing, random) if chip_order == "spiral" else _shuffled_chips(producing, random)
    return {tile: (resources[tile], chips.get(tile)) for tile in LAND}, harbours


def _deal(pieces: Sequence[Piece], tiles: Sequence[str], random: Random) -> dict[str, Piece]:
    """One of the pieces for each tile, at random."""
    return dict(zip(tiles, random.sample(pieces, len(pieces)), strict=True))


def _spiral_chips(tiles: Sequence[str], random: Random) -> dict[str, int]:
    """The chips in their boxed order: anticlockwise and inwards, from one of the island's six corners."""
    start_degrees = 60 * random.randrange(6)

    def place_in_spiral(tile: str) -> tuple[int, int]:
        x, y = position(tile)
        ring = round(math.hypot(x, y))
        degrees = round(math.degrees(math.atan2(y, x)))
        return -ring, (degrees - start_degrees) % 360

    return dict(zip(sorted(tiles, key=place_in_spiral), BOXED_CHIPS, strict=True))


def _shuffled_chips(tiles: Sequence[str], random: Random) -> dict[str, int]:
    """The chips at random, dealt again until no 6 or 8 lies beside another."""
    while True:
        chips = _deal(BOXED_CHIPS, tiles, random)
        if not _red_chips_touch(chips):
            return chips


def _red_chips_touch(chips: Mapping[str, int]) -> bool:
    red = {tile for tile, chip in chips.items() if chip in RED_CHIPS}
    return any(other in red for tile in red for other in NEIGHBOURS[tile])
