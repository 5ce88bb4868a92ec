"""Fresh deals of the cards that are hidden from one player."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.building import BANK, DECK
from catan_lab.board.places import add_up
from catan_lab.board.resources import RESOURCES, UNKNOWN
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Pile, PlayerState
from catan_lab.forecast.estimate import NO_AMOUNTS, Amounts, Assets
from catan_lab.game.counting import OPEN, ResourceCount, Sight, hand_shares, player_earnings
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game


# The chance that a player keeps a card through a turn in which they could play it, and play no other. The bots keep
# only a monopoly. People keep more, so no card is ever ruled out.
_KEPT = {"knight": 0.15, "point": 1.0, "roads": 0.15, "plenty": 0.15, "monopoly": 0.5}
_MOST_TURNS_COUNTED = 2
_TURNS_KEPT_AT_START = 1  # for a card of a starting position, whose age nobody gives

# Which cards a stash is likely to hold, chosen in games between planners. Weights further from 1 fit such players more
# closely, and anyone who stashes otherwise less well.
_ROUTES = 8  # that a player may be saving for
_NEXT_ROUTE_WEIGHT = 0.5  # of each route, against the next quicker one
_MISFIT_WEIGHT = 0.3  # of a route, for each card by which saving for it would give a stash of another size
_UNNEEDED_WEIGHT = 0.02  # of stashing a card that this route does not need, against one that it does
_SAME_AGAIN_WEIGHT = 10  # of the resource just stashed, since players seldom split one between hand and stash


@dataclass
class _HeldCard:
    kind: str | None  # None if the viewer has not seen it
    bought_in: int = 0  # the turn
    turns_kept: int = 0


class DevelopmentCount:
    """Each player's unplayed cards, and the `_unseen` ones, which are in the deck or in someone's hand."""

    def __init__(self, start: BaseGame, sight: Sight) -> None:
        self._sight = sight
        self._unseen: Pile = dict(start.deck)
        self._held: dict[str, list[_HeldCard]] = {}
        for player in start.players:
            part = sight.typed_start(player.name)
            seen = [] if part is None else [card for card in part.get("cards", ()) if card != UNKNOWN]
            for card, count in player.cards.items():
                self._unseen[card] += count - seen.count(card)
            kinds = [*seen, *[None] * (sum(player.cards.values()) - len(seen))]
            self._held[player.name] = [_HeldCard(kind, turns_kept=_TURNS_KEPT_AT_START) for kind in kinds]
        self._played_in = 0  # the last turn in which a card was played
        # The point cards that would have won, when it was last each player's turn.
        self._winning_cards = {player.name: _points_short(start, player) for player in start.players}
        self._see_points(start)

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""
        held = self._held[move.player]
        if move.kind == "buy":
            held.append(_HeldCard(None, bought_in=table.turn))
            if move.card and self._sight.sees(move):
                self._reveal(held[-1], move.card)
        elif move.kind == "play" and move.card:
            self._see_play(held, move.card, table.turn)
        elif move.kind == "end":
            ended = table.turn - 1
            for card in held:
                if ended not in (card.bought_in, self._played_in):
                    card.turns_kept += 1
        self._see_points(table)

    def seen_cards(self, name: str) -> list[str]:
        """Those of a player's cards that the viewer knows."""
        return [card.kind for card in self._held[name] if card.kind]

    def _reveal(self, card: _HeldCard, kind: str) -> None:
        card.kind = kind
        self._unseen[kind] -= 1

    def _see_play(self, held: list[_HeldCard], kind: str, turn: int) -> None:
        """Of several unseen cards, the one that was played is taken to be the one kept for the shortest time."""
        playable = [card for card in held if card.bought_in != turn and card.kind in (kind, None)]
        played = min(playable, key=lambda card: (card.kind is None, card.turns_kept))
        if played.kind is None:
            self._reveal(played, kind)
        held.remove(played)
        self._played_in = turn

    def _see_points(self, table: BaseGame) -> None:
        """Whoever wins on points shows the cards that it takes. Until then, the active player does not have them."""
        if table.winner is None:
            self._winning_cards[table.active.name] = _points_short(table, table.active)
        elif self._winning_cards:
            self._winning_cards.clear()
            if table.won_by == "points":
                held = self._held[table.winner.name]
                lacking = _points_short(table, table.winner) - sum(card.kind == "point" for card in held)
                for card in [card for card in held if card.kind is None][: max(0, lacking)]:
                    self._reveal(card, "point")

    def deal(self, table: BaseGame, source: random.Random) -> None:
        """The active player's cards are drawn first, while there are surely enough that do not win."""
        table.deck.update(self._unseen)
        for player in sorted(table.players, key=lambda player: player is not table.active):
            held = self._held[player.name]
            player.cards.update(dict.fromkeys(DECK, 0))
            for kind in self.seen_cards(player.name):
                player.cards[kind] += 1
            kinds = [card.kind or self._draw(card, player, table.deck, source) for card in held]
            if player is table.active:
                table.bought = [kind for kind, card in zip(kinds, held, strict=True) if card.bought_in == table.turn]

    def _draw(self, card: _HeldCard, player: PlayerState, deck: Pile, source: random.Random) -> str:
        """Move a card from the deck to the player, and give its kind."""
        turns_kept = min(card.turns_kept, _MOST_TURNS_COUNTED)
        weights = {kind: left * _KEPT[kind] ** turns_kept for kind, left in deck.items()}
        winning_cards = self._winning_cards.get(player.name)
        would_have_won = winning_cards is not None and player.cards["point"] + 1 >= winning_cards
        if would_have_won and sum(deck.values()) > deck["point"]:
            weights["point"] = 0
        (kind,) = source.choices(list(weights), list(weights.values()))
        deck[kind] -= 1
        player.cards[kind] += 1
        return kind


def _points_short(table: BaseGame, player: PlayerState) -> int:
    """What a player lacks for a win, going by the points that everyone can see."""
    return (table.goal or 0) - (table.points(player) - player.cards["point"])


class _ResourceDealer:
    """Deals one of the counted cases, with its open cards named and its stashes filled, for one moment of a game.

    Of the `table` it reads only what everyone can see.
    """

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
        for resource in range(len(RESOURCES)):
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
    courses = book.shortlist(player.at, player.tolls, Assets(player.roads, earnings, held), _ROUTES)
    return [course.bill for course in courses] or [NO_AMOUNTS]


def _pick(weights: Sequence[float], source: random.Random) -> int:
    return source.choices(range(len(weights)), weights)[0]


class HiddenCards:
    """What the `viewer` can work out about everyone's cards, after the game's last move.

    A viewer of None knows all that the game's record does, which is everything but the cards typed as "?".

    To follow a game move by move, start from `game.at(0)`, and pass each later step of `game.record.steps()` to `see`.
    """

    def __init__(self, game: Game, viewer: str | None) -> None:
        start, sight = game.record.fresh_table(), Sight(viewer, game.record.position)
        self._resources = ResourceCount(start, sight)
        self._development = DevelopmentCount(start, sight)
        self._dealer: _ResourceDealer | None = None
        for move, table in game.record.steps():
            if move:
                self.see(move, table)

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
            self._dealer = _ResourceDealer(self._resources, table)
        self._dealer.deal(table, source)
        self._development.deal(table, source)
