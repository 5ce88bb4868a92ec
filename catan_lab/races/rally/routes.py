"""A car's route with its prices, and the routes that cost the fewest cards."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import networkx as nx

from catan_lab._checks import as_list, check_bool, check_choice, check_type, check_within_limit
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board.places import Tiles, read_tile, tile_words
from catan_lab.board.racer import Racer
from catan_lab.board.resources import Cards
from catan_lab.errors import LimitError, ReadError, RuleError, quote
from catan_lab.races.rally.track import Step, bill_of, rally_graph, track_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


_MAX_STEPS = 60
_MAX_ROUTES = 10_000

Weight = str | Callable[[str, str, dict[str, Any]], float | None]


@dataclass(frozen=True, init=False, repr=False)
class Route(ShowsPicture):
    """A car's way to the finish, priced for one racer. It draws itself in a notebook.

    `cheapest_route` and `fastest_route` find routes. Make one yourself to see what it costs.

    Parameters
    ----------
    racer : Racer
        Whose roads halve the prices, on which board and under which rules.
    tiles : str or list of str
        Where the car stands, and then each tile that it enters: up to 60 steps. Tiles after the first finish tile are
        dropped.

    Attributes
    ----------
    racer : Racer
    tiles : tuple of str

    Raises
    ------
    CatanError
        If a step cannot be driven, the route stops short of the finish, or it leaves the desert twice.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> cl.Route(me, "C3 D3 E2")
    <Route C3 D3 E2: 10 cards (10 grain)>
    """

    racer: Racer
    tiles: Tiles
    _steps: tuple[Step, ...] = field(compare=False)

    def __init__(self, racer: Racer, tiles: Iterable[str]) -> None:
        check_type("racer", racer, Racer)
        _fill_in(self, racer, read_route(racer, tiles))

    @property
    def cards(self) -> int:
        """The cards that the whole route costs."""
        return sum(step.cards for step in self._steps)

    @property
    def bill(self) -> Cards:
        """Those cards, by resource."""
        return Cards.of(bill_of(self._steps))

    @property
    def table(self) -> pd.DataFrame:
        """A row per step, by the `tile` entered.

        `resource` and `cards` are its price, `road` is the racer's road that halves it, and `chance` is that of one
        try, which is below 1 only out of the desert.
        """
        import pandas as pd

        return pd.DataFrame(self._steps, columns=Step._fields, index=pd.Index(self.tiles[1:], name="tile"))

    def plot(self, *, names: bool | str = True) -> Figure:
        """Draw the route on the map, with the price of each step.

        `names` says which places to name: True for the tiles, "corners", "sides", or False for none.
        """
        return figure(self._picture(names))

    def _picture(self, names: bool | str = True) -> Spec:
        from catan_lab.plotting import rally

        return rally.route_map({"": self}, names=names).spec(str(self))

    def __iter__(self) -> Iterator[str]:
        return iter(self.tiles)

    def __str__(self) -> str:
        return f"{' '.join(self.tiles)}: {self.cards} cards ({self.bill})"

    def __repr__(self) -> str:
        return f"<Route {self}>"


def unchecked_route(racer: Racer, tiles: Tiles) -> Route:
    """A route over steps that are known to exist. It need not reach the finish."""
    route = Route.__new__(Route)
    _fill_in(route, racer, tiles)
    return route


def _fill_in(route: Route, racer: Racer, tiles: Tiles) -> None:
    steps = track_of(racer.board, racer.rules).steps_along(racer.roads, tiles)
    vars(route).update(racer=racer, tiles=tiles, _steps=steps)


def read_route(racer: Racer, route: object) -> Tiles:
    """The tiles of a typed route, up to its first finish tile."""
    words = tile_words(route) if isinstance(route, str) else as_list("a route", route)
    if len(words) > _MAX_STEPS + 1:
        raise LimitError(f"a route can have up to {_MAX_STEPS} steps, not {len(words) - 1:,}")
    tiles, track = tuple(map(read_tile, words)), track_of(racer.board, racer.rules)
    for here, there in pairwise(tiles):
        if there not in track.onward[here]:
            raise RuleError(f"the route breaks between {here} and {there}: {track.why_no_step(here, there)}")
    finish = racer.rules.finish
    end = next((at for at, tile in enumerate(tiles) if tile in finish), None)
    if end is None:
        stop = f"stops at {tiles[-1]}" if tiles else "is empty"
        raise RuleError(f"the route {stop}; list its tiles from the start to a finish tile ({', '.join(finish)})")
    if tiles[:end].count(racer.board.desert) > 1:
        raise LimitError(f"the route leaves the desert {racer.board.desert} twice; cut out the loop")
    return tiles[: end + 1]


def open_steps(racer: Racer, start: str, avoid_desert: bool) -> nx.DiGraph[str]:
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


def _weigh_steps(graph: nx.DiGraph[str], racer: Racer, weight: Weight) -> nx.DiGraph[str]:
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


def cheapest_paths(graph: nx.DiGraph[str], start: str, finish: Iterable[str], k: int) -> list[Tiles]:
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
    k = check_within_limit("k", k, 1, _MAX_ROUTES)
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
