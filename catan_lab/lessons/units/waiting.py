"""Lesson 3: waiting times."""

import numpy as np
from scipy import stats

from catan_lab.figures.style import Spec
from catan_lab.island.dice import chance
from catan_lab.lessons.answers import Below, Exercise
from catan_lab.lessons.unit import LessonSetting, Prediction, Unit, chance_of_at_most, figure, histogram


def _experiment(rng: np.random.Generator, chip: int, failed: int) -> Spec:
    tries = rng.geometric(chance_of_at_most(chip), 20_000)
    further = tries[tries > failed] - failed
    exact = {n: float(stats.geom.pmf(n, chance_of_at_most(chip))) for n in range(1, 200)}
    title = (
        f"The {len(further):,} of 20,000 cars that failed {failed} times needed {further.mean():.2f} more tries on "
        "average"
    )
    return figure(title, histogram("further tries", further, exact))


def unit(setting: LessonSetting) -> Unit:
    chip = setting.board.chips[setting.exit]
    q = setting.escape_chance
    exercises = {
        "escape": Exercise(
            f"The way out is {setting.exit}, whose chip is {chip}. What is the chance that one try succeeds?",
            q,
            [f"Any total from 2 to {chip} will do.", "Add up their ways, out of 36."],
            {
                "exactly for at most": chance(chip),
                "leaving out the edge": chance_of_at_most(chip - 1),
                "eleven equally likely totals": (chip - 1) / 11,
            },
        ),
        "lost": Exercise(
            "What is the chance that the car is still in the desert after three tries?",
            (1 - q) ** 3,
            ["All three must fail.", "Independent chances multiply."],
            {"the wrong side": 1 - (1 - q) ** 3, "adding overlapping chances": 1 - 3 * q},
        ),
        "mean": Exercise(
            "How many tries does it take on average, the successful one included?",
            1 / q,
            ["Call it m. One try is always made.", "If it fails, all starts afresh: m = 1 + (1 - q) m."],
            {"not counting the success": 1 / q - 1},
        ),
        "due": Exercise(
            "A car has failed five times. How many more tries does it need, on average?",
            1 / q,
            ["Try it in the experiment.", "What do the dice know of the earlier tries?"],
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
            },
            [(1, q), (3, q), (10, 0.25)],
        ),
        "stretch": Exercise(
            "Two cars are lost, with that same way out. Each tries once a round. How many rounds until both are "
            "out, on average?",
            2 / q - 1 / (1 - (1 - q) ** 2),
            [
                "The first to get out waits like one car with a better chance.",
                "The earlier and the later time add up to the two cars' times.",
            ],
            {"the mean of a maximum": 1 / q, "one after the other": 2 / q},
        ),
    }
    question = (
        f"A car needs a roll of {chip} or less to leave the desert. How many tries are enough for 95 cars in 100?"
    )
    guess = Prediction(question, "tries", lambda: float(stats.geom.ppf(0.95, q)))
    knobs = {"the exit's chip": [3, 4, 5, 6], "tries failed so far": [0, 2, 5]}
    return Unit(
        {"chip": chip, "exit": setting.exit, "resource": setting.board.resources[setting.exit]},
        guess,
        knobs,
        _experiment,
        exercises,
    )
