"""The ring that ships sail, and the price of each toll (G4)."""

from functools import lru_cache
from typing import Any

from catan_lab.board.board import Board
from catan_lab.errors import RuleError
from catan_lab.island.places import clockwise, read_tile
from catan_lab.island.resources import GENERIC
from catan_lab.races.tolls import Toll
from catan_lab.rules.options import Rules


class Ring:
    """The tolls of one board under one set of rules. Get it from `ring_of`."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.toll_from = {tile: _usual_toll(board, rules, tile) for tile in board.buoys}
        self.buoys = tuple(self.toll_from)
        self.lap_length = len(self.toll_from)  # in tolls
        self.race_length = rules.laps * self.lap_length
        self._races: dict[str, tuple[Toll, ...]] = {}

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
        if tile not in self.toll_from:
            what = "a harbour" if tile in self.board.harbours else "land"
            raise RuleError(f"{tile} is {what}, and a ship starts on the open sea (G1): use {', '.join(self.buoys)}")
        return tile

    def __reduce__(self) -> tuple[Any, ...]:
        return ring_of, (self.board, self.rules)


@lru_cache(maxsize=16)
def ring_of(board: Board, rules: Rules) -> Ring:
    return Ring(board, rules)


def _usual_toll(board: Board, rules: Rules, here: str) -> Toll:
    harbour, beyond = clockwise(here, 1), clockwise(here, 2)
    special_price, generic_price = rules.tolls
    if board.harbours[harbour] == GENERIC:
        return Toll(here, beyond, harbour, None, generic_price)
    return Toll(here, beyond, harbour, board.harbours[harbour], special_price)
