"""Counting cards: what a player can work out about the resource cards that they have not seen.

A *case* gives each holder's cards by resource, with hand and stash together. The bank is the last holder. A sixth
column counts cards that the case leaves open. Those become a resource only when their holder turns out to have it, so
that a hand of "9 ?" is one case, and not 715.

A move's effect is read off the engine's table, as the difference between the piles before and after it. Only thefts,
moves to the stash and discards typed as "?" hide anything, and those are read from the move alone.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from math import comb
from operator import add, sub
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.building import BANK
from catan_lab.board.places import add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, UNKNOWN, Cards, Counts, counts_of_one
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.forecast.estimate import Floats, IncomeAndRates, corner_earnings, earnings_of
from catan_lab.game.position import has_unknown_start
from catan_lab.races import VARIANTS, Race

Ints = NDArray[np.int16]

OPEN = len(RESOURCES)  # the column of the cards that a case leaves open
_THE_BANK = -1  # as a holder
MAX_CASES = 300  # games between planners seldom need a quarter as many
_LEAST_CHANCE = 1e-30  # so that no possible case is lost to rounding, however long the game
_INCOME_OFFSET = 0.15  # cards a round; trades and thefts bring a player some of what they do not earn


class Sight:
    """The eyes of one `viewer`, or for None those of whoever wrote the record. `position` is in its plain form."""

    def __init__(self, viewer: str | None, position: Mapping[str, Any] | None) -> None:
        self._viewer = viewer
        self._starts: Mapping[str, Any] = position["players"] if position else {}
        # A position with a "?" is what someone at the table knows. Any other shows more than a player could see.
        self.start_has_unknown_cards = has_unknown_start(position)

    def typed_start(self, name: str) -> Mapping[str, Any] | None:
        """A player's part of the starting position, or None if its cards are hidden from the viewer."""
        if self.start_has_unknown_cards or self._viewer in (None, name):
            part: Mapping[str, Any] = self._starts.get(name, {})
            return part
        return None

    def sees(self, move: Move) -> bool:
        """Whether the viewer saw the cards that a theft, a purchase or a move to the stash names."""
        names_a_guess = move.guessed and not move.gives
        return not names_a_guess and self._viewer in (None, move.player, move.other)


class _PileBounds:
    """The least and the most of each resource in a pile, which starts with `named` cards and `unknown` ones."""

    def __init__(self, named: Sequence[int] = NO_CARDS, unknown: int = 0) -> None:
        self.size = sum(named) + unknown
        self.least = list(named)
        self.most = [count + unknown for count in named]

    def change(self, gains: Sequence[int]) -> None:
        """Add cards that were seen, or take them away where a gain is negative."""
        self.size += sum(gains)
        self.least = [max(0, least + gain) for least, gain in zip(self.least, gains, strict=True)]
        self.most = [most + gain for most, gain in zip(self.most, gains, strict=True)]
        self.tighten()

    def pass_unseen(self, count: int, target: Self | None) -> None:
        """Move cards that were not seen to another pile, or for None to the bank."""
        left = self.size - count
        if target is not None:
            target.size += count
            for resource, (least, most) in enumerate(zip(self.least, self.most, strict=True)):
                target.least[resource] += max(0, least - left)
                target.most[resource] += min(most, count)
            target.tighten()
        self.size = left
        self.least = [max(0, least - count) for least in self.least]
        self.tighten()

    def rule_out(self, resource: int) -> None:
        """Note that the pile has none of a resource."""
        self.most[resource] = 0
        self.tighten()

    def tighten(self) -> None:
        """Each resource must leave room for the least of the others, and fill what their most cannot."""
        if self.least == self.most:
            return
        uncertain = self.size - sum(self.least)
        self.most = [min(most, least + uncertain) for least, most in zip(self.least, self.most, strict=True)]
        surplus = sum(self.most) - self.size
        self.least = [max(least, most - surplus) for least, most in zip(self.least, self.most, strict=True)]


class _Totals:
    """The cases, as `cases[case, holder, column]`, and their `chances`. It starts with one case."""

    def __init__(self, start: Sequence[Sequence[int]]) -> None:
        self.cases: Ints = np.array([start], dtype=np.int16)
        self.chances: Floats = np.ones(1)

    def add(self, holder: int, gains: Sequence[int]) -> None:
        """Cards that were seen to come, or to go if negative. `fit` must follow."""
        self.cases[:, holder, :OPEN] += np.array(gains, dtype=np.int16)

    def pass_unseen(self, source: int, target: int, likelihoods: Floats) -> None:
        """Move one card, which is of each column with `likelihoods[case, column]`."""
        self._branch(source, target, likelihoods, arrives_as=None)

    def pass_seen(self, source: int, target: int, likelihoods: Floats, resource: int, share: float) -> None:
        """The same, for a card that proved to be this resource. An open card is one with the chance `share`."""
        fitting = np.zeros_like(likelihoods)
        fitting[:, resource] = likelihoods[:, resource]
        fitting[:, OPEN] = likelihoods[:, OPEN] * share
        self._branch(source, target, fitting, arrives_as=resource)

    def _branch(self, source: int, target: int, likelihoods: Floats, arrives_as: int | None) -> None:
        parents, columns = likelihoods.nonzero()
        cases, rows = self.cases[parents], np.arange(len(parents))
        cases[rows, source, columns] -= 1
        cases[rows, target, columns if arrives_as is None else arrives_as] += 1
        self.cases = cases
        self.chances = self.chances[parents] * likelihoods[parents, columns]
        self._drop_beyond_supply()
        self._merge_equal_cases()
        if len(self.cases) > MAX_CASES:
            self._blur_unlikely_cases()

    def fit(self, least: Ints, most: Ints, shares_of: Callable[[int], Sequence[float]]) -> None:
        """Keep the cases that can meet these bounds, by holder and resource.

        Open cards make up what a holder lacks. `shares_of(player)` is each resource's chance for such a card.
        """
        named = self.cases[:, :, :OPEN]
        if (named > most).any():
            self._keep(np.asarray((named <= most).all(axis=(1, 2))))
        if (self.cases[:, :, :OPEN] < least).any():
            self._name_open_cards(least, shares_of)

    def _name_open_cards(self, least: Ints, shares_of: Callable[[int], Sequence[float]]) -> None:
        lacking = np.maximum(least - self.cases[:, :, :OPEN], 0)
        has_enough = (lacking.sum(axis=2) <= self.cases[:, :, OPEN]).all(axis=1)
        self._keep(has_enough)
        lacking = lacking[has_enough]
        lacking_players = lacking[:, :_THE_BANK]
        for case, player, resource in np.argwhere(lacking_players).tolist():
            open_cards, needed = int(self.cases[case, player, OPEN]), int(lacking[case, player, resource])
            self.chances[case] *= _chance_of_at_least(needed, open_cards, shares_of(player)[resource])
        self.cases[:, :, :OPEN] += lacking
        self.cases[:, :, OPEN] -= lacking.sum(axis=2, dtype=np.int16)
        self._drop_beyond_supply()

    def _keep(self, wanted: NDArray[np.bool_]) -> None:
        """Drop all other cases."""
        self.cases = self.cases[wanted]
        chances = self.chances[wanted]
        self.chances = np.maximum(chances / chances.sum(), _LEAST_CHANCE)

    def _drop_beyond_supply(self) -> None:
        self._keep((self.cases[:, :, :OPEN].sum(axis=1) <= BANK).all(axis=1))

    def _merge_equal_cases(self) -> None:
        rows = self.cases.reshape(len(self.cases), -1)
        as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()  # far quicker to sort than rows are
        _, firsts, groups = np.unique(as_bytes, return_index=True, return_inverse=True)
        self.cases = self.cases[firsts]
        self.chances = np.asarray(np.bincount(groups, self.chances), dtype=float)

    def _blur_unlikely_cases(self) -> None:
        """Put one case in their place, which leaves open all that they differ in. So the truth is never dropped."""
        order = np.argsort(-self.chances, kind="stable")
        likely, unlikely = order[: MAX_CASES - 1], order[MAX_CASES - 1 :]
        blurred = self.cases[unlikely].min(axis=0)
        blurred[:, OPEN] += self.cases[0].sum(axis=1) - blurred.sum(axis=1)
        self.chances = np.append(self.chances[likely], self.chances[unlikely].sum())
        self.cases = np.concatenate([self.cases[likely], [blurred]])


@lru_cache(maxsize=4096)
def _chance_of_at_least(needed: int, cards: int, share: float) -> float:
    """The binomial distribution's upper tail."""
    return add_up(comb(cards, hits) * share**hits * (1 - share) ** (cards - hits) for hits in range(needed, cards + 1))


def player_earnings(table: BaseGame, player: PlayerState) -> IncomeAndRates:
    return earnings_of(corner_earnings(table.board, len(table.players)), player.settlements, player.cities)


def hand_shares(table: BaseGame, seat_index: int) -> list[float]:
    """The chance of each resource, for a card in a player's hand of which nothing else is known."""
    weights = [income + _INCOME_OFFSET for income in player_earnings(table, table.players[seat_index]).income]
    total = add_up(weights)
    return [weight / total for weight in weights]


class ResourceCount:
    """The `totals` that the players may hold, and bounds on their `hands` and `stashes`, in seat order."""

    def __init__(self, start: BaseGame, sight: Sight) -> None:
        self._sight = sight
        self._seats = {name: seat_index for seat_index, name in enumerate(start.named)}
        variant = VARIANTS[start.variant]
        self._advance_kind = variant.advance_kind if isinstance(variant, Race) else None
        self.hands = [_first_bounds(sight, player.name, "hand", player.hand) for player in start.players]
        self.stashes = [_first_bounds(sight, player.name, "stash", player.stash) for player in start.players]
        rows = []
        for hand, stash in zip(self.hands, self.stashes, strict=True):
            named = list(map(add, hand.least, stash.least))
            rows.append([*named, hand.size + stash.size - sum(named)])
        bank = list(start.bank.values())
        rows.append([*NO_CARDS, sum(bank)] if sight.start_has_unknown_cards else [*bank, 0])
        self.totals = _Totals(rows)
        self._piles = _piles_on(start)

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""
        before, self._piles = self._piles, _piles_on(table)
        seat_index = self._seats[move.player]
        if move.kind == "robber" and move.other:
            self._see_theft(move, self._seats[move.other], table)
        elif move.kind == "stash":
            self._see_stashing(move, seat_index)
        elif move.kind == "discard":
            self._see_discard(move.gives, seat_index, table)
        elif self._piles != before or move.card == "monopoly":
            self._see_open_move(move, before)
        else:
            return
        self._fit_totals(table)

    def _see_open_move(self, move: Move, before: list[tuple[Counts, Counts]]) -> None:
        for seat_index, (old, new) in enumerate(zip(before, self._piles, strict=True)):
            for pile, had, has in zip((self.hands[seat_index], self.stashes[seat_index]), old, new, strict=True):
                if has != had:
                    self._exchange_with_bank(seat_index, pile, tuple(map(sub, has, had)))
        mover = self._seats[move.player]
        if move.kind == "play" and move.resource:  # a monopoly
            for seat_index, hand in enumerate(self.hands):
                if seat_index != mover:
                    hand.rule_out(RESOURCES.index(move.resource))
        elif move.kind == self._advance_kind:
            hand_before, hand_after = before[mover][0], self._piles[mover][0]
            for resource, (count_before, count_after) in enumerate(zip(hand_before, hand_after, strict=True)):
                if count_after < count_before:  # the stash pays first, so it has run out
                    self.stashes[mover].rule_out(resource)

    def _exchange_with_bank(self, seat_index: int, pile: _PileBounds, gains: Counts) -> None:
        """In a trade between players, the bank's two parts cancel out."""
        pile.change(gains)
        self.totals.add(seat_index, gains)
        self.totals.add(_THE_BANK, _negated(gains))

    def _see_theft(self, move: Move, victim: int, table: BaseGame) -> None:
        thief = self._seats[move.player]
        pile = self.stashes[victim] if move.from_stash else self.hands[victim]
        likelihoods = self._likely_cards(victim, move.from_stash)
        if move.resource and self._sight.sees(move):
            resource = RESOURCES.index(move.resource)
            self.totals.pass_seen(victim, thief, likelihoods, resource, hand_shares(table, victim)[resource])
            pile.change(counts_of_one(move.resource, -1))
            self.hands[thief].change(counts_of_one(move.resource, 1))
        else:
            self.totals.pass_unseen(victim, thief, likelihoods)
            pile.pass_unseen(1, self.hands[thief])

    def _see_stashing(self, move: Move, seat_index: int) -> None:
        hand, stash = self.hands[seat_index], self.stashes[seat_index]
        seen = move.gives.counts if self._sight.sees(move) else NO_CARDS
        hand.change(_negated(seen))
        stash.change(seen)
        hand.pass_unseen(sum(move.gives.values()) - sum(seen), stash)

    def _see_discard(self, cards: Cards, seat_index: int, table: BaseGame) -> None:
        """Cards typed as "?" are taken to be discarded at random."""
        hand = self.hands[seat_index]
        self._exchange_with_bank(seat_index, hand, _negated(cards.counts))
        for _ in range(cards[UNKNOWN]):
            self._fit_totals(table)
            self.totals.pass_unseen(seat_index, _THE_BANK, self._likely_cards(seat_index, from_stash=False))
            hand.pass_unseen(1, None)

    def _fit_totals(self, table: BaseGame) -> None:
        piles = list(zip(self.hands, self.stashes, strict=True))
        least = [list(map(add, hand.least, stash.least)) for hand, stash in piles]
        most = [list(map(add, hand.most, stash.most)) for hand, stash in piles]
        self.totals.fit(
            np.array([*least, NO_CARDS], dtype=np.int16),
            np.array([*most, [BANK] * len(RESOURCES)], dtype=np.int16),
            partial(hand_shares, table),
        )

    def pile_range(self, seat_index: int, of_stash: bool) -> tuple[Ints, Ints]:
        """The least and the most of a player's total that can be in one of their piles, by case and column."""
        pile, other = self.hands[seat_index], self.stashes[seat_index]
        if of_stash:
            pile, other = other, pile
        total = self.totals.cases[:, seat_index]
        least, most = np.zeros_like(total), total.copy()
        least[:, :OPEN] = np.maximum(total[:, :OPEN] - other.most, pile.least)
        most[:, :OPEN] = np.minimum(total[:, :OPEN] - other.least, pile.most)
        return least, most

    def _likely_cards(self, seat_index: int, from_stash: bool) -> Floats:
        """The chance of each column, by case, for a card taken at random from one of a player's piles.

        The cards that could be in either pile are taken to be spread evenly between the two.
        """
        size = (self.stashes if from_stash else self.hands)[seat_index].size
        least, most = self.pile_range(seat_index, from_stash)
        in_either = most - least
        share_here = (size - least.sum(axis=1)) / np.maximum(in_either.sum(axis=1), 1)
        mean_cards: Floats = least + in_either * share_here.clip(0, 1)[:, np.newaxis]
        return mean_cards / size


def _first_bounds(sight: Sight, name: str, key: str, pile: Mapping[str, int]) -> _PileBounds:
    part = sight.typed_start(name)
    named = NO_CARDS if part is None else Cards(part.get(key, {})).counts
    return _PileBounds(named, unknown=sum(pile.values()) - sum(named))


def _piles_on(table: BaseGame) -> list[tuple[Counts, Counts]]:
    """Each player's hand and stash."""
    return [(tuple(player.hand.values()), tuple(player.stash.values())) for player in table.players]


def _negated(counts: Counts) -> Counts:
    return tuple(-count for count in counts)
