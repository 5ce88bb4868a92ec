"""Kernels that find each hand's value, which is the mean turns still to come, and the choice behind it.

docs/solver.md derives what they do. They solve a batch of layers at once, one in each lane. Values are counted from
the lane's `base`, so that they are small and float32 holds them well. The `store` holds those of the layers solved
before.
"""

from typing import NamedTuple

from numpy import uint32

from catan_lab.forecast.kernels import (
    END_TURN,
    FIRST_TRADE,
    SEVEN,
    STUCK,
    UNREACHABLE,
    Array,
    RollTable,
    TradeTable,
    simd,
)
from catan_lab.forecast.kernels.compiling import kernel, kernel_part
from catan_lab.forecast.kernels.simd import greatest, least, load

LAST_PAYMENT = FIRST_TRADE - 1  # no layer has a later one

_SURELY_UNREACHABLE = 0.999999 * UNREACHABLE  # a mean that has a share of UNREACHABLE in it is not quite equal to it
_ROUNDING = 1e-12  # the relative error that a value may have from floats alone


class PaymentTable(NamedTuple):
    """All layers' payments, and where in the store each layer's values lie. Layers are numbered as they are solved.

    A layer has a run of values with one for each hand, and a last one for "no such hand". In the desert it has a second
    run, for after a failed try. Elsewhere both its places are the same.
    """

    first: Array  # a layer's payments are those from first[layer] up to first[layer + 1]
    later: Array  # [payment]: the layer that it leads to
    link: Array  # [payment]: where its run in `paid` starts
    paid: Array  # runs that give each hand's number in the later layer, after paying
    place: Array  # [failed a try this turn, layer]: where its run in the store starts
    after_advance: Array  # [layer]: where the store has the value just after an advance, with an empty hand


class BatchValues(NamedTuple):
    """A batch's values while it is solved. Those named `failed` hold after a failed try out of the desert."""

    bases: Array  # [lane]: what the values are counted from
    lowest: Array  # [hand]: room for `pay` to work in
    waiting: Array  # [hand, rolls before one's turn, lane]
    halved: Array  # the same, after the best discard
    waiting_before: Array  # the same, before the sweep that leads up to a leap
    ending: Array  # [hand, lane], like all below: after ending a turn
    paying: Array  # after the best payment, and any trades for it
    acting: Array  # after the best payment or trade
    own_turn: Array  # after the best choice of all
    paying_failed: Array
    acting_failed: Array
    own_turn_failed: Array
    failed_before: Array  # `own_turn_failed`, before the sweep that leads up to a leap
    escaping: Array  # [exit, hand, lane]: after a try out of the desert that works


@kernel
def pay(
    best: Array, values: BatchValues, batch: Array, table: PaymentTable, store: Array, which: tuple[int, int, int]
) -> None:
    """Set `best[hand, lane]` to the value of the best payment in the layer `batch[lane]`, less the lane's base.

    `which` has the first and the last payment to look at, and 1 if this turn's tries out of the desert have failed.
    """
    skipped, most, failed = which
    hands, bases, lowest = len(best), values.bases, values.lowest
    for lane in range(best.shape[1]):
        if lane < len(batch):  # a spare lane repeats the last layer
            first = table.first[batch[lane]]
            for h in range(hands):
                lowest[h] = UNREACHABLE
            for payment in range(first + skipped, min(first + most + 1, table.first[batch[lane] + 1])):
                paid = table.paid[table.link[payment] :]
                later = store[table.place[failed, table.later[payment]] :]
                for h in range(hands):
                    lowest[h] = min(lowest[h], later[paid[h]])
        base = bases[lane]
        for h in range(hands):
            best[h, lane] = lowest[h] - base


@kernel
def put_away(values: Array, batch: Array, bases: Array, places: Array, store: Array) -> None:
    """Copy each layer's `values[hand, lane]` to its place in the store."""
    hands = len(values) - 1
    for lane in range(len(batch)):
        run = store[places[batch[lane]] :]
        base = bases[lane]
        for h in range(hands):
            run[h] = values[h, lane] + base
        run[hands] = UNREACHABLE


@kernel
def trade(best: Array, values: Array, trades: TradeTable) -> None:
    """Lower `best` to the value of making a trade. With `values` the same array, to that of any run of them."""
    traders, results, _ = trades
    for lot in range(len(traders)):
        low = least(load(values, results[lot, 0]), load(values, results[lot, 1]))
        high = least(load(values, results[lot, 2]), load(values, results[lot, 3]))
        simd.store(best, traders[lot], least(load(best, traders[lot]), least(low, high)))


@kernel
def discard(values: Array, best: Array, smaller: Array, cuts: Array) -> None:
    """For each hand over the limit, set `best` to the least of `values` over what a 7 can leave of it.

    `smaller[hand]` are the hands with one card fewer. A row of `cuts` bounds the hands of one kept size, and those
    that shrink to it. Larger sizes go first, so that one array can hold both the results and the work.
    """
    for cut in range(len(cuts)):
        for kept in range(cuts[cut, 0], cuts[cut, 1]):
            simd.store(best, kept, load(values, kept))
        for at in range(cuts[cut, 1], cuts[cut, 2]):
            h = uint32(at)
            low = least(load(best, smaller[h, 0]), load(best, smaller[h, 1]))
            high = least(load(best, smaller[h, 2]), load(best, smaller[h, 3]))
            simd.store(best, h, least(least(low, high), load(best, smaller[h, 4])))


@kernel_part
def sweep(values: BatchValues, rolls: RollTable, players: int, fails: Array, weights: Array) -> tuple[float, float]:
    """Update every hand once, the largest first. Returns the mean change under `weights`, and the largest change.

    `fails` has, for each exit from the desert, the chance that a turn's tries fail. Elsewhere it is empty.

    Rolls that leave a hand as it is are summed in closed form. Ending a turn is worth `fixed + again * value`, where
    `again` is the chance that a whole round changes nothing; so to end every turn is worth `fixed / (1 - again)`.
    """
    _, _, waiting, halved, _, ending, _, acting, own_turn, _, acting_failed, own_turn_failed, _, escaping = values
    gained, chances, stay, first_over = rolls
    mean_change = largest_change = simd.zero_row(waiting)
    for at in range(len(stay) - 1, -1, -1):
        h = uint32(at)

        # What the rolls that change the hand add to its value, with 0, 1, 2 or 3 more rolls to come after them.
        away = SEVEN * load(halved, h) if at >= first_over else simd.zero_row(waiting)
        for payout in range(len(chances)):
            away = away + chances[uint32(payout)] * load(waiting, gained[h, uint32(payout)])
        away_0, away_1, away_2, away_3 = simd.split_rolls(away)

        same = stay[h]
        fixed = (away_0 * same + away_1) * same + away_2
        again = same * same * same
        if players == 4:
            fixed = fixed * same + away_3
            again = again * same
        fixed = fixed + 1.0  # the turn itself

        value = least(load(acting, h), fixed * (1 / (1 - again)))
        if len(fails):
            for way_out, fail in enumerate(fails):
                escaped = (1 - fail) * load(escaping[way_out], h)
                value = least(value, escaped + fail * load(acting_failed, h))  # try, and act if that fails
                value = least(value, (escaped + fail * fixed) / (1 - fail * again))  # try, and end the turn
            simd.store(own_turn_failed, h, least(load(acting_failed, h), fixed + again * value))
        simd.store(own_turn, h, value)
        simd.store(ending, h, fixed + again * value)

        one_roll_before = same * value + away_0
        two_rolls_before = same * one_roll_before + away_1
        new = simd.join_rolls(value, one_roll_before, two_rolls_before, same * two_rolls_before + away_2)
        change = greatest(new - load(waiting, h), load(waiting, h) - new)
        simd.store(waiting, h, new)
        mean_change = mean_change + weights[h] * change
        largest_change = greatest(largest_change, change)
    return simd.largest_in(mean_change), simd.largest_in(largest_change)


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
        simd.store(before, h, mean)


class Options(NamedTuple):
    """What each hand can do on its turn in one layer."""

    layer: int
    advancing: int  # how many of its payments, from the first, are not builds
    fails: Array  # as in `Layer`
    failed: int  # 1 if this turn's tries out of the desert have failed
    tie: float  # values this close count as equal


@kernel_part
def _value_payment(paying: Array, number: int, options: Options, table: PaymentTable, store: Array) -> None:
    """Set `paying[hand]` to the value of making one of the layer's payments at once."""
    payment = table.first[options.layer] + number
    paid = table.paid[table.link[payment] :]
    later = store[table.place[options.failed, table.later[payment]] :]
    for h in range(len(paying)):
        paying[h] = later[paid[h]]
    if number < len(options.fails):
        fail, after_failure = options.fails[number], store[table.place[1, options.layer] :]
        for h in range(len(paying)):
            may_try = not options.failed and paying[h] < _SURELY_UNREACHABLE
            paying[h] = (1 - fail) * paying[h] + fail * after_failure[h] if may_try else 2 * UNREACHABLE


@kernel
def choose(
    choices: Array, options: Options, ending: Array, trades: TradeTable, table: PaymentTable, store: Array, room: Array
) -> bool:
    """The best choice for each hand. Ties go to advancing, to trading for it, to ending the turn, to building.

    `ending[hand]` is the value of ending the turn. `room` has a row for each of the layer's payments, and two more.
    Returns whether some hand is STUCK.
    """
    traders, results, starts = trades
    values, tie = store[table.place[options.failed, options.layer] :], options.tie
    paying, good_enough, onward = room[:-2], room[-2], room[-1]  # `onward` is the value if one must advance this turn
    for h in range(len(choices)):
        good_enough[h] = values[h] * (1 + _ROUNDING) + tie
        onward[h] = UNREACHABLE
        choices[h] = END_TURN
    for payment in range(len(paying)):
        _value_payment(paying[payment], payment, options, table, store)
    for payment in range(options.advancing):
        for h in range(len(choices)):
            onward[h] = min(onward[h], paying[payment, h])
            choices[h] = min(choices[h], payment if paying[payment, h] <= good_enough[h] else END_TURN)
    for lot in range(len(traders)):
        trader = traders[lot]
        best, choice = onward[trader], choices[trader]
        for taken in range(4):
            value, number = onward[results[lot, taken]], FIRST_TRADE + 4 * lot + taken - starts[trader]
            best, choice = min(best, value), min(choice, number if value <= good_enough[trader] else END_TURN)
        onward[trader], choices[trader] = best, choice

    any_stuck = False
    for h in range(len(choices)):
        if (choices[h] == END_TURN) & (ending[h] > good_enough[h]):
            best = ending[h]
            for payment in range(len(paying)):
                if paying[payment, h] < best - tie:
                    choices[h], best = payment, paying[payment, h]
            for at in range(starts[h], starts[h + 1]):
                if values[results[at // 4, at % 4]] < best - tie:
                    choices[h], best = FIRST_TRADE + at - starts[h], values[results[at // 4, at % 4]]
        if values[h] > _SURELY_UNREACHABLE:
            choices[h], any_stuck = STUCK, True
    return any_stuck
