"""The opening's moves, by coarse solves of the likeliest pairs. Quick enough for a hint."""

from collections.abc import Sequence

from catan_lab.forecast.builds import NOTHING
from catan_lab.forecast.ideas import Idea, Standing
from catan_lab.forecast.pairs import Pair, Screen
from catan_lab.forecast.sheet import Sheet, spot_of
from catan_lab.game.base import BaseGame
from catan_lab.game.moves import Move
from catan_lab.game.seat import Seat
from catan_lab.game.view import racer_at

_CORNERS, _PARTNERS = 12, 8  # the richest ones, that are looked at


def opening_moves(table: BaseGame, seat: Seat, solves: int) -> list[tuple[Pair, Move]]:
    """The best few, each with the opening that it is part of, and that opening's mean turns."""
    racer, kind = racer_at(table, seat), table.due[0][1]
    moves = {move.place or "": move for move in table.legal(seat, kind)}
    if len(racer.settlements) == 2 and kind == "start":
        standings = [Standing(racer, table.variant, buoy) for buoy in moves]
        timed = [(1 + Sheet(one, Idea((), NOTHING)).value(spot_of(one)), one.start) for one in standings]
        first, second = seat.settlements
        return [(Pair(turns, buoy, (first, second), racer.roads, ()), moves[buoy]) for turns, buoy in sorted(timed)]

    order = [other for other, piece in table.due if piece == "settle"]
    own = [at for at, other in enumerate(order) if other is seat]
    placed = list(seat.settlements)
    base = racer.replace(settlements=placed[:1], hand={})
    start = seat.at or table.board.buoys[0]

    def best(screen: Screen, start: str, firsts: Sequence[str]) -> Pair | None:
        """Supposing that rivals take the richest corners while one waits."""
        waits = own[-1] - (len(own) - 1) if own else 0
        seconds = {first: placed[1:] or screen.after_rivals(first, waits)[:_PARTNERS] for first in firsts}
        return min((screen.estimate(start, (a, b)) for a in firsts for b in seconds[a]), default=None)

    screen, found = Screen(base, table.variant), dict[str, Pair | None]()
    if kind == "start":
        left = screen.after_rivals(screen.free[0], own[0] - 1) if own[0] else screen.free
        found = {tile: best(screen, tile, left[: _CORNERS // 2]) for tile in moves}
    elif kind == "road":
        found = {
            side: best(Screen(base.replace(roads=(*base.roads, side)), table.variant), start, placed[:1])
            for side in moves
        }
    elif placed:
        found = {corner: screen.estimate(start, (placed[0], corner)) for corner in screen.free[: 2 * _CORNERS]}
    else:
        found = {corner: best(screen, start, [corner]) for corner in screen.free[:_CORNERS]}
    likely = sorted((pair, place) for place, pair in found.items() if pair)[:solves]
    fixed = Screen(base.replace(settlements=likely[0][0].settlements[:1]), table.variant) if likely else screen
    return [(pair, moves[place]) for pair, place in sorted((fixed.solved(pair), place) for pair, place in likely)]
