"""The Markov chain from one own turn to the next under a policy.

Its states are the moments before the rolls that lead up to an own turn. They are far fewer than the moments after those
rolls, since a turn leaves few cards in the hand.
"""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from catan_lab._progress import watched
from catan_lab.errors import LimitError
from catan_lab.solver.flow import Roller
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.layers import Key, States
from catan_lab.solver.policy import Policy

MAX_CHAIN_STATES = 100_000
MAX_CHAIN_ENTRIES = 10_000_000  # of the matrix
_MOST_ENDS = 2  # of one turn: a try out of the desert works or fails
_LAYERS_KEPT = 64  # whose dice are at hand; the states of a layer are mostly found together


class _State(NamedTuple):
    key: Key
    left: int  # turns before a deadline, the coming one included
    rolls: int  # before the coming turn
    hand: int


class _TurnEnds(NamedTuple):
    """Where a turn in one layer leads, by the hand that it starts with."""

    is_known: Array  # [hand]
    states: Array  # [hand, end]
    chances: Array  # [hand, end]: 0 for an end that there is not


class ChainData(NamedTuple):
    """The first state is the start."""

    states: list[States]
    rolls: list[int]  # for each state
    matrix: sparse.csr_array


def build_chain(policy: Policy, start: Key, seat: int) -> ChainData:
    """Every state that can occur from the solver's hand in the layer `start`, in the order of the race."""
    solver = policy.solver
    explorer = _Explorer(policy, _State(start, policy.within, seat, solver.hands(start).number(solver.hand)))
    matrix = explorer.explore()
    found = explorer.found

    def place_in_race(number: int) -> tuple[int, ...]:
        key, left, _, hand = found[number]
        return number > 0, -solver.schedule.numbers[key], -left, hand

    order = sorted(range(len(found)), key=place_in_race)
    in_order = [found[number] for number in order]
    states = [
        States(key, left, np.array([state.hand for state in group]))
        for (key, left), group in groupby(in_order, key=lambda state: (state.key, state.left))
    ]
    return ChainData(states, [state.rolls for state in in_order], matrix[np.array(order)][:, np.array(order)])


class _Explorer:
    """Numbers the states as it finds them, breadth first."""

    def __init__(self, policy: Policy, first: _State) -> None:
        self._policy = policy
        self._players = policy.solver.question.racer.players
        self._roller = Roller(policy, grain=0.0)
        self._dice = lru_cache(_LAYERS_KEPT)(self._roller.dice)
        self._turn_ends = lru_cache(_LAYERS_KEPT)(self._no_ends_yet)
        self.found = [first]
        self._numbers = {first: 0}

    def explore(self) -> sparse.csr_array:
        """Follow every state for one turn, until no new one turns up. Returns the matrix."""
        columns, chances, row_starts = [], [], [0]
        for row in watched(range(MAX_CHAIN_STATES), "building the chain"):
            if row == len(self.found):
                break
            next_states, next_chances = self._row(self.found[row])
            columns.append(next_states)
            chances.append(next_chances)
            row_starts.append(row_starts[-1] + len(next_states))
            _check_size(len(self.found), row_starts[-1])
        entries = (np.concatenate(chances), np.concatenate(columns), np.array(row_starts, np.int32))
        return sparse.csr_array(entries, shape=(len(self.found), len(self.found)))

    def _row(self, state: _State) -> tuple[Array, Array]:
        """The states that can follow one, and their chances."""
        key, left, rolls, hand = state
        hands, chances = self._roller.hands_after(hand, self._dice(key), rolls, left)
        ends = self._turn_ends(key, left)
        for new in hands[~ends.is_known[hands]].tolist():
            ends.is_known[new] = True
            for end, (chance, last_key, last_hand) in enumerate(self._policy.ends_of_turn(key, new, left)):
                ends.states[new, end] = self._number(_State(last_key, max(0, left - 1), self._players, last_hand))
                ends.chances[new, end] = chance
        weights = chances[:, None] * ends.chances[hands]
        next_states, places = np.unique(ends.states[hands][weights > 0], return_inverse=True)
        return next_states, np.bincount(places, weights[weights > 0]).astype(float)

    def _no_ends_yet(self, key: Key, left: int) -> _TurnEnds:
        shape = (self._policy.solver.hands(key).count, _MOST_ENDS)
        return _TurnEnds(np.zeros(shape[0], bool), np.zeros(shape, np.int32), np.zeros(shape))

    def _number(self, state: _State) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.found)
            self.found.append(state)
        return self._numbers[state]


def _check_size(states: int, entries: int) -> None:
    if states > MAX_CHAIN_STATES or entries > MAX_CHAIN_ENTRIES:
        raise LimitError(
            f"this chain passes the limit of {MAX_CHAIN_STATES:,} states and {MAX_CHAIN_ENTRIES:,} transitions; "
            "ask about fewer steps, tolls or builds, or give a looser tolerance. policy() lists a larger race's states"
        )
