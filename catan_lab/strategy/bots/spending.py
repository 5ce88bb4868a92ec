"""What a bot saves for, what each card is worth to it, and how it spends them."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, sqrt
from operator import add, ge, itemgetter, sub

from catan_lab._checks import not_none
from catan_lab.board.building import BANK, Pieces
from catan_lab.board.places import LAND, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, cards_of, cards_of_one
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import (
    ANY,
    RESOURCE_NUMBERS,
    TURNS_PER_BLOCKED_CARD,
    Assets,
    BuildOption,
    IncomeAndRates,
    Payments,
    corner_earnings,
    earnings_of,
    turns_to_earn,
)
from catan_lab.races import VARIANTS, Race
from catan_lab.strategy.bots.view import View

# ----------------------------------------------------------------------------
# What each card is worth to a bot, given what it is saving for.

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


# ----------------------------------------------------------------------------
# How a bot keeps up with the game, and what it is saving for: a course to race, and perhaps a build.

# These were set by trial in games between bots.
COURSES_IN_MIND = 3
_COURSES_IN_MIND_IF_BANK_IS_OUT = 12
_NEARLY_OUT = 2  # with fewer cards of a resource than this, the bank cannot be counted on for it
_PATIENCE = 8  # own turns of waiting for cards that the bank lacks; most such waits end by themselves
_DETOURS_TRIED = 4  # in a jam, each with the roads that would make it cheaper
_ROADS_FOR_A_POINT = 3  # the most roads that are built to reach a settlement that is wanted for its point
_POINTS_PER_CARD = 0.45  # a fifth of the development cards are points, and knights lead to an award

_by_resource = itemgetter(*RESOURCES)  # quicker than `Cards.counts`, for cards that are read only once

BUY_A_CARD = estimate.build_option([("buy", None)], points=_POINTS_PER_CARD)


class BaseBot:
    """A bot's picture of the game, and its plan. `look` brings both up to date. This class makes no moves.

    Attributes
    ----------
    me : Player
        The bot's own player.
    hand, stash, held : sequence of int
        Its cards by resource. `held` is the hand and the stash together.
    bank : sequence of int
        The bank's cards by resource.
    earnings : IncomeAndRates
        Its income, and its rates with the bank. `corners` has the same for a settlement on each corner.
    race : Race or None
        None in the base game. In a race, `book` finds and prices the courses.
    courses : list of Course
        The few quickest ways to finish. `course` is the one that it follows, or None if it is not racing.
    next_build : BuildOption or None
        What it is saving to build. This comes before the course.
    bank_is_out : bool
        Whether the bank has run out of some resource.
    is_jammed : bool
        Whether it has waited too long for cards that the bank lacks, and so has left its usual plan.
    """

    def __init__(self) -> None:
        self._view: View | None = None
        self._owned: object = None  # its pieces and development cards at the last look
        self.bank_is_out = False

    def look(self, view: View, own_turn: bool) -> None:
        """Catch up with the game. The bot plans afresh on each of its turns, and after it builds or advances."""
        if view is not self._view:
            self._join_game(view)
        self.me = view.player()
        self.hand = not_none(self.me.hand).counts
        self.stash = not_none(self.me.stash).counts
        self.bank: tuple[int, ...] = _by_resource(view.bank)
        self.held: list[int] = list(map(add, self.hand, self.stash))
        has_built = self._update_earnings()
        if view.turn:
            self.bank_is_out = 0 in self.bank
            self._update_plan(has_built, own_turn)
        else:
            self._owned = None  # so that the first look after the opening makes a plan

    def _join_game(self, view: View) -> None:
        """Note what stays the same for a whole game, and forget any earlier game."""
        self._view = self.view = view
        self.corners = corner_earnings(view.board, len(view.players))
        variant = VARIANTS[view.variant]
        self.race = variant if isinstance(variant, Race) else None
        self.uses_stash = variant.uses_stash(view.rules)
        self.has_routes = False
        if self.race:
            self.book = self.race.course_book(view.board, view.rules)
            self.has_routes = self.book.has_routes
            self.advance_kind = self.race.advance_kind
        self._earnings_by_buildings: dict[object, IncomeAndRates] = {}
        # What each kept result was worked out for. It is worked out again when that changes.
        self._owned = None
        self._courses_for: object = None
        self._buildings_for: object = None
        self._worth_for: object = None
        self._planned_on_turn: int | None = None
        self._jam_tried_on_turn: int | None = None
        self.course: Payments | None = None
        self._blocked_turns: set[int] = set()
        self.is_jammed = False

    def _update_earnings(self) -> bool:
        """Tells whether the bot's pieces or development cards have changed since its last look."""
        me = self.me
        owned = (me.roads, me.settlements, me.cities, me.cards)
        if owned == self._owned:
            return False
        self._owned = owned
        self.earnings = self.earnings_for(me)
        return True

    def earnings_for(self, player: Player) -> IncomeAndRates:
        """What a player's buildings give."""
        buildings = (player.settlements, player.cities)
        if buildings not in self._earnings_by_buildings:
            self._earnings_by_buildings[buildings] = earnings_of(self.corners, *buildings)
        return self._earnings_by_buildings[buildings]

    def _update_plan(self, has_built: bool, own_turn: bool) -> None:
        me, turn = self.me, self.view.turn
        is_new_turn = own_turn and turn != self._planned_on_turn
        progress = (me.at, me.tolls, self.bank_is_out)
        bound_course = self._course_after_free_step()
        if bound_course:
            self._courses_for, self.courses = progress, [bound_course]
        elif has_built or progress != self._courses_for:
            self._courses_for = progress
            self.courses = self.find_courses(me.at, me.roads, self.earnings) if me.at and not me.finished else []
        elif not is_new_turn:
            return
        self._planned_on_turn = turn if own_turn else None
        self._worth_for = None
        self.course = self._quickest_course()
        if has_built or is_new_turn or self.has_routes:
            self.next_build = None if me.finished else self.choose_build()
        if self.has_routes and self.courses and not bound_course:
            self._watch_for_jam(own_turn)

    def _course_after_free_step(self) -> Payments | None:
        """If its last step could lead in a circle, the rest of that route. A fresh choice might turn back."""
        me, course = self.me, self.course
        if not course or me.finished or course.tiles[1:2] != (me.at,) or not self.book.may_circle(*course.tiles[:2]):
            return None
        return self.book.with_roads(course._replace(tiles=course.tiles[1:]), me.roads)

    def _watch_for_jam(self, own_turn: bool) -> None:
        """Stashes can hold all of a resource for good. After waiting long enough, it plans without those cards."""
        is_blocked = self._blocked_cards(self.next_build, self.course) > 0
        if is_blocked and own_turn:
            self._blocked_turns.add(self.view.turn)
        self.is_jammed = is_blocked and len(self._blocked_turns) > _PATIENCE
        if self.is_jammed:
            self.next_build, self.course = self._way_round_jam()
            self.courses = [self.book.with_roads(self.course, self.me.roads)]

    def _blocked_cards(self, build: BuildOption | None, course: Payments | None) -> int:
        """The cards that a build and a course need beyond its own and the bank's.

        Only the largest payment in each resource counts, since cards that are paid go back to the bank.
        """
        blocked = [0] * len(RESOURCES)
        for goal, owned in ((build, self.hand), (course, self.held)):
            for resource, count in goal.payments if goal else ():
                blocked[resource] = max(blocked[resource], count - owned[resource] - self.bank[resource])
        return sum(blocked)

    def _way_round_jam(self) -> tuple[BuildOption | None, Payments]:
        """A detour, perhaps with roads that halve a price. If even that is blocked, it builds for points meanwhile."""
        me, pieces = self.me, self.pieces()
        roads_in_reach = (*me.roads, *estimate.road_sites(pieces))

        def turns(plan: tuple[BuildOption | None, Payments]) -> float:
            build, course = plan
            if build:
                racing = estimate.time_with(build, course, self.earnings, self.held, self.hand)
            else:
                racing = course.time(self.earnings, self.held)
            return racing + TURNS_PER_BLOCKED_CARD * self._blocked_cards(build, course)

        plans: list[tuple[BuildOption | None, Payments]] = []
        for roads in (me.roads, roads_in_reach):
            assets = Assets(roads, self.earnings, self.held)
            detours = self.book.detours(not_none(me.at), assets, self.bank, _DETOURS_TRIED)
            courses = [self.book.with_roads(detour, me.roads) for detour in detours]
            plans += [(None, course) for course in courses]
            plans += estimate.price_cutting_roads(self.book, pieces, courses, spare=estimate.REACH)
        build, course = min(plans, key=turns)
        if self._blocked_cards(build, course._replace(payments=course.payments[:1])):
            in_stock = [option for option in self.builds_for_points() if not self._blocked_cards(option, None)]
            return self._soonest_points(in_stock), self.book.with_roads(course, me.roads)
        return build, course

    def find_courses(self, here: str, roads: Sequence[str], earnings: IncomeAndRates) -> list[Payments]:
        """The few quickest courses for a racer on the tile `here`."""
        start = here
        if not self.has_routes and self.me.start:
            start = self.me.start  # tolls are counted from where the race began
        count = _COURSES_IN_MIND_IF_BANK_IS_OUT if self.bank_is_out else COURSES_IN_MIND
        return self.book.quickest(start, self.me.tolls, roads, earnings, self.held, count)

    def _quickest_course(self) -> Payments | None:
        """By the turns to finish, and one more for each missing card that the bank is nearly out of."""
        if len(self.courses) <= 1:
            return self.courses[0] if self.courses else None
        scarce = [resource for resource, in_bank in enumerate(self.bank) if in_bank < _NEARLY_OUT]
        best, fewest_turns = None, inf
        for course in self.courses:
            turns = course.time(self.earnings, self.held, limit=fewest_turns)
            if scarce:
                turns += sum(max(0, course.bill[resource] - self.held[resource]) for resource in scarce)
            if turns < fewest_turns:
                best, fewest_turns = course, turns
        return best

    def choose_build(self) -> BuildOption | None:
        """What to save for: nothing while racing, and otherwise whatever brings points the soonest."""
        return None if self.course else self._soonest_points(self.builds_for_points())

    def _soonest_points(self, options: list[BuildOption]) -> BuildOption | None:
        return min(options, key=lambda option: self.turns_to_get(option) / option.points, default=None)

    def builds_for_points(self) -> list[BuildOption]:
        options = list(self.buildings(_ROADS_FOR_A_POINT))
        if self.view.deck:
            options.append(BUY_A_CARD)
        return options

    def buildings(self, reach: int) -> list[BuildOption]:
        """The cities that it could build, and the settlements that need at most `reach` new roads."""
        pieces = self.pieces()
        key = (reach, self._owned, len(pieces.taken))
        if key != self._buildings_for:
            self._buildings_for = key
            self._buildings = list(estimate.buildings(pieces, self.corners, reach))
        return self._buildings

    def pieces(self) -> Pieces:
        return Pieces(self.me.roads, self.me.settlements, self.me.cities, self.view.taken)

    def turns_to_get(self, option: BuildOption) -> float:
        """The own turns until it can pay for a build, counting this turn as one."""
        return 1 + turns_to_earn(list(map(sub, option.cost, self.hand)), self.earnings)

    def held_by_rivals(self, resource: int) -> int:
        """The cards of a resource that are neither in the bank nor its own."""
        return BANK - self.bank[resource] - self.held[resource]


# ----------------------------------------------------------------------------
# How a bot spends its cards on its plan: building, advancing, stashing and trading with the bank.
#
# Each method that gives `Move | None` gives the next move towards its end, or None if there is nothing to do now.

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
