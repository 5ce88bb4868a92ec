"""How a bot keeps up with the game, and what it is saving for: a course to race, and perhaps a build."""

from collections.abc import Sequence
from math import inf
from operator import add, itemgetter, sub

from catan_lab._checks import not_none
from catan_lab.board.building import BANK, Pieces
from catan_lab.board.resources import RESOURCES
from catan_lab.bots.view import View
from catan_lab.engine.table import Player
from catan_lab.forecast import estimate
from catan_lab.forecast.estimate import (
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
