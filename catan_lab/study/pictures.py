"""Many games in one picture."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.board import Board
from catan_lab.checks import check_bool
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks, series
from catan_lab.figures.island import Map, between, hexagon
from catan_lab.figures.style import FAINT, PAPER, SERIES, Spec, dots, escaped, faded, lines, shapes, tag, words
from catan_lab.island.places import LAND, SEA, TILES, position
from catan_lab.races import VARIANTS
from catan_lab.study import trajectories

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.study.estimates import By, Estimates
    from catan_lab.study.study import Study

# These keep the pictures readable, and were set by trial.
_MOST_ROWS = 40
_LONGEST_NAME = 14  # letters
_LONGEST_NAME_BESIDE_TITLE = 4  # longer names take the room of the axis's title
_LEAST_SHARE_DRAWN = 0.002
_LEAST_SHARE_LABELLED = 0.1

_BLANK_SEA, _BLANK_LAND = "#cfe4f2", "#e9e4d6"


def _group_name(group: object) -> str:
    name = " ".join(map(str, group)) if isinstance(group, tuple) else str(group)
    return name[:_LONGEST_NAME]


def interval_chart(title: str, table: pd.DataFrame, x_title: str, rates: bool) -> Spec:
    """A dot and a line for each row of a table whose first columns are an estimate, `low` and `high`."""
    has_estimate = np.isfinite(table.iloc[:, 0])
    table = table[has_estimate].iloc[:_MOST_ROWS][::-1]  # the first row goes on top
    names = [_group_name(group) for group in table.index]
    digits = "{:.1%}" if rates else "{:.2f}"
    middles, spans, hover = [], [], []
    for height, (middle, low, high, *_) in enumerate(table.itertuples(index=False)):
        middles.append((middle, height))
        spans.append([(end if math.isfinite(end) else middle, height) for end in (low, high)])
        hover.append(f"{digits} ({digits} to {digits})".format(middle, low, high))
    longest = max(map(len, names), default=0)
    panel = Panel(x_title, "", x={"showgrid": True}, y=named_ticks(names))
    if longest <= _LONGEST_NAME_BESIDE_TITLE:
        panel.y_title = escaped(", ".join(str(name) for name in table.index.names if name))
    if rates:
        panel.x |= PERCENT
    panel.traces += [
        lines([[(0, -1), (0, len(names))]], FAINT, 1),
        lines(spans, SERIES[0], 3),
        dots(middles, 10, SERIES[0], PAPER, 1.5, hovertext=hover),
    ]
    return chart(title, [panel], (620, 40 + 26 * len(names)), left=max(62, 8 * longest + 10))


def intervals(found: Estimates) -> Spec:
    return interval_chart(escaped(found._basis.capitalize()), found.table, escaped(found.name), found._rates)


def wins(study: Study, by: By = "auto") -> Spec:
    return intervals(study.win_rates(by))


def traffic(study: Study, winners: bool = False) -> Spec:
    """The cars' steps on the map. With random boards, the map has blank tiles."""
    shares, cars = trajectories.traffic(study, check_bool("winners", winners))
    board = study.board or Board.beginners()
    island = Map(board)
    if study.board:
        VARIANTS[study.variant].mark_map(island, board, study.rules)
    else:
        island.add_finish(study.rules.finish)
    labels = []
    for (here, there), share in sorted(shares.items(), key=lambda item: item[1]):
        ends = position(here), position(there)
        if share >= _LEAST_SHARE_DRAWN:
            island.paths.append(lines([ends], faded(SERIES[0], 0.7), round(0.5 + 16 * share**0.7, 1)))
        if share >= _LEAST_SHARE_LABELLED:
            labels.append(tag(between(*ends, 0.5), f"{share:.0%}", 11))
    which = "winning cars" if winners else "cars"
    title = f"The share of {cars:,} {which} that took each step"
    if study.board:
        island.tags += labels
        return island.spec(title)
    ground = [shapes(map(hexagon, SEA), _BLANK_SEA, PAPER, 2), shapes(map(hexagon, LAND), _BLANK_LAND, PAPER, 2)]
    centres = list(map(position, TILES))
    names = [dots(centres, 30, PAPER, FAINT), words(centres, TILES, 12)]
    return island.framed(
        ground + island.paths + names + island.pieces, f"{title}, on random boards", annotations=labels
    )


def progress(study: Study, by: str | None = "auto") -> Spec:
    """A fan for each group: two bands around the median."""
    if by == "auto":
        by = "bot" if len(set(study.bots)) > 1 else None
    fans = list(trajectories.fans(study, by))
    last_turn = max(2, *(len(fan) for _, fan in fans)) - 1
    panels = []
    for index, (name, fan) in enumerate(fans):
        colour, _ = series(index)
        lowest, low, median, high, highest = (list(enumerate(quantile)) for quantile in fan.T)
        y_title = VARIANTS[study.variant].progress_label if index == 0 else ""
        panel = Panel(
            f"own turns: {escaped(name)}", y_title, x={"range": [0, last_turn]}, y=PERCENT | {"range": [0, 1.03]}
        )
        panel.traces += [
            shapes([lowest + highest[::-1]], faded(colour, 0.18), colour, 0),
            shapes([low + high[::-1]], faded(colour, 0.3), colour, 0),
            lines([median], colour, 2.5, hoverinfo="x+y"),
        ]
        panels.append(panel)
    return chart("Progress while the game lasts: the median, the middle half and the middle 80%", panels)


PLOTS: dict[str, Callable[..., Spec]] = {"wins": wins, "progress": progress, "traffic": traffic}
