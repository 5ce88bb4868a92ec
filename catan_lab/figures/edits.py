"""Marks for a race that differs from the usual one: closed tiles and steps, tunnels and changed prices."""

import math
from collections.abc import Mapping, Sequence

from catan_lab.board.places import LAND, position
from catan_lab.figures.icons import placed
from catan_lab.figures.island import Map, beside, between, hexagon
from catan_lab.figures.style import INK, PAPER, Point, faded, lines, shapes, tag

Step = tuple[str, str]

CHANGED = "#ffe9a8"  # behind a price that is not the usual one
_TUNNEL = "#5b2a86"

# Lengths on the map, in tiles, and shares of a step. All were set by eye.
_BELOW_CHIP = 0.33
_SWINGS = (0.42, 0.1, -0.1, -0.42, 0.6)  # how far a tunnel may swing to its left; the first that clears the chips
_CLEAR_ENOUGH = 0.36
_CLEAR_OF_CHIP = 0.24
_BOW_POINTS = 16
_PRICE_ASIDE = 0.2  # so that the prices of both directions can be read


def aside(start: Point, end: Point, share: float, left: float) -> Point:
    """A point on the way from `start` to `end`, moved to the left of it."""
    x, y = between(start, end, share)
    angle = heading(start, end)
    return x - left * math.sin(angle), y + left * math.cos(angle)


def heading(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def add_closed_tiles(island: Map, tiles: Sequence[str], word: str = "closed") -> None:
    if not tiles:
        return
    # Land is shaded over its chip, but under any road or building. The sea is shaded under the ring.
    layer = island.pieces if tiles[0] in island.board.resources else island.paths
    layer.insert(0, shapes(map(hexagon, tiles), faded(INK, 0.55), PAPER, 2))
    island.tagged.update(tiles)
    for tile in tiles:
        below = -_BELOW_CHIP if tile in island.board.resources else 0
        island.tags.append(tag(beside(tile, 0, below), word, island.px(11), INK, PAPER, PAPER))


def bow(here: str, there: str) -> list[Point]:
    """The curve of a step between tiles that need not touch, from centre to centre."""
    start, end = position(here), position(there)
    shares = [at / _BOW_POINTS for at in range(_BOW_POINTS + 1)]
    curves = [[aside(start, end, share, swing * math.sin(math.pi * share)) for share in shares] for swing in _SWINGS]
    chips = [position(tile) for tile in LAND if tile not in (here, there)]

    def clearance(curve: list[Point]) -> float:
        return min(_CLEAR_ENOUGH, *(math.dist(point, chip) for point in curve for chip in chips))

    return max(curves, key=clearance)


def add_tunnels(island: Map, prices: Mapping[Step, str]) -> None:
    if not prices:
        return
    curves, arrows = [], []
    for (here, there), price in prices.items():
        whole = bow(here, there)
        curve = [
            point for point in whole if min(math.dist(point, whole[0]), math.dist(point, whole[-1])) > _CLEAR_OF_CHIP
        ]
        curves.append(curve)
        arrows += placed("arrow", [curve[-1]], 0.12, heading(curve[-2], curve[-1]))
        island.tags.append(
            tag(whole[_BOW_POINTS // 2], f"tunnel<br><b>{price}</b>", island.px(10), CHANGED, edge=_TUNNEL)
        )
    island.pieces += [
        lines(curves, PAPER, island.px(7)),
        lines(curves, _TUNNEL, island.px(4), "dot"),
        shapes(arrows, _TUNNEL, PAPER, 1),
    ]


def add_tile_price(island: Map, tile: str, price: str) -> None:
    """A new price for every way onto a tile, unless a route's own price is shown there."""
    if tile not in island.tagged:
        island.tagged.add(tile)
        island.tags.append(tag(beside(tile, 0, -_BELOW_CHIP), price, island.px(11), CHANGED))


def add_step_prices(island: Map, prices: Mapping[Step, str]) -> None:
    for step, price in prices.items():
        _add_step_tag(island, step, price, CHANGED, INK)


def add_closed_steps(island: Map, steps: Sequence[Step]) -> None:
    for step in steps:
        _add_step_tag(island, step, "closed", INK, PAPER)


def _add_step_tag(island: Map, step: Step, text: str, fill: str, ink: str) -> None:
    """A tag between two tiles, which names the one that the step leads to."""
    at = aside(position(step[0]), position(step[1]), 0.5, _PRICE_ASIDE)
    island.tags.append(tag(at, f"to {step[1]}:<br>{text}", island.px(10), fill, ink))


def add_toll_tag(island: Map, here: str, towards: str, price: str) -> None:
    """A toll that is paid where there is no harbour's label to show it."""
    at = aside(position(here), position(towards), 0.5, 1.2 * _PRICE_ASIDE)
    island.tags.append(tag(at, f"<b>{price}</b>", island.px(11), CHANGED))
