"""Finding room on a map for labels, so that none covers another, a chip or a piece.

Lengths are in tiles. A label goes to the free spot that is nearest to where it is wanted, and keeps off lines if that
takes only a small move.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.figures.frame import text_size
from catan_lab.figures.style import Point, Spec, strokes_of

# All set by eye.
_CLEARANCE = 0.012  # around a label
_SEARCHES = ((0.42, 0.03), (1.2, 0.06), (7.0, 0.14))  # ever wider: how far from the wanted spot, and in what steps
_LARGEST_PIECE = 0.8  # a wider shape is the shading of a tile
_LINE_STEP = 0.06  # between the points at which a line is checked


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, centre: Point, size: Point) -> Box:
        (x, y), (width, height) = centre, size
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def holding(cls, points: Iterable[Point]) -> Box:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))


def solid_boxes(trace: Spec, scale: float) -> Iterator[Box]:
    """The box of each piece, disc or word in a trace. `scale` is the pixels in a tile."""
    if trace["mode"] == "text":
        for x, y, text in zip(trace["x"], trace["y"], trace["text"], strict=True):
            width, height = text_size(text, trace["textfont"]["size"])
            yield Box.around((x, y), (width / scale, height / scale))
    elif trace["mode"] == "markers" and trace["marker"]["line"]["width"]:  # one with no edge is only there for hovering
        diameter = trace["marker"]["size"] / scale
        yield from (Box.around(centre, (diameter, diameter)) for centre in zip(trace["x"], trace["y"], strict=True))
    elif "fill" in trace:
        boxes = map(Box.holding, strokes_of(trace))
        yield from (box for box in boxes if box.right - box.left < _LARGEST_PIECE)


def line_boxes(trace: Spec, scale: float) -> Iterator[Box]:
    """Small boxes all along a trace's lines, or those of its arrowheads."""
    if trace["mode"] != "lines" or "fill" in trace:
        yield from solid_boxes(trace, scale)
        return
    width = trace["line"]["width"] / scale
    for stroke in strokes_of(trace):
        for start, end in pairwise(stroke):
            for x, y in np.linspace(start, end, 2 + int(math.dist(start, end) / _LINE_STEP)).tolist():
                yield Box.around((x, y), (width, width))


def _as_array(boxes: Iterable[Box]) -> NDArray[np.float64]:
    return np.array(list(boxes), dtype=float).reshape(-1, 4)


def _touching(spots: NDArray[np.float64], size: Point, boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each spot, whether a label of this size would touch any of the boxes there."""
    reach = np.array(size) / 2 + _CLEARANCE
    lows, highs = boxes[:, :2] - reach, boxes[:, 2:] + reach
    are_near = (lows < spots.max(axis=0)).all(axis=1) & (highs > spots.min(axis=0)).all(axis=1)
    (left, bottom), (right, top) = lows[are_near].T, highs[are_near].T
    x, y = spots[:, :1], spots[:, 1:]
    return np.asarray(((x > left) & (x < right) & (y > bottom) & (y < top)).any(axis=1))


class FreeRoom:
    """What is still free on a map. Labels never cover the `taken` boxes, and try to keep off the `crossed` ones."""

    def __init__(self, frame: Box, taken: Iterable[Box], crossed: Iterable[Box]) -> None:
        self._frame = frame
        self._taken = _as_array(taken)
        self._crossed = _as_array(crossed)

    def is_clear(self, spot: Point, size: Point) -> bool:
        """Whether a label there would touch nothing at all."""
        return not any(_touching(np.array([spot]), size, boxes)[0] for boxes in (self._taken, self._crossed))

    def take(self, wanted: Point, size: Point, detour: float, within: tuple[Point, float] | None = None) -> Point:
        """A spot for a label's centre, which is then taken.

        The label moves up to `detour` further to keep off a line. `within` is a centre and a radius to stay inside,
        as long as there is any room there.
        """
        spot = self._best_spot(wanted, size, detour, within)
        self._taken = np.vstack([self._taken, Box.around(spot, size)])
        return spot

    def _best_spot(self, wanted: Point, size: Point, detour: float, within: tuple[Point, float] | None) -> Point:
        if self.is_clear(wanted, size) and self._fit_frame(np.array([wanted]), size)[0]:
            return wanted
        for reach, step in _SEARCHES:
            offsets = step * np.arange(-round(reach / step), round(reach / step) + 1)
            spots = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2) + wanted
            spots = spots[self._fit_frame(spots, size) & ~_touching(spots, size, self._taken)]
            if within is not None:
                inside = np.hypot(*(spots - within[0]).T) <= within[1]
                spots = spots[inside] if inside.any() or reach == _SEARCHES[0][0] else spots
            if len(spots):
                costs = np.hypot(*(spots - wanted).T) + detour * _touching(spots, size, self._crossed)
                x, y = spots[costs.argmin()].tolist()
                return x, y
        return wanted  # the whole map is full

    def _fit_frame(self, spots: NDArray[np.float64], size: Point) -> NDArray[np.bool_]:
        half = np.array(size) / 2
        return np.asarray(((spots - half >= self._frame[:2]) & (spots + half <= self._frame[2:])).all(axis=1))
