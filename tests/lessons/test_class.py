"""Writing a class's folders, its worksheets, and a teacher's own questions."""

import csv
import html
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from support import course

import catan_lab as cl
from catan_lab._launcher import home
from catan_lab.cli import main
from catan_lab.lessons.course import TeachersFile
from catan_lab.lessons.roster import load_class

pytestmark = pytest.mark.slow

ODD_NAME = '<b>A/B</b> "$x$" *y* \\(太郎\\)'
# The guide's own example.
QUESTIONS = re.search(r"(?s)```python\n(.*?)```", (home() / "course" / "guide.md").read_text(encoding="utf-8"))[1]


def write_class(folder, names, *options):
    with (folder / "names.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["name"], *([name] for name in names)])
    (folder / "questions.py").write_text(QUESTIONS, encoding="utf-8")
    inputs = ["--roster", str(folder / "names.csv"), "--questions", str(folder / "questions.py")]
    return main(["course", str(folder / "class"), *inputs, *options])


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    assert write_class(folder, [ODD_NAME, "=1+1"], "--print") == 0
    return folder / "class"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def folder_of(written, name):
    return written / "students" / load_class(written / "teacher" / "class.json").students[name].folder


def test_the_key_has_each_students_own_answers(written):
    rows = table(written / "teacher" / "key.csv")
    assert {row["student"] for row in rows} == {ODD_NAME, "'=1+1"}
    assert len({row["seed"] for row in rows}) == 2
    asked = [row for row in rows if row["lesson"] in "1348" and row["exercise"] not in ("prediction", "twice")]
    numeric = [row for row in asked if "function" not in row["question"]]
    assert len(numeric) == 42
    for row in numeric:
        lesson = cl.Lesson(int(row["lesson"]), seed=int(row["seed"]), varied=True)
        assert repr(lesson.ask(row["exercise"])) == row["question"]
        assert lesson.check(row["exercise"], row["answer"])


def test_a_teachers_question_reaches_the_student_and_is_marked(written, tmp_path):
    notebook = nbformat.read(folder_of(written, ODD_NAME) / "1_sample_spaces.ipynb", 4)
    course.answer(notebook, "twice", "2 * (6 - abs(given.chip - 7)) / 36")
    lesson = course.run_questions(notebook, tmp_path)
    assert "adding for both. For this and that, multiply." in course.verdicts(notebook)["twice"]
    assert repr(lesson.hint("twice")) == "Hint 1 of 2: Find the chance for one roll."
    right = ((6 - abs(lesson.given.chip - 7)) / 36) ** 2
    assert str(right)[:6] not in "".join(cell.source for cell in notebook.cells)
    course.answer(notebook, "twice", right)
    course.run_questions(notebook, tmp_path)
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert main(["mark", str(tmp_path), "--course", str(written)]) == 0
    first, *others = table(tmp_path / "marks.csv")
    marked = [first[column] for column in ("student", "right", "questions", "right_at_first_try", "mistakes")]
    assert (marked, len(others)) == ([ODD_NAME, "1", "7", "0", "adding for both"], 15)


@pytest.mark.long
def test_a_name_stays_text_in_jupyterlab(written, lab):
    shutil.copy(folder_of(written, ODD_NAME) / "1_sample_spaces.ipynb", lab.folder / "odd.ipynb")
    page = lab.open("odd.ipynb")
    page.set_viewport_size({"width": 1280, "height": 4000})
    page.locator("mjx-container").first.wait_for()
    assert f"This copy belongs to {ODD_NAME}," in page.locator(".jp-RenderedMarkdown").first.inner_text()
    lab.close(page)


@pytest.mark.parametrize("number", course.SOURCES)
def test_a_worksheet_and_its_key_stand_alone(written, number, browser):
    folder, stem = folder_of(written, ODD_NAME), course.SOURCES[number].stem
    key = load_class(written / "teacher" / "class.json")
    questions = key.lessons[key.students[ODD_NAME].seed, number].questions.values()
    page = browser.new_page(viewport={"width": 400, "height": 800}, offline=True)
    for path in folder / f"{stem}.html", written / "teacher" / "keys" / folder.name / f"{stem}_key.html":
        source, is_key = path.read_text(encoding="utf-8"), path.stem.endswith("key")
        assert not re.search(r'<script|<link|(src|href)="(?!data:)', source)
        page.goto(path.as_uri())
        text = page.inner_text("body")
        assert [one for one in (ODD_NAME, *questions) if one not in text] == []
        assert text.count("Solution.") == (len(questions) if is_key else 0)
        assert not re.search(r"[$\\]|<<|\*\*", text.replace(ODD_NAME, "")), "a formula or a value was left raw"
        assert page.locator("math").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        if not is_key:
            prediction = page.locator(".question").first
            breaks = prediction.evaluate("one => [getComputedStyle(one).breakInside, getComputedStyle(one).breakAfter]")
            assert (prediction.inner_text().split()[0], breaks) == ("Predict", ["avoid", "page"])
            assert page.evaluate("document.images.length > 1 && [...document.images].every(one => one.naturalWidth)")
            assert not re.search(r"Shift\+Enter|\bthe cell\b|lesson\.", html.unescape(text).replace("this lesson.", ""))
    page.close()


def test_a_late_student_changes_nothing_of_the_others(written, tmp_path, capsys):
    folder = shutil.copytree(written, tmp_path / "class")
    work = folder_of(folder, "=1+1") / "2_expectation_and_variance.ipynb"
    work.write_text("my work")
    (folder / "teacher" / "key.csv").write_text("my notes")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "class.json"}
    old = load_class(folder / "teacher" / "class.json")
    assert write_class(tmp_path, ["Late", "=1+1"], "--seed", "9") == 0
    new = load_class(folder / "teacher" / "class.json")
    assert {path: path.read_bytes() for path in before} == before
    assert new.students["=1+1"] == old.students["=1+1"]
    assert new.students[ODD_NAME] == old.students[ODD_NAME]._replace(has_left=True)
    assert len(list(folder_of(folder, "Late").iterdir())) == 16  # with worksheets, as the others have
    assert all(new.lessons[which] == lesson for which, lesson in old.lessons.items())
    printed = capsys.readouterr().out
    assert (re.findall(r"(?m)^\d+ of .*", printed), f"{ODD_NAME}; no longer" in printed) == (["1 of 1: Late"], True)


def test_a_corrected_name_reaches_the_files_that_nobody_has_worked_in(tmp_path, capsys):
    command = ["course", str(tmp_path / "class"), "--roster", str(tmp_path / "names.csv"), "--print"]
    (tmp_path / "names.csv").write_text("id,name\n1001,Mria\n")
    assert main(command) == 0
    work, *others = sorted(tmp_path.glob("class/students/Mria/*.ipynb"))
    work.write_text("my work")
    (tmp_path / "names.csv").write_text("id,name\n1001,Maria\n")
    assert (main(command), work.read_text(), f"kept {work}" in capsys.readouterr().err) == (0, "my work", True)
    renewed = [path.read_text(encoding="utf-8") for path in (*others, *tmp_path.glob("class/**/Mria/*.html"))]
    assert [("Maria" in text, "Mria" in text) for text in renewed] == [(True, False)] * 23


def test_a_corrected_question_is_corrected_for_all_and_nobodys_work_is_lost(written, tmp_path, capsys):
    folder = shutil.copytree(written, tmp_path / "class")
    work, untouched = (folder_of(folder, name) / "1_sample_spaces.ipynb" for name in (ODD_NAME, "=1+1"))
    notebook = nbformat.read(work, 4)
    course.answer(notebook, "twice", 0.75)
    course.run_questions(notebook, tmp_path)
    nbformat.write(notebook, work)
    done = work.read_bytes()
    (tmp_path / "corrected.py").write_text(QUESTIONS.replace("answer=p * p", "answer=0.75"), encoding="utf-8")
    assert main(["course", str(folder), "--questions", str(tmp_path / "corrected.py")]) == 0
    assert (work.read_bytes(), f"kept {work} as it is; it has been worked in" in capsys.readouterr().err) == (
        done,
        True,
    )
    assert [row["answer"] for row in table(folder / "teacher/key.csv") if row["exercise"] == "twice"] == ["0.75"] * 2
    assert course.run_questions(nbformat.read(untouched, 4), tmp_path).check("twice", 0.75)
    keys = [*folder.glob("teacher/1_*"), *folder.glob("teacher/keys/*/1_*")]
    assert ["The answer is 0.75." in path.read_text(encoding="utf-8") for path in keys] == [True] * 4
    assert main(["mark", str(folder), "--lesson", "1"]) == 0
    row = table(folder / "marks_lesson_1.csv")[0]
    assert (row["right"], "'twice' as it was before your correction" in row["notes"]) == ("1", True)


def test_questions_count_as_changed_with_their_data_but_not_with_their_luck(tmp_path):
    data, file = tmp_path / "answer.txt", tmp_path / "questions.py"
    file.write_text(
        "import pathlib, random\n"
        f"def lesson_1(lesson): lesson.add_question('a', '?', answer=pathlib.Path({str(data)!r}).read_text())\n"
        "def lesson_2(lesson): lesson.add_question('a', '?', answer=random.random())"
    )
    stamps = []
    for answer in "12":
        data.write_text(answer)
        stamps.append(TeachersFile(file).stamps(None))
    assert [stamps[0][number] == stamps[1][number] for number in (1, 2)] == [False, True]


@pytest.mark.long
def test_a_class_goes_on_after_ctrl_c_and_is_the_same_from_any_number_of_processes(tmp_path, capsys, monkeypatch):
    names = [f"Student {number}" for number in range(8)]
    (tmp_path / "names.csv").write_text("\n".join(["name", *names]))
    (tmp_path / "questions.py").write_text(QUESTIONS, encoding="utf-8")
    inputs = ["--roster", str(tmp_path / "names.csv"), "--questions", str(tmp_path / "questions.py")]
    command = [sys.executable, "-m", "catan_lab", "course", tmp_path / "stopped", *inputs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0) as run:
        next(line for line in run.stdout if line.startswith("3 of 8"))
        os.killpg(run.pid, signal.SIGINT)
        told = run.communicate()[1]
    assert (run.returncode, "again to go on" in told, "Traceback" in told) == (130, True, False)
    assert main(["course", str(tmp_path / "stopped"), *inputs]) == 0
    assert 1 <= len(re.findall(r"(?m)^\d+ of ", capsys.readouterr().out)) <= 5
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    assert main(["course", str(tmp_path / "whole"), *inputs]) == 0
    stopped, whole = (
        {path.relative_to(folder): path.read_bytes() for path in [*folder.rglob("*.ipynb"), folder / "teacher/key.csv"]}
        for folder in (tmp_path / "stopped", tmp_path / "whole")
    )
    assert (len(whole), [path for path in whole if whole[path] != stopped[path]]) == (73, [])


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("def lesson_1(lesson):\n    lesson.given.chap", "line 2, failed for the teacher's copy: AttributeError"),
        ("def lesson_1(lesson)", "SyntaxError"),
        ("def lesson_9(lesson): pass", "from 1 to 8"),
        ("x = 1", "adds no questions"),
        ("def lesson_1(lesson): lesson.add_question('ways', 'Why?', answer=1)", "already has a question called"),
        ("def lesson_1(lesson): lesson.add_question('a b', 'Why?', answer=1)", "one word"),
        ("def lesson_1(lesson): lesson.add_question('a', 'Why?', answer=1, solution=1)", "must be text, in quotes"),
        ("def lesson_1(lesson): lesson.add_question('a', 'Why?', answer='many')", "answer: 'many' is not a number"),
        ("def lesson_1(lesson): lesson.add_question('a', 'Why?', answer=1, mistakes={'x': 2})", "write mistakes="),
    ],
)
def test_a_faulty_question_is_named_and_nothing_is_written(code, told, tmp_path, capsys):
    (tmp_path / "questions.py").write_text(code)
    assert main(["course", str(tmp_path / "class"), "--questions", str(tmp_path / "questions.py")]) == 1
    assert (told in capsys.readouterr().err, (tmp_path / "class").exists()) == (True, False)


def test_a_teachers_mistake_that_equals_the_answer_is_left_out_with_a_warning():
    lesson = cl.Lesson(1)
    with pytest.warns(UserWarning, match="'near' comes too near"):
        lesson.add_question("own", "Half?", answer=0.5, mistakes={"near": (0.503, "No."), "far": (0.7, "No.")})
    assert [lesson.check("own", typed).mistake for typed in (0.507, 0.7)] == [None, "far"]
    with pytest.raises(cl.ReadError, match="damaged"):
        lesson.load_questions("not packed")


@pytest.mark.long
def test_a_class_keeps_its_students_and_is_told_of_a_forgotten_option(tmp_path, capsys):
    assert write_class(tmp_path, ["Ada"]) == 0
    assert "your questions for lesson 1: twice" in capsys.readouterr().err
    assert main(["course", str(tmp_path / "class"), "--print", "--seed", "4"]) == 0
    told = capsys.readouterr().err
    assert ("was written with --questions" in told, "keep their boards" in told) == (True, True)
    assert sorted(path.name for path in (tmp_path / "class").iterdir()) == ["students", "teacher"]
    assert len(list(tmp_path.glob("class/students/Ada/*.html"))) == 8
    first = tmp_path / "class/students/Ada/1_sample_spaces.ipynb"
    assert main(["course", str(tmp_path / "class"), "--install", "https://example.org/kit.whl"]) == 0
    assert [part in first.read_text(encoding="utf-8") for part in ("twice", "kit.whl")] == [True, False]
    assert write_class(tmp_path, ["Ada"]) == 0
    assert [part in first.read_text(encoding="utf-8") for part in ("twice", "kit.whl")] == [True, True]


def test_a_class_from_an_earlier_release_gains_its_ids_and_keeps_its_marks(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "releases/0.2.0/class", tmp_path / "class")
    old = table(folder / "marks.csv")[0]
    for name in "Jürgen Groß", "Jürgen Gross":
        (tmp_path / "names.csv").write_text(f"Name,Email\n{name},j@example.org\n", encoding="utf-8")
        assert main(["course", str(folder), "--roster", str(tmp_path / "names.csv")]) == 0
        assert main(["mark", str(folder)]) == 0
        assert table(folder / "marks.csv")[0] == old | {"student": name}
