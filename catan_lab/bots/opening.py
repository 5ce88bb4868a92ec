"""The opening's moves: estimated, solved coarsely for a hint, or played out for the expert."""

from collections.abc import Sequence

from catan_lab.bots.planner import Planner
from catan_lab.bots.prospects import win_chances
from catan_lab.bots.view import View
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.engine.racers import racer_at
from catan_lab.planning.candidates import ranked_candidates
from catan_lab.planning.opening_screener import Opening, OpeningScreener
from catan_lab.planning.value_table import ValueTable, state_of
from catan_lab.races import RacePosition, race_named

_CORNERS, _PARTNERS = 14, 8  # the richest ones, that are looked at

Placings = list[tuple[Opening, Move]]


def _estimated(table: BaseGame, seat: PlayerState, corners: int = _CORNERS) -> Placings:
    """The moves of placing, the best first, each with the opening that it is part of."""
    race = race_named(table.variant)
    kind, placed = table.due[0][1], list(seat.settlements)
    moves = {move.place or "": move for move in table.legal(seat, kind)}
    own = [at for at, other in enumerate(other for other, piece in table.due if piece == "settle") if other is seat]
    base, start = (
        racer_at(table, seat).replace(settlements=placed[:1], hand={}),
        seat.at or race.starts(table.board, table.rules)[0],
    )

    def estimate(screen: OpeningScreener, start: str, couple: tuple[str, str]) -> Opening:
        pair = screen.estimate(start, couple)
        return screen.with_building(pair) if race.tuning.building_pays else pair

    def best(screen: OpeningScreener, start: str, firsts: Sequence[str]) -> Opening | None:
        """Supposing that rivals take the richest corners while one waits."""
        waits = own[-1] - (len(own) - 1) if own else 0
        seconds = {first: placed[1:] or screen.after_rivals(first, waits)[:_PARTNERS] for first in firsts}
        return min((estimate(screen, start, (a, b)) for a in firsts for b in seconds[a]), default=None)

    screen, found = OpeningScreener(base, race), dict[str, Opening | None]()
    if kind == "start":
        left = screen.after_rivals(screen.free[0], own[0] - 1) if own[0] else screen.free
        found = {tile: best(screen, tile, left[: corners // 2]) for tile in moves}
    elif kind == "road":
        screens = {side: OpeningScreener(base.replace(roads=(*base.roads, side)), race) for side in moves}
        found = {side: best(screens[side], start, placed[:1]) for side in moves}
    elif placed:
        found = {corner: estimate(screen, start, (placed[0], corner)) for corner in screen.free[: 2 * corners]}
    else:
        found = {corner: best(screen, start, [corner]) for corner in screen.free[:corners]}
    return [(pair, moves[place]) for pair, place in sorted((pair, place) for place, pair in found.items() if pair)]


def _starting_last(table: BaseGame) -> bool:
    return table.due[0][1] == "start" and bool(table.mover.settlements)


def solved(table: BaseGame, seat: PlayerState, count: int) -> Placings:
    """The likeliest few, by their coarsely solved means."""
    racer, race = racer_at(table, seat), race_named(table.variant)
    if _starting_last(table):
        first, second = seat.settlements
        standings = {move: RacePosition(racer, race, move.place or "") for move in table.legal(seat, "start")}
        candidate = ranked_candidates(next(iter(standings.values())), 1)[0][1]
        pair = Opening(0, "", (first, second), racer.roads, (), tuple(sorted(candidate.builds)))
        times = {move: 1 + ValueTable(one, candidate).value(state_of(one)) for move, one in standings.items()}
        found = [(pair._replace(turns=turns, start=move.place or ""), move) for move, turns in times.items()]
    else:
        bare = racer.replace(roads=(), hand={})
        found = [
            (OpeningScreener(bare.replace(settlements=pair.settlements[:1]), race).solved(pair), move)
            for pair, move in _estimated(table, seat)[:count]
        ]
    return sorted(found, key=lambda one: one[0])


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


def played_out(view: View, count: int) -> Move | None:
    """Of the `count` likeliest moves, the one that wins most if the rivals finish the opening as planners would."""
    table = _opening_so_far(view)
    if _starting_last(table):
        return solved(table, table.mover, count)[0][1]

    def chance(move: Move) -> float:
        trial, planner = _opening_so_far(view), Planner()
        own = trial.mover
        trial.make(move, None)
        while not trial.turn:
            mine = _estimated(trial, own, _CORNERS // 2) if trial.mover is own and not _starting_last(trial) else ()
            trial.make(mine[0][1] if mine else planner.choose(View(trial, trial.mover, stream(0, "trial"))), None)
        return win_chances(View(trial, own, stream(0, "trial")))[view.name]

    return max((move for _, move in _estimated(table, table.mover)[:count]), key=chance, default=None)
