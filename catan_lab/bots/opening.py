"""The opening's moves: estimated, solved coarsely for a hint, or played out for the expert."""

import copy
from collections.abc import Sequence

from catan_lab.bots.planner import Planner
from catan_lab.bots.view import View
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.engine.racers import racer_at
from catan_lab.planning.candidates import RacePosition
from catan_lab.planning.opening_screener import Opening, OpeningScreener
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.planning.win_chances import win_chances

_CORNERS, _PARTNERS = 14, 8  # the richest ones, that are looked at

Placings = list[tuple[Opening, Move]]


def _estimated(table: BaseGame, seat: PlayerState, corners: int = _CORNERS) -> Placings:
    """The moves of placing, the best first, each with the opening that it is part of."""
    kind, placed = table.due[0][1], list(seat.settlements)
    moves = {move.place or "": move for move in table.legal(seat, kind)}
    own = [at for at, other in enumerate(other for other, piece in table.due if piece == "settle") if other is seat]
    base, start = racer_at(table, seat).replace(settlements=placed[:1], hand={}), seat.at or table.board.buoys[0]

    def estimate(screen: OpeningScreener, start: str, couple: tuple[str, str]) -> Opening:
        pair = screen.estimate(start, couple)
        return screen.with_building(pair) if table.variant == "regatta" else pair  # a Rally is too short to build much

    def best(screen: OpeningScreener, start: str, firsts: Sequence[str]) -> Opening | None:
        """Supposing that rivals take the richest corners while one waits."""
        waits = own[-1] - (len(own) - 1) if own else 0
        seconds = {first: placed[1:] or screen.after_rivals(first, waits)[:_PARTNERS] for first in firsts}
        return min((estimate(screen, start, (a, b)) for a in firsts for b in seconds[a]), default=None)

    screen, found = OpeningScreener(base, table.variant), dict[str, Opening | None]()
    if kind == "start":
        left = screen.after_rivals(screen.free[0], own[0] - 1) if own[0] else screen.free
        found = {tile: best(screen, tile, left[: corners // 2]) for tile in moves}
    elif kind == "road":
        screens = {side: OpeningScreener(base.replace(roads=(*base.roads, side)), table.variant) for side in moves}
        found = {side: best(screens[side], start, placed[:1]) for side in moves}
    elif placed:
        found = {corner: estimate(screen, start, (placed[0], corner)) for corner in screen.free[: 2 * corners]}
    else:
        found = {corner: best(screen, start, [corner]) for corner in screen.free[:corners]}
    return [(pair, moves[place]) for pair, place in sorted((pair, place) for place, pair in found.items() if pair)]


def _choosing_buoy(table: BaseGame) -> bool:
    return table.variant == "regatta" and table.due[0][1] == "start"


def solved(table: BaseGame, seat: PlayerState, count: int) -> Placings:
    """The likeliest few, by their coarsely solved means."""
    racer = racer_at(table, seat)
    if _choosing_buoy(table):
        first, second = seat.settlements
        standings = {move: RacePosition(racer, table.variant, move.place or "") for move in table.legal(seat, "start")}
        candidate = next(iter(standings.values())).candidates(0)[0][1]
        pair = Opening(0, "", (first, second), racer.roads, (), tuple(sorted(candidate.builds)))
        times = {move: 1 + ValueTable(one, candidate).value(state_of(one)) for move, one in standings.items()}
        found = [(pair._replace(turns=turns, start=move.place or ""), move) for move, turns in times.items()]
    else:
        bare = racer.replace(roads=(), hand={})
        found = [
            (OpeningScreener(bare.replace(settlements=pair.settlements[:1]), table.variant).solved(pair), move)
            for pair, move in _estimated(table, seat)[:count]
        ]
    return sorted(found, key=lambda one: one[0])


def played_out(table: BaseGame, seat: PlayerState, count: int) -> Move | None:
    """The move that wins most if the rivals finish the opening as planners would. Nothing in an opening is hidden."""
    if _choosing_buoy(table):
        return solved(table, seat, count)[0][1]

    def chance(move: Move) -> float:
        trial = copy.deepcopy(table, {id(table.board): table.board})
        own, planner = trial.named[seat.name], Planner()
        trial.make(move, None)
        while not trial.turn:
            mine = _estimated(trial, own, _CORNERS // 2) if trial.mover is own and not _choosing_buoy(trial) else ()
            trial.make(mine[0][1] if mine else planner.choose(View(trial, trial.mover, stream(0, "trial"))), None)
        return win_chances(trial, own)[seat.name]

    return max((move for _, move in _estimated(table, seat)[:count]), key=chance, default=None)
