"""Trades (rule B6). A "trade" is with the bank, and an "offer" is with another player.

A lot is the cards that the bank takes for one of its own, such as 4 wood.
"""

from collections.abc import Sequence
from functools import lru_cache

from catan_lab._checks import not_none
from catan_lab.board.resources import RESOURCES, cards_of_one
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Pile, PlayerState, pass_cards
from catan_lab.engine.table import Table
from catan_lab.errors import RuleError


class TradingMoves(Table):
    """Only the smallest trades are listed, but any that the rules allow can be made."""

    def list_trade(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for given, rate in player.rates:
            if player.hand[given] >= rate:
                moves += [move for taken, move in _trades_for_one_card(player.name, given, rate) if self.bank[taken]]
        return moves

    def make_trade(self, player: PlayerState, move: Move, _: object) -> Move:
        if len(move.gives) == 1 and sum(move.gets.values()) == 1 and move.gives.keys() != move.gets.keys():
            _check_one_lot(player, move)
        else:
            self._check_several_lots(player, move)
        self.check_holds(player, move.gives, "that trade", "B6")
        self.need_in_bank(move.gets, "B6")
        player.ledger["traded"] += _swap(move, player.hand, self.bank)
        return move

    def _check_several_lots(self, player: PlayerState, move: Move) -> None:
        """The cards given must split, at the player's rates, into a lot for each card taken."""
        if not _is_exchange(move):
            raise RuleError(
                "the bank gives 1 card for each lot of another resource; no resource goes both ways (rule B6)"
            )
        self.check_holds(player, move.gives, "that trade", "B6")  # first, since it keeps the counts below small
        possible_totals = {0}
        for given, count in move.gives.items():
            lot_counts = _lot_counts(count, _rates_for(player, given))
            possible_totals = {total + lots for total in possible_totals for lots in lot_counts}
        if sum(move.gets.values()) not in possible_totals:
            rates = ", and ".join(_describe_rates(player, given) for given in move.gives)
            raise RuleError(f"{player.name} trades {rates}, so not {move.gives} for {move.gets} (rule B6)")

    def partners(self, player: PlayerState) -> list[PlayerState]:
        """The opponents who are still playing."""
        return [other for other in self.players if other is not player and not other.finished]

    def list_offer(self, player: PlayerState, blind: bool = False) -> Sequence[Move]:
        """The trades of one card for one. `blind` includes those for a card that the partner may not have."""
        return [
            move
            for partner in self.partners(player)
            if any(partner.hand.values())
            for given, held in player.hand.items()
            if held
            for taken, move in _trades_for_one_card(player.name, given, 1, partner.name)
            if blind or partner.hand[taken]
        ]

    def check_offer(self, player: PlayerState, move: Move) -> PlayerState:
        """Refuse all that the one who offers can know to be wrong, and give the partner."""
        partner = self.named[not_none(move.other)]
        if partner not in self.partners(player):
            raise RuleError(
                f"{player.name} can trade only with an opponent who is still playing, not {partner.name} (rule B6)"
            )
        if not _is_exchange(move):
            raise RuleError("in a trade both sides give a card or more, and no resource goes both ways (rule B6)")
        self.check_holds(player, move.gives, "that trade", "B6")
        return partner

    def make_offer(self, player: PlayerState, move: Move, _: object) -> Move:
        partner = self.check_offer(player, move)
        self.check_holds(partner, move.gets, "that trade", "B6")
        lost = _swap(move, player.hand, partner.hand)
        player.ledger["traded"] += lost
        partner.ledger["traded"] -= lost
        return move


def _is_exchange(move: Move) -> bool:
    """Whether both sides give something, and no resource goes both ways."""
    return bool(move.gives and move.gets) and not move.gives.keys() & move.gets.keys()


def _check_one_lot(player: PlayerState, move: Move) -> None:
    ((given, count),) = move.gives.items()
    if (given, count) not in player.rates:
        raise RuleError(f"{player.name} trades {_describe_rates(player, given)}, not {count}:1 (rule B6)")


def _swap(move: Move, hand: Pile, other_pile: Pile) -> int:
    """Exchange the move's cards, and give the number by which the hand shrank."""
    return pass_cards(move.gives, hand, other_pile) - pass_cards(move.gets, other_pile, hand)


def _rates_for(player: PlayerState, given: str) -> list[int]:
    return [rate for resource, rate in player.rates if resource == given]


def _describe_rates(player: PlayerState, given: str) -> str:
    return f"{given} at " + " or ".join(f"{rate}:1" for rate in _rates_for(player, given))


def _lot_counts(cards: int, rates: Sequence[int]) -> set[int]:
    """Into how many lots so many cards can be split with none left over: 12 at 3:1 or 4:1 make 3 or 4."""
    if cards == 0:
        return {0}
    return {lots + 1 for rate in rates if rate <= cards for lots in _lot_counts(cards - rate, rates)}


@lru_cache(maxsize=4096)
def _trades_for_one_card(name: str, given: str, count: int, partner: str | None = None) -> list[tuple[str, Move]]:
    """Each other resource, with the move that gets 1 of it for `count` of `given`. No partner means the bank."""
    kind = "offer" if partner else "trade"
    return [
        (taken, Move(name, kind, gives=cards_of_one(given, count), gets=cards_of_one(taken, 1), other=partner))
        for taken in RESOURCES
        if taken != given
    ]
