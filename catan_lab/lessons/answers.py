"""Reading a student's answer, and telling what is wrong with it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from fractions import Fraction
from html import escape
from typing import Any, NamedTuple

import numpy as np

from catan_lab.errors import ReadError, quote
from catan_lab.island.resources import fold_text
from catan_lab.lessons.mistakes import MISTAKES

_NUMBER = r"\d{1,15}(?:\.\d{0,20})?|\.\d{1,20}"
_TYPED = re.compile(rf"(-?(?:{_NUMBER}))(?:\s*(?:/|⁄|in|out of)\s*({_NUMBER}))?\s*(%?)")
_GREY = "#5d6570"
_VERDICT_COLOURS = {True: "#00876c", False: "#d55e00", None: _GREY}


class Below(NamedTuple):
    """A mistake that shows as any answer under this."""

    limit: float


class Exercise(NamedTuple):
    """`answer` is a number, or a function that a student's must match on the `trials`, each a tuple of arguments."""

    question: str
    answer: Any
    hints: Sequence[str]
    mistakes: Mapping[str, Any]  # by name, the answer that each leads to
    trials: Sequence[tuple[Any, ...]] = ()
    within: float = 0.01  # the relative error that still counts as right


class Message:
    """Text for a cell's output."""

    def __init__(self, text: str, colour: str = _GREY) -> None:
        self._text = text
        self._colour = colour

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {self._colour}; padding: 4px 10px; white-space: pre-line; font-size: 14px"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(self._text)}</div>'

    def __repr__(self) -> str:
        return self._text


class Feedback(Message):
    """The verdict on an answer, from `Lesson.check`. It shows itself, and is true if the answer was right.

    Attributes
    ----------
    correct : bool or None
        Whether the answer was right; None while there is no answer.
    mistake : str or None
        The name of the usual mistake that gives this answer, if there is one.

    Examples
    --------
    >>> import catan_lab as cl
    >>> feedback = cl.Lesson(1).check("chance", "1/11")
    >>> feedback.correct, feedback.mistake
    (False, 'eleven equally likely totals')
    """

    def __init__(self, correct: bool | None, text: str, mistake: str | None = None) -> None:
        super().__init__(text, _VERDICT_COLOURS[correct])
        self.correct = correct
        self.mistake = mistake

    def __bool__(self) -> bool:
        return bool(self.correct)


def unanswered() -> Feedback:
    return Feedback(None, "Not answered yet. Put your answer in place of the three dots.")


def read_number(typed: object) -> float:
    """A number, or a text such as "5/36", "1 in 6" or "13.9%"."""
    if isinstance(typed, np.ndarray | np.generic) and typed.size == 1:
        typed = typed.item()
    if isinstance(typed, int | float | Fraction) and not isinstance(typed, bool) and -1e300 < typed < 1e300:
        return float(typed)
    if isinstance(typed, str):
        text = fold_text(typed).strip()
        if re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)", text):
            raise ReadError(
                f"the comma in {quote(typed)} could mark thousands or decimals; leave it out, or use a point"
            )
        if found := _TYPED.fullmatch(text.replace(",", ".")):
            numerator, denominator, percent_sign = found.groups(default="1")
            divisor = Fraction(denominator) * (100 if percent_sign else 1)
            if divisor != 0:
                return float(Fraction(numerator) / divisor)
    raise ReadError(f'{quote(typed)} is not a number; write 0.25, 1/4, "1 in 4" or "25%"')


def _agrees(given: float, wanted: Any, within: float) -> bool:
    """Rounding to two significant digits is fine, but a count must be exact."""
    if isinstance(wanted, Below):
        return given < wanted.limit
    if isinstance(wanted, int):
        return math.isclose(given, wanted, abs_tol=1e-9)
    return math.isclose(given, wanted, rel_tol=within, abs_tol=1e-9) or math.isclose(given, float(f"{wanted:.2g}"))


def _wrong_answer(matches: Callable[[Any], bool], exercise: Exercise, otherwise: str) -> Feedback:
    """Name the first usual mistake whose answer `matches` the student's, or else say `otherwise`."""
    for name, answer in exercise.mistakes.items():
        if matches(answer):
            return Feedback(False, f"Not yet. A usual mistake: {name}. {MISTAKES[name]}", name)
    return Feedback(False, f"Not yet. {otherwise}")


def _check_function(exercise: Exercise, given: object) -> Feedback:
    if not callable(given):
        return Feedback(False, "This one asks for a function. Give its name, with no brackets after it.")
    results = []
    for trial in exercise.trials:
        try:
            if (result := given(*deepcopy(trial))) is None or result is ...:
                return unanswered()
            results.append(read_number(result))
        except Exception as error:
            return Feedback(
                False, f"Not yet. For {_trial_text(trial)}, your function failed: {type(error).__name__}: {error}"
            )

    def misses(function: Callable[..., Any]) -> list[tuple[tuple[Any, ...], float]]:
        pairs = zip(exercise.trials, results, strict=True)
        return [(trial, result) for trial, result in pairs if not _agrees(result, function(*trial), exercise.within)]

    if not (missed := misses(exercise.answer)):
        return Feedback(True, f"Right, in all {len(results)} cases tried.")
    trial, result = missed[0]
    otherwise = f"For {_trial_text(trial)}, it gives {result:.4g}."
    return _wrong_answer(lambda wrong: not misses(wrong), exercise, otherwise)


def _trial_text(trial: tuple[Any, ...]) -> str:
    return ", ".join(
        quote(argument.round(3).tolist() if isinstance(argument, np.ndarray) else argument) for argument in trial
    )


def check(exercise: Exercise, given: object) -> Feedback:
    """Mark what a student gave for an exercise."""
    if given is None or given is ...:
        return unanswered()
    if exercise.trials:
        return _check_function(exercise, given)
    try:
        number = read_number(given)
    except ReadError as error:
        return Feedback(False, f"That cannot be checked: {error}.")
    if _agrees(number, exercise.answer, exercise.within):
        return Feedback(True, f"Right: {exercise.answer:.4g}.")
    meant_percent = exercise.answer < 1 and _agrees(number / 100, exercise.answer, exercise.within)
    otherwise = 'If you mean a percentage, write it as in "25%".' if meant_percent else "Try again, or ask for a hint."
    return _wrong_answer(lambda wrong: _agrees(number, wrong, exercise.within), exercise, otherwise)
