"""The view of a ship's laps."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from catan_lab.advice import pictures
from catan_lab.checks import check_int, known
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
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen, format_turns
from catan_lab.widgets.lab.route_pane import planned

# Both were set by trial.
_MOST_NEW_ROADS = 3  # on the way to a settlement
_MOST_LAPS = 3  # in the chart


class _LapsAndWaits(NamedTuple):
    laps: list[Distribution]
    waits: dict[str, float]


def _mean(racer: Racer, buoy: str, tolls: int, builds: tuple[str, ...]) -> float:
    return regatta_time(racer, buoy, tolls_paid=tolls, builds=builds).mean()


def _laps_and_waits(racer: Racer, buoy: str, tolls: int) -> _LapsAndWaits:
    race = regatta_time(racer, buoy, tolls_paid=tolls)
    return _LapsAndWaits(list(map(without_solver, race.laps[:_MOST_LAPS])), mean_waits(race.graph()))


def _savings(racer: Racer, buoy: str, builds: tuple[str, ...]) -> list[tuple[int, float]]:
    """The own turns that these builds save, for each number of tolls paid."""
    position = RacePosition(racer, REGATTA, buoy)
    without = ValueTable(position, CandidatePlan((), NO_BUILDS))
    with_builds = ValueTable(position, CandidatePlan((), frozenset(read_builds(builds))))
    savings = []
    for tolls in range(ring_of(racer.board, racer.rules).race_length):
        state = state_of(position)._replace(at=tolls)
        saved = without.value(state) - with_builds.value(state)
        if math.isfinite(saved):
            savings.append((tolls, max(0.0, saved)))
    return savings


def _turns_saved(without: float | None, with_builds: float | None) -> float | None:
    if without is None or with_builds is None:
        return None
    return max(0.0, without - with_builds) if without < math.inf else 0.0


class RingPane(Pane):
    title = "Regatta"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self._buoy = "S2"
        self._tolls = 0
        self.corner = ""  # where a building is being tried, if anywhere
        self.planning = False  # whether the best plan is on show

    @property
    def ring(self) -> Ring:
        return ring_of(self.racer.board, self.racer.rules)

    @property
    def start(self) -> str:
        """The chosen buoy, or else the last one before it: the harbours may have been turned, or the ring edited."""
        backwards = (clockwise(self._buoy, -steps) for steps in range(len(SEA)))
        return next(tile for tile in backwards if tile in self.ring.buoys)

    @property
    def most_tolls(self) -> int:
        return self.ring.race_length - 1

    @property
    def tolls_paid(self) -> int:
        return min(self._tolls, self.most_tolls)

    def _builds_by_corner(self) -> dict[str, tuple[str, ...]]:
        """For each corner that can be tried: its city, or its settlement and the roads that lead there."""
        pieces = pieces_of(self.racer)
        builds = {}
        if pieces.left("settle"):
            for corner, roads in build_options.approaches(pieces, _MOST_NEW_ROADS).items():
                if not pieces.crowding(corner):
                    builds[corner] = (*(f"road {side}" for side in roads), f"settle {corner}")
        return builds | {corner: (f"city {corner}",) for corner in pieces.sites("city")}

    @property
    def builds(self) -> tuple[str, ...]:
        return self._builds_by_corner().get(self.corner, ())

    def do_click(self, place: str) -> None:
        if place in SEA:
            self._buoy = self.ring.read_buoy(place)
        elif place in self._builds_by_corner():
            self.corner = "" if place == self.corner else place
        else:
            why = pieces_of(self.racer).obstacle("city" if place in self.racer.settlements else "settle", place, True)
            raise RuleError(why or f"{place} is more than {_MOST_NEW_ROADS} new roads away")
        self.planning = False

    def do_tolls(self, tolls: Any) -> None:
        self._tolls = check_int("the tolls paid", tolls, 0, self.most_tolls)
        self.planning = False

    def do_plan(self) -> None:
        self.planning = not self.planning

    def _saving_sentence(self, mean: float | None) -> markup.Html:
        if not self.builds:
            return markup.note("Click a lit corner to see what a city or a settlement would save.")
        saved = _turns_saved(mean, self.state.ask(_mean, self.racer, self.start, self.tolls_paid, self.builds))
        *roads, building = self.builds
        subject = f"A {'city' if building.startswith('city') else 'settlement'} on {self.corner}"
        if len(roads) == 1:
            subject += ", with its road,"
        elif roads:
            subject += f", with its {len(roads)} roads,"
        return markup.tag("p", f"{subject} saves {format_turns(saved)} turns from here.", class_="answer")

    def _saving_chart(self) -> Spec:
        """What the builds save along the race, with a line where the ship is."""
        points = self.state.ask(_savings, self.racer, self.start, self.builds) or []
        top = max([0.1, *(saved for _, saved in points)])
        ship_line = [(self.tolls_paid, 0), (self.tolls_paid, top)]
        traces = [lines([points], SERIES[2], 2.5), lines([ship_line], INK, 1, "dot")]
        panel = charts.Panel("tolls paid", "turns saved", traces, x={"range": [-0.3, self.most_tolls + 0.3]})
        return charts.chart("", [panel], (markup.CHART_WIDTH, 50))

    def _start_buttons(self) -> markup.Html:
        """A button for each buoy, the quickest first once all are known."""
        means = {buoy: self.state.ask(_mean, self.racer, buoy, 0, ()) for buoy in self.ring.buoys}
        buoys = list(means)
        if None not in means.values():
            buoys.sort(key=lambda buoy: known(means[buoy]))
        buttons = []
        for buoy in buoys:
            label = markup.join([markup.tag("b", buoy), f" {format_turns(means[buoy])}"])
            buttons.append(markup.button(label, "click", buoy, pressed=buoy == self.start))
        buttons.append(markup.button("best plan", "plan", pressed=self.planning))
        return markup.tag("div", *buttons, class_="starts", role="group", aria_label="starts, by mean turns")

    def _times(self, mean: float | None, laps: list[Distribution], chart_height: int) -> markup.Html:
        legend: list[str] = []
        for index, lap in enumerate(laps):
            legend += [" ", markup.swatch(SERIES[index]), f"{lap.name.lower()}: {format_turns(lap.mean())}"]
        total = markup.tag("p", markup.tag("b", f"{format_turns(mean)} turns to go."), *legend, class_="total")
        panel = distribution_panels({lap.name: lap for lap in laps})[0]
        panel.y_title = "chance"
        chart = charts.chart("", [panel], (markup.CHART_WIDTH, chart_height), legend=False)
        return markup.join([total, markup.picture(chart)])

    def _targets(self) -> dict[str, str | None]:
        targets: dict[str, str | None] = dict.fromkeys((*SEA, *CORNERS))
        targets |= {corner: f"try {builds[-1]}" for corner, builds in self._builds_by_corner().items()}
        if self.builds:
            targets[self.corner] = f"remove the trial on {self.corner}"
        return targets

    def screen(self) -> Screen:
        # Answers are worked out in the order in which they are asked for.
        racer, start, tolls = self.racer, self.start, self.tolls_paid
        mean = self.state.ask(_mean, racer, start, tolls, ())
        sentence = self._saving_sentence(mean)
        saving_chart = self._saving_chart() if self.builds else None
        race = self.state.ask(_laps_and_waits, racer, start, tolls)
        plan = None
        if self.planning:
            plan = self.state.ask(planned, racer, REGATTA.name, start, tolls)
            sentence = markup.tag("p", plan.summary if plan else "Searching builds …", class_="answer")
            saving_chart = None
        if plan:
            island = plan.island
        else:
            ship = self.ring.race_from(start)[tolls].here
            island = ring_map(racer, ship, race.waits if race else None, markup.SCALE)
            pictures.add_builds(island, read_builds(self.builds))
        slider = markup.field(f"{tolls} tolls paid", tolls, "tolls", type="range", min=0, max=self.most_tolls)
        panel = markup.join(
            [
                self._start_buttons(),
                markup.row(slider),
                self._times(mean, race.laps if race else [], chart_height=70 if saving_chart else 150),
                sentence,
                markup.picture(saving_chart) if saving_chart else None,
            ]
        )
        return Screen(
            island, self._targets(), panel, "Click an open-sea tile to start there. Blue tags are the mean waits."
        )

    def code(self) -> list[str]:
        where = f'"{self.start}"'
        if self.tolls_paid:
            where += f", tolls_paid={self.tolls_paid}"
        code = [*super().code(), 'print(cl.rank_starts(me, "regatta"))', f"race = cl.regatta_time(me, {where})"]
        if self.builds:
            code.append(f"print(race.mean() - cl.regatta_time(me, {where}, builds={list(self.builds)}).mean())")
        if self.planning:
            code.append(f'print(cl.best_plan(me, "regatta", {where}))')
        return [*code, "race.plot_map().show()", "cl.compare([race, *race.laps])"]
