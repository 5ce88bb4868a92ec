from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.games import midgame
from support.samples import random_racer

import catan_lab as cl
from catan_lab.board.places import TILES
from catan_lab.board.racer import Positions
from catan_lab.races.rally import estimate, fastest
from catan_lab.races.rally.track import track_of


def all_routes(racer, start, most_steps):
    graph = cl.rally_graph(racer)
    graph.remove_edges_from(list(graph.out_edges(racer.rules.finish)))
    return [path for end in racer.rules.finish for path in nx.all_simple_paths(graph, start, end, most_steps)]


def test_steps_are_priced_by_the_rules(me):
    graph = cl.rally_graph(me)
    assert type(graph) is nx.DiGraph
    assert [graph[a][b]["weight"] for a, b in pairwise(["S1", "A1", "B2", "C2", "C3", "D2"])] == [10, 3, 6, 0, 3]
    assert graph["C3"]["D2"]["chance"] == pytest.approx(3 / 36)
    crossing = cl.rally_graph(me.replace(rules=cl.Rules(discount="crossing")))
    assert (crossing["A2"]["B2"]["weight"], crossing["A1"]["B2"]["weight"]) == (3, 6)


def test_the_ring_holds_the_tolls(board):
    ring = cl.regatta_graph(board)
    assert [len(cycle) for cycle in nx.simple_cycles(ring)] == [9]
    assert ring.size("weight") == 22
    made_for = "S4: between the grain and ore harbours"
    assert ring["S2"]["S4"] == {"weight": 2, "toll": "grain", "harbour": "S3", "made_for": made_for}
    assert cl.regatta_graph(board, rules=cl.Rules(tolls=[1, 4])).size("weight") == 5 + 16


@given(st.integers(0, 999), st.sampled_from(TILES), st.sampled_from(["cards", "scarcity"]))
def test_the_cheapest_agrees_with_bellman_ford(seed, start, weight):
    racer = random_racer(seed)
    graph, key = cl.rally_graph(racer), "weight" if weight == "cards" else weight
    route = cl.cheapest_route(racer, start, weight=weight)
    lengths = nx.single_source_bellman_ford_path_length(graph, start, key)
    assert nx.path_weight(graph, route.tiles, key) == pytest.approx(min(lengths[end] for end in racer.rules.finish))
    assert sum(route.bill.values()) == route.cards == nx.path_weight(graph, route.tiles, "weight")


def test_the_k_cheapest_agree_with_listing_all(me):
    graph = cl.rally_graph(me)
    cards = sorted(nx.path_weight(graph, path, "weight") for path in all_routes(me, "S2", 10))
    routes = cl.cheapest_routes(me, "S2", 25)
    assert [route.cards for route in routes] == cards[:25]
    assert len({route.tiles for route in routes}) == 25


def test_the_desert_can_be_avoided(me):
    assert "C3" in cl.cheapest_route(me, "S2").tiles
    assert "C3" not in cl.cheapest_route(me, "S2", avoid_desert=True).tiles
    with pytest.raises(cl.RuleError, match="every route"):
        cl.cheapest_route(me.replace(rules=cl.Rules(finish=["C3"])), "S2", avoid_desert=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "start", "rules", "builds"),
    [
        (1, "C1", {}, []),
        (2, "C5", {"discount": "crossing"}, []),
        (3, "C1", {"stash": False, "finish": ["D2", "E1"]}, []),
        (None, "B2", {}, []),
        (None, "C3", {"desert_tries": 3}, []),
        (None, "C1", {"finish": ["D2", "E1"]}, ["road C2-D2"]),
    ],
)
def test_the_fastest_route_agrees_with_brute_force(me, seed, start, rules, builds, stored):
    racer = (me if seed is None else random_racer(seed)).replace(rules=cl.Rules(**rules))
    routes = list(all_routes(racer, start, 4))
    least = stored(lambda: min(cl.rally_time(racer, path, builds=builds, tolerance=0.05).mean() for path in routes))
    best = cl.fastest_route(racer, start, builds=builds)
    assert len(routes) > 5
    assert cl.rally_time(racer, best, builds=builds).mean() <= least + 0.01


@pytest.mark.slow
def test_the_fastest_route_of_the_tour_beats_the_cheapest(me):
    assert cl.rally_time(me, cl.fastest_route(me, "S2")).mean() <= 14.856 + 0.01


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("S2 A2 C2 D1 E1", "breaks between A2 and C2"),
        ("S2 A2 B2", "stops at B2"),
        ("S2 S3 A3", "enters the sea"),
        ("S2 F9", "not a tile"),
        ([], "is empty"),
        (["A1", "A2"] * 99, "up to 60 steps"),
    ],
)
def test_a_broken_route_names_its_cause(me, route, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.rally_time(me, route)


def test_a_cars_progress_is_the_share_of_its_route_that_is_stashed():
    game = midgame("rally", red={"settlements": ["A1-A2-B2"], "hand": "19 wood 19 brick 19 wool 19 grain 19 ore"})
    route = cl.cheapest_route(game.racer("red"), "S1")

    def progress():
        return game.turn_table.query("player == 'red'").progress.iloc[-1]

    assert progress() == 0  # cards in the hand do not count
    stashed = 0
    for resource, cards in route.bill.items():
        game.play(f"stash {cards} {resource}")
        stashed += cards
        assert progress() == pytest.approx(stashed / (route.cards + 1))  # the last step counts as a card
    assert stashed == route.cards


def test_routes_too_large_to_solve_together_are_all_solved_in_parts(me, monkeypatch):
    def two_at_most(search, routes, level):
        if len(routes) > 2:
            raise cl.LimitError("too large")
        return [float(len(tiles)) for tiles in routes]

    monkeypatch.setattr(fastest._RouteSearch, "_solve_together", two_at_most)
    routes = [route.tiles for route in cl.cheapest_routes(me, "C2", 7)]
    assert fastest._RouteSearch(Positions(me, ())).costs(routes, 0) == {tiles: len(tiles) for tiles in routes}


@pytest.mark.parametrize("tries", [1, 3])
def test_each_try_of_a_turn_can_get_a_car_out_of_the_desert(board, tries):
    racer = cl.Racer(board, stash="3 ore 5 brick", rules=cl.Rules(desert_tries=tries))
    assert cl.rally_time(racer, "C3 D2 E1").mean() == pytest.approx(1 / (1 - (33 / 36) ** tries), abs=0.01)


@pytest.mark.parametrize(("cards", "second_tile"), [(11, "D1"), (12, "C3")])
def test_the_bots_shortlist_counts_a_turn_lost_in_the_desert_as_two_cards(board, cards, second_tile):
    """A 2 or a 3 gets the car on to D2, which loses 11 turns on average. So that way counts as 23 cards."""
    track = nx.DiGraph()
    steps = [("C2", "C3", 0), ("C3", "D2", 1), ("D2", "E1", 0), ("C2", "D1", cards), ("D1", "E1", cards)]
    track.add_weighted_edges_from(steps, resource="ore")
    routes = estimate._cheapest_routes(track_of(board, cl.Rules(rally_graph=track)), "C2")
    assert routes[0][1] == second_tile
