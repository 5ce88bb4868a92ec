"""The two graphs that `Rules` can hold: their usual prices, what a user's own may hold, and their text.

They are here, and not with their races, because `Rules` checks a graph as soon as it is given one.

A graph's text has a line for each way in which it differs from another graph, such as the usual race:

    close C2
    A1 -> B1: none
    B1 -> D1: 4 ore
    S4 -> S2: 3 alike at S3
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab._checks import not_none, prefix_errors
from catan_lab.board.board import Board
from catan_lab.board.graphs import MAX_WEIGHT, Edge, GraphKind, in_map_order, is_flag, read_name, read_weight, tiles_of
from catan_lab.board.places import LAND, NEIGHBOURS, NORTH, SEA, TILES, Tiles, clockwise, read_side, read_tile
from catan_lab.board.resources import GENERIC, RESOURCES, WORDS, fold_text, read_resource
from catan_lab.errors import OverLimitError, ReadError, RuleError, quote, suggest

if TYPE_CHECKING:
    from catan_lab.board.rules import Rules


_USUAL_STEPS = [(here, there) for here in TILES for there in NEIGHBOURS[here] if there in LAND]
_HALVING = {"road", "full_weight", "full_weight_was"}  # the attributes of a step that a road halves
_SLIP_LIKENESS = 0.75  # by difflib: "raod" passes for "road", but "weight" not for "full_weight"

ANY_RESOURCE = "alike"  # in a toll's price, as in "3 alike"
_GENERIC_AS_TIME = re.compile(r"0?3:01(:00)?( am)?")  # what a spreadsheet makes of 3:1

_CLOSE = re.compile(r"closed?\b[\s:]*(.+)")
_EDGE = re.compile(r"(\w+)\s*(?:[-–—]*>|→|\bto\b)\s*(\w+)[\s:=,]+(.+?)(?:[\s,]+at\s+(\w+))?")
_PRICE = re.compile(r"(?P<cards>-?\d{1,9}(?:\.\d{1,9})?)\s*(?P<resource>[^\W\d]*|3:1)")
_PRICE_BACKWARDS = re.compile(r"(?P<resource>[^\W\d]+)\s*(?P<cards>-?\d{1,9}(?:\.\d{1,9})?)")
_FORMS = (
    'write "close C2", "B1 -> D1: 4 ore", "A2 -> B2: free", "S2 -> S4: 3 alike" for a toll in any one resource, '
    'or "A1 -> B1: none" to take an edge away'
)


def halved(cards: int) -> int:
    """R5: a step's price with a road."""
    return (cards + 1) // 2


def steps_to_finish(steps: Iterable[tuple[str, str]], finish: Iterable[str]) -> dict[str, int]:
    """The fewest steps from each tile that leads to the finish, by a breadth-first search backwards.

    Every Rally needs this, and importing networkx for it would take longer than playing the game.
    """
    ways_in: dict[str, list[str]] = {tile: [] for tile in TILES}
    for here, there in steps:
        ways_in[there].append(here)
    fewest = dict.fromkeys(finish, 0)
    queue = list(fewest)
    for there in queue:
        for here in ways_in[there]:
            if here not in fewest:
                fewest[here] = fewest[there] + 1
                queue.append(here)
    return fewest


class _RallyGraph(GraphKind):
    """The list price of every step (rules R4, R6)."""

    option = "rally_graph"
    price_attributes = ("weight", "resource")
    misnomers = MappingProxyType({"toll": "resource"})

    def usual_edges(self, board: Board, rules: Rules) -> list[Edge]:
        """A step onto the land beside a tile costs that land's chip, in its resource. The desert is free."""
        prices = {tile: (board.resources[tile], chip) for tile, chip in board.chips.items()} | {board.desert: (None, 0)}
        return [Edge(here, there, *prices[there]) for here, there in _USUAL_STEPS]

    def describe_tiles(self, board: Board) -> dict[str, str]:
        producing = {tile: f"{board.resources[tile]} {chip}" for tile, chip in board.chips.items()}
        return producing | {board.desert: "desert"}

    def read_edge(self, here: str, there: str, attributes: Mapping[str, Any]) -> Edge:
        if here == there:
            raise RuleError("a step must lead to another tile; remove it")
        cards = _list_price(attributes)
        resource = read_name(attributes, "resource")
        if resource is None and cards:
            raise ReadError(f"it has no resource; set resource to one of {', '.join(RESOURCES)}, or weight to 0")
        resource = None if resource is None else read_resource(resource)
        return Edge(here, there, resource if cards else None, cards)

    def check_finish(self, marks: Mapping[str, bool], rules: Rules) -> None:
        """The usual marks may stay on a graph whose rules name another finish."""
        usual = type(rules).finish
        added = [tile for tile, is_marked in marks.items() if is_marked and tile not in (*rules.finish, *usual)]
        removed = [tile for tile in usual if rules.finish == usual and not marks.get(tile, True)]
        if added or removed:
            change = f"{added[0]} is marked" if added else f"{removed[0]} is no longer marked"
            marked = [tile for tile in TILES if marks.get(tile, tile in rules.finish)]
            raise RuleError(
                f"the node {change} as a finish, which only the rules set; "
                f"add finish={marked or '[...]'} to the rules, or undo the change"
            )

    def check_shape(self, edges: Collection[Edge], rules: Rules) -> None:
        """A graph without the northern starts will do for routes, which can begin anywhere."""
        leading_there = steps_to_finish(((edge.here, edge.there) for edge in edges), rules.finish)
        open_tiles = [tile for tile in tiles_of(edges) if tile not in rules.finish]
        starts = [tile for tile in NORTH if tile in open_tiles]
        if not any(tile in leading_there for tile in starts or open_tiles):
            raise RuleError(
                f"the finish ({', '.join(rules.finish)}) cannot be reached from {', '.join(starts) or 'any tile'}; "
                "open a tile or add an edge on the way, or name another finish"
            )

    def fit_to_board(self, edges: Collection[Edge], board: Board) -> Collection[Edge]:
        for edge in edges:
            if edge.here == board.desert and edge.there not in board.chips:
                raise RuleError(
                    f"the edge {edge} leaves the desert for a tile with no chip to roll against (rule R6); "
                    "lead it onto land"
                )
        return edges


def _list_price(attributes: Mapping[str, Any]) -> int:
    """A racer's graph has two weights for a step that a road halves. Whichever was edited sets the list price."""
    cards, has_road = read_weight(attributes.get("weight")), _has_road(read_name(attributes, "road"))
    if not has_road and read_name(attributes, "full_weight") is None:
        return cards
    for name in {"road", "full_weight"} - attributes.keys():
        if slips := get_close_matches(name, attributes.keys() - _HALVING, cutoff=_SLIP_LIKENESS):
            raise ReadError(f"{quote(slips[0])} has no effect in this race; set {name} instead")
    with prefix_errors("by its full_weight, "):
        full = read_weight(attributes.get("full_weight", attributes.get("full_weight_was", 0)))
        before = read_weight(attributes["full_weight_was"]) if read_name(attributes, "full_weight_was") else None
    if not has_road:
        if full not in (cards, before):
            raise ReadError("no road halves it, so its full_weight has no effect; set weight, and clear full_weight")
        return cards
    if before in (None, full):
        return full if halved(full) == cards else _doubled(cards)
    if cards not in (halved(full), halved(not_none(before))):
        raise ReadError(f"a road halves its full_weight of {full} to {halved(full)}, not {cards}; edit only one weight")
    return full


def _has_road(road: object) -> bool:
    if road is None or is_flag(road):
        return road is not None
    try:
        return bool(read_side(road))
    except ReadError:
        raise ReadError(
            f"its road is {quote(road)}; set road to the side whose road has halved the weight, such as A2-B2, "
            "or to None, or rename it if it is an attribute of your own"
        ) from None


def _doubled(cards: int) -> int:
    """A list price that a road halves to these cards."""
    if cards > halved(MAX_WEIGHT):
        raise OverLimitError(f"a road halves it, so its weight can be at most {halved(MAX_WEIGHT)}; lower it")
    return min(2 * cards, MAX_WEIGHT)


RALLY_GRAPH = _RallyGraph()


class _RegattaGraph(GraphKind):
    """The price of every toll (rule G4)."""

    option = "regatta_graph"
    price_attributes = ("weight", "toll", "harbour")
    misnomers = MappingProxyType({"resource": "toll", "harbor": "harbour"})
    replaces = ("tolls",)
    has_one_way_out = True

    def usual_edges(self, board: Board, rules: Rules) -> list[Edge]:
        """From each open-sea tile clockwise to the next, for the toll of the harbour between them."""
        special_price, generic_price = rules.tolls
        edges = []
        for here in board.buoys:
            harbour, there = clockwise(here, 1), clockwise(here, 2)
            if board.harbours[harbour] == GENERIC:
                edges.append(Edge(here, there, None, generic_price, harbour))
            else:
                edges.append(Edge(here, there, board.harbours[harbour], special_price, harbour))
        return edges

    def describe_tiles(self, board: Board) -> dict[str, str]:
        described = {tile: f"the {kind} harbour" for tile, kind in board.harbours.items()}
        for tile in board.buoys:
            before, after = board.harbours[clockwise(tile, -1)], board.harbours[clockwise(tile, 1)]
            described[tile] = f"between the {before} and {after} harbours"
        return described

    def read_edge(self, here: str, there: str, attributes: Mapping[str, Any]) -> Edge:
        harbour = read_name(attributes, "harbour")
        harbour = None if harbour is None else read_tile(harbour)
        for tile in (here, there, harbour):
            if tile is not None and tile not in SEA:
                raise RuleError(f"{tile} is land, and a ship stays at sea; use the tiles S1 to S18")
        cards, toll = read_weight(attributes.get("weight")), read_name(attributes, "toll")
        remedy = f'set toll to one of {", ".join(RESOURCES)}, or to "{GENERIC}" for any one resource'
        if toll is None:
            if cards:
                raise ReadError(f"it has no toll; {remedy}")
            return Edge(here, there, None, 0, harbour)
        word = fold_text(str(toll)).strip()
        kind = GENERIC if word == ANY_RESOURCE or _GENERIC_AS_TIME.fullmatch(word) else WORDS.get(word)
        if kind not in (*RESOURCES, GENERIC):
            raise ReadError(f"its toll {quote(toll)} is not a resource{suggest(toll, RESOURCES)}; {remedy}")
        return Edge(here, there, kind if cards and kind != GENERIC else None, cards, harbour)

    def check_finish(self, marks: Mapping[str, bool], rules: Rules) -> None:
        for tile, is_marked in marks.items():
            if is_marked:
                raise RuleError(f"the node {tile} is marked as a finish, but a lap ends where it began; unmark it")

    def check_shape(self, edges: Collection[Edge], rules: Rules) -> None:
        remedy = "the ring must be one cycle, with one edge into each of its tiles and one out"
        if not edges:
            raise RuleError(f"there is no edge; {remedy}")
        tiles = tiles_of(edges)
        for direction, ends in (("out of", [edge.here for edge in edges]), ("into", [edge.there for edge in edges])):
            counts = Counter(ends)
            for tile in tiles:
                if counts[tile] != 1:
                    leading = "no edge leads" if counts[tile] == 0 else f"{counts[tile]} edges lead"
                    raise RuleError(f"{leading} {direction} the node {tile}; {remedy}")
        onward = {edge.here: edge.there for edge in edges}
        cycle = [tiles[0]]
        while onward[cycle[-1]] != cycle[0]:
            cycle.append(onward[cycle[-1]])
        if apart := [tile for tile in tiles if tile not in cycle]:
            raise RuleError(f"a ship from the node {cycle[0]} never comes to {', '.join(apart)}; {remedy}")

    def fit_to_board(self, edges: Collection[Edge], board: Board) -> Collection[Edge]:
        """A toll that names no harbour is paid at the first one on its way, or else on arrival."""
        fitted = []
        for edge, way in ways_along_coast(edges).items():
            passed = [tile for tile in way[1:-1] if tile in board.harbours]
            fitted.append(edge._replace(harbour=edge.harbour or next(iter(passed), edge.there)))
        return fitted


def _way(edge: Edge, direction: int) -> Tiles:
    """The sea tiles from one end of an edge to the other: clockwise for 1, and anticlockwise for -1."""
    tiles = [edge.here, clockwise(edge.here, direction)]
    while tiles[-1] != edge.there:
        tiles.append(clockwise(tiles[-1], direction))
    return tuple(tiles)


def ways_along_coast(edges: Collection[Edge]) -> dict[Edge, Tiles]:
    """The sea tiles that each edge of a ring passes, both ends included.

    A ring that goes once round the island keeps its direction. On any other, each edge takes the shorter way. An edge
    that names its harbour goes past that.
    """
    once_round = [turn for turn in (1, -1) if sum(len(_way(edge, turn)) - 1 for edge in edges) == len(SEA)]
    ways = {}
    for edge in in_map_order(edges):
        both = sorted((_way(edge, 1), _way(edge, -1)), key=len)
        preferred = [_way(edge, turn) for turn in once_round] + both
        ways[edge] = next((way for way in preferred if edge.harbour in way), preferred[0])
    return ways


REGATTA_GRAPH = _RegattaGraph()


def write_changes(kind: GraphKind, edges: Collection[Edge], base: Collection[Edge]) -> str:
    """The lines that turn the graph `base` into `edges`."""
    open_tiles = tiles_of(edges)
    lines = [f"close {tile}" for tile in tiles_of(base) if tile not in open_tiles]
    if not kind.has_one_way_out:  # where there is one, a new edge takes the old one's place unasked
        kept = {(edge.here, edge.there) for edge in edges}
        for edge in in_map_order(base):
            if (edge.here, edge.there) not in kept and edge.here in open_tiles and edge.there in open_tiles:
                lines.append(f"{edge}: none")
    for edge in in_map_order(set(edges) - set(base)):
        price = f"{edge.cards} {edge.resource or ANY_RESOURCE}" if edge.cards else "free"
        lines.append(f"{edge}: {price} at {edge.harbour}" if edge.harbour else f"{edge}: {price}")
    return "".join(f"{line}\n" for line in lines)


def read_changes(kind: GraphKind, text: object, base: Collection[Edge]) -> list[Edge]:
    """The graph that these lines make of the graph `base`."""
    if not isinstance(text, str):
        raise ReadError(f'{kind.option} must be one text between """ and """, with one change a line: {_FORMS}')
    usual = {(edge.here, edge.there): edge for edge in base}
    closed: set[str] = set()
    changed: dict[tuple[str, str], Edge | None] = {}
    for number, typed in enumerate(text.splitlines(), 1):
        line = fold_text(typed).partition("#")[0].strip().rstrip(".,;")
        with prefix_errors(f"line {number} of {kind.option}, {quote(typed.strip())}: "):
            found = _CLOSE.fullmatch(line)
            if found and _EDGE.fullmatch(f"{found[1]}: none"):
                line, found = f"{found[1]}: none", None  # "close A1 -> B1"
            if found:
                words = re.findall(r"[^\s,;、&]+", found[1].upper())
                closed.update(read_tile(word) for word in words if word != "AND")
            elif line:
                step, edge = _read_edge(kind, line, usual)
                if changed.setdefault(step, edge) != edge:
                    raise ReadError("an earlier line says otherwise of this edge; keep one")
    added = [edge for edge in changed.values() if edge is not None]
    for edge in added:
        if tiles := closed.intersection((edge.here, edge.there)):
            raise ReadError(f"{kind.option} closes {min(tiles)}, but also has the edge {edge}; keep one of these lines")
    rerouted = {edge.here for edge in added} if kind.has_one_way_out else set()
    kept = [edge for step, edge in usual.items() if step not in changed and closed.isdisjoint(step)]
    return [edge for edge in kept if edge.here not in rerouted] + added


def _read_edge(kind: GraphKind, line: str, usual: dict[tuple[str, str], Edge]) -> tuple[tuple[str, str], Edge | None]:
    """The ends of a line's edge, and the edge, or None if it is taken away."""
    found = _EDGE.fullmatch(line)
    if not found:
        raise ReadError(_FORMS)
    step, price, harbour = (read_tile(found[1].upper()), read_tile(found[2].upper())), found[3], found[4]
    if price in ("none", "closed", "removed"):
        if step not in usual:
            raise ReadError("the usual race has no such edge to take away")
        return step, None
    amount = _PRICE.fullmatch("0" if price == "free" else price) or _PRICE_BACKWARDS.fullmatch(price)
    if not amount:
        raise ReadError(_FORMS)
    if harbour and not kind.has_one_way_out:
        raise ReadError(f'only a toll is paid "at" a harbour; {_FORMS}')
    if not amount["resource"] and float(amount["cards"]):
        raise ReadError(f'name the resource, as in "{amount["cards"]} ore"')
    resource = amount["resource"] or None
    attributes = {"weight": float(amount["cards"]), "resource": resource, "toll": resource, "harbour": harbour}
    return step, kind.read_edge(*step, attributes)


def as_python(kind: GraphKind, edges: Collection[Edge], usual: Collection[Edge]) -> list[str]:
    """Code that makes a graph from the usual one of `board`, in a variable that has the option's name."""
    name, kept = kind.option, {(edge.here, edge.there) for edge in edges}
    lines = [f"{name} = cl.{name}(board)"]
    closed = [tile for tile in tiles_of(usual) if tile not in tiles_of(edges)]
    lines += [f"{name}.remove_node({tile!r})" for tile in closed]
    steps = [(edge.here, edge.there) for edge in usual]
    if gone := [step for step in steps if step not in kept and set(closed).isdisjoint(step)]:
        lines.append(f"{name}.remove_edges_from({gone})")
    for edge in in_map_order(set(edges) - set(usual)):
        price = f"resource={edge.resource!r}"
        if edge.harbour:
            price = f"toll={edge.resource or GENERIC!r}, harbour={edge.harbour!r}"
        lines.append(f"{name}.add_edge({edge.here!r}, {edge.there!r}, weight={edge.cards}, {price})")
    return lines
