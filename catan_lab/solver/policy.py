"""The best choice for every hand in every layer, as tables."""

from collections.abc import Iterator

import numpy as np

from catan_lab.island.resources import Cards, Counts
from catan_lab.solver.hands import Hands
from catan_lab.solver.iteration import SWEEPS_SHARE, Solved, Solver
from catan_lab.solver.kernels import values as kernels
from catan_lab.solver.kernels.simd import aligned_zeros
from catan_lab.solver.kernels.tables import END_TURN, FIRST_TRADE, KEPT_BITS, STUCK, UNREACHABLE, Array
from catan_lab.solver.layers import FINISH, Key, Layer, Payment

_DISCARD_TIE = 2.0**-16  # discards closer than this in turns are tied; set by trial
_POLICY_BYTES = 6  # roughly, for each hand of each layer


class Policy:
    """Solves the layers again, this time keeping the choices. A mean alone needs neither the time nor the room."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        solver.check_memory(_POLICY_BYTES)
        # Values this close are equal as far as the solver knows.
        self._tie = 2 * SWEEPS_SHARE * solver.tolerance / solver.rough_turns
        self.choices: dict[Key, Array] = {}  # [failed a try this turn, hand]
        self._kept: dict[Key, Array] = {}  # [hand that a 7 can leave, rolls left]: its value above the least
        for solved in solver.backwards():
            self.choices[solved.key] = self._choose(solved)
            hands = solver.hands(solved.key)
            kept = solved.values[: hands.keepable]
            self._kept[solved.key] = (kept - kept.min(initial=UNREACHABLE)).astype(np.float32)
            # The last layer solved is the first of the race.
            self.turns_after_failure = 1 + float(solved.known[solved.key][-1, hands.number(solver.hand)])

    def _choose(self, solved: Solved) -> Array:
        layer = solved.layer
        hands = self.solver.hands(solved.key)
        trades = hands.moves(layer.economy).trades
        values = solved.known[solved.key]
        choices = np.empty((len(values), hands.count), np.uint8)
        scratch = np.empty(hands.count)
        for tried in range(len(values)):
            paying = self._payment_values(solved, tried)
            options = kernels.Options(
                values[tried], solved.ending, paying, layer.advancing, trades.results.ravel(), trades.starts
            )
            kernels.choose(choices[tried], options, self._tie, scratch)
        _advance_where_stuck(choices, layer, hands)
        return choices

    def _payment_values(self, solved: Solved, tried: int) -> Array:
        """The value of making each payment at once, by [payment, hand]."""
        hands = self.solver.hands(solved.key)
        paying = np.empty((len(solved.layer.payments), hands.count + 1))
        for row, payment in zip(paying, solved.layer.payments, strict=True):
            paid = self.solver.paid(solved.key, payment)
            later = solved.known[payment.to]
            if payment.chance == 1:
                later[tried].take(paid, out=row, mode="clip")
            else:
                after_failure = solved.known[solved.key][1]
                trying = payment.chance * later[0].take(paid) + (1 - payment.chance) * after_failure
                may_try = (hands.paid(payment.cost) < hands.count) & (not tried)
                row[:] = np.where(may_try, trying, 2 * UNREACHABLE)
        return paying

    def keeps(self, key: Key) -> Array:
        """What each hand over the limit keeps after a 7: `KEPT_BITS - (keeps[hand, rolls left] & KEPT_BITS)`.

        Each kept hand's number rides in the low bits of its value, so the least value brings its hand along.
        Counting down from KEPT_BITS settles ties in favour of giving up wood, then brick, and so on.
        """
        hands = self.solver.hands(key)
        keyed = aligned_zeros(hands.count + 1)
        best = aligned_zeros(hands.count + 1)
        keyed[: hands.keepable] = np.rint(self._kept[key] / _DISCARD_TIE) + 1
        keyed.view(np.int64)[: hands.keepable] |= KEPT_BITS - np.arange(hands.keepable)[:, None]
        kernels.discard(keyed, best, hands.smaller, hands.cuts)
        return best.view(np.int64)

    def discard(self, key: Key, hand: Counts, rolls_left: int) -> Cards:
        """The cards to give up on a 7."""
        hands = self.solver.hands(key)
        if hands.number(hand) < hands.first_over:
            return Cards()
        kept = KEPT_BITS - (self.keeps(key)[hands.number(hand), rolls_left] & KEPT_BITS)
        return Cards.of(hand - hands.cards[kept])

    def turn(self, key: Key, cards: Counts, tried: bool) -> Iterator[tuple[str, Payment | None]]:
        """The moves of one turn, up to its end, the finish or a try out of the desert."""
        hand = 0 if key is FINISH else self.solver.hands(key).number(cards)
        while key is not FINISH:
            layer = self.solver.layers[key]
            hands = self.solver.hands(key)
            choice = int(self.choices[key][int(tried), hand])
            if choice in (END_TURN, STUCK):
                yield "end", None
                return
            if choice >= FIRST_TRADE:
                trades = hands.moves(layer.economy).trades
                after = int(trades.results.flat[trades.starts[hand] + choice - FIRST_TRADE])
                change = hands.cards[after] - hands.cards[hand]
                yield f"trade {Cards.of(np.maximum(-change, 0))} for {Cards.of(np.maximum(change, 0))}", None
                hand = after
                continue
            payment = layer.payments[choice]
            yield payment.move, payment
            if payment.chance < 1:
                return
            hand = int(self.solver.paid(key, payment)[hand])
            key = payment.to


def _advance_where_stuck(choices: Array, layer: Layer, hands: Hands) -> None:
    """With no way to finish every choice ties, and ties go to the first advance that the hand can pay."""
    stuck = choices == STUCK
    if not stuck.any():
        return
    for number in reversed(range(layer.advancing)):
        payment = layer.payments[number]
        if payment.chance == 1:
            can_pay = hands.paid(payment.cost)[:-1] < hands.count
            choices[stuck & can_pay] = number
