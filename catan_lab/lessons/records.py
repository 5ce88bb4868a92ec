"""What a lesson says in a cell's output, and what it keeps.

The record of an answer lies unseen in the output of its cell, and `catan-lab mark` reads it from there. A student's
progress lies in a hidden file, so that it outlives the kernel.
"""

import json
import math
import re
import warnings
import zlib
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab._files import read_text, write_whole
from catan_lab.board.resources import fold_text
from catan_lab.errors import CatanError, ReadError

MIME_TYPE = "application/vnd.catan-lab.answer+json"
FORMAT = 1
PREDICTION = "prediction"  # stands where an exercise's name would
_MOST_TRIES = 20  # of one exercise; later ones are checked, but not kept
_LARGEST_FILE = 1_000_000  # characters
_GREY = "#5d6570"
_VERDICT_COLOURS = {True: "#00876c", False: "#d55e00", None: _GREY}

# What an answer came to: one number, or a function's result on each trial. It is empty if the answer gave no number.
Numbers = list[float]


@lru_cache(maxsize=4096)  # a class's names are compared in pairs
def plain_name(student: str, *, keep_number: bool = False) -> str:
    """A name however it is spaced and capitalised, and without the "(2)" that tells namesakes apart."""
    name = " ".join(fold_text(student).split())
    return name if keep_number else re.sub(r"( ?\(\d+\))+$", "", name)


class AnswerRecord(NamedTuple):
    lesson: int
    seed: int | None
    varied: bool
    student: str | None
    exercise: str
    answer: Numbers | None  # None while the dots are still there
    tries: list[Numbers]  # the different answers given so far, the first one first
    time: float  # in seconds since 1970, by the student's clock
    version: str  # of the kit

    def as_output(self) -> dict[str, Any]:
        return {MIME_TYPE: {"format": FORMAT, **self._asdict()}}

    def leave_in_cell(self) -> None:
        """As an unseen output of its own, since the verdict may be printed, assigned or not shown at all."""
        from IPython import get_ipython

        if shell := get_ipython():
            shell.display_pub.publish(self.as_output() | {"text/html": ""})  # or some hosts ask for a renderer


def _is_number(value: object) -> bool:
    """Whether a value from JSON is a finite number."""
    return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 10**300)


def _are_numbers(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_number, value))


def _are_tries(value: object) -> bool:
    return isinstance(value, list) and all(map(_are_numbers, value))


def read_record(stored: object) -> AnswerRecord:
    """A record from a notebook, which anyone may have edited."""
    match stored:
        case {"format": int(stored_format)} if stored_format > FORMAT:
            raise ReadError("it was run with a newer Catan Lab; upgrade to mark it")
        case {
            "lesson": int(lesson),
            "seed": int() | None as seed,
            "varied": bool(varied),
            "student": str() | None as student,
            "exercise": str(exercise),
            "answer": answer,
            "tries": tries,
            "time": time,
            "version": str(version),
        } if (answer is None or _are_numbers(answer)) and _are_tries(tries) and _is_number(time):
            return AnswerRecord(lesson, seed, varied, student, exercise, answer, tries, time, version)
    raise ReadError("one of its recorded answers is damaged; ask for it to be run and saved again")


@dataclass
class Progress:
    prediction: float | None = None
    has_seen_answer: bool = False  # to the prediction's question
    tries: dict[str, list[Numbers]] = field(default_factory=dict)  # by exercise

    def add_try(self, exercise: str, answer: Numbers) -> None:
        earlier = self.tries.setdefault(exercise, [])
        if answer not in earlier and len(earlier) < _MOST_TRIES:
            earlier.append(answer)


def file_for(lesson: int, seed: int | None, student: str) -> Path:
    """A student's hidden file in the working folder, which in Jupyter is the notebook's.

    Release 0.2.0 kept one file for all in a folder. That goes to the first student who asks.
    """
    board = "" if seed is None else f"-seed-{seed}"
    shared = Path.cwd() / f".catan-lab-lesson-{lesson}{board}.json"
    own = shared.with_suffix(f".{zlib.crc32(student.encode(errors='replace')):08x}.json")
    try:
        if shared.exists() and not own.exists():
            load(shared)  # a faulty file keeps its name
            shared.rename(own)
    except OSError:
        return shared
    return own


def load(path: Path) -> Progress:
    try:
        stored = json.loads(read_text(path, _LARGEST_FILE))
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"format": int(stored_format)} if stored_format > FORMAT:
            raise ReadError(f"{path} was written by a newer Catan Lab; upgrade, or delete it to start afresh")
        case {"prediction": prediction, "has_seen_answer": bool(has_seen_answer), "tries": dict(tries)} if (
            prediction is None or _is_number(prediction)
        ) and all(map(_are_tries, tries.values())):
            return Progress(prediction, has_seen_answer, tries)
    raise ReadError(f"{path} is damaged; delete it to start the lesson afresh")


def save(path: Path, progress: Progress) -> None:
    """A folder that cannot be written to must not stop the lesson."""
    try:
        write_whole(path, json.dumps({"format": FORMAT, **asdict(progress)}))
    except CatanError as error:
        warnings.warn(f"your prediction will not outlast a restart: {error}", stacklevel=1)


class Message:
    """Text for a cell's output, which may take the record of an answer along."""

    def __init__(self, text: str, colour: str = _GREY, record: AnswerRecord | None = None) -> None:
        self._text = text
        self._colour = colour
        self._record = record

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {self._colour}; padding: 4px 10px; white-space: pre-line; font-size: 14px"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(self._text)}</div>'

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return {} if self._record is None else self._record.as_output()

    def __repr__(self) -> str:
        return self._text


class Feedback(Message):
    """The verdict on an answer, from `Lesson.check`. It shows itself, and is true if the answer was right.

    Attributes
    ----------
    correct : bool or None
        Whether the answer was right; None while there is no answer.
    mistake : str or None
        The name of the usual mistake that gives this answer, if there is one. Where two do, it is "this or that".

    Examples
    --------
    >>> feedback = cl.Lesson(1).check("chance", "1/11")
    >>> feedback.correct, feedback.mistake
    (False, 'eleven equally likely totals')
    """

    def __init__(self, correct: bool | None, text: str, mistake: str | None, record: AnswerRecord) -> None:
        super().__init__(text, _VERDICT_COLOURS[correct], record)
        self.correct = correct
        self.mistake = mistake

    def __bool__(self) -> bool:
        return bool(self.correct)
