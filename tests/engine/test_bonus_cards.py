"""The house rule that gives later seats more cards."""

import pytest

import catan_lab as cl

FAIR = cl.Rules(bonus_cards=[0, 1, 3, 6])
BOARD = cl.Board.beginners()


def hand_after_settling(corner, count):
    game = cl.Game("base", board=BOARD, rules=cl.Rules(bonus_cards=[count, 0, 0, 0]))
    game.play(f"settle {corner}")
    return dict(game.player("red").hand)


def test_the_tiles_pay_in_the_order_of_the_corners_name_and_round_again():
    first, second, third = (BOARD.resources[tile] for tile in ("A1", "A2", "B2"))
    assert hand_after_settling("A1-A2-B2", 1) == {first: 1}
    assert hand_after_settling("A1-A2-B2", 5) == {first: 2, second: 2, third: 1}


def test_the_sea_is_passed_over():
    assert hand_after_settling("A1-S1-S2", 3) == {BOARD.resources["A1"]: 3}


def test_a_corner_that_produces_nothing_brings_nothing():
    board = next(board for board in map(cl.Board.random, range(200)) if board.desert == "A1")
    game = cl.Game("base", board=board, rules=cl.Rules(bonus_cards=[3, 0, 0, 0]))
    game.play("settle A1-S1-S2")
    assert game.player("red").hand_size == 0


@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
@pytest.mark.parametrize("players", [3, 4])
def test_each_seat_gets_its_cards_and_the_game_survives_a_file(variant, players, tmp_path):
    game = cl.play(variant, bots=["planner"] * players, rules=FAIR.replace(turn_limit=8), seed=1)
    first_turn = [move.kind for move in game.moves].index("roll")
    with_bonus, without = game.at(first_turn), cl.Game(variant, players=game.players, seed=1)
    for move in with_bonus.moves:
        without.play(move)
    more = [with_bonus.player(name).hand_size - without.player(name).hand_size for name in game.players]
    assert more == [0, 1, 3, 6][:players]
    game.save(tmp_path / "game.toml")
    assert str(game).startswith("format = 2")
    assert cl.load(tmp_path / "game.toml") == game


@pytest.mark.parametrize("typed", [3, [1, 2, 3], [0, 1, 2, -1], [0, 1, 2, 20], [0, 1, 2, "many"]])
def test_senseless_numbers_are_refused(typed):
    with pytest.raises(cl.CatanError, match="bonus_cards"):
        cl.Rules(bonus_cards=typed)
