"""One layer's values, by sweeps of value iteration. iteration.py gives the equation that they solve."""

import math
from typing import NamedTuple

import numpy as np

from catan_lab.errors import LimitError
from catan_lab.solver.hands import Hands
from catan_lab.solver.kernels import values as kernels
from catan_lab.solver.kernels.simd import aligned_zeros
from catan_lab.solver.kernels.tables import UNREACHABLE, Array
from catan_lab.solver.kernels.values import LayerValues
from catan_lab.solver.layers import Layer

MAX_TURNS = 1e8
ROUNDING = 1e-13  # the relative change that floats alone can cause in a sweep
_MAX_SWEEPS = 20_000

# How the sweeps' changes are read and extrapolated. A rate is a change over the one before. All were set by trial.
_STEADY_RATES = (0.3, 1.01)  # quicker rates need no leap, and slower ones do not converge
_STEADY_DRIFT = 0.1  # how far a steady rate may move, as a share of its distance from 1
_LEAST_RATE, _ASSUMED_RATE, _MOST_RATE = 0.05, 0.5, 0.9  # for judging what is left to change
_LEAST_LEAP_ROOM = 2.0  # turns
_DOWNWARD_ROOM = 0.7  # the share of the room that a leap downwards may use


class TooSlowError(LimitError):
    """A layer's values run off, for this set of hands at least."""


class Onward(NamedTuple):
    """Where one of a layer's payments leads."""

    paid: Array  # [hand]: its number in the later layer, after paying
    values: Array  # the later layer's, by [failed a try this turn, hand]


class Sweeper:
    """Solves the layers that share one set of hands. Each starts from the values that the last one left behind."""

    def __init__(self, hands: Hands, players: int, allowed_error: float, rough_turns: float) -> None:
        """`allowed_error` is what stopping early may cost, in turns, over a whole race of about `rough_turns`."""
        self._hands = hands
        self._players = players
        self._allowed_error = allowed_error
        self._rough_turns = rough_turns
        self._halved = aligned_zeros(hands.count + 1)
        self.waiting = aligned_zeros(hands.count + 1)  # as in `LayerValues`
        self.ending = np.zeros(hands.count)
        self.base = 0.0  # the turns that were left after the last layer's payment, with an empty hand

    def solve(self, layer: Layer, onward: list[Onward], base: float, from_twin: bool) -> Array:
        """A layer's values on one's own turn, by [failed a try this turn, hand]. Only the desert has a second row.

        `from_twin` says that `waiting` holds the values of a layer that differs from this one by about a constant.
        """
        fail = 1 - layer.payments[0].chance
        paying = self._paying(layer, onward, fail)
        values = LayerValues(
            waiting=self.waiting,
            halved=self._halved,
            ending=self.ending,
            acting=np.full(paying.shape, UNREACHABLE),
            own_turn=np.full(paying.shape, UNREACHABLE),
            escaping=self._escaping(layer, onward[0]) if fail else paying[0],  # read only in the desert
            fail=fail,
        )
        shift = self._move_base(layer, base)
        # A twin's values are a better start than paying at once, so `acting`, still all UNREACHABLE, stands in.
        kernels.first_guess(self.waiting, shift, values.acting[0] if from_twin else paying[0], values.own_turn[0])
        values.own_turn[1:] = values.own_turn[0]
        self._converge(layer, values, paying)
        return values.own_turn

    def _paying(self, layer: Layer, onward: list[Onward], fail: float) -> Array:
        """The value of the best payment that is sure to work, after any trades, by [failed a try this turn, hand]."""
        trades = self._hands.moves(layer.economy).trades
        paying = np.full((2 if fail else 1, self._hands.count + 1), UNREACHABLE)
        sure = onward[1:] if fail else onward
        for tried, best in enumerate(paying):
            for paid, later in sure:
                kernels.pay(best, paid, later[tried])
            kernels.trade(best, best, trades.traders, trades.results)
        return paying

    def _escaping(self, layer: Layer, beyond: Onward) -> Array:
        way_out = layer.payments[0]
        escaping: Array = way_out.chance * beyond.values[0].take(beyond.paid)
        escaping[self._hands.paid(way_out.cost) == self._hands.count] = UNREACHABLE
        return escaping

    def _move_base(self, layer: Layer, base: float) -> float:
        """How much higher than the last layer's this one's values lie. Values that would mislead are cleared."""
        shift = base - self.base
        self.base = base
        if not layer.economy.production or max(base, base - shift, self.waiting[0, 0]) > MAX_TURNS:
            self.waiting[:] = 0
            return 0.0
        return shift

    def _converge(self, layer: Layer, values: LayerValues, paying: Array) -> None:
        """Sweep until the values stand still."""
        hands, waiting = self._hands, self.waiting
        rolls, trades = hands.moves(layer.economy)
        earning = bool(layer.economy.production)
        rows = [(values.acting[tried], values.own_turn[tried]) for tried in range(len(paying))]
        progress = _Convergence(slowest=values.fail)
        for _ in range(_MAX_SWEEPS):
            before = (waiting.copy(), values.own_turn.copy()) if progress.steady else None

            kernels.discard(waiting, values.halved, hands.smaller, hands.cuts)
            values.acting[:] = paying
            for acting, own_turn in rows:
                kernels.trade(acting, own_turn, trades.traders, trades.results)
            change = kernels.sweep(values, rolls, self._players, hands.weights)

            progress = progress.after(change)
            turns = float(waiting[0, 0])  # with an empty hand
            enough = self._allowed_error / max(self._rough_turns, turns) + ROUNDING * min(turns, MAX_TURNS)
            if progress.still_to_change <= enough or not change:
                return
            if earning and turns > MAX_TURNS:
                break
            if earning and before:
                self._leap(values.own_turn, *before, progress)
                progress = _Convergence(slowest=progress.rate)
        raise TooSlowError(
            f"one payment would take this racer more than the limit of {MAX_TURNS:,.0f} turns, because sevens keep "
            "halving the hand; ask about fewer cards, a larger income or a higher hand_limit"
        )

    def _leap(self, own_turn: Array, old_waiting: Array, old_own_turn: Array, progress: "_Convergence") -> None:
        """The changes shrink by a steady factor, so leap to their sum; but at most double this layer's turns."""
        turns = float(self.waiting[0, 0])
        room = max(_LEAST_LEAP_ROOM, turns - self.base)
        if turns <= old_waiting[0, 0]:
            room *= _DOWNWARD_ROOM
        leap = min(progress.rate / max(1 - progress.rate, 1e-12), room / progress.change)
        self.waiting += leap * (self.waiting - old_waiting)
        own_turn += leap * (own_turn - old_own_turn)


class _Convergence(NamedTuple):
    """How the sweeps are converging."""

    change: float = math.inf  # in the last sweep
    rate: float = 0.0  # that change over the one before; 0 until there are two
    steady: bool = False  # whether the last two rates agree
    slowest: float = 0.0  # a rate known from before a leap, or from the desert's odds

    def after(self, change: float) -> "_Convergence":
        rate = change / self.change
        low, high = _STEADY_RATES
        steady = low < rate < high and abs(rate - self.rate) < _STEADY_DRIFT * max(abs(1 - rate), 1e-7)
        return _Convergence(change, rate, steady, self.slowest)

    @property
    def still_to_change(self) -> float:
        """About what the sweeps to come would change, within ten times the last one."""
        rate = self.rate if self.rate else _ASSUMED_RATE
        rate = min(_MOST_RATE, max(_LEAST_RATE, rate, self.slowest))
        return self.change * rate / (1 - rate)
