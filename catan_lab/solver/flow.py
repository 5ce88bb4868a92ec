"""Chance flowing through the layers under a policy: when each mark of the race is passed."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from catan_lab.progress import watched
from catan_lab.solver import kernels
from catan_lab.solver.kernels import Array
from catan_lab.solver.layers import FINISH, CourseQuestion, Key
from catan_lab.solver.policy import MASK, Policy

FLOOR = 1e-10  # smaller chances are pooled

Arrivals = tuple[Array, Array, Array]  # turns, states, chances


def passing_times(race: CourseQuestion, policy: Policy, start: Key, restarts: Collection[int] = ()) -> list[Array]:
    """For each mark, the chance of passing it on each own turn.

    The clock goes back to 0 whenever the number of marks passed reaches one in `restarts`.
    """
    if start is FINISH:
        return [np.array([0.0, 1.0])] * len(race.marks)
    flow = _Flow(race, policy, restarts)
    flow.arrive(0, start, flow.first_turn(start))
    for key in watched(list(reversed(policy.solver.layers)), "following the dice"):
        if key in flow.waiting:
            flow.through(key)
    return flow.times


class _Flow:
    def __init__(self, race: CourseQuestion, policy: Policy, restarts: Collection[int]) -> None:
        self.race, self.policy, self.solver, self.restarts = race, policy, policy.solver, restarts
        self.times = [np.zeros(1) for _ in race.marks]
        self.waiting: defaultdict[Key, list[Arrivals]] = defaultdict(list)
        states = 2 * max(self.solver.hands(key).count for key in self.solver.layers)
        self.mass, self.live = np.zeros(states), np.zeros(states, np.int64)
        self.spare, self.spare_live = self.mass.copy(), self.live.copy()
        self.out = np.empty((5 * states + 100_000, 3), np.int32)
        self.out_mass = np.empty(len(self.out))

    def _dice(self, key: Key) -> tuple[Array, Array, Array, int, Array, int, float]:
        hands = self.solver.hands(key)
        moves = hands.moves(self.solver.layers[key].economy)
        return moves.gained, moves.chances, moves.stay, hands.first_over, self.policy.keeps(key), MASK, FLOOR

    def first_turn(self, start: Key) -> Arrivals:
        self.live[0] = self.solver.hands(start).number(self.solver.hand)
        self.mass[self.live[0]] = 1
        seat = self.race.racer.seat
        count = kernels.roll(self.mass, self.live, 1, self.spare, self.spare_live, seat, *self._dice(start))
        hands = self.live[:count].astype(np.int32)
        chances, self.mass[hands] = self.mass[hands], 0
        return np.ones(count, np.int32), 2 * hands, chances

    def arrive(self, passed: int, key: Key, arrivals: Arrivals) -> None:
        turns, states, chances = arrivals
        for mark in range(passed, self.race.passed(key)):
            times: Array = np.bincount(turns, chances, len(self.times[mark]))
            times[: len(self.times[mark])] += self.times[mark]
            self.times[mark] = times
            if mark + 1 in self.restarts:
                turns = np.zeros_like(turns)
        if key is not FINISH:
            self.waiting[key].append((turns, states, chances))

    def through(self, key: Key) -> None:
        layer, passed = self.solver.layers[key], self.race.passed(key)
        moves, dice = self.solver.hands(key).moves(layer.economy), self._dice(key)
        paid = np.stack([self.solver.paid(key, payment) for payment in layer.payments])
        fail = 1 - layer.payments[0].chance
        while key in self.waiting:
            turns, states, chances = map(np.concatenate, zip(*self.waiting.pop(key), strict=True))
            order = np.argsort(turns, kind="stable")
            turns, states, chances = turns[order], states[order], chances[order]
            rows, used = kernels.flow(
                turns, states, chances, self.out, self.out_mass,
                self.policy.choices[key], paid, 0 if fail else -1, fail, moves.trades.ravel(), moves.starts,
                self.mass, self.live, self.spare, self.spare_live, self.race.racer.players, *dice,
            )  # fmt: skip
            if used < len(turns):
                self.waiting[key].append((turns[used:], states[used:], chances[used:]))
            if (self.out[:rows, 2] < 0).all():
                continue  # a hand too rare to be solved well can be told to wait for ever; its tiny chance is let go
            for choice, to in enumerate([key, *(payment.to for payment in layer.payments)], -1):
                if len(taken := np.flatnonzero(self.out[:rows, 2] == choice)):
                    self.arrive(passed, to, (self.out[taken, 0], self.out[taken, 1], self.out_mass[taken]))
