"""Chance flowing through the layers under a policy: when each mark of the race is passed, and which states occur."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from catan_lab._progress import watched
from catan_lab.solver.kernels import forward
from catan_lab.solver.kernels.forward import STILL_HERE, Arrivals
from catan_lab.solver.kernels.tables import Array
from catan_lab.solver.layers import FINISH, CourseQuestion, Key
from catan_lab.solver.policy import Policy
from catan_lab.solver.solver import Solver

# These were set by trial.
_SPARE_EXITS = 100_000  # rows, so that a small set of hands runs for many turns in one call
FINEST_GRAIN, _COARSEST_GRAIN = 1e-10, 1e-6  # see `Spread`
_FEW_STATES = 20_000  # a question with no more gets the finest grain
_GRAIN_PER_TOLERANCE = 3e-5  # for the others; pooling moves the distribution's mean by about 1,000 grains


def passing_times(race: CourseQuestion, policy: Policy, start: Key, restarts: Collection[int] = ()) -> list[Array]:
    """For each mark, the chance of passing it on each own turn.

    The clock goes back to 0 whenever the number of marks passed reaches one in `restarts`.
    """
    if start is FINISH:
        return [np.array([0.0, 1.0])] * len(race.marks)
    flow = Flow(race, policy, usual_grain(policy.solver), restarts)
    for _ in flow.visits(start, race.racer.seat):
        pass
    return flow.times


def usual_grain(solver: Solver) -> float:
    if solver.states <= _FEW_STATES:
        return FINEST_GRAIN
    return min(_COARSEST_GRAIN, max(FINEST_GRAIN, _GRAIN_PER_TOLERANCE * solver.tolerance))


def finishing_times(race: CourseQuestion, policy: Policy, start: Key, failed: bool) -> Array:
    """The chance of finishing on each own turn, counted from the present one, in which the dice have been rolled."""
    flow = Flow(race, policy, usual_grain(policy.solver))
    for _ in flow.visits(start, 0, failed):
        pass
    return flow.times[-1]


class Roller:
    """Follows the dice from one hand."""

    def __init__(self, policy: Policy, grain: float) -> None:
        self._policy = policy
        states = 2 * max(hands.count for hands in policy.solver.sets.values())
        self.spread = forward.Spread(
            chances=np.zeros(states),
            listed=np.zeros(states, np.int64),
            size=np.zeros(1, np.int64),
            lifted=np.zeros(states, np.int64),
            lifted_chances=np.zeros(states),
            grain=grain,
            seed=np.ones(1, np.int64),
        )

    def dice(self, key: Key) -> forward.Dice:
        solver = self._policy.solver
        rolls = solver.hands(key).moves(solver.schedule.layer(key).economy).rolls
        return forward.Dice(rolls, self._policy.keeps(key), solver.question.racer.players)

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
    """The chance that waits at each layer, and the `times` of the marks that it has passed."""

    def __init__(self, race: CourseQuestion, policy: Policy, grain: float, restarts: Collection[int] = ()) -> None:
        self._race = race
        self._policy = policy
        self._solver = policy.solver
        self._restarts = restarts
        self._roller = Roller(policy, grain)
        self._passed = cache(race.passed)
        self.times = [np.zeros(1) for _ in race.marks]
        self._waiting: defaultdict[Key, list[Arrivals]] = defaultdict(list)
        rows = forward.EXITS_PER_HAND * len(self._roller.spread.chances) + _SPARE_EXITS
        self._exits = forward.Exits(np.empty((rows, 3), np.int32), np.empty(rows))

    def visits(self, start: Key, seat: int, failed: bool = False) -> Iterator[tuple[Key, Array]]:
        """Follow the solver's hand to the finish, from `seat` rolls before its first turn.

        `failed` says that this turn's tries out of the desert have failed.

        Gives each layer that is reached, with the mean number of turns that start there, by [turns left, hand].
        """
        within = self._policy.within
        first_hand = self._solver.hands(start).number(self._solver.hand)
        hands, chances = self._roller.hands_after(first_hand, self._roller.dice(start), seat, within)
        self._arrive(0, start, Arrivals(np.ones_like(hands), 2 * hands + failed, chances))
        for key in watched(self._solver.schedule.keys[:0:-1], "following the dice"):
            if key in self._waiting:
                visits = np.zeros((1 + within, self._solver.hands(key).count))
                if key == start:
                    visits[within, hands] = chances
                self._pass_through(key, visits)
                yield key, visits

    def _arrive(self, passed: int, key: Key, arrivals: Arrivals) -> None:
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

    def _pass_through(self, key: Key, visits: Array) -> None:
        """Follow all the chance that waits at a layer into the later ones."""
        play = self._play(key)
        dice = self._roller.dice(key)
        while key in self._waiting:
            arrivals = _in_order_of_turns(self._waiting.pop(key))
            written, used = forward.follow(arrivals, play, dice, self._roller.spread, self._exits, visits)
            if used < len(arrivals.turns):
                self._waiting[key].append(Arrivals(*(column[used:] for column in arrivals)))
            self._hand_on(key, written)

    def _hand_on(self, key: Key, written: int) -> None:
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

    def _play(self, key: Key) -> forward.Play:
        layer, table = self._solver.schedule.layer(key), self._solver.table
        trades = self._solver.hands(key).moves(layer.economy).trades
        return forward.Play(
            choices=self._policy.choices[key],
            paid=table.paid,
            links=table.link[table.first[self._solver.schedule.numbers[key]] :],
            fail=1 - layer.payments[0].chance,
            trades=trades.results.ravel(),
            starts=trades.starts,
        )


def _in_order_of_turns(batches: list[Arrivals]) -> Arrivals:
    turns, states, chances = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(turns, kind="stable")
    return Arrivals(turns[order], states[order], chances[order])
