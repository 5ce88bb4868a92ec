"""Means as dots, with their intervals as lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.places import TILES
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks
from catan_lab.figures.frame import FONT_SIZE, text_width
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import FAINT, INK, PAPER, SERIES, Spec, dots, escaped, lines, tag
from catan_lab.game.game import NAMES
from catan_lab.study.estimates import Benchmark, group_name, shown

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.study.estimates import By, Estimates
    from catan_lab.study.study import Study

STUDY_COLOUR = SERIES[6]  # for many players together, and so no one player's

# These keep the charts readable, and were set by trial.
_MOST_ROWS = 40
_ROW_HEIGHT = 26  # pixels, as are the next four
_WIDTH = 700
_RIGHT_MARGIN = 18  # that `chart` leaves
_LEAST_LEFT_MARGIN = 62
_NAME_GAP = 12
_NAMES_SHARE = 0.4  # of a chart's width, at most
_END_ROOM = 0.04  # the share of the axis that is added beyond the data
_LABEL_ROOM = 0.25  # and beyond the benchmark, for its label


def seat_names(seats: Sequence[int]) -> list[str]:
    """As in the legend of a game's figures, such as "1 red"."""
    return [f"{seat} {NAMES[seat - 1]}" for seat in seats]


def _row_names(groups: pd.Index, room: float) -> list[str]:
    """Names that fit in so many pixels. One that has to be cut keeps both of its ends, so that it stays distinct."""
    if groups.names == ["seat"]:
        return seat_names(list(groups))
    names = []
    for group in groups:
        name = whole = _whole_name(group)
        kept = len(whole) // 2
        while text_width(escaped(name), FONT_SIZE) > room:
            kept -= 1
            name = f"{whole[:kept]}…{whole[len(whole) - kept :]}"
        names.append(name)
    return names


def _whole_name(group: object) -> str:
    return ", ".join(map(group_name, group)) if isinstance(group, tuple) else group_name(group)


def _dot_colours(groups: pd.Index) -> str | list[str]:
    if groups.names == ["seat"]:
        return [colours_of(NAMES)[seat - 1].fill for seat in groups]
    return STUDY_COLOUR


def interval_chart(
    title: str,
    table: pd.DataFrame,
    x_title: str,
    *,
    rates: bool,
    benchmark: Benchmark | None = None,
    notes: Sequence[str] = (),
    width: int = _WIDTH,
) -> Spec:
    """A dot and a line for each row of a table whose first columns are an estimate, `low` and `high`."""
    table = table[np.isfinite(table.iloc[:, 0])]
    if set(table.index) <= set(TILES):
        table = table.loc[[tile for tile in TILES if tile in table.index]]  # as texts, S10 comes before S2
    if len(table) > _MOST_ROWS:
        notes = [*notes, f"These are the first {_MOST_ROWS} of {len(table):,} groups."]
    table = table.iloc[:_MOST_ROWS][::-1]  # the first row goes on top
    names = _row_names(table.index, _NAMES_SHARE * width)
    middles, spans, hover = [], [], []
    for height, (group, middle, low, high, *_) in enumerate(table.itertuples()):
        middles.append((middle, height))
        spans.append([(end if math.isfinite(end) else middle, height) for end in (low, high)])
        estimate = f"{shown(middle, rates)} ({shown(low, rates)} to {shown(high, rates)})"
        hover.append(f"{escaped(_whole_name(group))}: {estimate}")

    # The benchmark's label takes a row above the groups, and each note one below them.
    reference = benchmark.value if benchmark else 0
    top = len(names) if benchmark else len(names) - 1
    x_range = _x_range([x for span in spans for x, _ in span], reference)
    y_range = [-len(notes) - 0.7, top + 0.7]
    panel = Panel(x_title, "", x={"showgrid": True, "range": x_range}, y=named_ticks(names) | {"range": y_range})
    if rates:
        panel.x |= PERCENT
    panel.traces += [
        lines([[(reference, -0.7), (reference, top + 0.4)]], INK, 1.2, "dash" if benchmark else "solid"),
        lines(spans, FAINT, 3),
        dots(middles, 12, _dot_colours(table.index), INK, 1.2, hovertext=hover),
    ]
    tags = [tag((reference, top), benchmark.label, FONT_SIZE, edge=PAPER)] if benchmark else []
    for row, note in enumerate(notes, 1):
        tags.append(tag((sum(x_range) / 2, -row - 0.1), note, FONT_SIZE, edge=FAINT))

    longest = max((text_width(escaped(name), FONT_SIZE) for name in names), default=0)
    left = max(_LEAST_LEFT_MARGIN, round(longest) + _NAME_GAP)
    spec = chart(title, [panel], (width - left - _RIGHT_MARGIN, _ROW_HEIGHT * (y_range[1] - y_range[0])), left=left)
    spec["layout"]["annotations"] = tags
    return spec


def _x_range(values: Sequence[float], reference: float) -> list[float]:
    low, high = min([0, *values]), max([reference, *values])
    length = (high - low) or 1
    return [low - _END_ROOM * length, max(high + _END_ROOM * length, reference + _LABEL_ROOM * length)]


def estimates_chart(found: Estimates) -> Spec:
    measure = found.name[0].lower() + found.name[1:]
    columns = " and ".join(str(name) for name in found.table.index.names if name)
    grouping = f", by {columns}" if columns else ""
    return interval_chart(
        escaped(f"{found._basis.variant}: {measure}{grouping}{found._cut_off_note}"),
        found.table,
        escaped(f"{measure} ({found._basis})"),
        rates=found._rates,
        benchmark=found._benchmark,
        notes=found._brief_caveats,
    )


def wins(study: Study, by: By = "auto") -> Spec:
    return estimates_chart(study.win_rates(by))
