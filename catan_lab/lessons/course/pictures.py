"""The pictures of the lessons' worked examples. They are the same on every board."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import stats

from catan_lab.board.board import Board
from catan_lab.board.racer import Racer
from catan_lab.forecast.times import time_to_afford
from catan_lab.lessons.course.diagrams import Branch, arrows, dice_table, tree
from catan_lab.lessons.unit import curves
from catan_lab.plotting import charts, svg
from catan_lab.plotting.style import INK, SERIES, Spec, bars, faded, lines, shapes

_CHART_SIZE = (520, 160)


def _sevens() -> Spec:
    return dice_table("The 36 outcomes, with the sevens shaded", lambda red, blue: red + blue == 7)


def _doubles_given_ten() -> Spec:
    title = "Given a total of 10 or more, with the doubles shaded"
    return dice_table(title, lambda red, blue: red == blue, lambda red, blue: red + blue < 10)


def _two_payouts() -> Spec:
    panels = []
    for name, chances in {"X": [1 / 2, 1 / 4, 0, 1 / 4], "Y": [1 / 8, 3 / 4, 1 / 8, 0]}.items():
        traces = [bars(range(4), chances, SERIES[5], 0.6), lines([[(1, 0), (1, 0.85)]], INK, 1.5, "dash")]
        panels.append(
            charts.Panel(f"cards paid by {name}", "chance", traces, charts.named_ticks(range(4)), charts.PERCENT)
        )
    return charts.chart("Two payouts that balance at the same point, the dashed line", panels, _CHART_SIZE)


def _tries() -> Spec:
    third = [Branch("1/5", "out", "16/125"), Branch("4/5", "still lost", "64/125")]
    second = [Branch("1/5", "out", "4/25"), Branch("4/5", "still lost", third)]
    first = [Branch("1/5", "out", "1/5"), Branch("4/5", "still lost", second)]
    return tree("Three tries, each with the chance 1/5", "lost", first, shaded="out")


def _geometric() -> Spec:
    tries = np.arange(1, 21)
    traces = [bars(tries, stats.geom.pmf(tries, 1 / 5), SERIES[5]), lines([[(5, 0), (5, 0.21)]], INK, 1.5, "dash")]
    panel = charts.Panel("the try that succeeds", "chance", traces, y=charts.PERCENT)
    return charts.chart("A geometric wait with q = 1/5; the dashed line is the mean", [panel], _CHART_SIZE)


def _thief() -> Spec:
    hand = [Branch("2/10", "ore", "0.15"), Branch("8/10", "other", "0.60")]
    stash = [Branch("4/5", "ore", "0.20"), Branch("1/5", "other", "0.05")]
    branches = [Branch("3/4", "hand", hand), Branch("1/4", "stash", stash)]
    return tree("First the pile, and then the card", "thief", branches, shaded="ore")


def _toll_states() -> Spec:
    places = {"0 cards": (0, 0), "1 card": (150, 0), "2 cards": (300, 0), "paid": (450, 0)}
    names = list(places)
    steps = {(name, name): "3/4" for name in names[:3]} | {(names[at], names[at + 1]): "1/4" for at in range(3)}
    return arrows("A toll of 3, and a card with the chance 1/4 on each roll", places, steps, end="paid")


def _two_kinds() -> Spec:
    places = {"nothing": (0, 0), "wood": (190, 45), "ore": (190, -45), "both": (380, 0)}
    steps = {
        ("nothing", "nothing"): "1/4",
        ("nothing", "wood"): "1/2",
        ("nothing", "ore"): "1/4",
        ("wood", "wood"): "3/4",
        ("wood", "both"): "1/4",
        ("ore", "ore"): "1/2",
        ("ore", "both"): "1/2",
    }
    return arrows("Waiting for wood (1/2 a roll) and ore (1/4 a roll)", places, steps, end="both")


def _setback() -> Spec:
    places = {"0 cards": (0, 0), "1 card": (200, 0), "paid": (400, 0)}
    steps = {
        ("0 cards", "0 cards"): "0.75",
        ("0 cards", "1 card"): "0.25",
        ("1 card", "0 cards"): "0.1",
        ("1 card", "1 card"): "0.65",
        ("1 card", "paid"): "0.25",
    }
    return arrows("A toll of 2, where a roll can also take all", places, steps, end="paid")


def _means() -> Spec:
    turns = np.linspace(8, 32, 241)
    bells = {f"mean of {laps} laps": stats.norm.pdf(turns, 20, 6 / np.sqrt(laps)) for laps in (4, 9, 36)}
    panel = curves("the mean of a study, in turns", "how often", turns, bells)
    panel.x, panel.y = {"range": [8, 32]}, {"tickvals": [], "ticktext": []}
    return charts.chart("Where a study's mean falls, if the truth is 20 and σ is 6", [panel], _CHART_SIZE)


def _misfit_tail() -> Spec:
    misfits = np.linspace(0, 20, 201)
    curve = list(zip(misfits, stats.chi2.pdf(misfits, 5), strict=True))
    tail = [(9.4, 0.0), *(point for point in curve if point[0] >= 9.4), (20.0, 0.0)]
    traces = [shapes([tail], faded(SERIES[1], 0.45), SERIES[1], 1), lines([curve], SERIES[0], 2.2)]
    panel = charts.Panel("misfit", "how often", traces, y={"tickvals": [], "ticktext": []})
    return charts.chart("The misfits of one fair die; those of 9.4 or more are shaded", [panel], _CHART_SIZE)


def _small_graph() -> Spec:
    places = {"S": (0, 0), "A": (170, 55), "B": (170, -55), "F": (340, 0)}
    steps = {("S", "A"): "2", ("S", "B"): "5", ("A", "B"): "1", ("A", "F"): "7", ("B", "F"): "3"}
    return arrows("A graph with four places and five weighted edges", places, steps, end="F")


def _break_even() -> Spec:
    left = np.array([0, 36])
    panel = curves("cards left to pay", "turns", left, {"sail on": left / 2, "build first": 3 + left / 3})
    panel.traces.append(lines([[(18, 0), (18, 9)]], INK, 1.5, "dot"))
    panel.x = {"tickvals": [0, 6, 12, 18, 24, 30, 36], "ticktext": ["0", "6", "12", "18", "24", "30", "36"]}
    return charts.chart("The two plans break even where their lines cross", [panel], (400, 240))


def _duel() -> Spec:
    rival = [Branch("1/2", "finishes", "you lose"), Branch("1/2", "fails", "all starts afresh")]
    branches = [Branch("1/4", "you finish", "you win"), Branch("3/4", "you fail", rival)]
    return tree("One round: your try, and then the rival's", "start", branches, shaded="you finish")


def _kits_chain() -> str:
    miner = Racer(Board.beginners(), settlements=["A1-S1-S18"])  # it earns only ore, on a 10
    return str(time_to_afford(miner.replace(seat=4), {"ore": 3}).chain()._repr_svg_())


PICTURES: dict[str, Callable[[], Spec | str]] = {
    "sevens": _sevens,
    "two_payouts": _two_payouts,
    "tries": _tries,
    "geometric": _geometric,
    "doubles_given_ten": _doubles_given_ten,
    "thief": _thief,
    "toll_states": _toll_states,
    "two_kinds": _two_kinds,
    "setback": _setback,
    "kits_chain": _kits_chain,
    "means": _means,
    "misfit_tail": _misfit_tail,
    "small_graph": _small_graph,
    "break_even": _break_even,
    "duel": _duel,
}


@cache
def picture(name: str) -> str:
    """As SVG."""
    drawn = PICTURES[name]()
    return drawn if isinstance(drawn, str) else svg.render(drawn)
