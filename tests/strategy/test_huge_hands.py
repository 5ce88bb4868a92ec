"""Hints for hands that are too large to solve for."""

import pytest

import catan_lab as cl
from catan_lab.strategy.values import ValueTable


def game_with(variant, hand, **place):
    red = {"hand": hand, "settlements": ["A1-A2-B2", "C1-C2-D1"], "roads": ["A2-B2", "C2-D1"], **place}
    (key,) = place
    position = {
        "rolled": True,
        "players": {"red": red, "blue": {key: "S3" if key == "at" else "S2"}, "white": {key: "S4"}},
    }
    return cl.Game(variant, board=cl.Board.beginners(), players=["red", "blue", "white"], seed=1, position=position)


def test_a_drive_that_finishes_now_is_the_first_of_equal_hints():
    assert str(cl.hints(game_with("rally", "12 wood 8 grain", at="D2")).moves[0]) == "red drive E2"


@pytest.mark.parametrize(("variant", "place"), [("rally", {"at": "C2"}), ("regatta", {"start": "S2"})])
def test_the_hints_for_a_hand_beyond_the_solver_win_in_this_turn(variant, place):
    game = game_with(variant, "19 wood 19 brick 19 wool 19 grain", **place)
    hints = cl.hints(game)
    assert hints.table.turns.iloc[0] == 1
    assert hints.moves[0] in game.legal_moves()


def test_a_huge_hand_in_the_desert_is_as_good_as_its_tries():
    turns = cl.hints(game_with("rally", "19 wood 19 brick 19 wool 19 grain", at="C3")).table.turns.iloc[0]
    assert 1 < turns < 2


@pytest.mark.long
def test_a_rich_hand_at_sea_foresees_its_second_build_from_few_tables(monkeypatch):
    made, make = [], ValueTable.__init__
    monkeypatch.setattr(ValueTable, "__init__", lambda one, *args, **more: made.append(one) or make(one, *args, **more))
    monkeypatch.setattr("catan_lab.strategy.hints.card_moves", lambda _: [])  # their play-outs take longest
    game = game_with("rally", "6 wood 6 brick 1 wool 1 grain 1 ore", at="S1")
    before = cl.hints(game)
    solved = [table for table in made if "_values" in vars(table)]
    assert sum(table.work for table in solved) < 30e6  # solving in full after every build takes 75e6
    for road in ("A1-B2", "D1-D2"):
        game.play(f"road {road}")
    assert before.table.turns[1] == pytest.approx(cl.hints(game).table.turns[1], abs=0.15)


@pytest.mark.long
def test_a_ship_with_a_huge_hand_foresees_all_its_builds():
    game = game_with("regatta", "4 wood 4 brick 4 wool 4 grain 4 ore", start="S2")
    before = cl.hints(game).table.turns[1]
    for move in ("road A2-B3", "road D1-D2", "settle A2-A3-B3", "settle D1-D2-E1", "city C1-C2-D1"):
        game.play(move)
    assert before == pytest.approx(cl.hints(game).table.turns[1], abs=0.15)
