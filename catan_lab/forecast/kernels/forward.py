"""Kernels that send chance forwards through one layer, turn by turn, under choices already made.

A state is twice a hand's number, plus 1 after a failed try out of the desert in this turn.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64

from catan_lab.forecast.kernels import END_TURN, FIRST_TRADE, KEPT_BITS, SEVEN, STUCK, UNREACHABLE, Array, RollTable
from catan_lab.forecast.kernels.compiling import kernel, kernel_part
from catan_lab.forecast.kernels.values import discard

TURN, STATE, CHANCE = range(3)  # the columns of chance that enters or leaves a layer
ALL_GONE = -1  # in place of a turn, once no chance is left in the layer
EXITS_PER_HAND = 2  # the most rows that a turn adds for one payment: before a try, and after it
_NOTHING = 1e-16  # a pool that is no larger is let go
_DISCARD_TIE = 2.0**-16  # discards closer than this in turns are tied, so that rounding does not choose between them
_MODULUS = 2**31 - 1
_TURNS_PER_CALL = 1000  # compiled code cannot be interrupted, so it hands back now and then


class Spread(NamedTuple):
    """Chance spread over a few of many hands, or states. They are listed, so that no loop need visit the rest."""

    chances: Array  # [hand or state]
    listed: Array  # those that have a chance, in its first `size[0]` places
    size: Array  # one number, in an array so that kernels can change it
    lifted: Array  # room for the list, while its chance is moved elsewhere
    lifted_chances: Array
    pooling_threshold: float  # smaller chances are pooled
    seed: Array  # one number, for dealing them out again


class Arrivals(NamedTuple):
    """Chance that enters a layer, in parts that are each in the order of their turns."""

    rows: Array  # [row, column]
    next_rows: Array  # [part]: its first row that has not been used
    ends: Array  # [part]


class Exits(NamedTuple):
    """Room for the chance that leaves a layer."""

    rows: Array  # [payment, row, column]; the state is that in the next layer
    counts: Array  # [payment]: the rows written


class Play(NamedTuple):
    """What a racer does on their turn in one layer."""

    choices: Array  # [turns left, failed a try this turn, hand]
    paid: Array  # as in a `PaymentTable`
    links: Array  # [payment]: where its run in `paid` starts
    fails: Array  # as in `Layer`
    trades: Array  # a `TradeTable`'s results, in one row
    starts: Array  # as in a `TradeTable`


class Dice(NamedTuple):
    """What happens between turns in one layer."""

    rolls: RollTable
    keeps: Array  # from `Policy.keeps`
    players: int


@kernel
def find_keeps(bits: Array, numbered: Array, values: Array, smaller: Array, cuts: Array) -> None:
    """Round `values[hand, rolls]` into `numbered` with the hand in the low bits, and give each hand its best discard's.

    `bits` is its integer view. This is the form in which `Dice.keeps` tells what a 7 leaves.
    """
    lowest = UNREACHABLE
    for value in values.flat:
        lowest = min(lowest, value)
    for h in range(len(values)):
        for rolls in range(values.shape[1]):
            # Above zero, so that higher bits mean a higher number; and a float32, which leaves the low bits empty.
            numbered[h, rolls, 0] = np.float32(1 + np.rint((values[h, rolls] - lowest) / _DISCARD_TIE))
            bits[h, rolls, 0] |= KEPT_BITS - h
    discard(numbered, numbered, smaller, cuts)


@kernel
def turns_left(within: int, turn: int) -> int:
    """The turns that a deadline leaves in some own turn, that one included. A lap's clock starts at turn 0."""
    return max(0, within - max(turn, 1) + 1)


@kernel_part
def _add(spread: Spread, at: int | uint32, chance: float) -> None:
    # Always written but only counted if new: a branch here would be mispredicted half of the time.
    size = uint64(spread.size[0])
    spread.listed[size] = at
    spread.size[0] = size + uint64(spread.chances[at] == 0)
    spread.chances[at] += chance


@kernel_part
def _next_offset(spread: Spread) -> float:
    """A number from 0 to 1, by Park and Miller's generator. The seed is fixed, so every run gives the same result."""
    spread.seed[0] = spread.seed[0] * 48271 % _MODULUS
    return float(spread.seed[0] / _MODULUS)


@kernel_part
def _lift(spread: Spread) -> int:
    """Empty the spread into `lifted` and `lifted_chances`, and return how many those then hold.

    Chances under the threshold are pooled, and dealt out again in whole shares by systematic sampling. So the list
    stays short, the total stays the same, and each hand gets its due on average.
    """
    listed = spread.listed[: spread.size[0]]
    pooled = 0.0
    for at in listed:
        pooled += spread.chances[at] if spread.chances[at] < spread.pooling_threshold else 0.0
    share = pooled / (int(pooled / (spread.pooling_threshold + _NOTHING)) + 1) if pooled > _NOTHING else 1.0
    owed = _next_offset(spread) if pooled > _NOTHING else 0.0  # in shares, like `dealt`

    count, dealt, shares_per_chance = 0, 0.0, 1 / share
    for at in listed:
        chance = spread.chances[at]
        spread.chances[at] = 0.0
        whole = chance if chance >= spread.pooling_threshold else 0.0
        owed += (chance - whole) * shares_per_chance
        chance, dealt = whole + (np.floor(owed) - dealt) * share, np.floor(owed)
        spread.lifted[uint32(count)] = at
        spread.lifted_chances[uint32(count)] = chance
        count += chance > 0
    spread.size[0] = 0
    return count


@kernel_part
def _roll_hand(spread: Spread, dice: Dice, hand: int, chance: float, left: int, rolls_left: int) -> None:
    """Share one hand's chance among the hands that a roll makes of it."""
    gained, chances, stay, first_over = dice.rolls
    hands = len(stay)
    if hand >= first_over:
        kept = KEPT_BITS - (dice.keeps[left, hand, rolls_left] & KEPT_BITS)
        if kept < hands:
            _add(spread, uint32(kept), chance * SEVEN)
    if stay[hand] > 0:
        _add(spread, hand, chance * stay[hand])
    for payout in range(len(chances)):
        if gained[hand, payout] < hands:
            _add(spread, gained[hand, payout], chance * chances[payout])


@kernel
def roll(spread: Spread, dice: Dice, rolls: int, left: int) -> None:
    """Move a spread over hands on by some rolls, up to a turn in which so many turns are `left`."""
    for rolls_left in range(rolls - 1, -1, -1):
        for i in range(_lift(spread)):
            _roll_hand(spread, dice, spread.lifted[i], spread.lifted_chances[i], left, rolls_left)


@kernel_part
def _write_exit(exits: Exits, payment: int, turn: int, state: int, chance: float) -> None:
    row = exits.counts[payment]
    exits.rows[payment, row, TURN] = turn
    exits.rows[payment, row, STATE] = state
    exits.rows[payment, row, CHANCE] = chance
    exits.counts[payment] += 1


@kernel_part
def _play_turn(spread: Spread, play: Play, turn: int, exits: Exits) -> None:
    """Play one turn from a spread over states, which leaves one over the hands that end it in this layer."""
    left = turns_left(len(play.choices) - 1, turn)
    for i in range(_lift(spread)):
        hand = spread.lifted[i] >> 1
        tried = spread.lifted[i] & 1
        chance = spread.lifted_chances[i]
        while True:
            choice = play.choices[left, tried, hand]
            if choice == STUCK:
                break
            if choice == END_TURN:
                _add(spread, hand, chance)
                break
            if choice >= FIRST_TRADE:
                hand = play.trades[play.starts[hand] + choice - FIRST_TRADE]
                continue
            paid = play.paid[play.links[choice] + hand]
            if choice >= len(play.fails):
                _write_exit(exits, choice, turn, 2 * paid + tried, chance)
                break
            _write_exit(exits, choice, turn, 2 * paid, chance * (1 - play.fails[choice]))
            chance *= play.fails[choice]
            tried = 1


@kernel
def follow(turn: int, arrivals: Arrivals, play: Play, dice: Dice, spread: Spread, exits: Exits, visits: Array) -> int:
    """Follow chance until it has left the layer, or `exits` is nearly full. Returns the turn at which to go on.

    Each turn that starts in this layer adds its chance to `visits[turns left, hand]`, unless that is empty.
    """
    rows, next_rows, ends = arrivals
    for _ in range(_TURNS_PER_CALL):
        if spread.size[0] == 0:
            turn = ALL_GONE
            for part in range(len(ends)):
                if next_rows[part] < ends[part] and (turn == ALL_GONE or rows[next_rows[part], TURN] < turn):
                    turn = int(rows[next_rows[part], TURN])
        written = 0
        for count in exits.counts:
            written = max(written, count)
        if turn == ALL_GONE or written + EXITS_PER_HAND * len(dice.rolls.stay) > exits.rows.shape[1]:
            break
        for i in range(_lift(spread)):  # hands become states
            _add(spread, uint32(2 * spread.lifted[i]), spread.lifted_chances[i])
        for part in range(len(ends)):
            row = next_rows[part]
            while row < ends[part] and rows[row, TURN] == turn:
                _add(spread, uint32(rows[row, STATE]), rows[row, CHANCE])
                row += 1
            next_rows[part] = row
        _play_turn(spread, play, turn, exits)
        turn += 1
        left = turns_left(len(play.choices) - 1, turn)
        roll(spread, dice, dice.players, left)
        for hand in spread.listed[: spread.size[0] if len(visits) else 0]:
            visits[left, hand] += spread.chances[hand]
    return turn
