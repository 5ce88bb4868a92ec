"""The steps that a car can drive, and the price of each (R4 to R6)."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from catan_lab.board.board import Board
from catan_lab.island.dice import WAYS
from catan_lab.island.places import LAND, NEIGHBOURS, SIDE_BETWEEN, SIDES_OF, TILES, Tiles
from catan_lab.island.resources import RESOURCES, Counts
from catan_lab.rules.options import Rules


class Step(NamedTuple):
    """What one racer pays to drive onto one tile."""

    resource: str | None  # None for the desert
    cards: int
    road: str | None  # the racer's road that halves it
    chance: float  # that one try succeeds; below 1 only out of the desert


class Layout:
    """Which steps there are, whatever they cost. Boards share one, and with it all that is worked out from it."""

    def __init__(self, steps: tuple[tuple[str, str], ...], finish: Tiles) -> None:
        self.finish = finish
        self.onward = {tile: tuple(there for here, there in steps if here == tile) for tile in TILES}
        self.steps_to_finish = dict.fromkeys(finish, 0)  # the fewest, by a breadth-first search backwards
        queue = list(finish)
        for reached in queue:
            for here, there in steps:
                if there == reached and here not in self.steps_to_finish:
                    self.steps_to_finish[here] = self.steps_to_finish[there] + 1
                    queue.append(here)


_shared_layout = lru_cache(maxsize=64)(Layout)
_USUAL_STEPS = tuple((here, there) for here in TILES for there in NEIGHBOURS[here] if there in LAND)  # R4


class Track:
    """The steps of one board under one set of rules. Get it from `track_of`."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, rules
        self.layout = _shared_layout(_USUAL_STEPS, rules.finish)
        self.onward = self.layout.onward

    def list_price(self, here: str, there: str) -> tuple[str | None, int]:
        """R4 and R6: the resource and the cards that a step costs with no road."""
        if there == self.board.desert:
            return None, 0
        return self.board.resources[there], self.board.chips[there]

    def halving_sides(self, here: str, there: str) -> tuple[str, ...]:
        """R5: the sides on which a road would halve a step."""
        return SIDES_OF[there] if self.rules.discount == "touching" else (SIDE_BETWEEN[here, there],)

    def step(self, roads: Collection[str], here: str, there: str) -> Step:
        """The price of a step for a racer with these roads."""
        resource, cards = self.list_price(here, there)
        chance = self.chance_of_one_try(here, there)
        if cards:
            for side in self.halving_sides(here, there):
                if side in roads:
                    return Step(resource, (cards + 1) // 2, side, chance)
        return Step(resource, cards, None, chance)

    def steps_along(self, roads: Collection[str], route: Iterable[str]) -> tuple[Step, ...]:
        return tuple(self.step(roads, here, there) for here, there in pairwise(route))

    def highest_escape_roll(self, there: str) -> int:
        """R6: a car leaves the desert on a roll of at most the chip of the tile that it enters."""
        return self.board.chips[there]

    def chance_of_one_try(self, here: str, there: str) -> float:
        if here != self.board.desert:
            return 1.0
        return sum(ways for total, ways in WAYS.items() if total <= self.highest_escape_roll(there)) / 36

    def chance_in_a_turn(self, step: Step) -> float:
        """R6: the chance that a step succeeds within one turn's tries."""
        return 1 - (1 - step.chance) ** self.rules.desert_tries

    def __reduce__(self) -> tuple[Any, ...]:
        return track_of, (self.board, self.rules)


@lru_cache(maxsize=16)
def track_of(board: Board, rules: Rules) -> Track:
    return Track(board, rules)


def bill_of(steps: Iterable[Step]) -> Counts:
    """The cards that some steps cost, by resource."""
    bill = dict.fromkeys(RESOURCES, 0)
    for step in steps:
        if step.resource:
            bill[step.resource] += step.cards
    return tuple(bill.values())
