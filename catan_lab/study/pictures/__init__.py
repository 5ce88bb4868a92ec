"""Many games in one picture."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from catan_lab.board.board import Board
from catan_lab.checks import check_bool
from catan_lab.figures.charts import PERCENT, Panel, chart, series
from catan_lab.figures.island import Map, between, hexagon
from catan_lab.figures.style import FAINT, PAPER, SERIES, Spec, dots, escaped, faded, lines, shapes, tag, words
from catan_lab.island.places import LAND, SEA, TILES, position
from catan_lab.races import VARIANTS
from catan_lab.study import trajectories
from catan_lab.study.pictures import means, ships

if TYPE_CHECKING:
    from catan_lab.study.study import Study

# These keep the pictures readable, and were set by trial.
_LEAST_SHARE_DRAWN = 0.002
_LEAST_SHARE_LABELLED = 0.1

_BLANK_SEA, _BLANK_LAND = "#cfe4f2", "#e9e4d6"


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


PLOTS: dict[str, Callable[..., Spec]] = {
    "wins": means.wins,
    "progress": progress,
    "traffic": traffic,
    "waits": ships.waits,
    "laps": ships.laps,
}
