"""Development cards: buying them (rule B7) and playing them (rule B8)."""

from collections.abc import Sequence

from catan_lab._checks import not_none
from catan_lab.board.building import COSTS
from catan_lab.board.resources import RESOURCES, Cards
from catan_lab.engine.luck import Luck, require_luck
from catan_lab.engine.moves import Move, shared_move
from catan_lab.engine.player_state import PlayerState, holds, pass_cards, steal
from catan_lab.engine.selections import Selections
from catan_lab.engine.table import Table
from catan_lab.errors import RuleError

_PLAYABLE = ("knight", "roads", "plenty", "monopoly")
_FREE_ROADS = 2  # B8
_PLENTY_CARDS = 2  # B8


class DevelopmentMoves(Table):
    """A knight and Road Building only make further moves due: the robber's, and the roads."""

    def list_buy(self, player: PlayerState) -> Sequence[Move]:
        if holds(player.hand, COSTS["buy"]) and any(self.deck.values()):
            return (shared_move(player.name, "buy"),)
        return ()

    def make_buy(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        card = move.card
        if card is None:
            if not any(self.deck.values()):
                raise RuleError("the deck has no development card left (rule B2)")
            card = require_luck(luck, "the card drawn, as in buy knight").pick("deck", self.draws["deck"], self.deck)
        elif not self.deck[card]:
            raise RuleError(f"the deck has no {card} card left (rule B2)")
        self.spend(player, COSTS["buy"], "a development card", "B7")
        self.draws["deck"] += 1
        pass_cards({card: 1}, self.deck, player.cards)
        player.builds["buy"] += 1
        self.bought.append(card)
        self.count_points()
        return shared_move(player.name, "buy", card=card)

    def _may_play(self, player: PlayerState, card: str) -> bool:
        """One card a turn, and not one that was bought in this turn."""
        return not self.card_played and player.cards[card] > self.bought.count(card)

    def list_play(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for card in _PLAYABLE:
            if player.cards[card] and self._may_play(player, card):
                moves += self._ways_to_play(player.name, card)
        return moves

    def _ways_to_play(self, name: str, card: str) -> Sequence[Move]:
        if card == "plenty":
            stock = {resource: min(_PLENTY_CARDS, left) for resource, left in self.bank.items()}
            return Selections(stock, self._plenty_size(), lambda cards: Move(name, "play", gets=cards, card=card))
        if card == "monopoly":
            return [shared_move(name, "play", card=card, resource=resource) for resource in RESOURCES]
        return [shared_move(name, "play", card=card)]

    def make_play(self, player: PlayerState, move: Move, _: object) -> Move:
        card = move.card
        if card not in _PLAYABLE:
            raise RuleError("a point card is never played; it counts as soon as it is bought (rule B10)")
        if not self._may_play(player, card):
            why = "has played a card this turn" if self.card_played else f"has no {card} card from an earlier turn"
            raise RuleError(f"{player.name} {why} (rule B8)")
        if card == "plenty":
            self._play_plenty(player, move.gets)
        elif card == "monopoly":
            self._play_monopoly(player, not_none(move.resource))
        elif card == "roads":
            self._play_roads(player)
        else:
            self._play_knight(player)
        player.cards[card] -= 1
        self.card_played = True
        return move

    def _plenty_size(self) -> int:
        """The cards that Year of Plenty takes: fewer than two if the bank is all but empty."""
        return min(_PLENTY_CARDS, sum(self.bank.values()))

    def _play_plenty(self, player: PlayerState, cards: Cards) -> None:
        count = sum(cards.values())
        if count != self._plenty_size():
            raise RuleError(f"plenty takes {self._plenty_size()} cards from the bank, not {count} (rule B8)")
        self.need_in_bank(cards, "B8")
        player.ledger["gained"] += pass_cards(cards, self.bank, player.hand)

    def _play_monopoly(self, player: PlayerState, resource: str) -> None:
        for victim in self.players:
            if victim is not player:
                steal(player, victim, victim.hand, {resource: victim.hand[resource]})

    def _play_roads(self, player: PlayerState) -> None:
        if self.open_sites(player, "road"):
            self.due = [(player, "road")] * _FREE_ROADS

    def _play_knight(self, player: PlayerState) -> None:
        player.knights += 1
        self.due = [(player, "robber")]
        self.update_award("largest_army")
        self.count_points()
