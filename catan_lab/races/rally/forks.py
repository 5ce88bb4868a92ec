"""The layers of a car that chooses its route as the cards come. docs/solver.md says which are left out, and why."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, pairwise
from operator import add, ge
from typing import Any, NamedTuple

import networkx as nx

from catan_lab._progress import check_wanted
from catan_lab._threads import unlocked_property
from catan_lab.board.places import TILES, Tiles, add_up
from catan_lab.board.racer import NO_BUILDS, Built, Positions, Racer
from catan_lab.board.resources import NO_CARDS, Counts, less
from catan_lab.board.rules import Rules
from catan_lab.errors import LimitError
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.forecast.solver.flow import passing_times
from catan_lab.forecast.solver.hands import Hands, TooManyHandsError
from catan_lab.forecast.solver.layers import FINISH, HandSet, LayerKey, Payment, Schedule, Stage, check_layers
from catan_lab.forecast.solver.policy import Policy
from catan_lab.forecast.solver.solver import Solver
from catan_lab.races.rally.contest import Contest, Routes
from catan_lab.races.rally.forecast import STASHES, CarQuestion

# Each of these trades layers against turns lost; `benchmarks/driving.py` shows both.
_WORTH_OF_A_LAYER = 0.064  # times the slack squared: what a route must save in a layer, times that layer's chance
_SURE_LAYER = 0.25  # the share of the slack that a route must save even in a layer that is sure to be reached
_RARE, _MOST_RARE = 0.2, 1e-3  # a layer is rare with a chance under this times the slack squared, and under this
_SLACK_STEP, _MOST_SLACK = (
    2.5,
    3,
)  # by which it grows for each build until a question fits; past which one route is left
_COARSE_SLACK = 0.07  # for hints and the review
_SMALL_HAND = 4  # cards; a first hand of no more counts as held in every layer, which keeps the sets few
_FIRST_ROLLS = 2  # cards that a first turn is taken to get from the dice

# The error. Higher values give a safer one, and take more layers and levels.
_REAL_SHARE = 0.17  # of a loss in the relaxed race, where a car may hold all its cards to the end
_LOSS_PER_SLACK = 0.8  # more, for layers that the play comes to more often than was guessed
_HAND_PACE = 0.12  # see `Question.pace`

# Sizes, in hands at level 0.
_LAYER_SIZE = 1000  # what a layer takes in time and memory, beyond its hands
_MOST_HANDS = 1_000_000  # in one set

# With no stash.
_DETOUR = 2  # steps more than the quickest fixed route has tiles
_ANY_STEP_LEVEL = 1  # of the set of hands that shows which steps are taken
_SELDOM = 0.01  # times the slack: the chance under which a step counts as not taken

# The guess at where the race goes. A poor one costs layers, and the play adapts to it.
_FOR_ANOTHER_ROUTE = 0.3  # how readily a card is stashed that the leading route does not need
_FOR_ALL_ROUTES = 4  # how much more readily one is bought that every route needs
_TRICKLE = 0.02  # cards a turn that even the poorest racer is taken to buy
_ENTERING, _TRYING, _BUILDING = 0.8, 0.05, 0.04  # the chance of each before the next card is stashed
_OFF_THE_LEAD = 0.1  # the factor on those for a step that the leading route does not take
_PER_CARD_DUE = 0.05  # and for each card that the hand must add


class _Leg(NamedTuple):
    """A way from the car's tile, and the routes that go on from its end."""

    tiles: Tiles  # without the car's own
    bill: Counts
    chance: float  # of a turn's tries
    onward: Routes


class _Outlook(NamedTuple):
    """What some routes from one tile ask for."""

    most: Counts  # that any of them takes from the stash
    least: Counts
    legs: list[_Leg]  # up to where the car next has to commit itself; none at the finish
    shared_step: _Leg | None  # the next step, if all take it and its moment is no choice


class _Layers(NamedTuple):
    advances: dict[LayerKey, list[Payment]]
    hand_sets: dict[LayerKey, HandSet]
    renamed: dict[LayerKey, LayerKey]  # what a key becomes once its layer's routes are settled
    loss: float  # the mean turns that the dropped routes would have saved in the relaxed race
    size: float  # in hands


def _place_of(key: LayerKey) -> Hashable:
    """All keys with several routes are one layer, if the rest of them is the same."""
    driven, routes, stash, built = key
    return key if len(routes) == 1 else (driven, stash, built)


class _Arrivals:
    """The layers still to be unfolded. It gives each in order, with the keys that came to it and its chance."""

    def __init__(self, order: Callable[[LayerKey], tuple[int, ...]]) -> None:
        self._order, self._counter = order, count()
        self._waiting: list[tuple[tuple[int, ...], int, Hashable]] = []
        self._keys: dict[Hashable, list[LayerKey]] = {}
        self._chances: dict[Hashable, float] = {}

    def add(self, key: LayerKey, chance: float) -> None:
        if key is FINISH:
            return
        place = _place_of(key)
        if place not in self._keys:
            self._keys[place], self._chances[place] = [], 0.0
            heapq.heappush(self._waiting, (self._order(key), next(self._counter), place))
        self._keys[place].append(key)
        self._chances[place] += chance

    def __iter__(self) -> Iterator[tuple[list[LayerKey], float]]:
        while self._waiting:
            *_, place = heapq.heappop(self._waiting)
            yield self._keys.pop(place), self._chances.pop(place)


class DrivingQuestion(CarQuestion):
    """A layer is the tiles driven, the routes still open from there, the stash that they can use, and the builds made.

    With a stash, waiting costs nothing, so the car drives only a step that all open routes share. It commits itself
    only on entering the desert, and on leaving it. With no stash it does so at every step.

    The marks are the ends of all `ways`, and last the finish. `passed` is the number of the way driven.

    A route is dropped where it would save less than about `slack` turns, and in unlikely layers more. The car may
    always commit itself at once to a `fixed` route. With several routes, `layers` raises a `LimitError` past `room`.
    """

    def __init__(self, contest: Contest, routes: Routes, slack: float, room: float, fixed: Tiles = ()) -> None:
        positions = contest.positions
        super().__init__(positions.racers[NO_BUILDS], positions.builds, sorted(routes))
        self.contest, self.slack, self._room, self._fixed = contest, slack, room, fixed
        self.ways = sorted({route[:end] for route in routes for end in range(1, len(route) + 1)})
        self._way_numbers = {way: number for number, way in enumerate(self.ways)}
        self.marks = [way[-1] for way in self.ways[1:]] + ["finish"] * (len(self.ways) > 1)
        tiles = dict.fromkeys(way[-1] for way in sorted(self.ways, key=len))
        self.stages = self.tiles = tuple(sorted(tiles, key=self.racer.rules.finish.__contains__))
        self._outlook, self._hands_in = cache(self._find_outlook), cache(self._count_hands)
        self._has_stash = self.racer.rules.stash
        self._rare = min(_RARE * slack**2, _MOST_RARE) if self._has_stash else 0.0
        self._first_stash = self.racer.stash.counts if self._has_stash else NO_CARDS
        self._first_key = self._drive_while_paid(self.ways[0], routes, self._first_stash, NO_BUILDS)
        self._incomes = {
            built: [racer.players * cards for cards in racer.income.values()]
            for built, racer in positions.racers.items()
        }
        if self._has_stash and self.racer.rules.hand_limit <= Rules().hand_limit:
            self.pace = _HAND_PACE

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.contest, frozenset(self.routes), self.slack, self._room, self._fixed)
        return DrivingQuestion, arguments, {"first_level": self.first_level, "enough_states": self.enough_states}

    # The moves

    def _leg(self, routes: Routes, tiles: Tiles, built: Built) -> _Leg:
        onward = frozenset(route[len(tiles) - 1 :] for route in routes if route[: len(tiles)] == tiles)
        return _Leg(tiles[1:], self.bill(tiles, built), self.chance_of(*tiles[:2]), onward)

    def _up_to_commitment(self, route: Tiles) -> Tiles:
        desert = self.racer.board.desert
        if route[0] == desert or not self._has_stash:
            return route[:2]
        return route[: route.index(desert) + 1] if desert in route else route

    def _find_outlook(self, routes: Routes, built: Built) -> _Outlook:
        first_step = min(routes)[:2]
        if len(first_step) == 1:
            return _Outlook(NO_CARDS, NO_CARDS, [], None)
        bills = [self.bill(route, built) if self._has_stash else NO_CARDS for route in routes]
        most, least = (tuple(map(pick, zip(*bills, strict=True))) for pick in (max, min))
        legs = [self._leg(routes, tiles, built) for tiles in sorted(set(map(self._up_to_commitment, routes)))]
        is_shared = max(routes)[:2] == first_step and legs[0].chance == 1 and not self.is_a_choice(first_step, built)[0]
        return _Outlook(most, least, legs, self._leg(routes, first_step, built) if is_shared else None)

    def _drive_while_paid(self, driven: Tiles, routes: Routes, stash: Counts, built: Built) -> LayerKey:
        outlook = self._outlook(routes, built)
        while (step := outlook.shared_step) and all(map(ge, stash, step.bill)):
            driven, routes, stash = driven + step.tiles, step.onward, less(stash, step.bill)
            outlook = self._outlook(routes, built)
        return driven, routes, stash if len(routes) > 1 else tuple(map(min, stash, outlook.most)), built

    def _guessed_advances(self, key: LayerKey, leader: Tiles) -> Iterator[tuple[Payment, float]]:
        """A layer's advances, each with a guess at the chance that it is the next."""
        driven, routes, stash, built = key
        legs, staying = self._outlook(routes, built).legs, 1.0
        if not legs:
            yield Payment(NO_CARDS, FINISH, ""), 1.0
        for tiles, bill, chance, onward in legs:
            if chance < 1 or not self._has_stash or all(map(ge, stash, bill)):
                due = less(bill, stash)
                share = (_TRYING if chance < 1 else _ENTERING) * _PER_CARD_DUE ** sum(due)
                share *= 1 if leader[1 : 1 + len(tiles)] == tiles else _OFF_THE_LEAD
                if all(map(ge, stash, self._outlook(routes, built).most)):
                    share = 1 / len(legs)
                to = self._drive_while_paid(driven + tiles, onward, less(stash, bill), built)
                yield Payment(due, to, "", chance), staying * share
                staying *= 1 - share
        for at, share in self._next_card(key, less(self.bill(leader, built), stash)).items():
            card, move = STASHES[at]
            to = self._drive_while_paid(driven, routes, (*stash[:at], stash[at] + 1, *stash[at + 1 :]), built)
            yield Payment(card, to, move), staying * share

    def _next_card(self, key: LayerKey, needed: Counts) -> dict[int, float]:
        """For each resource that may be stashed, a guess at the chance that it is the next, by roll or by trade."""
        driven, routes, stash, built = key
        most, least, _, _ = self._outlook(routes, built)
        income, rates = self._incomes[built], self.economies[built].rates
        coming = list(map(add, income, self._hand_left(driven, stash, built)))
        bought = _TRICKLE + add_up([coming[at] / rates[at] for at in RESOURCE_NUMBERS if not needed[at]])
        wanted = [
            needed[at] / (income[at] + bought) * (_FOR_ALL_ROUTES if stash[at] < least[at] else 1)
            for at in RESOURCE_NUMBERS
        ]
        per_want = bought / (add_up(wanted) or 1)
        flows = {
            at: coming[at] + per_want * wanted[at] if needed[at] else _FOR_ANOTHER_ROUTE * (coming[at] + _TRICKLE)
            for at in RESOURCE_NUMBERS
            if stash[at] < most[at]
        }
        total = add_up(flows.values())
        return {at: flow / total for at, flow in flows.items()}

    def _paid(self, driven: Tiles, stash: Counts, built: Built) -> Counts:
        """The cards that the hand has given up since the start."""
        return less(tuple(map(add, stash, self.bill(driven, built))), self._first_stash)

    def _hand_left(self, driven: Tiles, stash: Counts, built: Built) -> Counts:
        """What may be left of the racer's first hand."""
        hand = self.racer.hand.counts
        if not any(hand):
            return hand
        paid = self._paid(driven, stash, built)
        return less(hand, paid) if sum(paid) < sum(hand) else NO_CARDS

    @unlocked_property
    def layers(self) -> _Layers:
        """Found from the start onwards, so that a layer's chance is known before its routes are judged."""
        arrivals = _Arrivals(self._order)
        advances: dict[LayerKey, list[Payment]] = {}
        hand_sets: dict[LayerKey, HandSet] = {}
        renamed: dict[LayerKey, LayerKey] = {}
        loss = size = 0.0
        arrivals.add(self._first_key, 1.0)
        for names, chance in arrivals:
            key, leader, lost = self._settled(names, chance)
            renamed |= {name: key for name in names if name != key}
            loss += chance * lost
            if _place_of(key) != _place_of(names[0]):
                arrivals.add(key, chance)
                continue
            driven, routes, stash, built = key
            guessed = list(self._guessed_advances(key, leader))
            if key == self._first_key and self._fixed and len(routes) > 1:
                committed = self._drive_while_paid(driven, frozenset([self._fixed[len(driven) - 1 :]]), stash, built)
                guessed.append((Payment(NO_CARDS, committed, ""), 1.0))
            advances[key] = [payment for payment, _ in guessed]
            hand_sets[key] = hand_set = self._hand_set_of(key, chance)
            for payment, share in guessed:
                arrivals.add(payment.to, chance * share)
            for build in self.positions.next[built]:
                arrivals.add(self._drive_while_paid(driven, routes, stash, built | {build}), chance * _BUILDING)
            size += _LAYER_SIZE + self._hands_in(hand_set)
            if size > self._room and len(self.routes) > 1:
                raise LimitError
            check_layers(len(advances))
            check_wanted()
        for name in reversed(renamed):  # a key can be renamed several times
            renamed[name] = renamed.get(renamed[name], renamed[name])
        return _Layers(advances, hand_sets, renamed, loss, size)

    def _settled(self, keys: list[LayerKey], chance: float) -> tuple[LayerKey, Tiles, float]:
        """One key for these, with their routes that are still in the running; the leader; and the turns lost."""
        driven, _, stash, built = keys[0]
        routes = frozenset[Tiles]().union(*(routes for _, routes, _, _ in keys))
        if len(routes) == 1 or not self._has_stash:
            return keys[0], min(routes), 0.0
        slack = self.slack * max(_SURE_LAYER, _WORTH_OF_A_LAYER * self.slack / (chance + 1e-12))
        kept, leader, lost = self.contest.judge(routes, stash, built, self._hand_left(driven, stash, built), slack)
        if keys[0] == self._first_key:
            return self._first_key, leader, 0.0
        return self._drive_while_paid(driven, kept, stash, built), leader, lost

    def _hand_set_of(self, key: LayerKey, chance: float) -> HandSet:
        driven, routes, stash, built = key
        least, hand = self._outlook(routes, built).least, self.racer.hand.counts
        has_first_hand = sum(hand) <= _SMALL_HAND or not self._has_stash
        if not has_first_hand:
            paid = self._paid(driven, stash, built)
            bought = max(0, sum(less(paid, hand)) - _FIRST_ROLLS)
            has_first_hand = sum(less(hand, paid)) > bought * min(self.economies[built].rates)
        stashed = tuple([at for at in self._stashed_in_bulk if stash[at] < least[at]])
        return HandSet(stashed, chance < self._rare, has_first_hand)

    def _count_hands(self, hand_set: HandSet) -> int:
        try:
            return Hands(self, self.racer.hand.counts, 0, 0, hand_set, _MOST_HANDS).count
        except TooManyHandsError:
            return _MOST_HANDS

    def _order(self, key: LayerKey) -> tuple[int, ...]:
        """Every payment leads to a later layer by this."""
        driven, routes, stash, built = key
        return len(routes) == 1, len(built), sum(self.bill(driven, built)) + sum(stash), len(driven)

    def loss(self) -> float:
        """An estimate of the turns that the routes left out would save, at the start and later."""
        if not self._has_stash and self.slack <= _MOST_SLACK:
            return 0.0
        at_first = self.contest.shortfall(frozenset(self.routes), self._first_stash, NO_BUILDS, self.racer.hand.counts)
        unseen = _LOSS_PER_SLACK * self.slack if self.slack <= _MOST_SLACK else 0.0
        return _REAL_SHARE * (max(0.0, at_first) + self.layers.loss) + unseen

    # As the solver sees it

    def first_key(self) -> LayerKey:
        return self._first_key

    def advances(self, key: LayerKey) -> list[Payment]:
        renamed = self.layers.renamed
        return [
            payment._replace(to=renamed[payment.to]) if payment.to in renamed else payment
            for payment in self.layers.advances[key]
        ]

    def after_build(self, key: LayerKey, built: Built) -> LayerKey:
        driven, routes, stash, _ = key
        after = self._drive_while_paid(driven, routes, stash, built)
        return self.layers.renamed.get(after, after)

    def hand_set(self, key: LayerKey) -> HandSet:
        return self.layers.hand_sets[key]

    def passed(self, key: LayerKey) -> int:
        return len(self.marks) if key is FINISH else self._way_numbers[key[0]]

    def marks_between(self, before: int, after: int) -> Sequence[int]:
        if after == len(self.marks):
            return [after - 1]
        way = self.ways[after]
        return [self._way_numbers[way[:end]] - 1 for end in range(len(self.ways[before]) + 1, len(way) + 1)]

    def drives(self, before: int, after: int) -> list[str]:
        marks = () if after == len(self.marks) else self.marks_between(before, after)
        return [f"drive {self.marks[mark]}" for mark in marks]

    def progress(self, key: LayerKey) -> dict[str, int | str]:
        driven, routes, _, _ = key
        return {"at": driven[-1], "routes": len(routes)}

    def stash(self, key: LayerKey) -> Counts | None:
        return key[2] if self._has_stash else None

    @unlocked_property
    def _open_routes(self) -> dict[tuple[Stage, Built], dict[tuple[Tiles, Routes], None]]:
        """By the car's tile and the builds made: each way there, with the routes that some layer has from there."""
        found: defaultdict[tuple[Stage, Built], dict[tuple[Tiles, Routes], None]] = defaultdict(dict)
        for driven, routes, built in dict.fromkeys((key[0], key[1], key[3]) for key in self.layers.advances):
            for at, tile in enumerate(driven):
                found[tile, built][driven[: at + 1], frozenset(driven[at:-1] + route for route in routes)] = None
        return found

    def keys_at(self, stage: Stage, stash: Counts, built: Built) -> dict[LayerKey, int]:
        held, keys = stash if self._has_stash else NO_CARDS, {}
        for driven, routes in self._open_routes.get((stage, built), ()):
            usable = tuple(map(min, held, self._outlook(routes, built).most))
            for cards in dict.fromkeys([held, usable]):
                key = self._drive_while_paid(driven, routes, cards, built)
                if (key := self.layers.renamed.get(key, key)) in self.layers.advances:
                    keys[key] = self._way_numbers[driven]
        return keys

    def open_routes(self, key: LayerKey, passed: int) -> list[Tiles]:
        driven, routes, stash, built = key
        leader = self.contest.judge(routes, stash, built, NO_CARDS, self.slack).leader
        return [driven[len(self.ways[passed]) - 1 : -1] + route for route in [leader, *sorted(routes - {leader})]]

    def shortfall(self, key: LayerKey, passed: int, stash: Counts, hand: Counts) -> float:
        """The turns that the routes which one of `keys_at` lacks would save in the relaxed race, with these cards."""
        ahead = frozenset(self.open_routes(key, passed))
        return self.contest.shortfall(ahead, stash, key[-1], hand) if self._has_stash else 0.0


class _AnyStep(CarQuestion):
    """With no stash: a car that may take any step, up to some more than a route has. Its marks are the steps."""

    def __init__(self, positions: Positions, route: Tiles) -> None:
        super().__init__(positions.racers[NO_BUILDS], positions.builds, [route])
        self.all_steps = self.track.layout.steps
        self.marks = [there for _, there in self.all_steps]
        self.aims |= {self.bill(step, NO_BUILDS) for step in self.all_steps}

    def first_key(self) -> LayerKey:
        return self.tiles[0], len(self.tiles) + _DETOUR, NO_BUILDS

    def advances(self, key: LayerKey) -> list[Payment]:
        here, steps_left, built = key
        if here in self.racer.rules.finish:
            return [Payment(NO_CARDS, FINISH, "")]
        return [
            Payment(self.bill((here, there), built), (there, steps_left - 1, built), "", self.chance_of(here, there))
            for there in self.track.onward[here]
            if self.track.layout.steps_to_finish.get(there, steps_left) < steps_left
        ]

    def passed(self, key: LayerKey) -> int:
        return 0 if key is FINISH else 1 + TILES.index(key[0])

    def marks_between(self, before: int, after: int) -> Sequence[int]:
        is_step = before and after and before != after
        return [self.all_steps.index((TILES[before - 1], TILES[after - 1]))] if is_step else []


def _routes_without_stash(positions: Positions, fixed: Tiles, within: int, slack: float) -> Routes:
    """The routes over the steps that such a car takes now and then. There are few layers, so all steps are solved."""
    race = _AnyStep(positions, fixed)
    first, racer = race.first_key(), race.racer
    policy = Policy(Solver(Schedule(race, [first]), racer.hand.counts, _ANY_STEP_LEVEL, slack), within)
    taken = nx.DiGraph(pairwise(fixed))
    for (here, there), times in zip(race.all_steps, passing_times(policy, first, racer.seat), strict=True):
        if times.sum() > _SELDOM * slack:
            taken.add_edge(here, there)
    return frozenset(map(tuple, nx.all_simple_paths(taken, fixed[0], set(racer.rules.finish) & set(taken))))


def driving_question(
    contest: Contest, slack: float, room: float, fixed: Tiles = (), within: int = 0
) -> DrivingQuestion:
    """With the least slack from `slack` up that fits into so many hands. With no stash, it needs a `fixed` route."""
    racer, least_slack = contest.positions.racers[NO_BUILDS], slack
    while True:
        routes, leader, _ = contest.at_the_start(max(least_slack, slack / 2))
        if slack > _MOST_SLACK or len(leader) == 1:
            return DrivingQuestion(contest, frozenset([fixed or leader]), slack, room)
        with suppress(LimitError):
            if not racer.rules.stash:
                routes = _routes_without_stash(contest.positions, fixed, within, slack)
            race = DrivingQuestion(contest, routes | {fixed or leader}, slack, room, fixed)
            if race.layers:
                return race
        slack *= _SLACK_STEP * max(1, len(contest.positions.builds)) if racer.rules.stash else math.inf


def coarse_question(positions: Positions, route: Tiles, room: float) -> DrivingQuestion | None:
    """For advice that must come soon; None where the car would keep to one route. `route` is the best fixed one."""
    contest = Contest(positions, route[0], _COARSE_SLACK)
    has_stash = positions.racers[NO_BUILDS].rules.stash
    race = driving_question(contest, _COARSE_SLACK, room, () if has_stash else route)
    return race if len(race.routes) > 1 else None


def steps_in_the_running(racer: Racer, start: str) -> set[str]:
    """The first steps of the routes that are worth keeping open."""
    routes = Contest(Positions(racer, ()), start, _COARSE_SLACK).at_the_start(_COARSE_SLACK).kept
    return {route[1] for route in routes}
