"""A class: its roster as a spreadsheet saves it, and the class file with each student's board and answers.

The class file is plain data, so marking runs no code.
"""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab._files import read_text, write_whole
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.lessons.answers import AnswerKey, Below
from catan_lab.lessons.content import LessonKey
from catan_lab.lessons.records import PREDICTION

FORMAT = 1
CLASS_FILE = Path("teacher", "class.json")  # within a course's folder
_LARGEST_FILE = 200_000_000  # characters
_SEEDS = 1_000_000  # a student's seed is below this

_MOST_STUDENTS = 2000
_LONGEST_NAME = 100  # characters
_LARGEST_ROSTER = 2_000_000  # characters
_DELIMITERS = ",;\t"
_LATEST_HEADING = 30  # it is looked for in so many rows
_LONGEST_FOLDER_NAME = 50  # characters, which stays under every system's 255 bytes

# Headings, in lower case and without spaces or signs.
_WHOLE_NAME = {"name", "names", "fullname", "studentname", "studentsname", "pupilname", "氏名", "名前"}
_STUDENT = {"student", "students", "pupil", "pupils"}  # may hold a number, if another column has the name
_FIRST_NAME = {"firstname", "givenname", "forename", "first", "vorname", "名"}
_LAST_NAME = {"lastname", "familyname", "surname", "last", "nachname", "姓"}
_LIKE_A_TITLE = re.compile(r"[:#`]|^sep=|\d\w|\b(?:class|roster|list|course|students|group)\b", re.IGNORECASE)
_LIKE_A_FOOTER = re.compile(r"(?:total|end of|exported|printed|generated)\b", re.IGNORECASE)
_NOT_IN_A_FILE_NAME = re.compile(r'[<>:"/\\|?*]')
_RESERVED_ON_WINDOWS = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_ADD_A_HEADING = 'put the heading "name" above the names, or "first name" and "last name"'

_RosterRow = tuple[int, list[str]]  # a line's number, and its cells


def read_roster(path: Path) -> list[str]:
    """The students' names. A second student of one name gets "(2)" after it."""
    text = read_text(path, _LARGEST_ROSTER)
    try:
        names = _names_in(text)
    except (ReadError, csv.Error) as error:
        raise ReadError(f"cannot read the roster {path}: {error}") from None
    if not names:
        raise ReadError(f"the roster {path} has no names; give one student on each line")
    if len(names) > _MOST_STUDENTS:
        raise LimitError(
            f"the roster {path} has {len(names):,} names; split it into classes of up to {_MOST_STUDENTS:,}"
        )
    return _told_apart(names)


class _Heading(NamedTuple):
    """A row that could be the heading."""

    cells: list[str]
    name_columns: list[int]
    delimiter: str
    rows_below: list[_RosterRow]

    def likelihood(self) -> tuple[bool, int]:
        """A title may say "Students" too, but then a fuller row follows that says "name"."""
        says_name = _folded(self.cells[self.name_columns[0]]) not in _STUDENT
        return says_name, sum(map(bool, self.cells))


def _names_in(text: str) -> list[str]:
    headings = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        for place, (_, cells) in enumerate(rows[:_LATEST_HEADING]):
            if columns := _name_columns(cells):
                headings.append(_Heading(cells, columns, delimiter, rows[place + 1 :]))
    return _names_under(max(headings, key=_Heading.likelihood)) if headings else _names_without_heading(text)


def _rows(text: str, delimiter: str) -> list[_RosterRow]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [_tidied(cell) for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in rows if any(cell.strip(",; ") for cell in cells)]


def _tidied(cell: str) -> str:
    visible = re.sub(r"[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", cell))
    return re.sub(r"[\x00-\x09\x0b-\x20\x7f-\xa0\u2028\u2029\u202f]+", " ", visible).strip()


def _folded(cell: str) -> str:
    return re.sub(r"[\s_\-.'’:*]", "", unicodedata.normalize("NFKC", cell)).casefold()


def _name_columns(cells: Sequence[str]) -> list[int]:
    """If this row is the heading, the columns that make up a name."""
    headings = list(map(_folded, cells))
    whole, student, first, last = (
        [column for column, heading in enumerate(headings) if heading in kind]
        for kind in (_WHOLE_NAME, _STUDENT, _FIRST_NAME, _LAST_NAME)
    )
    if len(whole) > 1:
        raise ReadError(f"several columns are headed {quote(cells[whole[0]])}; rename all but one")
    if first and last:
        is_japanese = headings[last[0]] == "姓"
        return [last[0], first[0]] if is_japanese else [first[0], last[0]]
    if whole:  # beside a first or a last name alone, "name" is the other part
        return [*first[:1], *whole, *last[:1]]
    return student[:1] or first[:1] or last[:1]


def _names_under(heading: _Heading) -> list[str]:
    names = []
    for line, cells in heading.rows_below:
        if cells == heading.cells:  # repeated, as on each page of a printed list
            continue
        if len(heading.cells) == 1:  # so a comma is part of the name, as in "Lee, Sam"
            name = f"{heading.delimiter} ".join(filter(None, cells))
        elif any(cells[len(heading.cells) :]):
            raise ReadError(f"line {line} has more cells than the heading; put a name with a comma in quotation marks")
        else:
            name = " ".join(cells[column] for column in heading.name_columns if column < len(cells)).strip()
        names.append(_checked(name, line))
    return names


def _names_without_heading(text: str) -> list[str]:
    for delimiter in _DELIMITERS:
        for line, cells in _rows(text, delimiter):
            if sum(map(bool, cells)) > 1:
                raise ReadError(
                    f"line {line} has several cells, and no heading says which is the name; {_ADD_A_HEADING}"
                )
    rows = [(line, "".join(cells).strip(";")) for line, cells in _rows(text, ",")]
    if len(rows) > 1:
        (first_line, first), (second_line, _) = rows[:2]
        is_odd_one = _LIKE_A_TITLE.search(first) and not all(_LIKE_A_TITLE.search(name) for _, name in rows)
        if is_odd_one or second_line > first_line + 1:
            raise ReadError(f"{quote(first)} on line {first_line} could be a title or a student; {_ADD_A_HEADING}")
    return [_checked(name, line) for line, name in rows]


def _checked(name: str, line: int) -> str:
    if not name:
        raise ReadError(f"line {line} has no name, but is not empty; fill in the name, or delete the line")
    if "\n" in name:
        raise ReadError(f"the name that ends on line {line} has several lines; look for a stray quotation mark")
    if len(name) > _LONGEST_NAME:
        raise ReadError(f"the name on line {line} has over {_LONGEST_NAME} characters; shorten it")
    if _folded(name) in _WHOLE_NAME | _STUDENT or _LIKE_A_FOOTER.match(name):
        raise ReadError(f"{quote(name)} on line {line} does not look like a student; leave one heading, and the names")
    return name


def _told_apart(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after any that has come before or is `taken`, in whatever letter case."""
    used = {name.casefold() for name in taken}
    distinct = []
    for name in names:
        numbered, number = name, 1
        while numbered.casefold() in used:
            number += 1
            numbered = f"{name} ({number})"
        used.add(numbered.casefold())
        distinct.append(numbered)
    return distinct


def _folder_name(student: str) -> str:
    """As near to the name as every system allows."""
    name = _NOT_IN_A_FILE_NAME.sub("-", student)[:_LONGEST_FOLDER_NAME].strip(". ")
    return f"student {name}".strip() if not name or _RESERVED_ON_WINDOWS.fullmatch(name) else name


class Student(NamedTuple):
    seed: int
    folder: str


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
        for name, folder in zip(new, _told_apart(map(_folder_name, new), taken), strict=True):
            seed = int.from_bytes(hashlib.sha256(f"{class_seed} {name}".encode()).digest()) % _SEEDS
            while seed in seeds:
                seed += 1
            seeds.add(seed)
            self.students[name] = Student(seed, folder)

    def save(self, path: Path) -> None:
        students = {name: student._asdict() for name, student in self.students.items()}
        lessons = [_stored_lesson(seed, number, key) for (seed, number), key in self.lessons.items()]
        content = {"format": FORMAT, "options": self.options, "students": students, "lessons": lessons}
        write_whole(path, json.dumps(content, ensure_ascii=False) + "\n")


def _stored_lesson(seed: int | None, number: int, lesson: LessonKey) -> dict[str, Any]:
    keys = {name: _stored_key(key) for name, key in lesson.keys.items()}
    return {"seed": seed, "lesson": number, **lesson._asdict(), "keys": keys}


def _stored_key(key: AnswerKey) -> dict[str, Any]:
    mistakes = {name: {"below": one.limit} if isinstance(one, Below) else one for name, one in key.mistakes.items()}
    return {"right": key.right, "mistakes": mistakes, "within": key.within}


def _read_key(stored: dict[str, Any]) -> AnswerKey:
    mistakes: dict[str, list[float] | Below] = {
        mistake: Below(float(wrong["below"])) if isinstance(wrong, dict) else _read_numbers(wrong)
        for mistake, wrong in stored["mistakes"].items()
    }
    return AnswerKey(_read_numbers(stored["right"]), mistakes, abs(float(stored["within"])))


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
                name: Student(int(student["seed"]), _folder_name(student["folder"]))
                for name, student in content["students"].items()
            }
            lessons = {(one["seed"], one["lesson"]): _read_lesson(one) for one in content["lessons"]}
            return ClassKey(students, lessons, dict(content["options"]))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ReadError(
            f"{path} is damaged; move it away, and run `catan-lab course` as you did before to write it again"
        ) from None
    raise ReadError(f"{path} was written by a newer Catan Lab; upgrade to use it")
