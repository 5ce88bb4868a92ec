"""The exact time that a car takes on a route."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import gt
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_type
from catan_lab._display import figure
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Racer, read_builds
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards, Counts, counts_of_one
from catan_lab.forecast.solver.layers import FINISH, LayerKey, Payment, RaceQuestion, check_layers
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.rally.routes import Route, read_route
from catan_lab.races.rally.track import Step, bill_of, rally_graph, track_of

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

    from catan_lab.plotting.island import Map


_BULK = 3  # cards of one resource in a bill that earn it sets of hands of its own; fewer gives more, but smaller sets
_PACE_WITHOUT_STASH = 0.75  # see `Question.pace`; `benchmarks/tolerance.py` shows whether it keeps the error honest

_STASHES = [(counts_of_one(resource, 1), f"stash 1 {resource}") for resource in RESOURCES]


def _less(cards: Counts, others: Counts) -> Counts:
    return tuple([a - b if a > b else 0 for a, b in zip(cards, others, strict=True)])  # quicker than max()


class RallyQuestion(RaceQuestion):
    """A layer is the tiles ahead (the car's own first), their unpaid bill, and the builds made.

    Stashing a card is paying it early, and the car moves on as soon as the stash covers a step. Driving is a
    choice only out of the desert, or where a road still to be built would halve the price. Once neither lies
    ahead, the bill alone matters and the tiles are dropped from the key, so different routes share layers.
    With the stash off, the bill stays empty and every step is a payment from the hand.
    """

    stage_name = "tile"

    def __init__(self, racer: Racer, builds: Iterable[Build], routes: Sequence[Tiles]) -> None:
        super().__init__(racer, builds)
        self.routes, self.tiles, self.marks = routes, routes[0], routes[0][1:]
        self.stages = self.tiles
        self.track = track_of(racer.board, racer.rules)
        self.steps, self.bill, self.is_a_choice = cache(self._steps), cache(self._bill), cache(self._is_a_choice)
        self.saving, self.bill_beyond = cache(self._saving), cache(self._bill_beyond)
        self.cards = max(sum(self.bill(route, NO_BUILDS)) for route in routes)
        self._stashed_in_bulk: list[int] = []
        if racer.rules.stash:
            self.first_level = -1
            unpaid = [_less(self.bill(route, NO_BUILDS), racer.stash.counts) for route in routes]
            check_layers(max(math.prod(cards + 1 for cards in bill) for bill in unpaid))
            # Each resource told apart doubles the sets of hands, which only pays where it has many layers.
            self._stashed_in_bulk = [at for at in range(len(RESOURCES)) if max(bill[at] for bill in unpaid) >= _BULK]
        else:
            # Saving up for several steps at once takes hands that the first levels lack.
            self.pace = _PACE_WITHOUT_STASH
            self.aims |= {bill_of([step]) for route in routes for step in self.steps(route, NO_BUILDS)}

    def __reduce__(self) -> tuple[Any, ...]:
        return RallyQuestion, (self.racer, self.positions.builds, self.routes)

    def _steps(self, ahead: Tiles, built: Built) -> tuple[Step, ...]:
        return self.track.steps_along(self.positions.racers[built].roads, ahead)

    def _bill(self, ahead: Tiles, built: Built) -> Counts:
        return bill_of(self.steps(ahead, built))

    def _bill_beyond(self, ahead: Tiles, built: Built) -> Counts:
        """That of all steps after the next."""
        return self.bill(ahead[1:], built)

    def _saving(self, ahead: Tiles, before: Built, after: Built) -> Counts:
        return _less(self.bill(ahead, before), self.bill(ahead, after))

    def _is_a_choice(self, ahead: Tiles, built: Built) -> tuple[bool, ...]:
        """For each step, whether its moment is a choice: it is a try, or more builds can make it cheaper."""
        later = [self.steps(ahead, more) for more in self.positions.racers if more > built]
        return tuple(
            step.chance < 1 or any(steps[at].cards < step.cards for steps in later)
            for at, step in enumerate(self.steps(ahead, built))
        )

    def key(self, passed: int, stash: Counts, built: Built) -> LayerKey:
        return self.start_of(self.tiles[passed:], stash, built)

    def start_of(self, ahead: Tiles, stash: Counts, built: Built) -> LayerKey:
        unpaid = _less(self.bill(ahead, built), stash) if self.racer.rules.stash else NO_CARDS
        return self._drive_while_paid(ahead, unpaid, built)

    def _due(self, ahead: Tiles, unpaid: Counts, built: Built) -> Counts:
        """What the hand must add for the next step."""
        if self.racer.rules.stash:
            return _less(unpaid, self.bill_beyond(ahead, built))
        return self.bill(ahead[:2], built)

    def _is_short(self, ahead: Tiles, unpaid: Counts, built: Built) -> bool:
        """Whether anything is due. This is asked for every payment, so it stops at the first such card."""
        if self.racer.rules.stash:
            return any(map(gt, unpaid, self.bill_beyond(ahead, built)))
        return any(self._due(ahead, unpaid, built))

    def _drive_while_paid(self, ahead: Tiles, unpaid: Counts, built: Built) -> LayerKey:
        while len(ahead) > 1:
            choices = self.is_a_choice(ahead, built)
            if self.racer.rules.stash and not any(choices):
                break
            if choices[0] or self._is_short(ahead, unpaid, built):
                return ahead, unpaid, built
            ahead = ahead[1:]
        return ((), unpaid, built) if any(unpaid) else FINISH

    def advances(self, key: LayerKey) -> list[Payment]:
        ahead, unpaid, built = key
        payments = []
        stash = self.racer.rules.stash
        if ahead and (self.is_a_choice(ahead, built)[0] or not stash):
            due, step = self._due(ahead, unpaid, built), self.steps(ahead, built)[0]
            if step.chance < 1 or not stash or not any(due):
                to = self._drive_while_paid(ahead[1:], _less(unpaid, due), built)
                payments.append(Payment(due, to, "", self.track.chance_in_a_turn(step)))
        for at, (card, move) in enumerate(_STASHES):
            if unpaid[at]:
                left = (*unpaid[:at], unpaid[at] - 1, *unpaid[at + 1 :])
                payments.append(Payment(card, self._drive_while_paid(ahead, left, built), move))
        return payments

    def stashed(self, key: LayerKey) -> tuple[int, ...]:
        return tuple(filter(key[1].__getitem__, self._stashed_in_bulk))

    def after_build(self, key: LayerKey, built: Built) -> LayerKey:
        ahead, unpaid, before = key
        saved = self.saving(ahead, before, built)
        return self._drive_while_paid(ahead, _less(unpaid, saved) if any(saved) else unpaid, built)

    def passed(self, key: LayerKey) -> int:
        if key is FINISH:
            return len(self.marks)
        ahead, unpaid, built = key
        if ahead:
            return len(self.tiles) - len(ahead)
        tails = range(len(self.marks))
        return max(at for at in tails if not any(map(gt, unpaid, self.bill(self.tiles[at:], built))))

    def stash(self, key: LayerKey) -> Counts | None:
        _, unpaid, built = key
        return _less(self.bill(self.tiles[self.passed(key) :], built), unpaid) if self.racer.rules.stash else None

    def drives(self, before: int, after: int) -> list[str]:
        return [f"drive {tile}" for tile in self.marks[before:after]]

    def tidy(self, moves: list[str]) -> list[str]:
        """Cards that were stashed one by one become one move."""
        tidied = []
        for stashing, run in groupby(moves, key=lambda move: move.startswith("stash")):
            if stashing:
                tidied.append(f"stash {Cards.read('the stash', Counter(move.split()[-1] for move in run))}")
            else:
                tidied += run
        return tidied

    def graph(self) -> nx.DiGraph[str]:
        return rally_graph(self.racer)


class RallyForecast(RaceForecast):
    """How many own turns a car takes on its route. `rally_time` gives one.

    It is a `Distribution`, and also has the `route`, a `timetable`, the best moves (`advice`) and a map.

    Examples
    --------
    >>> cl.rally_time(me, "C2 D1 E1").timetable.place.tolist()
    ['D1', 'E1']
    """

    @cached_property
    def route(self) -> Route:
        """The route, priced with the roads that the racer has at the start."""
        return Route(self.racer, self._race.tiles)

    def plot_map(self) -> Figure:
        """Draw the route, with each step's price and the mean own turns spent waiting for it."""
        from catan_lab.plotting import rally

        island = rally.route_map({"": self.route}, waits=self._waits())
        return figure(island.spec(f"{self.route}, and the mean waits"))

    def _course_map(self) -> Map:
        from catan_lab.plotting import rally

        return rally.route_map({"": self.route})


def rally_time(
    racer: Racer,
    route: Route | Iterable[str],
    *,
    builds: Iterable[str] = (),
    tolerance: float = TOLERANCE,
    by_turn: int | None = None,
) -> RallyForecast:
    """How many own turns does a car take on a route, under the best play?

    This is a solo forecast: it is exact for a racer who is alone with the dice, with no robber and no opponents.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    route : Route, str or list of str
        The tiles from where the car stands to the finish, such as "S2 A2 B2 C2 D1 E1".
    builds : list of str, optional
        Up to 10 builds that the racer may make, such as "city A1-A2-B2", "settle B3-B4-C4" or "road B2-C2". Each is
        made at the best moment, which may be never.
    tolerance : float, default 0.01
        The error to aim for in the mean, in own turns, from 0.000001 to 1.
    by_turn : int, optional
        Play for the best chance of finishing by this own turn, up to 200, and not for the least mean. Read that chance
        with `.cdf(by_turn)`. Once it is too late, the play is for the mean again.

    Returns
    -------
    RallyForecast
        A `Distribution` of own turns, the turn of finishing included.

    Raises
    ------
    CatanError
        If the route cannot be driven, a build can never be legal, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> race = cl.rally_time(me, "C2 D1 E1")
    >>> round(race.mean(), 1), round(race.cdf(10), 2)
    (8.8, 0.82)
    """
    check_type("racer", racer, Racer)
    tiles = read_route(racer, route)
    race = RallyQuestion(racer, read_builds(builds), [tiles])
    return RallyForecast(with_builds(f"Rally {' '.join(tiles)}", race.positions.builds), race, tolerance, by_turn)
