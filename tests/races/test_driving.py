"""A car that chooses its route as the cards come."""

import copy
import math
import pickle
import random
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from support.edits import edited_track
from support.plain_solver import plain_driving_mean
from support.questions import any_racer
from support.samples import racer_of, random_racer, reference
from support.solo import solo_game

import catan_lab as cl
from catan_lab.board.places import NORTH
from catan_lab.board.resources import RESOURCES
from catan_lab.races.rally import driving

ME = racer_of(reference("driving")[0])  # the README's racer. Its desert is C3.
LONG = pytest.mark.long
AT_THE_FORK = "4 wood 2 brick 4 grain 2 ore"  # on C2 it pays for D1, and either way then lacks three cards

# Small tracks from B2, with no cycle. On the beginners' board, C3's exits need at most 11, 3 and 4, and 12 to B1.
OVER_LAND = ["B2 C2 D1 E1", "C2 D2 E2", "D2 E1"]
BY_THE_DESERT = ["B2 C2 D2 E2", "B2 C3 C2", "C3 D2", "C3 D3 E3"]
WITH_A_SURE_EXIT = ["B2 C3 D2 E2", "C3 B1 E1"]


def on_small_track(ways, seed, **options):
    rng, track = random.Random(seed), nx.DiGraph()
    resources = rng.sample(RESOURCES, 3)
    track.add_edges_from(((sea, "B2") for sea in NORTH), weight=1, resource="ore")  # a game needs its starts
    for here, there in (step for way in ways for step in pairwise(way.split())):
        track.add_edge(here, there, weight=0 if there == "C3" else rng.randint(1, 2), resource=rng.choice(resources))
    return ME.replace(rules=cl.Rules(rally_graph=track, **options))


@pytest.fixture(scope="module")
def from_c2():
    return cl.rally_time(ME, "C2")


@pytest.fixture(scope="module")
def by_the_desert():
    return cl.rally_time(on_small_track(BY_THE_DESERT, 2), "B2")


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", [pytest.param(line, marks=[LONG] * (at in (2, 4))) for at, line in enumerate(reference("driving"))]
)
def test_no_listed_choice_of_routes_is_quicker(line):
    race = cl.rally_time(racer_of(line), line["start"])
    assert race.mean() <= min(line["mean"] + 0.05, line["fixed"] + 0.005)
    assert race.tolerance == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize(
    ("ways", "seed", "options"),
    [
        (OVER_LAND, 0, {}),
        (OVER_LAND, 1, {"hand_limit": 3}),
        (OVER_LAND, 2, {"stash": False}),
        (BY_THE_DESERT, 0, {}),
        (BY_THE_DESERT, 1, {"desert_tries": 2}),
        (BY_THE_DESERT, 2, {}),
        (BY_THE_DESERT, 3, {"stash": False}),
        (WITH_A_SURE_EXIT, 0, {}),
        (WITH_A_SURE_EXIT, 4, {"stash": False}),
    ],
)
def test_the_mean_is_that_of_a_plain_solver_over_tile_stash_and_hand(ways, seed, options, stored):
    racer = on_small_track(ways, seed, **options)
    plain = stored(
        lambda: plain_driving_mean(racer, cl.rally_graph(racer), "B2"), recheck=not options.get("stash", True)
    )
    for tolerance in (0.05, 0.005):
        race = cl.rally_time(racer, "B2", tolerance=tolerance)
        assert race.tolerance == tolerance
        assert race.mean() == pytest.approx(plain, abs=tolerance)


def game_by_advice(race, seed):
    """One race on the engine, with real dice."""

    def choose(view):
        racer = view.racer()
        where = {"at": view.player().at, "stash": racer.stash}
        if "discard" in view.kinds:
            return f"discard {race.discard(racer.hand, rolls_left=-(view.turn - 1) % 4, **where)}"
        return race.advice(racer.hand, tried=view.tries >= racer.rules.desert_tries, **where).moves[0]

    return solo_game(race.racer, "rally", race.start, seed, choose)


def turns_and_route(race, seed):
    game = game_by_advice(race, seed)
    chips = race.racer.board.chips
    drives = [move for move in game.moves if move.kind == "drive" and (move.roll or 0) <= chips.get(move.place, 0)]
    return (game.turn + 3) // 4, " ".join([race.start, *(move.place for move in drives)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("racer", "start", "races"),
    [
        (on_small_track(BY_THE_DESERT, 2), "B2", 300),
        pytest.param(ME, "C2", 400, marks=LONG),
        pytest.param(ME, "S2", 400, marks=LONG),
        pytest.param(on_small_track(BY_THE_DESERT, 3, stash=False), "B2", 2000, marks=LONG),
    ],
)
def test_races_that_follow_the_advice_give_the_mean_and_the_shares_of_the_routes(racer, start, races):
    race = cl.rally_time(racer, start)
    turns, routes = zip(*(turns_and_route(race, seed) for seed in range(races)), strict=True)
    assert np.mean(turns) == pytest.approx(race.mean(), abs=3 * race.std() / math.sqrt(races))
    for route, chance in race.routes.itertuples(index=False):
        error = math.sqrt((chance + 1 / races) * (1 - chance) / races)
        assert Counter(routes)[route] / races == pytest.approx(chance, abs=3.5 * error), route


def test_the_routes_the_graph_and_the_places_tell_of_one_race(by_the_desert):
    race, routes = by_the_desert, by_the_desert.routes
    assert list(routes) == ["route", "chance"]
    assert len(routes) > 2
    assert routes.chance.sum() == pytest.approx(1)
    assert routes.chance.is_monotonic_decreasing
    graph, places, finish = race.graph(), race.places, list(race.racer.rules.finish)
    for tile in graph:
        balance = graph.in_degree(tile, "chance_taken") - graph.out_degree(tile, "chance_taken")
        assert balance + (tile == "B2") == pytest.approx(places[tile].iloc[-1] if tile in places else 0, abs=1e-4)
    assert places.sum(axis=1).tolist() == pytest.approx([1] * len(places))
    assert places.filter(finish).sum(axis=1).tolist() == pytest.approx(race.cdf(places.index), abs=1e-5)
    assert places.loc[0, "B2"] == 1


def test_the_distribution_the_policy_and_the_chain_have_the_mean(by_the_desert):
    miner = by_the_desert.racer.replace(settlements=["B2-B3-C3"], roads=[])  # with two resources, the chain is small
    race = cl.rally_time(miner, "B2")
    chain = race.chain()
    turns = sparse.linalg.spsolve(sparse.eye_array(len(chain.states)) - chain.matrix, np.ones(len(chain.states)))
    policy = race.policy(min_visits=1e-7)
    means = [race.table.pmf @ race.table.index, policy.visits.sum(), chain.start @ turns]
    assert means == pytest.approx([race.mean()] * 3, abs=0.005)
    assert policy["at"][0] == "B2"
    assert "C3" in policy["at"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=LONG) for seed in range(6, 40))])
def test_choosing_is_never_slower_than_the_quickest_fixed_route(seed):
    rng = random.Random(seed)
    racer = any_racer(rng, seed)
    if seed % 2:
        racer = racer.replace(rules=racer.rules.replace(rally_graph=edited_track(rng, racer.board, dearest=5)))
    graph = cl.rally_graph(racer)
    starts = [tile for tile in ("C2", "C4", "D2", "D3", racer.board.desert) if tile in graph]
    start = rng.choice([tile for tile in starts if any(nx.descendants(graph, tile) & set(racer.rules.finish))])
    race = cl.rally_time(racer, start)
    assert race.mean() <= cl.rally_time(racer, cl.fastest_route(racer, start)).mean()
    assert race.routes.chance.sum() == pytest.approx(1)
    assert all(cl.Route(racer, route).tiles[0] == start for route in race.routes.route)


def test_the_car_waits_at_a_fork_and_drives_once_one_way_is_paid(from_c2):
    assert from_c2.advice({}, stash=AT_THE_FORK).moves == ("end",)
    assert from_c2.advice("2 brick", stash="4 wood 3 brick").moves[-1] == "drive E1"
    assert from_c2.advice({}, at="D2", stash="6 grain").moves == ("drive E2",)


def test_advice_off_the_play_is_solved_afresh(from_c2):
    """No route of the forecast comes by D4, or goes on from D1 by D2."""
    for where in ({"at": "D4", "stash": "2 grain 9 wool"}, {"at": "D1", "stash": "6 grain 2 ore"}):
        fresh = cl.rally_time(ME.replace(seat=0, hand="1 ore", stash=where["stash"]), where["at"])
        assert from_c2.advice("1 ore", **where).turns == pytest.approx(fresh.mean(), abs=0.05)


@pytest.mark.parametrize(("hand", "stash"), [("3 wood 2 wool", "11 grain"), ("2 grain", "3 wood 2 wool 9 grain")])
def test_advice_sees_a_win_on_a_route_that_the_play_had_dropped(hand, stash):
    racer = cl.Racer(cl.Board.random(25), settlements=["A1-A2-B2", "D3-D4-E3"], roads=["A2-B2", "D3-E3"])
    advice = cl.rally_time(racer, "B2").advice(hand, stash=stash)
    assert (advice.turns, advice.moves[-1]) == (pytest.approx(1), "drive E2")


def test_a_deadline_gets_at_least_the_best_fixed_chance_and_that_of_the_usual_play(from_c2):
    fixed = cl.rally_time(ME, cl.fastest_route(ME, "C2", by_turn=6), by_turn=6)
    race = cl.rally_time(ME, "C2", by_turn=6)
    assert race.cdf(6) > max(fixed.cdf(6), from_c2.cdf(6)) + 0.001
    assert race.advice("4 wood 5 brick", turn=6).chance == 1


def test_a_build_is_made_where_it_pays(from_c2):
    builds = ["road D1-E1"]  # it halves the step onto E1
    race = cl.rally_time(ME.replace(roads=[*ME.roads, "D1-D2"]), "C2", builds=builds)
    fixed = cl.rally_time(race.racer, cl.fastest_route(race.racer, "C2", builds=builds), builds=builds)
    assert race.mean() < min(fixed.mean(), cl.rally_time(race.racer, "C2").mean() + 0.01)
    *first_moves, last_move = race.advice("1 wood 1 brick", stash="4 wood 3 brick").moves
    assert (sorted(first_moves), last_move) == (["drive D1", "road D1-E1"], "drive E1")
    assert race.advice({}, stash="4 wood 3 brick", built=builds).moves == ("drive D1", "drive E1")


def test_races_that_end_at_once_or_never():
    home, stranded = cl.rally_time(ME, "E1"), cl.rally_time(cl.Racer(ME.board), "C2")
    assert (home.mean(), home.routes.to_numpy().tolist()) == (0, [["E1", 1]])
    assert (stranded.mean(), len(stranded.routes)) == (math.inf, 0)
    assert cl.rally_time(ME.replace(stash="3 ore 6 grain"), "C2").routes.to_numpy().tolist() == [["C2 D2 E2", 1]]


def test_a_question_that_is_too_large_gets_the_best_play_that_fits_and_says_so(from_c2, monkeypatch):
    monkeypatch.setattr(driving, "_ROOM", 3e5)
    race = cl.rally_time(ME, "C2")
    assert 0.05 < race.mean() - from_c2.mean() < race.tolerance


def test_builds_that_crowd_out_the_routes_never_make_the_car_slower(from_c2, monkeypatch):
    monkeypatch.setattr(driving, "_ROOM", from_c2._race.layers.size)
    builds = ["road A1-A2", "city A1-A2-B2", "city C1-C2-D1"]
    race = cl.rally_time(ME, "C2", builds=builds)
    assert race.mean() <= cl.rally_time(ME, "C2").mean()
    assert race.name.endswith("3 builds")
    assert race.tolerance > 0.05
    assert race.advice({}, at="D2", stash="6 grain", built=builds).moves == ("drive E2",)


def test_a_copy_gives_the_same_routes(by_the_desert):
    for twin in (pickle.loads(pickle.dumps(cl.rally_time(by_the_desert.racer, "B2"))), copy.deepcopy(by_the_desert)):
        assert twin.routes.equals(by_the_desert.routes)
        assert twin.advice("2 ore") == by_the_desert.advice("2 ore")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: cl.rally_time(on_small_track(OVER_LAND, 0), "A1"), "A1 is closed or cut off"),
        (lambda: cl.rally_time(ME, "Z9"), "Z9"),
        (lambda: cl.rally_time(ME, "C2", tolerance=0), "tolerance must be"),
        (lambda: cl.rally_time(ME, "D1").advice({}, at="E1"), "already stands on a finish"),
        (
            lambda: cl.rally_time(
                ME, "C2", builds=[f"road {side}" for side in ("A1-A2", "A1-B2", "C1-C2", "C1-D1", "B2-B3")]
            ),
            "up to 4 builds",
        ),
    ],
)
def test_slips_are_named(ask, message):
    with pytest.raises(cl.CatanError, match=message):
        ask()


def test_starts_are_ranked_by_the_car_that_chooses():
    racer = random_racer(0, rules=cl.Rules(finish=["B1", "B2", "B3", "B4"]))
    means = cl.rank_starts(racer, "rally").table["mean"]
    assert means.to_dict() == pytest.approx(
        {start: cl.rally_time(racer, start).mean() for start in means.index}, abs=0.01
    )


def with_no_way_back():
    """The README's racer, where a car on D1 must go on to E1."""
    track = cl.rally_graph(ME.board)
    track.remove_edges_from([("D1", there) for there in track["D1"] if there != "E1"])
    return ME.replace(seat=0, rules=cl.Rules(rally_graph=track))


def game_at_the_fork(**cards):
    """Red is the README's racer on C2, and has rolled."""
    others = {name: {"at": sea} for name, sea in zip(("blue", "white", "orange"), ("S1", "S3", "S4"), strict=True)}
    red = {"settlements": ME.settlements, "roads": ME.roads, "at": "C2"} | cards
    game = cl.Game("rally", board=ME.board, rules=with_no_way_back().rules, position={"players": others | {"red": red}})
    game.play("roll 12")
    return game


@pytest.mark.parametrize("cards", [{"stash": AT_THE_FORK}, {"stash": "3 wood 2 brick 4 grain 2 ore", "hand": "1 wood"}])
def test_a_hint_keeps_a_fork_open_and_has_the_time_of_the_car_that_chooses(cards, few_play_outs):
    game = game_at_the_fork(**cards)
    assert "drive D1" in [str(move).removeprefix("red ") for move in game.legal_moves()]
    best = cl.hints(game).table.iloc[0]
    assert "drive" not in best.move
    assert best.turns == pytest.approx(cl.rally_time(with_no_way_back().replace(**cards), "C2").mean(), abs=0.06)


def test_a_hint_does_not_wait_at_a_fork_when_it_can_finish(few_play_outs):
    assert cl.hints(game_at_the_fork(stash="4 wood 4 brick 3 ore", hand="1 brick"), count=1).moves[0].kind == "drive"


def test_the_review_blames_the_drive_that_closes_a_fork_and_not_the_wait():
    waits, drives = (game_at_the_fork(stash=AT_THE_FORK) for _ in range(2))
    waits.play("end")
    drives.play("drive D1")
    assert cl.review(waits, builds=False).mistakes.empty
    before, after = (
        cl.rally_time(with_no_way_back().replace(stash=stash), tile).mean()
        for stash, tile in [(AT_THE_FORK, "C2"), ("2 brick 4 grain 2 ore", "D1")]
    )
    assert cl.review(drives, builds=False).mistakes.cost.tolist() == pytest.approx([after - before], abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=LONG) for seed in range(2, 12))])
def test_the_review_finds_no_mistake_in_a_race_that_follows_the_advice(seed, from_c2):
    assert cl.review(game_by_advice(from_c2, seed), builds=False).mistakes.empty
