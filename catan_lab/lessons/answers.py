"""Exercises, a teacher's own among them, and telling what is wrong with an answer.

`Lesson.check` and `catan-lab mark` both judge by an `AnswerKey`.
"""

import base64
import inspect
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from catan_lab._checks import as_list, check_type
from catan_lab.board.resources import fold_text
from catan_lab.errors import ReadError, quote
from catan_lab.lessons.records import Numbers

PERCENT = "percent"  # the unit of a prediction that asks for a percentage

_NUMBER = r"\d{1,15}(?:\.\d{0,20})?|\.\d{1,20}"
_TYPED = re.compile(rf"(-?(?:{_NUMBER}))(?:\s*(?:/|⁄|in|out of)\s*({_NUMBER}))?\s*(%|percent|)")
_LARGEST = 1e300

USUAL_TOLERANCE = 0.01
# A mistake must lie this many tolerances from the answer, so that it is still caught once it has been rounded.
_CLEARANCE = 1.5
_CLOSE = 0.05  # a wrong answer within this share of the right one may only have been rounded too much

FORMAT = 1  # of a teacher's own questions, as they travel packed inside a student's notebook
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")

# The usual mistakes by name, and what to say about each.
MISTAKES = {
    "eleven equally likely totals": "There are eleven totals, but it is the 36 pairs of faces that are equally likely.",
    "unordered pairs": "A 1 and a 2 can fall in two ways. Imagine one red die and one blue.",
    "multiplying alternatives": (
        "Chances multiply for “this and that”. For “this or that”, when both cannot happen, add."
    ),
    "adding overlapping chances": (
        "It can happen more than once, so adding counts some cases twice. Find the chance of never."
    ),
    "chips for pips": "A chip's number is not how often it comes. Count its pips.",
    "only my own roll": "Everyone's rolls pay, and everyone's sevens count. A turn has four rolls.",
    "assuming independence": "These hang on the same roll, so their variances do not simply add.",
    "a variance for each total": "If one total comes, the others do not. So their variances do not simply add.",
    "the mean of the square": "That is E[X²]. The variance is what is left after taking off the square of the mean.",
    "adding spreads": "Over independent rolls variances add, so the spread grows with the square root.",
    "the variance for the spread": "That is the variance. The standard deviation is its square root.",
    "exactly for at most": "Other outcomes do as well. Add up all of them.",
    "leaving out the edge": "At most includes the number itself.",
    "not counting the success": "That counts the failures. The try that succeeds is a try too.",
    "counting the success": "Only the failed tries cost extra turns. They average one less than all the tries.",
    "the gambler's fallacy": "Dice have no memory. After any run of bad luck, the next roll is as it ever was.",
    "the mean of a maximum": "That is the larger mean. But either wait can be the later, so both take longer.",
    "the earlier for the later": "That is the wait for the first of the two. The question asks for the last.",
    "one after the other": "The two waits run at the same time, so the whole is less than their sum.",
    "the wrong side": "That uses the chance of the opposite event. Take that chance from 1.",
    "rounding the wrong way": "Half a card was rounded the other way. See again which way the rule goes.",
    "half a card": "Cards are whole, so the half must be rounded.",
    "a forgotten 7": "One roll in six is a 7, and here that changes things.",
    "pooling the piles": "The pile is chosen first, so a card in the small pile is likelier than one in the large.",
    "swapping the condition": "The chance of A given B is not that of B given A.",
    "the joint chance for the conditional": "That is the chance of both. Divide it by the chance of what you saw.",
    "ignoring the evidence": "That was the chance before you saw anything. What you saw favours one side.",
    "the bill over the mean income": (
        "Cards come in lumps and at the wrong times, and what is left over was paid for too."
    ),
    "waiting for a streak": "The cards need not come on successive rolls. One that has come is kept.",
    "no square root": (
        "An error shrinks with the square root of the number of games, so halving it takes four times as many."
    ),
    "spread for error": "That is how single results vary. Their mean varies far less.",
    "error for margin": "That is the standard error. The margin is 1.96 times as large.",
    "one noisy side": "Both means are uncertain, and their variances add.",
    "too many degrees of freedom": "The counts must add up to the number of rolls, so one of them is not free.",
    "one test among many": "Every comparison is another chance of a false alarm.",
    "a forgotten road": "A step costs half where the driver has a road on the tile.",
    "a forgotten desert": "The wait to leave the desert costs no cards, but it does cost turns.",
    "a forgotten price": "The build has to be paid for first, out of the old income.",
    "ignoring who goes first": "If both would finish in the same round, the earlier seat wins.",
    "playing for the mean": "Only finishing in time counts here, however late a failure would be.",
    "sunk cost": "Cards already spent are gone either way. Compare only what is still to come.",
}


def _read(typed: object) -> tuple[float, bool]:
    """The number, and whether it was written as a share of a whole: as a fraction, or with a percent sign."""
    if isinstance(typed, np.ndarray | np.generic) and typed.size == 1:
        typed = typed.item()
    if isinstance(typed, Decimal) and typed.is_finite():
        typed = float(typed)
    if isinstance(typed, Real) and not isinstance(typed, bool) and abs(typed) < _LARGEST:  # type: ignore[operator]
        return float(typed), isinstance(typed, Fraction) and typed.denominator != 1
    if isinstance(typed, str):
        text = fold_text(typed).strip()
        if re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)", text):
            raise ReadError(
                f"the comma in {quote(typed)} could mark thousands or decimals; leave it out, or use a point"
            )
        if found := _TYPED.fullmatch(text.replace(",", ".")):
            numerator, denominator, percent_sign = found.groups()
            divisor = Fraction(denominator or 1) * (100 if percent_sign else 1)
            if divisor != 0:
                return float(Fraction(numerator) / divisor), bool(denominator or percent_sign)
    raise ReadError(f'{quote(typed)} is not a number; write 0.25, 1/4, "1 in 4" or "25%"')


def _read_number(typed: object) -> float:
    """A number, or a text such as "5/36", "1 in 6" or "13.9%"."""
    return _read(typed)[0]


def read_guess(typed: object, unit: str) -> float:
    """A prediction in its own unit. Where that is percent, 50, "50%" and "1 in 2" all give 50."""
    number, is_share = _read(typed)
    if unit != PERCENT:
        if isinstance(typed, str) and fold_text(typed).strip().endswith(("%", PERCENT)):
            raise ReadError(f"the question asks for a number of {unit}, not for a percentage")
        return number
    if is_share:
        return round(100 * number, 10)
    if 0 < number < 1:
        raise ReadError(f'{number:.4g} could mean "{100 * number:.4g}%" or "{number:.4g}%"; write the one you mean')
    return number


class Below(NamedTuple):
    """A mistake that shows as any wrong answer under this."""

    limit: float


class AnswerKey(NamedTuple):
    """What an exercise's answer and its mistakes come to, as plain numbers. An int is a count, and must be exact."""

    right: Numbers
    mistakes: Mapping[str, Numbers | Below]
    within: float

    def accepts(self, given: Numbers) -> bool:
        return _all_agree(given, self.right, self.within) and not self.is_too_rounded(given)

    def is_too_rounded(self, given: Numbers) -> bool:
        """Whether this could be the answer, but is also a named mistake to two digits, as 0.14 is 5/36 and 3/21."""
        if not _all_agree(given, self.right, self.within) or _are_same(given, self.right):
            return False
        return any(_are_same(given, map(_two_digits, wrong)) for wrong in self._wrong_answers().values())

    def mistakes_behind(self, given: Numbers) -> list[str]:
        """The named mistakes that lead to this answer, if it is wrong. With some numbers, two give the same."""
        if _all_agree(given, self.right, self.within):
            return []
        return [name for name, wrong in self.mistakes.items() if self._leads_to(wrong, given)]

    def _leads_to(self, wrong: Numbers | Below, given: Numbers) -> bool:
        if isinstance(wrong, Below):
            return len(given) == 1 and given[0] < wrong.limit
        return _all_agree(given, wrong, self.within)

    def _wrong_answers(self) -> dict[str, Numbers]:
        return {name: wrong for name, wrong in self.mistakes.items() if not isinstance(wrong, Below)}

    def unnoticed_mistakes(self) -> list[str]:
        """The named mistakes that come so near the answer that they could pass as right."""
        answers = self._wrong_answers().items()
        return [name for name, wrong in answers if _all_agree(wrong, self.right, _CLEARANCE * self.within)]


class Exercise(NamedTuple):
    """`answer` is a number, or a function that a student's must match on the `trials`, each a tuple of arguments."""

    question: str
    answer: Any
    hints: Sequence[str]
    mistakes: Mapping[str, Any]  # by name, the answer that each leads to
    trials: Sequence[tuple[Any, ...]] = ()
    within: float = USUAL_TOLERANCE  # the relative error that still counts as right
    advice: Mapping[str, str] = MISTAKES  # what to say about each mistake

    def key(self) -> AnswerKey:
        mistakes = {
            name: wrong if isinstance(wrong, Below) else self._numbers_of(wrong)
            for name, wrong in self.mistakes.items()
        }
        return AnswerKey(self._numbers_of(self.answer), mistakes, self.within)

    def _numbers_of(self, answer: Any) -> Numbers:
        results = [answer(*trial) for trial in self.trials] if self.trials else [answer]
        return [result if isinstance(result, int) else float(result) for result in results]


class Verdict(NamedTuple):
    correct: bool | None  # None while there is no answer
    text: str
    mistake: str | None = None


UNANSWERED = Verdict(None, "Not answered yet. Put your answer in place of the three dots.")


def _two_digits(number: float) -> float:
    return float(f"{number:.2g}")


def _are_same(given: Iterable[float], wanted: Iterable[float]) -> bool:
    return all(map(math.isclose, given, wanted))


def _agrees(given: float, wanted: float, within: float) -> bool:
    """Rounding to two significant digits is fine, but a count must be exact."""
    if isinstance(wanted, int):
        return math.isclose(given, wanted, abs_tol=1e-9)
    return math.isclose(given, wanted, rel_tol=within, abs_tol=1e-9) or math.isclose(given, _two_digits(wanted))


def _all_agree(given: Numbers, wanted: Numbers, within: float) -> bool:
    return len(given) == len(wanted) and all(_agrees(*pair, within) for pair in zip(given, wanted, strict=True))


def check(exercise: Exercise, given: object) -> tuple[Numbers | None, Verdict]:
    """What a student's answer comes to, or None if there is none yet; and the verdict on it."""
    if given is ...:
        return None, UNANSWERED
    if given is None:
        return None, Verdict(None, "Not answered yet: this is None, which a function gives if it has no `return`.")
    try:
        numbers = _results_of(given, exercise) if exercise.trials else [_one_number(given)]
    except ReadError as error:
        return [], Verdict(False, str(error))
    if numbers is None:
        return None, UNANSWERED
    return numbers, _verdict(exercise, numbers)


def _one_number(given: object) -> float:
    if callable(given):
        raise ReadError("This one asks for a number. To get one from a function, call it, with brackets.")
    try:
        return _read_number(given)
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
            numbers.append(_read_number(result))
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


def _verdict(exercise: Exercise, numbers: Numbers) -> Verdict:
    key = exercise.key()
    if key.accepts(numbers):
        return Verdict(True, _praise(exercise, numbers, key.right))
    if key.is_too_rounded(numbers):
        return Verdict(False, "Not yet: give more digits. A usual mistake rounds to this number too.")
    if names := key.mistakes_behind(numbers):
        told = " Or else: ".join(f"{name}. {exercise.advice[name]}" for name in names)
        return Verdict(False, f"Not yet. A usual mistake: {told}", " or ".join(names))
    for trial, result, right in zip(exercise.trials, numbers, key.right, strict=False):
        if not _agrees(result, right, key.within):
            return Verdict(False, f"Not yet. For {_trial_text(exercise, trial)}, it gives {result:.4g}.")
    if key.right[0] < 1 and key.accepts([numbers[0] / 100]):
        return Verdict(False, 'Not yet. If you mean a percentage, write it as in "25%".')
    if not isinstance(key.right[0], int) and math.isclose(numbers[0], key.right[0], rel_tol=_CLOSE):
        return Verdict(False, "Not yet, but close. If you rounded, keep more digits on the way, or use fractions.")
    return Verdict(False, "Not yet. Try again, or ask for a hint.")


class OwnQuestion(NamedTuple):
    name: str
    question: str
    answer: float
    hints: list[str]
    mistakes: dict[str, tuple[float, str]]  # by name, the answer that it leads to and what to say about it
    within: float
    solution: str

    def exercise(self) -> Exercise:
        wrong = {name: answer for name, (answer, _) in self.mistakes.items()}
        advice = {name: text for name, (_, text) in self.mistakes.items()}
        return Exercise(self.question, self.answer, self.hints, wrong, within=self.within, advice=advice)


def _number(what: str, value: object) -> float:
    """A whole number stays one, since a count is marked exactly."""
    try:
        number = _read_number(value)
    except ReadError as error:
        raise ReadError(f"{what}: {error}") from None
    return int(number) if isinstance(value, Integral) else number


def _mistakes(given: object) -> dict[str, tuple[float, str]]:
    form = 'write mistakes={"its name": (the wrong answer, "what to tell the student")}'
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ReadError(f"cannot read the mistakes {quote(given)}; {form}")
    mistakes = {}
    for name, about in given.items():
        match name, about:
            case str(), (wrong, str(advice)):
                mistakes[name] = (_number(f"the mistake {quote(name)}", wrong), advice)
            case _:
                raise ReadError(f"cannot read the mistake {quote(name)}; {form}")
    return mistakes


def checked(
    name: Any, question: Any, answer: object, hints: Any, mistakes: object, within: object, solution: Any
) -> OwnQuestion:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise ReadError(f"a question's name is one word of up to 40 letters a to z, digits and _, not {quote(name)}")
    check_type("question", question, str)
    check_type("solution", solution, str)
    hints = as_list("hints", hints)
    for hint in hints:
        check_type("a hint", hint, str)
    tolerance = _number("within", within)
    if not 0 <= tolerance < 1:
        raise ReadError(f"within is a share of the answer, such as 0.02 for 2%, not {quote(within)}")
    return OwnQuestion(name, question, _number("answer", answer), hints, _mistakes(mistakes), tolerance, solution)


def pack(questions: Iterable[OwnQuestion]) -> str:
    """Text that keeps the answers from a glance, though not from a student who decodes it. Solutions are left out."""
    content = {"format": FORMAT, "questions": [question._replace(solution="") for question in questions]}
    return base64.b64encode(json.dumps(content).encode()).decode()


def unpack(packed: str) -> list[OwnQuestion]:
    check_type("packed", packed, str)
    try:
        content = json.loads(base64.b64decode(packed))
        if content["format"] <= FORMAT:
            return [checked(*fields) for fields in content["questions"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ReadError("the packed questions are damaged; copy this cell from a fresh notebook") from None
    raise ReadError("these questions were packed by a newer Catan Lab; upgrade to load them")
