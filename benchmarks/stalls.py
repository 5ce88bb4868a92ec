"""How many Rallies stall: `python benchmarks/stalls.py [BOT ...]`. The bots were not tuned on these seeds."""

import sys

from common import heading, row

import catan_lab as cl

SEEDS = range(200_000, 201_000)
TABLES = {
    "four players": (4, cl.Rules()),
    'discount="crossing"': (4, cl.Rules(discount="crossing")),
    "random starts": (4, cl.Rules(random_starts=True)),
    "three players": (3, cl.Rules()),
}


def main():
    heading()
    for bot in sys.argv[1:] or ["sprinter", "builder", "planner"]:
        for table, (players, rules) in TABLES.items():
            games = (cl.play("rally", bots=[bot] * players, seed=seed, rules=rules) for seed in SEEDS)
            turns = [game.turn for game in games if game.winner]
            stalled = len(SEEDS) - len(turns)
            row(
                f"{bot}s, {table}: Rallies that stall",
                f"{stalled} of {len(SEEDS):,}; the longest other has {max(turns)} turns",
            )


if __name__ == "__main__":
    main()
