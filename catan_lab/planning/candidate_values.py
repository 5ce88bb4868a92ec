"""A racer's prospects as a game goes on: the best of a few solved candidate plans."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate

from catan_lab.board.racer import NO_BUILDS, Built, pieces_of, with_build
from catan_lab.board.resources import NO_CARDS, Cards
from catan_lab.errors import LimitError, RuleError
from catan_lab.forecast.estimate import NO_EARNINGS, cost_of
from catan_lab.forecast.solver.levels import COARSE
from catan_lab.planning.candidates import (
    CandidatePlan,
    course_book_at,
    hands_after_paying,
    next_builds,
    ranked_candidates,
)
from catan_lab.planning.value_table import RaceState, ValueTable, state_of
from catan_lab.races import RacePosition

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
