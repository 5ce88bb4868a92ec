"""The routes that cost the fewest cards."""

from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Real
from typing import Any

import networkx as nx

from catan_lab._checks import check_bool, check_choice, check_type, check_within_limit
from catan_lab.board.places import Tiles, read_tile
from catan_lab.board.racer import Racer
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.races.rally.graph import rally_graph
from catan_lab.races.rally.routes import Route, unchecked_route
from catan_lab.races.rally.track import track_of

MAX_ROUTES = 10_000

Weight = str | Callable[[str, str, dict[str, Any]], float | None]


def open_steps(racer: Racer, start: str, avoid_desert: bool) -> "nx.DiGraph[str]":
    """The steps that a route from `start` may take: none past a finish tile, and perhaps none into the desert."""
    track_of(racer.board, racer.rules).check_leads_to_finish(start)
    graph = rally_graph(racer)
    graph.add_nodes_from((*racer.rules.finish, racer.board.desert))  # any of them may be closed
    graph.remove_edges_from(list(graph.out_edges(racer.rules.finish)))
    if check_bool("avoid_desert", avoid_desert):
        graph.remove_edges_from(list(graph.in_edges(racer.board.desert)))
    if not any(nx.has_path(graph, start, tile) for tile in racer.rules.finish):
        raise RuleError(f"every route from {start} to the finish enters the desert; use avoid_desert=False")
    return graph


def _weigh_steps(graph: "nx.DiGraph[str]", racer: Racer, weight: Weight) -> "nx.DiGraph[str]":
    """The graph with `weight` set to what each step counts for, and without the steps that are ruled out."""
    if not callable(weight):
        if check_choice("weight, unless a function,", weight, ("cards", "scarcity")) == "cards":
            return graph
        if not racer.production:
            raise RuleError(
                'a racer with no income has no scarcity to weigh by; add a settlement, or use weight="cards"'
            )
        weight = _scarcity
    for here, there, edge in list(graph.edges(data=True)):
        about = f"for the edge {here} -> {there}, the weight function"
        try:
            cost = weight(here, there, edge)
        except Exception as error:
            remedy = "it must take two tiles and the edge's attributes"
            raise ReadError(f"{about} raised {type(error).__name__}: {error}; {remedy}") from error
        if cost is None:
            graph.remove_edge(here, there)
        elif isinstance(cost, Real) and cost >= 0:
            edge["weight"] = cost
        else:
            raise ReadError(f"{about} gave {quote(cost)}; return a number of 0 or more, or None to rule the step out")
    return graph


def _scarcity(here: str, there: str, edge: dict[str, Any]) -> float:
    return float(edge["scarcity"])


def cheapest_paths(graph: "nx.DiGraph[str]", start: str, finish: Iterable[str], k: int) -> list[Tiles]:
    """Up to `k` paths to any tile of the finish, the least `weight` first. The graph gains a node "end" behind them."""
    graph.add_edges_from(((tile, "end") for tile in finish), weight=0)
    if not nx.has_path(graph, start, "end"):
        return []
    paths = nx.shortest_simple_paths(graph, start, "end", weight="weight")
    return [tuple(path[:-1]) for path in islice(paths, k)]


def cheapest_routes(
    racer: Racer, start: str, k: int, *, weight: Weight = "cards", avoid_desert: bool = False
) -> list[Route]:
    """Which are the `k` cheapest routes to the finish? None of them visits a tile twice.

    Parameters
    ----------
    racer : Racer
        Whose roads halve the prices, on which board and under which rules.
    start : str
        The tile where the car stands, such as "S2".
    k : int
        How many routes, up to 10,000.
    weight : {"cards", "scarcity"} or function, default "cards"
        What a step counts for. With "scarcity", each card counts by how long it takes to earn. A function
        is as in networkx: it gets both tiles of a step and the edge's attributes (see `rally_graph`), and returns a
        number of 0 or more, or None to rule the step out.
    avoid_desert : bool, default False
        Whether to leave out the routes that enter the desert.

    Returns
    -------
    list of Route
        The cheapest first. There are fewer than `k` if the race has no more.

    Raises
    ------
    CatanError
        If no route leads from `start` to the finish, or the weight function fails.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> [route.cards for route in cl.cheapest_routes(me, "S2", 3)]
    [12, 13, 13]
    """
    check_type("racer", racer, Racer)
    start = read_tile(start)
    k = check_within_limit("k", k, 1, MAX_ROUTES)
    graph = _weigh_steps(open_steps(racer, start, avoid_desert), racer, weight)
    paths = cheapest_paths(graph, start, racer.rules.finish, k)
    if not paths:
        raise RuleError(f"the weight function rules out every route from {start}; let it return None for fewer steps")
    return [unchecked_route(racer, path) for path in paths]


def cheapest_route(racer: Racer, start: str, *, weight: Weight = "cards", avoid_desert: bool = False) -> Route:
    """Which route to the finish costs the fewest cards? For the one that takes the fewest turns, see `fastest_route`.

    Parameters
    ----------
    racer : Racer
        Whose roads halve the prices, on which board and under which rules.
    start : str
        The tile where the car stands, such as "S2".
    weight : {"cards", "scarcity"} or function, default "cards"
        What a step counts for. With "scarcity", each card counts by how long it takes to earn. A function
        is as in networkx: it gets both tiles of a step and the edge's attributes (see `rally_graph`), and returns a
        number of 0 or more, or None to rule the step out.
    avoid_desert : bool, default False
        Whether to leave out the routes that enter the desert.

    Returns
    -------
    Route

    Raises
    ------
    CatanError
        If no route leads from `start` to the finish, or the weight function fails.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.cheapest_route(me, "S2").cards
    12

    The route with the least ore, where each other card counts a little:

    >>> def ore_is_dear(here, there, edge):
    ...     return edge["weight"] * (100 if edge["resource"] == "ore" else 1)
    >>> cl.cheapest_route(me, "S2", weight=ore_is_dear).bill["ore"]
    0
    """
    return cheapest_routes(racer, start, 1, weight=weight, avoid_desert=avoid_desert)[0]
