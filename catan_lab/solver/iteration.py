"""The least expected number of turns, for every hand in every layer.

With V(h) the turns still to come while one holds h on one's turn, and R the effect of one roll (a payout, or the
best discard after a 7):

    V(h) = min(V after a payment, V after a trade, 1 + R^players V (h))

Layers are solved from the finish backwards, each by Gauss-Seidel value iteration from the largest hand down
(sweeps.py). Every turn costs 1, so values that a sweep moves by d on the hands that occur have a relative error of
about d; a layer stops when that is within its share of the tolerance. Hands are limited to a set (hands.py) that grows
by levels until the mean moves by less than the rest of the tolerance.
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
from catan_lab.solver import sweeps
from catan_lab.solver.hands import Hands
from catan_lab.solver.kernels.tables import UNREACHABLE, Array
from catan_lab.solver.layers import FINISH, Key, Layer, Payment, Question

MAX_STATES = 4_000_000_000  # layers times hands
MAX_BYTES = 2_000_000_000
MAX_TURNS = sweeps.MAX_TURNS
TOLERANCE = 0.01  # own turns
TooSlowError = sweeps.TooSlowError

# These were set by trial.
SWEEPS_SHARE = 0.1  # the share of the tolerance for stopping the sweeps early
COARSE = -0.5  # a level whose means are a few parts in a thousand too high
_LONG_RACE = 500  # beyond this many turns, the tolerance grows in proportion
_LAST_LEVEL = 20
_TRUSTED_LEVEL = 3  # below it, values that run off are blamed on too few hands
_ROUGH_FACTOR = 1.5  # a race takes about this many times its cards over the income
_SLOWEST_FALL = 0.8  # the most that one level's change is taken to be of the last one's

# Rough sizes of the tables, in bytes for each hand.
_SET_BYTES = 300  # the set's own links, and the sweeps' arrays
_ECONOMY_BYTES = 100  # the rolls and trades of one economy
_TWIN_BYTES = 16  # four float32, kept for a twin layer
_LAYER_BYTES = 16  # two float64, for a layer that is still to be paid into

_ENDLESS = 1e3 * MAX_TURNS  # a mean above this has a share of UNREACHABLE in it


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
        self.question = question
        self.layers = layers
        self.hand = hand
        self.level = level
        self.tolerance = tolerance
        stashings = {layer.stashed for layer in layers.values()}
        self._sets = {stashed: Hands(question, hand, level, stashed) for stashed in stashings}
        self._paid: dict[Hashable, Array] = {}
        income = add_up(question.racer.income.values()) * question.racer.players
        self.rough_turns = max(1.0, _ROUGH_FACTOR * question.cards / income) if income else 1.0
        self._payments_into = Counter(payment.to for layer in layers.values() for payment in layer.payments)
        self._twin_counts = Counter(layer.like for layer in layers.values() if layer.like)
        self.check_memory(0)

    def hands(self, key: Key) -> Hands:
        """The set of hands that a layer follows."""
        return self._sets[self.layers[key].stashed]

    def paid(self, key: Key, payment: Payment) -> Array:
        """Each hand of a layer after a payment, by its number in the next layer. At the finish there is one hand."""
        hands = self.hands(key)
        later = None if payment.to is FINISH else self.hands(payment.to)
        if (hands, later, payment.cost) not in self._paid:
            if later is None:
                numbers = np.zeros(hands.count + 1, np.uint32)
                numbers[-1] = 1  # "no such hand"
            else:
                numbers = hands.numbers_in(later)
            self._paid[hands, later, payment.cost] = numbers.take(hands.paid(payment.cost))
        return self._paid[hands, later, payment.cost]

    def check_memory(self, kept: int) -> None:
        """Refuse what would not fit, with `kept` more bytes for each hand of each layer."""
        payments_left = self._payments_into.copy()
        states = held = most_held = 0
        for key, layer in self.layers.items():
            states += self.hands(key).count
            held += self.hands(key).count
            most_held = max(most_held, held)
            for payment in layer.payments:
                payments_left[payment.to] -= 1
                if not payments_left[payment.to] and payment.to is not FINISH:
                    held -= self.hands(payment.to).count
        economies = len(set(self.question.economies.values()))
        per_hand = _SET_BYTES + _ECONOMY_BYTES * economies + _TWIN_BYTES * len(self._twin_counts)
        size = per_hand * sum(hands.count for hands in self._sets.values()) + _LAYER_BYTES * most_held + kept * states
        if size > MAX_BYTES or states > MAX_STATES:
            raise LimitError(
                f"this question has {states:,} states of bill, builds and hand, and needs about {size / 1e9:.1f} GB; "
                f"the limits are {MAX_STATES:,} and {MAX_BYTES / 1e9:g} GB; "
                "ask about a shorter route, fewer builds or a smaller hand, or give a looser tolerance"
            )

    def sweeps_error(self, mean: float) -> float:
        """What stopping the sweeps may cost. Slow layers stop later, which adds up like a harmonic series."""
        slowness = max(1, mean / self.rough_turns)
        return SWEEPS_SHARE * self.tolerance * (1 + math.log(slowness)) + sweeps.ROUNDING * mean**2

    def means(self, starts: Sequence[Key], seat: int) -> list[float]:
        """The mean own turns from each of these layers, with the solver's hand and `seat` rolls before acting."""
        found = {FINISH: 1.0}
        wanted = set(starts)
        for solved in self.backwards():
            if solved.key in wanted:
                whole_round = seat == self.question.racer.players
                hand = self.hands(solved.key).number(self.hand)
                mean = float(solved.ending[hand] if whole_round else 1 + solved.values[hand, seat])
                found[solved.key] = mean if mean < _ENDLESS else math.inf
        return [found[start] for start in starts]

    def backwards(self) -> Iterator[Solved]:
        """Solve the layers from the finish backwards, and keep each one's values only while another needs them."""
        players = self.question.racer.players
        sweepers = {
            hands: sweeps.Sweeper(hands, players, SWEEPS_SHARE * self.tolerance, self.rough_turns)
            for hands in self._sets.values()
        }
        known = {FINISH: np.array([[0, UNREACHABLE]])}
        payments_left = self._payments_into.copy()
        twins_left = self._twin_counts.copy()
        twins: dict[Hashable, tuple[Array, float]] = {}
        for key, layer in watched(list(self.layers.items()), "solving"):
            # Start from a twin of this layer, or else from the last one, shifted by the difference of their bases.
            sweeper = sweepers[self.hands(key)]
            advance = layer.payments[layer.advancing - 1]
            base = float(known[advance.to][0, 0]) + 1 / advance.chance
            from_twin = layer.like in twins
            if from_twin:
                sweeper.waiting[:], sweeper.base = twins.pop(layer.like)

            onward = [sweeps.Onward(self.paid(key, payment), known[payment.to]) for payment in layer.payments]
            known[key] = sweeper.solve(layer, onward, base, from_twin)

            twins_left[layer.like] -= 1
            if twins_left[layer.like] > 0:
                twins[layer.like] = (sweeper.waiting.astype(np.float32), base)
            yield Solved(key, layer, sweeper.waiting, sweeper.ending, known)
            for payment in layer.payments:
                payments_left[payment.to] -= 1
                if not payments_left[payment.to]:
                    del known[payment.to]


class Answer(NamedTuple):
    """A mean in own turns, its estimated error, and the solver that found it."""

    mean: float
    tolerance: float
    solver: Solver


def solve(question: Question, start: Key, hand: Counts, seat: int, tolerance: float) -> Answer:
    """The mean from one layer and hand, over ever larger sets of hands until it stands still."""
    layers = question.unfold([start])
    earning = start is not FINISH and bool(layers[start].economy.production)
    answer = None
    found = []
    for level in range(_LAST_LEVEL + 1):
        try:
            solver = Solver(question, layers, hand, level, tolerance)
            (mean,) = solver.means([start], seat)
        except TooSlowError:
            if level >= _TRUSTED_LEVEL:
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
        error = solver.sweeps_error(mean) + still_to_fall(found, question.pace)
        answer = Answer(mean, error, solver)
        if error <= tolerance * max(1, mean / _LONG_RACE):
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
        change_before = max(abs(means[-3] - means[-2]), 1e-12)
        pace = min(_SLOWEST_FALL, max(pace**2, 2 * change / change_before))
    return change * pace / (1 - pace)


def read_tolerance(tolerance: object) -> float:
    if not isinstance(tolerance, Real) or not 1e-6 <= float(tolerance) <= 1:
        raise ReadError(f"tolerance must be a number of turns from 0.000001 to 1, not {quote(tolerance)}")
    return float(tolerance)
