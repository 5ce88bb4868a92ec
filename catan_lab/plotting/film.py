"""A game turn by turn, as a figure that plays and as a GIF. Both have the map, a caption and the progress chart.

Sizes are in pixels.
"""

from __future__ import annotations

import math
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from catan_lab.plotting import charts, games, style, svg
from catan_lab.plotting.animation import animated
from catan_lab.plotting.frames import Recording, is_moving
from catan_lab.plotting.style import Point, Spec, escaped
from catan_lab.races import VARIANTS

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAX_FRAMES = 150  # of a GIF
_FRAME_MILLISECONDS, _LAST_MILLISECONDS = 600, 4000
_LONGEST_MILLISECONDS = 45_000  # a long game's frames are shorter, so that the GIF stays within this

_SIDE_WIDTH, _GAP, _AXIS_ROOM = 320, 12, 62  # from the map to the chart's y axis
_CHART_SPAN, _CAPTION_SPAN = (0.12, 0.58), (0.62, 0.98)  # from the bottom, as shares of the height
_CAPTION_LINES, _CAPTION_SIZE, _CAPTION_WIDTH = 7, 14, 295
_DECIMALS = 2  # of the map's points in the animation, whose every frame has all the pieces


def _caption_lines(sentences: list[str]) -> list[str]:
    """As many of the last sentences as fit, since a turn's last moves matter the most."""
    lines: list[str] = []
    for sentence in reversed(sentences):
        wrapped = charts.wrapped(escaped(sentence), _CAPTION_WIDTH, _CAPTION_SIZE).split("<br>")
        if lines and len(lines) + len(wrapped) > _CAPTION_LINES:
            break
        lines = wrapped + lines
    return lines[-_CAPTION_LINES:]


class Film:
    """A figure, and the settings that its traces take after any move. The map is on the left of all else."""

    def __init__(self, game: Game) -> None:
        self._game, self._moves, self._recording = game, game.moves, Recording(game)
        frames = self._recording.frames
        self.turn_ends = {frame.turn: number for number, frame in enumerate(frames)}  # the number of the last move
        self._steps: list[list[Point]] = [[] for _ in game.players]  # the turns that changed each one's progress
        for number in self.turn_ends.values():
            for steps, share in zip(self._steps, self._recording.pool[frames[number].progress], strict=True):
                if not steps or steps[-1][1] != share:
                    steps.append((frames[number].turn, share))
        chart = self._progress_at(0)
        chart.x = charts.counting_axis(0, 1.03 * max(1, game.turn))
        caption = style.words([(0, 1)], [""], _CAPTION_SIZE, None) | {"textposition": "bottom right"}
        self.spec = self._laid_out(chart, caption)

    def _progress_at(self, number: int) -> charts.Panel:
        frame = self._recording.frames[number]
        now = zip(self._steps, self._recording.pool[frame.progress], strict=True)
        points = [[*(step for step in steps if step[0] < frame.turn), (frame.turn, share)] for steps, share in now]
        return games.progress_panel(self._game, points)

    def _laid_out(self, chart: charts.Panel, caption: Spec) -> Spec:
        island = self._recording.map
        layout = island["layout"]
        width = layout["width"] + _SIDE_WIDTH
        map_end, chart_start = layout["width"] / width, (layout["width"] + _GAP) / width
        hidden = {"visible": False, "fixedrange": True, "range": [0, 1]}
        axes = {
            "xaxis": layout["xaxis"] | {"domain": [0, map_end]},
            "yaxis": layout["yaxis"],
            "xaxis2": chart.axis("x") | {"domain": [chart_start, 1], "anchor": "y2"},
            "yaxis2": chart.axis("y") | {"domain": _CHART_SPAN, "anchor": "x2", "side": "right"},
            "xaxis3": hidden | {"domain": [chart_start, 1], "anchor": "y3"},
            "yaxis3": hidden | {"domain": _CAPTION_SPAN, "anchor": "x3"},
        }
        traces = [trace for trace in island["data"] if trace["hoverinfo"] == "skip"]
        traces += [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in chart.traces]
        traces.append(caption | {"xaxis": "x3", "yaxis": "y3"})
        margins = charts.Margins(left=4, top=4, right=_AXIS_ROOM, bottom=4)
        return charts.framed(traces, "", (width, layout["height"]), margins, annotations=layout["annotations"], **axes)

    def settings_at(self, number: int) -> dict[int, Spec]:
        """By the traces' indexes: the pieces, the chart's lines up to this move, and the caption."""
        traces, marks = self.spec["data"], self._recording.marks(self._recording.frames[number])
        moved = {at: marks[one["meta"]["moving"]] for at, one in enumerate(traces) if is_moving(one.get("meta"))}
        on_chart = [at for at, one in enumerate(traces) if one.get("xaxis") == "x2"]
        moved |= zip(on_chart, self._progress_at(number).traces, strict=True)
        points = {at: {"x": trace["x"], "y": trace["y"]} for at, trace in moved.items()}
        return points | {len(traces) - 1: {"text": [self._caption(number)]}}

    def _caption(self, number: int) -> str:
        """The turn so far. A roll is told without what it pays."""
        frames = self._recording.frames
        turn = frames[number].turn
        sentences = []
        for at in range(self.turn_ends.get(turn - 1, 0) + 1, number + 1 if turn else 0):
            move = self._moves[at - 1]
            if move.kind != "end":
                sentences.append(f"{move.player} rolls {move.roll}." if move.kind == "roll" else frames[at].sentence)
        heading = f"<b>{VARIANTS[self._game.variant].title}: {f'turn {turn}' if turn else 'the opening'}</b>"
        return "<br>".join([heading, *_caption_lines(sentences)])

    def moves_in_gif(self) -> list[int]:
        """The numbers of the moves that end a turn or take a piece onward, thinned out in a long game."""
        advances = {at for at, move in enumerate(self._moves, 1) if move.kind in self._recording.race_events}
        # A turn that ends on an advance has its frame already.
        first, *others = sorted(advances | {at for at in self.turn_ends.values() if at - 1 not in advances})
        stride = math.ceil(len(others) / (MAX_FRAMES - 2)) or 1
        return sorted({first, *others[::stride], len(self._moves)})


def _coarser(settings: Spec) -> Spec:
    return {axis: [at and round(at, _DECIMALS) for at in points] for axis, points in settings.items()}


def animation(game: Game) -> Spec:
    """A frame for the end of each turn. Turn 0 is the opening."""
    film = Film(game)
    frames = {str(turn): film.settings_at(number) for turn, number in film.turn_ends.items()}
    changing = {at for one, other in pairwise(frames.values()) for at in one if one[at] != other[at]}
    still = [trace | frames["0"].get(index, {}) for index, trace in enumerate(film.spec["data"])]
    on_map = {at for at in changing if "xaxis" not in still[at]}
    changes = {
        name: {at: _coarser(frame[at]) if at in on_map else frame[at] for at in sorted(changing)}
        for name, frame in frames.items()
    }
    return animated(film.spec | {"data": still}, changes, "turn ")


def gif(game: Game) -> bytes:
    from catan_lab.plotting.saving import gif_of, warn_of_missing_letters  # late, since it loads Pillow

    film = Film(game)
    traces, layout, numbers = film.spec["data"], film.spec["layout"], film.moves_in_gif()
    see_through = layout | {"paper_bgcolor": "none", "plot_bgcolor": "none", "annotations": []}
    see_through["xaxis2"] = layout["xaxis2"] | {"visible": False}
    tags = svg.render({"data": [], "layout": see_through | {"annotations": layout["annotations"]}})
    backdrop = svg.render({"data": [trace for trace in traces if trace["showlegend"]], "layout": layout})
    warn_of_missing_letters(backdrop)  # its legend has the names

    def layers(number: int) -> list[str]:
        """The marks that move lie between those that do not, which are drawn only once."""
        settings = film.settings_at(number)
        now = [trace | settings.get(at, {}) | {"showlegend": False} for at, trace in enumerate(traces)]
        runs = groupby(range(len(now)), key=lambda at: at in settings)
        marks = [svg.render({"data": [now[at] for at in run], "layout": see_through}) for _, run in runs]
        return [backdrop, *marks, tags]

    each = min(_FRAME_MILLISECONDS, _LONGEST_MILLISECONDS // len(numbers))
    return gif_of(map(layers, numbers), [each] * (len(numbers) - 1) + [_LAST_MILLISECONDS])
