"""What is drawn over the island: one racer's way, what any race adds, and any networkx graph.

Lengths on the map are in tiles.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import as_builtin, check_type
from catan_lab._display import figure
from catan_lab.board.board import Board
from catan_lab.board.graphs import is_blank, place_of, with_defaults
from catan_lab.board.places import LAND, NEIGHBOURS, SEA, TILES, TILES_AT, Tiles, position
from catan_lab.board.racer import Racer
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.errors import ReadError, quote, suggest
from catan_lab.plotting import style
from catan_lab.plotting.charts import text_width
from catan_lab.plotting.island import OFF_THE_MAP, SCALE, Map, aside, beside, heading, hexagon, seat_position
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, Point, Spec, dots, escaped, lines, shapes, tag, words
from catan_lab.races import Race, RacePosition, races

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure


PlacePair = tuple[str, str]

CHANGED = "#ffe9a8"  # behind a price that is not the usual one

BELOW_CHIP = 0.33
_SWINGS = (0.42, 0.1, -0.1, -0.42, 0.6)  # how far a tunnel may swing to its left; the first that clears the chips
_CLEAR_ENOUGH = 0.36
_BOW_POINTS = 16
PRICE_ASIDE = 0.2  # from the line of a step, so that the prices of both directions can be read

_PIECE_SIZE = 0.19  # in tiles
_ARROW_AT = 0.58  # the share of a step's length, which clears the chips at both ends

# From low to high, in one direction of lightness, so that it reads in grey and with any colour blindness.
_SCALE = ("#f6d55c", "#f0a04b", "#dc6450", "#a63d6f", "#4b2a7b")
_RESOURCE_COLOURS = {"wood": "#24552b", "brick": "#c1502e", "wool": "#86b83d", "grain": "#d9a404", "ore": "#5d6b8c"}
_NO_VALUE = "#d5d8dc"

# A graph's marks, in pixels:
_PLAIN_WIDTH, _THINNEST, _THICKEST = 1, 1, 11
_PLAIN_DOT, _SMALLEST_DOT, _LARGEST_DOT = 12, 4, 40
_NAME_PLATE = 37  # it covers the tile's chip
# In tiles, and in shares of a step:
_LANE = 0.09  # each direction's distance from the line between two centres
_EDGE_CLEAR_OF_CHIP = 0.25

Values = str | Mapping[Any, Any] | None


def add_closed_tiles(island: Map, tiles: Sequence[str], word: str = "closed") -> None:
    if not tiles:
        return
    # Land is shaded over its chip, but under any road or building. The sea is shaded under the ring.
    layer = island.pieces if tiles[0] in island.board.resources else island.paths
    layer.insert(0, shapes(map(hexagon, tiles), style.faded(INK, 0.55), PAPER, 2))
    island.tagged.update(tiles)
    for tile in tiles:
        below = -BELOW_CHIP if tile in island.board.resources else 0
        island.tags.append(tag(beside(tile, 0, below), word, island.px(11), INK, PAPER, PAPER))


def bow(here: str, there: str) -> list[Point]:
    """The curve of a step between tiles that need not touch, from centre to centre."""
    start, end = position(here), position(there)
    shares = [at / _BOW_POINTS for at in range(_BOW_POINTS + 1)]
    curves = [[aside(start, end, share, swing * math.sin(math.pi * share)) for share in shares] for swing in _SWINGS]
    chips = [position(tile) for tile in LAND if tile not in (here, there)]

    def clearance(curve: list[Point]) -> float:
        return min(_CLEAR_ENOUGH, *(math.dist(point, chip) for point in curve for chip in chips))

    return max(curves, key=clearance)


class RacePictures:
    """What a race adds to the maps. `race.pictures` is one; a race overrides what it draws in a way of its own."""

    # In tiles. Four such pieces fit on one tile, clear of its chip, its name, the roads and each other.
    piece_size = 0.11
    piece_offset = (0.165, 0.287)
    crowded_tiles: Tiles = LAND  # where pieces may stand on the name of the resource

    def __init__(self, race: Race) -> None:
        self.race = race

    def piece_position(self, tile: str, seat_index: int) -> Point:
        return seat_position(tile, seat_index, self.piece_offset)

    def add_edits(self, island: Map, rules: Rules) -> None:
        """Show how the race differs from the usual one."""

    def mark_map(self, island: Map, rules: Rules) -> None:
        """Add what never moves, such as the finish, to the map of a game."""
        self.add_edits(island, rules)

    def plan_map(self, start: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        """The way ahead with its prices, as they are once the new roads are built."""
        island = racer_map(start.racer, scale=scale)
        add_path(island, self.race.question(start, route, ()).tiles)
        return island

    def shown_path(self, table: BaseGame, player: PlayerState) -> Sequence[tuple[int, str]]:
        """The part of a player's `path` that the trail shows."""
        return player.path

    def trail(self, table: BaseGame, tiles: Sequence[str], seat_index: int) -> list[list[Point]]:
        """The lines of one seat's way over these tiles."""
        to_the_piece = [self.piece_position(tile, seat_index) for tile in tiles[1:][-1:]]
        return [[*(seat_position(tile, seat_index) for tile in tiles), *to_the_piece]]

    def way_ahead(self, table: BaseGame, player: PlayerState) -> Tiles:
        """The tiles from where a piece stands, as far as the cards set aside for it would carry it."""
        return ()

    def prices_at(self, table: BaseGame, tile: str) -> list[str]:
        """What hovering over a tile tells of the race, in lines."""
        return []

    def markers(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """The outlines of a player's other pieces in this race."""
        return []

    def study_plots(self) -> dict[str, Callable[..., Spec]]:
        """By name, beside those that every study has. Each takes the study, and the options of `Study.plot`."""
        return {}


def racer_map(racer: Racer, names: bool | str = True, scale: float = SCALE) -> Map:
    """A map with one racer's pieces, ready for more marks."""
    island = Map(racer.board, names, scale)
    island.add_racer(racer)
    return island


def racer_and_edits(racer: Racer, names: bool | str = True, scale: float = SCALE) -> Map:
    """The racer's pieces, and how the races differ from the usual ones."""
    island = racer_map(racer, names, scale)
    one_race_per_graph = {race.graph_kind: race for race in races().values()}
    for race in one_race_per_graph.values():
        race.pictures.add_edits(island, racer.rules)
    return island


def add_path(
    island: Map, tiles: Sequence[str], colour: str = SERIES[0], shift: float = 0, dash: str = "solid", **rest: Any
) -> None:
    """A line with arrows from centre to centre, or along a tunnel's curve. `shift` moves it aside."""
    island.fade()
    points, legs = [position(tiles[0])], []
    for here, there in pairwise(tiles):
        if there in NEIGHBOURS[here]:
            points.append(position(there))
            legs.append((beside(here, shift, shift / 3), beside(there, shift, shift / 3)))
        else:
            points += bow(here, there)[1:]
    island.paths.append(lines([[(x + shift, y + shift / 3) for x, y in points]], colour, island.px(6), dash, **rest))
    island.add_arrows(legs, colour, _ARROW_AT)


def add_own_piece(island: Map, icon: str, points: Sequence[Point]) -> None:
    """The racer's car or ship, at each of these points."""
    island.pieces.append(shapes(style.placed(icon, points, _PIECE_SIZE), island.own_fill, INK, 1.2))


def wait_tag(at: Point, turns: float, size: float) -> Spec:
    """A label with a mean wait in own turns."""
    text = f"{turns:.1f} turns" if math.isfinite(turns) else "never"
    return tag(at, text, size, fill=SERIES[0], ink=PAPER, edge=PAPER)


class _Encoding(NamedTuple):
    """A value for some nodes, or for some edges, and what to call it."""

    name: str
    values: Mapping[Any, Any]
    is_on_edges: bool


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _shown(value: Any) -> str:
    return f"{float(value):.3g}" if _is_number(value) else escaped(value)


def _shares(values: Mapping[Any, Any], from_zero: bool) -> tuple[dict[Any, float], float, float]:
    """Each value as a share of the way from the lowest to the highest, and those two. Infinity counts as highest."""
    finite = [float(value) for value in values.values() if math.isfinite(value)] or [0.0]
    low, high = min(*finite, 0.0) if from_zero else min(finite), max(finite)
    span = high - low
    shares = {key: min(1.0, max(0.0, (value - low) / span)) if span else 1.0 for key, value in values.items()}
    return shares, low, high


def _colours(encoding: _Encoding | None) -> tuple[dict[Any, str], list[Spec]]:
    """The colour of each node or edge, and the legend's entries."""
    if encoding is None:
        return {}, []
    if all(map(_is_number, encoding.values.values())):
        shares, low, high = _shares(encoding.values, from_zero=False)
        colours = {key: _SCALE[min(len(_SCALE) - 1, int(share * len(_SCALE)))] for key, share in shares.items()}
        ends = [_shown(low + (high - low) * at / len(_SCALE)) for at in range(len(_SCALE) + 1)]
        legend = {colour: f"{ends[at]} to {ends[at + 1]}" for at, colour in enumerate(_SCALE)}
        entries = list(legend.items()) if high > low else [(_SCALE[-1], _shown(low))]
    else:
        names = sorted({_shown(value) for value in encoding.values.values()})
        colour_of = {name: SERIES[at % len(SERIES)] for at, name in enumerate(names)}
        if set(names) <= set(_RESOURCE_COLOURS):
            colour_of = {name: _RESOURCE_COLOURS[name] for name in names}
        colours = {key: colour_of[_shown(value)] for key, value in encoding.values.items()}
        entries = [(colour, name) for name, colour in colour_of.items()]
    return colours, [shapes([[OFF_THE_MAP]], colour, INK, 0.5, name=name) for colour, name in entries]


def _sizes(encoding: _Encoding | None) -> tuple[dict[Any, float], list[Spec]]:
    """The width of each edge or the diameter of each node, and the legend's entry."""
    if encoding is None:
        return {}, []
    shares, _, high = _shares(encoding.values, from_zero=True)
    most = f"{escaped(encoding.name)} {_shown(high)}"
    if encoding.is_on_edges:
        widths = {key: round(_THINNEST + share * (_THICKEST - _THINNEST), 1) for key, share in shares.items()}
        return widths, [lines([[OFF_THE_MAP]], FAINT, _THICKEST, name=f"widest: {most}")]
    diameters = {key: max(_SMALLEST_DOT, _LARGEST_DOT * share) for key, share in shares.items()}
    return diameters, [dots([OFF_THE_MAP], _PLAIN_DOT, FAINT, PAPER, name=f"largest: {most}")]


def _line(link: PlacePair, directed: bool) -> list[Point]:
    here, there = link
    start, end = position(here), position(there)
    between_tiles = here in TILES and there in TILES
    if between_tiles and there not in NEIGHBOURS[here] and not (here in SEA and there in SEA):
        return bow(here, there)[1:-1]
    margin = _EDGE_CLEAR_OF_CHIP / max(1.0, math.dist(start, end)) if between_tiles else 0.0
    lane = -_LANE if directed else 0.0
    return [aside(start, end, share, lane) for share in (margin, 0.5, 1 - margin)]


def _add_graph(island: Map, graph: nx.Graph[str], width: _Encoding | None, colour: _Encoding | None) -> None:
    """Draw a graph of places over a faded board."""

    def hover(label: str, key: Hashable) -> str:
        known = [one for one in (width, colour) if one and key in one.values]
        return ", ".join([label, *dict.fromkeys(f"{escaped(one.name)} {_shown(one.values[key])}" for one in known)])

    (sizes, size_legend), (colours, colour_legend) = _sizes(width), _colours(colour)
    tiles = [node for node in graph if node in TILES]
    island.fade()
    island.tagged.update(LAND)  # the graph's lines would run through the resources' names
    if not set(tiles).isdisjoint(island.labels):
        island.labels = {}
    coloured_tiles: dict[str, list[str]] = defaultdict(list)
    for tile in tiles:
        if tile in colours and tile not in sizes:
            coloured_tiles[colours[tile]].append(tile)
    island.paths += [shapes(map(hexagon, alike), fill, PAPER, 2) for fill, alike in coloured_tiles.items()]

    links = {link: _line(link, graph.is_directed()) for link in graph.edges if link[0] != link[1]}
    island.paths += _link_marks(links, graph.is_directed(), sizes, colours)
    texts = [hover((" → " if graph.is_directed() else " – ").join(link), link) for link in links]
    middles = [line[len(line) // 2] for line in links.values()]
    island.pieces.append(dots(middles, _PLAIN_DOT, style.faded(PAPER, 0), PAPER, 0, hovertext=texts))

    for node in graph:
        discs = [(sizes.get(node, _PLAIN_DOT), colours.get(node, _NO_VALUE))]
        if node in tiles:
            halo = [(_NAME_PLATE + sizes[node] / 2, colours.get(node, SERIES[0]))] if node in sizes else []
            discs = [*halo, (_NAME_PLATE, PAPER)]
        island.pieces += [dots([position(node)], *disc, FAINT, hovertext=[hover(node, node)]) for disc in discs]
    island.pieces.append(words(list(map(position, tiles)), [f"<b>{tile}</b>" for tile in tiles], island.px(13)))
    on_nodes = next((one.values for one in (colour, width) if one and not one.is_on_edges), {})
    for node, value in on_nodes.items():
        if node in TILES and text_width(_shown(value), island.px(11)) < island.scale:  # the legend has a longer one
            island.tags.append(tag(beside(node, 0, -BELOW_CHIP), _shown(value), island.px(11), edge=PAPER))
    island.pieces += colour_legend + size_legend


def _link_marks(
    links: Mapping[PlacePair, list[Point]], directed: bool, widths: Mapping[Any, float], colours: Mapping[Any, str]
) -> Iterator[Spec]:
    """A trace for each look of line, and one for its arrowheads."""
    by_look: dict[tuple[float, str], list[list[Point]]] = defaultdict(list)
    for link, line in links.items():
        by_look[widths.get(link, _PLAIN_WIDTH), colours.get(link, FAINT)].append(line)
    for (width, colour), own in sorted(by_look.items()):
        yield lines(own, colour, width)
        if directed:
            size = 0.045 + width / 130
            heads = [head for line in own for head in style.placed("arrow", [line[-1]], size, heading(*line[-2:]))]
            yield shapes(heads, colour, colour, 0.5)


def plot_graph(
    graph: nx.Graph[Any], board: Board, *, width: Values = None, colour: Values = None, title: str | None = None
) -> Figure:
    """Draw any graph of tiles, sides or corners on the island.

    Parameters
    ----------
    graph : networkx.Graph or networkx.DiGraph
        Its nodes, or else their labels, are the names of places, such as "B2".
    board : Board
        The board to draw under it.
    width : str or dict, optional
        Numbers for the widths of the edges, or for the sizes of the nodes: the name of an edge or node attribute, or a
        dict by edge or by node, as networkx's algorithms return them. A pandas Series will do for a dict.
    colour : str or dict, optional
        Likewise for the colours. Numbers get a scale from light to dark, and other values a colour each.
    title : str, optional
        Unless given, it names what the widths and colours show.

    Returns
    -------
    plotly.graph_objects.Figure

    Raises
    ------
    ReadError
        If a node is no place on the island, or the values fit neither the edges nor the nodes.

    Examples
    --------
    >>> import catan_lab as cl
    >>> import networkx as nx
    >>> board = cl.Board.beginners()
    >>> track = cl.rally_graph(board)
    >>> cl.plot_graph(track, board, width="weight", colour="resource").layout.title.text
    'Width: weight; colour: resource'
    >>> figure = cl.plot_graph(track, board, colour=nx.betweenness_centrality(track), title="Bottlenecks")
    """
    import networkx as nx  # late, so that other maps do not load it

    if not isinstance(graph, nx.Graph) or graph.is_multigraph():
        raise ReadError(f"graph must be a networkx Graph or DiGraph, such as cl.rally_graph(board), not {quote(graph)}")
    check_type("board", board, Board)
    graph = with_defaults(graph)
    places = {node: place_of(node, attributes) for node, attributes in graph.nodes(data=True)}
    for node, place in places.items():
        if place not in TILES_AT:
            raise ReadError(f"the node {quote(node)} is no tile, side or corner, such as B2; rename or remove it")
    graph = nx.relabel_nodes(graph, places)
    encodings = {look: _encoding(graph, places, look, given) for look, given in (("width", width), ("colour", colour))}
    if encodings["width"] and not all(map(_is_number, encodings["width"].values.values())):
        raise ReadError(f"width needs numbers, and {quote(width)} holds other values; show those with colour=")
    if title is None:
        told = "; ".join(f"{look}: {one.name}" for look, one in encodings.items() if one)
        title = told[:1].upper() + told[1:]
    island = Map(board, names=set(graph).isdisjoint(TILES))  # a graph of tiles names its own nodes
    _add_graph(island, graph, encodings["width"], encodings["colour"])
    return figure(island.spec(escaped(title)))


def _encoding(graph: nx.Graph[Any], places: Mapping[Any, str], argument: str, given: object) -> _Encoding | None:
    given = as_builtin(given)
    if given is None:
        return None
    if isinstance(given, str):
        return _attribute(graph, argument, given)
    if not isinstance(given, Mapping):
        raise ReadError(f"{argument} must be an attribute's name, or a dict by node or by edge, not {quote(given)}")
    values = {_renamed(key, places): value for key, value in given.items() if not is_blank(value)}
    if not values:
        raise ReadError(f"{argument} has no values; give one for some nodes or edges, or leave it out")
    if all(key in graph for key in values):
        return _Encoding("value", values, is_on_edges=False)
    for key in values:
        if not (isinstance(key, tuple) and len(key) == 2 and graph.has_edge(*key)):
            raise ReadError(f"{quote(key)} in {argument} is no edge of the graph; give a dict by node or by edge")
    if not graph.is_directed():
        values = {(there, here): value for (here, there), value in values.items()} | values
    return _Encoding("value", values, is_on_edges=True)


def _attribute(graph: nx.Graph[Any], argument: str, name: str) -> _Encoding:
    import networkx as nx

    if on_edges := nx.get_edge_attributes(graph, name):
        return _Encoding(name, on_edges, is_on_edges=True)
    if on_nodes := nx.get_node_attributes(graph, name):
        return _Encoding(name, on_nodes, is_on_edges=False)
    holders = [*graph.edges.values(), *graph.nodes.values()]
    names = sorted({str(key) for attributes in holders for key in attributes})
    raise ReadError(
        f"for {argument}, no edge or node has a value for {quote(name)}{suggest(name, names)}; "
        f"the graph has {', '.join(names) or 'no attributes'}"
    )


def _renamed(key: Any, places: Mapping[Any, str]) -> Any:
    """A node or an edge, by the names of its places."""
    return tuple(places.get(end, end) for end in key) if isinstance(key, tuple) else places.get(key, key)
