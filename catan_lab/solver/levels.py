"""A mean to a stated tolerance: the set of hands grows by levels until the mean stands still. See docs/solver.md."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.island.resources import Counts
from catan_lab.solver.layers import FINISH, Key, Question
from catan_lab.solver.policy import policy_fits
from catan_lab.solver.schedule import Schedule
from catan_lab.solver.solver import Solver
from catan_lab.solver.sweeps import TooSlowError

TOLERANCE = 0.01  # own turns

# These were set by trial.
COARSE = -0.5  # a level whose means are a few parts in a thousand too high
_LONG_RACE = 500  # beyond this many turns, the tolerance grows in proportion
_LAST_LEVEL = 20
_TRUSTED_LEVEL = 3  # below it, values that run off are blamed on too few hands
_SLOWEST_FALL = 0.8  # the most that one level's change is taken to be of the last one's


class Answer(NamedTuple):
    """A mean in own turns, its estimated error, and the solver that found it."""

    mean: float
    tolerance: float
    solver: Solver


def solve(question: Question, start: Key, hand: Counts, seat: int, tolerance: float) -> Answer:
    """The mean from one layer and hand, over ever larger sets of hands until it stands still."""
    schedule = Schedule(question, [start])
    earning = start is not FINISH and bool(schedule.layer(start).economy.production)
    answer = None
    found = []
    for level in range(question.first_level, _LAST_LEVEL + 1):
        try:
            solver = Solver(schedule, hand, level, tolerance)
            (mean,) = solver.means([start], seat)
        except TooSlowError:
            if level >= _TRUSTED_LEVEL:
                raise
            continue
        except LimitError:
            if answer and math.isfinite(answer.tolerance):
                return answer  # looser than was asked, and it says so
            raise
        if math.isinf(mean):
            if earning:
                continue  # anyone with an income gets there, so the set was too small
            return Answer(mean, 0.0, solver)
        found.append(mean)
        error = solver.sweeps_error(mean) + still_to_fall(found, question.pace)
        answer = Answer(mean, error, solver)
        if error <= tolerance * max(1, mean / _LONG_RACE):
            break
    if answer is None:
        raise LimitError("no set of hands within the limits can make these payments; ask about fewer cards")
    return answer


def with_room_for_policy(answer: Answer, start: Key, seat: int, within: int) -> Answer:
    """The answer, or a coarser one if the choices for every turn before a deadline would not fit into memory."""
    solver = answer.solver
    while solver.level > solver.question.first_level and not policy_fits(solver, within):
        solver = Solver(solver.schedule, solver.hand, solver.level - 1, solver.tolerance)
    if solver is answer.solver:
        return answer
    (mean,) = solver.means([start], seat)
    return Answer(mean, answer.tolerance + abs(mean - answer.mean), solver)


def still_to_fall(means: Sequence[float], pace: float) -> float:
    """What all later levels may yet take off the last of these means, if each change is a fraction of the one before.

    The fraction is taken as twice the last one seen, but at least `pace` squared; at first it is `pace`.
    """
    if len(means) < 2:
        return math.inf
    change = abs(means[-2] - means[-1])
    if len(means) > 2:
        change_before = max(abs(means[-3] - means[-2]), 1e-12)
        pace = min(_SLOWEST_FALL, max(pace**2, 2 * change / change_before))
    return change * pace / (1 - pace)


def read_tolerance(tolerance: object) -> float:
    if not isinstance(tolerance, Real) or not 1e-6 <= float(tolerance) <= 1:
        raise ReadError(f"tolerance must be a number of turns from 0.000001 to 1, not {quote(tolerance)}")
    return float(tolerance)
