"""What `catan-lab course` writes: the files of a course's folder, with any questions from the teacher.

Only what is missing or out of date is worked out, so the same command goes on after Ctrl-C, adds a late student, and
corrects a name, the source to install from, or the teacher's questions.
"""

import os
import re
import runpy
import time
import traceback
import warnings
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab import _files
from catan_lab._threads import using_threads
from catan_lab.errors import CatanError, ReadError
from catan_lab.lessons import handouts
from catan_lab.lessons.content import TOPICS, Edition, LessonKey
from catan_lab.lessons.lesson import Lesson, TeachersLesson
from catan_lab.lessons.records import PREDICTION
from catan_lab.lessons.roster import CLASS_FILE, ClassKey, Entry, load_class

TEACHER, STUDENT, STUDENTS = "teacher", "student", "students"  # the folders; a class has the last for the second
KEY_TABLE, GUIDE = Path(TEACHER, "key.csv"), Path(TEACHER, "guide.md")
_KEY_COLUMNS = ["student", "seed", "lesson", "exercise", "question", "answer"]
_TEACHERS_COPY = "the teacher's copy"
_OUTDATED = "outdated"  # in place of a notebook's stamp
_STUDENTS_PER_PROCESS = 3  # with fewer, starting a process takes longer than it saves
_SECONDS_BETWEEN_SAVES = 10  # of the class file, which is large; a killed command does so much work again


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

    def __reduce__(self) -> tuple[Any, ...]:
        """Its functions may not travel, so each worker runs the file, once."""
        return _run_once, (self.path,)

    def add_to(self, lesson: TeachersLesson, whose: str) -> list[str]:
        """Gives the warnings."""
        number = lesson.edition().number
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                if number in self._functions:
                    self._functions[number](lesson)
            except Exception as error:
                raise self._fault(error, f" for {whose}") from None
        return [f"{whose}, lesson {number}: {one.message}" for one in caught]

    def stamps(self, seed: int | None) -> dict[int, str]:
        """For each lesson that it adds to, a text that changes with this file, and with any data that it reads."""
        stamps = {}
        for number in self._functions:
            trials = [TeachersLesson(number, seed=seed) for _ in range(2)]
            for lesson in trials:
                self.add_to(lesson, _TEACHERS_COPY)
            first, second = (repr(lesson.edition().own) for lesson in trials)
            asked = first if first == second else ""  # questions that are drawn at random have not been corrected
            stamps[number] = f"{zlib.crc32(self.path.read_bytes() + asked.encode()):08x}"
        return stamps

    def _fault(self, error: Exception, circumstance: str) -> ReadError:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self.path)]
        place = f"{self.path}, line {frames[-1].lineno}," if frames else str(self.path)
        return ReadError(f"{place} failed{circumstance}: {type(error).__name__}: {error}")


@cache
def _run_once(path: Path) -> TeachersFile:
    return TeachersFile(path)


class _Board(NamedTuple):
    """The lessons with one seed's numbers: a student's own, or with no `student` the common ones."""

    student: str | None
    seed: int | None
    students_folder: str | None  # for the students' copies; a class has no common ones
    keys_folder: str

    def files(self, number: int, install: str | None) -> dict[str, Callable[[handouts.FilledLesson], str]]:
        """How each of a lesson's files is made, by its path within the course's folder. A notebook comes first."""
        stem, notebook = handouts.SOURCES[number].stem, partial(handouts.notebook, install=install)
        files: dict[str, Callable[[handouts.FilledLesson], str]] = {}
        if self.students_folder:
            files[f"{self.students_folder}/{stem}.ipynb"] = partial(notebook, teacher=False, student=self.student)
            files[f"{self.students_folder}/{stem}.html"] = partial(handouts.worksheet, student=self.student)
        if self.student is None:
            files[f"{TEACHER}/{stem}.ipynb"] = partial(notebook, teacher=True)
        return files | {f"{self.keys_folder}/{stem}_key.html": partial(handouts.answer_key, student=self.student)}


class _Order(NamedTuple):
    """The files that are due on one board."""

    board: _Board
    files: dict[int, dict[str, Callable[[handouts.FilledLesson], str]]]  # by lesson
    questions: TeachersFile | None


class _Delivery(NamedTuple):
    board: _Board
    lessons: dict[int, tuple[LessonKey, dict[str, str]]]  # each one's key, and its files' texts
    remarks: list[str]


def _work_out(order: _Order, threads: int | None = None) -> _Delivery:
    board = order.board
    delivery = _Delivery(board, {}, [])
    with using_threads(threads):
        for number, files in order.files.items():
            lesson = TeachersLesson(number, seed=board.seed, varied=board.student is not None)
            if order.questions:
                delivery.remarks.extend(order.questions.add_to(lesson, board.student or _TEACHERS_COPY))
            if board.student is None and (own := lesson.edition().own):
                delivery.remarks.append(f"your questions for lesson {number}: {', '.join(own)}")
            filled = handouts.fill(lesson.edition())
            delivery.lessons[number] = filled.edition.key(), {path: make(filled) for path, make in files.items()}
    return delivery


def _on_all_cores(orders: Sequence[_Order]) -> Generator[_Delivery, None, None]:
    """Each delivery as soon as it is ready."""
    from loky import cpu_count

    processes = min(cpu_count(), len(orders) // _STUDENTS_PER_PROCESS)
    if processes < 2:
        yield from map(_work_out, orders)
    else:
        from catan_lab.study.workers import in_processes

        yield from in_processes(partial(_work_out, threads=1), orders, processes)


class CourseFolder:
    """A course's files and its `key`. A seed, worksheets or an install source that is not given stays as it was."""

    def __init__(
        self, folder: Path, seed: int | None, on_paper: bool, install: str | None, questions: TeachersFile | None
    ) -> None:
        self._folder, self._questions = folder, questions
        self._on_paper = on_paper or any(folder.glob(f"{TEACHER}/[0-9]_*_key.html"))
        self.key = load_class(folder / CLASS_FILE) if (folder / CLASS_FILE).is_file() else ClassKey()
        self.remarks: list[str] = []
        options = self.key.options
        if "--questions" in options and not questions:
            self.remarks.append(
                f"this class was written with --questions {options['--questions']}, which any new notebook now lacks; "
                "run this again with that option"
            )
        given = {"--seed": seed, "--install": install, "--questions": questions and questions.path}
        Edition(1, seed, varied=False)  # refuses a bad seed
        if self.key.students and given.pop("--seed") is not None and str(seed) != options.get("--seed"):
            self.remarks.append("students who are in the class already keep their boards; for others, use a new folder")
        has_new_source = install is not None and install != options.get("--install")
        options |= {option: str(value) for option, value in given.items() if value is not None}
        self._common_seed = int(options["--seed"]) if options.get("--seed", "").isdecimal() else None
        self.seed = self._common_seed if seed is None else seed  # for new students
        self._stamps = questions.stamps(self._common_seed) if questions else {}
        if has_new_source:
            self._outdate(self._boards())

    def enrol(self, entries: Sequence[Entry]) -> None:
        """Make these the class. A notebook has its owner's name in it, and so follows a correction."""
        names = {student.seed: name for name, student in self.key.students.items()}
        self.key.enrol(entries, self.seed)
        _, *own = self._boards()
        self._outdate(board for board in own if board.seed in names and names[board.seed] != board.student)

    def _boards(self) -> list[_Board]:
        """The common one, and then each student's."""
        boards = [_Board(None, self._common_seed, None if self.key.students else STUDENT, TEACHER)]
        for name, (seed, folder, *_) in self.key.present().items():
            boards.append(_Board(name, seed, f"{STUDENTS}/{folder}", f"{TEACHER}/keys/{folder}"))
        return boards

    def _outdate(self, boards: Iterable[_Board]) -> None:
        for board, number in product(boards, handouts.SOURCES):
            notebook, *_ = board.files(number, None)
            self.key.stamps[notebook] = _OUTDATED

    def write(self) -> Generator[str, None, None]:
        """Write what is due, and tell of each student who is done. The key is saved however this ends."""
        common, *own = self._boards()
        orders = [order for order in map(self._order, own) if order.files]
        self._store(_work_out(self._order(common)))
        self._write(GUIDE.as_posix(), handouts.SOURCES[1].with_name(GUIDE.name).read_text(encoding="utf-8"))
        saved = time.monotonic()
        try:
            with closing(_on_all_cores(orders)) as deliveries:
                for done, delivery in enumerate(deliveries, 1):
                    self._store(delivery)
                    if time.monotonic() > saved + _SECONDS_BETWEEN_SAVES:
                        self.key.save(self._folder / CLASS_FILE)
                        saved = time.monotonic()
                    yield f"{done} of {len(orders)}: {delivery.board.student}"
        finally:
            self.key.save(self._folder / CLASS_FILE)
            self._save_key_table()

    def _has(self, path: str) -> bool:
        return os.path.lexists(self._folder / path)

    def _is_outdated(self, notebook: str, number: int) -> bool:
        """Whether it is to be written again. That waits for the teacher's questions, if they were not given."""
        lacks_questions = self._questions is None and "--questions" in self.key.options
        return not lacks_questions and self.key.stamps.get(notebook, "") != self._stamps.get(number, "")

    def _order(self, board: _Board) -> _Order:
        due = {}
        for number in handouts.SOURCES:
            files = board.files(number, self.key.options.get("--install"))
            wanted = [path for path in files if self._on_paper or path.endswith(".ipynb") or self._has(path)]
            lacks_key = board.students_folder and (board.seed, number) not in self.key.lessons
            if lacks_key or self._is_outdated(wanted[0], number) or not all(map(self._has, wanted)):
                due[number] = {path: files[path] for path in wanted}
        return _Order(board, due, self._questions)

    def _store(self, delivery: _Delivery) -> None:
        self.remarks += delivery.remarks
        for number, (key, files) in delivery.lessons.items():
            notebook, which = next(iter(files)), (delivery.board.seed, number)
            is_outdated = self._is_outdated(notebook, number)
            old = self.key.lessons.get(which) if self._has(notebook) else None
            for path, text in files.items():
                if is_outdated or old is None or not self._has(path):
                    self._write(path, text, may_replace=is_outdated)
            if is_outdated or old is None:  # else the notebook was kept, and so its answers must be
                if delivery.board.students_folder:
                    self.key.lessons[which] = key._replace(truth=old.truth, version=old.version) if old else key
                self.key.stamps[notebook] = self._stamps.get(number, "")

    def _write(self, path: str, text: str, may_replace: bool = False) -> None:
        """Never over anything that somebody has worked on."""
        target = self._folder / path
        content = _files.signed(text.encode(), "html") if target.suffix == ".html" else text.encode()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            old = target.read_bytes() if self._has(path) else None
        except OSError as error:
            raise CatanError(f"cannot use {error.filename}: {error.strerror}; name another folder") from None
        if old is None or (may_replace and (_files.is_signed(old, "html") or handouts.is_untouched(old))):
            _files.write_whole(target, content)
        elif old not in (content, text.encode()):
            # A fresh copy that a student answers in would be marked in place of all their work.
            advice = "it has been worked in" if path.startswith(f"{STUDENTS}/") else "rename it to get a fresh copy"
            self.remarks.append(f"kept {target} as it is; {advice}")

    def _save_key_table(self) -> None:
        import pandas as pd

        if not self.key.students:
            return
        if _files.reason_to_keep(self._folder / KEY_TABLE, "csv"):
            self.remarks.append(f"kept {self._folder / KEY_TABLE} as it is; rename it to get a fresh copy")
        else:
            table = pd.DataFrame(self._key_rows(), columns=_KEY_COLUMNS, dtype=object)
            _files.save_csv(self._folder / KEY_TABLE, table, overwrite=False)

    def _key_rows(self) -> Iterator[tuple[object, ...]]:
        for (student, (seed, *_)), number in product(self.key.present().items(), handouts.SOURCES):
            if lesson := self.key.lessons.get((seed, number)):
                answers = {PREDICTION: [lesson.truth]} | {name: key.right for name, key in lesson.keys.items()}
                for name, right in answers.items():
                    answer = handouts.figures_of(right[0]) if len(right) == 1 else "a function: see the teacher's copy"
                    yield student, seed, number, name, lesson.questions[name], answer


def find_course(folder: Path, named: Path | None) -> Path | None:
    """The course that is `named`, or else the nearest one that holds the folder, or the only one in the folder."""
    if named:
        if not (named / CLASS_FILE).is_file():
            raise ReadError(f"{named} has no {CLASS_FILE}; name the folder that `catan-lab course` wrote")
        return named.resolve()
    here = folder.resolve()  # it may also be linked into its course
    for place in (here, *here.parents, *Path(os.path.normpath(folder.absolute())).parents):
        if (place / CLASS_FILE).is_file():
            return place.resolve()
    inside = [path.parents[1] for path in here.glob(f"*/{CLASS_FILE.as_posix()}")]
    if len(inside) > 1:
        raise ReadError(f"{folder} holds several courses; name one of them, or pass --course")
    return inside[0] if inside else None
