"""The routes that cost the fewest cards."""

from itertools import islice

import networkx as nx

from catan_lab.checks import check_bool, check_choice, check_type, check_within_limit
from catan_lab.errors import RuleError
from catan_lab.island.places import read_tile
from catan_lab.races.rally.graph import rally_graph
from catan_lab.races.rally.routes import Route, unchecked_route
from catan_lab.rules.racer import Racer

MAX_ROUTES = 10_000


def open_steps(racer: Racer, start: str, avoid_desert: bool) -> "nx.DiGraph[str]":
    """The steps that a route from `start` may take: none past a finish tile, and perhaps none into the desert."""
    graph = rally_graph(racer)
    graph.remove_edges_from(list(graph.out_edges(racer.rules.finish)))
    if check_bool("avoid_desert", avoid_desert):
        graph.remove_edges_from(list(graph.in_edges(racer.board.desert)))
    if not any(nx.has_path(graph, start, tile) for tile in racer.rules.finish):
        raise RuleError(f"every route from {start} to the finish enters the desert; use avoid_desert=False")
    return graph


def cheapest_routes(
    racer: Racer, start: str, k: int, *, weight: str = "cards", avoid_desert: bool = False
) -> list[Route]:
    """The `k` cheapest routes that visit no tile twice, the cheapest first. See `cheapest_route`."""
    check_type("racer", racer, Racer)
    start = read_tile(start)
    k = check_within_limit("k", k, 1, MAX_ROUTES)
    attribute = "weight" if check_choice("weight", weight, ("cards", "scarcity")) == "cards" else weight
    if attribute == "scarcity" and not racer.production:
        raise RuleError('a racer with no income has no scarcity to weigh by; add a settlement, or use weight="cards"')
    graph = open_steps(racer, start, avoid_desert)
    graph.add_edges_from(((tile, "end") for tile in racer.rules.finish), weight=0, scarcity=0)
    paths = nx.shortest_simple_paths(graph, start, "end", weight=attribute)
    return [unchecked_route(racer, tuple(path[:-1])) for path in islice(paths, k)]


def cheapest_route(racer: Racer, start: str, *, weight: str = "cards", avoid_desert: bool = False) -> Route:
    """The route from any tile to the finish that costs the fewest cards.

    With `weight="scarcity"`, each card counts by how long this racer takes to earn one.
    """
    return cheapest_routes(racer, start, 1, weight=weight, avoid_desert=avoid_desert)[0]
