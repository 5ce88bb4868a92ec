"""The view of a car's routes."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from catan_lab.advice import pictures
from catan_lab.advice.plans import Plan, best_plan, summary_of
from catan_lab.errors import RuleError
from catan_lab.figures import charts
from catan_lab.figures.island import Map
from catan_lab.figures.style import PAPER, SERIES, Spec, dots
from catan_lab.forecast.distribution import Distribution, without_solver
from catan_lab.forecast.pictures import distribution_panels
from catan_lab.island.places import LAND, NORTH, SIDES, Tiles
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.races.rally.cheapest import cheapest_route
from catan_lab.races.rally.forecast import rally_time
from catan_lab.races.rally.pictures import route_map
from catan_lab.races.rally.race import RALLY
from catan_lab.races.rally.routes import Route, unchecked_route
from catan_lab.races.rally.search.contenders import contenders
from catan_lab.races.rally.search.fastest import fastest_route
from catan_lab.races.rally.track import Track, track_of
from catan_lab.rules.builds import NO_BUILDS, Positions
from catan_lab.rules.racer import Racer, pieces_of
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen, format_turns
from catan_lab.words import counted

# These were set by trial.
_MOST_PINS = 3
_QUICK_ROUTES_CHARTED = 8  # in the chart of cards against turns
_CHEAP_ROUTES_CHARTED = 4


class Planned(NamedTuple):
    """What the screen shows of a plan."""

    summary: str
    island: Map


def planned(racer: Racer, variant: str, start: str, tolls: int) -> Planned:
    plan: Plan = best_plan(racer, variant, start, tolls_paid=tolls)
    return Planned(summary_of(plan), pictures.plan_island(plan, markup.SCALE))


def _times(racer: Racer, tiles: Tiles) -> Distribution:
    return without_solver(rally_time(racer, tiles))


def _with_road(racer: Racer, start: str, side: str) -> tuple[float, float | None]:
    """The quickest mean if the road were there, and if it has to be paid for."""
    paved = racer.replace(roads=(*racer.roads, side))
    route = fastest_route(paved, start)
    paid = None if pieces_of(racer).obstacle("road", side) else rally_time(racer, route, builds=[f"road {side}"]).mean()
    return rally_time(paved, route).mean(), paid


def _scatter(racer: Racer, start: str) -> list[tuple[int, float]]:
    """The cards and the mean turns of the routes that look quickest, and of the cheapest."""
    position = RacePosition(racer, RALLY, start)
    ranked = ranked_candidates(position, 0, building=False, also=contenders(Positions(racer, ()), start, False))
    routes = [Route(racer, candidate.tiles) for _, candidate in ranked]
    cheapest = sorted(routes, key=lambda route: route.cards)[:_CHEAP_ROUTES_CHARTED]
    points = []
    for route in {*routes[:_QUICK_ROUTES_CHARTED], *cheapest}:
        values = ValueTable(position, CandidatePlan(route.tiles, NO_BUILDS))
        points.append((route.cards, 1 + values.value(state_of(position))))
    return sorted(points)


class RoutePane(Pane):
    title = "Routes"

    def __init__(self, state: LabState) -> None:
        super().__init__(state)
        self._drawn: Tiles = (NORTH[1],)
        self.pins: list[Tiles] = []
        self.side: str | None = None  # where a road is being tried
        self.chart = "distributions"
        self.planning = False  # whether the best plan is on show

    @property
    def track(self) -> Track:
        return track_of(self.racer.board, self.racer.rules)

    @property
    def drawn(self) -> Tiles:
        """The user's own route so far, or else a start that leads to the finish."""
        layout = self.track.layout
        if self._drawn[0] in layout.steps_to_finish and set(pairwise(self._drawn)) <= set(layout.steps):
            return self._drawn
        return (next(iter(layout.starts), max(layout.steps_to_finish, key=layout.steps_to_finish.__getitem__)),)

    @property
    def start(self) -> str:
        return self.drawn[0]

    def do_start(self, tile: str) -> None:
        self.track.check_leads_to_finish(tile)
        self._drawn = (tile,)
        self.planning = False

    def do_click(self, place: str) -> None:
        if place in NORTH and place not in self.track.onward[self.drawn[-1]]:
            self.do_start(place)
        elif place in SIDES:
            if place in self.racer.roads + self.racer.taken:
                raise RuleError(f"{place} already has a road")
            self.racer.replace(roads=(*self.racer.roads, place))  # raises if no road is left to place
            self.side = None if place == self.side else place
        elif place in self.drawn:
            self._drawn = self.drawn[: self.drawn.index(place)]
        elif self._reaches_finish(self.drawn):
            raise RuleError("your route has reached the finish; click one of its tiles to go back")
        elif place not in self.track.onward[self.drawn[-1]]:
            here = self.drawn[-1]
            if self.track.is_edited:
                raise RuleError(self.track.why_no_step(here, place))
            raise RuleError(f"{place} does not touch {here}, where your route stands (R4)")
        else:
            self._drawn = (*self.drawn, place)
        self.planning = False

    def do_pin(self, tiles: list[str]) -> None:
        if tuple(tiles) in self.pins:
            self.pins.remove(tuple(tiles))
        elif len(self.pins) == _MOST_PINS:
            raise RuleError(f"{_MOST_PINS} routes can be pinned; unpin one first")
        else:
            self.pins.append(tuple(tiles))

    def do_chart(self, chart: str) -> None:
        self.chart = chart

    def do_plan(self) -> None:
        self.planning = not self.planning

    def _reaches_finish(self, tiles: Tiles) -> bool:
        return any(tile in self.racer.rules.finish for tile in tiles)

    def routes(self) -> dict[str, Route | None]:
        """Those on screen, by name.

        The quickest is None until it is known. It holds its place, so that no button moves as someone aims at it.
        """
        racer = self.racer
        found = {
            "cheapest": cheapest_route(racer, self.start),
            "quickest": self.state.ask(fastest_route, racer, self.start),
        }
        typed = {"yours": self.drawn} | {f"pin {number}": tiles for number, tiles in enumerate(self.pins, 1)}
        return found | {name: Route(racer, tiles) for name, tiles in typed.items() if self._reaches_finish(tiles)}

    def _chart(self, routes: dict[str, Route | None], times: dict[str, Distribution | None]) -> Spec:
        known = {name: time for name, time in times.items() if time}
        if self.chart == "distributions":
            panel = distribution_panels(known, looks=[list(routes).index(name) for name in known])[0]
            panel.y_title = "chance"
        else:
            points = [
                point for point in self.state.ask(_scatter, self.racer, self.start) or () if math.isfinite(point[1])
            ]
            panel = charts.Panel("cards", "mean turns", [dots(points, 7, "#9aa0a8", PAPER)])
            for index, (name, route) in enumerate(routes.items()):
                if route and name in known and math.isfinite(known[name].mean()):
                    panel.traces.append(dots([(route.cards, known[name].mean())], 11, SERIES[index], PAPER))
        return charts.chart("", [panel], markup.CHART, legend=False)

    def _road_sentence(self, quickest: Distribution | None) -> markup.Html:
        if self.side is None or self.side in self.racer.roads + self.racer.taken:
            return markup.note("Click a side to see what a road there would save.")
        paved = self.racer.replace(roads=(*self.racer.roads, self.side))
        cards = cheapest_route(self.racer, self.start).cards - cheapest_route(paved, self.start).cards
        sentence = f"A road on {self.side} saves {counted(cards, 'card')} on the cheapest route"
        means = self.state.ask(_with_road, self.racer, self.start, self.side)
        if means and quickest and quickest.mean() < math.inf:
            if_free, if_paid = means
            sentence += f", and {max(0.0, quickest.mean() - if_free):.2f} turns on the quickest; "
            if if_paid is None:
                sentence += "it joins none of your pieces yet"
            else:
                sentence += f"{max(0.0, quickest.mean() - if_paid):.2f} after its price"
        return markup.tag("p", sentence + ".", class_="answer")

    def _map(self, routes: dict[str, Route | None]) -> Map:
        """The user's route once it has a step, and else the cheapest and the quickest."""
        if len(self.drawn) > 1:
            shown = {"yours": unchecked_route(self.racer, self.drawn)}
        else:
            shown = {name: route for name, route in routes.items() if route and name in ("cheapest", "quickest")}
        looks = [[*routes, "yours"].index(name) for name in shown]  # each keeps the colour that it has in the table
        island = route_map(shown, scale=markup.SCALE, looks=looks)
        if self.side:
            island.pieces.append(island.roads([self.side], pictures.PLANNED))
        return island

    def _route_table(self, routes: dict[str, Route | None], times: dict[str, Distribution | None]) -> markup.Html:
        rows: list[tuple[object, ...]] = []
        for index, (name, route) in enumerate(routes.items()):
            if route is None:
                rows.append((markup.tag("span", markup.swatch(SERIES[index]), name), "…", format_turns(None), ""))
                continue
            time = times[name]
            label = markup.tag("span", markup.swatch(SERIES[index]), name, title=" ".join(route.tiles))
            bill = markup.tag("span", markup.tag("b", route.cards), f": {route.bill}", class_="bill")
            verb = "unpin" if route.tiles in self.pins else "pin"
            pin = markup.button(verb, "pin", route.tiles, aria_label=f"pin {name}")
            rows.append((label, bill, format_turns(time.mean() if time else None), pin))
        return markup.table(["route", "cards", "turns", ""], rows)

    def _targets(self) -> dict[str, str | None]:
        targets: dict[str, str | None] = dict.fromkeys((*LAND, *NORTH, *SIDES))
        last = self.drawn[-1]
        if not self._reaches_finish(self.drawn):
            targets |= {tile: f"drive to {tile}" for tile in self.track.onward[last]}
        if len(self.drawn) > 1:
            targets[last] = f"go back before {last}"
        return targets | {side: f"try a road on {side}" for side in pieces_of(self.racer).sites("road")}

    def screen(self) -> Screen:
        routes = self.routes()
        times = {name: self.state.ask(_times, self.racer, route.tiles) for name, route in routes.items() if route}
        if self.planning:
            plan = self.state.ask(planned, self.racer, RALLY.name, self.start, 0)
            sentence = markup.tag("p", plan.summary if plan else "Searching builds and routes …", class_="answer")
        else:
            plan = None
            sentence = self._road_sentence(times.get("quickest"))
        starts = markup.choice("Start", self.track.layout.starts, self.start, "start")
        plan_button = markup.button("best plan", "plan", pressed=self.planning)
        panel = markup.join(
            [
                markup.tag("div", starts, plan_button, class_="spread"),
                self._route_table(routes, times),
                sentence,
                markup.choice("", ["distributions", "cards against turns"], self.chart, "chart"),
                markup.picture(self._chart(routes, times)),
            ]
        )
        island = plan.island if plan else self._map(routes)
        if len(self.drawn) > 1 and self._reaches_finish(self.drawn):
            return Screen(island, self._targets(), panel, "Click a tile of your route to go back.")
        return Screen(island, self._targets(), panel, "Click lit tiles to draw a route of your own.")

    def code(self) -> list[str]:
        start = self.start
        lines = super().code()
        found = {"cheapest": f'cl.cheapest_route(me, "{start}")', "quickest": f'cl.fastest_route(me, "{start}")'}
        for name, route in self.routes().items():
            if route and name not in found:
                found[name] = repr(" ".join(route.tiles))
        lines.append("routes = {" + ", ".join(f'"{name}": {code}' for name, code in found.items()) + "}")
        if self.side and self.side not in self.racer.roads + self.racer.taken:
            lines.append(f'paved = me.replace(roads=[*me.roads, "{self.side}"])')
            lines.append(f'print(cl.rally_time(paved, cl.fastest_route(paved, "{start}")))')
        if self.planning:
            lines.append(f'print(cl.best_plan(me, "rally", "{start}"))')
        return [*lines, "cl.compare({name: cl.rally_time(me, route) for name, route in routes.items()})"]
