"""Rally plans against the sets of two builds: `python benchmarks/rally_plans.py [first seed] [positions]`.

Every other racer has no road. Solving all sets on all routes takes over ten minutes a position. So each set and route
gets its lower bound, which the plan's search does not use, and the lowest few are solved.
"""

import statistics
import sys
import time

from common import heading, row
from support.samples import random_racer
from support.small import build_sets

import catan_lab as cl
from catan_lab.board.racer import Positions, read_builds
from catan_lab.races import race_named
from catan_lab.races.rally.relaxed import LowerBounds, contenders
from catan_lab.strategy.candidates import CandidatePlan
from catan_lab.strategy.values import ValueTable

FIRST_SEED, POSITIONS = 2000, 30
RIVALS = 8
LEVEL = 0  # of the sets of hands, for the plan and its rivals alike
MARGIN = 0.1  # turns


def rivals(racer):
    """Sets with the very same bound differ only in an idle road, so one of them is enough."""
    by_bound = {}
    for builds in map(read_builds, sorted(build_sets(racer, 2))):
        positions = Positions(racer, builds)
        bounds = LowerBounds(positions)
        for route in contenders(positions, "S2", avoid_desert=False):
            by_bound.setdefault(bounds.rough_bound(route), CandidatePlan(route, frozenset(builds)))
    return [by_bound[bound] for bound in sorted(by_bound)[:RIVALS]]


def shortfall(racer, plan):
    position = race_named("rally").read_position(racer, "S2")
    own = CandidatePlan(plan.route.tiles, frozenset(read_builds(plan.builds)))
    means = {candidate: ValueTable(position, candidate, LEVEL).mean() for candidate in {own, *rivals(racer)}}
    return means[own] - min(means.values())


def main(first_seed=FIRST_SEED, positions=POSITIONS):
    heading()
    seconds, misses = [], []
    for seed in range(first_seed, first_seed + positions):
        racer = random_racer(seed).replace(roads=[]) if seed % 2 else random_racer(seed)
        start = time.perf_counter()
        plan = cl.best_plan(racer, "rally", "S2")
        seconds.append(time.perf_counter() - start)
        if (behind := shortfall(racer, plan)) > MARGIN:
            misses.append(f"{behind:.2f}")
        print(seed, f"{seconds[-1]:.1f} s", f"{behind:.2f}", plan, file=sys.stderr, flush=True)
    row(f"Plans more than {MARGIN} turn behind, of {positions}", ", ".join(misses) if misses else "none")
    row("Their time", f"median {statistics.median(seconds):.1f} s; slowest {max(seconds):.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
