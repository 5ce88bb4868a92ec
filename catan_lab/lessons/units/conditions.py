"""Lesson 4: conditional probability."""

import numpy as np
from scipy import stats

from catan_lab.figures.style import Spec
from catan_lab.island.dice import WAYS
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.unit import (
    CHANCE_OF_SEVEN,
    ROLLS_PER_TURN,
    LessonSetting,
    Prediction,
    Unit,
    figure,
    histogram,
    roll,
)
from catan_lab.rules import prices

_HAND_LIMIT = 7


def _experiment(rng: np.random.Generator, cards: int, stashed: int) -> Spec:
    hands = np.full(5000, cards - stashed)
    halves = np.array([prices.discards(size, _HAND_LIMIT) for size in range(cards + 1)])
    for totals in roll(rng, ROLLS_PER_TURN, len(hands)):
        hands -= (totals == 7) * halves[hands]
    lost = cards - stashed - hands
    panel = histogram("cards lost", lost)
    panel.x = {"range": [-0.6, 12.6]}
    return figure(f"Over 5,000 rounds of four rolls, {lost.mean():.2f} cards were lost on average", panel)


def unit(setting: LessonSetting) -> Unit:
    pips = sum(WAYS[chip] for chip in setting.chips)
    # Odd sizes, so that rounding matters, which differ from board to board.
    cards = 9 + 2 * (pips % 3)
    stash = 3 + 2 * (pips % 2)
    risk = 1 - (1 - CHANCE_OF_SEVEN) ** ROLLS_PER_TURN
    in_hand, in_stash = 2 / cards, 2 / stash  # the chance of ore from each pile
    piles = f"A hand of {cards} cards has 2 ore, and so has a stash of {stash}."
    exercises = {
        "risk": Exercise(
            "What is the chance of at least one 7 in the four rolls before your next turn?",
            risk,
            ["Find the chance of no 7 at all.", "That is 5/6, four times over."],
            {"adding overlapping chances": ROLLS_PER_TURN * CHANCE_OF_SEVEN, "only my own roll": CHANCE_OF_SEVEN},
        ),
        "cost": Exercise(
            f"You end your turn with {cards} cards, and get no more. How many do you lose before your next turn, on "
            "average?",
            risk * (cards // 2),
            ["What do you lose if a 7 comes? Can a second one take more?", "Weigh that loss by its chance."],
            {"rounding the wrong way": risk * (cards + 1) / 2, "only my own roll": CHANCE_OF_SEVEN * (cards // 2)},
        ),
        "paid": Exercise(
            f"A roll was not a 7. What is the chance that it paid a corner with the chips {setting.chips}?",
            pips / 30,
            ["Strike the sevens from the 36 outcomes.", "The ways that pay are as before; there are fewer in all."],
            {"a forgotten 7": pips / 36},
        ),
        "blind": Exercise(
            f"{piles} A thief tosses a coin for the pile, and takes a card. What is the chance of ore?",
            (in_hand + in_stash) / 2,
            ["Find the chance of ore given each pile.", "Weigh each by the chance of that pile."],
            {"pooling the piles": 4 / (cards + stash)},
        ),
        "which": Exercise(
            "That thief got ore. What is the chance that it came from the stash?",
            in_stash / (in_hand + in_stash),
            ["Of all the ways to get ore, which share goes through the stash?", "Divide P(stash and ore) by P(ore)."],
            {"ignoring the evidence": 0.5, "swapping the condition": in_stash},
        ),
        "insured": Exercise(
            "Write a function insured(cards, stashed): the mean loss to the first 7 in four rolls, if you stash so "
            "many of your cards.",
            lambda cards, stashed: risk * prices.discards(cards - stashed, _HAND_LIMIT),
            ["Only the hand counts, and only above seven cards.", "Half, rounded down, is // 2."],
            {
                "rounding the wrong way": lambda cards, stashed: (
                    risk * ((cards - stashed + 1) // 2) if cards - stashed > _HAND_LIMIT else 0.0
                )
            },
            [(9, 0), (9, 1), (9, 2), (13, 2), (5, 0)],
        ),
        "stretch": Exercise(
            "At least one of four rolls was a 7. What is the chance that two or more were?",
            float(stats.binom.sf(1, ROLLS_PER_TURN, CHANCE_OF_SEVEN)) / risk,
            ["The number of sevens is binomial.", "Divide the chance of two or more by that of one or more."],
            {"ignoring the evidence": float(stats.binom.sf(1, ROLLS_PER_TURN, CHANCE_OF_SEVEN))},
        ),
    }
    question = (
        f"You end your turn with {cards} cards. In what percentage of rounds does a 7 come before your next turn?"
    )
    knobs = {"cards": [9, 8, 13, 16], "of them stashed": [0, 1, 2, 6]}
    given = {"cards": cards, "stash": stash, "chips": setting.chips}
    return Unit(given, Prediction(question, "percent", lambda: 100 * risk), knobs, _experiment, exercises)
