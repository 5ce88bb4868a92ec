"""What many games' paths have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab.checks import check_choice
from catan_lab.island.places import TILES

if TYPE_CHECKING:
    from catan_lab.study.study import Study

_MOST_GROUPS = 4


def flat_lists(study: Study, column: str) -> tuple[Any, Any]:
    """All rows' lists end to end, and where each row's begins, with the end last."""
    lists = study._rows[column].combine_chunks()
    return lists.flatten().to_numpy(), lists.offsets.to_numpy() - lists.offsets[0].as_py()


def steps_taken(study: Study) -> tuple[Any, Any, Any]:
    """For each step of each racer: its row, and the places of its two ends in the lists."""
    ends = flat_lists(study, "path")[1]
    rows = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    first = np.flatnonzero(rows[:-1] == rows[1:])
    return rows[first], first, first + 1


def traffic(study: Study, winners: bool) -> tuple[dict[tuple[str, str], float], int]:
    """The share of the cars that took each step, and the number of cars."""
    tiles, (rows, here, there) = flat_lists(study, "path")[0], steps_taken(study)
    counted = study._rows["won"].to_numpy() | (not winners)
    steps = pd.DataFrame({"row": rows, "here": tiles[here], "there": tiles[there]})[counted[rows]].drop_duplicates()
    counts = Counter(zip(steps.here, steps.there, strict=True))
    return {(TILES[a], TILES[b]): count / counted.sum() for (a, b), count in counts.items()}, int(counted.sum())


def fans(study: Study, by: str | None) -> Iterator[tuple[str, Any]]:
    """For the largest groups, the 10%, 25%, 50%, 75% and 90% points of progress at the end of each own turn.

    Each turn counts the games still going, and a fan stops where they are fewer than a quarter.
    """
    values, ends = flat_lists(study, "track")
    table, lengths = study.table, np.diff(ends)
    names = table[check_choice("by", by, table.columns)] if by else pd.Series("all players", table.index)
    for name in sorted(names.value_counts().index[:_MOST_GROUPS]):
        rows = np.flatnonzero((names == name).to_numpy() & (lengths > 0))
        home, fan = (values[ends[rows + 1] - 1] == 100) & study.rules.race_on, [np.zeros(5)]
        for turn in range(int(np.quantile(lengths[rows], 0.98)) if len(rows) else 0):
            seen = home | (lengths[rows] > turn)
            if seen.mean() < 0.25 or fan[-1][0] == 1:
                break
            at = np.minimum(ends[rows] + turn, ends[rows + 1] - 1)[seen]
            fan.append(np.quantile(values[at], [0.1, 0.25, 0.5, 0.75, 0.9]) / 100)
        yield f"{by} {name}" if by and not isinstance(name, str) else str(name), np.array(fan)
