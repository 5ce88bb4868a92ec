"""The ring on the map, and a ship's trail and buoys."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from catan_lab.board.places import position
from catan_lab.board.race_graphs import draw_ring
from catan_lab.board.racer import Racer
from catan_lab.engine.table import PlayerState
from catan_lab.figures.icons import circle
from catan_lab.figures.island import SCALE, Map, beside, between
from catan_lab.figures.routes import add_own_piece, racer_map, wait_tag
from catan_lab.figures.style import Point
from catan_lab.races.regatta.ring import Ring, ring_of

# Lengths on the map, in tiles.
_TRAIL_SPACING = 0.028  # between two ships' trails, as a share of their distance from the island's centre
_CLEAR_OF_HARBOUR = 0.73  # the share of the way to a harbour at which a trail stops, short of its label
_CLEAR_OF_SHIP = 0.27
_BUOY_RADIUS, _BUOY_SPACING = 0.06, 0.14
_MIDDLE_SEAT = 1.5  # of the four seat indexes


def ring_map(racer: Racer, ship: str, waits: Mapping[str, float] | None = None, scale: float = SCALE) -> Map:
    """The ring with its tolls, and a ship on one tile. `waits` are the mean turns spent on each tile."""
    island = racer_map(racer.board, racer, scale=scale)
    island.fade()
    draw_ring(island, racer.board, ring_of(racer.board, racer.rules).edges)
    for tile, wait in (waits or {}).items():
        towards_land = math.copysign(_CLEAR_OF_SHIP, -position(tile)[1] - 0.1)
        island.tags.append(wait_tag(beside(tile, 0, towards_land if tile == ship else 0), wait, island.px(12)))
    add_own_piece(island, "ship", [beside(ship, 0, 0.05)])
    return island


def ship_trail(ring: Ring, path: Sequence[tuple[int, str]], seat_index: int) -> list[list[Point]]:
    """A ship's path, in a ring of its own that leaves a gap at each harbour."""

    def on_own_ring(tile: str) -> Point:
        return between((0, 0), position(tile), 1 + _TRAIL_SPACING * (_MIDDLE_SEAT - seat_index))

    def leg(sea: str, harbour: str) -> list[Point]:
        return [on_own_ring(sea), between(on_own_ring(sea), on_own_ring(harbour), _CLEAR_OF_HARBOUR)]

    towards_harbours, from_harbours = [], []
    for _, tile in path[:-1]:
        for here, there in pairwise(ring.way_from[tile]):
            if here in ring.board.harbours:
                from_harbours.append(leg(there, here))
            else:
                towards_harbours.append(leg(here, there))
    return towards_harbours + from_harbours


def buoys(ring: Ring, player: PlayerState, seat_index: int) -> list[list[Point]]:
    """G5: a buoy marks the start, and a second one a lap done."""
    if player.start is None:
        return []
    x, y = beside(player.start, _BUOY_SPACING * (seat_index - _MIDDLE_SEAT), -_BUOY_RADIUS)
    heights = [y, y + 0.13] if player.tolls >= ring.lap_length else [y]
    return [circle((x, height), _BUOY_RADIUS, 10) for height in heights]
