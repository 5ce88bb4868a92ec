"""Kernels that find the choice behind each hand's value."""

from typing import NamedTuple

import numpy as np

from catan_lab.solver.kernels.compiling import kernel, kernel_part
from catan_lab.solver.kernels.payments import PaymentTable
from catan_lab.solver.kernels.tables import END_TURN, FIRST_TRADE, KEPT_BITS, STUCK, UNREACHABLE, Array

_SURELY_UNREACHABLE = 0.999999 * UNREACHABLE  # a mean of several UNREACHABLE is not quite equal to it
_ROUNDING = 1e-12  # the relative error that a value may have from floats alone
_DISCARD_TIE = 2.0**-16  # discards closer than this in turns are tied; set by trial


class Options(NamedTuple):
    """What each hand can do on its turn in one layer."""

    layer: int
    advancing: int  # how many of its payments, from the first, are not builds
    fail: float  # the chance that the first payment fails, if it is a try out of the desert; else 0
    ending: Array  # [hand]: the value of ending the turn
    trades: Array  # a `TradeTable`'s results, in one row
    starts: Array  # as in a `TradeTable`


@kernel_part
def _value_payments(paying: Array, options: Options, failed: int, table: PaymentTable, store: Array) -> None:
    """Set `paying[payment, hand]` to the value of making that payment at once."""
    hands = len(options.ending)
    for number in range(len(paying)):
        payment = table.first[options.layer] + number
        paid = table.paid[table.link[payment] :]
        later = store[table.place[failed, table.later[payment]] :]
        for h in range(hands):
            paying[number, h] = later[paid[h]]
    if options.fail:
        after_failure = store[table.place[1, options.layer] :]
        for h in range(hands):
            may_try = not failed and paying[0, h] < _SURELY_UNREACHABLE
            trying = (1 - options.fail) * paying[0, h] + options.fail * after_failure[h]
            paying[0, h] = trying if may_try else 2 * UNREACHABLE


@kernel
def choose(
    choices: Array, options: Options, failed: int, table: PaymentTable, store: Array, tie: float, room: Array
) -> bool:
    """The best choice for each hand. Ties go to advancing, to trading for it, to ending the turn, to building.

    Values within `tie` count as equal. `room` has a row for each of the layer's payments, and one more. Returns
    whether some hand is STUCK.
    """
    layer, advancing, _, ending, trades, starts = options
    values = store[table.place[failed, layer] :]
    paying, onward = room[:-1], room[-1]  # `onward` is a hand's value if it must advance in this turn
    _value_payments(paying, options, failed, table, store)
    any_stuck = False
    for h in range(len(choices)):
        good_enough = values[h] * (1 + _ROUNDING) + tie
        choice = END_TURN

        best = UNREACHABLE
        for payment in range(advancing):
            best = min(best, paying[payment, h])
            if choice == END_TURN and paying[payment, h] <= good_enough:
                choice = payment
        for at in range(starts[h], starts[h + 1]):
            best = min(best, onward[trades[at]])
            if choice == END_TURN and onward[trades[at]] <= good_enough:
                choice = FIRST_TRADE + at - starts[h]
        onward[h] = best

        if choice == END_TURN and ending[h] > good_enough:
            best = ending[h]
            for payment in range(len(paying)):
                if paying[payment, h] < best - tie:
                    choice = payment
                    best = paying[payment, h]
            for at in range(starts[h], starts[h + 1]):
                if values[trades[at]] < best - tie:
                    choice = FIRST_TRADE + at - starts[h]
                    best = values[trades[at]]
        stuck = values[h] > _SURELY_UNREACHABLE
        choices[h] = STUCK if stuck else choice
        any_stuck |= stuck
    return any_stuck


@kernel
def number_values(bits: Array, numbered: Array, values: Array) -> None:
    """Round `values[hand, rolls]` into `numbered`, with the hand in the low bits. `bits` is its integer view."""
    lowest = UNREACHABLE
    for value in values.flat:
        lowest = min(lowest, value)
    for h in range(len(values)):
        for rolls in range(values.shape[1]):
            # Above zero, so that higher bits mean a higher number; and a float32, which leaves the low bits empty.
            numbered[h, rolls, 0] = np.float32(1 + np.rint((values[h, rolls] - lowest) / _DISCARD_TIE))
            bits[h, rolls, 0] |= KEPT_BITS - h
