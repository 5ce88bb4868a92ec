"""`led_halfway`, `lead_changes` and `margin`, against the games themselves and against made-up races."""

import math
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from support.studies import with_column

import catan_lab as cl

RELEASED = Path(__file__).parents[1] / "releases" / "0.1.0" / "studies"
SPRINTERS = ["sprinter"] * 3
SHORT = cl.Rules(laps=1, tolls=[1, 1])


def told_by(game):
    """The leader at half way, the changes of lead and the margin, by following the game turn by turn."""
    progress = game.turn_table.set_index(["turn", "player"]).progress
    percent = dict.fromkeys(game.players, 0)
    rounds = []
    for roll in game.move_table.query("kind == 'roll'").itertuples():
        percent[roll.player] = int(100 * progress[roll.turn, roll.player])
        if roll.player == game.players[0]:
            rounds.append({})
        rounds[-1].update(percent)

    leaders = []
    for standings in rounds:
        in_front = [name for name in standings if standings[name] == max(standings.values())]
        leaders.append(in_front[0] if len(in_front) == 1 else None)
    halfway = leaders[len(rounds) // 2 - 1]
    margin = math.nan
    if game.winner:
        leaders[-1] = game.winner
        margin = 1 - max(percent[name] for name in percent if name != game.winner) / 100
    changes = sum(before != after for before, after in pairwise(filter(None, leaders)))
    return halfway, changes, margin


def check_against_its_games(study):
    for number, rows in study.table.groupby("game"):
        game = study.game(number)
        halfway, changes, margin = told_by(game)
        assert rows.led_halfway.tolist() == [name == halfway for name in game.players]
        assert set(rows.lead_changes) == {changes}
        assert rows.margin.tolist() == pytest.approx([margin] * len(rows), nan_ok=True)


@pytest.mark.parametrize(
    ("variant", "rules"), [("rally", cl.Rules()), ("regatta", SHORT), ("regatta", cl.Rules(turn_limit=20))]
)
def test_the_columns_are_what_the_replayed_games_tell(variant, rules):
    study = cl.simulate(variant, games=6, bots=SPRINTERS, seed=1, rules=rules)
    check_against_its_games(study)
    assert study.table.led_halfway.any()
    assert study.table.lead_changes.any()


@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
def test_a_released_folder_gains_the_columns(variant):
    check_against_its_games(cl.load_study(RELEASED / variant))


def test_a_released_folder_resumes_unchanged(tmp_path):
    folder = shutil.copytree(RELEASED / "regatta", tmp_path / "regatta")
    stored = {path: path.read_bytes() for path in folder.rglob("*.parquet")}
    resumed = cl.simulate("regatta", games=3, bots=["planner", "sprinter", "builder"], folder=folder)
    assert resumed.table.equals(cl.load_study(RELEASED / "regatta").table)
    assert {path: path.read_bytes() for path in folder.rglob("*.parquet")} == stored


def test_racing_on_after_the_win_changes_none_of_them():
    columns = ["won", "led_halfway", "lead_changes", "margin"]
    stopped, raced_on = (
        cl.simulate("regatta", games=5, bots=SPRINTERS, seed=1, rules=SHORT.replace(race_on=race_on)).table
        for race_on in (False, True)
    )
    assert raced_on.finished.all()
    assert raced_on[columns].equals(stopped[columns])


@pytest.mark.parametrize(
    ("tracks", "led_halfway", "changes", "margin"),
    [
        ([[9, 9, 9, 9], [20, 40, 60, 100], [0, 0, 30]], [False, True, False], 0, 0.7),
        ([[30, 40, 50, 95], [20, 40, 45, 100], [0, 0, 0]], [False, False, False], 1, 0.05),  # a tie changes nothing
        ([[30, 30, 30, 30], [0, 0, 0, 100], [0, 50, 20]], [False, False, True], 3, 0.7),
    ],
)
def test_made_up_races_that_the_second_seat_wins_in_four_turns(tracks, led_halfway, changes, margin):
    study = cl.simulate("regatta", games=1, bots=SPRINTERS, seed=1, rules=SHORT)
    for name, values in {"track": tracks, "won": [False, True, False], "turns": [4, 4, 3]}.items():
        study = with_column(study, name, values)
    table = study.table
    assert (table.led_halfway.tolist(), table.lead_changes[0], table.margin[0]) == (led_halfway, changes, margin)
