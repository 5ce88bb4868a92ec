"""What follows a 7 or a knight: discards, the robber's move, and the theft (rule B5)."""

from collections.abc import Collection, Sequence

from catan_lab.board.places import LAND
from catan_lab.board.resources import cards_in
from catan_lab.engine.luck import Luck, require_luck
from catan_lab.engine.moves import NO_LOOT, Move, moves_by_place, shared_move
from catan_lab.engine.player_state import PlayerState, pass_cards, steal
from catan_lab.engine.selections import Selections
from catan_lab.engine.table import Table
from catan_lab.errors import RuleError, with_code_remedy

VictimPile = tuple[str, bool]  # the owner's name, and whether the pile is the stash


class RobberyMoves(Table):
    """A race may open more to the thief, by overriding `exposed` and `empty_handed`."""

    robbery_rules = "rule B5"  # the rules that a refusal cites

    def list_discard(self, player: PlayerState) -> Sequence[Move]:
        count = self.cards_to_discard(player)
        return Selections(player.hand, count, lambda cards: Move(player.name, "discard", gives=cards))

    def make_discard(self, player: PlayerState, move: Move, _: object) -> Move:
        owed, offered = self.cards_to_discard(player), sum(move.gives.values())
        if offered != owed:
            hand_size = sum(player.hand.values())
            raise RuleError(f"{player.name} holds {hand_size} cards and must discard {owed}, not {offered} (rule B5)")
        self.check_holds(player, move.gives, "that discard", "B5")
        player.ledger["discarded"] += pass_cards(move.gives, player.hand, self.bank)
        self.due.remove((player, "discard"))
        return move

    def robbable_piles(self, thief: PlayerState) -> list[tuple[str, bool, Collection[str]]]:
        """Each pile with cards: its owner, whether it is a stash, and the land tiles where it can be robbed."""
        return [
            (player.name, False, player.tiles)
            for player in self.players
            if player is not thief and any(player.hand.values())
        ]

    def empty_handed(self, thief: PlayerState) -> list[tuple[str, Collection[str]]]:
        """The opponents who can be picked for nothing, each with the land tiles where that is so."""
        return [
            (player.name, player.tiles)
            for player in self.players
            if player is not thief and not any(player.hand.values())
        ]

    def list_robber(self, player: PlayerState) -> Sequence[Move]:
        """The thefts, then the tiles with nothing to steal, then those where the thief can choose to get nothing."""
        plain_moves = moves_by_place(player.name, "robber")
        without_theft = dict(plain_moves)
        del without_theft[self.robber]
        thefts = []
        for victim, from_stash, tiles in self.robbable_piles(player):
            theft_on = moves_by_place(player.name, "robber", victim, from_stash)
            for tile in tiles:
                if tile != self.robber:
                    thefts.append(theft_on[tile])
                    without_theft.pop(tile, None)
        for _, tiles in self.empty_handed(player):
            for tile in tiles:
                if tile != self.robber:
                    without_theft[tile] = plain_moves[tile]
        return [*thefts, *without_theft.values()]

    def make_robber(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place
        if tile not in LAND or tile == self.robber:
            raise RuleError(f"the robber is on {self.robber} and must move to another land tile, not {tile} (rule B5)")
        piles = [(victim, from_stash) for victim, from_stash, tiles in self.robbable_piles(player) if tile in tiles]
        if move.other and (move.other, move.from_stash) in piles and move.resource != NO_LOOT:
            move = self._rob(player, self.named[move.other], move, luck)
        elif piles or move.other:
            self._check_getting_nothing(player, move, piles)
            move = shared_move(player.name, "robber", tile)
        self.robber = tile
        del self.due[0]
        return move

    def _rob(self, thief: PlayerState, victim: PlayerState, move: Move, luck: Luck | None) -> Move:
        """Take one card, and give the move with that card named."""
        pile = victim.stash if move.from_stash else victim.hand
        loot = move.resource
        if loot is None:
            luck = require_luck(luck, "the card stolen, as in steals ore from")
            loot = luck.pick("thefts", self.draws["thefts"], pile)
        if not pile[loot]:
            whose = _pile_name(victim.name, move.from_stash)
            raise RuleError(f"{whose} has {cards_in(pile)}, and no {loot} to steal (rule B5)")
        self.draws["thefts"] += 1
        steal(thief, victim, pile, {loot: 1})
        return shared_move(
            thief.name, "robber", move.place, other=victim.name, resource=loot, from_stash=move.from_stash
        )

    def _check_getting_nothing(self, thief: PlayerState, move: Move, piles: list[VictimPile]) -> None:
        """A move that robs none of the `piles` on its tile must pick an opponent there who has no cards."""
        empty_handed = [name for name, tiles in self.empty_handed(thief) if move.place in tiles]
        takes_a_card = move.guessed or move.from_stash or move.outcome is not None
        picks_empty_hand = move.other in empty_handed if move.other else bool(empty_handed)
        if picks_empty_hand and not takes_a_card:
            return
        if piles:
            cause = f"{thief.name} must rob " + " or ".join(_pile_name(*pile) for pile in piles)
            if empty_handed:
                cause += f", or get nothing from {' or '.join(empty_handed)}"
        elif takes_a_card:
            cause = "no opponent has a card that can be robbed"
        else:
            cause = f"{move.other} is not an opponent on {move.place}"
            raise RuleError(with_code_remedy(cause, f"write just robber {move.place}", rule="B5"))
        raise RuleError(f"on {move.place}, {cause} ({self.robbery_rules})")


def _pile_name(owner: str, is_stash: bool) -> str:
    return f"{owner}'s stash" if is_stash else f"{owner}'s hand"
