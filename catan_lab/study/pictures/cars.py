"""The cars' paths on the map: all at once, or turn by turn."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import numpy as np

from catan_lab._checks import check_bool, check_int
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.places import LAND, SEA, TILES, position
from catan_lab.figures.island import Map, beside, between, hexagon
from catan_lab.figures.style import FAINT, INK, PAPER, Point, Spec, dots, faded, shapes, tag, words
from catan_lab.races import VARIANTS
from catan_lab.study import trajectories
from catan_lab.study.pictures.means import STUDY_COLOUR
from catan_lab.study.trajectories import Cars, Crowd, TilePair

if TYPE_CHECKING:
    from catan_lab.study.study import Study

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
        VARIANTS[study.variant].mark_map(island, board, study.rules)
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
