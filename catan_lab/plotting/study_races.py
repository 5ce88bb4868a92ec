"""A study's pictures by name, and those that only one race has: the cars' paths, and the ships' waits and laps."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab._checks import check_bool, check_int, not_none
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.places import LAND, SEA, TILES, position
from catan_lab.errors import ReadError, quote
from catan_lab.plotting import studies
from catan_lab.plotting.charts import PERCENT, Panel, chart
from catan_lab.plotting.island import Map, beside, between, hexagon
from catan_lab.plotting.studies import STUDY_COLOUR, interval_chart
from catan_lab.plotting.style import (
    FAINT,
    INK,
    PAPER,
    SERIES,
    Point,
    Spec,
    bars,
    dots,
    faded,
    lines,
    shapes,
    tag,
    words,
)
from catan_lab.races import VARIANTS, race_named
from catan_lab.races.regatta.race import TOLL_KINDS
from catan_lab.races.regatta.ring import ring_of
from catan_lab.study import estimates, trajectories
from catan_lab.study.estimates import cut_off_note
from catan_lab.study.trajectories import Cars, Crowd, TilePair, flat_lists, steps_taken

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution
    from catan_lab.study.study import Study

# ----------------------------------------------------------------------------
# The cars' paths on the map: all at once, or turn by turn.

# These keep the pictures readable, and were set by trial.
_LEAST_SHARE_DRAWN = 0.005
_LEAST_SHARE_LABELLED = 0.1
_MOST_STOPS = 20  # of the slider, after turn 0
_LAST_STOP = 0.98  # the quantile of the games' lengths at which the slider ends
_SLIDER_HEIGHT = 70  # pixels
# The discs that show where cars stand, from few cars to the most: their widths in pixels, and their colours.
_DISCS = ((24, "#fff6dd"), (27, "#ffe7a8"), (30, "#ffd36e"), (33, "#fbb837"), (36, "#f09a00"))

# Lengths on the map, in tiles.
_THINNEST_ARROW, _WIDEST_ARROW = 0.012, 0.26
_HEAD_START, _HEAD_END = 0.64, 0.79  # along the step
_BARB = 0.035
_TWO_WAY_SHIFT = 0.16
_DISC_RISE = 0.38
_LABEL_PLACE = 0.44  # along the step, so that the head of the arrow shows
_OFF_THE_MAP = (0, 9)  # for a shape that is there only for its entry in the legend

_BLANK_SEA, _BLANK_LAND = "#e3eef5", "#f0ece1"
_ARROW_COLOUR = faded(STUDY_COLOUR, 0.75)
_CLEAR = faded(PAPER, 0)


def traffic(study: Study, winners: bool = False) -> Spec:
    """An arrow for each step, as wide as the share of the cars that took it."""
    cars = Cars(study, check_bool("winners", winners))
    steps = cars.steps_by(math.inf)
    island = _island(study)
    island.paths += _arrows(steps, _largest_share(steps), "took this step")
    for step, crowd in steps.items():
        if crowd.share >= _LEAST_SHARE_LABELLED:
            island.tags.append(tag(between(*_ends(step, _drawn(steps)), _LABEL_PLACE), f"{crowd.share:.0%}", 11))
    island.pieces.append(_legend_entry(_ARROW_COLOUR, "a step: the wider, the more cars took it"))
    return _finished(study, island, f"{_whose(study, cars, winners)}, and the share that took each step")


def flow(study: Study, winners: bool = False, turn: int | None = None) -> Spec:
    """The steps taken so far and where the cars stand, after the own turn that a slider picks."""
    cars = Cars(study, check_bool("winners", winners))
    ends = trajectories.endings(study)
    was_won = ends.winner != trajectories.NOBODY
    lengths = ends.rounds[was_won] if was_won.any() else ends.rounds
    first_shown = int(np.median(lengths)) if turn is None else check_int("turn", turn, 0)
    last = int(np.quantile(lengths, _LAST_STOP, method="higher"))
    stops = sorted({*range(0, last, math.ceil(last / _MOST_STOPS) or 1), last, first_shown})
    largest_share = _largest_share(cars.steps_by(math.inf))  # one scale for all turns, so that arrows only grow

    island = _island(study)
    island.pieces.append(_legend_entry(_ARROW_COLOUR, "steps so far: the wider, the more cars"))
    _, darkest = _DISCS[-1]
    for stop in stops:
        own = {"meta": stop, "visible": stop == first_shown}
        island.paths += [trace | own for trace in _arrows(cars.steps_by(stop), largest_share, "have taken this step")]
        island.pieces += [trace | own for trace in _discs(cars.tiles_after(stop))]
        # The legend names the turn: a still picture has no slider, and the title is the user's to change.
        name = f"share of the cars after own turn {stop}"
        island.pieces.append(dots([_OFF_THE_MAP], 14, darkest, INK, name=name) | own)
    spec = _finished(study, island, _whose(study, cars, winners))
    _add_slider(spec, stops, first_shown)
    return spec


def _whose(study: Study, cars: Cars, winners: bool) -> str:
    boards = "one board" if study.board else "random boards"
    which = counted(cars.count, "winning car" if winners else "car")
    return f"{VARIANTS[study.variant].title}: {which} on {boards}"


def _island(study: Study) -> Map:
    board = study.board or Board.beginners()
    island = Map(board)
    island.fade()
    if study.board:
        race_named(study.variant).pictures.mark_map(island, study.rules)
    else:
        island.add_finish(study.rules.finish)
    return island


def _finished(study: Study, island: Map, title: str) -> Spec:
    """With random boards, the map has blank tiles."""
    if study.board:
        return island.spec(title)
    ground = [shapes(map(hexagon, SEA), _BLANK_SEA, PAPER, 2), shapes(map(hexagon, LAND), _BLANK_LAND, PAPER, 2)]
    centres = list(map(position, TILES))
    names = [dots(centres, 30, PAPER, FAINT), words(centres, TILES, 12)]
    return island.framed(ground + island.paths + names + island.pieces, title, annotations=island.tags)


def _legend_entry(colour: str, name: str) -> Spec:
    return shapes([[_OFF_THE_MAP]], colour, colour, 0, name=name)


def _largest_share(crowds: Mapping[TilePair, Crowd] | Mapping[str, Crowd]) -> float:
    return max((crowd.share for crowd in crowds.values()), default=1)


def _drawn(steps: Mapping[TilePair, Crowd]) -> dict[TilePair, Crowd]:
    return {step: crowd for step, crowd in steps.items() if crowd.share >= _LEAST_SHARE_DRAWN}


def _point_along(start: Point, end: Point, share: float, right: float) -> Point:
    """The point at `share` of a step, and then `right` tiles to the driver's right."""
    x, y = between(start, end, share)
    scale = right / math.dist(start, end)
    return round(x + scale * (end[1] - start[1]), 3), round(y - scale * (end[0] - start[0]), 3)


def _ends(step: TilePair, drawn: Collection[TilePair]) -> tuple[Point, Point]:
    """Where cars also drive the other way, both keep to the right."""
    start, end = map(position, step)
    shift = _TWO_WAY_SHIFT if step[::-1] in drawn else 0
    return _point_along(start, end, 0, shift), _point_along(start, end, 1, shift)


def _arrows(steps: Mapping[TilePair, Crowd], largest_share: float, deed: str) -> list[Spec]:
    """A trace of arrows, and one of unseen dots that answer the mouse."""
    drawn = _drawn(steps)
    outlines, middles, hover = [], [], []
    for step, crowd in drawn.items():
        start, end = _ends(step, drawn)
        half = max(_THINNEST_ARROW, _WIDEST_ARROW * crowd.share / largest_share) / 2
        one_side = [(1 - _HEAD_END, half), (_HEAD_START, half), (_HEAD_START, half + _BARB)]
        corners = [*one_side, (_HEAD_END, 0), *((share, -right) for share, right in reversed(one_side))]
        outlines.append([_point_along(start, end, share, right) for share, right in corners])
        middles.append(_point_along(start, end, 0.5, 0))
        hover.append(_hover(" to ".join(step), crowd, deed))
    return [shapes(outlines, _ARROW_COLOUR, _ARROW_COLOUR, 0), dots(middles, 16, _CLEAR, _CLEAR, 0, hovertext=hover)]


def _hover(place: str, crowd: Crowd, deed: str) -> str:
    examples = ", ".join(f"study.game({number})" for number in crowd.games)
    return f"{place}: {crowd.share:.1%} {deed}<br>as in {examples}"


def _discs(tiles: Mapping[str, Crowd]) -> list[Spec]:
    """A disc on each tile with its share of the cars: a trace for each size of disc, and one for the numbers."""
    drawn = {tile: crowd for tile, crowd in tiles.items() if crowd.share > _LEAST_SHARE_DRAWN}
    spots = {tile: beside(tile, 0, _DISC_RISE) for tile in drawn}
    by_disc: dict[tuple[int, str], list[str]] = {}
    for tile, crowd in drawn.items():
        rank = math.ceil(len(_DISCS) * (crowd.share / _largest_share(drawn)))
        by_disc.setdefault(_DISCS[rank - 1], []).append(tile)
    traces = []
    for (width, colour), alike in by_disc.items():
        hover = [_hover(tile, drawn[tile], "stand here") for tile in alike]
        traces.append(dots([spots[tile] for tile in alike], width, colour, INK, hovertext=hover))
    return [*traces, words(list(spots.values()), [f"{crowd.share:.0%}" for crowd in drawn.values()], 11)]


def _add_slider(spec: Spec, stops: list[int], first_shown: int) -> None:
    """Each stop shows the traces whose `meta` is its turn, and those that have none."""
    layout = spec["layout"]
    steps = []
    for stop in stops:
        visible = [trace.get("meta", stop) == stop for trace in spec["data"]]
        steps.append({"label": str(stop), "method": "restyle", "args": [{"visible": visible}]})
    layout["sliders"] = [
        {
            "steps": steps,
            "active": stops.index(first_shown),
            "currentvalue": {"prefix": "own turn "},
            "pad": {"t": layout["margin"]["b"] - 8, "l": 12, "r": 12},  # under the legend
            "y": 0,
        }
    ]
    layout["margin"]["b"] += _SLIDER_HEIGHT
    layout["height"] += _SLIDER_HEIGHT


# ----------------------------------------------------------------------------
# The plots that only a study of Regattas has: the waits before tolls, and the times of laps.

# These were set by trial.
_MOST_LAPS = 3
_TOLERANCE = 0.05  # own turns; a finer solve would not show in the picture
_LEAST_TURNS_SHOWN = 10
_SHARE_OF_SHIPS_SHOWN = 0.995  # the axis leaves out the slowest laps, and the far tail of each forecast
_SHARE_OF_FORECAST_SHOWN = 0.99


def mean_waits(study: Study) -> pd.DataFrame:
    """The mean own turns before a toll was paid: by harbour on one board, and by its kind on random ones."""
    arrivals = flat_lists(study, "arrivals").values
    tiles = flat_lists(study, "path").values
    rows, here, there = steps_taken(study)
    if study.board:
        tolls_from = ring_of(study.board, study.rules).toll_from
        harbour_after = np.array([tolls_from[tile].harbour if tile in tolls_from else "" for tile in TILES])
        harbours = harbour_after[tiles[here]]
    else:
        harbours = np.array(TOLL_KINDS)[flat_lists(study, "harbours").values]
    turns_waited = arrivals[there] - arrivals[here]
    tolls = study.table[["game"]].iloc[rows].assign(wait=turns_waited, harbour=harbours)
    tolls["unfinished"] = False  # the wait for a toll that was paid is complete, however its game went on
    return estimates.means(tolls.reset_index(drop=True), "wait", "harbour", 0.95).table


def exact_laps(study: Study, sample: int) -> list[tuple[Distribution, ...]]:
    """The solo forecasts of some of the study's ships, each as it stood after the opening."""
    from catan_lab.races.regatta.forecast import regatta_time

    laps = []
    seats = len(study.bots)
    for index, number in enumerate(study.table.game.unique()[:sample]):
        game = study.game(number)
        opened = game.at(next(count for count, move in enumerate(game.moves) if move.kind == "roll"))
        # The bots move one seat on with each game. One more seat after each full rotation samples every bot.
        name = game.players[(index + index // seats) % seats]
        laps.append(regatta_time(opened.racer(name), not_none(opened.player(name).start), tolerance=_TOLERANCE).laps)
    return laps


def _title(study: Study, subject: str) -> str:
    games = counted(study.games, "game")
    return f"{VARIANTS[study.variant].title}: {subject}, in {games}{cut_off_note(study.unfinished)}"


def waits(study: Study) -> Spec:
    """The mean waits: as discs on the map for one board, and else as intervals by kind of harbour."""
    table = mean_waits(study)
    title = _title(study, "mean own turns before each toll that was paid")
    if not study.board:
        longest_first = table.sort_values("mean", ascending=False)
        return interval_chart(title, longest_first, "own turns, by kind of harbour (95% intervals)", rates=False)
    island = Map(study.board)
    island.fade()
    waiting_at = {toll.harbour: toll.here for toll in ring_of(study.board, study.rules).toll_from.values()}
    for harbour, wait in table["mean"].items():
        here = position(waiting_at[str(harbour)])
        size = 62 * math.sqrt(wait / (table["mean"].max() or 1))
        island.paths.append(lines([[here, position(str(harbour))]], STUDY_COLOUR, 3))
        island.add_arrows([(here, position(str(harbour)))], STUDY_COLOUR, 0.58)
        island.pieces.append(dots([here], max(26, size), STUDY_COLOUR, PAPER))
        island.pieces.append(words([here], [f"<b>{wait:.1f}</b>"], 13, PAPER))
    return island.spec(title)


def _lap_panel(number: int, times: pd.Series, forecasts: list[Distribution], label: str) -> Panel:
    """`times` is empty for a ship that did not end the lap. Only the first lap's panel has a legend."""
    axis_ends = [_LEAST_TURNS_SHOWN, *(forecast.ppf(_SHARE_OF_FORECAST_SHOWN) for forecast in forecasts)]
    if times.notna().any():
        axis_ends.append(times.quantile(_SHARE_OF_SHIPS_SHOWN))
    turns = np.arange(int(max(axis_ends)) + 1)
    shares = (times.value_counts() / len(times)).reindex(turns, fill_value=0)
    is_first = number == 1

    def legend(name: str) -> dict[str, Any]:
        return {"name": name} if is_first else {}

    x_title = f"lap {number}, own turns ({times.isna().mean():.0%} were cut off first)"
    panel = Panel(x_title, "share of all ships" if is_first else "", y=PERCENT)
    panel.traces.append(bars(turns, shares, SERIES[5], **legend("simulated")))
    if forecasts:
        chances = np.mean([forecast.pmf(turns) for forecast in forecasts], axis=0)
        panel.traces.append(lines([list(zip(turns, chances, strict=True))], INK, 2, **legend(label)))
    return panel


def laps(study: Study, forecast: Any = None, sample: int = 12) -> Spec:
    """The simulated times of each lap as bars, under the mean of some solo forecasts."""
    if forecast is not None and not hasattr(forecast, "laps"):
        raise ReadError(f"forecast must come from cl.regatta_time, unlike {quote(forecast)}")
    exact = [forecast.laps] if forecast else exact_laps(study, check_int("sample", sample, 0))
    label = "the exact solo forecast"
    if not forecast:
        label += f", mean of {len(exact)} of these ships with no builds"
    panels = []
    for lap in range(min(_MOST_LAPS, study.rules.laps)):
        forecasts = [ship[lap] for ship in exact if lap < len(ship) and math.isfinite(ship[lap].mean())]
        panels.append(_lap_panel(lap + 1, study.table[f"lap_{lap + 1}"], forecasts, label))
    title = _title(study, "lap times")
    if not study.rules.race_on:
        title += "; a game ends at its first win, so late laps show only the quickest ships"
    return chart(title, panels)


# ----------------------------------------------------------------------------
# Many games in one picture.

PLOTS: dict[str, Callable[..., Spec]] = {
    "wins": studies.wins,
    "progress": studies.fans_over_racers,
    "traffic": traffic,
    "flow": flow,
    "waits": waits,
    "laps": laps,
}
