"""Paired intervals with few games and rare differences, and what a mean says about unfinished games."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import catan_lab as cl
from catan_lab import _intervals
from catan_lab.study import estimates

SPRINTERS = {"bots": ["sprinter"] * 3, "seed": 1}


def exact_coverage(games, chances):
    """For each pair of chances that a game differs upwards and downwards, summed over all but negligible outcomes."""
    numbers, covered = np.arange(games), np.zeros(len(chances))
    truths = np.array([up - down for up, down in chances])
    outcomes = np.array([[up, down, 1 - up - down] for up, down in chances])
    for ups in range(min(games, 30) + 1):
        for downs in range(min(games - ups, 30) + 1):
            counts = [ups, downs, games - ups - downs]
            weights = stats.multinomial.pmf(counts, games, outcomes)
            if weights.max() > 1e-5:
                first, second = (np.repeat(values, counts) for values in ([1.0, 0, 0], [0, 1.0, 0]))
                _, low, high = _intervals.rate_difference_of((first, numbers), (second, numbers), 0.95, False)
                covered += weights * ((low <= truths) & (truths <= high))
    return covered


@pytest.mark.long
@pytest.mark.parametrize("games", [6, 12, 24, 48, 120, 1000])
def test_paired_rates_cover_the_truth_when_few_games_differ(games):
    most = min(0.5, 10 / games)
    chances = [(up, up * back) for up in np.linspace(most / 50, most, 50) for back in (0, 0.25, 0.9)]
    assert exact_coverage(games, chances).min() >= 0.93


def four_seats(rng, games=24):
    game, seat = np.repeat(np.arange(games), 4), np.tile(np.arange(4), games)
    columns = {"game": game, "seat": seat, "rival": seat > 0, "buoy": rng.integers(2, size=4 * games)}
    return pd.DataFrame(columns | {"won": rng.integers(4, size=games)[game] == seat, "unfinished": False})


def some_games(table, rng, chance):
    return (rng.random(table.game.nunique()) < chance)[table.game]


def rivals_lose_some_wins(table, rng):
    return table, table.assign(won=table.won.mask(some_games(table, rng, 0.12), table.seat == 0)), "won", "rival"


def whole_games_differ(table, rng):
    return table.assign(odd=some_games(table, rng, 0.06)), table.assign(odd=False), "odd", None


def rows_or_whole_games_differ(table, rng):
    odd = some_games(table, rng, 0.05) | (rng.random(len(table)) < 0.05)
    return table.assign(odd=odd), table.assign(odd=False), "odd", "rival"


def groups_change_between_the_studies(table, rng):
    other = table.assign(won=table.won & ~some_games(table, rng, 0.2), buoy=rng.integers(2, size=len(table)))
    return table, other, "won", "buoy"


def a_few_games_take_longer(table, rng):
    turns = rng.normal(30, 6, len(table))
    longer = turns + some_games(table, rng, 0.06) * rng.exponential(10, table.game.nunique())[table.game]
    return table.assign(turns=longer), table.assign(turns=turns), "turns", None


TRUTHS = {
    rivals_lose_some_wins: 0.12 * 0.25,
    whole_games_differ: 0.06,
    rows_or_whole_games_differ: 1 - 0.95**2,
    groups_change_between_the_studies: 0.2 * 0.25,
    a_few_games_take_longer: 0.06 * 10,
}


def simulated_coverage(case, trials=400):
    rng = np.random.default_rng(1)
    rows = [estimates.differences(*case(four_seats(rng), rng), 0.95).table.iloc[-1] for _ in range(trials)]
    return np.mean([row.low <= TRUTHS[case] <= row.high for row in rows])


@pytest.mark.long
@pytest.mark.parametrize("case", TRUTHS)
def test_groups_with_several_rows_a_game_cover_the_truth(case):
    assert simulated_coverage(case) >= 0.93


def test_with_many_games_the_interval_is_no_wider_than_it_need_be():
    rng = np.random.default_rng(1)
    table = four_seats(rng, 3000)
    first, second = (table.assign(odd=rng.random(len(table)) < chance) for chance in (0.6, 0.3))
    student = stats.ttest_rel(*(side.groupby("game").odd.mean() for side in (first, second))).confidence_interval()
    found = estimates.differences(first, second, "odd", None, 0.95).table.iloc[0]
    assert (found.low, found.high) == pytest.approx(tuple(student), abs=0.001)


@pytest.mark.parametrize("confidence", [0.5, 0.99])
def test_a_difference_has_the_confidence_that_was_asked_for(confidence):
    rng = np.random.default_rng(1)
    table = four_seats(rng)
    first, second = (table.assign(turns=rng.normal(mean, 6, len(table))) for mean in (30, 28))
    student = stats.ttest_rel(*(side.groupby("game").turns.mean() for side in (first, second)))
    found = estimates.differences(first, second, "turns", None, confidence).table.iloc[0]
    assert (found.low, found.high) == pytest.approx(tuple(student.confidence_interval(confidence)))


@pytest.mark.slow
def test_games_that_all_agree_do_not_prove_that_there_is_no_difference():
    study = cl.simulate("regatta", games=24, rules=cl.Rules(laps=1, tolls=[1, 1]), **SPRINTERS)
    unseen = stats.binomtest(0, 24).proportion_ci(method="wilson").high

    def ends(of, by):
        return tuple(study.versus(study, of, by=by).table.iloc[0][["low", "difference", "high"]])

    assert ends("won", "slot") == pytest.approx((-unseen, 0, unseen))
    assert ends("won", "bot") == pytest.approx((-unseen / 3, 0, unseen / 3))  # only one of the three can win
    turns = unseen * np.ptp(study.table.turns)
    assert ends("turns", None) == pytest.approx((-turns, 0, turns))
    assert ends(lambda table: 0 * table.turns, None) == (-math.inf, 0, math.inf)


def test_a_mean_leaves_out_the_numbers_that_the_turn_limit_cut_short():
    rules = cl.Rules(laps=1, tolls=[1, 1], race_on=True, turn_limit=24)
    study = cl.simulate("regatta", games=12, rules=rules, **SPRINTERS)
    table = study.table
    ended = table[~table.unfinished]
    assert (table.unfinished & table.finished).any()
    assert 1 < study.unfinished < 11
    for of, wanted in [
        ("game_turns", ended.game_turns),
        ("earned", ended.earned),
        (lambda t: t.game_turns / 3, ended.game_turns / 3),
        ("turns", table.turns[table.finished]),
        ("lap_1", table.lap_1),
        ("finished", table.finished),
    ]:
        assert study.means(of).table["mean"].item() == pytest.approx(wanted.mean())


def test_games_that_all_stop_at_one_turn_have_counts_but_no_length():
    study = cl.simulate("regatta", games=3, rules=cl.Rules(turn_limit=6), **SPRINTERS)
    assert study.means("earned").table["mean"].item() == pytest.approx(study.table.earned.mean())
    assert math.isnan(study.means("game_turns").table["mean"].item())


@pytest.mark.slow
def test_a_mean_says_what_became_of_games_that_were_cut_off():
    whole, cut = (cl.simulate("regatta", games=12, rules=cl.Rules(turn_limit=n), **SPRINTERS) for n in (1000, 75))
    assert whole.unfinished == 0
    assert 1 < cut.unfinished < 12
    note = f"{cut.unfinished} games cut off by the turn limit"
    verbs = {cut.means("turns"): "leaves out", cut.versus(whole, "turns"): "leaves out"}
    verbs |= {cut.win_rates(): "includes", whole.versus(cut): "includes"}
    for found, verb in verbs.items():
        for shown in (repr(found), found._repr_html_(), found.plot().layout.title.text):
            assert f"{verb} {note}" in shown
    assert note in cut.plot("waits").layout.title.text
    assert note in cut.plot("laps", sample=0).layout.title.text
    assert "cut off" not in repr(whole.means("turns"))
    assert "cut off" not in repr(cut.means("lap_2"))
