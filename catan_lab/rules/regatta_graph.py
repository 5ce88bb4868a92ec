"""The Regatta's graph: the price of every toll (rule G4), and what a user's own ring may hold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab.board.board import Board
from catan_lab.errors import ReadError, RuleError, quote, suggest
from catan_lab.figures import edits
from catan_lab.figures.style import SERIES, Point, lines
from catan_lab.island.places import SEA, Tiles, clockwise, position, read_tile
from catan_lab.island.resources import GENERIC, RESOURCES, WORDS, fold_text
from catan_lab.rules.graphs import Edge, GraphKind, in_map_order, read_name, read_weight, tiles_of

if TYPE_CHECKING:
    from catan_lab.figures.island import Map
    from catan_lab.rules.options import Rules

ANY_RESOURCE = "alike"  # in a toll's price, as in "3 alike"
_GENERIC_AS_TIME = re.compile(r"0?3:01(:00)?( am)?")  # what a spreadsheet makes of 3:1


class RegattaGraph(GraphKind):
    option = "regatta_graph"
    price_attributes = ("weight", "toll", "harbour")
    misnomers = MappingProxyType({"resource": "toll", "harbor": "harbour"})
    replaces = ("tolls",)
    has_one_way_out = True

    def usual_edges(self, board: Board, rules: Rules) -> list[Edge]:
        """From each open-sea tile clockwise to the next, for the toll of the harbour between them."""
        special_price, generic_price = rules.tolls
        edges = []
        for here in board.buoys:
            harbour, there = clockwise(here, 1), clockwise(here, 2)
            if board.harbours[harbour] == GENERIC:
                edges.append(Edge(here, there, None, generic_price, harbour))
            else:
                edges.append(Edge(here, there, board.harbours[harbour], special_price, harbour))
        return edges

    def describe_tiles(self, board: Board) -> dict[str, str]:
        described = {tile: f"the {kind} harbour" for tile, kind in board.harbours.items()}
        for tile in board.buoys:
            before, after = board.harbours[clockwise(tile, -1)], board.harbours[clockwise(tile, 1)]
            described[tile] = f"between the {before} and {after} harbours"
        return described

    def read_edge(self, here: str, there: str, attributes: Mapping[str, Any]) -> Edge:
        harbour = read_name(attributes, "harbour")
        harbour = None if harbour is None else read_tile(harbour)
        for tile in (here, there, harbour):
            if tile is not None and tile not in SEA:
                raise RuleError(f"{tile} is land, and a ship stays at sea; use the tiles S1 to S18")
        cards, toll = read_weight(attributes.get("weight")), read_name(attributes, "toll")
        remedy = f'set toll to one of {", ".join(RESOURCES)}, or to "{GENERIC}" for any one resource'
        if toll is None:
            if cards:
                raise ReadError(f"it has no toll; {remedy}")
            return Edge(here, there, None, 0, harbour)
        word = fold_text(str(toll)).strip()
        kind = GENERIC if word == ANY_RESOURCE or _GENERIC_AS_TIME.fullmatch(word) else WORDS.get(word)
        if kind not in (*RESOURCES, GENERIC):
            raise ReadError(f"its toll {quote(toll)} is not a resource{suggest(toll, RESOURCES)}; {remedy}")
        return Edge(here, there, kind if cards and kind != GENERIC else None, cards, harbour)

    def check_finish(self, marks: Mapping[str, bool], rules: Rules) -> None:
        for tile, is_marked in marks.items():
            if is_marked:
                raise RuleError(f"the node {tile} is marked as a finish, but a lap ends where it began; unmark it")

    def check_shape(self, edges: Collection[Edge], rules: Rules) -> None:
        remedy = "the ring must be one cycle, with one edge into each of its tiles and one out"
        if not edges:
            raise RuleError(f"there is no edge; {remedy}")
        tiles = tiles_of(edges)
        for direction, ends in (("out of", [edge.here for edge in edges]), ("into", [edge.there for edge in edges])):
            counts = Counter(ends)
            for tile in tiles:
                if counts[tile] != 1:
                    leading = "no edge leads" if counts[tile] == 0 else f"{counts[tile]} edges lead"
                    raise RuleError(f"{leading} {direction} the node {tile}; {remedy}")
        onward = {edge.here: edge.there for edge in edges}
        cycle = [tiles[0]]
        while onward[cycle[-1]] != cycle[0]:
            cycle.append(onward[cycle[-1]])
        if apart := [tile for tile in tiles if tile not in cycle]:
            raise RuleError(f"a ship from the node {cycle[0]} never comes to {', '.join(apart)}; {remedy}")

    def fit_to_board(self, edges: Collection[Edge], board: Board) -> Collection[Edge]:
        """A toll that names no harbour is paid at the first one on its way, or else on arrival."""
        fitted = []
        for edge, way in ways_along_coast(edges).items():
            passed = [tile for tile in way[1:-1] if tile in board.harbours]
            fitted.append(edge._replace(harbour=edge.harbour or next(iter(passed), edge.there)))
        return fitted

    def draw(self, island: Map, board: Board, rules: Rules) -> None:
        if self.is_edited(board, rules):
            draw_ring(island, board, self.edges_on(board, rules))


def _way(edge: Edge, direction: int) -> Tiles:
    """The sea tiles from one end of an edge to the other: clockwise for 1, and anticlockwise for -1."""
    tiles = [edge.here, clockwise(edge.here, direction)]
    while tiles[-1] != edge.there:
        tiles.append(clockwise(tiles[-1], direction))
    return tuple(tiles)


def ways_along_coast(edges: Collection[Edge]) -> dict[Edge, Tiles]:
    """The sea tiles that each edge of a ring passes, both ends included.

    A ring that goes once round the island keeps its direction. On any other, each edge takes the shorter way. An edge
    that names its harbour goes past that.
    """
    once_round = [turn for turn in (1, -1) if sum(len(_way(edge, turn)) - 1 for edge in edges) == len(SEA)]
    ways = {}
    for edge in in_map_order(edges):
        both = sorted((_way(edge, 1), _way(edge, -1)), key=len)
        preferred = [_way(edge, turn) for turn in once_round] + both
        ways[edge] = next((way for way in preferred if edge.harbour in way), preferred[0])
    return ways


def draw_ring(island: Map, board: Board, edges: Collection[Edge]) -> None:
    """The ring with its direction. A harbour shows its toll; any other toll gets a tag on its way."""
    legs: list[tuple[Point, Point]] = []
    open_tiles = tiles_of(edges)
    free_labels = {harbour for harbour in board.harbours if harbour not in open_tiles}
    for edge, way in ways_along_coast(edges).items():
        legs += pairwise(map(position, way))
        what = edge.resource or ANY_RESOURCE
        if edge.harbour in free_labels:
            island.labels[edge.harbour] = f"<b>pay {edge.cards}</b><br>{what}" if edge.cards else "<b>free</b>"
            free_labels.remove(edge.harbour)
        else:
            edits.add_toll_tag(island, way[0], way[1], f"{edge.cards} {what}" if edge.cards else "free")
    island.paths.append(lines(legs, SERIES[0], island.px(3)))
    island.add_arrows(legs, SERIES[0])
    edits.add_closed_tiles(island, [tile for tile in board.buoys if tile not in open_tiles], "no stop")


REGATTA_GRAPH = RegattaGraph()
