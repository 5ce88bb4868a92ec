"""The play with the best chance of finishing in time, in place of the best mean.

With F_t(h) the least chance of not finishing within t turns while one holds h on one's turn, and F_0 = 1:

    F_t(h) = min(F_t after a payment, F_t after a trade, R^players F_(t-1) (h))

R is one roll, as in iteration.py. Nothing refers to itself, so there is nothing to iterate.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from catan_lab.progress import watched
from catan_lab.solver import kernels
from catan_lab.solver.hands import Hands, Moves
from catan_lab.solver.iteration import Solver, aligned
from catan_lab.solver.kernels import NEVER, Array
from catan_lab.solver.layers import FINISH, Key

MAX_WITHIN = 200


def risks(solver: Solver, within: int) -> Iterator[tuple[Key, Array]]:
    """Each layer's risks by hand, in the columns of a `Sheet`."""
    players = solver.question.racer.players
    known = {FINISH: np.tile([0, NEVER], (within, 2, 1))}  # [turns left - 1, failed a try, hand]
    uses = Counter(payment.to for layer in solver.layers.values() for payment in layer.payments)
    for key, layer in watched(list(solver.layers.items()), "solving"):
        hands, first = solver.hands(key), layer.payments[0]
        moves, trying = hands.moves(layer.economy), first.chance < 1
        known[key] = own = np.full((within, 2, hands.count + 1), NEVER)
        rolled, spare = [np.ones(hands.count)], (aligned(hands.count + 1), aligned(hands.count + 1))
        for left in range(within):
            ending = rolled[-1]
            for tried in (1, 0) if trying else (0,):
                best = own[left, tried]
                best[:-1] = ending
                for payment in layer.payments[trying:]:
                    kernels.pay(best, solver.paid(key, payment), known[payment.to][left, tried])
                if trying and not tried:
                    out = known[first.to][left, 0].take(solver.paid(key, first))
                    np.minimum(best, first.chance * out + (1 - first.chance) * own[left, 1], out=best)
                kernels.trade(best, best, moves.traders, moves.trades)
            if not trying:
                own[left, 1] = own[left, 0]
            rolled = [own[left, 0, :-1]]
            for _ in range(players):
                rolled.append(_roll(rolled[-1], hands, moves, *spare))
        yield key, np.column_stack([*rolled, ending, own[-1, 1, :-1]]).astype(np.float32)
        for payment in layer.payments:
            uses[payment.to] -= 1
            if not uses[payment.to]:
                del known[payment.to]


def _roll(after: Array, hands: Hands, moves: Moves, values: Array, halved: Array) -> Array:
    values[:-1, 0] = after
    kernels.discard(values, halved, hands.parts, hands.cuts)
    before = np.empty(hands.count)
    kernels.expect(before, values, halved, moves.gained, moves.chances, moves.stay, hands.first_over)
    return before
