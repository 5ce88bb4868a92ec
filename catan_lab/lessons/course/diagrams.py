"""The kinds of diagram that the lessons teach with. Lengths are in pixels, and y runs upwards."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from catan_lab.plotting.charts import Margins, framed, text_width
from catan_lab.plotting.style import FAINT, GRID, INK, PAPER, SERIES, Point, Spec, lines, placed, shapes, tag, words

_SHADE = "#bfdcf0"
_TEXT_SIZE = 14
_SQUARE = 38  # a cell of the dice table
_TREE_STEP = (170, 46)  # from one level to the next, and from one end to the next
_NODE_HEIGHT = 30
_NODE_PADDING = 10
_ARROW_SIZE = 7
_BEND = 0.28  # of an arrow's length, where it must pass another
_CURVE_POINTS = 40
_LOOP_RADIUS = 17
_BORDER = 16


def _drawing(title: str, traces: list[Spec], tags: Sequence[Spec] = ()) -> Spec:
    """At one pixel to a unit, with room for all that is drawn."""
    xs, ys = [], []
    for trace in traces:
        texts = trace.get("text", [""] * len(trace["x"]))
        for x, y, text in zip(trace["x"], trace["y"], texts, strict=True):
            if x is not None:
                reach = text_width(text, _TEXT_SIZE) / 2
                xs += [x - reach, x + reach]
                ys.append(y)
    left, right, low, high = min(xs) - _BORDER, max(xs) + _BORDER, min(ys) - _BORDER, max(ys) + _BORDER
    spare = max(0, text_width(title, 15) + 2 * _BORDER - (right - left)) / 2
    return framed(
        traces,
        title,
        (right - left + 2 * spare, high - low),
        Margins(left=4, top=4, right=4, bottom=4),
        xaxis={"visible": False, "range": [left - spare, right + spare]},
        yaxis={"visible": False, "range": [low, high]},
        annotations=list(tags),
    )


def _rectangle(centre: Point, width: float, height: float) -> list[Point]:
    x, y = centre
    return [(x + across * width / 2, y + up * height / 2) for across, up in ((-1, 1), (1, 1), (1, -1), (-1, -1))]


def dice_table(
    title: str, is_shaded: Callable[[int, int], bool], is_struck: Callable[[int, int], bool] | None = None
) -> Spec:
    """The totals of the 36 pairs of faces. Both functions take the red die's face and the blue one's."""
    faces = range(1, 7)
    traces = []
    for red in faces:
        for blue in faces:
            centre = (blue * _SQUARE, -red * _SQUARE)
            struck = is_struck is not None and is_struck(red, blue)
            shaded = is_shaded(red, blue) and not struck
            square = _rectangle(centre, _SQUARE, _SQUARE)
            traces.append(shapes([square], _SHADE if shaded else GRID if struck else PAPER, FAINT, 1))
            total = f"<b>{red + blue}</b>" if shaded else str(red + blue)
            traces.append(words([centre], [total], _TEXT_SIZE, FAINT if struck else INK))
            if struck:
                traces.append(lines([[square[1], square[3]]], FAINT, 1))
    names = [f"<b>{face}</b>" for face in faces]
    traces += [
        words([(face * _SQUARE, -4) for face in faces], names, _TEXT_SIZE, SERIES[0]),
        words([(4, -face * _SQUARE) for face in faces], names, _TEXT_SIZE, SERIES[1]),
        words([(3.5 * _SQUARE, 16), (-30, -3.5 * _SQUARE)], ["blue die", "red<br>die"], _TEXT_SIZE, list(SERIES[:2])),
    ]
    return _drawing(title, traces)


class Branch(NamedTuple):
    chance: str
    name: str
    then: Sequence["Branch"] | str  # the further branches, or what is written at this end


def _box(centre: Point, name: str, is_shaded: bool = False) -> list[Spec]:
    outline = _rectangle(centre, 2 * _half_width(name), _NODE_HEIGHT)
    return [shapes([outline], _SHADE if is_shaded else PAPER, INK, 1), words([centre], [name], _TEXT_SIZE)]


def _half_width(name: str) -> float:
    return text_width(name, _TEXT_SIZE) / 2 + _NODE_PADDING


def tree(title: str, root: str, branches: Sequence[Branch], shaded: str) -> Spec:
    """From left to right. The boxes whose name starts with `shaded` stand out."""
    edges: list[Spec] = []
    boxes: list[Spec] = []
    tags: list[Spec] = []
    ends = 0

    def place(branch: Branch, level: int) -> Point:
        nonlocal ends
        x = level * _TREE_STEP[0]
        if isinstance(branch.then, str):
            y = -float(ends * _TREE_STEP[1])
            ends += 1
            beside = x + _half_width(branch.name) + _NODE_PADDING + text_width(branch.then, _TEXT_SIZE) / 2
            boxes.append(words([(beside, y)], [branch.then], _TEXT_SIZE))
        else:
            places = [place(further, level + 1) for further in branch.then]
            y = (places[0][1] + places[-1][1]) / 2
            for further, (to_x, to_y) in zip(branch.then, places, strict=True):
                start, end = (x + _half_width(branch.name), y), (to_x - _half_width(further.name), to_y)
                edges.append(lines([[start, end]], INK, 1.3))
                middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
                tags.append(tag(middle, further.chance, 13, ink=SERIES[0], edge=PAPER))
        boxes.extend(_box((x, y), branch.name, branch.name.startswith(shaded)))
        return x, y

    place(Branch("", root, branches), 0)
    return _drawing(title, edges + boxes, tags)


def arrows(title: str, places: Mapping[str, Point], steps: Mapping[tuple[str, str], str], end: str) -> Spec:
    """Named boxes, and a labelled arrow for each step. A step from a box to itself is a loop."""
    traces: list[Spec] = []
    tags = []
    for (source, target), label in steps.items():
        if source == target:
            is_low = places[source][1] < 0
            path = _loop(places[source], -1 if is_low else 1)
        else:
            path = _curve(places[source], places[target], _BEND if (target, source) in steps else 0)
        path = [point for point in path if not any(_is_in_box(point, places[name], name) for name in (source, target))]
        (from_x, from_y), (to_x, to_y) = path[-3], path[-1]
        angle = math.atan2(to_y - from_y, to_x - from_x)
        head = (to_x - _ARROW_SIZE * math.cos(angle), to_y - _ARROW_SIZE * math.sin(angle))
        traces += [lines([path], INK, 1.3), shapes(placed("arrow", [head], _ARROW_SIZE, angle), INK, INK, 0.5)]
        tags.append(tag(path[len(path) // 2], label, 13, ink=SERIES[0], edge=PAPER))
    for name, centre in places.items():
        traces += _box(centre, name, name == end)
    return _drawing(title, traces, tags)


def _is_in_box(point: Point, centre: Point, name: str) -> bool:
    return abs(point[0] - centre[0]) < _half_width(name) and abs(point[1] - centre[1]) < _NODE_HEIGHT / 2


def _curve(start: Point, end: Point, bend: float) -> list[Point]:
    """A parabola that swings out to the left."""
    across, up = end[0] - start[0], end[1] - start[1]
    points = []
    for step in range(2 * _CURVE_POINTS + 1):
        share = step / (2 * _CURVE_POINTS)
        swing = 2 * bend * share * (1 - share)
        points.append((start[0] + share * across - swing * up, start[1] + share * up + swing * across))
    return points


def _loop(centre: Point, side: int) -> list[Point]:
    """Above the box if `side` is 1, and below it if -1."""
    middle = centre[1] + side * (_NODE_HEIGHT / 2 + _LOOP_RADIUS)
    angles = [2 * math.pi * step / _CURVE_POINTS for step in range(_CURVE_POINTS + 1)]
    return [
        (centre[0] - _LOOP_RADIUS * math.sin(angle), middle - side * 1.3 * _LOOP_RADIUS * math.cos(angle))
        for angle in angles
    ]
