"""Chance for play-outs, spread evenly so that few of them tell more.

Play-outs come in batches of 36. Within a batch, each turn's roll shows each of the 36 throws of two dice exactly once,
in an order of its own: a Latin hypercube. So every play-out has fair dice, and no batch has too many 7s in any turn.
"""

from collections import Counter

from catan_lab.board.resources import THROWS
from catan_lab.engine.moves import Luck, stream

BATCH = len(THROWS)


class Batch:
    """The draws of 36 play-outs."""

    def __init__(self, seed: int, number: int) -> None:
        self.seed = seed
        self.number = number
        self._draws: dict[object, list[float]] = {}

    def draws(self, event: object) -> list[float]:
        """A number for each play-out, one from each 36th of the range from 0 to 1."""
        if event not in self._draws:
            source = stream(self.seed, f"batch {self.number} {event}")
            parts = source.sample(range(BATCH), BATCH)
            self._draws[event] = [(part + source.random()) / BATCH for part in parts]
        return self._draws[event]


class SpreadLuck(Luck):
    """The luck of one play-out of a batch.

    Thefts and other draws go by the turn in which they fall. One more theft early on then leaves all later ones as they
    were, so that two choices can be compared on the same luck.
    """

    def __init__(self, batch: Batch, index: int) -> None:
        super().__init__(batch.seed)
        self._batch = batch
        self._index = index
        self._last_roll = 0  # the turn of the last roll
        self._drawn = Counter[tuple[str, int]]()

    def _draw(self, name: str, nth: int) -> float:
        if name == "dice":
            self._last_roll = nth
            return self._batch.draws(nth)[self._index]
        moment = (name, self._last_roll)
        self._drawn[moment] += 1
        return self._batch.draws((moment, self._drawn[moment]))[self._index]
