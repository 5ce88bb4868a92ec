"""Studies against a bare loop and against themselves, in wall time: `python benchmarks/studies.py`."""

import sys
import time

from common import fresh_process, heading, row

import catan_lab as cl
from catan_lab.engine.luck import stream

# Sprinters play quickly, and their rows are as large as any other bot's.
MANY = "import catan_lab as cl; cl.simulate('regatta', games={}, bots=['sprinter'] * 4, seed=1, workers=2).table"


def wall(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def study(games, workers=1, seed=1):
    return wall(lambda: cl.simulate("rally", games=games, seed=seed, workers=workers).table)


def loop(games, seed):
    seeds = [stream(seed, f"game {number}").getrandbits(48) for number in range(games)]
    return wall(lambda: [cl.play("rally", seed=seed).winner for seed in seeds])


def speed():
    study(20)
    games = 10 * round(6 * 100 / study(100))
    one, two = study(games), study(games, workers=2)
    row(f"One worker, {games:,} four-planner Rallies", f"{one:.1f} s")
    row("Two workers, start-up included", f"{two:.1f} s = {one / two:.2f} times as fast")

    pairs = [(study(games // 10, seed=seed), loop(games // 10, seed)) for seed in range(2, 7)]
    ours, bare = map(sum, zip(*pairs, strict=True))
    row("One worker against a bare loop, same games", f"{ours / bare - 1:+.1%}")
    ratio = one / (ours / len(pairs))
    row("Ten times the games", f"{ratio:.1f} times as long")


def memory():
    sizes = (1000, 6000)
    small, large = (fresh_process(MANY.format(size))[1] for size in sizes)
    projected = large + (large - small) * (100_000 - sizes[1]) / (sizes[1] - sizes[0])
    result = f"{small:.0f} and {large:.0f} MB, so {projected:.0f} MB for 100,000"
    row("Peak memory for 1,000 and 6,000 Regattas", result)


if __name__ == "__main__":
    heading()
    for part in sys.argv[1:] or ("speed", "memory"):
        {"speed": speed, "memory": memory}[part]()
