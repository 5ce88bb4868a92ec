"""Lesson 3: waiting times."""

import math

import numpy as np

from catan_lab.board.resources import chance
from catan_lab.lessons.answers import Below, Exercise
from catan_lab.lessons.content import HARD_CHIPS, Content, LessonSetting, Prediction
from catan_lab.lessons.topics import chance_of_at_most, figure, histogram
from catan_lab.plotting.style import Spec


def _experiment(rng: np.random.Generator, chip: int, failed: int) -> Spec:
    q = chance_of_at_most(chip)
    tries = rng.geometric(q, 20_000)
    further = tries[tries > failed] - failed
    exact = {n: q * (1 - q) ** (n - 1) for n in range(1, 200)}
    cars = f"The {len(further):,} cars that had failed {failed} times" if failed else "All 20,000 cars"
    tries_counted = "more tries" if failed else "tries"
    title = f"{cars} needed {further.mean():.2f} {tries_counted} on average"
    return figure(title, histogram(tries_counted, further, exact))


def content(setting: LessonSetting) -> Content:
    chip = setting.board.chips[setting.exit]
    q = chance_of_at_most(chip)
    exercises = {
        "escape": Exercise(
            f"The way out is the tile {setting.exit}, whose chip is {chip}. What is the chance that one try succeeds?",
            q,
            [f"Any total from 2 to {chip} will do.", "Add up their ways, out of 36."],
            {
                "exactly for at most": chance(chip),
                "leaving out the edge": chance_of_at_most(chip - 1),
                "eleven equally likely totals": (chip - 1) / 11,
                "the wrong side": 1 - q,
            },
        ),
        "lost": Exercise(
            f"Your car needs {chip} or less. What is the chance that it is still in the desert after three tries?",
            (1 - q) ** 3,
            ["All three must fail.", "Independent chances multiply."],
            {"the wrong side": 1 - (1 - q) ** 3, "adding overlapping chances": 1 - 3 * q},
        ),
        "mean": Exercise(
            f"Your car needs {chip} or less. How many tries does it take on average, the successful one included?",
            1 / q,
            ["Call it m. One try is always made.", "If it fails, all starts afresh: m = 1 + (1 - q) m."],
            {"not counting the success": 1 / q - 1},
        ),
        "due": Exercise(
            f"Your car needs {chip} or less, and has failed five times. How many more tries does it take on average?",
            1 / q,
            ["What do the dice know of the earlier tries?", "Compare this car with one that has only just got lost."],
            {"the gambler's fallacy": Below(1 / q)},
        ),
        "out_by": Exercise(
            "Write a function out_by(tries, q): the chance of being out within so many tries, if each succeeds "
            "with chance q.",
            lambda tries, q: 1 - (1 - q) ** tries,
            ["Start from the chance of still being lost.", "Take that from 1."],
            {
                "exactly for at most": lambda tries, q: q * (1 - q) ** (tries - 1),
                "adding overlapping chances": lambda tries, q: tries * q,
                "the wrong side": lambda tries, q: (1 - q) ** tries,
            },
            [(1, q), (3, q), (10, 0.25)],
        ),
        "stretch": Exercise(
            f"Two cars are lost, and each needs {chip} or less. Each tries once a round. How many rounds until both "
            "are out, on average?",
            2 / q - 1 / (1 - (1 - q) ** 2),
            [
                "The first to get out waits like one car with a better chance.",
                "The earlier and the later time add up to the two cars' times.",
            ],
            {
                "the mean of a maximum": 1 / q,
                "one after the other": 2 / q,
                "the earlier for the later": 1 / (1 - (1 - q) ** 2),
            },
        ),
    }
    question = (
        f"A hundred cars each need a roll of {chip} or less to leave the desert. How many tries must each be allowed, "
        "so that on average at least 95 of them get out?"
    )
    prediction = Prediction(question, "tries", lambda: float(math.ceil(math.log(0.05, 1 - q))))
    # The student's own chip is left out, since the chart would give its mean away.
    knobs = {"the exit's chip": [other for other in HARD_CHIPS if other != chip], "tries failed so far": [0, 2, 5]}
    given = {"chip": chip, "exit": setting.exit, "resource": setting.board.resources[setting.exit]}
    return Content(setting.racer, given, prediction, knobs, _experiment, exercises)
