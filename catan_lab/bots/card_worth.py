"""What each card is worth to a bot, given what it is saving for."""

from collections.abc import Sequence
from math import sqrt

from catan_lab.estimate.courses import ANY
from catan_lab.estimate.income import IncomeAndRates
from catan_lab.island.arithmetic import add_up
from catan_lab.island.resources import RESOURCES

_FIVE = range(len(RESOURCES))
_HORIZON = 7  # payments looked ahead at, without a stash


class CardWorth:
    """`of(resource, nth)` is the worth of holding an nth card of a resource, where a spare card counts about 1.

    A wanted card is worth up to the spare cards that would buy it, and less the likelier the dice bring it in time.
    """

    def __init__(
        self,
        payments: Sequence[tuple[int, int]],
        earnings: IncomeAndRates,
        hand: Sequence[int],
        stashing: bool,
        pace: float,
    ) -> None:
        income, rates = earnings
        total = add_up(income) or 1e-9
        self.rate = rate = total / (add_up(flow / rate for flow, rate in zip(income, rates, strict=True)) or 1e-9)
        self.spare = [rate / own for own in rates]
        self.wanted: list[list[float]] = [[] for _ in _FIVE]
        due = -sum(hand) / 2
        for at, (resource, count) in enumerate(payments if stashing else payments[:_HORIZON]):
            due += count
            wait = pace if stashing else max(0.0, due - count) * pace
            if resource == ANY:
                resource = max(_FIVE, key=lambda r: hand[r] - len(self.wanted[r]) + income[r] * (1 + wait / 3))
                premium = [0.55 * 0.7**at] * count
            else:
                coming, had = income[resource] * wait, len(self.wanted[resource])
                risk = (0.98 if stashing else 0.88) ** at
                left = sum(n for r, n in payments if r == resource) - had if stashing else count
                premium = [(rate - 1) * risk * _short(left - n, coming) for n in range(count)]
            self.wanted[resource] += [max(1.02 + extra, self.spare[resource]) for extra in premium]
        for cards in self.wanted:
            cards.sort(reverse=True)

    def of(self, resource: int, nth: int) -> float:
        wanted = self.wanted[resource]
        return wanted[nth - 1] if nth <= len(wanted) else self.spare[resource]

    def loss(self, resource: int, held: int, count: int) -> float:
        """Of giving up so many cards."""
        return add_up([self.of(resource, held - n) for n in range(count)])

    def change(self, hand: Sequence[int], gives: Sequence[int], gets: Sequence[int]) -> float:
        gained = add_up([self.loss(r, hand[r] + count, count) for r, count in enumerate(gets) if count])
        return gained - add_up([self.loss(r, hand[r], count) for r, count in enumerate(gives) if count])

    def least(self, hand: Sequence[int], count: int) -> list[int]:
        """The cards that hurt least to lose. Among spare ones, small piles go first, since large ones can trade."""
        left = list(hand)
        for _ in range(count):
            left[min((r for r in _FIVE if left[r]), key=lambda r: self.of(r, left[r]) + 0.03 * left[r])] -= 1
        return [held - kept for held, kept in zip(hand, left, strict=True)]


def _short(wanted: float, coming: float) -> float:
    """About the chance that fewer than `wanted` cards come, where `coming` do on average."""
    gap = wanted - 0.5 - coming
    return 0.5 + 0.5 * gap / sqrt(gap * gap + 1.2 * coming + 0.01)
