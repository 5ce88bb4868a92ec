"""The plan that a follower keeps to, and what that plan makes of its hand."""

import random
from collections.abc import Sequence

from catan_lab.board.resources import NO_CARDS
from catan_lab.bots.planner import Planner
from catan_lab.bots.view import View
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, Payments, cost_of

# These were set by trial, so that play-outs end as games between planners do.
PAYMENTS_AHEAD = 4  # that the hand is kept for, where there is no stash
_TURNS_BETWEEN_PLANS = 4  # own turns
_TRADED_INCOME = 0.15  # added to an income, for the cards that can be had without earning them


class FollowedPlan:
    """A planner's choice of course and builds, which is renewed only now and then.

    Attributes
    ----------
    course : Course or None
        What is left of the way to the finish.
    builds : list of (str, str or None)
        The kinds and places of the moves that the player is saving for.
    kept : sequence of int
        The cost of those builds, which is not spent on the race.
    """

    def __init__(self, table: BaseGame, player: PlayerState, source: random.Random) -> None:
        self._player = player
        self.view = View(table, player, source)
        self.planner = Planner()
        self._made_in_turn: int | None = None  # an own turn
        self.course: Payments | None = None
        self.builds: list[tuple[str, str | None]] = []
        self.kept: Sequence[int] = NO_CARDS

    def renew(self) -> None:
        planner = self.planner
        planner.look(self.view, own_turn=True)
        self._made_in_turn = self._player.turns
        self.course = planner.course
        self.save_for(planner.next_build.moves if planner.next_build else ())

    def renew_if_missing(self) -> None:
        if self._made_in_turn is None:
            self.renew()

    def renew_if_old(self) -> None:
        if self._made_in_turn is None or self._player.turns - self._made_in_turn >= _TURNS_BETWEEN_PLANS:
            self.renew()

    def start_afresh(self) -> None:
        """Renew it with a new planner, since the old one would keep its build until the next turn."""
        self.planner = Planner()
        self.renew()

    def drop(self) -> None:
        """It will be renewed when it is next needed."""
        self._made_in_turn = None

    def save_for(self, builds: Sequence[tuple[str, str | None]]) -> None:
        self.builds = list(builds)
        self.kept = cost_of(*[kind for kind, _ in builds]) if builds else NO_CARDS

    def _payments_ahead(self) -> Sequence[tuple[int, int]]:
        """What the hand should be kept for after the builds, in order, as resources and counts."""
        if not self.course:
            return ()
        if self.planner.uses_stash:
            lacking = zip(RESOURCE_NUMBERS, self.course.bill, self._player.stash.values(), strict=True)
            return [(resource, int(owed) - stashed) for resource, owed, stashed in lacking if owed > stashed]
        return self.course.payments[:PAYMENTS_AHEAD]

    def sort_hand(self) -> tuple[list[int], list[int]]:
        """The spare cards by resource, and a resource for each card that is lacking, the soonest needed first."""
        self.renew_if_missing()
        spare = list(self._player.hand.values())
        lacking = []
        payments = self._payments_ahead()
        if self.builds:
            payments = [*enumerate(self.kept), *payments]
        for resource, count in payments:
            if resource == ANY:
                resource = spare.index(max(spare))
            spare[resource] -= count
            if spare[resource] < 0:
                lacking += [resource] * -spare[resource]
                spare[resource] = 0
        return spare, lacking

    def most_wanted(self, lacking: list[int]) -> int:
        """With a stash the order of payments does not matter, so it is the card that would take longest to earn."""
        if self.planner.uses_stash and not self.builds:
            income = self.planner.earnings.income
            return max(set(lacking), key=lambda resource: lacking.count(resource) / (income[resource] + _TRADED_INCOME))
        return lacking[0]
