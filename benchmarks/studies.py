"""Studies against a bare loop and against themselves, in wall time: `python benchmarks/studies.py`."""

import pickle
import statistics
import sys
import tempfile
import time
from pathlib import Path

from common import fresh_process, heading, row
from support.studies import repeated

import catan_lab as cl
from catan_lab.engine.moves import stream

# Sprinters play quickly, and their rows are as large as any other bot's.
MANY = "import catan_lab as cl; cl.simulate('regatta', games={}, bots=['sprinter'] * 4, seed=1, workers=2).table"

REPORT = """
import pathlib, pickle, sys
sys.path[:] = {path!r}
from support.studies import repeated
played = pickle.loads(pathlib.Path({folder!r}, "played").read_bytes())
repeated(played, {times}).report().save_html(pathlib.Path({folder!r}, "report.html"))
"""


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


def report():
    """The large studies are 1,000 played games, repeated. Regattas between sprinters have the longest tracks."""
    played = cl.simulate("regatta", games=1000, bots=["sprinter"] * 4, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")

        def seconds(times):
            large = repeated(played, times)  # afresh, since a study keeps its table
            return wall(lambda: large.report().save_html(page))

        seconds(1)  # for the imports
        small, large = (statistics.median(seconds(times) for _ in range(5)) for times in (10, 100))
        row(
            "A report on 10,000 and 100,000 Regattas",
            f"{small:.2f} and {large:.2f} s = {large / small:.1f} times as long",
        )
        row("Its page, for 100,000", f"{page.stat().st_size / 1000:.0f} kB")
        Path(folder, "played").write_bytes(pickle.dumps(played))
        _, peak = fresh_process(REPORT.format(path=sys.path, folder=folder, times=100))
        row("Peak memory for 100,000 Regattas and their report", f"{peak:.0f} MB")


if __name__ == "__main__":
    heading()
    for part in sys.argv[1:] or ("speed", "memory", "report"):
        {"speed": speed, "memory": memory, "report": report}[part]()
