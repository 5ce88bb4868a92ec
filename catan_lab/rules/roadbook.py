"""The bills of all fairly direct routes at once, for whoever must ask after every move."""

from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.board import Board
from catan_lab.island.places import LAND, NEIGHBOURS, steps_to
from catan_lab.island.resources import RESOURCES
from catan_lab.rules import prices
from catan_lab.rules.options import Rules

Tiles = tuple[str, ...]
Floats = NDArray[np.float64]

DELAY = len(RESOURCES)  # the column after a bill's cards
_DETOUR = 1  # steps more than the fewest that a route may take


class Priced(NamedTuple):
    """A step, before it is known where the driver's roads lie."""

    resource: int
    cards: int
    halved: int
    sides: frozenset[str]  # where a road halves it
    delay: float  # the mean turns lost to failed tries


@lru_cache(maxsize=256)
def _direct_routes(start: str, finish: Tiles) -> tuple[list[Tiles], list[tuple[str, str]], Floats]:
    """The fairly direct routes from a tile, all their steps, and which route takes which."""
    left = steps_to(finish)

    def onward(tiles: Tiles) -> Iterator[Tiles]:
        if tiles[-1] in finish:
            yield tiles
            return
        for there in NEIGHBOURS[tiles[-1]]:
            if there in LAND and there not in tiles and len(tiles) + left[there] <= left[start] + _DETOUR:
                yield from onward((*tiles, there))

    routes = list(onward((start,)))
    taken = [set(pairwise(tiles)) for tiles in routes]
    steps = sorted(set().union(*taken))
    return routes, steps, np.array([[step in own for step in steps] for own in taken], float)


class Roadbook:
    """One board's steps, priced beforehand with and without a road."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.step, self._from = cache(self._step), cache(self._price_all)

    def __reduce__(self) -> tuple[Any, ...]:
        return Roadbook, (self.board, self.rules)  # the caches do not pickle

    def _step(self, here: str, there: str) -> Priced:
        sides = prices.halving_sides(self.rules, here, there)
        full, half = (prices.step(self.board, self.rules, roads, here, there) for roads in ((), sides))
        delay = 1 / prices.escape_chance(full.chance, self.rules) - 1
        return Priced(RESOURCES.index(full.resource or RESOURCES[0]), full.cards, half.cards, frozenset(sides), delay)

    def _price_all(self, start: str) -> tuple[Floats, Floats, dict[str, list[int]]]:
        """Each step's cards and delay, the same with a road, and the steps that each side halves."""
        steps = _direct_routes(start, self.rules.finish)[1]
        full, half = np.zeros((2, len(steps), DELAY + 1))
        halves: dict[str, list[int]] = {}
        for at, step in enumerate(starmap(self.step, steps)):
            full[at, step.resource], half[at, step.resource] = step.cards, step.halved
            full[at, DELAY] = half[at, DELAY] = step.delay
            for side in step.sides:
                halves.setdefault(side, []).append(at)
        return full, half, halves

    def bills(self, start: str, roads: Collection[str]) -> tuple[list[Tiles], Floats]:
        """The routes from a tile, and a row for each: its cards by resource, and its delay."""
        routes, _, uses = _direct_routes(start, self.rules.finish)
        full, half, halves = self._from(start)
        costs, halved = full.copy(), [at for side in roads for at in halves.get(side, ())]
        costs[halved] = half[halved]
        return routes, uses @ costs


roadbook = lru_cache(maxsize=16)(Roadbook)
