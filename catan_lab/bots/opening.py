"""The opening's moves in a race: estimated, solved coarsely for a hint, or played out for the expert."""

from collections.abc import Sequence
from operator import itemgetter

from catan_lab._checks import not_none
from catan_lab.bots.planner import StrictPlanner
from catan_lab.bots.prospects import quick_chances
from catan_lab.bots.sprinter import draw_near_best
from catan_lab.bots.view import View
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import PlayerState
from catan_lab.planning.candidates import ranked_candidates
from catan_lab.planning.opening_screener import Opening, OpeningScreener
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition, race_named

# How many of the richest corners are looked at. These were set by trial in games between bots.
_FIRST_CORNERS, _FIRST_CORNERS_IN_PLAY_OUT = 14, 7
_SECOND_CORNERS = 8  # for each first one
_NEARLY_EQUAL_CHANCES = 0.01  # of winning; between such moves chance decides, so that games on one board differ

# Moves, the best first, each with the whole opening that it is part of.
RankedMoves = list[tuple[Opening, Move]]


class _OpeningEstimator:
    """Ranks a player's next move in the opening, by the quick estimate of the best opening that it leads to."""

    def __init__(self, table: BaseGame, player: PlayerState) -> None:
        self._table, self._player = table, player
        self._race = race_named(table.variant)
        self._placed = list(player.settlements)
        self._start = player.at or self._race.starts(table.board, table.rules)[0]
        self._racer = racer_at(table, player).replace(settlements=self._placed[:1], hand={})
        self._screener = OpeningScreener(self._racer, self._race)
        # For each settlement that the player has yet to place, how many the rivals will place before it.
        settlers = [mover for mover, kind in table.due if kind == "settle"]
        own_places = [place for place, mover in enumerate(settlers) if mover is player]
        self._rival_picks = [place - own_before for own_before, place in enumerate(own_places)]

    def ranked_moves(self, corners: int) -> RankedMoves:
        """`corners` sets the width of the search: it is the number of corners tried for a first settlement."""
        _, kind = self._table.due[0]
        moves = {not_none(move.place): move for move in self._table.legal(self._player, kind)}
        openings = self._openings_by_place(kind, list(moves), corners)
        ranked = sorted((opening, place) for place, opening in openings.items() if opening)
        return [(opening, moves[place]) for opening, place in ranked]

    def _openings_by_place(self, kind: str, places: list[str], corners: int) -> dict[str, Opening | None]:
        screener, start, placed = self._screener, self._start, self._placed
        if kind == "start":
            picks = self._rival_picks[0]
            free = screener.after_rivals(screener.free[0], picks - 1) if picks else screener.free
            return {tile: self._best(screener, tile, free[: corners // 2]) for tile in places}
        if kind == "road":
            return {side: self._best(self._screener_with_road(side), start, placed[:1]) for side in places}
        if placed:
            seconds = screener.free[: 2 * corners]
            return {second: self._estimate(screener, start, (placed[0], second)) for second in seconds}
        return {first: self._best(screener, start, [first]) for first in screener.free[:corners]}

    def _screener_with_road(self, side: str) -> OpeningScreener:
        return OpeningScreener(self._racer.replace(roads=(*self._racer.roads, side)), self._race)

    def _best(self, screener: OpeningScreener, start: str, firsts: Sequence[str]) -> Opening | None:
        """The best opening with one of these first settlements, if rivals take the richest corners meanwhile."""
        picks = self._rival_picks[-1] if self._rival_picks else 0
        openings = []
        for first in firsts:
            seconds = self._placed[1:] or screener.after_rivals(first, picks)[:_SECOND_CORNERS]
            openings += [self._estimate(screener, start, (first, second)) for second in seconds]
        return min(openings, default=None)

    def _estimate(self, screener: OpeningScreener, start: str, settlements: tuple[str, str]) -> Opening:
        opening = screener.estimate(start, settlements)
        return screener.with_building(opening) if self._race.tuning.building_pays else opening


def _is_start_after_settling(table: BaseGame) -> bool:
    """Whether the move that is due is a starting tile, by a player whose settlements already stand."""
    mover, kind = table.due[0]
    return kind == "start" and bool(mover.settlements)


def solved(table: BaseGame, player: PlayerState, count: int) -> RankedMoves:
    """The `count` likeliest moves, or every start once the settlements stand, by their coarsely solved means."""
    if _is_start_after_settling(table):
        return sorted(_solved_starts(table, player), key=itemgetter(0))
    race = race_named(table.variant)
    bare_racer = racer_at(table, player).replace(roads=(), hand={})
    found = []
    for opening, move in _OpeningEstimator(table, player).ranked_moves(_FIRST_CORNERS)[:count]:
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


def _opening_so_far(view: View) -> BaseGame:
    """A table of one's own, with the opening as it stands. Nothing in an opening is hidden."""
    table = race_named(view.variant).new_table(view.board, view.rules, view.players)
    placed = {}
    for player in map(view.player, view.players):
        placed[player.name] = {
            "start": iter([player.start]),
            "settle": iter(player.settlements),
            "road": iter(player.roads),
        }
    while True:
        mover, kind = table.due[0]
        place = next(placed[mover.name][kind], None)
        if place is None:
            return table
        table.make(Move(mover.name, kind, place), None)


def _win_chance_after(view: View, move: Move) -> float:
    """Make the move on a table of one's own, and finish the opening: oneself by estimate, the rivals as planners."""
    table, planner = _opening_so_far(view), StrictPlanner()
    me = table.mover
    table.make(move, None)
    while not table.turn:
        ranked: RankedMoves = []
        if table.mover is me and not _is_start_after_settling(table):
            ranked = _OpeningEstimator(table, me).ranked_moves(_FIRST_CORNERS_IN_PLAY_OUT)
        movers_view = View(table, table.mover, stream(0, "trial"))
        next_move = ranked[0][1] if ranked else planner.choose(movers_view)
        table.make(next_move, Luck(0))  # any dealt starts are the same for every move tried
    return quick_chances(View(table, me, stream(0, "trial")))[view.name]


def played_out(view: View, count: int) -> Move | None:
    """Of the `count` likeliest moves, one that wins about the most if the rivals finish the opening as planners."""
    table = _opening_so_far(view)
    if table.deals_start:
        return None
    if _is_start_after_settling(table):
        return solved(table, table.mover, count)[0][1]
    likeliest = _OpeningEstimator(table, table.mover).ranked_moves(_FIRST_CORNERS)[:count]
    if not likeliest:
        return None
    chances_of_losing = {move: 1 - _win_chance_after(view, move) for _, move in likeliest}
    return draw_near_best(chances_of_losing, _NEARLY_EQUAL_CHANCES, view.random)
