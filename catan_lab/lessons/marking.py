"""Marking: finding the notebooks that were handed in, checking their records again, and the page for the class.

Nothing in a notebook is run. Its recorded answers are held against that student's own numbers.
"""

import json
import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from html import escape
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab._display import counted, picture_bundle
from catan_lab._files import read_text
from catan_lab.board.resources import fold_text
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.lessons import answers, handouts
from catan_lab.lessons.answers import MISTAKES, AnswerKey
from catan_lab.lessons.content import TOPICS, Edition, LessonKey
from catan_lab.lessons.course import GUIDE, STUDENT, STUDENTS, TEACHER
from catan_lab.lessons.records import MIME_TYPE, PREDICTION, AnswerRecord, plain_name, read_record
from catan_lab.lessons.roster import CLASS_FILE, ClassKey, load_class
from catan_lab.plotting import charts, svg
from catan_lab.plotting.style import INK, PAPER, SERIES, dots, faded, lines, words

LARGEST_NOTEBOOK = 50_000_000  # bytes; a lesson with its widget's saved state has about a tenth of that
_MOST_FILES = 100_000
_NOT_A_NOTEBOOK = "it is damaged, or not a Jupyter notebook"
_NOT_A_LESSON = "it is not one of the course's lessons, or was never run with a Catan Lab that records answers"
_CHECK = re.compile(r"""\.check\(\s*(?:name\s*=\s*)?["'](\w+)""")
_DOTS = re.compile(r"(,|return) *\.\.\.")
_OPENING_CALL = re.compile(rb"cl\.Lesson\((\d), seed=(\d{1,9})")
_OPENING = 200_000  # bytes; that call stands so near a notebook's start
_PACKED = re.compile(r'load_questions\("([^"]+)"')
_SHORTEST_TELLING_ID = 4  # characters; a shorter number in a file's name could be anything

RIGHT, WRONG, BLANK = "right", "wrong", "blank"
MARKED, NOT_RUN, UNREADABLE, MISSING = "marked", "not run", "unreadable", "not handed in"
COLUMNS = (
    *("student", "lesson", "status", RIGHT, WRONG, BLANK, "questions", "right_at_first_try", "prediction", "truth"),
    *("wrong_exercises", "blank_exercises", "mistakes", "file", "notes"),
)

_CLOSE = 0.1  # a prediction within this share of the truth counts as close
_CHART_REACH = 2.5  # times the largest truth; a wilder guess is drawn at the edge
_MOST_MISTAKES = 5


class _NoLessonError(ReadError):
    """A sound notebook, such as a student's scratch pad."""


class _Cell(NamedTuple):
    source: str
    records: list[AnswerRecord]
    fault: str | None  # what would explain a check in it that left no record


class _Owner(NamedTuple):
    student: str  # empty if nobody is named
    seed: int | None
    varied: bool


class _Submission(NamedTuple):
    """One lesson's notebook."""

    path: Path
    lesson: int
    written_for: _Owner  # by its metadata, which may be lost
    run_by: _Owner  # by its last record, or else as it was written
    cells: list[_Cell]
    records: list[AnswerRecord]  # the earliest first

    @property
    def time(self) -> float:
        """When an exercise was last answered in it. A run with all the dots still there does not count."""
        answered = [one.time for one in self.records if one.answer is not None and one.exercise != PREDICTION]
        return max(answered, default=0.0)


def _files_in(folder: Path, passed_over: Iterable[Path]) -> list[Path]:
    """Each file once, at any depth and through links, but for hidden ones such as Jupyter's checkpoints.

    A folder that cannot be opened counts as a file, so that it is reported.
    """
    seen = {os.path.realpath(path) for path in (folder, *passed_over)}

    def is_new(path: Path) -> bool:
        if path.name.startswith(".") or path.name == "__MACOSX" or (real := os.path.realpath(path)) in seen:
            return False
        seen.add(real)
        return True

    def report(error: OSError) -> None:
        files.append(Path(error.filename))

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        folders[:] = [name for name in sorted(folders) if is_new(Path(parent, name))]
        files += [path for name in sorted(names) if is_new(path := Path(parent, name))]
        if len(files) > _MOST_FILES:
            raise LimitError(f"{folder} holds over {_MOST_FILES:,} files; name the folder that has the notebooks")
    return files


def _read_cell(cell: dict[str, Any]) -> _Cell:
    source, outputs = "".join(cell["source"]), cell.get("outputs", ())
    records = [read_record(output["data"][MIME_TYPE]) for output in outputs if MIME_TYPE in output.get("data", ())]
    fault = None
    if cell.get("cell_type") != "code":
        fault = "is no longer code"
    elif any(output.get("output_type") == "error" for output in outputs):
        fault = "ended in an error"
    elif outputs or cell.get("execution_count"):
        fault = "was run, but left no record of its answer"
    elif not _DOTS.search(source):
        fault = "has an answer, but was not run"
    return _Cell(source, records, fault)


def _read_submission(path: Path) -> _Submission | None:
    """None for a roster, earlier marks, and what `course` wrote. A `ReadError` says why another file is left out."""
    text, folder = _text_of(path), path.absolute().parent
    try:
        notebook = json.loads(text)
        cells = list(map(_read_cell, notebook["cells"]))
        about = dict(notebook.get("metadata", {}).get(handouts.METADATA_KEY, {}))
    except ReadError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        if path.suffix.lower() == ".csv" or handouts.FOOTER in text:
            return None
        raise ReadError(_NOT_A_NOTEBOOK) from None
    records = sorted((record for cell in cells for record in cell.records), key=lambda record: record.time)
    if about.get("teacher"):
        if folder.name == TEACHER:
            return None
        raise ReadError("it is a teacher's copy")
    if (folder.name == STUDENT or folder.parent.name == STUDENTS) and not records and handouts.is_untouched(text):
        return None
    if len({record.lesson for record in records}) > 1:
        raise ReadError("it has answers to several lessons; each lesson needs a notebook of its own")
    last = records[-1]._asdict() if records else about
    lesson = last.get("lesson")
    if not (type(lesson) is int and 1 <= lesson <= len(TOPICS)):
        raise _NoLessonError(_NOT_A_LESSON)
    return _Submission(path, lesson, _read_owner(about), _read_owner(last), cells, records)


def _read_owner(stored: dict[str, Any]) -> _Owner:
    """From a notebook's metadata, or from a record."""
    student, seed = stored.get("student"), stored.get("seed")
    if not (isinstance(student, str | None) and isinstance(seed, int | None)):
        raise _NoLessonError(_NOT_A_LESSON)
    return _Owner("" if student is None else student, seed, bool(stored.get("varied")))


def _text_of(path: Path) -> str:
    if path.suffix.lower() == ".zip":
        raise ReadError("it is an archive; unpack it here")
    if not os.access(path, os.R_OK):
        raise ReadError("it leads nowhere, or you have no permission to read it")
    if not path.is_file():
        raise ReadError("it is not an ordinary file")
    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise ReadError(f"it is over the limit of {LARGEST_NOTEBOOK // 10**6} MB")
    try:
        return read_text(path, LARGEST_NOTEBOOK)
    except CatanError:
        raise ReadError(_NOT_A_NOTEBOOK) from None


class ExerciseMark(NamedTuple):
    """On one student's work at one exercise."""

    outcome: str
    is_right_at_first_try: bool
    mistakes: list[str]  # the named ones, in any try
    is_too_rounded: bool = False


class Mark(NamedTuple):
    """Of one student in one lesson."""

    student: str
    lesson: int
    status: str
    key: LessonKey
    verdicts: dict[str, ExerciseMark]  # by exercise
    prediction: float | None
    file: str
    notes: list[str]

    def with_outcome(self, outcome: str) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict.outcome == outcome]

    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(name for verdict in self.verdicts.values() for name in verdict.mistakes))

    def row(self) -> dict[str, object]:
        return {
            "student": self.student,
            "lesson": self.lesson,
            "status": self.status,
            **{outcome: len(self.with_outcome(outcome)) for outcome in (RIGHT, WRONG, BLANK)},
            "questions": len(self.verdicts),
            "right_at_first_try": sum(verdict.is_right_at_first_try for verdict in self.verdicts.values()),
            "prediction": self.prediction,
            "truth": round(self.key.truth, 2),
            "wrong_exercises": " ".join(self.with_outcome(WRONG)),
            "blank_exercises": " ".join(self.with_outcome(BLANK)),
            "mistakes": "; ".join(self.mistakes()),
            "file": self.file,
            "notes": "; ".join(self.notes),
        }


def _verdict(key: AnswerKey, records: Sequence[AnswerRecord]) -> ExerciseMark:
    """The last answer counts. Dots that were left in another cell do not undo it."""
    given = [record.answer for record in records if record.answer is not None]
    if not given:
        return ExerciseMark(BLANK, False, [])
    tries = [numbers for record in records for numbers in record.tries] + given
    mistakes = list(dict.fromkeys(filter(None, (" or ".join(key.mistakes_behind(numbers)) for numbers in tries))))
    if not key.accepts(given[-1]):
        return ExerciseMark(WRONG, False, mistakes, is_too_rounded=key.is_too_rounded(given[-1]))
    first = next(numbers for numbers in tries if not key.is_too_rounded(numbers))  # giving more digits is no new try
    return ExerciseMark(RIGHT, key.accepts(first), mistakes)


def _verdicts(key: LessonKey, records: Sequence[AnswerRecord]) -> dict[str, ExerciseMark]:
    return {name: _verdict(key.keys[name], [one for one in records if one.exercise == name]) for name in key.keys}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold_text(text))


class Marking:
    """Reads the files, and then has `marks`, and the files that were `left_out` with the reason for each."""

    def __init__(self, folder: Path, course: Path | None, lessons: Sequence[int]) -> None:
        self._folder, self._lessons = folder, lessons
        self._key = key = ClassKey() if course is None else load_class(course / CLASS_FILE)
        self._name_with_seed: dict[int | None, str] = {student.seed: name for name, student in key.students.items()}
        self.left_out: list[tuple[str, str]] = []
        handed_in: dict[tuple[str, int], list[_Submission]] = defaultdict(list)
        self._unreadable: dict[tuple[str, int | None], list[str]] = defaultdict(list)  # None for any lesson
        for path in _files_in(folder, [course / CLASS_FILE, course / GUIDE] if course else []):
            submission = None
            try:
                if (submission := _read_submission(path)) and submission.lesson in lessons:
                    student = self._whose(submission)
                    self._lesson_key(student, submission)  # fails if there is none
                    handed_in[student, submission.lesson].append(submission)
            except CatanError as error:
                self.left_out.append((self._shown(path), str(error)))
                if not (submission or isinstance(error, _NoLessonError)) and (clue := self._clue_in(path)):
                    self._unreadable[clue].append(f"{self._shown(path)} could not be marked: {error}")
        pairs = product(key.present(), lessons)
        expected = [(name, lesson) for name, lesson in pairs if (key.students[name].seed, lesson) in key.lessons]
        rows = dict.fromkeys([*expected, *sorted(handed_in)])
        self.marks = [self._mark(student, lesson, handed_in.get((student, lesson), [])) for student, lesson in rows]

    def _shown(self, path: Path) -> str:
        return _writable(path.relative_to(self._folder).as_posix())

    def _whose(self, submission: _Submission) -> str:
        """The student whose copy it is, unless a classmate has put their own name into it."""
        written, run = submission.written_for, submission.run_by
        typed, students = _writable(run.student.strip()), self._key.students
        issued_to = self._name_with_seed.get(written.seed) or _writable(written.student.strip())
        is_own_name = plain_name(typed) in (plain_name(issued_to), plain_name(written.student))
        if not students:
            return (issued_to if is_own_name else typed) or self._shown(submission.path)
        clues = [issued_to if is_own_name else typed, typed, self._name_with_seed.get(run.seed), issued_to]
        student = next((name for name in clues if name in students), None)
        if student is None:
            raise ReadError(f"it is not from this class: no student has the name {quote(typed)} or its seed")
        if students[student].has_left:
            raise ReadError(f"{student} is no longer in the roster")
        return student

    @cached_property
    def _known_as(self) -> dict[str, str]:
        """The students, by each way to write their name, folder or ID without spaces and signs."""
        known: dict[str, str] = {}
        for name, student in reversed(self._key.present().items()):
            ids = [one for one in student.ids.values() if len(one) >= _SHORTEST_TELLING_ID]
            for parts in map(_words, (name, student.folder, *ids)):
                known |= {"".join(parts[first:] + parts[:first]): name for first in range(len(parts))}
        return known

    def _clue_in(self, path: Path) -> tuple[str, int | None] | None:
        """The student and perhaps the lesson, if what is left of a file, or its name and folders, show them."""
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    call = _OPENING_CALL.search(file.read(_OPENING))
                if call and int(call[2]) in self._name_with_seed:
                    return self._name_with_seed[int(call[2])], int(call[1])
        place = fold_text(f"{self._folder.absolute().name}/{self._shown(path)}")
        stems = "|".join(f"(?<!\\d){source.stem.replace('_', '.')}" for source in handouts.SOURCES.values())
        which = re.compile(rf"{stems}|lesson.?\d(?!\d)")
        named = re.findall(r"\d", "".join(which.findall(place)))
        if not named and not re.search(r"\.(ipynb|zip)\b", fold_text(path.name)):
            return None
        runs = [
            "".join(parts[start:end])
            for parts in map(_words, which.sub("/", place).split("/"))
            for start, end in combinations(range(len(parts) + 1), 2)
        ]
        longest = max((run for run in runs if run in self._known_as), key=len, default=None)
        return None if longest is None else (self._known_as[longest], int(named[-1]) if named else None)

    def _numbers_of(self, student: str, submission: _Submission) -> tuple[int | None, bool]:
        """The seed, and whether it is varied: by the roster if there is one, and else as the notebook says."""
        return (self._key.students[student].seed, True) if self._key.students else submission.run_by[1:]

    def _lesson_key(self, student: str, submission: _Submission) -> LessonKey:
        """From the class file, or else worked out afresh."""
        seed, varied = self._numbers_of(student, submission)
        return self._key.lessons.get((seed, submission.lesson)) or _fresh_key(submission.lesson, seed, varied)

    def _mark(self, student: str, lesson: int, copies: Sequence[_Submission]) -> Mark:
        unreadable = self._unreadable[student, lesson]
        if not copies:
            key = self._key.lessons[self._key.students[student].seed, lesson]
            notes = unreadable or [f"perhaps this lesson, {note}" for note in self._unreadable[student, None]]
            return Mark(student, lesson, UNREADABLE if notes else MISSING, key, _verdicts(key, []), None, "", notes)
        latest = max(copies, key=lambda copy: (copy.time, len(copy.records)))
        file = self._shown(latest.path)
        key = self._lesson_key(student, latest)
        verdicts = _verdicts(key, latest.records)
        notes = [*self._oddities(student, latest, key), *_lost_answers(latest.cells, verdicts), *unreadable]
        for other in copies:
            if other is not latest:
                right = sum(verdict.outcome == RIGHT for verdict in _verdicts(key, other.records).values())
                notes.append(f"also handed in: {self._shown(other.path)}, with {right} right")
                reason = f"{student} handed in lesson {lesson} more than once, and {file} is marked instead"
                self.left_out.append((self._shown(other.path), reason))
        guesses = [float(one.answer[0]) for one in latest.records if one.exercise == PREDICTION and one.answer]
        status = MARKED if latest.records else NOT_RUN
        return Mark(student, lesson, status, key, verdicts, guesses[0] if guesses else None, file, notes)

    def _oddities(self, student: str, submission: _Submission, key: LessonKey) -> Iterator[str]:
        """What a teacher should know before trusting the mark."""
        records, written = submission.records, submission.written_for
        if not records:
            yield "it has no recorded answers: it must be run, and then saved"
        if (origin := self._name_with_seed.get(written.seed, written.student)) and origin.strip() != student:
            yield f"it began as the copy of {quote(origin)}"
        if any((record.seed, record.varied) != self._numbers_of(student, submission) for record in records):
            yield "it was run with another seed or other numbers, but is marked against this student's own"
        if len({plain_name(record.student) for record in records if record.student}) > 1:
            yield "its answers were recorded under several names"
        if any(record.version != key.version for record in records):
            yield f"it was run with another version of Catan Lab than {key.version}, which made the key"
        if unknown := sorted({record.exercise for record in records} - {PREDICTION, *key.keys}):
            yield f"the key has no question {quote(', '.join(unknown))}"
        with suppress(ReadError):
            for packed in _PACKED.findall("\n".join(cell.source for cell in submission.cells)):
                for name, question, answer, *_ in answers.unpack(packed):
                    if name in key.keys and (question, [answer]) != (key.questions[name], key.keys[name].right):
                        yield f"it has {quote(name)} as it was before your correction, but the new answer counts"

    def gradebook(self) -> list[dict[str, str]]:
        """A row for each student: the roster's own columns, and the right answers in each lesson that was marked."""
        students = {name: student.cells for name, student in self._key.present().items()}
        students = students or {mark.student: {"name": mark.student} for mark in self.marks}
        right = {mark[:2]: str(len(mark.with_outcome(RIGHT))) for mark in self.marks if mark.status == MARKED}
        return [
            {**cells, **{f"Catan Lab lesson {lesson}": right.get((name, lesson), "") for lesson in self._lessons}}
            for name, cells in students.items()
        ]


def _writable(text: str) -> str:
    """A file's name, or a text from JSON, may hold half a character, which UTF-8 cannot write. That becomes "?"."""
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def _fresh_key(number: int, seed: int | None, varied: bool) -> LessonKey:
    return Edition(number, seed, varied).key()


def _lost_answers(cells: Sequence[_Cell], verdicts: dict[str, ExerciseMark]) -> Iterator[str]:
    """Why each exercise that is not marked right may have been right all the same."""
    faults: dict[str, set[str | None]] = defaultdict(set)
    for cell in cells:
        recorded = {record.exercise for record in cell.records}
        for name in recorded.union(_CHECK.findall(cell.source)):
            faults[name].add(None if name in recorded else cell.fault)
    if lacking := sorted(verdicts.keys() - faults.keys()):
        yield f"it has no cell for {', '.join(map(quote, lacking))}, which counts as blank"
    lost = defaultdict(list)
    for name, verdict in verdicts.items():
        for fault in sorted(filter(None, faults[name])) if verdict.outcome != RIGHT else ():
            lost[f"the cell {fault}"].append(name)
        if verdict.is_too_rounded:
            lost["too few digits to tell the answer from a usual mistake, so it counts as wrong"].append(name)
    yield from (f"{', '.join(names)}: {fault}" for fault, names in lost.items())


def class_page(marks: Sequence[Mark]) -> str:
    """For the next class: predictions against the truth, hard exercises and common mistakes. It names nobody."""
    by_lesson = defaultdict(list)
    for mark in marks:
        if mark.status == MARKED:
            by_lesson[mark.lesson].append(mark)
    sections = [_section(handouts.title_of(lesson), by_lesson[lesson]) for lesson in sorted(by_lesson)]
    body = "\n".join(sections) if sections else "<p>No notebook with answers has been handed in yet.</p>"
    return handouts.page("How the class did", f"<h1>How the class did</h1>\n{body}")


def _section(title: str, marks: Sequence[Mark]) -> str:
    count = counted(len(marks), "notebook")
    return (
        f'<h2>{escape(title)}</h2><p class="byline">From {count}. The questions are quoted from one of them.</p>\n'
        f"<h3>Predictions against the truth</h3>{_predictions(marks)}\n"
        f"<h3>The exercises, the hardest first</h3>{_exercises(marks)}\n"
        f"<h3>The commonest mistakes</h3>{_mistakes(marks)}"
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in heading)
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def _predictions(marks: Sequence[Mark]) -> str:
    """Students' numbers differ, so the one question shown stands with its own answer, and no other is given."""
    key = marks[0].key
    unit = escape(key.unit)
    answer = f"The answer, for these numbers: {key.truth:.4g} {unit}."
    question = f"<blockquote><p>{escape(key.questions[PREDICTION])}</p><p>{answer}</p></blockquote>"
    pairs = [(mark.key.truth, mark.prediction) for mark in marks if mark.prediction is not None]
    if not pairs:
        return f"{question}<p>Nobody made a prediction.</p>"
    low = sum(guess < truth - _CLOSE * abs(truth) for truth, guess in pairs)
    high = sum(guess > truth + _CLOSE * abs(truth) for truth, guess in pairs)
    summary = (
        f"Of {counted(len(pairs), 'prediction')}: {low} too low, {len(pairs) - low - high} within {_CLOSE:.0%}, and "
        f"{high} too high, each against the answer for that student's own numbers."
    )
    if shares := [guess / truth for truth, guess in pairs if truth]:
        summary += f" The median prediction was {statistics.median(shares):.3g} times the answer."
    return f"{question}<p>{summary}</p>{_prediction_chart(pairs, unit)}"


def _prediction_chart(pairs: Sequence[tuple[float, float]], unit: str) -> str:
    largest = max(1.0, *(truth for truth, _ in pairs))
    edge = _CHART_REACH * largest
    shown = Counter((truth, guess) for truth, guess in pairs if 0 <= guess <= edge)
    shared = {point: count for point, count in shown.items() if count > 1}
    beyond = [(truth, edge if guess > 0 else 0) for truth, guess in pairs if not 0 <= guess <= edge]
    traces = [
        lines([[(0, 0), (1.1 * largest, 1.1 * largest)]], INK, 1.5, "dash", name="a perfect prediction"),
        dots(list(shown), 14, faded(SERIES[0], 0.75), PAPER, name="a student, or as many as it says"),
        words(list(shared), map(str, shared.values()), 10, PAPER),
    ]
    if beyond:
        traces.append(dots(beyond, 11, SERIES[1], PAPER, symbol="diamond", name="off the chart"))
    panel = charts.Panel(f"the truth for that student's numbers, in {unit}", f"prediction, in {unit}", traces)
    picture = svg.render(charts.chart("", [panel], (520, 220)))
    return picture_bundle(picture, "Each student's prediction against the truth")["text/html"]


def _exercises(marks: Sequence[Mark]) -> str:
    questions = {name: mark.key.questions[name] for mark in reversed(marks) for name in mark.verdicts}
    rows = []
    for name, question in questions.items():
        verdicts = [mark.verdicts[name] for mark in marks if name in mark.verdicts]
        outcomes = Counter(verdict.outcome for verdict in verdicts)
        at_first = sum(verdict.is_right_at_first_try for verdict in verdicts)
        ease = (outcomes[RIGHT] / len(verdicts), at_first / len(verdicts))
        rows.append((ease, (f"{name}: {question}", outcomes[RIGHT], at_first, outcomes[WRONG], outcomes[BLANK])))
    heading = ("Exercise", "Right", "At first try", "Wrong", "Blank")
    return _table(heading, (row for _, row in sorted(rows)))


def _mistakes(marks: Sequence[Mark]) -> str:
    students = Counter(name for mark in marks for name in mark.mistakes())
    if not students:
        return "<p>No answer showed a mistake that has a name.</p>"
    advice = MISTAKES | {name: text for mark in marks for name, text in mark.key.advice.items()}
    rows = []
    for name, count in students.most_common(_MOST_MISTAKES):
        where = {exercise for mark in marks for exercise, verdict in mark.verdicts.items() if name in verdict.mistakes}
        to_say = advice.get(name) or " ".join(advice.get(one, "") for one in name.split(" or "))
        rows.append((name, count, ", ".join(sorted(where)), to_say))
    return _table(("Mistake", "Students, in any try", "In", "What to say"), rows)
