"""Pictures of plans, openings and reviews."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from catan_lab.board.places import position
from catan_lab.board.racer import Build
from catan_lab.figures.charts import Panel, chart, named_ticks, stairs
from catan_lab.figures.island import HALF_WIDTH, OFF_THE_MAP, SCALE, Map
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import DASHES, FAINT, INK, PAPER, SERIES, Spec, bars, dots, escaped, lines, tag, words

if TYPE_CHECKING:
    from catan_lab.strategy.openings import Openings
    from catan_lab.strategy.plans import Plan
    from catan_lab.strategy.review import Review

PLANNED = "#ffe14d"
_HEAT = ("#08306b", "#2166ac", "#6baed6", "#c6dbef", "#ffffff")  # one hue, the best darkest
_LAST_RANK_OF_SHADE = (3, 8, 16, 30, math.inf)  # set by trial
_RANKS = ("the best 3", "4th to 8th", "9th to 16th", "17th to 30th", "the rest")
_DARK_SHADES = 2  # that show their values, in light text
_HEAT_SCALE = 66
# Each cause's label and colour.
_CAUSES = {
    "dice": ("dice", SERIES[5]),
    "opponents": ("robber and opponents", SERIES[3]),
    "choices": ("own choices", SERIES[2]),
}


def add_builds(island: Map, builds: Sequence[Build]) -> None:
    places = {piece: [place for kind, place in builds if kind == piece] for piece in ("road", "settle", "city")}
    settlements = [corner for corner in places["settle"] if corner not in places["city"]]
    island.pieces += [island.roads(places["road"], PLANNED), island.buildings(settlements, places["city"], PLANNED)]


def plan_island(plan: Plan, scale: float = SCALE) -> Map:
    start = plan._position
    new_roads = [place for piece, place in plan._order if piece == "road"]
    island = start.race.plan_map(start, plan._candidate.tiles, new_roads, scale)
    add_builds(island, plan._order)
    return island


def _how_long_it_pays(plan: Plan, last_stage: object) -> str:
    if last_stage is None:
        racer = plan.forecast.racer
        return "only with the cards held now" if racer.hand or racer.stash else "little by itself"
    if plan.route:
        return f"until {last_stage}"
    return f"until {last_stage} tolls are paid"


def plan_map(plan: Plan) -> Spec:
    island = plan_island(plan)
    for number, (build, last_stage) in enumerate(zip(plan._order, plan.table["pays until"], strict=True), 1):
        legend = f"{number}. {build}: pays {_how_long_it_pays(plan, last_stage)}"
        island.pieces.append(dots([OFF_THE_MAP], 10, PLANNED, INK, name=legend))
        island.tags.insert(0, tag(position(build.place), f"<b>{number}</b>", 11, PLANNED))  # first, to stay near it
    if plan.builds:
        times = f"The plan: {plan.forecast.mean():.2f} own turns, {plan.saved:.2f} saved by building"
    else:
        times = f"Build nothing: {plan.forecast.mean():.2f} own turns"
    return island.spec(f"{times}; {plan._status()}")


def _corner_label(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "-"
    return f"{value:.{digits}f}" if value < 100 else f"{value:.0f}"


def _heat_map(openings: Openings, values: pd.Series[float], ranks: pd.Series[float], digits: int) -> list[Spec]:
    """The traces of one island. Each corner has a dot that is shaded by its rank, and the best show their values."""
    island = Map(openings.racer.board, False, _HEAT_SCALE)
    island.fade()
    island.tagged.update(island.board.resources)
    island.add_racer(openings._screener.racer)
    shades = pd.Series([sum(rank > last for last in _LAST_RANK_OF_SHADE) for rank in ranks], values.index)
    for are_best, size in ((False, 12), (True, 27)):
        corners = list(values.index[(shades < _DARK_SHADES) == are_best])
        points, labels = list(map(position, corners)), [_corner_label(value, digits) for value in values[corners]]
        hover = [f"{corner}: {label}" for corner, label in zip(corners, labels, strict=True)]
        island.pieces.append(dots(points, size, [_HEAT[shade] for shade in shades[corners]], FAINT, hovertext=hover))
        if are_best:
            island.pieces.append(words(points, labels, 11, PAPER))
    return list(island.spec()["data"])


def heat_maps(openings: Openings) -> Spec:
    corners = openings.corners
    shift = 2 * HALF_WIDTH - 0.1
    left = _heat_map(openings, corners.turns, corners.turns.rank(method="min"), 1)
    right = _heat_map(openings, corners.pips, corners.pips.rank(method="min", ascending=False), 0)
    moved = [trace | {"x": [None if x is None else x + shift for x in trace["x"]]} for trace in right]
    legend = [dots([OFF_THE_MAP], 12, shade, FAINT, name=name) for shade, name in zip(_HEAT, _RANKS, strict=True)]
    title = "The best corners: by the own turns of their best opening (left), and by their pips (right)"
    return Map(openings.racer.board, False, _HEAT_SCALE).framed(left + moved + legend, title, wider=shift)


def expected_panel(review: Review) -> Panel:
    """Each player's expected finishing turn, move by move."""
    game = review.game
    table = review.table[review.table.expected < math.inf]
    panel = Panel("move", "finishing turn", x={"range": [0, max(1, len(game.moves))]})
    for index, (name, colours) in enumerate(zip(game.players, colours_of(game.players), strict=True)):
        points = list(table[table.player == name][["move", "expected"]].itertuples(index=False, name=None))
        points += [(len(game.moves), turn) for _, turn in points[-1:]]
        panel.traces.append(lines([stairs(points)], colours[1], 2, DASHES[index], name=f"{index + 1} {escaped(name)}"))
    if len(table):
        panel.y = {"range": [math.floor(table.expected.min()) - 1, math.ceil(table.expected.max()) + 1]}
    return panel


def review_chart(review: Review) -> Spec:
    causes = Panel("", "turns added", x=named_ticks(list(review.summary.index)))
    for index, (cause, (label, colour)) in enumerate(_CAUSES.items()):
        places = [player + 0.25 * (index - 1) for player in range(len(review.summary))]
        causes.traces.append(bars(places, review.summary[cause], colour, 0.23, name=label, hoverinfo="y+name"))
    return chart("The expected finishing turn, and what changed it", [expected_panel(review), causes])
