"""The Regatta (G1 to G5)."""

from collections.abc import Sequence

from catan_lab.engine.base_game import BaseGame, shared_move
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.engine.race_game import RaceGame
from catan_lab.errors import RuleError
from catan_lab.island.resources import RESOURCES, alike
from catan_lab.rules import prices


class RegattaGame(RaceGame):
    variant = "regatta"
    usual_points = None
    before_roll = ("roll",)
    after_roll = ("sail", *(kind for kind in BaseGame.after_roll if kind not in ("buy", "play")))

    def opening(self) -> list[tuple[PlayerState, str]]:
        return super().opening() + [(player, "start") for player in self.players]

    def starts(self) -> Sequence[str]:
        return self.board.buoys

    def check_start(self, tile: str) -> None:
        prices.read_buoy(self.board, tile)

    def progress(self, player: PlayerState) -> float:
        return player.tolls / (self.rules.laps * prices.TOLLS_PER_LAP)

    def produce(self, total: int) -> None:
        super().produce(total)
        if self.rules.robber_returns and self.board.chips.get(self.robber) == total:
            self.robber = self.board.desert

    def list_sail(self, player: PlayerState) -> Sequence[Move]:
        toll = prices.toll(self.board, self.rules, player.at or "")
        wanted = [toll.resource] if toll.resource else RESOURCES
        return [shared_move(player.name, "sail", resource=kind) for kind in wanted if player.hand[kind] >= toll.cards]

    def make_sail(self, player: PlayerState, move: Move, _: object) -> Move:
        toll = prices.toll(self.board, self.rules, player.at or "")
        resource = move.resource or toll.resource
        if resource is None:
            raise RuleError(f"{toll.harbour} takes {toll.cards} of any one resource; name it, as in sail wool (G4)")
        if toll.resource not in (None, resource):
            raise RuleError(f"{toll.harbour} takes {toll.cards} {toll.resource}, not {resource} (G4)")
        self.spend(player, alike(resource, toll.cards), f"the toll at {toll.harbour}", "G4")
        player.go(toll.to)
        player.tolls += 1
        if self.progress(player) == 1:
            self.finish(player)
        return shared_move(player.name, "sail", resource=resource)
