"""What each card is worth to a bot, given what it is saving for."""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

from catan_lab.board.places import add_up
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, IncomeAndRates

TINY = 1e-9  # stands in for a divisor of zero

# These were set by trial in games between bots.
_PAYMENTS_AHEAD = 7  # that a bot without a stash looks at
_LEAST_WANTED_WORTH = 1.02  # a wanted card counts for a little more than a spare one, however easily it comes
_FADE, _FADE_WITH_STASH = 0.88, 0.98  # how much each payment matters, compared with the one before it
_FREE_CHOICE_PREMIUM, _FREE_CHOICE_FADE = 0.55, 0.7  # for a payment that any resource can make
_FREE_CHOICE_WAIT_DIVISOR = 3  # in choosing that resource, a third of the income until then is counted on
_PILE_BONUS = 0.03  # in a discard, for each card in the pile: large piles can be traded with the bank
_VARIANCE_PER_CARD, _LEAST_VARIANCE = 1.2, 0.01  # of the number of cards that the dice bring


class CardWorth:
    """`of(resource, nth)` is the worth of holding an nth card of a resource, where a spare card counts about 1.

    A wanted card is worth up to the spare cards that would buy it, and less the likelier the dice bring it in time.

    `payments` are what the hand has to pay, in order. With `stashing`, cards are put aside for the whole route, and
    `pace` is the own turns until they are needed. Without it, `pace` is the own turns that each card takes to earn.
    """

    def __init__(
        self,
        payments: Sequence[tuple[int, int]],
        earnings: IncomeAndRates,
        hand: Sequence[int],
        stashing: bool,
        pace: float,
    ) -> None:
        self.mean_rate, self._spare = _spare_worths(earnings)
        self._wanted: list[list[float]] = [[] for _ in RESOURCE_NUMBERS]
        self._weigh_payments(payments, earnings.income, hand, stashing, pace)

    def _weigh_payments(
        self,
        payments: Sequence[tuple[int, int]],
        income: Sequence[float],
        hand: Sequence[int],
        stashing: bool,
        pace: float,
    ) -> None:
        """List the worth of each wanted card, by resource, with the highest first."""
        wanted = self._wanted
        fade = _FADE_WITH_STASH if stashing else _FADE
        to_earn_first = -sum(hand) / 2  # about half of the hand will be of use
        totals = _totals(payments) if stashing else []
        for position, (resource, count) in enumerate(payments if stashing else payments[:_PAYMENTS_AHEAD]):
            wait = pace
            if not stashing:
                wait = to_earn_first * pace if to_earn_first > 0 else 0.0
            to_earn_first += count
            if resource == ANY:
                turns = 1 + wait / _FREE_CHOICE_WAIT_DIVISOR
                left_over = [hand[r] - len(wanted[r]) + income[r] * turns for r in RESOURCE_NUMBERS]
                resource = left_over.index(max(left_over))
                worth = _LEAST_WANTED_WORTH + _FREE_CHOICE_PREMIUM * _FREE_CHOICE_FADE**position
                wanted[resource] += [max(worth, self._spare[resource])] * count
                continue
            worths, spare = wanted[resource], self._spare[resource]
            needed = totals[resource] - len(worths) if stashing else count
            coming = income[resource] * wait
            full_premium = (self.mean_rate - 1) * fade**position
            for n in range(count):
                worth = _LEAST_WANTED_WORTH + full_premium * _chance_of_fewer(needed - n, coming)
                worths.append(worth if worth > spare else spare)
        for worths in wanted:
            worths.sort(reverse=True)

    def of(self, resource: int, nth: int) -> float:
        wanted = self._wanted[resource]
        return wanted[nth - 1] if nth <= len(wanted) else self._spare[resource]

    def most_wanted(self, hand: Sequence[int]) -> int:
        """The resource of which one more card is worth the most."""
        worths = [self.of(resource, hand[resource] + 1) for resource in RESOURCE_NUMBERS]
        return worths.index(max(worths))

    def loss(self, resource: int, held: int, count: int) -> float:
        """What is lost by giving up `count` of the `held` cards of a resource."""
        lost = 0.0
        for nth in range(held, held - count, -1):
            lost += self.of(resource, nth)
        return lost

    def trade_gain(self, hand: Sequence[int], gives: Sequence[int], gets: Sequence[int]) -> float:
        """The worth of the cards got, less that of the cards given."""
        gained = lost = 0.0
        for r in RESOURCE_NUMBERS:
            if gets[r]:
                gained += self.loss(r, hand[r] + gets[r], gets[r])
            if gives[r]:
                lost += self.loss(r, hand[r], gives[r])
        return gained - lost

    def least_useful(self, hand: Sequence[int], count: int) -> list[int]:
        """The cards that hurt least to lose, by resource. Among spare ones, small piles go first."""
        left = list(hand)
        for _ in range(count):
            in_hand = (resource for resource in RESOURCE_NUMBERS if left[resource])
            cheapest = min(in_hand, key=lambda r: self.of(r, left[r]) + _PILE_BONUS * left[r])
            left[cheapest] -= 1
        return [held - kept for held, kept in zip(hand, left, strict=True)]


@lru_cache(maxsize=64)
def _spare_worths(earnings: IncomeAndRates) -> tuple[float, tuple[float, ...]]:
    """The mean rate with the bank over the whole income, and the worth of a spare card of each resource."""
    income, rates = earnings
    bought_per_turn = add_up(cards / rate for cards, rate in zip(income, rates, strict=True))
    mean_rate = (add_up(income) or TINY) / (bought_per_turn or TINY)
    return mean_rate, tuple(mean_rate / rate for rate in rates)


def _totals(payments: Sequence[tuple[int, int]]) -> list[int]:
    """The cards to pay in each resource, and then in ANY."""
    totals = [0] * (ANY + 1)
    for resource, count in payments:
        totals[resource] += count
    return totals


def _chance_of_fewer(wanted: float, coming: float) -> float:
    """About the chance that fewer than `wanted` cards come, where `coming` do on average: an S-shaped curve."""
    gap = wanted - 0.5 - coming
    return 0.5 + 0.5 * gap / sqrt(gap * gap + _VARIANCE_PER_CARD * coming + _LEAST_VARIANCE)
