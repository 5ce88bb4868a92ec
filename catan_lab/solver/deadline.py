"""The play with the best chance of finishing in time, in place of the best mean.

With F_t(h) the least chance of not finishing within t turns while one holds h on one's turn, and F_0 = 1:

    F_t(h) = min(F_t after a payment, F_t after a trade, R^players F_(t-1) (h))

R is one roll, as in iteration.py. Nothing refers to itself, so there is nothing to iterate.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from catan_lab.progress import watched
from catan_lab.solver.hands import Hands
from catan_lab.solver.iteration import Solver
from catan_lab.solver.kernels import values as kernels
from catan_lab.solver.kernels.simd import aligned_zeros
from catan_lab.solver.kernels.tables import UNREACHABLE, Array, RollTable
from catan_lab.solver.layers import FINISH, Key

MAX_WITHIN = 200  # own turns


def risks(solver: Solver, within: int) -> Iterator[tuple[Key, Array]]:
    """For each layer, the least chance of needing more than `within` own turns, with a row for each hand.

    The columns are those of a `ValueTable`: one for each number of rolls before one's turn, from 0 to `players`;
    then after ending this turn; then after a failed try out of the desert.
    """
    known = {FINISH: np.tile([0, UNREACHABLE], (within, 2, 1))}  # [turns left - 1, failed a try, hand]
    payments_left = Counter(payment.to for layer in solver.layers.values() for payment in layer.payments)
    for key, layer in watched(list(solver.layers.items()), "solving"):
        hands = solver.hands(key)
        roller = _Roller(hands, hands.moves(layer.economy).rolls)
        known[key] = np.full((within, 2, hands.count + 1), UNREACHABLE)
        by_rolls = [np.ones(hands.count)]  # with no turn left, one is sure to be late
        for later_turns in range(within):
            ending = by_rolls[-1]
            _play_turn(solver, key, known, later_turns, ending)
            by_rolls = [known[key][later_turns, 0, :-1]]
            for _ in range(solver.question.racer.players):
                by_rolls.append(roller.before_roll(by_rolls[-1]))
        yield key, np.column_stack([*by_rolls, ending, known[key][-1, 1, :-1]]).astype(np.float32)
        for payment in layer.payments:
            payments_left[payment.to] -= 1
            if not payments_left[payment.to]:
                del known[payment.to]


def _play_turn(solver: Solver, key: Key, known: dict[Key, Array], later_turns: int, ending: Array) -> None:
    """Fill in `known[key][later_turns]`: the risks on a turn that is worth `ending` if it ends in this layer."""
    layer = solver.layers[key]
    trades = solver.hands(key).moves(layer.economy).trades
    own = known[key][later_turns]
    first = layer.payments[0]
    in_desert = first.chance < 1
    sure_payments = layer.payments[1:] if in_desert else layer.payments
    for tried in (1, 0) if in_desert else (0,):
        best = own[tried]
        best[:-1] = ending
        for payment in sure_payments:
            kernels.pay(best, solver.paid(key, payment), known[payment.to][later_turns, tried])
        if in_desert and not tried:
            escaped = known[first.to][later_turns, 0].take(solver.paid(key, first))
            np.minimum(best, first.chance * escaped + (1 - first.chance) * own[1], out=best)
        kernels.trade(best, best, trades.traders, trades.results)
    if not in_desert:
        own[1] = own[0]


class _Roller:
    """Takes risks one roll back in time. The `discard` kernel works on four lanes, of which this uses the first."""

    def __init__(self, hands: Hands, rolls: RollTable) -> None:
        self._hands = hands
        self._rolls = rolls
        self._after = aligned_zeros(hands.count + 1)
        self._halved = aligned_zeros(hands.count + 1)

    def before_roll(self, after: Array) -> Array:
        self._after[:-1, 0] = after
        kernels.discard(self._after, self._halved, self._hands.smaller, self._hands.cuts)
        before = np.empty(self._hands.count)
        kernels.mean_over_roll(before, self._after, self._halved, self._rolls)
        return before
