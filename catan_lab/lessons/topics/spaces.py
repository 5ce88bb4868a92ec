"""Lesson 1: sample spaces."""

import math

import numpy as np

from catan_lab._display import in_words
from catan_lab.board.resources import WAYS, chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.content import ROLLS_PER_TURN, Content, Knobs, LessonSetting, Prediction
from catan_lab.lessons.topics import figure, histogram, roll
from catan_lab.plotting.style import Spec

_SIMULATED_ROLLS = 100_000
_STANDARD_ERRORS = 3.4  # that a simulated share may be off: one run in 1,500 is off by more


def _unordered(total: int) -> int:
    """The ways to roll a total, for someone who takes 1 and 2 to be the same as 2 and 1."""
    return (WAYS[total] + 1) // 2


def _experiment(rng: np.random.Generator, rolls: int, dice: str) -> Spec:
    totals = roll(rng, rolls) if dice == "two dice" else rng.integers(2, 13, rolls)
    exact = {total: chance(total) if dice == "two dice" else 1 / len(WAYS) for total in WAYS}
    panel = histogram("total", totals, exact)
    panel.x = {"range": [1.4, 12.6], "tickvals": list(WAYS), "ticktext": list(map(str, WAYS))}
    return figure(f"{rolls:,} throws; the dots show where the bars settle in the long run", panel)


def content(setting: LessonSetting) -> Content:
    chip = setting.chip
    ways = WAYS[chip]
    paying = list(setting.racer.production)
    corner_chance, paying_chance = sum(map(chance, setting.chips)), sum(map(chance, paying))
    standard_error = math.sqrt(paying_chance * (1 - paying_chance) / _SIMULATED_ROLLS)
    rolls = setting.pick(360, range(180, 901, 180))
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
            {
                "eleven equally likely totals": 1 / 11,
                "unordered pairs": _unordered(chip) / 21,
                "chips for pips": chip / 36,
                "the wrong side": 1 - setting.chip_chance,
            },
        ),
        "corner": Exercise(
            f"The settlement on {setting.corner} has the chips {in_words(setting.chips)}. "
            "What is the chance that one roll pays it?",
            corner_chance,
            ["Can one roll show two of those totals?", "Events that exclude each other add."],
            {
                "multiplying alternatives": math.prod(map(chance, setting.chips)),
                "chips for pips": sum(setting.chips) / 36,
                "eleven equally likely totals": 3 / 11,
                "the wrong side": 1 - corner_chance,
            },
        ),
        "count": Exercise(
            "Write a function count(total) that gives the number of ways to roll that total. So count(7) should be 6.",
            WAYS.__getitem__,
            [
                "Go through every face of the red die, and for each through every face of the blue.",
                "Count the pairs whose sum is the total.",
            ],
            {"unordered pairs": _unordered},
            [(total,) for total in WAYS],
        ),
        "simulate": Exercise(
            f"Your two settlements are paid on {in_words(paying)}. Roll two dice {_SIMULATED_ROLLS:,} times. "
            "What share of the rolls pay you?",
            paying_chance,
            ["A roll pays if its total is any of those.", "In the example, put your totals in place of [7, 12]."],
            {"eleven equally likely totals": len(paying) / 11},
            within=_STANDARD_ERRORS * standard_error / paying_chance,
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
    question = f"In {rolls} rolls of two dice, how often does the total {chip} come up, on average?"
    prediction = Prediction(question, "rolls", lambda: rolls * setting.chip_chance)
    knobs: Knobs = {"throws": [36, 360, 3600, 36000], "of": ["two dice", "one die numbered 2 to 12"]}
    given = {"chip": chip, "chips": setting.chips, "paying": paying, "resource": setting.resource, "rolls": rolls}
    return Content(setting.racer, given, prediction, knobs, _experiment, exercises)
