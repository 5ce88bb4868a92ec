"""The size of a whole race's GIF, and its time against Storm's: `python benchmarks/film.py`."""

import tempfile
from functools import partial
from pathlib import Path

import storm_baseline as storm
from common import cpu, heading, row

import catan_lab as cl

SEEDS = range(700, 705)


def main():
    heading()
    storm_seconds = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)[2]
    row("T in this run", f"{storm_seconds:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "race.gif"
        for variant in ("rally", "regatta"):
            seconds, sizes = [], []
            for seed in SEEDS:
                seconds.append(cpu(partial(cl.play(variant, seed=seed).save_gif, path)))
                sizes.append(path.stat().st_size / 1e6)
            slowest = f"{max(seconds):.1f} s = T / {storm_seconds / max(seconds):.1f}"
            row(
                f"The GIF of a {variant}: the slowest and the largest of {len(SEEDS)}",
                f"{slowest}; {max(sizes):.2f} MB",
            )


if __name__ == "__main__":
    main()
