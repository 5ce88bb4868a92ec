"""How a bot spends its cards on its plan: building, advancing, stashing and trading with the bank.

Each method that gives `Move | None` gives the next move towards its end, or None if there is nothing to do now.
"""

from collections.abc import Sequence
from operator import ge

from catan_lab._checks import not_none
from catan_lab.board.places import LAND, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, cards_of, cards_of_one
from catan_lab.bots.base_bot import BaseBot
from catan_lab.bots.card_worth import TINY, CardWorth
from catan_lab.engine.moves import Move
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, Payments

# These were set by trial in games between bots.
_EARNED_PER_CARD_PAID = 1.4  # since some cards are lost in trades and to 7s
_SHARE_OF_RACE_TO_WAIT = 0.8  # a card for the stash is in time if it comes within this share of the turns to finish
_TIE_BREAK = 0.01  # a weight that only decides between cards of about equal worth
SCARCE = 6  # with fewer cards of a resource in the bank, it is stashed only for the next step
# The chance of a step out of a jam, by how it changes the steps left to the finish. A longer detour is never taken.
_STEP_CHANCES: dict[float, float] = {-1: 1, 0: 0.3, 1: 0.05}
# A bot that fears a 7 trades at a loss. The loss that it takes is a share of the price of a card at the bank.
_SAFE_ROOM = 1  # there is no fear if a round's income would leave more room than this under the hand limit
_LOSS_AT_LIMIT, _LOSS_PER_CARD_OVER, _MOST_LOSS = 0.3, 0.1, 0.62


def _cost_in(resource: int, count: int) -> list[int]:
    """A cost that is all in one resource."""
    cost = [0] * len(RESOURCES)
    cost[resource] = count
    return cost


def may_stash_for_step(at: str | None, lacking: int, in_bank: int) -> bool:
    """Whether a scarce resource may be stashed for the next step, for which hand and stash are `lacking` some cards.

    The robber cannot reach a stash at sea. So there the bank must hold the rest, or all cars might be stranded.
    """
    return at in LAND or lacking <= in_bank


class SpendingBot(BaseBot):
    """Turns the plan of a `BaseBot` into moves."""

    def worth(self) -> CardWorth:
        """What each card is worth for the present plan."""
        cards = (self.hand, self.stash)
        if cards != self._worth_for:
            self._worth_for = cards
            self._worth = self._weigh_cards()
        return self._worth

    def _weigh_cards(self) -> CardWorth:
        stashing = self.uses_stash and not self.next_build
        if stashing and self.course:
            pace = _SHARE_OF_RACE_TO_WAIT * self.course._replace(delay=0).time(self.earnings, self.held)
        else:
            pace = _EARNED_PER_CARD_PAID / (add_up(self.earnings.income) or TINY)
        return CardWorth(self._payments_ahead(), self.earnings, self.hand, stashing, pace)

    def _payments_ahead(self) -> list[tuple[int, int]]:
        """What the hand still has to pay, in order: the build, and then whatever of the course is not stashed."""
        payments = list(self.next_build.payments) if self.next_build else []
        if not self.course:
            return payments
        if not any(self.stash):
            return payments + [payment for payment in self.course.payments if payment[1]]
        stash = [*self.stash, 0]  # the last entry is for ANY
        for resource, count in self.course.payments:
            if count > stash[resource]:
                payments.append((resource, count - stash[resource]))
                stash[resource] = 0
            else:
                stash[resource] -= count
        return payments

    def _kept_for_build(self) -> Sequence[int]:
        return self.next_build.cost if self.next_build else NO_CARDS

    def build(self) -> Move | None:
        """Build the next piece of the planned build, with trades if need be."""
        if not self.next_build:
            return None
        kind, place = self.next_build.moves[0]
        cost = estimate.cost_of(kind)
        if all(map(ge, self.hand, cost)):
            return Move(self.me.name, kind, place)
        return self.trade_towards(cost)

    def advance(self) -> Move | None:
        """Pay the next step or toll, with trades if need be."""
        if not self.course:
            return None
        return self._take_step(self.course) if self.has_routes else self._pay_toll(self.course)

    def _pay_toll(self, course: Payments) -> Move | None:
        hand, kept = self.hand, self._kept_for_build()
        resource, count = course.payments[0]
        if not count:
            return Move(self.me.name, self.advance_kind)
        allowed = RESOURCE_NUMBERS if resource == ANY else [resource]
        affordable = [r for r in allowed if hand[r] - kept[r] >= count]
        if len(affordable) > 1:
            pace = _EARNED_PER_CARD_PAID / (add_up(self.earnings.income) or 1)
            later = CardWorth(course.payments[1:], self.earnings, hand, stashing=False, pace=pace)
            affordable.sort(key=lambda r: later.loss(r, hand[r], count) - _TIE_BREAK * hand[r])
        if affordable:
            return Move(self.me.name, self.advance_kind, resource=RESOURCES[affordable[0]])
        if self.next_build:
            return None
        if resource == ANY:
            resource = hand.index(max(hand))
        return self.trade_towards(_cost_in(resource, count))

    def _take_step(self, course: Payments) -> Move | None:
        if self.next_build and self.next_build.moves[-1][0] == "road":
            return None  # the road may halve this very step
        view, next_tile = self.view, course.tiles[1]
        resource, count = self.book.first_payment(course, self.me.roads)
        spare = max(0, self.hand[resource] - self._kept_for_build()[resource])
        if self.stash[resource] + spare >= count:
            return next((move for move in view.legal_moves(self.advance_kind) if move.place == next_tile), None)
        if self.next_build:
            return None
        return self.trade_towards(self._still_to_stash(course) if self.uses_stash else _cost_in(resource, count))

    def _still_to_stash(self, course: Payments) -> list[int]:
        """What the stash lacks for the route, as far as the desert if the route crosses it."""
        lacking = []
        for resource in RESOURCE_NUMBERS:
            short = int(course.bill[resource]) - self.stash[resource]
            if course.delay:
                short -= int(course.after[resource])
            lacking.append(short if short > 0 else 0)
        return lacking

    def break_jam(self) -> Move | None:
        """If the bank is out of the next step's resource, step elsewhere, which returns cards to the bank.

        It is tried once a turn. A step that brings the finish no nearer is taken only now and then.
        """
        view, course = self.view, self.course
        if not (course and course.tiles and course.payments):
            return None
        resource, _ = course.payments[0]
        if self.bank[resource] or self._jam_tried_on_turn == view.turn:
            return None
        self._jam_tried_on_turn = view.turn
        here = not_none(self.me.at)
        steps = [
            move
            for move in view.legal_moves(self.advance_kind)
            if move.place != view.board.desert and not self.book.is_free(here, not_none(move.place))
        ]
        if not steps:
            return None
        steps_to_finish = self.book.steps_to_finish
        best = min(steps, key=lambda move: steps_to_finish(not_none(move.place)))
        change = steps_to_finish(not_none(best.place)) - steps_to_finish(here)
        return best if view.random.random() < _STEP_CHANCES.get(change, 0) else None

    def trade_towards(self, cost: Sequence[int]) -> Move | None:
        """A trade with the bank, if trades can make up all that the hand lacks of a cost."""
        hand, rates = self.hand, self.earnings.rates
        # Each lists a resource once for each card that is lacking, or for each trade that its spare cards allow.
        lacking: list[int] = []
        tradable: list[int] = []
        for resource in RESOURCE_NUMBERS:
            spare = hand[resource] - cost[resource]
            if spare < 0:
                lacking += [resource] * -spare
            elif spare >= rates[resource]:
                tradable += [resource] * (spare // rates[resource])
        if not lacking or len(tradable) < len(lacking) or not self.bank[lacking[0]]:
            return None
        return self._bank_trade(self._cheapest_to_trade(tradable), lacking[0])

    def _cheapest_to_trade(self, resources: list[int]) -> int:
        worth, hand, rates = self.worth(), self.hand, self.earnings.rates
        return min(resources, key=lambda r: worth.loss(r, hand[r], rates[r]))

    def _bank_trade(self, give: int, take: int) -> Move:
        gives, gets = cards_of_one(RESOURCES[give], self.earnings.rates[give]), cards_of_one(RESOURCES[take], 1)
        return Move(self.me.name, "trade", None, gives, gets)

    def tidy_up(self) -> Move | None:
        """Before the turn ends: stash what the route needs, and trade what a 7 might take."""
        return self.stash_for_route() or self._trade_before_a_seven()

    def stash_for_route(self) -> Move | None:
        if not (self.course and self.uses_stash and any(self.hand)):
            return None
        # Stashes that empty the bank can stall everyone, so what it is short of stays in the hand.
        by_resource = zip(self.course.bill, self.bank, strict=True)
        target = [int(owed) if in_bank >= SCARCE else 0 for owed, in_bank in by_resource]
        if self.course.payments:
            resource, count = self.course.payments[0]
            if may_stash_for_step(self.me.at, count - self.held[resource], self.bank[resource]):
                target[resource] = max(target[resource], count)
        kept = self._kept_for_build()
        to_stash = tuple(max(0, min(self.hand[r] - kept[r], target[r] - self.stash[r])) for r in RESOURCE_NUMBERS)
        return Move(self.me.name, "stash", gives=cards_of(to_stash)) if any(to_stash) else None

    def _trade_before_a_seven(self) -> Move | None:
        hand = self.hand
        income, rates = self.earnings
        tradable = [r for r in RESOURCE_NUMBERS if hand[r] >= rates[r]]
        if not tradable:
            return None
        over_limit = sum(hand) + add_up(income) - self.view.rules.hand_limit  # by the next own turn
        if over_limit < -_SAFE_ROOM:
            return None
        worth, bank = self.worth(), self.bank
        give = self._cheapest_to_trade(tradable)
        in_stock = [r for r in RESOURCE_NUMBERS if r != give and bank[r]]
        if not in_stock:
            return None
        take = max(in_stock, key=lambda r: worth.of(r, hand[r] + 1) - _TIE_BREAK * income[r])
        bearable_loss = min(_MOST_LOSS, _LOSS_AT_LIMIT + _LOSS_PER_CARD_OVER * over_limit) * worth.mean_rate
        if worth.of(take, hand[take] + 1) + bearable_loss < worth.loss(give, hand[give], rates[give]):
            return None
        return self._bank_trade(give, take)
