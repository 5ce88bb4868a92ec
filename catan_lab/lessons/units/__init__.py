"""The eight lessons' numbers, exercises and experiments. Their prose is in notebooks/course/."""

from importlib import import_module

from catan_lab.errors import CatanError
from catan_lab.lessons.unit import LessonSetting, Unit

UNITS = ("spaces", "moments", "waiting", "conditions", "chains", "sampling", "paths", "decisions")
_MOST_ATTEMPTS = 60


def make_unit(number: int, seed: int | None, varied: bool) -> Unit:
    """A lesson on this seed's board, with the first numbers that make its point and let no named mistake pass."""
    module = import_module(f"{__name__}.{UNITS[number - 1]}")
    # Lesson 1 begins with one total's ways, and would have just two answers if that were always the corner's best.
    varied = varied or (number == 1 and seed is not None)
    for attempt in range(_MOST_ATTEMPTS):
        unit: Unit = module.unit(LessonSetting(seed, varied, attempt))
        if unit.makes_its_point and not any(one.key().unnoticed_mistakes() for one in unit.exercises.values()):
            return unit
    raise CatanError(f"the board of seed {seed} has no good example for lesson {number}; use another seed")
