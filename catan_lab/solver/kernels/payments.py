"""Kernels that pass values between a batch and the store, which holds those of the layers solved before."""

from typing import NamedTuple

from catan_lab.solver.kernels.compiling import kernel
from catan_lab.solver.kernels.tables import UNREACHABLE, Array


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


@kernel
def pay(
    best: Array, batch: Array, bases: Array, table: PaymentTable, store: Array, which: tuple[int, int, int]
) -> None:
    """Set `best[hand, lane]` to the value of the best payment in the layer `batch[lane]`, less `bases[lane]`.

    `which` has the first and the last of each layer's payments to look at, and 1 if a try has failed or else 0.
    """
    skipped, most, failed = which
    hands = len(best)
    lowest = store[-hands:]  # the store ends in spare room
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
