"""The layers in the order of solving, in batches, and one batch's values by sweeps of value iteration."""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from catan_lab.board.resources import Counts
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import values as kernels
from catan_lab.forecast.kernels import values as payments
from catan_lab.forecast.kernels.simd import ROLLS, WIDE, aligned_zeros
from catan_lab.forecast.kernels.tables import FIRST_TRADE, Array
from catan_lab.forecast.solver.hands import Hands, Moves
from catan_lab.forecast.solver.layers import FINISH, Economy, Layer, LayerKey, Question, check_layers

# ----------------------------------------------------------------------------
# The layers of a question in the order of solving, and in batches. Every level of hands uses the same schedule.

Stashed = tuple[int, ...]  # as in `Layer`; it tells which set of hands a layer follows


class Kind(NamedTuple):
    """What the layers of one batch have in common."""

    economy: Economy
    stashed: Stashed
    fail: float  # the chance that a turn's tries out of the desert fail; 0 elsewhere
    like: Hashable


class Batch(NamedTuple):
    """Layers of one kind, of which none pays into another. They can be solved side by side."""

    kind: Kind
    numbers: Array

    def singles(self) -> list["Batch"]:
        """A batch for each layer."""
        return [Batch(self.kind, self.numbers[lane : lane + 1]) for lane in range(len(self.numbers))]


class Link(NamedTuple):
    """A cost, and the sets of hands before and after it is paid. Many payments share one."""

    stashed: Stashed
    cost: Counts
    later_stashed: Stashed | None  # None at the finish


class Schedule:
    """The layers that can follow `starts`, numbered from the finish, which is 0. A payment leads to a lower number.

    Attributes
    ----------
    keys, layers : list
        By number. The finish has a key, and None for a layer.
    numbers : dict
        By key.
    batches : list of Batch
        In the order of solving.
    sets, set_numbers
        The different values of `Layer.stashed`, and each layer's place among them; the finish comes after the last.
    first, later : array
        As in `PaymentTable`.
    links, link_numbers
        The different links, and each payment's place among them.
    after_advance : array
        Where each layer's last payment that is not a build leads.
    """

    def __init__(self, question: Question, starts: Iterable[LayerKey]) -> None:
        self.question = question
        keys, layers, later = _unfold(question, starts)
        kinds: dict[Kind, int] = {}
        kind_numbers = np.array([-1] + [kinds.setdefault(_kind_of(layer), len(kinds)) for layer in layers])
        counts = np.array([0] + [len(layer.payments) for layer in layers])
        costs: dict[Counts, int] = {}
        cost_numbers = [costs.setdefault(paid.cost, len(costs)) for layer in layers for paid in layer.payments]

        depths = _depths(counts, later)
        order = np.lexsort((kind_numbers, depths))
        renumbered = order.argsort()
        payment_order = renumbered.repeat(counts).argsort(kind="stable")
        self.keys = [keys[found] for found in order.tolist()]
        self.numbers: dict[LayerKey, int] = {key: number for number, key in enumerate(self.keys)}
        self._layers: list[Layer] = [layers[found - 1] for found in order[1:].tolist()]
        self.first = np.append(0, counts[order].cumsum())
        self.later = renumbered[later[payment_order]]
        last_advances = self.first[1:-1] + np.array([layer.advancing - 1 for layer in self._layers], int)
        self.after_advance = np.append(0, self.later[last_advances])

        self._describe_kinds(list(kinds), kind_numbers[order])
        self._find_links(list(costs), np.array(cost_numbers, int)[payment_order])
        self.batches = _batches(list(kinds), kind_numbers[order], depths[order])

    def __len__(self) -> int:
        """The layers, without the finish."""
        return len(self._layers)

    def layer(self, key: LayerKey) -> Layer:
        return self._layers[self.numbers[key] - 1]

    def _describe_kinds(self, kinds: list[Kind], kind_numbers: Array) -> None:
        """The finish has the kind -1, so each table by kind ends in an entry for it."""
        self.sets = list(dict.fromkeys(kind.stashed for kind in kinds))
        self.set_numbers = np.array([*(self.sets.index(kind.stashed) for kind in kinds), len(self.sets)])[kind_numbers]
        self.in_desert = np.array([*(kind.fail > 0 for kind in kinds), False])[kind_numbers]

    def _find_links(self, costs: list[Counts], cost_numbers: Array) -> None:
        shape = (len(self.sets) + 1, len(costs) + 1, len(self.sets) + 1)
        sets_before = self.set_numbers.repeat(np.diff(self.first))
        codes = np.ravel_multi_index((sets_before, cost_numbers, self.set_numbers[self.later]), shape)
        different, self.link_numbers = np.unique(codes, return_inverse=True)
        sets_after = [*self.sets, None]
        self.links = [
            Link(self.sets[before], costs[cost], sets_after[after])
            for before, cost, after in zip(*np.unravel_index(different, shape), strict=True)
        ]


def _kind_of(layer: Layer) -> Kind:
    return Kind(layer.economy, layer.stashed, 1 - layer.payments[0].chance, layer.like)


def _unfold(question: Question, starts: Iterable[LayerKey]) -> tuple[list[LayerKey], list[Layer], Array]:
    """The keys as they are found, the finish first; the others' layers; and the key that each payment leads to."""
    keys = list(dict.fromkeys([FINISH, *starts]))
    found = {key: at for at, key in enumerate(keys)}
    layers: list[Layer] = []
    later = []
    while len(layers) + 1 < len(keys):
        layers.append(question.layer(keys[len(layers) + 1]))
        for payment in layers[-1].payments:
            at = found.setdefault(payment.to, len(keys))
            if at == len(keys):
                keys.append(payment.to)
            later.append(at)
        check_layers(len(keys))
    return keys, layers, np.array(later, int)


def _depths(payment_counts: Array, later: Array) -> Array:
    """The most payments that each layer can take to the finish."""
    depths = np.zeros(len(payment_counts), int)
    first_payments = payment_counts.cumsum()[:-1]
    while len(later):
        deeper = 1 + np.maximum.reduceat(depths[later], first_payments)
        if (deeper == depths[1:]).all():
            break
        depths[1:] = deeper
    return depths


def _batches(kinds: list[Kind], kind_numbers: Array, depths: Array) -> list[Batch]:
    numbers = np.arange(len(depths))
    changes = 1 + np.flatnonzero(np.diff(kind_numbers) | np.diff(depths))
    return [
        Batch(kinds[kind_numbers[run[0]]], run[at : at + WIDE])
        for run in np.split(numbers, changes)[1:]
        for at in range(0, len(run), WIDE)
    ]


# ----------------------------------------------------------------------------
# One batch's values, by sweeps of value iteration. docs/solver.md gives the equation, and the rule for stopping.

MAX_TURNS = 1e8
ROUNDING = 1e-13  # the relative change that float64 alone can cause in a sweep
_MAX_SWEEPS = 20_000

# A wide batch is in float32. One that passes these limits is solved again in float64, a layer at a time.
_MAX_WIDE_TURNS = 300
_MAX_WIDE_SWEEPS = 40
FINEST_WIDE_CHANGE = 3e-6  # turns; float32 cannot be trusted to show a smaller change

# How the sweeps' changes are read and extrapolated. A rate is a change over the one before. All were set by trial.
_STEADY_RATES = (0.3, 1.01)  # quicker rates need no leap, and slower ones do not converge
_STEADY_DRIFT = 0.1  # how far a steady rate may move, as a share of its distance from 1
_LEAST_RATE, _ASSUMED_RATE, _MOST_RATE = 0.05, 0.5, 0.9  # for judging what is left to change
_LEAST_LEAP_ROOM = 2.0  # turns
_DOWNWARD_ROOM = 0.7  # the share of the room that a leap downwards may use

# The last argument of the `pay` kernel.
ALL_PAYMENTS = (0, FIRST_TRADE, 0)
THE_TRY = (0, 0, 0)
ALL_BUT_THE_TRY = (1, FIRST_TRADE, 0)
AFTER_A_FAILED_TRY = (1, FIRST_TRADE, 1)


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

    def solve(
        self, batch: Batch, bases: Array, table: payments.PaymentTable, store: Array, guess: Array | None
    ) -> None:
        """Find a batch's values, and put those of one's own turn into the store.

        `bases` are about the layers' values with an empty hand. A `guess` at `values.waiting` is a better start than
        the last batch's values.
        """
        values, fail = self.values, batch.kind.fail
        moves = self._hands.moves(batch.kind.economy)
        self.bases[:] = bases[-1]
        self.bases[: len(bases)] = bases
        if not batch.kind.economy.production or values.waiting[0, 0, 0] > self._most_turns:
            values.waiting[:] = 0  # values that have run off would mislead

        def pay(best: Array, which: tuple[int, int, int]) -> None:
            payments.pay(best, batch.numbers, self.bases, table, store, which)

        pay(self._paying, ALL_BUT_THE_TRY if fail else ALL_PAYMENTS)
        kernels.trade(self._paying, self._paying, moves.trades.traders, moves.trades.results)
        if guess is not None and batch.kind.economy.production:
            values.waiting[:] = guess
            values.own_turn[:] = guess[:, 0]
        else:
            kernels.first_guess(values.waiting, self._paying, values.own_turn)
        if fail:
            pay(self._paying_failed, AFTER_A_FAILED_TRY)
            kernels.trade(self._paying_failed, self._paying_failed, moves.trades.traders, moves.trades.results)
            pay(values.escaping, THE_TRY)
            values.own_turn_failed[:] = values.own_turn

        self._converge(moves, fail, earning=bool(batch.kind.economy.production))
        payments.put_away(values.own_turn, batch.numbers, self.bases, table.place[0], store)
        if fail:
            payments.put_away(values.own_turn_failed, batch.numbers, self.bases, table.place[1], store)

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
        moving = (
            [values.waiting, values.own_turn, values.own_turn_failed] if fail else [values.waiting, values.own_turn]
        )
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
        rate = self.rate if self.rate else _ASSUMED_RATE
        rate = min(_MOST_RATE, max(_LEAST_RATE, rate, self.slowest))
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


# ----------------------------------------------------------------------------
# Values that one pass over the layers leaves for the next, which then needs about half the sweeps.
#
# Only layers that are solved alone keep theirs. A wide batch is so like the one before that it gains nothing.

GUESSES_BYTES = 20_000_000  # the most that one pass keeps


class Guesses:
    """Some layers' values over some sets of hands. They also serve larger sets."""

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
