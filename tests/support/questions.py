"""Random small questions of all three kinds, under random options."""

import random
from collections import Counter
from functools import partial

import catan_lab as cl
from catan_lab.board.places import CORNERS, SIDES_AT
from catan_lab.board.racer import pieces_of
from catan_lab.board.resources import RESOURCES
from support.samples import random_racer

KINDS = ("purchase", "rally", "regatta")


def some_cards(rng, count):
    return dict(Counter(rng.choices(rng.sample(RESOURCES, rng.randint(1, 3)), k=count)))


def any_racer(rng, seed):
    """Decent or poor, with or without cards."""
    players = rng.choice([3, 4])
    rules = cl.Rules(
        hand_limit=rng.choice([4, 5, 7, 7, 7, 9]),
        stash=rng.random() < 0.7,
        desert_tries=rng.choice([1, 1, 3]),
        discount=rng.choice(["crossing", "touching"]),
        laps=1,
    )
    racer = random_racer(seed, players=players, seat=rng.randint(0, players), rules=rules)
    if rng.random() < 0.3:
        earning = [corner for corner in CORNERS if cl.Racer(racer.board, settlements=[corner]).production]
        corner = rng.choice(earning)
        racer = racer.replace(settlements=[corner], roads=[rng.choice(SIDES_AT[corner])])
    return racer.replace(hand=some_cards(rng, rng.choice([0, 0, 2, 5, 9])))


def random_question(seed):
    """A function that takes a `tolerance`, and gives a forecast."""
    rng = random.Random(seed)
    racer, kind = any_racer(rng, seed), KINDS[seed % len(KINDS)]
    if kind == "purchase":
        return partial(cl.time_to_afford, racer, some_cards(rng, rng.randint(1, 7)))
    sites = [f"{piece} {place}" for piece in ("city", "road") for place in pieces_of(racer).sites(piece)]
    builds = rng.sample(sites, 1) if rng.random() < 0.2 else []
    if kind == "regatta":
        start = rng.choice(racer.board.buoys)
        return partial(cl.regatta_time, racer, start, tolls_paid=rng.randint(5, 8), builds=builds)
    start = rng.choice(["C1", "C2", "C3", "C4", "C5", "D1", "D2", "D3", "D4"])
    return partial(cl.rally_time, racer, rng.choice(cl.cheapest_routes(racer, start, 2)), builds=builds)
