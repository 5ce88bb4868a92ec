"""A graph that has been through a table or another program is still the same race."""

import csv
import io
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rustworkx

import catan_lab as cl

SAMPLES = Path(__file__).parents[1] / "reference" / "graphs"


def from_table(table):
    return nx.from_pandas_edgelist(table, edge_attr=True, create_using=nx.DiGraph)


def read_csv(source, **options):
    return from_table(pd.read_csv(source, **options))


def as_csv(graph, **options):
    return io.StringIO(nx.to_pandas_edgelist(graph).to_csv(index=False, **options))


@pytest.fixture(params=["rally_graph", "regatta_graph"])
def race(request, me):
    """The option's name, and a graph with gaps, free edges, and both ints and floats."""
    if request.param == "rally_graph":
        graph = cl.rally_graph(me)
        graph.add_edge("B1", "D1", weight=4.0, resource="ore", lit=True)
    else:
        graph = cl.regatta_graph(me.board)
        graph.remove_node("S4")
        graph.add_edge("S2", "S6", weight=1.0, toll="grain")
        graph["S6"]["S8"].update(weight=0, toll=None)
    return request.param, graph


def assert_same_race(option, graph, other):
    assert getattr(cl.Rules(**{option: other}), option).edges == getattr(cl.Rules(**{option: graph}), option).edges


@pytest.mark.parametrize(
    ("name", "read", "start", "cards"),
    [
        ("edge_list.csv", read_csv, "S2", 21),
        ("blank_cell.csv", read_csv, "S1", 24),
        ("weight_left_out.gexf", nx.read_gexf, "S2", 18),
        ("renumbered.graphml", nx.read_graphml, "S1", 24),
    ],
)
def test_other_programs_files_have_their_prices(board, tmp_path, name, read, start, cards):
    graph = read(SAMPLES / name)
    cl.save_graph(graph, tmp_path / "again.graphml")
    cl.save_graph(graph, tmp_path / "again.gexf")
    for one in (graph, nx.read_graphml(tmp_path / "again.graphml"), nx.read_gexf(tmp_path / "again.gexf")):
        route = cl.cheapest_route(cl.Racer(board, rules=cl.Rules(rally_graph=one)), start)
        assert f": {cards} cards" in repr(route)


TABLES = {
    "pandas": lambda graph: from_table(nx.to_pandas_edgelist(graph)),
    "nullable types": lambda graph: from_table(nx.to_pandas_edgelist(graph).convert_dtypes()),
    "zeros": lambda graph: from_table(nx.to_pandas_edgelist(graph).astype(object).fillna(0.0)),
    "csv": lambda graph: read_csv(as_csv(graph)),
    "arrow": lambda graph: read_csv(as_csv(graph), dtype_backend="pyarrow"),
    "text": lambda graph: from_table(pd.DataFrame(csv.DictReader(as_csv(graph)))),
    "R": lambda graph: read_csv(as_csv(graph, na_rep="NA"), keep_default_na=False),
    "FALSE": lambda graph: read_csv(as_csv(graph, na_rep="FALSE")),
    "spaces": lambda graph: from_table(pd.read_csv(as_csv(graph), dtype=str, na_filter=False).map(" {} ".format)),
    "Gephi's headings": lambda graph: nx.from_pandas_edgelist(
        pd.read_csv(as_csv(graph)).rename(columns=str.title), "Source", "Target", True, nx.DiGraph
    ),
    "spreadsheet": lambda graph: read_csv(io.StringIO(as_csv(graph).read().replace("3:1", "3:01") + ",,,\n,,,\n")),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_keeps_the_race(race, table):
    option, graph = race
    assert_same_race(option, graph, TABLES[table](graph))


def through_igraph(path):
    igraph.Graph.Read_GraphML(str(path)).write_graphml(str(path))
    return nx.read_graphml(path)


def through_rustworkx(path):
    (read,) = rustworkx.read_graphml(str(path))
    graph = nx.DiGraph(list(read.weighted_edge_list()))
    graph.add_nodes_from(enumerate(read.nodes()))
    return graph


def through_yed(path):
    """yEd numbers the nodes, and networkx takes the label that yEd shows, which is none at first."""
    graph = nx.convert_node_labels_to_integers(nx.read_graphml(path))
    nx.set_node_attributes(graph, None, "label")
    return nx.relabel_nodes(graph, "n{}".format)


@pytest.mark.parametrize("through", [through_igraph, through_rustworkx, through_yed])
def test_another_program_keeps_the_race_and_its_board(race, through, tmp_path, board):
    option, graph = race
    cl.save_graph(graph, tmp_path / "race.graphml")
    back = through(tmp_path / "race.graphml")
    assert cl.Rules(**{option: back}) == cl.Rules(**{option: graph})
    labels = [
        sorted(note.text for note in cl.plot_graph(one, board, colour=dict(one.degree)).layout.annotations)
        for one in (back, graph)
    ]
    assert labels[0] == labels[1]


@pytest.mark.filterwarnings("ignore:.*attribute:RuntimeWarning")  # igraph drops the tuples in pos
def test_igraph_may_take_the_graph_itself(race, tmp_path):
    option, graph = race
    igraph.Graph.from_networkx(graph).write_graphml(str(tmp_path / "race.graphml"))
    assert cl.Rules(**{option: nx.read_graphml(tmp_path / "race.graphml")}) == cl.Rules(**{option: graph})


def test_graphml_defaults_count_where_an_edge_says_nothing(race, tmp_path):
    option, graph = race
    name = "resource" if option == "rally_graph" else "toll"
    sparse = nx.DiGraph(edge_default={"weight": 2, name: "grain"})
    for here, there, edge in graph.edges(data=True):
        stated = {
            key: value for key, value in edge.items() if value not in (None, sparse.graph["edge_default"].get(key))
        }
        sparse.add_edge(here, there, **stated)
    nx.write_graphml(sparse, tmp_path / "race.graphml")
    assert_same_race(option, graph, nx.read_graphml(tmp_path / "race.graphml"))


def test_an_edge_added_to_a_gexf_file_still_needs_its_weight():
    graph = nx.read_gexf(SAMPLES / "weight_left_out.gexf")
    graph.add_edge("A2", "E1", resource="ore")
    with pytest.raises(cl.ReadError, match="A2 -> E1: it has no weight"):
        cl.Rules(rally_graph=graph)


def test_a_node_with_two_tiles_for_names_is_refused():
    graph = nx.read_graphml(SAMPLES / "renumbered.graphml")
    graph.nodes["n0"]["label"] = "E2"
    with pytest.raises(cl.ReadError, match="'n0' is called E1 and E2"):
        cl.Rules(rally_graph=graph)


def test_each_attribute_has_one_type_that_other_programs_read(tmp_path):
    graph = nx.DiGraph()
    graph.add_node("A1", label="B1", note="True")
    graph.add_node("A2", label="my start", note=3)
    graph.add_edge("A1", "A2", weight=1, lit=np.True_, scarcity=np.inf)
    graph.add_edge("A2", "A1", weight=2.5, lit=False, scarcity=pd.NA)
    cl.save_graph(graph, tmp_path / "mixed.graphml")
    read = igraph.Graph.Read_GraphML(str(tmp_path / "mixed.graphml"))
    assert (read.vs["label"], read.vs["name"], read.vs["note"]) == (["A1", "my start"], ["A1", "A2"], ["True", "3"])
    assert (read.es["weight"], read.es["lit"], read.es["scarcity"][0]) == ([1, 2.5], [True, False], np.inf)
    assert rustworkx.read_graphml(str(tmp_path / "mixed.graphml"))[0].edges() == [
        {"weight": 1, "lit": True, "scarcity": np.inf},
        {"weight": 2.5, "lit": False, "scarcity": None},
    ]


def test_a_table_of_edges_still_knows_its_board(race, board):
    option, graph = race
    variant, rules = option.removesuffix("_graph"), cl.Rules(**{option: read_csv(as_csv(graph))})
    assert cl.Game(variant, board=board, rules=rules).board == board
    with pytest.raises(cl.RuleError, match="made for another board"):
        cl.Game(variant, rules=rules, seed=1)


def list_price_after(me, edits, headings=()):
    """Of the step from A2 to B2, which a road halves from 6 to 3, once its row in a table has been edited."""
    table = pd.read_csv(as_csv(cl.rally_graph(me)))
    table.loc[(table.source == "A2") & (table.target == "B2"), list(edits)] = list(edits.values())
    rules = cl.Rules(rally_graph=from_table(table.rename(columns=dict(headings))))
    return cl.rally_graph(me.board, rules=rules)["A2"]["B2"]["weight"]


def test_either_weight_of_a_halved_step_may_be_edited(me):
    assert [list_price_after(me, {"full_weight": cards}) for cards in (0, 5, 6, 10)] == [0, 5, 6, 10]
    assert list_price_after(me, {"weight": 2}) == 4
    assert list_price_after(me, {"weight": 5, "full_weight": 9}) == 9


@pytest.mark.parametrize(
    ("edits", "headings", "cause"),
    [
        ({"weight": 2, "full_weight": 10}, {}, "halves its full_weight of 10 to 5, not 2"),
        ({"road": None, "full_weight": 10}, {}, "no road halves it"),
        ({"full_weight": 25}, {}, "by its full_weight, its weight is 25"),
        ({"weight": 3}, {"full_weight": "ful_weight"}, "set full_weight instead"),
        ({"weight": 3}, {"full_weight": "Full weight"}, "set full_weight instead"),
        ({"weight": 3}, {"road": "raod"}, "set road instead"),
    ],
)
def test_an_edit_of_a_halved_step_that_cannot_be_followed_is_refused(me, edits, headings, cause):
    with pytest.raises(cl.ReadError, match=cause):
        list_price_after(me, edits, headings)
