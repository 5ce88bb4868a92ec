"""A race's graph as plain data: read from a user's networkx graph, and saved for other tools.

The usual races are graphs too, so all prices take one path: `GraphKind.edges_on`. networkx, NumPy and pandas are
imported late, since every game loads this module.
"""

from __future__ import annotations

import io
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab import _files
from catan_lab._checks import as_list, prefix_errors
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.building import BANK
from catan_lab.board.places import TILES, TILES_AT, read_tile, tile_words
from catan_lab.board.resources import fold_text
from catan_lab.errors import CatanError, OverLimitError, ReadError, RuleError, quote

if TYPE_CHECKING:
    import networkx as nx

    from catan_lab.board.rules import Rules


MAX_WEIGHT = BANK  # nobody can hold more cards of one resource
_TILE_ORDER = {tile: place for place, tile in enumerate(TILES)}
_WORDS_FOR_NOTHING = ("none", "nan", "na", "n/a", "#n/a", "<na>", "null", "-")  # as programs and people fill a gap
_FLAGS = {"true": True, "yes": True, "1": True, "1.0": True, "false": False, "no": False, "0": False, "0.0": False}
_SLIP_LIKENESS = 0.75  # by difflib: one wrong letter in "toll", or two in "resource"
_NO_SLIPS = ("height", "heights", "freight", "roll", "poll", "tall", "tool", "troll")  # words in their own right

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_GEPHI_SCALE = 100  # its units from one tile's centre to the next
# Where yEd, Gephi, igraph, Cytoscape and rustworkx keep the name of a node that they have numbered anew.
_NAME_ATTRIBUTES = ("label", "id", "name", "_nx_name", "__networkx_node__")


class Edge(NamedTuple):
    """A car's step or a ship's toll, at its list price."""

    here: str
    there: str
    resource: str | None  # None if it is free, or if any one resource will do
    cards: int
    harbour: str | None = None  # where a toll is paid

    def __str__(self) -> str:
        return f"{self.here} -> {self.there}"


def in_map_order(edges: Collection[Edge]) -> tuple[Edge, ...]:
    """So that the order in which a user added edges changes nothing."""
    return tuple(sorted(edges, key=lambda edge: (_TILE_ORDER[edge.here], _TILE_ORDER[edge.there])))


def tiles_of(edges: Collection[Edge]) -> list[str]:
    """The tiles that are open. One with no edge is closed."""
    used = {edge.here for edge in edges} | {edge.there for edge in edges}
    return [tile for tile in TILES if tile in used]


@dataclass(frozen=True, repr=False)
class RaceGraph:
    """The kit's own copy of a user's graph. `rally_graph` and `regatta_graph` turn it back into networkx."""

    edges: frozenset[Edge]
    made_for: frozenset[tuple[str, str]]  # some tiles, each with what the graph's board had there

    def __repr__(self) -> str:
        return f"<graph of {counted(len(self.edges), 'edge')}>"


def race_graph(edges: Collection[Edge], made_for: Mapping[str, str]) -> RaceGraph:
    """It remembers only what its board had on its open tiles."""
    remembered = {(tile, made_for[tile]) for tile in tiles_of(edges) if tile in made_for}
    return RaceGraph(frozenset(edges), frozenset(remembered))


class GraphKind(ABC):
    """What one race asks of its graph. Each race has one subclass, with one instance."""

    option: str  # of `Rules`, and the function that gives the usual graph
    price_attributes: tuple[str, ...]  # what sets an edge's price
    misnomers: Mapping[str, str]  # attributes that users set by mistake, each with the one that they mean
    replaces: tuple[str, ...] = ()  # the options of `Rules` that a graph makes idle
    has_one_way_out = False  # whether just one edge leaves each tile

    @abstractmethod
    def usual_edges(self, board: Board, rules: Rules) -> list[Edge]:
        """The race as its rules state it."""

    @abstractmethod
    def describe_tiles(self, board: Board) -> dict[str, str]:
        """What a graph's nodes remember of their board, as `made_for`."""

    @abstractmethod
    def read_edge(self, here: str, there: str, attributes: Mapping[str, Any]) -> Edge:
        """One edge of a user's graph."""

    @abstractmethod
    def check_shape(self, edges: Collection[Edge], rules: Rules) -> None:
        """Refuse a graph on which there can be no race, whatever the board."""

    @abstractmethod
    def fit_to_board(self, edges: Collection[Edge], board: Board) -> Collection[Edge]:
        """The edges with all that the board decides filled in, unless they cannot lie on it."""

    @abstractmethod
    def check_finish(self, marks: Mapping[str, bool], rules: Rules) -> None:
        """Refuse a graph whose nodes' `finish` was edited, since that cannot move the finish."""

    def note_board(self, graph: nx.DiGraph[str], board: Board) -> None:
        """Give a graph its `made_for`. A table of edges has no nodes, so each edge repeats that of its end."""
        for tile, described in self.describe_tiles(board).items():
            if tile in graph:
                graph.nodes[tile]["made_for"] = described
                for *_, edge in graph.in_edges(tile, data=True):
                    edge["made_for"] = f"{tile}: {described}"

    def read(self, value: object, rules: Rules) -> RaceGraph | Callable[[Board], Any] | None:
        """The option's value as `Rules` keeps it."""
        if value is None or callable(value):
            return value
        with prefix_errors(f"in {self.option}, "):
            graph = value if isinstance(value, RaceGraph) else self._copy(value, rules)
            self.check_shape(graph.edges, rules)
        return graph

    def _copy(self, graph: object, rules: Rules) -> RaceGraph:
        import networkx as nx

        if not isinstance(graph, nx.Graph):
            raise ReadError(
                f"give a networkx graph or a function from a board to one, not {quote(graph)}; "
                f"start from cl.{self.option}(board), and change it"
            )
        if not graph.is_directed():
            raise ReadError(
                "the edges have no direction; read a table with create_using=nx.DiGraph, "
                "or give graph.to_directed() if each edge costs the same both ways"
            )
        graph = with_defaults(graph)
        blank = {node for node in graph if is_blank(node)}  # from a table's empty rows, unless they lead to a tile
        graph.remove_nodes_from([node for node in blank if blank.issuperset(nx.all_neighbors(graph, node))])
        self._refuse_another_races_graph(graph)
        tiles = {node: _read_node(place_of(node, attributes)) for node, attributes in graph.nodes(data=True)}
        made_for = self._read_nodes(graph, tiles, rules)
        edges: dict[tuple[str, str], Edge] = {}
        for tail, head, attributes in graph.edges(data=True):
            here, there = tiles[tail], tiles[head]
            with prefix_errors(f"the edge {here} -> {there}: "):
                if (here, there) in edges:
                    raise ReadError("it is there twice; keep one")
                stated = _stated(attributes, self.price_attributes, self.misnomers)
                edges[here, there] = self.read_edge(here, there, stated)
                tile, _, described = str(stated.get("made_for")).strip().partition(": ")
                made_for.setdefault(tile, described)
        return race_graph(edges.values(), made_for)

    def _read_nodes(self, graph: nx.Graph[Any], tiles: Mapping[Any, str], rules: Rules) -> dict[str, str]:
        """What the nodes remember of their board, once all marks of a finish are checked."""
        made_for, marks = {}, {}
        for node, attributes in graph.nodes(data=True):
            with prefix_errors(f"the node {tiles[node]}: "):
                stated = _stated(attributes, ("finish", "made_for"), {})
                if read_name(stated, "made_for"):
                    made_for[tiles[node]] = str(stated["made_for"]).strip()
                if "finish" in stated:
                    marks[tiles[node]] = _read_flag("finish", stated["finish"])
        if "finish" in graph.graph:
            named = tile_words(" ".join(map(str, as_list("finish", graph.graph["finish"]))))
            marks = dict.fromkeys(tiles.values(), False) | dict.fromkeys(map(read_tile, named), True)
        self.check_finish(marks, rules)
        return made_for

    def _refuse_another_races_graph(self, graph: nx.Graph[Any]) -> None:
        used = {name for *_, edge in graph.edges(data=True) for name in edge}
        for kind in GraphKind.__subclasses__():
            theirs, ours = set(kind.price_attributes), set(self.price_attributes)
            if theirs != ours and theirs <= used and used.isdisjoint(ours - theirs):
                raise ReadError(f"this is a graph from cl.{kind.option}; give it as {kind.option}=")

    def with_function_called(self, board: Board, rules: Rules) -> Rules:
        """The rules with a graph in place of a function of the board."""
        function = getattr(rules, self.option)
        if not callable(function):
            return rules
        # The answer is kept on these very rules, and not by function, whose result may change between two `Rules`.
        memory = f"_last_{self.option}"
        if vars(rules).get(memory, (None,))[0] != board:
            try:
                vars(rules)[memory] = board, rules.replace(**{self.option: self._call(function, board)})
            except CatanError as error:  # in a study, the user has never seen this board
                raise type(error)(f"{error}. The board was\n{board}") from error.__cause__
        called: Rules = vars(rules)[memory][1]
        return called

    def _call(self, function: Callable[[Board], Any], board: Board) -> object:
        who = f"the {self.option} function {getattr(function, '__name__', type(function).__name__)}"
        remedy = "it must take a board, and return a networkx graph"
        try:
            graph = function(board)
        except Exception as error:
            cause = f"{who} raised {type(error).__name__}: {error}"
            raise ReadError(f"{cause}; {remedy}, whatever the board") from error
        if graph is None or callable(graph):
            raise ReadError(f"{who} returned {quote(graph)}; {remedy}")
        return graph

    def edges_on(self, board: Board, rules: Rules) -> tuple[Edge, ...]:
        """The race on this board: the user's own, or else the usual one."""
        return _edges_on(self, board, self.with_function_called(board, rules))

    def is_edited(self, board: Board, rules: Rules) -> bool:
        if getattr(rules, self.option) is None:
            return False
        return set(self.edges_on(board, rules)) != set(self.usual_edges(board, rules))

    def fixed_on(self, board: Board, rules: Rules) -> RaceGraph | None:
        """The option's value for a game on this board: plain data, and None for the usual race."""
        if not self.is_edited(board, rules):
            return None
        return race_graph(self.edges_on(board, rules), self.describe_tiles(board))

    def check_board(self, graph: RaceGraph, board: Board) -> None:
        here_now = self.describe_tiles(board)
        for tile, then in sorted(graph.made_for):
            if tile in here_now and here_now[tile] != then:
                raise RuleError(
                    f"it was made for another board: its node {tile} was {then} there, and is {here_now[tile]} here. "
                    "Give the board that it was made for (board=...), or make the graph from this one. "
                    "For random boards, give a function from a board to its graph"
                )


@lru_cache(maxsize=64)
def _edges_on(kind: GraphKind, board: Board, rules: Rules) -> tuple[Edge, ...]:
    graph = getattr(rules, kind.option)
    if graph is None:
        return tuple(kind.usual_edges(board, rules))
    with prefix_errors(f"{kind.option} does not fit: "):
        kind.check_board(graph, board)
        return in_map_order(kind.fit_to_board(in_map_order(graph.edges), board))


def _read_node(name: object) -> str:
    try:
        return read_tile(name)
    except ReadError as error:
        raise ReadError(f"the node {error}; rename or remove it, or give it a tile as its label") from None


def _stated(attributes: Mapping[Any, Any], names: Collection[str], misnomers: Mapping[str, str]) -> dict[str, Any]:
    """The attributes that hold a value, by their names in lower case, since a table's heading may be "Weight".

    They may be anything, but a slip in one of `names` would leave the old value in force unseen, so it is refused.
    """
    meanings = {name: name for name in names} | dict(misnomers)
    stated: dict[str, Any] = {}
    for typed, value in sorted(attributes.items(), key=lambda item: item[0] not in names):
        if isinstance(value, str) and fold_text(value).strip() in _WORDS_FOR_NOTHING:
            continue
        name = fold_text(str(typed)).strip()
        meant = meanings.get(_mistyped(name, tuple(meanings)))
        if meant and (meant != name or str(stated.get(name, value)) != str(value)):
            raise ReadError(
                f"{quote(typed)} has no effect in this race; set {meant} instead, "
                "or rename it if it is an attribute of your own"
            )
        stated.setdefault(name, value)
    return stated


@lru_cache(maxsize=256)  # every edge has the same few names
def _mistyped(name: str, words: tuple[str, ...]) -> str:
    """The word that a name is, or is a slip for, or else the name. "weighted" and "weight_2" are made on purpose."""
    if name in words or name in _NO_SLIPS or not name.isalpha():
        return name
    as_long = [word for word in words if abs(len(word) - len(name)) <= 1]
    shuffled = [word for word in as_long if sorted(word) == sorted(name)]
    return next(iter(shuffled or get_close_matches(name, as_long, cutoff=_SLIP_LIKENESS)), name)


def is_flag(value: object) -> bool:
    """Whether this is true or false, as any table or graph file spells it."""
    return fold_text(str(value)).strip() in _FLAGS


def _read_flag(name: str, value: object) -> bool:
    if not is_flag(value):
        raise ReadError(f"its {name} is {quote(value)}; set {name} to True or False")
    return _FLAGS[fold_text(str(value)).strip()]


def read_name(attributes: Mapping[str, Any], name: str) -> Any:
    """An attribute that names a resource or a place, or None. A table's gaps may have been filled with 0 or False."""
    value = attributes.get(name)
    return None if is_flag(value) and not _read_flag(name, value) else value


def read_weight(weight: object) -> int:
    """An edge's cards. 3.0 and "3" will do for 3, since some files hold nothing but floats, or nothing but text."""
    remedy = f"set weight to a whole number of cards, from 0 (free) to {MAX_WEIGHT}"
    if isinstance(weight, str | Decimal):
        with suppress(ValueError):
            weight = float(weight)
    if weight is None:
        raise ReadError(f"it has no weight; {remedy}")
    if isinstance(weight, bool) or not isinstance(weight, Real) or weight < 0 or weight % 1:
        raise ReadError(f"its weight is {quote(weight)}; {remedy}")
    if not weight <= MAX_WEIGHT:
        raise OverLimitError(f"its weight is {quote(weight)}, more than the game has of any resource; {remedy}")
    return int(float(weight))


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
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise ReadError(f"graph must be a networkx graph, such as cl.rally_graph(board), not {quote(graph)}")
    suffix = _files.check_suffix(path, [".graphml", ".gexf"])
    flat, content = _flattened(graph), io.BytesIO()
    if suffix == ".gexf":
        nx.write_gexf(_with_gephi_positions(flat), content)
    else:
        _with_xml_spellings(nx.GraphMLWriter(flat)).dump(content)
    _files.save(path, content.getvalue(), suffix.removeprefix("."), overwrite)


def is_blank(value: Any) -> bool:
    """Whether this is how a table or a graph file leaves a value out: None, NaN, pandas' NA or an empty text."""
    import pandas as pd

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


def _with_gephi_positions(flat: nx.Graph[Any]) -> nx.Graph[Any]:
    for own in flat.nodes.values():
        if isinstance(own.get("x"), float) and isinstance(own.get("y"), float):
            own["viz"] = {"position": {"x": _GEPHI_SCALE * own["x"], "y": _GEPHI_SCALE * own["y"], "z": 0.0}}
    return flat


def _with_xml_spellings(writer: nx.GraphMLWriter) -> nx.GraphMLWriter:
    """networkx writes Python's True and inf, which programs in other languages do not read."""
    types = {key.get("id"): key.get("attr.type") for key in writer.xml.iter("key")}
    for data in writer.xml.iter("data"):
        if types[data.get("key")] != "string":
            data.text = str(data.text).lower().replace("inf", "Infinity")
    return writer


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
    import numpy as np

    plain: dict[str, Any] = {}
    for name, value in attributes.items():
        if name == "pos" and isinstance(value, tuple | list | np.ndarray) and len(value) == 2:
            plain["x"], plain["y"] = map(_plain_value, value)
        elif value is not None and name != "viz":  # networkx's GEXF reader adds that
            plain[str(name)] = _plain_value(value)
    return plain


def _plain_value(value: object) -> bool | int | float | str:
    import numpy as np

    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    text = " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return _NOT_IN_XML.sub(" ", text)
