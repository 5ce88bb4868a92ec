"""Each student's marks: the recorded answers, checked again against that student's own numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.lessons.answers import Key
from catan_lab.lessons.course.class_key import ClassKey, LessonKey, key_of
from catan_lab.lessons.course.folder import STUDENT, STUDENTS
from catan_lab.lessons.lesson import Lesson
from catan_lab.lessons.marking.submissions import Submission, read_submission
from catan_lab.lessons.records import PREDICTION, Record

RIGHT, WRONG, BLANK = "right", "wrong", "blank"
MARKED, NOT_RUN, MISSING = "marked", "not run", "not handed in"
COLUMNS = (
    *("student", "lesson", "status", RIGHT, WRONG, BLANK, "questions", "right_at_first_try", "prediction", "truth"),
    *("wrong_exercises", "blank_exercises", "mistakes", "file", "notes"),
)


class Verdict(NamedTuple):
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
    verdicts: dict[str, Verdict]  # by exercise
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


def _verdict(key: Key, records: Sequence[Record]) -> Verdict:
    """The last answer counts. Dots that were left in another cell do not undo it."""
    answers = [record.answer for record in records if record.answer is not None]
    if not answers:
        return Verdict(BLANK, False, [])
    tries = [numbers for record in records for numbers in record.tries] + answers
    mistakes = [name for numbers in tries if (name := key.mistake_behind(numbers))]
    is_right = key.accepts(answers[-1])
    return Verdict(RIGHT if is_right else WRONG, is_right and key.accepts(tries[0]), list(dict.fromkeys(mistakes)))


def _verdicts(key: LessonKey, submission: Submission) -> dict[str, Verdict]:
    return {
        name: _verdict(one, [record for record in submission.records if record.exercise == name])
        for name, one in key.keys.items()
    }


class Marking:
    """Reads the files, and then has `marks`, and the files that were `left_out` with the reason for each."""

    def __init__(self, folder: Path, files: Iterable[Path], key: ClassKey, lessons: Sequence[int]) -> None:
        self._folder = folder
        self._key = key
        self._name_with_seed = {student.seed: name for name, student in key.students.items()}
        self.left_out: list[tuple[str, str]] = []
        handed_in: dict[tuple[str, int], list[Submission]] = defaultdict(list)
        for path in files:
            try:
                submission = read_submission(path)
                if submission and submission.lesson in lessons and not _is_as_issued(submission):
                    student = self._whose(submission)
                    self._lesson_key(student, submission)  # fails if there is none
                    handed_in[student, submission.lesson].append(submission)
            except CatanError as error:
                self.left_out.append((self._shown(path), str(error)))
        expected = [
            (name, lesson)
            for name, student in key.students.items()
            for lesson in lessons
            if (student.seed, lesson) in key.lessons
        ]
        rows = dict.fromkeys([*expected, *sorted(handed_in)])
        self.marks = [self._mark(student, lesson, handed_in.get((student, lesson), [])) for student, lesson in rows]

    def _shown(self, path: Path) -> str:
        return _writable(path.relative_to(self._folder).as_posix())

    def _whose(self, submission: Submission) -> str:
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

    def _numbers_of(self, student: str, submission: Submission) -> tuple[int | None, bool]:
        """The seed, and whether it is varied: by the roster if there is one, and else as the notebook says."""
        return (self._key.students[student].seed, True) if self._key.students else (submission.seed, submission.varied)

    def _lesson_key(self, student: str, submission: Submission) -> LessonKey:
        """From the class file, or else worked out afresh."""
        seed, varied = self._numbers_of(student, submission)
        return self._key.lessons.get((seed, submission.lesson)) or _fresh_key(submission.lesson, seed, varied)

    def _mark(self, student: str, lesson: int, copies: Sequence[Submission]) -> Mark:
        if not copies:
            key = self._key.lessons[self._key.students[student].seed, lesson]
            blanks = {name: _verdict(one, []) for name, one in key.keys.items()}
            return Mark(student, lesson, MISSING, key, blanks, None, "", [])
        latest = max(copies, key=lambda copy: (copy.time, len(copy.records)))
        file = self._shown(latest.path)
        key = self._lesson_key(student, latest)
        notes = _oddities(latest, student, self._numbers_of(student, latest), key)
        for other in copies:
            if other is not latest:
                right = sum(verdict.outcome == RIGHT for verdict in _verdicts(key, other).values())
                notes.append(f"also handed in: {self._shown(other.path)}, with {right} right")
                reason = f"{student} handed in lesson {lesson} more than once, and {file} is marked instead"
                self.left_out.append((self._shown(other.path), reason))
        guesses = [float(one.answer[0]) for one in latest.records if one.exercise == PREDICTION and one.answer]
        status = MARKED if latest.records else NOT_RUN
        return Mark(student, lesson, status, key, _verdicts(key, latest), guesses[0] if guesses else None, file, notes)


def _writable(text: str) -> str:
    """A file's name, or a text from JSON, may hold half a character, which UTF-8 cannot write. That becomes "?"."""
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def _fresh_key(number: int, seed: int | None, varied: bool) -> LessonKey:
    lesson = Lesson(number, seed=seed, varied=varied)
    return key_of(lesson, lesson._unit.prediction.answer())


def _is_as_issued(submission: Submission) -> bool:
    """Whether it is the blank copy, still where `catan-lab course` put it."""
    folder = submission.path.absolute().parent
    return submission.is_untouched and (folder.name == STUDENT or folder.parent.name == STUDENTS)


def _oddities(submission: Submission, student: str, numbers: tuple[int | None, bool], key: LessonKey) -> list[str]:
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
