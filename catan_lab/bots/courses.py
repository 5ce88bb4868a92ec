"""What lies ahead of a bot: the payments of a route, of the ring, or of the points still to get."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise, starmap
from operator import sub
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.board import Board
from catan_lab.board.places import LAND, NEIGHBOURS, steps_to
from catan_lab.board.resources import RESOURCES
from catan_lab.bots.estimate import Amounts, Means, turns
from catan_lab.rules import prices
from catan_lab.rules.options import Rules

Tiles = tuple[str, ...]

ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed
_DETOUR = 1  # steps more than the fewest that a route may take


class Course(NamedTuple):
    """Payments in their order, each a resource's number and a count."""

    payments: Sequence[tuple[int, int]]
    bill: Amounts
    loose: int
    kept: float
    tiles: Tiles = ()
    delay: float = 0.0  # the mean turns lost in the desert
    after: Amounts = ()  # the part of the bill that lies beyond the desert

    def time(self, means: Means, held: Amounts) -> float:
        """The turns to finish with these cards in hand, or owed if negative."""
        need = list(map(sub, self.bill, held))
        paying = turns(need, means, self.loose, self.kept)
        if not self.delay:
            return paying
        # Cards for the rest of the way come in while the car waits.
        out = turns(list(map(sub, need, self.after)), means, 0, self.kept) + self.delay
        rest = max(0.0, paying - out + self.delay)
        return max(paying, out) + 0.4 * min(rest, self.delay) * self.delay / (rest + self.delay)


@lru_cache(maxsize=256)
def _lap(board: Board, rules: Rules, start: str) -> list[tuple[int, int]]:
    payments = []
    for _ in range(prices.TOLLS_PER_LAP):
        toll = prices.toll(board, rules, start)
        payments.append((RESOURCES.index(toll.resource) if toll.resource else ANY, toll.cards))
        start = toll.to
    return payments


def ring(board: Board, rules: Rules, start: str, tolls: int) -> Course:
    payments, bill = (_lap(board, rules, start) * rules.laps)[tolls:], [0] * (ANY + 1)
    for resource, count in payments:
        bill[resource] += count
    return Course(payments, bill[:ANY], bill[ANY], KEPT_IN_HAND)


class _Step(NamedTuple):
    resource: int
    cards: int
    halved: int
    sides: frozenset[str]  # where a road halves it
    delay: float


@lru_cache(maxsize=256)
def _direct_routes(start: str, finish: Tiles) -> tuple[list[Tiles], list[tuple[str, str]], NDArray[np.float64]]:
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


class Roads:
    """One board's steps, priced beforehand with and without a road."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.step, self._bills = cache(self._step), cache(self._price_all)

    def _step(self, here: str, there: str) -> _Step:
        sides = prices.halving_sides(self.rules, here, there)
        full, half = (prices.step(self.board, self.rules, roads, here, there) for roads in ((), sides))
        delay = 1 / prices.escape_chance(full.chance, self.rules) - 1
        return _Step(RESOURCES.index(full.resource or RESOURCES[0]), full.cards, half.cards, frozenset(sides), delay)

    def course(self, tiles: Tiles, roads: Collection[str]) -> Course:
        payments, bill, after, delay = [], [0] * ANY, [0] * ANY, 0.0
        for step in map(self.step, tiles, tiles[1:]):
            if cards := step.cards if step.sides.isdisjoint(roads) else step.halved:
                payments.append((step.resource, cards))
                bill[step.resource] += cards
                after[step.resource] += cards * bool(delay)
            delay += step.delay
        return Course(payments, bill, 0, 1.0 if self.rules.stash else KEPT_IN_HAND, tiles, delay, after)

    def _price_all(self, start: str) -> tuple[NDArray[np.float64], NDArray[np.float64], dict[str, list[int]]]:
        """Each step's cards and delay, the same with a road, and the steps that each side halves."""
        steps = _direct_routes(start, self.rules.finish)[1]
        full, half = np.zeros((2, len(steps), ANY + 1))
        halves: dict[str, list[int]] = {}
        for at, step in enumerate(starmap(self.step, steps)):
            full[at, step.resource], half[at, step.resource] = step.cards, step.halved
            full[at, ANY] = half[at, ANY] = step.delay
            for side in step.sides:
                halves.setdefault(side, []).append(at)
        return full, half, halves

    def quickest(self, start: str, roads: Collection[str], means: Means, held: Amounts, count: int) -> list[Course]:
        """The routes that would be quickest if cards flowed in evenly."""
        routes, _, uses = _direct_routes(start, self.rules.finish)
        full, half, halves = self._bills(start)
        costs, halved = full.copy(), [at for side in roads for at in halves.get(side, ())]
        costs[halved] = half[halved]
        bills, worth = uses @ costs, _worth(tuple(means.rates))
        paying = ((bills[:, :ANY] - held) @ (worth / (means.income @ worth + 1e-9))).max(axis=1).clip(0)
        order = (paying + 0.6 * bills[:, ANY]).round(6).argsort(kind="stable")
        return [self.course(routes[at], roads) for at in order[:count].tolist()]


@cache
def _worth(rates: tuple[int, ...]) -> NDArray[np.float64]:
    return np.where(prices.SHORTAGES, 1, 1 / np.array(rates)).T.copy()


roads_of = lru_cache(maxsize=16)(Roads)
