"""A solo time stretched to a full table: against drawn factors, against games, and at the edges."""

import math
import pickle

import numpy as np
import pytest

import catan_lab as cl
from catan_lab.forecast import times
from catan_lab.forecast.distribution import FittedTime, TableEffect

RACES = {
    "a ship": lambda me: cl.regatta_time(me, "S2", tolls_paid=14),
    "a car on a route": lambda me: cl.rally_time(me, "C2 D1 E1"),
    "a car that chooses": lambda me: cl.rally_time(me, "D2"),
    "a build": lambda me: cl.rally_time(me.replace(stash="4 brick"), "C2 D2 E1", builds=["road D1-D2"]),
    "a deadline": lambda me: cl.regatta_time(me, "S2", tolls_paid=15, by_turn=4),
}


@pytest.mark.parametrize("kind", RACES)
def test_the_summary_has_both_ranges_in_words_and_in_the_picture(me, kind):
    race = RACES[kind](me)
    table = race.at_a_table()
    (low, high), (early, late) = race.interval(0.8), table.interval(0.8)
    assert late - early > high - low
    ranges = f"80% of races take {low:.0f} to {high:.0f} alone, and {early:.0f} to {late:.0f} at a table"
    assert ranges in repr(race)
    assert ranges in race._repr_svg_()
    assert ranges in race.plot().layout.title.text
    assert repr(table).endswith("; fitted to games among bots under the usual rules>")
    assert (table.kind, table.cdf(math.inf)) == ("fitted", pytest.approx(1))
    assert pickle.loads(pickle.dumps(table)).table.equals(table.table)


@pytest.mark.parametrize(("players", "seat"), [(3, 0), (3, 3), (4, 2)])
def test_it_agrees_with_drawing_a_solo_time_and_a_factor(me, players, seat):
    solo = cl.regatta_time(me.replace(players=players, seat=seat), "S2", tolls_paid=14)
    effect = TableEffect(medians=(0.9, 1.2), early_scale=0.05, late_scales=(0.1, 0.2), mean_error=0, usual_options=())
    source, draws = np.random.default_rng(1), 200_000
    luck, before_first_turn = source.logistic(size=draws), max(0, seat - 1) / players
    scales = np.where(luck < 0, 0.05, {3: 0.1, 4: 0.2}[players]) * (25 / (5 + solo.mean())) ** 0.75
    factors = {3: 0.9, 4: 1.2}[players] * np.exp(scales * luck)
    rounds = solo.rvs(draws, random_state=source) - 1 + before_first_turn - source.random(draws)
    drawn = np.ceil(rounds * factors + 1 - before_first_turn).clip(min=1)
    turns = np.arange(60)
    expected = [np.mean(drawn <= turn) for turn in turns]
    assert FittedTime(solo, effect, players, seat).cdf(turns) == pytest.approx(expected, abs=0.004)


def test_a_factor_of_one_changes_nothing(me):
    solo = cl.rally_time(me, "C2 D1 E1")
    same = FittedTime(solo, TableEffect((1, 1), 0, (0, 0), 0, ()), players=4, seat=3)
    assert same.pmf(np.arange(60)) == pytest.approx(solo.pmf(np.arange(60)), abs=1e-9)


@pytest.mark.long
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_four_races_in_five_end_within_the_range_at_a_table(variant):
    inside = []
    for seed in range(150):
        bots = ["sprinter", "planner", "planner", "planner"][: 3 + seed % 2]
        game = cl.play(variant, bots=bots, seed=seed, rules=cl.Rules(race_on=True))
        opened = game.at(5 * len(bots))
        racer, start = opened.racer("red"), opened.player("red").start
        if variant == "rally":
            race = cl.rally_time(racer, cl.fastest_route(racer, start, tolerance=1), tolerance=1)
        else:
            race = cl.regatta_time(racer, start, tolerance=1)
        low, high = race.at_a_table().interval(0.8)
        finishing_turn, _ = game.record.table.named["red"].path[-1]
        inside.append(low <= finishing_turn <= high)
    assert np.mean(inside) == pytest.approx(0.8, abs=0.1)  # three standard errors


def test_a_finish_is_sure_only_if_no_opponent_moves_first(me):
    def in_one_turn(seat):
        return cl.regatta_time(me.replace(hand="3 wool", seat=seat), "S2", tolls_paid=17).at_a_table().cdf(1)

    assert 1 == in_one_turn(0) == in_one_turn(1) > in_one_turn(2) > in_one_turn(4) > 0.7


def test_a_car_at_the_finish_takes_no_turns(me):
    race = cl.rally_time(me, "E1")
    assert (race.at_a_table().mean(), race.at_a_table().interval(1)) == (0, (0, 0))
    assert "80%" not in repr(race)


def test_a_racer_who_may_never_finish_keeps_that_chance(me):
    idle = cl.Racer(me.board, hand="3 wool 5 ore", seat=4)
    for race in (cl.regatta_time(idle, "S2"), cl.regatta_time(idle.replace(hand="8 wool"), "S2", tolls_paid=16)):
        table = race.at_a_table()
        assert table.mean() == race.mean() == math.inf
        assert table.cdf(math.inf) == pytest.approx(race.cdf(math.inf))
        assert "may never finish" in repr(table)
        assert "80%" not in repr(race) + repr(table)


def test_a_forecast_without_a_distribution_still_has_a_summary(me, monkeypatch):
    monkeypatch.setattr(times, "MAX_MEAN", 2)
    race = cl.rally_time(me, "C2 D1 E1")
    assert "mean 8.8" in repr(race)
    with pytest.raises(cl.LimitError, match="whole distributions"):
        race.at_a_table()


@pytest.mark.parametrize(
    ("options", "far_for_a_ship", "far_for_a_car"),
    [
        ({"race_on": True, "turn_limit": 50, "random_starts": True, "discount": "crossing"}, False, False),
        ({"player_trades": False}, True, True),
        ({"hand_limit": 4}, True, True),
        ({"stash": False}, False, True),
        ({"robber_returns": False}, True, False),
        ({"tolls": (1, 1)}, True, False),
        ({"laps": 3}, True, False),
    ],
)
def test_a_race_far_from_the_fitted_ones_points_to_full_table_time(me, options, far_for_a_ship, far_for_a_car):
    racer = me.replace(rules=cl.Rules(**options))
    ship, car = cl.regatta_time(racer, "S2", tolls_paid=15, tolerance=1), cl.rally_time(racer, "D1 E1")
    for race, is_far in ((ship, far_for_a_ship), (car, far_for_a_car)):
        assert ("full_table_time" in repr(race)) == ("full_table_time" in repr(race.at_a_table())) == is_far
        assert ("fitted" in repr(race)) != is_far


def test_so_does_a_race_that_is_far_longer(me):
    miner = cl.Racer(me.board, settlements=["A1-S1-S18"])
    assert "full_table_time" in repr(cl.regatta_time(miner, "S2", laps=1))
    assert "full_table_time" in repr(cl.regatta_time(me, "S2", laps=3, tolls_paid=25))
    assert "full_table_time" not in repr(cl.regatta_time(me, "S2", laps=1, tolls_paid=7))
