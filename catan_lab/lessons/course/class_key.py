"""The class file: who has which board, and the answers on each board. It is plain data, so marking runs no code."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab._files import read_text, write_whole
from catan_lab.errors import ReadError
from catan_lab.lessons.answers import Below, Key
from catan_lab.lessons.course import roster
from catan_lab.lessons.lesson import Lesson
from catan_lab.lessons.records import PREDICTION
from catan_lab.version import __version__

FORMAT = 1
CLASS_FILE = Path("teacher", "class.json")  # within a course's folder
_LARGEST_FILE = 200_000_000  # characters
_SEEDS = 1_000_000  # a student's seed is below this


class Student(NamedTuple):
    seed: int
    folder: str


class LessonKey(NamedTuple):
    """One lesson on one board."""

    questions: dict[str, str]  # the prediction's too
    truth: float  # the answer to the prediction's question
    unit: str  # of that answer
    keys: dict[str, Key]  # by exercise
    advice: dict[str, str]  # on the mistakes in a teacher's own questions
    version: str  # of the kit that worked these out


def key_of(lesson: Lesson, truth: float) -> LessonKey:
    exercises = lesson._exercises()
    questions = {name: repr(lesson.ask(name)) for name in (PREDICTION, *exercises)}
    keys = {name: exercise.key() for name, exercise in exercises.items()}
    advice = {name: text for own in lesson._own.values() for name, (_, text) in own.mistakes.items()}
    return LessonKey(questions, truth, lesson._unit.prediction.unit, keys, advice, __version__)


@dataclass
class ClassKey:
    students: dict[str, Student] = field(default_factory=dict)  # by name
    lessons: dict[tuple[int | None, int], LessonKey] = field(default_factory=dict)  # by seed and lesson's number
    options: dict[str, str] = field(default_factory=dict)  # those of `catan-lab course` that shaped the notebooks

    def enrol(self, names: Iterable[str], class_seed: int | None) -> None:
        """Give each new student a folder and a seed. The seed follows from the name, whatever the roster's order."""
        new = [name for name in names if name not in self.students]
        taken = [student.folder for student in self.students.values()]
        seeds = {student.seed for student in self.students.values()}
        for name, folder in zip(new, roster.told_apart(map(roster.folder_name, new), taken), strict=True):
            seed = int.from_bytes(hashlib.sha256(f"{class_seed} {name}".encode()).digest()) % _SEEDS
            while seed in seeds:
                seed += 1
            seeds.add(seed)
            self.students[name] = Student(seed, folder)

    def save(self, path: Path) -> None:
        content = {
            "format": FORMAT,
            "options": self.options,
            "students": {name: student._asdict() for name, student in self.students.items()},
            "lessons": [
                {"seed": seed, "lesson": number, **key._asdict(), "keys": _stored_keys(key.keys)}
                for (seed, number), key in self.lessons.items()
            ],
        }
        write_whole(path, json.dumps(content, ensure_ascii=False) + "\n")


def _stored_keys(keys: dict[str, Key]) -> dict[str, Any]:
    stored = {}
    for name, key in keys.items():
        mistakes = {
            mistake: {"below": wrong.limit} if isinstance(wrong, Below) else wrong
            for mistake, wrong in key.mistakes.items()
        }
        stored[name] = {"right": key.right, "mistakes": mistakes, "within": key.within}
    return stored


def _read_key(stored: dict[str, Any]) -> Key:
    mistakes: dict[str, list[float] | Below] = {
        mistake: Below(float(wrong["below"])) if isinstance(wrong, dict) else _read_numbers(wrong)
        for mistake, wrong in stored["mistakes"].items()
    }
    return Key(_read_numbers(stored["right"]), mistakes, abs(float(stored["within"])))


def _read_numbers(stored: list[Any]) -> list[float]:
    return [number if isinstance(number, int) else float(number) for number in stored]


def _read_lesson(stored: dict[str, Any]) -> LessonKey:
    keys = {name: _read_key(key) for name, key in stored["keys"].items()}
    questions = {name: str(stored["questions"][name]) for name in (PREDICTION, *keys)}
    advice = {name: str(text) for name, text in stored["advice"].items()}
    return LessonKey(questions, float(stored["truth"]), str(stored["unit"]), keys, advice, str(stored["version"]))


def load_class(path: Path) -> ClassKey:
    text = read_text(path, _LARGEST_FILE)
    try:
        content = json.loads(text)
        if content["format"] <= FORMAT:
            students = {
                name: Student(int(student["seed"]), roster.folder_name(student["folder"]))
                for name, student in content["students"].items()
            }
            lessons = {(one["seed"], one["lesson"]): _read_lesson(one) for one in content["lessons"]}
            return ClassKey(students, lessons, dict(content["options"]))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ReadError(
            f"{path} is damaged; move it away, and run `catan-lab course` as you did before to write it again"
        ) from None
    raise ReadError(f"{path} was written by a newer Catan Lab; upgrade to use it")
