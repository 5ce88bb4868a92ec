"""What the two races add to the base game alike: a start, and a finish."""

from collections.abc import Sequence

from catan_lab.engine.base_game import BaseGame, shared_move
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState


class RaceGame(BaseGame):
    def starts(self) -> Sequence[str]:
        raise NotImplementedError

    def check_start(self, tile: str) -> None:
        raise NotImplementedError

    def list_start(self, player: PlayerState) -> Sequence[Move]:
        return [shared_move(player.name, "start", tile) for tile in self.starts()]

    def make_start(self, player: PlayerState, move: Move, _: object) -> Move:
        self.check_start(move.place or "")
        player.go(move.place or "")
        self.done()
        return move

    def finish(self, player: PlayerState) -> None:
        player.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(player.finished for player in self.players)
