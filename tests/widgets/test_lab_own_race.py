"""The lab on a user's own graph."""

import pytest
from support.cases import long
from support.lab_user import User

import catan_lab as cl

pytestmark = pytest.mark.slow


@pytest.fixture
def racer(me):
    track = cl.rally_graph(me.board, rules=cl.Rules(finish=["C1", "E1"]))
    track.remove_nodes_from(["S2", "C2"])
    track.add_edge("A1", "E1", weight=2, resource="ore")
    ring = cl.regatta_graph(me.board).reverse()
    ring.remove_nodes_from(["S2", "S4"])
    ring.add_edge("S6", "S18", weight=1, toll="ore")
    return me.replace(
        rules=cl.Rules(rally_graph=track, regatta_graph=ring, laps=1, finish=["C1", "E1"]),
        taken=["A1-B2", "A1-A2", "C1-C2", "C1-D1"],
    )


@pytest.mark.parametrize("view", ["board", long("routes"), "regatta"])
def test_each_view_shows_the_race_and_its_code_makes_it_again(racer, view):
    lab = cl.lab(racer, view=view)
    lab.wait()
    assert ("no stop" if view == "regatta" else "tunnel") in User(lab).map._picture
    assert not User(lab).is_refused
    names = {}
    exec(lab.code[: lab.code.index("\n", lab.code.index("me = ")) if view != "board" else None], names)
    for graph in (cl.rally_graph, cl.regatta_graph):
        made, wanted = (graph(racer.board, rules=one.rules) for one in (names["me"], racer))
        assert dict(made.edges) == dict(wanted.edges)


def test_a_route_is_drawn_through_a_tunnel_and_not_over_a_closed_tile(racer):
    user = User(cl.lab(racer, view="routes"), is_patient=False)
    assert "C2 is closed in this race" in user.click("S1", "A1", "C2")
    user.click("E1")
    assert str(user.lab.routes["yours"]) == "S1 A1 E1: 12 cards (12 ore)"


def test_the_races_are_reset_before_the_board_changes(racer):
    user = User(cl.lab(racer, view="board"))
    user.press("board")
    assert "fits only this board; first reset it" in user.set("Random, from seed", "5")
    user.press("races", "reset both races", "board")
    user.set("Random, from seed", "5")
    assert (user.lab.racer.board, user.lab.racer.rules) == (cl.Board.random(5), cl.Rules(laps=1, finish=["C1", "E1"]))
