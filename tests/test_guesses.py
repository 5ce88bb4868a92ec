import re

import pytest
from test_engine import midgame

import catan_lab as cl
from catan_lab.game.loading import read


def unseen(game):
    """Its file as red would have typed it."""
    text = re.sub(r"(?m)^(?!red)(\w+ buy) \w+", r"\1 ?", str(game))
    return re.sub(r"(?m)^(?!red)(\w+ robber \w+ steals) \w+ (from (?!red))", r"\1 ? \2", text)


@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
@pytest.mark.parametrize("seed", range(4))
def test_a_game_typed_from_one_seat_is_filled_in(variant, seed):
    game = cl.play(variant, seed=seed)
    text = unseen(game)
    guessed = read(text)
    assert (len(guessed.moves), len(guessed.guesses)) == (len(game.moves), text.count("?"))
    assert guessed.player("red").hand == game.player("red").hand or variant == "base"
    assert read(str(guessed)) == guessed
    assert read(str(guessed).replace("?", "")).bank == guessed.bank


def test_a_later_move_changes_a_guess_and_an_impossible_one_changes_nothing():
    blue = {"settlements": ["A1-A2-B2"], "hand": "3 wool 1 brick"}
    game = midgame(red={"settlements": ["C1-C2-D1"], "hand": "1 wood"}, blue=blue, rolled=False)
    game.play("roll 7")
    assert str(game.play("robber B2 steals ? from blue")) == "red robber B2 steals wool? from blue"
    before = game.moves
    with pytest.raises(cl.RuleError, match="a city takes"):
        game.play("city C1-C2-D1")
    assert game.moves == before
    game.play("road C2-D1")
    assert (str(game.moves[1]), game.guesses) == ("red robber B2 steals brick? from blue", (2,))
    assert "a guess" in game.move_table.sentence[2]


def test_a_file_that_no_guess_saves_names_its_move():
    game = midgame(red={"hand": "1 wool 1 grain 1 ore"})
    game.play("buy ?")
    with pytest.raises(cl.GameError, match=r"move 2, .*no other guess"):
        read(str(game).replace("?\n", "?\nred play monopoly ore\n"))
