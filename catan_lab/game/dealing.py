"""Drawing deals from those that are possible. What counting cannot settle is drawn by the players' habits."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from catan_lab.board.building import BANK
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState, pass_cards
from catan_lab.forecast.estimate import NO_AMOUNTS, Amounts, Assets, IncomeAndRates, corner_earnings, earnings_of
from catan_lab.game.deals import BOTH, HAND, SIZE, STASH, Array, Deals, Spot
from catan_lab.game.unknown import UnknownCards, lay, piles_on, points_short
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

_DEALS = 500  # drawn at once, for all of a question's play-outs; more take longer, and repeat less often
_INCOME_OFFSET = 0.15  # cards a round; trades and thefts bring a player some of what they do not earn

# The chance that a player keeps a card through a turn in which they could play it, and play no other. The bots keep
# only a monopoly. People keep more, so no card is ever ruled out.
_KEPT = {"knight": 0.15, "point": 1.0, "roads": 0.15, "plenty": 0.15, "monopoly": 0.5}
_MOST_TURNS_COUNTED = 2

# Which cards a stash is likely to hold, chosen in games between planners. Weights further from 1 fit such players more
# closely, and anyone who stashes otherwise less well.
_ROUTES = 8  # that a player may be saving for
_NEXT_ROUTE_WEIGHT = 0.5  # of each route, against the next quicker one
_MISFIT_WEIGHT = 0.3  # of a route, for each card by which saving for it would give a stash of another size
_UNNEEDED_WEIGHT = 0.02  # of stashing a card that this route does not need, against one that it does
_SAME_AGAIN_WEIGHT = 10  # of the resource just stashed, since players seldom split one between hand and stash


_Weigh = Callable[[], Array]  # gives, by [resource, deal], how readily each is a pile's next card


class _Drawing:
    """About `count` deals, whose cards are named side by side. One that runs into a dead end is dropped.

    Of the `table` it reads only what everyone can see.
    """

    def __init__(self, possible: Deals, table: BaseGame, count: int, seed: int) -> None:
        self._table, self._random = table, np.random.default_rng(seed)
        is_open = (possible.low != possible.high).any(axis=(0, 1, 2))
        copies = np.where(is_open, np.ceil(count * possible.chances), 1).astype(int)
        chances = (possible.chances / copies).repeat(copies)
        self.deals = Deals(possible.low.repeat(copies, axis=-1), possible.high.repeat(copies, axis=-1), chances)
        self._numbers = np.arange(len(chances))  # of the deals that are left
        self._last_named = np.zeros_like(self._numbers)  # by number
        seats = range(len(table.players))
        for spot in (Spot(seat, pile) for pile in (STASH, HAND) for seat in seats):
            if (self.deals.high[*spot, SIZE] > self.deals.low[*spot, SIZE]).any():
                self.deals.high[*spot, SIZE] = self.deals.low[*spot, SIZE]
                self._tighten()
        for pile, habit in ((STASH, self._stash_habit), (HAND, self._hand_habit)):
            for seat in seats:
                if self._room(Spot(seat, pile)).any():
                    self._fill(Spot(seat, pile), habit(seat))

    def _tighten(self) -> None:
        self.deals, kept = self.deals.tightened()
        self._numbers = self._numbers[kept]

    def _room(self, spot: Spot) -> Array:
        """By [resource, deal]: how many more a pile may have."""
        return np.asarray(self.deals.high[spot][:SIZE] - self.deals.low[spot][:SIZE])

    def _fill(self, spot: Spot, weigh: _Weigh) -> None:
        self._last_named[:] = SIZE
        while (has_room := self._room(spot) > 0).any():
            bounds = (weigh() * has_room).cumsum(axis=0)
            named = (bounds <= self._random.random(len(self._numbers)) * bounds[-1]).sum(axis=0)
            self.deals.low[spot][:SIZE] += np.arange(SIZE)[:, None] == named
            self._last_named[self._numbers] = named
            self._tighten()

    def _hand_habit(self, seat: int) -> _Weigh:
        """What the player earns, of the cards that are nowhere else."""
        income = np.add(_earnings(self._table, seat).income, _INCOME_OFFSET)[:, None]
        return lambda: income * (BANK - self.deals.low[:-1, BOTH, :SIZE].sum(axis=0))

    def _stash_habit(self, seat: int) -> _Weigh:
        """In each deal, what one likely route needs."""
        stash, chances = Spot(seat, STASH), self.deals.chances
        # Rounded, so that the routes are the same on every machine.
        held, stashable = (
            np.average(counts, axis=-1, weights=chances).round(3)
            for counts in (self.deals.low[seat, BOTH], self.deals.high[stash])
        )
        bills = np.array(_likely_bills(self._table, seat, held[:SIZE].tolist()))
        surely_stashed = np.minimum(bills, np.minimum(held, stashable)[:SIZE]).sum(axis=1)
        perhaps_stashed = np.minimum(bills, stashable[:SIZE]).sum(axis=1)
        misfits = np.maximum(surely_stashed - stashable[SIZE], stashable[SIZE] - perhaps_stashed).clip(min=0)
        weights = _NEXT_ROUTE_WEIGHT ** np.arange(len(bills)) * _MISFIT_WEIGHT**misfits
        own_bills = self._random.choice(bills, len(self._last_named), p=weights / weights.sum()).T

        def weigh() -> Array:
            room, needed = self._room(stash), own_bills[:, self._numbers] - self.deals.low[stash][:SIZE]
            is_same = np.arange(SIZE)[:, None] == self._last_named[self._numbers]
            return np.asarray(needed.clip(_UNNEEDED_WEIGHT * room, room) * np.where(is_same, _SAME_AGAIN_WEIGHT, 1))

        return weigh


def _earnings(table: BaseGame, seat: int) -> IncomeAndRates:
    player = table.players[seat]
    return earnings_of(corner_earnings(table.board, len(table.players)), player.settlements, player.cities)


def _likely_bills(table: BaseGame, seat: int, held: Amounts) -> list[Amounts]:
    """The cards for each route that a player may be saving for, the likeliest first."""
    race, player = VARIANTS[table.variant], table.players[seat]
    if not isinstance(race, Race) or player.at is None or player.finished:
        return [NO_AMOUNTS]
    assets = Assets(player.roads, _earnings(table, seat), held)
    courses = race.course_book(table.board, table.rules).shortlist(player.at, player.tolls, assets, _ROUTES)
    return [course.bill for course in courses] or [NO_AMOUNTS]


class Dealer:
    """Names the cards that a table does not show. Every deal has any `sizes` given, by [holder, pile]."""

    def __init__(
        self, table: BaseGame, unknown: UnknownCards | None, sizes: Array | None, count: int = _DEALS, seed: int = 0
    ) -> None:
        self._table, self._unknown = table, unknown or UnknownCards(table.copy())
        self._sizes, self._count, self._seed = sizes, count, seed

    @cached_property
    def drawn(self) -> Deals:
        """Each case is one deal."""
        possible, piles = self._unknown.deals, piles_on(self._table)
        if self._sizes is not None:
            piles[..., SIZE] = self._sizes
            for seat, pile in np.ndindex(len(self._table.players), BOTH):
                size = int(piles[seat, pile, SIZE])
                possible = possible.where(Spot(seat, pile), SIZE, size, size)
        drawn = _Drawing(Deals.any_of([possible]), self._table, self._count, self._seed).deals
        # Cases can be too wide, and so allow a game that no deal does. Then only the certain cards count.
        return drawn or _Drawing(Deals.of(piles), self._table, self._count, self._seed).deals

    def deal(self, table: BaseGame, source: random.Random) -> None:
        """Put one deal on a copy of the table, or of one that shows more. What that shows has no bearing."""
        (number,) = source.choices(range(len(self.drawn.chances)), self.drawn.chances.tolist())
        cards = self.drawn.low[..., number]
        lay(table, cards, cards[..., SIZE])
        table.deck.update(self._table.deck)
        table.bought = list(self._table.bought)
        # The active player's cards are drawn first, while there are surely enough that do not win.
        for player in sorted(table.players, key=lambda player: player is not table.active):
            self._deal_development_cards(table, player, source)

    def _deal_development_cards(self, table: BaseGame, player: PlayerState, source: random.Random) -> None:
        shown = self._table.named[player.name]
        player.cards.update(shown.cards)
        player.unknown_cards = 0
        points_left = min(self._unknown.most_points[player.name], points_short(self._table, shown) - 1)
        for card in self._unknown.cards[player.name]:
            turns_kept = min(card.turns_kept, _MOST_TURNS_COUNTED)
            weights = {kind: left * _KEPT[kind] ** turns_kept for kind, left in table.deck.items()}
            if points_left <= 0 and sum(table.deck.values()) > table.deck["point"]:
                weights["point"] = 0
            (kind,) = source.choices(list(weights), list(weights.values()))
            pass_cards({kind: 1}, table.deck, player.cards)
            points_left -= kind == "point"
            if card.bought_in == table.turn:
                table.bought.append(kind)

    def mean_hands(self) -> Array:
        """By [seat, resource]."""
        hands = self.drawn.low[: len(self._table.players), HAND, :SIZE]
        return np.asarray(np.average(hands, axis=-1, weights=self.drawn.chances)).round(12)  # so that 3 is 3


class HiddenCards(Dealer):
    """Deals afresh every card that the `viewer` cannot know, after a game's last move. All piles keep their sizes.

    A viewer of None knows all that the game's record does, which is everything but the cards typed as "?".
    """

    def __init__(self, game: Game, viewer: str | None) -> None:
        seen = game.record if viewer is None else game.record.seen_by(viewer)
        super().__init__(seen.table.copy(), seen.unknown, piles_on(game.record.table)[..., SIZE])
