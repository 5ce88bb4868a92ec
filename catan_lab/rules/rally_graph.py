"""The Rally's graph: the list price of every step (rules R4, R6), and what a user's own graph may hold."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab.board.board import Board
from catan_lab.errors import OverLimitError, ReadError, RuleError, quote
from catan_lab.figures import edits
from catan_lab.island.places import LAND, NEIGHBOURS, NORTH, TILES, read_side
from catan_lab.island.resources import RESOURCES, read_resource
from catan_lab.rules.graphs import MAX_WEIGHT, Edge, GraphKind, in_map_order, is_flag, read_name, read_weight, tiles_of

if TYPE_CHECKING:
    from catan_lab.figures.island import Map
    from catan_lab.rules.options import Rules

_USUAL_STEPS = [(here, there) for here in TILES for there in NEIGHBOURS[here] if there in LAND]


def halved(cards: int) -> int:
    """R5: a step's price with a road."""
    return (cards + 1) // 2


def steps_to_finish(steps: Iterable[tuple[str, str]], finish: Iterable[str]) -> dict[str, int]:
    """The fewest steps from each tile that leads to the finish, by a breadth-first search backwards."""
    ways_in: dict[str, list[str]] = {tile: [] for tile in TILES}
    for here, there in steps:
        ways_in[there].append(here)
    fewest = dict.fromkeys(finish, 0)
    queue = list(fewest)
    for there in queue:
        for here in ways_in[there]:
            if here not in fewest:
                fewest[here] = fewest[there] + 1
                queue.append(here)
    return fewest


class RallyGraph(GraphKind):
    option = "rally_graph"
    price_attributes = ("weight", "resource")
    misnomers = MappingProxyType({"toll": "resource"})

    def usual_edges(self, board: Board, rules: Rules) -> list[Edge]:
        """A step onto the land beside a tile costs that land's chip, in its resource. The desert is free."""
        prices = {tile: (board.resources[tile], chip) for tile, chip in board.chips.items()} | {board.desert: (None, 0)}
        return [Edge(here, there, *prices[there]) for here, there in _USUAL_STEPS]

    def describe_tiles(self, board: Board) -> dict[str, str]:
        return {tile: f"{board.resources[tile]} {chip}" for tile, chip in board.chips.items()} | {
            board.desert: "desert"
        }

    def read_edge(self, here: str, there: str, attributes: Mapping[str, Any]) -> Edge:
        if here == there:
            raise RuleError("a step must lead to another tile; remove it")
        cards = read_weight(attributes.get("weight"))
        if _has_road(read_name(attributes, "road")):
            # The graph came from a racer, whose road halves this step. Rules hold list prices, so undo the halving.
            # If the user has changed the weight, choose a list price that the road halves to the new weight.
            list_price = read_weight(attributes.get("full_weight", 0))
            cards = list_price if halved(list_price) == cards else _doubled(cards)
        resource = read_name(attributes, "resource")
        if resource is None and cards:
            raise ReadError(f"it has no resource; set resource to one of {', '.join(RESOURCES)}, or weight to 0")
        resource = None if resource is None else read_resource(resource)
        return Edge(here, there, resource if cards else None, cards)

    def check_finish(self, marks: Mapping[str, bool], rules: Rules) -> None:
        """The usual marks may stay on a graph whose rules name another finish."""
        usual = type(rules).finish
        added = [tile for tile, is_marked in marks.items() if is_marked and tile not in (*rules.finish, *usual)]
        removed = [tile for tile in usual if rules.finish == usual and not marks.get(tile, True)]
        if added or removed:
            change = f"{added[0]} is marked" if added else f"{removed[0]} is no longer marked"
            marked = [tile for tile in TILES if marks.get(tile, tile in rules.finish)]
            raise RuleError(
                f"the node {change} as a finish, which only the rules set; "
                f"add finish={marked or '[...]'} to the rules, or undo the change"
            )

    def check_shape(self, edges: Collection[Edge], rules: Rules) -> None:
        """A graph without the northern starts will do for routes, which can begin anywhere."""
        leading_there = steps_to_finish(((edge.here, edge.there) for edge in edges), rules.finish)
        open_tiles = [tile for tile in tiles_of(edges) if tile not in rules.finish]
        starts = [tile for tile in NORTH if tile in open_tiles]
        if not any(tile in leading_there for tile in starts or open_tiles):
            raise RuleError(
                f"the finish ({', '.join(rules.finish)}) cannot be reached from {', '.join(starts) or 'any tile'}; "
                "open a tile or add an edge on the way, or name another finish"
            )

    def fit_to_board(self, edges: Collection[Edge], board: Board) -> Collection[Edge]:
        for edge in edges:
            if edge.here == board.desert and edge.there not in board.chips:
                raise RuleError(
                    f"the edge {edge} leaves the desert for a tile with no chip to roll against (rule R6); "
                    "lead it onto land"
                )
        return edges

    def draw(self, island: Map, board: Board, rules: Rules) -> None:
        if not self.is_edited(board, rules):
            return
        edges, usual = self.edges_on(board, rules), self.usual_edges(board, rules)
        open_tiles = tiles_of(edges)
        edits.add_closed_tiles(island, [tile for tile in (*LAND, *NORTH) if tile not in open_tiles])
        steps = {(edge.here, edge.there) for edge in edges}
        gone = [step for step in _USUAL_STEPS if step not in steps and set(step).issubset(open_tiles)]
        edits.add_closed_steps(island, gone)
        changed = in_map_order(set(edges) - set(usual))
        tunnels = [edge for edge in changed if (edge.here, edge.there) not in _USUAL_STEPS]
        edits.add_tunnels(island, {(edge.here, edge.there): _price(edge) for edge in tunnels})
        for tile in LAND:
            ways_in = [edge for edge in edges if edge.there == tile and edge not in tunnels]
            repriced = [edge for edge in ways_in if edge in changed]
            if repriced and len({_price(edge) for edge in ways_in}) == 1:
                edits.add_tile_price(island, tile, _price(repriced[0]))
            else:
                edits.add_step_prices(island, {(edge.here, tile): _price(edge) for edge in repriced})


def _has_road(road: object) -> bool:
    if road is None or is_flag(road):
        return road is not None
    try:
        return bool(read_side(road))
    except ReadError:
        raise ReadError(
            f"its road is {quote(road)}; set road to the side whose road has halved the weight, such as A2-B2, "
            "or to None, or rename it if it is an attribute of your own"
        ) from None


def _doubled(cards: int) -> int:
    """A list price that a road halves to these cards."""
    if cards > halved(MAX_WEIGHT):
        raise OverLimitError(f"a road halves it, so its weight can be at most {halved(MAX_WEIGHT)}; lower it")
    return min(2 * cards, MAX_WEIGHT)


def _price(edge: Edge) -> str:
    return f"{edge.cards} {edge.resource}" if edge.cards else "free"


RALLY_GRAPH = RallyGraph()
