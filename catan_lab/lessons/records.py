"""The record of an answer. It lies unseen in the output of its cell, and `catan-lab mark` reads it from there."""

import math
from typing import Any, NamedTuple

from catan_lab.errors import ReadError

MIME_TYPE = "application/vnd.catan-lab.answer+json"
FORMAT = 1
PREDICTION = "prediction"  # stands where an exercise's name would

# What an answer came to: one number, or a function's result on each trial. It is empty if the answer gave no number.
Numbers = list[float]


class Record(NamedTuple):
    lesson: int
    seed: int | None
    varied: bool
    student: str | None
    exercise: str
    answer: Numbers | None  # None while the dots are still there
    tries: list[Numbers]  # the different answers given so far, the first one first
    time: float  # in seconds since 1970, by the student's clock
    version: str  # of the kit

    def stored(self) -> dict[str, Any]:
        return {"format": FORMAT, **self._asdict()}


def is_number(value: object) -> bool:
    """Whether a value from JSON is a finite number."""
    return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 10**300)


def are_numbers(value: object) -> bool:
    return isinstance(value, list) and all(map(is_number, value))


def are_tries(value: object) -> bool:
    return isinstance(value, list) and all(map(are_numbers, value))


def read_record(stored: object) -> Record:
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
        } if (answer is None or are_numbers(answer)) and are_tries(tries) and is_number(time):
            return Record(lesson, seed, varied, student, exercise, answer, tries, time, version)
    raise ReadError("one of its recorded answers is damaged; ask for it to be run and saved again")
