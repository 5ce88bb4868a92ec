"""Whether whole games go in as one player sees them: `python benchmarks/recording.py [first seed] [Rallies]`.

Half as many Regattas follow. Every third game starts from a position with "?" hands, and every second hides discards.
"""

import sys
import time
from collections import Counter

from common import heading, row
from support.masking import CardBuyer, assert_exact, enter_at_table, seen_by

import catan_lab as cl
from catan_lab.widgets.lab.match import PERSON, UNSEEN, Moment, TableState

FIRST_SEED, RALLIES = 7000, 200
BOTS = (["planner"] * 4, ["sprinter", "builder", CardBuyer], [CardBuyer] * 4, [CardBuyer] * 3)


def as_text(true, how):
    """The seconds of the slowest move."""
    game, lines = seen_by(true, "red", **how)
    slowest = 0.0
    for line, real in lines:
        start = time.perf_counter()
        game.play(line)
        slowest = max(slowest, time.perf_counter() - start)
        assert_exact(game, real, "red")
    return slowest


def at_the_table(true, how):
    game, lines = seen_by(true, "red", **how)
    table = TableState()
    table.open(Moment(game, (PERSON, *[UNSEEN] * (len(game.players) - 1)), real_dice=True))
    for line, real in lines:
        enter_at_table(table, line)
        assert_exact(table.now.game, real, "red")


def without_sightings(true, how):
    game, lines = seen_by(true, "red", says_all=False, **how)
    for line, _ in lines:
        game.play(line)


def main(first_seed=FIRST_SEED, rallies=RALLIES):
    heading()
    for variant, games in (("rally", rallies), ("regatta", rallies // 2)):
        counts, slowest = Counter(), 0.0
        for seed in range(first_seed, first_seed + games):
            true = cl.play(variant, bots=BOTS[seed % len(BOTS)], seed=seed)
            how = {"share": 0 if seed % 3 else 0.4, "hides_discards": seed // len(BOTS) % 2}
            text = "".join(line for line, _ in seen_by(true, "red", **how)[1])
            counts.update({"with a Monopoly": "play monopoly" in text, "with a short bank": "bank pays" in text})
            for way in (as_text, at_the_table, without_sightings):
                try:
                    slowest = max(slowest, way(true, how) or 0)
                except (cl.CatanError, AssertionError) as error:
                    print(variant, seed, way.__name__, repr(error), file=sys.stderr)
                else:
                    counts[way.__name__.replace("_", " ")] += 1
        for what, count in counts.items():
            row(f"{variant}, {what}", f"{count} of {games}")
        row(f"{variant}: the slowest typed move", f"{slowest:.3f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
