"""One batch after another, each starting from the best values at hand. kernels/sweeps.py does the sweeps."""

import numpy as np

from catan_lab._progress import check_wanted
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import MAX_TURNS, ROLLS, WIDE, Array, sweeps
from catan_lab.forecast.kernels.simd import aligned_empty
from catan_lab.forecast.kernels.values import BatchValues, PaymentTable
from catan_lab.forecast.solver.hands import Hands
from catan_lab.forecast.solver.layers import Batch, HandSet

_MAX_SWEEPS = {1: 20_000, WIDE: 40}  # by the lanes
GUESSES_BYTES = 20_000_000  # the most that one pass keeps for the next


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

    def __init__(self, hands: Hands, players: int, rule: sweeps.StoppingRule, table: PaymentTable) -> None:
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
        self._fitting = {batch.numbers[0] for batch, size in zip(alone, sizes, strict=True) if size <= GUESSES_BYTES}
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
