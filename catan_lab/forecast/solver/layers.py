"""A question as a graph of layers, and the order in which to solve them. A layer is all about a racer but the hand.

A payment leads to a later layer, so the graph has no cycles and is solved from the finish backwards.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from catan_lab._progress import check_wanted
from catan_lab.board.building import COSTS
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Positions, Racer
from catan_lab.board.resources import Counts, chance
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import WIDE, Array

if TYPE_CHECKING:
    import networkx as nx

_MAX_LAYERS = 200_000
_KIND_OF_FINISH = -1  # each table by kind ends in an entry for the finish

Stage = str | int  # how far a racer has come: a tile of their route, or the tolls paid
LayerKey = Any  # hashable; each kind of question has its own


class HandSet(NamedTuple):
    """What decides the set of hands that a layer follows."""

    stashed: tuple[int, ...] = ()  # the resources that mostly go straight to the stash, so that few hands hold many
    is_rare: bool = False  # whether the race so seldom comes here that a small set will do
    has_first_hand: bool = True  # whether the hand that the racer starts with may still be held


class _LastLayer(Enum):
    """The one key that all questions share. As an enum, it is still itself after pickling."""

    FINISH = "finish"


FINISH = _LastLayer.FINISH


class Economy(NamedTuple):
    """What the dice and the bank give a racer."""

    production: tuple[tuple[int, Counts], ...]  # each total of the dice that pays, with its cards
    rates: Counts

    @classmethod
    def of(cls, racer: Racer) -> Economy:
        production = tuple((total, cards.counts) for total, cards in racer.production.items())
        return cls(production, tuple(racer.rates.values()))

    def gains(self) -> dict[Counts, float]:
        """The chance of each payout. Totals that pay the same are one outcome."""
        chances: dict[Counts, float] = {}
        for total, cards in self.production:
            chances[cards] = chances.get(cards, 0) + chance(total)
        return chances


class Payment(NamedTuple):
    """Cards that take a racer to a later layer."""

    cost: Counts
    to: LayerKey
    move: str  # as in a game file; empty where the car's progress tells it
    chance: float = 1.0  # below 1 for a try out of the desert; those come first among a layer's payments


class Layer(NamedTuple):
    """One state of the race apart from the hand: what comes in, and what can be paid."""

    economy: Economy
    payments: list[Payment]  # in the order that settles ties
    advancing: int  # how many of them, from the first, are not builds
    hand_set: HandSet

    @property
    def fails(self) -> tuple[float, ...]:
        """For each payment that is an exit from the desert, the chance that a turn's tries fail."""
        if self.payments[0].chance == 1:
            return ()
        return tuple(1 - payment.chance for payment in self.payments if payment.chance < 1)


class States(NamedTuple):
    """Some hands in one layer, with so many turns left before a deadline."""

    key: LayerKey
    left: int
    hands: Array  # their numbers


class Question(ABC):
    """The layers of one kind of question, for a racer and the builds allowed."""

    marks: Sequence[str]  # the tiles entered or harbours passed, in order
    aims: set[Counts]  # the payments that are saved up for in the hand
    cards: int  # about how many are still to pay
    enough_states = math.inf  # past so many, the set of hands grows no more
    first_level = 0  # of the sets of hands; a smaller set would say too little
    pace = 0.4  # the most of the error that one more level of hands is expected to leave; higher is safer, and slower

    def __init__(self, racer: Racer, builds: Iterable[Build]) -> None:
        self.racer = racer
        self.positions = Positions(racer, builds)
        self.economies = {built: Economy.of(racer) for built, racer in self.positions.racers.items()}
        self._builds_after = {
            built: [(COSTS[build.piece].counts, built | {build}, str(build)) for build in following]
            for built, following in self.positions.next.items()
        }
        self.aims = {COSTS[build.piece].counts for build in self.positions.builds}

    @abstractmethod
    def advances(self, key: LayerKey) -> list[Payment]:
        """The payments towards the finish. A key is a tuple that ends in the builds made."""

    def after_build(self, key: LayerKey, built: Built) -> LayerKey:
        """The same layer with more builds made."""
        return (*key[:-1], built)

    def hand_set(self, key: LayerKey) -> HandSet:
        return HandSet()

    def layer(self, key: LayerKey) -> Layer:
        built = key[-1]
        advances = self.advances(key)
        builds = [Payment(cost, self.after_build(key, more), move) for cost, more, move in self._builds_after[built]]
        return Layer(self.economies[built], advances + builds, len(advances), self.hand_set(key))

    def key(self, passed: int, stash: Counts, built: Built) -> LayerKey:
        """The layer of a racer with `passed` marks behind them."""
        return (passed, built) if passed < len(self.marks) else FINISH

    def first_key(self) -> LayerKey:
        """The layer in which the racer starts."""
        return self.key(0, self.racer.stash.counts, NO_BUILDS)

    def passed(self, key: LayerKey) -> int:
        """The marks behind a racer in this layer."""
        return len(self.marks) if key is FINISH else int(key[0])

    def marks_between(self, before: int, after: int) -> Sequence[int]:
        """The places in `marks` of those that lie between two values of `passed`."""
        return range(before, after)

    def progress(self, key: LayerKey) -> dict[str, int | str]:
        """How far a racer in this layer has come, as a table's columns."""
        return {"passed": self.passed(key)}

    def stash(self, key: LayerKey) -> Counts | None:
        """The stashed cards that the rest of the course will take; None if the race has no stash."""
        return None

    def drives(self, before: int, after: int) -> list[str]:
        """The moves that this progress takes, beyond those that the payments name."""
        return []

    def tidy(self, moves: list[str]) -> list[str]:
        """One turn's moves, as a player would make them."""
        return moves


class RaceQuestion(Question):
    """A question whose course runs over the map."""

    tiles: Tiles  # the racer's own first
    stages: Sequence[Stage]  # one for each of the tiles
    stage_name: str  # what the stages are, as a table's heading

    def passed_at(self, stage: Stage) -> int | None:
        """The marks behind a racer at this stage; None if it is not on the course."""
        return self.stages.index(stage) if stage in self.stages else None

    def keys_at(self, stage: Stage, stash: Counts, built: Built) -> dict[LayerKey, int]:
        """The layers that a racer at this stage may be in, each with the marks then behind them."""
        passed = self.passed_at(stage)
        return {} if passed is None else {self.key(passed, stash, built): passed}

    def open_routes(self, key: LayerKey, passed: int) -> list[Tiles]:
        """For one of `keys_at`, if the racer chooses a route: those still open from the stage, the likeliest first."""
        return []

    def lap_at(self, stage: Stage) -> int:
        """The lap that a racer at this stage is on."""
        return 1

    @abstractmethod
    def graph(self) -> nx.DiGraph[str]:
        """A new graph of the race's prices."""


def check_layers(count: int) -> None:
    if count > _MAX_LAYERS:
        raise LimitError(
            f"this question has more than the limit of {_MAX_LAYERS:,} states of bill and builds; "
            "ask about a shorter route, fewer laps or fewer builds"
        )


class LayerKind(NamedTuple):
    """What the layers of one batch have in common."""

    economy: Economy
    hand_set: HandSet
    fails: tuple[float, ...]


class Batch(NamedTuple):
    """Layers of one kind, of which none pays into another. They can be solved side by side."""

    kind: LayerKind
    numbers: Array

    def singles(self) -> list[Batch]:
        """A batch for each layer."""
        return [Batch(self.kind, self.numbers[lane : lane + 1]) for lane in range(len(self.numbers))]


class _Link(NamedTuple):
    """A cost, and the sets of hands before and after it is paid. Many payments share one."""

    hand_set: HandSet
    cost: Counts
    later_set: HandSet | None  # None at the finish


class Schedule:
    """The layers that can follow `starts`, numbered from the finish, which is 0. A payment leads to a lower number.

    Every level of hands uses the same schedule.

    Attributes
    ----------
    keys : list
        By number.
    numbers : dict
        By key.
    kinds : list of LayerKind
        By number, less 1.
    depths : list of list of Batch
        In the order of solving. No layer pays into another of its depth.
    batches : list of Batch
        The same in one list.
    last_paid_into : list of list of int
        For each depth, the layers that no later depth pays into.
    sets, set_numbers
        The different values of `Layer.hand_set`, and each layer's place among them; the finish comes after the last.
    first, later : array
        As in `PaymentTable`.
    links, link_numbers
        The different links, and each payment's place among them.
    advancing, after_advance : array
        How many of each layer's payments are not builds, and where the last of those leads.
    """

    def __init__(self, question: Question, starts: Iterable[LayerKey]) -> None:
        self.question = question
        self.layer = cache(question.layer)
        found = _Unfolded(question, starts)
        kinds, kind_numbers = [LayerKind(*kind) for kind in found.kinds], np.array(found.kind_numbers)
        counts, later = np.array(found.payment_counts), np.array(found.later, int)

        depths = _depths(counts, later)
        order = np.lexsort((kind_numbers, depths))
        renumbered = order.argsort()
        payment_order = renumbered.repeat(counts).argsort(kind="stable")
        self.keys = [found.keys[at] for at in order.tolist()]
        self.numbers: dict[LayerKey, int] = {key: number for number, key in enumerate(self.keys)}
        self.kinds: list[LayerKind] = [kinds[number] for number in kind_numbers[order[1:]].tolist()]
        self.first = np.append(0, counts[order].cumsum())
        self.later = renumbered[later[payment_order]]
        self.advancing = np.array(found.advancing)[order]
        self.after_advance = np.append(0, self.later[self.first[1:-1] + self.advancing[1:] - 1])

        self._describe_kinds(kinds, kind_numbers[order])
        self._find_links(list(found.costs), np.array(found.cost_numbers, int)[payment_order])
        self.depths = _batches(kinds, kind_numbers[order], depths[order])
        self.batches = [batch for depth in self.depths for batch in depth]
        self._find_last_payers(depths[order])

    def __len__(self) -> int:
        """The layers, without the finish."""
        return len(self.kinds)

    def kind(self, key: LayerKey) -> LayerKind:
        return self.kinds[self.numbers[key] - 1]

    def _find_last_payers(self, depths: Array) -> None:
        last = depths.copy()
        np.maximum.at(last, self.later, depths.repeat(np.diff(self.first)))
        self.last_paid_into: list[list[int]] = [[] for _ in self.depths]
        for number, depth in enumerate(last[1:].tolist(), 1):
            self.last_paid_into[depth - 1].append(number)

    def _describe_kinds(self, kinds: list[LayerKind], kind_numbers: Array) -> None:
        self.sets = list(dict.fromkeys(kind.hand_set for kind in kinds))
        self.set_numbers = np.array([*(self.sets.index(kind.hand_set) for kind in kinds), len(self.sets)])[kind_numbers]
        self.in_desert = np.array([*(bool(kind.fails) for kind in kinds), False])[kind_numbers]

    def _find_links(self, costs: list[Counts], cost_numbers: Array) -> None:
        shape = (len(self.sets) + 1, len(costs) + 1, len(self.sets) + 1)
        sets_before = self.set_numbers.repeat(np.diff(self.first))
        codes = np.ravel_multi_index((sets_before, cost_numbers, self.set_numbers[self.later]), shape)
        different, self.link_numbers = np.unique(codes, return_inverse=True)
        sets_after = [*self.sets, None]
        self.links = [
            _Link(self.sets[before], costs[cost], sets_after[after])
            for before, cost, after in zip(*np.unravel_index(different, shape), strict=True)
        ]


class _Unfolded:
    """The layers in the order in which they are found, the finish first.

    Only numbers are kept of them: so many objects would keep Python's garbage collector busy for most of the time.
    """

    def __init__(self, question: Question, starts: Iterable[LayerKey]) -> None:
        self.keys = keys = list(dict.fromkeys([FINISH, *starts]))
        self.kinds: dict[tuple[Economy, HandSet, tuple[float, ...]], int] = {}
        self.costs: dict[Counts, int] = {}
        self.kind_numbers, self.payment_counts, self.advancing = [_KIND_OF_FINISH], [0], [0]  # by layer
        self.cost_numbers: list[int] = []  # by payment
        self.later: list[int] = []
        found = {key: at for at, key in enumerate(keys)}
        while len(self.advancing) < len(keys):
            layer = question.layer(keys[len(self.advancing)])
            kind = (layer.economy, layer.hand_set, layer.fails)
            self.kind_numbers.append(self.kinds.setdefault(kind, len(self.kinds)))
            self.payment_counts.append(len(layer.payments))
            self.advancing.append(layer.advancing)
            for cost, to, _, _ in layer.payments:
                at = found.setdefault(to, len(keys))
                if at == len(keys):
                    keys.append(to)
                self.later.append(at)
                self.cost_numbers.append(self.costs.setdefault(cost, len(self.costs)))
            check_layers(len(keys))
            check_wanted()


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


def _batches(kinds: list[LayerKind], kind_numbers: Array, depths: Array) -> list[list[Batch]]:
    """By depth, from 1."""
    numbers = np.arange(len(depths))
    changes = 1 + np.flatnonzero(np.diff(kind_numbers) | np.diff(depths))
    batches: list[list[Batch]] = [[] for _ in range(depths[-1])]
    for first, end in pairwise([*changes.tolist(), len(numbers)]):
        kind, run = kinds[kind_numbers[first]], numbers[first:end]
        batches[depths[first] - 1] += [Batch(kind, run[at : at + WIDE]) for at in range(0, len(run), WIDE)]
    return batches
