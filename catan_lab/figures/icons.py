"""Pictograms as outlines, about two units across and centred on the origin."""

import math
from collections.abc import Iterable, Sequence

from catan_lab.figures.style import Point

Outline = list[Point]


def _outline(numbers: str) -> Outline:
    """A polygon from a text of its coordinates: "x y x y ..."."""
    values = list(map(float, numbers.split()))
    return list(zip(values[::2], values[1::2], strict=True))


def circle(centre: Point, radius: float, corners: int, turn: float = 0) -> Outline:
    """A regular polygon, whose first corner lies `turn` radians anticlockwise from the east."""
    angles = (turn + math.tau * n / corners for n in range(corners))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def _box(left: float, low: float, width: float, height: float) -> Outline:
    return [(left, low), (left + width, low), (left + width, low + height), (left, low + height)]


def _fleece() -> Outline:
    """A sheep's body: an oval with seven bumps."""
    angles = [math.tau * n / 28 for n in range(28)]
    radii = [0.9 + 0.14 * abs(math.sin(3.5 * angle)) for angle in angles]
    return [(r * math.cos(a) - 0.1, 0.15 + 0.66 * r * math.sin(a)) for a, r in zip(angles, radii, strict=True)]


def _ear() -> list[Outline]:
    """An ear of grain: three pairs of seeds, one at the tip, and the stalk."""
    seed = _outline("0.08 0 0.52 0.1 0.68 0.52 0.22 0.42")
    seeds = [[(side * x, y + rise) for x, y in seed] for side in (-1, 1) for rise in (-0.75, -0.3, 0.15)]
    return [*seeds, _outline("0 0.45 0.2 0.75 0 1.1 -0.2 0.75"), _box(-0.05, -1.05, 0.1, 1.4)]


ICONS = {
    "wood": [_outline("0 1.1 .55 .25 .3 .25 .85 -.6 .15 -.6 .15 -1 -.15 -1 -.15 -.6 -.85 -.6 -.3 .25 -.55 .25")],
    "brick": [_box(-1.05, -0.8, 0.98, 0.6), _box(0.07, -0.8, 0.98, 0.6), _box(-0.5, -0.05, 1, 0.6)],
    "wool": [_fleece(), circle((1.05, 0.45), 0.32, 8), _box(-0.6, -0.9, 0.18, 0.45), _box(0.25, -0.9, 0.18, 0.45)],
    "grain": _ear(),
    "ore": [_outline("-1.2 -.8 -.3 .9 .2 -.05 .55 .4 1.2 -.8")],
    "desert": [_outline("-1.3 -.8 -.8 -.3 -.35 -.15 .15 -.5 .6 -.35 1.3 -.8"), circle((0.45, 0.45), 0.36, 12)],
    "settle": [_outline("-.8 -.85 .8 -.85 .8 .3 0 1.05 -.8 .3")],
    "city": [_outline("-1.25 -.95 1.25 -.95 1.25 .3 .1 .3 .1 .75 -.57 1.4 -1.25 .75")],
    "arrow": [_outline("1 0 -.8 .85 -.4 0 -.8 -.85")],
    "flag": [_outline("-.6 -1 -.6 1 .9 .5 -.42 0 -.42 -1")],
    "robber": [_outline("-.7 -1 .7 -1 .5 -.1 .25 .2 .45 .5 .35 .88 0 1.05 -.35 .88 -.45 .5 -.25 .2 -.5 -.1")],
    "car": [
        _outline(
            "-1.3 -.45 -1.3 .15 -.85 .25 -.55 .75 .4 .75 .8 .25 1.3 .1 1.3 -.45 1 -.45 .9 -.75 .55 -.75 .45 -.45 "
            "-.45 -.45 -.55 -.75 -.9 -.75 -1 -.45"
        )
    ],
    "ship": [_outline("-1.2 -.3 -.8 -.9 .8 -.9 1.2 -.3 .9 -.3 .9 -.15 0 1.25 -.8 -.15 -.8 -.3")],
}

# Markers besides the circle, by plotly's names for them, and about as large as plotly draws them at a radius of 1.
SYMBOLS = {
    "square": _box(-1, -1, 2, 2),
    "diamond": circle((0, 0), 1.3, 4),
    "triangle-up": _outline("-1.15 -.5 1.15 -.5 0 1"),
    "triangle-down": _outline("-1.15 .5 1.15 .5 0 -1"),
    "x": _outline("0 .55 .55 1.1 1.1 .55 .55 0 1.1 -.55 .55 -1.1 0 -.55 -.55 -1.1 -1.1 -.55 -.55 0 -1.1 .55 -.55 1.1"),
    "star": _outline("0 1.4 .31 .43 1.33 .43 .51 -.17 .82 -1.13 0 -.53 -.82 -1.13 -.51 -.17 -1.33 .43 -.31 .43"),
}


def placed(icon: str, points: Iterable[Point], size: float, angle: float = 0) -> list[Sequence[Point]]:
    """An icon's outlines at each of these points, scaled by `size` and turned anticlockwise by `angle` radians."""
    cos = size * math.cos(angle)
    sin = size * math.sin(angle)
    outlines: list[Sequence[Point]] = []
    for x, y in points:
        for outline in ICONS[icon]:
            outlines.append([(x + right * cos - up * sin, y + right * sin + up * cos) for right, up in outline])
    return outlines
