"""The two bots that build for income: the builder by habit, and the planner when the quick estimate says it pays."""

from collections.abc import Sequence
from math import inf
from operator import itemgetter

from catan_lab._checks import not_none
from catan_lab.board.board import Board
from catan_lab.board.places import SIDES_AT, TILES_AT, add_up
from catan_lab.board.resources import RESOURCES, Counts
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import NO_AMOUNTS, Assets, BuildOption, IncomeAndRates
from catan_lab.strategy.bots.spending import TINY, CardWorth
from catan_lab.strategy.bots.sprinter import BUY_A_CARD, LEAST_GAIN, Sprinter
from catan_lab.strategy.bots.view import View

_BUY_A_POINT_CARD = BUY_A_CARD._replace(points=0.2)  # a fifth of the deck are points, and the award counts only once
_LONGEST_ROAD_POINTS = 2
_ROUNDING = 1e-9

# The rest weigh growing an income against racing at once. A number of things tried buys better choices with slower
# games. `benchmarks/bots.py` shows what a change does to the wins, and `benchmarks/speed.py` to the speed.
_ENOUGH_SETTLEMENTS = 4  # for the builder, with a city counting two
# The opening.
_CORNERS_TRIED, _ROUTES_PER_CORNER = 10, 2
_TYPICAL_SETTLEMENT = IncomeAndRates((0.22,) * len(RESOURCES), (4,) * len(RESOURCES))
_LIKING_FOR_INCOME = 0.5  # 10% more income makes up for about 5% more turns, since it also feeds builds and trades
_BASE_GAME_BILL = (7, 7, 6, 12, 13)  # about the cards that a win on points costs, by resource
# Builds.
_BUILDINGS_TRIED, _COURSES_TRIED_FOR_ROADS = 3, 2
_LEAST_TURNS_LEFT = 2  # nearer to the finish, nothing is built
_LEAST_PROMISE = 0.8  # the cards that a building should bring before the finish, for each that it costs
_LEAST_TURNS_SAVED = 0.3
_FEWEST_CARDS_PER_POINT = 3
_INCOME_WEIGHT = 0.25  # the points that a card of income is worth, for each point that is missing after the next
# A rival's threat grows with the square of their progress.
_THREAT_IF_FINISHED, _THREAT_AT_START, _THREAT_GROWTH = 0.1, 0.5, 2
# A rival is likelier to accept, the more they earn of what is asked and the less they earn of what is offered.
# These are added to the two incomes, so that an income of nothing does not settle it.
_ASKED_INCOME_OFFSET, _OFFERED_INCOME_OFFSET = 0.1, 0.3
_CARDS_OFFERED = (1, 2)  # the fewest first


def opening_cards(board: Board, corner: str) -> Counts:
    """What a second settlement pays (rule B3)."""
    kinds = [board.resources.get(tile) for tile in TILES_AT[corner]]
    return tuple(map(kinds.count, RESOURCES))


def _turns_to_win_on_points(earnings: IncomeAndRates) -> float:
    return estimate.turns_to_earn(_BASE_GAME_BILL, earnings, 0, estimate.KEPT_IN_HAND)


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
    _shortlist: estimate.Shortlist | None = None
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
        settled = {corner: self._after_settling(corner) for corner in richest}
        if self.race is None:
            turns = {corner: _turns_to_win_on_points(assets.earnings) for corner, assets in settled.items()}
        else:
            start = self.me.at or self.race.starts(self.view.board, self.view.rules)[0]
            if self.has_routes:
                turns = self._turns_by_routes(settled, start)
            else:
                turns = {corner: self._turns_to_pay_tolls(corner, start) for corner in richest}
        costs = {}
        for corner in richest:
            income = add_up(settled[corner].earnings.income)
            costs[by_corner[corner]] = turns[corner] / (TINY + income) ** _LIKING_FOR_INCOME
        return self._one_of_the_best(costs)

    def _after_settling(self, corner: str) -> Assets:
        """What it would have with an opening settlement on this corner, and roads on all of the corner's sides."""
        roads, earnings = (*self.me.roads, *SIDES_AT[corner]), self.earnings.plus(self.corners[corner])
        if self.me.settlements:
            return Assets(roads, earnings, opening_cards(self.view.board, corner))
        return Assets(roads, earnings.plus(_TYPICAL_SETTLEMENT), NO_AMOUNTS)  # a second one is still to come

    def _turns_to_pay_tolls(self, corner: str, start: str) -> float:
        """With or without a city on this corner, whichever is quicker."""
        _, earnings, held = self._after_settling(corner)
        (course,) = self.book.quickest(start, 0, Assets((), earnings, held), 1)
        city = estimate.build_option([("city", corner)], self.corners[corner])
        return min(course.time(earnings, held), estimate.time_with(city, course, earnings, held, held))

    def _turns_by_routes(self, settled: dict[str, Assets], start: str) -> dict[str, float]:
        """Choose routes as if all of a corner's roads were there, and then price them with one road at a time.

        The richest corners come first. To save work, one that is clearly slower than a richer one just gets infinity.
        """
        routes_by_corner = self.book.quickest_routes(start, list(settled.values()), _ROUTES_PER_CORNER)
        turns_by_corner, limit = {}, inf
        for (corner, (_, earnings, held)), routes in zip(settled.items(), routes_by_corner, strict=True):
            by_route = [self.book.with_each_road(tiles, self.me.roads, SIDES_AT[corner]) for tiles in routes]
            by_side = zip(*by_route, strict=True)
            one_for_each_bill = {tuple(course.bill): course for courses in by_side for course in courses}
            turns = estimate.least_time(one_for_each_bill.values(), earnings, held, limit)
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
        # Of the roads that lower a payment and the most promising buildings, the quickest, if it saves enough.
        options = list(estimate.price_cutting_roads(self.book, self.pieces(), self.courses[:_COURSES_TRIED_FOR_ROADS]))
        options += [(building, self.course) for building in self._promising_buildings(race_turns)]
        build = estimate.best_build(options, self.earnings, self.held, self.hand, race_turns - _LEAST_TURNS_SAVED)
        if build is None:
            return None
        self.course = build.course
        return build.option

    def _promising_buildings(self, race_turns: float) -> list[BuildOption]:
        buildings = self.buildings(estimate.REACH)  # a new list whenever the earnings change
        if self._shortlist is None or self._shortlist.buildings is not buildings:
            self._shortlist = estimate.Shortlist(buildings, self.earnings)
        return self._shortlist.best(race_turns, _BUILDINGS_TRIED, _LEAST_PROMISE)

    def _missing_points(self) -> float:
        return (self.view.points_to_win or 0) - self.me.points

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
                return estimate.turns_to_earn(needed, self.earnings) < turns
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

    def trade_towards(self, cost: Sequence[int]) -> Move | None:
        """Where it would trade with the bank, it asks the players first."""
        bank_trade = super().trade_towards(cost)
        return (self._best_offer() or bank_trade) if bank_trade else None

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
            offer = self._offer(give, count, take, partner)
            if offer not in refused:
                self._open_offer = offer
                return offer
        return None

    def _deals_worth_making(self, worth: CardWorth, take: int) -> list[tuple[float, int, int, str]]:
        """For one card of `take`: each offer's score, the resource and count that it gives, and the rival to ask."""
        worth_taken = worth.of(take, self.hand[take] + 1)
        deals = []
        for give, held in enumerate(self.hand):
            for count in _CARDS_OFFERED:
                if give == take or held < count:
                    break
                gain = worth_taken - worth.loss(give, held, count)
                if gain > LEAST_GAIN:
                    for name, (income, _) in self.trade_partners():
                        willingness = (_ASKED_INCOME_OFFSET + income[take]) / (_OFFERED_INCOME_OFFSET + income[give])
                        deals.append((willingness * count * gain, give, count, name))
        return deals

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
