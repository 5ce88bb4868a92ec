"""Kernels that list the hands worth following, and link them. solver/hands.py says which hands those are."""

from typing import NamedTuple

from catan_lab.solver.kernels.compiling import kernel, kernel_part
from catan_lab.solver.kernels.tables import Array

OUT_OF_ROOM = -1  # in place of a number of hands
_MOST_NEIGHBOURS = 25  # of one hand: 20 trades, and 5 cards to drop


class HandList(NamedTuple):
    """Room for a growing list of hands."""

    cards: Array  # [row, resource]
    slots: Array  # [rank]: one more than the hand's row, or 0 if it is not listed
    candidate: Array  # [resource]: the hand being looked at


class Keeping(NamedTuple):
    """A guess at what a racer holds at the end of a turn: an aim, which is a payment to save for, and spare cards."""

    aims: Array  # [aim, resource]
    spare_odds: Array  # [resource, spare cards]: the chance of keeping at least so many
    safe_sizes: Array  # [aim]: the size above which a hand is crowded
    crowded_odds: Array  # [cards above that size]


@kernel
def rank(wood: int, brick: int, wool: int, grain: int, ore: int) -> int:
    """A hand's place among all hands, the smaller first, in the combinatorial number system."""
    b = ore + grain
    c = b + wool
    d = c + brick
    e = d + wood
    smaller = e * (e + 1) * (e + 2) * (e + 3) * (e + 4) // 120
    return smaller + d * (d + 1) * (d + 2) * (d + 3) // 24 + c * (c + 1) * (c + 2) // 6 + b * (b + 1) // 2 + ore


@kernel_part
def _list_candidate(cards: Array, slots: Array, hand: Array, count: int) -> int:
    """Add `hand` to the `count` hands listed, unless it is among them. Returns the new count."""
    place = rank(hand[0], hand[1], hand[2], hand[3], hand[4])
    if slots[place]:
        return count
    for resource in range(5):
        cards[count, resource] = hand[resource]
    slots[place] = count + 1
    return count + 1


@kernel_part
def _chance_of_keeping(hand: Array, size: int, keeping: Keeping) -> float:
    """The guessed chance of ending a turn with at least these cards, under the aim that suits them best."""
    aims, spare_odds, safe_sizes, crowded_odds = keeping
    best = 0.0
    for aim in range(len(aims)):
        chance = crowded_odds[max(0, size - safe_sizes[aim])]
        for resource in range(5):
            chance *= spare_odds[resource, max(0, hand[resource] - aims[aim, resource])]
        best = max(best, chance)
    return best


@kernel_part
def _weigh_after_rolls(hand: Array, slots: Array, weights: Array, row: int, payouts: Array, chances: Array) -> None:
    """From `weights[row, 0]`, fill in the chance of holding at least `hand` after each roll of a round."""
    rolls = weights.shape[1] - 1
    for roll in range(rolls):
        weights[row, roll + 1] = 0.0
    no_help = 1.0  # the chance of a roll that brings this hand no nearer
    for j in range(len(payouts)):
        missing = rank(
            max(0, hand[0] - payouts[j, 0]),
            max(0, hand[1] - payouts[j, 1]),
            max(0, hand[2] - payouts[j, 2]),
            max(0, hand[3] - payouts[j, 3]),
            max(0, hand[4] - payouts[j, 4]),
        )
        slot = slots[missing]
        # No slot yet: the payout is no part of this hand, or what is left is too rare itself.
        if slot:
            no_help -= chances[j]
            for roll in range(rolls):
                weights[row, roll + 1] += chances[j] * weights[slot - 1, roll]
    for roll in range(rolls):
        weights[row, roll + 1] += no_help * weights[row, roll]


@kernel
def list_likely_hands(
    hands: HandList, count: int, weights: Array, keeping: Keeping, payouts: Array, chances: Array, floor: float
) -> int:
    """Grow the `count` hands listed, a card at a time, while their weight is at least `floor`. Returns the new count.

    `weights[row, k]` is the guessed chance of holding at least that hand k rolls after one's turn.
    """
    cards, slots, hand = hands
    row = 0
    while row < count:
        for added in range(4, -1, -1):
            size = 1
            for resource in range(5):
                hand[resource] = cards[row, resource] + (resource == added)
                size += cards[row, resource]
            if count + _MOST_NEIGHBOURS >= len(cards) or size >= len(keeping.crowded_odds):
                return OUT_OF_ROOM
            weights[count, 0] = _chance_of_keeping(hand, size, keeping)
            _weigh_after_rolls(hand, slots, weights, count, payouts, chances)
            if weights[count, -1] >= floor:
                count = _list_candidate(cards, slots, hand, count)
            if cards[row, added]:
                break  # each hand is made once, by adding to its last resource or a later one
        row += 1
    return count


@kernel
def list_reachable_hands(hands: HandList, count: int, rates: Array) -> int:
    """Add every hand that trades and payments can make of the `count` hands listed. Returns the new count."""
    cards, slots, hand = hands
    row = 0
    while row < count:
        if count + _MOST_NEIGHBOURS >= len(cards):
            return OUT_OF_ROOM
        for give in range(5):
            for take in range(5):
                # Where `take` is `give`, one card is dropped: payments are made of such steps.
                lot = 1 if give == take else rates[give]
                if cards[row, give] >= lot:
                    for resource in range(5):
                        hand[resource] = cards[row, resource]
                    hand[give] -= lot
                    hand[take] += take != give
                    count = _list_candidate(cards, slots, hand, count)
        row += 1
    return count


@kernel
def link_hands(cards: Array, numbers: Array, fewer: Array, more: Array) -> None:
    """Fill `fewer[resource, hand]` and `more[resource, hand]` with the hands one card away. `numbers` goes by rank."""
    for h in range(len(cards)):
        for r in range(5):
            if cards[h, r]:
                place = rank(
                    cards[h, 0] - (r == 0),
                    cards[h, 1] - (r == 1),
                    cards[h, 2] - (r == 2),
                    cards[h, 3] - (r == 3),
                    cards[h, 4] - (r == 4),
                )
                fewer[r, h] = numbers[place]
                more[r, numbers[place]] = h
