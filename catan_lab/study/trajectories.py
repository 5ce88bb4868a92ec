"""What many games' paths have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catan_lab.checks import check_choice
from catan_lab.island.places import TILES
from catan_lab.study.setting import AT_FINISH

if TYPE_CHECKING:
    from catan_lab.study.study import Study

_FAN_QUANTILES = [0.1, 0.25, 0.5, 0.75, 0.9]  # the median, and the ends of the middle half and the middle 80%

# These keep the fans readable, and were set by trial.
_MOST_GROUPS = 4
_LEAST_SHARE_PLAYING = 0.25  # a fan stops where fewer of its players than this are left
_LONGEST_TRACK = 0.98  # and at this quantile of their numbers of own turns


class FlatLists(NamedTuple):
    """A column of lists, laid end to end. The list of row `r` is `values[bounds[r] : bounds[r + 1]]`."""

    values: NDArray[Any]
    bounds: NDArray[Any]


class Steps(NamedTuple):
    """For each step of each racer: its row, and where its two ends are in the flat `path` and `arrivals`."""

    rows: NDArray[Any]
    here: NDArray[Any]
    there: NDArray[Any]


def flat_lists(study: Study, column: str) -> FlatLists:
    lists = study._rows[column].combine_chunks()
    return FlatLists(lists.flatten().to_numpy(), lists.offsets.to_numpy() - lists.offsets[0].as_py())


def steps_taken(study: Study) -> Steps:
    lengths = np.diff(flat_lists(study, "path").bounds)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    here = np.flatnonzero(rows[:-1] == rows[1:])  # all but the last tile of each path
    return Steps(rows[here], here, here + 1)


def traffic(study: Study, winners: bool) -> tuple[dict[tuple[str, str], float], int]:
    """The share of the cars that took each step, and the number of cars."""
    tiles = flat_lists(study, "path").values
    steps = steps_taken(study)
    won = study._rows["won"].to_numpy()
    included = won if winners else np.ones_like(won)
    cars = int(included.sum())
    taken = pd.DataFrame({"row": steps.rows, "here": tiles[steps.here], "there": tiles[steps.there]})
    taken = taken[included[steps.rows]].drop_duplicates()  # a car that repeats a step counts once
    counts = Counter(zip(taken.here, taken.there, strict=True))
    return {(TILES[here], TILES[there]): count / cars for (here, there), count in counts.items()}, cars


def fans(study: Study, by: str | None) -> Iterator[tuple[str, NDArray[Any]]]:
    """The name and the fan of each of the largest groups."""
    tracks = flat_lists(study, "track")
    has_played = np.diff(tracks.bounds) > 0
    table = study.table
    groups = table[check_choice("by", by, table.columns)] if by else pd.Series("all players", table.index)
    for group in sorted(groups.value_counts().index[:_MOST_GROUPS]):
        rows = np.flatnonzero((groups == group).to_numpy() & has_played)
        name = group if isinstance(group, str) else f"{by} {group}"
        yield name, _fan(tracks, rows, study.rules.race_on)


def _fan(tracks: FlatLists, rows: NDArray[Any], race_on: bool) -> NDArray[Any]:
    """The quantiles of progress, from 0 to 1, at the start and after each own turn.

    A turn counts the players whose games are still going. With `race_on`, those who have finished count too.
    """
    fan = [np.zeros(len(_FAN_QUANTILES))]
    if len(rows) == 0:
        return np.array(fan)
    first, last = tracks.bounds[rows], tracks.bounds[rows + 1] - 1
    lengths = last - first + 1
    waits_at_finish = (tracks.values[last] == AT_FINISH) & race_on
    for turn in range(int(np.quantile(lengths, _LONGEST_TRACK))):
        included = waits_at_finish | (lengths > turn)
        fan_has_closed = fan[-1][0] == 1
        if included.mean() < _LEAST_SHARE_PLAYING or fan_has_closed:
            break
        progress = tracks.values[np.minimum(first + turn, last)[included]]
        fan.append(np.quantile(progress, _FAN_QUANTILES) / AT_FINISH)
    return np.array(fan)
