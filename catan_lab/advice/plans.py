"""The best plan for a racer: what to build, and in the Rally which way to go."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

from catan_lab._checks import check_type
from catan_lab._display import ShowsPicture
from catan_lab.board.racer import NO_BUILDS, Build, Built, Racer
from catan_lab.board.resources import NO_CARDS
from catan_lab.errors import LimitError
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.planning.coarse_solve import CoarseSolve
from catan_lab.planning.plan_search import PlanSearch, every_build, pieces_needed, read_budget
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races.race import RacePosition, race_named

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

PAYS = 0.05  # turns that a build must save to count as paying; set by trial
_RUNNERS_UP = 5  # that are listed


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
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> plan = cl.best_plan(me, "regatta", "S2", tolls_paid=16, budget=0.1)
    >>> plan.forecast.mean() <= plan.baseline.mean()
    True
    """

    def __init__(self, search: PlanSearch, plain: CandidatePlan, best: CandidatePlan, proven: bool) -> None:
        position = search.position
        self._position = position
        self._search = search
        self.baseline = exact_forecast(position, plain)
        self.forecast = self.baseline if best == plain else exact_forecast(position, best)
        clearly_better = self.forecast.mean() < self.baseline.mean() - TOLERANCE / 2
        if not clearly_better:
            best = plain
            self.forecast = self.baseline
        self._candidate = best
        self._needs = pieces_needed(position.racer, best.builds)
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
            paying = [index for other in served for index, turns in enumerate(savings[other]) if turns > PAYS]
            last_stages.append(stages[max(paying)] if paying else None)
        return pd.DataFrame({"pays until": last_stages}, pd.Index(self.builds, name="build"), dtype=object)

    def plot(self) -> Figure:
        """Draw the builds on the map, with the route or the ring.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
        >>> plan = cl.best_plan(me, "regatta", "S2", tolls_paid=16, budget=0.1)
        >>> figure = plan.plot()
        """
        from catan_lab.advice import pictures
        from catan_lab.figures import spec

        return spec.figure(pictures.plan_map(self))

    def _repr_svg_(self) -> str:
        from catan_lab.advice import pictures
        from catan_lab.figures import svg

        return svg.render(pictures.plan_map(self))

    def _status(self) -> str:
        if self.proven:
            return "proven best"
        return "best found before the budget ran out" if self.budget_spent else "best found, not proven"

    def _summary(self) -> str:
        what = ", ".join(self.builds) if self.builds else "build nothing"
        if self.route:
            what += f" on {' '.join(self.route.tiles)}"
        if math.isinf(self.forecast.mean()):
            return f"No plan was found that finishes for certain; {self._status()}"
        return f"{what}: {self.forecast.mean():.2f} own turns, {self.saved:.2f} saved; {self._status()}"

    def __repr__(self) -> str:
        return f"<Plan: {self._summary()}>"


def _with_everything(search: PlanSearch, builds: Built, plain: CandidatePlan) -> CandidatePlan | None:
    """The best of all plans, if the budget allows the question."""
    position = search.position
    try:
        if CoarseSolve(position, plain._replace(builds=builds)).work > search.most_work_each:
            return None
        tiles = position.race.fastest_route(position, builds)
    except LimitError:
        return None
    return CandidatePlan(tiles, builds)


def best_plan(racer: Racer, variant: str, start: str, *, tolls_paid: int = 0, budget: float = 1) -> Plan:
    """What should I build, and in the Rally which way should I go?

    Searches for the builds and the route with the least mean time in the solo model.

    Parameters
    ----------
    racer : Racer
        The player's pieces and cards.
    variant : str
        "rally" or "regatta".
    start : str
        The car's tile, or the ship's buoy.
    tolls_paid : int, default 0
        In the Regatta, the tolls already paid.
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
    position = race_named(variant).read_position(racer, start, tolls_paid)
    search = PlanSearch(position, read_budget(budget))
    plain = CandidatePlan(position.race.fastest_route(position), NO_BUILDS)
    already_finished = len(plain.tiles) == 1
    if already_finished or search.solve(plain, always=True) == 1:
        return Plan(search, plain, plain, proven=True)
    search.run([plain.tiles] if plain.tiles else [])
    best = next(iter(search.ranking()), plain)
    builds = every_build(racer)
    if builds is None or (everything := _with_everything(search, builds, plain)) is None:
        return Plan(search, plain, best, proven=False)
    if exact_forecast(position, everything).mean() < exact_forecast(position, best).mean() - TOLERANCE:
        best = everything
    return Plan(search, plain, best, proven=True)


def summary_of(plan: Plan) -> str:
    """A plan in one sentence."""
    return plan._summary()
