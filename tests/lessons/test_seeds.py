"""The lessons on many boards. Checks that need the solver try a few; `pytest --seeds 200` has them try more."""

from pathlib import Path

import nbformat
import pytest
from support import course

import catan_lab as cl
from catan_lab.lessons.answers import Below

NEED_THE_SOLVER = (6, 7)
RELEASED = Path(__file__).parents[1] / "releases" / "0.2.0" / "notebooks"
each_lesson = pytest.mark.parametrize("number", course.SOURCES)
both_ways = pytest.mark.parametrize("varied", [False, True])
pytestmark = pytest.mark.slow


@pytest.fixture
def few(request):
    return [None, *range(request.config.getoption("--seeds"))]


@both_ways
@each_lesson
def test_every_mistake_is_named_and_none_passes_even_when_rounded(number, varied, few, is_long):
    many = [None, *range(200 if is_long else 20)]
    for seed in few if number in NEED_THE_SOLVER else many:
        lesson = cl.Lesson(number, seed=seed, varied=varied)
        for name, exercise in lesson._edition.content.exercises.items():
            for mistake, wrong in exercise.mistakes.items():
                if isinstance(wrong, Below):
                    typed = [0.97 * wrong.limit]
                else:
                    typed = [wrong] if exercise.trials else [wrong, float(f"{wrong:.3g}"), float(f"{wrong:.2g}")]
                assert not any(lesson.check(name, one) for one in typed), (seed, name, mistake)
                assert mistake in lesson.check(name, typed[0]).mistake.split(" or "), (seed, name)
            if not exercise.trials:
                assert lesson.check(name, float(f"{exercise.answer:.3g}")), (seed, name)


@each_lesson
def test_todays_solutions_and_the_present_releases_are_right(number, few, tmp_path):
    released = (RELEASED / f"{course.SOURCES[number].stem}.ipynb").read_text(encoding="utf-8")
    for seed in few:
        for notebook in (
            course.teachers_copy(number, seed, varied=seed is not None),
            nbformat.reads(released.replace("seed=None", f"seed={seed}"), 4),
        ):
            lesson = course.run_questions(notebook, tmp_path)
            right = [name for name, text in course.verdicts(notebook).items() if text.startswith("Right")]
            assert sorted(right) == sorted(lesson._edition.content.exercises), seed


def answers_of(lesson):
    return {name: exercise.answer for name, exercise in lesson._edition.content.exercises.items()}


def truth_of(lesson):
    return lesson._edition.content.prediction.answer()


def totals_are_not_equally_likely(lesson):
    return truth_of(lesson) != pytest.approx(lesson.given.rolls / 11, rel=0.05)


def the_twin_is_less_steady_and_slower(lesson):
    twin, split = (cl.time_to_afford(racer, {"ore": 3}) for racer in (lesson.given.twin, lesson.given.split))
    same_pips = lesson.given.twin.income == pytest.approx(lesson.given.split.income)
    return (
        same_pips and answers_of(lesson)["twin"] > answers_of(lesson)["spread"] ** 2 / 40 and twin.mean() > split.mean()
    )


def unlucky_cars_and_the_full_race_take_longer_than_the_mean(lesson):
    racer = lesson.racer.replace(rules=cl.Rules(finish=[lesson.given.exit]))
    full_race = cl.rally_time(racer, [lesson.board.desert, lesson.given.exit], tolerance=0.1)
    return min(truth_of(lesson), full_race.mean()) > answers_of(lesson)["mean"]


def the_clue_favours_the_stash_but_loaded_dice_stay_unlikely(lesson):
    return answers_of(lesson)["which"] > 0.5 > truth_of(lesson) / 100


def dividing_is_too_hopeful(lesson):
    return truth_of(lesson) > 1.2 * lesson.given.bill / lesson.given.income


def a_small_gap_takes_many_laps(lesson):
    return truth_of(lesson) > 4 * answers_of(lesson)["games"] > 200


def the_cheapest_route_is_not_the_quickest(lesson):
    me, start = lesson.racer, lesson.given.start
    cheap, quick = cl.cheapest_route(me, start), cl.fastest_route(me, start)
    return quick.cards > cheap.cards and cl.rally_time(me, quick).mean() < truth_of(lesson) - 0.3


def building_pays_and_the_gamble_has_the_worse_mean(lesson):
    return truth_of(lesson) > 0.1 and answers_of(lesson)["last"] < lesson.given.left and 1 / lesson.given.escape > 4


POINTS = [
    totals_are_not_equally_likely,
    the_twin_is_less_steady_and_slower,
    unlucky_cars_and_the_full_race_take_longer_than_the_mean,
    the_clue_favours_the_stash_but_loaded_dice_stay_unlikely,
    dividing_is_too_hopeful,
    a_small_gap_takes_many_laps,
    the_cheapest_route_is_not_the_quickest,
    building_pays_and_the_gamble_has_the_worse_mean,
]


@both_ways
@each_lesson
def test_what_a_lesson_claims_is_true(number, varied, few):
    assert [seed for seed in few if not POINTS[number - 1](cl.Lesson(number, seed=seed, varied=varied))] == []


@pytest.mark.parametrize("seed", [13, 139])
def test_building_pays_even_where_the_richest_corners_lack_ore_and_grain(seed):
    assert building_pays_and_the_gamble_has_the_worse_mean(cl.Lesson(8, seed=seed))


@pytest.mark.parametrize(("number", "name"), [(1, "ways"), (2, "twin"), (3, "escape"), (5, "two"), (8, "gamble")])
def test_thirty_seeds_spread_over_at_least_four_answers(number, name):
    found = [answers_of(cl.Lesson(number, seed=seed, varied=number > 1))[name] for seed in range(30)]
    assert len(set(found)) >= 4


@pytest.mark.parametrize(
    ("number", "seed", "typed"),
    [
        (2, 1, {"mean": 0.3333, "turn": 2.778, "twin": 0.4784, "spread": 2.833, "stretch": 0.4344}),
        (3, 1, {"escape": 0.1667, "lost": 0.5787, "mean": 6, "due": 6, "stretch": 8.727}),
        (4, 1, {"cost": 2.071, "paid": 0.4, "blind": 0.4444, "which": 0.75}),
        (5, 1, {"two": 14.4, "lumps": 14.4, "both": 12.2, "seven": 23.04, "stretch": 0.3742}),
        (7, 0, {"step": 6, "cheapest": 15, "through": 18.2, "even": 0.1563, "stretch": 32.17}),
        (8, 1, {"build": 11.53, "last": 15.45, "gamble": 0.4213, "stretch": 0.4444}),
    ],
)
def test_numbers_that_a_stored_notebook_has_typed_in_stay_right(number, seed, typed):
    lesson = cl.Lesson(number, seed=seed)
    assert [name for name, answer in typed.items() if not lesson.check(name, answer)] == []
