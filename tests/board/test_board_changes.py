"""`board.replace`, checked against the same change typed into the board's text."""

import pickle

import numpy as np
import pytest

import catan_lab as cl


def retyped(board, edits):
    text = str(board)
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    return cl.Board.parse(text, custom=True)


@pytest.mark.parametrize(
    ("changes", "edits"),
    [
        ({}, {}),
        ({"chips": {}, "resources": {"C3": "desert"}}, {}),
        ({"chips": {"B2": 8}}, {"brick 6": "brick 8"}),
        ({"chips": {" b2": "１２", "a1": np.int64(3)}}, {"brick 6": "brick 12", "ore 10": "ore 3"}),
        ({"chips": {"B2": 8.0, "C3": None}}, {"brick 6": "brick 8"}),
        ({"resources": {"B2": "Sheep "}}, {"brick 6": "wool 6"}),
        ({"resources": {"B2": "ore"}, "chips": {"B2": 2}}, {"brick 6": "ore 2"}),
        ({"harbours": {"s17": "?", "S1": "2:1 Stone"}}, {"brick, wood": "brick, 3:1", ": 3:1": ": ore"}),
        ({"harbours": {"S17": "any 3:1"}}, {"brick, wood": "brick, 3:1"}),
        ({"resources": {"B2": "desert"}}, {"desert": "brick 6", "12, brick 6": "12, desert"}),
        ({"resources": {"B2": "desert", "C3": "ore"}}, {"desert": "ore 6", "brick 6": "desert"}),
        ({"resources": {"B2": "desert"}, "chips": {"C3": 2, "B2": 0}}, {"desert": "brick 2", "brick 6": "desert"}),
    ],
)
def test_a_change_is_the_same_as_retyping_the_board(board, changes, edits):
    changed = board.replace(**changes)
    assert changed == retyped(board, edits) == pickle.loads(pickle.dumps(changed))
    assert board == cl.Board.beginners()


def test_the_desert_moves_anywhere_and_back_and_leaves_the_mix_boxed(board):
    for tile in board.resources:
        moved = board.replace(resources={tile: "desert"})
        assert cl.Board.parse(str(moved)).desert == moved.desert == tile
        assert moved.replace(resources={board.desert: "desert"}) == board


def test_harbours_on_the_even_tiles_stay_there(board):
    turned = retyped(board, {"harbours": "harbours from S2"})
    assert turned.replace(harbours={"S2": "ore"}) == retyped(turned, {": 3:1": ": ore"})
    with pytest.raises(cl.RuleError, match=r"S1 has no harbour.*S2, S4"):
        turned.replace(harbours={"S1": "ore"})


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"chips": [("B2", 8)]}, cl.ReadError, "chips must be a dict by tile, such as"),
        ({"chips": {"F1": 8}}, cl.ReadError, "in chips, 'F1' is not a tile: land is"),
        ({"chips": {8: "B2"}}, cl.ReadError, "8 is not a tile"),
        ({"chips": {"B2": 8, "b2": 9}}, cl.ReadError, "B2 twice; keep one"),
        *[({"chips": {"B2": bad}}, cl.ReadError, "B2: .*2 to 12") for bad in (13, 6.5, False, "x", [8], np.ones(2))],
        *[({"chips": {"B2": bad}}, cl.RuleError, "B2 yields brick.*other than 7") for bad in (7, 0, None)],
        ({"chips": {"C3": 8}}, cl.RuleError, "C3 would be the desert.*leave it out"),
        ({"chips": {"B2": 8}, "resources": {"B2": "desert"}}, cl.RuleError, "B2 would be the desert"),
        ({"chips": {"S1": 8}}, cl.RuleError, "S1 is sea.*A1 to E3"),
        ({"resources": {"S1": "ore"}}, cl.RuleError, "S1 is sea.*harbours="),
        ({"resources": {"B2": "wod"}}, cl.ReadError, "B2: 'wod' .*did you mean wood"),
        *[({"resources": {"B2": bad}}, cl.ReadError, "B2: .*use wood") for bad in ("3:1", None, 8)],
        ({"resources": {"C3": "ore"}}, cl.RuleError, "C3 is the desert.*set another tile"),
        ({"resources": {"A1": "desert", "C3": "desert"}}, cl.RuleError, "A1 and C3 .*keep one"),
        *[({"harbours": {tile: "ore"}}, cl.RuleError, f"{tile} has no harbour.*S1, S3") for tile in ("S2", "B2")],
        *[
            ({"harbours": {"S1": bad}}, cl.ReadError, 'S1: .*use "3:1"')
            for bad in ("desert", "2:1", "2:1 any", "3:1 ore", "ore wood", "", None)
        ],
    ],
)
def test_a_bad_change_names_its_tile_and_the_remedy(board, changes, error, message):
    with pytest.raises(error, match=message):
        board.replace(**changes)


@pytest.mark.slow
def test_a_custom_mix_is_saved_and_loaded_with_games_and_studies(board, tmp_path):
    custom = board.replace(chips={"B2": 8}, resources={"A1": "desert", "C3": "wool"}, harbours={"S1": "ore"})
    game = cl.play("rally", board=custom, seed=1)
    game.save(tmp_path / "game.toml")
    loaded = cl.load(tmp_path / "game.toml")
    assert (loaded.board, loaded.winner) == (custom, game.winner)

    cl.simulate("rally", games=1, board=custom, seed=1, folder=tmp_path / "study")
    cl.simulate("rally", games=2, board=custom, seed=1, folder=tmp_path / "study")
    study = cl.load_study(tmp_path / "study")
    assert (study.games, study.game(1).board) == (2, custom)
