import pickle

import pytest

import catan_lab as cl
from catan_lab.board.places import CORNERS, SIDES
from catan_lab.board.racer import pieces_of


def test_income_and_rates(me):
    pips = {"wood": 2 + 5, "brick": 5, "wool": 1, "grain": 4, "ore": 3}
    assert me.income == pytest.approx({resource: ways / 36 for resource, ways in pips.items()})
    assert me.replace(settlements=[], cities=["A1-A2-B2"]).income["brick"] == pytest.approx(10 / 36)
    rates = me.replace(settlements=["A1-S1-S2", "A2-A3-S3"]).rates
    assert rates == {"wood": 3, "brick": 3, "wool": 3, "grain": 2, "ore": 3}


def test_a_racer_is_a_value(me):
    same = me.replace(settlements=["d1-c2-c1", "B2-A2-A1"], hand={"sheep": 0})
    assert same == me == pickle.loads(pickle.dumps(me))
    assert hash(same) == hash(me)
    with pytest.raises(AttributeError):
        me.seat = 2
    with pytest.raises(TypeError):
        me.hand["ore"] = 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"settlements": ["A1-A2-B2", "A2-B2-B3"]}, "distance rule"),
        ({"taken": ["A2-B2-B3"]}, "distance rule"),
        ({"cities": ["A1-A2-B2"]}, "listed 2 times"),
        ({"settlements": ["A1-A2-C3"]}, "not a corner"),
        ({"roads": ["S1-S2"]}, "not a side"),
        ({"roads": SIDES[:16]}, "15 roads"),
        ({"settlements": [], "cities": ["A1-S1-S2", "A3-S4-S5", "C5-S6-S7", "E3-S9-S10", "C1-S15-S16"]}, "4 cities"),
        ({"hand": {"ore": -1}}, "0 or more"),
        ({"hand": {"ore": 1.5}}, "whole number"),
        ({"hand": {"gold": 1}}, "not a resource"),
        ({"hand": {"ore": 10}, "stash": {"ore": 10}}, "only 19"),
        ({"stash": {"ore": 1}, "rules": cl.Rules(stash=False)}, "no stash"),
        ({"players": 5}, "from 3 to 4"),
        ({"seat": 5}, "from 0 to 4"),
        ({"road": []}, "did you mean roads"),
    ],
)
def test_a_bad_racer_names_its_cause(me, changes, cause):
    with pytest.raises(cl.CatanError, match=cause):
        me.replace(**changes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("lap", 2), ("laps", 0), ("laps", True), ("laps", 101), ("finish", []), ("finish", ["S1"])],
        *[("desert_tries", 0), ("discount", "near"), ("stash", "no"), ("tolls", [2]), ("hand_limit", -1)],
    ],
)
def test_senseless_options_are_refused_by_name(name, value):
    with pytest.raises(cl.CatanError, match=name):
        cl.Rules(**{name: value})


def test_a_harbour_serves_just_the_two_corners_that_it_faces(board):
    served = {corner for corner in CORNERS if min(cl.Racer(board, settlements=[corner]).rates.values()) < 4}
    assert served == {corner for corner, harbour in board.corner_graph().nodes(data="harbour") if harbour}
    assert "A3-S3-S4" not in served  # it touches the harbour's tile, but is not on its pier


def test_an_opponents_settlement_ends_ones_road(board):
    free = cl.Racer(board, settlements=["A1-A2-B2"], roads=["A2-B2", "B2-B3"])
    open_end, blocked = pieces_of(free), pieces_of(free.replace(taken=["B2-B3-C3"]))
    beyond = ["B2-C3", "B3-C3"]
    assert [open_end.obstacle("road", side) for side in beyond] == [None, None]
    assert all("free of opponents" in blocked.obstacle("road", side) for side in beyond)
    assert set(blocked.sites("road")) == set(open_end.sites("road")) - set(beyond) != set(open_end.sites("road"))


@pytest.mark.parametrize("held_as", ["settlements", "cities", "taken"])
def test_any_building_keeps_a_settlement_off_the_next_corner(board, held_as):
    pieces = pieces_of(cl.Racer(board, roads=["A2-B2", "B2-B3"], **{held_as: ["A1-A2-B2"]}))
    assert pieces.sites("settle") == ["B2-B3-C3"]
    assert "next to the building on A1-A2-B2" in pieces.obstacle("settle", "A2-B2-B3")
