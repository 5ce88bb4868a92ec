"""Every pair of opening settlements, by the quick estimate."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from catan_lab.board.places import CORNERS_OF, NEXT_CORNERS, SIDES_AT, TILES_AT, Tiles, add_up
from catan_lab.board.racer import Build, Racer, pieces_of
from catan_lab.board.resources import RESOURCES, Counts, cards_of
from catan_lab.forecast import estimate as courses
from catan_lab.forecast.estimate import corner_earnings
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import Race, RacePosition

_ROUTES = 3  # compared for each pair of settlements and start; set by trial


class Opening(NamedTuple):
    """Two settlements with their roads, start and route, ordered by `turns`. The second settlement pays cards."""

    turns: float
    start: str
    settlements: tuple[str, str]
    roads: tuple[str, ...]
    tiles: Tiles
    builds: tuple[Build, ...] = ()


class OpeningScreener:
    """The openings left to a racer, who may have placed a first settlement, and its road."""

    def __init__(self, racer: Racer, race: Race) -> None:
        self.racer = racer
        self.race = race
        self.pieces = pieces_of(racer)
        self.corners = corner_earnings(racer.board, racer.players)
        self.book = race.course_book(racer.board, racer.rules)
        # The corners that can be settled, the richest first.
        self.free = sorted(self.pieces.sites("settle", opening=True), key=self._income, reverse=True)

    def _income(self, corner: str) -> float:
        return add_up(self.corners[corner].income)

    def cards(self, corner: str) -> Counts:
        """B3: what a second settlement pays."""
        kinds = [self.racer.board.resources.get(tile) for tile in TILES_AT[corner]]
        return tuple(map(kinds.count, RESOURCES))

    def compatible_pairs(self, among: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each first and second settlement that these corners allow."""
        if self.racer.settlements:
            yield from product(self.racer.settlements, among)
            return
        for first, second in combinations(among, 2):
            if second not in NEXT_CORNERS[first]:
                yield first, second
                yield second, first

    def after_rivals(self, first: str, picks: int) -> list[str]:
        """The corners still free once `first` is settled, and rivals have taken the richest so many."""
        left = [corner for corner in self.free if corner != first and corner not in NEXT_CORNERS[first]]
        for _ in range(picks):
            left = [corner for corner in left[1:] if corner not in NEXT_CORNERS[left[0]]]
        return left

    def _roads_from(self, corner: str, settlements: Collection[str]) -> list[str]:
        """The roads that a settlement could get, those towards the richest free corner first."""
        if placed := [side for side in SIDES_AT[corner] if side in self.racer.roads]:
            return placed[:1]
        crowded = {near for settlement in settlements for near in (settlement, *NEXT_CORNERS[settlement])}

        def best_income_beyond(side: str) -> float:
            beyond = {near for end in CORNERS_OF[side] if end != corner for near in NEXT_CORNERS[end]}
            return max((self._income(site) for site in beyond - crowded if site in self.free), default=0)

        free_sides = [side for side in SIDES_AT[corner] if side not in self.racer.taken]
        return sorted(free_sides, key=best_income_beyond, reverse=True)

    def estimate(self, start: str, couple: tuple[str, str]) -> Opening:
        """The best roads and route for two settlements, by the quick estimate."""
        first, second = couple
        earnings = self.corners[first].plus(self.corners[second])
        held = self.cards(second)
        road_choices = [sides for corner in couple if (sides := self._roads_from(corner, couple))]
        if not self.book.has_routes:
            (course,) = self.book.quickest(start, 0, (), earnings, held, 1)
            return Opening(course.time(earnings, held), start, couple, tuple(sides[0] for sides in road_choices), ())
        # Choose routes as if all six roads were there, and then see what the best two do.
        all_roads = tuple(side for sides in road_choices for side in sides)
        by_price: dict[object, tuple[tuple[str, ...], courses.Payments]] = {}
        for route in self.book.quickest(start, 0, all_roads, earnings, held, _ROUTES):
            for roads in product(*road_choices):
                course = self.book.with_roads(route, roads)
                by_price.setdefault((*course.bill, course.delay), (roads, course))
        return min(
            Opening(course.time(earnings, held), start, couple, roads, course.tiles)
            for roads, course in by_price.values()
        )

    def position(self, opening: Opening) -> RacePosition:
        """Where the racer stands once the opening is placed."""
        hand = cards_of(self.cards(opening.settlements[1]))
        racer = self.racer.replace(settlements=opening.settlements, roads=opening.roads, hand=hand)
        return RacePosition(racer, self.race, opening.start)

    def with_building(self, opening: Opening) -> Opening:
        """The opening estimated again, with the best thing to build."""
        turns, candidate = ranked_candidates(self.position(opening), 0, also=[opening.tiles])[0]
        return opening._replace(turns=turns, builds=tuple(sorted(candidate.builds)))

    def solved(self, opening: Opening) -> Opening:
        """The opening solved coarsely, with the settlements in their better order if neither is placed yet."""
        position = self.position(opening)
        table = ValueTable(position, CandidatePlan(opening.tiles, frozenset(opening.builds)))
        state = state_of(position)
        orders = [opening]
        if not self.racer.settlements:
            orders.append(opening._replace(settlements=opening.settlements[::-1], roads=opening.roads[::-1]))
        return min(
            order._replace(turns=1 + table.value(state._replace(hand=self.cards(order.settlements[1]))))
            for order in orders
        )
