"""Single choices of the bots, in positions where the right one is plain."""

import random

import networkx as nx
import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.board.places import TILES_AT
from catan_lab.board.resources import cards_of_one
from catan_lab.engine.moves import Move
from catan_lab.game.game import table_of
from catan_lab.strategy.bots.view import View

RED_CORNER, BLUE_CORNER = "B1-B2-C2", "C4-C5-D4"


def reds_view(game, refused=()):
    table = table_of(game)
    return View(table, table.named["red"], random.Random(1), refused)


@pytest.mark.parametrize("name", ["sprinter", "planner"])
def test_the_robber_goes_to_a_rival_and_not_to_ones_own_city(name):
    game = midgame(rolled=False, red={"cities": [RED_CORNER]}, blue={"settlements": [BLUE_CORNER]})
    game.play("roll 7")
    assert cl.bot(name).choose(reds_view(game)).place in TILES_AT[BLUE_CORNER]


@pytest.mark.parametrize("name", ["builder", "planner"])
def test_a_discard_keeps_the_cards_for_the_planned_city(name):
    game = midgame(rolled=False, red={"settlements": [RED_CORNER], "hand": "5 wood 2 grain 3 ore"})
    game.play("roll 7")
    assert cl.bot(name).choose(reds_view(game)).gives == cards_of_one("wood", 5)


@pytest.mark.parametrize("name", ["builder", "planner"])
def test_an_offer_is_accepted_only_if_it_brings_the_city_nearer(name):
    view = reds_view(midgame(red={"settlements": [RED_CORNER], "hand": "1 wood 2 grain 2 ore"}))
    wood, ore = cards_of_one("wood", 1), cards_of_one("ore", 1)
    assert cl.bot(name).accept(view, Move("blue", "offer", gives=ore, gets=wood, other="red"))
    assert not cl.bot(name).accept(view, Move("blue", "offer", gives=wood, gets=ore, other="red"))


@pytest.mark.parametrize(("needed", "spare"), [("wool", "ore"), ("ore", "wool")])
def test_a_trade_with_the_bank_gives_the_cards_that_no_later_toll_needs(needed, spare):
    ring = nx.DiGraph([("S2", "S5", {"weight": 1, "toll": "grain"}), ("S5", "S2", {"weight": 4, "toll": needed})])
    red = {"settlements": [RED_CORNER], "hand": "4 wool 4 ore"}
    game = midgame("regatta", cl.Rules(regatta_graph=ring, laps=1), red=red)
    assert str(cl.bot("sprinter").choose(reds_view(game))) == f"red trade 4 {spare} for 1 grain"


def offers_until_it_gives_up(name, game):
    """Red's offers in one turn, if all of them are turned down."""
    refused = []
    bot, view = cl.bot(name), reds_view(game, refused)
    while (move := bot.choose(view)).kind == "offer":
        refused.append(move)
    return refused


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_the_expert_asks_for_every_trade_that_saves_turns_where_the_planner_gives_up(variant):
    rival = {"hand": "2 wood 2 brick 2 wool 2 grain 2 ore"}
    red = {"settlements": [RED_CORNER, BLUE_CORNER], "hand": "1 grain 1 ore"}
    game = midgame(variant, rules=cl.Rules(laps=1), red=red, blue=rival, white=rival)
    offers = offers_until_it_gives_up("expert", game)
    assert len(offers) > 2 >= len(offers_until_it_gives_up("planner", game))
    assert len(set(offers)) == len(offers)
    assert sum(offers[0].gets.values()) == 3  # the best bargain comes first, and a planner only asks for one card
