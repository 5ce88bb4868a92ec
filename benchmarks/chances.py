"""The chances of winning against planners' play-outs: `python benchmarks/chances.py [PART ...]`.

The parts are accuracy, long_race, favourites and table_time. Nothing was tuned on these seeds.
"""

import random
import statistics
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from common import heading, row
from support.masking import position_seen_by

import catan_lab as cl
from catan_lab.game.game import continued, table_of
from catan_lab.strategy.bots.play import run

RACES = ("rally", "regatta")
FIRST_SEED = 300_000


def moment(variant, seed, earliest=0.1, latest=0.9, rules=None):
    """The start of a random turn of a race between planners, between two shares of its length."""
    game = cl.play(variant, seed=seed, rules=rules)
    ends = [number for number, move in enumerate(game.moves, 1) if move.kind == "end"]
    return game.at(ends[int(random.Random(seed).uniform(earliest, latest) * len(ends))])


def planners_wins(game, games):
    """Each player's share of the wins when planners go on from the real cards."""
    rules = game.rules.replace(turn_limit=game.turn + game.rules.turn_limit)
    winners = Counter(run(continued(game, seed, rules), ["planner"] * 4).winner for seed in range(games))
    return np.array([winners[name] for name in game.players]) / (games - winners[None])


def errors(variant, games, rules, seed):
    """For each player: the squared error, and the parts of it that are the planners' and our own sampling noise."""
    game = moment(variant, seed, rules=rules)
    truth = planners_wins(game, games)
    found = cl.win_chances(game, game.to_move, seed=seed)
    given = found.table["mean"].to_numpy()
    return (given - truth) ** 2, truth * (1 - truth) / (games - 1), given * (1 - given) / (found.games - 1)


def report_errors(pool, label, variant, positions, games, rules=None):
    seeds = range(FIRST_SEED, FIRST_SEED + positions)
    squared, their_noise, own_noise = np.mean(list(pool.map(partial(errors, variant, games, rules), seeds)), (0, 2))
    without_noise, as_given = (100 * max(0, squared - noise) ** 0.5 for noise in (their_noise + own_noise, their_noise))
    result = f"{without_noise:.1f} points; {as_given:.1f} with the answer's own noise"
    row(f"{label}: root mean square error against {games} planner play-outs, {positions} positions", result)


def accuracy(pool):
    for variant in RACES:
        report_errors(pool, variant, variant, positions=50, games=500)


def long_race(pool):
    report_errors(pool, "regatta of 50 laps", "regatta", positions=10, games=60, rules=cl.Rules(laps=50))


def favourite(variant, seed):
    """For a player who is given over 90% late in a race: that chance, and their share of 40 planner play-outs."""
    game = moment(variant, seed, earliest=0.8, latest=1)
    given = cl.win_chances(game, game.to_move, seed=seed).table["mean"].to_numpy()
    return (given.max(), planners_wins(game, 40)[given.argmax()]) if given.max() > 0.9 else None


def favourites(pool):
    for variant in RACES:
        found = [pair for pair in pool.map(partial(favourite, variant), range(FIRST_SEED, FIRST_SEED + 120)) if pair]
        given, won = np.mean(found, axis=0)
        row(f"{variant}: the {len(found)} players given over 90%", f"were given {given:.1%}, and win {won:.1%}")


def share_covered(variant, seed):
    """The share of 25 real races within the 80% interval, for a mover who typed the others' cards as unknown."""
    game = moment(variant, seed, earliest=0.1, latest=0.6)
    name = game.to_move
    typed = cl.Game(variant, board=game.board, players=game.players, position=position_seen_by(game, name))
    low, high = cl.full_table_time(typed, name, games=100, seed=seed).interval(0.8)
    inside = []
    for race_seed in range(25):
        race = continued(game, race_seed, game.rules.replace(race_on=True))
        racer = table_of(race).named[name]
        turns_before = racer.turns - 1
        run(race, ["planner"] * 4, until=racer)
        inside.append(racer.finished and low <= racer.turns - turns_before <= high)
    return statistics.mean(inside)


def table_time(pool):
    for variant in RACES:
        shares = list(pool.map(partial(share_covered, variant), range(FIRST_SEED, FIRST_SEED + 30)))
        row(f"{variant}: real races within the 80% interval of `full_table_time`", f"{statistics.mean(shares):.1%}")


if __name__ == "__main__":
    heading()
    parts = {part.__name__: part for part in (accuracy, long_race, favourites, table_time)}
    with ProcessPoolExecutor(2) as workers:
        for name in sys.argv[1:] or parts:
            parts[name](workers)
