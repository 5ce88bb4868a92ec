"""One batch's values, by sweeps of value iteration. docs/solver.md gives the equation, and the rule for stopping."""

import math
from typing import NamedTuple

import numpy as np

from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import ROLLS, WIDE, Array
from catan_lab.forecast.kernels import values as kernels
from catan_lab.forecast.kernels.simd import aligned_zeros
from catan_lab.forecast.solver.hands import Hands, Moves
from catan_lab.forecast.solver.layers import Batch, Stashed

MAX_TURNS = 1e8
ROUNDING = 1e-13  # the relative change that float64 alone can cause in a sweep
_MAX_SWEEPS = 20_000

# A wide batch is in float32. One that passes these limits is solved again in float64, a layer at a time.
_MAX_WIDE_TURNS = 300
_MAX_WIDE_SWEEPS = 40
FINEST_WIDE_CHANGE = 3e-6  # turns; float32 cannot be trusted to show a smaller change

# How the sweeps' changes are read and extrapolated. A rate is a change over the one before.
# Bolder values save sweeps, but risk stopping too soon or leaping too far; `benchmarks/tolerance.py` shows the error.
_STEADY_RATES = (0.3, 1.01)  # quicker rates need no leap, and slower ones do not converge
_STEADY_DRIFT = 0.1  # how far a steady rate may move, as a share of its distance from 1
_LEAST_RATE, _ASSUMED_RATE, _MOST_RATE = 0.05, 0.5, 0.9  # for judging what is left to change
_LEAST_LEAP_ROOM = 2.0  # turns
_DOWNWARD_ROOM = 0.7  # the share of the room that a leap downwards may use

GUESSES_BYTES = 20_000_000  # the most that one pass keeps for the next


class TooSlowError(LimitError):
    """A layer's values run off, for this set of hands at least."""


class StoppingRule(NamedTuple):
    """When a batch's values stand still enough."""

    allowed_error: float  # what stopping early may cost, in turns, over a whole race of about `rough_turns`
    rough_turns: float
    weight_of_largest: float  # what the largest change of any hand counts for, beside the mean change

    def enough(self, turns: float) -> float:
        """The change that is small enough in a layer that has so many turns to go."""
        return self.allowed_error / max(self.rough_turns, turns)


class Sweeper:
    """Solves batches over one set of hands, with 1 or `WIDE` lanes. Each starts from the values of the one before.

    After `solve`, a hand's value in a layer is that in `values` plus the lane's entry in `bases`.
    """

    def __init__(self, hands: Hands, lanes: int, players: int, rule: StoppingRule) -> None:
        self._hands = hands
        self._players = players
        self._rule = rule
        self._most_turns = _MAX_WIDE_TURNS if lanes == WIDE else MAX_TURNS
        self._most_sweeps = _MAX_WIDE_SWEEPS if lanes == WIDE else _MAX_SWEEPS
        rows = hands.count + 1
        waiting, halved = aligned_zeros(2, rows, ROLLS, lanes)
        self._paying, self._paying_failed, *by_hand = aligned_zeros(8, rows, lanes)
        self.values = kernels.BatchValues(waiting, halved, *by_hand)
        self.bases = np.zeros(lanes)

    def solve(self, batch: Batch, bases: Array, table: kernels.PaymentTable, store: Array, guess: Array | None) -> None:
        """Find a batch's values, and put those of one's own turn into the store.

        `bases` are about the layers' values with an empty hand. A `guess` at `values.waiting` is a better start than
        the last batch's values.
        """
        values, fail, earning = self.values, batch.kind.fail, bool(batch.kind.economy.production)
        moves = self._hands.moves(batch.kind.economy)
        self.bases[:] = bases[-1]
        self.bases[: len(bases)] = bases
        if not earning or values.waiting[0, 0, 0] > self._most_turns:
            values.waiting[:] = 0  # values that have run off would mislead

        def pay(best: Array, which: tuple[int, int, int]) -> None:
            kernels.pay(best, batch.numbers, self.bases, table, store, which)

        pay(self._paying, kernels.ALL_BUT_THE_TRY if fail else kernels.ALL_PAYMENTS)
        kernels.trade(self._paying, self._paying, moves.trades.traders, moves.trades.results)
        if guess is not None and earning:
            values.waiting[:] = guess
            values.own_turn[:] = guess[:, 0]
        else:
            kernels.first_guess(values.waiting, self._paying, values.own_turn)
        if fail:
            pay(self._paying_failed, kernels.AFTER_A_FAILED_TRY)
            kernels.trade(self._paying_failed, self._paying_failed, moves.trades.traders, moves.trades.results)
            pay(values.escaping, kernels.THE_TRY)
            values.own_turn_failed[:] = values.own_turn

        self._converge(moves, fail, earning)
        kernels.put_away(values.own_turn, batch.numbers, self.bases, table.place[0], store)
        if fail:
            kernels.put_away(values.own_turn_failed, batch.numbers, self.bases, table.place[1], store)

    def _sweep(self, moves: Moves, fail: float) -> tuple[float, float]:
        """Update every hand once. Returns the mean change and the largest."""
        values, hands = self.values, self._hands
        kernels.discard(values.waiting, values.halved, hands.smaller, hands.cuts)
        values.acting[:] = self._paying
        kernels.trade(values.acting, values.own_turn, moves.trades.traders, moves.trades.results)
        if fail:
            values.acting_failed[:] = self._paying_failed
            kernels.trade(values.acting_failed, values.own_turn_failed, moves.trades.traders, moves.trades.results)
        return kernels.sweep(values, moves.rolls, self._players, fail, hands.weights)

    def _converge(self, moves: Moves, fail: float, earning: bool) -> None:
        """Sweep until the values stand still."""
        values = self.values
        moving = [values.waiting, values.own_turn] + ([values.own_turn_failed] if fail else [])
        base = max(self.bases.tolist())
        progress = _Convergence(slowest=fail)
        for _ in range(self._most_sweeps):
            before = [array.copy() for array in moving] if progress.steady and earning else None
            mean_change, largest_change = self._sweep(moves, fail)
            progress = progress.after(mean_change)
            turns = base + max(values.waiting[0, 0].tolist())  # with an empty hand
            doubt = max(progress.still_to_change, self._rule.weight_of_largest * largest_change)
            if doubt <= self._rule.enough(turns) + ROUNDING * min(turns, MAX_TURNS):
                return
            if earning and turns > self._most_turns:
                break
            if before:
                _leap(moving, before, progress)
                progress = _Convergence(slowest=progress.rate)
        values.waiting[:] = 0
        raise TooSlowError(
            f"one payment would take this racer more than the limit of {MAX_TURNS:,.0f} turns, because sevens keep "
            "halving the hand; ask about fewer cards, a larger income or a higher hand_limit"
        )


class _Convergence(NamedTuple):
    """How the sweeps are converging."""

    change: float = math.inf  # in the last sweep
    rate: float = 0.0  # that change over the one before; 0 until there are two
    steady: bool = False  # whether the last two rates agree
    slowest: float = 0.0  # a rate known from before a leap, or from the desert's odds

    def after(self, change: float) -> "_Convergence":
        rate = change / self.change if self.change else 0.0
        low, high = _STEADY_RATES
        steady = low < rate < high and abs(rate - self.rate) < _STEADY_DRIFT * max(abs(1 - rate), 1e-7)
        return _Convergence(change, rate, steady, self.slowest)

    @property
    def still_to_change(self) -> float:
        """About what the sweeps to come would change, within ten times the last one."""
        rate = min(_MOST_RATE, max(_LEAST_RATE, self.rate or _ASSUMED_RATE, self.slowest))
        return self.change * rate / (1 - rate)


def _leap(moving: list[Array], before: list[Array], progress: _Convergence) -> None:
    """The changes shrink by a steady factor, so leap to their sum; but at most double the turns spent in the layer."""
    turns, turns_before = float(moving[0][0, 0].max()), float(before[0][0, 0].max())
    room = max(_LEAST_LEAP_ROOM, turns)
    if turns <= turns_before:
        room *= _DOWNWARD_ROOM
    leap = min(progress.rate / max(1 - progress.rate, 1e-12), room / max(progress.change, ROUNDING))
    for now, old in zip(moving, before, strict=True):
        now += leap * (now - old)


class Guesses:
    """Values that one pass over the layers leaves for the next, which then needs about half the sweeps.

    They also serve larger sets of hands. Only layers that are solved alone keep theirs: a wide batch is so like the one
    before that it gains nothing.
    """

    def __init__(self, sets: dict[Stashed, Hands]) -> None:
        self._sets = sets
        self._waiting: dict[int, Array] = {}  # by layer
        self._bytes = 0
        self._rows: dict[Hands, Array] = {}

    def keep(self, batch: Batch, waiting: Array) -> None:
        has_run_off = waiting[0, 0, 0] >= MAX_TURNS
        if waiting.shape[-1] == 1 and not has_run_off and self._bytes + waiting.nbytes <= GUESSES_BYTES:
            self._waiting[batch.numbers[0]] = waiting.copy()
            self._bytes += waiting.nbytes

    def of(self, batch: Batch, hands: Hands) -> Array | None:
        """For a batch of one layer, by [hand, rolls, lane]. A hand that was not solved gets a smaller one's values."""
        waiting = self._waiting.get(batch.numbers[0])
        solved = self._sets[batch.kind.stashed]
        if waiting is None or hands is solved:
            return waiting
        if hands not in self._rows:
            self._rows[hands] = hands.numbers_in(solved)
        return waiting.take(self._rows[hands], axis=0)
