"""A networkx graph as a picture on the island."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import networkx as nx

from catan_lab._checks import as_builtin, check_type
from catan_lab.board.board import Board
from catan_lab.board.graphs import is_blank, place_of, with_defaults
from catan_lab.board.places import TILES, TILES_AT
from catan_lab.errors import ReadError, quote, suggest
from catan_lab.figures.graph_map import Encoding, add_graph, is_number
from catan_lab.figures.island import Map
from catan_lab.figures.style import escaped

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Values = str | Mapping[Any, Any] | None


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
    from catan_lab.figures import spec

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
    if encodings["width"] and not all(map(is_number, encodings["width"].values.values())):
        raise ReadError(f"width needs numbers, and {quote(width)} holds other values; show those with colour=")
    if title is None:
        told = "; ".join(f"{look}: {one.name}" for look, one in encodings.items() if one)
        title = told[:1].upper() + told[1:]
    island = Map(board, names=set(graph).isdisjoint(TILES))  # a graph of tiles names its own nodes
    add_graph(island, list(graph), list(graph.edges), graph.is_directed(), encodings["width"], encodings["colour"])
    return spec.figure(island.spec(escaped(title)))


def _encoding(graph: nx.Graph[Any], places: Mapping[Any, str], argument: str, given: object) -> Encoding | None:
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
        return Encoding("value", values, is_on_edges=False)
    for key in values:
        if not (isinstance(key, tuple) and len(key) == 2 and graph.has_edge(*key)):
            raise ReadError(f"{quote(key)} in {argument} is no edge of the graph; give a dict by node or by edge")
    if not graph.is_directed():
        values = {(there, here): value for (here, there), value in values.items()} | values
    return Encoding("value", values, is_on_edges=True)


def _attribute(graph: nx.Graph[Any], argument: str, name: str) -> Encoding:
    if on_edges := nx.get_edge_attributes(graph, name):
        return Encoding(name, on_edges, is_on_edges=True)
    if on_nodes := nx.get_node_attributes(graph, name):
        return Encoding(name, on_nodes, is_on_edges=False)
    holders = [*graph.edges.values(), *graph.nodes.values()]
    names = sorted({str(key) for attributes in holders for key in attributes})
    raise ReadError(
        f"for {argument}, no edge or node has a value for {quote(name)}{suggest(name, names)}; "
        f"the graph has {', '.join(names) or 'no attributes'}"
    )


def _renamed(key: Any, places: Mapping[Any, str]) -> Any:
    """A node or an edge, by the names of its places."""
    return tuple(places.get(end, end) for end in key) if isinstance(key, tuple) else places.get(key, key)
