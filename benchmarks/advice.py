"""Plans, openings, hints and reviews beside Storm, and against exhaustive search: `python benchmarks/advice.py`."""

import resource
import statistics
import sys

import storm_baseline as storm
from common import cpu, heading, row
from support.samples import random_racer
from support.small import exhaustive, small_position

import catan_lab as cl
from catan_lab.races import race_named
from catan_lab.strategy.openings import OpeningScreener

RACES = ("rally", "regatta")


def needs_play_outs(game):
    """Such a hint takes the time of `weigh`, which chances.py measures."""
    return any(move.kind in ("robber", "buy", "play") for move in game.legal_moves())


def speed():
    cl.hints(cl.play("regatta", seed=0).at(90), by_turn=20)  # compiled before any clock runs
    found = {}
    for variant in RACES:
        games = [cl.play(variant, seed=seed) for seed in range(3)]
        moments = [game.at(at) for game in games for at in range(0, len(game.moves), 9)]
        moments = [game for game in moments if not needs_play_outs(game)]
        racers, bots = map(random_racer, range(3)), ["expert", *["planner"] * 3]
        found |= {
            f"A {variant} plan": [cpu(lambda r=r, v=variant: cl.best_plan(r, v, "S2")) for r in racers],
            f"Ranking {variant} openings": [cpu(lambda g=g: cl.rank_openings(g.board, g.variant)) for g in games[:2]],
            f"A {variant} hint": [cpu(lambda game=game: cl.hints(game)) for game in moments],
            f"A {variant} review": [cpu(lambda game=game: cl.review(game)) for game in games],
            f"A {variant} with one expert": [
                cpu(lambda s=s, v=variant, b=bots: cl.play(v, bots=b, seed=s)) for s in range(8)
            ],
        }
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    peer = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)[2]
    row("T in this run", f"{peer:.1f} s")
    for measure, seconds in found.items():
        result = (
            f"median {statistics.median(seconds):.2f} s; slowest {max(seconds):.2f} s = T / {peer / max(seconds):.1f}"
        )
        row(f"{measure}, {len(seconds)} cases", result)
    row("Peak memory over all of those", f"{peak:.0f} MB")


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
        pairs = sorted(
            screen.solved(screen.estimate("S2", (a, b))) for a, b in screen.compatible_pairs(screen.free) if a < b
        )
        best = min(cl.regatta_time(screen.position(pair).racer, "S2").mean() for pair in pairs[:20])
        gaps.append(cl.rank_openings(board, "regatta", start="S2").forecast.mean() - best)
    measure = "The screened Regatta opening over the best with every pair solved, worst of 3 boards"
    row(measure, f"{max(gaps):+.3f} turns")


if __name__ == "__main__":
    heading()
    for part in sys.argv[1:] or ("speed", "plans", "openings"):
        {"speed": speed, "plans": plans, "openings": openings}[part]()
