"""Wrong types, paths and numbers past a limit."""

import errno
from pathlib import Path

import numpy as np
import pytest

import catan_lab as cl


@pytest.fixture(scope="module")
def game():
    return cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=cl.Rules(turn_limit=3)).at(20)


@pytest.mark.parametrize(
    "ask",
    [
        lambda me, game: cl.Rules(laps=101),
        lambda me, game: cl.Rules(turn_limit=10**7),
        lambda me, game: cl.Rules(desert_tries=10**7),
        lambda me, game: cl.regatta_time(me, "S2", laps=101),
        lambda me, game: cl.cheapest_routes(me, "S2", 10_001),
        lambda me, game: me.replace(players=5),
        lambda me, game: cl.play("base", bots=["random"] * 5),
        lambda me, game: cl.best_plan(me, "rally", "S2", budget=10**400),
        lambda me, game: cl.hints(game, by_turn=1000),
        lambda me, game: cl.full_table_time(game, "red", games=100_001),
        lambda me, game: cl.win_chances(game, games=100_001),
        lambda me, game: cl.weigh(game, games=100_001),
    ],
)
def test_a_number_past_a_limit_is_caught_as_either_error(me, game, ask):
    with pytest.raises(cl.LimitError) as caught:
        ask(me, game)
    assert isinstance(caught.value, cl.ReadError)


@pytest.mark.parametrize("laps", [0, "101", 2.5, True])
def test_a_senseless_number_is_past_no_limit(laps):
    with pytest.raises(cl.ReadError) as caught:
        cl.Rules(laps=laps)
    assert not isinstance(caught.value, cl.LimitError)


@pytest.mark.parametrize("path", [None, 3, 2.5, b"a.txt", ["a.txt"], "a\0.txt", cl.Board.beginners()], ids=type)
def test_what_is_no_path_is_refused(game, path):
    for use in (cl.load, cl.Board.load, game.save, game.save_html):
        with pytest.raises(cl.ReadError, match="path"):
            use(path)


def test_a_folder_without_permission_is_named(game, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)  # real permissions would not stop root
    for use in (cl.load, cl.Board.load, game.save):
        with pytest.raises(cl.CatanError, match=r"a\.txt: Permission denied"):
            use(tmp_path / "a.txt")


def test_an_array_of_no_dimensions_is_no_list(me):
    with pytest.raises(cl.ReadError, match="roads must be a list"):
        me.replace(roads=np.array(3))


def test_an_array_is_no_name():
    names = np.array(["roll", "end"])
    with pytest.raises(cl.ReadError, match="must be one of prediction, "):
        cl.Lesson(1).ask(names)
    with pytest.raises(cl.GameError, match="kind must be one of"):
        cl.play("base", bots=[lambda view: view.legal_moves(names)] * 3)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cl.simulate("rally", games=10**9),
        lambda: cl.simulate("rally", workers=10**4),
        lambda: cl.Game("rally", seed=2**63),
        lambda: cl.Game("rally", players=list("abcde")),
    ],
)
def test_the_limits_of_games_and_studies_are_caught_as_either_error(call):
    with pytest.raises(cl.LimitError) as caught:
        call()
    assert isinstance(caught.value, cl.ReadError)
