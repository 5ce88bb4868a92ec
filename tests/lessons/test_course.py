"""The lessons' notebooks and experiments."""

import re
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect
from support import browser, course
from support.cases import first
from support.lab_page import Clicks

import catan_lab as cl
from catan_lab import _launcher
from catan_lab.cli import main
from catan_lab.lessons import answers
from catan_lab.lessons.answers import MISTAKES

SEEDS = [None, 1, 2]
each_lesson = pytest.mark.parametrize("number", course.SOURCES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    main(["course", str(folder := tmp_path_factory.mktemp("course"))])
    return folder


def read(folder, reader, number):
    return nbformat.read(folder / reader / f"{course.SOURCES[number].stem}.ipynb", 4)


@pytest.fixture(scope="module")
def run(folder, tmp_path_factory):
    """Every notebook after Run All, by reader and lesson."""
    copies = {
        (reader, number): read(folder, reader, number) for reader in ("student", "teacher") for number in course.SOURCES
    }
    course.run_in_one_kernel(copies.values(), tmp_path_factory.mktemp("run"))
    return copies


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown" and cell.source[:2] != "![")


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["student", "teacher"])
@each_lesson
def test_both_copies_run(run, number, reader):
    notebook = run[reader, number]
    nbformat.validate(notebook)
    verdicts = course.verdicts(notebook)
    assert (len(verdicts) >= 6, {text[:5] for text in verdicts.values()}) == (
        True,
        {"Right" if reader == "teacher" else "Not a"},
    )
    (revealed,) = (cell.outputs[-1].data for cell in notebook.cells if cell.source == "lesson.reveal()")
    assert ("image/svg+xml" in revealed) == ("**Solution" in prose(notebook)) == (reader == "teacher")
    if reader == "student":
        assert all(
            re.fullmatch(r'(def \w+\([\w, ]+\):\s+return \.\.\.\s+)?lesson\.check\("\w+", (\.\.\.|\w+)\)', cell.source)
            for cell in course.code_of(notebook)
            if "lesson.check(" in cell.source
        )
    assert not any("np.float64" in str(cell.outputs) for cell in course.code_of(notebook))


def numbers_shown(notebook):
    """Those with three digits or more, in its prose, its outputs and the labels of its charts."""
    texts = [prose(notebook)]
    for output in (output for cell in course.code_of(notebook)[1:] for output in cell.outputs):
        data = output.get("data", {})
        labels = re.findall(r">([^<]+)<", data.get("image/svg+xml", ""))
        texts += [output.get("text", ""), data.get("text/plain", ""), *labels]
    numbers = re.findall(r"\d+\.\d+", " ".join(texts))
    return [number for number in numbers if len(number.replace(".", "").lstrip("0")) >= 3]


def shows(notebook, value):
    return any(number == f"{value:.{len(number.partition('.')[2])}f}" for number in numbers_shown(notebook))


@pytest.mark.slow
@each_lesson
def test_an_unanswered_copy_gives_no_answer_away(run, number):
    unit = cl.Lesson(number)._edition.content
    values = {name: one.answer for name, one in unit.exercises.items() if not one.trials}
    values["prediction"] = unit.prediction.answer()
    assert [name for name, value in values.items() if shows(run["student", number], value)] == []
    assert any(shows(run["teacher", number], value) for value in values.values())


def test_the_cheapest_route_is_not_in_the_opening_question():
    lesson = cl.Lesson(7)
    cheap = cl.cheapest_route(lesson.racer, lesson.given.start)
    assert not re.search(rf"\b({cheap.cards}|{cheap.tiles[1]})\b", repr(lesson.ask("prediction")))


@each_lesson
def test_a_students_copy_teaches_and_holds_its_questions(folder, number):
    notebook, lesson = read(folder, "student", number), cl.Lesson(number)
    text = prose(notebook)
    assert [
        name for name in ["prediction", *lesson._edition.content.exercises] if repr(lesson.ask(name)) not in text
    ] == []
    words = re.findall(r"\S*\w\S*", re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", "", text))
    assert 900 <= len(words) <= 1500
    assert any(cell.source.startswith("![") for cell in notebook.cells)
    parts = ["$$", "**Example.**", "place to break", "## Summary", "**Outside Catan.**"]
    assert [part for part in parts if part not in text] == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", first(1, SEEDS[1:]))
@each_lesson
def test_the_solutions_pass_on_other_boards(number, seed, monkeypatch):
    marked, check = {}, cl.Lesson.check
    monkeypatch.setattr(cl.Lesson, "check", lambda self, name, answer: marked.update({name: check(self, name, answer)}))
    names = {}
    for cell in course.code_of(course.teachers_copy(number, seed)):
        exec(cell.source, names)
    assert names["me"].board == cl.Board.random(seed)
    assert {name: repr(one) for name, one in marked.items() if not one} == {}
    assert marked.keys() == names["lesson"]._edition.content.exercises.keys()


@pytest.mark.slow
def test_every_check_rejects_a_wrong_answer_and_every_mistake_draws_its_message():
    drawn_on = {seed: set() for seed in SEEDS}
    for seed, drawn in drawn_on.items():
        for lesson in (cl.Lesson(number, seed=seed) for number in range(1, 9)):
            for name, exercise in lesson._edition.content.exercises.items():
                right = exercise.answer
                wrong = (lambda *trial, right=right: 1.3 * right(*trial) + 1) if exercise.trials else 1.3 * right + 1
                assert (lesson.check(name, right).correct, lesson.check(name, wrong).correct) == (True, False)
                assert "Hint 2 of" not in repr(lesson.hint(name))
                assert "Hint 2 of" in repr(lesson.hint(name))
                for mistake, answer in exercise.mistakes.items():
                    told = lesson.check(name, answer.limit / 2 if isinstance(answer, answers.Below) else answer)
                    drawn |= {mistake} if mistake in told.mistake and MISTAKES[mistake] in repr(told) else set()
    assert drawn_on == {seed: set(MISTAKES) for seed in SEEDS}
    assert len(set(MISTAKES.values())) >= 20


@pytest.mark.slow
def test_every_setting_of_every_experiment_draws():
    for number in range(1, 9):
        widget = cl.Lesson(number, seed=3).experiment()
        widget._rng = np.random.default_rng(number)  # fresh dice could draw the same chart twice
        widget._act(widget._run)
        for choice in widget._choices.values():
            for _, option in choice.options:
                before = widget._chart.widget.to_dict()
                choice.value = option
                widget.children[2].children[-1].click()  # run again
                assert (widget._is_refusal, "nan" in widget._still()) == (False, False)
                assert widget._chart.widget.to_dict() != before
                assert [trace.y for trace in widget._chart.widget.data] == [
                    tuple(one["y"]) for one in widget._spec["data"]
                ]


def test_an_edited_copy_is_kept(folder, capsys):
    copy = folder / "teacher" / "guide.md"
    copy.write_text("my notes")
    assert main(["course", str(folder)]) == 0
    assert (copy.read_text(), capsys.readouterr().err.count("as it is; rename")) == ("my notes", 1)


@pytest.mark.slow
def test_an_experiment_follows_its_buttons_in_jupyterlab(lab):
    page = lab.run_cells("import catan_lab as cl\ncl.Lesson(1).experiment()")
    user = Clicks(page)
    user.press("3600")
    expect(user.seen(".js-plotly-plot")).to_contain_text("3,600 throws")


# Plotly's script, the one large blob, loads only once the test allows it.
HOLD_PLOTLY = """() => {
    const make = URL.createObjectURL;
    const allowed = "await new Promise((allow) => { window.allowPlotly = allow });";
    URL.createObjectURL = (blob) => make(blob.size > 1e6 ? new Blob([allowed, blob], {type: blob.type}) : blob);
}"""
HALT_HALFWAY = """
import pathlib, time, catan_lab as cl
experiment = cl.Lesson(1).experiment()
chart = type(experiment._chart.widget)
add_traces = chart.add_traces
def add_when_told(*arguments):
    pathlib.Path("halfway").touch()
    while pathlib.Path("halfway").exists():
        time.sleep(0.05)
    return add_traces(*arguments)
chart.add_traces = add_when_told
experiment
"""


@pytest.mark.long
def test_a_chart_that_loads_halfway_through_a_change_shows_all_of_it(lab):
    page = lab.open(lab.write(HALT_HALFWAY))
    page.evaluate(HOLD_PLOTLY)
    browser.run_cell(page, 0)
    page.wait_for_function("() => Boolean(window.allowPlotly)")
    user = Clicks(page)
    user.button("3600").click()
    while not (lab.folder / "halfway").exists():
        page.wait_for_timeout(50)
    page.wait_for_timeout(1000)  # for the first half to reach the page
    page.evaluate("allowPlotly()")
    page.wait_for_timeout(3000)  # for a chart that does not wait to be drawn
    (lab.folder / "halfway").unlink()
    expect(user.seen(".js-plotly-plot")).to_contain_text("3,600 throws")


@pytest.mark.long
def test_in_jupyterlab_a_lesson_is_typeset_and_its_prediction_outlasts_a_restart(lab, folder):
    notebook = read(folder, "student", 1)
    notebook.cells = notebook.cells[: next(at for at, cell in enumerate(notebook.cells) if "Example" in cell.source)]
    for name, guess in (("before.ipynb", "33"), ("after.ipynb", "50")):
        course.answer(notebook, "prediction", guess)
        nbformat.write(notebook, lab.folder / name)
        page = lab.run(name)
        browser.command(page, "docmanager:save")
        page.set_viewport_size({"width": 1280, "height": 4000})
        expect(page.locator(".jp-MarkdownCell mjx-container").first).to_be_visible()
        page.wait_for_function("document.querySelector('.jp-MarkdownCell img')?.naturalWidth > 100")
        lab.close(page)
    assert "stays at 33 rolls" in (lab.folder / "after.ipynb").read_text(encoding="utf-8")
    main(["mark", str(lab.folder), "--lesson", "1"])
    assert "\nafter.ipynb,1,marked,0,0,6,6,0,33.0,50.0," in (lab.folder / "marks_lesson_1.csv").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("inside", "page"),
    [("student", "/lab/tree/1_sample_spaces.ipynb"), ("teacher", "/lab/tree/1_sample_spaces.ipynb"), (".", "/lab")],
)
def test_a_folder_of_lessons_opens_as_it_is(folder, inside, page, monkeypatch):
    started = []
    monkeypatch.setattr(_launcher, "_run_jupyterlab", started.append)
    before = sorted(folder.rglob("*"))
    assert main(["--dir", str(folder / inside)]) == 0
    assert (started, sorted(folder.rglob("*"))) == ([[f"--LabApp.default_url={page}"]], before)


def test_every_picture_file_is_well_formed_and_shown_by_one_lesson():
    pictures = sorted((_launcher.home() / "course" / "pictures").iterdir())
    sources = "".join(source.read_text(encoding="utf-8") for source in course.SOURCES.values())
    assert sorted(re.findall(r"(?m)^# %% picture (\w+)", sources)) == [path.stem for path in pictures]
    assert {ElementTree.parse(path).getroot().tag for path in pictures} == {"{http://www.w3.org/2000/svg}svg"}
