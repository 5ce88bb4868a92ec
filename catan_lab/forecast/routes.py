"""A car's routes, and the cheapest of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import networkx as nx

from catan_lab.checks import as_list, check_bool, check_choice, check_within_limit
from catan_lab.display import ShowsPicture
from catan_lab.errors import LimitError, RuleError
from catan_lab.forecast.graphs import rally_graph
from catan_lab.island.places import LAND, NEIGHBOURS, SEA, read_tile, tile_words
from catan_lab.island.resources import RESOURCES, Cards, Counts
from catan_lab.rules.prices import Step
from catan_lab.rules.racer import Racer

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MAX_STEPS = 60
MAX_ROUTES = 10_000

Tiles = tuple[str, ...]


@dataclass(frozen=True, init=False, repr=False)
class Route(ShowsPicture):
    """A car's way to the finish, priced for one racer. It ends at its first finish tile.

    >>> import catan_lab as cl
    >>> cl.Route(cl.Racer(cl.Board.beginners()), "C3 D3 E2")
    <Route C3 D3 E2: 10 cards (10 grain)>
    """

    racer: Racer
    tiles: Tiles
    _steps: tuple[Step, ...] = field(compare=False)

    def __init__(self, racer: Racer, tiles: Iterable[str]) -> None:
        self._price(racer, rally_graph(racer), read_route(racer, tiles))

    def _price(self, racer: Racer, graph: nx.DiGraph[str], tiles: Tiles) -> Route:
        vars(self).update(racer=racer, tiles=tiles, _steps=steps_along(graph, tiles))
        return self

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
        """A row per step: the tile entered, its price, the road that halves it and the chance of one try."""
        import pandas as pd

        return pd.DataFrame(self._steps, columns=Step._fields, index=pd.Index(self.tiles[1:], name="tile"))

    def plot(self, *, names: bool | str = True) -> Figure:
        """The route on the map, with each step's price."""
        from catan_lab.figures import courses, spec

        return spec.figure(courses.route_map({str(self): self}, names=names))

    def _repr_svg_(self) -> str:
        from catan_lab.figures import courses, svg

        return svg.render(courses.route_map({str(self): self}))

    def __iter__(self) -> Iterator[str]:
        return iter(self.tiles)

    def __str__(self) -> str:
        return f"{' '.join(self.tiles)}: {self.cards} cards ({self.bill})"

    def __repr__(self) -> str:
        return f"<Route {self}>"


def steps_along(graph: nx.DiGraph[str], tiles: Iterable[str]) -> tuple[Step, ...]:
    edges = (graph[here][there] for here, there in pairwise(tiles))
    return tuple(Step(edge["resource"], edge["weight"], edge["road"], edge["chance"]) for edge in edges)


def bill_of(steps: Iterable[Step]) -> Counts:
    bill = dict.fromkeys(RESOURCES, 0)
    for step in steps:
        if step.resource:
            bill[step.resource] += step.cards
    return tuple(bill.values())


def read_route(racer: Racer, route: object) -> Tiles:
    """The tiles of a typed route, up to its first finish tile."""
    words = tile_words(route) if isinstance(route, str) else as_list("a route", route)
    if len(words) > MAX_STEPS + 1:
        raise LimitError(f"a route can have up to {MAX_STEPS} steps, not {len(words) - 1:,}")
    tiles = tuple(map(read_tile, words))
    for here, there in pairwise(tiles):
        if there in SEA:
            raise RuleError(f"the route enters the sea at {there}, but a car drives only on land (R4)")
        if there not in NEIGHBOURS[here]:
            near = ", ".join(tile for tile in NEIGHBOURS[here] if tile in LAND)
            raise RuleError(f"the route breaks between {here} and {there}, which do not touch; {here} leads to {near}")
    finish = racer.rules.finish
    end = next((at for at, tile in enumerate(tiles) if tile in finish), None)
    if end is None:
        stop = f"stops at {tiles[-1]}" if tiles else "is empty"
        raise RuleError(f"the route {stop}; list its tiles from the start to a finish tile ({', '.join(finish)})")
    if tiles[:end].count(racer.board.desert) > 1:
        raise LimitError(f"the route leaves the desert {racer.board.desert} twice; cut out the loop")
    return tiles[: end + 1]


def open_roads(racer: Racer, graph: nx.DiGraph[str], start: str, avoid_desert: bool) -> nx.DiGraph[str]:
    """The steps that a route from `start` may take: none past a finish tile, and perhaps none into the desert."""
    roads = graph.copy()
    roads.remove_edges_from(list(graph.out_edges(racer.rules.finish)))
    if check_bool("avoid_desert", avoid_desert):
        roads.remove_edges_from(list(graph.in_edges(racer.board.desert)))
    if not any(nx.has_path(roads, start, tile) for tile in racer.rules.finish):
        raise RuleError(f"every route from {start} to the finish enters the desert; use avoid_desert=False")
    return roads


def cheapest_routes(
    racer: Racer, start: str, k: int, *, weight: str = "cards", avoid_desert: bool = False
) -> list[Route]:
    """The `k` cheapest routes that visit no tile twice, the cheapest first. See `cheapest_route`."""
    graph, start = rally_graph(racer), read_tile(start)
    k = check_within_limit("k", k, 1, MAX_ROUTES)
    attribute = "weight" if check_choice("weight", weight, ("cards", "scarcity")) == "cards" else weight
    if attribute == "scarcity" and not racer.production:
        raise RuleError('a racer with no income has no scarcity to weigh by; add a settlement, or use weight="cards"')
    roads = open_roads(racer, graph, start, avoid_desert)
    roads.add_edges_from(((tile, "end") for tile in racer.rules.finish), weight=0, scarcity=0)
    paths = nx.shortest_simple_paths(roads, start, "end", weight=attribute)
    return [Route.__new__(Route)._price(racer, graph, tuple(path[:-1])) for path in islice(paths, k)]


def cheapest_route(racer: Racer, start: str, *, weight: str = "cards", avoid_desert: bool = False) -> Route:
    """The route from any tile to the finish that costs the fewest cards.

    With `weight="scarcity"`, each card counts by how long this racer takes to earn one.
    """
    return cheapest_routes(racer, start, 1, weight=weight, avoid_desert=avoid_desert)[0]
