"""Looking for the best builds, and the best route with them.

A build is never forced, so allowing more cannot hurt. Where every possible build fits into one question, its answer is
therefore the best of all. Elsewhere the search is best-first: it takes the best set so far, and solves it coarsely with
each of the few further projects that the quick estimate likes most.
"""

import heapq
import math
from collections.abc import Iterable
from itertools import count
from numbers import Real
from operator import ge

from catan_lab import progress
from catan_lab.errors import LimitError, OverLimitError, ReadError, quote
from catan_lab.island.places import Tiles
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.rules.builds import MAX_BUILDS, NO_BUILDS, Build, Built, Positions
from catan_lab.rules.placing import Pieces
from catan_lab.rules.racer import Racer
from catan_lab.rules.supply import PIECES
from catan_lab.solver.iteration import TOLERANCE

WORK = 36_000_000  # hands solved, for a budget of 1. Counting work, not time, gives the same answer on any machine.
_FIRST, _LATER = 14, 5  # projects tried from the start, and on top of each set
_SETS = 8  # sets built upon, for a budget of 1
_ROUTES, _ROADS = 5, 2
MAX_BUDGET = 1000


def read_budget(budget: float) -> float:
    message = f"budget is a multiple of the usual effort, above 0 and up to {MAX_BUDGET}, not {quote(budget)}"
    if not isinstance(budget, Real) or isinstance(budget, bool) or not budget > 0:
        raise ReadError(message)
    if budget > MAX_BUDGET:
        raise OverLimitError(message)
    return float(budget)


def every_build(racer: Racer) -> Built | None:
    """All that could ever be built, in any order; None if that is more than one question takes."""
    found: set[Build] = set()
    queue, seen = [NO_BUILDS], {NO_BUILDS}
    for built in queue:
        placed = {piece: [place for kind, place in built if kind == piece] for piece in PIECES}
        towns = [place for place in (*racer.settlements, *placed["settle"]) if place not in placed["city"]]
        pieces = Pieces((*racer.roads, *placed["road"]), towns, (*racer.cities, *placed["city"]), racer.taken)
        for build in (Build(piece, place) for piece in PIECES for place in pieces.sites(piece)):
            found.add(build)
            if (more := built | {build}) not in seen:
                seen.add(more)
                queue.append(more)
        if len(found) > MAX_BUILDS:
            return None
    return frozenset(found)


class PlanSearch:
    def __init__(self, position: RacePosition, budget: float) -> None:
        self.position, self.budget = position, budget
        self.left = budget * WORK
        self.largest = self.left * position.race.tuning.largest_plan_share
        self.means: dict[CandidatePlan, float] = {}
        self.cut_short = False
        self._too_large: set[tuple[int, int]] = set()  # by the number of builds, and of buildings among them

    def solve(self, candidate: CandidatePlan, free: bool = False) -> float:
        """Infinite for an idea that the budget does not allow."""
        size = len(candidate.builds), sum(build.piece != "road" for build in candidate.builds)
        hopeless = any(size != other and all(map(ge, size, other)) for other in self._too_large)
        if candidate not in self.means:
            try:
                table = ValueTable(self.position, candidate) if free or (self.left > 0 and not hopeless) else None
                if table is None or (not free and table.work > self.largest):
                    if table:
                        self.left -= self.largest / 4  # laying it out was work too
                        self._too_large.add(size)
                    raise LimitError
                self.means[candidate] = 1 + table.value(state_of(self.position))
                self.left -= table.work
            except LimitError:
                self.cut_short = True
                return math.inf
        return self.means[candidate]

    def _further(self, candidate: CandidatePlan) -> list[CandidatePlan]:
        """With one more project, which may start from the others' pieces, or stand in for one of them."""
        positions = Positions(self.position.racer, candidate.builds)
        grown = self.position._replace(racer=positions.racers[max(positions.racers, key=len)])
        ranked = ranked_candidates(grown, 0, also=[candidate.tiles], wide=True)
        found = [
            CandidatePlan(more.tiles, candidate.builds | more.builds)
            for _, more in ranked
            if not more.builds <= candidate.builds
        ]
        return [one for one in found if len(one.builds) <= MAX_BUILDS][:_LATER]

    def run(self, routes: Iterable[Tiles]) -> None:
        ranked = [
            candidate
            for _, candidate in ranked_candidates(self.position, _ROUTES, also=routes, wide=True)
            if candidate.builds
        ]
        queue: list[tuple[float, int, CandidatePlan]] = []
        order, parent = count(), math.inf
        # Small questions go first, so that large ones cannot use up the budget. Roads alone are the smallest.
        roads = [candidate for candidate in ranked if all(build.piece == "road" for build in candidate.builds)][:_ROADS]
        likely = ranked[: math.ceil(_FIRST * math.sqrt(self.budget))]
        candidates = roads + likely[:2] + sorted(likely[2:], key=lambda candidate: len(candidate.builds))
        with progress.bar("planning", 100, delay=progress.PATIENCE, bar_format="{l_bar}{bar}| {elapsed}") as bar:
            for _ in range(1 + math.ceil(_SETS * self.budget)):
                for candidate in candidates:
                    if candidate not in self.means and self.solve(candidate) < parent - TOLERANCE:
                        heapq.heappush(queue, (self.means[candidate], next(order), candidate))
                    bar.update(min(100, int(100 - 100 * self.left / self.budget / WORK)) - bar.n)
                if not queue or self.left <= 0:
                    break
                parent, _, best = heapq.heappop(queue)
                candidates = self._further(best)

    def ranking(self) -> list[CandidatePlan]:
        """The best first. A larger set must earn its further builds."""
        return sorted(self.means, key=lambda candidate: self.means[candidate] + TOLERANCE * len(candidate.builds))


def pieces_needed(racer: Racer, builds: Built) -> dict[Build, Built]:
    """For each build, the fewest others that must come before it."""
    sets = sorted(Positions(racer, sorted(builds)).racers, key=lambda built: (len(built), sorted(built)))
    return {build: next(built for built in sets if build in built) - {build} for build in builds}
