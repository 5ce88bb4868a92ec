"""A follower's trades, with the bank and with the other followers. Resources are numbers here."""

from __future__ import annotations

from collections.abc import Sequence

from catan_lab.board.resources import RESOURCES, cards_of_one
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.play_outs.followed_plan import FollowedPlan

_MOST_OFFERED = 2  # cards, for one of a rival's


class Trader:
    """Each of its ways to trade makes at most one trade, and tells whether it did.

    Attributes
    ----------
    rivals : sequence of Trader
        In the order in which they are asked.
    may_offer : bool
        False once all rivals have refused an offer in this turn.
    """

    def __init__(self, table: BaseGame, player: PlayerState, plan: FollowedPlan) -> None:
        self._table = table
        self._player = player
        self._plan = plan
        self.rivals: Sequence[Trader] = ()
        self.may_offer = False

    def can_get(self, cost: Sequence[int]) -> bool:
        """Whether the bank would make up all that the hand lacks of a cost."""
        rates, bank = self._plan.planner.earnings.rates, self._table.bank
        balance = 0
        for resource, held in enumerate(self._player.hand.values()):
            surplus = held - cost[resource]
            if surplus >= 0:
                balance += surplus // rates[resource]
            elif bank[RESOURCES[resource]] >= -surplus:
                balance += surplus
            else:
                return False
        return balance >= 0

    def towards(self, cost: Sequence[int]) -> bool:
        """Get one card that a cost lacks, if all of them can be had: from a rival, or else from the bank."""
        if not self.can_get(cost):
            return False
        beyond_cost = [held - needed for held, needed in zip(self._player.hand.values(), cost, strict=True)]
        if min(beyond_cost) >= 0:
            return False
        take = beyond_cost.index(min(beyond_cost))
        rates = self._plan.planner.earnings.rates
        spare, _ = self._plan.sort_hand()
        lots = [resource for resource in RESOURCE_NUMBERS if beyond_cost[resource] >= rates[resource]]
        give = max(lots, key=lambda resource: spare[resource] - rates[resource])
        if not self._offer(give, min(_MOST_OFFERED, rates[give] - 1), take):
            self._with_bank(give, take)
        return True

    def with_a_rival(self) -> bool:
        """Spare cards for the most wanted one."""
        if not self.may_offer:
            return False
        spare, lacking = self._plan.sort_hand()
        if not lacking or not any(spare):
            return False
        give = spare.index(max(spare))
        return self._offer(give, min(_MOST_OFFERED, spare[give]), self._plan.most_wanted(lacking))

    def before_a_seven(self) -> bool:
        """Spare cards go to the bank when the hand is near the limit."""
        if sum(self._player.hand.values()) < self._table.rules.hand_limit - 1:
            return False
        spare, lacking = self._plan.sort_hand()
        rates = self._plan.planner.earnings.rates
        give = max(RESOURCE_NUMBERS, key=lambda resource: spare[resource] - rates[resource])
        if not lacking or spare[give] < rates[give]:
            return False
        take = self._plan.most_wanted(lacking)
        if take == give or not self._table.bank[RESOURCES[take]]:
            return False
        self._with_bank(give, take)
        return True

    def _with_bank(self, give: int, take: int) -> None:
        gives = cards_of_one(RESOURCES[give], self._plan.planner.earnings.rates[give])
        self._table.make(Move(self._player.name, "trade", None, gives, cards_of_one(RESOURCES[take], 1)), None)

    def _offer(self, give: int, count: int, take: int) -> bool:
        if not self.may_offer or give == take:
            return False
        for rival in self.rivals:
            if rival._accepts(give, count, take):
                gives, gets = cards_of_one(RESOURCES[give], count), cards_of_one(RESOURCES[take], 1)
                self._table.make(Move(self._player.name, "offer", None, gives, gets, rival._player.name), None)
                return True
        self.may_offer = False
        return False

    def _accepts(self, offered: int, count: int, asked: int) -> bool:
        """It parts with a spare card for two others, or for one that it lacks."""
        if not self._player.hand[RESOURCES[asked]]:
            return False
        spare, lacking = self._plan.sort_hand()
        return spare[asked] > 0 and (count > 1 or offered in lacking)
