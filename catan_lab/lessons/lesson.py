"""One lesson, as its notebook sees it."""

from collections import Counter
from copy import deepcopy
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from catan_lab.checks import check_choice, check_int
from catan_lab.errors import ReadError
from catan_lab.figures import charts
from catan_lab.figures.style import SERIES, bars
from catan_lab.lessons import answers
from catan_lab.lessons.answers import Feedback, Message
from catan_lab.lessons.unit import LessonSetting, Unit

if TYPE_CHECKING:
    from catan_lab.lessons.experiment import Experiment

UNITS = ("spaces", "moments", "waiting", "conditions", "chains", "sampling", "paths", "decisions")


class Lesson:
    """Lesson 1 to 8, on the beginners' board or on a seed's. `given` holds the numbers that its questions name."""

    def __init__(self, number: int, *, seed: int | None = None) -> None:
        self._name = UNITS[check_int("a lesson's number", number, 1, len(UNITS)) - 1]
        self._setting = setting = LessonSetting(None if seed is None else check_int("seed", seed, 0))
        self.board, self.racer = setting.board, setting.racer
        # A copy, so that what a student does to these numbers cannot change the answers.
        self.given = SimpleNamespace(**deepcopy(self._unit.given))
        self.prediction: float | None = None
        self._revealed, self._hinted = False, Counter[str]()

    @cached_property
    def _unit(self) -> Unit:
        unit: Unit = import_module(f"catan_lab.lessons.units.{self._name}").unit(self._setting)
        return unit

    def __getstate__(self) -> dict[str, Any]:
        """The student's progress, which a copy does not share. The unit holds local functions, and is made again."""
        state = vars(self) | {"_hinted": self._hinted.copy()}
        state.pop("_unit", None)
        return state

    def _exercise(self, name: str) -> answers.Exercise:
        return self._unit.exercises[check_choice("an exercise", name, self._unit.exercises)]

    def ask(self, name: str) -> Message:
        """The question of an exercise, or of the "prediction"."""
        questions = {"prediction": self._unit.prediction.question}
        questions |= {key: exercise.question for key, exercise in self._unit.exercises.items()}
        return Message(questions[check_choice("an exercise", name, questions)], SERIES[0])

    def predict(self, guess: object) -> Message:
        """Record a guess. It can be changed until the answer has been shown."""
        if guess is None or guess is ...:
            return answers.unanswered()
        if self._revealed:
            return Message(f"You have seen the answer, so your prediction stays at {self.prediction:.4g}.")
        try:
            self.prediction = answers.read_number(guess)
        except ReadError as error:
            return Feedback(False, f"That was not recorded: {error}.")
        return Message(f"Recorded: {self.prediction:.4g} {self._unit.prediction.unit}.")

    def reveal(self) -> Any:
        """The prediction drawn against the answer, once there is a prediction."""
        if self.prediction is None:
            return Message("Make your prediction first, above. A wrong one teaches more than none.")
        from catan_lab.figures import spec

        self._revealed, (_, unit, work_out) = True, self._unit.prediction
        values = {"your prediction": self.prediction, "the answer": work_out()}
        names = charts.named_ticks([f"{name}: {value:.4g}" for name, value in values.items()])
        traces = [bars([at], [value], SERIES[1 - at], 0.5) for at, value in enumerate(values.values())]
        return spec.figure(charts.chart("", [charts.Panel("", unit, traces, x=names)], (420, 170)))

    def experiment(self) -> "Experiment":
        """The lesson's widget."""
        from catan_lab.lessons.experiment import Experiment

        return Experiment(self._unit)

    def check(self, name: str, answer: object) -> Feedback:
        """Mark a number, a text such as "5/36" or "14%", or a function."""
        return answers.check(self._exercise(name), answer)

    def hint(self, name: str) -> Message:
        """One more hint on each call."""
        hints = self._exercise(name).hints
        self._hinted[name] += 1
        return Message(
            "\n".join(f"Hint {at} of {len(hints)}: {hint}" for at, hint in enumerate(hints[: self._hinted[name]], 1))
        )
