"""Values that one pass over the layers leaves for the next, which then needs about half the sweeps.

Only layers that are solved alone keep theirs. A wide batch is so like the one before that it gains nothing.
"""

from catan_lab.solver.hands import Hands
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.schedule import Batch, Stashed
from catan_lab.solver.sweeps import MAX_TURNS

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
