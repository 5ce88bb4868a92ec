import csv
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.pictures import drawing_of

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.plotting import regatta
from catan_lab.study import estimates, trajectories

BOTS = ["planner", "sprinter", "sprinter", "random"]


@pytest.fixture(scope="module")
def regattas(board):
    return cl.simulate("regatta", games=16, bots=BOTS, seed=1, board=board)


@pytest.fixture(scope="module")
def rallies():
    return cl.simulate("rally", games=16, bots=BOTS, seed=1)


@pytest.mark.slow
def test_the_table_agrees_with_the_games_that_it_names(regattas, rallies):
    for study in (regattas, rallies):
        table = study.table
        assert list(zip(table.game, table.seat, strict=True)) == [(g, s) for g in range(16) for s in (1, 2, 3, 4)]
        assert table[table.bot == "planner"].seat.tolist() == [1, 2, 3, 4] * 4
        for number in (0, 7):
            game, rows = study.game(number), table[table.game == number]
            assert game == cl.play(study.variant, bots=rows.bot, seed=rows.seed.iloc[0], board=study.board)
            moves = game.move_table.query("turn > 0")
            for name, row in zip(game.players, rows.itertuples(), strict=True):
                own = moves[moves.player == name]
                assert (row.won, row.start) == (name == game.winner, game.player(name).start)
                assert row.turns == (own.kind == "roll").sum()
                assert row.builds == own.kind.isin(["road", "settle", "city", "buy"]).sum()
                assert row.discarded == sum(
                    sum(game.moves[n - 1].gives.values()) for n in own.index[own.kind == "discard"]
                )
    winners = regattas.table[regattas.table.won]
    assert (winners.lap_1 + winners.lap_2 == winners.turns).all()
    assert rallies.game(0).board != rallies.game(1).board


def test_unfinished_games_are_counted_and_shown():
    study = cl.simulate("regatta", games=12, bots=["sprinter"] * 3, seed=1, rules=cl.Rules(turn_limit=75))
    rates = study.win_rates().table
    assert 0 < study.unfinished < study.games == 12
    assert (rates.unfinished == study.unfinished).all()
    assert rates["mean"].sum() == pytest.approx(1 - study.unfinished / 12)
    assert study.means("lap_2").table.missing.item() == 36 - (12 - study.unfinished)


@pytest.mark.slow
def test_intervals_are_scipys_where_a_game_has_one_row(regattas):
    rows = regattas.table[regattas.table.seat == 2]
    wilson = stats.binomtest(int(rows.won.sum()), 16).proportion_ci(method="wilson")
    assert tuple(regattas.win_rates("seat").table.loc[2, ["low", "high"]]) == pytest.approx(tuple(wilson))
    student = stats.ttest_1samp(rows.earned, 0).confidence_interval(0.9)
    found = regattas.means("earned", by="seat", confidence=0.9).table
    assert tuple(found.loc[2, ["low", "high"]]) == pytest.approx(tuple(student))


@pytest.mark.slow
def test_a_paired_interval_is_scipys_and_the_dice_are_the_same(regattas, board):
    other = cl.simulate("regatta", games=16, bots=BOTS, seed=1, board=board, rules=cl.Rules(hand_limit=9))
    first, second = (study.table.query("slot == 1").turns for study in (regattas, other))
    found = regattas.versus(other, "turns").table.loc[1, ["low", "high"]]
    assert tuple(found) == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))
    rolls = [study.game(3).move_table.query("kind == 'roll'").roll.tolist()[:30] for study in (regattas, other)]
    assert rolls[0] == rolls[1]
    with pytest.raises(cl.CatanError, match="one seed"):
        regattas.versus(cl.simulate("regatta", games=1, board=board))


def synthetic(rng, games=150):
    """Seat 1 wins 40%. All turns of a game share most of their noise, and the mean is 20."""
    seat, game = np.tile([1, 2, 3, 4], games), np.repeat(np.arange(games), 4)
    won = rng.choice([1, 2, 3, 4], games, p=[0.4, 0.2, 0.2, 0.2])[game] == seat
    turns = 20 + rng.normal(0, 5, games)[game] + rng.normal(0, 1, 4 * games)
    columns = {"game": game, "rival": seat > 1, "won": won, "turns": turns, "buoy": rng.integers(2, size=4 * games)}
    return pd.DataFrame(columns | {"unfinished": False})


def coverage(ask, truth, trials=1200):
    rng = np.random.default_rng(1)
    rows = [ask(synthetic(rng), rng)[0].iloc[-1] for _ in range(trials)]
    return np.mean([row.low <= truth <= row.high for row in rows])


def paired(table, rng):
    other = table.assign(turns=table.turns - 0.3 + rng.normal(0, 1, len(table) // 4)[table.game])
    return estimates.differences(table, other, "turns", "buoy", 0.95)


COVERED = {
    "three seats' wins": (lambda table, _: estimates.means(table, "won", "rival", 0.95), 0.2),
    "wins in groups of changing size": (lambda table, _: estimates.means(table, "won", "buoy", 0.95), 0.25),
    "correlated turns": (lambda table, _: estimates.means(table, "turns", "buoy", 0.95), 20),
    "a correlated share": (lambda table, _: estimates.means(table, lambda t: t.turns > 20, None, 0.95), 0.5),
    "a paired difference": (paired, 0.3),
}


@pytest.mark.long
@pytest.mark.parametrize("case", COVERED)
def test_intervals_cover_the_truth_95_times_in_100(case):
    assert 0.93 <= coverage(*COVERED[case]) <= 0.97


@pytest.mark.slow
def test_a_study_runs_until_its_interval_is_narrow_enough():
    asked = {"bots": ["sprinter"] * 3, "seed": 1, "rules": cl.Rules(laps=1, tolls=[1, 1]), "of": "turns", "by": None}
    wide, narrow = (cl.simulate("regatta", width=width, **asked) for width in (5, 0.6))
    found = narrow.means("turns").table
    assert wide.games == 96 < narrow.games < 1000
    assert 0.5 < (found.high - found.low).item() <= 0.6
    with pytest.warns(UserWarning, match="still .* wide"):
        assert cl.simulate("regatta", width=0.01, games=5, **asked).games == 5


@pytest.mark.slow
def test_the_pictures_count_what_the_games_did(rallies, regattas):
    cars = trajectories.Cars(rallies, winners=True)
    assert cars.count == 16 - rallies.unfinished
    assert sum(crowd.share for (_, there), crowd in cars.steps_by(np.inf).items() if there[0] == "E") == pytest.approx(
        1
    )
    waits, first = regatta.mean_waits(regattas), regattas.table.query("tolls == 18")
    assert sorted(waits.index) == sorted(regattas.board.harbours)
    assert 18 * waits["mean"].min() < first.turns.mean() < 18 * waits["mean"].max()
    laps = regattas.plot("laps", sample=1)
    assert sum(laps.data[0].y) == pytest.approx(regattas.table.lap_1.notna().mean(), abs=0.02)
    assert sum(laps.data[1].y) == pytest.approx(1, abs=0.011)
    plots = [rallies.plot(what) for what in ("wins", "progress", "traffic")] + [regattas.plot("waits"), laps]
    assert all(ElementTree.fromstring(drawing_of(plot)).findall(".//{*}path") for plot in plots)


def test_a_bots_name_stays_text(tmp_path):
    def odd(view):
        return "end" if "end" in view.kinds else view.legal_moves()[0]

    odd.name = "=<b>x</b>"
    study = cl.simulate("regatta", games=2, bots=[odd, "sprinter", "sprinter"], seed=1)
    study.save_csv(tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["bot"], rows[0]["game"]) == (6, "'=<b>x</b>", "0")
    assert "<b>x" not in study._repr_html_() + study.plot().to_json().replace("\\u003c", "<")


@pytest.mark.slow
def test_the_command_line_gives_the_same_study(rallies, tmp_path, capsys):
    arguments = ["--games", "16", "--seed", "1", "--bots", *BOTS, "--json", "--csv", str(tmp_path / "a.csv")]
    assert main(["simulate", "rally", *arguments]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [row["high"] for row in printed["wins"]] == pytest.approx(rallies.win_rates().table.high.tolist())
    assert pd.read_csv(tmp_path / "a.csv").earned.tolist() == rallies.table.earned.tolist()


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"games": 0}, "games must be"),
        ({"games": 10**12}, "10,000,000"),
        ({"bots": ["planer"] * 4}, "did you mean planner"),
        ({"bots": "planner"}, "3 or 4 seats"),
        ({"workers": 0}, "workers"),
        ({"width": 0.1, "by": "sat"}, "did you mean seat"),
        ({"width": 0.1, "of": "bot"}, "does not hold numbers"),
    ],
)
def test_a_bad_study_is_refused_before_it_runs(asked, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.simulate("rally", **asked)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("what", "option", "remedy"), [("laps", "samples", "did you mean sample"), ("waits", "by", "takes none")]
)
def test_a_plot_names_an_option_that_it_does_not_have(regattas, what, option, remedy):
    with pytest.raises(cl.CatanError, match=f"no option '{option}'.*{remedy}"):
        regattas.plot(what, **{option: 1})
