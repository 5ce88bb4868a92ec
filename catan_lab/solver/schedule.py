"""The layers of a question in the order of solving, and in batches. Every level of hands uses the same schedule."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from catan_lab.board.resources import Counts
from catan_lab.solver.kernels.simd import WIDE
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.layers import FINISH, Economy, Key, Layer, Question, check_layers

Stashed = tuple[int, ...]  # as in `Layer`; it tells which set of hands a layer follows


class Kind(NamedTuple):
    """What the layers of one batch have in common."""

    economy: Economy
    stashed: Stashed
    fail: float  # the chance that a turn's tries out of the desert fail; 0 elsewhere
    like: Hashable


class Batch(NamedTuple):
    """Layers of one kind, of which none pays into another. They can be solved side by side."""

    kind: Kind
    numbers: Array

    def singles(self) -> list["Batch"]:
        """A batch for each layer."""
        return [Batch(self.kind, self.numbers[lane : lane + 1]) for lane in range(len(self.numbers))]


class Link(NamedTuple):
    """A cost, and the sets of hands before and after it is paid. Many payments share one."""

    stashed: Stashed
    cost: Counts
    later_stashed: Stashed | None  # None at the finish


class Schedule:
    """The layers that can follow `starts`, numbered from the finish, which is 0. A payment leads to a lower number.

    Attributes
    ----------
    keys, layers : list
        By number. The finish has a key, and None for a layer.
    numbers : dict
        By key.
    batches : list of Batch
        In the order of solving.
    sets, set_numbers
        The different values of `Layer.stashed`, and each layer's place among them; the finish comes after the last.
    first, later : array
        As in `PaymentTable`.
    links, link_numbers
        The different links, and each payment's place among them.
    after_advance : array
        Where each layer's last payment that is not a build leads.
    """

    def __init__(self, question: Question, starts: Iterable[Key]) -> None:
        self.question = question
        keys, layers, later = _unfold(question, starts)
        kinds: dict[Kind, int] = {}
        kind_numbers = np.array([-1] + [kinds.setdefault(_kind_of(layer), len(kinds)) for layer in layers])
        counts = np.array([0] + [len(layer.payments) for layer in layers])
        costs: dict[Counts, int] = {}
        cost_numbers = [costs.setdefault(paid.cost, len(costs)) for layer in layers for paid in layer.payments]

        depths = _depths(counts, later)
        order = np.lexsort((kind_numbers, depths))
        renumbered = order.argsort()
        payment_order = renumbered.repeat(counts).argsort(kind="stable")
        self.keys = [keys[found] for found in order.tolist()]
        self.numbers: dict[Key, int] = {key: number for number, key in enumerate(self.keys)}
        self._layers: list[Layer] = [layers[found - 1] for found in order[1:].tolist()]
        self.first = np.append(0, counts[order].cumsum())
        self.later = renumbered[later[payment_order]]
        last_advances = self.first[1:-1] + np.array([layer.advancing - 1 for layer in self._layers], int)
        self.after_advance = np.append(0, self.later[last_advances])

        self._describe_kinds(list(kinds), kind_numbers[order])
        self._find_links(list(costs), np.array(cost_numbers, int)[payment_order])
        self.batches = _batches(list(kinds), kind_numbers[order], depths[order])

    def __len__(self) -> int:
        """The layers, without the finish."""
        return len(self._layers)

    def layer(self, key: Key) -> Layer:
        return self._layers[self.numbers[key] - 1]

    def _describe_kinds(self, kinds: list[Kind], kind_numbers: Array) -> None:
        """The finish has the kind -1, so each table by kind ends in an entry for it."""
        self.sets = list(dict.fromkeys(kind.stashed for kind in kinds))
        self.set_numbers = np.array([*(self.sets.index(kind.stashed) for kind in kinds), len(self.sets)])[kind_numbers]
        self.in_desert = np.array([*(kind.fail > 0 for kind in kinds), False])[kind_numbers]

    def _find_links(self, costs: list[Counts], cost_numbers: Array) -> None:
        shape = (len(self.sets) + 1, len(costs) + 1, len(self.sets) + 1)
        sets_before = self.set_numbers.repeat(np.diff(self.first))
        codes = np.ravel_multi_index((sets_before, cost_numbers, self.set_numbers[self.later]), shape)
        different, self.link_numbers = np.unique(codes, return_inverse=True)
        sets_after = [*self.sets, None]
        self.links = [
            Link(self.sets[before], costs[cost], sets_after[after])
            for before, cost, after in zip(*np.unravel_index(different, shape), strict=True)
        ]


def _kind_of(layer: Layer) -> Kind:
    return Kind(layer.economy, layer.stashed, 1 - layer.payments[0].chance, layer.like)


def _unfold(question: Question, starts: Iterable[Key]) -> tuple[list[Key], list[Layer], Array]:
    """The keys as they are found, the finish first; the others' layers; and the key that each payment leads to."""
    keys = list(dict.fromkeys([FINISH, *starts]))
    found = {key: at for at, key in enumerate(keys)}
    layers: list[Layer] = []
    later = []
    while len(layers) + 1 < len(keys):
        layers.append(question.layer(keys[len(layers) + 1]))
        for payment in layers[-1].payments:
            at = found.setdefault(payment.to, len(keys))
            if at == len(keys):
                keys.append(payment.to)
            later.append(at)
        check_layers(len(keys))
    return keys, layers, np.array(later, int)


def _depths(payment_counts: Array, later: Array) -> Array:
    """The most payments that each layer can take to the finish."""
    depths = np.zeros(len(payment_counts), int)
    first_payments = payment_counts.cumsum()[:-1]
    while len(later):
        deeper = 1 + np.maximum.reduceat(depths[later], first_payments)
        if (deeper == depths[1:]).all():
            break
        depths[1:] = deeper
    return depths


def _batches(kinds: list[Kind], kind_numbers: Array, depths: Array) -> list[Batch]:
    numbers = np.arange(len(depths))
    changes = 1 + np.flatnonzero(np.diff(kind_numbers) | np.diff(depths))
    return [
        Batch(kinds[kind_numbers[run[0]]], run[at : at + WIDE])
        for run in np.split(numbers, changes)[1:]
        for at in range(0, len(run), WIDE)
    ]
