"""Games, advice, files and studies on a user's own graph."""

import copy
import json
import pickle
import random
from itertools import pairwise

import networkx as nx
import pytest
from support.cases import first, long
from support.edits import edited_race, edited_ring, edited_track
from support.games import midgame
from support.invariants import check_game

import catan_lab as cl
from catan_lab.board.resources import WAYS

RACES = ["rally", "regatta"]


def by_pips(board):
    track = cl.rally_graph(board)
    for _, there, edge in track.edges(data=True):
        edge["weight"] = WAYS.get(board.chips.get(there), 0)
    return track


def backwards(board):
    return cl.regatta_graph(board).reverse()


@pytest.fixture
def track(board):
    track = cl.rally_graph(board)
    track.remove_node("C2")
    track.remove_edge("A1", "B1")
    track["A2"]["B2"]["weight"] = 1
    track["B3"]["B4"]["weight"] = 0
    track.add_edge("B1", "D1", weight=4, resource="ore")
    return track


@pytest.mark.parametrize("variant", RACES)
def test_the_usual_graph_gives_the_very_same_game_and_file(variant):
    usual = cl.play(variant, seed=3)
    rules = cl.Rules(rally_graph=cl.rally_graph(usual.board), regatta_graph=cl.regatta_graph)
    same = cl.play(variant, seed=3, rules=rules)
    assert (same, str(same)) == (usual, str(usual))
    assert "format = 1" in str(same)


@pytest.mark.parametrize("variant", RACES)
@pytest.mark.parametrize("seed", first(2, range(20)))
def test_random_play_follows_the_graph_and_survives_a_file(variant, seed, tmp_path):
    rng, board = random.Random(seed), cl.Board.random(seed)
    options = edited_race(rng, variant, board)
    (graph,) = options.values()
    bots = rng.choices(["random", "random", "sprinter", "builder", "planner"], k=4)
    game = cl.play(variant, bots=bots, board=board, seed=seed, rules=cl.Rules(turn_limit=150, race_on=True, **options))
    check_game(game)
    for player in game.record.table.players:
        assert all(graph.has_edge(*step) for step in pairwise(tile for _, tile in player.path))
    game.save(tmp_path / "game.toml")
    assert cl.load(tmp_path / "game.toml") == game == pickle.loads(pickle.dumps(game)) == copy.copy(game)
    assert len(game.move_table) == len(cl.replay(game)._replay["frames"]) - 1
    assert game.turn_table.progress.between(0, 1).all()


@pytest.mark.slow
@pytest.mark.parametrize("variant", RACES)
def test_planners_finish_edited_races(variant):
    finished = 0
    for seed in range(40):
        board = cl.Board.random(seed)
        rules = cl.Rules(**edited_race(random.Random(seed), variant, board))
        finished += cl.play(variant, board=board, rules=rules, seed=seed).winner is not None
    assert finished >= 38


@pytest.mark.slow
@pytest.mark.parametrize("variant", RACES)
@pytest.mark.parametrize("seed", [long(0), long(1), 2, long(3)])
def test_all_advice_follows_an_edited_race(variant, seed, few_play_outs):
    rng, board = random.Random(seed), cl.Board.random(seed)
    if variant == "rally":
        rules = cl.Rules(rally_graph=edited_track(rng, board, dearest=4))
    else:
        rules = cl.Rules(regatta_graph=edited_ring(rng, board, longest=5))
    game = cl.play(variant, bots=["expert", "planner", "builder"], board=board, rules=rules, seed=seed)
    for move in rng.sample(range(len(game.moves)), 4):
        now = game.at(move)
        now.play(cl.hints(now).moves[0])
    assert cl.hints(game.at(-1)).chances[game.winner] > 0
    assert len(cl.review(game).summary) == 3
    opened = game.at(15)
    plan = cl.best_plan(opened.racer("red"), variant, opened.player("red").start, budget=0.05)
    assert plan.forecast.mean() <= plan.baseline.mean()
    assert plan.plot().data


def test_the_engine_charges_the_graphs_prices(track):
    rules = cl.Rules(rally_graph=track)
    game = midgame("rally", rules, red={"at": "B1", "hand": "5 ore"})
    assert "C2" not in [move.place for move in game.legal_moves("drive")]
    with pytest.raises(cl.RuleError, match="C2 is closed"):
        game.play("drive C2")
    game.play("drive D1")
    assert game.player("red").hand == {"ore": 1}
    assert game.move_table.sentence[1] == "red drives to D1 for 4 ore."


def test_a_ring_of_two_with_a_free_toll():
    ring = nx.DiGraph([("S2", "S5", {"weight": 0}), ("S5", "S2", {"weight": 4, "toll": "any"})])
    game = midgame("regatta", cl.Rules(regatta_graph=ring, laps=1), red={"hand": "4 wool"})
    assert [str(game.play(move)) for move in ("sail", "sail wool")] == ["red sail", "red sail wool"]
    assert (game.winner, game.player("red").hand) == ("red", {})


@pytest.mark.parametrize("ring_of", [cl.regatta_graph, backwards])
def test_a_sail_is_told_with_the_harbour_and_the_cards_paid(ring_of, board):
    ring = ring_of(board)
    game = midgame("regatta", cl.Rules(regatta_graph=ring), red={"hand": "2 wood 2 brick 2 wool 2 grain 14 ore"})
    for _ in ring.edges:
        before = game.player("red")
        paid_in = game.play(game.legal_moves("sail")[-1]).resource
        after = game.player("red")
        cards, harbour = before.hand[paid_in] - after.hand[paid_in], ring[before.at][after.at]["harbour"]
        lap = ", ending lap 1" if after.at == after.start else ""
        assert game.move_table.sentence.iloc[-1] == f"red pays {cards} {paid_in} to sail past {harbour}{lap}."


def test_cars_share_a_start_only_when_too_few_are_left(board):
    track = cl.rally_graph(board)
    track.remove_node("A1")
    game = cl.Game("rally", board=board, rules=cl.Rules(rally_graph=track))
    with pytest.raises(cl.RuleError, match="S1 is closed"):
        game.play("start S1")
    choices = []
    for _ in range(4):
        choices.append([move.place for move in game.legal_moves()])
        game.play(game.legal_moves()[0])
    assert choices == [["S2", "S3", "S4"], ["S3", "S4"], ["S4"], ["S2", "S3", "S4"]]


@pytest.mark.slow
def test_a_car_in_a_dead_end_is_out_of_the_race(board):
    track = cl.rally_graph(board)
    track.remove_edges_from(list(track.out_edges("B2")))
    red = {"at": "A2", "hand": "6 brick", "settlements": ["B3-B4-C4"]}
    game = midgame("rally", cl.Rules(rally_graph=track), red=red, blue={"at": "D1", "settlements": ["A1-A2-B2"]})
    game.play("drive B2")
    hints = cl.hints(game)
    assert (hints.moves, hints.chances["red"]) == ((), 0)
    assert "dead end" in repr(hints)
    whole = cl.play_on(game, bots=["expert", "expert", "sprinter"])
    assert whole.winner == "blue"
    assert cl.review(whole).summary["at last"]["red"] == float("inf")
    with pytest.raises(cl.RuleError, match="B2 is a dead end"):
        cl.fastest_route(game.racer("red"), "B2")


def test_the_graph_is_copied(track, board):
    rules = cl.Rules(rally_graph=track)
    track["B1"]["D1"]["weight"] = 9
    cl.rally_graph(board, rules=rules).clear()
    assert cl.rally_graph(board, rules=rules)["B1"]["D1"]["weight"] == 4


def test_new_rules_call_a_function_afresh(board):
    def with_price(board):
        track = cl.rally_graph(board)
        track["S2"]["A2"]["weight"] = price
        return track

    for price in (1, 5):
        assert cl.rally_graph(board, rules=cl.Rules(rally_graph=with_price))["S2"]["A2"]["weight"] == price


def test_a_game_file_holds_only_what_differs(track, board):
    text = str(cl.Game("rally", board=board, rules=cl.Rules(rally_graph=track)))
    assert text.startswith("format = 2\n")
    assert "close C2\nA1 -> B1: none\nA2 -> B2: 1 brick\nB1 -> D1: 4 ore\nB3 -> B4: free\n" in text


def typed_game(tmp_path, board, variant, changes):
    (tmp_path / "typed.toml").write_text(
        f'format = 2\nvariant = "{variant}"\nplayers = ["a", "b", "c"]\nboard = """\n{board}"""\nmoves = ""\n'
        f'[rules]\n{variant}_graph = """\n{changes}\n"""\n',
        encoding="utf-8",
    )
    return cl.load(tmp_path / "typed.toml")


def test_changes_are_read_as_people_type_them(track, board, tmp_path):
    typed = "Closed: c2  # a rockfall\n\na1 to b1: none\nA2→B2 clay 1\n B1 -> D1 = 4 stone.\nB3->B4: 0"
    assert typed_game(tmp_path, board, "rally", typed).rules == cl.Rules(rally_graph=track)
    ring = typed_game(tmp_path, board, "regatta", "close S4\nS2 -> S6: 5 any").rules
    leg = {"weight": 5, "toll": "3:1", "harbour": "S3", "made_for": "S6: between the ore and 3:1 harbours"}
    assert cl.regatta_graph(board, rules=ring)["S2"] == {"S6": leg}


@pytest.mark.parametrize(
    ("variant", "typed", "cause"),
    [
        ("rally", "B1 D1", "line 1 of rally_graph.*write"),
        ("rally", "B1 -> D9: 4 ore", "'D9' is not a tile"),
        ("rally", "B1 -> D1: 4", "name the resource"),
        ("rally", "B1 -> D1: 1.5 ore", "whole number"),
        ("rally", "B1 -> D1: none", "no such edge"),
        ("rally", "B1 -> D1: 4 ore\nB1 -> D1: 5 ore", "line 2.*earlier line"),
        ("rally", "close D1\nB1 -> D1: 4 ore", "closes D1"),
        ("rally", "close E1 E2 E3", "cannot be reached"),
        ("regatta", "S2 -> S6: 2 ore", "no edge leads into the node S4"),
    ],
)
def test_a_faulty_change_is_named(board, tmp_path, variant, typed, cause):
    with pytest.raises(cl.CatanError, match=cause):
        typed_game(tmp_path, board, variant, typed)


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "function"), [("rally", by_pips), long("regatta", backwards)])
def test_a_study_with_a_function_is_stored_as_data_and_resumes_only_with_it(variant, function, tmp_path):
    def study(function, games, **options):
        return cl.simulate(variant, games=games, seed=1, rules=cl.Rules(**{f"{variant}_graph": function}), **options)

    study(function, 4, folder=tmp_path, workers=2)
    assert json.loads((tmp_path / "study.json").read_text())["format"] == 3
    resumed = study(lambda board: function(board), 6, folder=tmp_path)
    assert resumed.table.equals(study(function, 6).table)
    loaded = cl.load_study(tmp_path)
    game = loaded.game(5)
    assert game.rules == cl.Game(variant, board=game.board, rules=resumed.rules).rules != cl.Rules()
    assert loaded.plot("traffic" if variant == "rally" else "waits").data
    assert len(loaded.versus(cl.simulate(variant, games=6, seed=1), "game_turns").table) == 4
    for other in (getattr(cl, f"{variant}_graph"), None):
        with pytest.raises(cl.CatanError, match="has rules"):
            study(other, 8, folder=tmp_path)


@pytest.mark.slow
def test_a_study_on_one_board_keeps_its_graph(track, board, tmp_path):
    asked = {"games": 3, "seed": 1, "board": board, "folder": tmp_path}
    cl.simulate("rally", rules=cl.Rules(rally_graph=track), **asked)
    assert cl.load_study(tmp_path).rules == cl.Rules(rally_graph=track)
    track["B1"]["D1"]["weight"] = 5
    with pytest.raises(cl.CatanError, match="has rules"):
        cl.simulate("rally", rules=cl.Rules(rally_graph=track), **asked)
    with pytest.raises(cl.CatanError, match=r"another board.*give a function"):
        cl.simulate("rally", rules=cl.Rules(rally_graph=track), seed=1, folder=tmp_path / "random")
    assert not (tmp_path / "random").exists()
