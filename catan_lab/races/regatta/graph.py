"""The Regatta as a weighted networkx graph."""

import networkx as nx

from catan_lab._checks import check_type
from catan_lab.board.board import Board
from catan_lab.board.race_graphs import REGATTA_GRAPH
from catan_lab.board.racer import rules_or_default
from catan_lab.board.rules import Rules
from catan_lab.races.regatta.ring import ring_of
from catan_lab.races.tolls import toll_graph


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
        A node for each tile where a ship stops, which is usually each of the nine open-sea tiles. Nodes have `pos`, and
        `made_for`, by which the kit notices that a graph is used on another board. Edges have `weight` (the cards),
        `toll` (their resource, or "3:1" for any one resource) and `harbour` (the tile where they are paid).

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
    {'weight': 2, 'toll': 'grain', 'harbour': 'S3'}
    >>> backwards = cl.Rules(regatta_graph=ring.reverse())
    >>> list(cl.regatta_graph(board, rules=backwards)["S2"])
    ['S18']
    """
    check_type("board", board, Board)
    graph = toll_graph(list(ring_of(board, rules_or_default(rules)).toll_from.values()))
    nx.set_node_attributes(graph, REGATTA_GRAPH.describe_tiles(board), "made_for")
    return graph
