import re
from fractions import Fraction

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect
from support.lab_page import Clicks

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.cli.notebooks import home
from catan_lab.lessons import answers, course
from catan_lab.lessons.mistakes import MISTAKES

SOURCES = sorted((home() / "course").glob("*.py"))
SEEDS = [None, 1, 2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    main(["course", str(folder := tmp_path_factory.mktemp("course"))])
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["student", "teacher"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_both_copies_run(folder, source, reader):
    notebook = nbformat.read(folder / reader / f"{source.stem}.ipynb", 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, store_widget_state=False).execute()
    checks = [cell for cell in notebook.cells if cell.cell_type == "code" and "lesson.check(" in cell.source]
    verdicts = {cell.outputs[-1].data["text/plain"][:5] for cell in checks}
    assert (len(checks) >= 6, verdicts) == (True, {"Right" if reader == "teacher" else "Not a"})
    (revealed,) = (cell.outputs[-1].data for cell in notebook.cells if cell.source == "lesson.reveal()")
    assert (
        ("image/svg+xml" in revealed)
        == any("**Solution" in cell.source for cell in notebook.cells)
        == (reader == "teacher")
    )
    if reader == "student":
        assert all(
            re.fullmatch(r'(def \w+\([\w, ]+\):\s+return \.\.\.\s+)?lesson\.check\("\w+", (\.\.\.|\w+)\)', cell.source)
            for cell in checks
        )


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[1:])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_the_solutions_pass_on_other_boards(source, seed, monkeypatch):
    marked, check = {}, cl.Lesson.check
    monkeypatch.setattr(cl.Lesson, "check", lambda self, name, answer: marked.update({name: check(self, name, answer)}))
    names = {}
    for cell in nbformat.reads(course.notebook(source, True, seed), 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["me"].board == cl.Board.random(seed)
    assert {name: repr(one) for name, one in marked.items() if not one} == {}
    assert marked.keys() == names["lesson"]._unit.exercises.keys()


@pytest.mark.slow
def test_every_check_rejects_a_wrong_answer_and_every_mistake_draws_its_message():
    drawn_on = {seed: set() for seed in SEEDS}
    for seed, drawn in drawn_on.items():
        for lesson in (cl.Lesson(number, seed=seed) for number in range(1, 9)):
            for name, exercise in lesson._unit.exercises.items():
                right = exercise.answer
                wrong = (lambda *trial, right=right: 1.3 * right(*trial) + 1) if exercise.trials else 1.3 * right + 1
                assert (lesson.check(name, right).correct, lesson.check(name, wrong).correct) == (True, False)
                assert "Hint 2 of" not in repr(lesson.hint(name))
                assert "Hint 2 of" in repr(lesson.hint(name))
                for mistake, answer in exercise.mistakes.items():
                    told = lesson.check(name, answer.limit / 2 if isinstance(answer, answers.Below) else answer)
                    drawn |= {mistake} if told.mistake == mistake and MISTAKES[mistake] in repr(told) else set()
    # On some boards, two mistakes lead to the same number.
    assert min(map(len, drawn_on.values())) >= len(MISTAKES) - 2
    assert set().union(*drawn_on.values()) == set(MISTAKES)
    assert len(set(MISTAKES.values())) >= 20


@pytest.mark.parametrize(
    "typed", [5 / 36, Fraction(5, 36), "5/36", " 5 in 36", "13.9 %", "１４％", "0,139", 0.14, np.array([0.1389])]
)
def test_an_answer_is_read_as_people_type_it(typed):
    assert cl.Lesson(1).check("chance", typed)


@pytest.mark.parametrize(
    ("name", "typed", "told"),
    [
        ("chance", 13.9, "percentage"),
        ("chance", 0.1, "Not yet"),
        ("chance", "1/0", "not a number"),
        ("chance", "1,389", "comma"),
        ("chance", float("nan"), "not a number"),
        ("chance", "<b>__import__('os')", "not a number"),
        ("ways", 5.04, "Not yet"),
        ("count", 5, "This one asks for a function"),
        ("count", lambda total: 1 / 0, "ZeroDivisionError"),
        ("count", lambda total: total - 1, "For 8, it gives 7"),
    ],
)
def test_a_bad_answer_gets_a_message_and_no_traceback(name, typed, told):
    feedback = cl.Lesson(1).check(name, typed)
    assert (feedback.correct, told in repr(feedback), "<b>" in feedback._repr_html_()) == (False, True, False)


def test_a_function_that_changes_its_arguments_is_marked_by_its_results():
    def variance(values, chances):
        mean = values @ chances
        values **= 2
        return values @ chances - mean**2

    lesson = cl.Lesson(2)
    assert [lesson.check("variance", variance).correct for _ in range(2)] == [True, True]


def test_a_prediction_comes_before_the_answer_and_stays():
    lesson = cl.Lesson(1)
    assert "first" in repr(lesson.reveal())
    lesson.predict(33)
    assert [trace.y[0] for trace in lesson.reveal().data] == pytest.approx([33, 50])
    lesson.predict(50)
    assert lesson.prediction == 33


def test_each_bar_of_a_prediction_stands_over_its_own_label():
    lesson = cl.Lesson(1)
    lesson.predict(33)
    figure = lesson.reveal()
    labels = dict(zip(figure.layout.xaxis.tickvals, figure.layout.xaxis.ticktext, strict=True))
    drawn = {labels[bar.x[0]]: bar.y[0] for bar in figure.data}
    assert drawn == pytest.approx({"your prediction: 33": 33, "the answer: 50": 50})


@pytest.mark.parametrize(("factor", "correct"), [(0.985, False), (0.995, True), (1.005, True), (1.015, False)])
def test_an_answer_is_right_within_one_percent(factor, correct):
    assert cl.Lesson(1).check("chance", factor * 5 / 36).correct is correct


@pytest.mark.slow
def test_every_setting_of_every_experiment_draws():
    for number in range(1, 9):
        widget = cl.Lesson(number, seed=3).experiment()
        widget._rng = np.random.default_rng(number)  # fresh dice could draw the same chart twice
        widget._act(widget._run)
        for label, options in widget._knobs.items():
            for option in options:
                before = widget._chart.widget.to_dict()
                widget._choices[label].value = option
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
    assert (copy.read_text(), capsys.readouterr().out.count("kept your")) == ("my notes", 1)


@pytest.mark.slow
def test_an_experiment_follows_its_buttons_in_jupyterlab(lab):
    page = lab.run_cells("import catan_lab as cl\ncl.Lesson(1).experiment()")
    user = Clicks(page)
    user.press("3600")
    expect(user.seen(".js-plotly-plot")).to_contain_text("3,600 throws")
