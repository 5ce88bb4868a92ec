"""A short game to review, and ways to read the numbers back from what a replay draws."""

import json
import re
from xml.etree import ElementTree

import catan_lab as cl
from support.games import midgame


def wasteful_finish():
    """Red wastes cards. Blue, one toll from home, then rolls what pays for it."""
    red = {"settlements": ["B1-B2-C2", "C4-C5-D4"], "hand": "4 wood", "tolls": 8}
    blue = {"cities": ["A2-A3-B3"], "hand": "1 wool", "tolls": 8}
    game = midgame("regatta", cl.Rules(laps=1), red=red, blue=blue)
    for move in ("trade 4 wood for 1 brick", "end", "roll 2", "sail wool"):
        game.play(move)
    return game


def _in_data(chart, moves, like, x, y):
    root, plot = ElementTree.fromstring(chart["svg"]), chart["plot"]
    across = (x / float(root.get("width")) - plot["left"]) / plot["width"]
    down = (y / float(root.get("height")) - plot["top"]) / plot["height"]
    low, high = like.layout.yaxis.range
    return across * moves, high - down * (high - low)


def _marks(chart, tag):
    return ElementTree.fromstring(chart["svg"]).iterfind(f"{{*}}svg//{{*}}{tag}")


def chart_lines(chart, moves, like):
    """The points of each line in a chart over so many moves, whose y axis is that of the figure `like`."""
    lines = []
    for path in _marks(chart, "path"):
        numbers = list(map(float, re.findall(r"[-\d.]+", path.get("d"))))
        lines.append([_in_data(chart, moves, like, x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)])
    return lines


def chart_dots(chart, moves, like):
    dots = _marks(chart, "circle")
    return [_in_data(chart, moves, like, float(dot.get("cx")), float(dot.get("cy"))) for dot in dots]


def saved_frames(path):
    """The frames in an exported page, and the move that it opens at."""
    frames, move = re.search(r'"main"\), (\{.*\}), (\d+), \(\)', path.read_text(encoding="utf-8")).groups()
    return json.loads(frames), int(move)
