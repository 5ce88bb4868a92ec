"""A solved race that keeps its values, so that any hand at any later point can be looked up."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from operator import ge, sub
from typing import NamedTuple

import numpy as np

from catan_lab.board.building import Pieces
from catan_lab.board.racer import Build, Built, pieces_of
from catan_lab.board.resources import Counts
from catan_lab.forecast.estimate import cost_of
from catan_lab.forecast.kernels import Array
from catan_lab.forecast.solver import policy
from catan_lab.forecast.solver.layers import FINISH, LayerKey, Stage
from catan_lab.forecast.solver.levels import COARSE
from catan_lab.forecast.solver.solver import Solver
from catan_lab.forecast.solver.sweeps import MAX_TURNS, TooSlowError
from catan_lab.planning.candidates import CandidatePlan, hands_after_paying
from catan_lab.planning.coarse_solve import CoarseSolve
from catan_lab.races import RacePosition

# Two moments that stand in place of a number of rolls. They index the last two columns of a layer's values.
ENDED = -2  # on ending the turn
TRIED = -1  # in one's own turn, after the last try has failed

_HUGE_HAND = 14  # from this many cards on, fewer stand-ins are tried for a hand that was not solved; set by trial

# The memory that a table is allowed for each hand of each layer.
_BYTES_PER_HAND = 32


class RaceState(NamedTuple):
    """All that a value depends on."""

    hand: Counts
    stash: Counts
    at: Stage  # the car's tile, or the tolls paid
    pieces: Built
    rolls: int  # the rolls to come before the racer can act: 0 in its own turn. ENDED and TRIED also go here.


def as_builds(pieces: Pieces) -> Built:
    """The builds that made these pieces. A city was a settlement first."""
    places = {"road": pieces.roads, "settle": (*pieces.settlements, *pieces.cities), "city": pieces.cities}
    return frozenset(Build(piece, place) for piece, own in places.items() for place in own)


def state_of(position: RacePosition) -> RaceState:
    racer = position.racer
    at = position.race.stage(position)
    return RaceState(racer.hand.counts, racer.stash.counts, at, as_builds(pieces_of(racer)), racer.seat)


class ValueTable(CoarseSolve):
    """The value of every state that a racer can reach under one candidate plan. It is solved at the first look-up.

    A value is the mean turns after the next one in which the racer acts. With `within`, it is instead the chance of
    needing more than so many turns, that one included. `level` sets how finely the race is solved.
    """

    def __init__(
        self,
        position: RacePosition,
        candidate: CandidatePlan,
        level: float = COARSE,
        within: int | None = None,
        any_stash: bool = False,
    ) -> None:
        self.within = within
        super().__init__(position, candidate, level, any_stash)
        self.pieces = as_builds(pieces_of(position.racer))
        self._cached_key = cache(self._find_key)
        self._cached_value = cache(self._find_value)

    def _solver(self, level: float) -> Solver:
        solver = super()._solver(level)
        solver.check_memory(_BYTES_PER_HAND, stores=1 if self.within is None else self.within)
        return solver

    @cached_property
    def _values(self) -> dict[int, Array]:
        """For each layer's number, a row per hand and a column per value of `RaceState.rolls`."""
        if self.within is not None:
            return dict(policy.risks(self.solver, self.within))
        while self.may_lack_hands():
            with suppress(TooSlowError):
                values = dict(self._means())
                if all(of_layer[0, 0] < MAX_TURNS for of_layer in values.values()):
                    return values
            self.refine()
        return dict(self._means())

    def _means(self) -> Iterator[tuple[int, Array]]:
        players = self.position.racer.players
        for solved in self.solver.backwards():
            for lane, number in enumerate(solved.batch.numbers.tolist()):
                ending = solved.ending(lane)
                after_failure = self.solver.own_turn(number, solved.store, failed=True)
                columns = [*solved.waiting(lane).T[:players], ending - 1, ending, after_failure]
                yield number, np.array(columns, np.float32).T

    def _find_key(self, stash: Counts, at: Stage, pieces: Built) -> LayerKey:
        """The layer of a state, or False where this table does not reach."""
        built = pieces - self.pieces
        passed = self.question.passed_at(at)
        if passed is None or not pieces >= self.pieces or built not in self.question.positions.racers:
            return False
        key = self.question.key(passed, stash, built)
        return key if key in self.schedule.numbers else False

    def covers(self, state: RaceState) -> bool:
        return self._cached_key(state.stash, state.at, state.pieces) is not False

    def value(self, state: RaceState) -> float:
        key = self._cached_key(state.stash, state.at, state.pieces)
        if key is FINISH and state.rolls == ENDED:
            return float(self.within in (None, 1))  # the stash would have covered the rest
        return math.inf if key is False else self._cached_value(key, state.hand, state.rolls)

    def value_by_building(self, state: RaceState, rates: Counts) -> float:
        """As `value`, but any pieces that this table starts with and the state lacks are first built at once."""
        missing = self.pieces - state.pieces
        if not missing or state.rolls not in (0, TRIED):
            return self.value(state)
        hands = hands_after_paying(state.hand, cost_of(*sorted(build.piece for build in missing)), rates)
        built = state._replace(pieces=state.pieces | missing)
        return min((self.value(built._replace(hand=hand)) for hand in hands), default=math.inf)

    def _find_value(self, key: LayerKey, hand: Counts, rolls: int) -> float:
        if key is FINISH:
            return 0.0
        values = self._values[self.schedule.numbers[key]]
        if (number := self.solver.hands(key).find(hand)) is not None:
            value = float(values[number, rolls])
            return value if value < MAX_TURNS else math.inf
        return min(self._cached_value(*stand_in, rolls) for stand_in in self._stand_ins(key, hand, rolls))

    def _stand_ins(self, key: LayerKey, hand: Counts, rolls: int) -> list[tuple[LayerKey, Counts]]:
        """For a hand too rare to have been solved: the layers and smaller hands that it is at least as good as.

        They come from dropping a card, and in one's own turn from making a payment or a trade.
        """
        layer = self.schedule.layer(key)
        piles = sorted(range(len(hand)), key=hand.__getitem__, reverse=True)
        huge = sum(hand) >= _HUGE_HAND
        dropped_from = piles[:1] if huge else piles[:3]
        stand_ins = [(key, _changed(hand, pile, -1)) for pile in dropped_from if hand[pile]]
        if rolls not in (0, TRIED):
            return stand_ins
        payable = [payment for payment in layer.payments if payment.chance == 1 and all(map(ge, hand, payment.cost))]
        if huge:
            payable = payable[:2]
        stand_ins += [(payment.to, tuple(map(sub, hand, payment.cost))) for payment in payable]
        largest = piles[0]
        rate = layer.economy.rates[largest]
        if hand[largest] >= rate:
            paid = _changed(hand, largest, -rate)
            stand_ins += [(key, _changed(paid, pile, 1)) for pile in piles[1:]]
        return stand_ins


def _changed(hand: Counts, pile: int, by: int) -> Counts:
    return (*hand[:pile], hand[pile] + by, *hand[pile + 1 :])
