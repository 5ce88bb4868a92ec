"""The Python file in which a teacher adds questions. It is run only when `--questions` names it."""

import re
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path

from catan_lab.errors import ReadError
from catan_lab.lessons.lesson import Lesson
from catan_lab.lessons.units import UNITS


class TeachersFile:
    """Its function `lesson_3(lesson)` adds the questions of lesson 3, and so on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise ReadError(f"cannot read {path}: there is no such file; check the name and the folder")
        try:
            names = runpy.run_path(str(path))
        except Exception as error:
            raise self._fault(error, "") from None
        self._functions: dict[int, Callable[[Lesson], object]] = {}
        for name, function in names.items():
            if callable(function) and (found := re.fullmatch(r"lesson_?(\d+)", name, re.IGNORECASE)):
                if not 1 <= int(found[1]) <= len(UNITS):
                    raise ReadError(f"{path} has a function {name}, but the lessons go from 1 to {len(UNITS)}")
                self._functions[int(found[1])] = function
        if not self._functions:
            raise ReadError(f"{path} adds no questions; start a function with `def lesson_1(lesson):`")

    def add_to(self, lesson: Lesson, whose: str) -> None:
        if function := self._functions.get(lesson._number):
            try:
                function(lesson)
            except Exception as error:
                raise self._fault(error, f" for {whose}") from None

    def _fault(self, error: Exception, circumstance: str) -> ReadError:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self.path)]
        place = f"{self.path}, line {frames[-1].lineno}," if frames else str(self.path)
        return ReadError(f"{place} failed{circumstance}: {type(error).__name__}: {error}")
