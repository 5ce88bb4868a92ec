"""Bots choose among nearly equal openings."""

import random
from collections import Counter

import pytest

import catan_lab as cl
from catan_lab.strategy.bots.planner import StrictPlanner
from catan_lab.strategy.bots.sprinter import draw_near_best

FIRST_TURN_ONLY = cl.Rules(turn_limit=1)


def opening_settlements(variant, bots, seed):
    game = cl.play(variant, bots=bots, board=cl.Board.random(2), seed=seed, rules=FIRST_TURN_ONLY)
    return tuple(move.place for move in game.moves if move.kind == "settle")[: 2 * len(bots)]


@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
@pytest.mark.parametrize("bot", ["planner", "sprinter"])
def test_games_on_one_board_open_differently(variant, bot):
    assert len({opening_settlements(variant, [bot] * 4, seed) for seed in range(16)}) >= 4


@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_the_planner_that_advice_uses_always_opens_alike(variant):
    assert len({opening_settlements(variant, [StrictPlanner] * 4, seed) for seed in range(6)}) == 1


def test_a_moves_weight_falls_evenly_to_nothing_at_the_margin():
    costs = {"best": 10.0, "half way": 10.5, "at the margin": 11.0, "hopeless": float("inf")}
    source = random.Random(1)
    drawn = Counter(draw_near_best(costs, 1.0, source) for _ in range(3000))
    assert set(drawn) == {"best", "half way"}
    assert drawn["best"] / 3000 == pytest.approx(2 / 3, abs=0.03)
