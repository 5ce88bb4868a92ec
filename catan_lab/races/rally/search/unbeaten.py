"""The routes that no other beats in cards, mean turns and spread together.

The candidates are the contenders, which hold the cheapest and the quickest routes, and the next cheapest routes, among
which a steadier one may lie. They are taken from the cheapest up. One is solved unless a route solved before beats what
it does in the kinder game.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catan_lab._progress import watched
from catan_lab.board.places import Tiles
from catan_lab.board.racer import Positions, Racer
from catan_lab.races.rally.cheapest import cheapest_paths, open_steps
from catan_lab.races.rally.forecast import RallyForecast, rally_time
from catan_lab.races.rally.search.bounds import FEW_RUNS, MANY_RUNS, LowerBounds
from catan_lab.races.rally.search.contenders import contenders_among
from catan_lab.races.rally.track import bill_of, track_of

CHEAPEST = 300  # routes that are looked at beside the contenders
_SHARED_EXCESS = 0.6  # of what sevens add to one route's spread, the share taken to hold for others; set by trial


class Merits(NamedTuple):
    """Of a route. Less is better in each."""

    cards: int
    mean: float
    std: float

    def beats(self, other: "Merits", tolerance: float) -> bool:
        """Whether it is as good in each, as far as the solver can tell. Of two equal routes, the first is kept."""
        return self.cards <= other.cards and self.mean <= other.mean + tolerance and self.std <= other.std + tolerance


def unbeaten_routes(racer: Racer, starts: Sequence[str], tolerance: float) -> list[RallyForecast]:
    """Their forecasts, the quickest first."""
    bounds = LowerBounds(Positions(racer, ()))
    cards = _candidates(racer, starts)
    kept: dict[Merits, RallyForecast] = {}
    to_beat: list[Merits] = []  # of the solved routes, with their spreads brought near those of the kinder game

    def is_beaten(merits: Merits, others: Iterable[Merits]) -> bool:
        return any(other.beats(merits, tolerance) for other in others)

    for route in watched(sorted(cards, key=lambda route: (cards[route], bounds.rough_bound(route))), "routes"):
        at_best = (Merits(cards[route], *bounds.least_mean_and_std(route, runs)) for runs in (FEW_RUNS, MANY_RUNS))
        if any(is_beaten(merits, to_beat) for merits in at_best):
            continue
        forecast = rally_time(racer, route, tolerance=tolerance)
        _, kinder_std = bounds.least_mean_and_std(route, MANY_RUNS)
        if is_beaten(Merits(cards[route], forecast.mean(), kinder_std), to_beat):
            continue  # before the spread is found, which takes longer than the mean
        merits = Merits(cards[route], forecast.mean(), forecast.std())
        added_by_sevens = merits.std - kinder_std if kinder_std < merits.std < math.inf else 0.0
        to_beat.append(merits._replace(std=merits.std - _SHARED_EXCESS * added_by_sevens))
        if not is_beaten(merits, kept):
            kept = {other: kept[other] for other in kept if not merits.beats(other, tolerance)} | {merits: forecast}
    return [kept[merits] for merits in sorted(kept, key=lambda merits: merits.mean)]


def _candidates(racer: Racer, starts: Sequence[str]) -> dict[Tiles, int]:
    """The routes to look at, with their cards. Beside the contenders, there is one for each further bill."""
    track = track_of(racer.board, racer.rules)
    bills = {route: bill_of(track.steps_along(racer.roads, route)) for route in contenders_among(racer, starts)}
    for route in _cheapest(racer, starts):
        bill = bill_of(track.steps_along(racer.roads, route))
        if bill not in bills.values():
            bills[route] = bill
    return {route: sum(bill) for route, bill in bills.items()}


def _cheapest(racer: Racer, starts: Sequence[str]) -> list[Tiles]:
    graph = open_steps(racer, starts[0], avoid_desert=False)
    graph.add_edges_from((("begin", start) for start in starts), weight=0)
    return [path[1:] for path in cheapest_paths(graph, "begin", racer.rules.finish, CHEAPEST)]
