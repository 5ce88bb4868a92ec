"""What many games' paths have in common, and who led each game, round by round.

The leads are all worked out from the players' tracks, so nothing more is stored. A round is one own turn of every
player. Comparing players only after whole rounds gives no seat a head start.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catan_lab._checks import check_choice
from catan_lab.board.places import TILES
from catan_lab.errors import ReadError, quote
from catan_lab.races import VARIANTS, Race
from catan_lab.study.estimates import group_name
from catan_lab.study.setting import AT_FINISH

if TYPE_CHECKING:
    from catan_lab.study.study import Study


TilePair = tuple[str, str]  # from one tile to the next

NOBODY = -1  # in place of a seat's index
_GAMES_NAMED = 3
_FAN_QUANTILES = [0.1, 0.25, 0.5, 0.75, 0.9]  # the median, and the ends of the middle half and the middle 80%

# Larger limits would show more, but in narrower panels, and with fans that grow ragged where few players are left.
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
    lists = study.record.rows[column].combine_chunks()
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
        self._games = study.record.rows["game"].to_numpy()
        won = study.record.rows["won"].to_numpy()
        self._included = won if winners else np.ones_like(won)
        self.count = int(self._included.sum())
        rows, here, there = steps_taken(study)
        tiles = self._paths.values
        steps = pd.DataFrame({"row": rows, "here": tiles[here], "there": tiles[there], "turn": self._arrivals[there]})
        # A car that repeats a step counts once.
        self._steps = steps[self._included[rows]].drop_duplicates(["row", "here", "there"])

    def steps_by(self, turn: float) -> dict[TilePair, Crowd]:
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


class Endings(NamedTuple):
    """For each game, in order."""

    winner: NDArray[Any]  # the index of a seat, or NOBODY
    rounds: NDArray[Any]  # up to the one in which it was won; or all that were begun, if nobody won


def endings(study: Study) -> Endings:
    won = study.record.by_game("won")
    has_winner = won.any(axis=1)
    winners_turns = (study.record.by_game("turns") * won).sum(axis=1)
    turns_played = np.diff(flat_lists(study, "track").bounds).reshape(won.shape)
    winner = np.where(has_winner, won.argmax(axis=1), NOBODY)
    return Endings(winner, np.where(has_winner, winners_turns, turns_played.max(axis=1)))


def lead_columns(study: Study) -> dict[str, NDArray[Any]]:
    """`led_halfway`, `lead_changes` and `margin` for each row of the table; docs/studies.md defines them."""
    seats = len(study.bots)
    tracks, ends = flat_lists(study, "track"), endings(study)
    rows = np.arange(study.games * seats).reshape(study.games, seats)
    halfway_leader = _sole_leader(_progress(tracks, rows, ends.rounds[:, np.newaxis] // 2))
    margins = np.where(_is_win_timed(study, ends), _margins(tracks, rows, ends), np.nan)
    return {
        "led_halfway": (np.arange(seats) == halfway_leader[:, np.newaxis]).ravel(),
        "lead_changes": np.repeat(_lead_changes(tracks, rows, ends), seats),
        "margin": np.repeat(margins, seats),
    }


def _progress(tracks: FlatLists, rows: NDArray[Any], turns: NDArray[Any] | int) -> NDArray[Any]:
    """These rows' progress in percent after so many own turns, or after their last. Before the first, it is 0."""
    first = tracks.bounds[rows]
    played = np.minimum(turns, tracks.bounds[rows + 1] - first)
    has_played = played > 0
    progress = np.zeros(rows.shape, tracks.values.dtype)
    progress[has_played] = tracks.values[(first + played - 1)[has_played]]
    return progress


def _sole_leader(progress: NDArray[Any]) -> NDArray[Any]:
    """For each game, the seat that is ahead of all the others."""
    at_front = progress == progress.max(axis=1, keepdims=True)
    return np.where(at_front.sum(axis=1) == 1, at_front.argmax(axis=1), NOBODY)


def _lead_changes(tracks: FlatLists, rows: NDArray[Any], ends: Endings) -> NDArray[Any]:
    changes = np.zeros(len(rows), np.int32)
    holder = np.full(len(rows), NOBODY)
    going = np.arange(len(rows))
    for number in range(1, ends.rounds.max(initial=0) + 1):
        going = going[ends.rounds[going] >= number]
        is_won = (ends.rounds[going] == number) & (ends.winner[going] != NOBODY)
        leader = np.where(is_won, ends.winner[going], _sole_leader(_progress(tracks, rows[going], number)))
        before = holder[going]
        holder[going] = np.where(leader == NOBODY, before, leader)  # a tie leaves the lead where it was
        changes[going] += (before != NOBODY) & (holder[going] != before)
    return changes


def _margins(tracks: FlatLists, rows: NDArray[Any], ends: Endings) -> NDArray[Any]:
    """The share of the way that the best of the others still had to go at the moment of the win."""
    seats, winner = np.arange(rows.shape[1]), ends.winner[:, np.newaxis]
    turns = ends.rounds[:, np.newaxis] - (seats > winner)  # later seats have not had the winning round's turn
    others = np.where(seats == winner, 0, _progress(tracks, rows, turns))
    return np.asarray((AT_FINISH - others.max(axis=1)) / AT_FINISH)


def _is_win_timed(study: Study, ends: Endings) -> NDArray[Any]:
    """Whether the winner's `turns` are those of the win. A race that goes on after a win on points outlasts them."""
    is_timed: NDArray[Any] = ends.winner != NOBODY
    if study.rules.race_on and isinstance(VARIANTS[study.variant], Race):
        is_timed &= study.record.by_game("ended_by")[:, 0] != "points"
    return is_timed
