"""The steps that a car can drive and what one racer pays for each (rules R4 to R6), also as a networkx graph."""

import math
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from operator import ge, sub
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import check_type
from catan_lab.board.board import Board
from catan_lab.board.places import LAND, NEIGHBOURS, NORTH, SIDE_BETWEEN, TILES, Tiles, add_up, position
from catan_lab.board.race_graphs import RALLY_GRAPH, halved, steps_to_finish
from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES, WAYS, Counts
from catan_lab.board.rules import Rules
from catan_lab.errors import ReadError, RuleError

if TYPE_CHECKING:
    import networkx as nx


# A sea tile has sides only towards the land.
_SIDES_AROUND = {
    tile: tuple(SIDE_BETWEEN[tile, other] for other in NEIGHBOURS[tile] if (tile, other) in SIDE_BETWEEN)
    for tile in TILES
}


class Step(NamedTuple):
    """What one racer pays to drive onto one tile."""

    resource: str | None  # None if it is free
    cards: int
    road: str | None  # the racer's road that halves it
    chance: float  # that one try succeeds; below 1 only out of the desert


class StepLayout:
    """Which steps there are, whatever they cost. Boards share one, and with it all that is worked out from it."""

    def __init__(self, steps: tuple[tuple[str, str], ...], finish: Tiles) -> None:
        self.steps, self.finish = steps, finish
        self.onward = {tile: tuple(there for here, there in steps if here == tile) for tile in TILES}
        self.open_tiles = tuple(tile for tile in TILES if any(tile in step for step in steps))
        self.steps_to_finish = steps_to_finish(steps, finish)  # lacks the dead ends
        self.starts = tuple(tile for tile in NORTH if tile in self.steps_to_finish)


layout_of = lru_cache(maxsize=64)(StepLayout)


class Track:
    """The steps of one board under one set of rules. Get it from `track_of`."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.edges = {(edge.here, edge.there): edge for edge in RALLY_GRAPH.edges_on(board, rules)}
        self.is_edited = RALLY_GRAPH.is_edited(board, rules)
        self.layout = layout_of(tuple(self.edges), rules.finish)
        self.onward = self.layout.onward

    def halving_sides(self, here: str, there: str) -> tuple[str, ...]:
        """R5: the sides on which a road would halve a step."""
        if self.rules.discount == "touching":
            return _SIDES_AROUND[there]
        return (SIDE_BETWEEN[here, there],) if (here, there) in SIDE_BETWEEN else ()  # a tunnel crosses no side

    def step(self, roads: Collection[str], here: str, there: str) -> Step:
        """The price of a step for a racer with these roads."""
        _, _, resource, cards, _ = self.edges[here, there]
        chance = self._escape_chance(there) if here == self.board.desert else 1.0
        if cards:
            for side in self.halving_sides(here, there):
                if side in roads:
                    return Step(resource, halved(cards), side, chance)
        return Step(resource, cards, None, chance)

    def steps_along(self, roads: Collection[str], route: Iterable[str]) -> tuple[Step, ...]:
        return tuple(self.step(roads, here, there) for here, there in pairwise(route))

    def bill(self, roads: Collection[str], route: Iterable[str]) -> Counts:
        """The cards that a route costs a racer with these roads, by resource."""
        return bill_of(self.steps_along(roads, route))

    def highest_escape_roll(self, there: str) -> int:
        """R6: a car leaves the desert on a roll of at most the chip of the tile that it enters."""
        return self.board.chips[there]

    def _escape_chance(self, there: str) -> float:
        return sum(ways for total, ways in WAYS.items() if total <= self.highest_escape_roll(there)) / 36

    def chance_in_a_turn(self, step: Step) -> float:
        """R6: the chance that a step succeeds within one turn's tries."""
        return 1 - (1 - step.chance) ** self.rules.desert_tries

    def delay(self, step: Step) -> float:
        """The mean turns that a step loses to failed tries."""
        return 1 / self.chance_in_a_turn(step) - 1

    def why_no_step(self, here: str, there: str) -> str:
        """For a step that the race does not have: the cause, and where the car can go."""
        onward = f"{here} leads to {', '.join(self.onward[here]) or 'no tile'}"
        if not self.is_edited:
            cause = f"{here} and {there} do not touch" if there in LAND else "it enters the sea, where no car drives"
        elif there not in self.layout.open_tiles:
            cause = f"{there} is closed in this race"
        else:
            cause = f"this race has no step from {here} to {there}"
        return f"{cause} (rule R4); {onward}"

    def check_leads_to_finish(self, start: str) -> None:
        if start not in self.layout.steps_to_finish:
            state = "is a dead end" if start in self.layout.open_tiles else "is closed or cut off"
            others = f", such as {', '.join(self.layout.starts)}" if self.layout.starts else ""
            raise RuleError(
                f"{start} {state} in this race, so the finish ({', '.join(self.rules.finish)}) cannot be reached from "
                f"it; start on another tile{others}, or add an edge to rally_graph"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return track_of, (self.board, self.rules)


_track = lru_cache(maxsize=16)(Track)


def track_of(board: Board, rules: Rules) -> Track:
    return _track(board, RALLY_GRAPH.with_function_called(board, rules))


def bill_of(steps: Iterable[Step]) -> Counts:
    """The cards that some steps cost, by resource."""
    bill = dict.fromkeys(RESOURCES, 0)
    for step in steps:
        if step.resource:
            bill[step.resource] += step.cards
    return tuple(bill.values())


@lru_cache(maxsize=64)
def furthest_way(track: Track, roads: tuple[str, ...], start: str, cards: Counts) -> Tiles:
    """The way that these cards pay for and that ends nearest to the finish. Of equals, the surest and shortest."""
    steps_left = track.layout.steps_to_finish
    ways: list[tuple[Tiles, Counts]] = [((start,), cards)]
    left_over = {start: [cards]}  # a longer way to a tile counts only if it keeps more of some resource
    for tiles, held in ways:  # the list grows, with the shorter ways first
        here = tiles[-1]
        for there in track.onward[here] if steps_left.get(here) else ():
            rest = tuple(map(sub, held, track.bill(roads, (here, there))))
            is_new = not any(all(map(ge, other, rest)) for other in left_over.get(there, ()))
            if min(rest) >= 0 and there in steps_left and is_new:
                left_over.setdefault(there, []).append(rest)
                ways.append(((*tiles, there), rest))
    found = (tiles for tiles, _ in ways)
    return min(found, key=lambda tiles: (steps_left.get(tiles[-1], 0), track.board.desert in tiles[1:]))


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
        A node for each open tile, with `pos` and `finish`. Land, and each edge onto it, has `made_for`, by which the
        kit notices that a graph is used on another board. Edges have:

        - `weight`, the cards, and their `resource`, which is None for a free step;
        - `road`, the racer's road that halves the price, or None. A halved step also has its `full_weight`, and
          `full_weight_was`, by which the kit tells which of the two weights you have edited;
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
    import networkx as nx  # late, so that playing a game does not load it

    if isinstance(racer, Board):
        racer = Racer(racer, rules=rules)
    elif rules is not None:
        raise ReadError("a racer brings their own rules; give racer.replace(rules=...), or a board with rules=")
    check_type("racer, unless a board,", racer, Racer)
    track, supply = track_of(racer.board, racer.rules), _supply(racer)
    graph: nx.DiGraph[str] = nx.DiGraph()
    for tile in track.layout.open_tiles:
        graph.add_node(tile, pos=position(tile), finish=tile in racer.rules.finish)
    for (here, there), edge in track.edges.items():
        resource, cards, road, chance = track.step(racer.roads, here, there)
        scarcity = 0.0
        if resource is not None:
            scarcity = cards / supply[resource] if supply[resource] else math.inf
        graph.add_edge(here, there, weight=cards, resource=resource, road=road, chance=chance, scarcity=scarcity)
        if road:
            graph[here][there].update(full_weight=edge.cards, full_weight_was=edge.cards)
    RALLY_GRAPH.note_board(graph, racer.board)
    return graph


def _supply(racer: Racer) -> dict[str, float]:
    """What a turn brings of each resource, if all the others are traded for it."""
    income, rates = racer.income, racer.rates
    return {
        wanted: racer.players * add_up(income[own] / (1 if own == wanted else rates[own]) for own in RESOURCES)
        for wanted in RESOURCES
    }
