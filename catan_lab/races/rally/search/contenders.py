"""The routes worth comparing. One route covers another if it asks no more of the racer at any point."""

from collections.abc import Collection, Iterable, Sequence
from operator import le
from typing import NamedTuple

from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Positions, Racer
from catan_lab.board.resources import Counts
from catan_lab.errors import LimitError
from catan_lab.races.rally.cheapest import open_steps
from catan_lab.races.rally.track import Step, bill_of, track_of

MAX_PARTIAL_ROUTES = 200_000


class _PartialRoute(NamedTuple):
    """A route so far, priced under each set of roads that may be built."""

    tiles: Tiles
    steps: tuple[tuple[Step, ...], ...]
    bills: Counts
    exit_bills: Counts  # up to and including the step out of the desert; empty if there is none
    exit_chance: float

    def covers(self, other: "_PartialRoute", stash: bool) -> bool:
        """Whether whoever can drive `other` can drive this as soon."""
        if not all(map(le, self.bills, other.bills)) or self.exit_chance < other.exit_chance:
            return False
        if stash:
            return all(map(le, self.exit_bills, other.exit_bills))
        # Paid from the hand, the order counts too: each step must match a later and later one of the other's.
        theirs = zip(*other.steps, strict=True)
        mine = (step for step in zip(*self.steps, strict=True) if step[0].cards or step[0].chance < 1)
        return all(any(all(map(_no_dearer, step, their)) for their in theirs) for step in mine)


def _no_dearer(step: Step, other: Step) -> bool:
    return step.resource == other.resource and step.cards <= other.cards and step.chance >= other.chance


def contenders(positions: Positions, start: str, avoid_desert: bool) -> list[Tiles]:
    """The routes from a tile that no other route covers."""
    road_sets = list(dict.fromkeys(racer.roads for racer in positions.racers.values()))
    return [route.tiles for route in _uncovered(positions.racers[NO_BUILDS], road_sets, start, avoid_desert)]


def contenders_with_roads(racer: Racer, start: str, roads: Collection[str]) -> list[Tiles]:
    """The same for a racer who has these roads, which need not be legal."""
    return [route.tiles for route in _uncovered(racer, [roads], start, avoid_desert=False)]


def contenders_among(racer: Racer, starts: Iterable[str]) -> list[Tiles]:
    """The routes from any of these tiles that no other such route covers."""
    rivals: list[_PartialRoute] = []
    for start in starts:
        for route in _uncovered(racer, [racer.roads], start, avoid_desert=False):
            _admit(route, rivals, racer.rules.stash)
    return [route.tiles for route in rivals]


def _admit(route: _PartialRoute, rivals: list[_PartialRoute], stash: bool) -> bool:
    """Add a route to the list unless one there covers it, and drop those that it covers."""
    if any(rival.covers(route, stash) for rival in rivals):
        return False
    rivals[:] = [rival for rival in rivals if not route.covers(rival, stash)] + [route]
    return True


def _uncovered(
    racer: Racer, road_sets: Sequence[Collection[str]], start: str, avoid_desert: bool
) -> list[_PartialRoute]:
    track, onward = track_of(racer.board, racer.rules), open_steps(racer, start, avoid_desert)
    best: dict[str, list[_PartialRoute]] = {}
    queue = [_PartialRoute((start,), ((),) * len(road_sets), (), (), 1.0)]
    for partial in queue:
        if len(queue) > MAX_PARTIAL_ROUTES:
            raise LimitError(
                f"this race has more than the limit of {MAX_PARTIAL_ROUTES:,} routes that are worth comparing; "
                "take some edges out of rally_graph, or compare cheapest_routes with rally_time"
            )
        here = partial.tiles[-1]
        rivals = best.setdefault("finish" if here in racer.rules.finish else here, [])
        if not _admit(partial, rivals, racer.rules.stash):
            continue
        for there in onward[here]:
            if there not in partial.tiles:
                so_far = zip(partial.steps, road_sets, strict=True)
                steps = tuple((*earlier, track.step(roads, here, there)) for earlier, roads in so_far)
                bills = tuple(cards for priced in steps for cards in bill_of(priced))
                chance = steps[0][-1].chance
                way_out = (bills, chance) if chance < 1 else (partial.exit_bills, partial.exit_chance)
                queue.append(_PartialRoute((*partial.tiles, there), steps, bills, *way_out))
    return best["finish"]
