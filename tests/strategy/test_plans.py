import math
from xml.etree import ElementTree

import pytest
from support.cases import long
from support.pictures import drawing_of
from support.samples import racer_of, random_racer, reference
from support.small import exhaustive, small_position

import catan_lab as cl
from catan_lab.board.places import CORNERS, CORNERS_OF, NEXT_CORNERS, SIDES
from catan_lab.board.resources import Cards
from catan_lab.races import race_named
from catan_lab.strategy.bots.planner import opening_cards
from catan_lab.strategy.openings import OpeningScreener


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["rally", long("regatta")])
def test_a_plan_beats_the_references_builds_and_can_be_reproduced(variant):
    lines = [line for line in reference(variant) if line.get("builds")]
    (racer,) = set(map(racer_of, lines))
    plan = cl.best_plan(racer, variant, "S2", budget=0.6)
    if variant == "rally":
        again, plain = (
            cl.rally_time(racer, plan.route, builds=plan.builds),
            cl.rally_time(racer, cl.fastest_route(racer, "S2")),
        )
    else:
        again, plain = cl.regatta_time(racer, "S2", builds=plan.builds), cl.regatta_time(racer, "S2")
    assert again.mean() == plan.forecast.mean() <= min(line["mean"] for line in lines)
    assert plan.saved == pytest.approx(plain.mean() - again.mean())
    assert not plan.proven
    assert plan.runners_up.behind.min() >= 0
    assert f"{plan.saved:.2f} saved" in "".join(ElementTree.fromstring(plan._repr_svg_()).itertext())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_plan_matches_exhaustive_search(seed, stored):
    racer, variant, start, options = small_position(seed)
    plan = cl.best_plan(racer, variant, start, budget=0.3, **options)
    assert plan.forecast.mean() <= stored(lambda: exhaustive(racer, variant, start, options, 2)) + 0.02


@pytest.mark.slow
def test_a_settlement_can_change_the_best_route():
    racer, variant, start, _ = small_position(103)
    plan = cl.best_plan(racer, variant, start, budget=0.3)
    assert plan.route.tiles == ("C4", "D3", "E2")
    assert plan.forecast.mean() < 9.55


@pytest.mark.slow
def test_large_candidates_do_not_crowd_out_a_road_that_pays(me):
    racer = me.replace(roads=["C1-D1", "A2-B2"], hand={"wood": 1, "brick": 1})
    assert cl.best_plan(racer, "rally", "A2", budget=0.3).saved > 1


@pytest.mark.long
def test_a_racer_with_no_roads_builds_the_two_that_halve_a_step(me):
    plan = cl.best_plan(me.replace(roads=[]), "rally", "S2")
    assert plan.forecast.mean() < 15.11


@pytest.mark.long
def test_plans_that_the_screen_flatters_do_not_hide_a_better_one():
    assert cl.best_plan(random_racer(1024), "rally", "S2").saved > 0.45


@pytest.mark.slow
def test_a_boxed_in_racers_plan_is_proven_and_knows_until_when_it_pays(me):
    racer = me.replace(taken=set(SIDES) - set(me.roads), rules=cl.Rules(laps=1), seat=0)
    plan = cl.best_plan(racer, "regatta", "S2")
    assert (plan.proven, plan.budget_spent, plan.builds) == (True, False, ("city C1-C2-D1",))

    def saved(paid):
        plain, built = (cl.regatta_time(racer, "S2", tolls_paid=paid, builds=one) for one in ((), plan.builds))
        return plain.mean() - built.mean()

    last = plan.table["pays until"].item()
    assert saved(last) > 0.04
    assert max(map(saved, range(last + 1, 9))) < 0.06


def test_a_spent_budget_gives_the_best_so_far_and_says_so(me):
    plan = cl.best_plan(me, "regatta", "S2", budget=0.001)
    assert (plan.builds, plan.budget_spent, plan.saved) == ((), True, 0)
    assert "budget ran out" in repr(plan)


def test_hopeless_and_finished_racers_get_plain_answers(board, me):
    assert cl.best_plan(cl.Racer(board), "regatta", "S2").forecast.mean() == math.inf
    assert cl.best_plan(cl.Racer(board), "rally", "C2").forecast.mean() == math.inf
    assert cl.best_plan(me, "rally", "E1").proven
    with pytest.raises(cl.CatanError, match="rally, regatta"):
        cl.best_plan(me, "base", "S2")


@pytest.mark.slow
def test_starts_are_ranked_by_their_exact_means(me):
    racer = me.replace(rules=cl.Rules(laps=1))
    means = {buoy: cl.regatta_time(racer, buoy).mean() for buoy in me.board.buoys}
    assert list(cl.rank_starts(racer, "regatta").table["mean"].items()) == sorted(means.items(), key=lambda one: one[1])


@pytest.mark.slow
@pytest.mark.parametrize("variant", [long("rally"), "regatta"])
def test_the_screened_opening_is_the_best_of_all_pairs(board, variant):
    taken = [
        "A1-A2-B2",
        "A3-B3-B4",
        "B1-C1-C2",
        "B2-B3-C3",
        "B4-C5-S6",
        "A1-B1-S18",
        "A2-A3-S3",
        "C1-D1-S15",
        "D4-E3-S9",
    ]
    position = cl.Racer(board, taken=taken, rules=cl.Rules(laps=1), settlements=["D2-D3-E2"], roads=["D3-E2"])
    found, start = cl.rank_openings(position, variant, start="S2" if variant == "regatta" else "C3", budget=0.2), "S2"
    screener, means = OpeningScreener(position, race_named(variant)), []
    for corner in screener.free:
        for road in (side for side in SIDES if corner in CORNERS_OF[side]):
            racer = position.replace(
                settlements=["D2-D3-E2", corner],
                roads=["D3-E2", road],
                hand=Cards.of(opening_cards(position.board, corner)),
            )
            if variant == "regatta":
                means.append(cl.regatta_time(racer, start).mean())
                break
            means.append(cl.rally_time(racer, cl.fastest_route(racer, "C3")).mean())
    assert found.table.turns[1] == found.forecast.mean() == pytest.approx(min(means), abs=0.02)
    assert set(found.corners.index) == set(screener.free)
    assert "pips" in drawing_of(found.plot())


def test_a_board_with_no_free_corner_has_no_opening(board):
    taken = []
    for corner in CORNERS:
        if all(near not in taken for near in NEXT_CORNERS[corner]):
            taken.append(corner)
    with pytest.raises(cl.CatanError, match="no room"):
        cl.rank_openings(cl.Racer(board, taken=taken), "regatta")


@pytest.mark.slow
def test_a_large_plan_is_solved_if_it_promises_much():
    """The best plan within the usual size takes 17.4 turns."""
    assert cl.best_plan(random_racer(0), "rally", "S2").forecast.mean() < 16.8
