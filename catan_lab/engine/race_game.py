"""What all races add to the base game alike: a start, and a finish."""

from collections.abc import Sequence

from catan_lab.checks import known
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move, shared_move
from catan_lab.engine.player_state import PlayerState


class RaceGame(BaseGame):
    """A race's subclass says where one may start, and adds the move that takes its piece onward."""

    def starts(self) -> Sequence[str]:
        """The tiles where the next player may start."""
        raise NotImplementedError

    def check_start(self, tile: str) -> None:
        """Raise a `CatanError` unless the next player may start here."""
        raise NotImplementedError

    def list_start(self, player: PlayerState) -> Sequence[Move]:
        return [shared_move(player.name, "start", tile) for tile in self.starts()]

    def make_start(self, player: PlayerState, move: Move, _: object) -> Move:
        tile = known(move.place)
        self.check_start(tile)
        player.go(tile)
        self.done()
        return move

    def finish(self, player: PlayerState) -> None:
        player.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(player.finished for player in self.players)
