"""Charts of many games: means with their intervals, spreads, and everyone's progress.

The pictures that only one race has are in that race's file.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from catan_lab._checks import check_within_limit
from catan_lab._display import counted
from catan_lab._intervals import Estimate
from catan_lab.board.places import TILES
from catan_lab.game.game import NAMES
from catan_lab.plotting import charts, style
from catan_lab.plotting.charts import FONT_SIZE, PERCENT, RIGHT_MARGIN, Panel, chart, left_margin, named_ticks
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, Point, Spec, dots, escaped, lines, shapes, tag
from catan_lab.races import VARIANTS, races
from catan_lab.study import trajectories
from catan_lab.study.estimates import Basis, group_name, shown
from catan_lab.study.trajectories import FlatLists, flat_lists, track_points

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.study.estimates import By, Estimates
    from catan_lab.study.study import Study


_SEAT_COLOURS = style.colours_of(NAMES)

# Intervals. More rows, or more room for their names, leave less for the data.
_MOST_ROWS = 40
_ROW_HEIGHT = 26  # pixels, as is the width
_WIDTH = 700
_NAMES_SHARE = 0.35  # of a chart's width, at most
_END_ROOM = 0.04  # the share of the axis that is added beyond the data
_LABEL_ROOM = 0.25  # and beyond the benchmark, for its label

# Histograms. More bars show more detail, and more noise.
_MOST_BARS = 20
_FAR_OUT = 6  # a value is far out if it is above the middle half by this many times the width of that half
_BAR_FILL = 0.88  # the share of its bin that a bar covers
_BAR_END_ROOM = 0.6  # bins, beyond the middle of the first bar and of the last
_HEADROOM = 1.08
_BAR_COLOUR = style.faded(style.STUDY_COLOUR, 0.55)
_FAR_OUT_COLOUR = SERIES[1]

# Everyone's progress.
_MOST_RACERS = 2000  # each is a trace of its own, and browsers slow down with more
_USUAL_RACERS = 200
_PLOT_SIZE = (760, 320)

# Lines stop at this quantile of the racers' numbers of own turns, in the games that ended if there are any.
_LONGEST_LINE = 0.98
_WINNER_COLOUR = style.faded(SERIES[2], 0.6)
_OTHER_COLOUR = style.faded(FAINT, 0.3)


def _seat_name(seat: int) -> str:
    """As in the legend of a game's figures, such as "1 red"."""
    return f"{seat} {NAMES[seat - 1]}"


def _whole_name(group: object) -> str:
    return ", ".join(map(group_name, group)) if isinstance(group, tuple) else group_name(group)


def interval_chart(
    title: str, table: pd.DataFrame, x_title: str, basis: Basis | None = None, width: int = _WIDTH
) -> Spec:
    """A dot and a line for each row of a table whose first columns are an estimate, `low` and `high`.

    The `basis` says whether they are rates, and gives their benchmark and caveats.
    """
    rates, benchmark = (basis.rates, basis.benchmark) if basis else (False, None)
    notes = [caveat.brief for caveat in basis.caveats] if basis else []
    table = table[np.isfinite(table.iloc[:, 0])]
    if set(table.index) <= set(TILES):
        table = table.loc[[tile for tile in TILES if tile in table.index]]  # as texts, S10 comes before S2
    if len(table) > _MOST_ROWS:
        notes.append(f"These are the first {_MOST_ROWS} of {len(table):,} groups.")
    table = table.iloc[:_MOST_ROWS][::-1]  # the first row goes on top
    is_by_seat = table.index.names == ["seat"]
    names = list(map(_seat_name if is_by_seat else _whole_name, table.index))
    middles, spans, hover = [], [], []
    for height, (group, middle, low, high, *_) in enumerate(table.itertuples()):
        middles.append((middle, height))
        spans.append([(end if math.isfinite(end) else middle, height) for end in (low, high)])
        estimate = f"{shown(middle, rates)} ({shown(low, rates)} to {shown(high, rates)})"
        hover.append(f"{escaped(_whole_name(group))}: {estimate}")

    # The benchmark's label takes a row above the groups, and each note one below them.
    reference = benchmark.value if benchmark else 0
    top = len(names) if benchmark else len(names) - 1
    x_range = _x_range([x for span in spans for x, _ in span], reference)
    y_range = [-len(notes) - 0.7, top + 0.7]
    y_axis = named_ticks(names) | {"range": y_range}
    panel = Panel(x_title, "", x={"showgrid": True, "range": x_range}, y=y_axis, name_room=_NAMES_SHARE * width)
    if rates:
        panel.x |= PERCENT
    fills = [_SEAT_COLOURS[seat - 1].fill for seat in table.index] if is_by_seat else style.STUDY_COLOUR
    panel.traces += [
        lines([[(reference, -0.7), (reference, top + 0.4)]], INK, 1.2, "dash" if benchmark else "solid"),
        lines(spans, FAINT, 3),
        dots(middles, 12, fills, INK, 1.2, hovertext=hover),
    ]
    tags = [tag((reference, top), benchmark.label, FONT_SIZE, edge=PAPER)] if benchmark else []
    for row, note in enumerate(notes, 1):
        tags.append(tag((sum(x_range) / 2, -row - 0.1), note, FONT_SIZE, edge=FAINT))

    size = width - left_margin(panel) - RIGHT_MARGIN, _ROW_HEIGHT * (y_range[1] - y_range[0])
    spec = chart(title, [panel], size)
    spec["layout"]["annotations"] = tags
    return spec


def _x_range(values: Sequence[float], reference: float) -> list[float]:
    low, high = min([0, *values]), max([reference, *values])
    length = (high - low) or 1
    return [low - _END_ROOM * length, max(high + _END_ROOM * length, reference + _LABEL_ROOM * length)]


def estimates_chart(found: Estimates) -> Spec:
    measure = found.name[0].lower() + found.name[1:]
    columns = " and ".join(str(name) for name in found.table.index.names if name)
    grouping = f", by {columns}" if columns else ""
    title = escaped(f"{found.basis.variant}: {measure}{grouping}{found.basis.cut_off_note}")
    return interval_chart(title, found.table, escaped(f"{measure} ({found.basis.method})"), found.basis)


def _wins(study: Study, by: By = "auto") -> Spec:
    return estimates_chart(study.win_rates(by))


def histogram(
    title: str, x_title: str, values: NDArray[Any], mean: Estimate, confidence: float, size: Point, shares: bool = False
) -> Spec:
    """The share of the games in each bin, under the mean and its interval.

    `values` are whole numbers, or whole percentages if they are `shares`. Those that are far out share a last bar, so
    that one long game does not squeeze the rest.
    """
    unit = 0.01 if shares else 1
    whole = np.rint(values / unit).astype(int)
    low, high = np.quantile(whole, [0.25, 0.75])
    usual = whole[whole <= high + max(_MOST_BARS, _FAR_OUT * (high - low))]
    per_bar = math.ceil((usual.max() + 1) / _MOST_BARS)
    usual_bars = usual.max() // per_bar + 1
    heights = np.bincount(np.minimum(whole // per_bar, usual_bars)) / len(whole)
    firsts = per_bar * np.arange(len(heights))
    centres = unit * (firsts + (per_bar - 1) / 2)
    top = _HEADROOM * heights.max()
    room = _BAR_END_ROOM * unit * per_bar
    ends = [-room, max(float(centres[-1]), mean.mean) + room]
    x_axis = PERCENT | {"range": ends} if shares else charts.counting_axis(*ends)
    panel = Panel(x_title, "share of the games", x=x_axis, y=PERCENT | {"range": [0, float(top)]})
    width = _BAR_FILL * unit * per_bar
    sign = "%" if shares else ""
    bins = [str(first) if per_bar == 1 else f"{first} to {first + per_bar - 1}" for first in firsts[:usual_bars]]
    hover = [f"{name}{sign}: {height:.1%} of the games" for name, height in zip(bins, heights, strict=False)]
    tops = centres[:usual_bars], heights[:usual_bars]
    panel.traces.append(style.bars(*tops, _BAR_COLOUR, width, hovertext=hover, hoverinfo="text"))
    if len(heights) > usual_bars:
        name = f"{firsts[-1]}{sign} or more"
        far_out = centres[-1:], heights[-1:]
        panel.traces.append(style.bars(*far_out, _FAR_OUT_COLOUR, width, name=name, hoverinfo="y+name"))
    panel.traces.append(lines([[(mean.mean, 0), (mean.mean, top)]], INK, 1.5, name="mean"))
    if math.isfinite(mean.high):
        band = [(mean.low, 0), (mean.high, 0), (mean.high, top), (mean.low, top)]
        name = f"mean's {100 * confidence:g}% interval"
        panel.traces.append(shapes([band], style.faded(INK, 0.2), INK, 0, name=name))
    return chart(title, [panel], size)


def game_progress(study: Study, place: int, title: str, size: Point) -> Spec:
    """A line for each player of the game that is at this place among the study's games."""
    seats = len(study.bots)
    tracks = flat_lists(study, "track")
    paths = [track_points(tracks, place * seats + index) for index in range(seats)]
    panel = charts.progress_panel("own turns", VARIANTS[study.variant].progress_label, NAMES[:seats], paths)
    return chart(title, [panel], size)


def _fans_over_racers(study: Study, by: str | None = "auto", racers: int = _USUAL_RACERS) -> Spec:
    """A panel for each group. The fan is of all its racers, and the thin lines of those in the first games."""
    if by == "auto":
        by = "bot" if len(set(study.bots)) > 1 else None
    seats = len(study.bots)
    games_drawn = min(study.games, check_within_limit("racers", racers, 0, _MOST_RACERS) // seats)
    tracks = flat_lists(study, "track")
    lengths, ended = np.diff(tracks.bounds), ~study.record.rows["unfinished"].to_numpy()
    last_turn = max(1, int(np.quantile(lengths[ended] if ended.any() else lengths, _LONGEST_LINE, method="higher")))
    panels = []
    for name, rows in trajectories.largest_groups(study, by):
        traces = _racer_lines(study, tracks, rows[rows < games_drawn * seats], last_turn)
        traces += _fan(trajectories.fan(tracks, rows, study.rules.race_on))
        x_title = f"own turns: {escaped(name)}" if by else "own turns"
        panels.append(Panel(x_title, "", traces, y=PERCENT | {"range": [0, 1.03]}))
    last_drawn = max(1, *(max(trace["x"]) for panel in panels for trace in panel.traces))
    for panel in panels:
        panel.x = charts.counting_axis(0, last_drawn)
    panels[0].y_title = VARIANTS[study.variant].progress_label

    title = f"{VARIANTS[study.variant].title}: progress in {counted(study.games, 'game')}"
    if games_drawn:
        which = "" if games_drawn == study.games else f" in the first {games_drawn:,}"
        title += f", with a thin line for each player{which}"
    _name_once(trace for panel in panels for trace in panel.traces)
    return chart(title, panels, _PLOT_SIZE)


def _racer_lines(study: Study, tracks: FlatLists, rows: NDArray[Any], last_turn: int) -> list[Spec]:
    """The winners' lines come last, and so lie on top."""
    racers = study.record.rows.select(["game", "seat", "bot", "won"]).take(rows).to_pylist()
    traces = []
    for row, racer in sorted(zip(rows, racers, strict=True), key=lambda pair: pair[1]["won"]):
        points = track_points(tracks, row)[: last_turn + 1]
        seat = _seat_name(racer["seat"])
        hover = f"game {racer['game']}, seat {seat}, {escaped(racer['bot'])}<br>study.game({racer['game']})"
        if racer["won"]:
            traces.append(lines([points], _WINNER_COLOUR, 1.2, name="a winner", hovertext=hover))
        else:
            traces.append(lines([points], _OTHER_COLOUR, 1, name="another player", hovertext=hover))
    return traces


def _fan(quantiles: NDArray[Any]) -> list[Spec]:
    lowest, low, median, high, highest = (list(enumerate(quantile)) for quantile in quantiles.T)
    return [
        shapes(
            [lowest + highest[::-1]], style.faded(style.STUDY_COLOUR, 0.12), style.STUDY_COLOUR, 0, name="middle 80%"
        ),
        shapes([low + high[::-1]], style.faded(style.STUDY_COLOUR, 0.25), style.STUDY_COLOUR, 0, name="middle half"),
        lines([median], style.STUDY_COLOUR, 3, name="median of games still going", hoverinfo="x+y"),
    ]


def _name_once(traces: Iterable[Spec]) -> None:
    """Give the legend one entry for each name, a click on which hides all the traces of that name."""
    named = set()
    for trace in traces:
        trace["showlegend"] = trace["name"] not in named
        trace["legendgroup"] = trace["name"]
        named.add(trace["name"])


def plots_of(variant: str) -> dict[str, Callable[..., Spec]]:
    """What `Study.plot` can draw in this variant, by name."""
    race = races().get(variant)
    return {"wins": _wins, "progress": _fans_over_racers, **(race.pictures.study_plots() if race else {})}
