"""Pick a start, and the map and the distribution follow."""

from __future__ import annotations

from functools import cache
from html import escape
from typing import Any

import anywidget
import ipywidgets
import traitlets

from catan_lab.board.places import NORTH, position, read_tile
from catan_lab.errors import CatanError, RuleError, expect, one_of
from catan_lab.figures import charts, courses, svg
from catan_lab.figures.style import Spec, dots
from catan_lab.forecast.distribution import Distribution
from catan_lab.forecast.fastest import fastest_route
from catan_lab.forecast.graphs import regatta_graph
from catan_lab.forecast.routes import Route, cheapest_route
from catan_lab.forecast.times import RaceForecast, rally_time, regatta_time
from catan_lab.rules.racer import Racer
from catan_lab.widgets.script import asset, with_plotly

_SCALE, _CLEAR = 64, "rgba(0, 0, 0, 0)"


class Plots(anywidget.AnyWidget):
    """A map and its charts, sharing one copy of plotly."""

    _esm, _css = with_plotly("plots.js"), asset("plots.css")
    specs: traitlets.List[Spec] = traitlets.List().tag(sync=True)


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    """What `explore` returns. `variant`, `start` and `forecast` tell what is on screen."""

    def __init__(self, racer: Racer, variant: str, start: str | None) -> None:
        self.racer = racer
        self.forecast: RaceForecast | None = None
        self._starts = {"rally": NORTH, "regatta": racer.board.buoys}
        starts = self._starts[one_of("variant", variant, self._starts)]
        start = starts[0] if start is None else read_tile(start)
        if start not in starts:
            raise RuleError(f"a {variant} does not start on {start}; use one of {', '.join(starts)}")
        self._race = _buttons("Race", [(name.title(), name) for name in self._starts], variant)
        self._start = _buttons("Start", starts, start)
        self._status, self._plots = ipywidgets.HTML(), Plots()
        self._rally, self._regatta = cache(self._solve_rally), cache(self._solve_regatta)
        super().__init__([ipywidgets.HBox([self._race, self._start]), self._status, self._plots])
        self._show()
        self._race.observe(self._change_race, "value")
        self._start.observe(self._show, "value")
        self._plots.on_msg(self._click)

    @property
    def variant(self) -> str:
        return str(self._race.value)

    @property
    def start(self) -> str:
        return str(self._start.value)

    def _change_race(self, _: object) -> None:
        starts, before = self._starts[self.variant], self.start
        self._start.unobserve(self._show, "value")
        self._start.options = starts
        self._start.value = before if before in starts else starts[0]
        self._start.observe(self._show, "value")
        self._show()

    def _click(self, _widget: object, tile: object, _buffers: object) -> None:
        if tile in self._start.options:
            self._start.value = tile

    def _show(self, _: object = None) -> None:
        """The prices at once, and the times when they are known."""
        racer, start, self.forecast = self.racer, self.start, None
        self._status.value = f"<i>Working out the times from {start} …</i>"
        try:
            if self.variant == "rally":
                self._draw(courses.route_map({"": cheapest_route(racer, start)}, scale=_SCALE), {})
                self.forecast, island, times, text = self._rally(start)
            else:
                self._draw(courses.ring_map(racer, start, regatta_graph(racer.board, rules=racer.rules), _SCALE), {})
                self.forecast, island, times, text = self._regatta(start)
            self._draw(island, times)
            self._status.value = text
        except CatanError as error:
            self._status.value = f"<b>No answer from {start}:</b> {escape(str(error))}"

    def _solve_rally(self, start: str) -> tuple[RaceForecast, Spec, dict[str, Distribution], str]:
        cheap, quick = cheapest_route(self.racer, start), fastest_route(self.racer, start)
        routes: dict[str, Route] = {"cheapest": cheap, "quickest": quick}
        if cheap == quick:
            routes = {"cheapest and quickest": quick}
        times = {name: rally_time(self.racer, route) for name, route in routes.items()}
        told = [f"{name} route: {routes[name].cards} cards, <b>{at.mean():.2f}</b> turns" for name, at in times.items()]
        island = courses.route_map(routes, scale=_SCALE)
        return [*times.values()][-1], island, dict(times), f"From {start}, " + "; ".join(told) + " on average."

    def _solve_regatta(self, start: str) -> tuple[RaceForecast, Spec, dict[str, Distribution], str]:
        race = regatta_time(self.racer, start)
        laps = {lap.name.lower(): lap for lap in race.laps[:2]} if len(race.laps) > 1 else {}
        island = courses.ring_map(self.racer, start, race.graph(), _SCALE)
        return (
            race,
            island,
            {"race": race, **laps},
            f"From {start}, the race: <b>{race.mean():.2f}</b> turns on average.",
        )

    def _draw(self, island: Spec, times: dict[str, Distribution]) -> None:
        starts = self._starts[self.variant]
        hints = [f"start on {tile}" for tile in starts]
        targets = dots(list(map(position, starts)), _SCALE * 0.8, _CLEAR, _CLEAR, hovertext=hints, customdata=starts)
        drawn = [charts.chart("", [panel], (290, 160)) for panel in charts.distribution_panels(times)]
        self._plots.specs = [island | {"data": [*island["data"], targets]}, *drawn]

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        preview = {"text/plain": f"<Explorer: {self.variant} from {self.start}>"}
        return {**super()._repr_mimebundle_(**options), **preview, "image/svg+xml": svg.render(self._plots.specs[0])}


def _buttons(label: str, options: object, value: str) -> Any:
    style = {"button_width": "auto", "description_width": "auto"}
    look = {"margin": "0 24px 0 0", "flex_flow": "row"}
    return ipywidgets.ToggleButtons(options=options, value=value, description=label, style=style, layout=look)


def explore(racer: Racer, variant: str = "rally", start: str | None = None) -> Explorer:
    """A view of either race: click a start, and the map and the distribution follow."""
    expect("racer", racer, Racer)
    return Explorer(racer, variant, start)
