"""What a lesson is made of: the position that its numbers come from, its content, and the key to it."""

import random
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from catan_lab import __version__
from catan_lab._checks import check_bool, check_int
from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, NEIGHBOURS, NEXT_CORNERS, SIDES_AT, TILES_AT
from catan_lab.board.racer import Racer, example_racer
from catan_lab.board.resources import WAYS, chance
from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.lessons.answers import AnswerKey, Exercise, OwnQuestion
from catan_lab.lessons.records import PREDICTION
from catan_lab.plotting.style import Spec
from catan_lab.strategy.openings import pips

T = TypeVar("T")
Knobs = Mapping[str, Sequence[Any]]  # each control's label and options

TOPICS = ("spaces", "moments", "waiting", "conditions", "chains", "sampling", "paths", "decisions")  # in order
ROLLS_PER_TURN = 4  # from one own turn to the next, with four players
# The worked examples use 2, 7 and 12, so none of those is drawn as a student's own total.
_ASKED_CHIPS = (3, 4, 5, 6, 8, 9, 10, 11)
HARD_CHIPS = (3, 4, 5, 6)  # a try to leave the desert by these fails more often than not
ATTEMPTS_PER_RACER = 3  # after so many, a seed's second settlement moves
_ATTEMPTS_BEFORE_VARYING = 12  # if so many fail, the totals themselves may be at fault
_MOST_ATTEMPTS = 60


class Prediction(NamedTuple):
    question: str
    unit: str
    answer: Callable[[], float]  # some take a solve, which should wait until it is wanted


class Content(NamedTuple):
    """One lesson's numbers, questions and experiment. Each module in `topics/` makes one from a `LessonSetting`."""

    racer: Racer
    given: Mapping[str, Any]
    prediction: Prediction
    knobs: Knobs
    experiment: Callable[..., Spec]  # of a random generator, and a value for each knob
    exercises: Mapping[str, Exercise]
    working: Mapping[str, Any] = {}  # further values for the written solutions, which the student must not be given
    makes_its_point: bool = True  # if not, other numbers are tried


def _racer_on(board: Board, passed_over: int) -> Racer:
    """On the two richest corners that have three different numbers, with so many passed over for the second."""
    numbers = {corner: {board.chips[tile] for tile in TILES_AT[corner] if tile in board.chips} for corner in CORNERS}
    on_three_numbers = [corner for corner in CORNERS if len(numbers[corner]) == 3]
    first, *others = sorted(on_three_numbers, key=lambda corner: -pips(board, corner))
    free = [corner for corner in others if corner not in NEXT_CORNERS[first]]
    second = free[passed_over % len(free)]
    return Racer(board, settlements=[first, second], roads=[SIDES_AT[first][0], SIDES_AT[second][0]])


class LessonSetting:
    """The position that the lessons ask about, and the numbers that several of them take from it.

    Unless they are `varied`, the numbers are the ones that the board suggests. Each `attempt` gives other numbers on
    the same board.
    """

    def __init__(self, seed: int | None, varied: bool, attempt: int) -> None:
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
        self.exit = self.pick(hardest, hard or [hardest])
        self.chip_chance = chance(self.chip)
        self.income = ROLLS_PER_TURN * sum(self.racer.income.values())  # cards per own turn

    def draw(self, options: Sequence[T]) -> T:
        """One of them, by the seed."""
        return self._random.choice(options)

    def pick(self, usual: T, options: Sequence[T]) -> T:
        """`usual`, or one of the options if the numbers are varied."""
        return self.draw(options) if self.is_varied else usual


class LessonKey(NamedTuple):
    """All that marking needs of an edition, as plain data."""

    questions: dict[str, str]  # the prediction's too
    truth: float  # the answer to the prediction's question
    unit: str  # of that answer
    keys: dict[str, AnswerKey]  # by exercise
    advice: dict[str, str]  # on the mistakes in a teacher's own questions
    version: str  # of the kit that worked these out


class Edition:
    """One lesson on one board, with any questions that the teacher has added, and all the answers.

    A student's `Lesson` keeps one out of sight. The handouts and the marking work from it directly.
    """

    def __init__(self, number: int, seed: int | None, varied: bool) -> None:
        self.number = check_int("a lesson's number", number, 1, len(TOPICS))
        self.seed = None if seed is None else check_int("seed", seed, 0)
        self.varied = check_bool("varied", varied)
        self.own: dict[str, OwnQuestion] = {}

    def __getstate__(self) -> dict[str, Any]:
        """The content holds local functions, and is made again."""
        return {name: value for name, value in vars(self).items() if name != "content"}

    @cached_property
    def content(self) -> Content:
        """With the first numbers that make the lesson's point and let no named mistake pass."""
        topic = import_module(f"catan_lab.lessons.topics.{TOPICS[self.number - 1]}")
        # Lesson 1 begins with one total's ways, and would have just two answers if that were always the corner's best.
        varied = self.varied or (self.number == 1 and self.seed is not None)
        for attempt in range(_MOST_ATTEMPTS):
            found: Content = topic.content(LessonSetting(self.seed, varied, attempt))
            if found.makes_its_point and not any(one.key().unnoticed_mistakes() for one in found.exercises.values()):
                return found
        raise CatanError(
            f"the board of seed {self.seed} has no good example for lesson {self.number}; use another seed"
        )

    @cached_property
    def truth(self) -> float:
        """The answer to the prediction's question."""
        return self.content.prediction.answer()

    def exercises(self) -> dict[str, Exercise]:
        return {**self.content.exercises, **{name: own.exercise() for name, own in self.own.items()}}

    def questions(self) -> dict[str, str]:
        """The prediction's, and then each exercise's."""
        asked = {name: exercise.question for name, exercise in self.exercises().items()}
        return {PREDICTION: self.content.prediction.question} | asked

    def add(self, own: OwnQuestion) -> None:
        if own.name == PREDICTION or own.name in self.content.exercises:
            raise ReadError(f"lesson {self.number} already has a question called {quote(own.name)}; use another name")
        for mistake in own.exercise().key().unnoticed_mistakes():
            del own.mistakes[mistake]
            about = f"in the question {quote(own.name)}, the mistake {quote(mistake)}"
            warnings.warn(f"{about} comes too near the answer to be told from it, and is left out", stacklevel=3)
        self.own[own.name] = own

    def key(self) -> LessonKey:
        keys = {name: exercise.key() for name, exercise in self.exercises().items()}
        advice = {name: text for own in self.own.values() for name, (_, text) in own.mistakes.items()}
        return LessonKey(self.questions(), self.truth, self.content.prediction.unit, keys, advice, __version__)
