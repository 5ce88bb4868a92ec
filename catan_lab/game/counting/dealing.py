"""Dealing the resource cards: one of the counted cases, with its open cards named and its stashes filled."""

import random
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from catan_lab.board.building import BANK
from catan_lab.board.places import add_up
from catan_lab.board.resources import RESOURCES
from catan_lab.engine.base_game import BaseGame
from catan_lab.forecast.estimate import NO_AMOUNTS, Amounts
from catan_lab.game.counting.resources import ResourceCount, hand_shares, player_earnings
from catan_lab.game.counting.totals import OPEN
from catan_lab.races import VARIANTS, Race

_RESOURCE_NUMBERS = range(len(RESOURCES))

# Set by trial, in games between planners.
_ROUTES = 8  # that a player may be saving for
_NEXT_ROUTE_WEIGHT = 0.5  # of each route, against the next quicker one
_MISFIT_WEIGHT = 0.3  # of a route, for each card by which saving for it would give a stash of another size
_UNNEEDED_WEIGHT = 0.02  # of stashing a card that this route does not need, against one that it does
_SAME_AGAIN_WEIGHT = 10  # of the resource just stashed, since players seldom split one between hand and stash


class ResourceDealer:
    """Deals for one moment of a game. Of the `table` it reads only what everyone can see."""

    def __init__(self, count: ResourceCount, table: BaseGame) -> None:
        cases = count.totals.cases
        self._players = [_PlayerDealer(count, table, seat_index) for seat_index in range(len(table.players))]
        can_be_split = np.all([player.can_be_split for player in self._players], axis=0)
        self._cases = np.flatnonzero(can_be_split).tolist()
        self._cumulative_chances = list(accumulate(count.totals.chances[can_be_split].tolist()))
        self._unplaced: list[list[int]] = (BANK - cases[:, :, :OPEN].sum(axis=1)).tolist()

    def deal(self, table: BaseGame, source: random.Random) -> None:
        (case,) = source.choices(self._cases, cum_weights=self._cumulative_chances)
        unplaced = list(self._unplaced[case])
        table.bank.update(dict.fromkeys(RESOURCES, BANK))
        for player, dealer in zip(table.players, self._players, strict=True):
            hand, stash = dealer.deal(case, unplaced, source)
            for resource, in_hand, in_stash in zip(RESOURCES, hand, stash, strict=True):
                player.hand[resource] = in_hand
                player.stash[resource] = in_stash
                table.bank[resource] -= in_hand + in_stash


class _PlayerDealer:
    """Makes one player's hand and stash out of their total in a case."""

    def __init__(self, count: ResourceCount, table: BaseGame, seat_index: int) -> None:
        totals = count.totals.cases[:, seat_index]
        least, most = count.pile_range(seat_index, of_stash=True)
        self._totals: list[list[int]] = totals.tolist()
        self._least_stashed: list[list[int]] = least[:, :OPEN].tolist()
        self._hand = count.hands[seat_index]
        self._stash = count.stashes[seat_index]
        self.can_be_split = (least.sum(axis=1) <= self._stash.size) & (self._stash.size <= most.sum(axis=1))
        self._hand_shares = hand_shares(table, seat_index)
        self._bills: list[Amounts] = [NO_AMOUNTS]
        self._bill_weights = [1.0]
        if self._stash.least != self._stash.most:
            # Rounded, so that the routes are the same on every machine.
            held, stashable = np.average([totals, most], axis=1, weights=count.totals.chances).round(3).tolist()
            self._bills = _likely_bills(table, seat_index, held[:OPEN])
            self._bill_weights = [
                _NEXT_ROUTE_WEIGHT**rank * _MISFIT_WEIGHT ** self._misfit(bill, stashable)
                for rank, bill in enumerate(self._bills)
            ]

    def _misfit(self, bill: Amounts, stashable: Amounts) -> float:
        """How many cards too many or too few the stash has, for a player who stashes all that this bill needs."""
        fewest = add_up(map(min, bill, stashable[:OPEN]))
        most = min(fewest + stashable[OPEN], add_up(bill))
        return max(0.0, fewest - self._stash.size, self._stash.size - most)

    def deal(self, case: int, unplaced: list[int], source: random.Random) -> tuple[list[int], list[int]]:
        """A hand and a stash. Open cards are taken out of `unplaced`, the cards that the case gives to nobody."""
        *named, open_cards = self._totals[case]
        stash = list(self._least_stashed[case])
        hand = [total - stashed for total, stashed in zip(named, stash, strict=True)]
        if room := self._stash.size - sum(stash):
            (bill,) = source.choices(self._bills, self._bill_weights)
            choice = None
            for _ in range(room):
                weights = self._stash_weights(hand, stash, bill, open_cards, unplaced)
                if choice is not None:
                    weights[choice] *= _SAME_AGAIN_WEIGHT
                choice = _pick(weights, source)
                is_open, resource = divmod(choice, len(RESOURCES))
                stash[resource] += 1
                if is_open:
                    open_cards -= 1
                    unplaced[resource] -= 1
                else:
                    hand[resource] -= 1
        for _ in range(open_cards):
            resource = _pick(self._hand_weights(hand, unplaced), source)
            hand[resource] += 1
            unplaced[resource] -= 1
        return hand, stash

    def _stash_weights(
        self, hand: list[int], stash: list[int], bill: Amounts, open_cards: int, unplaced: list[int]
    ) -> list[float]:
        """For the next card of the stash: each resource as a named card from the hand, and then as an open card."""
        named, still_open = [0.0] * len(RESOURCES), [0.0] * len(RESOURCES)
        for resource in _RESOURCE_NUMBERS:
            if stash[resource] < self._stash.most[resource]:
                needed = bill[resource] - stash[resource]
                movable = hand[resource] - self._hand.least[resource]
                named[resource] = movable if needed > 0 else movable * _UNNEEDED_WEIGHT
                if open_cards and unplaced[resource]:
                    still_open[resource] = max(needed, _UNNEEDED_WEIGHT)
        if open_weight := add_up(still_open):
            still_open = [weight * open_cards / open_weight for weight in still_open]
        elif not any(named):  # other players' open cards have used up all that fits the bounds
            still_open = list(map(float, unplaced))
        return named + still_open

    def _hand_weights(self, hand: list[int], unplaced: list[int]) -> Sequence[float]:
        """For an open card of the hand. The bounds give way if no card that fits them is left."""
        weights = [
            share * left if held < most else 0.0
            for share, left, held, most in zip(self._hand_shares, unplaced, hand, self._hand.most, strict=True)
        ]
        return weights if any(weights) else unplaced


def _likely_bills(table: BaseGame, seat_index: int, held: Amounts) -> list[Amounts]:
    """The cards for each route that a player may be saving for, the likeliest first."""
    race, player = VARIANTS[table.variant], table.players[seat_index]
    if not isinstance(race, Race) or player.at is None or player.finished:
        return [NO_AMOUNTS]
    book, earnings = race.course_book(table.board, table.rules), player_earnings(table, player)
    courses = book.shortlist(player.at, player.tolls, player.roads, earnings, held, _ROUTES)
    return [course.bill for course in courses] or [NO_AMOUNTS]


def _pick(weights: Sequence[float], source: random.Random) -> int:
    return source.choices(range(len(weights)), weights)[0]
