"""The sprinter: the simplest bot with a plan. The builder, the planner and the expert each change some of its choices.

`BaseBot` follows the game and keeps a plan. `Sprinter` answers the game: it spends by the rules of `Spender`, and adds
the opening, trades, the robber and development cards.
"""

import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import inf, isfinite
from operator import add, itemgetter, sub

from catan_lab._checks import not_none
from catan_lab.board.building import BANK, Pieces, discards
from catan_lab.board.places import CORNERS_OF, NEXT_CORNERS, TILES_AT, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, WAYS
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import ANY, NO_AMOUNTS, RESOURCE_NUMBERS, BuildOption, IncomeAndRates, Payments
from catan_lab.strategy.bots.spending import TINY, CardWorth, Spender
from catan_lab.strategy.bots.view import View

# The plan. More courses, detours and roads find better plans in slower games; `benchmarks/bots.py` shows the wins and
# `benchmarks/speed.py` the speed. Less patience ends jams sooner but drops good plans: see `benchmarks/stalls.py`.
_COURSES_IN_MIND, _COURSES_IN_MIND_IF_BANK_IS_OUT = 3, 12
_NEARLY_OUT = 2  # with fewer cards of a resource than this, the bank cannot be counted on for it
_PATIENCE = 8  # own turns of waiting for cards that the bank lacks; most such waits end by themselves
_DETOURS_TRIED = 4  # in a jam, each with the roads that would make it cheaper
_ROADS_FOR_A_POINT = 3  # the most roads that are built to reach a settlement that is wanted for its point
_POINTS_PER_CARD = 0.45  # a fifth of the development cards are points, and knights lead to an award
# The chance of a step out of a jam, by how it changes the steps left to the finish. A longer detour is never taken.
_STEP_CHANCES: dict[float, float] = {-1: 1, 0: 0.3, 1: 0.05}

# Trades weigh cards that are given up now against the wait for the dice. Gains are in spare cards: see `CardWorth`.
LEAST_GAIN = 0.5  # from a trade with a player
_EARNED_PER_CARD_PAID = 1.4  # since some cards are lost in trades and to 7s
_SHARE_OF_RACE_TO_WAIT = 0.8  # a card for the stash is in time if it comes within this share of the turns to finish
_TIE_BREAK = 0.01  # a weight that only decides between cards of about equal worth
# A bot that fears a 7 trades at a loss. The loss that it takes is a share of the price of a card at the bank.
_SAFE_ROOM = 1  # there is no fear if a round's income would leave more room than this under the hand limit
_LOSS_AT_LIMIT, _LOSS_PER_CARD_OVER, _MOST_LOSS = 0.3, 0.1, 0.62

# The opening weighs much income against the right income. The robber weighs blocking against stealing.
_GUESSED_EARNINGS = IncomeAndRates((0.5,) * len(RESOURCES), (4,) * len(RESOURCES))  # before anything is settled
_EARLY_TOLLS, _TOLL_FADE = 9, 0.7  # the tolls that decide a start, and how much each matters beside the one before
_TRADED_INCOME = 0.3  # cards of a resource that can be had without earning it
_NEW_RESOURCE_BONUS = 0.15  # income that a corner is credited with, for each resource that the bot lacks
_OWN_THREAT = -3.0  # blocking one's own pips is three times as bad as blocking an average rival's is good
_THEFT_PIPS, _STASH_THEFT_PIPS = 5, 8  # a stolen card is as good as blocking so many pips
_JAM_THEFT_PIPS = 100  # in a jam, a card out of a stash is worth more than any blocking
_LEAST_MONOPOLY_GAIN = 4  # for less, the card is kept
_OTHER_CARD_GAIN = 2.0  # of a knight or Road Building

BUY_A_CARD = estimate.build_option([("buy", None)], points=_POINTS_PER_CARD)

_by_resource = itemgetter(*RESOURCES)  # quicker than `Cards.counts`, for cards that are read only once


class BaseBot(Spender):
    """A bot's picture of the game, and its plan. `look` brings both up to date, with the attributes of `Spender`.

    Attributes
    ----------
    held : list of int
        The hand and the stash together.
    corners : dict of str to IncomeAndRates
        What a settlement on each corner gives.
    courses : list of Payments
        The few quickest ways to finish, among which it has chosen its `course`.
    bank_is_out : bool
        Whether the bank has run out of some resource.
    is_jammed : bool
        Whether it has waited too long for cards that the bank lacks, and so has left its usual plan.
    """

    me: Player
    bank_is_out = False
    _view: View | None = None  # of the game that it has joined
    _owned: object  # its pieces and development cards at the last look

    def look(self, view: View, own_turn: bool) -> None:
        """Catch up with the game. The bot plans afresh on each of its turns, and after it builds or advances."""
        if view is not self._view:
            self.join_game(view)
        self.me = view.player()
        self.hand = not_none(self.me.hand).counts
        self.stash = not_none(self.me.stash).counts
        self.bank = _by_resource(view.bank)
        self.held: list[int] = list(map(add, self.hand, self.stash))
        owned = (self.me.roads, self.me.settlements, self.me.cities, self.me.cards)
        has_built = owned != self._owned
        if has_built:
            self._owned, self.earnings = owned, self.earnings_for(self.me)
        if view.turn:
            self.bank_is_out = 0 in self.bank
            self._update_plan(has_built, own_turn)
        else:
            self._owned = None  # so that the first look after the opening makes a plan

    def join_game(self, view: View) -> None:
        """This also forgets any earlier game."""
        super().join_game(view)
        self._view = view
        self.corners = estimate.corner_earnings(view.board, len(view.players))
        self._earnings_by_buildings: dict[object, IncomeAndRates] = {}
        # What each kept result was worked out for. It is worked out again when that changes.
        self._owned = None
        self._courses_for: object = None
        self._buildings_for: object = None
        self._worth_for: object = None
        self._planned_on_turn: int | None = None
        self._jam_tried_on_turn: int | None = None
        self.course = None
        self._blocked_turns: set[int] = set()
        self.is_jammed = False

    def earnings_for(self, player: Player) -> IncomeAndRates:
        """What a player's buildings give."""
        buildings = (player.settlements, player.cities)
        if buildings not in self._earnings_by_buildings:
            self._earnings_by_buildings[buildings] = estimate.earnings_of(self.corners, *buildings)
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
            self.courses = self._find_courses(me.at, me.roads) if me.at and not me.finished else []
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
            return racing + estimate.TURNS_PER_BLOCKED_CARD * self._blocked_cards(build, course)

        plans: list[tuple[BuildOption | None, Payments]] = []
        for roads in (me.roads, roads_in_reach):
            assets = estimate.Assets(roads, self.earnings, self.held)
            detours = self.book.detours(not_none(me.at), assets, self.bank, _DETOURS_TRIED)
            courses = [self.book.with_roads(detour, me.roads) for detour in detours]
            plans += [(None, course) for course in courses]
            plans += estimate.price_cutting_roads(self.book, pieces, courses, spare=estimate.REACH)
        build, course = min(plans, key=turns)
        if self._blocked_cards(build, course._replace(payments=course.payments[:1])):
            in_stock = [option for option in self.builds_for_points() if not self._blocked_cards(option, None)]
            return self._soonest_points(in_stock), self.book.with_roads(course, me.roads)
        return build, course

    def _find_courses(self, here: str, roads: Sequence[str]) -> list[Payments]:
        """The few quickest courses for a racer on the tile `here`. Tolls are counted from where the race began."""
        start = here if self.has_routes else self.me.start or here
        count = _COURSES_IN_MIND_IF_BANK_IS_OUT if self.bank_is_out else _COURSES_IN_MIND
        return self.book.quickest(start, self.me.tolls, estimate.Assets(roads, self.earnings, self.held), count)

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
        return self.buildings(_ROADS_FOR_A_POINT) + ([BUY_A_CARD] if self.view.deck else [])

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
        return 1 + estimate.turns_to_earn(list(map(sub, option.cost, self.hand)), self.earnings)

    def held_by_rivals(self, resource: int) -> int:
        """The cards of a resource that are neither in the bank nor its own."""
        return BANK - self.bank[resource] - self.held[resource]


@lru_cache(maxsize=8)  # every player at a table asks about the same few starts
def _guessed_turns(book: estimate.CourseBook, start: str) -> float:
    """The turns to finish from a start, before anything is settled."""
    courses = book.quickest(start, 0, estimate.Assets((), _GUESSED_EARNINGS, NO_AMOUNTS), _COURSES_IN_MIND)
    return estimate.least_time(courses, _GUESSED_EARNINGS, NO_AMOUNTS)


def draw_near_best(costs: Mapping[Move, float], margin: float, source: random.Random) -> Move:
    """A random move among those that cost nearly the least. Its weight falls evenly, to 0 at `margin` above that."""
    if not margin:
        return min(costs, key=lambda move: costs[move])
    too_costly = min(costs.values()) + margin
    weights = [max(0.0, too_costly - cost) for cost in costs.values()]
    return source.choices(list(costs), weights)[0]


class Sprinter(BaseBot):
    """Races at once, and builds nothing for income. In the base game it goes for the cheapest next point."""

    name = "sprinter"
    opening_slack = 0.03  # a start or a corner may be chosen if it is worse than the best by less than this share

    def choose(self, view: View) -> Move:
        kinds = view.kinds
        has_no_choice = kinds in (("end",), ("roll",)) or (kinds[0] == "roll" and not view.legal_moves("play"))
        if has_no_choice:
            return Move(view.name, kinds[0])
        has_rolled = "end" in kinds
        self.look(view, own_turn=has_rolled)
        if has_rolled:
            move = self.play_card() or self.build() or self.advance() or self.tidy_up() or self.break_jam()
            return move or Move(view.name, "end")
        match kinds[0]:
            case "roll":
                return self.play_card() or Move(view.name, "roll")
            case "discard":
                return self.discard(self.hand)
            case "robber":
                return self.rob(view.legal_moves("robber"))
            case "start" if view.rules.random_starts:
                return Move(view.name, "start")
            case "start":
                starts = view.legal_moves("start")
                return self._one_of_the_best({move: self._slowness_of_start(not_none(move.place)) for move in starts})
            case "settle":
                return self.choose_settlement(view.legal_moves("settle"))
        return self._choose_free_road(view.legal_moves("road"))

    def _one_of_the_best(self, costs: Mapping[Move, float]) -> Move:
        """An opening move that costs nearly the least. With only the best, all games on one board would open alike."""
        least = min(costs.values())
        margin = self.opening_slack * abs(least) if isfinite(least) else 0.0
        return draw_near_best(costs, margin, self.view.random)

    def accept(self, view: View, offer: Move) -> bool:
        """It asks more of a rival who is more of a threat."""
        self.look(view, own_turn=False)
        gain = self.worth().trade_gain(self.hand, gives=offer.gets.counts, gets=offer.gives.counts)
        return gain > LEAST_GAIN * self.threat(view.player(offer.player))

    def worth(self) -> CardWorth:
        """What each card is worth for the present plan."""
        if self._worth_for != (self.hand, self.stash):
            self._worth_for = (self.hand, self.stash)
            stashing = self.uses_stash and not self.next_build
            if stashing and self.course:
                pace = _SHARE_OF_RACE_TO_WAIT * self.course._replace(delay=0).time(self.earnings, self.held)
            else:
                pace = _EARNED_PER_CARD_PAID / (add_up(self.earnings.income) or TINY)
            self._worth = CardWorth(self._payments_ahead(), self.earnings, self.hand, stashing, pace)
        return self._worth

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

    def discard(self, cards: Sequence[int]) -> Move:
        """The discard that a 7 asks for, out of these cards of the hand."""
        count = discards(sum(self.hand), self.view.rules.hand_limit)
        return Move(self.me.name, "discard", gives=self.worth().least_useful(cards, count))

    def _resource_for_toll(self, affordable: list[int], course: Payments) -> int:
        """The one whose loss the later tolls feel least."""
        hand, (_, count) = self.hand, course.payments[0]
        pace = _EARNED_PER_CARD_PAID / (add_up(self.earnings.income) or 1)
        later = CardWorth(course.payments[1:], self.earnings, hand, stashing=False, pace=pace)
        return min(affordable, key=lambda r: later.loss(r, hand[r], count) - _TIE_BREAK * hand[r])

    def _step_to(self, tile: str) -> Move | None:
        return next((move for move in self.view.legal_moves(self.advance_kind) if move.place == tile), None)

    def _scarce_cards_to_stash(self, course: Payments) -> int:
        """Just the price of the step."""
        return course.payments[0][1]

    def break_jam(self) -> Move | None:
        """If the bank is out of the next step's resource, step elsewhere, which returns cards to the bank.

        It is tried once a turn. A step that brings the finish no nearer is taken only now and then.
        """
        view = self.view
        if not self._bank_lacks_next_step() or self._jam_tried_on_turn == view.turn:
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

    def tidy_up(self) -> Move | None:
        """Before the turn ends: stash what the route needs, and trade what a 7 might take."""
        return self.stash_for_route() or self._trade_before_a_seven()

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

    def _slowness_of_start(self, start: str) -> float:
        """A score for a starting tile, where lower is better."""
        if not self.me.settlements:
            return _guessed_turns(self.book, start)
        # A racer does best where the cards in hand fit the first tolls, and the scarce ones come late.
        payments = self._find_courses(start, ())[0].payments[:_EARLY_TOLLS]
        slowness = 0.0
        for position, (resource, count) in enumerate(payments):
            if resource != ANY:
                lacking = max(0, count - self.hand[resource])
                coming = _TRADED_INCOME + self.earnings.income[resource] * (1 + position)
                slowness += _TOLL_FADE**position * lacking / coming
        return slowness

    def choose_settlement(self, moves: list[Move]) -> Move:
        """In the opening: a corner with about the most income, with a liking for resources that it lacks."""

        def appeal(move: Move) -> float:
            incomes = zip(self.corners[not_none(move.place)].income, self.earnings.income, strict=True)
            return add_up(more + _NEW_RESOURCE_BONUS if more > 0 and not had else more for more, had in incomes)

        return self._one_of_the_best({move: -appeal(move) for move in moves})

    def _choose_free_road(self, moves: list[Move]) -> Move:
        """A road of the planned build; else one that makes a route cheaper; else towards the richest free corner."""
        me, pieces = self.me, self.pieces()
        planned = [place for _, place in self.next_build.moves] if self.view.turn and self.next_build else []
        routes = self._find_courses(me.at, me.roads) if me.at and self.has_routes else []
        useful = {side for route in routes for sides, _ in self.book.road_savings(route, me.roads) for side in sides}
        turns_now = estimate.least_time(routes, self.earnings, self.held)

        def appeal(move: Move) -> tuple[bool, float, float]:
            side, turns = not_none(move.place), turns_now
            if side in useful:
                repriced = [self.book.with_roads(route, (*me.roads, side)) for route in routes]
                turns = estimate.least_time(repriced, self.earnings, self.held)
            beyond = (corner for end in CORNERS_OF[side] for corner in NEXT_CORNERS[end] if not pieces.crowding(corner))
            richest = max((add_up(self.corners[corner].income) for corner in beyond), default=0)
            return side in planned, -turns, richest

        return max(moves, key=appeal)

    def threat(self, rival: Player) -> float:
        """How much it is worth to hold a rival back, where 1 is average. The sprinter fears all alike."""
        return 1.0

    def rob(self, moves: list[Move]) -> Move:
        """The robber's move that blocks the most pips and steals the best card, weighted by each player's threat."""
        chips, threats = self.view.board.chips, {}
        blocked = dict.fromkeys(self.view.board.resources, 0.0)
        for player in map(self.view.player, self.view.players):
            threats[player.name] = _OWN_THREAT if player.name == self.me.name else self.threat(player)
            for corner in (*player.settlements, *player.cities, *player.cities):
                for tile in TILES_AT[corner]:
                    if tile in chips:
                        blocked[tile] += threats[player.name] * WAYS[chips[tile]]
        stash_pips = _JAM_THEFT_PIPS if self.is_jammed else _STASH_THEFT_PIPS

        def harm(move: Move) -> float:
            theft = threats[move.other] * (stash_pips if move.from_stash else _THEFT_PIPS) if move.other else 0.0
            return blocked[not_none(move.place)] + theft

        return max(moves, key=harm)

    def play_card(self) -> Move | None:
        """The development card that gains the most, if any is worth playing now."""
        if not self.me.cards:
            return None

        def gain(move: Move) -> float:
            if move.resource:
                return self.worth_of_cards_won(move) - _LEAST_MONOPOLY_GAIN
            return self.worth_of_cards_won(move) if move.gets else _OTHER_CARD_GAIN

        best = max(self.view.legal_moves("play"), key=gain, default=None)
        return best if best and gain(best) > 0 else None

    def worth_of_cards_won(self, play: Move) -> float:
        """What a Monopoly or a Year of Plenty brings. It is 0 for any other development card."""
        if play.resource:
            resource = RESOURCES.index(play.resource)
            return self.held_by_rivals(resource) * self.worth().of(resource, self.hand[resource] + 1)
        return self.worth().trade_gain(self.hand, NO_CARDS, play.gets.counts)
