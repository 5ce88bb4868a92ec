"""The ring that ships sail, and its laps (rule G5). The prices come from rules/regatta_graph.py."""

from functools import cached_property, lru_cache
from typing import Any

from catan_lab._checks import not_none
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles, read_tile
from catan_lab.board.race_graphs import REGATTA_GRAPH, ways_along_coast
from catan_lab.board.rules import Rules
from catan_lab.errors import RuleError
from catan_lab.races.tolls import Toll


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
        self._races: dict[str, tuple[Toll, ...]] = {}

    @cached_property
    def way_from(self) -> dict[str, Tiles]:
        """The sea tiles that a ship passes from each tile of the ring to the next, both included."""
        return {edge.here: way for edge, way in ways_along_coast(self.edges).items()}

    def lap_from(self, buoy: str) -> tuple[Toll, ...]:
        lap = [self.toll_from[buoy]]
        while len(lap) < self.lap_length:
            lap.append(self.toll_from[lap[-1].to])
        return tuple(lap)

    def race_from(self, buoy: str) -> tuple[Toll, ...]:
        """G5: the tolls of all laps."""
        if buoy not in self._races:
            self._races[buoy] = self.lap_from(buoy) * self.rules.laps
        return self._races[buoy]

    def read_buoy(self, name: object) -> str:
        """G1: a ship starts on the open sea."""
        tile = read_tile(name)
        if tile in self.toll_from:
            return tile
        if REGATTA_GRAPH.is_edited(self.board, self.rules):
            raise RuleError(
                f"{tile} is not on this race's ring, where a ship starts (rule G1): use {', '.join(self.buoys)}"
            )
        what = "a harbour" if tile in self.board.harbours else "land"
        raise RuleError(f"{tile} is {what}, and a ship starts on the open sea (rule G1): use {', '.join(self.buoys)}")

    def __reduce__(self) -> tuple[Any, ...]:
        return ring_of, (self.board, self.rules)


_ring = lru_cache(maxsize=16)(Ring)


def ring_of(board: Board, rules: Rules) -> Ring:
    return _ring(board, REGATTA_GRAPH.with_function_called(board, rules))
