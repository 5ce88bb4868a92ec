"""Pictures of the chances of winning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks
from catan_lab.figures.frame import FONT_SIZE, text_width
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import DASHES, FAINT, INK, PAPER, SERIES, Spec, dots, escaped, lines

if TYPE_CHECKING:
    from catan_lab.strategy.chances import WinChances
    from catan_lab.strategy.review import Review
    from catan_lab.strategy.weighing import Weighing

# Sizes in pixels, all set by eye.
_WIDTH = 420
_ROW_HEIGHT = 30
_LABEL_GAP = 16
_MOST_ROWS = 30
_LONGEST_LABEL = 56  # letters
_WHOLE_RANGE = {"range": [-0.03, 1.03]}


class _Gap(NamedTuple):
    """How far a choice is behind the best, in percentage points, and where its row is."""

    middle: float
    low: float
    high: float
    height: int


def _rows_chart(title: str, x_title: str, names: Sequence[str], traces: list[Spec], x_axis: Spec) -> Spec:
    """The first name goes on top, so its row is at the greatest height."""
    panel = Panel(x_title, "", traces, x={"showgrid": True} | x_axis, y=named_ticks(names[::-1]))
    left = round(max(text_width(escaped(name), FONT_SIZE) for name in names)) + _LABEL_GAP
    return chart(title, [panel], (_WIDTH, _ROW_HEIGHT * (len(names) + 1)), left=left)


def players_chart(chances: WinChances) -> Spec:
    names = list(chances.table.index)
    fair_share = 1 / len(names)
    traces = [lines([[(fair_share, -1), (fair_share, len(names))]], FAINT, 1, "dot", name="an equal share")]
    rows = zip(chances.table.itertuples(index=False), colours_of(names), strict=True)
    for row, ((mean, low, high), colours) in enumerate(rows):
        height = len(names) - 1 - row
        traces += [
            lines([[(low, height), (high, height)]], colours.line, 3),
            dots([(mean, height)], 11, colours.fill, colours.line, 1.5, hovertext=[f"{mean:.0%}"]),
        ]
    x_title = "chance of winning, with its 95% confidence interval"
    return _rows_chart(f"Who wins, in {chances.games:,} play-outs", x_title, names, traces, PERCENT | _WHOLE_RANGE)


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def _gap_marks(gaps: Sequence[_Gap], colour: str, name: str) -> list[Spec]:
    if not gaps:
        return []
    hover = [f"{gap.middle:.1f} points behind" for gap in gaps]
    return [
        lines([[(gap.low, gap.height), (gap.high, gap.height)] for gap in gaps], colour, 3),
        dots([(gap.middle, gap.height) for gap in gaps], 11, colour, PAPER, name=name, hovertext=hover),
    ]


def choices_chart(weighing: Weighing) -> Spec:
    table = weighing.table.iloc[:_MOST_ROWS]
    names = [f"{_shortened(str(label))}: {mean:.0%}" for label, mean in table["mean"].items()]
    heights = range(len(table) - 1, -1, -1)
    best, *others = map(_Gap, 100 * table.behind, 100 * table.behind_low, 100 * table.behind_high, heights)
    traces = [
        lines([[(0, -1), (0, len(names))]], FAINT, 1),
        dots([(0, best.height)], 11, SERIES[2], PAPER, name="the best"),
        *_gap_marks([gap for gap in others if gap.low <= 0], SERIES[0], "may be as good"),
        *_gap_marks([gap for gap in others if gap.low > 0], SERIES[1], "clearly worse"),
    ]
    title = f"Each choice, with {escaped(weighing.player)}'s chance of winning after it"
    x_axis = {"range": [min(-1, 110 * table.behind_low.min()), max(1, 105 * table.behind_high.max())]}
    return _rows_chart(title, "percentage points behind the best, with 95% intervals", names, traces, x_axis)


def curve_panel(review: Review, by: str, x_title: str) -> Panel:
    """Each player's chance after each round, with a dot on each turning point. `by` is "round" or "move"."""
    curve, turning_points, names = review.chances, review.turning_points, review.game.players
    x_of_round = dict(zip(curve["round"], curve[by], strict=True))
    panel = Panel(x_title, "chance of winning", y=PERCENT | _WHOLE_RANGE)
    for index, (name, colours) in enumerate(zip(names, colours_of(names), strict=True)):
        own = curve[curve.player == name]
        by_round = list(zip(own["round"], own.chance, strict=True))
        points = [(x_of_round[rounds], chance) for rounds, chance in by_round]
        hover = [f"{escaped(name)} after round {rounds}: {chance:.0%}" for rounds, chance in by_round]
        panel.traces.append(lines([points], colours.line, 2, DASHES[index], name=escaped(name), hovertext=hover))
    if len(turning_points):
        marks = list(zip(turning_points["round"].map(x_of_round), turning_points.after, strict=True))
        hover = list(map(escaped, turning_points.what))
        fills = [colours_of(names)[names.index(name)].fill for name in turning_points.player]
        panel.traces.append(dots(marks, 12, fills, INK, 2, hovertext=hover))
    return panel


def curve_chart(review: Review) -> Spec:
    panel = curve_panel(review, "round", "rounds played")
    if len(review.turning_points):
        panel.traces.append(dots([(0, -1)], 12, PAPER, INK, 2, name="turning point"))  # only for the legend
    return chart("Who was winning, by play-outs among bots", [panel], (620, 250))
