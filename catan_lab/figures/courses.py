"""Routes across the island, and the ring around it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from catan_lab.figures.icons import placed
from catan_lab.figures.island import OWN, SCALE, Map, beside
from catan_lab.figures.style import INK, PAPER, SERIES, Spec, lines, plain, shapes, tag
from catan_lab.island.places import position
from catan_lab.island.resources import GENERIC
from catan_lab.rules.prices import Step
from catan_lab.rules.racer import Racer

if TYPE_CHECKING:
    import networkx as nx

    from catan_lab.forecast.routes import Route


def _price(step: Step) -> str:
    return f"{step.cards} {step.resource}" if step.resource else "free"


def _turns(wait: float) -> str:
    return f"{wait:.1f} turns" if math.isfinite(wait) else "never"


def route_map(routes: Mapping[str, Route], **options: Any) -> Spec:
    return route_island(routes, **options).spec(plain(next(iter(routes))) if len(routes) == 1 else "")


def route_island(
    routes: Mapping[str, Route],
    *,
    names: bool | str = True,
    waits: Sequence[float] = (),
    scale: float = SCALE,
    looks: Sequence[int] = (),
) -> Map:
    """Routes of one racer, by their names. `waits` are the turns for each step of a single route."""
    first = next(iter(routes.values()))
    island = Map(first.racer.board, names, scale)
    island.add_racer(first.racer)
    island.add_finish(first.racer.rules.finish)
    prices: dict[str, list[str]] = {}
    for at, (name, route) in enumerate(routes.items()):
        colour, shift = (
            SERIES[(looks[at] if looks else at) % len(SERIES)],
            0.1 * (at - (len(routes) - 1) / 2) / max(1, len(routes) / 3),
        )
        points = [beside(tile, shift, shift / 3) for tile in route.tiles]
        legend = {"name": plain(name)} if len(routes) > 1 else {}
        island.paths.append(lines([points], colour, island.px(5), "dot" if at % 2 else "solid", **legend))
        island.add_arrows(pairwise(points), colour, 0.58)
        for here, there, step in zip(route.tiles, route.tiles[1:], route._steps, strict=False):
            prices.setdefault(there, []).append(f"<b>{_price(step)}</b>")
            if step.chance < 1:
                prices.setdefault(here, []).append(f"out on ≤ {first.racer.board.chips[there]}")
    for tile, texts in prices.items():
        rows = list(dict.fromkeys(texts))
        island.tagged.add(tile)
        middle = 0.0 if tile == first.racer.board.desert and tile != first.tiles[0] else -0.25 - 0.08 * len(rows)
        island.tags.append(tag(beside(tile, 0, middle), "<br>".join(rows), island.px(12)))
    for tile, wait in zip(first.tiles[1:], waits, strict=False):
        island.tags.append(tag(beside(tile, 0, 0.33), _turns(wait), island.px(11), SERIES[0], PAPER, PAPER))
    starts = {position(route.tiles[0]) for route in routes.values()}
    island.pieces.append(shapes(placed("car", sorted(starts), 0.19), OWN, INK, 1.2))
    if first.tiles[0] in island.labels:
        island.labels[first.tiles[0]] = ""  # the car stands on it
    return island


def ring_map(racer: Racer, start: str, graph: nx.DiGraph[str], scale: float = SCALE) -> Spec:
    island = ring_island(racer, start, graph, scale)
    return island.spec(f"Tolls from {start}" + ", and the mean wait before each" * bool(island.tags))


def ring_island(racer: Racer, start: str, graph: nx.DiGraph[str], scale: float = SCALE) -> Map:
    """The ring of a `regatta_graph` with its tolls, and with its waits if it has any."""
    island = Map(racer.board, True, scale)
    island.add_racer(racer)
    legs = []
    for here, there, edge in graph.edges(data=True):
        harbour, kind = edge["harbour"], "alike" if edge["toll"] == GENERIC else edge["toll"]
        legs += [(position(here), position(harbour)), (position(harbour), position(there))]
        island.labels[harbour] = f"<b>{edge['weight']}</b><br>{kind}"
        if waits := edge.get("waits"):
            # The ship waits on the open sea before the harbour.
            at = beside(here, 0, math.copysign(0.27, -position(here)[1] - 0.1) * (here == start))
            island.tags.append(tag(at, _turns(sum(waits) / len(waits)), island.px(12), SERIES[0], PAPER, PAPER))
    island.paths.append(lines(legs, SERIES[0], island.px(3)))
    island.add_arrows(legs, SERIES[0])
    island.pieces.append(shapes(placed("ship", [beside(start, 0, 0.05)], 0.19), OWN, INK, 1.2))
    return island
