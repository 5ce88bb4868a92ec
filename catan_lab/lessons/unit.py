"""What a lesson is made of, and the position that all lessons draw their numbers from."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab.advice.openings import pips
from catan_lab.board.board import Board
from catan_lab.figures import charts
from catan_lab.figures.style import INK, PAPER, SERIES, Spec, bars, dots, lines
from catan_lab.island.dice import THROWS, WAYS, chance
from catan_lab.island.places import CORNERS, NEIGHBOURS, NEXT_CORNERS, SIDES_AT, TILES_AT
from catan_lab.lessons.answers import Exercise
from catan_lab.rules.racer import Racer, example_racer

Knobs = Mapping[str, Sequence[Any]]  # each control's label and options

ROUND = 4  # rolls from one turn to the next
SEVEN = chance(7)


class Prediction(NamedTuple):
    question: str
    unit: str
    answer: Callable[[], float]  # some take a solve, which should wait until it is wanted


class Unit(NamedTuple):
    given: Mapping[str, Any]
    prediction: Prediction
    knobs: Knobs
    experiment: Callable[..., Spec]  # of a random generator, and a value for each knob
    exercises: Mapping[str, Exercise]


def at_most(total: int) -> float:
    return sum(chance(lower) for lower in WAYS if lower <= total)


def _racer_on(board: Board) -> Racer:
    """On the two richest corners that have three different numbers."""
    varied = [at for at in CORNERS if len({board.chips.get(tile, 7) for tile in TILES_AT[at]} - {7}) == 3]
    first, *others = sorted(varied, key=lambda at: -pips(board, at))
    corners = [first, next(at for at in others if at not in NEXT_CORNERS[first])]
    return Racer(board, settlements=corners, roads=[SIDES_AT[at][0] for at in corners])


class LessonSetting:
    """The first settlement's `chips` are by pips, the best first. `exit` is a hard way out of the desert."""

    def __init__(self, seed: int | None) -> None:
        self.seed = seed or 0
        self.racer = example_racer() if seed is None else _racer_on(Board.random(seed))
        self.board = board = self.racer.board
        self.corner = self.racer.settlements[0]
        tiles = sorted(TILES_AT[self.corner], key=lambda tile: -WAYS[board.chips[tile]])
        self.chips = [board.chips[tile] for tile in tiles]
        self.chip, self.resource, self.p = self.chips[0], board.resources[tiles[0]], chance(self.chips[0])
        near = [tile for tile in NEIGHBOURS[board.desert] if tile in board.chips]
        self.exit = min(near, key=lambda tile: (board.chips[tile] == 2, board.chips[tile]))
        self.escape = at_most(board.chips[self.exit])
        self.income = ROUND * sum(self.racer.income.values())


def roll(rng: np.random.Generator, *shape: int) -> NDArray[np.int64]:
    return rng.choice(THROWS, shape)


def histogram(x_title: str, values: ArrayLike, exact: Mapping[int, float] | None = None) -> charts.Panel:
    """The shares of whole numbers, with the exact chances as dots."""
    seen, counts = np.unique(np.asarray(values), return_counts=True)
    shown = seen <= np.quantile(np.asarray(values), 0.995, method="higher")
    panel = charts.Panel(
        x_title, "share", [bars(seen[shown], counts[shown] / counts.sum(), SERIES[5])], y=charts.PERCENT
    )
    if exact:
        panel.traces.append(
            dots([point for point in exact.items() if point[0] <= max(12, seen[shown][-1])], 6, INK, PAPER)
        )
    return panel


def curves(x_title: str, y_title: str, x: ArrayLike, named: Mapping[str, ArrayLike]) -> charts.Panel:
    panel = charts.Panel(x_title, y_title)
    for at, (name, y) in enumerate(named.items()):
        colour, dash = charts.series(at)
        panel.traces.append(lines([list(zip(np.asarray(x), np.asarray(y), strict=True))], colour, 2.2, dash, name=name))
    return panel


def figure(title: str, *panels: charts.Panel) -> Spec:
    return charts.chart(title, panels, (700, 200))
