"""Graphs as files and as pictures."""

import networkx as nx
import pytest

import catan_lab as cl
from catan_lab.board.places import position

READERS = {".graphml": nx.read_graphml, ".gexf": nx.read_gexf}


def all_graphs(me):
    board = me.board
    yield from (board.tile_graph(), board.corner_graph(), board.side_graph())
    yield from (cl.rally_graph(board), cl.rally_graph(me), cl.regatta_graph(board))
    yield from (cl.rally_time(me, "D1 E1").graph(), cl.regatta_time(me, "S2", tolls_paid=16).graph())


@pytest.mark.parametrize("suffix", READERS)
def test_every_graph_of_the_kit_is_saved_whole_and_left_as_it_was(me, suffix, tmp_path):
    for graph in all_graphs(me):
        before = graph.copy()
        cl.save_graph(graph, tmp_path / f"graph{suffix}")
        read = READERS[suffix](tmp_path / f"graph{suffix}")
        assert nx.utils.graphs_equal(graph, before)
        assert (read.is_directed(), set(read), len(read.edges)) == (graph.is_directed(), set(graph), len(graph.edges))
        for node, attributes in graph.nodes(data=True):
            assert (read.nodes[node]["x"], read.nodes[node]["y"]) == pytest.approx(attributes["pos"])
        for here, there, attributes in graph.edges(data=True):
            plain = {name: value for name, value in attributes.items() if value is not None and name != "waits"}
            assert plain.items() <= read[here][there].items()


@pytest.mark.parametrize("suffix", READERS)
def test_what_networkx_reads_back_is_the_same_race(me, suffix, tmp_path):
    track = cl.rally_graph(me)
    track.add_edge("B1", "D1", weight=4, resource="ore")
    for option, graph in (("rally_graph", track), ("regatta_graph", cl.regatta_graph(me.board).reverse())):
        cl.save_graph(graph, tmp_path / f"race{suffix}")
        read = READERS[suffix](tmp_path / f"race{suffix}")
        assert cl.Rules(**{option: read}) == cl.Rules(**{option: graph})
        cl.save_graph(read, tmp_path / f"again{suffix}")


def test_an_edited_file_is_kept(board, tmp_path):
    path, ring = tmp_path / "ring.graphml", cl.regatta_graph(board)
    cl.save_graph(ring, path)
    path.write_bytes(edited := path.read_bytes().replace(b"grain", b"wool"))
    with pytest.raises(cl.CatanError, match="overwrite=True"):
        cl.save_graph(ring, path)
    assert path.read_bytes() == edited
    cl.save_graph(ring, path, overwrite=True)
    assert nx.read_graphml(path)["S2"]["S4"]["toll"] == "grain"


@pytest.mark.parametrize(("name", "cause"), [("ring.png", "change the suffix"), ("nowhere/ring.gexf", "cannot write")])
def test_a_bad_path_leaves_no_file(board, tmp_path, name, cause):
    with pytest.raises(cl.CatanError, match=cause):
        cl.save_graph(cl.regatta_graph(board), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_widths_follow_the_values(board):
    graph = nx.Graph([("A1", "A2", {"load": 1}), ("B2", "C2", {"load": 5}), ("D1", "E1", {"load": 10})])
    figure = cl.plot_graph(graph, board, width="load")
    lines = [trace for trace in figure.data if trace.mode == "lines" and len(trace.x) == 3]
    drawn = {(line.x[1], line.y[1]): line.line.width for line in lines}
    middles = [tuple(round(at, 5) for at in position(side)) for side in ("A1-A2", "B2-C2", "D1-E1")]
    assert [drawn[middle] for middle in middles] == [2, 6, 11]


def test_the_highest_node_is_darkest_and_every_node_shows_its_value(board):
    graph = cl.rally_graph(board)
    values = nx.betweenness_centrality(graph)
    figure = cl.plot_graph(graph, board, colour=values)
    assert sorted(note.text for note in figure.layout.annotations) == sorted(f"{one:.3g}" for one in values.values())
    darkest = next(trace for trace in figure.data if trace.fillcolor == "#4b2a7b")
    corners = {(round(x, 3), round(y, 3)) for x, y in zip(darkest.x, darkest.y, strict=True) if x is not None}
    best_x, best_y = position(max(values, key=values.get))
    assert (round(best_x, 3), round(best_y + 3**-0.5, 3)) in corners


def test_names_stay_text(board):
    graph = nx.DiGraph([("A1", "A2", {"<b>kind</b>": "<i>x</i>"})])
    assert "<i>" not in cl.plot_graph(graph, board, colour="<b>kind</b>").to_json().replace("\\u003c", "<")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"width": "wieght"}, "did you mean weight"),
        ({"width": "toll"}, "needs numbers"),
        ({"colour": {("S2", "S8"): 1}}, "no edge of the graph"),
        ({"colour": 3}, "attribute's name"),
    ],
)
def test_values_that_do_not_fit_are_named(board, options, cause):
    with pytest.raises(cl.ReadError, match=cause):
        cl.plot_graph(cl.regatta_graph(board), board, **options)


def test_gephi_gets_each_tile_at_its_place_on_the_map(board, tmp_path):
    cl.save_graph(board.tile_graph(), tmp_path / "tiles.gexf")
    for tile, viz in nx.read_gexf(tmp_path / "tiles.gexf").nodes(data="viz"):
        assert (viz["position"]["x"] / 100, viz["position"]["y"] / 100) == pytest.approx(position(tile), abs=1e-3)
