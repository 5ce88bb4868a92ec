"""The exact time that a car takes on a route."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import gt
from typing import TYPE_CHECKING, Any

from catan_lab._display import figure
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Racer
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards, Counts, counts_of_one, less
from catan_lab.forecast.distribution import TableEffect
from catan_lab.forecast.solver.layers import FINISH, HandSet, LayerKey, Payment, RaceQuestion, check_layers
from catan_lab.forecast.solver.levels import TOLERANCE
from catan_lab.forecast.times import RaceForecast, with_builds
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.track import Step, bill_of, rally_graph, track_of

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

    from catan_lab.plotting.island import Map


_BULK = 3  # cards of one resource in a bill that earn it sets of hands of its own; fewer gives more, but smaller sets
_PACE_WITHOUT_STASH = 0.75  # see `Question.pace`; `benchmarks/tolerance.py` shows whether it keeps the error honest
_ALL_BUT_SURE = 1 - 1e-12

CAR_AT_A_TABLE = TableEffect(
    medians=(1.03, 1.14),
    early_scale=0.096,
    late_scales=(0.113, 0.16),
    mean_error=0.25,
    usual_options=("hand_limit", "player_trades", "stash", "rally_graph"),
)

STASHES = [(counts_of_one(resource, 1), f"stash 1 {resource}") for resource in RESOURCES]


class CarQuestion(RaceQuestion):
    """What the steps of some routes cost, whether the car is held to one of them or chooses."""

    stage_name = "tile"

    def __init__(self, racer: Racer, builds: Iterable[Build], routes: Sequence[Tiles]) -> None:
        super().__init__(racer, builds)
        self.routes, self.tiles, self.marks = routes, routes[0], routes[0][1:]
        self.stages = self.tiles
        self.track = track_of(racer.board, racer.rules)
        self.steps, self.bill, self.is_a_choice = cache(self._steps), cache(self._bill), cache(self._is_a_choice)
        self.cards = max(sum(self.bill(route, NO_BUILDS)) for route in routes)
        self._stashed_in_bulk: list[int] = []
        if racer.rules.stash:
            self.first_level = -1
            unpaid = [less(self.bill(route, NO_BUILDS), racer.stash.counts) for route in routes]
            check_layers(max(math.prod(cards + 1 for cards in bill) for bill in unpaid))
            # Each resource told apart doubles the sets of hands, which only pays where it has many layers.
            self._stashed_in_bulk = [at for at in range(len(RESOURCES)) if max(bill[at] for bill in unpaid) >= _BULK]
        else:
            # Saving up for several steps at once takes hands that the first levels lack.
            self.pace = _PACE_WITHOUT_STASH
            self.aims |= {bill_of([step]) for route in routes for step in self.steps(route, NO_BUILDS)}

    def _steps(self, ahead: Tiles, built: Built) -> tuple[Step, ...]:
        return self.track.steps_along(self.positions.racers[built].roads, ahead)

    def _bill(self, ahead: Tiles, built: Built) -> Counts:
        return bill_of(self.steps(ahead, built))

    def _is_a_choice(self, ahead: Tiles, built: Built) -> tuple[bool, ...]:
        """For each step, whether its moment is a choice: it is a try, or more builds can make it cheaper."""
        later = [self.steps(ahead, more) for more in self.positions.racers if more > built]
        return tuple(
            step.chance < 1 or any(steps[at].cards < step.cards for steps in later)
            for at, step in enumerate(self.steps(ahead, built))
        )

    def chance_of(self, here: str, there: str) -> float:
        """For a car with a choice of steps. Even a sure exit from the desert is a try, so none can follow a failure."""
        chance = self.track.chance_in_a_turn(self.track.step((), here, there))
        return min(chance, _ALL_BUT_SURE) if here == self.racer.board.desert else chance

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


class RallyQuestion(CarQuestion):
    """A layer is the tiles ahead (the car's own first), their unpaid bill, and the builds made.

    Stashing a card is paying it early, and the car moves on as soon as the stash covers a step. Driving is a
    choice only out of the desert, or where a road still to be built would halve the price. Once neither lies
    ahead, the bill alone matters and the tiles are dropped from the key, so different routes share layers.
    With the stash off, the bill stays empty and every step is a payment from the hand.
    """

    def __init__(self, racer: Racer, builds: Iterable[Build], routes: Sequence[Tiles]) -> None:
        super().__init__(racer, builds, routes)
        self.saving, self.bill_beyond = cache(self._saving), cache(self._bill_beyond)

    def __reduce__(self) -> tuple[Any, ...]:
        return RallyQuestion, (self.racer, self.positions.builds, self.routes)

    def _bill_beyond(self, ahead: Tiles, built: Built) -> Counts:
        """That of all steps after the next."""
        return self.bill(ahead[1:], built)

    def _saving(self, ahead: Tiles, before: Built, after: Built) -> Counts:
        return less(self.bill(ahead, before), self.bill(ahead, after))

    def key(self, passed: int, stash: Counts, built: Built) -> LayerKey:
        return self.start_of(self.tiles[passed:], stash, built)

    def start_of(self, ahead: Tiles, stash: Counts, built: Built) -> LayerKey:
        unpaid = less(self.bill(ahead, built), stash) if self.racer.rules.stash else NO_CARDS
        return self._drive_while_paid(ahead, unpaid, built)

    def _due(self, ahead: Tiles, unpaid: Counts, built: Built) -> Counts:
        """What the hand must add for the next step."""
        if self.racer.rules.stash:
            return less(unpaid, self.bill_beyond(ahead, built))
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
                to = self._drive_while_paid(ahead[1:], less(unpaid, due), built)
                payments.append(Payment(due, to, "", self.track.chance_in_a_turn(step)))
        for at, (card, move) in enumerate(STASHES):
            if unpaid[at]:
                left = (*unpaid[:at], unpaid[at] - 1, *unpaid[at + 1 :])
                payments.append(Payment(card, self._drive_while_paid(ahead, left, built), move))
        return payments

    def hand_set(self, key: LayerKey) -> HandSet:
        return HandSet(tuple(filter(key[1].__getitem__, self._stashed_in_bulk)))

    def after_build(self, key: LayerKey, built: Built) -> LayerKey:
        ahead, unpaid, before = key
        saved = self.saving(ahead, before, built)
        return self._drive_while_paid(ahead, less(unpaid, saved) if any(saved) else unpaid, built)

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
        return less(self.bill(self.tiles[self.passed(key) :], built), unpaid) if self.racer.rules.stash else None

    def drives(self, before: int, after: int) -> list[str]:
        return [f"drive {tile}" for tile in self.marks[before:after]]


class RallyForecast(RaceForecast):
    """How many own turns a car takes on its route. `rally_time` gives one.

    It is a `Distribution`, and also has the `route`, a `timetable`, the best moves (`advice`) and a map.

    Examples
    --------
    >>> cl.rally_time(me, "C2 D1 E1").timetable.place.tolist()
    ['D1', 'E1']
    """

    _table_effect = CAR_AT_A_TABLE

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


def route_time(
    racer: Racer, route: Tiles, builds: Iterable[Build] = (), tolerance: float = TOLERANCE, by_turn: int | None = None
) -> RallyForecast:
    """`rally_time` on a route that is known to be whole."""
    race = RallyQuestion(racer, builds, [route])
    return RallyForecast(with_builds(f"Rally {' '.join(route)}", race.positions.builds), race, tolerance, by_turn)
