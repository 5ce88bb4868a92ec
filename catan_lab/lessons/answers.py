"""Exercises, and telling what is wrong with an answer. `Lesson.check` and `catan-lab mark` both judge by a `Key`."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from catan_lab.errors import ReadError, quote
from catan_lab.lessons.messages import Feedback, unanswered
from catan_lab.lessons.mistakes import MISTAKES
from catan_lab.lessons.records import Numbers
from catan_lab.lessons.typed_numbers import read_number

USUAL_TOLERANCE = 0.01
# A mistake must lie this many tolerances from the answer, so that it is still caught once it has been rounded.
_CLEARANCE = 1.5
_CLOSE = 0.05  # a wrong answer within this share of the right one may only have been rounded too much


class Below(NamedTuple):
    """A mistake that shows as any wrong answer under this."""

    limit: float


class Key(NamedTuple):
    """What an exercise's answer and its mistakes come to, as plain numbers. An int is a count, and must be exact."""

    right: Numbers
    mistakes: Mapping[str, Numbers | Below]
    within: float

    def accepts(self, given: Numbers) -> bool:
        return _all_agree(given, self.right, self.within)

    def mistake_behind(self, given: Numbers) -> str | None:
        """The first named mistake that leads to this answer, if the answer is wrong."""
        if self.accepts(given):
            return None
        for name, wrong in self.mistakes.items():
            if isinstance(wrong, Below):
                if len(given) == 1 and given[0] < wrong.limit:
                    return name
            elif _all_agree(given, wrong, self.within):
                return name
        return None

    def unnoticed_mistakes(self) -> list[str]:
        """The named mistakes that come so near the answer that they could pass as right."""
        return [
            name
            for name, wrong in self.mistakes.items()
            if not isinstance(wrong, Below) and _all_agree(wrong, self.right, _CLEARANCE * self.within)
        ]


class Exercise(NamedTuple):
    """`answer` is a number, or a function that a student's must match on the `trials`, each a tuple of arguments."""

    question: str
    answer: Any
    hints: Sequence[str]
    mistakes: Mapping[str, Any]  # by name, the answer that each leads to
    trials: Sequence[tuple[Any, ...]] = ()
    within: float = USUAL_TOLERANCE  # the relative error that still counts as right
    advice: Mapping[str, str] = MISTAKES  # what to say about each mistake

    def key(self) -> Key:
        mistakes = {
            name: wrong if isinstance(wrong, Below) else self._numbers_of(wrong)
            for name, wrong in self.mistakes.items()
        }
        return Key(self._numbers_of(self.answer), mistakes, self.within)

    def _numbers_of(self, answer: Any) -> Numbers:
        results = [answer(*trial) for trial in self.trials] if self.trials else [answer]
        return [result if isinstance(result, int) else float(result) for result in results]


def _agrees(given: float, wanted: float, within: float) -> bool:
    """Rounding to two significant digits is fine, but a count must be exact."""
    if isinstance(wanted, int):
        return math.isclose(given, wanted, abs_tol=1e-9)
    return math.isclose(given, wanted, rel_tol=within, abs_tol=1e-9) or math.isclose(given, float(f"{wanted:.2g}"))


def _all_agree(given: Numbers, wanted: Numbers, within: float) -> bool:
    return len(given) == len(wanted) and all(_agrees(*pair, within) for pair in zip(given, wanted, strict=True))


def check(exercise: Exercise, given: object) -> tuple[Numbers | None, Feedback]:
    """What a student's answer comes to, or None if there is none yet; and the verdict on it."""
    if given is ...:
        return None, unanswered()
    if given is None:
        return None, Feedback(None, "Not answered yet: this is None, which a function gives if it has no `return`.")
    try:
        numbers = _results_of(given, exercise) if exercise.trials else [_one_number(given)]
    except ReadError as error:
        return [], Feedback(False, str(error))
    if numbers is None:
        return None, unanswered()
    return numbers, _verdict(exercise, numbers)


def _one_number(given: object) -> float:
    if callable(given):
        raise ReadError("This one asks for a number. To get one from a function, call it, with brackets.")
    try:
        return read_number(given)
    except ReadError as error:
        raise ReadError(f"That cannot be checked: {error}.") from None


def _results_of(given: object, exercise: Exercise) -> Numbers | None:
    """What a student's function gives on each trial; None if it still returns only the three dots."""
    if not callable(given):
        raise ReadError("This one asks for a function. Give its name, with no brackets after it.")
    results = [_result_of(given, exercise, trial) for trial in exercise.trials]
    if all(result is ... for result in results):
        return None
    numbers = []
    for trial, result in zip(exercise.trials, results, strict=True):
        opening = f"Not yet. For {_trial_text(exercise, trial)}, your function"
        if result is None:
            raise ReadError(f"{opening} returns nothing. Every branch needs a `return`; `print` only shows a value.")
        if result is ...:
            raise ReadError(f"{opening} still returns the three dots.")
        try:
            numbers.append(read_number(result))
        except ReadError:
            raise ReadError(f"{opening} returns {quote(result)}, where one number is wanted.") from None
    return numbers


def _result_of(function: Callable[..., object], exercise: Exercise, trial: tuple[Any, ...]) -> object:
    try:
        return function(*deepcopy(trial))
    except Exception as error:
        raise ReadError(
            f"Not yet. For {_trial_text(exercise, trial)}, your function failed: {type(error).__name__}: {error}"
        ) from None


def _trial_text(exercise: Exercise, trial: tuple[Any, ...]) -> str:
    """Several arguments go by their names."""
    shown = [quote(np.round(one, 3).tolist() if isinstance(one, np.ndarray | float) else one) for one in trial]
    if len(shown) == 1:
        return shown[0]
    names = inspect.signature(exercise.answer).parameters
    return " and ".join(f"{name}={argument}" for name, argument in zip(names, shown, strict=True))


def _praise(exercise: Exercise, numbers: Numbers, right: Numbers) -> str:
    if exercise.trials:
        return "Right, in both cases tried." if len(numbers) == 2 else f"Right, in all {len(numbers)} cases tried."
    given, exact = f"{numbers[0]:.4g}", f"{right[0]:.4g}"
    return f"Right: {exact}." if given == exact else f"Right: {exact}. Your {given} is near enough."


def _verdict(exercise: Exercise, numbers: Numbers) -> Feedback:
    key = exercise.key()
    if key.accepts(numbers):
        return Feedback(True, _praise(exercise, numbers, key.right))
    if name := key.mistake_behind(numbers):
        return Feedback(False, f"Not yet. A usual mistake: {name}. {exercise.advice[name]}", name)
    for trial, result, right in zip(exercise.trials, numbers, key.right, strict=False):
        if not _agrees(result, right, key.within):
            return Feedback(False, f"Not yet. For {_trial_text(exercise, trial)}, it gives {result:.4g}.")
    if key.right[0] < 1 and key.accepts([numbers[0] / 100]):
        return Feedback(False, 'Not yet. If you mean a percentage, write it as in "25%".')
    if not isinstance(key.right[0], int) and math.isclose(numbers[0], key.right[0], rel_tol=_CLOSE):
        return Feedback(False, "Not yet, but close. If you rounded, keep more digits on the way, or use fractions.")
    return Feedback(False, "Not yet. Try again, or ask for a hint.")
