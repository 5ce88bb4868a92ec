"""What a move is worth."""

import pytest
from support.games import midgame

import catan_lab as cl


@pytest.mark.parametrize("tries", [1, 3])
def test_each_try_out_of_the_desert_adds_to_the_chance(tries):
    """D3 has a 4, and 6 of the 36 rolls are no higher."""
    red = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "at": "C3", "stash": "4 grain"}
    game = midgame("rally", cl.Rules(desert_tries=tries, finish=["D3"]), red=red)
    assert cl.hints(game, by_turn=1).table.chance[1] == pytest.approx(1 - (30 / 36) ** tries)
