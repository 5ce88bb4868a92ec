"""A small Markov chain as a column of states, with arcs between them."""

import math
from collections.abc import Sequence

from catan_lab.figures.frame import FONT_SIZE, Margins, framed, tag_size, text_width
from catan_lab.figures.icons import placed
from catan_lab.figures.style import FAINT, INK, PAPER, SERIES, Point, Spec, escaped, lines, shapes, tag, words

LEAST_DRAWN = 0.01  # chance of an arc

# Lengths are in pixels.
_ROW_HEIGHT = 46
_BOX_HEIGHT = 34
_BOX_PADDING = 14
_FIRST_REACH, _REACH_PER_ROW, _MOST_REACH = 10, 34, 300  # how far an arc swings out
_LEAST_HALF_WIDTH = 240
_ARC_POINTS = 24
_BARE_ENDS = 4  # of an arc's points, so many at each end take no label
_ARROW_SIZE = 7
_LEAVING = 6  # an arc leaves this far from a box's middle, so that it misses the arrowheads
_FINISH_FILL = "#d9efe6"


def _percent(chance: float) -> str:
    return f"{chance:.0%}"


def chain_diagram(title: str, labels: Sequence[str], chances: Sequence[Sequence[float]]) -> Spec:
    """`chances[i][j]` is that of a step from state i to state j. The last column is for the finish."""
    texts = [_box_text(label, chances[state][state]) for state, label in enumerate(labels)]
    texts.append("<b>finish</b>")
    half_box = max(text_width(text, FONT_SIZE) for text in texts) / 2 + _BOX_PADDING
    centres = [(0.0, -_ROW_HEIGHT * row) for row in range(len(texts))]
    boxes = [_box(y, half_box) for _, y in centres]
    traces = [shapes(boxes[:-1], PAPER, INK, 1), shapes(boxes[-1:], _FINISH_FILL, INK, 1)]
    traces.append(words(centres, texts, FONT_SIZE))

    steps = [(i, j, chance) for i, row in enumerate(chances) for j, chance in enumerate(row) if i != j]
    steps = [(i, j, chance) for i, j, chance in steps if chance >= LEAST_DRAWN]
    longest = max((abs(j - i) for i, j, _ in steps), default=1)
    reach_per_row = min(_REACH_PER_ROW, _MOST_REACH / longest)
    tags: list[Spec] = []
    for i, j, chance in steps:
        arc = _arc(i, j, half_box, _FIRST_REACH + reach_per_row * abs(j - i))
        colour = SERIES[0] if j > i else SERIES[1]
        traces.append(lines([arc], colour, 1 + 3 * chance))
        pointing = math.pi if j > i else 0.0
        tip = (arc[-1][0] - _ARROW_SIZE * math.cos(pointing), arc[-1][1])
        traces.append(shapes(placed("arrow", [tip], _ARROW_SIZE, pointing), colour, PAPER, 0.5))
        tags.append(_label_on(arc, _percent(chance), colour, tags))

    bottom = -_ROW_HEIGHT * len(texts)
    directions = "down on the right and up on the left" if any(j < i for i, j, _ in steps) else "down"
    note = f"Arcs lead {directions}. Those under {_percent(LEAST_DRAWN)} are left out."
    traces.append(words([(0, bottom + _ROW_HEIGHT / 4)], [note], 11, FAINT))
    half_width = max(_LEAST_HALF_WIDTH, half_box + _FIRST_REACH + reach_per_row * longest + 2 * _BOX_PADDING)
    hidden = {"visible": False, "fixedrange": True}
    return framed(
        traces,
        escaped(title),
        (2 * half_width, _ROW_HEIGHT / 2 - bottom),
        Margins(left=4, top=4, right=4, bottom=4),
        xaxis=hidden | {"range": [-half_width, half_width]},
        yaxis=hidden | {"range": [bottom, _ROW_HEIGHT / 2]},
        annotations=tags,
    )


def _label_on(arc: Sequence[Point], text: str, colour: str, others: Sequence[Spec]) -> Spec:
    """As near to the arc's middle as it can be without covering another label."""
    from_the_middle = sorted(range(_BARE_ENDS, _ARC_POINTS + 1 - _BARE_ENDS), key=lambda at: abs(2 * at - _ARC_POINTS))
    labels = [tag(arc[at], text, 10, ink=colour, edge=PAPER) for at in from_the_middle]
    return min(labels, key=lambda label: sum(_overlap(label, other) for other in others))


def _overlap(one: Spec, other: Spec) -> bool:
    sizes = zip("xy", tag_size(one), tag_size(other), strict=True)
    return all(abs(one[axis] - other[axis]) < (size + other_size) / 2 for axis, size, other_size in sizes)


def _box_text(label: str, staying: float) -> str:
    name = f"<b>{escaped(label)}</b>"
    return f"{name}<br>stays here {_percent(staying)}" if staying >= LEAST_DRAWN else name


def _box(y: float, half_width: float) -> list[Point]:
    top, bottom = y + _BOX_HEIGHT / 2, y - _BOX_HEIGHT / 2
    return [(-half_width, top), (half_width, top), (half_width, bottom), (-half_width, bottom)]


def _arc(source: int, target: int, half_box: float, reach: float) -> list[Point]:
    """Half an ellipse: on the right for a step down the column, and on the left for one back up."""
    side = 1 if target > source else -1
    first, last = -_ROW_HEIGHT * source - side * _LEAVING, -_ROW_HEIGHT * target + side * _LEAVING
    angles = [math.pi * at / _ARC_POINTS for at in range(_ARC_POINTS + 1)]
    middle, half_height = (first + last) / 2, (first - last) / 2
    return [(side * (half_box + reach * math.sin(angle)), middle + half_height * math.cos(angle)) for angle in angles]
