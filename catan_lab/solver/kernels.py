"""The solver's inner loops, compiled by Numba on first use and cached on disk where that is possible.

Hands are numbers, in order of size. In every table, the number just past the last hand means "no such hand".
The callers allocate all memory, which keeps compiling quick.
"""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numpy import uint32
from numpy.typing import NDArray

from catan_lab.solver import simd
from catan_lab.solver.simd import add_scaled, lane, least, load, pack, store

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

NEVER = 1e30  # stands for infinity, and can be multiplied by zero
SEVEN = 1 / 6
END, TRADE, STUCK = 255, 128, 254  # choices; those below TRADE are payments, the next ones the hand's trades

_LANES_CHECKSUM = zlib.crc32(inspect.getsource(simd).encode())


def compiled(function: F) -> F:
    # Numba watches only this file for changes, but simd.py is compiled in too. Cache files go by the function's name.
    function.__qualname__ += f"_{_LANES_CHECKSUM:08x}"
    njit = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"nnan", "nsz", "contract"})
    try:
        return cast(F, njit(function, cache=True))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(F, njit(function))


@compiled
def rank(wood: int, brick: int, wool: int, grain: int, ore: int) -> int:
    """A hand's place among all hands, the smaller first."""
    b = ore + grain
    c = b + wool
    d = c + brick
    e = d + wood
    five = e * (e + 1) * (e + 2) * (e + 3) * (e + 4) // 120
    return five + d * (d + 1) * (d + 2) * (d + 3) // 24 + c * (c + 1) * (c + 2) // 6 + b * (b + 1) // 2 + ore


@compiled
def gather_hands(
    cards: Array, slots: Array, reach: Array, hand: Array, kept: Array, odds: Array, crowd: Array, free: Array,
    gains: Array, chances: Array, rates: Array, players: int, floor: float,
) -> int:  # fmt: skip
    """List in `cards` the hands worth following (see hands.py) and return their number, or -1 if out of room.

    `slots` maps a rank to one more than its row. `reach[row, k]` is the weight after k rolls.
    """
    count, row = 1, 0
    slots[0] = 1
    for k in range(players + 1):
        reach[0, k] = 1.0
    while row < count:
        for added in range(4, -1, -1):
            size = 1
            for r in range(5):
                hand[r] = cards[row, r] + (r == added)
                size += cards[row, r]
            if count + 25 >= len(cards) or size >= len(crowd):
                return -1
            weight = 0.0
            for aim in range(len(kept)):
                held = crowd[max(0, size - free[aim])]
                for r in range(5):
                    held *= odds[r, max(0, hand[r] - kept[aim, r])]
                weight = max(weight, held)
            for k in range(players + 1):
                reach[count, k] = 0.0
            reach[count, 0], same = weight, 1.0
            for j in range(len(gains)):
                slot = slots[
                    rank(
                        max(0, hand[0] - gains[j, 0]), max(0, hand[1] - gains[j, 1]), max(0, hand[2] - gains[j, 2]),
                        max(0, hand[3] - gains[j, 3]), max(0, hand[4] - gains[j, 4]),
                    )
                ]  # fmt: skip
                # No slot yet: the gain is no part of this hand, or what is left is too rare itself.
                if slot:
                    same -= chances[j]
                    for k in range(players):
                        reach[count, k + 1] += chances[j] * reach[slot - 1, k]
            for k in range(players):
                reach[count, k + 1] += same * reach[count, k]
            if reach[count, players] >= floor:
                for r in range(5):
                    cards[count, r] = hand[r]
                count += 1
                slots[rank(hand[0], hand[1], hand[2], hand[3], hand[4])] = count
            if cards[row, added]:
                break  # each hand is made once, by adding to its last resource or a later one
        row += 1
    row = 0
    while row < count:
        if count + 25 >= len(cards):
            return -1
        for give in range(5):
            for take in range(5):
                lot = 1 if give == take else rates[give]
                if cards[row, give] >= lot:
                    for r in range(5):
                        hand[r] = cards[row, r] - lot * (r == give) + (r == take and r != give)
                    place = rank(hand[0], hand[1], hand[2], hand[3], hand[4])
                    if not slots[place]:
                        for r in range(5):
                            cards[count, r] = hand[r]
                        count += 1
                        slots[place] = count
        row += 1
    return count


@compiled
def link_hands(cards: Array, slots: Array, fewer: Array, more: Array) -> None:
    """Join each hand to those with one card fewer and one more."""
    for h in range(len(cards)):
        for r in range(5):
            if cards[h, r]:
                smaller = slots[
                    rank(
                        cards[h, 0] - (r == 0), cards[h, 1] - (r == 1), cards[h, 2] - (r == 2),
                        cards[h, 3] - (r == 3), cards[h, 4] - (r == 4),
                    )
                ]  # fmt: skip
                fewer[r, h] = smaller
                more[r, smaller] = h


@compiled
def pay(best: Array, paid: Array, after: Array) -> None:
    """Lower `best` to the value of making a payment."""
    for h in range(len(best)):
        best[h] = min(best[h], after[paid[h]])


@compiled
def trade(best: Array, values: Array, traders: Array, trades: Array) -> None:
    """Lower `best` to the value of making a trade. With `values` the same array, to that of any run of them."""
    for lot in range(len(traders)):
        low = min(values[trades[lot, 0]], values[trades[lot, 1]])
        high = min(values[trades[lot, 2]], values[trades[lot, 3]])
        best[traders[lot]] = min(best[traders[lot]], min(low, high))


@compiled
def guess(values: Array, shift: float, paying: Array, result: Array) -> None:
    """Turn another layer's values into a start for this one, supposing that whoever can pay does."""
    ones = pack(1.0, 1.0, 1.0, 1.0)
    for h in range(len(values) - 1):
        result[h] = paying[h] if paying[h] < 1e-9 * NEVER else values[h, 0] + shift
        store(values, h, add_scaled(load(values, h), result[h] - values[h, 0], ones))


@compiled
def discard(values: Array, best: Array, parts: Array, cuts: Array) -> None:
    """For each hand over the limit, the least of `values` over what a 7 can leave of it.

    A row of `cuts` bounds the hands of one kept size, and those that shrink to it. Larger sizes go first, so
    that one array can hold both the results and the work.
    """
    for cut in range(len(cuts)):
        for h in range(cuts[cut, 0], cuts[cut, 1]):
            store(best, h, load(values, h))
        for at in range(cuts[cut, 1], cuts[cut, 2]):
            row = uint32(at)
            low = least(load(best, parts[row, 0]), load(best, parts[row, 1]))
            high = least(load(best, parts[row, 2]), load(best, parts[row, 3]))
            store(best, row, least(least(low, high), load(best, parts[row, 4])))


@compiled
def sweep(
    values: Array, halved: Array, ending: Array, acting: Array, result: Array,
    gained: Array, chances: Array, stay: Array, first_over: int, players: int, fail: float, escaping: Array,
    weights: Array,
) -> float:  # fmt: skip
    """Update every hand once, the largest first, and return the weighted mean change.

    `values[h, k]` is the turns still to come, k rolls before one's turn. `ending[h]` is that after ending a turn,
    `acting[0, h]` after the best payment or trade, and `result[0, h]` the better of them. Rolls that leave a hand as
    it is (chance `stay`) are summed in closed form. In the desert a try fails with chance `fail`, and the rows 1
    are for the rest of such a turn.
    """
    zero = pack(0.0, 0.0, 0.0, 0.0)
    change = zero
    for at in range(len(stay) - 1, -1, -1):
        h = uint32(at)
        away = add_scaled(zero, SEVEN, load(halved, h)) if at >= first_over else zero
        for j in range(len(chances)):
            away = add_scaled(away, chances[uint32(j)], load(values, gained[h, uint32(j)]))
        q = stay[h]
        fixed, again = (lane(away, 0) * q + lane(away, 1)) * q + lane(away, 2), q * q * q
        if players == 4:
            fixed, again = fixed * q + lane(away, 3), again * q
        fixed += 1
        value = min(acting[0, h], fixed / (1 - again))
        if fail:
            value = min(value, escaping[h] + fail * acting[1, h])
            value = min(value, (escaping[h] + fail * fixed) / (1 - fail * again))
            result[1, h] = min(acting[1, h], fixed + again * value)
        result[0, h], ending[h] = value, fixed + again * value
        one = q * value + lane(away, 0)
        two = q * one + lane(away, 1)
        new, old = pack(value, one, two, q * two + lane(away, 2)), load(values, h)
        store(values, h, new)
        change = add_scaled(change, weights[h], least(add_scaled(new, -1.0, old), add_scaled(old, -1.0, new)))
    return float(-min(min(lane(change, 0), lane(change, 1)), min(lane(change, 2), lane(change, 3))))


@compiled
def expect(
    before: Array, values: Array, halved: Array, gained: Array, chances: Array, stay: Array, first_over: int
) -> None:
    """The mean of `values[:, 0]` over one roll."""
    for h in range(len(before)):
        mean = stay[h] * values[h, 0] + (SEVEN * halved[h, 0] if h >= first_over else 0.0)
        for j in range(len(chances)):
            mean += chances[j] * values[gained[h, j], 0]
        before[h] = mean


@compiled
def choose(
    choices: Array, values: Array, ending: Array, offers: Array, advancing: int, onward: Array,
    trades: Array, starts: Array, tie: float,
) -> None:  # fmt: skip
    """The best choice for each hand. Ties go to advancing, to trading for it, to ending the turn, to building.

    `offers[k, h]` is the value of payment k; the first `advancing` of them advance. `onward` is scratch.
    """
    for h in range(len(choices)):
        good = values[h] * (1 + 1e-12) + tie
        choice, best = -1, NEVER
        for k in range(advancing):
            best = min(best, offers[k, h])
            if choice < 0 and offers[k, h] <= good:
                choice = k
        for e in range(starts[h], starts[h + 1]):
            best = min(best, onward[trades[e]])
            if choice < 0 and onward[trades[e]] <= good:
                choice = TRADE + e - starts[h]
        onward[h] = best
        if choice < 0 and ending[h] > good:
            best = ending[h]
            for k in range(len(offers)):
                if offers[k, h] < best - tie:
                    choice, best = k, offers[k, h]
            for e in range(starts[h], starts[h + 1]):
                if values[trades[e]] < best - tie:
                    choice, best = TRADE + e - starts[h], values[trades[e]]
        choices[h] = STUCK if values[h] > 0.999999 * NEVER else END if choice < 0 else choice


@compiled
def roll(
    mass: Array, live: Array, count: int, spare: Array, spare_live: Array, rolls: int,
    gained: Array, chances: Array, stay: Array, first_over: int, keeps: Array, mask: int, floor: float,
) -> int:  # fmt: skip
    """Spread the chance in `mass`, whose `count` nonzero hands are listed in `live`, over some rolls.

    A chance below `floor` joins a later hand's, so the total stays 1 and the list stays short.
    """
    for k in range(rolls - 1, -1, -1):
        crumbs = 0.0
        for i in range(count):
            spare_live[i], spare[i] = live[i], mass[live[i]]
            mass[live[i]] = 0.0
        before, count = count, 0
        for i in range(before):
            h, chance = spare_live[i], spare[i]
            if chance < floor:
                crumbs += chance
                if crumbs < floor:
                    continue
                chance, crumbs = crumbs, 0.0
            for j in range(-2, len(chances)):
                if j >= 0:
                    to, share = int(gained[h, j]), chances[j]
                elif j == -1:
                    to, share = int(h), stay[h]
                else:
                    to, share = mask - (keeps[h, k] & mask), SEVEN if h >= first_over else 0.0
                if share > 0 and to < len(stay):
                    if mass[to] == 0:
                        live[count] = to
                        count += 1
                    mass[to] += chance * share
    return count


@compiled
def flow(
    turns: Array, states: Array, masses: Array, out: Array, out_mass: Array,
    choices: Array, paid: Array, gamble: int, fail: float, trades: Array, starts: Array,
    mass: Array, live: Array, spare: Array, spare_live: Array, players: int,
    gained: Array, chances: Array, stay: Array, first_over: int, keeps: Array, mask: int, floor: float,
) -> tuple[int, int]:  # fmt: skip
    """Follow arrivals in one layer, sorted by turn, until they leave it or `out` is nearly full.

    A state is twice a hand, plus 1 after a failed try. Rows of `out` are (turn, state, payment), with
    payment -1 for what is still here. Returns the rows written and the arrivals used.
    """
    hands = len(stay)
    used = rows = count = 0
    turn = turns[0]
    for _ in range(1000):
        if count == 0:
            if used == len(turns):
                break
            turn = turns[used]
        if rows + 5 * hands > len(out):
            break
        for i in range(count):
            spare[i], mass[live[i]] = mass[live[i]], 0.0
        for i in range(count):
            live[i] *= 2
            mass[live[i]] = spare[i]
        while used < len(turns) and turns[used] == turn:
            if mass[states[used]] == 0:
                live[count] = states[used]
                count += 1
            mass[states[used]] += masses[used]
            used += 1
        for i in range(count):
            spare_live[i], spare[i] = live[i], mass[live[i]]
            mass[live[i]] = 0.0
        before, count = count, 0
        for i in range(before):
            h, tried, chance = spare_live[i] >> 1, spare_live[i] & 1, spare[i]
            while True:
                choice = choices[tried, h]
                if choice == STUCK:
                    break
                if choice == END:
                    if mass[h] == 0:
                        live[count] = h
                        count += 1
                    mass[h] += chance
                    break
                if choice >= TRADE:
                    h = trades[starts[h] + choice - TRADE]
                    continue
                out[rows, 0], out[rows, 1], out[rows, 2] = (
                    turn,
                    2 * paid[choice, h] + (tried if choice != gamble else 0),
                    choice,
                )
                out_mass[rows] = chance * (1 - fail) if choice == gamble else chance
                rows += 1
                if choice != gamble:
                    break
                chance, tried = chance * fail, 1
        count = roll(
            mass, live, count, spare, spare_live, players, gained, chances, stay, first_over, keeps, mask, floor
        )
        turn += 1
    for i in range(count):
        out[rows, 0], out[rows, 1], out[rows, 2] = turn, 2 * live[i], -1
        out_mass[rows] = mass[live[i]]
        mass[live[i]] = 0.0
        rows += 1
    return rows, used
