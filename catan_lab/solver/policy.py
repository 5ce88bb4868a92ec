"""The best choice for every hand in every layer, as tables.

With a deadline, the choices depend on the turns `left`, the present one included. With 0 left, which is always so when
there is no deadline, they are those that make the mean least.
"""

from collections.abc import Iterator

import numpy as np

from catan_lab.board.resources import Cards, Counts
from catan_lab.solver.deadline import DeadlineSolver, lateness
from catan_lab.solver.hands import Hands
from catan_lab.solver.kernels import choices as kernels
from catan_lab.solver.kernels.simd import ROLLS, WIDE, aligned_zeros
from catan_lab.solver.kernels.tables import END_TURN, FIRST_TRADE, KEPT_BITS, STUCK, Array
from catan_lab.solver.kernels.values import discard
from catan_lab.solver.layers import FINISH, Key, Layer, Payment
from catan_lab.solver.solver import MAX_BYTES, SWEEPS_SHARE, Solved, Solver

_FLOAT32_NOISE = 1e-6  # as a share of the largest value


def _policy_bytes(solver: Solver, within: int) -> int:
    """What a `Policy` keeps, for each hand of each layer at most."""
    choices = 2 if solver.schedule.in_desert.any() else 1
    keepable_share = max((hands.keepable / hands.count for hands in solver.sets.values()), default=0)
    return int((1 + within) * (choices + 4 * ROLLS * keepable_share)) + 1


def policy_fits(solver: Solver, within: int) -> bool:
    return solver.bytes_needed(_policy_bytes(solver, within), stores=1 + within) <= MAX_BYTES


class Policy:
    """Solves the layers again, this time keeping the choices. A mean alone needs neither the time nor the room.

    With `within`, the choices give the best chance of finishing within so many own turns.
    """

    def __init__(self, solver: Solver, within: int = 0) -> None:
        self.solver = solver
        self.within = within
        solver.check_memory(_policy_bytes(solver, within), stores=1 + within)
        # Values this close are equal as far as the solver knows.
        self._tie = 2 * SWEEPS_SHARE * solver.tolerance / solver.rough_turns
        self._lateness = lateness(solver.tolerance)
        self.choices: dict[Key, Array] = {}  # [turns left, failed a try this turn, hand]
        self._kept: dict[Key, Array] = {}  # [turns left, hand that a 7 can leave, rolls left]: its value
        deadline = DeadlineSolver(solver, within, turn_cost=1)
        for solved in solver.backwards():
            self._choose_for_the_mean(solved)
            if within:
                self._choose_for_the_deadline(solved, deadline)

    def _choose_for_the_mean(self, solved: Solved) -> None:
        kind = solved.batch.kind
        hands = self.solver.sets[kind.stashed]
        for lane, number in enumerate(solved.batch.numbers.tolist()):
            key = self.solver.schedule.keys[number]
            self.choices[key] = np.empty((1 + self.within, 2 if kind.fail else 1, hands.count), np.uint8)
            self._kept[key] = np.zeros((1 + self.within, hands.keepable, ROLLS), np.float32)
            self._kept[key][0] = solved.values.waiting[: hands.keepable, :, lane]
            self._choose(key, 0, solved.ending(lane), solved.store, self._tie)

    def _choose_for_the_deadline(self, solved: Solved, deadline: DeadlineSolver) -> None:
        keepable = self.solver.sets[solved.batch.kind.stashed].keepable
        tie = max(self._tie, _FLOAT32_NOISE * self._lateness) if len(solved.bases) == WIDE else self._tie
        for turn in deadline.turns_after(solved):
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                key = self.solver.schedule.keys[number]
                kept = turn.waiting[:-1, :keepable, lane].T
                self._kept[key][turn.left, :, : kept.shape[1]] = kept - kept.min(initial=np.inf)
                self._choose(key, turn.left, turn.ending[:-1, lane].astype(float), turn.store, tie)

    def _choose(self, key: Key, left: int, ending: Array, store: Array, tie: float) -> None:
        solver = self.solver
        layer, hands = solver.schedule.layer(key), solver.hands(key)
        trades = hands.moves(layer.economy).trades
        fail = 1 - layer.payments[0].chance
        options = kernels.Options(
            solver.schedule.numbers[key], layer.advancing, fail, ending, trades.results.ravel(), trades.starts
        )
        room = np.empty((len(layer.payments) + 1, hands.count))
        choices = self.choices[key][left]
        for failed in range(len(choices)):
            if kernels.choose(choices[failed], options, failed, solver.table, store, tie, room):
                _advance_where_stuck(choices[failed], layer, hands)

    def keeps(self, key: Key) -> Array:
        """What each hand over the limit keeps after a 7, by [turns left, hand, rolls left].

        An entry stands for the hand `KEPT_BITS - (entry & KEPT_BITS)`.
        Each kept hand's number rides in the low bits of its value, so the least value brings its hand along.
        Counting down from KEPT_BITS settles ties in favour of giving up wood, then brick, and so on.
        """
        hands = self.solver.hands(key)
        numbered = aligned_zeros(hands.keepable, ROLLS, 1)
        best = aligned_zeros(1 + self.within, hands.count + 1, ROLLS, 1)
        for kept, best_kept in zip(self._kept[key], best, strict=True):
            kernels.number_values(numbered.view(np.int64), numbered, kept)
            discard(numbered, best_kept, hands.smaller, hands.cuts)
        return best.view(np.int64)[..., 0]

    def discard(self, key: Key, hand: Counts, rolls_left: int, left: int = 0) -> Cards:
        """The cards to give up on a 7."""
        hands = self.solver.hands(key)
        if hands.number(hand) < hands.first_over:
            return Cards()
        kept = KEPT_BITS - (self.keeps(key)[left, hands.number(hand), rolls_left] & KEPT_BITS)
        return Cards.of(hand - hands.cards[kept])

    def turn(self, key: Key, cards: Counts, tried: bool, left: int = 0) -> Iterator[tuple[str, Payment | None]]:
        """The moves of one turn, up to its end, the finish or a try out of the desert."""
        hand = 0 if key is FINISH else self.solver.hands(key).number(cards)
        while key is not FINISH:
            choice = int(self.choices[key][left, int(tried), hand])
            if choice in (END_TURN, STUCK):
                yield "end", None
                return
            if choice >= FIRST_TRADE:
                after = self._after_trade(key, hand, choice)
                held = self.solver.hands(key).cards
                change = held[after] - held[hand]
                yield f"trade {Cards.of(np.maximum(-change, 0))} for {Cards.of(np.maximum(change, 0))}", None
                hand = after
                continue
            payment = self.solver.schedule.layer(key).payments[choice]
            yield payment.move, payment
            if payment.chance < 1:
                return
            key, hand = payment.to, int(self.solver.paid(key, choice)[hand])

    def ends_of_turn(self, key: Key, hand: int, left: int) -> Iterator[tuple[float, Key, int]]:
        """The layers and hands in which a turn can end short of the finish, each with its chance."""
        chance, failed = 1.0, 0
        while key is not FINISH:
            choice = int(self.choices[key][left, failed, hand])
            if choice in (END_TURN, STUCK):
                yield chance, key, hand
                return
            if choice >= FIRST_TRADE:
                hand = self._after_trade(key, hand, choice)
                continue
            payment = self.solver.schedule.layer(key).payments[choice]
            paid = int(self.solver.paid(key, choice)[hand])
            if payment.chance < 1:
                for later_chance, *end in self.ends_of_turn(payment.to, paid, left):
                    yield payment.chance * later_chance, end[0], end[1]
                chance, failed = 1 - payment.chance, 1
            else:
                key, hand = payment.to, paid

    def _after_trade(self, key: Key, hand: int, choice: int) -> int:
        trades = self.solver.hands(key).moves(self.solver.schedule.layer(key).economy).trades
        return int(trades.results.flat[trades.starts[hand] + choice - FIRST_TRADE])


def _advance_where_stuck(choices: Array, layer: Layer, hands: Hands) -> None:
    """With no way to finish every choice ties, and ties go to the first advance that the hand can pay."""
    stuck = choices == STUCK
    for number in reversed(range(layer.advancing)):
        payment = layer.payments[number]
        if payment.chance == 1:
            can_pay = hands.paid(payment.cost)[:-1] < hands.count
            choices[stuck & can_pay] = number
