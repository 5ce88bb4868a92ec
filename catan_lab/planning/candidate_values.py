"""A racer's prospects through a game: the best of a few solved ideas."""

import math
from collections.abc import Iterable
from contextlib import suppress

from catan_lab.errors import LimitError
from catan_lab.planning.candidates import CandidatePlan, course_book_at, ranked_candidates
from catan_lab.planning.value_table import RaceState, ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.rules.racer import pieces_of
from catan_lab.solver.iteration import COARSE

_MOST_BUILDS = 4  # in one sheet
_DOUBT = 0.4  # turns by which the quick estimate may misjudge an idea


class CandidateValues:
    def __init__(
        self, level: float = COARSE, building: bool = True, within: int | None = None, anew: bool = False
    ) -> None:
        self.level, self.building, self.within, self.anew = level, building, within, anew
        self.tables: list[ValueTable] = []

    def value(self, state: RaceState) -> float:
        return min([table.value(state) for table in self.tables], default=math.inf)

    def covers(self, state: RaceState) -> bool:
        return any(table.covers(state) for table in self.tables)

    def best(self, state: RaceState) -> ValueTable:
        return min((table for table in self.tables if table.covers(state)), key=lambda table: table.value(state))

    def weed(self, position: RacePosition) -> bool:
        """Drop the sheets that the game has left behind, and tell whether an opponent spoilt one."""
        state, pieces = state_of(position), pieces_of(position.racer)
        rivals = pieces._replace(roads=(), settlements=(), cities=())

        def spoilt(table: ValueTable) -> bool:
            return any(
                rivals.crowding(place) if piece == "settle" else place in rivals.taken
                for piece, place in table.candidate.builds - state.pieces
            )

        reached = [table for table in self.tables if table.covers(state)]
        self.tables = [table for table in reached if not spoilt(table)]
        return len(self.tables) < len(reached)

    def refresh(
        self, position: RacePosition, count: int, also: Iterable[CandidatePlan] = (), work: float = 12e6
    ) -> None:
        """Make sure that the `count` likeliest ideas are solved, and any others given, as far as `work` allows."""
        self.weed(position)
        ranked = ranked_candidates(position, 4, self.building)
        plain, best = min((turns, candidate.tiles) for turns, candidate in ranked if not candidate.builds)
        likely = [candidate for turns, candidate in ranked if turns < min(plain, ranked[0][0] + 2) + _DOUBT][:count]
        if not course_book_at(position).has_routes:  # on one course builds add up, so they share a table
            builds = likely[0].builds
            for candidate in likely[1:]:
                builds |= candidate.builds if len(builds | candidate.builds) <= _MOST_BUILDS else builds
            likely = [] if self._has(likely[0]) else [CandidatePlan((), builds)]
        for candidate in sorted([*also, *likely], key=lambda candidate: -len(candidate.builds)):
            if not self._has(candidate):
                with suppress(LimitError):
                    table = ValueTable(position, candidate, self.level, self.within, self.anew)
                    if table.work <= work:
                        self.tables.append(table)
                        work -= table.work
        if not any(table.candidate.tiles[-len(best) :] == best for table in self.tables):
            self.tables.append(
                ValueTable(position, CandidatePlan(best, frozenset()), self.level, self.within, self.anew)
            )

    def _has(self, candidate: CandidatePlan) -> bool:
        return any(
            table.candidate.builds >= candidate.builds
            and table.candidate.tiles[-len(candidate.tiles) :] == candidate.tiles
            for table in self.tables
        )
