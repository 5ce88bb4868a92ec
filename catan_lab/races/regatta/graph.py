"""The Regatta as a weighted networkx graph."""

import networkx as nx

from catan_lab.board.board import Board
from catan_lab.checks import check_type
from catan_lab.races.regatta.ring import ring_of
from catan_lab.races.tolls import toll_graph
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import rules_or_default


def regatta_graph(board: Board, *, rules: Rules | None = None) -> "nx.DiGraph[str]":
    """The ring of nine open-sea tiles, clockwise.

    Edges have `weight` (cards), `toll` (a resource, or "3:1" for any one resource) and `harbour` (the tile
    passed). Nodes have `pos`.
    """
    check_type("board", board, Board)
    return toll_graph(list(ring_of(board, rules_or_default(rules)).toll_from.values()))
