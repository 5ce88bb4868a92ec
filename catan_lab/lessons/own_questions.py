"""A teacher's own questions, and the packed form in which they travel inside a student's notebook."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from catan_lab._checks import as_list, check_type
from catan_lab.errors import ReadError, quote
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.typed_numbers import read_number

FORMAT = 1
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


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
        number = read_number(value)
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
