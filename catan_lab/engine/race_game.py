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

    def list_start(self, seat: PlayerState) -> Sequence[Move]:
        return [shared_move(seat.name, "start", tile) for tile in self.starts()]

    def make_start(self, seat: PlayerState, move: Move, _: object) -> Move:
        self.check_start(move.place or "")
        seat.go(move.place or "")
        self.done()
        return move

    def finish(self, seat: PlayerState) -> None:
        seat.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(seat.finished for seat in self.seats)
