"""A solved race that keeps its values, so that any hand at any later point can be looked up."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from operator import ge, sub
from typing import NamedTuple

import numpy as np

from catan_lab.island.resources import NO_CARDS, Counts
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.races import RacePosition
from catan_lab.rules.builds import NO_BUILDS, Build, Built
from catan_lab.rules.placing import Pieces
from catan_lab.rules.racer import pieces_of
from catan_lab.solver import deadline
from catan_lab.solver.iteration import COARSE, MAX_TURNS, Solver, TooSlowError
from catan_lab.solver.kernels import Array
from catan_lab.solver.layers import FINISH, Key, Layer, Stage

ENDED, TRIED = -2, -1  # in place of a number of rolls: on ending the turn, and on it after a failed try
_LAYER_WORK = 600  # what a layer costs beyond its hands, in hands
_FINEST = 3
_SETTLE = 0.03  # the tolerance for the sweeps


class RaceState(NamedTuple):
    """All that a value depends on."""

    hand: Counts
    stash: Counts
    at: Stage  # the car's tile, or the tolls paid
    pieces: Built
    rolls: int  # before one can act; or ENDED or TRIED


def as_builds(pieces: Pieces) -> Built:
    places = {"road": pieces.roads, "settle": (*pieces.settlements, *pieces.cities), "city": pieces.cities}
    return frozenset(Build(piece, place) for piece, own in places.items() for place in own)


def state_of(position: RacePosition) -> RaceState:
    racer, at = position.racer, position.race.stage(position)
    return RaceState(racer.hand.counts, racer.stash.counts, at, as_builds(pieces_of(racer)), racer.seat)


class ValueTable:
    """A value is the mean turns after the next one in which the racer acts; `level` sets how finely it is solved.

    With `within`, it is the chance of needing more than so many turns, that one included. With `anew`, it also
    covers smaller stashes than the racer's.
    """

    def __init__(
        self,
        position: RacePosition,
        candidate: CandidatePlan,
        level: float = COARSE,
        within: int | None = None,
        anew: bool = False,
    ) -> None:
        self.candidate, self.position, self.pieces = candidate, position, as_builds(pieces_of(position.racer))
        self.question, self.within = position.race.question(position, candidate.tiles, sorted(candidate.builds)), within
        layers = self.question.unfold(
            [self.question.key(0, NO_CARDS if anew else position.racer.stash.counts, NO_BUILDS)]
        )
        self.solver = self._solver(layers, level)
        self.work = sum(self.solver.hands(key).count + _LAYER_WORK for key in layers)
        self._key, self._lookup = cache(self._find_key), cache(self._look_up)

    def _solver(self, layers: dict[Key, Layer], level: float) -> Solver:
        solver = Solver(self.question, layers, self.position.racer.hand.counts, level, _SETTLE)
        solver.check_memory(32 + 2 * (self.within or 0))
        return solver

    @cached_property
    def _values(self) -> dict[Key, Array]:
        if self.within is not None:
            return dict(deadline.risks(self.solver, self.within))
        while self.solver.level < _FINEST and self.position.racer.production:
            with suppress(TooSlowError):
                values = dict(self._means())
                if all(own[0, 0] < MAX_TURNS for own in values.values()):
                    return values
            # Anyone with an income gets there, so the set of hands was too small.
            self.solver = self._solver(self.solver.layers, self.solver.level + 1)
        return dict(self._means())

    def _means(self) -> Iterator[tuple[Key, Array]]:
        players = self.position.racer.players
        for key, _, values, ending, known in self.solver.backwards():
            columns = [values[:-1, :players], ending - 1, ending, known[key][-1, :-1]]
            yield key, np.column_stack(columns).astype(np.float32)

    def _find_key(self, stash: Counts, at: Stage, pieces: Built) -> Key:
        """False where this sheet does not reach."""
        built, passed = pieces - self.pieces, self.question.passed_at(at)
        if passed is None or not pieces >= self.pieces or built not in self.question.positions.racers:
            return False
        key = self.question.key(passed, stash, built)
        return key if key is FINISH or key in self.solver.layers else False

    def covers(self, state: RaceState) -> bool:
        return self._key(state.stash, state.at, state.pieces) is not False

    def value(self, state: RaceState) -> float:
        key = self._key(state.stash, state.at, state.pieces)
        if key is FINISH and state.rolls == ENDED:
            return float(self.within in (None, 1))  # the stash would have covered the rest
        return math.inf if key is False else self._lookup(key, state.hand, state.rolls)

    def _look_up(self, key: Key, hand: Counts, rolls: int) -> float:
        if key is FINISH:
            return 0.0
        values = self._values[key]
        if (number := self.solver.hands(key).find(hand)) is not None:
            value = float(values[number, rolls])
            return value if value < MAX_TURNS else math.inf
        # A hand too rare for the set is worth at least what can be made of it at once, or a part of it.
        layer, piles = self.solver.layers[key], sorted(range(len(hand)), key=hand.__getitem__, reverse=True)
        options = [(key, _changed(hand, pile, -1)) for pile in piles[: 3 if sum(hand) < 14 else 1] if hand[pile]]
        if rolls in (0, TRIED):
            payable = (one for one in layer.payments if one.chance == 1 and all(map(ge, hand, one.cost)))
            options += [(one.to, tuple(map(sub, hand, one.cost))) for one in payable][: None if sum(hand) < 14 else 2]
            if hand[give := piles[0]] >= (rate := layer.economy.rates[give]):
                options += [(key, _changed(_changed(hand, give, -rate), take, 1)) for take in piles[1:]]
        return min(self._lookup(*option, rolls) for option in options)


def _changed(hand: Counts, pile: int, by: int) -> Counts:
    return (*hand[:pile], hand[pile] + by, *hand[pile + 1 :])
