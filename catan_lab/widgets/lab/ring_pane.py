"""The view of a ship's laps."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from catan_lab.advice import pictures
from catan_lab.checks import check_int
from catan_lab.errors import RuleError
from catan_lab.estimate import build_options
from catan_lab.figures import charts
from catan_lab.figures.style import INK, SERIES, Spec, lines
from catan_lab.forecast.distribution import Distribution, without_solver
from catan_lab.forecast.pictures import distribution_panels
from catan_lab.island.places import CORNERS, SEA, clockwise
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.races.regatta.forecast import mean_waits, regatta_time
from catan_lab.races.regatta.pictures import ring_map
from catan_lab.races.regatta.race import REGATTA
from catan_lab.races.regatta.ring import Ring, ring_of
from catan_lab.rules.builds import NO_BUILDS, read_builds
from catan_lab.rules.racer import Racer, pieces_of
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen, turns
from catan_lab.widgets.lab.route_pane import planned

_REACH = 3  # roads to a settlement
_MOST_LAPS = 3  # in the chart


class _Race(NamedTuple):
    laps: list[Distribution]
    waits: dict[str, float]


def _mean(racer: Racer, buoy: str, tolls: int, builds: tuple[str, ...]) -> float:
    return regatta_time(racer, buoy, tolls_paid=tolls, builds=builds).mean()


def _race(racer: Racer, buoy: str, tolls: int) -> _Race:
    race = regatta_time(racer, buoy, tolls_paid=tolls)
    return _Race(list(map(without_solver, race.laps[:_MOST_LAPS])), mean_waits(race.graph()))


def _savings(racer: Racer, buoy: str, builds: tuple[str, ...]) -> list[tuple[int, float]]:
    position = RacePosition(racer, REGATTA, buoy)
    plain, built = (
        ValueTable(position, CandidatePlan((), allowed)) for allowed in (NO_BUILDS, frozenset(read_builds(builds)))
    )
    states = [state_of(position)._replace(at=tolls) for tolls in range(ring_of(racer.board, racer.rules).race_length)]
    saved = [plain.value(state) - built.value(state) for state in states]
    return [(tolls, max(0.0, one)) for tolls, one in enumerate(saved) if math.isfinite(one)]


class RingPane(Pane):
    title = "Regatta"

    def __init__(self, desk: LabState) -> None:
        super().__init__(desk)
        self._buoy, self._tolls, self.corner, self.planning = "S2", 0, "", False

    @property
    def ring(self) -> Ring:
        return ring_of(self.racer.board, self.racer.rules)

    @property
    def start(self) -> str:
        return self._buoy if self._buoy in self.ring.buoys else clockwise(self._buoy, -1)

    @property
    def last(self) -> int:
        return self.ring.race_length - 1

    @property
    def tolls(self) -> int:
        return min(self._tolls, self.last)

    def _projects(self) -> dict[str, tuple[str, ...]]:
        pieces = pieces_of(self.racer)
        ways = build_options.approaches(pieces, _REACH).items() if pieces.left("settle") else ()
        towns = {
            at: (*(f"road {side}" for side in roads), f"settle {at}") for at, roads in ways if not pieces.crowding(at)
        }
        return towns | {at: (f"city {at}",) for at in pieces.sites("city")}

    @property
    def builds(self) -> tuple[str, ...]:
        return self._projects().get(self.corner, ())

    def do_click(self, place: str) -> None:
        if place in SEA:
            self._buoy = self.ring.read_buoy(place)
        elif place in self._projects():
            self.corner = "" if place == self.corner else place
        else:
            why = pieces_of(self.racer).obstacle("city" if place in self.racer.settlements else "settle", place, True)
            raise RuleError(why or f"{place} is more than {_REACH} new roads away")
        self.planning = False

    def do_tolls(self, tolls: Any) -> None:
        self._tolls, self.planning = check_int("the tolls paid", tolls, 0, self.last), False

    def do_plan(self) -> None:
        self.planning = not self.planning

    def _saving(self, mean: float | None) -> tuple[m.Html, Spec | None]:
        if not self.builds:
            return m.note("Click a lit corner to see what a city or a settlement would save."), None
        with_them = self.desk.ask(_mean, self.racer, self.start, self.tolls, self.builds)
        saved = None if mean is None or with_them is None else max(0.0, mean - with_them) if mean < math.inf else 0.0
        points = self.desk.ask(_savings, self.racer, self.start, self.builds) or []
        top = max([0.1, *(one for _, one in points)])
        traces = [lines([points], SERIES[2], 2.5), lines([[(self.tolls, 0), (self.tolls, top)]], INK, 1, "dot")]
        panel = charts.Panel("tolls paid", "turns saved", traces, x={"range": [-0.3, self.last + 0.3]})
        roads = {1: "", 2: ", with its road,"}.get(len(self.builds), f", with its {len(self.builds) - 1} roads,")
        what = f"A {'city' if self.builds[0].startswith('city') else 'settlement'} on {self.corner}"
        told = f"{what}{roads} saves {turns(saved)} turns from here."
        return m.tag("p", told, class_="answer"), charts.chart("", [panel], (m.CHART[0], 50))

    def screen(self) -> Screen:
        racer, start, tolls, ask = self.racer, self.start, self.tolls, self.desk.ask
        mean = ask(_mean, racer, start, tolls, ())
        told, curve = self._saving(mean)
        race = ask(_race, racer, start, tolls)
        plan = ask(planned, racer, REGATTA.name, start, tolls) if self.planning else None
        means = {buoy: ask(_mean, racer, buoy, 0, ()) for buoy in self.ring.buoys}
        ranked = list(means) if None in means.values() else sorted(means, key=lambda buoy: means[buoy] or 0)
        ship = self.ring.race_from(start)[tolls].here
        island = plan.island if plan else ring_map(racer, ship, race.waits if race else None, m.SCALE)
        if not plan:
            pictures.add_builds(island, read_builds(self.builds))
        if self.planning:
            told, curve = m.tag("p", plan.summary if plan else "Searching builds …", class_="answer"), None
        laps = race.laps if race else []
        panel = distribution_panels({lap.name: lap for lap in laps})[0]
        panel.y_title = "chance"
        keys = [
            part
            for at, lap in enumerate(laps)
            for part in (" ", m.swatch(SERIES[at]), f"{lap.name.lower()}: {turns(lap.mean())}")
        ]
        starts = (
            m.button(m.join([m.tag("b", buoy), f" {turns(means[buoy])}"]), "click", buoy, pressed=buoy == start)
            for buoy in ranked
        )
        side = m.join(
            [
                m.tag(
                    "div",
                    *starts,
                    m.button("best plan", "plan", pressed=self.planning),
                    class_="starts",
                    role="group",
                    aria_label="starts, by mean turns",
                ),
                m.row(m.field(f"{tolls} tolls paid", tolls, "tolls", type="range", min=0, max=self.last)),
                m.tag("p", m.tag("b", f"{turns(mean)} turns to go."), *keys, class_="total"),
                m.picture(charts.chart("", [panel], (m.CHART[0], 70 if curve else 150), legend=False)),
                told,
                m.picture(curve) if curve else None,
            ]
        )
        targets = dict.fromkeys((*SEA, *CORNERS)) | {at: f"try {builds[-1]}" for at, builds in self._projects().items()}
        targets |= {self.corner: f"remove the trial on {self.corner}"} if self.builds else {}
        return Screen(island, targets, side, "Click an open-sea tile to start there. Blue tags are the mean waits.")

    def code(self) -> list[str]:
        asked = f'me, "{self.start}"' + f", tolls_paid={self.tolls}" * bool(self.tolls)
        lines = [*super().code(), 'print(cl.rank_starts(me, "regatta"))', f"race = cl.regatta_time({asked})"]
        lines += [f"print(race.mean() - cl.regatta_time({asked}, builds={list(self.builds)}).mean())"] * bool(
            self.builds
        )
        plan = asked.replace("me,", 'me, "regatta",')
        return [
            *lines,
            *[f"print(cl.best_plan({plan}))"] * self.planning,
            "race.plot_map().show()",
            "cl.compare([race, *race.laps])",
        ]
