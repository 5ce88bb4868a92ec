"""The view of a car's routes."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from catan_lab.board.places import LAND, NORTH, SIDES, Tiles
from catan_lab.board.racer import Racer, pieces_of
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Distribution, without_solver
from catan_lab.plotting import charts
from catan_lab.plotting.island import Map
from catan_lab.plotting.rally import forks_map, ranking_panel, route_map
from catan_lab.plotting.results import PLANNED
from catan_lab.plotting.style import SERIES, Spec, lightened
from catan_lab.races.rally.driving import driving_time, rally_time
from catan_lab.races.rally.fastest import fastest_route, rank_routes
from catan_lab.races.rally.race import RALLY
from catan_lab.races.rally.routes import Route, cheapest_route, unchecked_route
from catan_lab.races.rally.track import Track, track_of
from catan_lab.widgets import controls
from catan_lab.widgets.controls import ButtonRow, Controls, Press, write
from catan_lab.widgets.lab import state
from catan_lab.widgets.lab.position import MOST_PINS
from catan_lab.widgets.lab.rough import starts_by_estimate
from catan_lab.widgets.lab.state import RaceView, Screen, ViewChart, format_turns, turns_saved
from catan_lab.widgets.maps import SCALE, UNLIT, Target, Targets

_CHOOSING, _WITH_ROAD = "choosing", "with the road"
_LOOKS = ("cheapest", "quickest", "yours", "pin 1", "pin 2", "pin 3", _CHOOSING, _WITH_ROAD)  # each keeps its colour
_DRAW, _TRY_ROAD = "draws a route", "tries a road"
_RANKING, _TIMES = "routes worth a look", "race times"
_THIS_START, _ALL_ROUTES, _OTHER_STARTS = 1, 2, 3  # the ranks of the slow work, after the times of fixed routes


class _QuickestRoute(NamedTuple):
    route: Route
    mean: float


class _RankedRoutes(NamedTuple):
    routes: list[Tiles]
    chart: Spec


class _ChoosingCar(NamedTuple):
    times: Distribution
    routes: dict[Tiles, float]


def _quickest(racer: Racer, start: str) -> _QuickestRoute:
    route = fastest_route(racer, start)
    return _QuickestRoute(route, rally_time(racer, route).mean())


def _choosing_mean(racer: Racer, start: str) -> float:
    return driving_time(racer, start).mean()


def _choosing_car(racer: Racer, start: str) -> _ChoosingCar:
    """This takes twice as long as the mean, so it is asked for only where the screen shows it."""
    race = driving_time(racer, start)
    routes = {tuple(route.split()): chance for route, chance in race.routes.to_numpy()}
    return _ChoosingCar(without_solver(race), routes)


def _times(racer: Racer, tiles: Tiles) -> Distribution:
    return without_solver(rally_time(racer, tiles))


def _mean_paying_for_road(racer: Racer, tiles: Tiles, side: str) -> float:
    return rally_time(racer, tiles, builds=[f"road {side}"]).mean()


def _ranking(racer: Racer, start: str) -> _RankedRoutes:
    ranking = rank_routes(racer, start)
    chart = charts.chart("", [ranking_panel(ranking.table)], state.CHART_SIZE)
    return _RankedRoutes([route.tiles for route in ranking.routes], chart)


def _label(name: str) -> Markup:
    return controls.tag("span", controls.swatch(lightened(SERIES[_LOOKS.index(name)])), name, class_="name")


def _gain_in_words(saved: float | None) -> str:
    if saved == math.inf:
        return "No fixed route is sure to finish."
    gain = "nothing" if format_turns(saved) == format_turns(0) else f"{format_turns(saved)} turns"
    return f"Choosing late saves {gain} on the best fixed route."


class RouteView(RaceView):
    title, race = "Routes", RALLY
    _searching = "Searching builds and routes …"
    _tool = _DRAW
    _side: str | None = None
    _shows_forks = False

    # The state, as far as it still fits the position

    @property
    def track(self) -> Track:
        return track_of(self.racer.board, self.racer.rules)

    def _is_drivable(self, tiles: Tiles) -> bool:
        """The board view may have closed a tile or moved the finish since the route was drawn."""
        layout = self.track.layout
        passes_finish = any(tile in self.racer.rules.finish for tile in tiles[:-1])
        return tiles[0] in layout.steps_to_finish and set(pairwise(tiles)) <= set(layout.steps) and not passes_finish

    def _is_complete(self, tiles: Tiles) -> bool:
        return tiles[-1] in self.racer.rules.finish

    def _fixed_means(self) -> dict[str, float | None]:
        """Of the quickest route from each start."""
        starts = starts_by_estimate(self.racer, RALLY) if self.track.layout.starts else []
        found = {start: self.ask(_quickest, self.racer, start) for start in starts}
        return {start: quickest.mean if quickest else None for start, quickest in found.items()}

    def _start_means(self) -> dict[str, float | None]:
        """Of the car that chooses. The quickest routes come much sooner, and set the order meanwhile."""
        starts = state.ranked_starts(self._fixed_means())
        car = self.position.my_tile(RALLY)
        for shown in [car] if self.track.layout.steps_to_finish.get(car) else starts[:1]:
            self._mean_choosing(shown)
        return {start: self._mean_choosing(start, _OTHER_STARTS) for start in starts}

    def _mean_choosing(self, start: str, rank: int = _THIS_START) -> float | None:
        if start in self.track.layout.starts:
            firsts = self.ask(RALLY.first_alike, self.racer, rank=_THIS_START)
            if firsts is None:
                return None
            start = firsts[start]
        return self.ask(_choosing_mean, self.racer, start, rank=rank)

    def _turns(self, mean: float | None, start: str, tolls: int = 0, route: Tiles = ()) -> str:
        """Until the mean of the car that chooses is known, the quickest route's is a bound on it."""
        quickest = self.ask(_quickest, self.racer, start) if mean is None and not route else None
        if quickest and math.isfinite(quickest.mean):
            return f"≤\N{NO-BREAK SPACE}{quickest.mean:.2f}"
        return super()._turns(mean, start, tolls, route)

    @property
    def drawn(self) -> Tiles:
        """The car's tile, with what is left of the user's route from there; or else the best start."""
        car, route = self.position.my_tile(RALLY), self.position.route
        if car in route[:-1] and self._is_drivable(ahead := route[route.index(car) :]):
            return ahead
        steps = self.track.layout.steps_to_finish
        if steps.get(car):
            return (car,)
        return (next(iter(state.ranked_starts(self._start_means())), max(steps, key=steps.__getitem__)),)

    @property
    def start(self) -> str:
        return self.drawn[0]

    @property
    def pins(self) -> list[Tiles]:
        return [tiles for tiles in self.position.pins if self._is_drivable(tiles) and self._is_complete(tiles)]

    @property
    def side(self) -> str | None:
        """Where a road is being tried."""
        is_free = self._side not in self.racer.roads + self.racer.taken and pieces_of(self.racer).left("road")
        return self._side if is_free and self._tool == _TRY_ROAD else None

    def _paved(self, side: str) -> Racer:
        return self.racer.replace(roads=(*self.racer.roads, side))

    def routes(self) -> dict[str, Route | None]:
        """Those on screen, by name. The quickest is None until it is known, and holds its place meanwhile."""
        racer, drawn = self.racer, self.drawn
        quickest = self.ask(_quickest, racer, drawn[0])
        found = {"cheapest": cheapest_route(racer, drawn[0]), "quickest": quickest.route if quickest else None}
        typed = {"yours": drawn} | {f"pin {number}": tiles for number, tiles in enumerate(self.pins, 1)}
        return found | {name: Route(racer, tiles) for name, tiles in typed.items() if self._is_complete(tiles)}

    # Actions

    def _draw_route(self, tiles: Tiles) -> None:
        """The car goes to the route's first tile."""
        self._move_on(replace(self.position.with_my_tile(RALLY, tiles[0]), route=tiles if len(tiles) > 1 else ()))
        self._shows_forks &= len(tiles) == 1

    def _choose_start(self, tile: str) -> None:
        if tile:
            self.track.check_leads_to_finish(tile)
        self._draw_route((tile,))

    def _draw_ranked(self, ranking: _RankedRoutes, number: int) -> None:
        self._draw_route(ranking.routes[number])
        self._tool = _DRAW

    def click(self, place: str) -> None:
        drawn = self.drawn
        if place in SIDES:
            self._try_road(place)
        elif place in NORTH and place not in self.track.onward[drawn[-1]]:
            self._choose_start(place)
        elif place in drawn:
            self._draw_route(drawn[: max(1, drawn.index(place))])
        elif self._is_complete(drawn):
            raise RuleError("your route has reached the finish; click one of its tiles to go back")
        elif place in self.track.onward[drawn[-1]]:
            self._draw_route((*drawn, place))
        elif self.track.is_edited:
            raise RuleError(self.track.why_no_step(drawn[-1], place))
        else:
            raise RuleError(f"{place} does not touch {drawn[-1]}, where your route stands (rule R4)")

    def _try_road(self, side: str) -> None:
        if side in self.racer.roads + self.racer.taken:
            raise RuleError(f"{side} already has a road")
        self._paved(side)  # raises if no road is left to place
        self._side = None if side == self.side else side
        self._is_planning = self._shows_forks = False

    def _pin(self, tiles: Tiles) -> None:
        if len(self.pins) == MOST_PINS:
            raise RuleError(f"{MOST_PINS} routes can be pinned; remove a pin first")
        self.change(replace(self.position, pins=(*self.pins, tiles)))

    def _unpin(self, tiles: Tiles) -> None:
        self.change(replace(self.position, pins=tuple(pin for pin in self.pins if pin != tiles)))

    def _set_tool(self, tool: str) -> None:
        self._tool = tool
        self._is_planning = False

    def _toggle_plan(self) -> None:
        super()._toggle_plan()
        self._shows_forks = False

    def _toggle_forks(self) -> None:
        self._shows_forks, self._is_planning, self._side = not self._shows_forks, False, None

    # The screen

    def _switches(self) -> list[Press]:
        return [controls.switch("forks", self._shows_forks, self._toggle_forks), *super()._switches()]

    def build(self, make: Controls) -> Any:
        self._build_shared(make)
        self._table, self._pin_row = make.html(look="words routes"), ButtonRow(make)
        self._tool_choice = make.choice("A click", (_DRAW, _TRY_ROAD), self._set_tool)
        self._chart_choice = make.choice("Chart", (_RANKING, _TIMES))
        tools = make.row(self._tool_choice, self._plan_row.widget, look="apart")
        answers = (self._start_row.widget, self._table, self._pin_row.widget)
        return make.column(*answers, tools, self._sentence, self._chart_choice)

    def draw(self) -> Screen:
        start, routes = self.start, self.routes()
        times = {name: self.ask(_times, self.racer, route.tiles) for name, route in routes.items() if route}
        paved = self.ask(_quickest, self._paved(self.side), start) if self.side else None
        is_car_shown = self._shows_forks or self._chart_choice.value == _TIMES
        car = self.ask(_choosing_car, self.racer, start, rank=_THIS_START) if is_car_shown else None
        times[_CHOOSING] = car.times if car else None
        forks = forks_map(self.racer, start, car.routes, scale=SCALE) if car and self._shows_forks else None
        island = self._draw_shared(start) or forks or self._map(routes, paved)
        write(self._table, self._route_table(routes, times))
        self._pin_row.show(self._pin_buttons(routes))
        self._tool_choice.value = self._tool
        return Screen(island, self._targets(), f"{self._start_note(start)} {self._prompt()}", self._chart(times))

    def _chart(self, times: dict[str, Distribution | None]) -> ViewChart:
        if not self._has_income:
            return ViewChart()
        if self._chart_choice.value == _TIMES:
            known = {name: time for name, time in times.items() if time}
            spec = state.times_chart(known, looks=list(map(_LOOKS.index, known))) if known else None
            return ViewChart(spec, "The chance of finishing in exactly so many own turns.")
        # It takes long, so it waits until the likely start is known. A lab that no page shows never gets that far.
        is_settled = None not in self._fixed_means().values()
        ranking = self.ask(_ranking, self.racer, self.start, rank=_ALL_ROUTES) if is_settled else None
        if ranking is None:
            return ViewChart(caption=f"Ranking all routes from {self.start} …")
        caption = "No route beats these in cards, mean (dot) and spread (line) together. Click a dot to draw it."
        return ViewChart(ranking.chart, caption, partial(self._draw_ranked, ranking))

    def _route_table(self, routes: dict[str, Route | None], times: dict[str, Distribution | None]) -> Markup:
        rows, start = [], self.start
        quickest = self.ask(_quickest, self.racer, start)
        for name, route in routes.items():
            mean = time.mean() if (time := times.get(name)) else None
            if quickest and route == quickest.route:  # its mean is known before its distribution
                mean = quickest.mean
            tiles, bill, cards = (" ".join(route.tiles), route.bill, route.cards) if route else ("…", "…", "…")
            way = controls.join([tiles, controls.note(bill)])
            turns = self._turns(mean, route.tiles[0], route=route.tiles) if route else self._turns(mean, start)
            rows.append((_label(name), way, cards, turns))
        mean = self._mean_choosing(start)
        gain = _gain_in_words(turns_saved(quickest.mean if quickest else None, mean))
        way = controls.join(["any way, as the cards come", controls.note(gain)])
        rows.insert(2, (_label(_CHOOSING), way, "", self._turns(mean, start)))
        return controls.table(["route", "tiles and price", "cards", "turns"], rows)

    def _pin_buttons(self, routes: dict[str, Route | None]) -> list[Press]:
        """The first three always stand in the same places."""
        presses = []
        for name in _LOOKS[:3]:
            route = routes.get(name)
            pin = partial(self._pin, route.tiles) if route and route.tiles not in self.pins else None
            presses.append(Press(f"pin {name}", pin))
        return presses + [Press(f"remove pin {at}", partial(self._unpin, pin)) for at, pin in enumerate(self.pins, 1)]

    def _trial_sentence(self) -> Markup | None:
        side, racer = self.side, self.racer
        if side is None:
            return None
        paved, now = (self.ask(_quickest, one, self.start) for one in (self._paved(side), racer))
        if paved is None or now is None:
            return controls.answer(f"Trying a road on {side} …")
        saved = turns_saved(now.mean, paved.mean)
        if not saved or paved.route.cards == Route(racer, paved.route.tiles).cards:
            return controls.answer(f"A road on {side} saves nothing: the quickest route would not use it.")
        route = " ".join(paved.route.tiles)
        sentence = f"With a road on {side}, the quickest route is {route}, in {format_turns(paved.mean)} turns."
        if not math.isfinite(saved):
            return controls.answer(sentence)
        sentence += f" That saves {saved:.2f} turns"
        if pieces_of(racer).obstacle("road", side):
            return controls.answer(f"{sentence}, but the road joins none of your pieces yet.")
        net = format_turns(turns_saved(now.mean, self.ask(_mean_paying_for_road, racer, paved.route.tiles, side)))
        if net == format_turns(0):
            return controls.answer(f"{sentence}, but nothing once the road is paid for: it is not worth building.")
        return controls.answer(f"{sentence}, or {net} once the road is paid for.")

    def _map(self, routes: dict[str, Route | None], paved: _QuickestRoute | None) -> Map:
        """The route that a trial road needs; or the user's, once it has a step; or the cheapest and the quickest."""
        if paved:
            shown = {_WITH_ROAD: paved.route}
        elif len(self.drawn) > 1:
            shown = {"yours": unchecked_route(self.racer, self.drawn)}
        else:
            shown = {name: route for name, route in routes.items() if route and name in _LOOKS[:2]}
        island = route_map(shown, scale=SCALE, looks=list(map(_LOOKS.index, shown)))
        if self.side:
            island.pieces.append(island.roads([self.side], PLANNED))
        return island

    def _targets(self) -> Targets:
        if self._tool == _TRY_ROAD:
            free = [side for side in SIDES if side not in self.racer.roads + self.racer.taken]
            joined = pieces_of(self.racer).sites("road")
            fills = {side: "" if side in joined and side != self.side else UNLIT for side in free}
            return dict.fromkeys(SIDES) | {side: Target(f"try a road on {side}", fills[side]) for side in free}
        drawn = self.drawn
        targets: dict[str, Target | None] = dict.fromkeys((*LAND, *NORTH))
        if not self._is_complete(drawn):
            targets |= {tile: Target(f"drive to {tile}") for tile in self.track.onward[drawn[-1]] if tile not in drawn}
        if len(drawn) > 1:
            targets[drawn[-1]] = Target(f"go back before {drawn[-1]}", UNLIT)
        return targets

    def _prompt(self) -> str:
        if self._shows_forks:
            is_known = self.ask(_choosing_car, self.racer, self.start)
            return "The wider a step, the likelier the choosing car takes it." if is_known else "Finding the forks …"
        if self._tool == _TRY_ROAD:
            return "Click a side to see what a road there would save. The yellow ones join your pieces."
        if self._is_complete(self.drawn):
            return "Click a tile of your route to go back to before it."
        return "Click lit tiles to draw a route of your own, or a northern sea tile to start there."

    def code(self) -> list[str]:
        start = self.start
        found = {"cheapest": f'cl.cheapest_route(me, "{start}")', "quickest": f'cl.fastest_route(me, "{start}")'}
        for name, route in self.routes().items():
            if route and name not in found:
                found[name] = f'cl.Route(me, "{" ".join(route.tiles)}")'
        lines = [
            *super().code(),
            *(['print(cl.rank_starts(me, "rally"))'] if self.track.layout.starts else []),
            "routes = {" + ", ".join(f'"{name}": {code}' for name, code in found.items()) + "}",
            "times = {name: cl.rally_time(me, route) for name, route in routes.items()}",
            "for name, route in routes.items():",
            '    print(f"{name}: {route}, {times[name].mean():.2f} turns")',
            "    print(route.table)",
            f'times["{_CHOOSING}"] = choosing = cl.rally_time(me, "{start}")',
            'saved = max(0, times["quickest"].mean() - choosing.mean())',
            'print(f"choosing late: {choosing.mean():.2f} turns, which saves {saved:.2f}")',
        ]
        if self._shows_forks:
            lines += [
                "for here, there, step in choosing.graph().edges(data=True):",
                '    if chance := step["chance_taken"]:',
                '        print(f"{here} to {there}: {chance:.1%}, for", step["weight"], step["resource"] or "cards")',
            ]
        if side := self.side:
            lines += self._road_code(side)
        if self._is_planning:
            lines.append(f'print(cl.best_plan(me, "rally", "{start}"))')
        if self._chart_choice.value == _TIMES:
            return [*lines, "cl.compare(times).plot()"]
        return [*lines, f'ranking = cl.rank_routes(me, "{start}")', "print(ranking)", "ranking.plot()"]

    def _road_code(self, side: str) -> list[str]:
        lines = [
            f'paved = me.replace(roads=[*me.roads, "{side}"])',
            f'route = cl.fastest_route(paved, "{self.start}")',
            'before, after = times["quickest"].mean(), cl.rally_time(paved, route).mean()',
            'print(f"with the road: {route}, {after:.2f} turns, which saves {before - after:.2f}")',
            "print(route.table)",
        ]
        if not pieces_of(self.racer).obstacle("road", side):
            lines.append(f'paying = cl.rally_time(me, route.tiles, builds=["road {side}"]).mean()')
            lines.append('print(f"once the road is paid for, it saves {max(0, before - paying):.2f}")')
        return lines
