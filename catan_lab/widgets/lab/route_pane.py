"""The view of a car's routes."""

from __future__ import annotations

import math
from typing import NamedTuple

from catan_lab.advice import pictures
from catan_lab.advice.plans import Plan, best_plan, summary_of
from catan_lab.errors import RuleError
from catan_lab.figures import charts
from catan_lab.figures.island import Map
from catan_lab.figures.style import PAPER, SERIES, Spec, dots
from catan_lab.forecast.distribution import Distribution, without_solver
from catan_lab.forecast.pictures import distribution_panels
from catan_lab.island.places import LAND, NEIGHBOURS, NORTH, SIDES, Tiles
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition
from catan_lab.races.rally.cheapest import cheapest_route
from catan_lab.races.rally.fastest import contenders, fastest_route
from catan_lab.races.rally.forecast import rally_time
from catan_lab.races.rally.pictures import route_map
from catan_lab.races.rally.race import RALLY
from catan_lab.races.rally.routes import Route, unchecked_route
from catan_lab.rules.builds import NO_BUILDS, Positions
from catan_lab.rules.racer import Racer, pieces_of
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.lab_state import LabState, Pane, Screen, turns

_MOST_PINS, _SCATTERED = 3, 12


class Planned(NamedTuple):
    """What the screen shows of a plan."""

    summary: str
    island: Map


def planned(racer: Racer, variant: str, start: str, tolls: int) -> Planned:
    plan: Plan = best_plan(racer, variant, start, tolls_paid=tolls)
    return Planned(summary_of(plan), pictures.plan_island(plan, m.SCALE))


def _times(racer: Racer, tiles: Tiles) -> Distribution:
    return without_solver(rally_time(racer, tiles))


def _with_road(racer: Racer, start: str, side: str) -> tuple[float, float | None]:
    """The quickest mean if the road were there, and if it has to be paid for."""
    given, build = racer.replace(roads=(*racer.roads, side)), [f"road {side}"]
    route = fastest_route(given, start)
    paid = None if pieces_of(racer).obstacle("road", side) else rally_time(racer, route, builds=build).mean()
    return rally_time(given, route).mean(), paid


def _scatter(racer: Racer, start: str) -> list[tuple[int, float]]:
    """The cheapest and the likeliest quickest of the routes that no other covers."""
    position = RacePosition(racer, RALLY, start)
    ranked = ranked_candidates(position, 0, building=False, also=contenders(Positions(racer, ()), start, False))
    routes = [Route(racer, candidate.tiles) for _, candidate in ranked]
    chosen = {*routes[: _SCATTERED - 4], *sorted(routes, key=lambda route: route.cards)[:4]}
    return sorted(
        (one.cards, 1 + ValueTable(position, CandidatePlan(one.tiles, NO_BUILDS)).value(state_of(position)))
        for one in chosen
    )


class RoutePane(Pane):
    title = "Routes"

    def __init__(self, desk: LabState) -> None:
        super().__init__(desk)
        self.drawn: Tiles = (NORTH[1],)
        self.pins: list[Tiles] = []
        self.side: str | None = None
        self.chart, self.planning = "distributions", False

    @property
    def start(self) -> str:
        return self.drawn[0]

    def do_start(self, tile: str) -> None:
        self.drawn, self.planning = (tile,), False

    def do_click(self, place: str) -> None:
        if place in NORTH:
            return self.do_start(place)
        if place in SIDES:
            if place in self.racer.roads + self.racer.taken:
                raise RuleError(f"{place} already has a road")
            self.racer.replace(roads=(*self.racer.roads, place))  # one must be left
            self.side = None if place == self.side else place
        elif place in self.drawn:
            self.drawn = self.drawn[: self.drawn.index(place)]
        elif self._complete(self.drawn):
            raise RuleError("your route has reached the finish; click one of its tiles to go back")
        elif place not in NEIGHBOURS[self.drawn[-1]]:
            raise RuleError(f"{place} does not touch {self.drawn[-1]}, where your route stands (R4)")
        else:
            self.drawn += (place,)
        self.planning = False
        return None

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

    def _complete(self, tiles: Tiles) -> bool:
        return any(tile in self.racer.rules.finish for tile in tiles)

    def routes(self) -> dict[str, Route]:
        """Those on screen, by name. The quickest comes when it is known."""
        racer = self.racer
        found = {
            "cheapest": cheapest_route(racer, self.start),
            "quickest": self.desk.ask(fastest_route, racer, self.start),
        }
        typed = {"yours": self.drawn} | {f"pin {at}": tiles for at, tiles in enumerate(self.pins, 1)}
        found |= {name: Route(racer, tiles) for name, tiles in typed.items() if self._complete(tiles)}
        return {name: route for name, route in found.items() if route}

    def _chart(self, routes: dict[str, Route], times: dict[str, Distribution | None]) -> Spec:
        known = {name: one for name, one in times.items() if one}
        if self.chart == "distributions":
            panel = distribution_panels(known, looks=[list(routes).index(name) for name in known])[0]
            panel.y_title = "chance"
        else:
            points = [
                point for point in self.desk.ask(_scatter, self.racer, self.start) or () if math.isfinite(point[1])
            ]
            panel = charts.Panel("cards", "mean turns", [dots(points, 7, "#9aa0a8", PAPER)])
            for at, name in enumerate(routes):
                if name in known and math.isfinite(known[name].mean()):
                    panel.traces.append(dots([(routes[name].cards, known[name].mean())], 11, SERIES[at], PAPER))
        return charts.chart("", [panel], m.CHART, legend=False)

    def _road(self, quickest: Distribution | None) -> m.Html:
        if self.side is None or self.side in self.racer.roads + self.racer.taken:
            return m.note("Click a side to see what a road there would save.")
        given = self.racer.replace(roads=(*self.racer.roads, self.side))
        cards = cheapest_route(self.racer, self.start).cards - cheapest_route(given, self.start).cards
        told = f"A road on {self.side} saves {cards} card{'s' * (cards != 1)} on the cheapest route"
        if (
            (found := self.desk.ask(_with_road, self.racer, self.start, self.side))
            and quickest
            and quickest.mean() < math.inf
        ):
            free, paid = (None if mean is None else max(0.0, quickest.mean() - mean) for mean in found)
            told += f", and {free:.2f} turns on the quickest; "
            told += "it joins none of your pieces yet" if paid is None else f"{paid:.2f} after its price"
        return m.tag("p", told + ".", class_="answer")

    def screen(self) -> Screen:
        racer, routes = self.racer, self.routes()
        times = {name: self.desk.ask(_times, racer, route.tiles) for name, route in routes.items()}
        plan = self.desk.ask(planned, racer, RALLY.name, self.start, 0) if self.planning else None
        drawing = len(self.drawn) > 1
        shown = {"yours": unchecked_route(racer, self.drawn)} if drawing else {}
        shown = shown or {name: route for name, route in routes.items() if name in ("cheapest", "quickest")}
        looks = [[*routes, "yours"].index(name) for name in shown]
        island = plan.island if plan else route_map(shown, scale=m.SCALE, looks=looks)
        if self.side and not plan:
            island.pieces.append(island.roads([self.side], pictures.PLANNED))
        rows = [
            (
                m.tag("span", m.swatch(SERIES[at]), name, title=" ".join(route.tiles)),
                m.tag("span", m.tag("b", route.cards), f": {route.bill}", class_="bill"),
                turns(one.mean() if (one := times[name]) else None),
                m.button("unpin" if route.tiles in self.pins else "pin", "pin", route.tiles, aria_label=f"pin {name}"),
            )
            for at, (name, route) in enumerate(routes.items())
        ]
        told = m.tag("p", plan.summary if plan else "Searching builds and routes …", class_="answer")
        panel = m.join(
            [
                m.tag(
                    "div",
                    m.choice("Start", NORTH, self.start, "start"),
                    m.button("best plan", "plan", pressed=self.planning),
                    class_="spread",
                ),
                m.table(["route", "cards", "turns", ""], rows),
                told if self.planning else self._road(times.get("quickest")),
                m.choice("", ["distributions", "cards against turns"], self.chart, "chart"),
                m.picture(self._chart(routes, times)),
            ]
        )
        onward = [] if self._complete(self.drawn) else [tile for tile in NEIGHBOURS[self.drawn[-1]] if tile in LAND]
        targets = dict.fromkeys((*LAND, *NORTH, *SIDES)) | {tile: f"drive to {tile}" for tile in onward}
        targets |= {tile: f"go back before {tile}" for tile in self.drawn[1:][-1:]}
        targets |= {side: f"try a road on {side}" for side in pieces_of(racer).sites("road")}
        return Screen(island, targets, panel, "Click lit tiles to draw a route of your own.")

    def code(self) -> list[str]:
        start, lines = self.start, super().code()
        found = {"cheapest": f'cl.cheapest_route(me, "{start}")', "quickest": f'cl.fastest_route(me, "{start}")'}
        found |= {name: repr(" ".join(route.tiles)) for name, route in self.routes().items() if name not in found}
        lines.append("routes = {" + ", ".join(f'"{name}": {code}' for name, code in found.items()) + "}")
        if self.side and self.side not in self.racer.roads + self.racer.taken:
            lines.append(f'paved = me.replace(roads=[*me.roads, "{self.side}"])')
            lines.append(f'print(cl.rally_time(paved, cl.fastest_route(paved, "{start}")))')
        lines += [f'print(cl.best_plan(me, "rally", "{start}"))'] * self.planning
        return [*lines, "cl.compare({name: cl.rally_time(me, route) for name, route in routes.items()})"]
