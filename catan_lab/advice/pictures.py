"""Pictures of plans, openings and reviews."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from catan_lab.figures.charts import Panel, chart, named_ticks, stairs
from catan_lab.figures.island import HALF_WIDTH, SCALE, Map, beside
from catan_lab.figures.style import DASHES, FAINT, INK, PAPER, SERIES, Spec, bars, dots, lines, plain, tag, words
from catan_lab.game.pictures import colours_of
from catan_lab.island.places import position
from catan_lab.rules.builds import Build

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.advice.openings import Openings
    from catan_lab.advice.plans import Plan
    from catan_lab.advice.review import Review

PLANNED = "#ffe14d"
_HEAT = ("#08306b", "#2166ac", "#6baed6", "#c6dbef", "#ffffff")  # one hue, the best darkest
_RANKS = (3, 8, 16, 30, math.inf)
_CAUSES = {"dice": "dice", "opponents": "robber and opponents", "choices": "own choices"}


def add_builds(island: Map, builds: Sequence[Build]) -> None:
    places = {piece: [place for kind, place in builds if kind == piece] for piece in ("road", "settle", "city")}
    towns = [corner for corner in places["settle"] if corner not in places["city"]]
    island.pieces += [island.roads(places["road"], PLANNED), island.buildings(towns, places["city"], PLANNED)]


def plan_island(plan: Plan, scale: float = SCALE) -> Map:
    start = plan._position
    new_roads = [place for piece, place in plan._order if piece == "road"]
    island = start.race.plan_map(start, plan._candidate.tiles, new_roads, scale)
    add_builds(island, plan._order)
    return island


def plan_map(plan: Plan) -> Spec:
    island = plan_island(plan)
    for at, (build, last) in enumerate(zip(plan._order, plan.table["pays until"], strict=True), 1):
        when = (
            "only with the cards held now"
            if last is None
            else f"until {last}"
            if plan.route
            else f"until {last} tolls are paid"
        )
        island.pieces.append(dots([(9, 9)], 10, PLANNED, INK, name=f"{at}. {build}: pays {when}"))
        twice = build.piece == "city" and ("settle", build.place) in plan._order
        island.tags.append(tag(beside(build.place, 0.2 - 0.4 * twice, 0.14), f"<b>{at}</b>", 11, PLANNED))
    times = (
        f"{plan.forecast.mean():.2f} own turns, {plan.saved:.2f} saved"
        if plan.builds
        else f"Build nothing: {plan.forecast.mean():.2f} own turns"
    )
    return island.spec(f"{times}; {plan._status()}")


def _heat(openings: Openings, values: pd.Series[float], ranks: pd.Series[float], digits: int) -> list[Spec]:
    island = Map(openings.racer.board, False, 60)
    island.tagged.update(island.board.resources)
    island.add_racer(openings._screen.racer)
    spots, shades = list(map(position, values.index)), [sum(rank > most for most in _RANKS) for rank in ranks]
    texts = [f"{value:.{digits if value < 100 else 0}f}" if math.isfinite(value) else "-" for value in values]
    island.pieces += [
        dots(spots, 25, [_HEAT[shade] for shade in shades], FAINT, 0.7, hovertext=list(values.index)),
        words(spots, texts, 10, [PAPER if shade < 2 else INK for shade in shades]),
    ]
    return list(island.spec()["data"])


def heat_maps(openings: Openings) -> Spec:
    corners, shift = openings.corners, 2 * HALF_WIDTH - 0.1
    left = _heat(openings, corners.turns, corners.turns.rank(method="min"), 1)
    right = _heat(openings, corners.pips, corners.pips.rank(method="min", ascending=False), 0)
    moved = [trace | {"x": [None if x is None else x + shift for x in trace["x"]]} for trace in right]
    title = "Each corner by the turns of its best opening (left), and by its pips (right); the darker, the better"
    return Map(openings.racer.board, False, 60).sheet(left + moved, title, wider=shift)


def expected_panel(review: Review) -> Panel:
    game, table = review.game, review.table[review.table.expected < math.inf]
    panel = Panel("move", "finishing turn", x={"range": [0, max(1, len(game.moves))]})
    for at, (name, look) in enumerate(zip(game.players, colours_of(game.players), strict=True)):
        points = list(table[table.player == name][["move", "expected"]].itertuples(index=False, name=None))
        points += [(len(game.moves), turn) for _, turn in points[-1:]]
        panel.traces.append(lines([stairs(points)], look[1], 2, DASHES[at], name=f"{at + 1} {plain(name)}"))
    if len(table):
        panel.y = {"range": [math.floor(table.expected.min()) - 1, math.ceil(table.expected.max()) + 1]}
    return panel


def review_chart(review: Review) -> Spec:
    causes = Panel("", "turns added", x=named_ticks(list(review.summary.index)))
    for at, (cause, name) in enumerate(_CAUSES.items()):
        places = [seat + 0.25 * (at - 1) for seat in range(len(review.summary))]
        causes.traces.append(
            bars(places, review.summary[cause], SERIES[(5, 3, 2)[at]], 0.23, name=name, hoverinfo="y+name")
        )
    return chart("The expected finishing turn, and what changed it", [expected_panel(review), causes])
