"""A folder of an older format opens whole, and never gets games from bots that play otherwise."""

import shutil
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import catan_lab as cl

RELEASES = Path(__file__).parents[1] / "releases"
BOTS = ["planner", "sprinter", "builder"]


def copy_of(release, variant, tmp_path):
    return shutil.copytree(RELEASES / release / "studies" / variant, tmp_path / "study")


def simulate_like(study, games, folder=None, bots=BOTS):
    return cl.simulate(study.variant, games=games, bots=bots, seed=study.seed, board=study.board, folder=folder)


@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
def test_format_1_is_read_and_refuses_more_games(variant, tmp_path):
    folder = copy_of("0.1.0", variant, tmp_path)
    stored = cl.load_study(folder)
    with pytest.raises(cl.CatanError, match=r"format 1.*use another folder"):
        simulate_like(stored, stored.games + 1, folder)
    assert_frame_equal(simulate_like(stored, stored.games, folder).table, stored.table)


def test_format_2_goes_on_where_the_bots_play_alike(tmp_path):
    folder = copy_of("0.2.0", "regatta", tmp_path)
    stored = cl.load_study(folder)
    simulate_like(stored, stored.games + 2, folder)
    assert_frame_equal(cl.load_study(folder).table, simulate_like(stored, stored.games + 2).table)


def test_format_2_is_refused_if_only_its_last_game_differs(tmp_path):
    folder = copy_of("0.2.0", "regatta", tmp_path)
    stored = simulate_like(cl.load_study(folder), 26, folder)
    games_begun = []

    class Changed:
        name = "planner"

        def __init__(self):
            games_begun.append(self)
            real = cl.bot("random" if len(games_begun) == stored.games else "planner")
            self.choose, self.accept = real.choose, real.accept

    with pytest.raises(cl.CatanError, match=r"do not play as.*another folder"):
        simulate_like(stored, 27, folder, [Changed, *BOTS[1:]])
    assert cl.load_study(folder).games == 26


def test_a_comparison_across_formats_has_a_caveat():
    old = cl.load_study(RELEASES / "0.1.0/studies/regatta")
    assert any("play differently" in caveat for caveat in simulate_like(old, old.games).versus(old).caveats)
    assert not any("play differently" in caveat for caveat in old.versus(old).caveats)
