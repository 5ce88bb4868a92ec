"""Lesson 1: sample spaces."""

import math

import numpy as np

from catan_lab.figures.style import Spec
from catan_lab.island.dice import WAYS, chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.unit import ROLLS_PER_TURN, Knobs, LessonSetting, Prediction, Unit, figure, histogram, roll


def _unordered(total: int) -> int:
    """The ways to roll a total, for someone who takes 1 and 2 to be the same as 2 and 1."""
    return (WAYS[total] + 1) // 2


def _experiment(rng: np.random.Generator, rolls: int, dice: str) -> Spec:
    totals = roll(rng, rolls) if dice == "two dice" else rng.integers(2, 13, rolls)
    exact = {total: chance(total) if dice == "two dice" else 1 / len(WAYS) for total in WAYS}
    return figure(f"{rolls:,} throws; the dots are the exact chances", histogram("total", totals, exact))


def unit(setting: LessonSetting) -> Unit:
    chip = setting.chip
    ways = WAYS[chip]
    paying = list(setting.racer.production)
    exercises = {
        "ways": Exercise(
            f"In how many of the 36 ways do two dice show a total of {chip}?",
            ways,
            ["Call the dice red and blue.", f"For each face of the red die, is there a blue face that makes {chip}?"],
            {"unordered pairs": _unordered(chip)},
        ),
        "chance": Exercise(
            f"What is the chance that one roll is {chip}?",
            setting.chip_chance,
            ["Which outcomes are equally likely?", "Divide the ways by the number of all pairs."],
            {"eleven equally likely totals": 1 / 11, "unordered pairs": _unordered(chip) / 21},
        ),
        "corner": Exercise(
            f"The settlement on {setting.corner} has the chips {setting.chips}. "
            "What is the chance that one roll pays it?",
            sum(map(chance, setting.chips)),
            ["Can one roll show two of those totals?", "Events that exclude each other add."],
            {
                "multiplying alternatives": math.prod(map(chance, setting.chips)),
                "chips for pips": sum(setting.chips) / 36,
            },
        ),
        "count": Exercise(
            "Write a function count(total) that gives the number of ways to roll a total from 2 to 12.",
            WAYS.__getitem__,
            ["Loop over both dice: range(1, 7) twice.", "Count the pairs whose sum is the total."],
            {"unordered pairs": _unordered},
            [(total,) for total in WAYS],
        ),
        "simulate": Exercise(
            f"Your racer is paid on {paying}. Roll two dice 100,000 times with NumPy. What share of the rolls pay?",
            sum(map(chance, paying)),
            ["rng.integers(1, 7, size=(100_000, 2)) rolls the dice.", "Sum along axis 1, and use np.isin and mean."],
            {"eleven equally likely totals": len(paying) / 11},
            within=0.02,
        ),
        "stretch": Exercise(
            f"Four rolls pass from one of your turns to the next. What is the chance of at least one {chip} among "
            "them?",
            1 - (1 - setting.chip_chance) ** ROLLS_PER_TURN,
            ["The opposite is easier: none in four rolls.", "Rolls are independent, so their chances multiply."],
            {
                "adding overlapping chances": ROLLS_PER_TURN * setting.chip_chance,
                "the wrong side": (1 - setting.chip_chance) ** ROLLS_PER_TURN,
            },
        ),
    }
    guess = Prediction(
        f"In 360 rolls of two dice, how often does the total {chip} come up, on average?",
        "rolls",
        lambda: 360 * setting.chip_chance,
    )
    knobs: Knobs = {"throws": [36, 360, 3600, 36000], "of": ["two dice", "one die numbered 2 to 12"]}
    return Unit(
        {"chip": chip, "chips": setting.chips, "paying": paying, "resource": setting.resource},
        guess,
        knobs,
        _experiment,
        exercises,
    )
