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
from catan_lab.figures.style import FAINT, PAPER, SERIES, Spec, dots, faded, lines, plain, shapes, tag, words
from catan_lab.island.places import LAND, SEA, TILES, position
from catan_lab.races import VARIANTS
from catan_lab.study import trajectories

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.study.estimates import By, Estimates
    from catan_lab.study.study import Study

_MOST_ROWS = 40


def interval_chart(title: str, table: pd.DataFrame, x_title: str, rates: bool) -> Spec:
    table = table[np.isfinite(table.iloc[:, 0])].iloc[:_MOST_ROWS][::-1]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.index]
    middles = table.iloc[:, 0].tolist()
    spans = [
        [(end if math.isfinite(end) else middle, at) for end in ends]
        for at, (middle, *ends) in enumerate(zip(middles, table.low, table.high, strict=True))
    ]
    digits = "{:.1%}" if rates else "{:.2f}"
    hover = [f"{digits} ({digits} to {digits})".format(*row[:3]) for row in table.itertuples(index=False)]
    y_title = plain(", ".join(str(name) for name in table.index.names if name))
    panel = Panel(x_title, y_title, y=named_ticks([name[:14] for name in names]))
    panel.x = {"showgrid": True} | (PERCENT if rates else {})
    panel.traces += [
        lines([[(0, -1), (0, len(names))]], FAINT, 1),
        lines(spans, SERIES[0], 3),
        dots(list(zip(middles, range(len(names)), strict=True)), 10, SERIES[0], PAPER, 1.5, hovertext=hover),
    ]
    longest = max((len(name[:14]) for name in names), default=0)
    panel.y_title = y_title if longest < 5 else ""
    return chart(title, [panel], (620, 40 + 26 * len(names)), left=max(62, 8 * longest + 10))


def intervals(found: Estimates) -> Spec:
    return interval_chart(plain(found._basis.capitalize()), found.table, plain(found.name), found._rates)


def wins(study: Study, by: By = "auto") -> Spec:
    return intervals(study.win_rates(by))


def traffic(study: Study, winners: bool = False) -> Spec:
    shares, cars = trajectories.traffic(study, check_bool("winners", winners))
    board = study.board or Board.beginners()
    island = Map(board)
    VARIANTS[study.variant].mark_map(island, board, study.rules)
    labels = []
    for (here, there), share in sorted(shares.items(), key=lambda item: item[1]):
        ends = position(here), position(there)
        if share >= 0.002:
            island.paths.append(lines([ends], faded(SERIES[0], 0.7), round(0.5 + 16 * share**0.7, 1)))
        if share >= 0.1:
            labels.append(tag(between(*ends, 0.5), f"{share:.0%}", 11))
    title = f"The share of {cars:,} {'winning ' * winners}cars that took each step"
    if study.board:
        island.tags += labels
        return island.spec(title)
    ground = [shapes(map(hexagon, SEA), "#cfe4f2", PAPER, 2), shapes(map(hexagon, LAND), "#e9e4d6", PAPER, 2)]
    centres = list(map(position, TILES))
    names = [dots(centres, 30, PAPER, FAINT), words(centres, TILES, 12)]
    return island.sheet(ground + island.paths + names + island.pieces, f"{title}, on random boards", annotations=labels)


def progress(study: Study, by: str | None = "auto") -> Spec:
    panels = []
    grouping = ("bot" if len(set(study.bots)) > 1 else None) if by == "auto" else by
    fans = list(trajectories.fans(study, grouping))
    x = {"range": [0, max(2, *(len(fan) for _, fan in fans)) - 1]}
    for at, (name, fan) in enumerate(fans):
        colour, curves = series(at)[0], [list(enumerate(column)) for column in fan.T]
        panel = Panel(
            f"own turns: {plain(name)}",
            VARIANTS[study.variant].progress_label * (not at),
            x=x,
            y=PERCENT | {"range": [0, 1.03]},
        )
        panel.traces += [
            shapes([curves[0] + curves[4][::-1]], faded(colour, 0.18), colour, 0),
            shapes([curves[1] + curves[3][::-1]], faded(colour, 0.3), colour, 0),
            lines([curves[2]], colour, 2.5, hoverinfo="x+y"),
        ]
        panels.append(panel)
    return chart("Progress while the game lasts: the median, the middle half and the middle 80%", panels)


PLOTS: dict[str, Callable[..., Spec]] = {"wins": wins, "progress": progress, "traffic": traffic}
