"""A study's report: its numbers against pandas and SciPy, its verdicts, and its page."""

import base64
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from support.browser import chromium
from support.studies import repeated, with_column

import catan_lab as cl

SPRINTERS = ["sprinter"] * 3
SHORT = cl.Rules(laps=1, tolls=[1, 1])


@pytest.fixture(scope="module")
def study():
    return cl.simulate("regatta", games=20, bots=SPRINTERS, seed=1, rules=SHORT)


@pytest.fixture(scope="module")
def report(study):
    return study.report(confidence=0.9)


@pytest.mark.parametrize(
    ("question", "column", "digits"),
    [("length", "game_turns", ".2f"), ("lead_changes", "lead_changes", ".2f"), ("margin", "margin", ".1%")],
)
def test_a_mean_has_scipys_interval_in_its_sentence_and_its_chart(study, report, question, column, digits):
    values = study.table.groupby("game")[column].first()
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert report.table.loc[question].iloc[0].tolist() == pytest.approx([values.mean(), low, high, 20])
    assert f"{values.mean():{digits}}" in report.answers[question]
    assert f"(90% interval {low:{digits}} to {high:{digits}})" in report.answers[question]

    *bars, mean, interval = report.plot(question).data
    centres, heights = (np.concatenate([trace[axis] for trace in bars]) for axis in "xy")
    assert [mean.x[0], min(interval.x), max(interval.x)] == pytest.approx([values.mean(), low, high], abs=1e-4)
    nearest_bars = np.abs(np.subtract.outer(values.to_numpy(), centres)).argmin(axis=1)
    assert heights == pytest.approx(np.bincount(nearest_bars) / 20)


def test_a_games_length_is_that_of_the_games_that_ended(study):
    lengths = study.table.groupby("game").game_turns.first()
    limit = int(lengths.quantile(0.7))
    ended = lengths[lengths <= limit]
    report = cl.simulate("regatta", games=20, bots=SPRINTERS, seed=1, rules=SHORT.replace(turn_limit=limit)).report()
    assert report.table.loc["length"].iloc[0][["mean", "games"]].tolist() == pytest.approx([ended.mean(), len(ended)])
    assert f"A game that ends lasts {ended.mean():.2f} turns" in report.answers["length"]
    assert f"longest {ended.max()}. Of 20 games, {20 - len(ended)} did not end" in report.answers["length"]
    assert f"of {len(ended)} games that ended" in report.answers["lead_changes"]


def test_one_long_game_gets_a_bar_of_its_own_and_does_not_squeeze_the_rest(study):
    lengths = np.repeat([*range(20, 39), 1000], 3)
    usual, stalled, *_ = with_column(study, "game_turns", lengths).report().plot("length").data
    assert np.count_nonzero(usual.y) == 10
    assert (stalled.name, stalled.y) == ("40 or more", (1 / 20,))


def test_the_leader_at_half_way_has_wilsons_interval(study, report):
    leaders = study.table[study.table.led_halfway]
    low, high = stats.binomtest(int(leaders.won.sum()), len(leaders)).proportion_ci(0.9, method="wilson")
    assert f"{leaders.won.mean():.1%} (90% interval {low:.1%} to {high:.1%})" in report.answers["halfway"]
    assert report.table.games["halfway", "the leader"] == len(leaders)


def test_it_names_the_games_with_the_smallest_and_the_largest_margin(study, report):
    margins = study.table.groupby("game").margin.first()
    assert margins[report.closest] == margins.min() < margins.max() == margins[report.most_lopsided]
    for question in ("closest", "most_lopsided"):
        number = getattr(report, question)
        game = study.game(number)
        assert f"In game {number}, {game.winner} " in report.answers[question]
        assert f"study.game({number})" in report._repr_html_()
        tolls_drawn = [round(9 * line.y[-1]) for line in report.plot(question).data]
        assert tolls_drawn == [game.player(name).tolls for name in game.players]


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [
        ([34, 33, 33], "No seat is further from the fair share of 33.3% than luck can explain in 100 games. That"),
        ([43, 29, 28], "in 100 games. An interval does miss that share, but among 3 of them, luck alone can do that."),
        ([50, 25, 25], "seat 1 wins more, beyond"),
        ([10, 80, 10], "seat 2 wins more, and seat 1 and seat 3 win less, beyond"),
    ],
)
def test_the_verdict_on_seats_allows_for_luck(study, wins, verdict):
    won = np.repeat(np.eye(3, dtype=bool), wins, axis=0).ravel()
    assert verdict in with_column(repeated(study, 5), "won", won).report().answers["seat"]


@pytest.mark.parametrize("wins", [[3, 0, 0], [4, 0, 0], [5, 0, 0], [5, 1, 0], [6, 1, 0], [7, 1, 1], [0, 6, 6]])
def test_the_verdict_on_a_few_won_games_is_scipys_binomial_test(study, wins):
    won = np.repeat(np.eye(4, 3, dtype=bool), [*wins, 20 - sum(wins)], axis=0).ravel()
    tests = [stats.binomtest(seat, sum(wins), 1 / 3, side) for seat in wins for side in ("less", "greater")]
    answer = with_column(study, "won", won).report().answers["seat"]
    assert ("beyond what luck" in answer) == (min(test.pvalue for test in tests) < 0.05 / len(tests))


def test_the_leader_at_half_way_is_judged_by_the_games_that_were_won(study):
    won = study.table[study.table.game < 5]
    leaders = won[won.led_halfway]
    answer = with_column(study, "won", study.table.won & (study.table.game < 5)).report().answers["halfway"]
    assert f"wins {leaders.won.mean():.1%} " in answer
    assert "leaves out 15 games that nobody won" in answer
    assert with_column(study, "won", np.zeros(60, bool)).report().answers["halfway"].startswith("No game had")


@pytest.mark.parametrize("variant", ["rally", "base"])
def test_one_game_that_nobody_won_claims_nothing(variant):
    report = cl.simulate(variant, games=1, bots=SPRINTERS, seed=1, rules=cl.Rules(turn_limit=1)).report()
    assert (report.closest, report.most_lopsided) == (None, None)
    assert ("start" in report.answers) == (variant == "rally")
    assert "Nobody won" in report.answers["seat"]
    assert report.answers["length"] == "No game ended within the limit of 1 turn."
    assert "The turn limit cut off 1 game" in report._repr_html_()
    assert not re.search(r"\b(nan|inf)\b", repr(report))
    with pytest.raises(cl.ReadError, match="a chart of this report must be one of seat"):
        report.plot("margin")


def test_a_bots_name_stays_text():
    def odd(view):
        return "end" if "end" in view.kinds else view.legal_moves()[0]

    odd.name = "<b>x</b> 太郎"
    page = cl.simulate("regatta", games=2, bots=[odd, *SPRINTERS], seed=1, rules=SHORT).report()._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt; 太郎" in page
    assert "<b>x" not in page
    charts = [ElementTree.fromstring(base64.b64decode(data)) for data in re.findall(r'base64,([^"]+)', page)]
    assert odd.name in [text for chart in charts for text in chart.itertext()]


def test_a_copy_tells_the_same(report):
    assert pickle.loads(pickle.dumps(report))._repr_html_() == report._repr_html_()


def test_bad_input_is_named_and_leaves_no_file(study, report, tmp_path):
    with pytest.raises(cl.ReadError, match="confidence lies between 0 and 1"):
        study.report(confidence=95)
    with pytest.raises(cl.CatanError, match="missing"):
        report.save_html(tmp_path / "missing" / "report.html")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_saved_page_fits_a_phone_and_follows_the_theme(report, tmp_path):
    report.save_html(tmp_path / "report.html")
    inks = set()
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 0).length") == 8
        assert all(answer in page.inner_text("body") for answer in report.answers.values())
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            inks.add(page.evaluate("getComputedStyle(document.querySelector('p')).color"))
    assert inks == {"rgb(0, 0, 0)", "rgb(255, 255, 255)"}
