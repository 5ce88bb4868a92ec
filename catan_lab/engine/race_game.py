"""What all races add to the base game alike: a start, and a finish."""

from collections.abc import Sequence

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import Luck, require_luck
from catan_lab.engine.moves import Move, shared_move
from catan_lab.engine.player_state import PlayerState
from catan_lab.errors import ReadError


class RaceGame(BaseGame):
    """A race's subclass says where one may start, and adds the move that takes its piece onward."""

    def starts(self) -> Sequence[str]:
        """The tiles where the next player may start."""
        raise NotImplementedError

    def check_start(self, tile: str) -> None:
        """Raise a `CatanError` unless the next player may start here."""
        raise NotImplementedError

    def list_start(self, player: PlayerState) -> Sequence[Move]:
        if self.deals_start:
            return [shared_move(player.name, "start")]
        return [shared_move(player.name, "start", tile) for tile in self.starts()]

    def make_start(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place or self._draw_start(player, luck)
        self.check_start(tile)
        player.go(tile)
        self.done()
        return shared_move(player.name, "start", tile)

    def _draw_start(self, player: PlayerState, luck: Luck | None) -> str:
        """From a stream of its own, so that a seed keeps its dice."""
        starts = self.starts()
        if not self.deals_start:
            raise ReadError(f"name the tile, as in start {starts[0]}; only Rules(random_starts=True) deals one")
        source = require_luck(luck, f"the tile that was dealt, as in start {starts[0]}")
        return source.pick("starts", self.players.index(player), dict.fromkeys(starts, 1))

    def finish(self, player: PlayerState) -> None:
        player.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(player.finished for player in self.players)
