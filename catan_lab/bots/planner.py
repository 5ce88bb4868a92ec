"""The two bots that build for income: the builder by habit, and the planner when the quick estimate says it pays."""

from collections.abc import Iterator, Sequence
from functools import partial

from catan_lab.bots.base_bot import BUY_A_CARD
from catan_lab.bots.card_worth import RESOURCE_NUMBERS
from catan_lab.bots.sprinter import LEAST_GAIN, Sprinter
from catan_lab.bots.view import View
from catan_lab.checks import known
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player
from catan_lab.estimate import build_options
from catan_lab.estimate.build_options import BuildOption, TimedBuild
from catan_lab.estimate.courses import KEPT_IN_HAND, Course
from catan_lab.estimate.income import NO_AMOUNTS, Amounts, IncomeAndRates, earnings_of, turns_to_earn
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import SIDES_AT, TILES_AT
from catan_lab.island.resources import RESOURCES, cards_of_one

_BUY_A_POINT_CARD = BUY_A_CARD._replace(points=0.2)  # a fifth of the deck are points, and the award counts only once
_LONGEST_ROAD_POINTS = 2
_ROUNDING = 1e-9

# The rest were set by trial in games between bots.
_ENOUGH_SETTLEMENTS = 4  # for the builder, with a city counting two
# The opening.
_CORNERS_TRIED, _ROUTES_PER_CORNER = 10, 2
_TYPICAL_SETTLEMENT = IncomeAndRates((0.22,) * len(RESOURCES), (4,) * len(RESOURCES))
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
_CARDS_OFFERED = (1, 2)


def _added_income(option: BuildOption) -> float:
    return add_up(option.earnings.income)


class Builder(Sprinter):
    """Grows its income first, then races."""

    name = "builder"

    def choose_build(self) -> BuildOption | None:
        if self.course and len(self.me.settlements) + 2 * len(self.me.cities) >= _ENOUGH_SETTLEMENTS:
            return None
        options = [option for option in self.buildings(build_options.REACH) if _added_income(option)]
        if not options:
            return super().choose_build()
        return max(options, key=lambda option: _added_income(option) / self.turns_to_get(option))

    def advance(self) -> Move | None:
        return None if self.next_build else super().advance()


class Planner(Sprinter):
    """Weighs its choices by the quick estimate of the turns to finish, and makes offers to other players."""

    name = "planner"
    most_refusals = 2  # after so many in one turn, it makes no more offers
    _partners_for: object = None

    def choose_settlement(self, moves: list[Move]) -> Move:
        richest = sorted(moves, key=lambda move: -add_up(self.corners[known(move.place)].income))[:_CORNERS_TRIED]
        return min(richest, key=lambda move: self._turns_after_settling(known(move.place)))

    def _turns_after_settling(self, corner: str) -> float:
        """The own turns to win, with an opening settlement on this corner."""
        view = self.view
        earnings = self.earnings.plus(self.corners[corner])
        held: Amounts = NO_AMOUNTS
        if self.me.settlements:
            payout = [view.board.resources.get(tile) for tile in TILES_AT[corner]]
            held = [payout.count(resource) for resource in RESOURCES]
        else:
            earnings = earnings.plus(_TYPICAL_SETTLEMENT)  # for the second one, which is not yet chosen
        if self.race is None:
            return turns_to_earn(_BASE_GAME_BILL, earnings, 0, KEPT_IN_HAND)
        start = self.me.at or self.race.starts(view.board, view.rules)[0]
        if self.has_routes:
            return min(course.time(earnings, held) for course in self._routes_with_road(corner, start, earnings, held))
        (course,) = self.book.quickest(start, 0, (), earnings, held, 1)
        city = build_options.build_option([("city", corner)], self.corners[corner])
        return min(course.time(earnings, held), build_options.time_with(city, course, earnings, held, held))

    def _routes_with_road(self, corner: str, start: str, earnings: IncomeAndRates, held: Amounts) -> list[Course]:
        """Choose routes as if all of a corner's roads were there, and then price them with one road at a time."""
        roads, sides = self.me.roads, SIDES_AT[corner]
        routes = self.book.quickest(start, 0, (*roads, *sides), earnings, held, _ROUTES_PER_CORNER)
        priced = (self.book.with_roads(route, (*roads, side)) for side in sides for route in routes)
        one_for_each_bill = {tuple(course.bill): course for course in priced}
        return list(one_for_each_bill.values())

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
        builds = self._builds_for_race(self.course, race_turns)
        if not builds or builds[0].turns > race_turns - _LEAST_TURNS_SAVED:
            return None
        self.course = builds[0].course
        return builds[0].option

    def _builds_for_race(self, course: Course, race_turns: float) -> list[TimedBuild]:
        """The roads that lower a payment and the most promising buildings, with the quickest first."""
        likely_courses = self.courses[:_COURSES_TRIED_FOR_ROADS]
        options = list(build_options.price_cutting_roads(self.book, self.pieces(), likely_courses))
        promise = partial(build_options.promise, earnings=self.earnings, racing=race_turns)
        likely = sorted(self.buildings(build_options.REACH), key=promise, reverse=True)[:_BUILDINGS_TRIED]
        options += [(building, course) for building in likely if promise(building) > _LEAST_PROMISE]
        return build_options.best_builds(options, self.earnings, self.held, self.hand)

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
            options.append(build_options.build_option([("road", sides[0])], points=_LONGEST_ROAD_POINTS))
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
        view, hand = self.view, self.hand
        if not view.rules.player_trades or len(view.refused) >= self.most_refusals or not any(hand):
            return None
        worth = self.worth()
        take = max(RESOURCE_NUMBERS, key=lambda r: worth.of(r, hand[r] + 1))
        if not self.held_by_rivals(take):
            return None
        best_offer, best_score = None, 0.0
        for give, count, gain in self._prices_worth_paying(take):
            for name, (income, _) in self.trade_partners():
                willingness = (_ASKED_INCOME_OFFSET + income[take]) / (_OFFERED_INCOME_OFFSET + income[give]) * count
                score = willingness * gain
                if score > best_score:
                    gives, gets = cards_of_one(RESOURCES[give], count), cards_of_one(RESOURCES[take], 1)
                    offer = Move(view.name, "offer", None, gives, gets, name)
                    if offer not in view.refused:
                        best_offer, best_score = offer, score
        return best_offer

    def _prices_worth_paying(self, take: int) -> Iterator[tuple[int, int, float]]:
        """For one card of `take`: each resource and count that it would give, with the gain."""
        worth, hand = self.worth(), self.hand
        worth_taken = worth.of(take, hand[take] + 1)
        for give in RESOURCE_NUMBERS:
            for count in _CARDS_OFFERED:
                if give != take and hand[give] >= count:
                    gain = worth_taken - worth.loss(give, hand[give], count)
                    if gain > LEAST_GAIN:
                        yield give, count, gain

    def trade_partners(self) -> list[tuple[str, IncomeAndRates]]:
        """The rivals who hold cards and have not finished, with their earnings. They are listed once a turn."""
        view = self.view
        if self._partners_for != (view, view.turn):
            self._partners_for = (view, view.turn)
            rivals = [view.player(name) for name in view.players if name != view.name]
            self._partners = [
                (rival.name, earnings_of(self.corners, rival.settlements, rival.cities))
                for rival in rivals
                if rival.hand_size and not rival.finished
            ]
        return self._partners
