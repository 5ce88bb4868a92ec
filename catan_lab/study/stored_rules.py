"""A study's rules as its folder records them. A function that makes graphs is recorded by what it makes."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from catan_lab.board.board import Board
from catan_lab.board.race_graphs import write_changes
from catan_lab.board.rules import GRAPH_KINDS, Rules, read_options, write_options
from catan_lab.errors import ReadError

SAMPLE_BOARDS = 50  # the study's first ones, on which a function's graphs are compared


class StoredFunction:
    """Stands for a stored study's graph function, of which only a checksum is kept."""

    def __init__(self, checksum: str) -> None:
        self.checksum = checksum

    def __call__(self, board: Board) -> NoReturn:
        raise ReadError("a stored study keeps no code; study.game(number).rules has the graph of each of its games")

    def __repr__(self) -> str:
        return "<a function that was not stored>"


def describe_rules(rules: Rules, board: Board | None, sample: Iterable[Board]) -> dict[str, Any]:
    functions: dict[str, Any] = {}
    for kind in GRAPH_KINDS:
        function = getattr(rules, kind.option)
        if isinstance(function, StoredFunction):
            functions[kind.option] = {"checksum": function.checksum}
        elif callable(function):
            graphs = "".join(write_changes(kind, kind.edges_on(one, rules), ()) for one in sample)
            functions[kind.option] = {"checksum": f"{zlib.crc32(graphs.encode()):08x}"}
    return write_options(rules.replace(**dict.fromkeys(functions)), board) | functions


def read_rules(described: Mapping[str, Any], board: Board | None) -> Rules:
    functions = {}
    for kind in GRAPH_KINDS:
        stored = described.get(kind.option)
        if isinstance(stored, dict) and "checksum" in stored:
            functions[kind.option] = StoredFunction(str(stored["checksum"]))
    others = {name: value for name, value in described.items() if name not in functions}
    return read_options(others, board).replace(**functions)
