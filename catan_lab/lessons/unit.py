"""What a lesson is made of, and the position that all lessons draw their numbers from."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, NEIGHBOURS, NEXT_CORNERS, SIDES_AT, TILES_AT
from catan_lab.board.racer import Racer, example_racer
from catan_lab.board.resources import THROWS, WAYS, chance
from catan_lab.lessons.answers import Exercise
from catan_lab.plotting import charts
from catan_lab.plotting.charts import title_settings
from catan_lab.plotting.style import INK, PAPER, SERIES, Spec, bars, dots, lines
from catan_lab.strategy.openings import pips

# ----------------------------------------------------------------------------
# What a lesson is made of, and the position that all lessons draw their numbers from.

T = TypeVar("T")
Knobs = Mapping[str, Sequence[Any]]  # each control's label and options

ROLLS_PER_TURN = 4  # from one own turn to the next, with four players
_SHARE_SHOWN = 0.995  # a histogram leaves out the far tail; set by trial
CHANCE_OF_SEVEN = chance(7)
# The worked examples use 2, 7 and 12, so none of those is drawn as a student's own total.
_ASKED_CHIPS = (3, 4, 5, 6, 8, 9, 10, 11)
HARD_CHIPS = (3, 4, 5, 6)  # a try to leave the desert by these fails more often than not
ATTEMPTS_PER_RACER = 3  # after so many, a seed's second settlement moves
_ATTEMPTS_BEFORE_VARYING = 12  # if so many fail, the totals themselves may be at fault


class Prediction(NamedTuple):
    question: str
    unit: str
    answer: Callable[[], float]  # some take a solve, which should wait until it is wanted


class Unit(NamedTuple):
    """The content of one lesson. Each module in `units/` makes one from a `LessonSetting`."""

    racer: Racer
    given: Mapping[str, Any]
    prediction: Prediction
    knobs: Knobs
    experiment: Callable[..., Spec]  # of a random generator, and a value for each knob
    exercises: Mapping[str, Exercise]
    working: Mapping[str, Any] = {}  # further values for the written solutions, which the student must not be given
    makes_its_point: bool = True  # if not, other numbers are tried


def chance_of_at_most(total: int) -> float:
    return sum(chance(lower) for lower in WAYS if lower <= total)


def with_article(total: int) -> str:
    """A total as in "a 6" and "an 8"."""
    return f"an {total}" if total in (8, 11) else f"a {total}"


def _racer_on(board: Board, passed_over: int) -> Racer:
    """On the two richest corners that have three different numbers, with so many passed over for the second."""
    on_three_numbers = [
        corner
        for corner in CORNERS
        if len({board.chips[tile] for tile in TILES_AT[corner] if tile in board.chips}) == 3
    ]
    first, *others = sorted(on_three_numbers, key=lambda corner: -pips(board, corner))
    free = [corner for corner in others if corner not in NEXT_CORNERS[first]]
    second = free[passed_over % len(free)]
    return Racer(board, settlements=[first, second], roads=[SIDES_AT[first][0], SIDES_AT[second][0]])


class LessonSetting:
    """The position that the lessons ask about, and the numbers that several of them take from it.

    Unless they are `varied`, the numbers are the ones that the board suggests. Each `attempt` gives other numbers on
    the same board.
    """

    def __init__(self, seed: int | None, varied: bool = False, attempt: int = 0) -> None:
        self.seed = 0 if seed is None else seed
        self.attempt = attempt
        self.is_varied = varied or attempt >= _ATTEMPTS_BEFORE_VARYING
        self._random = random.Random(f"lesson {seed} {attempt}")
        self.racer = example_racer() if seed is None else _racer_on(Board.random(seed), attempt // ATTEMPTS_PER_RACER)
        self.board = board = self.racer.board
        self.corner = self.racer.settlements[0]
        tiles = sorted(TILES_AT[self.corner], key=lambda tile: -WAYS[board.chips[tile]])
        self.chips = [board.chips[tile] for tile in tiles]  # the corner's, the most pips first
        self.resource = board.resources[tiles[0]]
        # Two totals to ask about. Varied ones need not be the corner's, since rich corners are much alike.
        self.chip = self.pick(self.chips[0], _ASKED_CHIPS)
        self.second_chip = self.pick(self.chips[1], [chip for chip in _ASKED_CHIPS if chip != self.chip])
        # A hard way out of the desert. A 2 will not do, since "2 or less" is the same as "exactly 2".
        exits = [tile for tile in NEIGHBOURS[board.desert] if board.chips.get(tile, 0) > 2]
        hardest = min(exits, key=board.chips.__getitem__)
        hard = [tile for tile in exits if board.chips[tile] in HARD_CHIPS]
        self.exit = self.pick(hardest, hard if hard else [hardest])
        self.chip_chance = chance(self.chip)
        self.income = ROLLS_PER_TURN * sum(self.racer.income.values())  # cards per own turn

    def draw(self, options: Sequence[T]) -> T:
        """One of them, by the seed."""
        return self._random.choice(options)

    def pick(self, usual: T, options: Sequence[T]) -> T:
        """`usual`, or one of the options if the numbers are varied."""
        return self.draw(options) if self.is_varied else usual


def roll(rng: np.random.Generator, *shape: int) -> NDArray[np.int64]:
    return rng.choice(THROWS, shape)


def turns_for(rolls: NDArray[np.int64]) -> NDArray[np.int64]:
    """The own turns that hold so many rolls, rounded up."""
    return (rolls + ROLLS_PER_TURN - 1) // ROLLS_PER_TURN


def histogram(
    x_title: str, values: ArrayLike, exact: Mapping[int, float] | None = None, width: int = 1
) -> charts.Panel:
    """The shares of whole numbers, `width` of them to a bar, with the exact chances as dots."""
    middles = np.ceil(np.asarray(values) / width) * width - (width - 1) / 2
    seen, counts = np.unique(middles, return_counts=True)
    shown = seen <= np.quantile(middles, _SHARE_SHOWN, method="higher")
    shares = bars(seen[shown], counts[shown] / counts.sum(), SERIES[5], 0.8 * width)
    panel = charts.Panel(x_title, "share", [shares], y=charts.PERCENT)
    if exact:
        panel.traces.append(
            dots([point for point in exact.items() if point[0] <= max(12, seen[shown][-1])], 6, INK, PAPER)
        )
    return panel


def curves(x_title: str, y_title: str, x: ArrayLike, named: Mapping[str, ArrayLike]) -> charts.Panel:
    panel = charts.Panel(x_title, y_title)
    for index, (name, y) in enumerate(named.items()):
        colour, dash = charts.series(index)
        panel.traces.append(lines([list(zip(np.asarray(x), np.asarray(y), strict=True))], colour, 2.2, dash, name=name))
    return panel


def figure(title: str, *panels: charts.Panel) -> Spec:
    return charts.chart(title, panels, (700, 200))


# ----------------------------------------------------------------------------
# The charts around a prediction: the experiment while it waits for one, and the guess against the answer.


def waiting_experiment(unit: Unit) -> Spec:
    """It has the size and the axes of the experiment's real charts, since a live chart cannot gain any."""
    layout = unit.experiment(np.random.default_rng(), *(options[0] for options in unit.knobs.values()))["layout"]
    hidden = {name: axis | {"visible": False} for name, axis in layout.items() if name[1:].startswith("axis")}
    title = title_settings("Make your prediction first, above. Then press “run again”.", layout["width"])
    return {"data": [], "layout": layout | hidden | {"title": title}}


def guess_against_answer(guess: float, asked: Prediction) -> Spec:
    answer = asked.answer()
    names = charts.named_ticks([f"your prediction: {guess:.4g}", f"the answer: {answer:.4g}"])
    traces = [bars([0], [guess], SERIES[1], 0.5), bars([1], [answer], SERIES[0], 0.5)]
    return charts.chart("", [charts.Panel("", asked.unit, traces, x=names)], (280, 170))
