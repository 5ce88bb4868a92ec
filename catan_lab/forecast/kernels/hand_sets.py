"""Kernels that list the hands worth following, and link them. solver/hands.py says which hands those are.

A hand's code is one number: the sum of `CARD_CODES` over its cards. Codes sort by size first.
"""

from typing import NamedTuple

import numpy as np

from catan_lab.forecast.kernels import SEVEN, Array, RollTable, TradeTable
from catan_lab.forecast.kernels.compiling import kernel, kernel_part

OUT_OF_ROOM = -1  # in place of a number of hands
NOT_LISTED = -1  # in place of a hand's row
_MOST_NEIGHBOURS = 25  # of one hand: 20 trades, and 5 cards to drop

# Five digits to base 128: all the cards, those from brick on, from wool on, from grain on, and the ore.
CARD_CODES = np.cumsum(128 ** np.arange(4, -1, -1, dtype=np.int64))
_SCATTER = 0x4F1BBCDCBFA53E0B  # an odd number near 2**63 over the golden ratio, for Fibonacci hashing


class HandList(NamedTuple):
    """Room for a growing list of hands, with a hash table to find them."""

    cards: Array  # [row, resource]
    codes: Array  # [row]
    slots: Array  # rows, or NOT_LISTED; there are several times as many as rows, and a power of two


class Keeping(NamedTuple):
    """A guess at what a racer holds at the end of a turn: an aim, which is a payment to save for, and spare cards."""

    aims: Array  # [aim, resource]
    spare_odds: Array  # [resource, spare cards]: the chance of keeping at least so many
    safe_sizes: Array  # [aim]: the size above which a hand is crowded
    crowded_odds: Array  # [cards above that size]
    any_up_to: int = 0  # every hand of so many cards counts as sure


@kernel_part
def _slot_of(codes: Array, slots: Array, code: int) -> int:
    """The slot that holds this code's row, or else the free one where it belongs."""
    last = len(slots) - 1
    slot = (code * _SCATTER >> 38) & last
    while slots[slot] != NOT_LISTED and codes[slots[slot]] != code:
        slot = (slot + 1) & last
    return slot


@kernel
def row_of(codes: Array, slots: Array, code: int) -> int:
    """The row of the hand with this code, or NOT_LISTED."""
    return int(slots[_slot_of(codes, slots, code)])


@kernel_part
def _chance_of_keeping(hand: Array, size: int, keeping: Keeping) -> float:
    """The guessed chance of ending a turn with at least these cards, under the aim that suits them best."""
    aims, spare_odds, safe_sizes, crowded_odds, any_up_to = keeping
    best = 1.0 if size <= any_up_to else 0.0
    for aim in range(len(aims)):
        chance = crowded_odds[max(0, size - safe_sizes[aim])]
        for resource in range(5):
            chance *= spare_odds[resource, max(0, hand[resource] - aims[aim, resource])]
        best = max(best, chance)
    return best


@kernel_part
def _weigh_after_rolls(hands: HandList, row: int, weights: Array, payouts: Array, chances: Array) -> None:
    """From `weights[row, 0]`, fill in the chance of holding at least that hand after each roll of a round."""
    cards, codes, slots = hands
    rolls = weights.shape[1] - 1
    for roll in range(rolls):
        weights[row, roll + 1] = 0.0
    no_help = 1.0  # the chance of a roll that brings this hand no nearer
    for payout in range(len(payouts)):
        rest = 0
        for resource in range(5):
            rest += max(0, cards[row, resource] - payouts[payout, resource]) * CARD_CODES[resource]
        before = slots[_slot_of(codes, slots, rest)]
        # Not listed: the payout is no part of this hand, or the rest is too rare itself.
        if before != NOT_LISTED:
            no_help -= chances[payout]
            for roll in range(rolls):
                weights[row, roll + 1] += chances[payout] * weights[before, roll]
    for roll in range(rolls):
        weights[row, roll + 1] += no_help * weights[row, roll]


@kernel
def list_likely_hands(
    hands: HandList, count: int, weights: Array, keeping: Keeping, payouts: Array, chances: Array, floor: float
) -> int:
    """Grow the `count` hands listed, a card at a time, while their weight is at least `floor`. Returns the new count.

    `weights[row, k]` is the guessed chance of holding at least that hand k rolls after one's turn.
    """
    cards, codes, slots = hands
    row = 0
    while row < count:
        size = codes[row] // CARD_CODES[0] + 1
        if size == len(keeping.crowded_odds):
            break  # hands are listed in order of size, and none may be larger
        if count + _MOST_NEIGHBOURS >= len(cards):
            return OUT_OF_ROOM
        for added in range(4, -1, -1):
            for resource in range(5):
                cards[count, resource] = cards[row, resource] + (resource == added)
            weights[count, 0] = _chance_of_keeping(cards[count], size, keeping)
            _weigh_after_rolls(hands, count, weights, payouts, chances)
            if weights[count, -1] >= floor:
                codes[count] = codes[row] + CARD_CODES[added]
                slots[_slot_of(codes, slots, codes[count])] = count
                count += 1
            if cards[row, added]:
                break  # each hand is made once, by adding to its last resource or a later one
        row += 1
    return count


@kernel
def list_reachable_hands(hands: HandList, count: int, rates: Array) -> int:
    """Add every hand that trades and payments can make of the `count` hands listed. Returns the new count."""
    cards, codes, slots = hands
    row = 0
    while row < count:
        if count + _MOST_NEIGHBOURS >= len(cards):
            return OUT_OF_ROOM
        for give in range(5):
            # Where `take` is `give`, one card is dropped: payments are made of such steps.
            for take in range(5):
                lot, taken = (1, 0) if give == take else (rates[give], 1)
                if cards[row, give] < lot:
                    continue
                code = codes[row] - lot * CARD_CODES[give] + taken * CARD_CODES[take]
                slot = _slot_of(codes, slots, code)
                if slots[slot] == NOT_LISTED:
                    for resource in range(5):
                        cards[count, resource] = cards[row, resource]
                    cards[count, give] -= lot
                    cards[count, take] += taken
                    codes[count] = code
                    slots[slot] = count
                    count += 1
        row += 1
    return count


@kernel
def link_hands(hands: HandList, fewer: Array, more: Array, smaller: Array) -> None:
    """Fill `fewer[resource, hand]` and `more[resource, hand]` with the hands one card away, where there are any.

    `smaller[hand]` gets those with one card fewer too, some of them repeated to fill the row.
    """
    cards, codes, slots = hands
    for h in range(len(cards)):
        smallest = len(cards)
        for resource in range(5):
            if cards[h, resource]:
                without = slots[_slot_of(codes, slots, codes[h] - CARD_CODES[resource])]
                fewer[resource, h] = without
                more[resource, without] = h
                smallest = min(smallest, without)
        for resource in range(5):
            smaller[h, resource] = fewer[resource, h] if cards[h, resource] else smallest


@kernel
def list_rolls(rolls: RollTable, payouts: Array, more: Array) -> None:
    """Fill a table of rolls. Its `stay` comes in as the chance of a roll that pays nothing."""
    gained, chances, stay, first_over = rolls
    hands = len(stay)
    for payout in range(len(payouts)):
        for h in range(hands):
            gained[h, payout] = h
        for resource in range(5):
            for _ in range(payouts[payout, resource]):
                for h in range(hands):
                    gained[h, payout] = more[resource, gained[h, payout]]
    for h in range(hands):
        blocked = True
        for payout in range(len(payouts)):
            no_room = gained[h, payout] == h
            gained[h, payout] = hands if no_room else gained[h, payout]
            stay[h] += chances[payout] * no_room
            blocked &= no_room
        stay[h] = min(1.0, stay[h] - SEVEN * (h >= first_over))
        if blocked and h < first_over:  # with no room for any payout and no discard, it would wait for ever
            stay[h] = stay[0]
            for payout in range(len(payouts)):
                gained[h, payout] = gained[0, payout]


@kernel
def list_trades(trades: TradeTable, rates: Array, cards: Array, fewer: Array, more: Array) -> int:
    """Fill a table of trades that has room to spare. Returns the number of lots."""
    lots = 0
    for h in range(len(cards)):
        for give in range(5):
            if cards[h, give] >= rates[give]:
                rest = h
                for _ in range(rates[give]):
                    rest = fewer[give, rest]
                trades.traders[lots] = h
                for other in range(4):
                    trades.results[lots, other] = more[other + (other >= give), rest]
                lots += 1
        trades.starts[h + 1] = 4 * lots
    return lots


@kernel
def match_hands(numbers: Array, codes: Array, smaller: Array, other: HandList) -> None:
    """Set `numbers` to each hand's row in another list. One that is not there loses cards until it is."""
    for h in range(len(codes)):
        row = other.slots[_slot_of(other.codes, other.slots, codes[h])]
        numbers[h] = numbers[smaller[h, 0]] if row == NOT_LISTED else row
