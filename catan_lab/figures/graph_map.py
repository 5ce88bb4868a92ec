"""Any graph of places on the island, with numbers or names as widths and colours."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from catan_lab.board.places import LAND, NEIGHBOURS, SEA, TILES, position
from catan_lab.figures.edits import aside, bow, heading
from catan_lab.figures.icons import placed
from catan_lab.figures.island import OFF_THE_MAP, Map, beside, hexagon
from catan_lab.figures.style import (
    FAINT,
    INK,
    PAPER,
    SERIES,
    Point,
    Spec,
    dots,
    escaped,
    faded,
    lines,
    shapes,
    tag,
    words,
)

Link = tuple[str, str]

# From low to high, in one direction of lightness, so that it reads in grey and with any colour blindness.
_SCALE = ("#f6d55c", "#f0a04b", "#dc6450", "#a63d6f", "#4b2a7b")
_RESOURCE_COLOURS = {"wood": "#24552b", "brick": "#c1502e", "wool": "#86b83d", "grain": "#d9a404", "ore": "#5d6b8c"}
_NO_VALUE = "#d5d8dc"

# All set by eye. Pixels:
_PLAIN_WIDTH, _THINNEST, _THICKEST = 1, 1, 11
_PLAIN_DOT, _SMALLEST_DOT, _LARGEST_DOT = 12, 4, 40
_NAME_PLATE = 37  # it covers the tile's chip
# Tiles, and shares of a step:
_BELOW_NAME = 0.33
_LANE = 0.09  # each direction's distance from the line between two centres
_CLEAR_OF_CHIP = 0.25


class Encoding(NamedTuple):
    """A value for some nodes, or for some edges, and what to call it."""

    name: str
    values: Mapping[Any, Any]
    is_on_edges: bool


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _shown(value: Any) -> str:
    return f"{float(value):.3g}" if is_number(value) else escaped(value)


def _shares(values: Mapping[Any, Any], from_zero: bool) -> tuple[dict[Any, float], float, float]:
    """Each value as a share of the way from the lowest to the highest, and those two. Infinity counts as highest."""
    finite = [float(value) for value in values.values() if math.isfinite(value)] or [0.0]
    low, high = min(*finite, 0.0) if from_zero else min(finite), max(finite)
    span = high - low
    shares = {key: min(1.0, max(0.0, (value - low) / span)) if span else 1.0 for key, value in values.items()}
    return shares, low, high


def _colours(encoding: Encoding | None) -> tuple[dict[Any, str], list[Spec]]:
    """The colour of each node or edge, and the legend's entries."""
    if encoding is None:
        return {}, []
    if all(map(is_number, encoding.values.values())):
        shares, low, high = _shares(encoding.values, from_zero=False)
        colours = {key: _SCALE[min(len(_SCALE) - 1, int(share * len(_SCALE)))] for key, share in shares.items()}
        ends = [_shown(low + (high - low) * at / len(_SCALE)) for at in range(len(_SCALE) + 1)]
        legend = {colour: f"{ends[at]} to {ends[at + 1]}" for at, colour in enumerate(_SCALE)}
        entries = list(legend.items()) if high > low else [(_SCALE[-1], _shown(low))]
    else:
        names = sorted({_shown(value) for value in encoding.values.values()})
        colour_of = {name: SERIES[at % len(SERIES)] for at, name in enumerate(names)}
        if set(names) <= set(_RESOURCE_COLOURS):
            colour_of = {name: _RESOURCE_COLOURS[name] for name in names}
        colours = {key: colour_of[_shown(value)] for key, value in encoding.values.items()}
        entries = [(colour, name) for name, colour in colour_of.items()]
    return colours, [shapes([[OFF_THE_MAP]], colour, INK, 0.5, name=name) for colour, name in entries]


def _sizes(encoding: Encoding | None) -> tuple[dict[Any, float], list[Spec]]:
    """The width of each edge or the diameter of each node, and the legend's entry."""
    if encoding is None:
        return {}, []
    shares, _, high = _shares(encoding.values, from_zero=True)
    if encoding.is_on_edges:
        widths = {key: round(_THINNEST + share * (_THICKEST - _THINNEST), 1) for key, share in shares.items()}
        return widths, [lines([[OFF_THE_MAP]], FAINT, _THICKEST, name=f"widest: {_shown(high)}")]
    diameters = {key: max(_SMALLEST_DOT, _LARGEST_DOT * share) for key, share in shares.items()}
    return diameters, [dots([OFF_THE_MAP], _PLAIN_DOT, FAINT, PAPER, name=f"largest: {_shown(high)}")]


def _line(link: Link, directed: bool) -> list[Point]:
    here, there = link
    start, end = position(here), position(there)
    between_tiles = here in TILES and there in TILES
    if between_tiles and there not in NEIGHBOURS[here] and not (here in SEA and there in SEA):
        return bow(here, there)[1:-1]
    margin = _CLEAR_OF_CHIP / max(1.0, math.dist(start, end)) if between_tiles else 0.0
    lane = -_LANE if directed else 0.0
    return [aside(start, end, share, lane) for share in (margin, 0.5, 1 - margin)]


def _hover(label: str, key: Hashable, encodings: Sequence[Encoding | None]) -> str:
    told = [f"{escaped(one.name)} {_shown(one.values[key])}" for one in encodings if one and key in one.values]
    return ", ".join([label, *dict.fromkeys(told)])


def add_graph(
    island: Map,
    nodes: Sequence[str],
    links: Sequence[Link],
    directed: bool,
    width: Encoding | None,
    colour: Encoding | None,
) -> None:
    """Draw a graph over a faded board."""
    (sizes, size_legend), (colours, colour_legend) = _sizes(width), _colours(colour)
    tiles = [node for node in nodes if node in TILES]
    island.fade()
    island.tagged.update(LAND)  # the graph's lines would run through the resources' names
    if not set(tiles).isdisjoint(island.labels):
        island.labels = {}
    coloured_tiles: dict[str, list[str]] = defaultdict(list)
    for node in nodes:
        if node in TILES and node in colours and node not in sizes:
            coloured_tiles[colours[node]].append(node)
    island.paths += [shapes(map(hexagon, tiles), fill, PAPER, 2) for fill, tiles in coloured_tiles.items()]
    _add_links(island, [link for link in links if link[0] != link[1]], directed, sizes, colours, (width, colour))
    for node in nodes:
        hover = [_hover(node, node, (width, colour))]
        if node in tiles:
            halo = [(_NAME_PLATE + sizes[node] / 2, colours.get(node, SERIES[0]))] if node in sizes else []
            for size, fill in (*halo, (_NAME_PLATE, PAPER)):
                island.pieces.append(dots([position(node)], size, fill, FAINT, hovertext=hover))
        else:
            look = sizes.get(node, _PLAIN_DOT), colours.get(node, _NO_VALUE)
            island.pieces.append(dots([position(node)], *look, FAINT, hovertext=hover))
    island.pieces.append(words(list(map(position, tiles)), [f"<b>{tile}</b>" for tile in tiles], island.px(13)))
    on_nodes = next((one for one in (colour, width) if one and not one.is_on_edges), None)
    for node, value in on_nodes.values.items() if on_nodes else ():
        if node in TILES:
            island.tags.append(tag(beside(node, 0, -_BELOW_NAME), _shown(value), island.px(11), edge=PAPER))
    island.pieces += colour_legend + size_legend


def _add_links(
    island: Map,
    links: Sequence[Link],
    directed: bool,
    widths: Mapping[Any, float],
    colours: Mapping[Any, str],
    encodings: Sequence[Encoding | None],
) -> None:
    by_look: dict[tuple[float, str], list[list[Point]]] = defaultdict(list)
    middles = []
    for link in links:
        line = _line(link, directed)
        by_look[widths.get(link, _PLAIN_WIDTH), colours.get(link, FAINT)].append(line)
        middles.append(line[len(line) // 2])
    for (width, colour), own in sorted(by_look.items()):
        island.paths.append(lines(own, colour, width))
        if directed:
            size = 0.045 + width / 130
            heads = [outline for line in own for outline in placed("arrow", [line[-1]], size, heading(*line[-2:]))]
            island.paths.append(shapes(heads, colour, colour, 0.5))
    arrow = "→" if directed else "–"
    texts = [_hover(f"{link[0]} {arrow} {link[1]}", link, encodings) for link in links]
    island.pieces.append(dots(middles, _PLAIN_DOT, faded(PAPER, 0), PAPER, 0, hovertext=texts))
