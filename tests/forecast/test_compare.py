"""A comparison's numbers, beside SciPy's for waits that have a closed form."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import catan_lab as cl
from catan_lab.forecast.distribution import Ranking
from catan_lab.strategy.chances import TableTime

PEERS = {f"{tries} tries": stats.geom(1 - (33 / 36) ** tries) for tries in (1, 3)}


@pytest.fixture(scope="module")
def waits(board):
    """The waits for a 2 or a 3, which gets the car out of the desert."""
    racers = [cl.Racer(board, stash="3 ore 5 brick", rules=cl.Rules(desert_tries=tries)) for tries in (1, 3)]
    return cl.compare({name: cl.rally_time(racer, "C3 D2 E1") for name, racer in zip(PEERS, racers, strict=True)})


@pytest.mark.parametrize("name", PEERS)
def test_each_column_holds_what_its_heading_says(waits, name):
    peer = PEERS[name]
    wanted = {"mean": peer.mean(), "std": peer.std(), "10%": peer.ppf(0.1), "median": peer.median()}
    wanted |= {"90%": peer.ppf(0.9), "tolerance": 0}
    assert waits.table.loc[name].to_dict() == pytest.approx(wanted, abs=0.01)


def test_the_chance_of_finishing_first_gives_ties_to_the_earlier_entry(waits):
    once, thrice = (peer.pmf(1) for peer in PEERS.values())
    first = once / (1 - (1 - once) * (1 - thrice))
    assert waits.chance_first.tolist() == pytest.approx([first, 1 - first], abs=1e-4)
    assert "independent" in repr(waits)


def simulated(turns):
    return TableTime("made up", [turn for turn in turns if turn < math.inf], len(turns), seed=1, colour="red")


@given(st.lists(st.lists(st.sampled_from([1, 2, 3, math.inf]), min_size=1, max_size=3), min_size=1, max_size=4))
def test_chances_of_being_first_agree_with_listing_every_case(samples):
    cases = np.array(list(itertools.product(*samples)))
    is_first = (cases == cases.min(axis=1, keepdims=True)) & (cases < math.inf)
    forecasts = {str(number): simulated(turns) for number, turns in enumerate(samples)}
    earliest_row = is_first & (is_first.cumsum(axis=1) == 1)
    shared = is_first / is_first.sum(axis=1, keepdims=True).clip(min=1)
    assert cl.compare(forecasts).chance_first.tolist() == pytest.approx(earliest_row.mean(axis=0))
    assert Ranking(forecasts).chance_first.sort_index().tolist() == pytest.approx(shared.mean(axis=0))
    assert Ranking(forecasts).table.behind.iloc[0] == 0


def test_equal_starts_look_equal(board):
    rules = cl.Rules(finish=["B1", "B2", "B3", "B4"])
    me = cl.Racer(board, settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"], rules=rules)
    starts = cl.rank_starts(me, "rally")
    assert starts.chance_first["S2"] == pytest.approx(starts.chance_first["S3"])
    assert starts.chance_first.sum() == pytest.approx(1)
    assert starts.table.behind.equals(starts.table["mean"] - starts.table["mean"]["S2"])
    assert "behind" in repr(starts)


def test_races_that_do_not_end_are_shown_and_leave_the_others_on_the_chart():
    time = simulated([30, 40, 50, math.inf])
    assert "25.0%" in cl.compare([time])._repr_html_()
    assert time.plot().layout.xaxis.range == (28.5, 51.5)
    assert simulated([1] * 99_999 + [math.inf]).cdf(500) == 0.99999
