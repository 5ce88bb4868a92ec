"""A game's plots, tables and replay, checked by their numbers against a count made another way."""

from collections import Counter
from itertools import product

import pytest
from support.games import RICH, midgame

import catan_lab as cl
from catan_lab.plotting.frames import Frame
from catan_lab.plotting.replay import replay_of


@pytest.fixture(scope="module")
def regatta():
    return cl.play("regatta", seed=1, rules=cl.Rules(laps=1))


def traces_by_name(figure):
    return {trace.name: trace for trace in figure.data}


def test_the_dice_plot_counts_the_rolls_and_expects_what_two_dice_give(regatta):
    rolls = [int(line.split()[-1]) for line in str(regatta).splitlines() if " roll " in line]
    ways = Counter(map(sum, product(range(1, 7), repeat=2)))
    traces = traces_by_name(regatta.plot("dice"))
    rolled, expected = traces["rolled"], traces["expected"]
    assert list(rolled.x) == list(expected.x) == list(range(2, 13))
    assert list(rolled.y) == [rolls.count(total) for total in range(2, 13)]
    assert list(expected.y) == pytest.approx([len(rolls) * ways[total] / 36 for total in range(2, 13)], abs=1e-4)


def test_the_cards_plot_shows_every_card_that_came_or_went():
    red = {"cities": ["C1-C2-D1"], "hand": "5 wood 1 brick", "cards": ["plenty"]}
    blue = {"settlements": ["A1-A2-B2"], "hand": "10 wool"}
    game = midgame(rolled=False, red=red, blue=blue)
    for move in (
        *("roll 8", "trade 4 wood for 1 ore", "road C2-D1", "play plenty 2 grain", "end"),  # the 8 pays red's city
        *("roll 7", "blue discard 5 wool", "robber C2 steals ore from red"),
    ):
        game.play(move)
    assert {name: list(trace.y) for name, trace in traces_by_name(game.plot("cards")).items()} == {
        "earned by rolls": [2, 0, 0],
        "gained by thefts and cards": [2, 1, 0],
        "spent": [2, 0, 0],
        "net loss by trades": [3, 0, 0],
        "discarded": [0, 5, 0],
        "stolen from them": [1, 0, 0],
    }


def test_each_progress_line_ends_at_the_share_of_tolls_paid(regatta):
    tolls = Counter(move.player for move in regatta.moves if move.kind == "sail")
    shares = [tolls[name] / 9 for name in regatta.players]
    in_the_plot = [trace.y[-1] for trace in regatta.plot("progress").data]
    assert in_the_plot == pytest.approx(shares, abs=0.013)  # the lines are drawn a little apart
    in_the_replay = [line[-1] for line in replay_of(regatta)["charts"][0]["values"]]
    assert in_the_replay == pytest.approx(shares, abs=1e-4)


def test_the_turn_table_counts_each_kind_of_piece():
    game = midgame(red={"settlements": ["A1-A2-B2", "C1-C2-D1", "C4-C5-D4"], "hand": RICH})
    for move in ("city A1-A2-B2", "end"):
        game.play(move)
    red = game.turn_table.query("player == 'red'")
    assert red[["turn", "roads", "settlements", "cities", "points"]].to_numpy().tolist() == [
        [0, 0, 3, 0, 3],
        [1, 0, 2, 1, 4],
    ]


def test_the_replay_marks_thefts_builds_and_steps_and_shows_the_hands():
    red = {"at": "A2", "settlements": ["C1-C2-D1"], "hand": RICH, "cards": ["monopoly"]}
    game = midgame("rally", cl.Rules(hand_limit=50), rolled=False, red=red, blue={"hand": "2 ore"})
    script = {
        "roll 2": "",
        "play monopoly ore": "theft",
        "city C1-C2-D1": "build",
        "buy knight": "build",
        "drive B2": "drive",
        "end": "",
        "roll 7": "",
        "robber B2 steals wood from red": "theft",
    }
    for move in script:
        game.play(move)
    replay = replay_of(game)
    columns = Frame(*zip(*replay["frames"], strict=True))
    assert list(map(" ".join, columns.events[1:])) == list(script.values())
    assert columns.mover == (None, 0, 0, 0, 0, 0, 0, 1, 1)
    assert columns.roll == (None, 2, 2, 2, 2, 2, 2, 7, 7)
    for number, row_numbers in enumerate(columns.rows):
        for name, row_number in zip(game.players, row_numbers, strict=True):
            hand = game.at(number).player(name).hand
            assert replay["pool"][row_number]["hand"] == [hand.get(resource, 0) for resource in replay["resources"]]
