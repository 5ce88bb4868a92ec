"""Routes and exact times on a user's own graph, each found a second way."""

import math
import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from support.cases import first
from support.edits import FINISH, edited_ring, edited_track, leads_to_finish
from support.plain_solver import Leg, plain_mean
from support.policy import play_policy
from support.samples import random_racer

import catan_lab as cl
from catan_lab.board.places import LAND
from catan_lab.board.resources import RESOURCES


def price(track, racer, here, there):
    """From the user's graph and rule R5 alone."""
    cards = track[here][there]["weight"]
    if racer.rules.discount == "touching":
        halved = any(there in road.split("-") for road in racer.roads)
    else:
        halved = any({here, there} == set(road.split("-")) for road in racer.roads)
    return math.ceil(cards / 2) if halved else cards


def legs_of(track, racer, tiles):
    legs = []
    for here, there in pairwise(tiles):
        chance = 1.0
        if here == racer.board.desert:
            chance = sum(a + b <= racer.board.chips[there] for a in range(1, 7) for b in range(1, 7)) / 36
        resource = RESOURCES.index(track[here][there]["resource"] or "wood")
        legs.append(Leg([resource], price(track, racer, here, there), chance))
    return legs


def all_routes(track, start):
    graph = track.copy()
    graph.remove_edges_from(list(graph.out_edges([tile for tile in FINISH if tile in graph])))
    return list(nx.all_simple_paths(graph, start, [tile for tile in FINISH if tile in graph]))


def small_track(rng, racer, tiles, edges, dearest):
    """A few tiles with the desert among them, joined at random whether they touch or not; and a start."""
    while True:
        others = [tile for tile in LAND if tile not in (*FINISH, racer.board.desert)]
        places = list(dict.fromkeys([*rng.sample(others, tiles - 2), racer.board.desert, "E2"]))
        track = nx.DiGraph()
        for _ in range(edges):
            track.add_edge(*rng.sample(places, 2), weight=rng.randint(0, dearest), resource=rng.choice(RESOURCES))
        if leads_to_finish(track, places[0]) and "E2" not in track[places[0]] and len(all_routes(track, places[0])) > 2:
            return track, places[0]


def agrees_with_real_dice(forecast, rng, races=300):
    times = [play_policy(forecast, rng) for _ in range(races)]
    return abs(np.mean(times) - forecast.mean()) <= 4 * forecast.std() / math.sqrt(races) + 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("seed", first(3, range(20)))
def test_a_rally_mean_agrees_with_real_dice(seed):
    rng, racer = random.Random(seed), random_racer(seed)
    track = edited_track(rng, racer.board, dearest=5)
    racer = racer.replace(rules=cl.Rules(rally_graph=track, discount=rng.choice(["touching", "crossing"])))
    route = cl.cheapest_route(racer, "S2", weight="scarcity", avoid_desert=False)
    assert route.cards == sum(price(track, racer, *step) for step in pairwise(route.tiles))
    assert agrees_with_real_dice(cl.rally_time(racer, route), rng)


@pytest.mark.slow
@pytest.mark.parametrize("seed", first(3, range(20)))
def test_a_regatta_mean_agrees_with_real_dice(seed):
    rng, racer = random.Random(seed), random_racer(seed)
    ring = edited_ring(rng, racer.board, longest=7)
    race = cl.regatta_time(racer.replace(rules=cl.Rules(regatta_graph=ring)), rng.choice(sorted(ring)))
    assert len(race.passes) == 2 * len(ring)
    assert sum(lap.mean() for lap in race.laps) == pytest.approx(race.mean(), abs=0.02)
    assert agrees_with_real_dice(race, rng)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_small_rally_agrees_with_the_plain_solver(seed, stored):
    rng, racer = random.Random(seed), random_racer(seed)
    track, start = small_track(rng, racer, tiles=5, edges=12, dearest=2)
    racer = racer.replace(rules=cl.Rules(rally_graph=track, stash=seed % 2 == 0, hand_limit=3))
    routes = [tiles for tiles in all_routes(track, start) if len(tiles) <= 4]
    tiles = max(routes or all_routes(track, start), key=lambda tiles: racer.board.desert in tiles)
    expected = stored(lambda: plain_mean(racer, legs_of(track, racer, tiles), racer.rules.stash), recheck=seed < 2)
    assert cl.rally_time(racer, tiles, tolerance=0.002).mean() == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_small_regatta_agrees_with_the_plain_solver(seed, stored):
    rng, racer = random.Random(seed), random_racer(seed)
    ring = edited_ring(rng, racer.board, longest=4, dearest=2)
    racer, start = racer.replace(rules=cl.Rules(regatta_graph=ring, laps=1, hand_limit=3)), min(ring)
    legs = []
    for here, there in nx.find_cycle(ring, start):
        toll = ring[here][there]["toll"]
        legs.append(Leg(range(5) if toll == "3:1" else [RESOURCES.index(toll)], ring[here][there]["weight"]))
    expected = stored(lambda: plain_mean(racer, legs), recheck=seed < 2)
    assert cl.regatta_time(racer, start, tolerance=0.002).mean() == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("seed", first(10, range(20)))
def test_the_fastest_route_agrees_with_trying_every_route(seed):
    rng, racer = random.Random(seed), random_racer(seed)
    track, start = small_track(rng, racer, tiles=6, edges=16, dearest=4)
    rules = cl.Rules(rally_graph=track, stash=seed % 3 > 0, discount=rng.choice(["touching", "crossing"]))
    racer, routes = racer.replace(rules=rules), all_routes(track, start)
    means = {tuple(tiles): cl.rally_time(racer, tiles).mean() for tiles in routes}
    assert means[cl.fastest_route(racer, start).tiles] <= min(means.values()) + 0.02
    bills = sorted(sum(price(track, racer, *step) for step in pairwise(tiles)) for tiles in routes)
    assert [route.cards for route in cl.cheapest_routes(racer, start, 1000)] == bills


def test_a_racers_graph_is_not_halved_twice(me):
    own = cl.rally_graph(me)
    assert own["A2"]["B2"]["weight"] == 3
    assert cl.Rules(rally_graph=own) == cl.Rules(rally_graph=cl.rally_graph(me.board))
    own["A2"]["B2"]["weight"] = 2
    rules = cl.Rules(rally_graph=own)
    assert cl.rally_graph(me.replace(rules=rules))["A2"]["B2"]["weight"] == 2
    assert cl.rally_graph(me.board, rules=rules)["A2"]["B2"]["weight"] == 4


@pytest.mark.parametrize(("discount", "cards"), [("touching", 3), ("crossing", 5)])
def test_a_road_halves_a_tunnel_only_if_it_need_not_be_crossed(me, discount, cards):
    track = cl.rally_graph(me.board)
    track.add_edge("A1", "D1", weight=5, resource="ore")
    racer = me.replace(rules=cl.Rules(rally_graph=track, discount=discount))
    assert cl.Route(racer, "A1 D1 E1").table.cards["D1"] == cards


def test_the_usual_graphs_change_no_value(me):
    same = me.replace(rules=cl.Rules(rally_graph=cl.rally_graph, regatta_graph=cl.regatta_graph(me.board)))
    assert cl.rally_time(same, "C3 D2 E1").mean() == cl.rally_time(me, "C3 D2 E1").mean()
    assert cl.regatta_time(same, "S2", tolls_paid=14).mean() == cl.regatta_time(me, "S2", tolls_paid=14).mean()
    assert list(map(str, cl.cheapest_routes(same, "S2", 20))) == list(map(str, cl.cheapest_routes(me, "S2", 20)))


def test_a_weight_function_gives_what_networkx_gives(me):
    def dislikes_ore(here, there, edge):
        return None if there == "C2" else edge["weight"] * (3 if edge["resource"] == "ore" else 1)

    graph = cl.rally_graph(me)
    route = cl.cheapest_route(me, "S2", weight=dislikes_ore)
    best = min(nx.shortest_path_length(graph, "S2", tile, weight=dislikes_ore) for tile in FINISH)
    assert sum(dislikes_ore(*step, graph.edges[step]) for step in pairwise(route.tiles)) == best
    assert route.cards == nx.path_weight(graph, route.tiles, "weight")


@pytest.mark.parametrize(
    ("weight", "cause"),
    [
        (lambda here, there, edge: -1, "S1 -> A1|A1 -> A2.*-1"),
        (lambda here, there, edge: None, "rules out every route"),
        (lambda edge: 1, "TypeError.*two tiles"),
        (lambda here, there, edge: math.nan, "nan"),
    ],
)
def test_a_bad_weight_function_is_named(me, weight, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.cheapest_route(me, "S2", weight=weight)
