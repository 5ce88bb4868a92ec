"""Lesson 7: shortest paths under chance."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from catan_lab.board.places import LAND
from catan_lab.board.racer import Racer
from catan_lab.board.resources import chance
from catan_lab.forecast.estimate import steady_time
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.lessons.answers import Exercise
from catan_lab.lessons.content import ATTEMPTS_PER_RACER, ROLLS_PER_TURN, Content, LessonSetting, Prediction
from catan_lab.lessons.topics import chance_of_at_most, curves, figure, with_article
from catan_lab.plotting.style import Spec
from catan_lab.races.rally.forecast import route_time
from catan_lab.races.rally.routes import Route, cheapest_routes
from catan_lab.races.rally.track import rally_graph, track_of

# The lesson needs a start from which the cheapest route is not the quickest.
_USUAL_START = "B2"
_OTHER_STARTS = ("B1", "B3", "B4", "A1", "A2", "A3", "C1", "C2", "C4", "C5")
_ROUTES_COMPARED = 10  # from each start, by cards and again by scarcity; more would find more rivals, but take longer
_CLEAR_GAIN = 0.5  # turns that the quicker route must save, which is well above the solver's error
_TOLERANCE = 0.1  # turns; a finer solve would keep the lesson's first cell waiting

_DESERT_CARDS, _DETOUR_CARDS = 4, 7  # cards for the way through the desert, and for the way round
_EXPERIMENT_CARDS = (3, 5)  # the same in the experiment, whose legend must not give the exercises away
_EXPERIMENT_CHANCE = 1 / 8  # of a card on a roll; with this, the exit's chip decides which way is quicker


class _RoutePair(NamedTuple):
    cheapest: list[Route]  # all at the lowest price
    rival: Route  # of those that cost more, the one that looks quickest
    rough_gain: float  # the turns that it seems to save


def _rough_turns(racer: Racer, routes: list[Route]) -> dict[Route, float]:
    bills = np.array([route.bill.counts for route in routes])
    income = [ROLLS_PER_TURN * cards for cards in racer.income.values()]
    earning = steady_time(bills, income, tuple(racer.rates.values()))
    track = track_of(racer.board, racer.rules)
    waits = [sum(1 / step.chance - 1 for step in track.steps_along(racer.roads, route.tiles)) for route in routes]
    return dict(zip(routes, (earning + waits).tolist(), strict=True))


@lru_cache(maxsize=len(_OTHER_STARTS))  # the next attempt looks at the same starts
def _routes_from(racer: Racer, start: str) -> _RoutePair:
    by_cards = cheapest_routes(racer, start, _ROUTES_COMPARED)
    by_scarcity = cheapest_routes(racer, start, _ROUTES_COMPARED, weight="scarcity")
    turns = _rough_turns(racer, by_cards + by_scarcity)
    least = by_cards[0].cards
    cheapest = [route for route in by_cards if route.cards == least]
    rival = min((route for route in turns if route.cards > least), key=turns.__getitem__)
    return _RoutePair(cheapest, rival, min(turns[route] for route in cheapest) - turns[rival])


def _example(racer: Racer, attempt: int) -> tuple[Route, bool]:
    """A cheapest route, and whether one that costs more is clearly quicker than any at that price.

    Attempt 0 is from the usual start, attempt 1 from the most promising of the others, and so on.
    """
    starts = _OTHER_STARTS if attempt else [_USUAL_START]
    pairs = sorted((_routes_from(racer, start) for start in starts), key=lambda pair: -pair.rough_gain)
    cheapest, rival, rough_gain = pairs[max(0, attempt - 1)]
    to_beat = _turns(rival, _TOLERANCE) + _CLEAR_GAIN
    # The example's fine time is needed anyway. Far from the line, the coarse one would say the same.
    is_settled = rough_gain > _CLEAR_GAIN and _turns(cheapest[0], TOLERANCE) > to_beat + 2 * _TOLERANCE
    in_doubt = cheapest[1:] if is_settled else cheapest
    return cheapest[0], all(_turns(route, _TOLERANCE) > to_beat for route in in_doubt)


@lru_cache(maxsize=16)
def _turns(route: Route, tolerance: float) -> float:
    return route_time(route.racer, route.tiles, tolerance=tolerance).mean()


def _mean_rolls_for_both(cards: int, p: float, r: float) -> float:
    """The mean rolls until each of two numbers has come so many times."""
    means = np.zeros((cards + 1, cards + 1))
    for a, b in list(np.ndindex(means.shape))[1:]:
        x = p if a > 0 else 0.0
        y = r if b > 0 else 0.0
        means[a, b] = (1 + x * means[a - 1, b] + y * means[a, b - 1]) / (x + y)
    return float(means[cards, cards])


def content(setting: LessonSetting) -> Content:
    racer = setting.racer
    board = setting.board
    p, r = setting.chip_chance, chance(setting.second_chip)
    cheap, is_beaten = _example(racer, setting.attempt % ATTEMPTS_PER_RACER)
    start = cheap.tiles[0]
    graph = rally_graph(racer)
    pace = ROLLS_PER_TURN * p  # cards a turn
    odd_tile = next(tile for tile in LAND if board.chips.get(tile, 0) % 2)
    roadless_graph = rally_graph(racer.replace(roads=()))
    # One trial enters a tile beside a road of the racer's, so that a forgotten road shows.
    over_land = [step for step in graph.edges if step[0] in LAND]
    halved = next(step for step in over_land if graph.edges[step]["weight"] != roadless_graph.edges[step]["weight"])
    routes = [["A1", "B1", "C1", "D1", "E1"], ["A3", "B4", "C5", "D4", "E3"], list(halved)]

    def experiment(rng: np.random.Generator, chip: int) -> Spec:
        def turns_to_earn(cards: int) -> NDArray[np.int64]:
            rolls = cards + rng.negative_binomial(cards, _EXPERIMENT_CHANCE, 4000)
            return (rolls + ROLLS_PER_TURN - 1) // ROLLS_PER_TURN

        few, many = _EXPERIMENT_CARDS
        failed_tries = rng.geometric(chance_of_at_most(chip), 4000) - 1
        times = {
            f"{few} cards, then the desert": turns_to_earn(few) + failed_tries,
            f"{many} cards": turns_to_earn(many),
        }
        turns = np.arange(1, 40)
        shares = {
            f"{name}: mean {drawn.mean():.1f}": np.bincount(drawn, minlength=50)[turns] / len(drawn)
            for name, drawn in times.items()
        }
        return figure("4,000 cars on each way, which earn half a card a turn", curves("turns", "share", turns, shares))

    exercises = {
        "step": Exercise(
            f"The tile {odd_tile} has the chip {board.chips[odd_tile]}. "
            "How many cards would the step onto it cost, if you had a road on one of its sides?",
            (board.chips[odd_tile] + 1) // 2,
            ["A road halves the price.", "Half a card cannot be paid, and the bank gives no discount."],
            {
                "rounding the wrong way": board.chips[odd_tile] // 2,
                "a forgotten road": board.chips[odd_tile],
                "half a card": board.chips[odd_tile] / 2,
            },
        ),
        "price": Exercise(
            "Write a function price(tiles) that gives the cards that your car pays along a list of tiles. It starts on "
            "the first. In code, take the prices from given.graph.",
            lambda tiles: nx.path_weight(graph, tiles, "weight"),
            [
                "Add up the weight of the edge from each tile to the next.",
                'Step number i costs given.graph[tiles[i]][tiles[i + 1]]["weight"].',
            ],
            {"a forgotten road": lambda tiles: nx.path_weight(roadless_graph, tiles, "weight")},
            [(tiles,) for tiles in routes],
        ),
        "cheapest": Exercise(
            f"Your car stands on {start}. What is the least number of cards that takes it to any of E1, E2 and E3?",
            cheap.cards,
            [
                "Find the cost to each of the three ends, and take the least.",
                f'nx.dijkstra_path_length(given.graph, "{start}", "E1") finds the first.',
            ],
            {},
        ),
        "through": Exercise(
            f"Suppose that you earn only {pace:.3f} cards a turn, evenly. A way costs {_DESERT_CARDS} cards, and leads "
            "through the desert. You first try its exit on the turn when you have the cards, and each try succeeds "
            "with the chance 1/12. How many turns does this way take on average?",
            _DESERT_CARDS / pace + 11.0,
            [
                "First the turns for the cards.",
                "Each failed try adds a turn. How many failures come before the success?",
            ],
            {"a forgotten desert": _DESERT_CARDS / pace, "counting the success": _DESERT_CARDS / pace + 12},
        ),
        "even": Exercise(
            f"Again you earn {pace:.3f} cards a turn. The way through the desert costs {_DESERT_CARDS} cards, and a "
            f"way round it costs {_DETOUR_CARDS}. At what chance of a successful try do these two break even?",
            1 / (1 + (_DETOUR_CARDS - _DESERT_CARDS) / pace),
            ["With the chance q, failures average 1/q - 1.", "Set that equal to the turns for the further cards."],
            {"counting the success": pace / (_DETOUR_CARDS - _DESERT_CARDS)},
        ),
        "stretch": Exercise(
            f"A route needs 3 cards that come on {with_article(setting.chip)} and 3 that come on "
            f"{with_article(setting.second_chip)}. How many rolls until you have all six, on average?",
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
        f"Your car starts on {start} with no cards, and takes the route to E1, E2 or E3 that costs the fewest. You "
        f"earn {setting.income:.2f} cards a turn. How many turns does it take on average?"
    )
    numbers = [setting.chip, setting.second_chip]
    given = {"graph": graph, "start": start, "chip": board.chips[odd_tile], "pace": pace, "numbers": numbers}
    prediction = Prediction(question, "turns", lambda: _turns(cheap, TOLERANCE))
    knobs = {"the exit's chip": [3, 4, 6, 9]}
    working = {"cheap": cheap, "prices": [graph.edges[step]["weight"] for step in pairwise(cheap.tiles)]}
    return Content(racer, given, prediction, knobs, experiment, exercises, working, makes_its_point=is_beaten)
