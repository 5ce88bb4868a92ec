"""The table in docs/speed.md: the kit beside Storm and Catanatron, in CPU time. `python benchmarks/speed.py`"""

import json
import statistics
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import catanatron
import storm_baseline as storm
from common import cpu, fresh_process, heading, row

import catan_lab as cl

RACES = ("rally", "regatta")
REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
PIECES = {"settlements": ["B1-B2-C2", "C4-C5-D4"], "roads": ["B1-C2", "C4-C5"]}
SHIP = cl.Racer(cl.Board.beginners(), **PIECES)
CAR = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
FIRST_ANSWER = f"import catan_lab as cl; cl.regatta_time(cl.Racer(cl.Board.beginners(), **{PIECES}), 'S2').mean()"
ROUNDS, GAMES = 10, 10  # the contestants take turns, so that a busy moment hits them all


def reference_racers():
    for text in (REFERENCE / "routes.jsonl").read_text(encoding="utf-8").splitlines():
        line = json.loads(text)
        racer = cl.Racer(cl.Board.parse(line["board"]), rules=cl.Rules(**line.get("rules", {})), **line["racer"])
        yield racer, line["start"]


def forecasts():
    yield "The benchmark race's mean", cpu(lambda: cl.regatta_time(SHIP, "S2").mean(), 9)
    yield "Its whole distribution", cpu(lambda: cl.regatta_time(SHIP, "S2").std(), 5)
    yield "The README's quickest Rally route: its mean", cpu(lambda: cl.rally_time(CAR, "S2 A2 B2 C2 D2 E2").mean(), 5)
    times = [cpu(partial(cl.fastest_route, racer, start)) for racer, start in reference_racers()]
    yield f"`fastest_route`, the slowest of {len(times)}", max(times)
    yield '`rank_starts(me, "rally").table`', cpu(lambda: cl.rank_starts(CAR, "rally").table)
    yield '`rank_routes(me, "S2").table`', cpu(lambda: cl.rank_routes(CAR, "S2").table)


def needs_play_outs(game):
    """Such a hint takes the time of `weigh`."""
    return any(move.kind in ("robber", "buy", "play") for move in game.legal_moves())


def advice(variant):
    name = variant.title()
    game = cl.play(variant, seed=0)
    half_way = game.at(len(game.moves) // 2)
    moments = [moment for moment in map(game.at, range(0, len(game.moves), 9)) if not needs_play_outs(moment)]
    yield f"{name}: `best_plan`", cpu(lambda: cl.best_plan(CAR, variant, "S2"))
    yield f"{name}: `rank_openings`", cpu(lambda: cl.rank_openings(CAR.board, variant))
    yield f"{name}: `hints`, on average", statistics.mean(cpu(partial(cl.hints, moment)) for moment in moments)
    yield f"{name}: `win_chances`", cpu(lambda: cl.win_chances(half_way, half_way.to_move, seed=1), 3)
    yield f"{name}: `review`", cpu(lambda: cl.review(game))
    with tempfile.TemporaryDirectory() as folder:
        yield f"{name}: a game's GIF", cpu(lambda: game.save_gif(Path(folder, "race.gif")))


def start_up():
    with tempfile.TemporaryDirectory() as empty:
        for when in ("after installing", "of a later process"):
            seconds, peak = fresh_process(FIRST_ANSWER, NUMBA_CACHE_DIR=empty)
            yield f"The first answer {when} ({peak:.0f} MB)", seconds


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
            seconds[name] += cpu(partial(played.extend, map(play, range(first, first + GAMES))))
            turns[name] += sum(played)
    ours, theirs = (turns[name] / seconds[name] for name in ("random", "peer"))
    row("Random base games", f"{ours:,.0f} turns/s = {ours / theirs:.1f} times Catanatron's")
    for variant in RACES:
        pace, ratio = ROUNDS * GAMES / seconds[variant], seconds["peer"] / seconds[variant]
        row(f"{variant.title()}: four planners", f"{pace:.1f} games/s = {ratio:.1f} times Catanatron's")


def main():
    heading()
    turns, states, storm_seconds = storm.regatta(storm.BENCHMARK_INCOME, storm.BENCHMARK_LAP * 2, cap=15)
    row(f"T: Storm on the benchmark race ({states:,} states)", f"{storm_seconds:.1f} s")
    assert abs(cl.regatta_time(SHIP, "S2").mean() - turns) < 0.02
    cl.hints(cl.play("regatta", seed=0).at(90), by_turn=20)  # compiled before any clock runs
    for part in (forecasts(), *map(advice, RACES), start_up()):
        for measure, seconds in part:
            row(measure, f"{seconds:.3g} s = T / {storm_seconds / seconds:,.1f}")
    games()


if __name__ == "__main__":
    main()
