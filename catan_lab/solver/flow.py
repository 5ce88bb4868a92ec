"""Chance flowing through the layers under a policy: when each mark of the race is passed."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from catan_lab.progress import watched
from catan_lab.solver.kernels import forward
from catan_lab.solver.kernels.forward import STILL_HERE, Arrivals
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.layers import FINISH, CourseQuestion, Key
from catan_lab.solver.policy import Policy

_SPARE_EXITS = 100_000  # rows, so that a small set of hands runs for many turns in one call; set by trial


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
            flow.pass_through(key)
    return flow.times


class _Flow:
    """The chance that waits at each layer, and the times of the marks that it has passed."""

    def __init__(self, race: CourseQuestion, policy: Policy, restarts: Collection[int]) -> None:
        self.race = race
        self.policy = policy
        self.solver = policy.solver
        self.restarts = restarts
        self.times = [np.zeros(1) for _ in race.marks]
        self.waiting: defaultdict[Key, list[Arrivals]] = defaultdict(list)
        states = 2 * max(self.solver.hands(key).count for key in self.solver.layers)
        self.spread = forward.Spread(
            chances=np.zeros(states),
            listed=np.zeros(states, np.int64),
            size=np.zeros(1, np.int64),
            lifted=np.zeros(states, np.int64),
            lifted_chances=np.zeros(states),
        )
        rows = forward.EXITS_PER_HAND * states + _SPARE_EXITS
        self.exits = forward.Exits(np.empty((rows, 3), np.int32), np.empty(rows))

    def first_turn(self, start: Key) -> Arrivals:
        """The racer's hand after the rolls before their first turn."""
        spread = self.spread
        hand = self.solver.hands(start).number(self.solver.hand)
        spread.chances[hand] = 1
        spread.listed[0] = hand
        spread.size[0] = 1
        forward.roll(spread, self._dice(start), self.race.racer.seat)
        hands = spread.listed[: spread.size[0]].astype(np.int32)
        arrivals = Arrivals(np.ones_like(hands), 2 * hands, spread.chances[hands])
        spread.chances[hands] = 0
        spread.size[0] = 0
        return arrivals

    def arrive(self, passed: int, key: Key, arrivals: Arrivals) -> None:
        """Let chance that had `passed` marks behind it enter a layer, and note when it passes those in between."""
        turns, states, chances = arrivals
        for mark in range(passed, self.race.passed(key)):
            times: Array = np.bincount(turns, chances, len(self.times[mark]))
            times[: len(self.times[mark])] += self.times[mark]
            self.times[mark] = times
            if mark + 1 in self.restarts:
                turns = np.zeros_like(turns)
        if key is not FINISH:
            self.waiting[key].append(Arrivals(turns, states, chances))

    def pass_through(self, key: Key) -> None:
        """Follow all the chance that waits at a layer into the later ones."""
        play = self._play(key)
        dice = self._dice(key)
        while key in self.waiting:
            arrivals = _in_order_of_turns(self.waiting.pop(key))
            written, used = forward.follow(arrivals, play, dice, self.race.racer.players, self.spread, self.exits)
            if used < len(arrivals.turns):
                self.waiting[key].append(Arrivals(*(column[used:] for column in arrivals)))
            self._hand_on(key, written)

    def _hand_on(self, key: Key, written: int) -> None:
        """Send each row of the exits to the layer that its payment leads to."""
        turns, states, payments = self.exits.rows[:written].T
        if (payments == STILL_HERE).all():
            return  # a hand too rare to be solved well can be told to wait for ever; its tiny chance is let go
        passed = self.race.passed(key)
        later = [(number, payment.to) for number, payment in enumerate(self.solver.layers[key].payments)]
        for number, destination in [(STILL_HERE, key), *later]:
            rows = np.flatnonzero(payments == number)
            if len(rows):
                self.arrive(passed, destination, Arrivals(turns[rows], states[rows], self.exits.chances[rows]))

    def _play(self, key: Key) -> forward.Play:
        layer = self.solver.layers[key]
        trades = self.solver.hands(key).moves(layer.economy).trades
        return forward.Play(
            choices=self.policy.choices[key],
            paid=np.stack([self.solver.paid(key, payment) for payment in layer.payments]),
            fail=1 - layer.payments[0].chance,
            trades=trades.results.ravel(),
            starts=trades.starts,
        )

    def _dice(self, key: Key) -> forward.Dice:
        rolls = self.solver.hands(key).moves(self.solver.layers[key].economy).rolls
        return forward.Dice(rolls, self.policy.keeps(key))


def _in_order_of_turns(batches: list[Arrivals]) -> Arrivals:
    turns, states, chances = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(turns, kind="stable")
    return Arrivals(turns[order], states[order], chances[order])
