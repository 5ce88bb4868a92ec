"""The best choice for every hand in every layer, with or without a deadline.

With a deadline, values and choices depend on the turns `left`, the present one included. They are found turn by turn,
with nothing to iterate; docs/solver.md gives the equation. With 0 left, which is always so when there is no deadline,
the choices are those that make the mean least.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from catan_lab._checks import check_within_limit
from catan_lab._progress import check_wanted, watched
from catan_lab.board.resources import Cards, Counts
from catan_lab.forecast.kernels import END_TURN, FIRST_TRADE, KEPT_BITS, ROLLS, STUCK, WIDE, Array, forward, values
from catan_lab.forecast.kernels.simd import aligned_empty
from catan_lab.forecast.solver.hands import Hands
from catan_lab.forecast.solver.layers import FINISH, Batch, Layer, LayerKey, Payment, States
from catan_lab.forecast.solver.solver import MAX_BYTES, SWEEPS_SHARE, Solved, Solver, finite_or_endless, new_values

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
        hands, fails = self._solver.sets[batch.kind.hand_set], batch.kind.fails
        rolls, trades, *_ = hands.moves(batch.kind.economy)
        rows, lanes = too_late.shape
        room, waiting = new_values(aligned_empty(rows, ROLLS, lanes), 1), aligned_empty(ROLLS + 1, rows, lanes)
        own_turn, ending, failed, scratch = waiting[0], room.ending, room.own_turn_failed, room.escaping[0]
        ending[:], waiting[:, -1] = too_late, 0

        def pay_or_end(best: Array, store: Array, has_failed: int) -> None:
            values.pay(best, room, batch.numbers, table, store, (len(fails), values.LAST_PAYMENT, has_failed))
            np.minimum(best, ending, out=best)

        def trade_and_put_away(best: Array, store: Array, places: Array) -> None:
            values.trade(best, best, trades)
            values.put_away(best, batch.numbers, room.bases, places, store)

        for left, store in enumerate(self._stores, 1):
            check_wanted()
            pay_or_end(own_turn, store, 0)
            if fails:
                pay_or_end(failed, store, 1)
                trade_and_put_away(failed, store, table.place[1])
            for way_out, fail in enumerate(fails):
                values.pay(scratch, room, batch.numbers, table, store, (way_out, way_out, 0))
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
        solved.values.ending[-1] = 0  # no sweep sets that of "no such hand"
        return self.turns(solved.batch, solved.values.ending + solved.values.bases + lateness(self._solver.tolerance))


def costs(solver: Solver, starts: Sequence[LayerKey], seat: int, within: int) -> list[float]:
    """From each of these layers, the least of: the mean turns, plus `lateness` times the chance of being late."""
    solver.check_memory(0, stores=1 + within)
    found = {FINISH: 1.0}
    wanted = {solver.schedule.numbers[start]: start for start in starts}
    deadline = _DeadlineSolver(solver, within, turn_cost=1)

    def read(solved: Solved) -> None:
        for turn in deadline.turns_after(solved):
            for lane, number in enumerate(solved.batch.numbers.tolist() if turn.left == within else ()):
                if number in wanted:
                    hand = solver.hands(wanted[number]).number(solver.hand)
                    found[wanted[number]] = finite_or_endless(1 + float(turn.waiting[seat, hand, lane]))

    solver.backwards(read)
    return [found[start] for start in starts]


def _turns_of_risk(solver: Solver, within: int) -> Iterator[tuple[Batch, _TurnValues]]:
    """Every batch with every number of turns left, where a value is the least chance of being late."""
    deadline = _DeadlineSolver(solver, within, turn_cost=0)
    for whole in watched(solver.schedule.batches, "solving"):
        lanes = WIDE if solver.is_wide(whole) else 1
        for batch in [whole] if lanes == WIDE else whole.singles():
            sure_to_be_late = np.ones((solver.sets[batch.kind.hand_set].count + 1, lanes))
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


def _policy_bytes(solver: Solver, within: int, with_values: bool = False) -> int:
    """What a `Policy` keeps, for each hand of each layer at most."""
    choices = 1 + solver.desert_share
    keepable_share = max((hands.keepable / hands.count for hands in solver.sets.values()), default=0)
    return int((1 + within) * (choices + 4 * ROLLS * keepable_share) + 4 * choices * with_values) + 1


def policy_fits(solver: Solver, within: int) -> bool:
    return solver.bytes_needed(_policy_bytes(solver, within, with_values=not within), stores=1 + within) <= MAX_BYTES


class Policy:
    """Solves the layers again, this time keeping the choices. A mean alone needs neither the time nor the room.

    With `within`, the choices give the best chance of finishing within so many own turns. `with_values` also keeps the
    values of one's own turn, as they are with no deadline.
    """

    def __init__(self, solver: Solver, within: int = 0, with_values: bool = False) -> None:
        self.solver = solver
        self.within = within
        self._with_values = with_values
        solver.check_memory(_policy_bytes(solver, within, with_values), stores=1 + within)
        self.choices: dict[LayerKey, Array] = {}  # [turns left, failed a try this turn, hand]
        self._values: dict[tuple[LayerKey, bool], Array] = {}  # by the layer, and whether a try has failed: [hand]
        self._kept: dict[LayerKey, Array] = {}  # [turns left, hand that a 7 can leave, rolls left]: its value
        solver.backwards(partial(self._choose_in, _DeadlineSolver(solver, within, turn_cost=1)))

    def _choose_in(self, deadline: _DeadlineSolver, solved: Solved) -> None:
        solver, (batch, found, store) = self.solver, solved
        hands, layers, tries = solver.sets[batch.kind.hand_set], len(batch.numbers), 2 if batch.kind.fails else 1
        choices = np.empty((layers, 1 + self.within, tries, hands.count), np.uint8)
        kept = np.zeros((layers, 1 + self.within, hands.keepable, ROLLS), np.float32)
        for lane, number in enumerate(batch.numbers.tolist()):
            key = solver.schedule.keys[number]
            self.choices[key], self._kept[key] = choices[lane], kept[lane]
            for failed in (False, True)[: tries * self._with_values]:
                self._values[key, failed] = solver.own_turn(number, store, failed).astype(np.float32)

        # Values this close are equal as far as the solver knows.
        tie = 2 * SWEEPS_SHARE * solver.tolerance / solver.rough_turns
        kept[:, 0] = found.waiting[: hands.keepable, :, :layers].transpose(2, 0, 1)
        self._choose(batch, choices[:, 0], found.ending, found.bases, store, tie)
        if self.within:
            noise = _FLOAT32_NOISE * lateness(solver.tolerance) if len(found.bases) == WIDE else 0
            for turn in deadline.turns_after(solved):
                waiting = turn.waiting[:-1, : hands.keepable, :layers].T
                lowest = waiting.min(axis=(1, 2), keepdims=True, initial=np.inf)
                kept[:, turn.left, :, : waiting.shape[2]] = waiting - lowest
                self._choose(batch, choices[:, turn.left], turn.ending, 0 * found.bases, turn.store, max(tie, noise))

    def _choose(self, batch: Batch, choices: Array, ending: Array, bases: Array, store: Array, tie: float) -> None:
        """Fill `choices[layer, failed a try this turn, hand]`. `ending[hand, lane]` is counted from the `bases`."""
        schedule, table, hands = self.solver.schedule, self.solver.table, self.solver.sets[batch.kind.hand_set]
        trades, fails = hands.moves(batch.kind.economy).trades, np.array(batch.kind.fails)
        for lane, number in enumerate(batch.numbers.tolist()):
            room = np.empty((table.first[number + 1] - table.first[number] + 2, hands.count))
            own_ending = np.add(ending[:-1, lane], bases[lane], dtype=float)
            for failed, own in enumerate(choices[lane]):
                options = values.Options(number, int(schedule.advancing[number]), fails, failed, tie)
                if values.choose(own, options, own_ending, trades, table, store, room):
                    _advance_where_stuck(own, schedule.layer(schedule.keys[number]), hands)

    def turns_to_go(self, key: LayerKey, hand: Counts, tried: bool) -> float:
        """The mean own turns, the present one included. It needs `with_values`."""
        if key is FINISH:
            return 1.0
        return finite_or_endless(1 + max(0.0, float(self._values[key, tried][self.solver.hands(key).number(hand)])))

    def keeps(self, key: LayerKey) -> Array:
        """What each hand over the limit keeps after a 7, by [turns left, hand, rolls left].

        An entry stands for the hand `KEPT_BITS - (entry & KEPT_BITS)`.
        Each kept hand's number rides in the low bits of its value, so the least value brings its hand along.
        Counting down from KEPT_BITS settles ties in favour of giving up wood, then brick, and so on.
        """
        hands = self.solver.hands(key)
        best = aligned_empty(1 + self.within, hands.count, ROLLS, 1)
        for kept, numbered in zip(self._kept[key], best, strict=True):
            forward.find_keeps(numbered.view(np.int64), numbered, kept, hands.smaller, hands.cuts)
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
