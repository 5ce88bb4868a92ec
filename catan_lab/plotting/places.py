"""A forecast from turn to turn: where the racer may be on the map, and beside it when the race ends."""

from __future__ import annotations

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.places import position
from catan_lab.plotting import style
from catan_lab.plotting.animation import animated
from catan_lab.plotting.charts import PERCENT, Margins, Panel, counting_axis, framed
from catan_lab.plotting.island import HALF_WIDTH, SCALE, Map
from catan_lab.plotting.style import FAINT, SERIES, Point, Spec, dots, escaped, words

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.forecast.solver.layers import RaceQuestion, Stage

# More frames, and a longer tail, swell a saved notebook.
_MOST_TURNS, _STEPS_OF_A_LONGER_RACE = 100, 50
_LEFT_TO_MOVE = 0.001  # the chance that is not yet where it ends, at the last frame
_OPENING_SHARE = 0.25  # of the races have ended in the frame shown first, so that both map and chart say something
_DECIMALS = 5

_MAP_WIDTH, _AXIS_ROOM, _CHART_WIDTH = 2 * HALF_WIDTH * SCALE, 70, 240  # pixels
_CHART_HEIGHTS = [0.2, 0.85]  # as shares of the map's

_LEAST_SHOWN = 0.0005
_MOST_LINES, _MOST_HOVER_LINES = 2, 4  # for the laps on one tile
_DISC, _DISC_WITH_LAPS = 46, 78  # pixels; either hides the piece that the map has at the start
_CORNER = (3.05, 2.72)  # for the finish, if it shares its tile with other places
_CAPTION = (-2.9, 2.72)
# A disc's colour changes at these chances. All are light enough for dark text.
_SHADE_STEPS = (_LEAST_SHOWN, 0.02, 0.05, 0.1, 0.2, 0.4)
_SHADES = ("#ffffff", "#fff8e3", "#ffedb8", "#ffdf8a", "#ffcb57", "#fbb030", "#f28e1c")
_FINISHED_SHADES = ("#ffffff", "#eef8f4", "#dcf1e9", "#c5e8db", "#a9ddca", "#88d0b7", "#5fbfa0")


def _percent(chance: float) -> str:
    """With a decimal where a whole number would read as impossible or as sure."""
    return f"{round(100 * chance, 0 if 0.01 < chance < 0.99 else 1):g}%"


class _Discs:
    """One disc on each tile of the course, for all the places that lie there."""

    def __init__(self, race: RaceQuestion, stages: Collection[Stage], finishes: Collection[Stage]) -> None:
        self._race, self._finishes = race, finishes
        self._tiles = dict(zip(race.stages, race.tiles, strict=True))
        on_the_way = [stage for stage in stages if stage not in finishes]
        self.stages: dict[Point, list[Stage]] = defaultdict(list)
        for stage in on_the_way:
            self.stages[position(self._tiles[stage])].append(stage)
        for finish in finishes:
            spot = position(self._tiles[finish])
            self.stages[_CORNER if spot in self.stages else spot] = [finish]
        self.has_laps = any(race.lap_at(stage) > 1 for stage in on_the_way)

    def frame(self, chances: Mapping[Stage, float]) -> tuple[Spec, Spec]:
        """The settings of the discs, and of their texts."""
        fills, hovers, texts = [], [], []
        for stages in self.stages.values():
            total = sum(chances[stage] for stage in stages)
            shown = {stage: chances[stage] for stage in stages if chances[stage] >= _LEAST_SHOWN}
            is_finish = stages[0] in self._finishes
            shades = _FINISHED_SHADES if is_finish else _SHADES
            fills.append(shades[bisect(_SHADE_STEPS, total)])
            hovers.append(self._hover(self._tiles[stages[0]], total, shown))
            texts.append(f"finish<br><b>{_percent(total)}</b>" if is_finish else self._text(total, shown))
        return {"marker": {"color": fills}, "hovertext": hovers}, {"text": texts}

    def _text(self, total: float, shown: Mapping[Stage, float]) -> str:
        if not shown:
            return ""
        if not self.has_laps:
            return f"<b>{_percent(total)}</b>"
        laps = {self._race.lap_at(stage): chance for stage, chance in shown.items()}
        if len(laps) > _MOST_LINES:
            return f"laps {min(laps)}–{max(laps)}<br><b>{_percent(total)}</b>"
        return "<br>".join(f"lap {lap}: <b>{_percent(chance)}</b>" for lap, chance in laps.items())

    def _hover(self, tile: str, total: float, shown: Mapping[Stage, float]) -> str:
        rows = [f"{tile}: {total:.2%}"]
        for stage in sorted(shown, key=lambda stage: -shown[stage])[:_MOST_HOVER_LINES]:
            if stage != tile:
                rows.append(f"{self._race.stage_name} {stage}: {shown[stage]:.2%}")
        return "<br>".join(rows)


def _turns_shown(places: pd.DataFrame) -> range:
    left_to_move = (places - places.iloc[-1]).abs().sum(axis=1) / 2
    last = max(1, int(np.argmax(left_to_move <= _LEFT_TO_MOVE)))  # plotly draws no slider with one stop
    step = 1 if last <= _MOST_TURNS else math.ceil(last / _STEPS_OF_A_LONGER_RACE)
    return range(0, last + step, step)


def _side_by_side(island: Spec, panel: Panel) -> Spec:
    """A finished map, with a chart on its right."""
    layout, width = island["layout"], _MAP_WIDTH + _AXIS_ROOM + _CHART_WIDTH
    traces = island["data"] + [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in panel.traces]
    axes = {
        "xaxis": layout["xaxis"] | {"domain": [0, _MAP_WIDTH / width]},
        "yaxis": layout["yaxis"],
        "xaxis2": panel.axis("x") | {"domain": [1 - _CHART_WIDTH / width, 1], "anchor": "y2"},
        "yaxis2": panel.axis("y") | {"domain": _CHART_HEIGHTS, "anchor": "x2"},
    }
    size = width, SCALE * (layout["yaxis"]["range"][1] - layout["yaxis"]["range"][0])
    margins = Margins(left=4, top=4, right=16, bottom=4)
    return framed(traces, layout["title"]["text"], size, margins, annotations=layout["annotations"], **axes)


def animation(name: str, places: pd.DataFrame, race: RaceQuestion, island: Map, finish_count: int = 1) -> Spec:
    """`places` are a forecast's, of which the last `finish_count` end the race. `island` has its course."""
    turns = _turns_shown(places)
    places = places.reindex(turns, method="ffill")
    finishes = places.columns.tolist()[len(places.columns) - finish_count :]
    finished = places[finishes].sum(axis=1).to_numpy()
    heights = np.diff(finished, prepend=0).round(_DECIMALS).tolist()

    discs = _Discs(race, places.columns.tolist(), finishes)
    spots = list(discs.stages)
    plates = dots(spots, _DISC_WITH_LAPS if discs.has_laps else _DISC, _SHADES[0], FAINT, hovertext=[])
    # The caption names the turn, since a still picture has no slider.
    island.pieces += [
        plates,
        words(spots, [""] * len(spots), 13 if discs.has_laps else 14),
        words([_CAPTION], [""], 16, None),
    ]

    span = "that turn" if turns.step == 1 else f"the {turns.step} turns up to it"
    to_come = style.bars(turns, heights, style.faded(SERIES[2], 0.3), 0.8 * turns.step)
    so_far = style.bars(turns, heights, SERIES[2], 0.8 * turns.step, hoverinfo="skip")
    x_axis = counting_axis(-0.6 * turns.step, turns[-1] + 0.6 * turns.step)
    panel = Panel("own turn", f"chance of finishing in {span}", [to_come, so_far], x_axis, PERCENT)
    spec = _side_by_side(island.spec(f"{escaped(name)}: the chance of each place"), panel)

    plates_index, so_far_index = spec["data"].index(plates), len(spec["data"]) - 1
    for under_the_discs in spec["data"][:plates_index]:
        under_the_discs["hoverinfo"] = "skip"  # or a hidden chip would answer the mouse in place of its disc
    frames = {}
    for count, (turn, row) in enumerate(zip(turns, places.to_numpy().tolist(), strict=True), 1):
        chances: dict[Stage, float] = dict(zip(places.columns, row, strict=True))
        on_the_map = [*discs.frame(chances), {"text": [f"after own<br><b>turn {turn}</b>"]}]
        filled = {"y": heights[:count] + [0] * (len(turns) - count)}
        frames[str(turn)] = dict(enumerate(on_the_map, plates_index)) | {so_far_index: filled}
    opening = int(np.argmax(finished >= _OPENING_SHARE * finished[-1])) if finished[-1] else -1
    return animated(spec, frames, "own turn ", opening)
