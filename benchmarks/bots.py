"""How well the bots play: `python benchmarks/bots.py`. The seeds are not those that the bots were tuned on."""

import json
import statistics
from pathlib import Path

from common import heading, row
from support.solo import solo_turns

import catan_lab as cl

GAMES, FIRST_SEED, SOLO_GAMES = 400, 100_000, 100
REFERENCE = Path(__file__).parents[1] / "tests" / "reference"


def against(variant, rival):
    wins = 0
    for at in range(GAMES):
        bots = ["planner" if seat == at % 4 else rival for seat in range(4)]
        game = cl.play(variant, bots=bots, seed=FIRST_SEED + at)
        wins += game.winner == game.players[at % 4]
    return wins / GAMES


def solo_ratios(variant):
    """The sprinter's mean time over the exact one, for positions of two settlements."""
    lines = map(json.loads, (REFERENCE / "routes.jsonl").read_text(encoding="utf-8").splitlines())
    lines = [line for line in lines if len(line["racer"].get("settlements", ())) == 2 and line["start"][0] == "S"]
    for line in lines[:12]:
        pieces = {key: line["racer"].get(key, ()) for key in ("settlements", "roads")}
        racer = cl.Racer(cl.Board.parse(line["board"]), **pieces)
        start = line["start"] if variant == "rally" else racer.board.buoys[0]
        exact = (
            cl.rally_time(racer, cl.fastest_route(racer, start))
            if variant == "rally"
            else cl.regatta_time(racer, start)
        )
        yield statistics.mean(solo_turns(racer, variant, start, seed) for seed in range(SOLO_GAMES)) / exact.mean()


def main():
    heading()
    for variant in ("rally", "regatta"):
        for rival in ("random", "sprinter"):
            share = against(variant, rival)
            row(f"{variant}: a planner's wins against three of {rival}", f"{share:.1%}")
        ended = statistics.mean(bool(cl.play(variant, seed=FIRST_SEED + at).winner) for at in range(GAMES))
        row(f"{variant}: four-planner races that finish", f"{ended:.1%}")
        ratios = [ratio - 1 for ratio in solo_ratios(variant)]
        result = f"{statistics.mean(ratios):+.1%} on average, {max(ratios):+.1%} at worst"
        row(f"{variant}: the sprinter alone, over the exact mean, {len(ratios)} positions", result)


if __name__ == "__main__":
    main()
