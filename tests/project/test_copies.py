"""Results pickle and copy, and share nothing that a user could change."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest

import catan_lab as cl
from catan_lab.forecast.solver.solver import Solver

ROUTE = "C2 D1 E1"
SHORT = cl.Rules(laps=1, tolls=(1, 1))


def pickled(value):
    return pickle.loads(pickle.dumps(value))


every_way = pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy], ids=lambda way: way.__name__)


def shown(result):
    """All that a result tells of itself."""
    tables = [getattr(result, name, None) for name in ("table", "timetable", "runners_up", "corners", "mistakes")]
    return type(result), repr(result), [table.to_csv() for table in tables if table is not None]


@pytest.fixture(scope="module")
def results(me):
    game = cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=SHORT)
    regatta = cl.regatta_time(me, "S2", tolls_paid=8)
    first = cl.Racer(me.board, settlements=["A1-A2-B2"], rules=SHORT)
    return [
        *(me, me.board, me.rules, cl.cheapest_route(me, "S2"), cl.time_to_afford(me, "city")),
        *(cl.rally_time(me, ROUTE, builds=["city A1-A2-B2"]), cl.rally_time(me, "E1")),
        *(regatta, *regatta.laps, regatta.passes[0], regatta.advice("wood"), regatta.discard("9 ore")),
        cl.compare([regatta, cl.time_to_afford(me, "ore")]),
        cl.best_plan(me, "regatta", "S2", tolls_paid=17, budget=0.01),
        cl.best_plan(me, "rally", "D1", budget=0.05),
        cl.rank_openings(first, "regatta", start="S2", budget=0.01),
        *(cl.win_chances(game.at(20), games=2), cl.weigh(game.at(21), games=2)),
        *(cl.hints(game.at(20)), cl.review(game.at(22), builds=False)),
        *(cl.full_table_time(game.at(20), "red", games=2, seed=1), cl.Lesson(1).check("chance", 0.5)),
    ]


@pytest.mark.slow
@every_way
def test_a_copy_tells_the_same(results, duplicate):
    copies = [duplicate(result) for result in results]
    assert list(map(shown, copies)) == list(map(shown, results))


@pytest.mark.slow
def test_pickles_are_small(results):
    assert max(len(pickle.dumps(result)) for result in results) < 100_000


@every_way
def test_a_copy_does_not_solve_again_for_what_was_known(me, duplicate, monkeypatch):
    fresh, used = cl.rally_time(me, ROUTE), cl.rally_time(me, ROUTE)
    known = shown(used)
    monkeypatch.delattr(Solver, "backwards")
    assert duplicate(fresh).mean() == fresh.mean()
    assert shown(duplicate(used)) == known


@pytest.mark.slow
def test_forecasts_and_errors_come_back_from_a_process_pool(me):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        there, here = pool.submit(cl.rally_time, me, ROUTE).result(), cl.rally_time(me, ROUTE)
        with pytest.raises(cl.LimitError, match="laps"):
            pool.submit(cl.regatta_time, me, "S2", laps=101).result()
        with pytest.raises(cl.GameError) as caught:
            pool.submit(cl.play, "base", bots=["random", repr, "random"], seed=1).result()
    assert (shown(there), there.advice("4 wood")) == (shown(here), here.advice("4 wood"))
    assert (caught.value.move, len(caught.value.game.moves)) == (3, 2)


@pytest.mark.slow
@every_way
@pytest.mark.parametrize("number", range(1, 9))
def test_a_lesson_takes_its_progress_along(number, duplicate):
    lesson = cl.Lesson(number, seed=3)
    name, exercise = next(item for item in lesson._edition.content.exercises.items() if len(item[1].hints) > 1)
    lesson.predict(5)
    lesson.hint(name)
    other = duplicate(lesson)
    assert (other.prediction, other.board, repr(other.ask(name))) == (5, lesson.board, exercise.question)
    assert other.check(name, exercise.answer).correct
    assert "Hint 2" in repr(other.hint(name))
    assert (lesson._hinted[name], other._hinted[name]) == (1, 2)


def test_a_copied_lesson_remembers_that_the_answer_was_shown():
    lesson = cl.Lesson(1)
    lesson.predict(5)
    lesson.reveal()
    assert "stays at 5" in repr(pickled(lesson).predict(6))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "variant"), [("planner", "regatta"), ("expert", "regatta"), ("planner", "rally")])
def test_a_bot_that_has_played_pickles(name, variant):
    used = cl.bot(name)
    first = cl.play(variant, bots=[used, "sprinter", "sprinter"], seed=1, rules=SHORT)
    assert cl.play(variant, bots=[pickled(used), "sprinter", "sprinter"], seed=1, rules=SHORT).moves == first.moves


@pytest.mark.parametrize(
    "meddle",
    [
        lambda view: setattr(view.hand, "counts", (9,) * 5),
        lambda view: setattr(view.bank, "items", list),
        lambda view: (view.stash.counts, delattr(view.stash, "counts")),
        lambda view: setattr(view.legal_moves()[0].gives, "counts", (9,) * 5),
        lambda view: view.player().hand.update(ore=9),
        lambda view: view.board.chips.clear(),
        lambda view: setattr(view.board, "desert", "A1"),
        lambda view: setattr(view.rules, "laps", 9),
    ],
)
def test_a_bot_cannot_change_what_games_share(meddle):
    def meddler(view):
        meddle(view)
        return view.legal_moves()[0]

    before = cl.play("regatta", seed=1, rules=SHORT).moves
    with pytest.raises(cl.GameError, match=r"failed at move 1 .*(AttributeError|TypeError|FrozenInstanceError)"):
        cl.play("regatta", bots=[meddler] * 3, seed=1, rules=SHORT)
    assert cl.play("regatta", seed=1, rules=SHORT).moves == before


def test_changing_what_a_lesson_gave_changes_no_later_marking():
    lesson = cl.Lesson(7)
    name, exercise = next(
        item for item in lesson._edition.content.exercises.items() if "given.graph" in item[1].question
    )
    right = {str(trial): exercise.answer(*trial) for trial in exercise.trials}
    lesson.given.graph.clear()
    assert lesson.check(name, lambda *trial: right[str(trial)]).correct
    lesson.check(name, ...).correct = True
    assert lesson.check(name, ...).correct is None
