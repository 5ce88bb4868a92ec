"""Lesson 6: simulation, large numbers and intervals."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special  # scipy.stats takes longer to import than a student's lessons take to write

from catan_lab._display import in_words
from catan_lab.board.resources import WAYS, chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.content import Content, LessonSetting, Prediction
from catan_lab.lessons.topics import figure, one_lap, roll
from catan_lab.plotting.charts import Panel
from catan_lab.plotting.style import INK, SERIES, Spec, lines

_Z = float(special.ndtri(0.975))  # 1.96, for a 95% interval
_ROLLS = 180
_SMALL_GAP = 0.2  # turns; the prediction's gap is not the exercise's, whose answer it would give away
_TAIL_SLACK = 0.004  # a simulated p-value may be this far from chi2's, which is itself approximate


def _half_width(sample: NDArray[np.float64]) -> float:
    return _Z * float(sample.std(ddof=1)) / math.sqrt(len(sample))


def _skewed_sample(size: int, mean: int) -> NDArray[np.float64]:
    """Whole numbers like lap times: the quantiles of a gamma distribution."""
    return np.round(special.gammaincinv(mean, np.linspace(0.01, 0.99, size)))


def content(setting: LessonSetting) -> Content:
    lap = one_lap(setting.racer)
    spread = round(lap.std(), 2)
    gap = 0.5  # own turns between two buoys
    games = 2 * (_Z * spread / gap) ** 2
    dice = np.random.default_rng(setting.seed)
    evenings = [roll(dice, _ROLLS) for _ in range(setting.attempt + 1)]
    counts = np.bincount(evenings[-1], minlength=13)[2:]
    expected = _ROLLS * np.array(list(map(chance, WAYS)))
    terms = (counts - expected) ** 2 / expected
    misfit = float(terms.sum())
    p_value = float(special.chdtrc(10, misfit))  # the tail of chi-squared

    def experiment(rng: np.random.Generator, size: int) -> Spec:
        samples = lap.rvs((40, size), rng)
        means = samples.mean(axis=1)
        halves = np.array(list(map(_half_width, samples)))
        missed = abs(means - lap.mean()) > halves
        exact = lap.mean()
        traces = [lines([[(0, exact), (41, exact)]], INK, 1.5, name="the exact mean")]
        for miss, name, dash in ((False, "covers it", "solid"), (True, "misses it", "dot")):
            studies = np.flatnonzero(missed == miss).tolist()
            spans = [[(at + 1, means[at] - halves[at]), (at + 1, means[at] + halves[at])] for at in studies]
            traces.append(lines(spans, SERIES[miss], 3, dash, name=name))
        panel = Panel("study", "mean lap, in turns", traces, y={"range": [exact - 1.5 * spread, exact + 1.5 * spread]})
        return figure(f"Forty studies of {size:,} laps each: {missed.sum()} of their 95% intervals miss", panel)

    exercises = {
        "error": Exercise(
            f"Your lap times have a standard deviation of {spread} turns. What is the standard error of the mean of "
            "100 laps?",
            spread / 10,
            ["The sum of 100 laps has 100 times the variance.", "The mean is the sum over 100, and so is its spread."],
            {"no square root": spread / 100, "spread for error": spread},
        ),
        "half_width": Exercise(
            "Write a function half_width(sample) that gives the margin of error: how far the 95% interval reaches on "
            "each side of the mean.",
            _half_width,
            ["The standard error is the sample's spread over the root of its size.", "Go 1.96 of those to each side."],
            {
                "spread for error": lambda sample: _Z * sample.std(ddof=1),
                "no square root": lambda sample: _Z * sample.std(ddof=1) / len(sample),
                "error for margin": lambda sample: _half_width(sample) / _Z,
            },
            [(_skewed_sample(200, 16),), (_skewed_sample(999, 9),)],
            0.02,
        ),
        "games": Exercise(
            f"Laps from either of two buoys have a standard deviation of {spread} turns. How many laps from each bring "
            f"the margin of error of the difference down to {gap} turns?",
            games,
            [
                f"The difference of two means has the variance 2 × {spread}² / n.",
                f"Set 1.96 times its root to {gap}, and solve for n.",
            ],
            {"one noisy side": games / 2},
            within=0.02,
        ),
        "misfit": Exercise(
            f"In last night's {_ROLLS} rolls, the totals 2 to 12 came {in_words(counts)} times. What is the misfit?",
            misfit,
            [f"The expected count of a total is {_ROLLS} times its chance.", "The counts are in given.counts."],
            {"eleven equally likely totals": float(len(counts) * counts.var() / counts.mean())},
        ),
        "unfair": Exercise(
            f"What is the p-value of last night's {_ROLLS} rolls, whose misfit you have just worked out?",
            p_value,
            [
                "Eleven counts with a fixed sum have ten degrees of freedom.",
                "stats.chi2.sf takes the misfit and the degrees of freedom.",
            ],
            {
                "the wrong side": 1 - p_value,
                "too many degrees of freedom": float(special.chdtrc(11, misfit)),
            },
            within=max(0.04, min(0.2, _TAIL_SLACK / p_value)),
        ),
        "stretch": Exercise(
            "Nine buoys are in truth equal. You test each on its own laps, with a 5% chance of a false alarm. What "
            "is the chance of at least one alarm?",
            1 - 0.95**9,
            ["Find the chance that all nine stay quiet.", "The tests are independent."],
            {"one test among many": 0.05, "adding overlapping chances": 0.45, "the wrong side": 0.95**9},
        ),
    }
    question = (
        f"Your lap times stray from their mean by about {spread} turns. You sail many laps from each of two buoys, and "
        f"compare the means. How many from each, until luck seldom shifts their difference by over {_SMALL_GAP} turns?"
    )
    given = {"spread": spread, "gap": gap, "counts": counts}
    prediction = Prediction(question, "laps", lambda: games * (gap / _SMALL_GAP) ** 2)
    knobs = {"laps in a study": [10, 40, 160, 640]}
    working = {"expected": expected, "terms": terms, "small_gap": _SMALL_GAP}
    return Content(setting.racer, given, prediction, knobs, experiment, exercises, working)
