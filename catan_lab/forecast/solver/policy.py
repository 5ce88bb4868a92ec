"""The best choice for every hand in every layer, with or without a deadline.

With a deadline, values and choices depend on the turns `left`, the present one included. They are found turn by turn,
with nothing to iterate; docs/solver.md gives the equation. With 0 left, which is always so when there is no deadline,
the choices are those that make the mean least.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from catan_lab._checks import check_within_limit
from catan_lab._progress import watched
from catan_lab.board.resources import Cards, Counts
from catan_lab.forecast.kernels import END_TURN, FIRST_TRADE, KEPT_BITS, ROLLS, STUCK, WIDE, Array, forward, values
from catan_lab.forecast.kernels.simd import aligned_zeros
from catan_lab.forecast.solver.hands import Hands
from catan_lab.forecast.solver.layers import FINISH, Batch, Layer, LayerKey, Payment, States
from catan_lab.forecast.solver.solver import MAX_BYTES, SWEEPS_SHARE, Solved, Solver, finite_or_endless

MAX_WITHIN = 200  # own turns
_LATENESS = 100  # turns, at a tolerance of 1 turn
_FLOAT32_NOISE = 1e-6  # as a share of the largest value


def read_deadline(by_turn: object) -> int:
    """A user's `by_turn` as a number of turns, with 0 for no deadline."""
    return 0 if by_turn is None else check_within_limit("by_turn", by_turn, 1, MAX_WITHIN)


def lateness(tolerance: float) -> float:
    """What missing a deadline costs, in turns. It is so much that the mean decides only between close chances."""
    return _LATENESS / tolerance


class _TurnValues(NamedTuple):
    """A batch's values with some turns left, this one included. The next turn writes over them."""

    left: int
    waiting: Array  # [rolls before one's turn, hand, lane], for 0 rolls up to a whole round
    ending: Array  # [hand, lane]: after ending this turn
    store: Array  # see `Solver.own_turn`


class _DeadlineSolver:
    """Solves batches, in the solver's order, for each number of turns left up to `within`."""

    def __init__(self, solver: Solver, within: int, turn_cost: float) -> None:
        """`turn_cost` is what each turn before the deadline adds to a value."""
        self._solver = solver
        self._turn_cost = turn_cost
        self._stores = [solver.new_store() for _ in range(within)]

    def turns(self, batch: Batch, too_late: Array) -> Iterator[_TurnValues]:
        """From the last turn in time back to the first. `too_late[hand, lane]` is the value of ending the last."""
        table, players = self._solver.table, self._solver.question.racer.players
        hands, fail = self._solver.sets[batch.kind.stashed], batch.kind.fail
        rolls, trades = hands.moves(batch.kind.economy)
        bases = np.zeros(too_late.shape[1])
        waiting = aligned_zeros(ROLLS + 1, *too_late.shape)
        own_turn = waiting[0]
        ending, failed, scratch = aligned_zeros(3, *too_late.shape)
        ending[:] = too_late

        def pay_or_end(best: Array, store: Array, which: tuple[int, int, int]) -> None:
            values.pay(best, batch.numbers, bases, table, store, which)
            np.minimum(best, ending, out=best)

        def trade_and_put_away(best: Array, store: Array, places: Array) -> None:
            values.trade(best, best, trades.traders, trades.results)
            values.put_away(best, batch.numbers, bases, places, store)

        for left, store in enumerate(self._stores, 1):
            pay_or_end(own_turn, store, values.ALL_BUT_THE_TRY if fail else values.ALL_PAYMENTS)
            if fail:
                pay_or_end(failed, store, values.AFTER_A_FAILED_TRY)
                trade_and_put_away(failed, store, table.place[1])
                values.pay(scratch, batch.numbers, bases, table, store, values.THE_TRY)
                np.minimum(own_turn, (1 - fail) * scratch + fail * failed, out=own_turn)
            trade_and_put_away(own_turn, store, table.place[0])
            for after, before in pairwise(waiting[: players + 1]):
                after[-1] = 0  # "no such hand" stands for a payout that changes nothing, which `stay` counts
                values.discard(after, scratch, hands.smaller, hands.cuts)
                values.mean_over_roll(before, after, scratch, rolls)
            yield _TurnValues(left, waiting[: players + 1], ending, store)
            np.add(waiting[players], self._turn_cost, out=ending)

    def turns_after(self, solved: Solved) -> Iterator[_TurnValues]:
        """As `turns`, where whoever is late pays for that, and then plays for the mean."""
        return self.turns(solved.batch, solved.values.ending + solved.bases + lateness(self._solver.tolerance))


def costs(solver: Solver, starts: Sequence[LayerKey], seat: int, within: int) -> list[float]:
    """From each of these layers, the least of: the mean turns, plus `lateness` times the chance of being late."""
    solver.check_memory(0, stores=1 + within)
    found = {FINISH: 1.0}
    wanted = {solver.schedule.numbers[start]: start for start in starts}
    deadline = _DeadlineSolver(solver, within, turn_cost=1)
    for solved in solver.backwards():
        for turn in deadline.turns_after(solved):
            for lane, number in enumerate(solved.batch.numbers.tolist() if turn.left == within else ()):
                if number in wanted:
                    hand = solver.hands(wanted[number]).number(solver.hand)
                    found[wanted[number]] = finite_or_endless(1 + float(turn.waiting[seat, hand, lane]))
    return [found[start] for start in starts]


def _turns_of_risk(solver: Solver, within: int) -> Iterator[tuple[Batch, _TurnValues]]:
    """Every batch with every number of turns left, where a value is the least chance of being late."""
    deadline = _DeadlineSolver(solver, within, turn_cost=0)
    for whole in watched(solver.schedule.batches, "solving"):
        lanes = WIDE if solver.is_wide(whole) else 1
        for batch in [whole] if lanes == WIDE else whole.singles():
            sure_to_be_late = np.ones((solver.sets[batch.kind.stashed].count + 1, lanes))
            for turn in deadline.turns(batch, sure_to_be_late):
                yield batch, turn


def chances_in_time(solver: Solver, states: Sequence[States], within: int) -> list[Array]:
    """The best chance of finishing in time from each of these states."""
    chances = [np.zeros(len(group.hands)) for group in states]
    wanted = {(solver.schedule.numbers[group.key], group.left): at for at, group in enumerate(states)}
    for batch, turn in _turns_of_risk(solver, within):
        for lane, number in enumerate(batch.numbers.tolist()):
            if (at := wanted.get((number, turn.left))) is not None:
                chances[at][:] = (1 - turn.waiting[0, states[at].hands, lane]).clip(0, 1)
    return chances


def risks(solver: Solver, within: int) -> Iterator[tuple[int, Array]]:
    """For each layer's number, the least chance of needing more than `within` own turns, with a row for each hand.

    The columns are those of a `ValueTable`: one for each number of rolls before one's turn, from 0 to `players`;
    then after ending this turn; then after a failed try out of the desert.
    """
    for batch, turn in _turns_of_risk(solver, within):
        for lane, number in enumerate(batch.numbers.tolist() if turn.left == within else ()):
            after_failure = solver.own_turn(number, turn.store, failed=True)
            columns = [*turn.waiting[:, :-1, lane], turn.ending[:-1, lane], after_failure]
            yield number, np.array(columns, np.float32).T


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
        self.choices: dict[LayerKey, Array] = {}  # [turns left, failed a try this turn, hand]
        self._kept: dict[LayerKey, Array] = {}  # [turns left, hand that a 7 can leave, rolls left]: its value
        deadline = _DeadlineSolver(solver, within, turn_cost=1)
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

    def _choose_for_the_deadline(self, solved: Solved, deadline: _DeadlineSolver) -> None:
        keepable = self.solver.sets[solved.batch.kind.stashed].keepable
        noise = _FLOAT32_NOISE * lateness(self.solver.tolerance) if len(solved.bases) == WIDE else 0
        for turn in deadline.turns_after(solved):
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                key = self.solver.schedule.keys[number]
                kept = turn.waiting[:-1, :keepable, lane].T
                self._kept[key][turn.left, :, : kept.shape[1]] = kept - kept.min(initial=np.inf)
                self._choose(key, turn.left, turn.ending[:-1, lane].astype(float), turn.store, max(self._tie, noise))

    def _choose(self, key: LayerKey, left: int, ending: Array, store: Array, tie: float) -> None:
        solver = self.solver
        layer, hands, trades = solver.schedule.layer(key), solver.hands(key), solver.moves(key).trades
        number = solver.schedule.numbers[key]
        options = values.Options(number, layer.advancing, layer.fail, ending, trades.results.ravel(), trades.starts)
        room = np.empty((len(layer.payments) + 1, hands.count))
        for failed, choices in enumerate(self.choices[key][left]):
            if values.choose(choices, options, failed, solver.table, store, tie, room):
                _advance_where_stuck(choices, layer, hands)

    def keeps(self, key: LayerKey) -> Array:
        """What each hand over the limit keeps after a 7, by [turns left, hand, rolls left].

        An entry stands for the hand `KEPT_BITS - (entry & KEPT_BITS)`.
        Each kept hand's number rides in the low bits of its value, so the least value brings its hand along.
        Counting down from KEPT_BITS settles ties in favour of giving up wood, then brick, and so on.
        """
        hands = self.solver.hands(key)
        numbered = aligned_zeros(hands.keepable, ROLLS, 1)
        best = aligned_zeros(1 + self.within, hands.count + 1, ROLLS, 1)
        for kept, best_kept in zip(self._kept[key], best, strict=True):
            forward.number_values(numbered.view(np.int64), numbered, kept)
            values.discard(numbered, best_kept, hands.smaller, hands.cuts)
        return best.view(np.int64)[..., 0]

    def discard(self, key: LayerKey, hand: Counts, rolls_left: int, left: int = 0) -> Cards:
        """The cards to give up on a 7."""
        hands = self.solver.hands(key)
        if hands.number(hand) < hands.first_over:
            return Cards()
        kept = KEPT_BITS - (self.keeps(key)[left, hands.number(hand), rolls_left] & KEPT_BITS)
        return Cards.of(hand - hands.cards[kept])

    def _best_choice(self, key: LayerKey, hand: int, tried: bool, left: int) -> tuple[Payment | None, int]:
        """The payment, if it is one, and the hand after it. With none, a trade changes the hand; ending does not."""
        choice = int(self.choices[key][left, int(tried), hand])
        if choice in (END_TURN, STUCK):
            return None, hand
        if choice >= FIRST_TRADE:
            trades = self.solver.moves(key).trades
            return None, int(trades.results.flat[trades.starts[hand] + choice - FIRST_TRADE])
        return self.solver.schedule.layer(key).payments[choice], int(self.solver.paid(key, choice)[hand])

    def turn(self, key: LayerKey, cards: Counts, tried: bool, left: int = 0) -> Iterator[tuple[str, Payment | None]]:
        """The moves of one turn, up to its end, the finish or a try out of the desert."""
        hand = 0 if key is FINISH else self.solver.hands(key).number(cards)
        while key is not FINISH:
            payment, after = self._best_choice(key, hand, tried, left)
            if payment:
                yield payment.move, payment
                if payment.chance < 1:
                    return
                key = payment.to
            elif after == hand:
                yield "end", None
                return
            else:
                change = self.solver.hands(key).cards[after] - self.solver.hands(key).cards[hand]
                yield f"trade {Cards.of(np.maximum(-change, 0))} for {Cards.of(np.maximum(change, 0))}", None
            hand = after

    def ends_of_turn(self, key: LayerKey, hand: int, left: int) -> Iterator[tuple[float, LayerKey, int]]:
        """The layers and hands in which a turn can end short of the finish, each with its chance."""
        chance, tried = 1.0, False
        while key is not FINISH:
            payment, after = self._best_choice(key, hand, tried, left)
            if payment and payment.chance < 1:
                for later_chance, last_key, last_hand in self.ends_of_turn(payment.to, after, left):
                    yield payment.chance * later_chance, last_key, last_hand
                chance, tried = 1 - payment.chance, True
            elif payment or after != hand:
                key, hand = payment.to if payment else key, after
            else:
                yield chance, key, hand
                return


def _advance_where_stuck(choices: Array, layer: Layer, hands: Hands) -> None:
    """With no way to finish every choice ties, and ties go to the first advance that the hand can pay."""
    stuck = choices == STUCK
    for number in reversed(range(layer.advancing)):
        payment = layer.payments[number]
        if payment.chance == 1:
            can_pay = hands.paid(payment.cost)[:-1] < hands.count
            choices[stuck & can_pay] = number
