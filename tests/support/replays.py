"""A short game to review, and ways to read a replay back."""

import json
import re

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


def saved_frames(path):
    """The frames in an exported page, and the move that it opens at."""
    frames, move = re.search(r'"main"\), (\{.*\}), (\d+), Plotly', path.read_text(encoding="utf-8")).groups()
    return json.loads(frames), int(move)


def trace_named(figure, name):
    (trace,) = figure.select_traces({"name": name, "showlegend": False})
    return trace


def hover_texts(figure):
    """By point, all that hovering can tell."""
    traces = [trace for trace in figure.data if trace.hoverinfo == "text" and trace.hovertext]
    return [((x, y), text) for trace in traces for x, y, text in zip(trace.x, trace.y, trace.hovertext, strict=True)]
