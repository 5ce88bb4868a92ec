"""Rally plans against all sets of two builds on all routes: `python benchmarks/rally_plans.py [positions]`.

Every other racer has no road. A set and a route are solved unless the kinder game shows that they cannot beat the plan.
"""

import statistics
import sys
import time

from common import heading, row
from support.samples import random_racer
from support.small import build_sets

import catan_lab as cl
from catan_lab.races.rally.search.bounds import LowerBounds
from catan_lab.races.rally.search.contenders import contenders
from catan_lab.rules.builds import Positions, read_builds

FIRST_SEED, POSITIONS = 1000, 30
MARGIN = 0.1  # turns


def shortfall(racer, plan):
    """By how much the best set of two beats the plan, where that is more than the margin."""
    best = plan.forecast.mean() - MARGIN
    for builds in build_sets(racer, 2):
        positions = Positions(racer, read_builds(builds))
        bounds = LowerBounds(positions)
        for route in contenders(positions, "S2", avoid_desert=False):
            if not bounds.rules_out(route, best):
                best = min(best, cl.rally_time(racer, route, builds=builds, tolerance=0.05).mean())
    return plan.forecast.mean() - best


def main(positions):
    heading()
    seconds, misses = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + positions):
        racer = random_racer(seed).replace(roads=[]) if seed % 2 else random_racer(seed)
        start = time.process_time()
        plan = cl.best_plan(racer, "rally", "S2")
        seconds.append(time.process_time() - start)
        if (behind := shortfall(racer, plan)) > MARGIN + 1e-9:
            misses.append(f"{behind:.2f}")
        print(seed, f"{seconds[-1]:.1f} s", f"{behind:.2f}", plan, file=sys.stderr, flush=True)
    row(f"Plans more than {MARGIN} turn behind, of {positions}", ", ".join(misses) if misses else "none")
    row("Their time", f"median {statistics.median(seconds):.1f} s; slowest {max(seconds):.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else POSITIONS)
