"""A player at the table as a `Racer`, which is what forecasts take."""

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.player_state import PlayerState
from catan_lab.rules.racer import Racer


def racer_at(table: BaseGame, seat: PlayerState) -> Racer:
    players = len(table.seats)
    ahead = (table.seats.index(seat) - table.seats.index(table.active)) % players
    return Racer(
        table.board,
        settlements=seat.settlements,
        roads=seat.roads,
        cities=seat.cities,
        hand=seat.hand,
        stash=seat.stash,
        players=players,
        seat=ahead + (not table.rolled),
        rules=table.rules,
        taken=seat.taken,
    )
