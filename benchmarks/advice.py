"""Plans and openings against exhaustive search: `python benchmarks/advice.py`."""

import sys

from common import heading, row
from support.small import exhaustive, small_position

import catan_lab as cl
from catan_lab.races import race_named
from catan_lab.strategy.openings import OpeningScreener


def plans():
    gaps = []
    for racer, variant, start, options in map(small_position, range(100, 120)):
        plan = cl.best_plan(racer, variant, start, **options)
        gaps.append(plan.forecast.mean() - exhaustive(racer, variant, start, options, 2 + (variant == "regatta")))
    measure = "A plan over the best of all sets of 3 builds (Rally: 2, and all routes), worst of 20 small positions"
    row(measure, f"{max(gaps):+.3f} turns")


def openings():
    gaps = []
    for board in map(cl.Board.random, range(3)):
        screen = OpeningScreener(cl.Racer(board), race_named("regatta"))
        couples = [(first, second) for first, second in screen.compatible_pairs(screen.free) if first < second]
        pairs = sorted(map(screen.solved, screen.estimates(["S2"], couples)))
        best = min(cl.regatta_time(screen.position(pair).racer, "S2").mean() for pair in pairs[:20])
        gaps.append(cl.rank_openings(board, "regatta", start="S2").forecast.mean() - best)
    measure = "The screened Regatta opening over the best with every pair solved, worst of 3 boards"
    row(measure, f"{max(gaps):+.3f} turns")


if __name__ == "__main__":
    heading()
    for part in sys.argv[1:] or ("plans", "openings"):
        {"plans": plans, "openings": openings}[part]()
