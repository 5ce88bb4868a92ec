"""The pictures of the lessons' worked examples. They are the same on every board."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from catan_lab.board.board import Board
from catan_lab.board.racer import Racer
from catan_lab.forecast.times import time_to_afford
from catan_lab.lessons.unit import curves
from catan_lab.plotting import charts, svg
from catan_lab.plotting.charts import Margins, framed, text_width
from catan_lab.plotting.style import (
    FAINT,
    GRID,
    INK,
    PAPER,
    SERIES,
    Point,
    Spec,
    bars,
    faded,
    lines,
    placed,
    shapes,
    tag,
    words,
)

# ----------------------------------------------------------------------------
# The kinds of diagram that the lessons teach with. Lengths are in pixels, and y runs upwards.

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


# ----------------------------------------------------------------------------
# The pictures of the lessons' worked examples. They are the same on every board.

_CHART_SIZE = (520, 160)


def _sevens() -> Spec:
    return dice_table("The 36 outcomes, with the sevens shaded", lambda red, blue: red + blue == 7)


def _doubles_given_ten() -> Spec:
    title = "Given a total of 10 or more, with the doubles shaded"
    return dice_table(title, lambda red, blue: red == blue, lambda red, blue: red + blue < 10)


def _two_payouts() -> Spec:
    panels = []
    for name, chances in {"X": [1 / 2, 1 / 4, 0, 1 / 4], "Y": [1 / 8, 3 / 4, 1 / 8, 0]}.items():
        traces = [bars(range(4), chances, SERIES[5], 0.6), lines([[(1, 0), (1, 0.85)]], INK, 1.5, "dash")]
        panels.append(
            charts.Panel(f"cards paid by {name}", "chance", traces, charts.named_ticks(range(4)), charts.PERCENT)
        )
    return charts.chart("Two payouts that balance at the same point, the dashed line", panels, _CHART_SIZE)


def _tries() -> Spec:
    third = [Branch("1/5", "out", "16/125"), Branch("4/5", "still lost", "64/125")]
    second = [Branch("1/5", "out", "4/25"), Branch("4/5", "still lost", third)]
    first = [Branch("1/5", "out", "1/5"), Branch("4/5", "still lost", second)]
    return tree("Three tries, each with the chance 1/5", "lost", first, shaded="out")


def _geometric() -> Spec:
    tries = np.arange(1, 21)
    traces = [bars(tries, stats.geom.pmf(tries, 1 / 5), SERIES[5]), lines([[(5, 0), (5, 0.21)]], INK, 1.5, "dash")]
    panel = charts.Panel("the try that succeeds", "chance", traces, y=charts.PERCENT)
    return charts.chart("A geometric wait with q = 1/5; the dashed line is the mean", [panel], _CHART_SIZE)


def _thief() -> Spec:
    hand = [Branch("2/10", "ore", "0.15"), Branch("8/10", "other", "0.60")]
    stash = [Branch("4/5", "ore", "0.20"), Branch("1/5", "other", "0.05")]
    branches = [Branch("3/4", "hand", hand), Branch("1/4", "stash", stash)]
    return tree("First the pile, and then the card", "thief", branches, shaded="ore")


def _toll_states() -> Spec:
    places = {"0 cards": (0, 0), "1 card": (150, 0), "2 cards": (300, 0), "paid": (450, 0)}
    names = list(places)
    steps = {(name, name): "3/4" for name in names[:3]} | {(names[at], names[at + 1]): "1/4" for at in range(3)}
    return arrows("A toll of 3, and a card with the chance 1/4 on each roll", places, steps, end="paid")


def _two_kinds() -> Spec:
    places = {"nothing": (0, 0), "wood": (190, 45), "ore": (190, -45), "both": (380, 0)}
    steps = {
        ("nothing", "nothing"): "1/4",
        ("nothing", "wood"): "1/2",
        ("nothing", "ore"): "1/4",
        ("wood", "wood"): "3/4",
        ("wood", "both"): "1/4",
        ("ore", "ore"): "1/2",
        ("ore", "both"): "1/2",
    }
    return arrows("Waiting for wood (1/2 a roll) and ore (1/4 a roll)", places, steps, end="both")


def _setback() -> Spec:
    places = {"0 cards": (0, 0), "1 card": (200, 0), "paid": (400, 0)}
    steps = {
        ("0 cards", "0 cards"): "0.75",
        ("0 cards", "1 card"): "0.25",
        ("1 card", "0 cards"): "0.1",
        ("1 card", "1 card"): "0.65",
        ("1 card", "paid"): "0.25",
    }
    return arrows("A toll of 2, where a roll can also take all", places, steps, end="paid")


def _means() -> Spec:
    turns = np.linspace(8, 32, 241)
    bells = {f"mean of {laps} laps": stats.norm.pdf(turns, 20, 6 / np.sqrt(laps)) for laps in (4, 9, 36)}
    panel = curves("the mean of a study, in turns", "how often", turns, bells)
    panel.x, panel.y = {"range": [8, 32]}, {"tickvals": [], "ticktext": []}
    return charts.chart("Where a study's mean falls, if the truth is 20 and σ is 6", [panel], _CHART_SIZE)


def _misfit_tail() -> Spec:
    misfits = np.linspace(0, 20, 201)
    curve = list(zip(misfits, stats.chi2.pdf(misfits, 5), strict=True))
    tail = [(9.4, 0.0), *(point for point in curve if point[0] >= 9.4), (20.0, 0.0)]
    traces = [shapes([tail], faded(SERIES[1], 0.45), SERIES[1], 1), lines([curve], SERIES[0], 2.2)]
    panel = charts.Panel("misfit", "how often", traces, y={"tickvals": [], "ticktext": []})
    return charts.chart("The misfits of one fair die; those of 9.4 or more are shaded", [panel], _CHART_SIZE)


def _small_graph() -> Spec:
    places = {"S": (0, 0), "A": (170, 55), "B": (170, -55), "F": (340, 0)}
    steps = {("S", "A"): "2", ("S", "B"): "5", ("A", "B"): "1", ("A", "F"): "7", ("B", "F"): "3"}
    return arrows("A graph with four places and five weighted edges", places, steps, end="F")


def _break_even() -> Spec:
    left = np.array([0, 36])
    panel = curves("cards left to pay", "turns", left, {"sail on": left / 2, "build first": 3 + left / 3})
    panel.traces.append(lines([[(18, 0), (18, 9)]], INK, 1.5, "dot"))
    panel.x = {"tickvals": [0, 6, 12, 18, 24, 30, 36], "ticktext": ["0", "6", "12", "18", "24", "30", "36"]}
    return charts.chart("The two plans break even where their lines cross", [panel], (400, 240))


def _duel() -> Spec:
    rival = [Branch("1/2", "finishes", "you lose"), Branch("1/2", "fails", "all starts afresh")]
    branches = [Branch("1/4", "you finish", "you win"), Branch("3/4", "you fail", rival)]
    return tree("One round: your try, and then the rival's", "start", branches, shaded="you finish")


def _kits_chain() -> str:
    miner = Racer(Board.beginners(), settlements=["A1-S1-S18"])  # it earns only ore, on a 10
    return str(time_to_afford(miner.replace(seat=4), {"ore": 3}).chain()._repr_svg_())


PICTURES: dict[str, Callable[[], Spec | str]] = {
    "sevens": _sevens,
    "two_payouts": _two_payouts,
    "tries": _tries,
    "geometric": _geometric,
    "doubles_given_ten": _doubles_given_ten,
    "thief": _thief,
    "toll_states": _toll_states,
    "two_kinds": _two_kinds,
    "setback": _setback,
    "kits_chain": _kits_chain,
    "means": _means,
    "misfit_tail": _misfit_tail,
    "small_graph": _small_graph,
    "break_even": _break_even,
    "duel": _duel,
}


@cache
def picture(name: str) -> str:
    """As SVG."""
    drawn = PICTURES[name]()
    return drawn if isinstance(drawn, str) else svg.render(drawn)
