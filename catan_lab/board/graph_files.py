"""Graphs as GraphML and GEXF files, for networkx, Gephi, yEd and Cytoscape."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import networkx as nx

from catan_lab import files
from catan_lab.errors import ReadError, quote

_WRITERS: dict[str, Callable[..., None]] = {".graphml": nx.write_graphml_xml, ".gexf": nx.write_gexf}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_GEPHI_SCALE = 100  # its units from one tile's centre to the next


def save_graph(graph: nx.Graph[Any], path: files.FilePath, *, overwrite: bool = False) -> None:
    """Write a graph as a GraphML or GEXF file.

    Those formats hold only numbers, text and true or false. So `pos` becomes `x` and `y`, an attribute that is None is
    left out, and any other value, such as a tuple of `waits`, becomes text. The graph itself is not changed. What
    `networkx.read_graphml` or `read_gexf` reads back can be given to `Rules` as a race.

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
    suffix = files.check_suffix(path, list(_WRITERS))
    content = io.BytesIO()
    _WRITERS[suffix](_flattened(graph, with_gephi_positions=suffix == ".gexf"), content)
    files.save(path, content.getvalue(), suffix.removeprefix("."), overwrite)


def _flattened(graph: nx.Graph[Any], with_gephi_positions: bool) -> nx.Graph[Any]:
    flat = graph.__class__()
    flat.graph.update(_plain_attributes(graph.graph))
    for node, attributes in graph.nodes(data=True):
        own = _plain_attributes(attributes)
        if with_gephi_positions and isinstance(own.get("x"), float) and isinstance(own.get("y"), float):
            own["viz"] = {"position": {"x": _GEPHI_SCALE * own["x"], "y": _GEPHI_SCALE * own["y"], "z": 0.0}}
        flat.add_nodes_from([(node, own)])
    flat.add_edges_from((here, there, _plain_attributes(edge)) for here, there, edge in graph.edges(data=True))
    return flat


def _plain_attributes(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for name, value in attributes.items():
        if name == "pos" and isinstance(value, tuple) and len(value) == 2:
            plain["x"], plain["y"] = map(_plain_value, value)
        elif value is not None and name not in ("node_default", "edge_default", "viz"):  # networkx's readers add these
            plain[str(name)] = _plain_value(value)
    return plain


def _plain_value(value: object) -> bool | int | float | str:
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    text = " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return _NOT_IN_XML.sub(" ", text)
