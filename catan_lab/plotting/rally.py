"""The Rally's pictures: an edited track, routes on the map, and charts that compare routes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from catan_lab.board.graphs import Edge, in_map_order, tiles_of
from catan_lab.board.places import LAND, NORTH, Tiles, position
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.rules import Rules
from catan_lab.plotting import maps
from catan_lab.plotting.charts import Panel, chart
from catan_lab.plotting.island import SCALE, Map, beside, hexagon
from catan_lab.plotting.maps import add_own_piece, add_path, racer_map, wait_tag
from catan_lab.plotting.style import (
    INK,
    PAPER,
    SERIES,
    Spec,
    dots,
    faded,
    lines,
    shapes,
    strokes_of,
    tag,
    words,
)
from catan_lab.races import RacePosition
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.track import Track, track_of

if TYPE_CHECKING:
    import pandas as pd


# Lengths on the map, in tiles.
_ROUTE_SPACING = 0.1  # between routes side by side; more than three share the width of three
_BELOW_CHIP, _ROW_HEIGHT, _ABOVE_CHIP = 0.25, 0.08, 0.33

_SHADES = ("#fff7ec", "#fee8c8", "#fdd49e", "#fdbb84", "#fc9d64", "#f47f50")  # one hue, all light enough for dark text
_CARDS_APART = 0.3  # between the dots of routes that cost the same, so that their lines both show


class RallyPictures(maps.RacePictures):
    def add_edits(self, island: Map, rules: Rules) -> None:
        _add_edits(island, rules)

    def mark_map(self, island: Map, rules: Rules) -> None:
        _add_edits(island, rules)
        add_finish(island, track_of(island.board, rules))

    def plan_map(self, start: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        paved = start.racer.replace(roads=(*start.racer.roads, *new_roads))
        return route_map({"": Route(paved, route)}, scale=scale)


def _add_edits(island: Map, rules: Rules) -> None:
    board = island.board
    if not RALLY_GRAPH.is_edited(board, rules):
        return
    edges, usual = RALLY_GRAPH.edges_on(board, rules), RALLY_GRAPH.usual_edges(board, rules)
    usual_steps = [(edge.here, edge.there) for edge in usual]
    open_tiles = tiles_of(edges)
    maps.add_closed_tiles(island, [tile for tile in (*LAND, *NORTH) if tile not in open_tiles])
    steps = {(edge.here, edge.there) for edge in edges}
    gone = [step for step in usual_steps if step not in steps and set(step).issubset(open_tiles)]
    maps.add_closed_steps(island, gone)
    changed = in_map_order(set(edges) - set(usual))
    tunnels = [edge for edge in changed if (edge.here, edge.there) not in usual_steps]
    maps.add_tunnels(island, {(edge.here, edge.there): _price(edge) for edge in tunnels})
    for tile in LAND:
        ways_in = [edge for edge in edges if edge.there == tile and edge not in tunnels]
        repriced = [edge for edge in ways_in if edge in changed]
        if repriced and len({_price(edge) for edge in ways_in}) == 1:
            maps.add_tile_price(island, tile, _price(repriced[0]))
        else:
            maps.add_step_prices(island, {(edge.here, tile): _price(edge) for edge in repriced})


def _price(edge: Edge) -> str:
    return f"{edge.cards} {edge.resource}" if edge.cards else "free"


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
    island = racer_map(first.racer, names, scale)
    add_finish(island, track_of(first.racer.board, first.racer.rules))
    for at, (name, route) in enumerate(routes.items()):
        colour = SERIES[(looks[at] if looks else at) % len(SERIES)]
        shift = _ROUTE_SPACING * (at - (len(routes) - 1) / 2) / max(1, len(routes) / 3)
        add_path(island, route.tiles, colour, shift, "dot" if at % 2 else "solid", name if len(routes) > 1 else None)
    _add_prices(island, list(routes.values()))
    _add_edits(island, first.racer.rules)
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


def cards_against_turns(table: pd.DataFrame) -> Spec:
    """A dot for each row of a `RouteRanking` table, with its number."""
    panel = ranking_panel(table)
    (points,) = strokes_of(panel.traces[-1]) or [[]]
    panel.traces.append(words(points, map(str, table.index[: len(points)]), 11, PAPER))
    return chart(
        "Rally routes, numbered as in the ranking's table: mean turns (dot) and one std either way (line)",
        [panel],
        (620, 300),
    )


def ranking_panel(table: pd.DataFrame) -> Panel:
    """A line for the spread of each route that finishes, and then the dots. Those routes are the table's first."""
    table = table[table["mean"] < math.inf]
    same_cards = table.groupby("cards")["cards"]
    places = table["cards"] + _CARDS_APART * (same_cards.cumcount() - (same_cards.transform("size") - 1) / 2)
    points = list(zip(places, table["mean"], strict=True))
    spreads = [[(x, max(0, mean - std)), (x, mean + std)] for (x, mean), std in zip(points, table["std"], strict=True)]
    hover = [
        f"{route}<br>{cards} cards: {bill}<br>mean {mean:.2f} turns, std {std:.2f}"
        for route, cards, bill, mean, std in table[["route", "cards", "bill", "mean", "std"]].itertuples(index=False)
    ]
    low, high = min(table["cards"], default=1) - 1, max(table["cards"], default=1) + 1
    ticks = list(range(max(0, low), high + 1, math.ceil((high - low) / 12)))
    panel = Panel("cards", "own turns", x={"range": [low, high], "tickvals": ticks, "ticktext": list(map(str, ticks))})
    panel.traces += [
        lines(spreads, faded(SERIES[0], 0.5), 3),
        dots(points, 20, SERIES[0], PAPER, hovertext=hover),
    ]
    return panel


def turns_map(quickest: Route, turns: Mapping[str, float]) -> Spec:
    """Tiles coloured by the turns still needed from there, under the quickest route."""
    racer = quickest.racer
    island = racer_map(racer)
    add_finish(island, track_of(racer.board, racer.rules))
    most = max((value for value in turns.values() if math.isfinite(value)), default=0)
    for tile, value in turns.items():
        share = min(1, value / most) if most else 0
        island.paths.append(shapes([hexagon(tile)], _SHADES[round(share * (len(_SHADES) - 1))], PAPER, width=2))
        text = f"{value:.1f}" if math.isfinite(value) else "never"
        island.tags.append(
            tag(
                beside(tile, 0, _ABOVE_CHIP if tile in LAND else -_ABOVE_CHIP),
                f"<b>{text}</b>",
                island.px(13),
                edge=INK,
            )
        )
    add_path(island, quickest.tiles)
    _add_edits(island, racer.rules)
    return island.spec("Mean own turns from each tile (darker is longer), and the quickest route")
