"""No call that takes a `player` answers from cards which that player cannot know."""

import inspect
from collections import Counter

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from support.games import midgame

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.strategy.play_outs import PlayOuts

SHORT_RUN = {"games": 4, "seed": 1}
NEAR_THE_FINISH = {"rally": {"at": "D2"}, "regatta": {"tolls": 17}}
SETTLEMENTS = {"red": ["D1-D2-E1", "A2-A3-B3"], "blue": ["A1-B1-B2", "D3-E2-E3"], "white": ["C4-C5-D4", "B2-C2-C3"]}


@pytest.fixture(autouse=True)
def few_play_outs(monkeypatch):
    """Also for the calls that have no `games`."""
    monkeypatch.setattr(PlayOuts, "numbers", lambda *_: range(SHORT_RUN["games"]))


def calls_with_a_player():
    public = [getattr(cl, name) for name in cl.__all__]
    methods = [method for one in public for name, method in inspect.getmembers(one) if not name.startswith("_")]
    functions = filter(inspect.isfunction, public + methods)
    return [function for function in functions if "player" in inspect.signature(function).parameters]


def answer(call, game):
    options = {name: value for name, value in SHORT_RUN.items() if name in inspect.signature(call).parameters}
    found = call(game, player="red", **options)
    return repr(found), getattr(found, "table", found).to_dict()


def game_with(variant, resources, development, roll):
    """Red has just rolled. Blue and white began with five of the resources each."""
    players = {name: NEAR_THE_FINISH[variant] | {"settlements": sites} for name, sites in SETTLEMENTS.items()}
    red, blue, white = players.values()
    red["hand"], blue["hand"], white["hand"] = "1 wool 1 brick 1 ore", Counter(resources[:5]), Counter(resources[5:])
    moves = []
    if variant == "rally":  # here white also buys a card and robs blue, unseen by red
        red["cards"], white["cards"] = ["monopoly"], ["knight", development[0]]
        blue["hand"], blue["stash"] = Counter(resources[:3]), Counter(resources[3:5])
        white["hand"].update(["wool", "grain", "ore"])
        moves = [f"buy {development[1]}", "play knight", f"robber B1 steal {resources[0]} from blue"]
    game = midgame(variant, top={"turn": "white"}, **players)
    for move in (*moves, "end", f"roll {roll}"):
        game.play(move)
    return game


# The opponents hold the same resources between them, since anyone may count the bank's.
DEALS = st.tuples(
    st.permutations([*RESOURCES, "wool", "wool", "brick", "brick", "ore"]),
    st.permutations(["knight", "point", "plenty", "roads"]),
)


def test_the_calls_are_found():
    assert {cl.Game.count_cards, cl.full_table_time, cl.hints, cl.weigh, cl.win_chances} <= set(calls_with_a_player())


@pytest.mark.parametrize("call", calls_with_a_player())
@pytest.mark.parametrize("variant", NEAR_THE_FINISH)
@settings(max_examples=3, phases=[Phase.generate])
@given(deal=DEALS, roll=st.sampled_from([3, 8]))
def test_games_that_a_player_cannot_tell_apart_get_the_same_answer(call, variant, deal, roll):
    resources, development = deal
    one = game_with(variant, resources, development, roll)
    swapped = game_with(variant, resources[::-1], development[::-1], roll)
    assume(one.player("white") != swapped.player("white"))
    assert answer(call, one) == answer(call, swapped)
