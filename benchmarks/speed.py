"""The table in docs/speed.md: the kit beside Storm and Catanatron. `python benchmarks/speed.py`

Times are wall times, so keep the machine idle. A forecast's is the median of three runs, each from empty caches.
"""

import gc
import statistics
import tempfile
import time
from collections import Counter
from functools import _lru_cache_wrapper, partial
from pathlib import Path

import catanatron
import storm_baseline as storm
from common import fresh_process, heading, row, wall
from support.samples import racer_of, random_racer, reference

import catan_lab as cl

RACES = ("rally", "regatta")
PIECES = {"settlements": ["B1-B2-C2", "C4-C5-D4"], "roads": ["B1-C2", "C4-C5"]}
SHIP = cl.Racer(cl.Board.beginners(), **PIECES)
CAR = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
FIRST_ANSWER = f"import catan_lab as cl; cl.regatta_time(cl.Racer(cl.Board.beginners(), **{PIECES}), 'S2').mean()"
ROUTE = "S2 A2 B2 C2 D2 E2"
HANDS = ("1 ore", "2 wood 1 grain", "4 wool 3 brick", "7 ore", "5 wool 4 grain")
FRESH_SEEDS = range(4000, 4030)
ROUNDS, GAMES = 10, 10  # the contestants take turns, so that a busy moment hits them all


def afresh(work, repeats=3):
    """The median seconds of a call that finds nothing left of earlier ones."""
    caches = [kept for kept in gc.get_objects() if type(kept) is _lru_cache_wrapper]
    times = []
    for _ in range(repeats):
        for cache in caches:
            if str(cache.__module__).startswith("catan_lab"):
                cache.cache_clear()
        times.append(wall(work, 1))
    return statistics.median(times)


def slowest(works):
    """Each runs once, and the slowest twice more."""
    first, work = max(((afresh(work, 1), work) for work in works), key=lambda timed: timed[0])
    return statistics.median([first, afresh(work, 1), afresh(work, 1)])


def later_advice():
    race = cl.rally_time(CAR, ROUTE)
    race.advice({})
    return max(wall(partial(race.advice, hand), 1) for hand in HANDS)


def forecasts():
    means = [
        partial(cl.rally_time, racer_of(line), line["route"], builds=line.get("builds", ()))
        for line in reference("rally")
    ]
    searches = [partial(cl.fastest_route, racer_of(line), line["start"]) for line in reference("routes")]
    no_sevens = partial(cl.regatta_time, SHIP.replace(rules=cl.Rules(hand_limit=100)), "S2")
    yield "The benchmark race's mean", afresh(lambda: cl.regatta_time(SHIP, "S2").mean())
    yield "Its whole distribution", afresh(lambda: cl.regatta_time(SHIP, "S2").table)
    yield f"Its mean with `hand_limit=100`, to {no_sevens().tolerance:.2f} turn", afresh(no_sevens)
    yield "The README's quickest Rally route: its mean", afresh(lambda: cl.rally_time(CAR, ROUTE).mean())
    yield (
        f"Its `advice` after the first, the slowest of {len(HANDS)}",
        statistics.median(later_advice() for _ in range(3)),
    )
    yield f"The slowest of {len(means)} reference Rally means", slowest(means)
    yield f"`fastest_route`, the slowest of {len(searches)}", slowest(searches)
    yield "The README's car that chooses its route from S2: its mean", afresh(lambda: cl.rally_time(CAR, "S2"))
    choosing = [afresh(partial(cl.rally_time, random_racer(seed), f"S{1 + seed % 4}"), 1) for seed in FRESH_SEEDS]
    yield f"The same for {len(choosing)} random racers from the sea, the median", statistics.median(choosing)
    yield "The slowest of those", max(choosing)
    yield '`rank_starts(me, "rally").table`', afresh(lambda: cl.rank_starts(CAR, "rally").table)
    yield '`rank_routes(me, "S2").table`', afresh(lambda: cl.rank_routes(CAR, "S2").table)


def needs_play_outs(game):
    """Such a hint takes the time of `weigh`."""
    return any(move.kind in ("robber", "buy", "play") for move in game.legal_moves())


def advice(variant):
    name = variant.title()
    game = cl.play(variant, seed=0)
    half_way = game.at(len(game.moves) // 2)
    moments = [moment for moment in map(game.at, range(0, len(game.moves), 9)) if not needs_play_outs(moment)]
    racers = [CAR, *map(random_racer, range(3))]
    plans = [partial(cl.best_plan, racer, variant, "S2") for racer in racers]
    openings = [partial(cl.rank_openings, racer.board, variant) for racer in racers]
    yield f"{name}: `best_plan`, the slowest of {len(racers)}", slowest(plans)
    yield f"{name}: `rank_openings`, the slowest of {len(racers)}", slowest(openings)
    yield f"{name}: `hints`, on average", statistics.mean(wall(partial(cl.hints, moment), 1) for moment in moments)
    yield f"{name}: `win_chances`", wall(lambda: cl.win_chances(half_way, half_way.to_move, seed=1))
    yield f"{name}: `review`", wall(lambda: cl.review(game), 1)
    with tempfile.TemporaryDirectory() as folder:
        yield f"{name}: a game's GIF", wall(lambda: game.save_gif(Path(folder, "race.gif")), 1)


def start_up():
    with tempfile.TemporaryDirectory() as empty:
        for when in ("after installing", "of a later process"):
            start = time.perf_counter()
            _, peak = fresh_process(FIRST_ANSWER, NUMBA_CACHE_DIR=empty)
            yield f"The first answer {when} ({peak:.0f} MB)", time.perf_counter() - start


def catanatron_turns(seed):
    game = catanatron.Game([catanatron.RandomPlayer(colour) for colour in catanatron.Color], seed=seed + 1)
    game.play()
    return game.state.num_turns


def our_turns(variant, bot, seed, **options):
    return cl.play(variant, bots=[bot] * 4, seed=seed, rules=cl.Rules(**options)).turn


def games():
    contestants = {"peer": catanatron_turns, "random": partial(our_turns, "base", "random", player_trades=False)}
    contestants |= {variant: partial(our_turns, variant, "planner") for variant in RACES}
    seconds, turns = Counter(), Counter()
    for play in contestants.values():
        play(ROUNDS * GAMES)  # a warm-up
    for first in range(0, ROUNDS * GAMES, GAMES):
        for name, play in contestants.items():
            played = []
            seconds[name] += wall(partial(played.extend, map(play, range(first, first + GAMES))), 1)
            turns[name] += sum(played)
    ours, theirs = (turns[name] / seconds[name] for name in ("random", "peer"))
    row("Random base games", f"{ours:,.0f} turns/s = {ours / theirs:.1f} times Catanatron's")
    for variant in RACES:
        pace, ratio = ROUNDS * GAMES / seconds[variant], seconds["peer"] / seconds[variant]
        row(f"{variant.title()}: four planners", f"{pace:.1f} games/s = {ratio:.1f} times Catanatron's")


def main():
    heading()
    start = time.perf_counter()
    turns, states, _ = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)
    storm_seconds = time.perf_counter() - start
    row(f"T: Storm on the benchmark race ({states:,} states)", f"{storm_seconds:.1f} s")
    assert abs(cl.regatta_time(SHIP, "S2").mean() - turns) < 0.02
    cl.hints(cl.play("regatta", seed=0).at(90), by_turn=20)  # compiled before any clock runs
    cl.rally_time(CAR, "C2 D1 E1").std()
    for part in (forecasts(), *map(advice, RACES), start_up()):
        for measure, seconds in part:
            row(measure, f"{seconds:.3g} s = T / {storm_seconds / seconds:,.1f}")
    games()


if __name__ == "__main__":
    main()
