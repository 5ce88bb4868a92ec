"""The Rally as a weighted networkx graph."""

import math

import networkx as nx

from catan_lab._checks import check_type
from catan_lab.board.board import Board
from catan_lab.board.places import add_up, position
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES
from catan_lab.board.rules import Rules
from catan_lab.errors import ReadError
from catan_lab.races.rally.track import track_of


def rally_graph(racer: Racer | Board, *, rules: Rules | None = None) -> "nx.DiGraph[str]":
    """The Rally as a networkx graph: every step that a car could drive, with its price.

    The graph is yours to change. Give it to `Rules(rally_graph=...)` to race on it.

    Parameters
    ----------
    racer : Racer or Board
        A racer gives the prices that they pay, halved by their roads. A board gives the list prices.
    rules : Rules, optional
        With a board: for their `finish`, or their own `rally_graph`. A racer brings their own rules.

    Returns
    -------
    networkx.DiGraph
        A node for each open tile, with `pos` and `finish`. Land also has `made_for`, by which the kit notices that a
        graph is used on another board. Edges have:

        - `weight`, the cards, and their `resource`, which is None for a free step;
        - `road`, the racer's road that halves the price, or None. A halved step also has its `full_weight`;
        - `chance`, that one try succeeds. It is below 1 only out of the desert;
        - `scarcity`, the own turns of this racer's mean income that the step costs. It is infinite with no income.

    Raises
    ------
    CatanError
        If the rules have a graph that was made for another board.

    Examples
    --------
    >>> import catan_lab as cl
    >>> board = cl.Board.beginners()
    >>> track = cl.rally_graph(board)
    >>> track["A2"]["B2"]["weight"], track["A2"]["B2"]["resource"]
    (6, 'brick')
    >>> track.add_edge("B1", "E1", weight=4, resource="ore")  # a tunnel
    >>> cl.cheapest_route(cl.Racer(board, rules=cl.Rules(rally_graph=track)), "B1")
    <Route B1 E1: 4 cards (4 ore)>
    """
    if isinstance(racer, Board):
        racer = Racer(racer, rules=rules)
    elif rules is not None:
        raise ReadError("a racer brings their own rules; give racer.replace(rules=...), or a board with rules=")
    check_type("racer, unless a board,", racer, Racer)
    track, supply = track_of(racer.board, racer.rules), _supply(racer)
    graph: nx.DiGraph[str] = nx.DiGraph()
    for tile in track.layout.open_tiles:
        graph.add_node(tile, pos=position(tile), finish=tile in racer.rules.finish)
    nx.set_node_attributes(graph, RALLY_GRAPH.describe_tiles(racer.board), "made_for")
    for (here, there), edge in track.edges.items():
        resource, cards, road, chance = track.step(racer.roads, here, there)
        scarcity = 0.0
        if resource is not None:
            scarcity = cards / supply[resource] if supply[resource] else math.inf
        graph.add_edge(here, there, weight=cards, resource=resource, road=road, chance=chance, scarcity=scarcity)
        if road:
            graph[here][there]["full_weight"] = edge.cards
    return graph


def _supply(racer: Racer) -> dict[str, float]:
    """What a turn brings of each resource, if all the others are traded for it."""
    income, rates = racer.income, racer.rates
    return {
        wanted: racer.players * add_up(income[own] / (1 if own == wanted else rates[own]) for own in RESOURCES)
        for wanted in RESOURCES
    }
