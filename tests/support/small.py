"""Small positions, and every set of builds in them."""

import random

import catan_lab as cl
from catan_lab.board.places import CORNERS_OF, SIDES
from catan_lab.board.racer import Build, pieces_of, with_build
from support.samples import random_racer


def small_position(seed):
    """Late in a race, with a few cards, and with most sides taken."""
    rng, racer = random.Random(seed), random_racer(seed)
    near = {end for side in racer.roads for end in CORNERS_OF[side]}
    taken = [
        side
        for side in SIDES
        if side not in racer.roads and rng.random() < (0.4 if near & set(CORNERS_OF[side]) else 0.6)
    ]
    racer = racer.replace(taken=taken, hand={rng.choice(["wood", "grain"]): 2, rng.choice(["brick", "ore"]): 2})
    if seed % 2:
        return racer, "rally", rng.choice(["C2", "C3", "C4"]), {}
    return racer, "regatta", "S2", {"tolls_paid": rng.randint(9, 13)}


def build_sets(racer, size):
    """Every legal set of builds that is of this size, or cannot grow."""
    sets, ends = {frozenset(): racer}, set()
    for _ in range(size):
        grown = {}
        for built, owner in sets.items():
            more = [Build(piece, at) for piece in ("road", "settle", "city") for at in pieces_of(owner).sites(piece)]
            grown |= {built | {build}: with_build(owner, build) for build in more}
            ends |= set() if more else {built}
        sets = grown
    return [sorted(map(str, built)) for built in ends | set(sets)]


def exhaustive(racer, variant, start, options, size):
    def mean(builds):
        if variant == "regatta":
            return cl.regatta_time(racer, start, builds=builds, **options).mean()
        return cl.rally_time(racer, cl.fastest_route(racer, start, builds=builds), builds=builds).mean()

    return min(map(mean, build_sets(racer, size)))
