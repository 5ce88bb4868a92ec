"""How the bots spend their cards on a plan, and what each card is worth to that plan.

Resources are numbers here, in the order of `RESOURCES`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from operator import ge, sub

from catan_lab.board.places import LAND, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards, Counts, cards_of, cards_of_one
from catan_lab.engine.moves import Move, shared_move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, BuildOption, IncomeAndRates, Payments, cost_of
from catan_lab.races import VARIANTS, Race
from catan_lab.strategy.bots.view import View

TINY = 1e-9  # stands in for a divisor of zero
# With fewer cards of a resource in the bank, it is stashed only for the next step. A higher number leaves more cards
# open to a 7, and a lower one lets stashes drain the bank; `benchmarks/stalls.py` counts the games that then stall.
SCARCE = 6

# These weigh the next payment against later ones, and a wanted card against a spare one that could be traded.
# `benchmarks/bots.py` shows what a change does to the bots' wins.
_PAYMENTS_AHEAD = 7  # that a bot without a stash looks at
_LEAST_WANTED_WORTH = 1.02  # a wanted card counts for a little more than a spare one, however easily it comes
_FADE, _FADE_WITH_STASH = 0.88, 0.98  # how much each payment matters, compared with the one before it
_FREE_CHOICE_PREMIUM, _FREE_CHOICE_FADE = 0.55, 0.7  # for a payment that any resource can make
_FREE_CHOICE_WAIT_DIVISOR = 3  # in choosing that resource, a third of the income until then is counted on
_PILE_BONUS = 0.03  # in a discard, for each card in the pile: large piles can be traded with the bank
_VARIANCE_PER_CARD, _LEAST_VARIANCE = 1.2, 0.01  # of the number of cards that the dice bring


class Spender(ABC):
    """The rules for building, advancing and stashing, which the bots and the followers of play-outs share.

    A subclass keeps the attributes up to date, and decides how to trade and which cards to part with. Each method that
    gives `Move | None` gives the next move towards its end, or None if there is nothing to do now.
    """

    me: Player | PlayerState
    hand: Counts
    stash: Counts
    bank: Counts
    earnings: IncomeAndRates
    course: Payments | None  # the way to the finish, or None if it is not racing
    next_build: BuildOption | None  # what it is saving for; this comes before the course

    def join_game(self, view: View) -> None:
        """Note what stays the same for a whole game. In a race, `book` finds and prices the courses."""
        self.view = view
        variant = VARIANTS[view.variant]
        self.race = variant if isinstance(variant, Race) else None
        self.uses_stash = variant.uses_stash(view.rules)
        self.has_routes = False
        if self.race:
            self.book = self.race.course_book(view.board, view.rules)
            self.has_routes = self.book.has_routes
            self.advance_kind = self.race.advance_kind

    @abstractmethod
    def trade_towards(self, cost: Sequence[int]) -> Move | None:
        """A trade for one card, if trades with the bank could make up all that the hand lacks of a cost."""

    @abstractmethod
    def _resource_for_toll(self, affordable: list[int], course: Payments) -> int:
        """Which of several resources is to pay the next toll."""

    @abstractmethod
    def _step_to(self, tile: str) -> Move | None:
        """A step that it can pay for, unless the rules forbid it now."""

    @abstractmethod
    def _scarce_cards_to_stash(self, course: Payments) -> int:
        """How many the stash should have of the next step's resource, when the bank is short of it."""

    def _kept_for_build(self) -> Counts:
        return self.next_build.cost if self.next_build else NO_CARDS

    def build(self) -> Move | None:
        """Build the next piece of the planned build, with trades if need be."""
        if not self.next_build:
            return None
        kind, place = self.next_build.moves[0]
        cost = cost_of(kind)
        return shared_move(self.me.name, kind, place) if all(map(ge, self.hand, cost)) else self.trade_towards(cost)

    def advance(self) -> Move | None:
        """Pay the next step or toll, with trades if need be."""
        if not self.course:
            return None
        return self._take_step(self.course) if self.has_routes else self._pay_toll(self.course)

    def _pay_toll(self, course: Payments) -> Move | None:
        hand, kept = self.hand, self._kept_for_build()
        resource, count = course.payments[0]
        if not count:
            return shared_move(self.me.name, self.advance_kind)
        if resource == ANY:
            affordable = [r for r in RESOURCE_NUMBERS if hand[r] - kept[r] >= count]
            if len(affordable) > 1:
                resource = self._resource_for_toll(affordable, course)
            else:
                resource = affordable[0] if affordable else hand.index(max(hand))
        if hand[resource] - kept[resource] >= count:
            return shared_move(self.me.name, self.advance_kind, resource=RESOURCES[resource])
        return None if self.next_build else self.trade_towards(_cost_in(resource, count))

    def _take_step(self, course: Payments) -> Move | None:
        if self.next_build and self.next_build.moves[-1][0] == "road":
            return None  # the road may halve this very step
        resource, count = self.book.first_payment(course, self.me.roads)
        spare = max(0, self.hand[resource] - self._kept_for_build()[resource])
        if self.stash[resource] + spare >= count:
            return self._step_to(course.tiles[1])
        if self.next_build:
            return None
        if not self.uses_stash:
            return self.trade_towards(_cost_in(resource, count))
        # Trades are dear, so with a stash they wait until they pay for all the way to the finish or the desert.
        by_resource = zip(course.bill, course.after if course.delay else NO_CARDS, self.stash, strict=True)
        lacking = [int(owed - later) - stashed for owed, later, stashed in by_resource]
        return self.trade_towards([cards if cards > 0 else 0 for cards in lacking])

    def stash_for_route(self) -> Move | None:
        """Put aside what the route needs. Stashes that empty the bank can stall everyone, so scarce cards wait."""
        course, hand, stash, bank = self.course, self.hand, self.stash, self.bank
        if not (course and self.uses_stash and any(hand)):
            return None
        target = [int(owed) if in_bank >= SCARCE else 0 for owed, in_bank in zip(course.bill, bank, strict=True)]
        if course.payments:
            resource, count = course.payments[0]
            # The robber cannot reach a stash at sea. So there the bank must hold the rest, or all cars might strand.
            if self.me.at in LAND or count <= hand[resource] + stash[resource] + bank[resource]:
                target[resource] = max(target[resource], self._scarce_cards_to_stash(course))
        kept = self._kept_for_build()
        to_stash = tuple([max(0, min(hand[r] - kept[r], target[r] - stash[r])) for r in RESOURCE_NUMBERS])
        return Move(self.me.name, "stash", gives=cards_of(to_stash)) if any(to_stash) else None

    def _bank_lacks_next_step(self) -> bool:
        """Whether the bank has run out of the resource that the next step of a route costs."""
        course = self.course
        return bool(course and course.tiles and course.payments and not self.bank[course.payments[0][0]])

    def _bank_trade(self, give: int, take: int) -> Move:
        gives, gets = cards_of_one(RESOURCES[give], self.earnings.rates[give]), cards_of_one(RESOURCES[take], 1)
        return Move(self.me.name, "trade", None, gives, gets)

    def _offer(self, give: int, count: int, take: int, partner: str) -> Move:
        gives, gets = cards_of_one(RESOURCES[give], count), cards_of_one(RESOURCES[take], 1)
        return Move(self.me.name, "offer", None, gives, gets, partner)


def _cost_in(resource: int, count: int) -> list[int]:
    """A cost that is all in one resource."""
    cost = [0] * len(RESOURCES)
    cost[resource] = count
    return cost


class CardWorth:
    """`of(resource, nth)` is the worth of holding an nth card of a resource, where a spare card counts about 1.

    A wanted card is worth up to the spare cards that would buy it, and less the likelier the dice bring it in time.

    `payments` are what the hand has to pay, in order. With `stashing`, cards are put aside for the whole route, and
    `pace` is the own turns until they are needed. Without it, `pace` is the own turns that each card takes to earn.
    """

    def __init__(
        self, payments: Sequence[tuple[int, int]], earnings: IncomeAndRates, hand: Counts, stashing: bool, pace: float
    ) -> None:
        self.mean_rate, self._spare = _spare_worths(earnings)
        self._wanted: list[list[float]] = [[] for _ in RESOURCE_NUMBERS]  # each card's worth, the highest first
        wanted, income = self._wanted, earnings.income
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

    def least_useful(self, hand: Sequence[int], count: int) -> Cards:
        """The cards that hurt least to lose. Among spare ones, small piles go first."""
        left = list(hand)
        for _ in range(count):
            in_hand = (resource for resource in RESOURCE_NUMBERS if left[resource])
            cheapest = min(in_hand, key=lambda r: self.of(r, left[r]) + _PILE_BONUS * left[r])
            left[cheapest] -= 1
        return cards_of(tuple(map(sub, hand, left)))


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
