"""A race's graph as text: a line for each way in which it differs from another graph, such as the usual race.

close C2
A1 -> B1: none
B1 -> D1: 4 ore
S4 -> S2: 3 alike at S3
"""

import re
from collections.abc import Collection

from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.island.places import read_tile
from catan_lab.island.resources import GENERIC, fold_text
from catan_lab.rules.graphs import Edge, GraphKind, in_map_order, tiles_of
from catan_lab.rules.regatta_graph import ANY_RESOURCE

_CLOSE = re.compile(r"closed?\b[\s:]*(.+)")
_EDGE = re.compile(r"(\w+)\s*(?:[-–—]*>|→|\bto\b)\s*(\w+)[\s:=,]+(.+?)(?:[\s,]+at\s+(\w+))?")
_PRICE = re.compile(r"(?P<cards>-?\d{1,9}(?:\.\d{1,9})?)\s*(?P<resource>[^\W\d]*|3:1)")
_PRICE_BACKWARDS = re.compile(r"(?P<resource>[^\W\d]+)\s*(?P<cards>-?\d{1,9}(?:\.\d{1,9})?)")
_FORMS = (
    'write "close C2", "B1 -> D1: 4 ore", "A2 -> B2: free", "S2 -> S4: 3 alike" for a toll in any one resource, '
    'or "A1 -> B1: none" to take an edge away'
)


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
        try:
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
        except CatanError as error:
            raise type(error)(f"line {number} of {kind.option}, {quote(typed.strip())}: {error}") from None
    added = [edge for edge in changed.values() if edge is not None]
    for edge in added:
        if tiles := closed.intersection((edge.here, edge.there)):
            raise ReadError(f"{kind.option} closes {min(tiles)}, but also has the edge {edge}; keep one of these lines")
    rerouted = {edge.here for edge in added} if kind.has_one_way_out else set()
    kept = [
        edge
        for step, edge in usual.items()
        if step not in changed and closed.isdisjoint(step) and edge.here not in rerouted
    ]
    return kept + added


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
