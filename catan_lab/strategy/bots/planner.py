"""The sprinter, and the two bots that also build for income: the builder and the planner."""

import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import inf, isfinite
from operator import itemgetter

from catan_lab._checks import not_none
from catan_lab.board.building import discards
from catan_lab.board.places import CORNERS_OF, NEXT_CORNERS, SIDES_AT, TILES_AT, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, WAYS, cards_of, cards_of_one
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import (
    ANY,
    KEPT_IN_HAND,
    NO_AMOUNTS,
    Amounts,
    Assets,
    BuildOption,
    CourseBook,
    IncomeAndRates,
    Payments,
    Shortlist,
    TimedBuild,
    least_time,
    turns_to_earn,
)
from catan_lab.strategy.bots.spending import BUY_A_CARD, COURSES_IN_MIND, TINY, CardWorth, SpendingBot
from catan_lab.strategy.bots.view import View

# ----------------------------------------------------------------------------
# The sprinter: the simplest bot with a plan. The builder, the planner and the expert each change some of its choices.
#
# It has three layers. `BaseBot` follows the game and keeps a plan, and `SpendingBot` spends cards on that plan.
# `Sprinter` answers the game, and adds the opening, the robber, development cards and other players' offers.

# These were set by trial in games between bots. Gains are in spare cards: see `CardWorth`.
LEAST_GAIN = 0.5  # from a trade with a player
_GUESSED_EARNINGS = IncomeAndRates((0.5,) * len(RESOURCES), (4,) * len(RESOURCES))  # before anything is settled
_EARLY_TOLLS, _TOLL_FADE = 9, 0.7  # the tolls that decide a start, and how much each matters beside the one before
_TRADED_INCOME = 0.3  # cards of a resource that can be had without earning it
_NEW_RESOURCE_BONUS = 0.15  # income that a corner is credited with, for each resource that the bot lacks
_OWN_THREAT = -3.0  # blocking one's own pips is three times as bad as blocking an average rival's is good
_THEFT_PIPS, _STASH_THEFT_PIPS = 5, 8  # a stolen card is as good as blocking so many pips
_JAM_THEFT_PIPS = 100  # in a jam, a card out of a stash is worth more than any blocking
_LEAST_MONOPOLY_GAIN = 4  # for less, the card is kept
_OTHER_CARD_GAIN = 2.0  # of a knight or Road Building


@lru_cache(maxsize=8)  # every player at a table asks about the same few starts
def _guessed_turns(book: CourseBook, start: str) -> float:
    """The turns to finish from a start, before anything is settled."""
    courses = book.quickest(start, 0, (), _GUESSED_EARNINGS, NO_AMOUNTS, COURSES_IN_MIND)
    return least_time(courses, _GUESSED_EARNINGS, NO_AMOUNTS)


def draw_near_best(costs: Mapping[Move, float], margin: float, source: random.Random) -> Move:
    """A random move among those that cost nearly the least. Its weight falls evenly, to 0 at `margin` above that."""
    if not margin:
        return min(costs, key=lambda move: costs[move])
    too_costly = min(costs.values()) + margin
    weights = [max(0.0, too_costly - cost) for cost in costs.values()]
    return source.choices(list(costs), weights)[0]


class Sprinter(SpendingBot):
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
                return self._discard()
            case "robber":
                return self.rob(view.legal_moves("robber"))
            case "start" if view.rules.random_starts:
                return Move(view.name, "start")
            case "start":
                starts = view.legal_moves("start")
                return self.one_of_the_best({move: self._slowness_of_start(not_none(move.place)) for move in starts})
            case "settle":
                return self.choose_settlement(view.legal_moves("settle"))
        return self._choose_free_road(view.legal_moves("road"))

    def one_of_the_best(self, costs: Mapping[Move, float]) -> Move:
        """An opening move that costs nearly the least. With only the best, all games on one board would open alike."""
        least = min(costs.values())
        margin = self.opening_slack * abs(least) if isfinite(least) else 0.0
        return draw_near_best(costs, margin, self.view.random)

    def accept(self, view: View, offer: Move) -> bool:
        return self.gain_from(view, offer) > LEAST_GAIN

    def gain_from(self, view: View, offer: Move) -> float:
        """What accepting another player's offer would be worth."""
        self.look(view, own_turn=False)
        return self.worth().trade_gain(self.hand, gives=offer.gets.counts, gets=offer.gives.counts)

    def _discard(self) -> Move:
        count = discards(sum(self.hand), self.view.rules.hand_limit)
        lost = self.worth().least_useful(self.hand, count)
        return Move(self.me.name, "discard", gives=cards_of(tuple(lost)))

    def _slowness_of_start(self, start: str) -> float:
        """A score for a starting tile, where lower is better."""
        if not self.me.settlements:
            return _guessed_turns(self.book, start)
        # A racer does best where the cards in hand fit the first tolls, and the scarce ones come late.
        payments = self.find_courses(start, (), self.earnings)[0].payments[:_EARLY_TOLLS]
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

        return self.one_of_the_best({move: -appeal(move) for move in moves})

    def _choose_free_road(self, moves: list[Move]) -> Move:
        """A road of the planned build; else one that makes a route cheaper; else towards the richest free corner."""
        me, pieces = self.me, self.pieces()
        planned = [place for _, place in self.next_build.moves] if self.view.turn and self.next_build else []
        routes = self.find_courses(me.at, me.roads, self.earnings) if me.at and self.has_routes else []
        useful = {side for route in routes for sides, _ in self.book.road_savings(route, me.roads) for side in sides}
        turns_now = least_time(routes, self.earnings, self.held)

        def appeal(move: Move) -> tuple[bool, float, float]:
            side, turns = not_none(move.place), turns_now
            if side in useful:
                repriced = [self.book.with_roads(route, (*me.roads, side)) for route in routes]
                turns = least_time(repriced, self.earnings, self.held)
            beyond = (corner for end in CORNERS_OF[side] for corner in NEXT_CORNERS[end] if not pieces.crowding(corner))
            richest = max((add_up(self.corners[corner].income) for corner in beyond), default=0)
            return side in planned, -turns, richest

        return max(moves, key=appeal)

    def threat(self, rival: Player) -> float:
        """How much it is worth to hold a rival back, where 1 is average. The sprinter fears all alike."""
        return 1.0

    def rob(self, moves: list[Move]) -> Move:
        """The robber's move that blocks the most pips and steals the best card, weighted by each player's threat."""
        players = [self.view.player(name) for name in self.view.players]
        threats = {
            player.name: _OWN_THREAT if player.name == self.me.name else self.threat(player) for player in players
        }
        blocked = self._weighted_pips(players, threats)
        stash_pips = _JAM_THEFT_PIPS if self.is_jammed else _STASH_THEFT_PIPS

        def harm(move: Move) -> float:
            theft = 0.0
            if move.other:
                theft = threats[move.other] * (stash_pips if move.from_stash else _THEFT_PIPS)
            return blocked[not_none(move.place)] + theft

        return max(moves, key=harm)

    def _weighted_pips(self, players: list[Player], threats: dict[str, float]) -> dict[str, float]:
        """By land tile: its pips for each building on it, times the owner's threat. A city counts twice."""
        chips = self.view.board.chips
        pips = dict.fromkeys(self.view.board.resources, 0.0)
        for player in players:
            for corner in (*player.settlements, *player.cities, *player.cities):
                for tile in TILES_AT[corner]:
                    if tile in chips:
                        pips[tile] += threats[player.name] * WAYS[chips[tile]]
        return pips

    def play_card(self) -> Move | None:
        """The development card that gains the most, if any is worth playing now."""
        moves = self.view.legal_moves("play") if self.me.cards else []
        if not moves:
            return None
        worth, hand = self.worth(), self.hand

        def gain(move: Move) -> float:
            if move.resource:  # a monopoly
                resource = RESOURCES.index(move.resource)
                return self.held_by_rivals(resource) * worth.of(resource, hand[resource] + 1) - _LEAST_MONOPOLY_GAIN
            if move.gets:  # Year of Plenty
                return worth.trade_gain(hand, NO_CARDS, move.gets.counts)
            return _OTHER_CARD_GAIN

        best = max(moves, key=gain)
        return best if gain(best) > 0 else None


# ----------------------------------------------------------------------------
# The two bots that build for income: the builder by habit, and the planner when the quick estimate says it pays.

_BUY_A_POINT_CARD = BUY_A_CARD._replace(points=0.2)  # a fifth of the deck are points, and the award counts only once
_LONGEST_ROAD_POINTS = 2
_ROUNDING = 1e-9

# The rest were set by trial in games between bots.
_ENOUGH_SETTLEMENTS = 4  # for the builder, with a city counting two
# The opening.
_CORNERS_TRIED, _ROUTES_PER_CORNER = 10, 2
_TYPICAL_SETTLEMENT = IncomeAndRates((0.22,) * len(RESOURCES), (4,) * len(RESOURCES))
_LIKING_FOR_INCOME = 0.5  # 10% more income makes up for about 5% more turns, since it also feeds builds and trades
_BASE_GAME_BILL = (7, 7, 6, 12, 13)  # about the cards that a win on points costs, by resource
# Builds.
_BUILDINGS_TRIED, _COURSES_TRIED_FOR_ROADS = 3, 2
_LEAST_TURNS_LEFT = 2  # nearer to the finish, nothing is built
_LEAST_PROMISE = 0.8  # see `build_options.promise`
_LEAST_TURNS_SAVED = 0.3
_FEWEST_CARDS_PER_POINT = 3
_INCOME_WEIGHT = 0.25  # the points that a card of income is worth, for each point that is missing after the next
# A rival's threat grows with the square of their progress.
_THREAT_IF_FINISHED, _THREAT_AT_START, _THREAT_GROWTH = 0.1, 0.5, 2
# A rival is likelier to accept, the more they earn of what is asked and the less they earn of what is offered.
# These are added to the two incomes, so that an income of nothing does not settle it.
_ASKED_INCOME_OFFSET, _OFFERED_INCOME_OFFSET = 0.1, 0.3
_CARDS_OFFERED = (1, 2)  # the fewest first


def _added_income(option: BuildOption) -> float:
    return add_up(option.earnings.income)


class Builder(Sprinter):
    """Grows its income first, then races."""

    name = "builder"

    def choose_build(self) -> BuildOption | None:
        if self.course and len(self.me.settlements) + 2 * len(self.me.cities) >= _ENOUGH_SETTLEMENTS:
            return None
        options = [option for option in self.buildings(estimate.REACH) if _added_income(option)]
        if not options:
            return super().choose_build()
        return max(options, key=lambda option: _added_income(option) / self.turns_to_get(option))

    def advance(self) -> Move | None:
        return None if self.next_build else super().advance()


class Planner(Sprinter):
    """Weighs its choices by the quick estimate of the turns to finish, and makes offers to other players."""

    name = "planner"
    most_refusals = 2  # after so many in one turn, it makes no more offers
    _open_offer: Move | None = None  # made since the last look
    _shortlist: Shortlist | None = None
    # What each kept result was worked out for.
    _partners_for: object = None
    _deals_for: object = None

    def look(self, view: View, own_turn: bool) -> None:
        offer, self._open_offer = self._open_offer, None
        # An offer that is turned down leaves the game as it was.
        if offer is None or view is not self._view or offer not in view.refused:
            super().look(view, own_turn)

    def choose_settlement(self, moves: list[Move]) -> Move:
        """Of the richest corners, one that would win in about the fewest own turns, with a liking for income."""
        by_corner = {not_none(move.place): move for move in moves}
        richest = sorted(by_corner, key=lambda corner: -add_up(self.corners[corner].income))[:_CORNERS_TRIED]
        if self.race is None:
            turns = {corner: self._turns_to_win_on_points(corner) for corner in richest}
        else:
            start = self.me.at or self.race.starts(self.view.board, self.view.rules)[0]
            if self.has_routes:
                turns = self._turns_by_routes(richest, start)
            else:
                turns = {corner: self._turns_to_pay_tolls(corner, start) for corner in richest}
        costs = {}
        for corner in richest:
            income = add_up(self._earnings_after_settling(corner).income)
            costs[by_corner[corner]] = turns[corner] / (TINY + income) ** _LIKING_FOR_INCOME
        return self.one_of_the_best(costs)

    def _earnings_after_settling(self, corner: str) -> IncomeAndRates:
        """With a first settlement, a typical second one is counted too."""
        earnings = self.earnings.plus(self.corners[corner])
        return earnings if self.me.settlements else earnings.plus(_TYPICAL_SETTLEMENT)

    def _after_settling(self, corner: str) -> Assets:
        """What it would have with an opening settlement on this corner, and roads on all of the corner's sides."""
        held: Amounts = NO_AMOUNTS
        if self.me.settlements:
            payout = [self.view.board.resources.get(tile) for tile in TILES_AT[corner]]
            held = [payout.count(resource) for resource in RESOURCES]
        return Assets((*self.me.roads, *SIDES_AT[corner]), self._earnings_after_settling(corner), held)

    def _turns_to_win_on_points(self, corner: str) -> float:
        return turns_to_earn(_BASE_GAME_BILL, self._after_settling(corner).earnings, 0, KEPT_IN_HAND)

    def _turns_to_pay_tolls(self, corner: str, start: str) -> float:
        """With or without a city on this corner, whichever is quicker."""
        _, earnings, held = self._after_settling(corner)
        (course,) = self.book.quickest(start, 0, (), earnings, held, 1)
        city = estimate.build_option([("city", corner)], self.corners[corner])
        return min(course.time(earnings, held), estimate.time_with(city, course, earnings, held, held))

    def _turns_by_routes(self, corners: list[str], start: str) -> dict[str, float]:
        """Choose routes as if all of a corner's roads were there, and then price them with one road at a time.

        The richest corners come first. To save work, one that is clearly slower than a richer one just gets infinity.
        """
        assets = [self._after_settling(corner) for corner in corners]
        routes_by_corner = self.book.quickest_routes(start, assets, _ROUTES_PER_CORNER)
        turns_by_corner, limit = {}, inf
        for corner, (_, earnings, held), routes in zip(corners, assets, routes_by_corner, strict=True):
            by_route = [self.book.with_each_road(tiles, self.me.roads, SIDES_AT[corner]) for tiles in routes]
            by_side = zip(*by_route, strict=True)
            one_for_each_bill = {tuple(course.bill): course for courses in by_side for course in courses}
            turns = least_time(one_for_each_bill.values(), earnings, held, limit)
            turns_by_corner[corner] = turns if turns < limit else inf
            limit = min(limit, turns * (1 + self.opening_slack))
        return turns_by_corner

    def choose_build(self) -> BuildOption | None:
        """The build that saves the most turns. This may change `course` too, or drop it to go for points."""
        if not self.course:
            return self._best_build_for_points()
        race_turns = self.course.time(self.earnings, self.held)
        if self.view.points_to_win and self._points_come_within(race_turns):
            self.course = None
            return self._best_build_for_points()
        if race_turns < _LEAST_TURNS_LEFT:
            return None
        build = self._best_build_for_race(self.course, race_turns)
        if build is None:
            return None
        self.course = build.course
        return build.option

    def _best_build_for_race(self, course: Payments, race_turns: float) -> TimedBuild | None:
        """Of the roads that lower a payment and the most promising buildings, the quickest, if it saves enough."""
        options: list[tuple[BuildOption, Payments]] = []
        if self.has_routes:
            likely_courses = self.courses[:_COURSES_TRIED_FOR_ROADS]
            options += estimate.price_cutting_roads(self.book, self.pieces(), likely_courses)
        options += [(building, course) for building in self._promising_buildings(race_turns)]
        return estimate.best_build(options, self.earnings, self.held, self.hand, race_turns - _LEAST_TURNS_SAVED)

    def _promising_buildings(self, race_turns: float) -> list[BuildOption]:
        buildings = self.buildings(estimate.REACH)  # a new list whenever the earnings change
        if self._shortlist is None or self._shortlist.buildings is not buildings:
            self._shortlist = Shortlist(buildings, self.earnings)
        return self._shortlist.best(race_turns, _BUILDINGS_TRIED, _LEAST_PROMISE)

    def _missing_points(self) -> float:
        goal = self.view.points_to_win
        return (0 if goal is None else goal) - self.me.points

    def _points_come_within(self, turns: float) -> bool:
        """Whether the cheapest builds would bring a win on points in fewer own turns than this."""
        missing = self._missing_points()
        fewest_cards = _FEWEST_CARDS_PER_POINT * missing - sum(self.hand)
        if self.view.winner or fewest_cards > turns * add_up(self.earnings.income):
            return False
        options = self.builds_for_points() + [_BUY_A_POINT_CARD] * (self.view.deck - 1)
        needed = [-float(held) for held in self.hand]
        for option in sorted(options, key=lambda option: sum(option.cost) / option.points):
            needed = [owed + cost for owed, cost in zip(needed, option.cost, strict=True)]
            missing -= option.points
            if missing <= _ROUNDING:
                return turns_to_earn(needed, self.earnings) < turns
        return False

    def builds_for_points(self) -> list[BuildOption]:
        """With a road that would bring Longest Road, if one would."""
        options = super().builds_for_points()
        if sides := self.view.award_roads():
            options.append(estimate.build_option([("road", sides[0])], points=_LONGEST_ROAD_POINTS))
        return options

    def _best_build_for_points(self) -> BuildOption | None:
        missing = self._missing_points()

        def points_per_turn(option: BuildOption) -> float:
            later_points = _INCOME_WEIGHT * (missing - 1) * _added_income(option)
            return (min(missing, option.points) + later_points) / self.turns_to_get(option)

        return max(self.builds_for_points(), key=points_per_turn, default=None)

    def threat(self, rival: Player) -> float:
        """By how near the rival is to winning, on points or in the race."""
        if rival.finished:
            return _THREAT_IF_FINISHED
        progress = rival.points / (self.view.points_to_win or 1)
        if self.race:
            progress = max(progress, self.book.visible_progress(rival))
        return _THREAT_AT_START + _THREAT_GROWTH * max(0.0, progress) ** 2

    def accept(self, view: View, offer: Move) -> bool:
        return self.gain_from(view, offer) > LEAST_GAIN * self.threat(view.player(offer.player))

    def trade_towards(self, cost: Sequence[int]) -> Move | None:
        """Where it would trade with the bank, it asks the players first."""
        bank_trade = super().trade_towards(cost)
        if bank_trade is None:
            return None
        return self._best_offer() or bank_trade

    def tidy_up(self) -> Move | None:
        return self._best_offer() or super().tidy_up()

    def _best_offer(self) -> Move | None:
        """Spare cards for the most wanted one, to whoever earns most of it and has not said no."""
        view, refused = self.view, self.view.refused
        if not view.rules.player_trades or len(refused) >= self.most_refusals or not any(self.hand):
            return None
        worth = self.worth()  # a new one whenever the hand, the plan or the turn changes
        take = worth.most_wanted(self.hand)
        if not self.held_by_rivals(take):
            return None
        if worth is not self._deals_for:
            self._deals_for = worth
            self._deals = sorted(self._deals_worth_making(worth, take), key=itemgetter(0), reverse=True)
        for _, give, count, partner in self._deals:
            gives, gets = cards_of_one(RESOURCES[give], count), cards_of_one(RESOURCES[take], 1)
            offer = Move(view.name, "offer", None, gives, gets, partner)
            if offer not in refused:
                self._open_offer = offer
                return offer
        return None

    def _deals_worth_making(self, worth: CardWorth, take: int) -> list[tuple[float, int, int, str]]:
        """For one card of `take`: each offer's score, the resource and count that it gives, and the rival to ask."""
        prices = self._prices_worth_paying(worth, take)
        if not prices:
            return []
        deals = []
        partners = self.trade_partners()
        for give, count, gain in prices:
            for name, (income, _) in partners:
                willingness = (_ASKED_INCOME_OFFSET + income[take]) / (_OFFERED_INCOME_OFFSET + income[give]) * count
                deals.append((willingness * gain, give, count, name))
        return deals

    def _prices_worth_paying(self, worth: CardWorth, take: int) -> list[tuple[int, int, float]]:
        """For one card of `take`: each resource and count that it would give, with the gain."""
        worth_taken = worth.of(take, self.hand[take] + 1)
        prices = []
        for give, held in enumerate(self.hand):
            for count in _CARDS_OFFERED:
                if give == take or held < count:
                    break
                gain = worth_taken - worth.loss(give, held, count)
                if gain > LEAST_GAIN:
                    prices.append((give, count, gain))
        return prices

    def trade_partners(self) -> list[tuple[str, IncomeAndRates]]:
        """The rivals who hold cards and have not finished, with their earnings. They are listed once a turn."""
        view = self.view
        if self._partners_for != (view, view.turn):
            self._partners_for = (view, view.turn)
            rivals = [view.player(name) for name in view.players if name != view.name]
            self._partners = [
                (rival.name, self.earnings_for(rival)) for rival in rivals if rival.hand_size and not rival.finished
            ]
        return self._partners


class StrictPlanner(Planner):
    """A planner that always opens with its very best move. It is for comparing moves, where variety would be noise."""

    opening_slack = 0.0
