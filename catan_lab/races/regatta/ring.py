"""The ring that ships sail, with its tolls and laps (rules G4, G5), also as a networkx graph."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_type, not_none
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles, read_tile
from catan_lab.board.race_graphs import REGATTA_GRAPH, ways_along_coast
from catan_lab.board.racer import rules_or_default
from catan_lab.board.rules import Rules
from catan_lab.errors import RuleError
from catan_lab.races.tolls import Toll, toll_graph

if TYPE_CHECKING:
    import networkx as nx


class Ring:
    """The tolls of one board under one set of rules. Get it from `ring_of`."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.edges = REGATTA_GRAPH.edges_on(board, rules)
        self.toll_from = {
            edge.here: Toll(edge.here, edge.there, not_none(edge.harbour), edge.resource, edge.cards)
            for edge in self.edges
        }
        self.buoys = tuple(self.toll_from)
        self.lap_length = len(self.toll_from)  # in tolls
        self.race_length = rules.laps * self.lap_length
        self.race_from = {buoy: self.lap_from(buoy) * rules.laps for buoy in self.buoys}  # G5: the tolls of all laps

    @cached_property
    def way_from(self) -> dict[str, Tiles]:
        """The sea tiles that a ship passes from each tile of the ring to the next, both included."""
        return {edge.here: way for edge, way in ways_along_coast(self.edges).items()}

    def lap_from(self, buoy: str) -> tuple[Toll, ...]:
        lap = [self.toll_from[buoy]]
        while len(lap) < self.lap_length:
            lap.append(self.toll_from[lap[-1].to])
        return tuple(lap)

    def read_buoy(self, name: object) -> str:
        """G1: a ship starts on the open sea."""
        tile = read_tile(name)
        if tile in self.toll_from:
            return tile
        if REGATTA_GRAPH.is_edited(self.board, self.rules):
            what = "not on this race's ring, where a ship starts"
        else:
            what = f"{'a harbour' if tile in self.board.harbours else 'land'}, and a ship starts on the open sea"
        raise RuleError(f"{tile} is {what} (rule G1): use {', '.join(self.buoys)}")

    def __reduce__(self) -> tuple[Any, ...]:
        return ring_of, (self.board, self.rules)


_ring = lru_cache(maxsize=16)(Ring)


def ring_of(board: Board, rules: Rules) -> Ring:
    return _ring(board, REGATTA_GRAPH.with_function_called(board, rules))


def regatta_graph(board: Board, *, rules: Rules | None = None) -> "nx.DiGraph[str]":
    """The Regatta as a networkx graph: the ring that ships sail, with the price of each toll.

    The graph is yours to change. Give it to `Rules(regatta_graph=...)` to race on it.

    Parameters
    ----------
    board : Board
    rules : Rules, optional
        For their `tolls`, or their own `regatta_graph`.

    Returns
    -------
    networkx.DiGraph
        A node for each tile where a ship stops, which is usually each of the nine open-sea tiles. Nodes have `pos`.
        Edges have `weight` (the cards), `toll` (their resource, or "3:1" for any one resource) and `harbour` (the tile
        where they are paid). Both have `made_for`, by which the kit notices that a graph is used on another board.

    Raises
    ------
    CatanError
        If the rules have a graph that was made for another board.

    Examples
    --------
    >>> import catan_lab as cl
    >>> board = cl.Board.beginners()
    >>> ring = cl.regatta_graph(board)
    >>> ring["S2"]["S4"]
    {'weight': 2, 'toll': 'grain', 'harbour': 'S3', 'made_for': 'S4: between the grain and ore harbours'}
    >>> backwards = cl.Rules(regatta_graph=ring.reverse())
    >>> list(cl.regatta_graph(board, rules=backwards)["S2"])
    ['S18']
    """
    check_type("board", board, Board)
    graph = toll_graph(list(ring_of(board, rules_or_default(rules)).toll_from.values()))
    REGATTA_GRAPH.note_board(graph, board)
    return graph
