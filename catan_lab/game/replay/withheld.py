"""The cards that a roll should have paid and did not, because of the robber or of a bank that ran short (rule B4)."""

from collections import Counter
from typing import NamedTuple

from catan_lab.engine.base_game import BaseGame


class Withheld(NamedTuple):
    """The cards of one resource that a roll did not pay, for one cause."""

    resource: str
    missed: list[int]  # by each player
    robber: str | None  # the tile that the robber blocked; None if the bank ran short


class BeforeRoll:
    """What has to be noted before a roll, since the roll pays out and may send the robber home."""

    def __init__(self, table: BaseGame) -> None:
        self._robber = table.robber
        self._hands = {player: dict(player.hand) for player in table.players}

    def withheld(self, table: BaseGame, total: int) -> list[Withheld]:
        """Compare the claims on a total with what the engine has just paid."""
        claims = table.claims[total]
        found = []
        if blocked := Counter(player for tile, player, _ in claims if tile == self._robber):
            missed = [blocked[player] for player in table.players]
            found.append(Withheld(table.board.resources[self._robber], missed, self._robber))
        due = Counter((player, resource) for tile, player, resource in claims if tile != self._robber)
        for resource in table.bank:
            paid = {player: player.hand[resource] - self._hands[player][resource] for player in table.players}
            missed = [due[player, resource] - paid[player] for player in table.players]
            if any(missed):
                found.append(Withheld(resource, missed, None))
        return found
