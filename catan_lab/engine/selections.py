"""Every way to choose so many cards of a pile, counted without being listed."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from catan_lab.engine.moves import Move
from catan_lab.island.resources import Cards, Counts, cards_of


@lru_cache(maxsize=1 << 16)
def _ways(pile: Counts, count: int) -> int:
    if not pile:
        return int(count == 0)
    return sum([_ways(pile[1:], count - taken) for taken in range(min(pile[0], count) + 1)])


class Selections(Sequence[Move]):
    """The moves that `move_for` makes of those choices."""

    def __init__(self, pile: Mapping[str, int], count: int, move_for: Callable[[Cards], Move]) -> None:
        self._pile, self._count, self._move_for = tuple(pile.values()), count, move_for

    def __len__(self) -> int:
        return _ways(self._pile, self._count)

    def __getitem__(self, nth: Any) -> Any:
        if not 0 <= nth < len(self):
            raise IndexError(nth)
        chosen, left = [], self._count
        for at in range(len(self._pile)):
            taken, rest = 0, self._pile[at + 1 :]
            while nth >= (ways := _ways(rest, left - taken)):
                nth, taken = nth - ways, taken + 1
            chosen.append(taken)
            left -= taken
        return self._move_for(cards_of(tuple(chosen)))
