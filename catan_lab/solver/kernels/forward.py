"""Kernels that send chance forwards through one layer, turn by turn, under choices already made.

A state is twice a hand's number, plus 1 after a failed try out of the desert in this turn.
"""

from typing import NamedTuple

from catan_lab.solver.kernels.compiling import kernel, kernel_part
from catan_lab.solver.kernels.tables import END_TURN, FIRST_TRADE, KEPT_BITS, SEVEN, STUCK, Array, RollTable

STILL_HERE = -1  # in place of a payment, for chance that has not left the layer
EXITS_PER_HAND = 5  # the most rows that a turn adds: a try and a payment, a payment after a try, and what stays
_POOLED_BELOW = 1e-10  # smaller chances are pooled; set by trial
_TURNS_PER_CALL = 1000  # compiled code cannot be interrupted, so it hands back now and then


class Spread(NamedTuple):
    """Chance spread over a few of many hands, or states. They are listed, so that no loop need visit the rest."""

    chances: Array  # [hand or state]
    listed: Array  # those that have a chance, in its first `size[0]` places
    size: Array  # one number, in an array so that kernels can change it
    lifted: Array  # room for the list, while its chance is moved elsewhere
    lifted_chances: Array


class Arrivals(NamedTuple):
    """Chance that enters a layer, a row for each turn and state."""

    turns: Array
    states: Array
    chances: Array


class Exits(NamedTuple):
    """Room for the chance that leaves a layer."""

    rows: Array  # each is a turn, a state in the next layer, and the payment made
    chances: Array  # [row]


class Play(NamedTuple):
    """What a racer does on their turn in one layer."""

    choices: Array  # [failed a try this turn, hand]
    paid: Array  # [payment, hand]: the hand in the next layer
    fail: float  # the chance that the first payment fails, if it is a try out of the desert; else 0
    trades: Array  # a `TradeTable`'s results, in one row
    starts: Array  # as in a `TradeTable`


class Dice(NamedTuple):
    """What happens between turns in one layer."""

    rolls: RollTable
    keeps: Array  # from `Policy.keeps`


@kernel_part
def _add(spread: Spread, at: int, chance: float) -> None:
    if spread.chances[at] == 0:
        spread.listed[spread.size[0]] = at
        spread.size[0] += 1
    spread.chances[at] += chance


@kernel_part
def _lift(spread: Spread) -> int:
    """Empty the spread into `lifted` and `lifted_chances`, and return how many those then hold."""
    count: int = spread.size[0]
    for i in range(count):
        at = spread.listed[i]
        spread.lifted[i] = at
        spread.lifted_chances[i] = spread.chances[at]
        spread.chances[at] = 0.0
    spread.size[0] = 0
    return count


@kernel_part
def _roll_hand(spread: Spread, dice: Dice, hand: int, chance: float, rolls_left: int) -> None:
    """Share one hand's chance among the hands that a roll makes of it."""
    gained, chances, stay, first_over = dice.rolls
    hands = len(stay)
    if hand >= first_over:
        kept = KEPT_BITS - (dice.keeps[hand, rolls_left] & KEPT_BITS)
        if kept < hands:
            _add(spread, kept, chance * SEVEN)
    if stay[hand] > 0:
        _add(spread, hand, chance * stay[hand])
    for payout in range(len(chances)):
        if gained[hand, payout] < hands:
            _add(spread, gained[hand, payout], chance * chances[payout])


@kernel
def roll(spread: Spread, dice: Dice, rolls: int) -> None:
    """Move a spread over hands on by some rolls.

    A tiny chance joins a later hand's, so the total stays 1 and the list stays short.
    """
    for rolls_left in range(rolls - 1, -1, -1):
        pooled = 0.0
        for i in range(_lift(spread)):
            chance = spread.lifted_chances[i]
            if chance < _POOLED_BELOW:
                pooled += chance
                if pooled < _POOLED_BELOW:
                    continue
                chance = pooled
                pooled = 0.0
            _roll_hand(spread, dice, spread.lifted[i], chance, rolls_left)


@kernel_part
def _write_exit(exits: Exits, row: int, turn: int, state: int, payment: int, chance: float) -> None:
    exits.rows[row, 0] = turn
    exits.rows[row, 1] = state
    exits.rows[row, 2] = payment
    exits.chances[row] = chance


@kernel_part
def _play_turn(spread: Spread, play: Play, turn: int, exits: Exits, written: int) -> int:
    """Play one turn from a spread over states, which leaves one over the hands that end it in this layer.

    What pays goes to `exits`, after the rows `written`. Returns the new number of rows.
    """
    for i in range(_lift(spread)):
        hand = spread.lifted[i] >> 1
        tried = spread.lifted[i] & 1
        chance = spread.lifted_chances[i]
        while True:
            choice = play.choices[tried, hand]
            if choice == STUCK:
                break
            if choice == END_TURN:
                _add(spread, hand, chance)
                break
            if choice >= FIRST_TRADE:
                hand = play.trades[play.starts[hand] + choice - FIRST_TRADE]
            elif choice == 0 and play.fail:
                _write_exit(exits, written, turn, 2 * play.paid[choice, hand], choice, chance * (1 - play.fail))
                written += 1
                chance *= play.fail
                tried = 1
            else:
                _write_exit(exits, written, turn, 2 * play.paid[choice, hand] + tried, choice, chance)
                written += 1
                break
    return written


@kernel
def follow(arrivals: Arrivals, play: Play, dice: Dice, players: int, spread: Spread, exits: Exits) -> tuple[int, int]:
    """Follow arrivals, sorted by turn, until they leave the layer or `exits` is nearly full.

    `spread` is empty before and after. Returns the rows of `exits` written and the arrivals used.
    """
    used = written = 0
    turn = arrivals.turns[0]
    for _ in range(_TURNS_PER_CALL):
        if spread.size[0] == 0:
            if used == len(arrivals.turns):
                break
            turn = arrivals.turns[used]
        if written + EXITS_PER_HAND * len(dice.rolls.stay) > len(exits.rows):
            break
        for i in range(_lift(spread)):  # hands become states
            _add(spread, 2 * spread.lifted[i], spread.lifted_chances[i])
        while used < len(arrivals.turns) and arrivals.turns[used] == turn:
            _add(spread, arrivals.states[used], arrivals.chances[used])
            used += 1
        written = _play_turn(spread, play, turn, exits, written)
        roll(spread, dice, players)
        turn += 1
    for i in range(_lift(spread)):
        _write_exit(exits, written, turn, 2 * spread.lifted[i], STILL_HERE, spread.lifted_chances[i])
        written += 1
    return written, used
