"""Play for the best chance of finishing by some turn."""

import random

import numpy as np
import pytest
from scipy import stats
from support.plain_solver import Leg, plain_chance
from support.policy import play_policy

import catan_lab as cl


@pytest.mark.slow
@pytest.mark.parametrize("by_turn", [2, 4])
def test_the_best_chance_is_the_plain_solvers(me, by_turn, stored):
    racer = me.replace(rules=cl.Rules(stash=False))
    race = cl.rally_time(racer, "C3 D2 E1", by_turn=by_turn, tolerance=1e-3)
    legs = [Leg([4], 3, 3 / 36), Leg([1], 5)]
    assert race.cdf(by_turn) == pytest.approx(stored(lambda: plain_chance(racer, legs, by_turn)), rel=0.02, abs=1e-7)


@pytest.mark.parametrize("by_turn", [3, 6, 14])
def test_it_is_no_less_likely_in_time_and_no_quicker_on_average(me, by_turn):
    usual, hurried = (cl.regatta_time(me, "S2", tolls_paid=14, by_turn=turn) for turn in (None, by_turn))
    assert hurried.cdf(by_turn) >= usual.cdf(by_turn) - 1e-4
    assert hurried.mean() >= usual.mean() - usual.tolerance
    assert hurried.advice(me.hand).chance <= hurried.cdf(by_turn)  # the same but for the first roll


def test_a_deadline_can_be_worth_a_slower_mean(me):
    usual, hurried = (cl.regatta_time(me, "S2", tolls_paid=12, by_turn=turn) for turn in (None, 7))
    assert hurried.cdf(7) > 1.4 * usual.cdf(7)
    assert hurried.mean() > usual.mean() + 0.5


@pytest.mark.long
def test_real_dice_meet_the_deadline_as_often_as_it_says(me):
    race, rng = cl.rally_time(me, "C2 D1 E1", by_turn=8, tolerance=1e-3), random.Random(0)
    times = np.array([play_policy(race, rng) for _ in range(1500)])
    assert stats.binomtest(int((times <= 8).sum()), len(times), race.cdf(8)).pvalue > 0.001
    assert times.mean() == pytest.approx(race.mean(), abs=4 * stats.sem(times))


@pytest.mark.slow
def test_a_close_deadline_takes_the_gamble_of_the_desert(me):
    racer = me.replace(stash="3 ore 5 brick")
    gamble, steady = cl.fastest_route(racer, "B2", by_turn=2), cl.fastest_route(racer, "B2")
    assert me.board.desert in gamble.tiles
    assert me.board.desert not in steady.tiles
    chances = [cl.rally_time(racer, route, by_turn=2).cdf(2) for route in (gamble, *cl.cheapest_routes(racer, "B2", 8))]
    assert chances[0] == pytest.approx(max(chances), abs=1e-3)


@pytest.mark.slow
def test_a_hint_for_a_deadline_does_no_worse_than_ordinary_play(me):
    players = {"red": {"settlements": me.settlements, "roads": me.roads, "at": "S2"}}
    players |= {name: {"at": start} for name, start in (("blue", "S1"), ("white", "S3"), ("orange", "S4"))}
    game = cl.Game("rally", board=me.board, position={"players": players})
    ordinary = cl.rally_time(me, "S2 A2 B2 C2 D2 E2").cdf(13)
    assert cl.hints(game, by_turn=13).table.chance.max() >= ordinary > 0.5


@pytest.mark.parametrize("by_turn", [0, 201, 2.5, "soon"])
def test_a_bad_deadline_is_named(me, by_turn):
    with pytest.raises(cl.CatanError, match="by_turn"):
        cl.rally_time(me, "D1 E1", by_turn=by_turn)
