import json

import pytest

import catan_lab as cl
from catan_lab.cli import main

PIECES = ["--settlements", "A1-A2-B2", "C1-C2-D1", "--roads", "A2-B2,C2-D1"]


@pytest.fixture
def file(board, tmp_path):
    (tmp_path / "board.txt").write_text(str(board))
    return str(tmp_path / "board.txt")


def test_notebooks_are_copied_but_never_over_an_edited_one(tmp_path, capsys):
    tour, command = tmp_path / "new" / "00_tour.ipynb", ["--dir", str(tmp_path / "new"), "--copy-only"]
    assert main(command) == 0
    assert json.loads(tour.read_bytes())["cells"]
    tour.write_text("mine")
    assert main(command) == 0
    assert tour.read_text() == "mine"
    assert "kept your" in capsys.readouterr().out
    assert main(["--dir", str(tour), "--copy-only"]) == 1


def test_route(file, capsys):
    assert main(["route", file, *PIECES, "--start", "s2", "--json"]) == 0
    (answer,) = json.loads(capsys.readouterr().out)["starts"]
    assert (answer["cheapest"]["cards"], answer["cheapest"]["mean"]) == (12, pytest.approx(20.46, abs=0.01))
    assert answer["quickest"]["mean"] < 14.87


def test_laps(file, me, capsys):
    options = ["--start", "S4", "--rule", "tolls=1,2", "--rule", "hand-limit=5", "--hand", "2 sheep", "--players", "3"]
    assert main(["laps", file, *PIECES, *options]) == 0
    racer = me.replace(rules=cl.Rules(tolls=(1, 2), hand_limit=5), hand={"wool": 2}, players=3)
    assert f"mean {cl.regatta_time(racer, 'S4').mean():.2f} own turns" in capsys.readouterr().out


def test_an_infinite_mean_is_null_in_json(file, capsys):
    assert main(["laps", file, "--json"]) == 0
    assert [start["mean"] for start in json.loads(capsys.readouterr().out)["starts"]] == [None] * 9


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--start", "S1"], "harbour"), (["--hand", "-1 ore"], "1 or more"), (["--rule", "laps"], "NAME=VALUE")],
)
def test_bad_input_prints_its_cause(file, options, cause, capsys):
    assert main(["laps", file, *options]) == 1
    assert cause in capsys.readouterr().err
