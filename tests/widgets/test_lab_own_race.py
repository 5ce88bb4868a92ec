"""The lab on a user's own graph."""

import pytest

import catan_lab as cl

pytestmark = pytest.mark.slow


@pytest.fixture
def racer(me):
    track = cl.rally_graph(me.board)
    track.remove_nodes_from(["S2", "C2"])
    track.add_edge("A1", "E1", weight=2, resource="ore")
    ring = cl.regatta_graph(me.board).reverse()
    ring.remove_nodes_from(["S2", "S4"])
    ring.add_edge("S6", "S18", weight=1, toll="ore")
    return me.replace(rules=cl.Rules(rally_graph=track, regatta_graph=ring, laps=1))


@pytest.mark.parametrize("view", ["board", "routes", "regatta"])
def test_each_view_shows_the_race_and_its_code_makes_it_again(racer, view):
    lab = cl.lab(racer, view=view)
    lab.wait()
    assert ("no stop" if view == "regatta" else "tunnel") in lab._html
    assert "notice wrong" not in lab._html
    names = {}
    exec(lab.code[: lab.code.index("\n", lab.code.index("me = ")) if view != "board" else None], names)
    for graph in (cl.rally_graph, cl.regatta_graph):
        made, wanted = (graph(racer.board, rules=one.rules) for one in (names["me"], racer))
        assert dict(made.edges) == dict(wanted.edges)


def test_a_route_is_drawn_through_a_tunnel_and_not_over_a_closed_tile(racer):
    lab = cl.lab(racer, view="routes")
    for tile in ("A1", "C2"):
        lab._act("routes", "click", tile)
    assert "C2 is closed in this race" in lab._html
    lab._act("routes", "click", "E1")
    lab.wait()
    assert str(lab.routes["yours"]) == "S1 A1 E1: 12 cards (12 ore)"


def test_a_graph_is_dropped_before_the_board_changes(racer):
    lab = cl.lab(racer, view="board")
    lab._act("board", "seed", 5)
    assert "fits only this board; first drop it" in lab._html
    lab._act("board", "page", "rules")
    assert lab._html.count("drop it</button>") == 2
    for option in ("rally_graph", "regatta_graph"):
        lab._act("board", "drop_graph", option)
    lab._act("board", "seed", 5)
    assert (lab.racer.board, lab.racer.rules) == (cl.Board.random(5), cl.Rules(laps=1))
