"""Which routes the quick estimate looks at. They serve the bots and the search for plans, never `fastest_route`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from catan_lab.board.places import NEIGHBOURS, Tiles
from catan_lab.forecast.estimate import Floats
from catan_lab.races.rally.track import Layout, Track, layout_of

DETOUR = 1  # steps more than the fewest that a fairly direct route may take
_MOST_DIRECT = 2000  # routes; the usual race has far fewer, but a graph full of tunnels could have millions

# For an edited race. Set by trial, in games between planners.
_CHEAPEST = 12  # routes
_CARDS_PER_STEP = 0.01  # so that the shorter of two equal routes comes first
_CARDS_PER_LOST_TURN = 2  # in the desert


class LikelyRoutes(NamedTuple):
    routes: list[Tiles]
    steps: list[tuple[str, str]]  # all that any of them takes
    uses: Floats  # [step, route]: 1 where the route takes the step


def likely_routes(track: Track, start: str, detour: int) -> LikelyRoutes:
    """The routes from a tile with at most `detour` steps more than the fewest. There are none from a dead end.

    In an edited race those may all be dear, as when a costly tunnel is the only short way. So there the fairly direct
    routes over land and the cheapest routes count too.
    """
    direct = _direct_routes(track.layout, start, detour)
    if not track.is_edited or not direct.routes:
        return direct
    no_tunnels = tuple((here, there) for here, there in track.layout.steps if there in NEIGHBOURS[here])
    over_land = _direct_routes(layout_of(no_tunnels, track.layout.finish), start, detour)
    return _tabulated(list(dict.fromkeys([*direct.routes, *over_land.routes, *_cheapest_routes(track, start)])))


def _tabulated(routes: list[Tiles]) -> LikelyRoutes:
    taken = [set(pairwise(tiles)) for tiles in routes]
    steps = sorted(set().union(*taken))
    uses = np.array([[step in own for own in taken] for step in steps], float)
    return LikelyRoutes(routes, steps, uses.reshape(len(steps), len(routes)))


@lru_cache(maxsize=256)
def _direct_routes(layout: Layout, start: str, detour: int) -> LikelyRoutes:
    steps_left = layout.steps_to_finish

    def continuations(tiles: Tiles) -> Iterator[Tiles]:
        if tiles[-1] in layout.finish:
            yield tiles
            return
        for there in layout.onward[tiles[-1]]:
            if there in steps_left and there not in tiles and len(tiles) + steps_left[there] <= most_steps:
                yield from continuations((*tiles, there))

    if start not in steps_left:
        return _tabulated([])
    most_steps = steps_left[start] + detour
    return _tabulated(list(islice(continuations((start,)), _MOST_DIRECT)))


def _cheapest_routes(track: Track, start: str) -> list[Tiles]:
    # Late, so that playing the usual race does not load networkx.
    import networkx as nx

    from catan_lab.races.rally.cheapest import cheapest_paths

    graph: nx.DiGraph[str] = nx.DiGraph()
    for here, there in track.layout.steps:
        if here not in track.layout.finish:
            step = track.step((), here, there)
            lost_turns = 1 / track.chance_in_a_turn(step) - 1
            graph.add_edge(here, there, weight=step.cards + _CARDS_PER_STEP + _CARDS_PER_LOST_TURN * lost_turns)
    return cheapest_paths(graph, start, track.layout.finish, _CHEAPEST)
