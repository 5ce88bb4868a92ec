"""The two bots that build: by habit, and by estimate."""

from collections.abc import Sequence
from functools import partial

from catan_lab.bots.sprinter import CARD, Sprinter
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player
from catan_lab.estimate import build_options, courses
from catan_lab.estimate.build_options import BuildOption
from catan_lab.estimate.income import NO_AMOUNTS, IncomeAndRates, earnings_of, turns_to_earn
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import SIDES_AT, TILES_AT
from catan_lab.island.resources import RESOURCES, alike

_FIVE = range(len(RESOURCES))
_TYPICAL = IncomeAndRates((0.22,) * len(RESOURCES), (4,) * len(RESOURCES))  # a second settlement, not yet chosen


def _growth(project: BuildOption) -> float:
    return add_up(project.earnings.income)


class Builder(Sprinter):
    """Grows its income first, then races."""

    name = "builder"
    enough = 4  # settlements, with a city counting two

    def choose_project(self) -> BuildOption | None:
        if self.course and len(self.me.settlements) + 2 * len(self.me.cities) >= self.enough:
            return None
        options = [one for one in self.buildings(build_options.REACH) if _growth(one)]
        best = max(options, key=lambda one: _growth(one) / (1 + self.wait_for(one)), default=None)
        return best or super().choose_project()

    def advance(self) -> Move | None:
        return None if self.project else super().advance()


class Planner(Sprinter):
    """Weighs its choices by a quick estimate of the turns to finish."""

    name = "planner"
    shortlist = 3
    margin = 0.3  # turns that a project must save
    openings = 10  # corners looked at closely
    candidates = 3  # and buildings
    offers = 2  # refused in one turn
    _rivals_of: object = None

    def open_with(self, moves: list[Move]) -> Move:
        moves = sorted(moves, key=lambda move: -add_up(self.corners[move.place or ""].income))[: self.openings]
        return min(moves, key=lambda move: self.opening_time(move.place or ""))

    def opening_time(self, corner: str) -> float:
        view, first = self.view, not self.me.settlements
        earnings = self.earnings.plus(self.corners[corner])
        earnings = earnings.plus(_TYPICAL) if first else earnings
        paid = [view.board.resources.get(tile) for tile in TILES_AT[corner]]
        held = NO_AMOUNTS if first else [paid.count(resource) for resource in RESOURCES]
        if self.race is None:
            return turns_to_earn((7, 7, 6, 12, 13), earnings, 0, courses.KEPT_IN_HAND)
        start = self.me.at or self.race.starts(view.board, view.rules)[0]
        if not self.has_routes:
            (course,) = self.book.quickest(start, 0, (), earnings, held, 1)
            city = build_options.build_option([("city", corner)], self.corners[corner])
            return min(course.time(earnings, held), build_options.time_with(city, course, earnings, held, held))
        # Choose routes as if all three roads were there, and then see what one does.
        routes = self.book.quickest(start, 0, (*self.me.roads, *SIDES_AT[corner]), earnings, held, 2)
        priced = {
            tuple(course.bill): course
            for side in SIDES_AT[corner]
            for route in routes
            for course in [self.book.with_roads(route, (*self.me.roads, side))]
        }
        return min(course.time(earnings, held) for course in priced.values())

    def choose_project(self) -> BuildOption | None:
        if not self.course:
            return self.point_project()
        racing = self.course.time(self.earnings, self.held)
        if self.view.points_to_win and self.points_time(racing) < racing:
            self.course = None
            return self.point_project()
        if racing < 2:
            return None
        options = list(build_options.price_cutting_roads(self.book, self.pieces(), self.courses[:2]))
        promise = partial(build_options.promise, earnings=self.earnings, racing=racing)
        likely = sorted(self.buildings(build_options.REACH), key=promise, reverse=True)[: self.candidates]
        options += [(one, self.course) for one in likely if promise(one) > 0.8]
        builds = build_options.best_builds(options, self.earnings, self.held, self.hand)
        if not builds or builds[0].turns > racing - self.margin:
            return None
        self.course = builds[0].course
        return builds[0].option

    def points_time(self, beat: float) -> float:
        """The turns to the missing points by the cheapest projects; `beat` if that is plainly no sooner."""
        missing = float((self.view.points_to_win or 0) - self.me.points)
        if self.view.winner or 3 * missing - sum(self.hand) > beat * add_up(self.earnings.income):
            return beat
        need = [-float(held) for held in self.hand]
        cards = [CARD._replace(points=0.2)] * (self.view.deck - 1)
        for one in sorted(self.point_projects() + cards, key=lambda one: sum(one.cost) / one.points):
            need = [owed + cost for owed, cost in zip(need, one.cost, strict=True)]
            missing -= one.points
            if missing <= 1e-9:
                return turns_to_earn(need, self.earnings)
        return beat

    def point_projects(self) -> list[BuildOption]:
        """With the road that would bring Longest Road, if one would."""
        roads = self.view.award_roads()
        return super().point_projects() + [build_options.build_option([("road", side)], points=2) for side in roads[:1]]

    def point_project(self) -> BuildOption | None:
        missing = (self.view.points_to_win or 0) - self.me.points

        def appeal(one: BuildOption) -> float:
            return (min(missing, one.points) + 0.25 * (missing - 1) * _growth(one)) / (1 + self.wait_for(one))

        return max(self.point_projects(), key=appeal, default=None)

    def threat(self, rival: Player) -> float:
        view = self.view
        ahead = rival.points / (view.points_to_win or 1)
        if self.race:
            ahead = max(ahead, self.book.visible_progress(rival))
        return 0.1 if rival.finished else 0.5 + 2 * max(0.0, ahead) ** 2

    def accept(self, view: View, offer: Move) -> bool:
        self.look(view, False)
        gain = self.worth().change(self.hand, offer.gets.counts, offer.gives.counts)
        return gain > 0.5 * self.threat(view.player(offer.player))

    def complete(self, cost: Sequence[int]) -> Move | None:
        trade = super().complete(cost)
        return trade and (self.offer() or trade)

    def tidy_up(self) -> Move | None:
        return self.offer() or super().tidy_up()

    def offer(self) -> Move | None:
        """Spare cards for the most wanted one, to whoever earns most of it and has not said no."""
        view, hand = self.view, self.hand
        if not view.rules.player_trades or len(view.refused) >= self.offers or not any(hand):
            return None
        worth = self.worth()
        take = max(_FIVE, key=lambda r: worth.of(r, hand[r] + 1))
        if not self.out(take):
            return None
        best, appeal = None, 0.0
        for give in _FIVE:
            for count in (1, 2):
                if give == take or hand[give] < count:
                    continue
                gain = worth.of(take, hand[take] + 1) - worth.loss(give, hand[give], count)
                for name, earnings in self.rivals() if gain > 0.5 else ():
                    hope = (0.1 + earnings.income[take]) / (0.3 + earnings.income[give]) * count * gain
                    if hope > appeal:
                        gives, gets = alike(RESOURCES[give], count), alike(RESOURCES[take], 1)
                        if (move := Move(view.name, "offer", None, gives, gets, name)) not in view.refused:
                            best, appeal = move, hope
        return best

    def rivals(self) -> list[tuple[str, IncomeAndRates]]:
        if self._rivals_of != (self.view, self.view.turn):
            others = [self.view.player(name) for name in self.view.players if name != self.me.name]
            able = [one for one in others if one.hand_size and not one.finished]
            self._rivals = [(one.name, earnings_of(self.corners, one.settlements, one.cities)) for one in able]
            self._rivals_of = self.view, self.view.turn
        return self._rivals
