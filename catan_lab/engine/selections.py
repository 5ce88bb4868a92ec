"""Every way to choose so many cards of a pile, counted without being listed."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from catan_lab.board.resources import Cards, Counts, cards_of
from catan_lab.engine.moves import Move


@lru_cache(maxsize=1 << 16)
def _ways(pile: Counts, count: int) -> int:
    """In how many ways `count` cards can be chosen from a pile, given as its count of each resource."""
    if not pile:
        return int(count == 0)
    return sum([_ways(pile[1:], count - taken) for taken in range(min(pile[0], count) + 1)])


class Selections(Sequence[Move]):
    """The moves that `move_for` makes of those choices. Each is built only when it is asked for."""

    def __init__(self, pile: Mapping[str, int], count: int, move_for: Callable[[Cards], Move]) -> None:
        self._pile = tuple(pile.values())
        self._count = count
        self._move_for = move_for

    def __len__(self) -> int:
        return _ways(self._pile, self._count)

    def __getitem__(self, nth: Any) -> Any:
        if not 0 <= nth < len(self):
            raise IndexError(nth)
        chosen = []
        left = self._count
        for index in range(len(self._pile)):
            later_resources = self._pile[index + 1 :]
            # The choices are in order of how many they take of this resource. Skip the groups before the nth.
            taken = 0
            while nth >= (group_size := _ways(later_resources, left - taken)):
                nth -= group_size
                taken += 1
            chosen.append(taken)
            left -= taken
        return self._move_for(cards_of(tuple(chosen)))
