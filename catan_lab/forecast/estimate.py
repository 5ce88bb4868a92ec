"""The quick estimate of a race time, and what it says of the next build. It is never shown as a forecast.

Cards are taken to flow in evenly. A race is over when the spare cards, traded at their rates, make up for those still
short. There are two ways to count that time:

- `steady_time` takes it literally. No real play is quicker, so it serves as a bound; and it times many bills at once.
- `turns_to_earn` allows for the dice, which leave a shortfall even where the mean income is enough. It is the closer
  guess, and the bots choose by it.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from math import inf, sqrt
from operator import add, sub
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board import building
from catan_lab.board.board import Board
from catan_lab.board.building import COSTS, Pieces
from catan_lab.board.places import CORNERS, WAYS_FROM, Tiles, add_up
from catan_lab.board.resources import RESOURCES, Counts, chance
from catan_lab.engine.table import Player

Amounts = Sequence[float]  # per resource
Floats = NDArray[np.float64]

_HOPELESS_TURNS = 1e6  # for a racer with no income; finite, so that choices can still be compared
NO_AMOUNTS: Amounts = (0.0,) * len(RESOURCES)
RESOURCE_NUMBERS = range(len(RESOURCES))
ANY = len(RESOURCES)  # in place of a resource's number, for a toll of any one resource

# What the estimate assumes of real play. These steer the bots, whose strength `benchmarks/bots.py` shows.
KEPT_IN_HAND = 0.45  # the share of an income that survives in the hand until it is needed; less favours a short bill
TURNS_PER_BLOCKED_CARD = 20  # about the wait until the robber frees a wanted card from a stash
REACH = 2  # the most new roads for one build; more finds far sites, and gives every turn more options to time
_DESERT_OVERRUN = 0.4  # what it adds that a wait in the desert is sometimes much longer than its mean
_HARBOUR_GAIN = 0.1  # what a better bank rate is worth, as a share of the income
_SPREAD = 0.8  # how far a shortfall is rounded off near zero; more favours a bill that is easily met
_HALF_SPREAD = _SPREAD / 2

# Newton's method in `turns_to_earn`. More or finer steps give a closer time, and slower bots.
_NEWTON_STEPS = range(3)
_FIRST_GUESS = 1.4  # times the turns that it would take if every card were of use
_LEAST_GUESS = 0.1  # turns
_MOST_SHRINKING = 4.0  # the factor by which one step may cut the time
_CLOSE_ENOUGH = 0.2  # the last step, as a share of the time

_SHORTAGES = tuple(product((False, True), repeat=len(RESOURCES)))  # every set of resources that could run short
_TRICKLE = 1e-9  # added to an income, so that having none gives a huge time and not an error
_COUNTS = {kind: cost.counts for kind, cost in COSTS.items()}


class IncomeAndRates(NamedTuple):
    """What buildings give a player."""

    income: Amounts  # in a round of rolls
    rates: Sequence[int]

    def plus(self, other: "IncomeAndRates") -> "IncomeAndRates":
        """Both incomes, and the better rate for each resource."""
        if other is NO_EARNINGS:
            return self
        rates = self.rates if other.rates == NO_EARNINGS.rates else tuple(map(min, self.rates, other.rates))
        return IncomeAndRates(tuple(map(add, self.income, other.income)), rates)


NO_EARNINGS = IncomeAndRates(NO_AMOUNTS, (building.BANK_RATE,) * len(RESOURCES))


@lru_cache(maxsize=64)
def corner_earnings(board: Board, players: int) -> dict[str, IncomeAndRates]:
    """What a settlement on each corner gives, and a city gives once more."""
    earnings = {}
    for corner in CORNERS:
        income = [0.0] * len(RESOURCES)
        for total, cards in building.production(board, [corner], ()).items():
            for resource, count in enumerate(cards):
                if count:
                    income[resource] += players * chance(total) * count
        best_rates = [rates[0] for rates in building.legal_rates(board, [corner])]
        earnings[corner] = IncomeAndRates(tuple(income), tuple(best_rates))
    return earnings


def earnings_of(
    corners: dict[str, IncomeAndRates], settlements: Collection[str], cities: Collection[str]
) -> IncomeAndRates:
    """What these buildings give together. `corners` is from `corner_earnings`."""
    earnings = NO_EARNINGS
    for corner in (*settlements, *cities, *cities):
        earnings = earnings.plus(corners[corner])
    return earnings


def turns_to_earn(need: Amounts, earnings: IncomeAndRates, loose: float = 0, kept: float = 1) -> float:
    """The turns to earn `need`, which is negative where cards are in hand, and `loose` more cards of any resource.

    `kept` is the share of an income that can be saved until it is needed: less than 1 without a stash.
    """
    income, rates = earnings
    # The bots' hottest code. Its sums are taken in one loop, in the order of `add_up`, and an `if` stands for `max`.
    total = needed = 0.0  # the income and the need, in cards
    buying = owed = 0.0  # the same, in what the bank would give for them
    short = []
    for resource in RESOURCE_NUMBERS:
        cards, flow, rate = need[resource], income[resource], rates[resource]
        total += flow
        buying += flow / rate
        if cards:
            needed += cards
            owed += cards / rate
            if cards > 0:
                short.append((cards, kept * flow, 0.5 - 0.5 / rate))
    if total <= 0.0:
        spare = add_up(-cards / rate if cards < 0 else -cards for cards, rate in zip(need, rates, strict=True))
        return 0.0 if spare >= loose else _HOPELESS_TURNS
    if loose:
        needed += loose
        owed += loose / max(rates)
    least = needed / total
    time = (least if least > _LEAST_GUESS else _LEAST_GUESS) * _FIRST_GUESS
    # Newton's method, for the time at which the balance with the bank is zero. A card that is still short costs a
    # whole card, not only its worth at the bank; `(gap + root) / 2` is `max(gap, 0)`, rounded off.
    for _ in _NEWTON_STEPS:
        balance = buying * time - owed
        slope = buying
        for wanted, flow, weight in short:
            gap = wanted - flow * time
            root = sqrt(gap * gap + _SPREAD * flow * time)
            balance -= weight * (gap + root)
            slope += weight * flow * (1.0 + (gap - _HALF_SPREAD) / root)
        step = balance / (slope if slope > buying else buying)
        shortest = time / _MOST_SHRINKING
        time -= step
        if time < shortest:
            time = shortest
        if abs(step) < _CLOSE_ENOUGH * time:
            break
    return least if least > time else time


def steady_time(needs: NDArray[Any], income: Sequence[float], rates: tuple[int, ...]) -> Floats:
    """For each row of cards needed, the time in which `income` meets it. A negative need is cards in hand.

    Whichever resources run short, the others must make up for them at the bank's `rates`. So the time is the longest
    over all sets of short resources, with a short card counted whole and any other as the fraction that it buys.
    """
    worth = _worth_by_shortage(rates)
    time_per_card = worth / (income @ worth + _TRICKLE)
    # With a row for each set, since NumPy finds the largest down columns several times faster than along short rows.
    times: Floats = (time_per_card.T @ needs.T).max(axis=0, initial=0.0)
    return times


def steady_times(needs: Floats, earnings: Sequence[IncomeAndRates]) -> Floats:
    """`steady_time` for several racers at once. `needs` is by racer, resource and bill; the times by racer and bill."""
    worth = np.array([_worth_by_shortage(tuple(rates)) for _, rates in earnings])
    incomes = np.array([[income] for income, _ in earnings])
    time_per_card = worth / (incomes @ worth + _TRICKLE)
    times: Floats = (time_per_card.transpose(0, 2, 1) @ needs).max(axis=1, initial=0.0)
    return times


@cache
def _worth_by_shortage(rates: tuple[int, ...]) -> Floats:
    """[resource, set of short resources]"""
    return np.where(_SHORTAGES, 1, 1 / np.array(rates)).T.copy()


class Payments(NamedTuple):
    """What lies ahead of a racer on one course, which is a route or the rest of the ring."""

    payments: Sequence[tuple[int, int]]  # in their order, each a resource's number and a count
    bill: Amounts
    loose: int  # the cards, besides the bill, that can be of any resource
    kept: float  # the share of an income that can be saved until it is needed
    tiles: Tiles = ()  # of a route
    delay: float = 0.0  # the mean turns lost in the desert
    after: Amounts = ()  # the part of the bill that lies beyond the desert

    def time(self, earnings: IncomeAndRates, held: Amounts, limit: float = inf) -> float:
        """The turns to finish with these cards in hand, or owed if negative.

        A search can save work with a `limit`: for a course that takes longer, it gets just some time over the limit.
        """
        if self.delay > limit:
            return self.delay
        need = list(map(sub, self.bill, held))
        paying = turns_to_earn(need, earnings, self.loose, self.kept)
        if not self.delay or paying > limit:
            return paying
        # Cards for the rest of the way come in while the car waits.
        need_to_exit = list(map(sub, need, self.after))
        leaving = turns_to_earn(need_to_exit, earnings, 0, self.kept) + self.delay
        rest = max(0.0, paying - leaving + self.delay)
        overrun = _DESERT_OVERRUN * min(rest, self.delay) * self.delay / (rest + self.delay)
        return max(paying, leaving) + overrun


def least_time(courses: Iterable[Payments], earnings: IncomeAndRates, held: Amounts, limit: float = inf) -> float:
    """The turns to finish by the quickest of some courses, or `limit` if none is quicker than that."""
    for course in courses:
        limit = min(limit, course.time(earnings, held, limit))
    return limit


class Assets(NamedTuple):
    """What a racer has, as far as the choice of a route depends on it."""

    roads: Collection[str]
    earnings: IncomeAndRates
    held: Amounts  # the cards in hand and stash


class CourseBook(ABC):
    """The courses of one race, on one board and under one set of rules. Each race has its own subclass.

    The defaults suit a race with one fixed course from each start. `start` and `tolls` are as in a `RacePosition`.
    """

    has_routes = False  # whether the racer chooses among courses, whose prices roads can lower

    @abstractmethod
    def quickest(self, start: str, tolls: int, racer: Assets, count: int) -> list[Payments]:
        """Up to `count` courses that would be quickest if cards flowed in evenly."""

    @abstractmethod
    def visible_progress(self, player: Player) -> float:
        """Roughly the share of the race that a player has behind them, from what opponents can see."""

    def shortlist(
        self, start: str, tolls: int, racer: Assets, count: int, also: Iterable[Tiles] = ()
    ) -> list[Payments]:
        """The routes listed in `also`, and the best `count` courses with different bills."""
        return self.quickest(start, tolls, racer, 1)

    def with_roads(self, course: Payments, roads: Collection[str]) -> Payments:
        """The same course, for a racer with these roads."""
        return course

    def road_savings(self, course: Payments, roads: Collection[str]) -> Iterable[tuple[frozenset[str], int]]:
        """For each payment that one more road would lower: the sides where it could lie, and the cards saved."""
        return ()

    def gambles(self, start: str, roads: Collection[str], held: Sequence[int]) -> list[Tiles]:
        """Routes that are slow on average, but could be finished soonest with luck."""
        return []

    def quickest_routes(self, start: str, racers: Sequence[Assets], count: int) -> list[list[Tiles]]:
        """For each of several racers, the routes that `quickest` would choose. It is faster to ask for all at once."""
        raise NotImplementedError

    def along(self, tiles: Tiles, roads: Collection[str]) -> Payments:
        """The course of a route, for a racer with these roads."""
        raise NotImplementedError

    def with_each_road(self, tiles: Tiles, roads: Collection[str], sides: Sequence[str]) -> list[Payments]:
        """For each of the `sides`, the course of a route for a racer with these roads and one more there."""
        raise NotImplementedError

    def steps_to_finish(self, tile: str) -> float:
        """The fewest steps from a tile of a route."""
        raise NotImplementedError

    def detours(self, start: str, racer: Assets, bank: Sequence[int], count: int) -> list[Payments]:
        """The best routes, longer ones included, if cards that neither the racer nor the bank has are slow to come."""
        raise NotImplementedError

    def is_free(self, here: str, there: str) -> bool:
        """Whether a step of a route costs no cards."""
        raise NotImplementedError

    def may_circle(self, here: str, there: str) -> bool:
        """Whether a step is free and leads to another free step, so that a racer could go round for ever."""
        raise NotImplementedError

    def first_payment(self, course: Payments, roads: Collection[str]) -> tuple[int, int]:
        """The resource's number and the cards to hold before the very next step or toll.

        A free step needs none. But one that `may_circle` waits for the payment beyond it, while the plan may change.
        """
        return course.payments[0]


class BuildOption(NamedTuple):
    """Moves, each a kind and a place, with what they cost and bring."""

    moves: Sequence[tuple[str, str | None]]
    cost: Counts
    earnings: IncomeAndRates
    points: float

    @property
    def payments(self) -> list[tuple[int, int]]:
        """The cost in the form of a course's payments, move by move."""
        return [(resource, count) for kind, _ in self.moves for resource, count in enumerate(_COUNTS[kind]) if count]


def build_option(
    moves: Sequence[tuple[str, str | None]], earnings: IncomeAndRates = NO_EARNINGS, points: float = 0
) -> BuildOption:
    """The option of making these moves, at their usual prices."""
    return BuildOption(moves, cost_of(*[kind for kind, _ in moves]), earnings, points)


@cache
def cost_of(*kinds: str) -> Counts:
    """The cards for one move of each of these kinds."""
    costs = [_COUNTS[kind] for kind in kinds]
    return tuple(map(sum, zip(*costs, strict=True)))


def approaches(pieces: Pieces, reach: int = REACH) -> dict[str, tuple[str, ...]]:
    """The corners in reach, each with the fewest new roads that lead there."""
    taken = pieces.taken
    ways: dict[str, tuple[str, ...]] = {corner: () for corner in pieces.ends() if corner not in taken}
    most = min(reach, pieces.left("road"))
    queue = list(ways)
    for corner in queue:
        roads = ways[corner]
        if len(roads) >= most:
            break  # the queue is in order of distance
        for side, there in WAYS_FROM[corner]:
            if there not in ways and there not in taken and side not in taken:
                ways[there] = (*roads, side)
                queue.append(there)
    return ways


def buildings(pieces: Pieces, corners: dict[str, IncomeAndRates], reach: int = REACH) -> Iterator[BuildOption]:
    """Each city and settlement in reach, with the roads that it needs. `corners` is from `corner_earnings`."""
    for corner in pieces.sites("city"):
        yield BuildOption([("city", corner)], cost_of("city"), corners[corner], 1)
    if not pieces.left("settle"):
        return
    for corner, roads in approaches(pieces, reach).items():
        if not pieces.crowding(corner):
            moves = [("road", side) for side in roads] + [("settle", corner)]
            yield BuildOption(moves, cost_of(*["road"] * len(roads), "settle"), corners[corner], 1)


def road_sites(pieces: Pieces) -> dict[str, tuple[str, ...]]:
    """The free sides in reach, each with the fewest new roads that end in it."""
    sites: dict[str, tuple[str, ...]] = {}
    roads_left = pieces.left("road")
    for corner, roads in approaches(pieces, REACH - 1).items():
        if len(roads) >= roads_left:
            continue
        for side, _ in WAYS_FROM[corner]:
            if side not in sites and side not in pieces.taken and side not in pieces.roads:
                sites[side] = (*roads, side)
    return sites


@lru_cache(maxsize=16)
def _kept_road_sites(*pieces: Collection[str]) -> dict[str, tuple[str, ...]]:
    """A bot asks on every turn, and pieces are placed far less often."""
    return road_sites(Pieces(*pieces))


def time_with(option: BuildOption, course: Payments, earnings: IncomeAndRates, held: Amounts, hand: Amounts) -> float:
    """The turns to finish if one builds first. `held` is the cards in hand and stash.

    The new income is counted from the start, and owed back for the time that building takes.
    """
    wait = turns_to_earn(list(map(sub, option.cost, hand)), earnings)
    return _time_after_wait(option, course, earnings, held, wait)


def _time_after_wait(
    option: BuildOption, course: Payments, earnings: IncomeAndRates, held: Amounts, wait: float, limit: float = inf
) -> float:
    """`wait` is the turns until the build is paid for, and `limit` is as for `Payments.time`."""
    cost, more = option.cost, option.earnings.income
    left = [held[resource] - cost[resource] - wait * more[resource] for resource in RESOURCE_NUMBERS]
    return max(wait, course.time(earnings.plus(option.earnings), left, limit))


def price_cutting_roads(
    book: CourseBook, pieces: Pieces, courses: Sequence[Payments], spare: int = 0
) -> Iterator[tuple[BuildOption, Payments]]:
    """The roads that lower a payment, each with its course as it is then. `spare` admits some that save fewer cards."""
    if not book.has_routes:
        return
    own = map(tuple, (pieces.roads, pieces.settlements, pieces.cities))
    roads_to = _kept_road_sites(*own, frozenset(pieces.taken))
    for course in courses:
        for sides, cards_saved in book.road_savings(course, pieces.roads):
            if roads_to.keys().isdisjoint(sides):
                continue
            chains = [roads_to[side] for side in sorted(sides) if side in roads_to]
            fewest = min(map(len, chains))
            shortest = [roads for roads in chains if len(roads) == fewest]
            for roads in shortest[: 1 + spare]:
                if len(roads) < cards_saved + spare:
                    option = build_option([("road", side) for side in roads])
                    yield option, book.with_roads(course, (*pieces.roads, *roads))


class TimedBuild(NamedTuple):
    """A build, with the course to take after it."""

    turns: float  # to finish
    option: BuildOption
    course: Payments


def best_builds(
    options: Iterable[tuple[BuildOption, Payments]], earnings: IncomeAndRates, held: Amounts, hand: Amounts
) -> list[TimedBuild]:
    """Things to build, each with the course to take then, the quickest to finish first."""
    timed = [TimedBuild(time_with(option, course, earnings, held, hand), option, course) for option, course in options]
    return sorted(timed, key=lambda build: build.turns)


def best_build(
    options: Iterable[tuple[BuildOption, Payments]],
    earnings: IncomeAndRates,
    held: Amounts,
    hand: Amounts,
    limit: float,
) -> TimedBuild | None:
    """The first of `best_builds`, if it finishes in at most `limit` turns. Hopeless options are not timed in full."""
    best = None
    waits: dict[Counts, float] = {}  # by cost, which many options share
    for option, course in options:
        if option.cost not in waits:
            waits[option.cost] = turns_to_earn(list(map(sub, option.cost, hand)), earnings)
        if waits[option.cost] > limit:
            continue
        turns = _time_after_wait(option, course, earnings, held, waits[option.cost], limit)
        if turns < limit or (turns == limit and best is None):
            best, limit = TimedBuild(turns, option, course), turns
    return best


class Shortlist:
    """Picks the most promising of some buildings. What does not depend on the turns left is worked out once."""

    def __init__(self, buildings: Sequence[BuildOption], earnings: IncomeAndRates) -> None:
        self.buildings = buildings
        self._gains_and_costs = [(cards_per_turn(option, earnings), sum(option.cost)) for option in buildings]

    def best(self, racing: float, count: int, least: float) -> list[BuildOption]:
        """Up to `count` buildings whose promise is over `least`, the highest first.

        A building's promise is about the cards that it brings in `racing` turns, for each that it costs.
        """
        promises = [gain * racing / cost for gain, cost in self._gains_and_costs]
        order = sorted(range(len(promises)), key=promises.__getitem__, reverse=True)
        return [self.buildings[at] for at in order[:count] if promises[at] > least]


def cards_per_turn(option: BuildOption, earnings: IncomeAndRates) -> float:
    """About what a building adds to these earnings, with a better rate at the bank counted as income."""
    has_better_rate = min(option.earnings.rates) < max(earnings.rates)
    harbour = _HARBOUR_GAIN * add_up(earnings.income) if has_better_rate else 0.0
    return add_up(option.earnings.income) + harbour
