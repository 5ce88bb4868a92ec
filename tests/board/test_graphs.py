"""What a user's own graph may hold, and how it shows."""

import math
from decimal import Decimal

import networkx as nx
import numpy as np
import pytest

import catan_lab as cl
from catan_lab.board.race_graphs import RALLY_GRAPH, read_changes


def changed(graph, here, there, **attributes):
    graph.add_edge(here, there, **attributes)
    return graph


def without(graph, *nodes):
    graph.remove_nodes_from(nodes)
    return graph


def marked_as_finish(graph, tile, mark=True, name="finish"):
    graph.nodes[tile][name] = mark
    return graph


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda track: changed(track, "B1", "F1", weight=1, resource="ore"), "node 'F1' is not a tile.*remove it"),
        (lambda track: changed(track, "A2", "B2", weight=-1), "A2 -> B2.* -1; set weight"),
        (lambda track: changed(track, "A2", "B2", weight=1.5), "A2 -> B2.* 1.5; set weight"),
        (lambda track: changed(track, "A2", "B2", weight=math.nan), "A2 -> B2.* no weight; set weight"),
        (lambda track: changed(track, "A2", "B2", weight="a few"), "A2 -> B2.* 'a few'; set weight"),
        (lambda track: changed(track, "A2", "B2", weight="1.5"), "A2 -> B2.* 1.5; set weight"),
        (lambda track: changed(track, "A2", "B2", weight="inf"), "A2 -> B2.* inf; set weight"),
        (lambda track: changed(track, "A2", "B2", resource=math.nan), "A2 -> B2.* no resource"),
        (lambda track: changed(track, "A2", "B2", road="gravel"), "A2 -> B2.*'gravel'; set road"),
        (lambda track: changed(track, math.nan, "B2", weight=0), "node nan is not a tile"),
        (lambda track: marked_as_finish(track, "E2", False), r"E2 is no longer marked.*finish=\['E1', 'E3'\]"),
        (lambda track: marked_as_finish(track, "D1", "true"), r"D1 is marked.*finish=\['D1', 'E1', 'E2', 'E3'\]"),
        (lambda track: marked_as_finish(track, "D1", "maybe"), "node D1.*'maybe'; set finish"),
        (lambda track: marked_as_finish(track, "D1", name="finsh"), "node D1.*'finsh' has no effect"),
        (lambda track: nx.DiGraph(track, finish=["D2"]), r"D2 is marked.*finish=\['D2'\]"),
        (lambda track: changed(track, "A2", "B2", weight=20), r"A2 -> B2.* from 0 \(free\) to 19"),
        (lambda track: changed(track, "B1", "D1", resource="ore"), "B1 -> D1.* no weight"),
        (lambda track: changed(track, "B1", "D1", weight=4), "B1 -> D1.* no resource"),
        (lambda track: changed(track, "A2", "B2", resource="gold"), "A2 -> B2.*'gold' is not a resource"),
        (lambda track: changed(track, "B2", "B2", weight=0), "B2 -> B2.*another tile"),
        (lambda track: changed(track, "C3", "S7", weight=0), "C3 -> S7 leaves the desert"),
        (lambda track: changed(nx.MultiDiGraph(track), "A2", "B2", weight=0), "A2 -> B2.*twice"),
        (lambda track: marked_as_finish(track, "D1"), "D1 is marked.*finish="),
        (lambda track: track.to_undirected(), "no direction.*to_directed"),
        (lambda track: without(track, "C1", "C2", "C3", "C4", "C5"), "cannot be reached from S1, S2, S3, S4"),
        (lambda track: track.reverse(), "cannot be reached"),
        (lambda track: nx.DiGraph(), "cannot be reached"),
        (lambda track: cl.rally_graph(cl.Board.random(1)), "another board.*node A1 was"),
        (lambda track: "track.graphml", "networkx graph"),
        (lambda track: lambda board: 1 / 0, "function <lambda> raised ZeroDivisionError"),
        (lambda track: lambda board: None, "returned None"),
        (lambda track: lambda board: track.to_undirected(), "no direction"),
    ],
)
def test_a_bad_track_is_refused_with_its_cause(board, edit, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.Racer(board, rules=cl.Rules(rally_graph=edit(cl.rally_graph(board))))


def two_rings(ring):
    ring.remove_edges_from([("S4", "S6"), ("S18", "S2")])
    return changed(changed(ring, "S4", "S2", weight=0), "S18", "S6", weight=0)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda ring: without(ring, "S6"), "no edge leads out of the node S4.*one cycle"),
        (lambda ring: changed(ring, "S2", "S6", weight=1, toll="ore"), "2 edges lead out of the node S2"),
        (lambda ring: marked_as_finish(ring, "S6"), "S6 is marked as a finish"),
        (two_rings, "from the node S2 never comes to S6"),
        (lambda ring: nx.relabel_nodes(ring, {"S2": "A1"}), "A1 is land"),
        (lambda ring: changed(ring, "S2", "S4", toll="gold"), "S2 -> S4.*'gold' is not a resource"),
        (lambda ring: changed(ring, "S2", "S4", toll=None), "S2 -> S4.*no toll"),
        (lambda ring: changed(ring, "S2", "S4", weight=99), "S2 -> S4.*to 19"),
        (lambda ring: cl.regatta_graph(cl.Board.random(1)), "another board"),
        (lambda ring: nx.DiGraph(), "no edge"),
    ],
)
def test_a_bad_ring_is_refused_with_its_cause(board, edit, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.Game("regatta", board=board, rules=cl.Rules(regatta_graph=edit(cl.regatta_graph(board))))


def test_weights_and_names_are_read_as_elsewhere(board):
    plain = changed(cl.rally_graph(board), "B1", "D1", weight=4, resource="wool")
    for weight in (4.0, np.int64(4), np.float32(4), "4", " 4.0", Decimal(4)):
        typed = changed(cl.rally_graph(board), "b1", "d1", weight=weight, resource="Sheep")
        assert cl.Rules(rally_graph=typed) == cl.Rules(rally_graph=plain)


def test_the_rules_finish_goes_with_the_usual_marks_or_with_its_own(board):
    moved = cl.Rules(finish=["D2"])
    tracks = cl.rally_graph(board), cl.rally_graph(board, rules=moved)
    assert len({moved.replace(rally_graph=track) for track in tracks}) == 1


def tags(figure):
    return [note.text for note in figure.layout.annotations]


def test_maps_show_what_differs(me):
    track = changed(without(cl.rally_graph(me.board), "C2"), "B1", "D1", weight=7, resource="ore")
    track["A3"]["B4"]["weight"] = 1
    track.remove_edge("A1", "B1")
    for here in track.predecessors("E3"):
        track[here]["E3"]["weight"] = 2
    racer = me.replace(rules=cl.Rules(rally_graph=track))
    game = cl.Game("rally", board=me.board, rules=racer.rules)
    for figure in (racer.plot(), game.plot(), cl.Route(racer, "D1 E1").plot()):
        assert {"closed", "to B1:<br>closed", "tunnel<br><b>7 ore</b>", "to B4:<br>1 brick", "2 wool"} <= set(
            tags(figure)
        )
    assert tags(me.plot()) == []


@pytest.mark.parametrize(("reverse", "turning"), [(False, -1), (True, 1)])
def test_a_ring_is_drawn_in_its_direction(me, reverse, turning):
    ring = cl.regatta_graph(me.board, rules=cl.Rules(tolls=(1, 1)))
    figure = me.replace(rules=cl.Rules(regatta_graph=ring.reverse() if reverse else ring)).plot()
    (line,) = (trace for trace in figure.data if trace.mode == "lines" and trace.line.color == "#0061a8")
    legs = zip(line.x[::3], line.y[::3], line.x[1::3], line.y[1::3], strict=True)
    assert [np.sign(x * next_y - y * next_x) for x, y, next_x, next_y in legs] == [turning] * 18


@pytest.mark.parametrize(
    ("option", "edge", "slip", "meant"),
    [
        ("rally_graph", ("A2", "B2"), {"wieght": 1}, "weight"),
        ("rally_graph", ("A2", "B2"), {"wight": 1}, "weight"),
        ("rally_graph", ("A2", "B2"), {"weights": 1}, "weight"),
        ("rally_graph", ("A2", "B2"), {"Weight ": 1}, "weight"),
        ("rally_graph", ("A2", "B2"), {"resouce": "ore"}, "resource"),
        ("rally_graph", ("A2", "B2"), {"resorse": "ore"}, "resource"),
        ("rally_graph", ("A2", "B2"), {"tolls": "ore"}, "resource"),
        ("regatta_graph", ("S2", "S4"), {"tolls": "ore"}, "toll"),
        ("regatta_graph", ("S2", "S4"), {"tol": "ore"}, "toll"),
        ("regatta_graph", ("S2", "S4"), {"habour": "S3"}, "harbour"),
        ("rally_graph", ("A2", "B2"), {"Resource": "ore"}, "resource"),
        ("rally_graph", ("A2", "B2"), {"toll": "ore"}, "resource"),
        ("regatta_graph", ("S2", "S4"), {"resource": "ore"}, "toll"),
        ("regatta_graph", ("S2", "S4"), {"harbor": "S3"}, "harbour"),
    ],
)
def test_a_misnamed_price_is_refused_and_any_other_attribute_is_kept_out_of_it(board, option, edge, slip, meant):
    graph = getattr(cl, option)(board)
    usual = cl.Rules(**{option: graph})
    graph.edges[edge].update(height=3, cost=1, betweenness=0.5, width=2, source="A2", weighted=True, weight_2=1, roll=8)
    graph.edges[edge].update(colour=np.array([0.1, 0.2, 0.3]), label="C4", tile="C4", total=3, load=[1, 2])
    graph.nodes[edge[0]].update(label="C4", weight=3, resource="ore", finished=True, pos=np.zeros(2))
    assert cl.Rules(**{option: graph}) == usual
    graph.edges[edge].update(slip)
    with pytest.raises(cl.ReadError, match=f"{edge[0]} -> {edge[1]}: .* has no effect in this race; set {meant} "):
        cl.Rules(**{option: graph})


@pytest.mark.parametrize(("made", "given"), [("rally_graph", "regatta_graph"), ("regatta_graph", "rally_graph")])
def test_the_other_races_graph_is_recognised(board, made, given):
    with pytest.raises(cl.ReadError, match=f"give it as {made}="):
        cl.Rules(**{given: getattr(cl, made)(board)})


@pytest.mark.parametrize(("fail", "cause"), [(lambda: {}["A1"], "KeyError"), (nx.DiGraph, "cannot be reached")])
def test_a_study_shows_the_board_on_which_a_function_fails(fail, cause):
    def fails_on_some(board):
        return fail() if board.resources["A1"] == "wood" else cl.rally_graph(board)

    with pytest.raises(cl.CatanError, match=cause) as caught:
        cl.simulate("rally", games=30, seed=1, workers=1, rules=cl.Rules(rally_graph=fails_on_some))
    assert cl.Board.parse(str(caught.value).partition("The board was")[2]).resources["A1"] == "wood"


def test_closing_can_be_typed_as_a_sentence(board):
    usual = RALLY_GRAPH.usual_edges(board, cl.Rules())
    typed = read_changes(RALLY_GRAPH, "close C2 and B4\nclose A1 -> A2", usual)
    assert typed == read_changes(RALLY_GRAPH, "close C2\nclose B4\nA1 -> A2: none", usual) != usual
