"""Values when there is a deadline. They depend on the turns left, and are found turn by turn with nothing to iterate.

docs/solver.md gives the equation.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catan_lab._checks import check_within_limit
from catan_lab._progress import watched
from catan_lab.solver.hands import Hands, Moves
from catan_lab.solver.kernels import payments
from catan_lab.solver.kernels import values as kernels
from catan_lab.solver.kernels.simd import ROLLS, WIDE, aligned_zeros
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.layers import FINISH, Key, States
from catan_lab.solver.schedule import Batch
from catan_lab.solver.solver import Solved, Solver, finite_or_endless
from catan_lab.solver.sweeps import AFTER_A_FAILED_TRY, ALL_BUT_THE_TRY, ALL_PAYMENTS, THE_TRY

MAX_WITHIN = 200  # own turns
_LATENESS = 100  # turns, at a tolerance of 1 turn


def read_deadline(by_turn: object) -> int:
    """A user's `by_turn` as a number of turns, with 0 for no deadline."""
    return 0 if by_turn is None else check_within_limit("by_turn", by_turn, 1, MAX_WITHIN)


def lateness(tolerance: float) -> float:
    """What missing a deadline costs, in turns. It is so much that the mean decides only between close chances."""
    return _LATENESS / tolerance


class Turn(NamedTuple):
    """A batch's values with some turns left, this one included. The next turn writes over them."""

    left: int
    waiting: Array  # [rolls before one's turn, hand, lane], for 0 rolls up to a whole round
    ending: Array  # [hand, lane]: after ending this turn
    store: Array  # see `Solver.own_turn`


class DeadlineSolver:
    """Solves batches, in the solver's order, for each number of turns left up to `within`."""

    def __init__(self, solver: Solver, within: int, turn_cost: float) -> None:
        """`turn_cost` is what each turn before the deadline adds to a value."""
        self._solver = solver
        self._turn_cost = turn_cost
        self._stores = [solver.new_store() for _ in range(within)]

    def turns(self, batch: Batch, too_late: Array) -> Iterator[Turn]:
        """From the last turn in time back to the first. `too_late[hand, lane]` is the value of ending the last."""
        hands, players = self._solver.sets[batch.kind.stashed], self._solver.question.racer.players
        moves = hands.moves(batch.kind.economy)
        waiting = aligned_zeros(ROLLS + 1, *too_late.shape)
        ending, failed, scratch = aligned_zeros(3, *too_late.shape)
        ending[:] = too_late
        for left, store in enumerate(self._stores, 1):
            self._play_turn(batch, moves, store, ending, (waiting[0], failed, scratch))
            for rolls in range(players):
                _roll_back(waiting[rolls + 1], waiting[rolls], scratch, hands, moves)
            yield Turn(left, waiting[: players + 1], ending, store)
            np.add(waiting[players], self._turn_cost, out=ending)

    def turns_after(self, solved: Solved) -> Iterator[Turn]:
        """As `turns`, where whoever is late pays for that, and then plays for the mean."""
        return self.turns(solved.batch, solved.values.ending + solved.bases + lateness(self._solver.tolerance))

    def _play_turn(self, batch: Batch, moves: Moves, store: Array, ending: Array, room: tuple[Array, ...]) -> None:
        """Find the values of one's own turn. They go into the store, and into the first array of `room`."""
        own_turn, failed, escaping = room
        table, fail = self._solver.table, batch.kind.fail
        bases = np.zeros(ending.shape[1])

        def pay_or_end(best: Array, which: tuple[int, int, int]) -> None:
            payments.pay(best, batch.numbers, bases, table, store, which)
            np.minimum(best, ending, out=best)

        def trade_and_put_away(best: Array, places: Array) -> None:
            kernels.trade(best, best, moves.trades.traders, moves.trades.results)
            payments.put_away(best, batch.numbers, bases, places, store)

        pay_or_end(own_turn, ALL_BUT_THE_TRY if fail else ALL_PAYMENTS)
        if fail:
            pay_or_end(failed, AFTER_A_FAILED_TRY)
            trade_and_put_away(failed, table.place[1])
            payments.pay(escaping, batch.numbers, bases, table, store, THE_TRY)
            np.minimum(own_turn, (1 - fail) * escaping + fail * failed, out=own_turn)
        trade_and_put_away(own_turn, table.place[0])


def _roll_back(before: Array, after: Array, halved: Array, hands: Hands, moves: Moves) -> None:
    after[-1] = 0  # "no such hand" stands for a payout that changes nothing, which `stay` counts
    kernels.discard(after, halved, hands.smaller, hands.cuts)
    kernels.mean_over_roll(before, after, halved, moves.rolls)


def costs(solver: Solver, starts: Sequence[Key], seat: int, within: int) -> list[float]:
    """From each of these layers, the least of: the mean turns, plus `lateness` times the chance of being late."""
    solver.check_memory(0, stores=1 + within)
    found = {FINISH: 1.0}
    wanted = {solver.schedule.numbers[start]: start for start in starts}
    deadline = DeadlineSolver(solver, within, turn_cost=1)
    for solved in solver.backwards():
        for turn in deadline.turns_after(solved):
            for lane, number in enumerate(solved.batch.numbers.tolist() if turn.left == within else ()):
                if number in wanted:
                    hand = solver.hands(wanted[number]).number(solver.hand)
                    found[wanted[number]] = finite_or_endless(1 + float(turn.waiting[seat, hand, lane]))
    return [found[start] for start in starts]


def _turns_of_risk(solver: Solver, within: int) -> Iterator[tuple[Batch, Turn]]:
    """Every batch with every number of turns left, where a value is the least chance of being late."""
    deadline = DeadlineSolver(solver, within, turn_cost=0)
    for whole in watched(solver.schedule.batches, "solving"):
        lanes = WIDE if solver.is_wide(whole) else 1
        for batch in [whole] if lanes == WIDE else whole.singles():
            sure_to_be_late = np.ones((solver.sets[batch.kind.stashed].count + 1, lanes))
            for turn in deadline.turns(batch, sure_to_be_late):
                yield batch, turn


def chances_in_time(solver: Solver, states: Sequence[States], within: int) -> list[Array]:
    """The best chance of finishing in time from each of these states."""
    chances = [np.zeros(len(group.hands)) for group in states]
    wanted = {(solver.schedule.numbers[group.key], group.left): at for at, group in enumerate(states)}
    for batch, turn in _turns_of_risk(solver, within):
        for lane, number in enumerate(batch.numbers.tolist()):
            if (at := wanted.get((number, turn.left))) is not None:
                chances[at][:] = (1 - turn.waiting[0, states[at].hands, lane]).clip(0, 1)
    return chances


def risks(solver: Solver, within: int) -> Iterator[tuple[int, Array]]:
    """For each layer's number, the least chance of needing more than `within` own turns, with a row for each hand.

    The columns are those of a `ValueTable`: one for each number of rolls before one's turn, from 0 to `players`;
    then after ending this turn; then after a failed try out of the desert.
    """
    for batch, turn in _turns_of_risk(solver, within):
        for lane, number in enumerate(batch.numbers.tolist() if turn.left == within else ()):
            after_failure = solver.own_turn(number, turn.store, failed=True)
            columns = [*turn.waiting[:, :-1, lane], turn.ending[:-1, lane], after_failure]
            yield number, np.array(columns, np.float32).T
