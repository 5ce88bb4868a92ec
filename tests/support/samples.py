"""Positions for tests."""

import json
import random
from pathlib import Path

import catan_lab as cl
from catan_lab.board.places import CORNERS, NEXT_CORNERS, SIDES_AT, TILES_AT
from catan_lab.board.resources import WAYS

REFERENCE = Path(__file__).parents[1] / "reference"


def reference(name):
    return [json.loads(line) for line in (REFERENCE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def racer_of(line):
    return cl.Racer(cl.Board.parse(line["board"]), rules=cl.Rules(**line.get("rules", {})), **line["racer"])


def random_racer(seed, **options):
    """Two decent settlements with a road each, on a random board."""
    rng, board = random.Random(seed), cl.Board.random(seed)
    good = sorted(CORNERS, key=lambda at: -sum(WAYS.get(board.chips.get(tile), 0) for tile in TILES_AT[at]))[:25]
    first = rng.choice(good)
    corners = [first, rng.choice([at for at in good if at != first and at not in NEXT_CORNERS[first]])]
    return cl.Racer(board, settlements=corners, roads=[rng.choice(SIDES_AT[at]) for at in corners], **options)
