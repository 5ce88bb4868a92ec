"""Lesson 4: conditional probability."""

import numpy as np
from scipy.special import bdtrc

from catan_lab._display import in_words
from catan_lab.board import building
from catan_lab.board.resources import WAYS
from catan_lab.lessons.answers import PERCENT, Exercise
from catan_lab.lessons.content import ROLLS_PER_TURN, Content, LessonSetting, Prediction
from catan_lab.lessons.topics import CHANCE_OF_SEVEN, figure, histogram, roll
from catan_lab.plotting.style import Spec

_HAND_LIMIT = 7
_EXPERIMENT_ROLLS = 3  # with four, the chart would give two answers away
_LOADED_SEVEN = 1 / 3  # the chance of a 7 with loaded dice


def _experiment(rng: np.random.Generator, cards: int, stashed: int) -> Spec:
    hands = np.full(5000, cards - stashed)
    halves = np.array([building.discards(size, _HAND_LIMIT) for size in range(cards + 1)])
    for totals in roll(rng, _EXPERIMENT_ROLLS, len(hands)):
        hands -= (totals == 7) * halves[hands]
    lost = cards - stashed - hands
    panel = histogram("cards discarded", lost)
    panel.x = {"range": [-0.6, 12.6]}
    return figure(f"In 5,000 rounds of three rolls, {lost.mean():.2f} cards were discarded on average", panel)


def content(setting: LessonSetting) -> Content:
    pips = sum(WAYS[chip] for chip in setting.chips)
    cards = setting.pick(9 + 2 * (pips % 3), (9, 11, 13))  # odd, so that rounding matters
    stash = setting.pick(3 + 2 * (pips % 2), range(3, 8))
    risk = 1 - (1 - CHANCE_OF_SEVEN) ** ROLLS_PER_TURN
    in_hand, in_stash = 2 / cards, 2 / stash  # the chance of ore from each pile
    piles = f"Of the {cards} cards in your hand, 2 are ore. Of the {stash} cards in your stash, 2 are ore."
    two_or_more = float(bdtrc(1, ROLLS_PER_TURN, CHANCE_OF_SEVEN))
    pairs = setting.pick(10, (8, 10, 12, 15, 20, 25))  # of dice, one of which is loaded
    loaded = _LOADED_SEVEN**2 / (_LOADED_SEVEN**2 + (pairs - 1) * CHANCE_OF_SEVEN**2)
    exercises = {
        "risk": Exercise(
            "With four players, there are four rolls before you can spend cards again. What is the chance of at least "
            "one 7 among them?",
            risk,
            ["Find the chance of no 7 at all.", "That is 5/6, four times over."],
            {
                "adding overlapping chances": ROLLS_PER_TURN * CHANCE_OF_SEVEN,
                "only my own roll": CHANCE_OF_SEVEN,
                "the wrong side": 1 - risk,
            },
        ),
        "cost": Exercise(
            f"You end your turn with {cards} cards, and get no more. How many do you discard in those four rolls, on "
            "average?",
            risk * (cards // 2),
            ["What do you lose if a 7 comes? Can a second one take more?", "Weigh that loss by its chance."],
            {
                "rounding the wrong way": risk * (cards + 1) / 2,
                "half a card": risk * cards / 2,
                "only my own roll": CHANCE_OF_SEVEN * (cards // 2),
                "the wrong side": (1 - risk) * (cards // 2),
            },
        ),
        "paid": Exercise(
            f"A roll was not a 7. What is the chance that it paid a corner with the chips {in_words(setting.chips)}?",
            pips / 30,
            ["Strike the sevens from the 36 outcomes.", "The ways that pay are as before; there are fewer in all."],
            {"a forgotten 7": pips / 36, "the wrong side": 1 - pips / 30},
        ),
        "blind": Exercise(
            f"{piles} A thief tosses a coin to choose the hand or the stash, and takes a card from it at random. "
            "What is the chance that it is ore?",
            (in_hand + in_stash) / 2,
            ["Find the chance of ore given each pile.", "Weigh each by the chance of that pile."],
            {"pooling the piles": 4 / (cards + stash), "the wrong side": 1 - (in_hand + in_stash) / 2},
        ),
        "which": Exercise(
            f"The thief who tossed a coin for your hand of {cards} or your stash of {stash}, each with 2 ore, got ore. "
            "What is the chance that it came from the stash?",
            in_stash / (in_hand + in_stash),
            ["Of all the ways to get ore, which share goes through the stash?", "Divide P(stash and ore) by P(ore)."],
            {
                "ignoring the evidence": 0.5,
                "swapping the condition": in_stash,
                "the wrong side": in_hand / (in_hand + in_stash),
                "the joint chance for the conditional": in_stash / 2,
            },
        ),
        "insured": Exercise(
            "Write a function insured(cards, stashed) that gives the mean number that you discard in those four "
            "rolls. Here cards is all that you own, up to 13, and stashed is how many of those lie in the stash.",
            lambda cards, stashed: risk * building.discards(cards - stashed, _HAND_LIMIT),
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
            two_or_more / risk,
            [
                "Two or more is at least one, but not exactly one.",
                "Divide the chance of two or more by that of one or more.",
            ],
            {"ignoring the evidence": two_or_more, "the wrong side": 1 - two_or_more / risk},
        ),
    }
    question = (
        f"A club has {pairs} pairs of dice. One pair is loaded: it rolls a 7 one time in three, twice as often as "
        "the others. You take a pair at random, and your first two rolls are both 7. In what percentage of such "
        "cases is it the loaded pair?"
    )
    knobs = {"cards": [9, 10, 13, 16], "of them stashed": [0, 1, 2, 6]}
    given = {"cards": cards, "stash": stash, "chips": setting.chips, "pairs": pairs}
    prediction = Prediction(question, PERCENT, lambda: 100 * loaded)
    return Content(setting.racer, given, prediction, knobs, _experiment, exercises)
