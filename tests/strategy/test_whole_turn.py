"""`hints(game).turn`, and the sentence that shows it."""

import random
from itertools import pairwise

import pandas as pd
import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.strategy.hints import describe_lead

pytestmark = pytest.mark.usefixtures("few_play_outs")

AT_THE_FINISH = {"settlements": ["D1-D2-E1"], "at": "D2"}


def texts(moves):
    return [str(move).removeprefix("red ") for move in moves]


def hint_by_hint(game, moves):
    """So many moves, each the top hint of a fresh call."""
    game, name, followed = game.at(len(game.moves)), game.to_move, []
    for _ in range(moves):
        followed.append(cl.hints(game, name).moves[0])
        game.play(followed[-1])
    return followed


@pytest.mark.long
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_a_turn_can_be_played_from_every_kind_of_moment_and_follows_the_top_hints(variant):
    whole = cl.play(variant, bots=["planner", "builder", "sprinter"], seed=5, rules=cl.Rules(laps=1, hand_limit=5))
    moments = list(enumerate(whole.moves))
    for at in {(move.kind, at < 15): at for at, move in random.Random(1).sample(moments, len(moments))}.values():
        game = whole.at(at)
        turn, name = cl.hints(game).turn, game.to_move
        assert sorted(texts(turn)) == sorted(texts(hint_by_hint(game, len(turn))))
        *sure, last = map(game.play, turn)
        assert [move for move in sure if move.outcome or move.kind == "end"] == []
        assert last.outcome or last.kind == "end" or game.to_move != name


@pytest.mark.parametrize(
    ("red", "rolled", "turn"),
    [
        ({"hand": "2 brick"}, False, ["roll"]),
        ({"hand": "2 wool", "stash": "2 brick"}, True, ["end"]),
        ({"hand": "4 wool", "stash": "4 brick"}, True, ["trade 4 wool for 1 brick", "drive E1"]),
        ({"hand": "3 brick", "cards": ["monopoly"]}, True, ["play monopoly brick", "drive E1"]),
    ],
)
def test_a_turn_goes_up_to_the_roll_the_end_or_the_win(red, rolled, turn):
    game = midgame("rally", rolled=rolled, red=AT_THE_FINISH | red, blue={"hand": "2 brick 6 ?"})
    assert texts(cl.hints(game).turn) == turn
    for move in turn:
        game.play(move)
    assert (game.winner == "red") == (turn[-1] == "drive E1")


def test_a_turn_stops_at_the_try_out_of_the_desert():
    red = {"settlements": ["A1-A2-B2"], "at": "B2", "stash": "4 grain"}
    assert texts(cl.hints(midgame("rally", cl.Rules(finish=["D3"]), red=red), by_turn=1).turn) == [
        "drive C3",
        "drive D3",
    ]


def test_a_knight_comes_with_its_robbery_and_a_discard_waits_for_the_others():
    blue = {"settlements": ["C1-C2-D1"], "hand": "8 ?"}
    game = midgame("rally", rolled=False, red=AT_THE_FINISH | {"hand": "8 wool", "cards": ["knight"]}, blue=blue)
    assert [move.kind for move in cl.hints(game).turn] == ["play", "robber"]
    game.play("roll 7")
    assert texts(cl.hints(game).turn) == ["discard 4 wool"]
    game.play("blue discard 4 ?")
    assert [move.kind for move in cl.hints(game).turn] == ["discard", "robber"]


def test_a_finisher_who_races_on_ends_the_turn_and_is_promised_no_win():
    ships = {"red": {"tolls": 17, "hand": "3 wool"}, "blue": {"tolls": 17, "hand": "3 wool"}}
    game = midgame("regatta", cl.Rules(race_on=True), **ships)
    assert texts(cl.hints(game).turn) == ["sail wool", "end"]
    for move in ("sail wool", "end", "roll 2"):
        game.play(move)
    assert repr(cl.hints(game)).startswith("Best for blue: sail wool, then end; red has won.")
    assert "You win" not in repr(cl.hints(game))


def test_free_steps_lead_in_no_circle(board):
    track = cl.rally_graph(board)
    for here, there in pairwise(["D3", "D2", "D3"]):
        track[here][there]["weight"] = 0
    red = AT_THE_FINISH | {"at": "D3", "hand": "4 wool", "stash": "4 brick"}
    rules = cl.Rules(rally_graph=track, finish=["E1"], race_on=True)
    game = midgame("rally", rules, top={"turn": "white"}, red=red, white={"at": "D2", "hand": "5 brick"})
    for move in ("drive E1", "end", "roll 2"):  # with the win gone, no shortest way to it is searched for
        game.play(move)
    assert texts(cl.hints(game).turn) == ["drive D2", "trade 4 wool for 1 brick", "drive E1", "end"]


def test_the_turn_shows_first_with_who_is_winning():
    hints = cl.hints(midgame("regatta", red={"tolls": 17, "hand": "2 wool 4 ore"}))
    sentence = "Best for red: sail ore; red is winning, with a chance of 100%."
    assert repr(hints).splitlines()[0] == sentence
    assert hints._repr_html_().split("<p>")[1] == f"{sentence}</p>"


def test_a_lead_within_the_noise_is_called_level():
    chances = pd.DataFrame({"mean": [0.38, 0.42, 0.2], "high": [0.45, 0.49, 0.26]}, ["red", "blue", "white"])
    assert describe_lead(chances) == "blue (42%) and red (38%) are about level in the lead"
