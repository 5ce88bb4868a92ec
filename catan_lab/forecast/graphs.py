"""The two races as weighted networkx graphs."""

import math

import networkx as nx

from catan_lab.board.board import Board
from catan_lab.checks import check_type
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import LAND, NEIGHBOURS, TILES, position
from catan_lab.island.resources import RESOURCES
from catan_lab.rules import prices
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import Racer, rules_or_default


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
    for here in TILES:
        for there in NEIGHBOURS[here]:
            if there in LAND:
                resource, cards, road, chance = prices.step(racer.board, racer.rules, racer.roads, here, there)
                scarcity = 0.0 if resource is None else cards / supply[resource] if supply[resource] else math.inf
                graph.add_edge(
                    here, there, weight=cards, resource=resource, road=road, chance=chance, scarcity=scarcity
                )
    return graph


def regatta_graph(board: Board, *, rules: Rules | None = None) -> "nx.DiGraph[str]":
    """The ring of nine open-sea tiles, clockwise.

    Edges have `weight` (cards), `toll` (a resource, or "3:1" for any one resource) and `harbour` (the tile
    passed). Nodes have `pos`.
    """
    check_type("board", board, Board)
    rules = rules_or_default(rules)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from((sea, {"pos": position(sea)}) for sea in board.buoys)
    for here in board.buoys:
        toll = prices.toll(board, rules, here)
        graph.add_edge(here, toll.to, weight=toll.cards, toll=board.harbours[toll.harbour], harbour=toll.harbour)
    return graph
