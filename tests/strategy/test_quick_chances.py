"""The rough chances of winning that steer the expert."""

import numpy as np
import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.races import race_named
from catan_lab.strategy.bots.expert import quick_chances, race_to_finish
from catan_lab.strategy.bots.view import View


def test_win_chances_agree_with_drawn_times():
    means, rng = np.array([6.0, 5.0, 8.0]), np.random.default_rng(1)
    scales = 0.5 + 0.05 * means
    first = rng.gamma(means / scales, scales, (40_000, 3)).round().argmin(axis=1)
    assert race_to_finish(list(means), (0.5, 0.05)) == pytest.approx(np.bincount(first) / len(first), abs=0.01)


@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_a_lead_of_four_turns_is_clear_but_not_safe(variant):
    """Too wide a spread makes this a toss of a coin, and too narrow a one makes it certain."""
    _, leader = race_to_finish([12, 8], race_named(variant).tuning.time_spread)
    assert 0.7 < leader < 0.82


def test_a_car_near_the_finish_is_the_clear_favourite():
    game = midgame(
        "rally",
        red={"settlements": ["A1-A2-B2", "C1-C2-D1"]},
        blue={"settlements": ["B3-B4-C4", "C4-D3-D4"], "at": "D2"},
    )
    assert quick_chances(View(game.record.table, game.record.table.named["white"], None))["blue"] > 0.9
    assert cl.hints(game, "white").chances["blue"] > 0.9
