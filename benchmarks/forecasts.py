"""The forecasts beside the Storm model checker, in CPU time: `python benchmarks/forecasts.py`."""

import json
import math
import statistics
import tempfile
from pathlib import Path

import storm_baseline as storm
from common import cpu, fresh_process, heading, row

import catan_lab as cl
from catan_lab.board.racer import example_racer

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
PIECES = {"settlements": ["B1-B2-C2", "C4-C5-D4"], "roads": ["B1-C2", "C4-C5"]}
FIRST_ANSWER = f"import catan_lab as cl; cl.regatta_time(cl.Racer(cl.Board.beginners(), **{PIECES}), 'S2').mean()"
NO_HAND_LIMIT = (
    f"import catan_lab as cl; me = cl.Racer(cl.Board.beginners(), rules=cl.Rules(hand_limit=99), **{PIECES})\n"
    "assert cl.regatta_time(me, 'S2', tolerance=0.1).tolerance <= 0.1"
)


def reference_racers():
    for text in (REFERENCE / "routes.jsonl").read_text(encoding="utf-8").splitlines():
        line = json.loads(text)
        racer = cl.Racer(cl.Board.parse(line["board"]), rules=cl.Rules(**line.get("rules", {})), **line["racer"])
        yield racer, line["start"]


def main():
    heading()
    turns, states, peer = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)
    row(f"T: Storm on the benchmark race ({states:,} states, {turns:.3f} turns)", f"{peer:.1f} s")

    def against(measure, seconds):
        row(measure, f"{seconds:.3f} s = T / {peer / seconds:.0f}")

    me = cl.Racer(cl.Board.beginners(), **PIECES)
    mean = cl.regatta_time(me, "S2").mean()
    assert abs(mean - turns) < 0.02
    two = cpu(lambda: cl.regatta_time(me, "S2").mean(), 9)
    against(f"The benchmark race's mean ({mean:.3f} turns)", two)
    against("Its whole distribution, the mean included", cpu(lambda: cl.regatta_time(me, "S2").std(), 5))
    seconds, peak = fresh_process(NO_HAND_LIMIT)
    against(f"Its mean with no hand limit, to 0.1 turn, in a new process of {peak:.0f} MB", seconds)

    racers = list(reference_racers())
    routes = [route for racer, start in racers for route in cl.cheapest_routes(racer, start, 30)]
    routes = [route for route in routes if 800 <= math.prod(cards + 1 for cards in route.bill.values()) <= 1100][::4]
    times = [cpu(lambda route=route: cl.rally_time(route.racer, route).mean()) for route in routes]
    against(f"A Rally mean with 800 to 1,100 bill states, median of {len(times)}", statistics.median(times))
    against("The slowest of those", max(times))
    times = [cpu(lambda asked=asked: cl.fastest_route(*asked)) for asked in racers]
    against(f"`fastest_route`, median of {len(times)} positions", statistics.median(times))
    against("The slowest of those", max(times))
    driver = example_racer()
    against("`rank_starts` for the README's racer in the Rally", cpu(lambda: cl.rank_starts(driver, "rally")))
    against("`rank_routes` for that racer from S2", cpu(lambda: cl.rank_routes(driver, "S2").table))

    with tempfile.TemporaryDirectory() as empty:
        first, compiling = fresh_process(FIRST_ANSWER, NUMBA_CACHE_DIR=empty)
        later, peak = fresh_process(FIRST_ANSWER, NUMBA_CACHE_DIR=empty)
    against("The first answer after installing", first)
    against("The first answer of a later process", later)
    row("Peak memory of that process", f"{peak:.0f} MB ({compiling:.0f} MB compiling)")
    ratio = cpu(lambda: cl.regatta_time(me, "S2", laps=20).mean(), 3) / two
    row("Twenty laps against two", f"{ratio:.1f} times")


if __name__ == "__main__":
    main()
