"""Races of one's own, edited at random."""

import networkx as nx

import catan_lab as cl
from catan_lab.board.places import LAND, NORTH, SEA
from catan_lab.board.resources import RESOURCES

FINISH = cl.Rules().finish


def edited_track(rng, board, dearest=9, finish=FINISH):
    """With closed tiles, one-way steps, new prices, free steps, tunnels and perhaps a ferry. S2 leads to the finish."""
    while True:
        track = cl.rally_graph(board)
        track.remove_nodes_from(rng.sample(LAND, rng.randint(0, 3)))
        track.remove_edges_from(rng.sample(sorted(track.edges), rng.randint(0, 12)))
        for here, there in rng.sample(sorted(track.edges), rng.randint(1, 25)):
            track[here][there].update(weight=rng.randint(0, dearest), resource=rng.choice(RESOURCES))
        for _ in range(rng.randint(0, 3)):
            here, there = rng.sample([tile for tile in (*LAND, *NORTH, "S16") if tile in track], 2)
            if here != board.desert or there in LAND:
                track.add_edge(here, there, weight=rng.randint(0, dearest), resource=rng.choice(RESOURCES))
        if leads_to_finish(track, "S2", finish):
            return track


def leads_to_finish(track, start, finish=FINISH):
    return start in track and any(tile in track and nx.has_path(track, start, tile) for tile in finish)


def edited_ring(rng, board, longest=12, dearest=4):
    """A ring of any length and direction, which may stop in harbours or zigzag, with free tolls among the others."""
    tiles = rng.sample(SEA, rng.randint(1, longest))
    if rng.random() < 0.8:
        tiles.sort(key=SEA.index, reverse=rng.random() < 0.5)
    ring = nx.DiGraph()
    for here, there in zip(tiles, tiles[1:] + tiles[:1], strict=True):
        ring.add_edge(here, there, weight=rng.randint(0, dearest), toll=rng.choice([*RESOURCES, "3:1", "3:1"]))
    return ring


def edited_race(rng, variant, board, finish=FINISH):
    """The option for `cl.Rules`."""
    if variant == "rally":
        return {"rally_graph": edited_track(rng, board, finish=finish)}
    return {"regatta_graph": edited_ring(rng, board)}
