"""Looking for the best builds, and the best route with them.

A build is never forced, so allowing more cannot hurt. Where every possible build fits into one question, its answer is
therefore the best of all. Elsewhere there are two searches, which both solve their candidates coarsely.

- If the race can screen many sets of builds closely, those are solved from the best down.
- Otherwise the search takes the best set so far, and adds each of the few builds that the quick estimate likes most.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from numbers import Real
from operator import ge

from catan_lab import _progress
from catan_lab.board.building import PIECES, Pieces
from catan_lab.board.places import Tiles
from catan_lab.board.racer import MAX_BUILDS, NO_BUILDS, Build, Built, Positions, Racer
from catan_lab.errors import LimitError, OverLimitError, ReadError, quote
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.coarse_solve import CoarseSolve
from catan_lab.races.race import RacePosition, ScreenedPlan

WORK = 36_000_000  # hands solved, for a budget of 1. Counting work, not time, gives the same answer on any machine.
MAX_BUDGET = 1000

# These, and `WORK`, were set by trial.
_FIRST_CANDIDATES = 14  # tried from the start, for a budget of 1
_FAVOURITES = 2  # of those, tried early whatever their size
_ROAD_CANDIDATES = 2  # with roads alone, tried before all others
_EXTENSIONS = 5  # build options tried on top of each set
_SETS_EXTENDED = 8  # for a budget of 1
_ROUTES = 5
_FEW_BUILDS = 2  # a set of no more may take the whole budget
_SCREEN_ERROR = 0.3  # turns by which a screened plan may seem to trail the best one, and still be solved
_LEAST_GAP = 0.2  # turns; however much the screen flattered the plans so far, it may flatter the next no more
_MOST_SCREENED = 12  # plans solved, for a budget of 1
_REFUSAL_SHARE = 1 / 4  # of the largest question's work, charged for laying out one that proves too large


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
        settlements = [place for place in (*racer.settlements, *placed["settle"]) if place not in placed["city"]]
        pieces = Pieces((*racer.roads, *placed["road"]), settlements, (*racer.cities, *placed["city"]), racer.taken)
        for build in (Build(piece, place) for piece in PIECES for place in pieces.sites(piece)):
            found.add(build)
            if (more := built | {build}) not in seen:
                seen.add(more)
                queue.append(more)
        if len(found) > MAX_BUILDS:
            return None
    return frozenset(found)


class PlanSearch:
    """One search, which keeps the coarse mean of every candidate that it has solved in `means`."""

    def __init__(self, position: RacePosition, budget: float) -> None:
        self.position = position
        self.budget = budget
        self.work_left = budget * WORK
        self.most_work_each = self.work_left * position.race.tuning.largest_plan_share
        self.means: dict[CandidatePlan, float] = {}
        self.cut_short = False
        # By route: the number of builds in each set that proved too large, and of buildings among them.
        self._too_large: defaultdict[Tiles, set[tuple[int, int]]] = defaultdict(set)

    def solve(self, candidate: CandidatePlan, *, always: bool = False) -> float:
        """A candidate's mean turns. Infinite if the budget does not allow it, unless it is `always` to be solved."""
        if candidate not in self.means:
            try:
                coarse = CoarseSolve(self.position, candidate) if always else self._within_budget(candidate)
                self.means[candidate] = coarse.mean()
            except LimitError:
                self.cut_short = True
                return math.inf
            self.work_left -= coarse.work
        return self.means[candidate]

    def _within_budget(self, candidate: CandidatePlan) -> CoarseSolve:
        """Raises `LimitError` if the budget is spent, or the candidate would take too much of it."""
        size = len(candidate.builds), sum(build.piece != "road" for build in candidate.builds)
        few_builds = len(candidate.builds) <= _FEW_BUILDS
        # A few builds may fit on a cheaper route. More seldom do, and laying them out takes time.
        refused = self._too_large[candidate.tiles] if few_builds else set().union(*self._too_large.values())
        larger_than_a_refused_one = any(size != other and all(map(ge, size, other)) for other in refused)
        if self.work_left <= 0 or larger_than_a_refused_one:
            raise LimitError
        coarse = CoarseSolve(self.position, candidate)
        if coarse.work > (self.budget * WORK if few_builds else self.most_work_each):
            self.work_left -= self.most_work_each * _REFUSAL_SHARE
            self._too_large[candidate.tiles].add(size)
            raise LimitError
        return coarse

    def _extensions(self, candidate: CandidatePlan) -> list[CandidatePlan]:
        """With one more build option, which may start from the others' pieces, or stand in for one of them."""
        racers = Positions(self.position.racer, candidate.builds).racers
        with_all_built = self.position._replace(racer=racers[max(racers, key=len)])
        ranked = ranked_candidates(with_all_built, 0, also=[candidate.tiles], wide=True)
        extended = [
            CandidatePlan(more.tiles, candidate.builds | more.builds)
            for _, more in ranked
            if not more.builds <= candidate.builds
        ]
        return [plan for plan in extended if len(plan.builds) <= MAX_BUILDS][:_EXTENSIONS]

    def _first_candidates(self, routes: Iterable[Tiles]) -> list[CandidatePlan]:
        """Small questions go first, so that large ones cannot use up the budget. Roads alone are the smallest."""
        estimated = ranked_candidates(self.position, _ROUTES, also=routes, wide=True)
        ranked = [candidate for _, candidate in estimated if candidate.builds]
        roads_alone = [candidate for candidate in ranked if all(build.piece == "road" for build in candidate.builds)]
        likely = ranked[: math.ceil(_FIRST_CANDIDATES * math.sqrt(self.budget))]
        others = sorted(likely[_FAVOURITES:], key=lambda candidate: len(candidate.builds))
        return roads_alone[:_ROAD_CANDIDATES] + likely[:_FAVOURITES] + others

    def run(self, routes: Iterable[Tiles]) -> None:
        """Search until the budget or the candidates run out. `routes` are tried beside the likely ones."""
        screened = self.position.race.screen_plans(self.position, self.budget)
        steps = self._solve_screened(screened) if screened else self._extend_the_best(routes)
        with _progress.bar("planning", 100, delay=_progress.PATIENCE, bar_format="{l_bar}{bar}| {elapsed}") as bar:
            for _ in steps:
                bar.update(min(100, int(100 - 100 * self.work_left / self.budget / WORK)) - bar.n)

    def _solve_screened(self, screened: list[ScreenedPlan]) -> Iterator[None]:
        """Solve one plan at each step. The best with few builds is first, so that larger ones cannot crowd it out."""
        with_few_builds = [plan for plan in screened if len(plan.builds) <= _FEW_BUILDS]
        gaps: list[float] = []  # between each solved mean and its estimate
        for plan in dict.fromkeys(with_few_builds[:1] + screened):
            hoped_for = plan.turns + min([_LEAST_GAP, *gaps]) - _SCREEN_ERROR * math.sqrt(self.budget)
            if gaps and (hoped_for > min(self.means.values()) or len(gaps) >= _MOST_SCREENED * self.budget):
                return
            if math.isfinite(mean := self.solve(CandidatePlan(plan.tiles, plan.builds))):
                gaps.append(mean - plan.turns)
            yield

    def _extend_the_best(self, routes: Iterable[Tiles]) -> Iterator[None]:
        """Solve one plan at each step."""
        candidates = self._first_candidates(routes)
        queue: list[tuple[float, int, CandidatePlan]] = []
        order = count()  # breaks ties in the queue
        mean_to_beat = math.inf  # that of the set which the candidates extend
        for _ in range(1 + math.ceil(_SETS_EXTENDED * self.budget)):
            for candidate in candidates:
                if candidate not in self.means and self.solve(candidate) < mean_to_beat - TOLERANCE:
                    heapq.heappush(queue, (self.means[candidate], next(order), candidate))
                yield
            if not queue or self.work_left <= 0:
                break
            mean_to_beat, _, best = heapq.heappop(queue)
            candidates = self._extensions(best)

    def ranking(self) -> list[CandidatePlan]:
        """The best first. A larger set must earn its further builds."""
        return sorted(self.means, key=lambda candidate: self.means[candidate] + TOLERANCE * len(candidate.builds))


def pieces_needed(racer: Racer, builds: Built) -> dict[Build, Built]:
    """For each build, the fewest others that must come before it."""
    sets = sorted(Positions(racer, sorted(builds)).racers, key=lambda built: (len(built), sorted(built)))
    return {build: next(built for built in sets if build in built) - {build} for build in builds}
