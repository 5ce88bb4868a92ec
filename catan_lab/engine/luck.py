"""Where chance outcomes come from."""

import random
from collections.abc import Mapping

from catan_lab.board.resources import THROWS
from catan_lab.errors import ReadError


def stream(seed: int, name: object) -> random.Random:
    """One of a seed's independent streams. A string seeds alike in every process."""
    return random.Random(f"{seed} {name}")


class Luck:
    """The nth draw of each stream is fixed by the seed, so a branch, or other rules, meet the same dice."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._streams: dict[str, tuple[random.Random, list[float]]] = {}

    def _draw(self, name: str, nth: int) -> float:
        """The `nth` number, between 0 and 1, of the stream with this name."""
        if name not in self._streams:
            self._streams[name] = stream(self.seed, name), []
        source, drawn = self._streams[name]
        while len(drawn) <= nth:
            drawn.append(source.random())
        return drawn[nth]

    def roll(self, name: str, nth: int) -> int:
        """The total of two dice."""
        return THROWS[int(self._draw(name, nth) * len(THROWS))]

    def pick(self, name: str, nth: int, pile: Mapping[str, int]) -> str:
        """A card of the pile, each as likely as any other. The pile is left as it is."""
        cards = [card for card, count in pile.items() for _ in range(count)]
        return cards[int(self._draw(name, nth) * len(cards))]


def require_luck(luck: Luck | None, outcome: str) -> Luck:
    """The source of an outcome that a move leaves open. A game file has none, so its move is refused."""
    if luck is None:
        raise ReadError(f"a game file holds every chance outcome, so this move needs {outcome}")
    return luck
