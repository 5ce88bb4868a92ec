"""Kernels that find each hand's value, which is the mean turns still to come. docs/solver.md derives what they do.

They solve a batch of layers at once, one in each lane. Values are counted from the lane's `base`, so that they are
small and float32 holds them well.
"""

from typing import NamedTuple

from numpy import uint32  # an unsigned index saves Numba's test for a negative one

from catan_lab.solver.kernels.compiling import kernel
from catan_lab.solver.kernels.simd import (
    greatest,
    join_rolls,
    largest_in,
    least,
    load,
    split_rolls,
    store,
    where_less,
    zero_row,
)
from catan_lab.solver.kernels.tables import SEVEN, UNREACHABLE, Array, RollTable

_SURELY_REACHABLE = 1e-9 * UNREACHABLE  # a mean that has a share of UNREACHABLE in it is not quite equal to it


class BatchValues(NamedTuple):
    """A batch's values while it is solved. Those named `failed` hold after a failed try out of the desert."""

    waiting: Array  # [hand, rolls before one's turn, lane]
    halved: Array  # the same, after the best discard
    ending: Array  # [hand, lane], like all below: after ending a turn
    acting: Array  # after the best payment or trade
    own_turn: Array  # after the best choice of all
    acting_failed: Array
    own_turn_failed: Array
    escaping: Array  # after a try out of the desert that works


@kernel
def trade(best: Array, values: Array, traders: Array, results: Array) -> None:
    """Lower `best` to the value of making a trade. With `values` the same array, to that of any run of them."""
    for lot in range(len(traders)):
        low = least(load(values, results[lot, 0]), load(values, results[lot, 1]))
        high = least(load(values, results[lot, 2]), load(values, results[lot, 3]))
        store(best, traders[lot], least(load(best, traders[lot]), least(low, high)))


@kernel
def discard(values: Array, best: Array, smaller: Array, cuts: Array) -> None:
    """For each hand over the limit, set `best` to the least of `values` over what a 7 can leave of it.

    `smaller[hand]` are the hands with one card fewer. A row of `cuts` bounds the hands of one kept size, and those
    that shrink to it. Larger sizes go first, so that one array can hold both the results and the work.
    """
    for cut in range(len(cuts)):
        for kept in range(cuts[cut, 0], cuts[cut, 1]):
            store(best, kept, load(values, kept))
        for at in range(cuts[cut, 1], cuts[cut, 2]):
            h = uint32(at)
            low = least(load(best, smaller[h, 0]), load(best, smaller[h, 1]))
            high = least(load(best, smaller[h, 2]), load(best, smaller[h, 3]))
            store(best, h, least(least(low, high), load(best, smaller[h, 4])))


@kernel
def first_guess(waiting: Array, paying: Array, own_turn: Array) -> None:
    """Turn the last batch's values into a start for this one, supposing that whoever can pay does."""
    for h in range(len(waiting) - 1):
        old = split_rolls(load(waiting, h))[0]
        new = where_less(load(paying, h), _SURELY_REACHABLE, load(paying, h), old)
        store(own_turn, h, new)
        store(waiting, h, load(waiting, h) + join_rolls(new - old, new - old, new - old, new - old))


@kernel
def sweep(values: BatchValues, rolls: RollTable, players: int, fail: float, weights: Array) -> tuple[float, float]:
    """Update every hand once, the largest first. Returns the mean change under `weights`, and the largest change.

    `fail` is the chance that a turn's tries out of the desert fail, and 0 elsewhere.

    Rolls that leave a hand as it is are summed in closed form. Ending a turn is worth `fixed + again * value`, where
    `again` is the chance that a whole round changes nothing; so to end every turn is worth `fixed / (1 - again)`.
    """
    waiting, halved, ending, acting, own_turn, acting_failed, own_turn_failed, escaping = values
    gained, chances, stay, first_over = rolls
    mean_change = largest_change = zero_row(waiting)
    for at in range(len(stay) - 1, -1, -1):
        h = uint32(at)

        # What the rolls that change the hand add to its value, with 0, 1, 2 or 3 more rolls to come after them.
        away = SEVEN * load(halved, h) if at >= first_over else zero_row(waiting)
        for payout in range(len(chances)):
            away = away + chances[uint32(payout)] * load(waiting, gained[h, uint32(payout)])
        away_0, away_1, away_2, away_3 = split_rolls(away)

        same = stay[h]
        fixed = (away_0 * same + away_1) * same + away_2
        again = same * same * same
        if players == 4:
            fixed = fixed * same + away_3
            again = again * same
        fixed = fixed + 1.0  # the turn itself

        value = least(load(acting, h), fixed * (1 / (1 - again)))
        if fail:
            escaped = (1 - fail) * load(escaping, h)
            value = least(value, escaped + fail * load(acting_failed, h))  # try, and act if that fails
            value = least(value, (escaped + fail * fixed) / (1 - fail * again))  # try, and end the turn
            store(own_turn_failed, h, least(load(acting_failed, h), fixed + again * value))
        store(own_turn, h, value)
        store(ending, h, fixed + again * value)

        one_roll_before = same * value + away_0
        two_rolls_before = same * one_roll_before + away_1
        new = join_rolls(value, one_roll_before, two_rolls_before, same * two_rolls_before + away_2)
        change = greatest(new - load(waiting, h), load(waiting, h) - new)
        store(waiting, h, new)
        mean_change = mean_change + weights[h] * change
        largest_change = greatest(largest_change, change)
    return largest_in(mean_change), largest_in(largest_change)


@kernel
def mean_over_roll(before: Array, after: Array, halved: Array, rolls: RollTable) -> None:
    """Set `before` to the mean of `after` over one roll."""
    gained, chances, stay, first_over = rolls
    for h in range(len(stay)):
        mean = stay[h] * load(after, h)
        if h >= first_over:
            mean = mean + SEVEN * load(halved, h)
        for payout in range(len(chances)):
            mean = mean + chances[payout] * load(after, gained[h, payout])
        store(before, h, mean)
