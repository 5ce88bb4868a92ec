"""The best choice for every hand in every layer, as tables."""

from collections.abc import Iterator

import numpy as np

from catan_lab.island.resources import Cards, Counts
from catan_lab.solver import kernels
from catan_lab.solver.iteration import SETTLING, Solved, Solver, aligned
from catan_lab.solver.kernels import END, NEVER, STUCK, TRADE, Array
from catan_lab.solver.layers import FINISH, Key, Payment

MASK = 2**29 - 1  # the low bits that a float32 leaves empty in a float64
_GRID = 2.0**-16  # discards closer than this in turns are tied


class Policy:
    """Solves the layers again, this time keeping the choices. A mean alone needs neither the time nor the room."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        solver.check_memory(6)
        # Values this close are equal as far as the solver knows.
        self._tie = 2 * SETTLING * solver.tolerance / solver.rough
        self.choices: dict[Key, Array] = {}  # [failed a try this turn, hand]
        self._kept: dict[Key, Array] = {}
        for solved in solver.backwards():
            self.choices[solved.key] = self._choose(solved)
            hands = solver.hands(solved.key)
            kept = solved.values[: hands.keepable]
            self._kept[solved.key] = (kept - kept.min(initial=NEVER)).astype(np.float32)
            # The last layer solved is the first of the race.
            self.turns_after_failure = 1 + float(solved.known[solved.key][-1, hands.number(solver.hand)])

    def _choose(self, solved: Solved) -> Array:
        layer, known, hands = solved.layer, solved.known, self.solver.hands(solved.key)
        moves, values = hands.moves(layer.economy), known[solved.key]
        choices = np.empty((len(values), hands.count), np.uint8)
        offers, scratch = np.empty((len(layer.payments), hands.count + 1)), np.empty(hands.count)
        for tried in range(len(values)):
            for offer, payment in zip(offers, layer.payments, strict=True):
                paid = self.solver.paid(solved.key, payment)
                if payment.chance == 1:
                    known[payment.to][tried].take(paid, out=offer, mode="clip")
                else:
                    hoped = payment.chance * known[payment.to][0].take(paid) + (1 - payment.chance) * values[1]
                    offer[:] = np.where((hands.paid(payment.cost) < hands.count) & (not tried), hoped, 2 * NEVER)
            kernels.choose(
                choices[tried], values[tried], solved.ending, offers, layer.advancing, scratch,
                moves.trades.ravel(), moves.starts, self._tie,
            )  # fmt: skip
        tied = choices == STUCK  # with no way to finish every choice ties, and ties go to advancing
        for at in reversed(range(layer.advancing if tied.any() else 0)):
            payment = layer.payments[at]
            choices[tied & (hands.paid(payment.cost)[:-1] < hands.count) & (payment.chance == 1)] = at
        return choices

    def keeps(self, key: Key) -> Array:
        """What each hand over the limit keeps after a 7: `MASK - (keeps[hand, rolls left] & MASK)`.

        Each kept hand's number rides in the low bits of its value, so the least value brings its hand along.
        Counting down from MASK settles ties in favour of giving up wood, then brick, and so on.
        """
        hands = self.solver.hands(key)
        keyed, best = aligned(hands.count + 1), aligned(hands.count + 1)
        keyed[: hands.keepable] = np.rint(self._kept[key] / _GRID) + 1
        keyed.view(np.int64)[: hands.keepable] |= MASK - np.arange(hands.keepable)[:, None]
        kernels.discard(keyed, best, hands.parts, hands.cuts)
        return best.view(np.int64)

    def discard(self, key: Key, hand: Counts, rolls_left: int) -> Cards:
        hands = self.solver.hands(key)
        if hands.number(hand) < hands.first_over:
            return Cards()
        kept = MASK - (self.keeps(key)[hands.number(hand), rolls_left] & MASK)
        return Cards.of(hand - hands.cards[kept])

    def turn(self, key: Key, cards: Counts, tried: bool) -> Iterator[tuple[str, Payment | None]]:
        """The moves of one turn, up to its end, the finish or a try out of the desert."""
        hand = 0 if key is FINISH else self.solver.hands(key).number(cards)
        while key is not FINISH:
            layer, hands = self.solver.layers[key], self.solver.hands(key)
            choice = int(self.choices[key][int(tried), hand])
            if choice in (END, STUCK):
                yield "end", None
                return
            if choice >= TRADE:
                moves = hands.moves(layer.economy)
                after = int(moves.trades.flat[moves.starts[hand] + choice - TRADE])
                change = hands.cards[after] - hands.cards[hand]
                yield f"trade {Cards.of(np.maximum(-change, 0))} for {Cards.of(np.maximum(change, 0))}", None
                hand = after
                continue
            payment = layer.payments[choice]
            yield payment.move, payment
            if payment.chance < 1:
                return
            key, hand = payment.to, int(self.solver.paid(key, payment)[hand])
