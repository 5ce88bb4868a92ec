"""Where to start and where to settle: on a board, and move by move in the opening of a game."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import as_list, check_type, not_none
from catan_lab._display import ShowsTables, figure, html_table, paragraph
from catan_lab._progress import watched
from catan_lab._threads import in_parallel
from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS_OF, NEXT_CORNERS, SIDES_AT, TILES_AT, Tiles, add_up
from catan_lab.board.racer import NO_BUILDS, Build, Racer, pieces_of
from catan_lab.board.resources import WAYS, cards_of
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Ranking, without_solver
from catan_lab.forecast.estimate import Assets, Payments, corner_earnings
from catan_lab.forecast.times import RaceForecast
from catan_lab.races import Race, RacePosition, race_named
from catan_lab.strategy.bots.planner import opening_cards
from catan_lab.strategy.candidates import CandidatePlan, ranked_candidates
from catan_lab.strategy.plans import exact_forecast, read_budget
from catan_lab.strategy.values import ValueTable, state_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


# More of each misses fewer good openings, and takes longer. `benchmarks/advice.py` shows what the screening misses.
_ROUTES = 3  # compared for each pair of settlements and start
_EXACT_OPENINGS = 8  # solved exactly, for a budget of 1
_FIRST_CORNERS, _SECOND_CORNERS = 14, 8  # the richest, tried in a game; the second ones are for each first one
_SCREENED_AT_ONCE = 64  # pairs of settlements; more take more memory

Couple = tuple[str, str]  # a first and a second settlement


class Opening(NamedTuple):
    """Two settlements with their roads, start and route, ordered by `turns`. The second settlement pays cards."""

    turns: float
    start: str
    settlements: Couple
    roads: tuple[str, ...]
    tiles: Tiles
    builds: tuple[Build, ...] = ()


RankedMoves = list[tuple[Opening, Move]]  # the best first, each with the whole opening that it is part of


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
        self._roads_from, self._unlike_roads = cache(self._find_roads), cache(self._find_unlike_roads)

    def __reduce__(self) -> tuple[Any, ...]:
        return OpeningScreener, (self.racer, self.race)

    def _income(self, corner: str) -> float:
        return add_up(self.corners[corner].income)

    def compatible_pairs(self, among: Sequence[str]) -> Iterator[Couple]:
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

    def _find_roads(self, corner: str, settlements: frozenset[str]) -> tuple[str, ...]:
        """The roads that a settlement could get, those towards the richest free corner first."""
        if placed := [side for side in SIDES_AT[corner] if side in self.racer.roads]:
            return (placed[0],)
        crowded = {near for settlement in settlements for near in (settlement, *NEXT_CORNERS[settlement])}

        def best_income_beyond(side: str) -> float:
            beyond = {near for end in CORNERS_OF[side] if end != corner for near in NEXT_CORNERS[end]}
            return max((self._income(site) for site in beyond - crowded if site in self.free), default=0)

        free_sides = [side for side in SIDES_AT[corner] if side not in self.racer.taken]
        return tuple(sorted(free_sides, key=best_income_beyond, reverse=True))

    def _find_unlike_roads(self, tiles: Tiles, sides: tuple[str, ...]) -> list[str]:
        """Of the roads that do the same for a route, only the first."""
        unlike: dict[object, str] = {}
        for side, course in zip(sides, self.book.with_each_road(tiles, (), sides), strict=True):
            unlike.setdefault(tuple(course.payments), side)
        return list(unlike.values())

    def _road_choices(self, couple: Couple) -> list[tuple[str, ...]]:
        return [sides for corner in couple if (sides := self._roads_from(corner, frozenset(couple)))]

    def _assets(self, couple: Couple) -> Assets:
        """Routes are chosen as if all six roads were there."""
        first, second = couple
        all_roads = tuple(side for sides in self._road_choices(couple) for side in sides)
        return Assets(
            all_roads, self.corners[first].plus(self.corners[second]), opening_cards(self.racer.board, second)
        )

    def estimates(self, starts: Sequence[str], couples: Sequence[Couple]) -> Iterator[Opening]:
        """For each two settlements, the best start, roads and route by the quick estimate."""
        racers = [self._assets(couple) for couple in couples]
        has_routes = self.book.has_routes and couples
        routes = {start: self.book.quickest_routes(start, racers, _ROUTES) for start in sorted(starts) if has_routes}
        for at, (couple, racer) in enumerate(zip(couples, racers, strict=True)):
            road_choices = self._road_choices(couple)
            by_price: dict[object, tuple[str, tuple[str, ...], Payments]] = {}
            if not has_routes:  # the estimate does not see the order of the tolls, so all starts look alike to it
                (course,) = self.book.quickest(starts[0], 0, racer, 1)
                by_price[None] = starts[0], tuple(sides[0] for sides in road_choices), course
            likely = [(start, tiles) for start, by_couple in routes.items() for tiles in by_couple[at]]
            for start, tiles in likely:
                for roads in product(*(self._unlike_roads(tiles, sides) for sides in road_choices)):
                    course = self.book.along(tiles, roads)
                    by_price.setdefault((*course.bill, course.delay), (start, roads, course))
            yield min(
                Opening(course.time(racer.earnings, racer.held), start, couple, roads, course.tiles)
                for start, roads, course in by_price.values()
            )

    def position(self, opening: Opening) -> RacePosition:
        """Where the racer stands once the opening is placed."""
        hand = cards_of(opening_cards(self.racer.board, opening.settlements[1]))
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
        states = {order: state._replace(hand=opening_cards(self.racer.board, order.settlements[1])) for order in orders}
        return min(order._replace(turns=1 + table.value(states[order])) for order in orders)


def likely_opening_moves(table: BaseGame, player: PlayerState, corners: int = _FIRST_CORNERS) -> RankedMoves:
    """The moves that are due in a game's opening, by the quick estimate of the best opening that each leads to.

    `corners` sets the width of the search: it is the number of corners tried for a first settlement.
    """
    race, placed = race_named(table.variant), list(player.settlements)
    start = player.at or race.starts(table.board, table.rules)[0]
    racer = racer_at(table, player).replace(settlements=placed[:1], hand={})
    screener = OpeningScreener(racer, race)
    # For each settlement that the player has yet to place, how many the rivals will place before it.
    settlers = [mover for mover, kind in table.due if kind == "settle"]
    own_places = [place for place, mover in enumerate(settlers) if mover is player]
    rival_picks = [place - own_before for own_before, place in enumerate(own_places)] or [0]

    def best(screener: OpeningScreener, start: str, firsts: Sequence[str], seconds: Sequence[str]) -> Opening | None:
        """With no `seconds` given, they are the richest corners that the rivals will have left."""
        couples = [
            (first, second)
            for first in firsts
            for second in seconds or screener.after_rivals(first, rival_picks[-1])[:_SECOND_CORNERS]
        ]
        openings = screener.estimates([start], couples)
        return min(map(screener.with_building, openings) if race.tuning.building_pays else openings, default=None)

    _, kind = table.due[0]
    moves = {not_none(move.place): move for move in table.legal(player, kind)}
    if kind == "start":
        free = screener.after_rivals(screener.free[0], rival_picks[0] - 1) if rival_picks[0] else screener.free
        by_place = {tile: best(screener, tile, free[: corners // 2], placed[1:]) for tile in moves}
    elif kind == "road":
        with_road = {side: OpeningScreener(racer.replace(roads=(*racer.roads, side)), race) for side in moves}
        by_place = {side: best(with_road[side], start, placed[:1], placed[1:]) for side in moves}
    elif placed:
        by_place = {second: best(screener, start, placed, [second]) for second in screener.free[: 2 * corners]}
    else:
        by_place = {first: best(screener, start, [first], ()) for first in screener.free[:corners]}
    ranked = sorted((opening, place) for place, opening in by_place.items() if opening)
    return [(opening, moves[place]) for opening, place in ranked]


def is_start_after_settling(table: BaseGame) -> bool:
    """Whether the move that is due is a starting tile, by a player whose settlements already stand."""
    mover, kind = table.due[0]
    return kind == "start" and bool(mover.settlements)


def solved_opening_moves(table: BaseGame, player: PlayerState, count: int) -> RankedMoves:
    """The `count` likeliest moves, or every start once the settlements stand, by their coarsely solved means."""
    if is_start_after_settling(table):
        return sorted(_solved_starts(table, player), key=itemgetter(0))
    race = race_named(table.variant)
    bare_racer = racer_at(table, player).replace(roads=(), hand={})
    found = []
    for opening, move in likely_opening_moves(table, player)[:count]:
        screener = OpeningScreener(bare_racer.replace(settlements=opening.settlements[:1]), race)
        found.append((screener.solved(opening), move))
    return sorted(found, key=itemgetter(0))


def _solved_starts(table: BaseGame, player: PlayerState) -> list[tuple[Opening, Move]]:
    """Every starting tile, each solved with the plan that is best for the first of them."""
    racer, race = racer_at(table, player), race_named(table.variant)
    moves = table.legal(player, "start")
    positions = [RacePosition(racer, race, not_none(move.place)) for move in moves]
    _, plan = ranked_candidates(positions[0], 1)[0]
    builds = tuple(sorted(plan.builds))
    first, second = player.settlements
    found = []
    for move, position in zip(moves, positions, strict=True):
        turns = 1 + ValueTable(position, plan).value(state_of(position))
        found.append((Opening(turns, position.start, (first, second), racer.roads, (), builds), move))
    return found


def rank_starts(racer: Racer, variant: str) -> Ranking:
    """Where should my car or ship start?

    Compares the solo forecasts from each start, with no builds. A car chooses its route as the cards come, as in
    `rally_time(racer, start)`.

    Parameters
    ----------
    racer : Racer
        The player's pieces and cards.
    variant : str
        "rally" or "regatta".

    Returns
    -------
    Ranking
        The forecasts by start, the quickest first, as from `compare`. The table's column `behind` has the turns
        behind the best, and `chance_first` shares ties.

    Raises
    ------
    CatanError
        If `racer` is no `Racer`, or the variant is no race.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], rules=cl.Rules(laps=1))
    >>> len(cl.rank_starts(me, "regatta").table)  # a row for each buoy
    9
    """
    check_type("racer", racer, Racer)
    race = race_named(variant)
    firsts = race.first_alike(racer)
    forecasts = {
        first: without_solver(race.best_play(race.read_position(racer, first)))
        for first in watched(list(dict.fromkeys(firsts.values())), "starts")
    }
    return Ranking({start: forecasts[first] for start, first in firsts.items()})


def pips(board: Board, *corners: str) -> int:
    """The pips of all the chips around these corners."""
    return sum(WAYS[board.chips[tile]] for corner in corners for tile in TILES_AT[corner] if tile in board.chips)


class Openings(ShowsTables):
    """The best openings, and how good each corner is. `rank_openings` returns them.

    Attributes
    ----------
    racer : Racer
        The player with the best opening placed.
    start : str
        The best opening's start.
    forecast : RaceForecast
        The best opening's solo forecast.
    table : pandas.DataFrame
        The best openings, in order.
    corners : pandas.DataFrame
        Each free corner's turns and pips.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2"], rules=cl.Rules(laps=1))
    >>> openings = cl.rank_openings(me, "regatta", start="S2", budget=0.02)
    >>> list(openings.table)
    ['first', 'second', 'roads', 'start', 'turns', 'pips', 'by pips']
    """

    def __init__(self, screener: OpeningScreener, screened: list[Opening], coarse: list[Opening], count: int) -> None:
        self._screener = screener
        self._coarse = coarse
        self._all_pips = [pips(screener.racer.board, *opening.settlements) for opening in screened]

        def solve(opening: Opening) -> tuple[RaceForecast, Opening]:
            return exact_forecast(screener.position(opening), CandidatePlan(opening.tiles, NO_BUILDS)), opening

        solved = in_parallel(solve, coarse[:count], "solving")
        self._exact = sorted(solved, key=lambda entry: entry[0].mean())
        self.forecast, best = self._exact[0]
        self.racer = self.forecast.racer
        self.start = best.start

    @property
    def table(self) -> pd.DataFrame:
        """The best openings with their exact mean `turns`, their `pips`, and their rank `by pips` among all."""
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        rows = []
        for forecast, opening in self._exact:
            first, second = opening.settlements
            own_pips = pips(self.racer.board, first, second)
            rank_by_pips = 1 + sum(other > own_pips for other in self._all_pips)
            row = {"first": first, "second": second, "roads": ", ".join(opening.roads)}
            row |= {"route": " ".join(opening.tiles)} if opening.tiles else {"start": opening.start}
            rows.append(row | {"turns": forecast.mean(), "pips": own_pips, "by pips": rank_by_pips})
        return RoundedFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"))

    @property
    def corners(self) -> pd.DataFrame:
        """For each free corner, about the `turns` of the best opening found that has it, and its `pips`."""
        from catan_lab._tables import RoundedFrame

        best = _best_by_corner(self._coarse)
        turns = {corner: opening.turns for corner, opening in best.items() if corner in self._screener.free}
        table = RoundedFrame({"turns": turns, "pips": {corner: pips(self.racer.board, corner) for corner in turns}})
        return table.rename_axis("corner").sort_values("turns", kind="stable")

    def plot(self) -> Figure:
        """Draw the corners by turns, beside the corners by pips. The darker a corner, the better."""
        from catan_lab.plotting import results

        return figure(results.heat_maps(self, self._screener.racer))

    def _summary(self) -> str:
        counts = f"{len(self._all_pips):,} openings screened, {len(self._coarse)} solved coarsely, these exactly"
        return f"{counts}; no later builds"

    def _html_parts(self) -> list[str]:
        return [paragraph(self._summary()), html_table(self.table)]

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.round(2).to_string()}"


def _best_by_corner(ranked: list[Opening]) -> dict[str, Opening]:
    """For each corner, the first of these openings that settles it."""
    return {corner: opening for opening in reversed(ranked) for corner in opening.settlements}


def _screen_all(screener: OpeningScreener, starts: list[str]) -> list[Opening]:
    """The best opening for each pair of corners by the quick estimate, the quickest first."""
    couples = list(screener.compatible_pairs(screener.free))
    best: dict[frozenset[str], Opening] = {}
    for first in watched(range(0, len(couples) if starts else 0, _SCREENED_AT_ONCE), "screening"):
        for opening in screener.estimates(starts, couples[first : first + _SCREENED_AT_ONCE]):
            corners = frozenset(opening.settlements)
            best[corners] = min(opening, best.get(corners, opening))
    return sorted(best.values())


def rank_openings(
    position: Board | Racer, variant: str, *, start: str | Iterable[str] | None = None, budget: float = 1
) -> Openings:
    """Where should I put my first two settlements?

    Ranks pairs of settlements, with their roads and start, by mean own turns. The second settlement's cards are
    counted, and no later builds.

    Parameters
    ----------
    position : Board or Racer
        An empty board, or a racer with the rules, seat and `taken` places, and perhaps a first settlement.
    variant : str
        "rally" or "regatta".
    start : str or list of str, optional
        The starts to choose from. By default, all.
    budget : float, default 1
        A multiple of the usual number of openings that are solved, above 0 and up to 1000.

    Returns
    -------
    Openings
        The best openings, and how good each corner is.

    Raises
    ------
    CatanError
        If the racer's opening is complete, there is no room for one, or another argument does not fit.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2"], rules=cl.Rules(laps=1))
    >>> openings = cl.rank_openings(me, "regatta", start="S2", budget=0.02)
    >>> len(openings.racer.settlements), openings.start
    (2, 'S2')
    """
    racer = Racer(position) if isinstance(position, Board) else position
    check_type("position, unless a board,", racer, Racer)
    if len(racer.settlements) + 2 * len(racer.cities) > 1:
        raise RuleError("this racer's opening is complete; rank_starts and best_plan advise from here")
    race = race_named(variant)
    typed = race.starts(racer.board, racer.rules) if start is None else as_list("start", start)
    starts = [race.read_position(racer, name).start for name in typed]
    budget = read_budget(budget)
    screener = OpeningScreener(racer, race)
    screened = _screen_all(screener, starts)
    if not screened:
        raise RuleError("there is no room for an opening: it needs a start and free corners; take fewer places")
    # Solve the best coarsely, and also each corner's best, so that the heat map has a figure for every corner.
    chosen = screened[: math.ceil(budget * race.tuning.coarse_openings)]
    chosen += _best_by_corner(screened).values()
    coarse = sorted(in_parallel(screener.solved, list(dict.fromkeys(chosen)), "solving coarsely"))
    exact_count = max(1, round(_EXACT_OPENINGS * math.sqrt(budget)))
    if not screener.book.has_routes and len(set(starts)) > 1:

        def from_best_buoy(opening: Opening) -> Opening:
            return min(opening, *(screener.solved(opening._replace(start=at)) for at in starts if at != opening.start))

        coarse[: 2 * exact_count] = in_parallel(from_best_buoy, coarse[: 2 * exact_count], "trying the buoys")
    return Openings(screener, screened, sorted(coarse), exact_count)
