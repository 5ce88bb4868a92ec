"""The least expected number of turns, for every hand in every layer.

With V(h) the turns still to come while one holds h on one's turn, and R the effect of one roll (a payout, or the
best discard after a 7):

    V(h) = min(V after a payment, V after a trade, 1 + R^players V (h))

Layers are solved from the finish backwards, each by Gauss-Seidel value iteration from the largest hand down. Every
turn costs 1, so values that a sweep moves by d on the hands that occur have a relative error of about d; a layer
stops when that is within its share of the tolerance. Hands are limited to a set (hands.py) that grows by levels
until the mean moves by less than the rest of the tolerance.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.island.arithmetic import add_up
from catan_lab.island.resources import Counts
from catan_lab.progress import watched
from catan_lab.solver import kernels
from catan_lab.solver.hands import Hands
from catan_lab.solver.kernels import NEVER, Array
from catan_lab.solver.layers import FINISH, Key, Layer, Payment, Question

MAX_STATES = 4_000_000_000  # layers times hands
MAX_BYTES = 2_000_000_000
MAX_TURNS = 1e8
TOLERANCE = 0.01  # own turns
SETTLING = 0.1  # the share of the tolerance for stopping the sweeps early
_LONG = 500  # beyond this many turns, the tolerance grows in proportion
COARSE = -0.5  # a level whose means are a few parts in a thousand too high
_LAST_LEVEL = 20
_MAX_SWEEPS = 20_000
_ROUNDING = 1e-13


class TooSlowError(LimitError):
    """A layer's values run off, for this set of hands at least."""


class Solved(NamedTuple):
    """One layer's values. The next layer writes over `values` and `ending`."""

    key: Key
    layer: Layer
    values: Array  # [hand, rolls before one's turn]
    ending: Array  # [hand]
    known: dict[Key, Array]  # [failed a try this turn, hand], for this layer and those that it pays into


class Solver:
    """A question's layers over one set of hands."""

    def __init__(self, question: Question, layers: dict[Key, Layer], hand: Counts, level: float, tolerance: float):
        self.question, self.layers, self.level, self.tolerance = question, layers, level, tolerance
        self.hand = hand
        self._sets = {key: Hands(question, hand, level, key) for key in {layer.stashed for layer in layers.values()}}
        self._paid: dict[Hashable, Array] = {}
        racer = question.racer
        income = add_up(racer.income.values()) * racer.players
        self.rough = max(1.0, 1.5 * question.cards / income if income else 1.0)
        self._uses = Counter(payment.to for layer in layers.values() for payment in layer.payments)
        self._likes = Counter(layer.like for layer in layers.values() if layer.like)
        self.check_memory(0)

    def hands(self, key: Key) -> Hands:
        return self._sets[self.layers[key].stashed]

    def paid(self, key: Key, payment: Payment) -> Array:
        """Each hand of a layer after a payment, by its number in the next layer. At the finish there is one hand."""
        hands, later = self.hands(key), None if payment.to is FINISH else self.hands(payment.to)
        if (hands, later, payment.cost) not in self._paid:
            numbers = hands.within(later) if later else (np.arange(hands.count + 1) == hands.count).astype(np.uint32)
            self._paid[hands, later, payment.cost] = numbers.take(hands.paid(payment.cost))
        return self._paid[hands, later, payment.cost]

    def check_memory(self, kept: int) -> None:
        """Refuse what would not fit, with `kept` more bytes for each hand of each layer."""
        uses, alive, widest, states = self._uses.copy(), 0, 0, 0
        for key, layer in self.layers.items():
            states += self.hands(key).count
            alive += self.hands(key).count
            widest = max(widest, alive)
            for payment in layer.payments:
                uses[payment.to] -= 1
                if not uses[payment.to] and payment.to is not FINISH:
                    alive -= self.hands(payment.to).count
        per_hand = 300 + 100 * len(set(self.question.economies.values())) + 16 * len(self._likes)
        size = per_hand * sum(hands.count for hands in self._sets.values()) + 16 * widest + kept * states
        if size > MAX_BYTES or states > MAX_STATES:
            raise LimitError(
                f"this question has {states:,} states of bill, builds and hand, and needs about {size / 1e9:.1f} GB; "
                f"the limits are {MAX_STATES:,} and {MAX_BYTES / 1e9:g} GB; "
                "ask about a shorter route, fewer builds or a smaller hand, or give a looser tolerance"
            )

    def settling_error(self, mean: float) -> float:
        """What stopping the sweeps may cost. Slow layers stop later, which adds up like a harmonic series."""
        return SETTLING * self.tolerance * (1 + math.log(max(1, mean / self.rough))) + _ROUNDING * mean**2

    def means(self, starts: Sequence[Key], seat: int) -> list[float]:
        found = {FINISH: 1.0}
        wanted = set(starts)
        for solved in self.backwards():
            if solved.key in wanted:
                last = seat == self.question.racer.players
                hand = self.hands(solved.key).number(self.hand)
                mean = float(solved.ending[hand] if last else 1 + solved.values[hand, seat])
                found[solved.key] = mean if mean < 1e3 * MAX_TURNS else math.inf
        return [found[start] for start in starts]

    def backwards(self) -> Iterator[Solved]:
        works = {hands: _Work(self, hands) for hands in self._sets.values()}
        known = {FINISH: np.array([[0, NEVER]])}
        uses, likes = self._uses.copy(), self._likes.copy()
        twins: dict[Hashable, tuple[Array, float]] = {}
        for key, layer in watched(list(self.layers.items()), "solving"):
            # Start from a twin of this layer, or else from the last one, shifted to this one's height.
            onward = layer.payments[layer.advancing - 1]
            work = works[self.hands(key)]
            base = float(known[onward.to][0, 0]) + 1 / onward.chance
            twin = layer.like in twins
            if twin:
                work.values[:], work.base = twins.pop(layer.like)
            known[key] = work.settle(key, known, base, twin)
            likes[layer.like] -= 1
            if likes[layer.like] > 0:
                twins[layer.like] = work.values.astype(np.float32), base
            yield Solved(key, layer, work.values, work.ending, known)
            for payment in layer.payments:
                uses[payment.to] -= 1
                if not uses[payment.to]:
                    del known[payment.to]


class _Work:
    """The arrays that the layers with one set of hands take turns in."""

    def __init__(self, solver: Solver, hands: Hands) -> None:
        self.solver, self.hands, self.base = solver, hands, 0.0
        self.values, self.halved = aligned(hands.count + 1), aligned(hands.count + 1)
        self.ending = np.zeros(hands.count)

    def settle(self, key: Key, known: dict[Key, Array], base: float, twin: bool) -> Array:
        """One layer's values on one's own turn: a row, and in the desert another for after a failed try."""
        solver, hands, values, halved, ending = self.solver, self.hands, self.values, self.halved, self.ending
        layer = solver.layers[key]
        moves, first = hands.moves(layer.economy), layer.payments[0]
        fail = 1 - first.chance
        result, paying, acting = (np.full((2 if fail else 1, hands.count + 1), NEVER) for _ in range(3))
        for tried, best in enumerate(paying):
            for payment in layer.payments[1:] if fail else layer.payments:
                kernels.pay(best, solver.paid(key, payment), known[payment.to][tried])
            kernels.trade(best, best, moves.traders, moves.trades)
        escaping = paying[0]
        if fail:
            escaping = first.chance * known[first.to][0].take(solver.paid(key, first))
            escaping[hands.paid(first.cost) == hands.count] = NEVER
        shift, self.base = base - self.base, base
        if not layer.economy.production or max(base, base - shift, values[0, 0]) > MAX_TURNS:
            values[:], shift = 0, 0.0
        # A twin's values are a better start than paying at once, so `acting`, still all NEVER, stands in.
        kernels.guess(values, shift, acting[0] if twin else paying[0], result[0])
        result[1:] = result[0]

        pace = _Pace(slowest=fail)
        for _ in range(_MAX_SWEEPS):
            old = (values.copy(), result.copy()) if pace.steady else None
            kernels.discard(values, halved, hands.parts, hands.cuts)
            acting[:] = paying
            for tried in range(len(acting)):
                kernels.trade(acting[tried], result[tried], moves.traders, moves.trades)
            change = kernels.sweep(
                values, halved, ending, acting, result, moves.gained, moves.chances, moves.stay,
                hands.first_over, solver.question.racer.players, fail, escaping, hands.weights,
            )  # fmt: skip
            pace, height = pace.then(change), float(values[0, 0])
            enough = SETTLING * solver.tolerance / max(solver.rough, height) + _ROUNDING * min(height, MAX_TURNS)
            if pace.residual <= enough or not change:
                return result
            if layer.economy.production and height > MAX_TURNS:
                break
            if old and layer.economy.production:
                # The changes shrink by a steady factor, so leap to their sum; but at most to twice the height.
                room = max(2.0, height - base) * (1 if height > old[0][0, 0] else 0.7)
                leap = min(pace.rate / max(1 - pace.rate, 1e-12), room / change)
                values += leap * (values - old[0])
                result += leap * (result - old[1])
                pace = _Pace(slowest=pace.rate)
        raise TooSlowError(
            f"one payment would take this racer more than the limit of {MAX_TURNS:,.0f} turns, because sevens keep "
            "halving the hand; ask about fewer cards, a larger income or a higher hand_limit"
        )


class _Pace(NamedTuple):
    """How the sweeps are converging."""

    change: float = math.inf
    rate: float = 0.0  # this change over the last; 0 until there are two
    steady: bool = False
    slowest: float = 0.0  # a rate known from before a leap, or from the desert's odds

    def then(self, change: float) -> "_Pace":
        rate = change / self.change
        steady = 0.3 < rate < 1.01 and abs(rate - self.rate) < 0.1 * max(abs(1 - rate), 1e-7)
        return _Pace(change, rate, steady, self.slowest)

    @property
    def residual(self) -> float:
        """About what the sweeps to come would change, within ten times the last one."""
        rate = min(0.9, max(0.05, self.rate or 0.5, self.slowest))
        return self.change * rate / (1 - rate)


class Answer(NamedTuple):
    mean: float
    tolerance: float
    solver: Solver


def solve(question: Question, start: Key, hand: Counts, seat: int, tolerance: float) -> Answer:
    """The mean from one layer and hand, over ever larger sets of hands until it stands still."""
    layers = question.unfold([start])
    earning = start is not FINISH and bool(layers[start].economy.production)
    answer, found = None, []
    for level in range(_LAST_LEVEL + 1):
        try:
            solver = Solver(question, layers, hand, level, tolerance)
            (mean,) = solver.means([start], seat)
        except TooSlowError:
            if level >= 3:
                raise
            continue
        except LimitError:
            if answer and math.isfinite(answer.tolerance):
                return answer  # looser than was asked, and it says so
            raise
        if math.isinf(mean):
            if earning:
                continue  # anyone with an income gets there, so the set was too small
            return Answer(mean, 0.0, solver)
        found.append(mean)
        error = solver.settling_error(mean) + still_to_fall(found, question.pace)
        answer = Answer(mean, error, solver)
        if error <= tolerance * max(1, mean / _LONG):
            break
    if answer is None:
        raise LimitError("no set of hands within the limits can make these payments; ask about fewer cards")
    return answer


def still_to_fall(means: Sequence[float], pace: float) -> float:
    """What all later levels may yet take off the last of these means, if each change is a fraction of the one before.

    The fraction is taken as twice the last one seen, but at least `pace` squared; at first it is `pace`.
    """
    if len(means) < 2:
        return math.inf
    change = abs(means[-2] - means[-1])
    if len(means) > 2:
        pace = min(0.8, max(pace**2, 2 * change / max(abs(means[-3] - means[-2]), 1e-12)))
    return change * pace / (1 - pace)


def read_tolerance(tolerance: object) -> float:
    if not isinstance(tolerance, Real) or not 1e-6 <= float(tolerance) <= 1:
        raise ReadError(f"tolerance must be a number of turns from 0.000001 to 1, not {quote(tolerance)}")
    return float(tolerance)


def aligned(rows: int) -> Array:
    """Zeros of shape (rows, 4), with no row split between cache lines."""
    raw = np.zeros(4 * rows + 4)
    skip = -raw.ctypes.data // 8 % 4
    return raw[skip : skip + 4 * rows].reshape(rows, 4)
