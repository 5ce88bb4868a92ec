"""The Rally as a weighted networkx graph."""

import math

import networkx as nx

from catan_lab.checks import check_type
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import TILES, position
from catan_lab.island.resources import RESOURCES
from catan_lab.races.rally.track import track_of
from catan_lab.rules.racer import Racer


def rally_graph(racer: Racer) -> "nx.DiGraph[str]":
    """Every step that this racer's car could drive, as a directed graph of tile names.

    Edges have `weight` (cards), `resource`, `road` (the one that halves the price, or None), `chance` (of one try;
    below 1 only out of the desert) and `scarcity` (the own turns of mean income that the step costs).
    Nodes have `pos` and `finish`.
    """
    check_type("racer", racer, Racer)
    income, rates = racer.income, racer.rates
    # What a turn brings of one resource, if all the others are traded for it.
    supply = {
        wanted: racer.players * add_up(income[r] / (1 if r == wanted else rates[r]) for r in RESOURCES)
        for wanted in RESOURCES
    }
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from((tile, {"pos": position(tile), "finish": tile in racer.rules.finish}) for tile in TILES)
    track = track_of(racer.board, racer.rules)
    for here, onward in track.onward.items():
        for there in onward:
            resource, cards, road, chance = track.step(racer.roads, here, there)
            scarcity = 0.0
            if resource is not None:
                scarcity = cards / supply[resource] if supply[resource] else math.inf
            graph.add_edge(here, there, weight=cards, resource=resource, road=road, chance=chance, scarcity=scarcity)
    return graph
