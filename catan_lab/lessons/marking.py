"""Marking: finding the notebooks that were handed in, checking their records again, and the page for the class.

Nothing in a notebook is run. Its recorded answers are held against that student's own numbers.
"""

import json
import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from itertools import product
from pathlib import Path
from typing import NamedTuple

from catan_lab._display import counted, picture_bundle
from catan_lab._files import read_text
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.lessons import handouts
from catan_lab.lessons.answers import MISTAKES, AnswerKey
from catan_lab.lessons.content import TOPICS, Edition, LessonKey
from catan_lab.lessons.course import STUDENT, STUDENTS, TEACHER
from catan_lab.lessons.records import MIME_TYPE, PREDICTION, AnswerRecord, read_record
from catan_lab.lessons.roster import CLASS_FILE, ClassKey, load_class
from catan_lab.plotting import charts, svg
from catan_lab.plotting.style import INK, PAPER, SERIES, dots, faded, lines, words

LARGEST_NOTEBOOK = 50_000_000  # bytes; a lesson with its widget's saved state has about a tenth of that
_MOST_FILES = 100_000
_NOT_A_NOTEBOOK = "it is damaged, or not a Jupyter notebook"
_NOT_A_LESSON = "it is not one of the course's lessons, or was never run with a Catan Lab that records answers"

RIGHT, WRONG, BLANK = "right", "wrong", "blank"
MARKED, NOT_RUN, MISSING = "marked", "not run", "not handed in"
COLUMNS = (
    *("student", "lesson", "status", RIGHT, WRONG, BLANK, "questions", "right_at_first_try", "prediction", "truth"),
    *("wrong_exercises", "blank_exercises", "mistakes", "file", "notes"),
)

_CLOSE = 0.1  # a prediction within this share of the truth counts as close
_CHART_REACH = 2.5  # times the largest truth; a wilder guess is drawn at the edge
_MOST_MISTAKES = 5


class _Submission(NamedTuple):
    """One lesson's notebook."""

    path: Path
    lesson: int
    student: str | None  # as the notebook was last run, or else as it was written
    seed: int | None
    varied: bool
    records: list[AnswerRecord]  # the earliest first
    written_for: str | None  # the student whose copy it began as
    is_untouched: bool
    asked: set[str]  # the exercises that it has a cell for

    @property
    def time(self) -> float:
        """When an exercise was last answered in it. A run with all the dots still there does not count."""
        answered = [one.time for one in self.records if one.answer is not None and one.exercise != PREDICTION]
        return max(answered, default=0.0)


def _files_in(folder: Path, left_out: Path | None) -> list[Path]:
    """All files, at any depth, but for hidden ones such as Jupyter's checkpoints. `left_out` is a resolved path."""

    def is_wanted(path: Path) -> bool:
        is_hidden = path.name.startswith(".") or path.name == "__MACOSX"
        return not is_hidden and Path(os.path.realpath(path)) != left_out

    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if is_wanted(Path(parent, name)))
        files += [path for name in sorted(names) if is_wanted(path := Path(parent, name))]
        if len(files) > _MOST_FILES:
            raise LimitError(f"{folder} holds over {_MOST_FILES:,} files; name the folder that has the notebooks")
    return files


def _read_submission(path: Path) -> _Submission | None:
    """None for a roster, a worksheet or earlier marks. A `ReadError` says why any other file cannot be marked."""
    text = _text_of(path)
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError):
        if path.suffix.lower() == ".csv" or handouts.FOOTER in text:
            return None
        raise ReadError(_NOT_A_NOTEBOOK) from None
    try:
        cells = notebook["cells"]
        about = notebook.get("metadata", {}).get(handouts.METADATA_KEY, {})
        shown = [output.get("data", ()) for cell in cells for output in cell.get("outputs", ())]
        stored = [data[MIME_TYPE] for data in shown if MIME_TYPE in data]
        sources = ["".join(cell["source"]) for cell in cells]
        is_untouched = about.get("checksum") == handouts.checksum(sources)
    except (TypeError, KeyError, AttributeError):
        raise ReadError(_NOT_A_NOTEBOOK) from None
    if about.get("teacher"):
        raise ReadError("it is a teacher's copy")
    found = sorted(map(read_record, stored), key=lambda record: record.time)
    if len({record.lesson for record in found}) > 1:
        raise ReadError("it has answers to several lessons; each lesson needs a notebook of its own")
    written_for = about.get("student")
    if found:
        last = found[-1]
        lesson, student, seed, varied = last.lesson, last.student, last.seed, last.varied
    else:
        lesson, student, seed, varied = about.get("lesson"), written_for, about.get("seed"), bool(about.get("varied"))
    is_seed = seed is None or (type(seed) is int and seed >= 0)
    if not (type(lesson) is int and 1 <= lesson <= len(TOPICS) and is_seed and isinstance(written_for, str | None)):
        raise ReadError(_NOT_A_LESSON)
    asked = set(re.findall(r"""\.check\(\s*["'](\w+)""", "\n".join(sources)))
    return _Submission(path, lesson, student, seed, varied, found, written_for, is_untouched and not found, asked)


def _text_of(path: Path) -> str:
    if path.suffix.lower() == ".zip":
        raise ReadError("it is an archive; unpack it here")
    if not path.is_file():
        raise ReadError("it is not an ordinary file")
    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise ReadError(f"it is over the limit of {LARGEST_NOTEBOOK // 10**6} MB")
    if not os.access(path, os.R_OK):
        raise ReadError("you have no permission to read it")
    try:
        return read_text(path, LARGEST_NOTEBOOK)
    except CatanError:
        raise ReadError(_NOT_A_NOTEBOOK) from None


class ExerciseMark(NamedTuple):
    """On one student's work at one exercise."""

    outcome: str
    is_right_at_first_try: bool
    mistakes: list[str]  # the named ones, in any try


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
    answers = [record.answer for record in records if record.answer is not None]
    if not answers:
        return ExerciseMark(BLANK, False, [])
    tries = [numbers for record in records for numbers in record.tries] + answers
    mistakes = [name for numbers in tries if (name := key.mistake_behind(numbers))]
    is_right = key.accepts(answers[-1])
    return ExerciseMark(RIGHT if is_right else WRONG, is_right and key.accepts(tries[0]), list(dict.fromkeys(mistakes)))


def _verdicts(key: LessonKey, records: Sequence[AnswerRecord]) -> dict[str, ExerciseMark]:
    return {name: _verdict(key.keys[name], [one for one in records if one.exercise == name]) for name in key.keys}


class Marking:
    """Reads the files, and then has `marks`, and the files that were `left_out` with the reason for each."""

    def __init__(self, folder: Path, course: Path | None, lessons: Sequence[int]) -> None:
        self._folder = folder
        self._key = key = ClassKey() if course is None else load_class(course / CLASS_FILE)
        self._name_with_seed = {student.seed: name for name, student in key.students.items()}
        self.left_out: list[tuple[str, str]] = []
        handed_in: dict[tuple[str, int], list[_Submission]] = defaultdict(list)
        for path in _files_in(folder, left_out=course and course / TEACHER):
            try:
                submission = _read_submission(path)
                if submission and submission.lesson in lessons and not _is_as_issued(submission):
                    student = self._whose(submission)
                    self._lesson_key(student, submission)  # fails if there is none
                    handed_in[student, submission.lesson].append(submission)
            except CatanError as error:
                self.left_out.append((self._shown(path), str(error)))
        pairs = product(key.students, lessons)
        expected = [(name, lesson) for name, lesson in pairs if (key.students[name].seed, lesson) in key.lessons]
        rows = dict.fromkeys([*expected, *sorted(handed_in)])
        self.marks = [self._mark(student, lesson, handed_in.get((student, lesson), [])) for student, lesson in rows]

    def _shown(self, path: Path) -> str:
        return _writable(path.relative_to(self._folder).as_posix())

    def _whose(self, submission: _Submission) -> str:
        name = "" if submission.student is None else _writable(submission.student.strip())
        if not self._key.students:
            return name or self._shown(submission.path)
        if name in self._key.students:
            return name
        if submission.seed in self._name_with_seed:
            return self._name_with_seed[submission.seed]
        if submission.written_for in self._key.students:
            return submission.written_for
        raise ReadError(f"it is not from this class: no student has the name {quote(name)} or its seed")

    def _numbers_of(self, student: str, submission: _Submission) -> tuple[int | None, bool]:
        """The seed, and whether it is varied: by the roster if there is one, and else as the notebook says."""
        return (self._key.students[student].seed, True) if self._key.students else (submission.seed, submission.varied)

    def _lesson_key(self, student: str, submission: _Submission) -> LessonKey:
        """From the class file, or else worked out afresh."""
        seed, varied = self._numbers_of(student, submission)
        return self._key.lessons.get((seed, submission.lesson)) or _fresh_key(submission.lesson, seed, varied)

    def _mark(self, student: str, lesson: int, copies: Sequence[_Submission]) -> Mark:
        if not copies:
            key = self._key.lessons[self._key.students[student].seed, lesson]
            return Mark(student, lesson, MISSING, key, _verdicts(key, []), None, "", [])
        latest = max(copies, key=lambda copy: (copy.time, len(copy.records)))
        file = self._shown(latest.path)
        key = self._lesson_key(student, latest)
        notes = _oddities(latest, student, self._numbers_of(student, latest), key)
        for other in copies:
            if other is not latest:
                right = sum(verdict.outcome == RIGHT for verdict in _verdicts(key, other.records).values())
                notes.append(f"also handed in: {self._shown(other.path)}, with {right} right")
                reason = f"{student} handed in lesson {lesson} more than once, and {file} is marked instead"
                self.left_out.append((self._shown(other.path), reason))
        guesses = [float(one.answer[0]) for one in latest.records if one.exercise == PREDICTION and one.answer]
        status = MARKED if latest.records else NOT_RUN
        verdicts = _verdicts(key, latest.records)
        return Mark(student, lesson, status, key, verdicts, guesses[0] if guesses else None, file, notes)


def _writable(text: str) -> str:
    """A file's name, or a text from JSON, may hold half a character, which UTF-8 cannot write. That becomes "?"."""
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def _fresh_key(number: int, seed: int | None, varied: bool) -> LessonKey:
    return Edition(number, seed, varied).key()


def _is_as_issued(submission: _Submission) -> bool:
    """Whether it is the blank copy, still where `catan-lab course` put it."""
    folder = submission.path.absolute().parent
    return submission.is_untouched and (folder.name == STUDENT or folder.parent.name == STUDENTS)


def _oddities(submission: _Submission, student: str, numbers: tuple[int | None, bool], key: LessonKey) -> list[str]:
    """What a teacher should know before trusting the mark."""
    records = submission.records
    notes = []
    if not records:
        notes.append("it has no outputs: it must be run, and then saved")
    if submission.written_for not in (None, student):
        notes.append(f"it began as the copy of {quote(submission.written_for)}")
    if any((record.seed, record.varied) != numbers for record in records):
        notes.append("it was run with another seed or other numbers, but is marked against this student's own")
    if len({record.student for record in records if record.student}) > 1:
        notes.append("its answers were recorded under several names")
    if any(record.version != key.version for record in records):
        notes.append(f"it was run with another version of Catan Lab than {key.version}, which made the key")
    if unknown := sorted({record.exercise for record in records} - {PREDICTION, *key.keys}):
        notes.append(f"the key has no question {quote(', '.join(unknown))}")
    if lacking := sorted(key.keys.keys() - submission.asked - {record.exercise for record in records}):
        notes.append(f"it has no cell for {', '.join(lacking)}, which counts as blank")
    return notes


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
    question = f"<blockquote><p>{escape(marks[0].key.questions[PREDICTION])}</p></blockquote>"
    pairs = [(mark.key.truth, mark.prediction) for mark in marks if mark.prediction is not None]
    if not pairs:
        return f"{question}<p>Nobody made a prediction.</p>"
    low = sum(guess < truth - _CLOSE * abs(truth) for truth, guess in pairs)
    high = sum(guess > truth + _CLOSE * abs(truth) for truth, guess in pairs)
    truths, guesses = zip(*pairs, strict=True)
    unit = escape(marks[0].key.unit)
    summary = (
        f"Of {counted(len(pairs), 'prediction')}: {low} too low, {len(pairs) - low - high} within {_CLOSE:.0%}, and "
        f"{high} too high. The median prediction was {statistics.median(guesses):.4g} {unit}, and the median truth "
        f"{statistics.median(truths):.4g}."
    )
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
        rows.append((name, count, ", ".join(sorted(where)), advice.get(name, "")))
    return _table(("Mistake", "Students, in any try", "In", "What to say"), rows)
