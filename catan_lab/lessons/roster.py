"""A class: its roster as a spreadsheet or a gradebook exports it, and the class file with its students and answers.

The class file is plain data, so marking runs no code.
"""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from catan_lab._files import read_text, write_whole
from catan_lab.board.resources import fold_text
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.lessons.answers import AnswerKey, Below
from catan_lab.lessons.content import LessonKey
from catan_lab.lessons.records import PREDICTION, plain_name

FORMAT = 2
CLASS_FILE = Path("teacher", "class.json")  # within a course's folder
_LARGEST_FILE = 200_000_000  # characters
_SEEDS = 1_000_000  # a student's seed is below this

_MOST_STUDENTS = 2000
_LONGEST_NAME = 100  # characters
_LARGEST_ROSTER = 2_000_000  # characters
_LATEST_HEADING = 30  # it is looked for in so many rows
_LONGEST_FOLDER_NAME = 50  # characters, which stays under every system's 255 bytes

_PUPIL = "(student|pupil|learner|participant|学生|生徒|児童|受講者|履修者)s?"
# What a column holds, by its heading once that is `_folded`.
_HEADINGS = {
    "full name": f"({_PUPIL}(full)?|full|display)names?|namelast,first|({_PUPIL})?氏名(漢字)?|{_PUPIL}名|姓名|お名前",
    "name": "names?|名前",  # beside a first or a last name alone, this is the other part
    "first name": f"({_PUPIL})?(first|given|fore)names?|first|vorname|名",
    "last name": f"({_PUPIL})?(last|family|sur)names?|last|nachname|姓|名字|苗字",
    "student": _PUPIL,  # a name or an ID
    "id": f"(user|login|sisuser|sislogin|integration|orgdefined|net|s|u|ユーザー?|ログイン)?id(number|no)?|username|"
    f"({_PUPIL}|matriculation|registration|adm(ission)?|学籍|学生証)(id(number)?|number|no|番号)",
    "email": f"({_PUPIL})?(e?mail(address)?|e?メール(アドレス)?)",
    "section": "sections?|groups?|class|rootaccount|クラス|組|学年",
    "number": "(出席)?番号",  # no ID, since it shifts when somebody joins
    "role": "roles?|ロール|役割",
    "position": "position|(user|enroll?ment)?type",  # which may also tell kinds of student apart
}
_NAMES = ("full name", "name", "first name", "last name")
_STUDENTS_ROLE = re.compile(f"{_PUPIL}|audit")
_STAFFS_ROLE = re.compile(r"^ta$|teach|instructor|assistant|tutor|grader|observer|designer|admin|教員|教師|講師")
_TEST_STUDENT = re.compile("student,?test|test,?student|(学生|生徒|受講者),?テスト|テスト(学生|生徒|受講者)")
_FOOTER = re.compile(r"(total|end of|exported|printed|generated|合計)\b")
# With an ID, one of these is somebody's name.
_SUMMARY = re.compile(r"(class |max\w* |due )?(points( possible)?|date|average|mean|median):?|平均点?|満点|配点|日付")
_LIKE_A_TITLE = re.compile(r"(?i)[:#`]|^sep=|\d\w|\b(class|roster|list|course|students|group|names?)\b|氏名|名前|名簿")
_PLACE_IN_A_LIST = re.compile(r"\d{1,3}")
_NOT_IN_A_FILE_NAME = re.compile(r'[<>:"/\\|?*]')
_RESERVED_ON_WINDOWS = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_ADD_A_HEADING = 'put the heading "name" above the names, or choose their column with --name'


class Entry(NamedTuple):
    """A student, as the roster lists them."""

    name: str
    ids: dict[str, str]  # by the kind of ID, the surest first and "email" last
    cells: dict[str, str]  # by heading, the name, IDs, e-mail and section as they came


class Roster(NamedTuple):
    entries: list[Entry]
    passed_over: list[str]  # each row that is no student, and why


def read_roster(path: Path, name_columns: Sequence[str] = (), id_column: str | None = None) -> Roster:
    """The columns are found by their usual headings, unless they are named."""
    text = read_text(path, _LARGEST_ROSTER)
    try:
        roster = _students_in(_table_in(text, name_columns), name_columns, id_column)
    except (ReadError, csv.Error) as error:
        raise ReadError(f"cannot read the roster {path}: {error}") from None
    if not roster.entries:
        raise ReadError("; ".join([f"the roster {path} has no names; give one on each line", *roster.passed_over[:3]]))
    if len(roster.entries) > _MOST_STUDENTS:
        raise LimitError(f"the roster {path} is too long; split it into classes of up to {_MOST_STUDENTS:,}")
    return roster


def _tidied(cell: str) -> str:
    visible = re.sub(r"[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", cell))
    return re.sub(r"[\x00-\x09\x0b-\x20\x7f-\xa0\u2028\u2029\u202f]+", " ", visible).strip()


def _folded(cell: str) -> str:
    return re.sub(r"[\s_\-.'’:*()]", "", fold_text(_tidied(cell)))


def _kind_of(heading: str) -> str | None:
    folded = _folded(heading)
    return next((kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, folded)), None)


class _Table(NamedTuple):
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # each line's number, and its cells
    delimiter: str
    above: Sequence[tuple[int, list[str]]] = ()  # the rows before the heading

    def columns(self, *kinds: str) -> list[int]:
        return [column for column, heading in enumerate(self.headings) if _kind_of(heading) in kinds]

    def likelihood(self, chosen: Sequence[str]) -> tuple[bool, bool, int, int]:
        """That this is the true heading. A title may say "Students" too, but then a fuller row follows."""
        has_chosen = set(map(_folded, chosen)) <= set(map(_folded, self.headings))
        return has_chosen, bool(self.columns(*_NAMES)), len(self.columns(*_HEADINGS)), sum(map(bool, self.headings))

    def in_doubt(self, cause: str, remedy: str = "choose with --name COLUMN and --id COLUMN") -> ReadError:
        return ReadError(f"{cause}; the columns are {', '.join(map(quote, filter(None, self.headings)))}; {remedy}")

    def column_headed(self, typed: str) -> int:
        found = [column for column, heading in enumerate(self.headings) if _folded(heading) == _folded(typed)]
        if len(found) > 1:
            raise self.in_doubt(f"several columns are headed {quote(typed)}", "rename all but one")
        if not found:
            raise self.in_doubt(f"no column is headed {quote(typed)}")
        return found[0]

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with one cell for each heading. A heading that is repeated, as on each page, is left out."""
        width = len(self.headings)
        for line, cells in self.rows:
            if width == 1:  # so a comma is part of the name, as in "Lee, Sam"
                cells = [f"{self.delimiter} ".join(filter(_tidied, cells))]
            if any(map(_tidied, cells[width:])):
                raise ReadError(f"line {line} has more cells than the heading; put a name with a comma in quotes")
            if list(map(_tidied, cells)) != self.headings:
                yield line, (cells + [""] * width)[:width]

    def mostly(self, test: Callable[[list[str]], object]) -> bool:
        """Whether this holds for at least half of the rows."""
        return 2 * sum(bool(test(cells)) for _, cells in self.cells()) >= len(self.rows)


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Those that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [(reader.line_num, cells) for cells in reader if any(_tidied(cell).strip(",; ") for cell in cells)]


def _table_in(text: str, chosen: Sequence[str]) -> _Table:
    """The rows below the likeliest heading. A plain list of names is given one."""
    tables = []
    for delimiter in ",;\t":
        rows = _rows(text, delimiter)
        for place, (_, cells) in enumerate(rows[:_LATEST_HEADING]):
            table = _Table(list(map(_tidied, cells)), rows[place + 1 :], delimiter, rows[:place])
            telling = _HEADINGS if place == 0 else ("student", *_NAMES)  # further down, "Sid" is a student
            if chosen or table.columns(*telling) or sum(map(bool, table.headings)) > 1:
                tables.append(table)
    if tables:
        return max(tables, key=lambda table: table.likelihood(chosen))
    names = [(line, "".join(cells).strip(",;")) for line, cells in _rows(text, ",")]
    if len(names) > 1:
        (first_line, first), (second_line, _) = names[:2]
        is_odd_one = _LIKE_A_TITLE.search(first) and not all(_LIKE_A_TITLE.search(name) for _, name in names)
        if is_odd_one or second_line > first_line + 1:
            raise ReadError(f"{quote(first)} on line {first_line} could be a title or a student; {_ADD_A_HEADING}")
    return _Table(["name"], [(line, [name]) for line, name in names], ",")


def _name_columns(table: _Table, ids: Sequence[int]) -> list[int]:
    """Those that make up a name, in its order."""
    full, bare, first, last = map(table.columns, _NAMES)
    if any(len(columns) > 1 for columns in (full, bare, first, last)):
        raise table.in_doubt("several columns could hold the name")
    parts = first + last
    if len(parts) == 1 and bare and not full:
        if table.mostly(lambda cells: f" {_tidied(cells[parts[0]])} " in f" {_tidied(cells[bare[0]])} "):
            return bare
        first, last = first or bare, last or bare
    if first and last:
        is_japanese = not table.headings[last[0]].isascii()
        return last + first if is_japanese else first + last
    # Half a name will do only if no unknown column could hold the other half.
    half = parts if all(map(_kind_of, filter(None, table.headings))) else []
    if found := full or bare or [column for column in table.columns("student") if column not in ids][:1] or half:
        return found
    raise table.in_doubt("no heading says where the whole name is", _ADD_A_HEADING)


def _students_in(table: _Table, name_columns: Sequence[str], id_column: str | None) -> Roster:
    numbered = [at for at in table.columns("student") if _holds_ids(table, at)]
    usual_ids = table.columns("id") + numbered
    ids = usual_ids if id_column is None else [table.column_headed(id_column)]
    names = list(map(table.column_headed, name_columns)) or _name_columns(table, usual_ids)
    kept = sorted({*names, *ids, *usual_ids, *table.columns(*_NAMES, "email", "section", "number")})
    kinds = {at: _folded(table.headings[at]) for at in ids} | dict.fromkeys(table.columns("email")[:1], "email")
    roles = {line: _folded(cells[at]) for at in table.columns("role") for line, cells in table.cells()}
    says_who_studies = any(map(_STUDENTS_ROLE.search, roles.values()))
    staff_columns = table.columns("role", "position")

    entries: dict[int, Entry] = {}
    reasons: dict[int, str] = {}  # by line, why it is no student
    for line, raw in table.cells():
        cells = list(map(_tidied, raw))
        name = " ".join(filter(None, (cells[at] for at in names)))
        known = {kind: _plain_id(cells[at]) for at, kind in kinds.items() if cells[at]}
        first_cell, role = fold_text(next(filter(None, cells))), roles.get(line, "")
        label = fold_text(name) or first_cell
        is_staff = any(_STAFFS_ROLE.search(_folded(cells[at])) for at in staff_columns)
        is_summary = (not name or _SUMMARY.fullmatch(label)) and all(map(_SUMMARY.fullmatch, known.values()))
        if is_summary or _FOOTER.match(label) or _FOOTER.match(first_cell):
            reasons[line] = "it is not a person"
        elif _TEST_STUDENT.fullmatch(_folded(name)):
            reasons[line] = "it is a test student"
        elif is_staff or (role and says_who_studies and not _STUDENTS_ROLE.search(role)):
            reasons[line] = "the role is not a student's"
        else:
            entries[line] = Entry(_checked(name, line), known, {table.headings[at]: raw[at] for at in kept})

    numbering = [table.headings[at] for at in ids or table.columns("number")]
    without_id = [line for line, entry in entries.items() if not any(_tidied(entry.cells[one]) for one in numbering)]
    if 2 * len(without_id) <= len(entries):
        reasons |= dict.fromkeys(without_id, "it has no ID, unlike the others")
    reasons |= _repeats({line: entry for line, entry in entries.items() if line not in reasons})
    reasons |= {line: "it stands above the heading" for line, _ in table.above}
    shown = {
        line: quote(" ".join(", ".join(filter(_tidied, cells)).split()))
        for line, cells in (*table.above, *table.cells())
    }
    passed_over = [f"passed over line {line}, {shown[line]}: {reasons[line]}" for line in sorted(reasons)]
    return Roster([entry for line, entry in entries.items() if line not in reasons], passed_over)


def _plain_id(cell: str) -> str:
    """As it stays when a spreadsheet takes it for a number."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", fold_text(cell))


def _holds_ids(table: _Table, column: int) -> bool:
    return table.mostly(lambda cells: re.fullmatch(r"\S*[\d@]\S*", _tidied(cells[column])))


def _repeats(entries: dict[int, Entry]) -> dict[int, str]:
    """The lines that list a student again, as some lists do for each section."""
    repeats, first_lines = {}, dict[tuple[str, str], int]()
    for line, entry in entries.items():
        surest = next(iter(entry.ids.items()), None)
        if surest and (first := first_lines.setdefault(surest, line)) != line:
            if plain_name(entry.name) != plain_name(entries[first].name):
                raise ReadError(f"lines {first} and {line} both have {quote(surest[1])}; correct one, or use --id")
            repeats[line] = f"it repeats line {first}"
    return repeats


def _checked(name: str, line: int) -> str:
    if not name:
        raise ReadError(f"line {line} has no name, but is not empty; fill in the name, or delete the line")
    if "\n" in name:
        raise ReadError(f"the name that ends on line {line} has several lines; look for a stray quotation mark")
    if len(name) > _LONGEST_NAME:
        raise ReadError(f"the name on line {line} has over {_LONGEST_NAME} characters; shorten it")
    if _kind_of(name) in ("full name", "name", "student"):
        raise ReadError(f"{quote(name)} on line {line} does not look like a student; leave one heading, and the names")
    return name


def _told_apart(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is `taken` in any letter case. From now on, it is."""
    numbered, number = name, 1
    while numbered.casefold() in taken:
        number += 1
        numbered = f"{name} ({number})"
    taken.add(numbered.casefold())
    return numbered


def without_number(name: str) -> str:
    """A student's name as the roster has it, without what `_told_apart` added."""
    return re.sub(r" \(\d+\)$", "", name)


def _folder_name(student: str) -> str:
    """As near to the name as every system allows."""
    name = _NOT_IN_A_FILE_NAME.sub("-", student)[:_LONGEST_FOLDER_NAME].strip(". ")
    return f"student {name}".strip() if not name or _RESERVED_ON_WINDOWS.fullmatch(name) else name


class Student(NamedTuple):
    seed: int
    folder: str
    ids: dict[str, str]  # these two are as in an `Entry`
    cells: dict[str, str]
    has_left: bool = False


def _is_somebody_else(entry: Entry, name: str, student: Student) -> bool:
    """Whether the name and the surest ID both differ, as with sisters who share an e-mail address."""
    surest = next(kind for kind in entry.ids if kind in student.ids)
    return entry.ids[surest] != student.ids[surest] and plain_name(entry.name) != plain_name(name)


@dataclass
class ClassKey:
    students: dict[str, Student] = field(default_factory=dict)  # by name, with "(2)" after a namesake's
    lessons: dict[tuple[int | None, int], LessonKey] = field(default_factory=dict)  # by seed and lesson's number
    options: dict[str, str] = field(default_factory=dict)  # those of `catan-lab course` that shaped the notebooks
    stamps: dict[str, str] = field(default_factory=dict)  # by notebook, which version of the teacher's questions it got

    def present(self) -> dict[str, Student]:
        return {name: student for name, student in self.students.items() if not student.has_left}

    def enrol(self, entries: Sequence[Entry], class_seed: int | None) -> None:
        """Make these the class. A new student gets a folder, and a seed that follows from the name."""
        known, before = self._recognised(entries), self.students
        left = {name: one._replace(has_left=True) for name, one in before.items() if name not in known.values()}
        kept = {at: name for at, name in known.items() if without_number(name) == entries[at].name}
        names = {name.casefold() for name in (*left, *kept.values())}
        folders = {student.folder.casefold() for student in before.values()}
        seeds = {student.seed for student in before.values()}
        self.students = {}
        for at, entry in enumerate(entries):
            name = kept.get(at) or _told_apart(entry.name, names)
            if at in known:
                seed, folder, ids, *_ = before[known[at]]
            else:
                seed = int.from_bytes(hashlib.sha256(f"{class_seed} {name}".encode()).digest()) % _SEEDS
                while seed in seeds:
                    seed += 1
                seeds.add(seed)
                folder, ids = _told_apart(_folder_name(name), folders), {}
            self.students[name] = Student(seed, folder, ids | entry.ids, entry.cells)
        self.students |= left

    def _recognised(self, entries: Sequence[Entry]) -> dict[int, str]:
        """By their place in the roster, the names of those who are in the class: by an ID, or else by name."""
        found: dict[int, str] = {}
        free = dict(self.students)
        kinds = dict.fromkeys(kind for entry in entries for kind in entry.ids)
        for kind in sorted(kinds, key=lambda kind: kind == "email"):
            names = {student.ids[kind]: name for name, student in free.items() if kind in student.ids}
            for at, entry in enumerate(entries):
                name = names.get(entry.ids.get(kind, ""), "")
                if at not in found and name in free and not _is_somebody_else(entry, name, free[name]):
                    found[at] = name
                    del free[name]
        self._refuse_renumbering(entries, found)
        unknown = {at: entry for at, entry in enumerate(entries) if at not in found}
        listed = Counter(plain_name(entry.name) for entry in unknown.values())
        for at, entry in unknown.items():
            plain = plain_name(entry.name)
            # One whose ID is known to be another is somebody else.
            alike = [
                name for name, one in free.items() if one.ids.keys().isdisjoint(entry.ids) and plain_name(name) == plain
            ]
            is_one_missing = sum(not free[name].has_left for name in alike) > listed[plain]
            if is_one_missing or (alike and entry.ids and len(alike) != listed[plain]):
                raise ReadError(
                    f"cannot tell which {quote(entry.name)} is which, since the class has {len(alike)} with no ID to "
                    f"go by. First run this with a list that has IDs, and just those {len(alike)} of that name in "
                    "their old order; then make your change"
                )
            if alike:
                found[at] = entry.name if entry.name in alike else alike[0]
                del free[found[at]]
                listed[plain] -= 1
        return found

    def _refuse_renumbering(self, entries: Sequence[Entry], found: dict[int, str]) -> None:
        """A short ID may be a place in the list, which shifts when somebody joins. Then names move to other IDs."""
        unchanged = {at: name for at, name in found.items() if plain_name(name) == plain_name(entries[at].name)}
        before = {plain_name(name) for name in self.students.keys() - unchanged.values()}
        moved = before & {plain_name(entry.name) for at, entry in enumerate(entries) if at not in unchanged}
        for at in sorted(found.keys() - unchanged.keys()):
            name, number = entries[at].name, next(iter(entries[at].ids.values()))
            if _PLACE_IN_A_LIST.fullmatch(number) and moved & {plain_name(name), plain_name(found[at])}:
                raise ReadError(
                    f"the list seems to be numbered anew, since {number} was {quote(found[at])} and is now "
                    f"{quote(name)}; delete that column, or choose one that does not change with --id COLUMN"
                )

    def save(self, path: Path) -> None:
        students = {name: student._asdict() for name, student in self.students.items()}
        lessons = [_stored_lesson(seed, number, key) for (seed, number), key in self.lessons.items()]
        content = {"format": FORMAT, **vars(self), "students": students, "lessons": lessons}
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


def _read_texts(stored: dict[str, Any]) -> dict[str, str]:
    return {name: str(text) for name, text in stored.items()}


def _read_student(name: str, stored: dict[str, Any]) -> Student:
    """Format 1 has only the seed and the folder."""
    ids, cells = _read_texts(stored.get("ids", {})), _read_texts(stored.get("cells", {"name": name}))
    return Student(int(stored["seed"]), _folder_name(stored["folder"]), ids, cells, bool(stored.get("has_left")))


def _read_lesson(stored: dict[str, Any]) -> LessonKey:
    keys = {name: _read_key(key) for name, key in stored["keys"].items()}
    questions = {name: str(stored["questions"][name]) for name in (PREDICTION, *keys)}
    advice = _read_texts(stored["advice"])
    return LessonKey(questions, float(stored["truth"]), str(stored["unit"]), keys, advice, str(stored["version"]))


def load_class(path: Path) -> ClassKey:
    text = read_text(path, _LARGEST_FILE)
    try:
        content = json.loads(text)
        if content["format"] <= FORMAT:
            students = {name: _read_student(name, student) for name, student in content["students"].items()}
            lessons = {(one["seed"], one["lesson"]): _read_lesson(one) for one in content["lessons"]}
            return ClassKey(students, lessons, _read_texts(content["options"]), _read_texts(content.get("stamps", {})))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ReadError(
            f"{path} is damaged; move it away, and run `catan-lab course` as you did before to write it again"
        ) from None
    raise ReadError(f"{path} was written by a newer Catan Lab; upgrade to use it")
