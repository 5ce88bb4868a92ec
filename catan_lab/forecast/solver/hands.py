"""The hands that a question follows, and how rolls, trades and payments turn one into another.

There is no end to the hands a racer could hold, so only the likely ones are kept. A hand's weight guesses the
chance of holding at least those cards: what one might keep at the end of a turn (the payment being saved for, and
a few spares), plus one round of rolls. Hands above a floor are kept, with every hand that trades or payments make
of them. A card that would lead outside the set is lost. The guess only shapes the set: the solver lowers the floor,
one `level` at a time, until the answer stands still.
"""

from operator import mul

import numpy as np

from catan_lab._checks import not_none
from catan_lab.board.building import discards
from catan_lab.board.places import add_up
from catan_lab.board.resources import NO_CARDS, Counts
from catan_lab.errors import LimitError
from catan_lab.forecast.kernels import Array, Moves, RollTable, TradeTable, hand_sets
from catan_lab.forecast.solver.layers import Economy, HandSet, Question

_MAX_HAND = 50  # cards to start with
_MAX_SIZE = 100  # cards at any time

# The odds of keeping one more card than the aim needs. Odds that are too high fill a level with hands that never
# occur, and odds that are too low need more levels. Either way it costs time, which `benchmarks/speed.py` shows.
_SPARE_ODDS = 0.8  # while the spares are too few to trade
_TRADABLE_ODDS = 0.2  # once they are enough
_HOARDING_ODDS = 0.7  # the same for the largest income, where a 7 is no danger
_HOARDING_POWER = 1.5  # how fast that falls off with the income
_UNPRODUCED_ODDS = 0.05  # of a resource that no building brings in
_STASHED_ODDS = 0.4  # of one that the stash would take
_CROWDED_ODDS = 0.7  # a further factor for each card over the hand limit
_HOARDING_LIMITS = (7, 25)  # the hand limits between which hoarding sets in

# The least weight of a hand at level 0, and the factor for each further level. A larger step between levels means
# fewer of them, but a last one that is larger than the tolerance needs.
_FIRST_FLOOR = 1e-2
_FLOOR_STEP = 0.1
_RARE_LEVELS, _LOWEST_LEVEL = 2, -1  # a rare layer's set is so many levels smaller, down to this one

_FIRST_ROOM = 2**14  # hands; most sets fit
_ROOM_GROWTH = 4

_CARD_CODES = hand_sets.CARD_CODES.tolist()


class TooManyHandsError(Exception):
    """A set has outgrown the room that it was allowed."""


class Hands:
    """A set of hands, numbered in order of size. The number `count` means "no such hand"."""

    def __init__(
        self, question: Question, hand: Counts, any_up_to: int, level: float, hand_set: HandSet, most: int
    ) -> None:
        """Raises `TooManyHandsError` as soon as there are more than `most`."""
        if not hand_set.has_first_hand:
            hand = NO_CARDS
        if hand_set.is_rare:
            level = max(_LOWEST_LEVEL, level - _RARE_LEVELS)
        self.listed, self._weights = _gather(question, hand, any_up_to, level, hand_set.stashed, most)
        self.cards = self.listed.cards
        self.count = count = len(self.cards)
        self._numbers = np.arange(count + 1, dtype=np.uint32)

        # By [resource, hand]. A card cannot be taken if it is not there; one that would lead outside the set is lost.
        self._fewer = np.full((5, count + 1), count, np.uint32)
        self._more = np.tile(self._numbers, (5, 1))
        self.smaller = np.empty((count, 5), np.uint32)
        hand_sets.link_hands(self.listed, self._fewer, self._more, self.smaller)

        self._find_cuts(question.racer.rules.hand_limit)
        self._moves: dict[Economy, Moves] = {}
        self._trade_tables: dict[Counts, TradeTable] = {}

    def _find_cuts(self, limit: int) -> None:
        """Find which hands a 7 halves and which it can leave, in the form that the `discard` kernel takes."""
        sizes = self.listed.codes // hand_sets.CARD_CODES[0]
        first_of_size = np.searchsorted(sizes, np.arange(sizes[-1] + 2)).tolist()
        largest_by_kept = {size - discards(size, limit): size for size in range(sizes[-1] + 1) if size > limit}
        cuts = [
            (first_of_size[kept], first_of_size[kept + 1], first_of_size[largest + 1])
            for kept, largest in reversed(largest_by_kept.items())
        ]
        self.cuts = np.array(cuts, np.int64).reshape(-1, 3)
        self.first_over = int(first_of_size[limit + 1]) if cuts else self.count
        self.keepable = int(cuts[0][1]) if cuts else 0  # the hands that a 7 can leave are among the first so many

    def number(self, hand: Counts) -> int:
        """The number of a hand that is known to be in the set."""
        return not_none(self.find(hand))

    def find(self, hand: Counts) -> int | None:
        """A hand's number, if it is in the set."""
        if sum(hand) > _MAX_SIZE:
            return None
        number = hand_sets.row_of(self.listed.codes, self.listed.slots, sum(map(mul, hand, _CARD_CODES)))
        return None if number == hand_sets.NOT_LISTED else number

    def numbers_in(self, other: "Hands") -> Array:
        """Each hand's number in another set, with "no such hand" last. One that is not there loses cards to fit."""
        if other is self:
            return self._numbers
        numbers = np.full(self.count + 1, other.count, np.uint32)
        hand_sets.match_hands(numbers, self.listed.codes, self.smaller, other.listed)
        return numbers

    def paid(self, cost: Counts) -> Array:
        """Each hand after paying `cost`."""
        hands = self._numbers
        for fewer, count in zip(self._fewer, cost, strict=True):
            for _ in range(count):
                hands = fewer if hands is self._numbers else fewer.take(hands)
        return hands

    def moves(self, economy: Economy) -> Moves:
        if economy not in self._moves:
            if economy.rates not in self._trade_tables:
                self._trade_tables[economy.rates] = self._trade_table(economy.rates)
            rolls, trades = self._roll_table(economy.gains()), self._trade_tables[economy.rates]
            self._moves[economy] = Moves(rolls, trades, self.smaller, self.cuts, self._weights)
        return self._moves[economy]

    def _roll_table(self, gains: dict[Counts, float]) -> RollTable:
        gained, stay = np.empty((self.count, len(gains)), np.uint32), np.full(self.count, 1.0 - add_up(gains.values()))
        rolls = RollTable(gained, np.array(list(gains.values()), float), stay, self.first_over)
        hand_sets.list_rolls(rolls, np.array(list(gains), np.int64).reshape(-1, 5), self._more)
        return rolls

    def _trade_table(self, rates: Counts) -> TradeTable:
        most = 5 * self.count
        room = TradeTable(np.empty(most, np.uint32), np.empty((most, 4), np.uint32), np.zeros_like(self._numbers))
        lots = hand_sets.list_trades(room, np.array(rates, np.int64), self.cards, self._fewer, self._more)
        return TradeTable(room.traders[:lots].copy(), room.results[:lots].copy(), room.starts)


def _gather(
    question: Question, hand: Counts, any_up_to: int, level: float, stashed: tuple[int, ...], most: int
) -> tuple[hand_sets.HandList, Array]:
    """The hands in order of size, and their weights after a round of rolls, which add up to 1."""
    if sum(hand) > _MAX_HAND:
        raise LimitError(f"a forecast takes a hand of up to {_MAX_HAND} cards, not {sum(hand)}; spend some first")
    economies = set(question.economies.values())
    rates = np.array([economy.rates for economy in economies])
    payouts, chances = _richest_payouts(economies)
    keeping = _keeping(question, hand, stashed, rates.max(axis=0), income=chances @ payouts)._replace(
        any_up_to=any_up_to
    )
    floor = _FIRST_FLOOR * _FLOOR_STEP**level

    room = min(_FIRST_ROOM, most)
    while True:
        slots = np.full(2 << (room - 1).bit_length(), hand_sets.NOT_LISTED, np.int32)
        slots[0] = 0  # the list starts with the empty hand, whose code 0 belongs in the first slot
        listed = hand_sets.HandList(np.zeros((room, 5), np.int8), np.zeros(room, np.int64), slots)
        weights = np.zeros((room, question.racer.players + 1), np.float32)
        weights[0] = 1  # one is sure to hold at least the empty hand
        count = hand_sets.list_likely_hands(listed, 1, weights, keeping, payouts, chances, floor)
        if count != hand_sets.OUT_OF_ROOM:
            count = hand_sets.list_reachable_hands(listed, count, rates.min(axis=0))
        if count != hand_sets.OUT_OF_ROOM:
            break
        if room == most:
            raise TooManyHandsError
        room = min(_ROOM_GROWTH * room, most)

    rows = listed.codes[:count].argsort()
    numbers = np.full(count + 1, hand_sets.NOT_LISTED, np.int32)  # the last place serves the free slots
    numbers[rows] = np.arange(count)
    after_a_round = weights[rows, -1].astype(float)
    in_order = hand_sets.HandList(listed.cards.take(rows, axis=0), listed.codes[rows], numbers.take(listed.slots))
    return in_order, after_a_round / after_a_round.sum()


def _richest_payouts(economies: set[Economy]) -> tuple[Array, Array]:
    """The payouts by [payout, resource] and their chances, if each roll paid the most that it does in any economy."""
    richest: dict[int, Counts] = {}
    for economy in economies:
        for total, cards in economy.production:
            richest[total] = tuple(map(max, cards, richest.get(total, NO_CARDS)))
    gains = Economy(tuple(sorted(richest.items())), NO_CARDS).gains()
    return np.array(list(gains), np.int64).reshape(-1, 5), np.array(list(gains.values()), float)


def _keeping(
    question: Question, hand: Counts, stashed: tuple[int, ...], worst_rates: Array, income: Array
) -> hand_sets.Keeping:
    spares = np.arange(_MAX_SIZE + 1)
    tradable_odds = _tradable_odds(question.racer.rules.hand_limit, income)
    odds = np.where(spares < worst_rates[:, None], _SPARE_ODDS, tradable_odds[:, None])  # [resource, spare cards]
    odds[list(stashed)] = np.minimum(odds[list(stashed)], _STASHED_ODDS)
    odds[income == 0] = _UNPRODUCED_ODDS
    odds[:, 0] = 1
    aims = np.array(sorted(question.aims | {hand}), np.int64)
    safe_sizes = np.maximum(aims.sum(axis=1), min(question.racer.rules.hand_limit, _MAX_SIZE))
    return hand_sets.Keeping(aims, odds.cumprod(axis=1), safe_sizes, _CROWDED_ODDS**spares)


def _tradable_odds(hand_limit: int, income: Array) -> Array:
    """By resource. Under a high limit it pays to put off trading, so the most plentiful cards pile up."""
    safety = np.interp(min(hand_limit, _MAX_SIZE), _HOARDING_LIMITS, (0, 1))
    plenty = income / income.max() if income.any() else income
    return np.asarray(_TRADABLE_ODDS + (_HOARDING_ODDS - _TRADABLE_ODDS) * safety * plenty**_HOARDING_POWER)
