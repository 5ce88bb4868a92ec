"""A player at the table as a `Racer`, which is what forecasts take."""

from catan_lab.board.racer import Racer
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.player_state import PlayerState


def racer_at(table: BaseGame, player: PlayerState) -> Racer:
    players = len(table.players)
    turns_ahead = (table.players.index(player) - table.players.index(table.active)) % players
    rolls_before_acting = turns_ahead if table.rolled else turns_ahead + 1
    return Racer(
        table.board,
        settlements=player.settlements,
        roads=player.roads,
        cities=player.cities,
        hand=player.hand,
        stash=player.stash,
        players=players,
        seat=rolls_before_acting,
        rules=table.rules,
        taken=player.taken,
    )
