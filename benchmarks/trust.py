"""How far the solo forecast holds at a full table: `python benchmarks/trust.py`.

It also draws docs/images/trust.svg. With `fit`, it fits the spread of the expert's quick chances instead.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import heading, row

import catan_lab as cl
from catan_lab.forecast.solver.flow import passing_times
from catan_lab.forecast.solver.policy import Policy
from catan_lab.plotting import charts, style, svg
from catan_lab.strategy.bots import expert
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.candidates import CandidatePlan
from catan_lab.strategy.values import ValueTable, own_position, state_of

GAMES, FIRST_SEED = 500, 200_000
RACES = ("rally", "regatta")


def view_of(game, name):
    return View(game.record.table, game.record.table.named[name], None)


def one_race(variant, seed):
    """A sprinter, who builds nothing, among three planners."""
    seat = seed % 4
    bots = ["sprinter" if at == seat else "planner" for at in range(4)]
    game = cl.play(variant, bots=bots, seed=seed, rules=cl.Rules(race_on=True))
    opened, name = game.at(20), game.players[seat]
    sprinter = cl.bot("sprinter")
    view = view_of(opened, name)
    sprinter.look(view, True)
    # Solved coarsely, which is three times as quick, and off by far less than what is measured here.
    sheet = ValueTable(own_position(view), CandidatePlan(sprinter.course.tiles, frozenset()))
    mean = 1 + sheet.value(state_of(sheet.position))
    times = passing_times(Policy(sheet.solver), sheet.question.first_key(), sheet.position.racer.seat)[-1]
    forecast = cl.Distribution(name, times.copy, 0)
    racer = game.record.table.named[name]
    turns = racer.path[-1][0] if racer.finished else np.inf
    return mean, *forecast.interval(0.8), turns


def moments(variant, seed):
    """The end of the opening and two later moments of a game between planners, each from one seat."""
    game = cl.play(variant, seed=seed)
    for share in (0, 0.4, 0.8) if game.winner else ():
        yield view_of(game.at(20 + int(share * (len(game.moves) - 21))), game.players[seed % 4]), game.winner


def fit(variant):
    cases = []
    for view, winner in (moment for seed in range(400) for moment in moments(variant, seed)):
        means = expert.everyones_turns_to_go(view)
        cases.append((list(means.values()), list(means).index(winner)))

    def score(spread):
        return np.mean([np.log(1e-4 + expert.race_to_finish(means, spread)[won]) for means, won in cases])

    print(variant, max(product((0.5, 0.8, 1.2, 1.6, 2, 2.5), (0, 0.02, 0.05, 0.1)), key=score))


def main():
    heading()
    times = charts.Panel("solo forecast, own turns", "real mean, by fifths")
    times.traces.append(style.lines([[(0, 0), (45, 45)]], style.FAINT, 1, "dot"))
    seeds = range(FIRST_SEED, FIRST_SEED + GAMES)
    with ProcessPoolExecutor(2) as pool:
        for at, variant in enumerate(RACES):
            races = pd.DataFrame(pool.map(partial(one_race, variant), seeds), columns=["mean", "low", "high", "real"])
            done = races[np.isfinite(races.real)]
            gap = done.real - done["mean"]
            bias = f"{gap.mean():+.2f} ± {1.96 * gap.sem():.2f} turns on {done['mean'].mean():.1f}"
            bias += f"; median {gap.median():+.2f}"
            row(f"{variant}: real less forecast, {len(done)} finishers of {GAMES}", bias)
            inside, late = races.real.between(races.low, races.high).mean(), (races.real > races.high).mean()
            row(f"{variant}: within the 80% interval", f"{inside:.0%}; {late:.0%} later")
            fifths = done.groupby(pd.qcut(done["mean"], 5))[["mean", "real"]].mean()
            colour, dash = charts.series(at)
            line = [tuple(point) for point in fifths.to_numpy()]
            times.traces += [
                style.lines([line], colour, 2, dash, name=variant),
                style.dots(line, 7, colour, style.PAPER),
            ]
    picture = svg.render(charts.chart("At a full table; the dotted line is perfect", [times]))
    (Path(__file__).parents[1] / "docs" / "images" / "trust.svg").write_text(picture + "\n", encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:] == ["fit"]:
        list(map(fit, RACES))
    else:
        main()
