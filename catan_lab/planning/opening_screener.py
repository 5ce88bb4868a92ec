"""Every pair of opening settlements, by the quick estimate."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from catan_lab.estimate import courses
from catan_lab.estimate.income import corner_earnings
from catan_lab.island.arithmetic import add_up
from catan_lab.island.places import CORNERS_OF, NEXT_CORNERS, SIDES_AT, TILES_AT, Tiles
from catan_lab.island.resources import RESOURCES, Counts, cards_of
from catan_lab.planning.candidates import CandidatePlan, ranked_candidates
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import Race, RacePosition
from catan_lab.rules.builds import Build
from catan_lab.rules.racer import Racer, pieces_of


class Opening(NamedTuple):
    """An opening. The second settlement is the one that pays."""

    turns: float
    start: str
    settlements: tuple[str, str]
    roads: tuple[str, ...]
    tiles: Tiles
    builds: tuple[Build, ...] = ()


class OpeningScreener:
    """The openings left to a racer, who may have placed a first settlement, and its road."""

    def __init__(self, racer: Racer, race: Race) -> None:
        self.racer, self.race, self.pieces = racer, race, pieces_of(racer)
        self.corners, self.book = (
            corner_earnings(racer.board, racer.players),
            race.course_book(racer.board, racer.rules),
        )
        self.free = sorted(self.pieces.sites("settle", opening=True), key=lambda at: -add_up(self.corners[at].income))

    def cards(self, corner: str) -> Counts:
        """B3: what a second settlement pays."""
        kinds = [self.racer.board.resources.get(tile) for tile in TILES_AT[corner]]
        return tuple(map(kinds.count, RESOURCES))

    def couples(self, among: Sequence[str]) -> Iterator[tuple[str, str]]:
        if self.racer.settlements:
            yield from product(self.racer.settlements, among)
            return
        for a, b in combinations(among, 2):
            if b not in NEXT_CORNERS[a]:
                yield from ((a, b), (b, a))

    def after_rivals(self, first: str, picks: int) -> list[str]:
        """The corners still free once rivals have taken the richest so many."""
        left = [at for at in self.free if at != first and at not in NEXT_CORNERS[first]]
        for _ in range(picks):
            left = [at for at in left[1:] if at not in NEXT_CORNERS[left[0]]]
        return left

    def _sides(self, corner: str, others: Collection[str]) -> list[str]:
        """The roads that a settlement could get, those towards the richest free corner first."""
        if placed := [side for side in SIDES_AT[corner] if side in self.racer.roads]:
            return placed[:1]

        def prospect(side: str) -> float:
            beyond = {near for end in CORNERS_OF[side] if end != corner for near in NEXT_CORNERS[end]} - {corner}
            open_ = (at for at in beyond if at in self.free and not any(at in NEXT_CORNERS[other] for other in others))
            return max((add_up(self.corners[at].income) for at in open_ if at not in others), default=0)

        return sorted((side for side in SIDES_AT[corner] if side not in self.racer.taken), key=prospect, reverse=True)

    def estimate(self, start: str, couple: tuple[str, str]) -> Opening:
        first, second = couple
        earnings, held = self.corners[first].plus(self.corners[second]), self.cards(second)
        sides = [self._sides(corner, couple) for corner in couple]
        if not self.book.has_routes:
            (course,) = self.book.quickest(start, 0, (), earnings, held, 1)
            return Opening(course.time(earnings, held), start, couple, tuple(own[0] for own in sides if own), ())
        # Choose routes as if all six roads were there, and then see what the best two do.
        ways: dict[object, tuple[tuple[str, ...], courses.Course]] = {}
        for route in self.book.quickest(start, 0, (*sides[0], *sides[1]), earnings, held, 3):
            for roads in product(*filter(None, sides)):
                course = self.book.with_roads(route, roads)
                ways.setdefault((*course.bill, course.delay), (roads, course))
        return min(Opening(one.time(earnings, held), start, couple, roads, one.tiles) for roads, one in ways.values())

    def position(self, pair: Opening) -> RacePosition:
        hand = cards_of(self.cards(pair.settlements[1]))
        racer = self.racer.replace(settlements=pair.settlements, roads=pair.roads, hand=hand)
        return RacePosition(racer, self.race, pair.start)

    def with_building(self, pair: Opening) -> Opening:
        """Estimated again, with its best project."""
        turns, candidate = ranked_candidates(self.position(pair), 0, also=[pair.tiles])[0]
        return pair._replace(turns=turns, builds=tuple(sorted(candidate.builds)))

    def solved(self, pair: Opening) -> Opening:
        """Coarsely solved, with the settlements in their better order."""
        position = self.position(pair)
        table, state = ValueTable(position, CandidatePlan(pair.tiles, frozenset(pair.builds))), state_of(position)
        ways = [pair] + [pair._replace(settlements=pair.settlements[::-1], roads=pair.roads[::-1])] * (
            not self.racer.settlements
        )
        return min(
            way._replace(turns=1 + table.value(state._replace(hand=self.cards(way.settlements[1])))) for way in ways
        )
