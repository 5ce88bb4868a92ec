"""Pictures of forecasts, plans, openings, chances of winning and reviews."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.places import position
from catan_lab.board.racer import Build, Racer, read_build
from catan_lab.plotting import charts, style
from catan_lab.plotting.charts import PERCENT, TICK_NAME_ROOM, Panel, chart, named_ticks, series, stairs, text_width
from catan_lab.plotting.island import HALF_WIDTH, OFF_THE_MAP, SCALE, Map
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, Spec, dots, escaped, lines, tag, words

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.forecast.distribution import Distribution
    from catan_lab.races import RacePosition
    from catan_lab.strategy.chances import WinChances
    from catan_lab.strategy.openings import Openings
    from catan_lab.strategy.plans import Plan
    from catan_lab.strategy.review import Review
    from catan_lab.strategy.weighing import Weighing


# Distributions. Longer tails and more points show more, and squeeze the bulk and swell a saved notebook.
_SHOWN_QUANTILES = (0.0005, 0.998)
_ENDLESS_RANGE = (1, 10)  # the turns shown if no forecast ever finishes
_MOST_POINTS = 400
_BAR_WIDTH = 0.8  # as a share of the distance between bars

_NO_PLAYER = (SERIES[2], SERIES[3], SERIES[6])  # colours that no player has

PLANNED = "#ffe14d"
_HEAT = ("#08306b", "#2166ac", "#6baed6", "#c6dbef", "#ffffff")  # one hue, the best darkest
_LAST_RANK_OF_SHADE = (3, 8, 16, 30, math.inf)  # few of the best to a shade, so that they stand apart
_RANKS = ("the best 3", "4th to 8th", "9th to 16th", "17th to 30th", "the rest")
_DARK_SHADES = 2  # that show their values, in light text
_HEAT_SCALE = 66
# Each cause's label and colour.
_CAUSES = {
    "dice": ("dice", SERIES[5]),
    "opponents": ("robber and opponents", SERIES[3]),
    "choices": ("own choices", SERIES[2]),
}

# Charts with a row for each player or choice. Sizes are in pixels.
_WIDTH = 420
_ROW_HEIGHT = 30
_MOST_ROWS = 30
_WHOLE_RANGE = {"range": [-0.03, 1.03]}


def distribution_panels(forecasts: Mapping[str, Distribution], looks: Sequence[int] = ()) -> list[Panel]:
    """A panel of pmfs and one of cdfs. `looks` are the numbers of the series to draw them as, if not the first ones."""
    first, last = _range_shown(forecasts.values())
    turns = np.arange(first, last + 1, 1 + (last - first) // _MOST_POINTS)
    x = charts.counting_axis(first - 0.5, last + 0.5)
    pmf = Panel("own turns", "chance of exactly this", x=x, y=PERCENT)
    cdf = Panel("own turns", "chance of at most this", x=x, y=PERCENT | {"range": [0, 1.03]})
    players_colours = _players_colours(forecasts)
    for number, (name, forecast) in zip(looks or range(len(forecasts)), forecasts.items(), strict=False):
        colour, dash = series(number)
        if players_colours and not looks and len(forecasts) <= len(style.DASHES):  # more would look alike
            colour = players_colours.get(name, _NO_PLAYER[number % len(_NO_PLAYER)])
        look: Spec = {"legendgroup": str(number), "hoverinfo": "x+y"}
        exactly = forecast.pmf(turns)
        if len(forecasts) == 1:
            pmf.traces.append(style.bars(turns, exactly, colour, _BAR_WIDTH * float(turns[1] - turns[0])))
        else:
            mean = f"mean {forecast.mean():.2f}" if math.isfinite(forecast.mean()) else "may never finish"
            points = list(zip(turns, exactly, strict=True))
            pmf.traces.append(lines([points], colour, 2.2, dash, name=f"{escaped(name)}: {mean}", **look))
        at_most = list(zip(turns, forecast.cdf(turns), strict=True))
        cdf.traces.append(lines([stairs(at_most)], colour, 2, dash, **look))
    return [pmf, cdf]


def _players_colours(forecasts: Mapping[str, Distribution]) -> dict[str, str]:
    """The line colour of each forecast that is for a player of a game, or is named after a player's colour."""
    colours = {}
    for name, forecast in forecasts.items():
        own = getattr(getattr(forecast, "racer", forecast), "colour", None)  # a simulated time has no racer
        if found := style.COLOURS[own] if own else style.colours_named_in(name):
            colours[name] = found.line
    return colours


def _range_shown(forecasts: Iterable[Distribution]) -> tuple[float, float]:
    """The first and the last turn on the axis, to fit the races that end."""
    finishing = [(forecast, forecast.cdf(math.inf)) for forecast in forecasts]
    ranges = [forecast.ppf(np.multiply(_SHOWN_QUANTILES, chance)) for forecast, chance in finishing if chance]
    ranges = ranges or [np.array(_ENDLESS_RANGE)]
    return max(0, min(low for low, _ in ranges) - 1), max(high for _, high in ranges) + 1


def distribution_chart(forecast: Distribution, summary: str, remark: str) -> Spec:
    """The pmf beside the cdf. A remark is the title's second line."""
    title = "<br>".join(filter(None, [f"{escaped(forecast.name)}: {summary}", remark]))
    return chart(title, distribution_panels({forecast.name: forecast}))


def comparison_chart(forecasts: Mapping[str, Distribution]) -> Spec:
    """The pmfs beside the cdfs."""
    kinds = " and ".join(sorted({forecast.kind for forecast in forecasts.values()}))
    return chart(f"How long each takes ({kinds})", distribution_panels(forecasts))


def add_builds(island: Map, builds: Sequence[Build]) -> None:
    places = {piece: [place for kind, place in builds if kind == piece] for piece in ("road", "settle", "city")}
    settlements = [corner for corner in places["settle"] if corner not in places["city"]]
    island.pieces += [island.roads(places["road"], PLANNED), island.buildings(settlements, places["city"], PLANNED)]


def plan_island(plan: Plan, start: RacePosition, scale: float = SCALE) -> Map:
    """`start` is the position for which the plan was made."""
    builds = list(map(read_build, plan.builds))
    new_roads = [place for piece, place in builds if piece == "road"]
    island = start.race.pictures.plan_map(start, plan.route.tiles if plan.route else (), new_roads, scale)
    add_builds(island, builds)
    return island


def _how_long_it_pays(plan: Plan, last_stage: object) -> str:
    if last_stage is None:
        racer = plan.forecast.racer
        return "only with the cards held now" if racer.hand or racer.stash else "little by itself"
    return f"until {last_stage}" if plan.route else f"until {last_stage} tolls are paid"


def plan_map(plan: Plan, start: RacePosition, status: str) -> Spec:
    island = plan_island(plan, start)
    builds = map(read_build, plan.builds)
    for number, (build, last_stage) in enumerate(zip(builds, plan.table["pays until"], strict=True), 1):
        legend = f"{number}. {build}: pays {_how_long_it_pays(plan, last_stage)}"
        island.pieces.append(dots([OFF_THE_MAP], 10, PLANNED, INK, name=legend))
        island.tags.insert(0, tag(position(build.place), f"<b>{number}</b>", 11, PLANNED))  # first, to stay near it
    turns = f"{plan.forecast.mean():.2f} own turns"
    times = f"The plan: {turns}, {plan.saved:.2f} saved by building" if plan.builds else f"Build nothing: {turns}"
    return island.spec(f"{times}; {status}")


def _corner_label(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "-"
    return f"{value:.{digits}f}" if value < 100 else f"{value:.0f}"


def _heat_map(racer: Racer, values: pd.Series[float], ranks: pd.Series[float], digits: int) -> list[Spec]:
    """The traces of one island. Each corner has a dot that is shaded by its rank, and the best show their values."""
    island = Map(racer.board, False, _HEAT_SCALE)
    island.fade()
    island.tagged.update(island.board.resources)
    island.add_racer(racer)
    shades = ranks.map(lambda rank: sum(rank > last for last in _LAST_RANK_OF_SHADE))
    for are_best, size in ((False, 12), (True, 27)):
        corners = list(values.index[(shades < _DARK_SHADES) == are_best])
        points, labels = list(map(position, corners)), [_corner_label(value, digits) for value in values[corners]]
        hover = [f"{corner}: {label}" for corner, label in zip(corners, labels, strict=True)]
        island.pieces.append(dots(points, size, [_HEAT[shade] for shade in shades[corners]], FAINT, hovertext=hover))
        if are_best:
            island.pieces.append(words(points, labels, 11, PAPER))
    return list(island.spec()["data"])


def heat_maps(openings: Openings, racer: Racer) -> Spec:
    """`racer` has the pieces that stood before the opening."""
    corners = openings.corners
    shift = 2 * HALF_WIDTH - 0.1
    left = _heat_map(racer, corners.turns, corners.turns.rank(method="min"), 1)
    right = _heat_map(racer, corners.pips, corners.pips.rank(method="min", ascending=False), 0)
    moved = [trace | {"x": [None if x is None else x + shift for x in trace["x"]]} for trace in right]
    legend = [dots([OFF_THE_MAP], 12, shade, FAINT, name=name) for shade, name in zip(_HEAT, _RANKS, strict=True)]
    title = "The best corners: by the own turns of their best opening (left), and by their pips (right)"
    return Map(racer.board, False, _HEAT_SCALE).framed(left + moved + legend, title, wider=shift)


def expected_panel(review: Review) -> Panel:
    """Each player's expected finishing turn, move by move."""
    game = review.game
    table = review.table[review.table.expected < math.inf]
    paths = []
    for name in game.players:
        points = list(table[table.player == name][["move", "expected"]].itertuples(index=False, name=None))
        paths.append(stairs(points + [(len(game.moves), turn) for _, turn in points[-1:]]))
    x_axis = charts.counting_axis(0, max(1, len(game.moves)))
    panel = Panel("move", "finishing turn", charts.player_lines(game.players, paths), x_axis)
    if len(table):
        panel.y = {"range": [math.floor(table.expected.min()) - 1, math.ceil(table.expected.max()) + 1]}
    return panel


def review_chart(review: Review) -> Spec:
    names = list(review.summary.index)
    causes = Panel("", "turns added", x=named_ticks(names))
    if max(text_width(escaped(name), style.FONT_SIZE) for name in names) > TICK_NAME_ROOM["x"]:
        causes = Panel("player, as in the legend", "turns added", x=named_ticks(range(1, len(names) + 1)))
    for index, (cause, (label, colour)) in enumerate(_CAUSES.items()):
        places = [player + 0.25 * (index - 1) for player in range(len(review.summary))]
        causes.traces.append(style.bars(places, review.summary[cause], colour, 0.23, name=label, hoverinfo="y+name"))
    return chart("The expected finishing turn, and what changed it", [expected_panel(review), causes])


def _rows_chart(title: str, x_title: str, names: Sequence[str], traces: list[Spec], x_axis: Spec) -> Spec:
    """The first name goes on top, so its row is at the greatest height."""
    panel = Panel(x_title, "", traces, x={"showgrid": True} | x_axis, y=named_ticks(names[::-1]))
    return chart(title, [panel], (_WIDTH, _ROW_HEIGHT * (len(names) + 1)))


def players_chart(chances: WinChances) -> Spec:
    names = list(chances.table.index)
    fair_share = 1 / len(names)
    traces = [lines([[(fair_share, -1), (fair_share, len(names))]], FAINT, 1, "dot", name="an equal share")]
    rows = zip(chances.table.itertuples(index=False), style.colours_of(names), strict=True)
    for row, ((mean, low, high), colours) in enumerate(rows):
        height = len(names) - 1 - row
        traces.append(lines([[(low, height), (high, height)]], colours.line, 3))
        traces.append(dots([(mean, height)], 11, colours.fill, colours.line, 1.5, hovertext=[f"{mean:.0%}"]))
    x_title = "chance of winning, with its 95% confidence interval"
    return _rows_chart(f"Who wins, in {chances.games:,} play-outs", x_title, names, traces, PERCENT | _WHOLE_RANGE)


def choices_chart(weighing: Weighing) -> Spec:
    table = weighing.table.iloc[:_MOST_ROWS]
    names = [f"{label}: {mean:.0%}" for label, mean in table["mean"].items()]
    traces = [lines([[(0, -1), (0, len(names))]], FAINT, 1)]
    traces.append(dots([(0, len(names) - 1)], 11, SERIES[2], PAPER, name="the best"))
    # In percentage points, by the height of their rows.
    gaps = 100 * table[["behind", "behind_low", "behind_high"]].set_axis(range(len(names))[::-1]).iloc[1:]
    for rows, colour, name in (
        (gaps[gaps.behind_low <= 0], SERIES[0], "may be as good"),
        (gaps[gaps.behind_low > 0], SERIES[1], "clearly worse"),
    ):
        if len(rows):
            traces.append(lines([[(low, y), (high, y)] for y, _, low, high in rows.itertuples()], colour, 3))
            middles = list(zip(rows.behind, rows.index, strict=True))
            hover = [f"{gap:.1f} points behind" for gap in rows.behind]
            traces.append(dots(middles, 11, colour, PAPER, name=name, hovertext=hover))
    title = f"Each choice, with {escaped(weighing.player)}'s chance of winning after it"
    x_axis = {"range": [min(-1, 110 * table.behind_low.min()), max(1, 105 * table.behind_high.max())]}
    return _rows_chart(title, "percentage points behind the best, with 95% intervals", names, traces, x_axis)


def curve_panel(review: Review, by: str, x_title: str) -> Panel:
    """Each player's chance after each round, with a dot on each turning point. `by` is "round" or "move"."""
    curve, turning_points, names = review.chances, review.turning_points, review.game.players
    x_of_round = dict(zip(curve["round"], curve[by], strict=True))
    panel = Panel(x_title, "chance of winning", y=PERCENT | _WHOLE_RANGE)
    for index, (name, colours) in enumerate(zip(names, style.colours_of(names), strict=True)):
        own = curve[curve.player == name]
        by_round = list(zip(own["round"], own.chance, strict=True))
        points = [(x_of_round[rounds], chance) for rounds, chance in by_round]
        hover = [f"{escaped(name)} after round {rounds}: {chance:.0%}" for rounds, chance in by_round]
        panel.traces.append(lines([points], colours.line, 2, style.DASHES[index], name=escaped(name), hovertext=hover))
    if len(turning_points):
        marks = list(zip(turning_points["round"].map(x_of_round), turning_points.after, strict=True))
        hover = list(map(escaped, turning_points.what))
        fills = [style.colours_of(names)[names.index(name)].fill for name in turning_points.player]
        panel.traces.append(dots(marks, 12, fills, INK, 2, hovertext=hover))
    return panel


def curve_chart(review: Review) -> Spec:
    panel = curve_panel(review, "round", "rounds played")
    if len(review.turning_points):
        panel.traces.append(dots([(0, -1)], 12, PAPER, INK, 2, name="turning point"))  # only for the legend
    return chart("Who was winning, by play-outs among bots", [panel], (620, 250))
