"""What `catan-lab course` writes: the files of a course's folder, with any questions from the teacher."""

import re
import runpy
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from catan_lab import _files
from catan_lab.errors import ReadError
from catan_lab.lessons import handouts
from catan_lab.lessons.content import TOPICS, Edition
from catan_lab.lessons.lesson import Lesson, TeachersLesson
from catan_lab.lessons.records import PREDICTION
from catan_lab.lessons.roster import CLASS_FILE, ClassKey, load_class

TEACHER, STUDENT, STUDENTS = "teacher", "student", "students"  # the folders; a class has the last for the second
KEY_TABLE = Path(TEACHER, "key.csv")
_KEY_COLUMNS = ["student", "seed", "lesson", "exercise", "question", "answer"]

File = tuple[str, bytes]  # its path within the course's folder, and its content


class TeachersFile:
    """The Python file whose function `lesson_3(lesson)` adds the questions of lesson 3, and so on.

    It is run only when `--questions` names it.
    """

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
                if not 1 <= int(found[1]) <= len(TOPICS):
                    raise ReadError(f"{path} has a function {name}, but the lessons go from 1 to {len(TOPICS)}")
                self._functions[int(found[1])] = function
        if not self._functions:
            raise ReadError(f"{path} adds no questions; start a function with `def lesson_1(lesson):`")

    def add_to(self, lesson: TeachersLesson, whose: str) -> None:
        if function := self._functions.get(lesson.edition().number):
            try:
                function(lesson)
            except Exception as error:
                raise self._fault(error, f" for {whose}") from None

    def _fault(self, error: Exception, circumstance: str) -> ReadError:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self.path)]
        place = f"{self.path}, line {frames[-1].lineno}," if frames else str(self.path)
        return ReadError(f"{place} failed{circumstance}: {type(error).__name__}: {error}")


@dataclass
class CourseFolder:
    """Makes the files, and notes the answers to each notebook that is not in the folder yet."""

    folder: Path
    seed: int | None
    on_paper: bool = False
    install: str | None = None
    questions: TeachersFile | None = None
    key: ClassKey = field(init=False)
    remarks: list[str] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        Edition(1, self.seed, varied=False)  # refuses a bad seed
        class_file = self.folder / CLASS_FILE
        self.key = load_class(class_file) if class_file.is_file() else ClassKey()

    def enrol(self, roster: Sequence[str]) -> list[str]:
        """Add the roster's new students. Gives those whose files are to be written: with no roster, everyone."""
        if self.key.students:
            self._remark_on_changes(roster)
        self.key.options = self._options() | self.key.options
        self.key.enrol(roster, self.seed)
        return list(roster or self.key.students)

    def _options(self) -> dict[str, str]:
        given = {"--seed": self.seed, "--install": self.install, "--questions": self.questions and self.questions.path}
        return {option: str(value) for option, value in given.items() if value is not None}

    def _remark_on_changes(self, roster: Sequence[str]) -> None:
        now, before = self._options(), self.key.options
        for option in sorted(before.keys() - now.keys() - {"--seed"}):
            self.remarks.append(
                f"this class was written with {option} {before[option]}, which any new notebook now lacks; "
                "delete the new ones, and run this again with that option"
            )
        if "--seed" in now and now["--seed"] != before.get("--seed"):
            self.remarks.append("students who are in the class already keep their boards; for others, use a new folder")
        if roster and (gone := [name for name in self.key.students if name not in roster]):
            self.remarks.append(f"no longer in the roster, but kept in the class and its marks: {', '.join(gone)}")

    def _filled(self, seed: int | None, whose: str, *, varied: bool) -> Iterator[handouts.FilledLesson]:
        for number in handouts.SOURCES:
            lesson = TeachersLesson(number, seed=seed, varied=varied)
            if self.questions:
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always")
                    self.questions.add_to(lesson, whose)
                self.remarks += [f"{whose}, lesson {number}: {one.message}" for one in caught]
            yield handouts.fill(lesson.edition())

    def _students_copy(self, filled: handouts.FilledLesson, folder: str, student: str | None) -> Iterator[File]:
        path = f"{folder}/{filled.stem}.ipynb"
        which = (filled.edition.seed, filled.edition.number)
        # A notebook that is there already is kept, and so its answers must be.
        if which not in self.key.lessons or not (self.folder / path).exists():
            self.key.lessons[which] = filled.edition.key()
        yield path, handouts.notebook(filled, teacher=False, student=student, install=self.install).encode()
        if self.on_paper:
            yield f"{folder}/{filled.stem}.html", handouts.worksheet(filled, student).encode()

    def common_files(self, with_students_copy: bool) -> Iterator[File]:
        """The teacher's copies, and perhaps one copy for all students, on the same board."""
        for filled in self._filled(self.seed, "the teacher's copy", varied=False):
            if own := filled.edition.own:
                self.remarks.append(f"your questions for lesson {filled.edition.number}: {', '.join(own)}")
            if with_students_copy:
                yield from self._students_copy(filled, STUDENT, None)
            notebook = handouts.notebook(filled, teacher=True, install=self.install)
            yield f"{TEACHER}/{filled.stem}.ipynb", notebook.encode()
            if self.on_paper:
                yield f"{TEACHER}/{filled.stem}_key.html", handouts.answer_key(filled, None).encode()
        yield f"{TEACHER}/guide.md", handouts.SOURCES[1].with_name("guide.md").read_bytes()

    def files_of(self, name: str) -> Iterator[File]:
        """Those of one student, who has been enrolled in the key."""
        seed, folder = self.key.students[name]
        for filled in self._filled(seed, name, varied=True):
            yield from self._students_copy(filled, f"{STUDENTS}/{folder}", name)
            if self.on_paper:
                yield f"{TEACHER}/keys/{folder}/{filled.stem}_key.html", handouts.answer_key(filled, name).encode()

    def save_key(self) -> None:
        """The class file for `catan-lab mark`, and for a class also a table of its answers for the teacher."""
        import pandas as pd

        self.key.save(self.folder / CLASS_FILE)
        if not self.key.students:
            return
        if _files.reason_to_keep(self.folder / KEY_TABLE, "csv"):
            self.remarks.append(f"kept your {self.folder / KEY_TABLE}; rename it to get a fresh copy")
        else:
            table = pd.DataFrame(self._key_rows(), columns=_KEY_COLUMNS, dtype=object)
            _files.save_csv(self.folder / KEY_TABLE, table, overwrite=False)

    def _key_rows(self) -> Iterator[tuple[object, ...]]:
        names = {student.seed: name for name, student in self.key.students.items()}
        for (seed, number), lesson in self.key.lessons.items():
            if seed not in names:
                continue
            answers = {PREDICTION: [lesson.truth]} | {name: key.right for name, key in lesson.keys.items()}
            for name, right in answers.items():
                answer = handouts.figures_of(right[0]) if len(right) == 1 else "a function: see the teacher's copy"
                yield names[seed], seed, number, name, lesson.questions[name], answer


def find_course(folder: Path, named: Path | None) -> Path | None:
    """The course that is `named`, or else the nearest one that holds the folder, or the only one in the folder."""
    if named:
        if not (named / CLASS_FILE).is_file():
            raise ReadError(f"{named} has no {CLASS_FILE}; name the folder that `catan-lab course` wrote")
        return named.resolve()
    here = folder.resolve()
    for place in (here, *here.parents):
        if (place / CLASS_FILE).is_file():
            return place
    inside = [path.parents[1] for path in here.glob(f"*/{CLASS_FILE.as_posix()}")]
    if len(inside) > 1:
        raise ReadError(f"{folder} holds several courses; name one of them, or pass --course")
    return inside[0] if inside else None
