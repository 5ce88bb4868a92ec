"""`catan-lab course` and `catan-lab mark`."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from catan_lab import files
from catan_lab.cli import options
from catan_lab.cli.notebooks import home, write_missing
from catan_lab.errors import ReadError
from catan_lab.words import counted

if TYPE_CHECKING:
    from catan_lab.lessons.marking.marks import Marking

_MOST_OTHER_FILES = 50  # that are listed as left out, beside the notebooks


def add_commands(add: options.AddCommand) -> None:
    course = add("course", help="write the probability course: a student's and a teacher's copy of each lesson")
    course.add_argument("folder", type=Path, metavar="DIR")
    course.add_argument(
        "--seed", type=int, help="a random board, in place of the beginners' one; with --roster, other numbers for all"
    )
    course.add_argument("--roster", type=Path, metavar="CSV", help="names: each student gets a folder and own numbers")
    course.add_argument("--print", action="store_true", help="also write worksheets and answer keys, as HTML")
    course.add_argument("--install", metavar="SOURCE", help="start each lesson with a cell that pip-installs from here")
    course.add_argument("--questions", type=Path, metavar="PY", help="run this file of yours, which adds questions")
    course.set_defaults(run=_run_course)

    mark = add("mark", help="mark the lessons that were handed in, without running them")
    mark.add_argument("folder", type=Path, metavar="DIR", help="the notebooks are looked for here, at any depth")
    mark.add_argument("--csv", type=Path, metavar="FILE", help="the marks (default: marks.csv in DIR)")
    mark.add_argument("--html", type=Path, metavar="FILE", help="the page for the next class (default: beside the CSV)")
    mark.add_argument("--course", type=Path, metavar="DIR", help="the course's folder, if DIR is not in it")
    mark.add_argument("--lesson", type=int, nargs="+", action="extend", metavar="N", help="mark only these lessons")
    options.add_overwrite(mark)
    mark.set_defaults(run=_run_mark)


def _install_source(typed: str | None) -> str | None:
    """A file or a folder here is named in full, since the notebooks run elsewhere."""
    from catan_lab.lessons.course.notebooks import install_cell

    if typed is None:
        return None
    install_cell(typed)  # refuses a bad source
    return Path(typed).absolute().as_posix() if "://" not in typed and Path(typed).exists() else typed


def _run_course(args: argparse.Namespace) -> int:
    from catan_lab.lessons.course import folder, roster
    from catan_lab.lessons.course.teachers_file import TeachersFile

    listed = roster.read_roster(args.roster) if args.roster else []
    questions = TeachersFile(args.questions) if args.questions else None
    course = folder.Course(
        home() / "course", args.folder, args.seed, args.print, _install_source(args.install), questions
    )
    names = course.enrol(listed)
    # All is made before anything is written, so that a faulty question leaves no half of a course behind.
    common = list(course.common_files(with_students_copy=not names))
    own_files: list[folder.File] = []
    for place, name in enumerate(names, 1):
        print(f"{place} of {len(names)}: {name}", flush=True)
        own_files += course.files_of(name)
    write_missing(args.folder, common)
    course.save_key()
    write_missing(args.folder, own_files, quietly=True)
    for remark in course.remarks:
        options.complain(remark)
    if names:
        print(f"{counted(len(course.key.students), 'student')} in {args.folder / folder.STUDENTS}")
        print(f"their answers are in {args.folder / folder.KEY_TABLE}; keep the teacher's folder to yourself")
    return 0


def _course_folder(args: argparse.Namespace) -> Path | None:
    """The one that `--course` names, or else the nearest one that holds the notebooks, or the only one in DIR."""
    from catan_lab.lessons.course.class_key import CLASS_FILE

    if args.course:
        if not (args.course / CLASS_FILE).is_file():
            raise ReadError(f"{args.course} has no {CLASS_FILE}; name the folder that `catan-lab course` wrote")
        return Path(args.course).resolve()
    here: Path = args.folder.resolve()
    for place in (here, *here.parents):
        if (place / CLASS_FILE).is_file():
            return place
    inside = [path.parents[1] for path in here.glob(f"*/{CLASS_FILE.as_posix()}")]
    if len(inside) > 1:
        raise ReadError(f"{args.folder} holds several courses; name one of them, or pass --course")
    return inside[0] if inside else None


def _run_mark(args: argparse.Namespace) -> int:
    import pandas as pd

    from catan_lab.checks import check_int
    from catan_lab.lessons.course import class_key, folder, source
    from catan_lab.lessons.marking import marks
    from catan_lab.lessons.marking.class_page import class_page
    from catan_lab.lessons.marking.submissions import files_in

    if not args.folder.is_dir():
        raise ReadError(f"{args.folder} is not a folder; name the one with the notebooks that were handed in")
    sources = dict(enumerate(source.sources_in(home() / "course"), 1))
    lessons = sorted({check_int("--lesson", number, 1, len(sources)) for number in args.lesson or sources})
    which = f"_lesson_{'_'.join(map(str, lessons))}" if args.lesson else ""
    table = args.csv or args.folder / f"marks{which}.csv"
    files.check_suffix(table, [".csv"])
    page = args.html or table.with_suffix(".html")
    files.check_suffix(page, [".html", ".htm"])
    files.check_replaceable(table, "csv", args.overwrite)  # before the page is written, so that the two agree

    course = _course_folder(args)
    key = class_key.ClassKey() if course is None else class_key.load_class(course / class_key.CLASS_FILE)
    teachers = [] if course is None else [course / folder.TEACHER]
    marking = marks.Marking(args.folder, files_in(args.folder, teachers), key, lessons)

    titles = {number: source.title_of(path) for number, path in sources.items()}
    files.save(page, class_page(marking.marks, titles).encode(), "html", args.overwrite)
    rows = [mark.row() for mark in marking.marks]
    files.save_csv(table, pd.DataFrame(rows, columns=list(marks.COLUMNS), dtype=object), args.overwrite)
    _report(marking)
    print(f"wrote {table} and {page}")
    if course is None:
        trust = "so each notebook's name and seed are taken on trust, and your own questions are not marked"
        options.complain(f"found no {class_key.CLASS_FILE} (see --course), {trust}")
    return 0


def _report(marking: "Marking") -> None:
    from catan_lab.lessons.marking.marks import MARKED, MISSING, NOT_RUN

    # A wrong folder can hold thousands of files, so those that are named like notebooks come first.
    left_out = sorted(marking.left_out, key=lambda entry: not entry[0].lower().endswith(".ipynb"))
    listed = _MOST_OTHER_FILES + sum(file.lower().endswith(".ipynb") for file, _ in left_out)
    for file, reason in left_out[:listed]:
        print(f"left out {file}: {reason}")
    if left_out[listed:]:
        print(f"left out {counted(len(left_out) - listed, 'more file')}, not named like notebooks")
    for mark in marking.marks:
        if mark.notes:
            print(f"{mark.student}, lesson {mark.lesson}: {'; '.join(mark.notes)}")
    counts = Counter(mark.status for mark in marking.marks)
    print(
        f"{counted(counts[MARKED], 'notebook')} marked, {counts[NOT_RUN]} not run, {counts[MISSING]} not handed in, "
        f"{counted(len(left_out), 'file')} left out"
    )
