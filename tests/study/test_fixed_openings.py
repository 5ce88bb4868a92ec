"""A folder from release 0.1.0 goes on with that release's openings."""

import json
import shutil
from pathlib import Path

import pytest

import catan_lab as cl

RELEASED = Path(__file__).parents[1] / "releases/0.1.0/studies"
BOTS = ["planner", "sprinter", "builder"]


class OwnPlanner:
    name = "planner"

    def __init__(self):
        planner = cl.bot("planner")
        self.choose, self.accept = planner.choose, planner.accept


def simulate(variant, games, folder, bots=BOTS):
    """As the release's folders were made."""
    board = cl.load_study(RELEASED / variant).board
    return cl.simulate(variant, games=games, bots=bots, seed=8, board=board, folder=folder)


def moves(study):
    return [study.game(number).moves for number in range(study.games)]


def format_of(folder):
    return json.loads((folder / "study.json").read_text())["format"]


@pytest.mark.parametrize("planner", ["planner", OwnPlanner])
@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
def test_lost_games_come_out_as_the_release_played_them(variant, planner, tmp_path):
    shutil.copy(RELEASED / variant / "study.json", tmp_path)
    study = simulate(variant, 3, tmp_path, [planner, *BOTS[1:]])
    assert moves(study) == moves(cl.load_study(RELEASED / variant))


def test_a_released_folder_gets_more_games_and_keeps_its_format(tmp_path):
    folder = shutil.copytree(RELEASED / "rally", tmp_path / "old")
    study = simulate("rally", 9, folder)
    assert moves(cl.load_study(folder)) == moves(study)
    assert (study.games, study.version, format_of(folder)) == (9, "0.1.0", 1)
    assert study.openings == 3  # one for each order of the bots
    assert "only 3 different openings" in study.win_rates().caveats[0]


def test_a_new_folder_has_varied_openings_and_a_comparison_says_so(tmp_path):
    old, new = cl.load_study(RELEASED / "regatta"), simulate("regatta", 3, tmp_path)
    assert format_of(tmp_path) == 2
    assert moves(new) != moves(old)
    assert any("open differently" in caveat for caveat in new.versus(old).caveats)
    assert not any("open differently" in caveat for caveat in old.versus(old).caveats)
