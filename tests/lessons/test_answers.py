"""Checking an answer, and recording a prediction."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import catan_lab as cl


@pytest.mark.parametrize(
    "typed",
    [
        5 / 36,
        Fraction(5, 36),
        "5/36",
        " 5 in 36",
        "13.9 %",
        "１３．９％",
        "0,139",
        0.139,
        np.array([0.1389]),
        Decimal("0.139"),
    ],
)
def test_an_answer_is_read_as_people_type_it(typed):
    assert cl.Lesson(1).check("chance", typed)


@pytest.mark.parametrize(
    ("name", "typed", "told"),
    [
        ("chance", 13.9, "percentage"),
        ("chance", 0.14, "give more digits"),
        ("chance", 0.1, "Not yet. Try again"),
        ("chance", 0.135, "keep more digits"),
        ("chance", "1/0", "not a number"),
        ("chance", "1,389", "comma"),
        ("chance", float("nan"), "not a number"),
        ("chance", "<b>__import__('os')", "not a number"),
        ("chance", Decimal("sNaN"), "not a number"),
        ("chance", len, "asks for a number"),
        ("count", lambda total: [total], "where one number is wanted"),
        ("count", lambda total: print(total), "For 2, your function returns nothing"),
        ("count", lambda total: total - 1 if total < 8 else None, "For 8, your function returns nothing"),
        ("count", lambda total: total - 1 if total < 8 else ..., "For 8, your function still returns the three dots"),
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


@pytest.mark.parametrize(("name", "blank"), [("chance", ...), ("chance", None), ("count", lambda total: ...)])
def test_the_dots_are_no_answer(name, blank):
    assert cl.Lesson(1).check(name, blank).correct is None


@pytest.mark.parametrize(
    ("number", "name", "wrong", "mistake"),
    [
        (1, "simulate", 6 / 11, "eleven equally likely totals"),
        (1, "simulate", 0.55, "eleven equally likely totals"),
        (4, "risk", (5 / 6) ** 4, "the wrong side"),
        (3, "due", 7, "the gambler's fallacy"),
    ],
)
def test_a_usual_mistake_gets_its_name(number, name, wrong, mistake):
    feedback = cl.Lesson(number).check(name, wrong)
    assert (feedback.correct, feedback.mistake) == (False, mistake)


@pytest.mark.parametrize("number", [2, 4])
@pytest.mark.parametrize("typed", [50, "50", "50%", "５０ ％", "50 percent", "1/2", "1 in 2", Fraction(1, 2)])
def test_a_percentage_is_predicted_as_one(number, typed):
    lesson = cl.Lesson(number)
    assert (repr(lesson.predict(typed)), lesson.prediction) == ("Recorded: 50 percent.", 50)


@given(st.integers(0, 1000))
def test_a_percent_sign_changes_no_percentage(tenths):
    lesson = cl.Lesson(2)
    lesson.predict(f"{tenths / 10}%")
    assert lesson.prediction == tenths / 10


@pytest.mark.parametrize(("number", "typed", "told"), [(4, 0.5, '"50%" or "0.5%"'), (1, "14%", "number of rolls")])
def test_a_prediction_in_a_doubtful_unit_is_asked_about(number, typed, told):
    lesson = cl.Lesson(number)
    assert (told in repr(lesson.predict(typed)), lesson.prediction) == (True, None)


@pytest.mark.parametrize("go_on", [cl.Lesson.reveal, cl.Lesson.experiment, lambda lesson: lesson.after_prediction(1)])
def test_a_prediction_outlasts_a_restart_and_stays_once_results_were_seen(go_on, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cl.Lesson(1, seed=5, remember=True).predict(30)
    restarted = cl.Lesson(1, seed=5, remember=True)
    assert repr(restarted.predict(...)) == "Recorded earlier: 30 rolls."
    restarted.predict(33)
    go_on(restarted)
    again = cl.Lesson(1, seed=5, remember=True)
    assert ("stays at 33" in repr(again.predict(50)), again.prediction) == (True, 33)
    others = [cl.Lesson(1, seed=5), cl.Lesson(1, seed=6, remember=True), cl.Lesson(2, seed=5, remember=True)]
    assert [other.prediction for other in others] == [None, None, None]


def test_progress_belongs_to_a_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shared = '{"format": 1, "prediction": 30, "has_seen_answer": true, "tries": {"ways": [[3]]}}'
    (tmp_path / ".catan-lab-lesson-1.json").write_text(shared)
    ann, bo = (cl.Lesson(1, student=name, remember=True) for name in ("Ann", "Bo"))
    assert ["stays at 30" in repr(lesson.predict(40)) for lesson in (ann, bo)] == [True, False]
    assert [lesson.check("ways", 5)._record.tries for lesson in (ann, bo)] == [[[3], [5]], [[5]]]
    assert [cl.Lesson(1, student=name, remember=True).prediction for name in (" ann", "Bo", "")] == [30, 40, None]
    cl.Lesson(1, seed=3, varied=True, student="Bo (2)", remember=True).predict(7)
    assert cl.Lesson(1, seed=3, varied=True, student="Bo", remember=True).prediction == 7


def test_an_experiment_waits_for_the_prediction_and_an_old_one_loses_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    widget = cl.Lesson(1, remember=True).experiment()
    assert (widget._spec["data"], "prediction first" in widget._still()) == ([], True)
    cl.Lesson(1, remember=True).predict(33)
    widget._act(widget._run)
    assert widget._spec["data"]
    assert "stays at 33" in repr(cl.Lesson(1, remember=True).predict(50))


@pytest.mark.parametrize(
    ("text", "told"), [("{", "damaged"), ('{"format": 1, "prediction": "x"}', "damaged"), ('{"format": 2}', "newer")]
)
def test_a_faulty_progress_file_is_named_and_kept(text, told, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".catan-lab-lesson-1.json").write_text(text)
    with pytest.raises(cl.ReadError, match=f"catan-lab-lesson-1.json .*{told}"):
        cl.Lesson(1, remember=True)
    assert (tmp_path / ".catan-lab-lesson-1.json").read_text() == text


def test_a_folder_that_cannot_be_written_to_does_not_stop_the_lesson(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    lesson = cl.Lesson(1, remember=True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gone").rmdir()
    with pytest.warns(UserWarning, match="will not outlast a restart"):
        lesson.predict(33)
    assert lesson.prediction == 33


def test_a_verdict_shows_the_case_that_failed_and_an_answer_that_was_only_near():
    lesson = cl.Lesson(4)
    assert repr(lesson.check("insured", lambda cards, stashed: 1)) == "Not yet. For cards=9 and stashed=0, it gives 1."
    assert repr(lesson.check("risk", 0.52)) == "Right: 0.5177. Your 0.52 is near enough."
