"""Lesson 8: decisions."""

import numpy as np

from catan_lab.board import building
from catan_lab.board.resources import chance
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.content import ROLLS_PER_TURN, Content, LessonSetting, Prediction
from catan_lab.lessons.topics import chance_of_at_most, curves, figure, roll
from catan_lab.plotting.style import Spec
from catan_lab.races.regatta.forecast import regatta_time

_CITY_PRICE = sum(building.COSTS["city"].values())
_LEAST_CITY_INCOME = 0.2  # with less, a city comes too late to save anything
_SURE_TURNS = 4
_RIVAL_CHANCE = 0.25  # of finishing on each turn


def content(setting: LessonSetting) -> Content:
    income = round(setting.income, 2)
    more = round(ROLLS_PER_TURN * sum(map(chance, setting.chips)), 2)  # the cards a turn that a city adds
    q = chance_of_at_most(setting.board.chips[setting.exit])
    if setting.is_varied or q >= 1 / _SURE_TURNS:  # the gamble must be slower on average than the sure way
        q = setting.draw(range(3, 9)) / 36
    left = 40  # cards still to pay
    build = f"city {setting.corner}"

    def experiment(rng: np.random.Generator, cards: int) -> Spec:
        """Every card counts alike here, and there are no sevens."""
        totals = roll(rng, 1500, 60 * ROLLS_PER_TURN)
        pays = np.zeros(13, int)
        for total, paid in setting.racer.production.items():
            pays[total] = sum(paid.values())
        earned = pays[totals].cumsum(axis=1)
        # The city pays from the roll after the one that made it affordable.
        built = np.roll(earned >= _CITY_PRICE, 1, axis=1) & (np.arange(totals.shape[1]) > 0)
        richer = earned + (np.isin(totals, setting.chips) & built).cumsum(axis=1) - _CITY_PRICE
        turns = np.arange(1, 41)
        chances = {}
        for name, held in (("sail on", earned), ("build first", richer)):
            times = (held < cards).sum(axis=1) // ROLLS_PER_TURN + 1
            chances[f"{name}: mean {times.mean():.1f}"] = (times[:, None] <= turns).mean(axis=0)
        return figure(f"1,500 races with {cards} cards still to pay", curves("turns", "share finished", turns, chances))

    def saved() -> float:
        plain, built = (
            regatta_time(setting.racer, setting.board.buoys[0], builds=builds, tolerance=0.05)
            for builds in ((), [build])
        )
        return plain.mean() - built.mean()

    exercises = {
        "build": Exercise(
            f"You earn {income} cards a turn, evenly, and have {left} to pay. "
            f"A city costs {_CITY_PRICE} and adds {more} a turn. "
            "You have no cards yet. How many turns does the race take if you build the city first?",
            _CITY_PRICE / income + left / (income + more),
            ["First save for the city, at the old income.", "Then pay the tolls, at the new one."],
            {"a forgotten price": left / (income + more)},
        ),
        "last": Exercise(
            f"Again you earn {income} a turn, and a city costs {_CITY_PRICE} and adds {more}. With how many cards left "
            "to pay do building and sailing on break even?",
            _CITY_PRICE * (income + more) / more,
            ["Write both times, with R for the cards left.", "Set them equal, and solve for R."],
            {},
        ),
        "sunk": Exercise(
            "You have put 6 cards into roads. A settlement there would cost 4 more, and bring 1 card a turn for "
            "the last 5 turns. By how many cards are you better off if you build it?",
            1,
            [
                "Which cards can you still decide about?",
                "Compare what comes in from now on with what goes out from now on.",
            ],
            {"sunk cost": -5},
        ),
        "gamble": Exercise(
            f"A sure way takes {_SURE_TURNS} turns. A short cut lets you finish with a chance of {q:.4f} on each "
            "turn. To win, you must finish within 3 turns. What is your best chance?",
            1 - (1 - q) ** 3,
            ["What chance does the sure way give?", "For the short cut, start from three failures."],
            {"playing for the mean": 0.0, "adding overlapping chances": 3 * q, "the wrong side": (1 - q) ** 3},
        ),
        "first": Exercise(
            "Write a function first(q, r): your chance of winning if you finish with chance q on each turn, your "
            "rival with chance r, and you go first.",
            lambda q, r: q / (1 - (1 - q) * (1 - r)),
            ["Either you finish now, or you both fail and all starts afresh.", "Solve w = q + (1 - q) (1 - r) w."],
            {"ignoring who goes first": lambda q, r: q / (q + r)},
            [(q, _RIVAL_CHANCE), (0.5, 0.5), (0.1, 0.9)],
        ),
        "stretch": Exercise(
            f"You go first, and a rival finishes with a chance of {_RIVAL_CHANCE} on each turn. You can take a sure "
            f"way of {_SURE_TURNS} turns, or a short cut that succeeds with a chance of {q:.4f} on each turn. What is "
            "your chance of winning with the better of the two?",
            max((1 - _RIVAL_CHANCE) ** (_SURE_TURNS - 1), q / (1 - (1 - q) * (1 - _RIVAL_CHANCE))),
            [
                f"On the sure way, the rival has {_SURE_TURNS - 1} turns before you finish.",
                "For the short cut, use your function.",
            ],
            {"ignoring who goes first": (1 - _RIVAL_CHANCE) ** _SURE_TURNS},
        ),
    }
    question = (
        f"A Regatta of two laps costs 44 cards, and you earn {income} a turn. You may make the settlement on "
        f"{setting.corner} a city, at the best moment. How many turns does that save on average?"
    )
    prediction = Prediction(question, "turns", saved)
    given = {"income": income, "more": more, "left": left, "escape": q, "build": build}
    # The ore and grain from a roll, each weighed by how much of it a city needs.
    city_income = sum(cards * setting.racer.income[resource] for resource, cards in building.COSTS["city"].items())
    knobs = {"cards left": [44, 22, 12, 5]}
    is_worth_building = city_income > _LEAST_CITY_INCOME
    return Content(setting.racer, given, prediction, knobs, experiment, exercises, makes_its_point=is_worth_building)
