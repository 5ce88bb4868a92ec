"""A forecast's states and its best play in them, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from catan_lab._progress import watched
from catan_lab.board.resources import RESOURCES, Cards, Counts
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.solver import deadline
from catan_lab.solver.flow import FINEST_GRAIN, Flow, usual_grain
from catan_lab.solver.layers import CourseQuestion, Key, States
from catan_lab.solver.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

MAX_POLICY_ROWS = 250_000
_GRAINS_PER_VISIT = 100  # in the rarest state listed, so that pooling hardly moves its visits


def moves_of_turn(
    race: CourseQuestion, policy: Policy, key: Key, hand: Counts, tried: bool = False, left: int = 0
) -> list[str]:
    """The best moves of one turn, in the notation of game files. They stop at a try out of the desert."""
    moves = []
    for move, payment in policy.turn(key, hand, tried, left):
        if move:
            moves.append(move)
        if payment:
            drives = race.drives(race.passed(key), race.passed(payment.to))
            moves += drives[:1] if payment.chance < 1 else drives
            key = payment.to
    return race.tidy(moves)


def as_sentence(moves: Sequence[str]) -> str:
    """The payment of `time_to_afford` is no move, so it is named here."""
    return ", ".join(moves) if moves else "pay"


def state_table(race: CourseQuestion, policy: Policy, states: Sequence[States]) -> pd.DataFrame:
    """A row for each state: what `Forecast.advice` would need to be told of it."""

    from catan_lab._tables import RoundedFrame

    sizes = [len(group.hands) for group in states]
    by_group: dict[str, list[Any]] = {}
    if policy.within:
        by_group["turn"] = [policy.within - group.left + 1 for group in states]
    by_group["passed"] = [race.passed(group.key) for group in states]
    stashes = [race.stash(group.key) for group in states]
    if any(stash is not None for stash in stashes):
        by_group["stash"] = [str(Cards.of(stash)) if stash and any(stash) else "" for stash in stashes]
    if race.positions.builds:
        by_group["built"] = [", ".join(map(str, sorted(group.key[-1]))) for group in states]
    table = RoundedFrame({name: np.repeat(values, sizes) for name, values in by_group.items()})
    hands = [policy.solver.hands(group.key).cards[group.hands] for group in states]
    table[list(RESOURCES)] = np.concatenate([np.zeros((0, len(RESOURCES)), int), *hands])
    return table


def policy_table(race: CourseQuestion, policy: Policy, start: Key, min_visits: float) -> pd.DataFrame:
    """The states that occur often enough, with the best moves and what is still to come."""
    states, visits = _visited_states(race, policy, start, min_visits)
    table = state_table(race, policy, states)
    table["moves"] = [
        as_sentence(moves_of_turn(race, policy, key, tuple(cards), left=left))
        for key, left, hands in watched(states, "listing the moves")
        for cards in policy.solver.hands(key).cards[hands].tolist()
    ]
    if policy.within:
        table["chance"] = np.concatenate([[], *deadline.chances_in_time(policy.solver, states, policy.within)])
    else:
        turns = policy.solver.turns_to_go({group.key: group.hands for group in states})
        table["turns"] = np.concatenate([[], *(turns[group.key] for group in states)])
    table["visits"] = np.concatenate([[], *visits])
    return table


def _visited_states(
    race: CourseQuestion, policy: Policy, start: Key, min_visits: float
) -> tuple[list[States], list[np.ndarray[Any, Any]]]:
    grain = max(FINEST_GRAIN, min(usual_grain(policy.solver), min_visits / _GRAINS_PER_VISIT))
    states, visits, rows = [], [], 0
    for key, by_turns_left in Flow(race, policy, grain).visits(start, race.racer.seat):
        for left, of_hands in reversed(list(enumerate(by_turns_left))):
            hands = np.flatnonzero((of_hands >= min_visits) & (of_hands > 0))
            if len(hands):
                states.append(States(key, left, hands))
                visits.append(of_hands[hands])
                rows += len(hands)
        if rows > MAX_POLICY_ROWS:
            raise LimitError(
                f"this policy has more than the limit of {MAX_POLICY_ROWS:,} rows; "
                f"leave out more of the rare states, as with min_visits={max(10 * min_visits, 1e-5):g}"
            )
    return states, visits


def read_min_visits(min_visits: object) -> float:
    if not isinstance(min_visits, Real) or isinstance(min_visits, bool) or not 0 <= float(min_visits) <= 1:
        raise ReadError(f"min_visits must be a number from 0 to 1, not {quote(min_visits)}")
    return float(min_visits)
