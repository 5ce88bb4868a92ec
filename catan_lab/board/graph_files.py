"""Graphs as GraphML and GEXF files, for other programs, and what those programs make of a graph."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from catan_lab import _files
from catan_lab.errors import ReadError, quote
from catan_lab.island.places import TILES_AT

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_GEPHI_SCALE = 100  # its units from one tile's centre to the next
# Where yEd, Gephi, igraph, Cytoscape and rustworkx keep the name of a node that they have numbered anew.
_NAME_ATTRIBUTES = ("label", "id", "name", "_nx_name", "__networkx_node__")


def save_graph(graph: nx.Graph[Any], path: _files.FilePath, *, overwrite: bool = False) -> None:
    """Write a graph as a GraphML or GEXF file.

    Those formats hold only numbers, text and true or false. So `pos` becomes `x` and `y`, an attribute that is None or
    NaN is left out, and any other value, such as a tuple of `waits`, becomes text. Nodes get a `label` and a `name`,
    which outlast a program that numbers them anew. The graph itself is not changed. What `networkx.read_graphml` or
    `read_gexf` reads back can be given to `Rules` as a race.

    Parameters
    ----------
    graph : networkx.Graph
        Any of the kit's graphs, or one of your own.
    path : str or path
        Its suffix, ".graphml" or ".gexf", chooses the format.
    overwrite : bool, default False
        An earlier save is always replaced. A file that was edited since, or made otherwise, is replaced only with this.

    Raises
    ------
    CatanError
        For another suffix, or if the file cannot be written or would lose someone's edits. Nothing is changed then.

    Examples
    --------
    >>> import catan_lab as cl
    >>> import networkx as nx
    >>> cl.save_graph(cl.rally_graph(cl.Board.beginners()), "track.graphml")
    >>> cl.Rules(rally_graph=nx.read_graphml("track.graphml"))
    Rules(rally_graph=<graph of 114 edges>)
    """
    if not isinstance(graph, nx.Graph):
        raise ReadError(f"graph must be a networkx graph, such as cl.rally_graph(board), not {quote(graph)}")
    suffix = _files.check_suffix(path, [".graphml", ".gexf"])
    content = io.BytesIO()
    write = _write_gexf if suffix == ".gexf" else _write_graphml
    write(_flattened(graph), content)
    _files.save(path, content.getvalue(), suffix.removeprefix("."), overwrite)


def is_blank(value: Any) -> bool:
    """Whether this is how a table or a graph file leaves a value out: None, NaN, pandas' NA or an empty text."""
    return not value.strip() if isinstance(value, str) else pd.api.types.is_scalar(value) and bool(pd.isna(value))


def with_defaults(graph: nx.Graph[Any]) -> nx.Graph[Any]:
    """A copy with its file's default values filled in, which networkx only notes, and without blank values."""
    filled = graph.copy()
    edges = [edge for *_, edge in filled.edges(data=True)]
    _fill(filled.nodes.values(), filled.graph.pop("node_default", {}))
    _fill(edges, filled.graph.pop("edge_default", {}))
    if "edge_default" in graph.graph and filled.graph.pop("mode", None):  # the marks of networkx's GEXF reader
        # GEXF leaves out a weight of 1. Where the file's edges have ids, an edge without one was added since.
        _fill([edge for edge in edges if "id" in edge] or edges, {"weight": 1})
    return filled


def _fill(holders: Collection[dict[Any, Any]], defaults: Mapping[str, Any]) -> None:
    for attributes in holders:
        values = {**defaults, **attributes}
        attributes.clear()
        attributes.update({name: value for name, value in values.items() if not is_blank(value)})


def place_of(node: object, attributes: Mapping[Any, Any]) -> Any:
    """The place that a node stands for, by its own name or else by its label. A node that names none is itself."""
    if own := _place_named(node):
        return own
    labels = [value for name, value in attributes.items() if str(name).lower() in _NAME_ATTRIBUTES]
    places = sorted({place for label in labels if (place := _place_named(label))})
    if len(places) > 1:
        raise ReadError(f"the node {quote(node)} is called {' and '.join(places)}; make its label, id and name agree")
    return places[0] if places else node


def _place_named(name: object) -> str | None:
    place = name.strip().upper() if isinstance(name, str) else None
    return place if place in TILES_AT else None


def _write_gexf(flat: nx.Graph[Any], content: io.BytesIO) -> None:
    for own in flat.nodes.values():
        if isinstance(own.get("x"), float) and isinstance(own.get("y"), float):
            own["viz"] = {"position": {"x": _GEPHI_SCALE * own["x"], "y": _GEPHI_SCALE * own["y"], "z": 0.0}}
    nx.write_gexf(flat, content)


def _write_graphml(flat: nx.Graph[Any], content: io.BytesIO) -> None:
    """networkx writes Python's True and inf, which programs in other languages do not read."""
    writer = nx.GraphMLWriter(flat)
    types = {key.get("id"): key.get("attr.type") for key in writer.xml.iter("key")}
    for data in writer.xml.iter("data"):
        if types[data.get("key")] != "string":
            data.text = str(data.text).lower().replace("inf", "Infinity")
    writer.dump(content)


def _flattened(graph: nx.Graph[Any]) -> nx.Graph[Any]:
    flat = with_defaults(graph)
    for node, attributes in flat.nodes(data=True):
        for name in ("label", "name"):
            # A label that names another place is left over from before the node was renamed.
            if name not in attributes or (_place_named(node) and _place_named(attributes[name])):
                attributes[name] = str(place_of(node, attributes))
    for holders in ([flat.graph], flat.nodes.values(), [edge for *_, edge in flat.edges(data=True)]):
        _make_plain(holders)
    return flat


def _make_plain(holders: Collection[dict[Any, Any]]) -> None:
    """A file declares one type for each attribute, so a mix of types becomes floats if it can, and else text."""
    rows = [_plain_attributes(attributes) for attributes in holders]
    types: dict[str, set[type]] = defaultdict(set)
    for row in rows:
        for name, value in row.items():
            types[name].add(type(value))
    for attributes, row in zip(holders, rows, strict=True):
        attributes.clear()
        for name, value in row.items():
            common: Callable[[Any], object] = float if types[name] == {int, float} else str
            attributes[name] = value if len(types[name]) == 1 else common(value)


def _plain_attributes(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for name, value in attributes.items():
        if name == "pos" and isinstance(value, tuple | list | np.ndarray) and len(value) == 2:
            plain["x"], plain["y"] = map(_plain_value, value)
        elif value is not None and name != "viz":  # networkx's GEXF reader adds that
            plain[str(name)] = _plain_value(value)
    return plain


def _plain_value(value: object) -> bool | int | float | str:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    text = " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return _NOT_IN_XML.sub(" ", text)
