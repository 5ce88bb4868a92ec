"""Coarse solves of candidate plans, and from them the value of any hand or move."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property
from itertools import accumulate
from operator import add, ge, sub
from typing import NamedTuple

import numpy as np

from catan_lab._checks import not_none
from catan_lab.board import building
from catan_lab.board.building import Pieces
from catan_lab.board.racer import NO_BUILDS, Build, Built, pieces_of, with_build
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards, Counts
from catan_lab.engine.moves import Move, Selections
from catan_lab.errors import LimitError, RuleError
from catan_lab.forecast.estimate import NO_EARNINGS, cost_of
from catan_lab.forecast.kernels import Array
from catan_lab.forecast.solver import policy
from catan_lab.forecast.solver.layers import FINISH, LayerKey, Schedule, Stage
from catan_lab.forecast.solver.levels import COARSE
from catan_lab.forecast.solver.solver import Solver
from catan_lab.forecast.solver.sweeps import MAX_TURNS, TooSlowError
from catan_lab.races import RacePosition
from catan_lab.strategy.candidates import (
    CandidatePlan,
    course_book_at,
    hands_after_paying,
    next_builds,
    ranked_candidates,
)

# ----------------------------------------------------------------------------
# One candidate plan, laid out for the solver over a small set of hands.

# All set by trial.
_FINEST_LEVEL = 3  # to which a solve is refined if its set of hands proves too small
_LAYER_WORK = 600  # what a layer costs beyond its hands, in hands
_SWEEP_TOLERANCE = 0.03


class CoarseSolve:
    """Nothing is solved until it is asked for. `work` is what that costs, in hands.

    With `any_stash`, the layers of smaller stashes than the racer's are there too.
    """

    def __init__(
        self, position: RacePosition, candidate: CandidatePlan, level: float = COARSE, any_stash: bool = False
    ) -> None:
        self.position = position
        self.candidate = candidate
        self.question = position.race.question(position, candidate.tiles, sorted(candidate.builds))
        first_stash = NO_CARDS if any_stash else position.racer.stash.counts
        self.schedule = Schedule(self.question, [self.question.key(0, first_stash, NO_BUILDS)])
        self.solver = self._solver(level)
        self.work = self.solver.states + _LAYER_WORK * len(self.schedule)

    def _solver(self, level: float) -> Solver:
        return Solver(self.schedule, self.position.racer.hand.counts, level, _SWEEP_TOLERANCE)

    def may_lack_hands(self) -> bool:
        """Whether endless values are to be blamed on the set of hands. Anyone with an income gets there."""
        return self.solver.level < _FINEST_LEVEL and bool(self.position.racer.production)

    def refine(self) -> None:
        self.solver = self._solver(self.solver.level + 1)

    def mean(self) -> float:
        """The mean own turns from the position."""
        while self.may_lack_hands():
            with suppress(TooSlowError):
                if math.isfinite(mean := self._mean()):
                    return mean
            self.refine()
        return self._mean()

    def _mean(self) -> float:
        return self.solver.means([self.question.first_key()], self.position.racer.seat)[0]


# ----------------------------------------------------------------------------
# A solved race that keeps its values, so that any hand at any later point can be looked up.

_HUGE_HAND = 14  # from this many cards on, fewer stand-ins are tried for a hand that was not solved; set by trial

# The memory that a table is allowed for each hand of each layer.
_BYTES_PER_HAND = 32


class Moment(Enum):
    """A moment that no number of rolls describes. Its value tells how far its column lies past a whole round's."""

    ENDED = 1  # on ending the turn
    TRIED = 2  # in one's own turn, after the last try has failed


class RaceState(NamedTuple):
    """All that a value depends on."""

    hand: Counts
    stash: Counts
    at: Stage  # the car's tile, or the tolls paid
    pieces: Built
    rolls: int | Moment  # the rolls to come before the racer can act: 0 in its own turn


def as_builds(pieces: Pieces) -> Built:
    """The builds that made these pieces. A city was a settlement first."""
    places = {"road": pieces.roads, "settle": (*pieces.settlements, *pieces.cities), "city": pieces.cities}
    return frozenset(Build(piece, place) for piece, own in places.items() for place in own)


def state_of(position: RacePosition) -> RaceState:
    racer = position.racer
    at = position.race.stage(position)
    return RaceState(racer.hand.counts, racer.stash.counts, at, as_builds(pieces_of(racer)), racer.seat)


class ValueTable(CoarseSolve):
    """The value of every state that a racer can reach under one candidate plan. It is solved at the first look-up.

    A value is the mean turns after the next one in which the racer acts. With `within`, it is instead the chance of
    needing more than so many turns, that one included. `level` sets how finely the race is solved.
    """

    def __init__(
        self,
        position: RacePosition,
        candidate: CandidatePlan,
        level: float = COARSE,
        within: int | None = None,
        any_stash: bool = False,
    ) -> None:
        self.within = within
        super().__init__(position, candidate, level, any_stash)
        self.pieces = as_builds(pieces_of(position.racer))
        self._cached_key = cache(self._find_key)
        self._cached_value = cache(self._find_value)

    def _solver(self, level: float) -> Solver:
        solver = super()._solver(level)
        solver.check_memory(_BYTES_PER_HAND, stores=1 if self.within is None else self.within)
        return solver

    @cached_property
    def _values(self) -> dict[int, Array]:
        """For each layer's number, a row per hand and a column per value of `RaceState.rolls`."""
        if self.within is not None:
            return dict(policy.risks(self.solver, self.within))
        while self.may_lack_hands():
            with suppress(TooSlowError):
                values = dict(self._means())
                if all(of_layer[0, 0] < MAX_TURNS for of_layer in values.values()):
                    return values
            self.refine()
        return dict(self._means())

    def _means(self) -> Iterator[tuple[int, Array]]:
        players = self.position.racer.players
        for solved in self.solver.backwards():
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                ending = solved.ending(lane)
                after_failure = self.solver.own_turn(number, solved.store, failed=True)
                columns = [*solved.waiting(lane).T[:players], ending - 1, ending, after_failure]
                yield number, np.array(columns, np.float32).T

    def _find_key(self, stash: Counts, at: Stage, pieces: Built) -> LayerKey | None:
        """The layer of a state, or None where this table does not reach."""
        built = pieces - self.pieces
        passed = self.question.passed_at(at)
        if passed is None or not pieces >= self.pieces or built not in self.question.positions.racers:
            return None
        key = self.question.key(passed, stash, built)
        return key if key in self.schedule.numbers else None

    def covers(self, state: RaceState) -> bool:
        return self._cached_key(state.stash, state.at, state.pieces) is not None

    def value(self, state: RaceState) -> float:
        key = self._cached_key(state.stash, state.at, state.pieces)
        if key is FINISH and state.rolls == Moment.ENDED:
            return float(self.within in (None, 1))  # the stash would have covered the rest
        return math.inf if key is None else self._cached_value(key, state.hand, state.rolls)

    def value_by_building(self, state: RaceState, rates: Counts) -> float:
        """As `value`, but any pieces that this table starts with and the state lacks are first built at once."""
        missing = self.pieces - state.pieces
        if not missing or state.rolls not in (0, Moment.TRIED):
            return self.value(state)
        hands = hands_after_paying(state.hand, cost_of(*sorted(build.piece for build in missing)), rates)
        built = state._replace(pieces=state.pieces | missing)
        return min((self.value(built._replace(hand=hand)) for hand in hands), default=math.inf)

    def _find_value(self, key: LayerKey, hand: Counts, rolls: int | Moment) -> float:
        if key is FINISH:
            return 0.0
        values = self._values[self.schedule.numbers[key]]
        if (number := self.solver.hands(key).find(hand)) is not None:
            column = self.position.racer.players + rolls.value if isinstance(rolls, Moment) else rolls
            value = float(values[number, column])
            return value if value < MAX_TURNS else math.inf
        return min(self._cached_value(*stand_in, rolls) for stand_in in self._stand_ins(key, hand, rolls))

    def _stand_ins(self, key: LayerKey, hand: Counts, rolls: int | Moment) -> list[tuple[LayerKey, Counts]]:
        """For a hand too rare to have been solved: the layers and smaller hands that it is at least as good as.

        They come from dropping a card, and in one's own turn from making a payment or a trade.
        """
        layer = self.schedule.layer(key)
        piles = sorted(range(len(hand)), key=hand.__getitem__, reverse=True)
        huge = sum(hand) >= _HUGE_HAND
        dropped_from = piles[:1] if huge else piles[:3]
        stand_ins = [(key, _changed(hand, pile, -1)) for pile in dropped_from if hand[pile]]
        if rolls not in (0, Moment.TRIED):
            return stand_ins
        payable = [payment for payment in layer.payments if payment.chance == 1 and all(map(ge, hand, payment.cost))]
        if huge:
            payable = payable[:2]
        stand_ins += [(payment.to, tuple(map(sub, hand, payment.cost))) for payment in payable]
        largest = piles[0]
        rate = layer.economy.rates[largest]
        if hand[largest] >= rate:
            paid = _changed(hand, largest, -rate)
            stand_ins += [(key, _changed(paid, pile, 1)) for pile in piles[1:]]
        return stand_ins


def _changed(hand: Counts, pile: int, by: int) -> Counts:
    return (*hand[:pile], hand[pile] + by, *hand[pile + 1 :])


# ----------------------------------------------------------------------------
# A racer's prospects as a game goes on: the best of a few solved candidate plans.

# All set by trial.
_ROUTES = 4  # that the quick estimate ranks
_MOST_SHARED_BUILDS = 4  # in a table that several candidates share
_MOST_BEHIND = 2  # turns by which a candidate may trail the best one and still be solved
_ESTIMATE_ERROR = 0.4  # turns by which the quick estimate may be wrong about a candidate
_USUAL_WORK = 12e6  # hands that one refresh may solve
_MOST_BUILDS_IN_A_TURN = 3  # that are weighed one on top of another
_WAYS_TO_TRADE = 3  # for one build; the hand that is left decides which candidates are likely
_CLOSE_CALL = 0.3  # turns by which a build may trail the best move, and still be looked into further
_ROUTE_SEARCH_TABLES = 3  # about what it costs to seek a route among all
_WORTH_A_TABLE = 0.05  # the least gain from building at once for which building later is solved too


class CandidateValues:
    """Keeps a `ValueTable` for each of a few candidates, and values a state by the best of them.

    Without `building`, only routes are candidates. `level`, `within` and `any_stash` are passed to each table.
    """

    def __init__(
        self, level: float = COARSE, building: bool = True, within: int | None = None, any_stash: bool = False
    ) -> None:
        self.level = level
        self.building = building
        self.within = within
        self.any_stash = any_stash
        self.tables: list[ValueTable] = []
        self._rates = tuple(NO_EARNINGS.rates)  # the racer's, at the last refresh
        self._weighed: RaceState | None = None  # the state whose builds have been weighed since then

    def value(self, state: RaceState) -> float:
        """The lowest value in any table; infinite if none covers the state, or one that it can build at once."""
        return min([table.value_by_building(state, self._rates) for table in self.tables], default=math.inf)

    def covers(self, state: RaceState) -> bool:
        return any(table.covers(state) for table in self.tables)

    def best(self, state: RaceState) -> ValueTable:
        """The table that gives the state its value."""
        covering_first = sorted(self.tables, key=lambda table: not table.covers(state))
        return min(covering_first, key=lambda table: table.value_by_building(state, self._rates))

    def drop_outdated(self, position: RacePosition) -> bool:
        """Drop the tables that the game has left behind, and tell whether an opponent took a site that one needed."""
        state = state_of(position)
        rivals = pieces_of(position.racer)._replace(roads=(), settlements=(), cities=())

        def blocked(table: ValueTable) -> bool:
            return any(
                rivals.crowding(place) if piece == "settle" else place in rivals.taken
                for piece, place in (table.pieces | table.candidate.builds) - state.pieces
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
        self._weighed = None
        likely, plain = _likely(ranked_candidates(position, _ROUTES, self.building), count)
        if not course_book_at(position).has_routes and self._has(position, likely[0]):
            likely = []
        self._solve_within(position, [*also, *_shared(position, likely)], work)
        if not self._has(position, plain):
            self.tables.append(self._new_table(position, plain))

    def weigh_builds(self, position: RacePosition, count: int, work: float = _USUAL_WORK, free: bool = False) -> None:
        """After a `refresh`, solve the race from after each build that the hand can pay for, with bank trades or none.

        The quick estimate can be turns out about a building, so it must not choose among these. What to build after
        each is left to its own `count` likeliest candidates. With `free`, the next road costs nothing.
        """
        state = state_of(position)
        if not self.building or state.rolls or state == self._weighed:
            return
        self._weighed = state
        if all(table.work > work for table in self.tables):
            count = 0  # no candidate with more builds would fit
        self._solve_after_builds(position, count, work, free, _MOST_BUILDS_IN_A_TURN)
        if self.value(state) < min(table.value(state) for table in self.tables) - _WORTH_A_TABLE:
            # Building at once beats the other plans, but the same builds in a later turn may be better still.
            best = self.best(state)
            tiles, first = best.candidate.tiles, best.pieces - state.pieces
            plans = [CandidatePlan(tiles, first | best.candidate.builds), CandidatePlan(tiles, first)]
            self._solve_within(position, plans, work)

    def _solve_after_builds(self, before: RacePosition, count: int, work: float, free: bool, depth: int) -> None:
        """If the best of the builds is a close call or better, its route is sought among all, and more may follow."""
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
        if not afforded or not count:
            return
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
            hands = hands_after_paying(state.hand, cost, tuple(racer.rates.values()))
            for hand in sorted(hands, key=lambda hand: self.value(state._replace(hand=hand)))[:_WAYS_TO_TRADE]:
                _, *racers = accumulate(builds, with_build, initial=racer.replace(hand=Cards.of(hand)))
                yield [position, *(position._replace(racer=later) for later in racers)]

    def _solve_within(self, position: RacePosition, candidates: Iterable[CandidatePlan], work: float) -> None:
        # The largest go first, since a table also serves every candidate with a part of its builds.
        for candidate in sorted(candidates, key=lambda candidate: -len(candidate.builds)):
            if not self._has(position, candidate):
                with suppress(LimitError):
                    table = self._new_table(position, candidate)
                    if table.work <= work:
                        self.tables.append(table)
                        work -= table.work

    def add_finer(self, position: RacePosition, candidate: CandidatePlan, level: float) -> None:
        """Solve one more candidate over a larger set of hands, whatever the work. Raises `LimitError` if it cannot."""
        self.tables.append(ValueTable(position, candidate, level, self.within, self.any_stash))

    def _new_table(self, position: RacePosition, candidate: CandidatePlan) -> ValueTable:
        return ValueTable(position, candidate, self.level, self.within, self.any_stash)

    def _has(self, position: RacePosition, candidate: CandidatePlan) -> bool:
        """Whether a table allows these builds from this position, on a route that ends with this one."""
        state = state_of(position)
        return any(
            table.candidate.builds >= candidate.builds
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


# ----------------------------------------------------------------------------
# The value of each legal move: how much of the race is left after it. Lower is better.

# Of moves with nearly equal values, the more eager goes first: advancing, then building, stashing, ending the turn,
# a trade, and last an idle road. All set by trial.
_TIE = 5e-4  # turns that one point of eagerness is worth
_EAGERNESS = {"city": 3, "settle": 3, "road": 3, "stash": 2, "end": 1}
_ADVANCING_EAGERNESS, _IDLE_EAGERNESS = 4, -1
_EAGERNESS_PER_STASHED_CARD = 0.01

_MOST_MOVES = 3000  # of one kind that are weighed; set by trial


def with_cards(state: RaceState, gets: Counts, gives: Counts = NO_CARDS) -> RaceState:
    """The state once the hand has got some cards and given others."""
    return state._replace(hand=tuple(map(sub, map(add, state.hand, gets), gives)))


class MoveEvaluator:
    """Values one player's moves at one moment. It reads nothing that the player cannot see."""

    def __init__(
        self, values: CandidateValues, position: RacePosition, *, tries_left: int, free: bool, owing: bool
    ) -> None:
        """`free` says that the next piece costs nothing, and `owing` that a discard is due.

        `tries_left` counts the rolls that the player may still make, this turn, to leave the desert.
        """
        self.values = values
        self.position = position
        self.tries_left = tries_left
        self.free = free
        self.owing = owing
        self.state = state_of(position)
        if self.state.rolls == 0 and tries_left <= 0:
            self.state = self.state._replace(rolls=Moment.TRIED)

    def now(self, state: RaceState | None = None) -> float:
        """The value of the present state, or of the one given. If a discard is due, the best one is made."""
        if state is None:
            state = self.state
        if not self.owing:
            return self.values.value(state)
        owed = building.discards(sum(state.hand), self.position.racer.rules.hand_limit)
        hand = dict(zip(RESOURCES, state.hand, strict=True))
        discards = Selections(hand, owed, lambda lost: Move("", "discard", gives=lost))
        return min(map(self.after, sample_of_moves(discards)))

    def _after_paying(self, cost: Cards) -> RaceState:
        return with_cards(self.state, NO_CARDS, cost.counts)

    def state_after(self, move: Move) -> RaceState:
        """Where a move leads, if its try succeeds and leaving aside what it draws or steals."""
        state = self.state
        match move.kind:
            case "end":
                return state._replace(rolls=Moment.ENDED)
            case "stash":
                return self._after_paying(move.gives)._replace(stash=tuple(map(add, state.stash, move.gives.counts)))
            case "buy":
                return self._after_paying(building.COSTS["buy"])
            case "road" | "settle" | "city":
                paid = state if self.free else self._after_paying(building.COSTS[move.kind])
                built = paid._replace(pieces=state.pieces | {Build(move.kind, not_none(move.place))})
                # A road that no candidate needs is worth as much as throwing its cards away.
                may_be_idle = move.kind == "road" and self.values.building and not self.free
                return paid if may_be_idle and self.values.value(paid) < self.values.value(built) else built
            case self.position.race.advance_kind:
                cost, stage, _ = self.position.race.advance(self.position, move)
                from_stash = tuple(map(min, cost, state.stash))
                paid = with_cards(state, from_stash, cost)
                return paid._replace(stash=tuple(map(sub, state.stash, from_stash)), at=stage)
        return with_cards(state, move.gets.counts, move.gives.counts)

    def after(self, move: Move) -> float:
        """The value after a move, with the risk that every try fails. Infinite if it fits no solved candidate."""
        value = self.values.value(self.state_after(move))
        race = self.position.race
        if move.kind != race.advance_kind:
            return value
        all_fail = (1 - race.advance(self.position, move).chance) ** self.tries_left
        if all_fail == 0:
            return value
        return (1 - all_fail) * value + all_fail * self.values.value(self.state._replace(rolls=Moment.TRIED))

    def ranked(self, moves: Iterable[Move]) -> list[tuple[float, Move]]:
        """The moves with their values, the best first, without those that fit no solved candidate."""
        valued = [(self.after(move), move) for move in moves]
        valued.sort(key=lambda entry: entry[0] - _TIE * self._eagerness(entry[1]))
        return [(value, move) for value, move in valued if math.isfinite(value)]

    def is_idle_road(self, move: Move) -> bool:
        """Whether a move builds a road that no candidate needs."""
        return move.kind == "road" and self.state_after(move).pieces == self.state.pieces

    def _eagerness(self, move: Move) -> float:
        if self.is_idle_road(move):
            return _IDLE_EAGERNESS
        if move.kind == self.position.race.advance_kind:
            return _ADVANCING_EAGERNESS
        if move.kind == "stash":
            return _EAGERNESS["stash"] + _EAGERNESS_PER_STASHED_CARD * sum(move.gives.values())
        return _EAGERNESS.get(move.kind, 0)


def sample_of_moves(moves: Sequence[Move]) -> list[Move]:
    """All the moves, or an even sample where a huge hand has too many."""
    stride = 1 + len(moves) // _MOST_MOVES
    return [moves[index] for index in range(0, len(moves), stride)]
