import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support.policy import play_policy
from support.samples import random_racer

import catan_lab as cl
from catan_lab.board.building import COSTS
from catan_lab.board.racer import Positions
from catan_lab.forecast.solver.flow import passing_times
from catan_lab.forecast.solver.policy import Policy
from catan_lab.races import RacePosition, race_named
from catan_lab.races.rally.relaxed import LowerBounds
from catan_lab.strategy.candidates import CandidatePlan
from catan_lab.strategy.values import ValueTable

TURNS = np.arange(1, 80)


@pytest.fixture
def miner(board):
    """One ore on a 10, and nothing else."""
    return cl.Racer(board, settlements=["A1-S1-S18"])


@pytest.mark.parametrize(("players", "seat", "cards"), [(4, 4, 1), (4, 1, 3), (3, 2, 5), (3, 0, 2)])
def test_one_tile_waits_like_a_negative_binomial(miner, players, seat, cards):
    times = cl.time_to_afford(miner.replace(players=players, seat=seat), {"ore": cards}, tolerance=1e-5)
    closed = stats.binom.sf(cards - 1, seat + players * (np.arange(1, 2000) - 1), 3 / 36)
    assert times.cdf(TURNS) == pytest.approx(closed[: len(TURNS)], abs=1e-6)
    assert times.mean() == pytest.approx(1 + (1 - closed).sum(), abs=1e-4)


def test_a_harbour_sets_the_rate(miner):
    assert miner.rates["ore"] == 3
    assert cl.time_to_afford(miner, {"wool": 1}).mean() == pytest.approx(
        cl.time_to_afford(miner, {"ore": 3}).mean(), abs=0.01
    )


@pytest.mark.parametrize("tries", [1, 3])
def test_the_desert_waits_like_a_geometric(me, tries):
    racer = me.replace(stash={"ore": 3, "brick": 5}, rules=cl.Rules(desert_tries=tries))
    times, closed = cl.rally_time(racer, "C3 D2 E1"), stats.geom(1 - (33 / 36) ** tries)
    assert times.pmf(TURNS) == pytest.approx(closed.pmf(TURNS), abs=1e-6)
    assert (times.mean(), times.std()) == pytest.approx((closed.mean(), closed.std()), abs=0.01)
    assert times.ppf([0.1, 0.5, 0.9]).tolist() == closed.ppf([0.1, 0.5, 0.9]).tolist()


@pytest.mark.long
@pytest.mark.parametrize(
    "ask",
    [
        lambda me: cl.regatta_time(me, "S2", laps=1, tolerance=1e-4),
        lambda me: cl.regatta_time(
            me.replace(players=3, seat=2), "S8", laps=1, builds=["city C1-C2-D1"], tolerance=1e-3
        ),
        lambda me: cl.rally_time(me, "S2 A2 B2 C3 D2 E1", tolerance=1e-4),
        lambda me: cl.rally_time(me.replace(rules=cl.Rules(stash=False, hand_limit=5)), "C2 D1 E1", tolerance=1e-4),
    ],
    ids=["regatta", "with a city", "desert", "no stash"],
)
def test_playing_the_policy_gives_the_forecast(me, ask):
    forecast, rng = ask(me), random.Random(1)
    times = np.array([play_policy(forecast, rng) for _ in range(1000)])
    assert abs(times.mean() - forecast.mean()) < 4 * forecast.std() / math.sqrt(len(times))
    assert np.abs(stats.ecdf(times).cdf.evaluate(TURNS) - forecast.cdf(TURNS)).max() < 0.06


@pytest.mark.slow
@settings(max_examples=8)
@given(st.integers(0, 999))
def test_more_never_hurts_and_the_tolerance_holds(seed):
    racer = random_racer(seed)

    def lap(racer, **options):
        return cl.regatta_time(racer, "S2", laps=1, **options)

    plain = lap(racer)
    assert abs(plain.mean() - lap(racer, tolerance=1e-4).mean()) <= plain.tolerance
    assert lap(racer.replace(hand={"ore": 2})).mean() < plain.mean() + 0.01
    assert lap(racer.replace(rules=cl.Rules(hand_limit=9))).mean() < plain.mean() + 0.01
    assert lap(racer, builds=[f"city {racer.settlements[0]}"]).mean() < plain.mean() + 0.01


@pytest.mark.slow
def test_laps_and_waits_add_up_to_the_race(me):
    race = cl.regatta_time(me, "S4", laps=3, tolls_paid=2)
    assert [lap.name for lap in race.laps] == ["Lap 1", "Lap 2", "Lap 3"]
    assert sum(lap.mean() for lap in race.laps) == pytest.approx(race.mean(), abs=0.01)
    assert race.graph().size("wait") == pytest.approx(race.mean(), abs=0.01)
    assert list(race.timetable.place[:2]) == ["S9", "S11"]
    assert race.passes[6].mean() == pytest.approx(race.laps[0].mean(), abs=1e-6)


@pytest.mark.slow
def test_advice_is_in_the_players_words(me):
    race = cl.regatta_time(me, "S2")
    assert race.advice({"grain": 2, "ore": 2}).moves == ("sail grain", "sail ore", "end")
    last_two = ("trade 4 wool for 1 wood",) * 2 + ("sail wood", "sail ore")
    assert race.advice({"wool": 8, "ore": 3}, passed=16).moves == last_two
    assert race.advice({"wool": 3}, passed=17).turns == 1
    assert race.advice({}).turns == pytest.approx(cl.regatta_time(me.replace(seat=0), "S2").mean(), abs=1e-3)
    assert race.discard({"grain": 1, "wool": 7}) == {"wool": 4}
    assert race.discard({"wool": 7}) == {}
    drive = cl.rally_time(me, "S2 A2 B2 C2 D1 E1")
    assert drive.advice({"wool": 1, "brick": 3, "ore": 3}).moves == (
        "stash 3 brick 1 wool",
        "drive A2",
        "drive B2",
        "end",
    )
    desert = cl.rally_time(me, "C3 D2 E1")
    assert desert.advice({}, stash={"ore": 3}).moves == ("drive D2",)
    assert desert.advice({}, stash={"ore": 3}, tried=True).moves == ("end",)


def test_a_racer_who_cannot_finish_has_an_infinite_mean(board):
    idle = cl.Racer(board, hand={"grain": 2})
    for times in (cl.regatta_time(idle, "S2"), cl.rally_time(idle, cl.fastest_route(idle, "S1"))):
        assert times.mean() == times.std() == times.ppf(0.5) == math.inf
        assert times.cdf(1e9) == 0
    assert cl.regatta_time(idle, "S2").passes[0].mean() == 1
    assert cl.time_to_afford(idle, {"grain": 2}).mean() == 1


def test_a_distribution_answers_like_scipy(me):
    times = cl.time_to_afford(me, COSTS["city"])
    peer = stats.rv_discrete(values=(times.table.index, times.table.pmf))
    for method, at in (("pmf", [0, 3, 4.5, 9]), ("cdf", [-1, 4.5, 1e6]), ("sf", 7), ("ppf", [0.01, 0.5, 0.99])):
        assert getattr(times, method)(at) == pytest.approx(getattr(peer, method)(at))
    assert (times.std(), *times.interval(0.8)) == pytest.approx((peer.std(), *peer.interval(0.8)))
    assert times.rvs(size=20_000, random_state=1).mean() == pytest.approx(times.mean(), abs=0.1)
    assert times.rvs(5, 1).tolist() == times.rvs(5, 1).tolist()
    assert cl.compare([times, times]).table["mean"].tolist() == [times.mean()] * 2


def test_a_poor_racers_routes_are_bounded_from_below(miner):
    bounds = LowerBounds(Positions(miner, ()))
    for route in (("C2", "D1", "E1"), ("D3", "E2")):
        assert 0.7 < bounds.steady_bound(route) / cl.rally_time(miner, route).mean() <= 1
    assert LowerBounds(Positions(miner.replace(settlements=()), ())).rough_bound(("D3", "E2")) == math.inf


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda me: cl.regatta_time(me, "S1"), "S1 is a harbour"),
        (lambda me: cl.regatta_time(me, "S2", laps=10**9), "from 1 to 100"),
        (lambda me: cl.regatta_time(me, "S2", tolls_paid=19), "tolls_paid"),
        (lambda me: cl.regatta_time(me, "S2", builds=["city D1-D2-E1"]), "can never be built"),
        (lambda me: cl.regatta_time(me, "S2", builds=["settle A2-B2-B3"]), "distance rule"),
        (lambda me: cl.regatta_time(me.replace(taken=["B2-B3"]), "S2", builds=["road B2-B3"]), "already has a road"),
        (lambda me: cl.regatta_time(me, "S2", builds=["hotel A1"]), "not a build"),
        (lambda me: cl.regatta_time(me, "S2", builds=["road A1-A2"] * 11), "up to 10 builds"),
        (lambda me: cl.regatta_time(me.replace(hand={"ore": 19, "wool": 19, "wood": 19}), "S2"), "up to 50 cards"),
        (lambda me: cl.regatta_time(me, "S2", tolerance=0), "tolerance"),
        (lambda me: cl.time_to_afford(me, {"ore": 99}), "up to 30 cards"),
        (lambda me: cl.time_to_afford(me.board, {"ore": 1}), "cl.Racer"),
        (lambda me: cl.time_to_afford(me, {"ore": 1}).ppf(90), "write 90% as 0.9"),
    ],
)
def test_a_bad_question_names_its_cause(me, ask, cause):
    with pytest.raises(cl.CatanError, match=cause):
        ask(me)


def test_following_the_dice_ends_even_if_a_rare_hand_would_wait_for_ever():
    board = cl.Game("regatta", seed=200002).board
    racer = cl.Racer(board, settlements=["A3-B3-B4", "B2-B3-C3"], hand={"wool": 2, "grain": 1}, seat=3)
    table = ValueTable(RacePosition(racer, race_named("regatta"), "S14"), CandidatePlan((), frozenset()))
    times = passing_times(Policy(table.solver), (0, frozenset()), racer.seat)[-1]
    assert times.sum() == pytest.approx(1, abs=1e-5)
    assert times @ np.arange(len(times)) == pytest.approx(29.52, rel=0.01)


def test_a_long_solve_shows_progress(me, monkeypatch, capsys):
    monkeypatch.setattr("catan_lab._progress.PATIENCE", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    cl.regatta_time(me, "S2")
    assert "solving" in capsys.readouterr().err


@pytest.mark.parametrize("hand", ["1 ore", "7 ore", "5 wool 4 grain", "2 wood 2 brick 3 wool"])
def test_advice_for_a_usual_hand_solves_nothing_and_is_as_good_as_a_forecast(me, hand, monkeypatch):
    race = cl.rally_time(me, "C3 D2 E1")
    afresh = cl.rally_time(me.replace(hand=hand, seat=0), "C3 D2 E1", tolerance=0.001)
    race.advice({})
    monkeypatch.delattr("catan_lab.forecast.solver.solver.Solver.backwards")
    assert race.advice(hand).turns == pytest.approx(afresh.mean(), abs=0.01)
