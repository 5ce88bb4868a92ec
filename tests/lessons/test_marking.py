"""`catan-lab mark`, on thirty notebooks whose answers are known."""

import copy
import csv
import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import course

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.lessons import handouts, marking
from catan_lab.lessons.records import MIME_TYPE
from catan_lab.lessons.roster import load_class, read_roster

NAMES = ["=1+1", "山田 太郎", "<b>Ada</b>", *(f"Student {number}" for number in range(25)), "Sam Lee", "Sam Lee (2)"]
INPUTS = Path(__file__).parent / "inputs"
WAYS = "(6 - abs(given.chip - 7))"
# For lesson 1: a right answer, a wrong one, and the name of that mistake.
ANSWERS = {
    "ways": (WAYS, f"({WAYS} + 1) // 2", "unordered pairs"),
    "chance": (f"f'{{{WAYS}}} in 36'", "1 / 11", "eleven equally likely totals"),
    "corner": ("sum(6 - abs(chip - 7) for chip in given.chips) / 36", "'no idea'", None),
    "count": ("lambda total: min(total - 1, 13 - total)", "lambda total: total - 1", None),
    "simulate": ("sum(6 - abs(chip - 7) for chip in given.paying) / 36", "0.99", None),
    "stretch": (f"1 - (1 - {WAYS} / 36) ** 4", f"(1 - {WAYS} / 36) ** 4", "the wrong side"),
}
ALL_RIGHT = dict.fromkeys(ANSWERS, "right")


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    """A class's folder as `catan-lab course` writes it, but with lesson 1 alone, which needs no solver."""
    folder, key = tmp_path_factory.mktemp("class"), course.class_of(NAMES)
    for name, (seed, own, *_) in key.students.items():
        filled = course.filled(1, seed, varied=True)
        key.lessons[seed, 1] = filled.edition.key()
        (folder / "students" / own).mkdir(parents=True)
        (folder / "students" / own / "1.ipynb").write_bytes(
            handouts.notebook(filled, teacher=False, student=name).encode()
        )
    (folder / "teacher").mkdir()
    key.save(folder / "teacher" / "class.json")
    return folder, key


class Classroom:
    def __init__(self, issued, tmp_path, capsys):
        self.folder = shutil.copytree(issued[0], tmp_path / "class")
        self.students, self.scratch, self.capsys = issued[1].students, tmp_path, capsys
        self.inbox = self.folder / "handed in"
        self.inbox.mkdir()

    def blank(self, name):
        return nbformat.read(self.folder / "students" / self.students[name].folder / "1.ipynb", 4)

    def work(self, name, plan, guess="..."):
        notebook = self.blank(name)
        course.answer(notebook, "prediction", guess)
        for exercise, outcome in plan.items():
            if outcome != "blank":
                course.answer(notebook, exercise, ANSWERS[exercise][outcome == "wrong"])
        course.run_questions(notebook, self.scratch)
        return notebook

    def hand_in(self, file, notebook):
        (self.inbox / file).write_text(json.dumps(notebook), encoding="utf-8")

    def mark(self, *options, folder=None):
        """The rows by student; `printed` has the rest."""
        status = main(["mark", str(folder or self.folder), "--csv", str(self.scratch / "marks.csv"), *options])
        self.printed = "".join(self.capsys.readouterr())
        assert status == 0, self.printed
        with (self.scratch / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def room(issued, tmp_path, capsys):
    return Classroom(issued, tmp_path, capsys)


def records_in(notebook):
    outputs = [output for cell in course.code_of(notebook) for output in cell.outputs]
    return {output.data[MIME_TYPE]["exercise"]: output.data[MIME_TYPE] for output in outputs}


@pytest.mark.slow
def test_thirty_notebooks_are_marked_exactly(room):
    chooser = random.Random(1)
    plans = {name: {one: chooser.choice(["right", "wrong", "blank"]) for one in ANSWERS} for name in NAMES}
    for place, (name, plan) in enumerate(plans.items()):
        room.hand_in(
            f"upload {place}{chooser.choice(['.ipynb', '.IPYNB', '.txt', '.html', ''])}",
            room.work(name, plan, 10 + place),
        )
    rows = room.mark()
    assert list(rows) == ["'=1+1", *NAMES[1:]]
    mistakes = Counter()
    for place, (row, (name, plan)) in enumerate(zip(rows.values(), plans.items(), strict=True)):
        names = {outcome: [one for one in plan if plan[one] == outcome] for outcome in ("right", "wrong", "blank")}
        assert [int(row[outcome]) for outcome in names] == list(map(len, names.values()))
        assert (row["wrong_exercises"].split(), row["blank_exercises"].split()) == (names["wrong"], names["blank"])
        named = [ANSWERS[one][2] for one in names["wrong"] if ANSWERS[one][2]]
        assert (row["mistakes"], row["status"], row["notes"]) == ("; ".join(named), "marked", "")
        given = cl.Lesson(1, seed=room.students[name].seed).given
        assert (float(row["prediction"]), float(row["truth"])) == (
            10 + place,
            given.rolls * (6 - abs(given.chip - 7)) / 36,
        )
        mistakes.update(named)
    assert "30 notebooks marked, 0 not run, 0 not handed in, 0 files left out" in room.printed

    page = (room.scratch / "marks.html").read_text(encoding="utf-8")
    right = {one: sum(plan[one] == "right" for plan in plans.values()) for one in ANSWERS}
    listed = re.findall(r"<tr><td>(\w+): [^<]+</td><td>(\d+)</td>", page)
    assert listed == sorted(
        ((one, str(count)) for one, count in right.items()), key=lambda pair: (int(pair[1]), pair[0])
    )
    assert all(f"<td>{name}</td><td>{count}</td>" in page for name, count in mistakes.items())
    low = sum(float(row["prediction"]) < 0.9 * float(row["truth"]) for row in rows.values())
    assert (f"Of 30 predictions: {low} too low" in page, "Student 1" in page, "Ada" in page) == (True, False, False)


def test_files_that_cannot_be_marked_are_listed_and_stop_nothing(room, monkeypatch):
    good = room.work("Student 1", ALL_RIGHT)
    room.hand_in("good.ipynb", good)
    (room.inbox / ".ipynb_checkpoints").mkdir()
    room.hand_in(".ipynb_checkpoints/good.ipynb", good)
    (room.inbox / "cut.ipynb").write_text(json.dumps(good)[:5000])
    (room.inbox / "deep.ipynb").write_text("[" * 100_000)
    (room.inbox / "photo.ipynb").write_bytes(b"\x89PNG\0\xff")
    (room.inbox / "all.zip").write_bytes(b"PK")
    with (room.inbox / "huge.ipynb").open("wb") as file:
        file.truncate(marking.LARGEST_NOTEBOOK + 1)
    trap = room.scratch / "was run"
    room.hand_in(
        "foreign.ipynb", nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(f"open({str(trap)!r}, 'w')")])
    )
    room.hand_in("teacher.ipynb", course.teachers_copy(1))
    room.hand_in("other class.ipynb", json.loads(handouts.notebook(course.filled(1, 3), teacher=False, student="Zed")))
    for file, change in {"newer.ipynb": {"format": 2}, "edited.ipynb": {"answer": "all"}}.items():
        changed = copy.deepcopy(good)
        records_in(changed)["ways"].update(change)
        room.hand_in(file, changed)
    rows = room.mark()
    reasons = dict(re.findall(r"(?m)^left out handed in/([^:]+): (.*)", room.printed))
    expected = {
        **dict.fromkeys(["cut.ipynb", "deep.ipynb", "photo.ipynb", "edited.ipynb"], "damaged"),
        "all.zip": "unpack",
        "huge.ipynb": "50 MB",
        "foreign.ipynb": "not one of the course's lessons",
        "teacher.ipynb": "teacher's copy",
        "other class.ipynb": "not from this class",
        "newer.ipynb": "newer",
    }
    assert {file: word in reasons.get(file, "") for file, word in expected.items()} == dict.fromkeys(reasons, True)
    assert Counter(row["status"] for row in rows.values()) == {"marked": 1, "not handed in": 29}
    assert (rows["Student 1"]["right"], trap.exists()) == ("6", False)


def test_of_two_copies_the_one_run_last_counts_and_a_first_try_is_remembered(room):
    room.hand_in("z early.ipynb", room.work("Student 1", {"chance": "wrong", "ways": "right"}))
    room.hand_in("a late.ipynb", room.work("Student 1", ALL_RIGHT))
    row = room.mark()["Student 1"]
    assert (row["right"], row["right_at_first_try"], row["mistakes"]) == ("6", "5", "eleven equally likely totals")
    assert (row["file"], row["notes"]) == (
        "handed in/a late.ipynb",
        "also handed in: handed in/z early.ipynb, with 1 right",
    )
    assert "left out handed in/z early.ipynb: Student 1 handed in lesson 1 more than once" in room.printed


def test_a_later_run_of_a_blank_copy_does_not_replace_finished_work(room):
    room.hand_in("done.ipynb", room.work("Student 1", ALL_RIGHT, 30))
    room.hand_in("blank.ipynb", room.work("Student 1", {}))
    assert room.mark()["Student 1"]["right"] == "6"


def test_from_the_folder_above_the_course_is_found_and_stray_files_do_not_flood(room):
    room.hand_in("done.ipynb", room.work("Student 1", ALL_RIGHT))
    for number in range(80):
        (room.scratch / f"{number}.log").write_text("text")
    (room.scratch / "z.ipynb").write_text("{")
    assert len(room.mark(folder=room.scratch)) == 30
    assert ("left out z.ipynb" in room.printed, "left out 30 more files" in room.printed) == (True, True)


def test_a_forged_verdict_and_a_classmates_numbers_earn_nothing(room):
    forged = room.work("Student 1", {"chance": "wrong"})
    for output in (output for cell in course.code_of(forged) for output in cell.outputs):
        output.data.update({"text/plain": "Right: 0.1389.", "text/html": "Right: 0.1389."})
    room.hand_in("forged.ipynb", forged)
    ways = {name: 6 - abs(cl.Lesson(1, seed=room.students[name].seed).given.chip - 7) for name in NAMES[5:]}
    donor = next(name for name in ways if ways[name] != ways["Student 2"])
    copied = room.work(donor, {"ways": "right", "chance": "right"})
    course.code_of(copied)[0].source = course.code_of(copied)[0].source.replace(donor, "Student 2")
    course.run_questions(copied, room.scratch)
    room.hand_in("copied.ipynb", copied)
    rows = room.mark()
    assert [(rows[name]["right"], rows[name]["wrong"]) for name in ("Student 1", "Student 2")] == [
        ("0", "1"),
        ("0", "2"),
    ]
    assert re.search(f"began as the copy of '{donor}'.*another seed", rows["Student 2"]["notes"])


def test_work_in_a_students_own_folder_is_found_and_unrun_work_is_named(room):
    typed = room.blank("Student 2")
    course.answer(typed, "ways", WAYS)
    for name, notebook in {"Student 1": room.work("Student 1", ALL_RIGHT), "Student 2": typed}.items():
        nbformat.write(notebook, room.folder / "students" / name / "1.ipynb")
    rows = room.mark()
    assert [rows[f"Student {number}"]["status"] for number in (1, 2, 3)] == ["marked", "not run", "not handed in"]
    assert "must be run" in rows["Student 2"]["notes"]


def test_with_no_class_file_the_notebooks_own_seed_is_used_and_that_is_said(room):
    room.hand_in("mine.ipynb", room.work("Student 1", ALL_RIGHT | {"ways": "wrong"}))
    inside = room.mark(folder=room.inbox)["Student 1"]
    elsewhere = shutil.copytree(room.inbox, room.scratch / "elsewhere")
    assert (room.mark(folder=elsewhere), inside["right"]) == ({"Student 1": inside}, "5")
    assert "taken on trust" in room.printed


@pytest.mark.parametrize("file", ["marks.csv", "marks.html"])
def test_marks_are_written_again_but_not_over_a_teachers_edits(room, file):
    room.mark()
    room.hand_in("late.ipynb", room.work("Student 1", ALL_RIGHT))
    assert room.mark()["Student 1"]["right"] == "6"
    edited = (room.scratch / file).read_bytes() + b"well done"
    (room.scratch / file).write_bytes(edited)
    assert main(["mark", str(room.folder), "--csv", str(room.scratch / "marks.csv")]) == 1
    assert ((room.scratch / file).read_bytes(), "--overwrite" in room.capsys.readouterr().err) == (edited, True)
    room.mark("--overwrite")
    assert b"well done" not in (room.scratch / file).read_bytes()


def test_a_damaged_class_file_is_named(room):
    (room.folder / "teacher" / "class.json").write_text('{"format": 1, "students": []}')
    assert (main(["mark", str(room.folder)]), "class.json is damaged" in room.capsys.readouterr().err) == (1, True)


def cell_for(notebook, exercise):
    return next(cell for cell in notebook.cells if f'check("{exercise}"' in cell.source)


@pytest.mark.slow
def test_a_check_counts_wherever_it_stands_in_its_cell(room):
    notebook = room.blank("Student 1")
    notebook.cells = [cell for cell in course.code_of(notebook) if re.search(r"cl\.Lesson|\.check\(", cell.source)]
    forms = ["print({})", "verdict = {}", '{}\nlesson.hint("ways")', "{};", "if True:\n    {}", "{}"]
    for (name, (right, *_)), form in zip(ANSWERS.items(), forms, strict=True):
        cell_for(notebook, name).source = form.format(f'lesson.check("{name}", {right})')
    course.run_in_one_kernel([notebook], room.scratch)
    room.hand_in("mine.ipynb", notebook)
    row = room.mark()["Student 1"]
    assert (row["right"], row["right_at_first_try"], row["notes"]) == ("6", "6", "")


@pytest.mark.parametrize(
    ("file", "note"),
    [("printed_check", "ways: the cell was run, but left no record"), ("cell_made_markdown", "ways: the cell is no")],
)
def test_an_older_notebooks_lost_answer_is_noted(room, file, note):
    shutil.copy(INPUTS / f"{file}.ipynb", room.scratch)
    shutil.rmtree(room.folder)
    row = room.mark(folder=room.scratch)["Nia Okafor"]
    assert (row["right"], note in row["notes"], "chance" in row["notes"]) == ("2", True, False)


def test_a_cell_that_failed_or_was_not_run_is_noted_by_its_exercise(room):
    notebook = room.work("Student 1", ALL_RIGHT | {"simulate": "blank"})
    cell_for(notebook, "ways").outputs = [nbformat.v4.new_output("error", ename="NameError", evalue="", traceback=[])]
    cell_for(notebook, "chance").update(cell_type="raw", outputs=[])
    for name in "corner", "simulate":
        cell_for(notebook, name).update(outputs=[], execution_count=None)
    room.hand_in("mine.ipynb", notebook)
    assert room.mark()["Student 1"]["notes"].split("; ") == [
        "ways: the cell ended in an error",
        "chance: the cell is no longer code",
        "corner: the cell has an answer, but was not run",
    ]


def test_too_few_digits_are_noted_and_more_digits_are_no_second_try(room):
    name = next(name for name in NAMES[3:] if cl.Lesson(1, seed=room.students[name].seed).given.chip in (6, 8))
    notebook = room.blank(name)
    for typed, expected in (("0.14", ("0", "0", True)), ("0.139", ("1", "1", False))):
        course.answer(notebook, "chance", typed)
        course.run_questions(notebook, room.scratch)
        room.hand_in("mine.ipynb", notebook)
        row = room.mark()[name]
        assert (row["right"], row["right_at_first_try"], "chance: too few digits" in row["notes"]) == expected


@pytest.mark.parametrize("has_class_file", [True, False])
def test_a_tidied_name_displaces_nobody(room, has_class_file):
    room.hand_in("first.ipynb", room.work("Sam Lee", ALL_RIGHT))
    second = room.work("Sam Lee (2)", {"ways": "right"})
    course.code_of(second)[0].source = course.code_of(second)[0].source.replace(" (2)", "")
    course.run_questions(second, room.scratch)
    room.hand_in("second.ipynb", second)
    if not has_class_file:
        shutil.rmtree(room.folder / "teacher")
    rows = room.mark()
    assert [(rows[name]["right"], rows[name]["notes"]) for name in NAMES[-2:]] == [("6", ""), ("1", "")]


def test_hand_ins_are_found_through_links_and_in_the_teachers_folder(room):
    for name, folder in {"Student 1": room.scratch / "drive", "Student 2": room.folder / "teacher/handed-in"}.items():
        folder.mkdir()
        nbformat.write(room.work(name, ALL_RIGHT), folder / "mine.ipynb")
    nbformat.write(course.teachers_copy(1), room.folder / "teacher" / "1.ipynb")
    for link, target in {
        "linked": room.scratch / "drive",
        "again": room.scratch / "drive",
        "loop": room.folder,
    }.items():
        (room.inbox / link).symlink_to(target)
    room.mark()
    assert "2 notebooks marked, 0 not run, 28 not handed in, 0 files left out" in room.printed
    assert len(room.mark(folder=room.inbox / "linked")) == 30


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("students/Student 2/1_sample_spaces.ipynb", "Student 2"),
        ("handed in/student_12 (final).ipynb", "Student 12"),
        ("handed in/leesam_48213_1_sample_spaces.pdf", "Sam Lee"),
        ("handed in/Sam Lee (2)_771_assignsubmission_file/work.zip", "Sam Lee (2)"),
        ("handed in/山田太郎 lesson 1.ipynb", "山田 太郎"),
        ("handed in/cut short.ipynb", "Student 7"),
        ("students/Student 2/2_expectation_and_variance.ipynb", None),
        ("students/Student 2/photo.png", None),
        ("students/Student 2/Untitled.ipynb", None),
    ],
)
def test_a_damaged_file_whose_owner_shows_was_handed_in(room, file, owner):
    contents = {"cut short": json.dumps(room.blank("Student 7"))[:9000], "Untitled": '{"cells": []}'}
    (path := room.folder / file).parent.mkdir(exist_ok=True)
    path.write_text(contents.get(path.stem, "{"))
    rows = {name: row for name, row in room.mark().items() if row["status"] != "not handed in"}
    told = {name: (row["status"], file in row["notes"]) for name, row in rows.items()}
    assert told == ({owner: ("unreadable", True)} if owner else {})


def test_the_gradebook_has_the_rosters_own_columns_and_leaves_out_who_left(room):
    key, roster = load_class(room.folder / "teacher" / "class.json"), room.scratch / "export.csv"
    heading = "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section"
    rows = ["Student 1,7001,007,s1,,1e3", "=1+1,7002,008,s2,,STAT 101", "Student 3,7003,,s3,,STAT 101"]
    roster.write_text(f"{heading},Quiz (1)\n    Points Possible,,,,,,10\n" + "".join(f"{row},9\n" for row in rows))
    key.enrol(read_roster(roster).entries, None)
    key.save(room.folder / "teacher" / "class.json")
    for name, plan in {"Student 1": ALL_RIGHT, "Student 2": ALL_RIGHT, "=1+1": {"ways": "wrong"}}.items():
        room.hand_in(f"{name}.ipynb", room.work(name, plan))
    assert len(room.mark("--lesson", "1", "--gradebook", str(room.scratch / "back.csv"))) == 3
    expected = [f"{heading},Catan Lab lesson 1", f"{rows[0]},6", f"'{rows[1]},0", f"{rows[2]},"]
    assert (room.scratch / "back.csv").read_text(encoding="utf-8-sig").splitlines() == expected
    assert "left out handed in/Student 2.ipynb: Student 2 is no longer in the roster" in room.printed
    exported = roster.read_bytes()
    for taken in roster, room.folder / "marks.csv":
        assert main(["mark", str(room.folder), "--gradebook", str(taken)]) == 1
    assert roster.read_bytes() == exported


def test_the_page_gives_the_answer_to_the_question_that_it_shows(room):
    for name in NAMES[3:8]:
        room.hand_in(f"{name}.ipynb", room.work(name, {}, f"given.rolls * {WAYS} / 72"))
    room.mark()
    page = (room.scratch / "marks.html").read_text(encoding="utf-8")
    rolls, chip, answer = map(int, re.search(r"In (\d+) rolls.*? total (\d+) .*?numbers: (\d+) rolls", page).groups())
    assert (answer, "was 0.5 times the answer" in page) == (rolls * (6 - abs(chip - 7)) / 36, True)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.just(10**400)
    | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.slow
def test_no_edit_of_a_record_stops_the_marking(room):
    shutil.rmtree(room.folder / "students" / "Student 2")
    good = room.work("Student 1", ALL_RIGHT, 30)
    room.hand_in("other.ipynb", room.work("Student 3", ALL_RIGHT, 30))

    @given(st.sampled_from(["prediction", "count", "stretch", None]), st.data(), JSON)
    def edit_and_mark(exercise, data, value):
        notebook = json.loads(json.dumps(good), object_hook=nbformat.NotebookNode)
        edited = records_in(notebook)[exercise] if exercise else notebook.metadata.catan_lab
        edited[data.draw(st.sampled_from(sorted(edited)))] = value
        room.hand_in("edited.ipynb", notebook)
        assert room.mark(folder=room.inbox)["Student 3"]["right"] == "6"

    edit_and_mark()
