"""The lean bot of play-outs: it takes a plan from the planner now and then, and follows it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from operator import ge

from catan_lab.board.resources import NO_CARDS, RESOURCES, cards_of, cards_of_one
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move, shared_move
from catan_lab.engine.table import PlayerState
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, Payments, cost_of
from catan_lab.strategy.bots.planner import Planner
from catan_lab.strategy.bots.spending import SCARCE, may_stash_for_step
from catan_lab.strategy.bots.view import View

# ----------------------------------------------------------------------------
# The plan that a follower keeps to, and what that plan makes of its hand.

# These were set by trial, so that play-outs end as games between planners do.
PAYMENTS_AHEAD = 4  # that the hand is kept for, where there is no stash
_TURNS_BETWEEN_PLANS = 4  # own turns
_TRADED_INCOME = 0.15  # added to an income, for the cards that can be had without earning them


class FollowedPlan:
    """A planner's choice of course and builds, which is renewed only now and then.

    Attributes
    ----------
    course : Course or None
        What is left of the way to the finish.
    builds : list of (str, str or None)
        The kinds and places of the moves that the player is saving for.
    kept : sequence of int
        The cost of those builds, which is not spent on the race.
    """

    def __init__(self, table: BaseGame, player: PlayerState, source: random.Random) -> None:
        self._player = player
        self.view = View(table, player, source)
        self.planner = Planner()
        self._made_in_turn: int | None = None  # an own turn
        self.course: Payments | None = None
        self.builds: list[tuple[str, str | None]] = []
        self.kept: Sequence[int] = NO_CARDS

    def renew(self) -> None:
        planner = self.planner
        planner.look(self.view, own_turn=True)
        self._made_in_turn = self._player.turns
        self.course = planner.course
        self.save_for(planner.next_build.moves if planner.next_build else ())

    def renew_if_missing(self) -> None:
        if self._made_in_turn is None:
            self.renew()

    def renew_if_old(self) -> None:
        if self._made_in_turn is None or self._player.turns - self._made_in_turn >= _TURNS_BETWEEN_PLANS:
            self.renew()

    def start_afresh(self) -> None:
        """Renew it with a new planner, since the old one would keep its build until the next turn."""
        self.planner = Planner()
        self.renew()

    def drop(self) -> None:
        """It will be renewed when it is next needed."""
        self._made_in_turn = None

    def save_for(self, builds: Sequence[tuple[str, str | None]]) -> None:
        self.builds = list(builds)
        self.kept = cost_of(*[kind for kind, _ in builds]) if builds else NO_CARDS

    def _payments_ahead(self) -> Sequence[tuple[int, int]]:
        """What the hand should be kept for after the builds, in order, as resources and counts."""
        if not self.course:
            return ()
        if self.planner.uses_stash:
            lacking = zip(RESOURCE_NUMBERS, self.course.bill, self._player.stash.values(), strict=True)
            return [(resource, int(owed) - stashed) for resource, owed, stashed in lacking if owed > stashed]
        return self.course.payments[:PAYMENTS_AHEAD]

    def sort_hand(self) -> tuple[list[int], list[int]]:
        """The spare cards by resource, and a resource for each card that is lacking, the soonest needed first."""
        self.renew_if_missing()
        spare = list(self._player.hand.values())
        lacking = []
        payments = self._payments_ahead()
        if self.builds:
            payments = [*enumerate(self.kept), *payments]
        for resource, count in payments:
            if resource == ANY:
                resource = spare.index(max(spare))
            spare[resource] -= count
            if spare[resource] < 0:
                lacking += [resource] * -spare[resource]
                spare[resource] = 0
        return spare, lacking

    def most_wanted(self, lacking: list[int]) -> int:
        """With a stash the order of payments does not matter, so it is the card that would take longest to earn."""
        if self.planner.uses_stash and not self.builds:
            income = self.planner.earnings.income
            return max(set(lacking), key=lambda resource: lacking.count(resource) / (income[resource] + _TRADED_INCOME))
        return lacking[0]


# ----------------------------------------------------------------------------
# A follower's trades, with the bank and with the other followers. Resources are numbers here.

_MOST_OFFERED = 2  # cards, for one of a rival's


class Trader:
    """Each of its ways to trade makes at most one trade, and tells whether it did.

    Attributes
    ----------
    rivals : sequence of Trader
        In the order in which they are asked.
    may_offer : bool
        False once all rivals have refused an offer in this turn.
    """

    def __init__(self, table: BaseGame, player: PlayerState, plan: FollowedPlan) -> None:
        self._table = table
        self._player = player
        self._plan = plan
        self.rivals: Sequence[Trader] = ()
        self.may_offer = False

    def can_get(self, cost: Sequence[int]) -> bool:
        """Whether the bank would make up all that the hand lacks of a cost."""
        rates, bank = self._plan.planner.earnings.rates, self._table.bank
        balance = 0
        for resource, held in enumerate(self._player.hand.values()):
            surplus = held - cost[resource]
            if surplus >= 0:
                balance += surplus // rates[resource]
            elif bank[RESOURCES[resource]] >= -surplus:
                balance += surplus
            else:
                return False
        return balance >= 0

    def towards(self, cost: Sequence[int]) -> bool:
        """Get one card that a cost lacks, if all of them can be had: from a rival, or else from the bank."""
        if not self.can_get(cost):
            return False
        beyond_cost = [held - needed for held, needed in zip(self._player.hand.values(), cost, strict=True)]
        if min(beyond_cost) >= 0:
            return False
        take = beyond_cost.index(min(beyond_cost))
        rates = self._plan.planner.earnings.rates
        spare, _ = self._plan.sort_hand()
        lots = [resource for resource in RESOURCE_NUMBERS if beyond_cost[resource] >= rates[resource]]
        give = max(lots, key=lambda resource: spare[resource] - rates[resource])
        if not self._offer(give, min(_MOST_OFFERED, rates[give] - 1), take):
            self._with_bank(give, take)
        return True

    def with_a_rival(self) -> bool:
        """Spare cards for the most wanted one."""
        if not self.may_offer:
            return False
        spare, lacking = self._plan.sort_hand()
        if not lacking or not any(spare):
            return False
        give = spare.index(max(spare))
        return self._offer(give, min(_MOST_OFFERED, spare[give]), self._plan.most_wanted(lacking))

    def before_a_seven(self) -> bool:
        """Spare cards go to the bank when the hand is near the limit."""
        if sum(self._player.hand.values()) < self._table.rules.hand_limit - 1:
            return False
        spare, lacking = self._plan.sort_hand()
        rates = self._plan.planner.earnings.rates
        give = max(RESOURCE_NUMBERS, key=lambda resource: spare[resource] - rates[resource])
        if not lacking or spare[give] < rates[give]:
            return False
        take = self._plan.most_wanted(lacking)
        if take == give or not self._table.bank[RESOURCES[take]]:
            return False
        self._with_bank(give, take)
        return True

    def _with_bank(self, give: int, take: int) -> None:
        gives = cards_of_one(RESOURCES[give], self._plan.planner.earnings.rates[give])
        self._table.make(Move(self._player.name, "trade", None, gives, cards_of_one(RESOURCES[take], 1)), None)

    def _offer(self, give: int, count: int, take: int) -> bool:
        if not self.may_offer or give == take:
            return False
        for rival in self.rivals:
            if rival._accepts(give, count, take):
                gives, gets = cards_of_one(RESOURCES[give], count), cards_of_one(RESOURCES[take], 1)
                self._table.make(Move(self._player.name, "offer", None, gives, gets, rival._player.name), None)
                return True
        self.may_offer = False
        return False

    def _accepts(self, offered: int, count: int, asked: int) -> bool:
        """It parts with a spare card for two others, or for one that it lacks."""
        if not self._player.hand[RESOURCES[asked]]:
            return False
        spare, lacking = self._plan.sort_hand()
        return spare[asked] > 0 and (count > 1 or offered in lacking)


# ----------------------------------------------------------------------------
# The lean policy of play-outs: it takes a plan from the planner now and then, and follows it by simple rules.
#
# A planner weighs every card before every move. A follower only sorts its hand into what the next payments need and
# what is spare. It moves on the engine's table directly, and reads only its own cards and what is public.


class Follower:
    """Plays one seat of a play-out, after the opening."""

    def __init__(self, table: BaseGame, player: PlayerState, luck: Luck, source: random.Random) -> None:
        self._table = table
        self._player = player
        self._luck = luck
        self._plan = FollowedPlan(table, player, source)
        self.trader = Trader(table, player, self._plan)

    def move(self) -> None:
        """Do what is next: a move that is due, a card, the roll, or all of the turn after the roll."""
        table, player = self._table, self._player
        if table.due:
            is_discard = table.due[0][1] == "discard"
            self._make(self._discard() if is_discard else self._ask_planner())
        elif card := self._card_to_play():
            self._make(card)
        elif not table.rolled:
            self._make(player.just_roll[0])
        else:
            self._spend()
            if not table.winner:
                self._make(player.just_end[0])

    def _make(self, move: Move) -> Move:
        return self._table.make(move, self._luck)

    def _ask_planner(self) -> Move:
        """The robber's move or a free road. These are rare enough for the planner's own care."""
        self._plan.renew_if_missing()
        if self._plan.view.kinds == ("robber",):
            return self._plan.planner.rob(self._plan.view.legal_moves("robber"))
        self._plan.drop()
        return self._plan.planner.choose(self._plan.view)

    def _card_to_play(self) -> Move | None:
        if not any(self._player.cards.values()) or not self._table.legal(self._player, "play"):
            return None
        self._plan.renew()
        return self._plan.planner.play_card()

    def _spend(self) -> None:
        table, trader = self._table, self.trader
        self._plan.renew_if_old()
        trader.may_offer = table.rules.player_trades
        while self._build() or self._advance() or trader.with_a_rival() or trader.before_a_seven():
            if table.winner:
                return
        self._stash()
        self._leave_a_jam()

    def _build(self) -> bool:
        if not self._plan.builds:
            return False
        kind, place = self._plan.builds[0]
        cost, player = cost_of(kind), self._player
        if not all(map(ge, player.hand.values(), cost)) and not self.trader.can_get(cost):
            return False
        is_gone = player.pieces.obstacle(kind, place) if place else not any(self._table.deck.values())
        if is_gone:
            self._plan.start_afresh()
            return True
        if self.trader.towards(cost):
            return True
        self._make(shared_move(player.name, kind, place))
        self._plan.save_for(self._plan.builds[1:])
        if not self._plan.builds and not self._table.winner:
            self._plan.renew()
        return True

    def _advance(self) -> bool:
        course = self._plan.course
        if not course:
            return False
        return self._take_step(course) if self._plan.planner.has_routes else self._pay_toll(course)

    def _pay_toll(self, course: Payments) -> bool:
        resource, count = course.payments[0]
        free = [held - kept for held, kept in zip(self._player.hand.values(), self._plan.kept, strict=True)]
        if resource == ANY:
            resource = self._resource_for_any_toll(free, count, course)
        if count and free[resource] < count:
            cost = [count if other == resource else 0 for other in RESOURCE_NUMBERS]
            return not self._plan.builds and self.trader.towards(cost)
        paid_in = RESOURCES[resource] if count else None
        self._make(shared_move(self._player.name, self._plan.planner.advance_kind, resource=paid_in))
        self._plan.course = course._replace(payments=course.payments[1:])
        return True

    def _resource_for_any_toll(self, free: list[int], count: int, course: Payments) -> int:
        """Of those that can pay it, the one that the next tolls need least; or else the largest pile."""
        affordable = [resource for resource in RESOURCE_NUMBERS if free[resource] >= count]
        if len(affordable) < 2:
            return free.index(max(free))
        left = [*free, 0]  # the last entry is for ANY
        for resource, cards in course.payments[1 : 1 + PAYMENTS_AHEAD]:
            left[resource] -= cards
        return max(affordable, key=left.__getitem__)

    def _take_step(self, course: Payments) -> bool:
        planner, player = self._plan.planner, self._player
        if self._plan.builds and self._plan.builds[-1][0] == "road":
            return False  # the road may halve this very step
        resource, count = planner.book.first_payment(course, player.roads)
        name = RESOURCES[resource]
        if player.stash[name] + max(0, player.hand[name] - self._plan.kept[resource]) < count:
            return not self._plan.builds and self.trader.towards(self._cost_before_stepping(course, resource, count))
        step = shared_move(player.name, planner.advance_kind, course.tiles[1])
        is_a_try = self._table.takes_roll(step)
        if is_a_try and step not in self._table.legal(player, step.kind):
            return False
        self._make(step)
        if player.at == step.place:
            self._plan.course = planner.book.with_roads(course._replace(tiles=course.tiles[1:]), player.roads)
        return True

    def _cost_before_stepping(self, course: Payments, resource: int, count: int) -> list[int]:
        """Trades are dear, so with a stash they wait until they pay for all the way to the finish or the desert."""
        if not self._plan.planner.uses_stash:
            return [count if other == resource else 0 for other in RESOURCE_NUMBERS]
        beyond = course.after if course.delay else NO_CARDS
        by_resource = zip(course.bill, beyond, self._player.stash.values(), strict=True)
        return [max(0, int(owed - later) - stashed) for owed, later, stashed in by_resource]

    def _stash(self) -> None:
        course, player = self._plan.course, self._player
        if not (course and self._plan.planner.uses_stash):
            return
        next_resource, price = course.payments[0] if course.payments else (None, 0)
        counts = []
        for resource, name in enumerate(RESOURCES):
            in_bank, held = self._table.bank[name], player.hand[name] + player.stash[name]
            is_for_step = resource == next_resource and may_stash_for_step(player.at, price - held, in_bank)
            lacking = int(course.bill[resource]) - player.stash[name] if in_bank >= SCARCE or is_for_step else 0
            counts.append(max(0, min(player.hand[name] - self._plan.kept[resource], lacking)))
        if any(counts):
            self._make(Move(player.name, "stash", gives=cards_of(tuple(counts))))

    def _leave_a_jam(self) -> None:
        """When the bank is out of the next step's resource, another route may be better, or a step may free cards."""
        course = self._plan.course
        if not (course and course.tiles and course.payments) or self._table.bank[RESOURCES[course.payments[0][0]]]:
            return
        self._plan.renew()
        if step := self._plan.planner.break_jam():
            self._make(step)
            self._plan.drop()

    def _discard(self) -> Move:
        """Spare cards first, the small piles before those that the bank would take; then from the largest piles."""
        spare, _ = self._plan.sort_hand()
        hand = list(self._player.hand.values())
        left = list(hand)
        for _ in range(self._table.cards_to_discard(self._player)):
            if any(spare):
                resource = spare.index(min(count for count in spare if count))
                spare[resource] -= 1
            else:
                resource = left.index(max(left))
            left[resource] -= 1
        lost = tuple(held - kept for held, kept in zip(hand, left, strict=True))
        return Move(self._player.name, "discard", gives=cards_of(lost))


def seat_followers(table: BaseGame, luck: Luck, source: random.Random) -> dict[PlayerState, Follower]:
    """A follower for each player. Each asks the others for trades in the order of their next turns."""
    followers = [Follower(table, player, luck, source) for player in table.players]
    traders = [follower.trader for follower in followers]
    for seat_index, trader in enumerate(traders):
        trader.rivals = traders[seat_index + 1 :] + traders[:seat_index]
    return dict(zip(table.players, followers, strict=True))
