"""Lesson 2: expectation and variance."""

import math

import numpy as np
from numpy.typing import ArrayLike

from catan_lab._display import counted, in_words
from catan_lab.board.board import Board
from catan_lab.board.racer import Racer
from catan_lab.board.resources import WAYS, chance
from catan_lab.lessons.answers import PERCENT, Exercise
from catan_lab.lessons.content import ROLLS_PER_TURN, Content, LessonSetting, Prediction
from catan_lab.lessons.topics import figure, histogram, roll, with_article
from catan_lab.plotting.style import Spec


def _twin_and_split(chip: int) -> tuple[Racer, Racer]:
    """Two shore corners with the same pips of ore: on one number, and on two."""
    board = Board.beginners()
    tiles = {tile: (kind, board.chips.get(tile)) for tile, kind in board.resources.items()}
    tiles |= {"A1": ("ore", chip), "A2": ("ore", chip), "E1": ("ore", chip), "E2": ("ore", 14 - chip)}
    board = Board(tiles, board.harbours)
    return Racer(board, settlements=["A1-A2-S2"]), Racer(board, settlements=["E1-E2-S12"])


def _variance(values: ArrayLike, chances: ArrayLike) -> float:
    return float(np.dot(np.square(values), chances) - np.dot(values, chances) ** 2)


def content(setting: LessonSetting) -> Content:
    chip = setting.chip
    p = setting.chip_chance
    twin, split = _twin_and_split(chip)
    pays = {total: sum(cards.values()) for total, cards in setting.racer.production.items()}
    cards, chances = list(pays.values()), list(map(chance, pays))
    payouts = in_words(f"{counted(count, 'card')} on {with_article(total)}" for total, count in pays.items())
    on_chip, on_mirror = with_article(chip), with_article(14 - chip)
    paying = list(zip(cards, chances, strict=True))

    def experiment(rng: np.random.Generator, rolls: int) -> Spec:
        totals = roll(rng, 2000, rolls)
        hits, mirrored = (totals == chip).sum(axis=1), (totals == 14 - chip).sum(axis=1)
        paid = {"twin": 2 * hits, "split": hits + mirrored}
        panels = []
        for name, got in paid.items():
            low, high = np.quantile(got, [0.1, 0.9])
            panels.append(histogram(f"{name}: mean {got.mean():.1f}, mostly {low:.0f} to {high:.0f}", got))
        tallest = max(max(panel.traces[0]["y"]) for panel in panels)
        for panel in panels:
            panel.x = {"range": [-0.6, float(np.quantile(paid["twin"], 0.995)) + 0.6]}
            panel.y = panel.y | {"range": [0, 1.05 * tallest]}
        return figure(f"Cards in {rolls} rolls, over 2,000 games", *panels)

    exercises = {
        "mean": Exercise(
            f"The settlement on {setting.corner} has the chips {in_words(setting.chips)}. "
            "How many cards does it get from a roll, on average?",
            sum(map(chance, setting.chips)),
            ["Take the tiles one by one: each pays 1 card, with some chance.", "Means always add."],
            {"chips for pips": sum(setting.chips) / 36},
        ),
        "turn": Exercise(
            f"Your settlements get {payouts}. How many cards is that in a turn of four rolls, on average?",
            setting.income,
            ["First find the mean for one roll.", "How many rolls are there from one of your turns to the next?"],
            {"only my own roll": setting.income / ROLLS_PER_TURN},
        ),
        "twin": Exercise(
            f"The twin corner pays 2 cards on {on_chip}, and else none. What is the variance of one roll's cards?",
            4 * p * (1 - p),
            ["Find the mean of the squared payout.", "Then take off the square of the mean."],
            {"assuming independence": 2 * p * (1 - p), "the mean of the square": 4 * p},
        ),
        "spread": Exercise(
            f"The split corner pays 1 card on {on_chip} or {on_mirror}. What is the standard deviation of its "
            "cards over 40 rolls?",
            math.sqrt(40 * 2 * p * (1 - 2 * p)),
            ["Find the variance for one roll.", "Over independent rolls, variances add. Take the root last."],
            {
                "adding spreads": 40 * math.sqrt(2 * p * (1 - 2 * p)),
                "the variance for the spread": 40 * 2 * p * (1 - 2 * p),
                "assuming independence": math.sqrt(40 * 2 * p * (1 - p)),
            },
        ),
        "variance": Exercise(
            "Write a function variance(values, chances) that gives the variance of a payout. Its arguments are all "
            "the values that the payout can take, and their chances.",
            _variance,
            ["Find the mean, and then the mean of the squared values.", "The second is (values**2 * chances).sum()."],
            {"the mean of the square": lambda values, chances: float(values**2 @ chances)},
            [(np.array([0, 2]), np.array([1 - p, p])), (np.arange(2, 13), np.array(list(WAYS.values())) / 36)],
        ),
        "stretch": Exercise(
            f"Again, your settlements get {payouts}. What is the variance of their cards from one roll?",
            _variance(cards, chances),
            [
                "The tiles are not independent: one roll decides them all.",
                "Treat the whole payout as one quantity, which is 0 on other totals.",
            ],
            {
                "assuming independence": sum(count * odds * (1 - odds) for count, odds in paying),
                "a variance for each total": sum(count**2 * odds * (1 - odds) for count, odds in paying),
                "the mean of the square": float(np.dot(np.square(cards), chances)),
            },
        ),
    }
    question = (
        f"The split corner lies on {on_chip} and {on_mirror}, and gets no card at all in {(1 - 2 * p) ** 8:.0%} of "
        f"all runs of eight rolls. The twin corner lies on two {chip}s, and gets as many cards on average. In what "
        "percentage of such runs does it get none?"
    )
    given = {"chip": chip, "chips": setting.chips, "pays": pays, "twin": twin, "split": split}
    prediction = Prediction(question, PERCENT, lambda: 100 * (1 - p) ** 8)
    return Content(setting.racer, given, prediction, {"rolls": [8, 32, 128]}, experiment, exercises)
