"""A mean to a stated tolerance: the set of hands grows by levels until the mean stands still. See docs/solver.md."""

import math
from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

from catan_lab.board.resources import Counts
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.forecast.solver.layers import FINISH, LayerKey, Question, Schedule
from catan_lab.forecast.solver.policy import policy_fits
from catan_lab.forecast.solver.solver import Solver, TooSlowError

TOLERANCE = 0.01  # own turns
COARSE = -0.5  # a level for quick comparisons, whose means are a few parts in a thousand too high

_LONG_RACE = 500  # beyond this many turns, the tolerance grows in proportion
_LAST_LEVEL = 20
_TRUSTED_LEVEL = 3  # below it, values that run off are blamed on too few hands

# Higher values give a safer error, and take more levels. `benchmarks/tolerance.py` holds the error against the truth.
_SLOWEST_FALL = 0.8  # the most that one level's change is taken to be of the last one's
_SLOW_FALL, _LARGE = 0.6, 3_000_000  # with a fall this slow and so many states, the end of the fall is estimated

# At the usual tolerance, a set of so many hands is the last if a level's change is still this share of the one before.
_MANY_HANDS, _LINGERING_FALL = 300_000, 0.2


class Solution(NamedTuple):
    """A mean in own turns, its estimated error, and the solver that found it."""

    mean: float
    tolerance: float
    solver: Solver


def solve(question: Question, start: LayerKey, hand: Counts, seat: int, tolerance: float) -> Solution:
    """The mean from one layer and hand, over ever larger sets of hands until it stands still."""
    schedule = Schedule(question, [start])
    earning = start is not FINISH and bool(schedule.layer(start).economy.production)
    solution = None
    found = []
    for level in range(question.first_level, _LAST_LEVEL + 1):
        try:
            solver = Solver(schedule, hand, level, tolerance)
            solver.guesses = solution.solver.guesses if solution else None
            (mean,) = solver.means([start], seat, keep=True)
        except TooSlowError:
            if level >= _TRUSTED_LEVEL:
                raise
            continue
        except LimitError:
            if solution and math.isfinite(solution.tolerance):
                return solution  # looser than was asked, and it says so
            raise
        if math.isinf(mean):
            if earning:
                continue  # anyone with an income gets there, so the set was too small
            return Solution(mean, 0.0, solver)
        found.append(mean)
        solution = _judged(found, solver)
        if solution.tolerance <= tolerance * max(1, mean / _LONG_RACE):
            break
        if tolerance == TOLERANCE and _would_take_minutes(found, solver):
            break  # looser than usual, and it says so
        if solver.states > question.enough_states and math.isfinite(solution.tolerance):
            break
    if solution is None:
        raise LimitError("no set of hands within the limits can make these payments; ask about fewer cards")
    return solution


def _would_take_minutes(means: Sequence[float], solver: Solver) -> bool:
    """Whether the mean still falls slowly though the sets are large, as with no hand limit."""
    is_slow = len(means) > 2 and means[-2] - means[-1] > _LINGERING_FALL * (means[-3] - means[-2])
    return is_slow and max(hands.count for hands in solver.sets.values()) > _MANY_HANDS


def with_room_for_policy(solution: Solution, start: LayerKey, seat: int, within: int) -> Solution:
    """The solution, or a coarser one if its choices, for every turn before any deadline, would not fit into memory."""
    solver = solution.solver
    while solver.level > solver.question.first_level and not policy_fits(solver, within):
        solver = Solver(solver.schedule, solver.hand, solver.level - 1, solver.tolerance)
    if solver is solution.solver:
        return solution
    (mean,) = solver.means([start], seat)
    return Solution(mean, solution.tolerance + abs(mean - solution.mean), solver)


def _judged(means: Sequence[float], solver: Solver) -> Solution:
    """The last of the levels' means, with all that later levels may yet take off it as its error.

    The mean falls from level to level, and each change is taken to be a fraction, the pace, of the one before. To be
    safe, that is twice the pace last seen, and no less than the question's usual pace. Only a large question may go
    down to the square of that, since another level costs it much.
    """
    mean, usual_pace, is_small = means[-1], solver.question.pace, solver.is_small
    changes = [abs(before - after) for before, after in pairwise(means)]
    if len(changes) < (2 if is_small else 1):
        return Solution(mean, math.inf, solver)
    if len(changes) == 1:
        return Solution(mean, solver.sweeps_error(mean) + _rest_of_fall(changes[-1], usual_pace), solver)
    seen_pace = min(_SLOWEST_FALL, changes[-1] / max(changes[-2], 1e-12))
    pace = min(_SLOWEST_FALL, max(usual_pace if is_small else usual_pace**2, 2 * seen_pace))
    most = _rest_of_fall(changes[-1], pace)
    if pace >= _SLOW_FALL and len(changes) > 2 and solver.states > _LARGE:
        # Many costly levels would follow, so give the middle of where they would end.
        least = _rest_of_fall(changes[-1], seen_pace) / 2
        return Solution(mean - (most + least) / 2, solver.sweeps_error(mean) + (most - least) / 2, solver)
    return Solution(mean, solver.sweeps_error(mean) + most, solver)


def _rest_of_fall(change: float, pace: float) -> float:
    """The sum of all changes after this one, if each is `pace` times the one before."""
    return change * pace / (1 - pace)


def read_tolerance(tolerance: object) -> float:
    if not isinstance(tolerance, Real) or not 1e-6 <= float(tolerance) <= 1:
        raise ReadError(f"tolerance must be a number of turns from 0.000001 to 1, not {quote(tolerance)}")
    return float(tolerance)
