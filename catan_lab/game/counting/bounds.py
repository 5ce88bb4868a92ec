"""The least and the most that one pile can hold of each resource."""

from collections.abc import Sequence
from typing import Self

from catan_lab.board.resources import NO_CARDS


class PileBounds:
    """A pile whose size is known. It starts with the `named` cards, and so many `unknown` ones."""

    def __init__(self, named: Sequence[int] = NO_CARDS, unknown: int = 0) -> None:
        self.size = sum(named) + unknown
        self.least = list(named)
        self.most = [count + unknown for count in named]

    def change(self, gains: Sequence[int]) -> None:
        """Add cards that were seen, or take them away where a gain is negative."""
        self.size += sum(gains)
        self.least = [max(0, least + gain) for least, gain in zip(self.least, gains, strict=True)]
        self.most = [most + gain for most, gain in zip(self.most, gains, strict=True)]
        self._tighten()

    def pass_unseen(self, count: int, target: Self | None) -> None:
        """Move cards that were not seen to another pile, or for None to the bank."""
        left = self.size - count
        if target is not None:
            target.size += count
            for resource, (least, most) in enumerate(zip(self.least, self.most, strict=True)):
                target.least[resource] += max(0, least - left)
                target.most[resource] += min(most, count)
            target._tighten()
        self.size = left
        self.least = [max(0, least - count) for least in self.least]
        self._tighten()

    def rule_out(self, resource: int) -> None:
        """Note that the pile has none of a resource."""
        self.most[resource] = 0
        self._tighten()

    def _tighten(self) -> None:
        """Each resource must leave room for the least of the others, and fill what their most cannot."""
        if self.least == self.most:
            return
        uncertain = self.size - sum(self.least)
        self.most = [min(most, least + uncertain) for least, most in zip(self.least, self.most, strict=True)]
        surplus = sum(self.most) - self.size
        self.least = [max(least, most - surplus) for least, most in zip(self.least, self.most, strict=True)]
