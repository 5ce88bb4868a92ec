"""What lies ahead of a bot: the payments of a route, of the ring, or of the points still to get."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from catan_lab.board.board import Board
from catan_lab.board.places import LAND, NEIGHBOURS, steps_to
from catan_lab.board.resources import RESOURCES
from catan_lab.bots.estimate import Amounts, Means, turns
from catan_lab.rules import prices
from catan_lab.rules.options import Rules

Tiles = tuple[str, ...]

ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed
_SHORTAGES = np.array(prices.SHORTAGES)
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
        need = [owed - have for owed, have in zip(self.bill, held, strict=True)]
        paying = turns(need, means, self.loose, self.kept)
        if not self.delay:
            return paying
        # Cards for the rest of the way come in while the car waits.
        out = turns([a - b for a, b in zip(need, self.after, strict=True)], means, 0, self.kept) + self.delay
        rest = max(0.0, paying - out + self.delay)
        return max(paying, out) + 0.4 * min(rest, self.delay) * self.delay / (rest + self.delay)


def _bill(payments: Sequence[tuple[int, int]]) -> list[int]:
    bill = [0] * (ANY + 1)
    for resource, count in payments:
        bill[resource] += count
    return bill


def course_of(payments: Sequence[tuple[int, int]], kept: float) -> Course:
    *bill, loose = _bill(payments)
    return Course(payments, bill, loose, kept)


@lru_cache(maxsize=256)
def _lap(board: Board, rules: Rules, start: str) -> list[tuple[int, int]]:
    payments = []
    for _ in range(prices.TOLLS_PER_LAP):
        toll = prices.toll(board, rules, start)
        payments.append((RESOURCES.index(toll.resource) if toll.resource else ANY, toll.cards))
        start = toll.to
    return payments


def ring(board: Board, rules: Rules, start: str, tolls: int) -> Course:
    return course_of((_lap(board, rules, start) * rules.laps)[tolls:], KEPT_IN_HAND)


def road_course(board: Board, rules: Rules, roads: Collection[str], tiles: Tiles) -> Course:
    payments, delay, out = [], 0.0, 0
    for here, there in pairwise(tiles):
        step = prices.step(board, rules, roads, here, there)
        if step.resource:
            payments.append((RESOURCES.index(step.resource), step.cards))
        if step.chance < 1:
            delay, out = 1 / prices.escape_chance(step.chance, rules) - 1, len(payments)
    kept = 1.0 if rules.stash else KEPT_IN_HAND
    return Course(payments, _bill(payments)[:ANY], 0, kept, tiles, delay, _bill(payments[out:])[:ANY])


class Routes:
    """The fairly direct routes from one tile, priced all at once."""

    def __init__(self, start: str, finish: Tiles) -> None:
        steps = steps_to(finish)

        def onward(tiles: Tiles) -> Iterator[Tiles]:
            if tiles[-1] in finish:
                yield tiles
                return
            for there in NEIGHBOURS[tiles[-1]]:
                if there in LAND and there not in tiles and len(tiles) + steps[there] <= steps[start] + _DETOUR:
                    yield from onward((*tiles, there))

        self.tiles = list(onward((start,)))
        self.steps = list(dict.fromkeys(step for tiles in self.tiles for step in pairwise(tiles)))
        self.uses = np.array([[step in set(pairwise(tiles)) for step in self.steps] for tiles in self.tiles], float)

    def best(self, board: Board, rules: Rules, roads: Collection[str], means: Means, count: int) -> list[Course]:
        """The routes that look quickest if cards flowed in evenly."""
        costs = np.zeros((len(self.steps), ANY + 1))
        for at, (here, there) in enumerate(self.steps):
            step = prices.step(board, rules, roads, here, there)
            if step.resource:
                costs[at, RESOURCES.index(step.resource)] = step.cards
            if step.chance < 1:
                costs[at, ANY] = 1 / prices.escape_chance(step.chance, rules) - 1
        bills = self.uses @ costs
        worth = np.where(_SHORTAGES, 1, 1 / np.array(means.rates))
        paying = (bills[:, :ANY] @ worth.T / (worth @ means.income + 1e-9)).max(axis=1)
        order = np.argsort(np.round(paying + 0.6 * bills[:, ANY], 6), kind="stable")
        return [road_course(board, rules, roads, self.tiles[at]) for at in order[:count]]


routes_from = lru_cache(maxsize=256)(Routes)
