"""Chance flowing through the layers under a policy: the distribution of turns, and the Markov chain."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from catan_lab._progress import watched
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import forward
from catan_lab.forecast.kernels.forward import STILL_HERE, Arrivals
from catan_lab.forecast.kernels.tables import Array
from catan_lab.forecast.solver.layers import FINISH, CourseQuestion, LayerKey, States
from catan_lab.forecast.solver.policy import Policy
from catan_lab.forecast.solver.solver import Solver

# ----------------------------------------------------------------------------
# Chance flowing through the layers under a policy: when each mark of the race is passed, and which states occur.

# These were set by trial.
_SPARE_EXITS = 100_000  # rows, so that a small set of hands runs for many turns in one call
FINEST_GRAIN, _COARSEST_GRAIN = 1e-10, 1e-6  # see `Spread`
_FEW_STATES = 20_000  # a question with no more gets the finest grain
_GRAIN_PER_TOLERANCE = 3e-5  # for the others; pooling moves the distribution's mean by about 1,000 grains


def passing_times(race: CourseQuestion, policy: Policy, start: LayerKey, restarts: Collection[int] = ()) -> list[Array]:
    """For each mark, the chance of passing it on each own turn.

    The clock goes back to 0 whenever the number of marks passed reaches one in `restarts`.
    """
    if start is FINISH:
        return [np.array([0.0, 1.0])] * len(race.marks)
    flow = Flow(race, policy, usual_grain(policy.solver), restarts)
    for _ in flow.visits(start, race.racer.seat):
        pass
    return flow.times


def usual_grain(solver: Solver) -> float:
    if solver.states <= _FEW_STATES:
        return FINEST_GRAIN
    return min(_COARSEST_GRAIN, max(FINEST_GRAIN, _GRAIN_PER_TOLERANCE * solver.tolerance))


def finishing_times(race: CourseQuestion, policy: Policy, start: LayerKey, failed: bool) -> Array:
    """The chance of finishing on each own turn, counted from the present one, in which the dice have been rolled."""
    flow = Flow(race, policy, usual_grain(policy.solver))
    for _ in flow.visits(start, 0, failed):
        pass
    return flow.times[-1]


class Roller:
    """Follows the dice from one hand."""

    def __init__(self, policy: Policy, grain: float) -> None:
        self._policy = policy
        states = 2 * max(hands.count for hands in policy.solver.sets.values())
        self.spread = forward.Spread(
            chances=np.zeros(states),
            listed=np.zeros(states, np.int64),
            size=np.zeros(1, np.int64),
            lifted=np.zeros(states, np.int64),
            lifted_chances=np.zeros(states),
            grain=grain,
            seed=np.ones(1, np.int64),
        )

    def dice(self, key: LayerKey) -> forward.Dice:
        solver = self._policy.solver
        rolls = solver.hands(key).moves(solver.schedule.layer(key).economy).rolls
        return forward.Dice(rolls, self._policy.keeps(key), solver.question.racer.players)

    def hands_after(self, hand: int, dice: forward.Dice, rolls: int, left: int) -> tuple[Array, Array]:
        """The hands that some rolls can make of one, and their chances. `left` is for the turn after them."""
        spread = self.spread
        spread.chances[hand] = 1
        spread.listed[0] = hand
        spread.size[0] = 1
        forward.roll(spread, dice, rolls, left)
        hands = spread.listed[: spread.size[0]].astype(np.int32)
        chances = spread.chances[hands]
        spread.chances[hands] = 0
        spread.size[0] = 0
        return hands, chances


class Flow:
    """The chance that waits at each layer, and the `times` of the marks that it has passed."""

    def __init__(self, race: CourseQuestion, policy: Policy, grain: float, restarts: Collection[int] = ()) -> None:
        self._race = race
        self._policy = policy
        self._solver = policy.solver
        self._restarts = restarts
        self._roller = Roller(policy, grain)
        self._passed = cache(race.passed)
        self.times = [np.zeros(1) for _ in race.marks]
        self._waiting: defaultdict[LayerKey, list[Arrivals]] = defaultdict(list)
        rows = forward.EXITS_PER_HAND * len(self._roller.spread.chances) + _SPARE_EXITS
        self._exits = forward.Exits(np.empty((rows, 3), np.int32), np.empty(rows))

    def visits(self, start: LayerKey, seat: int, failed: bool = False) -> Iterator[tuple[LayerKey, Array]]:
        """Follow the solver's hand to the finish, from `seat` rolls before its first turn.

        `failed` says that this turn's tries out of the desert have failed.

        Gives each layer that is reached, with the mean number of turns that start there, by [turns left, hand].
        """
        within = self._policy.within
        first_hand = self._solver.hands(start).number(self._solver.hand)
        hands, chances = self._roller.hands_after(first_hand, self._roller.dice(start), seat, within)
        self._arrive(0, start, Arrivals(np.ones_like(hands), 2 * hands + failed, chances))
        for key in watched(self._solver.schedule.keys[:0:-1], "following the dice"):
            if key in self._waiting:
                visits = np.zeros((1 + within, self._solver.hands(key).count))
                if key == start:
                    visits[within, hands] = chances
                self._pass_through(key, visits)
                yield key, visits

    def _arrive(self, passed: int, key: LayerKey, arrivals: Arrivals) -> None:
        """Let chance that had `passed` marks behind it enter a layer, and note when it passes those in between."""
        turns, states, chances = arrivals
        for mark in range(passed, self._passed(key)):
            times: Array = np.bincount(turns, chances, len(self.times[mark]))
            times[: len(self.times[mark])] += self.times[mark]
            self.times[mark] = times
            if mark + 1 in self._restarts:
                turns = np.zeros_like(turns)
        if key is not FINISH:
            self._waiting[key].append(Arrivals(turns, states, chances))

    def _pass_through(self, key: LayerKey, visits: Array) -> None:
        """Follow all the chance that waits at a layer into the later ones."""
        play = self._play(key)
        dice = self._roller.dice(key)
        while key in self._waiting:
            arrivals = _in_order_of_turns(self._waiting.pop(key))
            written, used = forward.follow(arrivals, play, dice, self._roller.spread, self._exits, visits)
            if used < len(arrivals.turns):
                self._waiting[key].append(Arrivals(*(column[used:] for column in arrivals)))
            self._hand_on(key, written)

    def _hand_on(self, key: LayerKey, written: int) -> None:
        """Send each row of the exits to the layer that its payment leads to."""
        turns, states, payments = self._exits.rows[:written].T
        if (payments == STILL_HERE).all():
            return  # a hand too rare to be solved well can be told to wait for ever; its tiny chance is let go
        later = [(number, payment.to) for number, payment in enumerate(self._solver.schedule.layer(key).payments)]
        for number, destination in [(STILL_HERE, key), *later]:
            (rows,) = (payments == number).nonzero()
            if len(rows):
                leaving = Arrivals(turns[rows], states[rows], self._exits.chances[rows])
                self._arrive(self._passed(key), destination, leaving)

    def _play(self, key: LayerKey) -> forward.Play:
        layer, table = self._solver.schedule.layer(key), self._solver.table
        trades = self._solver.hands(key).moves(layer.economy).trades
        return forward.Play(
            choices=self._policy.choices[key],
            paid=table.paid,
            links=table.link[table.first[self._solver.schedule.numbers[key]] :],
            fail=1 - layer.payments[0].chance,
            trades=trades.results.ravel(),
            starts=trades.starts,
        )


def _in_order_of_turns(batches: list[Arrivals]) -> Arrivals:
    turns, states, chances = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(turns, kind="stable")
    return Arrivals(turns[order], states[order], chances[order])


# ----------------------------------------------------------------------------
# The Markov chain from one own turn to the next under a policy.
#
# Its states are the moments before the rolls that lead up to an own turn. They are far fewer than the moments after
# those rolls, since a turn leaves few cards in the hand.

MAX_CHAIN_STATES = 100_000
MAX_CHAIN_ENTRIES = 10_000_000  # of the matrix
_MOST_ENDS = 2  # of one turn: a try out of the desert works or fails
_LAYERS_KEPT = 64  # whose dice are at hand; the states of a layer are mostly found together


class _State(NamedTuple):
    key: LayerKey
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


def build_chain(policy: Policy, start: LayerKey, seat: int) -> ChainData:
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

    def _no_ends_yet(self, key: LayerKey, left: int) -> _TurnEnds:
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
