"""What a move is worth."""

import random
import tomllib
from pathlib import Path

import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.game.game import table_of
from catan_lab.strategy.bots.view import View

POSITIONS = Path(__file__).with_name("positions")


@pytest.mark.parametrize("tries", [1, 3])
def test_each_try_out_of_the_desert_adds_to_the_chance(tries):
    """D3 has a 4, and 6 of the 36 rolls are no higher."""
    red = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "at": "C3", "stash": "4 grain"}
    game = midgame("rally", cl.Rules(desert_tries=tries, finish=["D3"]), red=red)
    assert cl.hints(game, by_turn=1).table.chance[1] == pytest.approx(1 - (30 / 36) ** tries)


def exact_turns(game, builds=()):
    red = game.player("red")
    return cl.regatta_time(game.racer("red"), red.start, tolls_paid=red.tolls, builds=builds).mean()


def city_in_hand(hand):
    """The stored position, with other cards in red's hand."""
    position = tomllib.loads((POSITIONS / "city_in_hand.toml").read_text())["position"]
    position["players"]["red"]["hand"] = hand
    for rival in ("blue", "white", "orange"):
        del position["players"][rival]["hand"]
    return cl.Game("regatta", board=cl.load(POSITIONS / "city_in_hand.toml").board, position=position, seed=1)


@pytest.mark.parametrize(("name", "turns"), [("city_in_hand", 7.4), ("two_cities_in_hand", 9.5)])
def test_a_city_that_the_quick_estimate_dislikes_is_the_first_hint(name, turns):
    game = cl.load(POSITIONS / f"{name}.toml")
    hints = cl.hints(game, count=9)
    assert set(hints.moves) == {move for move in game.legal_moves() if move.kind != "offer"}
    assert game.play(hints.moves[0]).kind == "city"
    assert hints.table.turns[1] == pytest.approx(turns, abs=0.05)
    later_cities = [f"city {corner}" for corner in game.player("red").settlements]
    assert exact_turns(game, later_cities) == pytest.approx(turns, abs=0.05)


@pytest.mark.parametrize("hand", ["7 wood 1 wool 1 grain 3 ore", "3 wood 1 wool 6 grain 2 ore"])
def test_a_city_is_weighed_against_the_trade_that_it_takes(hand):
    game = city_in_hand(hand)
    hints = cl.hints(game)
    assert game.play(hints.moves[0]).kind == "trade"
    game.play("red city A1-B1-B2")
    assert hints.table.turns[1] == pytest.approx(exact_turns(game), abs=0.05)


def test_the_city_is_weighed_for_a_deadline_too():
    assert cl.hints(cl.load(POSITIONS / "city_in_hand.toml"), by_turn=8).moves[0].kind == "city"


def test_the_review_blames_ending_the_turn_without_the_city():
    game = city_in_hand("3 wood 1 wool 2 grain 3 ore")
    with_city = game.at(0)
    with_city.play("red city A1-B1-B2")
    game.play("red end")
    (mistake,) = cl.review(game).mistakes.itertuples()
    assert (mistake.played, mistake.better) == ("red end", "red city A1-B1-B2")
    assert mistake.cost == pytest.approx(1 + exact_turns(game, ["city A1-B1-B2"]) - exact_turns(with_city), abs=0.05)


def test_the_expert_builds_the_city():
    game = cl.load(POSITIONS / "two_cities_in_hand.toml")
    table, expert = table_of(game), cl.bot("expert")
    expert.most_refusals = 0  # so that it makes no offers
    assert expert.choose(View(table, table.mover, random.Random(0))).kind == "city"


def test_a_road_is_weighed_with_the_roads_that_it_leads_to():
    """The third road halves the last step. Driving on with none takes 7.4 turns."""
    game = cl.load(POSITIONS / "three_roads_from_the_finish.toml")
    route = [game.player("orange").at, "C3", "D3", "E3"]
    race = cl.rally_time(game.racer("orange"), route, builds=["road D2-D3", "road D3-E2", "road D3-E3"])
    hints = cl.hints(game)
    assert str(hints.moves[0]) == "orange road D2-D3"
    assert hints.table.turns[1] == pytest.approx(race.mean(), abs=0.05)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("two_roads_to_a_settlement", ["orange road C2-D1"]),
        ("two_trades_for_a_city", ["blue trade 4 wood for 1 ore", "blue city A1-B1-B2"]),
        ("three_roads_in_hand", ["orange road A3-B3"]),
        ("roads_that_pay_later", ["orange trade 4 wood for 1 brick", "orange road B4-C4"]),
        ("a_long_route_solved_first", ["orange road A2-B2"]),
        ("one_road_now_and_one_later", ["white road E1-E2"]),
        ("one_road_now_and_two_later", ["blue road B3-B4"]),
        ("a_city_that_pays_with_forks", ["white road C2-D2"]),
        ("a_city_worth_a_large_table", ["orange road A1-A2"]),
        ("a_planned_city_built_at_once", ["blue trade 4 wood for 1 ore", "blue city A1-B1-B2"]),
    ],
)
def test_no_better_plan_turns_up_once_a_build_is_made(name, moves, monkeypatch):
    monkeypatch.setattr("catan_lab.strategy.hints.card_moves", lambda planner: [])  # their play-outs are slow
    game = cl.load(POSITIONS / f"{name}.toml")
    hinted = cl.hints(game).table.turns[1]
    for move in moves:
        game.play(move)
    assert hinted < cl.hints(game).table.turns[1] + 0.15


def test_a_build_that_wins_on_points_is_the_first_hint():
    red = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "at": "D2", "hand": "2 grain 3 ore"}
    game = midgame("rally", cl.Rules(points=3), red=red)
    game.play(cl.hints(game).moves[0])
    assert game.winner == "red"
