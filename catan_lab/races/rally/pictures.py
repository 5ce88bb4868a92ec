"""Routes on the map, with the price of each step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from catan_lab.figures.island import SCALE, Map, beside
from catan_lab.figures.routes import add_own_piece, add_path, racer_map, wait_tag
from catan_lab.figures.style import SERIES, tag
from catan_lab.island.places import position
from catan_lab.races.rally.track import Track, track_of
from catan_lab.rules.rally_graph import RALLY_GRAPH

if TYPE_CHECKING:
    from catan_lab.races.rally.routes import Route

# Lengths on the map, in tiles.
_ROUTE_SPACING = 0.1  # between routes side by side; more than three share the width of three
_BELOW_CHIP, _ROW_HEIGHT, _ABOVE_CHIP = 0.25, 0.08, 0.33


def route_map(
    routes: Mapping[str, Route],
    *,
    names: bool | str = True,
    waits: Sequence[float] = (),
    scale: float = SCALE,
    looks: Sequence[int] = (),
) -> Map:
    """Routes of one racer, by their names.

    `waits` are the mean turns for each step of a single route. `looks` are the numbers of the series to draw the routes
    as, if not the first ones.
    """
    first = next(iter(routes.values()))
    island = racer_map(first.racer.board, first.racer, names, scale)
    add_finish(island, track_of(first.racer.board, first.racer.rules))
    for at, (name, route) in enumerate(routes.items()):
        colour = SERIES[(looks[at] if looks else at) % len(SERIES)]
        shift = _ROUTE_SPACING * (at - (len(routes) - 1) / 2) / max(1, len(routes) / 3)
        add_path(island, route.tiles, colour, shift, "dot" if at % 2 else "solid", name if len(routes) > 1 else None)
    _add_prices(island, list(routes.values()))
    RALLY_GRAPH.draw(island, first.racer.board, first.racer.rules)
    for tile, wait in zip(first.tiles[1:], waits, strict=False):
        island.tags.append(wait_tag(beside(tile, 0, _ABOVE_CHIP), wait, island.px(11)))
    add_own_piece(island, "car", sorted({position(route.tiles[0]) for route in routes.values()}))
    if first.tiles[0] in island.labels:
        island.labels[first.tiles[0]] = ""  # the car stands on this harbour's label
    return island


def add_finish(island: Map, track: Track) -> None:
    island.add_finish([tile for tile in track.rules.finish if tile in track.layout.open_tiles])


def _add_prices(island: Map, routes: Sequence[Route]) -> None:
    racer, start = routes[0].racer, routes[0].tiles[0]
    track = track_of(racer.board, racer.rules)
    texts: dict[str, list[str]] = {}
    for route in routes:
        for here, there in pairwise(route.tiles):
            step = track.step(route.racer.roads, here, there)
            price = f"{step.cards} {step.resource}" if step.cards else "free"
            texts.setdefault(there, []).append(f"<b>{price}</b>")
            if step.chance < 1:
                texts.setdefault(here, []).append(f"out on ≤ {track.highest_escape_roll(there)}")
    for tile, own in texts.items():
        rows = list(dict.fromkeys(own))
        centre_is_free = tile == racer.board.desert and tile != start
        height = 0.0 if centre_is_free else -_BELOW_CHIP - _ROW_HEIGHT * len(rows)
        island.tagged.add(tile)
        island.tags.append(tag(beside(tile, 0, height), "<br>".join(rows), island.px(12)))
