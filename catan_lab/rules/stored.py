"""Rules as the plain data of a game file or a study's folder. A graph becomes text; see graph_text.py."""

from collections.abc import Mapping
from typing import Any

from catan_lab.board.board import Board
from catan_lab.rules.graph_text import read_changes, write_changes
from catan_lab.rules.graphs import Edge, GraphKind, race_graph
from catan_lab.rules.options import GRAPH_KINDS, Rules, changed_options

_OPTIONS_SINCE_FORMAT_2 = frozenset({"rally_graph", "regatta_graph", "random_starts", "bonus_cards"})


def has_own_graph(rules: Rules) -> bool:
    return any(getattr(rules, kind.option) is not None for kind in GRAPH_KINDS)


def needs_format_2(rules: Rules) -> bool:
    """Whether storing these rules takes more than format 1 has."""
    return not _OPTIONS_SINCE_FORMAT_2.isdisjoint(changed_options(rules))


def _usual(kind: GraphKind, board: Board | None, rules: Rules) -> list[Edge]:
    return [] if board is None else kind.usual_edges(board, rules)


def write_options(rules: Rules, board: Board | None) -> dict[str, Any]:
    """The options that differ from their defaults. They must hold no function.

    A graph is given by how it differs from the usual race on the board, or whole if there is no one board.
    """
    options = changed_options(rules)
    for kind in GRAPH_KINDS:
        if kind.option in options:
            options[kind.option] = write_changes(kind, options[kind.option].edges, _usual(kind, board, rules))
    return {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()}


def read_options(options: Mapping[str, Any], board: Board | None) -> Rules:
    """The rules that `write_options` stored, or that somebody typed."""
    graph_options = {kind.option for kind in GRAPH_KINDS}
    rules = Rules(**{name: value for name, value in options.items() if name not in graph_options})
    for kind in GRAPH_KINDS:
        if kind.option in options:
            edges = read_changes(kind, options[kind.option], _usual(kind, board, rules))
            graph = race_graph(edges, {} if board is None else kind.describe_tiles(board))
            rules = rules.replace(**{kind.option: graph})
    return rules
