"""The best plan for a racer: what to build, and in the Rally which way to go.

A build is never forced, so allowing more cannot hurt. Where every possible build fits into one question, its answer is
therefore the best of all. Elsewhere there are two searches, which both solve their candidates coarsely.

- If the race can screen many sets of builds closely, those are solved from the best down.
- Otherwise the search takes the best set so far, and adds each of the few builds that the quick estimate likes most.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Real
from operator import ge
from typing import TYPE_CHECKING

from catan_lab import _progress
from catan_lab._checks import check_type
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board.building import PIECES, Pieces
from catan_lab.board.places import Tiles
from catan_lab.board.racer import MAX_BUILDS, NO_BUILDS, Build, Built, Positions, Racer
from catan_lab.board.resources import NO_CARDS
from catan_lab.errors import LimitError, OverLimitError, ReadError, quote
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast
from catan_lab.races import race_named
from catan_lab.races.race import RacePosition, ScreenedPlan
from catan_lab.strategy.candidates import CandidatePlan, ranked_candidates
from catan_lab.strategy.values import ValueTable, state_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


WORK = 36_000_000  # hands solved, for a budget of 1. Counting work, not time, gives the same answer on any machine.
MAX_BUDGET = 1000

# A wider search misses fewer good plans, and takes longer. `benchmarks/advice.py` and `benchmarks/rally_plans.py` show
# how far its plans fall short of an exhaustive search's.
_FIRST_CANDIDATES = 14  # tried from the start, for a budget of 1
_FAVOURITES = 2  # of those, tried early whatever their size
_ROAD_CANDIDATES = 2  # with roads alone, tried before all others
_EXTENSIONS = 5  # build options tried on top of each set
_SETS_EXTENDED = 8  # for a budget of 1
_ROUTES = 5
_FEW_BUILDS = 2  # a set of no more may take the whole budget
_PROMISING = 0.05  # turns; a screened plan that seems to beat the best one by so much may take half of the budget
_SCREEN_ERROR = 0.3  # turns by which a screened plan may seem to trail the best one, and still be solved
_LEAST_GAP = 0.2  # turns; however much the screen flattered the plans so far, it may flatter the next no more
_MOST_SCREENED = 12  # plans solved, for a budget of 1
_REFUSAL_SHARE = 1 / 4  # of the largest question's work, charged for laying out one that proves too large

_PAYS = 0.05  # turns that a build must save to count as paying; less would list builds that hardly matter
_RUNNERS_UP = 5  # that are listed


def read_budget(budget: float) -> float:
    message = f"budget is a multiple of the usual effort, above 0 and up to {MAX_BUDGET}, not {quote(budget)}"
    if not isinstance(budget, Real) or isinstance(budget, bool) or not budget > 0:
        raise ReadError(message)
    if budget > MAX_BUDGET:
        raise OverLimitError(message)
    return float(budget)


def _every_build(racer: Racer) -> Built | None:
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


class _PlanSearch:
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

    def solve(self, candidate: CandidatePlan, *, always: bool = False, promising: bool = False) -> float:
        """A candidate's mean turns. Infinite if the budget does not allow it, unless it is `always` to be solved."""
        if candidate not in self.means:
            try:
                coarse = ValueTable(self.position, candidate) if always else self._within_budget(candidate, promising)
                self.means[candidate] = coarse.mean()
            except LimitError:
                self.cut_short = True
                return math.inf
            self.work_left -= coarse.work
        return self.means[candidate]

    def _within_budget(self, candidate: CandidatePlan, promising: bool) -> ValueTable:
        """Raises `LimitError` if the budget is spent, or the candidate would take too much of it."""
        size = len(candidate.builds), sum(build.piece != "road" for build in candidate.builds)
        few_builds = len(candidate.builds) <= _FEW_BUILDS
        # Such plans may fit on a cheaper route. Others seldom do, and laying them out takes time.
        refused = (
            self._too_large[candidate.tiles] if few_builds or promising else set().union(*self._too_large.values())
        )
        larger_than_a_refused_one = any(size != other and all(map(ge, size, other)) for other in refused)
        if self.work_left <= 0 or larger_than_a_refused_one:
            raise LimitError
        coarse = ValueTable(self.position, candidate)
        whole = self.budget * WORK
        if coarse.work > (whole if few_builds else whole / 2 if promising else self.most_work_each):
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
            promising = bool(gaps) and plan.turns + min(gaps) + _PROMISING < min(self.means.values())
            if math.isfinite(mean := self.solve(CandidatePlan(plan.tiles, plan.builds), promising=promising)):
                gaps.append(mean - plan.turns)
            yield

    def _extend_the_best(self, routes: Iterable[Tiles]) -> Iterator[None]:
        """Solve one plan at each step."""
        candidates = self._first_candidates(routes)
        queue: list[tuple[float, int, CandidatePlan]] = []  # by mean, and then in the order of solving
        mean_to_beat = math.inf  # that of the set which the candidates extend
        for _ in range(1 + math.ceil(_SETS_EXTENDED * self.budget)):
            for candidate in candidates:
                if candidate not in self.means and self.solve(candidate) < mean_to_beat - TOLERANCE:
                    heapq.heappush(queue, (self.means[candidate], len(self.means), candidate))
                yield
            if not queue or self.work_left <= 0:
                break
            mean_to_beat, _, best = heapq.heappop(queue)
            candidates = self._extensions(best)

    def ranking(self) -> list[CandidatePlan]:
        """The best first. A larger set must earn its further builds."""
        return sorted(self.means, key=lambda candidate: self.means[candidate] + TOLERANCE * len(candidate.builds))


def _pieces_needed(racer: Racer, builds: Built) -> dict[Build, Built]:
    """For each build, the fewest others that must come before it."""
    sets = sorted(Positions(racer, sorted(builds)).racers, key=lambda built: (len(built), sorted(built)))
    return {build: next(built for built in sets if build in built) - {build} for build in builds}


def exact_forecast(position: RacePosition, candidate: CandidatePlan) -> RaceForecast:
    """The solo forecast of a candidate, at the usual tolerance."""
    return position.race.forecast(position, candidate.tiles, candidate.builds)


class Plan(ShowsPicture):
    """What to build, and in the Rally which way to go. `best_plan` returns one.

    Each build is made at its best moment, which may be never: `forecast.advice` says when.

    Attributes
    ----------
    builds : tuple of str
        What to allow, written as moves, each after the builds that it needs.
    route : Route or None
        The car's route in the Rally, at its prices before the builds. The map shows those after them.
    forecast, baseline : RaceForecast
        The solo forecasts with these builds, and with none.
    saved : float
        The own turns between the means of those two.
    proven : bool
        Whether no plan is better. That is known only if every possible build could be solved at once.
    budget_spent : bool
        Whether the budget cut the search short.
    table : pandas.DataFrame
        How late in the race each build is still worth starting.
    runners_up : pandas.DataFrame
        The next best plans that were tried.

    Examples
    --------
    >>> plan = cl.best_plan(me, "regatta", "S2", tolls_paid=16, budget=0.1)
    >>> plan.forecast.mean() <= plan.baseline.mean()
    True
    """

    def __init__(self, search: _PlanSearch, plain: CandidatePlan, best: CandidatePlan, proven: bool) -> None:
        position = self._position = search.position
        self._search = search
        self.forecast = self.baseline = exact_forecast(position, plain)
        if best != plain and (building := exact_forecast(position, best)).mean() < self.baseline.mean() - TOLERANCE / 2:
            self.forecast = building
        else:
            best = plain
        self._candidate = best
        self._needs = _pieces_needed(position.racer, best.builds)
        self._order = sorted(best.builds, key=lambda build: (len(self._needs[build]), build))
        self.builds = tuple(map(str, self._order))
        self.route = position.race.priced_route(position.racer, best.tiles)
        self.saved = self.baseline.mean() - self.forecast.mean() if best != plain else 0.0
        self.proven = proven
        self.budget_spent = search.cut_short and not proven

    @property
    def runners_up(self) -> pd.DataFrame:
        """The next best plans that were tried: `builds`, a Rally's `route`, and about how many turns `behind`."""
        from catan_lab._tables import RoundedFrame

        means = self._search.means
        best_mean = min(means.values(), default=math.inf)
        rows = []
        for candidate in self._search.ranking():
            if candidate != self._candidate and math.isfinite(means[candidate]):
                builds = ", ".join(map(str, sorted(candidate.builds))) if candidate.builds else "nothing"
                rows.append((builds, " ".join(candidate.tiles), means[candidate] - best_mean))
        table = RoundedFrame(rows[:_RUNNERS_UP], columns=["builds", "route", "behind"])
        return table if self.route else table.drop(columns="route")

    def _savings(self, build: Build) -> list[float]:
        """At each stage of the race, with no cards: the turns that this build adds to those saved by what it needs."""
        position = self._position
        tiles = self._candidate.tiles
        without = ValueTable(position, CandidatePlan(tiles, self._needs[build]), any_stash=True)
        having = ValueTable(position, CandidatePlan(tiles, self._needs[build] | {build}), any_stash=True)
        empty_handed = state_of(position)._replace(hand=NO_CARDS, stash=NO_CARDS, rolls=0)
        savings = []
        for stage in position.race.stages_ahead(position, tiles):
            state = empty_handed._replace(at=stage)
            turns_without = without.value(state)
            savings.append(turns_without - having.value(state) if math.isfinite(turns_without) else 0.0)
        return savings

    @cached_property
    def table(self) -> pd.DataFrame:
        """How late in the race each build is still worth starting, in the column `pays until`.

        That is a tile in the Rally, and a number of tolls in the Regatta: 9 means until nine tolls are paid. A build
        is worth starting if it saves a racer with no cards over 0.05 turn. A road counts for what it leads to.
        `None` means that the build pays only with the cards held now, or little by itself.
        """
        import pandas as pd

        savings = {build: self._savings(build) for build in self._order}
        stages = self._position.race.stages_ahead(self._position, self._candidate.tiles)
        last_stages = []
        for build in self._order:
            served = [other for other in self._order if other == build or build in self._needs[other]]
            paying = [index for other in served for index, turns in enumerate(savings[other]) if turns > _PAYS]
            last_stages.append(stages[max(paying)] if paying else None)
        return pd.DataFrame({"pays until": last_stages}, pd.Index(self.builds, name="build"), dtype=object)

    def plot(self) -> Figure:
        """Draw the builds on the map, with the route or the ring."""
        return figure(self._picture())

    def _picture(self) -> Spec:
        from catan_lab.plotting import results

        return results.plan_map(self, self._position, _status_of(self))

    def __repr__(self) -> str:
        return f"<Plan: {summary_of(self)}>"


def _status_of(plan: Plan) -> str:
    if plan.proven:
        return "proven best"
    return "best found before the budget ran out" if plan.budget_spent else "best found, not proven"


def summary_of(plan: Plan) -> str:
    """A plan in one sentence."""
    if math.isinf(plan.forecast.mean()):
        return f"No plan was found that finishes for certain; {_status_of(plan)}"
    what = ", ".join(plan.builds) or "build nothing"
    if plan.route:
        what += f" on {' '.join(plan.route.tiles)}"
    return f"{what}: {plan.forecast.mean():.2f} own turns, {plan.saved:.2f} saved; {_status_of(plan)}"


def _with_everything(search: _PlanSearch, builds: Built, plain: CandidatePlan) -> CandidatePlan | None:
    """The best of all plans, if the budget allows the question."""
    position = search.position
    try:
        if ValueTable(position, plain._replace(builds=builds)).work > search.most_work_each:
            return None
        return CandidatePlan(position.race.fastest_route(position, builds), builds)
    except LimitError:
        return None


def best_plan(
    racer: Racer,
    variant: str,
    start: str,
    *,
    at: str | None = None,
    lap: int | None = None,
    tolls_paid: int = 0,
    budget: float = 1,
) -> Plan:
    """What should I build, and in the Rally which way should I go?

    Searches for the builds and the route with the least mean time in the solo model. The route is a fixed one.
    To let the car choose its way, give the builds to `rally_time(racer, start, builds=plan.builds)`.

    Parameters
    ----------
    racer : Racer
        The player's pieces and cards.
    variant : str
        "rally" or "regatta".
    start : str
        The car's tile, or the ship's buoy.
    at, lap, tolls_paid : optional
        In the Regatta, the ship's tile and lap, or the tolls already paid, as in `regatta_time`.
    budget : float, default 1
        A multiple of the usual work, above 0 and up to 1000. More work allows more and larger sets of builds.
        Work is counted in hands solved, so the answer is the same on any machine.

    Returns
    -------
    Plan
        The best plan found, with its forecast and the turns that it saves.

    Raises
    ------
    CatanError
        If the variant is no race, `start` or `tolls_paid` does not fit it, or the budget is out of range.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> plan = cl.best_plan(me, "regatta", "S2", tolls_paid=16, budget=0.1)
    >>> plan.builds  # with two tolls to go, it is too late to build
    ()
    """
    check_type("racer", racer, Racer)
    position = race_named(variant).read_position(racer, start, tolls_paid, at, lap)
    search = _PlanSearch(position, read_budget(budget))
    plain = CandidatePlan(position.race.fastest_route(position), NO_BUILDS)
    already_finished = len(plain.tiles) == 1
    if already_finished or search.solve(plain, always=True) == 1:
        return Plan(search, plain, plain, proven=True)
    search.run([plain.tiles] if plain.tiles else [])
    best = next(iter(search.ranking()), plain)
    builds = _every_build(racer)
    if builds is None or (everything := _with_everything(search, builds, plain)) is None:
        return Plan(search, plain, best, proven=False)
    if exact_forecast(position, everything).mean() < exact_forecast(position, best).mean() - TOLERANCE:
        best = everything
    return Plan(search, plain, best, proven=True)
