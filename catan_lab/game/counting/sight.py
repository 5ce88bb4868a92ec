"""Which cards of a game's record one player has seen."""

from collections.abc import Mapping
from typing import Any

from catan_lab.engine.moves import Move
from catan_lab.game.position import has_unknown_start


class Sight:
    """The eyes of one `viewer`, or for None those of whoever wrote the record. `position` is in its plain form."""

    def __init__(self, viewer: str | None, position: Mapping[str, Any] | None) -> None:
        self._viewer = viewer
        self._starts: Mapping[str, Any] = position["players"] if position else {}
        # A position with a "?" is what someone at the table knows. Any other shows more than a player could see.
        self.start_has_unknown_cards = has_unknown_start(position)

    def typed_start(self, name: str) -> Mapping[str, Any] | None:
        """A player's part of the starting position, or None if its cards are hidden from the viewer."""
        if self.start_has_unknown_cards or self._viewer in (None, name):
            part: Mapping[str, Any] = self._starts.get(name, {})
            return part
        return None

    def sees(self, move: Move) -> bool:
        """Whether the viewer saw the cards that a theft, a purchase or a move to the stash names."""
        names_a_guess = move.guessed and not move.gives
        return not names_a_guess and self._viewer in (None, move.player, move.other)
