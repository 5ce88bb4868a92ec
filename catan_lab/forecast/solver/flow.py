"""Chance flowing through the layers under a policy: when each mark of the race is passed, and which states occur."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from catan_lab._progress import watched
from catan_lab.forecast.kernels import Array, forward
from catan_lab.forecast.kernels.forward import STILL_HERE, Arrivals
from catan_lab.forecast.solver.layers import FINISH, LayerKey
from catan_lab.forecast.solver.policy import Policy

_SPARE_EXITS = 100_000  # rows, so that a small set of hands runs for many turns in one call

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


class Roller:
    """Follows the dice from one hand."""

    def __init__(self, policy: Policy, pooling_threshold: float) -> None:
        self._policy = policy
        states = 2 * max(hands.count for hands in policy.solver.sets.values())
        self.spread = forward.Spread(
            chances=np.zeros(states),
            listed=np.zeros(states, np.int64),
            size=np.zeros(1, np.int64),
            lifted=np.zeros(states, np.int64),
            lifted_chances=np.zeros(states),
            pooling_threshold=pooling_threshold,
            seed=np.ones(1, np.int64),
        )

    def dice(self, key: LayerKey) -> forward.Dice:
        solver = self._policy.solver
        return forward.Dice(solver.moves(key).rolls, self._policy.keeps(key), solver.question.racer.players)

    def hands_after(self, hand: int, dice: forward.Dice, rolls: int, left: int) -> tuple[Array, Array]:
        """The hands that some rolls can make of one, and their chances. `left` is for the turn after them."""
        spread = self.spread
        spread.chances[hand] = 1
        spread.listed[0] = hand
        spread.size[0] = 1
        forward.roll(spread, dice, rolls, left)
        hands = spread.listed[: spread.size[0]].astype(np.int32)
        chances = spread.chances[hands]
        spread.chances[hands] = 0
        spread.size[0] = 0
        return hands, chances


class Flow:
    """The chance that waits at each layer, and the `times` of the marks that it has passed.

    The clock goes back to 0 whenever the number of marks passed reaches one in `restarts`. `most_pooled` can lower the
    pooling threshold.
    """

    def __init__(self, policy: Policy, restarts: Collection[int] = (), most_pooled: float = _MOST_THRESHOLD) -> None:
        self._policy = policy
        self._solver = solver = policy.solver
        self._restarts = restarts
        usual = 0 if solver.states <= _FEW_STATES else min(_MOST_THRESHOLD, _THRESHOLD_PER_TOLERANCE * solver.tolerance)
        self._roller = Roller(policy, pooling_threshold=max(_LEAST_THRESHOLD, min(usual, most_pooled)))
        self._passed = cache(solver.question.passed)
        self.times = [np.zeros(1) for _ in solver.question.marks]
        self._waiting: defaultdict[LayerKey, list[Arrivals]] = defaultdict(list)
        rows = forward.EXITS_PER_HAND * len(self._roller.spread.chances) + _SPARE_EXITS
        self._exits = forward.Exits(np.empty((rows, 3), np.int32), np.empty(rows))

    def visits(self, start: LayerKey, rolls: int, tried: bool = False) -> Iterator[tuple[LayerKey, Array]]:
        """Follow the solver's hand to the finish, from so many `rolls` before its first turn.

        `tried` says that this turn's tries out of the desert have failed.

        Gives each layer that is reached, with the mean number of turns that start there, by [turns left, hand].
        """
        within = self._policy.within
        first_hand = self._solver.hands(start).number(self._solver.hand)
        hands, chances = self._roller.hands_after(first_hand, self._roller.dice(start), rolls, within)
        self._arrive(0, start, Arrivals(np.ones_like(hands), 2 * hands + tried, chances))
        for key in watched(self._solver.schedule.keys[:0:-1], "following the dice"):
            if key in self._waiting:
                visits = np.zeros((1 + within, self._solver.hands(key).count))
                if key == start:
                    visits[within, hands] = chances
                self._pass_through(key, visits)
                yield key, visits

    def _arrive(self, passed: int, key: LayerKey, arrivals: Arrivals) -> None:
        """Let chance that had `passed` marks behind it enter a layer, and note when it passes those in between."""
        turns, states, chances = arrivals
        for mark in range(passed, self._passed(key)):
            times: Array = np.bincount(turns, chances, len(self.times[mark]))
            times[: len(self.times[mark])] += self.times[mark]
            self.times[mark] = times
            if mark + 1 in self._restarts:
                turns = np.zeros_like(turns)
        if key is not FINISH:
            self._waiting[key].append(Arrivals(turns, states, chances))

    def _pass_through(self, key: LayerKey, visits: Array) -> None:
        """Follow all the chance that waits at a layer into the later ones."""
        play = self._play(key)
        dice = self._roller.dice(key)
        while key in self._waiting:
            arrivals = _in_order_of_turns(self._waiting.pop(key))
            written, used = forward.follow(arrivals, play, dice, self._roller.spread, self._exits, visits)
            if used < len(arrivals.turns):
                self._waiting[key].append(Arrivals(*(column[used:] for column in arrivals)))
            self._hand_on(key, written)

    def _hand_on(self, key: LayerKey, written: int) -> None:
        """Send each row of the exits to the layer that its payment leads to."""
        turns, states, payments = self._exits.rows[:written].T
        if (payments == STILL_HERE).all():
            return  # a hand too rare to be solved well can be told to wait for ever; its tiny chance is let go
        later = [(number, payment.to) for number, payment in enumerate(self._solver.schedule.layer(key).payments)]
        for number, destination in [(STILL_HERE, key), *later]:
            (rows,) = (payments == number).nonzero()
            if len(rows):
                leaving = Arrivals(turns[rows], states[rows], self._exits.chances[rows])
                self._arrive(self._passed(key), destination, leaving)

    def _play(self, key: LayerKey) -> forward.Play:
        schedule, table, trades = self._solver.schedule, self._solver.table, self._solver.moves(key).trades
        return forward.Play(
            choices=self._policy.choices[key],
            paid=table.paid,
            links=table.link[table.first[schedule.numbers[key]] :],
            fail=schedule.layer(key).fail,
            trades=trades.results.ravel(),
            starts=trades.starts,
        )


def _in_order_of_turns(batches: list[Arrivals]) -> Arrivals:
    turns, states, chances = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(turns, kind="stable")
    return Arrivals(turns[order], states[order], chances[order])
