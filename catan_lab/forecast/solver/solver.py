"""The least expected number of turns, for every hand in every layer, over one level of hands.

docs/solver.md has the mathematics. Layers are solved from the finish backwards, in batches (layers.py), each by
sweeps of value iteration (kernels/sweeps.py).
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from catan_lab._progress import check_wanted, watched
from catan_lab._threads import in_parallel, using_threads
from catan_lab.board.places import add_up
from catan_lab.board.racer import Racer
from catan_lab.board.resources import Counts
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import MAX_TURNS, ROLLS, ROUNDING, UNREACHABLE, WIDE, Array, Moves, sweeps
from catan_lab.forecast.kernels.simd import aligned_empty
from catan_lab.forecast.kernels.sweeps import StoppingRule
from catan_lab.forecast.kernels.values import BatchValues, PaymentTable
from catan_lab.forecast.solver.hands import Hands, TooManyHandsError
from catan_lab.forecast.solver.layers import FINISH, Batch, Economy, HandSet, LayerKey, Schedule

_MAX_STATES = 4_000_000_000  # layers times hands
MAX_BYTES = 2_000_000_000
_MAX_SWEEPS = {1: 20_000, WIDE: 40}  # by the lanes
_GUESSES_BYTES = 20_000_000  # the most that one pass keeps for the next

# These trade time against the error that is left: `benchmarks/speed.py` shows one, and `tolerance.py` the other.
SWEEPS_SHARE = 0.1  # the share of the tolerance for stopping the sweeps early
_ROUGH_FACTOR = 1.5  # a race takes about this many times its cards over the income
_SMALL = 100_000  # states; up to here, proving the sweeps' error and solving one more level cost little
_WEIGHT_OF_LARGEST = 0.03  # where a proof is not cheap; see `StoppingRule`
_MOST_WIDE_HANDS = 100_000  # in a set; more would not fit into the processor's caches
_MOST_PAIRED_HANDS = 10_000  # with more, two layers are quicker one by one than beside six idle lanes
_FINEST_WIDE_CHANGE = 3e-6  # turns; float32 cannot be trusted to show a smaller change
_WORTH_A_THREAD = 15_000  # states at one depth; fewer take less time than starting a thread

# Sizes of the tables, in bytes for each hand. `benchmarks/memory.py` holds them against the real peak.
_SET_BYTES = 420  # the set's links and hash table, a sweeper's arrays, and the copies made while working
_WIDE_BYTES = 900  # a wide sweeper's arrays, and their copies for a leap
_ECONOMY_BYTES = 80  # the rolls of one economy, and its last values
_RATES_BYTES = 100  # the trades at one set of bank rates
_LINK_BYTES = 4
_LAYER_BYTES = 2000  # of Python objects, for a layer whatever its hands

_ROOM_STEP = 1.2  # between the sizes of room in the store; finer steps waste less, but reuse it less often
_ENDLESS = 1e3 * MAX_TURNS  # a mean above this has a share of UNREACHABLE in it
_AT_THE_FINISH = (0.0, UNREACHABLE)  # the values of its one hand, and of "no such hand"


def finite_or_endless(value: float) -> float:
    return value if value < _ENDLESS else math.inf


class TooSlowError(LimitError):
    """A layer's values run off, for this set of hands at least."""


def new_values(waiting: Array, exits: int) -> BatchValues:
    """Room to solve a batch with so many exits from the desert, around these values. The bases are 0."""
    rows, _, lanes = waiting.shape
    by_roll, by_hand = aligned_empty(2, rows, ROLLS, lanes), aligned_empty(8, rows, lanes)
    arrays = (waiting, *by_roll, *by_hand, aligned_empty(exits, rows, lanes))
    return BatchValues(np.zeros(lanes), np.empty(rows), *arrays)


class Sweeper:
    """Solves the batches of one economy and one set of hands. Each starts from a guess, or else the last one's values.

    No sweeper starts from another's values, so the answers do not depend on which of them works first.
    """

    def __init__(self, hands: Hands, players: int, rule: StoppingRule, table: PaymentTable) -> None:
        self._hands = hands
        self._players = players
        self._rule = rule
        self._table = table
        self._last: dict[int, Array] = {}  # `BatchValues.waiting`, by the lanes

    def solve(self, batch: Batch, lanes: int, store: Array, guess: Array | None = None) -> BatchValues:
        """A batch's values, which the next batch writes over. Those of one's own turn also go into the store."""
        economy, _, fails = batch.kind
        waiting = self._last.pop(lanes, None)
        if waiting is None:
            waiting = aligned_empty(self._hands.count + 1, ROLLS, lanes)
            waiting[:] = 0
        if guess is not None:
            waiting[:] = guess
        values, moves = new_values(waiting, len(fails)), self._hands.moves(economy)
        task = sweeps.Task(batch.numbers, np.array(fails), self._players, guess is not None)
        outcome, progress = sweeps.UNSETTLED, sweeps.Progress()
        while outcome == sweeps.UNSETTLED and progress.sweeps < _MAX_SWEEPS[lanes]:
            check_wanted()
            outcome, reached = sweeps.solve(values, task, moves, self._table, store, self._rule, progress)
            progress = sweeps.Progress(*reached)
        if outcome != sweeps.SETTLED:
            raise TooSlowError(
                f"one payment would take this racer more than the limit of {MAX_TURNS:,.0f} turns, because sevens keep "
                "halving the hand; ask about fewer cards, a larger income or a higher hand_limit"
            )
        if economy.production and waiting[0, 0, 0] < MAX_TURNS:  # endless values would mislead
            self._last[lanes] = waiting
        return values


class Guesses:
    """Values that one pass over the layers leaves for the next, which then needs about half the sweeps.

    They also serve larger sets of hands. Only layers that are solved alone keep theirs: a wide batch is so like the one
    before that it gains nothing. They are kept in float32, which is close enough for a start.
    """

    def __init__(self, sets: dict[HandSet, Hands], alone: list[Batch]) -> None:
        self._sets = sets
        sizes = np.cumsum([4 * ROLLS * sets[batch.kind.hand_set].count for batch in alone])
        self._fitting = {batch.numbers[0] for batch, size in zip(alone, sizes, strict=True) if size <= _GUESSES_BYTES}
        self._waiting: dict[int, Array] = {}  # by layer
        self._rows: dict[Hands, Array] = {}

    def keep(self, batch: Batch, waiting: Array) -> None:
        if batch.numbers[0] in self._fitting and batch.kind.economy.production and waiting[0, 0, 0] < MAX_TURNS:
            self._waiting[batch.numbers[0]] = waiting.astype(np.float32)

    def of(self, batch: Batch, hands: Hands) -> Array | None:
        """For a batch of one layer, by [hand, rolls, lane]. A hand that was not solved gets a smaller one's values."""
        waiting = self._waiting.get(batch.numbers[0])
        solved = self._sets[batch.kind.hand_set]
        if waiting is None or hands is solved:
            return waiting
        if hands not in self._rows:
            self._rows[hands] = hands.numbers_in(solved)
        return waiting.take(self._rows[hands], axis=0)


class Solved(NamedTuple):
    """A batch's values. Later batches write over them."""

    batch: Batch
    values: BatchValues
    store: Array  # see `Solver.own_turn`

    def waiting(self, lane: int, hands: slice | int = slice(-1)) -> Array:
        """One layer's values by [hand, rolls before one's turn]."""
        return np.asarray(self.values.waiting[hands, :, lane] + self.values.bases[lane], float)

    def ending(self, lane: int, hands: slice | int = slice(-1)) -> Array:
        """One layer's values after ending a turn."""
        return np.asarray(self.values.ending[hands, lane] + self.values.bases[lane], float)


class Solver:
    """A schedule's layers over one level of hands, for a racer who starts with `hand`.

    All hands of `any_up_to` cards are followed too, as if the racer might start with any of them.
    """

    def __init__(self, schedule: Schedule, hand: Counts, level: float, tolerance: float, any_up_to: int = 0) -> None:
        self.guesses: Guesses | None = None  # where the next pass starts; see `means`
        self.schedule = schedule
        self.question = question = schedule.question
        self.hand = hand
        self.level = level
        self.tolerance = tolerance
        self.sets = self._gather_sets(any_up_to)
        counts = [hands.count for hands in self.sets.values()]
        self._counts = np.array([*counts, 1])[schedule.set_numbers]  # by layer
        self.states = int(self._counts[1:].sum())
        self.desert_share = self._counts[schedule.in_desert].sum() / max(1, self.states)  # of the states
        self.is_small = self.states <= _SMALL
        self._place, self.store_size = self._lay_out_store()
        income = _income_per_turn(question.racer)
        self.rough_turns = max(1.0, _ROUGH_FACTOR * question.cards / income) if income else 1.0
        self.check_memory(0)

    def _gather_sets(self, any_up_to: int) -> dict[HandSet, Hands]:
        sets = self.schedule.sets
        room = MAX_BYTES // self._bytes_per_hand() // max(1, len(sets))
        try:
            gathered = in_parallel(partial(Hands, self.question, self.hand, any_up_to, self.level, most=room), sets)
        except TooManyHandsError:
            cause = f"this question has more different hands than fit into the limit of {MAX_BYTES / 1e9:g} GB"
            remedy = "ask with fewer cards in hand or in one payment, fewer builds, or a looser tolerance"
            raise LimitError(cause, remedy=remedy) from None
        return dict(zip(sets, gathered, strict=True))

    def hands(self, key: LayerKey) -> Hands:
        """The set of hands that a layer follows."""
        return self.sets[self.schedule.kind(key).hand_set]

    def moves(self, key: LayerKey) -> Moves:
        """What rolls and trades do to a layer's hands."""
        return self.hands(key).moves(self.schedule.kind(key).economy)

    def _lay_out_store(self) -> tuple[Array, int]:
        """`PaymentTable.place`, and the size of the store, which begins with the finish.

        A layer takes the room of one of about its size that no layer will pay into again. The layers of one depth may
        be solved in any order.
        """
        schedule = self.schedule
        lengths = (self._counts + 1) * (1 + schedule.in_desert)
        rooms = np.ceil(_ROOM_STEP ** np.ceil(np.log(lengths) / math.log(_ROOM_STEP)) + 1).astype(int).tolist()
        free: defaultdict[int, list[int]] = defaultdict(list)  # places, by their room
        places, size = [0], len(_AT_THE_FINISH)
        for depth, outdated in zip(schedule.depths, schedule.last_paid_into, strict=True):
            for room in rooms[len(places) : depth[-1].numbers[-1] + 1]:
                if not free[room]:
                    free[room].append(size)
                    size += room
                places.append(free[room].pop())
            for number in outdated:
                free[rooms[number]].append(places[number])
        return np.stack([places, places + (self._counts + 1) * schedule.in_desert]), size

    @cached_property
    def table(self) -> PaymentTable:
        schedule = self.schedule
        numbers_later = cache(self._numbers_later)
        starts = np.cumsum([0, *(self.sets[link.hand_set].count + 1 for link in schedule.links)])
        paid = np.empty(starts[-1], np.uint32)
        for (hand_set, cost, later), start, end in zip(schedule.links, starts, starts[1:], strict=False):
            paid[start:end] = numbers_later(hand_set, later).take(self.sets[hand_set].paid(cost))
        links, after_advance = starts[schedule.link_numbers], self._place[0, schedule.after_advance]
        return PaymentTable(schedule.first, schedule.later, links, paid, self._place, after_advance)

    def _numbers_later(self, hand_set: HandSet, later: HandSet | None) -> Array:
        """Each hand's number in a later layer's set. At the finish there is one hand."""
        hands = self.sets[hand_set]
        if later is None:
            return np.asarray(np.arange(hands.count + 1) == hands.count, np.uint32)
        return hands.numbers_in(self.sets[later])

    def paid(self, key: LayerKey, payment: int) -> Array:
        """Each hand of a layer after one of its payments, by its number in the later layer."""
        start = int(self.table.link[self.table.first[self.schedule.numbers[key]] + payment])
        return self.table.paid[start : start + self.hands(key).count + 1]

    def new_store(self) -> Array:
        store = np.empty(self.store_size)
        store[: len(_AT_THE_FINISH)] = _AT_THE_FINISH
        return store

    def own_turn(self, number: int, store: Array, failed: bool = False) -> Array:
        """A layer's values on one's own turn, while they are in the store."""
        start = self._place[int(failed), number]
        return store[start : start + self._counts[number]]

    def _bytes_per_hand(self) -> int:
        economies = set(self.question.economies.values())
        rates = {economy.rates for economy in economies}
        links = len(self.schedule.links) // max(1, len(self.schedule.sets))
        tables = _ECONOMY_BYTES * len(economies) + _RATES_BYTES * len(rates) + _LINK_BYTES * links
        return _SET_BYTES + tables

    def bytes_needed(self, per_state: int = 0, stores: int = 1) -> int:
        """The memory for solving, with so many stores, and with `per_state` bytes kept for each hand of each layer."""
        counts = [hands.count for hands in self.sets.values()]
        sets = self._bytes_per_hand() * sum(counts) + _WIDE_BYTES * sum(n for n in counts if n <= _MOST_WIDE_HANDS)
        guesses = 2 * _GUESSES_BYTES  # those in use, and those being kept
        layers = _LAYER_BYTES * len(self.schedule) + per_state * self.states
        return sets + guesses + layers + 8 * stores * self.store_size

    def check_memory(self, per_state: int, stores: int = 1) -> None:
        """Refuse what would not fit. The arguments are those of `bytes_needed`."""
        size = self.bytes_needed(per_state, stores)
        if size > MAX_BYTES or self.states > _MAX_STATES:
            cause = (
                f"this question has {self.states:,} states of bill, builds and hand, and needs about {size / 1e9:.1f} "
                f"GB; the limits are {_MAX_STATES:,} and {MAX_BYTES / 1e9:g} GB"
            )
            remedy = "ask about a shorter route, fewer builds or a smaller hand, or give a looser tolerance"
            raise LimitError(cause, remedy=remedy)

    @cached_property
    def stopping_rule(self) -> StoppingRule:
        """Where it is cheap, the largest change counts for each card that a turn may trade or discard: a proof."""
        weight = _WEIGHT_OF_LARGEST
        if self.is_small:
            income = max(map(_income_per_turn, self.question.positions.racers.values()))
            weight = max(1.0, income + sum(self.hand) / self.rough_turns)
        return StoppingRule(SWEEPS_SHARE * self.tolerance, self.rough_turns, weight)

    def sweeps_error(self, mean: float) -> float:
        """What stopping the sweeps may cost. Slow layers stop later, which adds up like a harmonic series."""
        slowness = max(1, mean / self.rough_turns)
        return SWEEPS_SHARE * self.tolerance * (1 + math.log(slowness)) + ROUNDING * mean**2

    def means(self, starts: Sequence[LayerKey], seat: int, keep: bool = False) -> list[float]:
        """The mean own turns from each of these layers, with the solver's hand and `seat` rolls before acting.

        With `keep`, the values become the `guesses`.
        """
        kept = (
            Guesses(self.sets, [batch for batch in self.schedule.batches if not self.is_wide(batch)]) if keep else None
        )
        found = {FINISH: 1.0}
        wanted = {self.schedule.numbers[start]: start for start in starts}

        def read(solved: Solved) -> None:
            if kept:
                kept.keep(solved.batch, solved.values.waiting)
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                if number in wanted:
                    hand = self.hands(wanted[number]).number(self.hand)
                    whole_round = seat == self.question.racer.players
                    mean = float(solved.ending(lane, hand) if whole_round else 1 + solved.waiting(lane, hand)[seat])
                    found[wanted[number]] = finite_or_endless(mean)

        self.backwards(read)
        self.guesses = kept
        return [found[start] for start in starts]

    def turns_to_go(self, wanted: Mapping[LayerKey, Array]) -> dict[LayerKey, Array]:
        """The mean own turns, the present one included, for some hands of some layers, on one's own turn."""
        found = {}

        def read(solved: Solved) -> None:
            for number in solved.batch.numbers.tolist():
                if (key := self.schedule.keys[number]) in wanted:
                    turns = 1 + self.own_turn(number, solved.store)[wanted[key]]
                    found[key] = np.where(turns < _ENDLESS, turns, math.inf)

        self.backwards(read)
        return found

    def is_wide(self, batch: Batch) -> bool:
        """Whether a batch is worth solving side by side, and float32 is fine enough for it."""
        allowed_error, rough_turns, weight_of_largest = self.stopping_rule
        fine_enough = allowed_error / rough_turns / max(1, weight_of_largest) >= _FINEST_WIDE_CHANGE
        layers, hands = len(batch.numbers), self.sets[batch.kind.hand_set].count
        fits = hands <= (_MOST_PAIRED_HANDS if layers == 2 else _MOST_WIDE_HANDS)
        return layers > 1 and bool(batch.kind.economy.production) and fine_enough and fits

    def backwards(self, read: Callable[[Solved], None]) -> None:
        """Solve the layers from the finish backwards. Each batch is given to `read`, in the thread that solved it."""
        store, table = self.new_store(), self.table

        @cache
        def sweeper_for(economy: Economy, hand_set: HandSet) -> Sweeper:
            return Sweeper(self.sets[hand_set], self.question.racer.players, self.stopping_rule, table)

        def solve(batches: list[Batch]) -> None:
            economy, hand_set, _ = batches[0].kind
            sweeper = sweeper_for(economy, hand_set)
            for batch in batches:
                if self.is_wide(batch):
                    with suppress(TooSlowError):  # then float64 may still do it
                        read(Solved(batch, sweeper.solve(batch, WIDE, store), store))
                        continue
                for single in batch.singles():
                    guess = self.guesses.of(single, self.sets[hand_set]) if self.guesses else None
                    read(Solved(single, sweeper.solve(single, 1, store, guess), store))

        with using_threads(1 if self.states < _WORTH_A_THREAD * len(self.schedule.depths) else None):
            for depth in watched(self.schedule.depths, "solving"):
                by_sweeper: dict[tuple[Economy, HandSet], list[Batch]] = {}
                for batch in depth:
                    by_sweeper.setdefault((batch.kind.economy, batch.kind.hand_set), []).append(batch)
                in_parallel(solve, sorted(by_sweeper.values(), key=self._rows, reverse=True))

    def _rows(self, batches: list[Batch]) -> int:
        return len(batches) * self.sets[batches[0].kind.hand_set].count


def _income_per_turn(racer: Racer) -> float:
    return add_up(racer.income.values()) * racer.players
