"""The cards that are hidden from one player, and fresh deals of them."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

from catan_lab._checks import not_none
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.game.counting.dealing import ResourceDealer
from catan_lab.game.counting.development import DevelopmentCount
from catan_lab.game.counting.resources import ResourceCount
from catan_lab.game.counting.sight import Sight

if TYPE_CHECKING:
    from catan_lab.game.game import Game


class HiddenCards:
    """What the `viewer` can work out about everyone's cards, after the game's last move.

    A viewer of None knows all that the game's record does, which is everything but the cards typed as "?".

    To follow a game move by move, start from `game.at(0)`, and pass each later step of `steps_of(game)` to `see`.
    """

    def __init__(self, game: Game, viewer: str | None) -> None:
        steps = game._steps()
        _, start = next(steps)
        sight = Sight(viewer, game._position)
        self._resources = ResourceCount(start, sight)
        self._development = DevelopmentCount(start, sight)
        self._dealer: ResourceDealer | None = None
        for move, table in steps:
            self.see(not_none(move), table)

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in the next move, which has just been made on this table."""
        self._resources.see(move, table)
        self._development.see(move, table)
        self._dealer = None

    def deal(self, table: BaseGame, source: random.Random) -> None:
        """Draw afresh every card that the viewer cannot know, on a copy of the table after the last move.

        All piles keep their sizes. The deal depends only on `source` and on what the viewer knows.
        """
        if self._dealer is None:
            self._dealer = ResourceDealer(self._resources, table)
        self._dealer.deal(table, source)
        self._development.deal(table, source)
