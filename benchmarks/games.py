"""Whole games beside Catanatron, on one core: `python benchmarks/games.py`."""

import gc
import tracemalloc
from collections import Counter

import catanatron
from common import cpu, heading, row

import catan_lab as cl

ROUNDS, GAMES = 10, 10  # the contestants take turns, so a busy moment hits them all


def peer(seed):
    game = catanatron.Game([catanatron.RandomPlayer(colour) for colour in catanatron.Color], seed=seed + 1)
    game.play()
    return game.state.num_turns


def ours(variant, bot, **options):
    return lambda seed: cl.play(variant, bots=[bot] * 4, seed=seed, rules=cl.Rules(**options)).turn


def megabytes(variant, seed):
    gc.collect()
    tracemalloc.start()
    game = cl.play(variant, bots=["random"] * 4, seed=seed)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    del game
    gc.collect()
    held -= tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / 1e6


def main():
    heading()
    contestants = {"peer": peer, "random": ours("base", "random", player_trades=False)}
    contestants |= {variant: ours(variant, "planner") for variant in ("rally", "regatta")}
    seconds, turns = Counter(), Counter()
    for at in range(-1, ROUNDS):
        for name, play in contestants.items():
            seeds, played = range(GAMES * (at + 1), GAMES * (at + 2)), []
            spent = cpu(lambda: played.extend(map(play, seeds)))  # noqa: B023
            if at >= 0:  # after a warm-up
                seconds[name] += spent
                turns[name] += sum(played)
    pace = {name: turns[name] / seconds[name] for name in contestants}
    games = {name: ROUNDS * GAMES / seconds[name] for name in contestants}
    row("Catanatron 3.2.1, four random players", f"{pace['peer']:,.0f} turns/s, {games['peer']:.1f} games/s")
    ratio = pace["random"] / pace["peer"]
    row("Our random base games", f"{pace['random']:,.0f} turns/s = {ratio:.1f} times")
    for variant in ("rally", "regatta"):
        ratio = games[variant] / games["peer"]
        row(f"Four planners, {variant}", f"{games[variant]:.1f} games/s = {ratio:.2f} times")
    largest = max(megabytes(variant, seed) for variant in ("base", "rally", "regatta") for seed in range(5))
    row("A finished game, largest of 15 random ones", f"{largest:.2f} MB")


if __name__ == "__main__":
    main()
