"""Lesson 5: Markov chains."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from catan_lab.board.resources import chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.content import Content, Knobs, LessonSetting, Prediction
from catan_lab.lessons.topics import CHANCE_OF_SEVEN, figure, histogram, one_lap, roll, with_article
from catan_lab.plotting.style import Spec
from catan_lab.races.regatta.ring import regatta_graph

_BARS_UP_TO_THE_MEAN = 12  # in the experiment; more bars would be ragged, and fewer would hide the shape


def _mean_steps(staying: NDArray[np.float64]) -> float:
    """The mean steps to finish from state 0, given the chances of moving between the unfinished states."""
    return float(np.linalg.solve(np.eye(len(staying)) - staying, np.ones(len(staying)))[0])


def _transitions(cards: int, p: float, wiped: float) -> NDArray[np.float64]:
    """The chances of moving between holding 0, 1 ... of a toll's `cards`: `p` gains one, and `wiped` loses all."""
    staying = (1 - p - wiped) * np.eye(cards) + p * np.eye(cards, k=1)
    staying[:, 0] += wiped
    return staying


def content(setting: LessonSetting) -> Content:
    p, r = setting.chip_chance, chance(setting.second_chip)
    bill = round(regatta_graph(setting.board).size("weight"))

    # The experiment's total must not have the chance p, or it would give answers away.
    shown = 10 if p == chance(9) else 9

    def experiment(rng: np.random.Generator, toll: int, seven: str) -> Spec:
        held, rolls = np.zeros(3000, int), np.zeros(3000, int)
        while (waiting := held < toll).any():
            totals = roll(rng, int(waiting.sum()))
            held[waiting] = np.where((totals == 7) & (seven != "does nothing"), 0, held[waiting] + (totals == shown))
            rolls += waiting
        by_dividing = toll / chance(shown)
        title = f"3,000 ships took {rolls.mean():.1f} rolls on average; the toll over the income is {by_dividing:.1f}"
        axis = f"rolls, with a card whenever the dice total {shown}"
        return figure(title, histogram(axis, rolls, width=math.ceil(rolls.mean() / _BARS_UP_TO_THE_MEAN)))

    unfinished = np.linalg.matrix_power(_transitions(2, p, CHANCE_OF_SEVEN), 12)[0]  # each state's chance, 12 rolls on

    exercises = {
        "two": Exercise(
            f"A toll takes 2 cards. You have none, and get one whenever the dice total {setting.chip}. "
            "How many rolls does it take on average?",
            2 / p,
            ["The states are 0, 1 and 2 cards.", "Each step up is a wait like the desert's."],
            {"waiting for a streak": 1 / p**2},
        ),
        "lumps": Exercise(
            f"With a city you get two cards whenever the dice total {setting.chip}. How many rolls does a toll of "
            "three cards take on average?",
            2 / p,
            ["Which numbers of cards can you hold?", "How many times must the number come?"],
            {"the bill over the mean income": 3 / (2 * p)},
        ),
        "both": Exercise(
            f"You need one card that comes on {with_article(setting.chip)}, and one that comes on "
            f"{with_article(setting.second_chip)}. How many rolls until you have both, on average?",
            1 / p + 1 / r - 1 / (p + r),
            ["First wait for either.", "Then wait for the other. Which one that is depends on which came first."],
            {
                "the mean of a maximum": max(1 / p, 1 / r),
                "one after the other": 1 / p + 1 / r,
                "the bill over the mean income": 2 / (p + r),
            },
        ),
        "steps": Exercise(
            "Write a function steps(Q) that gives the mean number of steps to finish from state 0. Q is a matrix "
            "of any size, with the chances of moving among the unfinished states.",
            _mean_steps,
            [
                "The means m satisfy m = 1 + Q m.",
                "np.linalg.solve(np.eye(len(Q)) - Q, np.ones(len(Q))) gives them all. Return the first.",
            ],
            {"not counting the success": lambda staying: _mean_steps(staying) - 1},
            [(_transitions(cards, p, wiped),) for cards, wiped in ((1, 0.0), (2, 0.0), (3, 0.1))],
        ),
        "seven": Exercise(
            f"Again you need 2 cards, and get one whenever the dice total {setting.chip}. But now every 7 takes all "
            "that you hold. How many rolls on average?",
            _mean_steps(_transitions(2, p, CHANCE_OF_SEVEN)),
            ["From one card, a 7 leads back to none.", "Write Q for the states 0 and 1, and use your function."],
            {"a forgotten 7": 2 / p},
        ),
        "stretch": Exercise(
            f"Once more you need 2 cards, get one whenever the dice total {setting.chip}, and lose all on a 7. What is "
            "the chance of having paid within 12 rolls?",
            1 - float(unfinished.sum()),
            ["Row 0 of Q to the 12th power holds the chances of each unfinished state.", "The rest has finished."],
            {"a forgotten 7": float(bdtrc(1, 12, p)), "the wrong side": float(unfinished.sum())},
        ),
    }
    question = (
        f"One lap costs {bill} cards, and you earn {setting.income:.2f} in a turn of four rolls. Dividing gives "
        f"{bill / setting.income:.1f} turns. "
        "How many does the lap really take on average, with perfect play?"
    )
    knobs: Knobs = {"the toll": [1, 2, 3], "a 7": ["does nothing", "takes all"]}
    given = {"p": p, "r": r, "bill": bill, "income": setting.income, "numbers": [setting.chip, setting.second_chip]}
    prediction = Prediction(question, "turns", lambda: one_lap(setting.racer).mean())
    return Content(setting.racer, given, prediction, knobs, experiment, exercises, working={"unfinished": unfinished})
