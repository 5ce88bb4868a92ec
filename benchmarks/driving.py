"""Whether a choosing car's mean is as near as it says: `python benchmarks/driving.py [first seed] [positions]`.

The truth is the same question with a fifth of the slack, and room for more layers than a policy would fit.
"""

import statistics
import sys

from common import heading, row
from support.samples import random_racer

import catan_lab as cl
from catan_lab.board.racer import Positions
from catan_lab.forecast.solver.levels import solve
from catan_lab.races.rally.contest import Contest
from catan_lab.races.rally.forks import driving_question

FIRST_SEED, POSITIONS = 5000, 30
STARTS = ("S1", "S2", "S3", "S4")
FINE_SLACK, ROOM = 0.004, 400e6


def truth(racer, start):
    race = driving_question(Contest(Positions(racer, ()), start, FINE_SLACK), FINE_SLACK, ROOM)
    race.first_level, race.enough_states = 0, ROOM / 4
    return solve(race, race.first_key(), racer.hand.counts, racer.seat, 0.004).mean


def main(first_seed=FIRST_SEED, positions=POSITIONS):
    heading()
    errors, outside, looser = [], 0, []
    for seed in range(first_seed, first_seed + positions):
        racer, start = random_racer(seed), STARTS[seed % len(STARTS)]
        race = cl.rally_time(racer, start)
        errors.append(race.mean() - truth(racer, start))
        outside += abs(errors[-1]) > race.tolerance
        looser += [f"{race.tolerance:.3f}"] * (race.tolerance > 0.05)
        print(seed, race, f"{errors[-1]:.3f}", file=sys.stderr, flush=True)
    row("The error: median; largest", f"{statistics.median(errors):.3f}; {max(errors):.3f}")
    row(f"Further off than they say, of {positions}", outside)
    row("Tolerances looser than 0.05", ", ".join(looser) if looser else "none")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
