"""The kit's bots neither wait for ever for stashed cards, nor drive in circles."""

import random

import pytest

import catan_lab as cl
from catan_lab.engine.moves import Luck
from catan_lab.game.game import table_of
from catan_lab.strategy.play_outs import seat_followers

CROSSING = cl.Rules(discount="crossing")
FREE_CYCLES = [["A1", "A2"], ["B2", "B3", "C3"], ["A1", "A2", "A3", "B3", "B2"], ["D2", "D3"]]


@pytest.mark.parametrize(
    ("bot", "seed", "rules"),
    [
        ("sprinter", 294, None),  # every finish tile takes grain, and the stashes hold it all
        ("sprinter", 455, None),  # a road must halve the first step
        ("sprinter", 1021, CROSSING),  # all cars are at sea, where no stash can be robbed
        ("sprinter", 1309, CROSSING),
    ],
)
def test_a_rally_ends_though_stashes_could_drain_the_bank(bot, seed, rules):
    assert cl.play("rally", bots=[bot] * 4, seed=seed, rules=rules).winner


def with_free_steps(tiles):
    """Rules in which the steps among these tiles are free both ways."""

    def graph_on(board):
        graph = cl.rally_graph(board)
        for here, there in graph.subgraph(tiles).edges:
            graph[here][there]["weight"] = 0
        return graph

    return cl.Rules(rally_graph=graph_on)


def free_circles(table):
    """Each car's returns to a tile, with no card paid since it left."""
    for player in table.players:
        since_paying = []
        for _, tile in player.path:
            if since_paying and table.track.step((), since_paying[-1], tile).cards:
                since_paying = []
            if tile in since_paying:
                yield player.name, tile
            since_paying.append(tile)


@pytest.mark.parametrize("tiles", FREE_CYCLES)
@pytest.mark.parametrize("bot", ["sprinter", "builder", "planner", pytest.param("expert", marks=pytest.mark.long)])
def test_no_bot_drives_round_a_free_cycle(bot, tiles):
    for seed in range(2):
        game = cl.play("rally", bots=[bot, bot, "sprinter"], seed=seed, rules=with_free_steps(tiles))
        assert game.winner
        assert list(free_circles(table_of(game))) == []


@pytest.mark.parametrize("tiles", FREE_CYCLES)
def test_no_follower_drives_round_a_free_cycle(tiles):
    table = table_of(cl.play("rally", seed=1, rules=with_free_steps(tiles).replace(turn_limit=1)))
    followers = seat_followers(table, Luck(1), random.Random(1))
    while not table.winner and table.turn < 1000:
        followers[table.mover].move()
    assert table.winner
    assert list(free_circles(table)) == []
