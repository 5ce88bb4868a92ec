"""The best plan for a racer: what to build, and in the Rally which way to go."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

from catan_lab.checks import check_type
from catan_lab.display import ShowsPicture
from catan_lab.errors import LimitError
from catan_lab.forecast.times import RaceForecast
from catan_lab.island.resources import NO_CARDS
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.planning.plan_search import PlanSearch, every_build, pieces_needed, read_budget
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition, race_named
from catan_lab.rules.builds import NO_BUILDS, Build, Built
from catan_lab.rules.racer import Racer
from catan_lab.solver.iteration import TOLERANCE

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

PAYS = 0.05  # turns that a build must save to count as paying
_RUNNERS_UP = 5


def exactly(position: RacePosition, candidate: CandidatePlan) -> RaceForecast:
    return position.race.forecast(position, candidate.tiles, candidate.builds)


class Plan(ShowsPicture):
    """What `best_plan` returns. Each of its builds is made at the best moment, which may be never."""

    def __init__(self, search: PlanSearch, plain: CandidatePlan, best: CandidatePlan, proven: bool) -> None:
        self._position, self._search = (position := search.position), search
        self.baseline = exactly(position, plain)
        self.forecast = self.baseline if best == plain else exactly(position, best)
        if not self.forecast.mean() < self.baseline.mean() - TOLERANCE / 2:
            best, self.forecast = plain, self.baseline
        self._candidate, self._needs = best, pieces_needed(position.racer, best.builds)
        self._order = sorted(best.builds, key=lambda build: (len(self._needs[build]), build))
        self.builds = tuple(map(str, self._order))
        self.route = position.race.priced_route(position.racer, best.tiles)
        self.saved = self.baseline.mean() - self.forecast.mean() if best != plain else 0.0
        self.proven = proven
        self.budget_spent = search.cut_short and not proven

    @property
    def runners_up(self) -> pd.DataFrame:
        """The next best plans that were tried, and about how many turns they are behind."""
        import pandas as pd

        means = self._search.means
        others = [
            candidate
            for candidate in self._search.ranking()
            if candidate != self._candidate and math.isfinite(means[candidate])
        ]
        best = min([means.get(self._candidate, math.inf), *means.values()])
        rows = [
            (
                ", ".join(map(str, sorted(candidate.builds))) or "nothing",
                " ".join(candidate.tiles),
                means[candidate] - best,
            )
            for candidate in others[:_RUNNERS_UP]
        ]
        return pd.DataFrame(rows, columns=["builds", "route", "behind"]).drop(columns=[] if self.route else ["route"])

    def _savings(self, build: Build) -> list[float]:
        """At each point of the race, with no cards: what this build and its way there save, on their own."""
        position, tiles, before = self._position, self._candidate.tiles, self._needs[build]
        tables = [
            ValueTable(position, CandidatePlan(tiles, builds), anew=True) for builds in (before, before | {build})
        ]
        start = state_of(position)._replace(hand=NO_CARDS, stash=NO_CARDS, rolls=0)
        points = position.race.stages_ahead(position, tiles)
        values = [[table.value(start._replace(at=at)) for table in tables] for at in points]
        return [without - having if math.isfinite(without) else 0.0 for without, having in values]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per build: the last point at which setting out for it with no cards still saves time.

        That is a tile in the Rally, and a number of tolls paid in the Regatta. A road counts for what it leads to.
        """
        import pandas as pd

        own = {build: self._savings(build) for build in self._order}
        rows, stages = [], self._position.race.stages_ahead(self._position, self._candidate.tiles)
        for build in self._order:
            served = [own[other] for other in self._order if other == build or build in self._needs[other]]
            last = max((at for saved in served for at, turns in enumerate(saved) if turns > PAYS), default=None)
            rows.append(None if last is None else stages[last])
        return pd.DataFrame({"pays until": rows}, pd.Index(self.builds, name="build"), dtype=object)

    def plot(self) -> Figure:
        """The builds on the map, with the route or the ring."""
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
        way = f" on {' '.join(self.route.tiles)}" if self.route else ""
        what = f"{', '.join(self.builds) or 'build nothing'}{way}"
        if math.isinf(self.forecast.mean()):
            return f"No plan was found that finishes for certain; {self._status()}"
        return f"{what}: {self.forecast.mean():.2f} own turns, {self.saved:.2f} saved; {self._status()}"

    def __repr__(self) -> str:
        return f"<Plan: {self._summary()}>"


def _with_everything(search: PlanSearch, builds: Built, plain: CandidatePlan) -> CandidatePlan | None:
    """The best of all plans, if the budget allows the question."""
    position = search.position
    try:
        if ValueTable(position, plain._replace(builds=builds)).work > search.largest:
            return None
        tiles = position.race.fastest_route(position, builds)
    except LimitError:
        return None
    return CandidatePlan(tiles, builds)


def best_plan(racer: Racer, variant: str, start: str, *, tolls_paid: int = 0, budget: float = 1) -> Plan:
    """The builds, and in the Rally the route, with the least mean time that a search finds.

    `start` is the car's tile or the ship's buoy. `budget` multiplies the work that the search may do.
    """
    check_type("racer", racer, Racer)
    position = race_named(variant).read_position(racer, start, tolls_paid)
    search = PlanSearch(position, read_budget(budget))
    plain = CandidatePlan(position.race.fastest_route(position), NO_BUILDS)
    if len(plain.tiles) == 1 or search.solve(plain, free=True) == 1:
        return Plan(search, plain, plain, proven=True)
    search.run([plain.tiles] * bool(plain.tiles))
    best = next(iter(search.ranking()), plain)
    builds = every_build(racer)
    if builds is None or (everything := _with_everything(search, builds, plain)) is None:
        return Plan(search, plain, best, proven=False)
    if exactly(position, everything).mean() < exactly(position, best).mean() - TOLERANCE:
        best = everything
    return Plan(search, plain, best, proven=True)


def summary_of(plan: Plan) -> str:
    """A plan in one sentence."""
    return plan._summary()
