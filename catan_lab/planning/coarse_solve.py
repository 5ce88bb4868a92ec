"""One candidate plan, laid out for the solver over a small set of hands."""

import math
from contextlib import suppress

from catan_lab.board.racer import NO_BUILDS
from catan_lab.board.resources import NO_CARDS
from catan_lab.forecast.solver.levels import COARSE
from catan_lab.forecast.solver.solver import Solver
from catan_lab.forecast.solver.sweeps import Schedule, TooSlowError
from catan_lab.planning.candidates import CandidatePlan
from catan_lab.races import RacePosition

# All set by trial.
_FINEST_LEVEL = 3  # to which a solve is refined if its set of hands proves too small
_LAYER_WORK = 600  # what a layer costs beyond its hands, in hands
_SWEEP_TOLERANCE = 0.03


class CoarseSolve:
    """Nothing is solved until it is asked for. `work` is what that costs, in hands.

    With `any_stash`, the layers of smaller stashes than the racer's are there too.
    """

    def __init__(
        self, position: RacePosition, candidate: CandidatePlan, level: float = COARSE, any_stash: bool = False
    ) -> None:
        self.position = position
        self.candidate = candidate
        self.question = position.race.question(position, candidate.tiles, sorted(candidate.builds))
        first_stash = NO_CARDS if any_stash else position.racer.stash.counts
        self.schedule = Schedule(self.question, [self.question.key(0, first_stash, NO_BUILDS)])
        self.solver = self._solver(level)
        self.work = self.solver.states + _LAYER_WORK * len(self.schedule)

    def _solver(self, level: float) -> Solver:
        return Solver(self.schedule, self.position.racer.hand.counts, level, _SWEEP_TOLERANCE)

    def may_lack_hands(self) -> bool:
        """Whether endless values are to be blamed on the set of hands. Anyone with an income gets there."""
        return self.solver.level < _FINEST_LEVEL and bool(self.position.racer.production)

    def refine(self) -> None:
        self.solver = self._solver(self.solver.level + 1)

    def mean(self) -> float:
        """The mean own turns from the position."""
        while self.may_lack_hands():
            with suppress(TooSlowError):
                if math.isfinite(mean := self._mean()):
                    return mean
            self.refine()
        return self._mean()

    def _mean(self) -> float:
        return self.solver.means([self.question.first_key()], self.position.racer.seat)[0]
