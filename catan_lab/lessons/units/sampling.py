"""Lesson 6: simulation, large numbers and intervals."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from catan_lab.figures.charts import Panel
from catan_lab.figures.style import INK, SERIES, Spec, lines
from catan_lab.island.dice import WAYS, chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.unit import LessonSetting, Prediction, Unit, figure, roll
from catan_lab.races.regatta.forecast import regatta_time

_Z = float(stats.norm.ppf(0.975))  # 1.96, for a 95% interval
_ROLLS = 180


def _half_width(sample: NDArray[np.float64]) -> float:
    return _Z * float(sample.std(ddof=1)) / math.sqrt(len(sample))


def unit(setting: LessonSetting) -> Unit:
    lap = regatta_time(setting.racer, setting.board.buoys[0], laps=1)
    spread = round(lap.std(), 2)
    gap = 0.5  # own turns between two buoys
    games = 2 * (_Z * spread / gap) ** 2
    counts = np.bincount(roll(np.random.default_rng(setting.seed), _ROLLS), minlength=13)[2:]
    expected = _ROLLS * np.array(list(map(chance, WAYS)))
    misfit = float(stats.chisquare(counts, expected).statistic)

    def experiment(rng: np.random.Generator, size: int) -> Spec:
        samples = lap.rvs((40, size), rng)
        means = samples.mean(axis=1)
        halves = np.array(list(map(_half_width, samples)))
        missed = abs(means - lap.mean()) > halves
        panel = Panel(
            "study", "mean lap, in turns", y={"range": [lap.mean() - 1.5 * spread, lap.mean() + 1.5 * spread]}
        )
        panel.traces.append(lines([[(0, lap.mean()), (41, lap.mean())]], INK, 1.5, name="the exact mean"))
        for miss, name, dash in ((False, "covers it", "solid"), (True, "misses it", "dot")):
            spans = [
                [(at + 1, means[at] + side * halves[at]) for side in (-1, 1)]
                for at in np.flatnonzero(missed == miss).tolist()
            ]
            panel.traces.append(lines(spans, SERIES[miss], 3, dash, name=name))
        return figure(f"Forty studies of {size:,} laps each: {missed.sum()} of their 95% intervals miss", panel)

    exercises = {
        "error": Exercise(
            f"Lap times have a standard deviation of {spread} turns. What is that of the mean of 100 laps?",
            spread / 10,
            ["The sum of 100 laps has 100 times the variance.", "The mean is the sum over 100, and so is its spread."],
            {"no square root": spread / 100, "spread for error": spread},
        ),
        "half_width": Exercise(
            "Write a function half_width(sample): how far a 95% interval reaches on each side of the sample's mean.",
            _half_width,
            ["The standard error is the sample's spread over the root of its size.", "Go 1.96 of those to each side."],
            {
                "spread for error": lambda sample: _Z * sample.std(ddof=1),
                "no square root": lambda sample: _Z * sample.std(ddof=1) / len(sample),
            },
            [(lap.rvs(size, size),) for size in (200, 1000)],
            0.02,
        ),
        "games": Exercise(
            f"Two buoys differ by {gap} turn. How many laps from each make the 95% interval of the difference reach "
            f"just {gap} to each side?",
            games,
            [
                f"The difference of two means has the variance 2 * {spread}**2 / n.",
                f"Set 1.96 times its root to {gap}, and solve for n.",
            ],
            {"one noisy side": games / 2},
            within=0.02,
        ),
        "misfit": Exercise(
            f"Last night's {_ROLLS} rolls gave these counts for 2 to 12: {counts.tolist()}. Sum (seen - "
            "expected)**2 / expected over the totals.",
            misfit,
            [f"The expected count of a total is {_ROLLS} times its chance.", "The counts are in lesson.given.counts."],
            {"eleven equally likely totals": float(stats.chisquare(counts).statistic)},
        ),
        "unfair": Exercise(
            "How often do fair dice give a misfit at least that large? Simulate it, or use scipy.stats.chi2.",
            float(stats.chi2.sf(misfit, 10)),
            [
                "rng.multinomial makes many evenings at once.",
                "For chi2, eleven counts with a fixed sum have ten degrees of freedom.",
            ],
            {
                "the wrong side": float(stats.chi2.cdf(misfit, 10)),
                "too many degrees of freedom": float(stats.chi2.sf(misfit, 11)),
            },
            within=0.04,
        ),
        "stretch": Exercise(
            "Nine buoys are in truth equal. You test each on its own laps, with a 5% chance of a false alarm. What "
            "is the chance of at least one alarm?",
            1 - 0.95**9,
            ["Find the chance that all nine stay quiet.", "The tests are independent."],
            {"one test among many": 0.05, "adding overlapping chances": 0.45},
        ),
    }
    question = (
        f"Lap times vary by about {spread} turns, and one buoy is {gap} turn better than another. How many laps "
        "from each does it take to show that?"
    )
    given = {"spread": spread, "gap": gap, "counts": counts}
    return Unit(
        given,
        Prediction(question, "laps", lambda: games),
        {"laps in a study": [10, 40, 160, 640]},
        experiment,
        exercises,
    )
