"""The view of a ship's laps."""

import math
from functools import lru_cache, partial
from typing import Any, NamedTuple

import ipywidgets
from markupsafe import Markup

from catan_lab.board.places import CORNERS, LAND, SEA, position
from catan_lab.board.racer import Racer, pieces_of, read_builds
from catan_lab.errors import RuleError
from catan_lab.forecast import estimate
from catan_lab.forecast.distribution import Distribution, without_solver
from catan_lab.plotting import charts, results
from catan_lab.plotting.regatta import ring_map
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, dots, lines
from catan_lab.races import RacePosition
from catan_lab.races.regatta.forecast import mean_waits, regatta_time
from catan_lab.races.regatta.race import REGATTA
from catan_lab.races.regatta.ring import Ring, ring_of
from catan_lab.strategy.candidates import CandidatePlan
from catan_lab.strategy.values import ValueTable, state_of
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Controls, Press, show, write
from catan_lab.widgets.lab import state
from catan_lab.widgets.lab.rough import starts_by_estimate
from catan_lab.widgets.lab.state import RaceView, Screen, ViewChart, format_turns, turns_saved
from catan_lab.widgets.maps import SCALE, UNLIT, Target, Targets

# Each site, and each point in the chart of savings, costs a solve. So more of them tell more, and fill in later.
_MOST_NEW_ROADS = 3  # on the way to a site
_MOST_POINTS = 18  # one for each toll of the usual two laps
_BEST_SITES = 3  # that get a button, with the exact saving
_MOST_LAPS = 3  # in the chart, where more would hide each other
_LEAST_SAVING = 0.2  # turns; less is within the error of the coarse solve that colours the sites
_SHADES = ("#ffffff", "#d9f0a3", "#78c679", "#238443", "#00401f")  # from no saving to the largest; after ColorBrewer
_CITY_SITE_SIZE = 26  # pixels

Builds = tuple[str, ...]


class _LapsAndWaits(NamedTuple):
    laps: list[Distribution]
    waits: dict[str, float]


def _mean(racer: Racer, buoy: str, tolls: int, builds: Builds) -> float:
    return regatta_time(racer, buoy, tolls_paid=tolls, builds=builds).mean()


def _laps_and_waits(racer: Racer, buoy: str, tolls: int) -> _LapsAndWaits:
    race = regatta_time(racer, buoy, tolls_paid=tolls)
    return _LapsAndWaits(list(map(without_solver, race.laps[:_MOST_LAPS])), mean_waits(race.graph()))


def _coarse_means(racer: Racer, buoy: str, builds: Builds) -> list[float]:
    """The own turns to go with these builds allowed, for each number of tolls paid. One solve gives them all."""
    at_start = RacePosition(racer, REGATTA, buoy)
    values = ValueTable(at_start, CandidatePlan((), frozenset(read_builds(builds))))
    race_length = ring_of(racer.board, racer.rules).race_length
    return [values.value(state_of(at_start)._replace(at=tolls)) for tolls in range(race_length)]


@lru_cache(maxsize=8)
def _builds_by_corner(racer: Racer) -> dict[str, Builds]:
    """For each corner that can be tried: its city, or its settlement and the roads that lead there. Nearest first."""
    pieces = pieces_of(racer)
    builds: dict[str, Builds] = {corner: (f"city {corner}",) for corner in pieces.sites("city")}
    if pieces.left("settle"):
        for corner, roads in estimate.approaches(pieces, _MOST_NEW_ROADS).items():
            if not pieces.crowding(corner):
                builds[corner] = (*(f"road {side}" for side in roads), f"settle {corner}")
    return dict(sorted(builds.items(), key=lambda item: len(item[1])))


def _shade(saved: float | None, most: float) -> str:
    if saved is None:
        return UNLIT
    if saved < _LEAST_SAVING:
        return _SHADES[0]
    return _SHADES[math.ceil((len(_SHADES) - 1) * min(1, saved / most))]


class RegattaView(RaceView):
    title, race = "Regatta", REGATTA
    _searching = "Searching builds …"
    _corner = ""  # where a building is being tried, if anywhere

    @property
    def ring(self) -> Ring:
        return ring_of(self.racer.board, self.racer.rules)

    def _start_means(self) -> dict[str, float | None]:
        buoys = starts_by_estimate(self.racer, REGATTA)
        return {buoy: self.ask(_mean, self.racer, buoy, 0, ()) for buoy in buoys}

    @property
    def start(self) -> str:
        """The ship's buoy, if it has one on the ring; or else the best."""
        buoy = self.position.my_tile(REGATTA)
        return buoy if buoy in self.ring.buoys else state.ranked_starts(self._start_means())[0]

    @property
    def tolls_paid(self) -> int:
        return min(self.position.seat(self.position.me).tolls, self.ring.race_length - 1)

    @property
    def builds(self) -> Builds:
        return _builds_by_corner(self.racer).get(self._corner, ())

    def click(self, place: str) -> None:
        if place in SEA:
            self._choose_start(self.ring.read_buoy(place))
        elif place in _builds_by_corner(self.racer):
            self._corner = "" if place == self._corner else place
        else:
            why = pieces_of(self.racer).obstacle("city" if place in self.racer.settlements else "settle", place, True)
            raise RuleError(why or f"{place} is more than {_MOST_NEW_ROADS} new roads away")
        self._is_planning = False

    def _choose_start(self, tile: str) -> None:
        self._move_on(self.position.with_my_tile(REGATTA, tile))

    def _set_tolls(self, tolls: int) -> None:
        self._move_on(self.position.with_seat(self.position.me, tolls=tolls))

    def build(self, make: Controls) -> Any:
        self._build_shared(make)
        self._slider = make.field(ipywidgets.IntSlider, "Tolls paid", self._set_tolls)
        self._total, self._site_row = make.html(), ButtonRow(make, "Turns saved by the best sites")
        shades = map(controls.swatch, _SHADES)
        self.under_map = make.html(controls.note("Building on a site saves: next to nothing ", *shades, "the most"))
        total = make.row(self._total, self._plan_row.widget, look="apart")
        return make.column(self._start_row.widget, self._slider, total, self._site_row.widget, self._sentence)

    def _saved(self, builds: Builds, tolls: int) -> float | None:
        without, with_builds = (self.ask(_mean, self.racer, self.start, tolls, one) for one in ((), builds))
        return turns_saved(without, with_builds)

    def _site_savings(self) -> dict[str, float | None]:
        """Roughly, for the sites' colours and order."""
        racer, start, tolls = self.racer, self.start, self.tolls_paid
        if None in self._start_means().values():  # the best start may yet change
            return dict.fromkeys(_builds_by_corner(racer))
        without = self.ask(_coarse_means, racer, start, ())
        savings = {}
        for corner, builds in _builds_by_corner(racer).items():
            with_builds = self.ask(_coarse_means, racer, start, builds)
            savings[corner] = turns_saved(without[tolls], with_builds[tolls]) if without and with_builds else None
        return savings

    def _best_sites(self) -> list[str]:
        savings = self._site_savings()
        if None in savings.values():
            return []
        paying = {corner: saved for corner, saved in savings.items() if saved and saved >= _LEAST_SAVING}
        return sorted(paying, key=paying.__getitem__, reverse=True)[:_BEST_SITES]

    def draw(self) -> Screen:
        # Answers are worked out in the order in which they are asked for.
        racer, start, tolls = self.racer, self.start, self.tolls_paid
        mean = self.ask(_mean, racer, start, tolls, ())
        island = self._draw_shared(start, tolls)
        race = self.ask(_laps_and_waits, racer, start, tolls)
        chart = self._saving_chart() if self.builds else self._lap_chart(race)
        self._slider.max, self._slider.value = self.ring.race_length - 1, tolls
        self._write_total(mean, race)
        self._site_row.show(list(map(self._site_button, self._best_sites())))
        show(self.under_map, _builds_by_corner(racer))
        shades = self._shades()
        if island is None:
            island = ring_map(racer, self.ring.race_from[start][tolls].here, race.waits if race else None, SCALE)
            island.tagged.update(LAND)  # the sites need the room of the resources' names
            results.add_builds(island, read_builds(self.builds))
            for corner in set(racer.settlements) & set(shades):  # under the settlement, which must stay in sight
                island.paths.append(dots([position(corner)], _CITY_SITE_SIZE, shades[corner], INK))
        prompt = "Click an open-sea tile to start there. The blue tags are the mean waits before each toll."
        return Screen(island, self._targets(shades), f"{self._start_note(start)} {prompt}", chart)

    def _write_total(self, mean: float | None, race: _LapsAndWaits | None) -> None:
        turns = self._turns(mean, self.start, self.tolls_paid)
        total = "The ship never finishes." if mean == math.inf else f"{turns} turns to go."
        laps = [
            controls.join([" ", controls.swatch(SERIES[index]), f"{lap.name.lower()}: {format_turns(lap.mean())}"])
            for index, lap in enumerate(race.laps if race else [])
        ]
        write(self._total, controls.tag("p", controls.tag("b", total)), controls.tag("p", *laps, class_="laps"))

    def _site_button(self, corner: str) -> Press:
        saved = self._saved(_builds_by_corner(self.racer)[corner], self.tolls_paid)
        figure = "all" if saved == math.inf else format_turns(saved)
        label = f"{self._building_on(corner)} {corner}: {figure}"
        return controls.switch(label, corner == self._corner, partial(self.click, corner))

    def _building_on(self, corner: str) -> str:
        return "city" if corner in self.racer.settlements else "settlement"

    def _trial_sentence(self) -> Markup:
        if not self.builds and None not in self._site_savings().values() and not self._best_sites():
            return controls.note("From here, no building saves much. Click a marked corner for its figure.")
        if not self.builds:
            return controls.note("Click a marked corner to see what a city or a settlement there would save.")
        subject = f"A {self._building_on(self._corner)} on {self._corner}"
        if roads := self.builds[:-1]:
            subject += f", with {' and '.join(roads)},"
        saved = self._saved(self.builds, self.tolls_paid)
        if saved == math.inf:
            return controls.answer(f"{subject} lets the ship finish.")
        return controls.answer(f"{subject} saves {format_turns(saved)} turns from here, after its price.")

    def _charted_tolls(self) -> range:
        length = self.ring.race_length
        return range(0, length, math.ceil(length / _MOST_POINTS))

    def _jump_to_point(self, number: int) -> None:
        self._set_tolls(self._charted_tolls()[number])

    def _saving_chart(self) -> ViewChart:
        """What the builds save along the race, with a line where the ship is."""
        savings = {tolls: self._saved(self.builds, tolls) for tolls in self._charted_tolls()}
        points = [(tolls, saved) for tolls, saved in savings.items() if saved is not None and saved < math.inf]
        if len(points) < len(savings):
            return ViewChart(caption="Working out until when it pays …" if None in savings.values() else "")
        ship_line = [(self.tolls_paid, 0), (self.tolls_paid, max([0.1, *(saved for _, saved in points)]))]
        hover = [f"after {tolls} tolls: saves {saved:.2f} turns" for tolls, saved in points]
        traces = [lines([ship_line], FAINT, 1.5, "dot"), lines([points], SERIES[2], 2.5)]
        traces.append(dots(points, 7, SERIES[2], PAPER, hovertext=hover))
        panel = charts.Panel("tolls paid", "turns saved", traces, x={"range": [-0.3, self.ring.race_length - 0.7]})
        caption = "What it saves at each point of the race. The dotted line is the ship."
        return ViewChart(charts.chart("", [panel], state.CHART_SIZE), caption, self._jump_to_point)

    def _lap_chart(self, race: _LapsAndWaits | None) -> ViewChart:
        if race is None or not self._has_income:
            return ViewChart()
        spec = state.times_chart({lap.name: lap for lap in race.laps})
        return ViewChart(spec, "The chance that a lap takes exactly so many own turns.")

    def _shades(self) -> dict[str, str]:
        savings = self._site_savings()
        most = max([_LEAST_SAVING, *(saved for saved in savings.values() if saved and saved < math.inf)])
        return {corner: _shade(saved, most) for corner, saved in savings.items()}

    def _targets(self, shades: dict[str, str]) -> Targets:
        targets: dict[str, Target | None] = dict.fromkeys((*SEA, *CORNERS))
        for corner, builds in _builds_by_corner(self.racer).items():
            fill = UNLIT if corner in self.racer.settlements else shades[corner]
            targets[corner] = Target(f"try {builds[-1]}", fill)
        if self.builds:
            targets[self._corner] = Target(f"remove the trial on {self._corner}", UNLIT)
        return targets

    def code(self) -> list[str]:
        start, tolls = self.start, self.tolls_paid
        lines = [
            *super().code(),
            'print(cl.rank_starts(me, "regatta"))',
            f'race = cl.regatta_time(me, "{start}", tolls_paid={tolls})',
            f'print(f"after {tolls} tolls: {{race.mean():.2f}} turns")',
        ]
        if not self._has_income:
            return lines
        lines += [
            'print(*(f"{lap.name}: {lap.mean():.2f}" for lap in race.laps))',
            "for here, _, toll in race.graph().edges(data=True):",
            '    waits = toll.get("waits", [0])',
            """    print(f"{here}: pay {toll['weight']} after {sum(waits) / len(waits):.1f} turns")""",
            "def saved(builds, tolls):",
            f'    without = cl.regatta_time(me, "{start}", tolls_paid=tolls).mean()',
            f'    with_them = cl.regatta_time(me, "{start}", tolls_paid=tolls, builds=builds).mean()',
            '    return f"after {tolls} tolls, {builds} saves {max(0, without - with_them):.2f} turns"',
        ]
        tried = dict.fromkeys([*map(_builds_by_corner(self.racer).__getitem__, self._best_sites()), self.builds])
        lines += [f"print(saved({list(builds)}, {tolls}))" for builds in tried if builds]
        if self.builds:
            lines += [f"for tolls in {self._charted_tolls()}:", f"    print(saved({list(self.builds)}, tolls))"]
        if self._is_planning:
            lines.append(f'print(cl.best_plan(me, "regatta", "{start}", tolls_paid={tolls}))')
        return [*lines, "cl.compare(list(race.laps)).plot()"]
