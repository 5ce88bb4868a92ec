"""What many games' paths have in common."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catan_lab._checks import check_choice
from catan_lab.board.places import TILES
from catan_lab.errors import ReadError, quote
from catan_lab.study.estimates import group_name
from catan_lab.study.setting import AT_FINISH

if TYPE_CHECKING:
    from catan_lab.study.study import Study

Step = tuple[str, str]  # from one tile to the next

_GAMES_NAMED = 3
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


class Crowd(NamedTuple):
    """The cars that took one step, or that stand on one tile."""

    share: float
    games: list[int]  # the first few that they were in


def flat_lists(study: Study, column: str) -> FlatLists:
    lists = study._rows[column].combine_chunks()
    return FlatLists(lists.flatten().to_numpy(), lists.offsets.to_numpy() - lists.offsets[0].as_py())


def steps_taken(study: Study) -> Steps:
    lengths = np.diff(flat_lists(study, "path").bounds)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    here = np.flatnonzero(rows[:-1] == rows[1:])  # all but the last tile of each path
    return Steps(rows[here], here, here + 1)


class Cars:
    """The paths of a study's cars, or of its winners' alone. A car stays where it was when its game ended."""

    def __init__(self, study: Study, winners: bool) -> None:
        self._paths = flat_lists(study, "path")
        self._arrivals = flat_lists(study, "arrivals").values
        self._games = study._rows["game"].to_numpy()
        won = study._rows["won"].to_numpy()
        self._included = won if winners else np.ones_like(won)
        self.count = int(self._included.sum())
        rows, here, there = steps_taken(study)
        tiles = self._paths.values
        steps = pd.DataFrame({"row": rows, "here": tiles[here], "there": tiles[there], "turn": self._arrivals[there]})
        # A car that repeats a step counts once.
        self._steps = steps[self._included[rows]].drop_duplicates(["row", "here", "there"])

    def steps_by(self, turn: float) -> dict[Step, Crowd]:
        """The cars that have taken each step by the end of this own turn."""
        taken = self._steps[self._steps.turn <= turn]
        rows_by_step: Any = taken.groupby(["here", "there"]).row
        return {(TILES[here], TILES[there]): self._crowd(rows.to_numpy()) for (here, there), rows in rows_by_step}

    def tiles_after(self, turn: int) -> dict[str, Crowd]:
        """The cars that stand on each tile at the end of this own turn."""
        starts = self._paths.bounds[:-1]
        tiles_reached = np.add.reduceat(self._arrivals <= turn, starts, dtype=int)
        rows = np.flatnonzero(self._included)
        standing = self._paths.values[starts + tiles_reached - 1][rows]
        return {TILES[tile]: self._crowd(rows[standing == tile]) for tile in np.unique(standing)}

    def _crowd(self, rows: NDArray[Any]) -> Crowd:
        return Crowd(len(rows) / self.count, pd.unique(self._games[rows])[:_GAMES_NAMED].tolist())


def track_points(tracks: FlatLists, row: int) -> list[tuple[float, float]]:
    """One player's progress, from 0 to 1, at the start and after each own turn."""
    track = tracks.values[tracks.bounds[row] : tracks.bounds[row + 1]]
    return list(enumerate([0.0, *(track / AT_FINISH)]))


def largest_groups(study: Study, by: str | None) -> Iterator[tuple[str, NDArray[Any]]]:
    """The name of each of the largest groups, and the rows of those in it who have had a turn."""
    has_played = np.diff(flat_lists(study, "track").bounds) > 0
    table = study.table
    groups = table[check_choice("by", by, table.columns)] if by else pd.Series("all players", table.index)
    if groups.isna().all():
        raise ReadError(f"the column {quote(by)} is empty in this study; group by another")
    for group in sorted(groups.value_counts().index[:_MOST_GROUPS]):
        name = group if isinstance(group, str) else f"{by} {group_name(group)}"
        yield name, np.flatnonzero((groups == group).to_numpy() & has_played)


def fan(tracks: FlatLists, rows: NDArray[Any], race_on: bool) -> NDArray[Any]:
    """The quantiles of progress, from 0 to 1, at the start and after each own turn.

    A turn counts the players whose games are still going. With `race_on`, those who have finished count too.
    """
    quantiles = [np.zeros(len(_FAN_QUANTILES))]
    if len(rows) == 0:
        return np.array(quantiles)
    first, last = tracks.bounds[rows], tracks.bounds[rows + 1] - 1
    lengths = last - first + 1
    waits_at_finish = (tracks.values[last] == AT_FINISH) & race_on
    for turn in range(int(np.quantile(lengths, _LONGEST_TRACK))):
        included = waits_at_finish | (lengths > turn)
        fan_has_closed = quantiles[-1][0] == 1
        if included.mean() < _LEAST_SHARE_PLAYING or fan_has_closed:
            break
        progress = tracks.values[np.minimum(first + turn, last)[included]]
        quantiles.append(np.quantile(progress, _FAN_QUANTILES) / AT_FINISH)
    return np.array(quantiles)
