"""A fixed list of tolls, as the quick estimate and the solver see it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab.board.places import position
from catan_lab.board.racer import NO_BUILDS, Build, Racer
from catan_lab.board.resources import GENERIC, NO_CARDS, RESOURCES, Counts, counts_of_one
from catan_lab.forecast.estimate import ANY, KEPT_IN_HAND, Amounts, CourseBook, IncomeAndRates, Payments
from catan_lab.forecast.solver.layers import LayerKey, Payment, RaceQuestion, Stage

if TYPE_CHECKING:
    import networkx as nx

    from catan_lab.engine.table import Player


class Toll(NamedTuple):
    """The price of one step of a race."""

    here: str
    to: str
    harbour: str  # the tile where it is paid
    resource: str | None  # None where any one resource will do
    cards: int

    @property
    def resources(self) -> Sequence[str | None]:
        """Those in which it can be paid. A free toll has the one entry None."""
        if not self.cards:
            return (None,)
        return RESOURCES if self.resource is None else (self.resource,)

    def cost_in(self, resource: str | None) -> Counts:
        return NO_CARDS if resource is None else counts_of_one(resource, self.cards)


def toll_graph(tolls: Sequence[Toll]) -> nx.DiGraph[str]:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    tiles = [toll.here for toll in tolls] + [toll.to for toll in tolls]
    graph.add_nodes_from((tile, {"pos": position(tile)}) for tile in tiles)
    for toll in tolls:
        graph.add_edge(toll.here, toll.to, weight=toll.cards, toll=toll.resource or GENERIC, harbour=toll.harbour)
    return graph


class TollBook(CourseBook):
    """There is one course from each start, and no road changes it."""

    def __init__(self, tolls_from: Callable[[str], Sequence[Toll]]) -> None:
        self._tolls_from = tolls_from
        self._payments: dict[str, list[tuple[int, int]]] = {}
        self._courses: dict[tuple[str, int], Payments] = {}  # by start and tolls paid

    def _payments_from(self, start: str) -> list[tuple[int, int]]:
        if start not in self._payments:
            self._payments[start] = [
                (ANY if toll.resource is None else RESOURCES.index(toll.resource), toll.cards)
                for toll in self._tolls_from(start)
            ]
        return self._payments[start]

    def quickest(
        self, start: str, tolls: int, roads: Collection[str], earnings: IncomeAndRates, held: Amounts, count: int
    ) -> list[Payments]:
        if (start, tolls) not in self._courses:
            payments = tuple(self._payments_from(start)[tolls:])
            bill = [0] * (ANY + 1)
            for resource, cards in payments:
                bill[resource] += cards
            self._courses[start, tolls] = Payments(payments, tuple(bill[:ANY]), bill[ANY], KEPT_IN_HAND)
        return [self._courses[start, tolls]]

    def visible_progress(self, player: Player) -> float:
        return 0.0 if player.start is None else player.tolls / len(self._payments_from(player.start))


class TollQuestion(RaceQuestion):
    """A layer is the tolls paid and the builds made. `tolls` are those of the whole race, of which some are `paid`."""

    def __init__(self, racer: Racer, builds: Iterable[Build], tolls: Sequence[Toll], paid: int, verb: str) -> None:
        super().__init__(racer, builds)
        self.tolls, self.paid, self._verb = tolls, paid, verb
        self._ahead = tolls[paid:]
        self.tiles = (self._ahead[0].here, *(toll.to for toll in self._ahead))
        self.marks = [toll.harbour for toll in self._ahead]
        self.cards = sum(toll.cards for toll in self._ahead)
        self.aims |= {way.cost for passed in range(len(self._ahead)) for way in self.advances((passed, NO_BUILDS))}

    def __reduce__(self) -> tuple[Any, ...]:
        return TollQuestion, (self.racer, self.positions.builds, self.tolls, self.paid, self._verb)

    def advances(self, key: LayerKey) -> list[Payment]:
        passed, built = key
        toll, next_layer = self._ahead[passed], self.key(passed + 1, NO_CARDS, built)
        return [
            Payment(toll.cost_in(resource), next_layer, f"{self._verb} {resource}" if resource else self._verb)
            for resource in toll.resources
        ]

    def like(self, key: LayerKey) -> Hashable:
        passed, built = key
        return self._ahead[passed].here, built

    def passed_at(self, stage: Stage) -> int | None:
        return stage - self.paid if isinstance(stage, int) and stage >= self.paid else None

    def graph(self) -> nx.DiGraph[str]:
        return toll_graph(self.tolls)
