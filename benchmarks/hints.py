"""Does any build beat the top hint, or does `weigh` contradict it? `python benchmarks/hints.py [positions] [seed]`.

The engine makes each legal build, and each that bank trades put within reach. The position after it is valued afresh,
by new hints. Where the hints rest on play-outs, `weigh` judges their moves on other dice. Nothing was
tuned on the default seeds.
"""

import random
import sys
from itertools import count, islice
from unittest.mock import patch

from common import heading, row

import catan_lab as cl

POSITIONS, FIRST_SEED = 200, 7000
TABLES = (["sprinter", "builder"] * 2, ["planner"] * 4)
PIECES = ("road", "settle", "city")
MOST_TRADES = 3
NOTICED = 0.15  # turns


def after(game, move):
    later = game.at(len(game.moves))
    later.play(move)
    return later


def games_after_builds(game, trades_left=MOST_TRADES):
    """By the build and the hand that it leaves. Each trade gets a card that the piece still lacks."""
    found = {}
    for piece, cost in zip(PIECES, ("wood brick", "wood brick wool grain", "grain grain ore ore ore"), strict=True):
        games = [game]
        for _ in range(1 + trades_left):
            traded = {}
            for now in games:
                hand = now.player(now.to_move).hand
                for move in now.legal_moves():
                    if move.kind == piece:
                        built = after(now, move)
                        found[str(move), str(built.player(move.player).hand)] = built
                    elif move.kind == "trade" and all(hand.get(card, 0) < cost.count(card) for card in move.gets):
                        later = after(now, move)
                        traded[str(later.player(move.player).hand)] = later
            games = traded.values()
    return found


def position(seed):
    """A random moment after a roll, at which something can be built, and the games after that. None if none is."""
    chance = random.Random(seed)
    game = cl.play(("rally", "regatta")[seed % 2], bots=chance.choice(TABLES), seed=seed)
    moments = [at + 1 for at, move in enumerate(game.moves) if move.kind == "roll" and move.roll != 7]
    for now in map(game.at, chance.sample(moments, len(moments))):
        if builds := games_after_builds(now):
            return now, builds
    return None


def hinted_turns(game):
    """Those of the top hint. Play-outs only reorder cards against it, and would take most of the time."""
    with patch("catan_lab.strategy.hints.card_moves", return_value=[]):
        return cl.hints(game).table.turns[1]


def is_contradicted(seed):
    """At a Rally's first chance to buy a card, or a Regatta's first robbery: is the top hint clearly behind?"""
    game = cl.play(("rally", "regatta")[seed % 2], seed=seed)
    for now in map(game.at, range(len(game.moves))):
        if now.legal_moves("robber" if seed % 2 else "buy"):
            moves = cl.hints(now).moves
            return cl.weigh(now, [*moves, *now.legal_moves("buy")], seed=1).table.behind_low[str(moves[0])] > 0
    return None


def main(positions=POSITIONS, first_seed=FIRST_SEED):
    gains = []
    for game, builds in islice(filter(None, map(position, count(first_seed))), positions):
        top = hinted_turns(game)
        turns, build = min((1 if built.winner else hinted_turns(built), build) for build, built in builds.items())
        gains.append(top - turns)
        print(f"seed {game.seed}: {gains[-1]:+.2f} of {top:.2f} turns, by {build}", file=sys.stderr)
    heading()
    measure = f"Of {positions} positions, those where a build beats the top hint by more than {NOTICED} turn"
    row(measure, f"{sum(gain > NOTICED for gain in gains)}; the most is {max(gains):.2f}")
    calls = [call for call in map(is_contradicted, range(first_seed, first_seed + positions // 4)) if call is not None]
    row(f"Of {len(calls)} top hints from play-outs, those that `weigh` puts clearly behind", sum(calls))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
