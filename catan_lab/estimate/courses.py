"""What lies ahead of a racer, for the quick estimate: the payments of a route or of the ring."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from operator import sub
from typing import NamedTuple

import numpy as np

from catan_lab.board.board import Board
from catan_lab.estimate.income import Amounts, IncomeAndRates, turns_to_earn
from catan_lab.island.resources import RESOURCES
from catan_lab.rules import prices
from catan_lab.rules.options import Rules
from catan_lab.rules.roadbook import DELAY, Floats, Roadbook, Tiles

ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed


class Course(NamedTuple):
    """Payments in their order, each a resource's number and a count."""

    payments: Sequence[tuple[int, int]]
    bill: Amounts
    loose: int
    kept: float
    tiles: Tiles = ()
    delay: float = 0.0  # the mean turns lost in the desert
    after: Amounts = ()  # the part of the bill that lies beyond the desert

    def time(self, earnings: IncomeAndRates, held: Amounts) -> float:
        """The turns to finish with these cards in hand, or owed if negative."""
        need = list(map(sub, self.bill, held))
        paying = turns_to_earn(need, earnings, self.loose, self.kept)
        if not self.delay:
            return paying
        # Cards for the rest of the way come in while the car waits.
        out = turns_to_earn(list(map(sub, need, self.after)), earnings, 0, self.kept) + self.delay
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


def along(book: Roadbook, tiles: Tiles, roads: Collection[str]) -> Course:
    payments, bill, after, delay = [], [0] * ANY, [0] * ANY, 0.0
    for step in map(book.step, tiles, tiles[1:]):
        if cards := step.cards if step.sides.isdisjoint(roads) else step.halved:
            payments.append((step.resource, cards))
            bill[step.resource] += cards
            after[step.resource] += cards * bool(delay)
        delay += step.delay
    return Course(payments, bill, 0, 1.0 if book.rules.stash else KEPT_IN_HAND, tiles, delay, after)


def quickest(
    book: Roadbook, start: str, roads: Collection[str], earnings: IncomeAndRates, held: Amounts, count: int
) -> list[Course]:
    """The routes that would be quickest if cards flowed in evenly."""
    (routes, bills), worth = book.bills(start, roads), _worth(tuple(earnings.rates))
    paying = ((bills[:, :DELAY] - held) @ (worth / (earnings.income @ worth + 1e-9))).max(axis=1).clip(0)
    order = (paying + 0.6 * bills[:, DELAY]).round(6).argsort(kind="stable")
    return [along(book, routes[at], roads) for at in order[:count].tolist()]


@cache
def _worth(rates: tuple[int, ...]) -> Floats:
    return np.where(prices.SHORTAGES, 1, 1 / np.array(rates)).T.copy()
