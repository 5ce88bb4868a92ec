"""Chance flowing through the layers under a policy: when each mark of the race is passed, and which states occur."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from catan_lab._progress import check_wanted, watched
from catan_lab._threads import in_parallel
from catan_lab.forecast.kernels import Array, forward
from catan_lab.forecast.kernels.forward import ALL_GONE, CHANCE, TURN
from catan_lab.forecast.solver.layers import FINISH, LayerKey
from catan_lab.forecast.solver.policy import Policy

_SPARE_EXITS = 20_000  # rows, so that a small set of hands runs for many turns in one call
_SEED_STEP = 1_327_217_885  # between the layers' seeds: 2**31 over the golden ratio

# Chances under a threshold are pooled; see `forward.Spread`. A higher one is quicker, and blurs the rare times.
_LEAST_THRESHOLD, _MOST_THRESHOLD = 1e-10, 1e-6
_FEW_STATES = 20_000  # a question with no more gets the least threshold
_THRESHOLD_PER_TOLERANCE = 3e-5  # for the others; pooling moves the distribution's mean by about 1,000 thresholds


def passing_times(
    policy: Policy, start: LayerKey, rolls: int, tried: bool = False, restarts: Collection[int] = ()
) -> list[Array]:
    """For each mark, the chance of passing it on each own turn. The arguments are those of `Flow` and its `visits`."""
    if start is FINISH:
        return [np.array([0.0, 1.0])] * len(policy.solver.question.marks)
    flow = Flow(policy, restarts)
    for _ in flow.visits(start, rolls, tried):
        pass
    return flow.times


def dice_in(policy: Policy, key: LayerKey) -> forward.Dice:
    return forward.Dice(policy.solver.moves(key).rolls, policy.keeps(key), policy.solver.question.racer.players)


def _new_spread(dice: forward.Dice, pooling_threshold: float, layer: int = 0) -> forward.Spread:
    """Each layer has a seed of its own, so that the layers can be followed in any order."""
    room = 2 * len(dice.rolls.stay) + 1
    listed, lifted = np.empty((2, room), np.uint32)
    size, seed = np.array([[0], [1 + layer * _SEED_STEP % 2**30]], np.int64)
    return forward.Spread(np.zeros(room), listed, size, lifted, np.empty(room), pooling_threshold, seed)


def hands_after(hand: int, dice: forward.Dice, rolls: int, left: int, pooling: float = 0.0) -> tuple[Array, Array]:
    """The hands that some rolls can make of one, and their chances. `left` is for the turn after them."""
    spread = _new_spread(dice, pooling)
    spread.chances[hand], spread.listed[0], spread.size[0] = 1, hand, 1
    forward.roll(spread, dice, rolls, left)
    hands = spread.listed[: spread.size[0]].astype(np.int32)
    return hands, spread.chances[hands]


class _Passage(NamedTuple):
    """What the chance did in one layer."""

    visits: Array
    leaving: list[tuple[LayerKey, Array]]  # where it went, and its rows


class Flow:
    """The chance that waits at each layer, and the `times` of the marks that it has passed.

    The clock goes back to 0 whenever the number of marks passed reaches one in `restarts`. Visits are counted only with
    `most_pooled`, which can lower the pooling threshold.
    """

    def __init__(self, policy: Policy, restarts: Collection[int] = (), most_pooled: float | None = None) -> None:
        self._policy = policy
        self._solver = solver = policy.solver
        self._restarts = restarts
        usual = 0 if solver.states <= _FEW_STATES else min(_MOST_THRESHOLD, _THRESHOLD_PER_TOLERANCE * solver.tolerance)
        self._threshold = max(_LEAST_THRESHOLD, usual if most_pooled is None else min(usual, most_pooled))
        self._visit_rows = 0 if most_pooled is None else 1 + policy.within
        self._passed = cache(solver.question.passed)
        self.times = [np.zeros(1) for _ in solver.question.marks]
        self._waiting: defaultdict[LayerKey, list[Array]] = defaultdict(list)

    def visits(self, start: LayerKey, rolls: int, tried: bool = False) -> Iterator[tuple[LayerKey, Array]]:
        """Follow the solver's hand to the finish, from so many `rolls` before its first turn.

        `tried` says that this turn's tries out of the desert have failed.

        Gives each layer that is reached, with the mean number of turns that start there, by [turns left, hand].
        """
        within, schedule = self._policy.within, self._solver.schedule
        first_hand = self._solver.hands(start).number(self._solver.hand)
        hands, chances = hands_after(first_hand, dice_in(self._policy, start), rolls, within, self._threshold)
        self._arrive(0, start, np.column_stack([np.ones_like(hands), 2 * hands + tried, chances]))
        for depth in watched(schedule.depths[::-1], "following the dice"):
            keys = schedule.keys[depth[-1].numbers[-1] : depth[0].numbers[0] - 1 : -1]
            reached = [key for key in keys if key in self._waiting]
            for key, (visits, leaving) in zip(reached, in_parallel(self._pass_through, reached), strict=True):
                for later, rows in leaving:
                    self._arrive(self._passed(key), later, rows)
                if key == start and self._visit_rows:
                    visits[within, hands] += chances
                yield key, visits

    def _arrive(self, passed: int, key: LayerKey, rows: Array) -> None:
        """Let chance that had `passed` marks behind it enter a layer, and note when it passes those in between."""
        for mark in self._solver.question.marks_between(passed, self._passed(key)):
            times: Array = np.bincount(rows[:, TURN].astype(int), rows[:, CHANCE], len(self.times[mark]))
            times[: len(self.times[mark])] += self.times[mark]
            self.times[mark] = times
            if mark + 1 in self._restarts:
                rows[:, TURN] = 0
        if key is not FINISH:
            self._waiting[key].append(rows)

    def _pass_through(self, key: LayerKey) -> _Passage:
        """Follow all the chance that waits at a layer, until it has left."""
        schedule, table, trades = self._solver.schedule, self._solver.table, self._solver.moves(key).trades
        number, hands = schedule.numbers[key], self._solver.hands(key).count
        payments = slice(table.first[number], table.first[number + 1])
        choices, fails = self._policy.choices[key], np.array(schedule.kind(key).fails)
        play = forward.Play(choices, table.paid, table.link[payments], fails, trades.results.ravel(), trades.starts)
        dice = dice_in(self._policy, key)
        spread = _new_spread(dice, self._threshold, number)
        room = np.empty((len(play.links), 2 * forward.EXITS_PER_HAND * hands + _SPARE_EXITS, 3))
        passage = _Passage(np.zeros((self._visit_rows, hands)), [])
        parts = self._waiting.pop(key)
        bounds = np.array([0, *accumulate(map(len, parts))])
        arrivals, turn = forward.Arrivals(np.concatenate(parts), bounds[:-1].copy(), bounds[1:]), 0
        while turn != ALL_GONE:
            check_wanted()
            exits = forward.Exits(room, np.zeros(len(room), np.int64))
            turn = forward.follow(turn, arrivals, play, dice, spread, exits, passage.visits)
            counts = exits.counts.tolist()
            for later, rows, count in zip(table.later[payments].tolist(), room, counts, strict=True):
                if count:
                    passage.leaving.append((schedule.keys[later], rows[:count].copy()))
            if not any(counts):  # a hand too rare to be solved well can be told to wait for ever; its chance is let go
                spread.chances[:], spread.size[0] = 0, 0
        return passage
