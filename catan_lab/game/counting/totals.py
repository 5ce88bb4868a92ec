"""The ways in which the resource cards may be shared out, each with its chance.

A *case* gives each holder's cards by resource, with hand and stash together. The bank is the last holder. A sixth
column counts cards that the case leaves open. Those become a resource only when their holder turns out to have it,
so that a hand of "9 ?" is one case, and not 715.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.building import BANK
from catan_lab.board.places import add_up
from catan_lab.board.resources import RESOURCES
from catan_lab.forecast.estimate import Floats

Ints = NDArray[np.int16]

OPEN = len(RESOURCES)  # the column of the cards that a case leaves open
THE_BANK = -1  # as a holder
MAX_CASES = 300  # games between planners seldom need a quarter as many
_LEAST_CHANCE = 1e-30  # so that no possible case is lost to rounding, however long the game


class Totals:
    """The cases, as `cases[case, holder, column]`, and their `chances`. It starts with one case."""

    def __init__(self, start: Sequence[Sequence[int]]) -> None:
        self.cases: Ints = np.array([start], dtype=np.int16)
        self.chances: Floats = np.ones(1)

    def add(self, holder: int, gains: Sequence[int]) -> None:
        """Cards that were seen to come, or to go if negative. `fit` must follow."""
        self.cases[:, holder, :OPEN] += np.array(gains, dtype=np.int16)

    def pass_unseen(self, source: int, target: int, likelihoods: Floats) -> None:
        """Move one card, which is of each column with `likelihoods[case, column]`."""
        self._branch(source, target, likelihoods, arrives_as=None)

    def pass_seen(self, source: int, target: int, likelihoods: Floats, resource: int, share: float) -> None:
        """The same, for a card that proved to be this resource. An open card is one with the chance `share`."""
        fitting = np.zeros_like(likelihoods)
        fitting[:, resource] = likelihoods[:, resource]
        fitting[:, OPEN] = likelihoods[:, OPEN] * share
        self._branch(source, target, fitting, arrives_as=resource)

    def _branch(self, source: int, target: int, likelihoods: Floats, arrives_as: int | None) -> None:
        parents, columns = likelihoods.nonzero()
        cases, rows = self.cases[parents], np.arange(len(parents))
        cases[rows, source, columns] -= 1
        cases[rows, target, columns if arrives_as is None else arrives_as] += 1
        self.cases = cases
        self.chances = self.chances[parents] * likelihoods[parents, columns]
        self._drop_beyond_supply()
        self._merge_equal_cases()
        if len(self.cases) > MAX_CASES:
            self._blur_unlikely_cases()

    def fit(self, least: Ints, most: Ints, shares_of: Callable[[int], Sequence[float]]) -> None:
        """Keep the cases that can meet these bounds, by holder and resource.

        Open cards make up what a holder lacks. `shares_of(player)` is each resource's chance for such a card.
        """
        named = self.cases[:, :, :OPEN]
        if (named > most).any():
            self._keep(np.asarray((named <= most).all(axis=(1, 2))))
        if (self.cases[:, :, :OPEN] < least).any():
            self._name_open_cards(least, shares_of)

    def _name_open_cards(self, least: Ints, shares_of: Callable[[int], Sequence[float]]) -> None:
        lacking = np.maximum(least - self.cases[:, :, :OPEN], 0)
        has_enough = (lacking.sum(axis=2) <= self.cases[:, :, OPEN]).all(axis=1)
        self._keep(has_enough)
        lacking = lacking[has_enough]
        lacking_players = lacking[:, :THE_BANK]
        for case, player, resource in np.argwhere(lacking_players).tolist():
            open_cards, needed = int(self.cases[case, player, OPEN]), int(lacking[case, player, resource])
            self.chances[case] *= _chance_of_at_least(needed, open_cards, shares_of(player)[resource])
        self.cases[:, :, :OPEN] += lacking
        self.cases[:, :, OPEN] -= lacking.sum(axis=2, dtype=np.int16)
        self._drop_beyond_supply()

    def _keep(self, wanted: NDArray[np.bool_]) -> None:
        """Drop all other cases."""
        self.cases = self.cases[wanted]
        chances = self.chances[wanted]
        self.chances = np.maximum(chances / chances.sum(), _LEAST_CHANCE)

    def _drop_beyond_supply(self) -> None:
        self._keep((self.cases[:, :, :OPEN].sum(axis=1) <= BANK).all(axis=1))

    def _merge_equal_cases(self) -> None:
        rows = self.cases.reshape(len(self.cases), -1)
        as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()  # far quicker to sort than rows are
        _, firsts, groups = np.unique(as_bytes, return_index=True, return_inverse=True)
        self.cases = self.cases[firsts]
        self.chances = np.asarray(np.bincount(groups, self.chances), dtype=float)

    def _blur_unlikely_cases(self) -> None:
        """Put one case in their place, which leaves open all that they differ in. So the truth is never dropped."""
        order = np.argsort(-self.chances, kind="stable")
        likely, unlikely = order[: MAX_CASES - 1], order[MAX_CASES - 1 :]
        blurred = self.cases[unlikely].min(axis=0)
        blurred[:, OPEN] += self.cases[0].sum(axis=1) - blurred.sum(axis=1)
        self.chances = np.append(self.chances[likely], self.chances[unlikely].sum())
        self.cases = np.concatenate([self.cases[likely], [blurred]])


@lru_cache(maxsize=4096)
def _chance_of_at_least(needed: int, cards: int, share: float) -> float:
    """The binomial distribution's upper tail."""
    return add_up(comb(cards, hits) * share**hits * (1 - share) ** (cards - hits) for hits in range(needed, cards + 1))
