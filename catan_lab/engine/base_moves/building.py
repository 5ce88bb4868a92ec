"""Roads, settlements and cities: in the opening (rule B3), bought (rule B7), and free from a card (rule B8)."""

from collections.abc import Sequence
from itertools import cycle, islice

from catan_lab._checks import not_none
from catan_lab.board.building import COSTS, NOUN
from catan_lab.board.places import SIDES_AT, TILES_AT
from catan_lab.engine.moves import Move, moves_by_place
from catan_lab.engine.player_state import PlayerState, holds
from catan_lab.engine.table import Table
from catan_lab.errors import RuleError


class BuildingMoves(Table):
    """A piece that is due, in the opening or after Road Building, is free. Any other is paid for."""

    def list_road(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "road") if self.due or holds(player.hand, COSTS["road"]) else ()

    def list_settle(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "settle") if self.due or holds(player.hand, COSTS["settle"]) else ()

    def list_city(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "city") if holds(player.hand, COSTS["city"]) else ()

    def _list_piece(self, player: PlayerState, piece: str) -> Sequence[Move]:
        is_opening_road = self.turn == 0 and piece == "road"
        sites = SIDES_AT[_newest_settlement(player)] if is_opening_road else self.open_sites(player, piece)
        if not sites:
            return ()
        moves = moves_by_place(player.name, piece)
        return [moves[site] for site in sites]

    def _make_piece(self, player: PlayerState, move: Move, _: object) -> Move:
        piece, place = move.kind, not_none(move.place)
        in_opening = self.turn == 0
        if obstacle := player.pieces.obstacle(piece, place, opening=in_opening):
            raise RuleError(f"{player.name} cannot build that {NOUN[piece]}: {obstacle}")
        if in_opening and piece == "road" and place not in SIDES_AT[_newest_settlement(player)]:
            raise RuleError(f"this road must touch the settlement just placed, {_newest_settlement(player)} (rule B3)")
        if not self.due:
            self.spend(player, COSTS[piece], f"a {NOUN[piece]}", "B7")
        self.place(player, piece, place)
        if not in_opening:
            player.builds[piece] += 1
        elif piece == "settle" and len(player.settlements) == 2:
            self._deal_first_cards(player, place)
        elif piece == "settle":
            self._deal_bonus_cards(player, place)
        if self.due:
            self.done()
        self.count_points()
        return move

    make_road = make_settle = make_city = _make_piece

    def _deal_first_cards(self, player: PlayerState, corner: str) -> None:
        """B3: the second settlement brings a card from each producing tile around it."""
        for tile in TILES_AT[corner]:
            if tile in self.board.chips:
                self.earn(player, self.board.resources[tile])

    def _deal_bonus_cards(self, player: PlayerState, corner: str) -> None:
        """The house rule `bonus_cards`: the tiles around the first settlement give a card each in turn."""
        resources = [self.board.resources[tile] for tile in TILES_AT[corner] if tile in self.board.chips]
        count = self.rules.bonus_cards[self.players.index(player)]
        for resource in islice(cycle(resources), count):
            self.earn(player, resource)


def _newest_settlement(player: PlayerState) -> str:
    return next(reversed(player.settlements))
