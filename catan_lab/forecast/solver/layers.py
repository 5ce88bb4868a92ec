"""A question as a graph of layers: all that matters about a racer except the hand.

A payment leads to a later layer, so the graph has no cycles and is solved from the finish backwards.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab.board.building import COSTS
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Positions, Racer
from catan_lab.board.resources import Counts, chance
from catan_lab.errors import LimitError

if TYPE_CHECKING:
    import networkx as nx

MAX_LAYERS = 200_000
FINISH = None  # the key of the last layer

Stage = str | int  # how far a racer has come: a tile of their route, or the tolls paid
LayerKey = Any  # hashable; each kind of question has its own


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
    chance: float = 1.0  # below 1 for a try out of the desert, which is then the layer's first payment


class Layer(NamedTuple):
    """One state of the race apart from the hand: what comes in, and what can be paid."""

    economy: Economy
    payments: list[Payment]  # in the order that settles ties
    advancing: int  # how many of them, from the first, are not builds
    like: Hashable  # see `Question.like`
    stashed: tuple[int, ...]  # the resources that mostly go straight to the stash


class States(NamedTuple):
    """Some hands in one layer, with so many turns left before a deadline."""

    key: LayerKey
    left: int
    hands: Any  # an array of their numbers


class Question(ABC):
    """The layers of one kind of question, for a racer and the builds allowed."""

    aims: set[Counts]  # the payments that are saved up for in the hand
    cards: int  # about how many are still to pay
    first_level = 0  # of the sets of hands; a smaller set would say too little
    pace = 0.4  # the most of the error that one more level of hands is expected to leave; set by trial

    def __init__(self, racer: Racer, builds: Iterable[Build]) -> None:
        self.racer = racer
        self.positions = Positions(racer, builds)
        self.economies = {built: Economy.of(racer) for built, racer in self.positions.racers.items()}
        self._builds_after = {built: self._list_builds(built) for built in self.positions.racers}
        self.aims = {COSTS[build.piece].counts for build in self.positions.builds}

    def _list_builds(self, built: Built) -> list[tuple[Counts, Built, str]]:
        """For each build that can come next: its cost, the builds then made, and its move."""
        return [(COSTS[build.piece].counts, built | {build}, str(build)) for build in self.positions.next[built]]

    @abstractmethod
    def advances(self, key: LayerKey) -> list[Payment]:
        """The payments towards the finish. A key is a tuple that ends in the builds made."""

    def after_build(self, key: LayerKey, built: Built) -> LayerKey:
        """The same layer with more builds made."""
        return (*key[:-1], built)

    def like(self, key: LayerKey) -> Hashable:
        """A label that twin layers share, or None. Twins' values differ by about a constant, as a lap apart.

        It only saves time: the sweeps of one twin start from the values of the other.
        """
        return None

    def stashed(self, key: LayerKey) -> tuple[int, ...]:
        """The resources that mostly go straight to the stash in this layer, so that few hands hold many."""
        return ()

    def layer(self, key: LayerKey) -> Layer:
        built = key[-1]
        advances = self.advances(key)
        builds = [Payment(cost, self.after_build(key, more), move) for cost, more, move in self._builds_after[built]]
        return Layer(self.economies[built], advances + builds, len(advances), self.like(key), self.stashed(key))


def check_layers(count: int) -> None:
    if count > MAX_LAYERS:
        raise LimitError(
            f"this question has more than the limit of {MAX_LAYERS:,} states of bill and builds; "
            "ask about a shorter route, fewer laps or fewer builds"
        )


class CourseQuestion(Question):
    """A question with one course, along which a layer has a place."""

    marks: Sequence[str]  # the tiles entered or harbours passed, in order

    def key(self, passed: int, stash: Counts, built: Built) -> LayerKey:
        """The layer of a racer with `passed` marks behind them."""
        return (passed, built) if passed < len(self.marks) else FINISH

    def first_key(self) -> LayerKey:
        """The layer in which the racer starts."""
        return self.key(0, self.racer.stash.counts, NO_BUILDS)

    def passed(self, key: LayerKey) -> int:
        """The marks behind a racer in this layer."""
        return len(self.marks) if key is FINISH else int(key[0])

    def stash(self, key: LayerKey) -> Counts | None:
        """The stashed cards that the rest of the course will take; None if the race has no stash."""
        return None

    def drives(self, before: int, after: int) -> list[str]:
        """The moves that this progress takes, beyond those that the payments name."""
        return []

    def tidy(self, moves: list[str]) -> list[str]:
        """One turn's moves, as a player would make them."""
        return moves


class RaceQuestion(CourseQuestion):
    """A question whose course runs over the map."""

    tiles: Tiles  # the racer's own first

    @abstractmethod
    def passed_at(self, stage: Stage) -> int | None:
        """The marks behind a racer at this stage; None if it is not on the course."""

    @abstractmethod
    def graph(self) -> nx.DiGraph[str]:
        """A new graph of the race's prices."""
