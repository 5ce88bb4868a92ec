"""The kernel that solves one batch, by sweeps of value iteration. docs/solver.md gives the rule for stopping."""

import math
from typing import Any, NamedTuple

from catan_lab.forecast.kernels import MAX_TURNS, ROUNDING, UNREACHABLE, WIDE, Array, Moves, simd
from catan_lab.forecast.kernels import values as kernels
from catan_lab.forecast.kernels.compiling import kernel, kernel_part
from catan_lab.forecast.kernels.simd import load
from catan_lab.forecast.kernels.values import LAST_PAYMENT, BatchValues, PaymentTable

SETTLED, UNSETTLED, RUN_OFF = range(3)
SWEEPS_PER_CALL = 10  # compiled code cannot be interrupted, so it hands back now and then

_MAX_WIDE_TURNS = 300  # float32 is too coarse for more
_SURELY_REACHABLE = 1e-9 * UNREACHABLE  # a mean that has a share of UNREACHABLE in it is not quite equal to it

# How the sweeps' changes are read and extrapolated. A rate is a change over the one before.
# Bolder values save sweeps, but risk stopping too soon or leaping too far; `benchmarks/tolerance.py` shows the error.
_STEADY_RATES = (0.3, 1.01)  # quicker rates need no leap, and slower ones do not converge
_STEADY_DRIFT = 0.1  # how far a steady rate may move, as a share of its distance from 1
_LEAST_RATE, _ASSUMED_RATE, _MOST_RATE = 0.05, 0.5, 0.9  # for judging what is left to change
_LEAST_LEAP_ROOM = 2.0  # turns
_DOWNWARD_ROOM = 0.7  # the share of the room that a leap downwards may use


class StoppingRule(NamedTuple):
    """When a batch's values stand still enough."""

    allowed_error: float  # what stopping early may cost, in turns, over a whole race of about `rough_turns`
    rough_turns: float
    weight_of_largest: float  # what the largest change of any hand counts for, beside the mean change


class Task(NamedTuple):
    """A batch to solve."""

    numbers: Array  # of its layers
    fails: Array  # as in `Layer`
    players: int
    has_guess: bool  # whether `waiting` starts as a guess at these very layers, and not as the batch before left it


class Progress(NamedTuple):
    """How the sweeps are converging."""

    sweeps: int = 0
    change: float = math.inf  # in the last sweep
    rate: float = 0.0  # that change over the one before; 0 until there are two
    steady: bool = False  # whether the last two rates agree
    slowest: float = 0.0  # a rate known from before a leap


@kernel_part
def _least_fail(fails: Array) -> float:
    """That of the surest exit from the desert; 0 elsewhere."""
    least = fails[0] if len(fails) else 0.0
    for fail in fails:
        least = min(least, fail)
    return least


@kernel_part
def _start(values: BatchValues, task: Task, moves: Moves, table: PaymentTable, store: Array) -> None:
    """Find the bases and what paying is worth. Without a guess, suppose that whoever can pay does."""
    numbers, exits, waiting = task.numbers, len(task.fails), values.waiting
    for lane in range(len(values.bases)):
        base = store[table.after_advance[numbers[min(lane, len(numbers) - 1)]]] + 1 / (1 - _least_fail(task.fails))
        values.bases[lane] = base if base <= MAX_TURNS else 0.0
    kernels.pay(values.paying, values, numbers, table, store, (exits, LAST_PAYMENT, 0))
    kernels.trade(values.paying, values.paying, moves.trades)
    if exits:
        kernels.pay(values.paying_failed, values, numbers, table, store, (exits, LAST_PAYMENT, 1))
        kernels.trade(values.paying_failed, values.paying_failed, moves.trades)
    for way_out in range(exits):
        kernels.pay(values.escaping[way_out], values, numbers, table, store, (way_out, way_out, 0))

    pays_below = -UNREACHABLE if task.has_guess else _SURELY_REACHABLE
    for h in range(len(waiting) - 1):
        old = simd.split_rolls(load(waiting, h))[0]
        new = simd.where_less(load(values.paying, h), pays_below, load(values.paying, h), old)
        simd.store(values.own_turn, h, new)
        simd.store(waiting, h, load(waiting, h) + simd.join_rolls(new - old, new - old, new - old, new - old))
    if exits:
        _copy(values.own_turn_failed, values.own_turn)


@kernel_part
def _copy(copy: Array, original: Array) -> None:
    for h in range(len(copy)):
        simd.store(copy, h, load(original, h))


@kernel_part
def _leap(values: BatchValues, progress: Progress, in_desert: bool) -> None:
    """The changes shrink by a steady factor, so leap to their sum; but at most double the turns spent in the layer."""
    waiting, failed = values.waiting, values.own_turn_failed
    turns = simd.largest_in(simd.split_rolls(load(waiting, 0))[0])
    room = max(_LEAST_LEAP_ROOM, turns)
    if turns <= simd.largest_in(simd.split_rolls(load(values.waiting_before, 0))[0]):
        room *= _DOWNWARD_ROOM
    leap = min(progress.rate / max(1 - progress.rate, 1e-12), room / max(progress.change, ROUNDING))
    for h in range(len(waiting) - 1):
        simd.store(waiting, h, load(waiting, h) + leap * (load(waiting, h) - load(values.waiting_before, h)))
        simd.store(values.own_turn, h, simd.split_rolls(load(waiting, h))[0])
        if in_desert:
            simd.store(failed, h, load(failed, h) + leap * (load(failed, h) - load(values.failed_before, h)))


@kernel_part
def _after_sweep(progress: Progress, change: float) -> Progress:
    rate = change / progress.change if progress.change else 0.0
    low, high = _STEADY_RATES
    steady = low < rate < high and abs(rate - progress.rate) < _STEADY_DRIFT * max(abs(1 - rate), 1e-7)
    return Progress(progress.sweeps + 1, change, rate, steady, progress.slowest)


@kernel
def solve(
    values: BatchValues,
    task: Task,
    moves: Moves,
    table: PaymentTable,
    store: Array,
    rule: StoppingRule,
    progress: Progress,
) -> tuple[int, tuple[Any, ...]]:
    """Sweep until the values stand still, and put those of one's own turn into the store.

    While the outcome is UNSETTLED, call again with the progress returned. That is a plain tuple: Numba would run
    Python code to make a named one, and crashes if Ctrl-C interrupts it.
    """
    in_desert, fail, earning = len(task.fails) > 0, _least_fail(task.fails), len(moves.rolls.chances) > 0
    most_turns = _MAX_WIDE_TURNS if len(values.bases) == WIDE else MAX_TURNS
    if progress.sweeps == 0:
        _start(values, task, moves, table, store)
    base = values.bases[0]
    for lane in range(len(values.bases)):
        base = max(base, values.bases[lane])

    for _ in range(SWEEPS_PER_CALL):
        will_leap = progress.steady and earning
        if will_leap:
            _copy(values.waiting_before, values.waiting)
            _copy(values.failed_before, values.own_turn_failed)
        kernels.discard(values.waiting, values.halved, moves.smaller, moves.cuts)
        _copy(values.acting, values.paying)
        kernels.trade(values.acting, values.own_turn, moves.trades)
        if in_desert:
            _copy(values.acting_failed, values.paying_failed)
            kernels.trade(values.acting_failed, values.own_turn_failed, moves.trades)
        mean_change, largest_change = kernels.sweep(values, moves.rolls, task.players, task.fails, moves.weights)

        progress = _after_sweep(progress, mean_change)
        rate = min(_MOST_RATE, max(_LEAST_RATE, progress.rate or _ASSUMED_RATE, progress.slowest, fail))
        doubt = max(mean_change * rate / (1 - rate), rule.weight_of_largest * largest_change)
        turns = base + simd.largest_in(load(values.own_turn, 0))  # with an empty hand
        if doubt <= rule.allowed_error / max(rule.rough_turns, turns) + ROUNDING * min(turns, MAX_TURNS):
            kernels.put_away(values.own_turn, task.numbers, values.bases, table.place[0], store)
            if in_desert:
                kernels.put_away(values.own_turn_failed, task.numbers, values.bases, table.place[1], store)
            return SETTLED, progress[:]
        if earning and turns > most_turns:
            return RUN_OFF, progress[:]
        if will_leap:
            _leap(values, progress, in_desert)
            progress = Progress(progress.sweeps, math.inf, 0.0, False, progress.rate)
    return UNSETTLED, progress[:]
