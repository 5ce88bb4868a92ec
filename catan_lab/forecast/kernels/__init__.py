"""The solver's inner loops, compiled by Numba on first use. Nothing outside this folder is compiled.

Hands are numbers, in order of size. In every table, the number just past the last hand means "no such hand".
The callers allocate all memory, which keeps compiling quick.

This file has the tables and codes that the kernels share with their callers. It does not load Numba.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]

ROLLS = 4  # the most rolls between two turns
WIDE = 8  # the most layers that are solved side by side, each in its own lane of a vector
UNREACHABLE = 1e30  # the turns to a finish that cannot be reached; unlike infinity, it can be multiplied by zero
MAX_TURNS = 1e8
ROUNDING = 1e-13  # the relative change that float64 alone can cause in a sweep
SEVEN = 1 / 6  # the chance of rolling one

# A choice is one byte. Below FIRST_TRADE it is the number of a payment, and from there on one of the hand's trades.
FIRST_TRADE = 128
STUCK = 254  # no choice leads to the finish
END_TURN = 255

KEPT_BITS = 2**29 - 1  # the low bits that a float32 leaves empty in a float64; see `Policy.keeps`


class RollTable(NamedTuple):
    """What one roll does to each hand, under one economy."""

    gained: Array  # [hand, payout]: the hand after it, or "no such hand" if it changes nothing
    chances: Array  # [payout]
    stay: Array  # [hand]: the chance that a roll changes nothing
    first_over: int  # the first hand that is over the hand limit


class TradeTable(NamedTuple):
    """What one trade with the bank can make of each hand. A lot is the cards given for one card."""

    traders: Array  # [lot]: a hand, once for each resource that it can trade away
    results: Array  # [lot, card taken]: the hand after that trade
    starts: Array  # hand h's trades lead to results.ravel()[starts[h] : starts[h + 1]]


class Moves(NamedTuple):
    """What one economy does to each hand of a set."""

    rolls: RollTable
    trades: TradeTable
    smaller: Array  # this and `cuts` are as the `discard` kernel takes them
    cuts: Array
    weights: Array  # [hand]: about how likely it is; they add up to 1
