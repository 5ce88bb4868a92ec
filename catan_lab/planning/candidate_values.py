"""A racer's prospects as a game goes on: the best of a few solved candidate plans."""

import math
from collections.abc import Iterable
from contextlib import suppress

from catan_lab.errors import LimitError
from catan_lab.island.places import Tiles
from catan_lab.planning.candidates import CandidatePlan, course_book_at, ranked_candidates
from catan_lab.planning.value_table import RaceState, ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.rules.builds import NO_BUILDS
from catan_lab.rules.racer import pieces_of
from catan_lab.solver.levels import COARSE

# All set by trial.
_ROUTES = 4  # that the quick estimate ranks
_MOST_SHARED_BUILDS = 4  # in a table that several candidates share
_MOST_BEHIND = 2  # turns by which a candidate may trail the best one and still be solved
_ESTIMATE_ERROR = 0.4  # turns by which the quick estimate may be wrong about a candidate
_USUAL_WORK = 12e6  # hands that one refresh may solve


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

    def value(self, state: RaceState) -> float:
        """The lowest value in any table; infinite if none covers the state."""
        return min([table.value(state) for table in self.tables], default=math.inf)

    def covers(self, state: RaceState) -> bool:
        return any(table.covers(state) for table in self.tables)

    def best(self, state: RaceState) -> ValueTable:
        """The table that gives the state its value."""
        return min((table for table in self.tables if table.covers(state)), key=lambda table: table.value(state))

    def drop_outdated(self, position: RacePosition) -> bool:
        """Drop the tables that the game has left behind, and tell whether an opponent took a site that one needed."""
        state = state_of(position)
        rivals = pieces_of(position.racer)._replace(roads=(), settlements=(), cities=())

        def blocked(table: ValueTable) -> bool:
            return any(
                rivals.crowding(place) if piece == "settle" else place in rivals.taken
                for piece, place in table.candidate.builds - state.pieces
            )

        covering = [table for table in self.tables if table.covers(state)]
        self.tables = [table for table in covering if not blocked(table)]
        return len(self.tables) < len(covering)

    def refresh(
        self, position: RacePosition, count: int, also: Iterable[CandidatePlan] = (), work: float = _USUAL_WORK
    ) -> None:
        """Solve the `count` likeliest candidates and those in `also`, as far as `work` allows.

        Whatever the work, some table has the route that is best with no builds.
        """
        self.drop_outdated(position)
        likely, plain_route = self._likely(position, count)
        # The largest go first, since a table also serves every candidate with a part of its builds.
        for candidate in sorted([*also, *likely], key=lambda candidate: -len(candidate.builds)):
            if not self._has(candidate):
                with suppress(LimitError):
                    table = self._new_table(position, candidate)
                    if table.work <= work:
                        self.tables.append(table)
                        work -= table.work
        plain = CandidatePlan(plain_route, NO_BUILDS)
        if not self._has(plain):
            self.tables.append(self._new_table(position, plain))

    def add_finer(self, position: RacePosition, candidate: CandidatePlan, level: float) -> None:
        """Solve one more candidate over a larger set of hands, whatever the work. Raises `LimitError` if it cannot."""
        self.tables.append(ValueTable(position, candidate, level, self.within, self.any_stash))

    def _likely(self, position: RacePosition, count: int) -> tuple[list[CandidatePlan], Tiles]:
        """The candidates worth solving, and the route that is best with no builds."""
        ranked = ranked_candidates(position, _ROUTES, self.building)
        best_turns = ranked[0][0]
        plain_turns, plain_route = min((turns, candidate.tiles) for turns, candidate in ranked if not candidate.builds)
        cutoff = min(plain_turns, best_turns + _MOST_BEHIND) + _ESTIMATE_ERROR
        likely = [candidate for turns, candidate in ranked if turns < cutoff][:count]
        if course_book_at(position).has_routes:
            return likely, plain_route
        if self._has(likely[0]):
            return [], plain_route
        # On a fixed course the candidates differ only in their builds, so they can share one table.
        builds = likely[0].builds
        for candidate in likely[1:]:
            if len(builds | candidate.builds) <= _MOST_SHARED_BUILDS:
                builds |= candidate.builds
        return [CandidatePlan((), builds)], plain_route

    def _new_table(self, position: RacePosition, candidate: CandidatePlan) -> ValueTable:
        return ValueTable(position, candidate, self.level, self.within, self.any_stash)

    def _has(self, candidate: CandidatePlan) -> bool:
        """Whether a table allows these builds, on a route that ends with this one."""
        return any(
            table.candidate.builds >= candidate.builds
            and table.candidate.tiles[-len(candidate.tiles) :] == candidate.tiles
            for table in self.tables
        )
