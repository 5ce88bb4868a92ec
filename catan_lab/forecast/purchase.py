"""The time to afford some cards."""

from collections.abc import Iterable
from typing import Any

from catan_lab.checks import check_type
from catan_lab.errors import LimitError
from catan_lab.forecast.times import Forecast
from catan_lab.island.resources import CardsLike, Counts
from catan_lab.rules.builds import Build, read_builds
from catan_lab.rules.prices import read_cost
from catan_lab.rules.racer import Racer
from catan_lab.solver.iteration import TOLERANCE
from catan_lab.solver.layers import FINISH, CourseQuestion, Key, Payment

MAX_COST = 30


class Purchase(CourseQuestion):
    """One payment."""

    def __init__(self, racer: Racer, builds: Iterable[Build], cost: Counts) -> None:
        super().__init__(racer, builds)
        self.cost, self.cards, self.marks = cost, sum(cost), ["paid"]
        self.aims.add(cost)

    def __reduce__(self) -> tuple[Any, ...]:
        return Purchase, (self.racer, self.positions.builds, self.cost)

    def advances(self, key: Key) -> list[Payment]:
        return [Payment(self.cost, FINISH, "")]


def time_to_afford(
    racer: Racer, cards: CardsLike, *, builds: Iterable[str] = (), tolerance: float = TOLERANCE
) -> Forecast:
    """The own turns until the racer can pay from the hand: for {"ore": 2}, "2 grain 3 ore" or "city", say."""
    check_type("racer", racer, Racer)
    cost = read_cost(cards)
    if sum(cost.counts) > MAX_COST:
        raise LimitError(f"one payment can have up to {MAX_COST} cards, not {sum(cost.counts):,}; ask about fewer")
    racer.replace(hand=cost, stash={})  # the game must have that many cards
    return Forecast(f"Affording {cost}", Purchase(racer, read_builds(builds), cost.counts), tolerance)
