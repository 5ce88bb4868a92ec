"""Too long for every run: `python tests/soak.py GAMES [SEED]` plays random games and damages their files."""

import random
import sys
from collections import Counter

from support.invariants import check_game, random_game

import catan_lab as cl
from catan_lab.game.loading import read

JUNK = [*"\n \t\"'#=[]\\,:-0179٣²Ａ\ufeff\x85", "9" * 5000, "true", "1.5", "[[", "with", "from", "steals", "roll"]


def damaged(text, rng):
    """The text with up to three stretches replaced: by junk, by nothing, or by another part of itself."""
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(text)), rng.randrange(len(text))
        insert = rng.choice([rng.choice(JUNK), "", text[other : other + rng.randrange(30)]])
        text = text[:at] + insert + text[at + rng.choice([0, 1, 4, 20]) :] or "x"
    return text


def try_to_read(reader, text):
    """Whether the text was read. A refusal must be a `CatanError`; any other error ends the soak."""
    try:
        return bool(reader(text))
    except cl.CatanError:
        return False


def soak(games, seed=0):
    rng = random.Random(seed)
    seen = Counter()
    for number in range(games):
        bots = ["random"] if number % 5 else ["random", "sprinter", "builder", "planner"]
        game = random_game(rng, ("base", "rally", "regatta")[number % 3], bots, turn_limit=200)
        check_game(game)
        seen[game.ended_by] += 1
        seen["damaged games read"] += try_to_read(read, damaged(str(game.at(min(40, len(game.moves)))), rng))
        seen["damaged boards read"] += try_to_read(cl.Board.parse, damaged(str(game.board), rng))
    return seen


if __name__ == "__main__":
    print(soak(*map(int, sys.argv[1:])))
