"""Coarse solves of candidate plans, and from them the value of any hand."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from heapq import nsmallest
from itertools import accumulate, combinations_with_replacement
from operator import add, ge, itemgetter, sub
from typing import NamedTuple, TypeVar

import numpy as np

from catan_lab._threads import unlocked_property
from catan_lab.board import building
from catan_lab.board.building import Pieces
from catan_lab.board.places import Tiles, add_up
from catan_lab.board.racer import NO_BUILDS, Build, Built, pieces_of, with_build
from catan_lab.board.resources import NO_CARDS, Cards, Counts, chance
from catan_lab.errors import LimitError, RuleError
from catan_lab.forecast.estimate import NO_EARNINGS, RESOURCE_NUMBERS, cost_of
from catan_lab.forecast.kernels import MAX_TURNS, Array
from catan_lab.forecast.solver import policy
from catan_lab.forecast.solver.layers import FINISH, LayerKey, RaceQuestion, Schedule, Stage
from catan_lab.forecast.solver.levels import COARSE
from catan_lab.forecast.solver.solver import Solved, Solver, TooSlowError
from catan_lab.races import RacePosition, race_named
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.candidates import CandidatePlan, course_book_at, next_builds, ranked_candidates, unpaid

T = TypeVar("T")

# One table. Finer and more exact solves give better values, and take longer.
_FINEST_LEVEL = 3  # to which a solve is refined if its set of hands proves too small
_SWEEP_TOLERANCE = 0.03
_CHOOSING_LEVEL = 0  # a racer who keeps routes open holds more cards
_LAYER_WORK = 600  # what a layer costs beyond its hands, in hands
_BYTES_PER_HAND = 32  # the memory that a table is allowed for each hand of each layer
# Solving for a huge hand could take minutes, or more memory than there is. It is played down to a solved hand instead.
HUGE_HAND = 14  # cards or more
_SOLVED_PART = 6  # cards of it; more give closer values, and take longer

# Which tables to solve. Each wider limit misses fewer good builds, and takes longer: see `benchmarks/hints.py`.
_ROUTES = 4  # that the quick estimate ranks
_MOST_SHARED_BUILDS = 4  # in a table that several candidates share
_MOST_BEHIND = 2  # turns by which a candidate may trail the best one and still be solved
_ESTIMATE_ERROR = 0.4  # turns by which the quick estimate may be wrong about a candidate
_USUAL_WORK = 12e6  # hands that one refresh may solve
_MOST_BUILDS_IN_A_TURN = 3  # that are weighed one on top of another
_WAYS_TO_TRADE = 3  # for one build; the hand that is left decides which candidates are likely
_CLOSE_CALL = 0.3  # turns by which a build may trail the best move, and still be looked into further
_MOST_SAVED_BY_CHOOSING = 1  # turns by which a plan may trail, and still be solved with a choice of routes
_ROUTE_SEARCH_TABLES = 3  # about what it costs to seek a route among all
_WORTH_A_TABLE = 0.05  # the least gain from building at once for which building later is solved too
# A huge hand pays for so many builds that a Rally is only sketched after them.
_SKETCHED_BUILDINGS, _SKETCHED_ROADS = 5, 4  # of each, those that the quick estimate ranks first
_SKETCH_ROUNDS = 4  # positions whose builds are sketched: the present one, and the best that builds lead to
_SKETCH_SHARE = 0.75  # of the usual work, for the plans after a sketch, since there are several rounds
_SKETCHES_SOLVED = 2  # the best, which are then solved in full


class PointInTurn(Enum):
    """A moment that no number of rolls describes. Its value tells how far its column lies past a whole round's."""

    ENDED = 1  # on ending the turn
    TRIED = 2  # in one's own turn, after the last try has failed


_IN_OWN_TURN = (0, PointInTurn.TRIED)


class RaceState(NamedTuple):
    """All that a value depends on."""

    hand: Counts
    stash: Counts
    at: Stage  # the car's tile, or the tolls paid
    pieces: Built
    rolls: int | PointInTurn  # the rolls to come before the racer can act: 0 in its own turn


def _as_builds(pieces: Pieces) -> Built:
    """The builds that made these pieces. A city was a settlement first."""
    places = {"road": pieces.roads, "settle": (*pieces.settlements, *pieces.cities), "city": pieces.cities}
    return frozenset(Build(piece, place) for piece, own in places.items() for place in own)


def own_position(view: View) -> RacePosition:
    return race_named(view.variant).position_of(view.racer(), view.player())


def state_of(position: RacePosition) -> RaceState:
    racer = position.racer
    at = position.race.stage(position)
    return RaceState(racer.hand.counts, racer.stash.counts, at, _as_builds(pieces_of(racer)), racer.seat)


def with_cards(state: RaceState, gets: Counts, gives: Counts = NO_CARDS) -> RaceState:
    """The state once the hand has got some cards and given others."""
    return state._replace(hand=tuple(map(sub, map(add, state.hand, gets), gives)))


@dataclass(eq=False)
class ValueTable:
    """One candidate plan, solved over a small set of hands. Nothing is solved until it is asked for.

    `mean` solves for the position alone, and keeps no values. The first look-up of a `value` solves for every state
    that the racer can reach, and keeps them all. `work` is what either costs, in hands.

    A value is the mean turns after the next one in which the racer acts. With `within`, it is instead the chance of
    needing more than so many turns, that one included. `level` sets how finely the race is solved. With `any_stash`,
    smaller stashes than the racer's can be looked up too. With `choosing`, that question is solved in place of the
    candidate's, so the racer may leave its route.
    """

    position: RacePosition
    candidate: CandidatePlan
    level: float = COARSE
    within: int | None = None
    any_stash: bool = False
    choosing: RaceQuestion | None = None

    def __post_init__(self) -> None:
        position, (tiles, builds) = self.position, self.candidate
        self.pieces = _as_builds(pieces_of(position.racer))
        self.planned = self.pieces | builds
        self.question = self.choosing or position.race.question(position, tiles, sorted(builds))
        first = self.question.key(0, NO_CARDS, NO_BUILDS) if self.any_stash else self.question.first_key()
        self.schedule = Schedule(self.question, [first])
        self.solver = Solver(self.schedule, position.racer.hand.counts, self.level, _SWEEP_TOLERANCE)
        self.work = self.solver.states + _LAYER_WORK * len(self.schedule)
        self._found_layers: dict[tuple[Counts, Stage, Built], dict[LayerKey, int]] = {}
        self._found_values: dict[tuple[LayerKey, Counts, int | PointInTurn], float] = {}

    def _solve(self, solve: Callable[[], T], is_finite: Callable[[T], bool]) -> T:
        """Anyone with an income gets there, so an endless time is blamed on the set of hands, which is enlarged."""
        racer = self.position.racer
        while self.solver.level < _FINEST_LEVEL and racer.production:
            with suppress(TooSlowError):
                if is_finite(solved := solve()):
                    return solved
            self.solver = Solver(self.schedule, racer.hand.counts, self.solver.level + 1, _SWEEP_TOLERANCE)
        return solve()

    def mean(self) -> float:
        """The mean own turns from the position."""
        first, seat = self.question.first_key(), self.position.racer.seat
        return self._solve(lambda: self.solver.means([first], seat)[0], math.isfinite)

    def check_memory(self) -> None:
        """Raise a `LimitError` if the values are too many to keep."""
        self.solver.check_memory(_BYTES_PER_HAND, stores=1 if self.within is None else self.within)

    @unlocked_property
    def _values(self) -> dict[int, Array]:
        """For each layer's number, a row per hand. The columns are the rolls to come, and then each `PointInTurn`."""
        if self.within is None:
            return self._solve(self._means, lambda means: all(layer[0, 0] < MAX_TURNS for layer in means.values()))
        self.check_memory()
        return dict(policy.risks(self.solver, self.within))

    def _means(self) -> dict[int, Array]:
        self.check_memory()
        means: dict[int, Array] = {}

        def read(solved: Solved) -> None:
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                ending = solved.ending(lane)
                after_failure = self.solver.own_turn(number, solved.store, failed=True)
                columns = [*solved.waiting(lane).T[: self.position.racer.players], ending - 1, ending, after_failure]
                means[number] = np.array(columns, np.float32).T

        self.solver.backwards(read)
        return means

    def _layers_of(self, state: RaceState) -> dict[LayerKey, int]:
        """As `RaceQuestion.keys_at`. There are none where this table does not reach."""
        _, stash, at, pieces, _ = state
        if (stash, at, pieces) not in self._found_layers:
            built = pieces - self.pieces
            can_build = pieces >= self.pieces and built in self.question.positions.racers
            keys = self.question.keys_at(at, stash, built) if can_build else {}
            self._found_layers[stash, at, pieces] = {key: keys[key] for key in keys if key in self.schedule.numbers}
        return self._found_layers[stash, at, pieces]

    def covers(self, state: RaceState) -> bool:
        return bool(self._layers_of(state))

    def value(self, state: RaceState) -> float:
        keys = self._layers_of(state)
        if FINISH in keys and state.rolls is PointInTurn.ENDED:
            return float(self.within in (None, 1))  # the stash would have covered the rest
        return min([self._look_up(key, state.hand, state.rolls) for key in keys], default=math.inf)

    def routes_ahead(self, state: RaceState) -> list[Tiles]:
        """The tiles after a state's own, on each route that the best play keeps open. The likeliest comes first."""
        tiles, keys = self.candidate.tiles, self._layers_of(state)
        if self.choosing and keys:
            key = min(keys, key=lambda key: self._look_up(key, state.hand, state.rolls))
            return [route[1:] for route in self.question.open_routes(key, keys[key])]
        return [tiles[tiles.index(state.at) + 1 :] if state.at in tiles else ()]

    def value_by_building(self, state: RaceState, rates: Counts) -> float:
        """As `value`, but the state first builds and stashes at once whatever it lacks of this table's start."""
        if state.rolls not in _IN_OWN_TURN or self.covers(state):
            return self.value(state)
        missing = self.pieces - state.pieces
        built = state._replace(pieces=state.pieces | missing)
        cost = cost_of(*sorted(build.piece for build in missing)) if missing else NO_CARDS
        if not self.covers(built):
            built = built._replace(stash=tuple(map(max, state.stash, self.position.racer.stash.counts)))
            cost = tuple(map(add, cost, map(sub, built.stash, state.stash)))
        hands = _hands_after_paying(state.hand, cost, rates) if self.covers(built) else []
        return min((self.value(built._replace(hand=hand)) for hand in hands), default=math.inf)

    def _look_up(self, key: LayerKey, hand: Counts, rolls: int | PointInTurn) -> float:
        if key is FINISH:
            return 0.0
        if (value := self._found_values.get((key, hand, rolls))) is None:
            values = self._values[self.schedule.numbers[key]]
            if (row := self.solver.hands(key).find(hand)) is None:
                value = self._value_of_unsolved(key, hand, rolls)
            else:
                column = rolls if isinstance(rolls, int) else self.position.racer.players + rolls.value
                value = float(values[row, column]) if values[row, column] < MAX_TURNS else math.inf
            self._found_values[key, hand, rolls] = value
        return value

    def _value_of_unsolved(self, key: LayerKey, hand: Counts, rolls: int | PointInTurn) -> float:
        """A huge hand would lose too much by dropping cards, so it is followed through the rolls to its turn."""
        racer, size = self.position.racer, sum(hand)
        if size >= HUGE_HAND and rolls is PointInTurn.ENDED and self.within is None:
            return 1 + self._look_up(key, hand, racer.players)
        if size >= HUGE_HAND and isinstance(rolls, int) and rolls:
            after = {
                total: tuple(map(add, hand, cards)) for total, cards in self.schedule.layer(key).economy.production
            }
            after[7] = _cut_to(hand, size - building.discards(size, racer.rules.hand_limit))
            return add_up(chance(roll) * self._look_up(key, after.get(roll, hand), rolls - 1) for roll in range(2, 13))
        best = math.inf
        for stand_in in self._stand_ins(key, hand, rolls):
            if not (best := min(best, self._look_up(*stand_in, rolls))):
                break  # it finishes in this turn
        return best

    def _stand_ins(self, key: LayerKey, hand: Counts, rolls: int | PointInTurn) -> list[tuple[LayerKey, Counts]]:
        """For a hand too rare to have been solved: the layers and smaller hands that it is at least as good as.

        They come from dropping a card, and in one's own turn from making a payment or a trade.
        """
        layer = self.schedule.layer(key)
        piles = sorted(range(len(hand)), key=hand.__getitem__, reverse=True)
        huge = sum(hand) >= HUGE_HAND
        dropped_from = piles[:1] if huge else piles[:3]
        stand_ins = [(key, _changed(hand, pile, -1)) for pile in dropped_from if hand[pile]]
        if rolls not in _IN_OWN_TURN:
            return stand_ins
        payable = [payment for payment in layer.payments if payment.chance == 1 and all(map(ge, hand, payment.cost))]
        after_paying = [(payment.to, tuple(map(sub, hand, payment.cost))) for payment in payable]
        if huge and payable and payable[0] in layer.payments[: layer.advancing]:
            return after_paying[:2]
        stand_ins += after_paying
        largest = piles[0]
        rate = layer.economy.rates[largest]
        if hand[largest] >= rate:
            paid = _changed(hand, largest, -rate)
            advances = layer.payments[: layer.advancing]
            lacking = [pile for pile in piles[1:] if any(payment.cost[pile] > hand[pile] for payment in advances)]
            if huge and lacking:
                return [(key, _changed(paid, lacking[0], 1))]
            stand_ins += [(key, _changed(paid, pile, 1)) for pile in piles[1:] if not huge]
        return stand_ins[::-1]  # dropping a card is the least likely to finish


@lru_cache(maxsize=4096)
def _hands_after_paying(hand: Counts, cost: Counts, rates: Counts) -> list[Counts]:
    """What can be left of a hand that pays a cost, and buys from the bank just what it lacks. Empty if it cannot."""
    balance = list(map(sub, hand, cost))
    lacking = -sum(cards for cards in balance if cards < 0)
    plentiful = [resource for resource in RESOURCE_NUMBERS if balance[resource] >= rates[resource]]
    hands = [
        tuple(max(0, balance[resource]) - rates[resource] * sold.count(resource) for resource in RESOURCE_NUMBERS)
        for sold in combinations_with_replacement(plentiful, lacking)
    ]
    return [left for left in hands if min(left) >= 0]


def _changed(hand: Counts, pile: int, by: int) -> Counts:
    return (*hand[:pile], hand[pile] + by, *hand[pile + 1 :])


def _cut_to(hand: Counts, size: int) -> Counts:
    """The hand without some cards of its largest piles."""
    while sum(hand) > size:
        hand = _changed(hand, hand.index(max(hand)), -1)
    return hand


@dataclass
class CandidateValues:
    """Keeps a `ValueTable` for each of a few candidates, and values a state by the best of them.

    Without `building`, only routes are candidates. `level`, `within` and `any_stash` are passed to each table.
    """

    level: float = COARSE
    building: bool = True
    within: int | None = None
    any_stash: bool = False
    is_thorough: bool = False  # or else a shared table is kept for as long as it has the likeliest candidate

    def __post_init__(self) -> None:
        self.tables: list[ValueTable] = []
        self._rates = tuple(NO_EARNINGS.rates)  # the racer's, at the last refresh
        self._weighed: RaceState | None = None  # the state whose builds have been weighed since then
        self._has_huge_hand = False  # since then
        self._without_forks: list[Built] = []  # the pieces of plans that have one route, or too many to solve

    def solvable(self, position: RacePosition) -> RacePosition:
        """The position, with only a part of a huge hand, or of what a build leaves of one."""
        hand = position.racer.hand.counts
        if sum(hand) < HUGE_HAND and not self._has_huge_hand:
            return position
        return position._replace(racer=position.racer.replace(hand=Cards.of(_cut_to(hand, _SOLVED_PART))))

    def value(self, state: RaceState) -> float:
        """The lowest value in any table; infinite if none covers the state, or one that it can build at once."""
        return min([table.value_by_building(state, self._rates) for table in self.tables], default=math.inf)

    def covers(self, state: RaceState) -> bool:
        return any(table.covers(state) for table in self.tables)

    def _ranked(self, state: RaceState) -> dict[ValueTable, float]:
        """Each table's value for the state, the best first. In a tie, that is one which needs no build at once."""
        values = {table: table.value_by_building(state, self._rates) for table in self.tables}
        return dict(sorted(values.items(), key=lambda entry: (entry[1], not entry[0].covers(state))))

    def best(self, state: RaceState) -> ValueTable:
        """The table that gives the state its value."""
        return next(iter(self._ranked(state)))

    def drop_outdated(self, position: RacePosition) -> bool:
        """Drop the tables that the game has left behind, and tell whether an opponent took a site that one needed."""
        state = state_of(position)
        rivals = pieces_of(position.racer)._replace(roads=(), settlements=(), cities=())

        def blocked(table: ValueTable) -> bool:
            return any(
                rivals.crowding(place) if piece == "settle" else place in rivals.taken
                for piece, place in table.planned - state.pieces
            )

        covering = [table for table in self.tables if table.covers(state._replace(pieces=state.pieces | table.pieces))]
        self.tables = [table for table in covering if not blocked(table)]
        return len(self.tables) < len(covering)

    def refresh(
        self, position: RacePosition, count: int, also: Iterable[CandidatePlan] = (), work: float = _USUAL_WORK
    ) -> None:
        """Solve the `count` likeliest candidates and those in `also`, as far as `work` allows.

        Whatever the work, some table has the route that is best with no builds.
        """
        self.drop_outdated(position)
        self._rates = tuple(position.racer.rates.values())
        self._weighed, self._has_huge_hand = None, False
        likely, plain = _likely(ranked_candidates(position, _ROUTES, self.building), count)
        if not self.is_thorough and not course_book_at(position).has_routes and self._has(position, likely[0]):
            likely = []
        self._solve_within(position, [*also, *_shared(position, likely)], work)
        if not self._has(position, plain):
            self.add(position, plain, self.level)

    def weigh_builds(self, position: RacePosition, count: int, work: float = _USUAL_WORK, free: bool = False) -> None:
        """After a `refresh`, solve the race from after each build that the hand can pay for, with bank trades or none.

        The quick estimate can be turns out about a building, so it only thins out a rich hand's dozens. What to build
        after each is left to its own `count` likeliest candidates. With `free`, the next road costs nothing.
        """
        state = state_of(position)
        if not self.building or state.rolls or state == self._weighed:
            return
        self._weighed, self._has_huge_hand = state, sum(state.hand) >= HUGE_HAND
        if self._has_huge_hand and self.value(state) == 0:
            return  # it finishes in this turn with no build
        if self._has_huge_hand and position.race.uses_stash(position.racer.rules):
            self._sketch_builds(position, count, work * _SKETCH_SHARE, free)
        else:
            self._solve_after_builds(position, count, work, free, _MOST_BUILDS_IN_A_TURN)

    def keep_forks(self, position: RacePosition, count: int, work: float, afresh: bool = False) -> None:
        """Solve up to `count` of the best plans again, for a racer who chooses the route as the cards come.

        A plan that has been tried so is left as it is, unless `afresh`.
        """
        state = state_of(position)
        fixed = {table: value for table, value in self._ranked(state).items() if not table.choosing}
        least = min(fixed.values(), default=0)
        if not least:
            return  # it finishes in this turn
        if self._has_huge_hand:
            work /= 2  # its sketches have taken most of the time that there is
        solved = [table.planned for table in self.tables if table.choosing and table.covers(state)]
        opened: dict[tuple[Built, Built], Built] = {}  # by the pieces and the builds of a plan, its buildings
        for table, value in fixed.items():
            start = position if state.pieces >= table.pieces else table.position
            plan = CandidatePlan(table.candidate.tiles, table.candidate.builds - state.pieces)
            pieces = state_of(start).pieces
            planned = pieces | plan.builds
            buildings = frozenset(build for build in planned if build.piece != "road")
            # Choosing saves about as much under one plan as under another, unless their incomes differ.
            most_behind = _CLOSE_CALL / 2 if buildings in opened.values() else _MOST_SAVED_BY_CHOOSING
            if len(opened) == count or (pieces, plan.builds) in opened or value >= least + most_behind:
                continue
            opened[pieces, plan.builds] = buildings
            if not afresh and (planned in self._without_forks or any(map(planned.issubset, solved))):
                continue
            start = self.solvable(start)
            with suppress(LimitError):
                if question := start.race.choosing_question(start, plan.tiles, sorted(plan.builds), work):
                    self.tables.append(ValueTable(start, plan, _CHOOSING_LEVEL, self.within, choosing=question))
                    continue
            self._without_forks.append(planned)

    def _solve_with_builds_put_off(self, position: RacePosition, work: float) -> None:
        """Where building at once beats the other plans, the same builds in a later turn may be better still."""
        state = state_of(position)
        if self.value(state) < min(table.value(state) for table in self.tables) - _WORTH_A_TABLE:
            best = self.best(state)
            plans = [best.candidate._replace(builds=pieces - state.pieces) for pieces in (best.planned, best.pieces)]
            self._solve_within(position, plans, work)

    def _solve_with_best_plans_builds(self, state: RaceState, work: float) -> None:
        """A build that comes close may go well with those of the best plan, though no estimate pairs them."""
        ranked = self._ranked(state)
        best, least = next(iter(ranked.items()))
        for table, value in ranked.items():
            plan = CandidatePlan(table.candidate.tiles, best.planned - table.pieces)
            if value < least + _CLOSE_CALL and table.pieces > state.pieces and not self._has(table.position, plan):
                with suppress(RuleError):  # they exclude each other
                    self._solve_within(table.position, [plan], work)
                return

    def _solve_after_builds(self, before: RacePosition, count: int, work: float, free: bool, depth: int) -> None:
        """The likeliest plans after each build, and after up to `depth` builds where they look good."""
        afforded = list(self._after_each_build(before, free))
        wanted: dict[tuple[Built, CandidatePlan], RacePosition] = {}
        for steps in afforded:
            after = steps[-1]
            likely, plain = _likely(ranked_candidates(after, _ROUTES, building=count > 0), count)
            for candidate in [*_shared(after, likely), plain]:
                start = _earliest_start(steps, candidate)
                wanted.setdefault((state_of(start).pieces, candidate), start)
        for (_, candidate), start in sorted(wanted.items(), key=lambda entry: -len(entry[0][1].builds)):
            self._solve_within(start, [candidate], work if candidate.builds else math.inf)
        if afforded and count:
            self._look_past_best_build(before, afforded, count, work, depth)
        self._solve_with_builds_put_off(before, work)
        if count and depth == _MOST_BUILDS_IN_A_TURN:
            self._solve_with_best_plans_builds(state_of(before), work)

    def _look_past_best_build(
        self, before: RacePosition, afforded: list[list[RacePosition]], count: int, work: float, depth: int
    ) -> None:
        """If it is a close call or better, its route is sought among all, and more builds may follow."""
        state = state_of(before)

        def value_after(steps: list[RacePosition]) -> float:
            built = state_of(steps[-1])
            return min(self.value(built), self.value(built._replace(pieces=state.pieces)))

        best_steps = min(afforded, key=value_after)
        best = best_steps[-1]
        can_search = self.within is None and self.best(state).work * _ROUTE_SEARCH_TABLES <= work
        if can_search and value_after(best_steps) < self.value(state) + _CLOSE_CALL:
            with suppress(LimitError):
                fastest = CandidatePlan(best.race.fastest_route(best), NO_BUILDS)
                self._solve_within(_earliest_start(best_steps, fastest), [fastest], math.inf)
        if depth > 1 and self.value(state_of(best)) < self.value(state) + _CLOSE_CALL:
            self._solve_after_builds(best, count, work, False, depth - 1)

    def _sketch_builds(self, position: RacePosition, count: int, work: float, free: bool) -> None:
        """As `_solve_after_builds`, for the likeliest builds, and by sketches: races that begin with stashing at once.

        That leaves few layers to solve. It can be 0.2 turn out, where a card had better been traded.
        """
        state, best = state_of(position), position
        unstashed: dict[ValueTable, RacePosition] = {}
        to_follow: list[RacePosition] = []
        for _ in range(_SKETCH_ROUNDS if count else 1):
            for after, plain in _likeliest_builds(self._after_each_build(best, free and best is position)):
                known = len(self.tables)
                self._solve_within(_after_stashing(after, plain.tiles), [plain], math.inf)
                unstashed |= dict.fromkeys(self.tables[known:], after)
                to_follow.append(after)
            # A part of the best builds ties with the whole and goes first, since other builds may suit it better.
            to_follow.sort(key=lambda after: (self.value(state_of(after)), len(state_of(after).pieces)))
            if not to_follow:
                break
            best = to_follow.pop(0)
            value = self.value(state_of(best))
            is_all_but_over = self.within is None and value < _WORTH_A_TABLE
            if is_all_but_over or value >= self.value(state) + _CLOSE_CALL:
                break
            self._solve_within(best, _likely(ranked_candidates(best, _ROUTES), count)[0], work)
        for table in nsmallest(_SKETCHES_SOLVED, unstashed, key=lambda one: one.value_by_building(state, self._rates)):
            self._solve_within(unstashed[table], [table.candidate], math.inf)

    def _after_each_build(self, position: RacePosition, free: bool) -> Iterator[list[RacePosition]]:
        """For each build that can be paid for: this position, and that after each of its pieces.

        Of the ways to trade for it, those are taken that leave the best hands for the plans so far.
        """
        racer, state = position.racer, state_of(position)
        for builds in next_builds(position):
            paid_for = [piece for piece, _ in builds]
            if free and paid_for[0] == "road":
                del paid_for[0]
            cost = cost_of(*paid_for) if paid_for else NO_CARDS
            hands = _hands_after_paying(state.hand, cost, tuple(racer.rates.values()))
            for hand in sorted(hands, key=lambda hand: self.value(state._replace(hand=hand)))[:_WAYS_TO_TRADE]:
                _, *racers = accumulate(builds, with_build, initial=racer.replace(hand=Cards.of(hand)))
                yield [position, *(position._replace(racer=later) for later in racers)]

    def _solve_within(self, position: RacePosition, candidates: Iterable[CandidatePlan], work: float) -> None:
        # The largest go first, since a table also serves every candidate with a part of its builds.
        for candidate in sorted(candidates, key=lambda candidate: -len(candidate.builds)):
            if not self._has(position, candidate):
                with suppress(LimitError):
                    work = self.add(position, candidate, self.level, work)

    def add(self, position: RacePosition, candidate: CandidatePlan, level: float, work: float = math.inf) -> float:
        """Add a table, unless it takes more than `work`, and give the work that is left. May raise `LimitError`."""
        table = ValueTable(self.solvable(position), candidate, level, self.within, self.any_stash)
        table.check_memory()
        if table.work > work:
            return work
        self.tables.append(table)
        return work - table.work

    def _has(self, position: RacePosition, candidate: CandidatePlan) -> bool:
        """Whether a table allows these builds from this position, on a route that ends with this one."""
        state = state_of(position)
        return any(
            not table.choosing
            and table.candidate.builds >= candidate.builds
            and table.candidate.tiles[-len(candidate.tiles) :] == candidate.tiles
            and table.covers(state)
            for table in self.tables
        )


def _likely(ranked: list[tuple[float, CandidatePlan]], count: int) -> tuple[list[CandidatePlan], CandidatePlan]:
    """The candidates worth solving, and the best one with no builds."""
    plain_turns, plain_route = min((turns, candidate.tiles) for turns, candidate in ranked if not candidate.builds)
    cutoff = min(plain_turns, ranked[0][0] + _MOST_BEHIND) + _ESTIMATE_ERROR
    return [candidate for turns, candidate in ranked if turns < cutoff][:count], CandidatePlan(plain_route, NO_BUILDS)


def _shared(position: RacePosition, likely: list[CandidatePlan]) -> list[CandidatePlan]:
    """On a fixed course the candidates differ only in their builds, so they can share one table."""
    if not likely or course_book_at(position).has_routes:
        return likely
    builds = likely[0].builds
    for candidate in likely[1:]:
        if len(builds | candidate.builds) <= _MOST_SHARED_BUILDS:
            builds |= candidate.builds
    return [CandidatePlan((), builds)]


def _earliest_start(steps: list[RacePosition], candidate: CandidatePlan) -> RacePosition:
    """The first of some positions, each with one more piece, that is as good for a candidate as the last.

    Most roads do nothing for it, and one table from before them serves for all.
    """
    last = steps[-1]
    builds = sorted(candidate.builds)
    for earlier in steps[:-1]:
        if earlier.racer.settlements == last.racer.settlements:
            with suppress(RuleError, LimitError):  # without the later roads, a build is out of reach or a bill too long
                without, having = (one.race.question(one, candidate.tiles, builds) for one in (earlier, last))
                if without.cards == having.cards:
                    return earlier
    return last


def _likeliest_builds(afforded: Iterable[list[RacePosition]]) -> list[tuple[RacePosition, CandidatePlan]]:
    """The positions after a few of the builds, each with its best route."""
    buildings, roads = [], []
    for steps in afforded:
        before, after = steps[0].racer, steps[-1].racer
        turns, plain = ranked_candidates(steps[-1], _ROUTES, building=False)[0]
        if (after.settlements, after.cities) != (before.settlements, before.cities):
            buildings.append((turns, steps[-1], plain))
        elif _earliest_start(steps, plain) is steps[-1]:  # or else the last road does nothing
            roads.append((turns, steps[-1], plain))
    likeliest = [
        *nsmallest(_SKETCHED_BUILDINGS, buildings, key=itemgetter(0)),
        *nsmallest(_SKETCHED_ROADS, roads, key=itemgetter(0)),
    ]
    return [(position, plain) for _, position, plain in likeliest]


def _after_stashing(position: RacePosition, tiles: Tiles) -> RacePosition:
    """The position once every card that a route needs has gone from the hand to the stash."""
    racer = position.racer
    moved = tuple(map(min, racer.hand.counts, unpaid(position, tiles)))
    hand, stash = Cards.of(map(sub, racer.hand.counts, moved)), Cards.of(map(add, racer.stash.counts, moved))
    return position._replace(racer=racer.replace(hand=hand, stash=stash))
