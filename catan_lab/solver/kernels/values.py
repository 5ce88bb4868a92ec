"""Kernels that find each hand's value, which is the mean turns still to come, and the choice that gives it."""

from typing import NamedTuple

from numpy import uint32  # an unsigned index saves Numba's test for a negative one

from catan_lab.solver.kernels.compiling import kernel
from catan_lab.solver.kernels.simd import add_scaled, lane, least, load, pack, store
from catan_lab.solver.kernels.tables import END_TURN, FIRST_TRADE, SEVEN, STUCK, UNREACHABLE, Array, RollTable

# Sums and means that hold UNREACHABLE are not quite equal to it.
_SURELY_REACHABLE = 1e-9 * UNREACHABLE
_SURELY_UNREACHABLE = 0.999999 * UNREACHABLE
_ROUNDING = 1e-12  # the relative error that a value may have from floats alone


class LayerValues(NamedTuple):
    """One layer's values while it is solved. `tried` is 1 after a failed try out of the desert, and else 0."""

    waiting: Array  # [hand, rolls before one's turn]
    halved: Array  # [hand, rolls before one's turn]: after the best discard
    ending: Array  # [hand]: after ending a turn
    acting: Array  # [tried, hand]: after the best payment or trade
    own_turn: Array  # [tried, hand]: the better of acting and ending
    escaping: Array  # [hand]: after a try out of the desert that works, times the chance that it does
    fail: float  # the chance that such a try fails; 0 outside the desert


@kernel
def pay(best: Array, paid: Array, after: Array) -> None:
    """Lower `best` to the value of a payment, which leaves hand `paid[h]` in a layer with the values `after`."""
    for h in range(len(best)):
        best[h] = min(best[h], after[paid[h]])


@kernel
def trade(best: Array, values: Array, traders: Array, results: Array) -> None:
    """Lower `best` to the value of making a trade. With `values` the same array, to that of any run of them."""
    for lot in range(len(traders)):
        low = min(values[results[lot, 0]], values[results[lot, 1]])
        high = min(values[results[lot, 2]], values[results[lot, 3]])
        best[traders[lot]] = min(best[traders[lot]], min(low, high))


@kernel
def first_guess(waiting: Array, shift: float, paying: Array, own_turn: Array) -> None:
    """Turn another layer's values into a start for this one, supposing that whoever can pay does."""
    ones = pack(1.0, 1.0, 1.0, 1.0)
    for h in range(len(waiting) - 1):
        own_turn[h] = paying[h] if paying[h] < _SURELY_REACHABLE else waiting[h, 0] + shift
        store(waiting, h, add_scaled(load(waiting, h), own_turn[h] - waiting[h, 0], ones))


@kernel
def discard(values: Array, best: Array, smaller: Array, cuts: Array) -> None:
    """For each hand over the limit, set `best` to the least of `values` over what a 7 can leave of it.

    `smaller[hand]` are the hands with one card fewer. A row of `cuts` bounds the hands of one kept size, and those
    that shrink to it. Larger sizes go first, so that one array can hold both the results and the work.
    """
    for cut in range(len(cuts)):
        for h in range(cuts[cut, 0], cuts[cut, 1]):
            store(best, h, load(values, h))
        for at in range(cuts[cut, 1], cuts[cut, 2]):
            row = uint32(at)
            low = least(load(best, smaller[row, 0]), load(best, smaller[row, 1]))
            high = least(load(best, smaller[row, 2]), load(best, smaller[row, 3]))
            store(best, row, least(least(low, high), load(best, smaller[row, 4])))


@kernel
def sweep(layer: LayerValues, rolls: RollTable, players: int, weights: Array) -> float:
    """Update every hand once, the largest first, and return the mean change under the hands' `weights`.

    Rolls that leave a hand as it is are summed in closed form. Ending a turn is worth `fixed + again * value`, where
    `again` is the chance that a whole round changes nothing; so to end every turn is worth `fixed / (1 - again)`.
    """
    waiting, halved, ending, acting, own_turn, escaping, fail = layer
    gained, chances, stay, first_over = rolls
    zero = pack(0.0, 0.0, 0.0, 0.0)
    change = zero  # summed as a negative number, since the lanes have `least` but no `abs`
    for at in range(len(stay) - 1, -1, -1):
        h = uint32(at)

        # Lane k: what the rolls that change the hand add to its value, with k more rolls to come after them.
        away = add_scaled(zero, SEVEN, load(halved, h)) if at >= first_over else zero
        for j in range(len(chances)):
            away = add_scaled(away, chances[uint32(j)], load(waiting, gained[h, uint32(j)]))

        same = stay[h]
        fixed = (lane(away, 0) * same + lane(away, 1)) * same + lane(away, 2)
        again = same * same * same
        if players == 4:
            fixed = fixed * same + lane(away, 3)
            again = again * same
        fixed += 1  # the turn itself

        value = min(acting[0, h], fixed / (1 - again))
        if fail:
            value = min(value, escaping[h] + fail * acting[1, h])  # try, and act if that fails
            value = min(value, (escaping[h] + fail * fixed) / (1 - fail * again))  # try, and end the turn
            own_turn[1, h] = min(acting[1, h], fixed + again * value)
        own_turn[0, h] = value
        ending[h] = fixed + again * value

        one_roll_before = same * value + lane(away, 0)
        two_rolls_before = same * one_roll_before + lane(away, 1)
        new = pack(value, one_roll_before, two_rolls_before, same * two_rolls_before + lane(away, 2))
        old = load(waiting, h)
        store(waiting, h, new)
        change = add_scaled(change, weights[h], least(add_scaled(new, -1.0, old), add_scaled(old, -1.0, new)))
    return float(-min(min(lane(change, 0), lane(change, 1)), min(lane(change, 2), lane(change, 3))))


@kernel
def mean_over_roll(before: Array, values: Array, halved: Array, rolls: RollTable) -> None:
    """Set `before` to the mean of `values[:, 0]` over one roll."""
    gained, chances, stay, first_over = rolls
    for h in range(len(before)):
        mean = stay[h] * values[h, 0] + (SEVEN * halved[h, 0] if h >= first_over else 0.0)
        for j in range(len(chances)):
            mean += chances[j] * values[gained[h, j], 0]
        before[h] = mean


class Options(NamedTuple):
    """What each hand can do on its turn, and what that is worth."""

    values: Array  # [hand]: of the best choice
    ending: Array  # [hand]: of ending the turn
    paying: Array  # [payment, hand]
    advancing: int  # how many of the payments, from the first, are not builds
    trades: Array  # a `TradeTable`'s results, in one row
    starts: Array  # as in a `TradeTable`


@kernel
def choose(choices: Array, options: Options, tie: float, onward: Array) -> None:
    """The best choice for each hand. Ties go to advancing, to trading for it, to ending the turn, to building.

    Values within `tie` count as equal. `onward` is room for each hand's value if it must advance in this turn.
    """
    values, ending, paying, advancing, trades, starts = options
    for h in range(len(choices)):
        good_enough = values[h] * (1 + _ROUNDING) + tie
        choice = END_TURN

        best = UNREACHABLE
        for payment in range(advancing):
            best = min(best, paying[payment, h])
            if choice == END_TURN and paying[payment, h] <= good_enough:
                choice = payment
        for at in range(starts[h], starts[h + 1]):
            best = min(best, onward[trades[at]])
            if choice == END_TURN and onward[trades[at]] <= good_enough:
                choice = FIRST_TRADE + at - starts[h]
        onward[h] = best

        if choice == END_TURN and ending[h] > good_enough:
            best = ending[h]
            for payment in range(len(paying)):
                if paying[payment, h] < best - tie:
                    choice = payment
                    best = paying[payment, h]
            for at in range(starts[h], starts[h + 1]):
                if values[trades[at]] < best - tie:
                    choice = FIRST_TRADE + at - starts[h]
                    best = values[trades[at]]
        choices[h] = STUCK if values[h] > _SURELY_UNREACHABLE else choice
