"""The Regatta's pictures: the ring with its tolls, and a ship's trail and buoys."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from catan_lab.board.graphs import Edge, tiles_of
from catan_lab.board.places import Tiles, position
from catan_lab.board.race_graphs import ANY_RESOURCE, REGATTA_GRAPH, ways_along_coast
from catan_lab.board.racer import Racer
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.plotting import maps
from catan_lab.plotting.island import SCALE, Map, beside, between
from catan_lab.plotting.maps import add_own_piece, racer_map, wait_tag
from catan_lab.plotting.style import (
    SERIES,
    Point,
    circle,
    lines,
)
from catan_lab.races import RacePosition
from catan_lab.races.regatta.ring import ring_of

# Lengths on the map, in tiles.
_TRAIL_SPACING = 0.028  # between two ships' trails, as a share of their distance from the island's centre
_CLEAR_OF_HARBOUR = 0.73  # the share of the way to a harbour at which a trail stops, short of its label
_CLEAR_OF_SHIP = 0.27
_BUOY_RADIUS, _BUOY_SPACING = 0.06, 0.14
_MIDDLE_SEAT = 1.5  # of the four seat indexes


class RegattaPictures(maps.RacePictures):
    def add_edits(self, island: Map, rules: Rules) -> None:
        if REGATTA_GRAPH.is_edited(island.board, rules):
            _add_ring(island, REGATTA_GRAPH.edges_on(island.board, rules))

    def plan_map(self, start: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        return ring_map(start.racer, self.race.question(start, route, ()).tiles[0], scale=scale)

    def shown_path(self, table: BaseGame, player: PlayerState) -> Sequence[tuple[int, str]]:
        """The last lap."""
        return player.path[-ring_of(table.board, table.rules).lap_length - 1 :]

    def trail(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """A ship's path, in a ring of its own that leaves a gap at each harbour."""

        def on_own_ring(tile: str) -> Point:
            return between((0, 0), position(tile), 1 + _TRAIL_SPACING * (_MIDDLE_SEAT - seat_index))

        def leg(sea: str, harbour: str) -> list[Point]:
            return [on_own_ring(sea), between(on_own_ring(sea), on_own_ring(harbour), _CLEAR_OF_HARBOUR)]

        ring = ring_of(table.board, table.rules)
        towards_harbours, from_harbours = [], []
        for _, tile in self.shown_path(table, player)[:-1]:
            for here, there in pairwise(ring.way_from[tile]):
                if here in ring.board.harbours:
                    from_harbours.append(leg(there, here))
                else:
                    towards_harbours.append(leg(here, there))
        return towards_harbours + from_harbours

    def markers(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """G5: a buoy marks the start, and a second one a lap done."""
        if player.start is None:
            return []
        x, y = beside(player.start, _BUOY_SPACING * (seat_index - _MIDDLE_SEAT), -_BUOY_RADIUS)
        heights = [y, y + 0.13] if player.tolls >= ring_of(table.board, table.rules).lap_length else [y]
        return [circle((x, height), _BUOY_RADIUS, 10) for height in heights]


def _add_ring(island: Map, edges: Collection[Edge]) -> None:
    """The ring with its direction. A harbour shows its toll; any other toll gets a tag on its way."""
    legs: list[tuple[Point, Point]] = []
    open_tiles = tiles_of(edges)
    free_labels = {harbour for harbour in island.board.harbours if harbour not in open_tiles}
    for edge, way in ways_along_coast(edges).items():
        legs += pairwise(map(position, way))
        what = edge.resource or ANY_RESOURCE
        if edge.harbour in free_labels:
            island.labels[edge.harbour] = f"<b>pay {edge.cards}</b><br>{what}" if edge.cards else "<b>free</b>"
            free_labels.remove(edge.harbour)
        else:
            maps.add_toll_tag(island, way[0], way[1], f"{edge.cards} {what}" if edge.cards else "free")
    island.paths.append(lines(legs, SERIES[0], island.px(3)))
    island.add_arrows(legs, SERIES[0])
    maps.add_closed_tiles(island, [tile for tile in island.board.buoys if tile not in open_tiles], "no stop")


def ring_map(racer: Racer, ship: str, waits: Mapping[str, float] | None = None, scale: float = SCALE) -> Map:
    """The ring with its tolls, and a ship on one tile. `waits` are the mean turns spent on each tile."""
    island = racer_map(racer, scale=scale)
    island.fade()
    _add_ring(island, ring_of(racer.board, racer.rules).edges)
    for tile, wait in (waits or {}).items():
        towards_land = math.copysign(_CLEAR_OF_SHIP, -position(tile)[1] - 0.1)
        island.tags.append(wait_tag(beside(tile, 0, towards_land if tile == ship else 0), wait, island.px(12)))
    add_own_piece(island, "ship", [beside(ship, 0, 0.05)])
    return island
