"""Lesson 7: shortest paths under chance."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from catan_lab.figures.style import Spec
from catan_lab.island.dice import chance
from catan_lab.island.places import LAND
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.unit import (
    ROLLS_PER_TURN,
    LessonSetting,
    Prediction,
    Unit,
    chance_of_at_most,
    curves,
    figure,
    turns_for,
)
from catan_lab.races.rally.cheapest import cheapest_route, cheapest_routes
from catan_lab.races.rally.forecast import rally_time
from catan_lab.races.rally.graph import rally_graph

_DESERT_CARDS, _DETOUR_CARDS = 4, 7  # cards for the way through the desert, and for the way round


def _mean_rolls_for_both(cards: int, p: float, r: float) -> float:
    """The mean rolls until each of two numbers has come so many times."""
    means = np.zeros((cards + 1, cards + 1))
    for a, b in list(np.ndindex(means.shape))[1:]:
        x = p if a > 0 else 0.0
        y = r if b > 0 else 0.0
        means[a, b] = (1 + x * means[a - 1, b] + y * means[a, b - 1]) / (x + y)
    return float(means[cards, cards])


def unit(setting: LessonSetting) -> Unit:
    racer = setting.racer
    board = setting.board
    p, r = setting.chip_chance, chance(setting.chips[1])
    start = "B2"
    graph = rally_graph(racer)
    cheap = cheapest_route(racer, start)
    pace = ROLLS_PER_TURN * p  # cards a turn
    odd_tile = next(tile for tile in LAND if board.chips.get(tile, 0) % 2)
    roadless_graph = rally_graph(racer.replace(roads=()))
    routes = [(list(route.tiles),) for route in cheapest_routes(racer, "S2", 3)] + [
        (["S1", "A1", "B1", "C1", "D1", "E1"],)
    ]

    def experiment(rng: np.random.Generator, chip: int) -> Spec:
        def turns_to_earn(cards: int) -> NDArray[np.int64]:
            return turns_for(cards + rng.negative_binomial(cards, p, 4000))

        times = {
            f"{_DESERT_CARDS} cards, then the desert": turns_to_earn(_DESERT_CARDS)
            + rng.geometric(chance_of_at_most(chip), 4000)
            - 1,
            f"{_DETOUR_CARDS} cards": turns_to_earn(_DETOUR_CARDS),
        }
        turns = np.arange(1, 50)
        shares = {
            f"{name}: mean {drawn.mean():.1f}": np.bincount(drawn, minlength=50)[turns] / len(drawn)
            for name, drawn in times.items()
        }
        return figure(
            f"4,000 cars on each way, with a card on every {setting.chip}", curves("turns", "share", turns, shares)
        )

    exercises = {
        "step": Exercise(
            f"{odd_tile} has the chip {board.chips[odd_tile]}. "
            "How many cards does the step cost, if you have a road on that tile?",
            (board.chips[odd_tile] + 1) // 2,
            ["A road halves the price.", "Half a card cannot be paid, and the bank gives no discount."],
            {"rounding the wrong way": board.chips[odd_tile] // 2, "a forgotten road": board.chips[odd_tile]},
        ),
        "price": Exercise(
            "Write a function price(tiles): the cards that your racer pays along a list of tiles. Use "
            "lesson.given.graph.",
            lambda tiles: nx.path_weight(graph, tiles, "weight"),
            ['graph[a][b]["weight"] is the price of one step.', "zip(tiles, tiles[1:]) gives the steps."],
            {"a forgotten road": lambda tiles: nx.path_weight(roadless_graph, tiles, "weight")},
            routes,
        ),
        "cheapest": Exercise(
            f"What is the least number of cards from {start} to any of E1, E2 and E3? Use networkx.",
            cheap.cards,
            ["nx.dijkstra_path_length(graph, start, end) finds one end's.", "Take the least of the three."],
            {},
        ),
        "through": Exercise(
            f"You earn {pace:.3f} cards a turn, evenly. A way costs {_DESERT_CARDS} cards, and then you try the "
            "desert's exit once a turn, from that turn on, with a chance of 1/12. How many turns on average?",
            _DESERT_CARDS / pace + 11.0,
            [
                "First the turns for the cards.",
                "Each failed try adds a turn. How many failures come before the success?",
            ],
            {"a forgotten desert": _DESERT_CARDS / pace},
        ),
        "even": Exercise(
            f"The way round costs {_DETOUR_CARDS} cards and has no desert. "
            "At what chance of a successful try are the two equally quick on average?",
            1 / (1 + (_DETOUR_CARDS - _DESERT_CARDS) / pace),
            ["With the chance q, failures average 1/q - 1.", "Set that equal to the turns for the further cards."],
            {},
        ),
        "stretch": Exercise(
            f"A route needs 3 cards that come on a {setting.chip} and 3 that come on a {setting.chips[1]}. "
            "How many rolls until you have all six, on average? Simulating is fine.",
            _mean_rolls_for_both(3, p, r),
            [
                "In each run, find when the third of each kind arrives.",
                "Take the later of the two, and only then the mean.",
            ],
            {"the mean of a maximum": 3 / min(p, r), "one after the other": 3 / p + 3 / r},
            within=0.02,
        ),
    }
    question = (
        f"The cheapest route is {cheap}. Your racer earns {setting.income:.2f} cards a turn. "
        "How many turns does it take on average?"
    )
    given = {"graph": graph, "start": start, "chip": board.chips[odd_tile], "pace": pace, "numbers": setting.chips[:2]}
    guess = Prediction(question, "turns", lambda: rally_time(racer, cheap).mean())
    return Unit(given, guess, {"the exit's chip": [3, 4, 6, 9]}, experiment, exercises)
