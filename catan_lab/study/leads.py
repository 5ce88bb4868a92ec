"""Who led each game, round by round. It is all worked out from the players' tracks, so nothing more is stored.

A round is one own turn of every player. Comparing players only after whole rounds gives no seat a head start.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.races import VARIANTS, Race
from catan_lab.study.setting import AT_FINISH
from catan_lab.study.trajectories import FlatLists, flat_lists

if TYPE_CHECKING:
    from catan_lab.study.study import Study

NOBODY = -1  # in place of a seat's index


class Endings(NamedTuple):
    """For each game, in order."""

    winner: NDArray[Any]  # the index of a seat, or NOBODY
    rounds: NDArray[Any]  # up to the one in which it was won; or all that were begun, if nobody won


def by_game(study: Study, column: str) -> NDArray[Any]:
    """A stored column, with a row for each game and a column for each seat."""
    values: NDArray[Any] = study._rows[column].to_numpy()
    return values.reshape(study.games, len(study.bots))


def endings(study: Study) -> Endings:
    won = by_game(study, "won")
    has_winner = won.any(axis=1)
    winners_turns = (by_game(study, "turns") * won).sum(axis=1)
    turns_played = np.diff(flat_lists(study, "track").bounds).reshape(won.shape)
    return Endings(
        np.where(has_winner, won.argmax(axis=1), NOBODY), np.where(has_winner, winners_turns, turns_played.max(axis=1))
    )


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
        is_timed &= by_game(study, "ended_by")[:, 0] != "points"
    return is_timed
