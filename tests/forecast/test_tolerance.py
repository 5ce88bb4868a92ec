"""A mean is as near to the truth as it says."""

import random

import pytest
from support.questions import any_racer, random_question

import catan_lab as cl
from catan_lab.board.racer import NO_BUILDS
from catan_lab.forecast.solver import solver
from catan_lab.races import race_named
from catan_lab.strategy.candidates import CandidatePlan
from catan_lab.strategy.values import ValueTable


@pytest.fixture(scope="module")
def poor():
    """Has no wood of their own, so that values settle late for the hands that trade for it."""
    return cl.Racer(cl.Board.random(33), settlements=["B1-S17-S18", "E1-S12-S13"], seat=2)


@pytest.mark.parametrize("tolerance", [1, 0.5, 0.1, 0.01])
def test_a_loose_tolerance_does_not_stop_the_sweeps_too_soon(poor, tolerance):
    times = cl.time_to_afford(poor, "3 wood", tolerance=tolerance)
    assert abs(times.mean() - 11.42202) <= times.tolerance <= tolerance


def test_the_coarse_solves_behind_hints_do_not_stop_too_soon_either(poor):
    position = race_named("regatta").read_position(poor, "S2", 15)
    coarse = ValueTable(position, CandidatePlan((), NO_BUILDS)).mean()
    assert 0 <= 0.005 + coarse - cl.regatta_time(poor, "S2", tolls_paid=15).mean() < 0.05 * coarse


# In 57 the second level changes more than the first. In 177 the changes shrink fast at first, and then slowly.
@pytest.mark.parametrize(("seed", "tolerance"), [(57, 0.93), (177, 0.0017), *((seed, 0.1**seed) for seed in range(4))])
def test_the_true_error_is_within_the_reported_one(seed, tolerance):
    ask = random_question(seed)
    rough, fine = ask(tolerance=tolerance), ask(tolerance=tolerance / 20)
    assert abs(rough.mean() - fine.mean()) <= rough.tolerance + fine.tolerance


@pytest.mark.slow
def test_a_race_with_no_discards_has_an_answer(me):
    """The value is the mean first turn on which all that was earned pays both laps, in 400,000 runs of the dice."""
    race = cl.regatta_time(me.replace(rules=cl.Rules(hand_limit=99)), "S2", tolerance=0.1)
    assert abs(race.mean() - 24.025) <= race.tolerance <= 0.1


@pytest.mark.slow
def test_at_the_usual_tolerance_such_a_race_gets_a_looser_answer_and_says_so(me):
    race = cl.regatta_time(me.replace(rules=cl.Rules(hand_limit=100)), "S2")
    assert 0.01 < race.tolerance < 0.2
    assert abs(race.mean() - 24.025) <= race.tolerance


def test_short_of_memory_the_answer_is_looser_and_says_so(me, monkeypatch):
    fine = cl.regatta_time(me, "S2", laps=1, tolerance=1e-4)
    monkeypatch.setattr(solver, "MAX_BYTES", 85_000_000)
    rough = cl.regatta_time(me, "S2", laps=1, tolerance=1e-6)
    assert 1e-6 < rough.tolerance < 0.02
    assert abs(rough.mean() - fine.mean()) <= rough.tolerance + fine.tolerance
    monkeypatch.setattr(solver, "MAX_BYTES", 1_000_000)
    with pytest.raises(cl.LimitError, match="more different hands than fit"):
        cl.regatta_time(me, "S2")


@pytest.mark.parametrize("route", ["C2 D2 E2", "B2 C3 D3 E2"])
def test_eight_layers_at_once_give_what_one_at_a_time_does(me, route, monkeypatch):
    together = cl.rally_time(me, route, builds=["road C2-D2"])
    assert any(map(together._solver.is_wide, together._solver.schedule.batches))
    monkeypatch.setattr(solver.Solver, "is_wide", lambda self, batch: False)
    assert cl.rally_time(me, route, builds=["road C2-D2"]).mean() == pytest.approx(together.mean(), abs=1e-3)


def test_a_large_question_does_not_stop_the_sweeps_while_a_hand_that_seems_rare_still_moves():
    rng = random.Random(1074)
    race = cl.rally_time(any_racer(rng, 1074), "S2 A1 B1 C2 D2 E1")
    own = race._solver
    (settled,) = solver.Solver(own.schedule, own.hand, own.level, 1e-4).means([race._start], race.racer.seat)
    assert not own.is_small
    assert abs(race.mean() - settled) <= own.sweeps_error(settled)
