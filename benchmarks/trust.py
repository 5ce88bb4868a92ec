"""How far a forecast holds at a full table, alone and `at_a_table`: `python benchmarks/trust.py`.

It takes about 30 minutes of CPU, and also draws docs/images/trust.svg. With `fit`, it fits each `TableEffect` instead,
to other games. With `expert`, it fits the spread of the expert's quick chances.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import heading, row
from scipy.optimize import minimize
from support.solo import solo_turns

import catan_lab as cl
from catan_lab.engine.moves import stream
from catan_lab.forecast.distribution import Distribution, FittedTime, without_solver
from catan_lab.forecast.times import RaceForecast
from catan_lab.game.game import continued
from catan_lab.plotting import charts, style, svg
from catan_lab.races.rally.forecast import CAR_AT_A_TABLE
from catan_lab.strategy.bots import expert
from catan_lab.strategy.bots.play import BotLoop, run
from catan_lab.strategy.bots.view import View

FITTING_SEEDS, FRESH_SEEDS, CHOOSING_SEEDS = range(100_000, 100_400), range(200_000, 201_000), range(300_000, 300_100)
RACES = ("rally", "regatta")
EFFECTS = {"rally": CAR_AT_A_TABLE, "regatta": RaceForecast._table_effect}
LEVELS = (0.5, 0.8, 0.95)
MOST_IN_HALF = 0.53  # of the fitted races in the 50% interval, which takes in both of its ends and so covers more


class Position(NamedTuple):
    """A solo forecast, and the own turns that a sprinter then took in some races: at the table, and alone."""

    players: int
    moment: str
    seat: int
    solo: Distribution
    real: list[float]
    alone: list[int]

    def at_a_table(self, effect):
        return FittedTime(self.solo, effect, self.players, self.seat)


def view_of(game, name):
    return View(game.record.table, game.record.table.named[name], None)


def forecast_for(game, name, choosing):
    """A loose tolerance is several times as quick, and off by far less than what is measured here."""
    racer, player = game.racer(name), game.player(name)
    if game.variant == "regatta":
        return cl.regatta_time(racer, player.start, tolls_paid=player.tolls, tolerance=1)
    return cl.rally_time(racer, player.at if choosing else cl.fastest_route(racer, player.at, tolerance=1), tolerance=1)


def turns_at_the_table(game, name, bots, seed):
    race = continued(game, seed, game.rules)
    table = race.record.table
    racer = table.named[name]
    turns_before = racer.turns - 1 if racer is table.active else racer.turns
    run(race, bots, until=racer)
    return racer.turns - turns_before if racer.finished else np.inf


def turns_alone(game, name, seed):
    player = game.player(name)
    start = player.start if game.variant == "regatta" else player.at
    racer = game.racer(name).replace(rules=game.rules.replace(race_on=False))
    return solo_turns(racer, game.variant, start, seed, player.tolls)


def after_the_roll(game, bots, turn):
    """A copy that the bots have played on, until the player of this turn has rolled and may act."""
    later = game.at(len(game.moves))
    loop, table = BotLoop(later, dict(zip(later.players, bots, strict=True))), later.record.table
    while not table.over:
        if loop.play_turn(lambda move: table.turn >= turn and "end" in table.allowed_kinds(table.mover)):
            break
    return later


def positions(variant, races, choosing, rules, seed):
    """A sprinter, who builds nothing, among planners: at the start, and after half of the turns then forecast.

    Half of the turns that the race really took would be a moment chosen with hindsight. Each position is raced several
    times, since a race costs far less than a forecast.
    """
    players = 3 + seed % 2
    seat, roller = seed // 2 % players, seed // 24 % players
    bots = ["sprinter" if at == seat else "planner" for at in range(players)]
    opening = cl.play(variant, bots=bots, seed=seed, rules=rules.replace(turn_limit=1))
    game = continued(opening.at(5 * players), seed, rules.replace(race_on=True))
    name, found = game.players[seat], []
    for moment in ("the start", "half way"):
        if game.player(name).finished:
            break
        forecast = forecast_for(game, name, choosing)
        dice = [stream(seed, f"{moment} {race}").getrandbits(48) for race in range(races)]
        real = [turns_at_the_table(game, name, bots, one) for one in dice]
        alone = [turns_alone(game, name, one) for one in dice]
        found.append(Position(players, moment, forecast.racer.seat, without_solver(forecast), real, alone))
        game = after_the_roll(game, bots, players * int(forecast.mean() / 2) + 1 + roller)
    return found


def sample(variant, seeds, races=2, choosing=False):
    with ProcessPoolExecutor(2) as pool:
        games = pool.map(partial(positions, variant, races, choosing, cl.Rules()), seeds)
        return [position for game in games for position in game]


def slowness(found):
    """By moment: the turns that a sprinter takes alone from these very positions, over those of the best play."""
    means = pd.DataFrame([(one.moment, np.mean(one.alone), one.solo.mean()) for one in found]).groupby(0).sum()
    return means[1] / means[2]


def without_slowness(found):
    """The times of a racer as quick as the forecast. They are rounded at random, or short ones would not change."""
    slow, source = slowness(found), np.random.default_rng(0)
    quicker = (np.divide(one.real, slow[one.moment]) + source.random(len(one.real)) for one in found)
    return [one._replace(real=np.floor(real).clip(min=1)) for one, real in zip(found, quicker, strict=True)]


def coverage(found, forecast_of, levels=LEVELS):
    """For each position, the share of its races that end within each interval."""
    shares = []
    for one in found:
        low, high = forecast_of(one).interval(levels)
        shares.append(np.mean([(low <= turns) & (turns <= high) for turns in one.real], axis=0))
    return pd.DataFrame(shares, pd.MultiIndex.from_tuples((one.moment, one.players) for one in found), levels)


def fit_table_effect(variant, found):
    """The likeliest numbers, and then scales that are narrowed until the 50% interval is near its word."""
    found = without_slowness(found)

    def effect(numbers, narrowing=1):
        early, *late = (narrowing * numbers[2:]).tolist()
        return EFFECTS[variant]._replace(
            medians=tuple(numbers[:2].tolist()), early_scale=early, late_scales=tuple(late)
        )

    def surprise(numbers):
        return -np.mean([np.log(1e-6 + one.at_a_table(effect(numbers)).pmf(one.real)) for one in found])

    options = {"eps": 1e-4, "ftol": 1e-5}
    best = minimize(surprise, [1, 1, 0.12, 0.15, 0.2], bounds=[(0.5, 2)] * 2 + [(0.01, 0.3)] * 3, options=options).x
    for narrowing in np.arange(1, 0.5, -0.05).tolist():
        fitted = effect(best, narrowing)
        if coverage(found, partial(Position.at_a_table, effect=fitted))[0.5].mean() <= MOST_IN_HALF:
            break
    print(f"{variant}, narrowed to {narrowing:.0%}: {fitted}")


def percents(shares):
    return ", ".join(f"{share:.1%}" for share in shares)


def report(name, found, effect):
    slow, found = slowness(found), without_slowness(found)
    row(f"{name}: a lone sprinter's turns over the forecast's, from {' and '.join(slow.index)}", percents(slow - 1))
    row(f"{name}: within the solo 50, 80 and 95% intervals", percents(coverage(found, attrgetter("solo")).mean()))
    covered = coverage(found, partial(Position.at_a_table, effect=effect))
    for (moment, players), shares in covered.groupby(level=[0, 1]):
        row(
            f"{name}: within those at a table of {players}, {len(shares)} positions at {moment}",
            percents(shares.mean()),
        )
    # Two races from one position share only the error of its mean, so the product of their errors estimates its square.
    errors = np.array([one.real / one.at_a_table(effect).mean() - 1 for one in found if np.isfinite(one.real).all()])
    typical = np.sqrt(np.mean(errors[:, 0] * errors[:, 1]))
    row(f"{name}: the error of the mean at a table, on average and in one position", percents([errors.mean(), typical]))


def panel(variant, found):
    levels = np.linspace(0.1, 0.95, 18)
    axis = charts.PERCENT | {"range": [0, 1]}
    shown = charts.Panel(f"interval, in a {variant.title()}", "races within it", x=axis, y=axis)
    shown.traces.append(style.lines([[(0, 0), (1, 1)]], style.FAINT, 1, "dot"))
    forecasts = {"at_a_table()": partial(Position.at_a_table, effect=EFFECTS[variant]), "solo": attrgetter("solo")}
    for at, (name, forecast_of) in enumerate(forecasts.items()):
        line = list(coverage(without_slowness(found), forecast_of, levels).mean().items())
        colour, dash = charts.series(at)
        shown.traces.append(style.lines([line], colour, 2, dash, **({"name": name} if variant == RACES[0] else {})))
    return shown


def check():
    heading()
    panels = []
    for variant in RACES:
        found = sample(variant, FRESH_SEEDS)
        report(variant, found, EFFECTS[variant])
        panels.append(panel(variant, found))
    report("a car that chooses", sample("rally", CHOOSING_SEEDS, races=4, choosing=True), CAR_AT_A_TABLE)
    picture = svg.render(charts.chart("Races at a full table; the dotted line is perfect", panels))
    (Path(__file__).parents[1] / "docs" / "images" / "trust.svg").write_text(picture + "\n", encoding="utf-8")


def moments(variant, seed):
    """The end of the opening and two later moments of a game between planners, each from one seat."""
    game = cl.play(variant, seed=seed)
    for share in (0, 0.4, 0.8) if game.winner else ():
        yield view_of(game.at(20 + int(share * (len(game.moves) - 21))), game.players[seed % 4]), game.winner


def fit_expert(variant):
    cases = []
    for view, winner in (moment for seed in range(400) for moment in moments(variant, seed)):
        means = expert.everyones_turns_to_go(view)
        cases.append((list(means.values()), list(means).index(winner)))

    def score(spread):
        return np.mean([np.log(1e-4 + expert.race_to_finish(means, spread)[won]) for means, won in cases])

    print(variant, max(product((0.5, 0.8, 1.2, 1.6, 2, 2.5), (0, 0.02, 0.05, 0.1)), key=score))


if __name__ == "__main__":
    if sys.argv[1:] == ["fit"]:
        for race in RACES:
            fit_table_effect(race, sample(race, FITTING_SEEDS, races=4))
    elif sys.argv[1:] == ["expert"]:
        list(map(fit_expert, RACES))
    else:
        check()
