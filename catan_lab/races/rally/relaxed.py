"""Which routes and builds are worth solving, judged by their times in a relaxed race.

In the relaxed race, sevens take nothing and the racer knows the dice beforehand, so its times can be read off a sample
of the dice with nothing to solve. Some cards can be paid on the first turn when all that was earned so far can be
traded into them, and into all that was paid before. The desert holds the car from the first turn when the bill up to
its exit could be met. For any one run of the dice, no real racer is quicker.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from operator import le
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catan_lab.board.building import COSTS, PIECES
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Build, Built, Positions, Racer, pieces_of, with_build
from catan_lab.board.resources import NO_CARDS, RESOURCES, THROWS, Counts
from catan_lab.errors import LimitError
from catan_lab.forecast.estimate import Floats, road_sites, steady_time
from catan_lab.races.race import ScreenedPlan
from catan_lab.races.rally.estimate import quickest_first
from catan_lab.races.rally.routes import open_steps
from catan_lab.races.rally.track import Step, bill_of, track_of

Ints = NDArray[np.int16]

_HORIZON = 127  # turns; a longer race counts as this long, which keeps a bound a bound
_HALVES = (64, 32, 16, 8, 4, 2, 1)  # these add up to the horizon
_INCOMES_KEPT = 8
_FEW_CUT_SHORT = 0.01  # the share of runs

_MAX_PARTIAL_ROUTES = 200_000
_FINISH = "finish"

# Runs of the dice for the bounds. More of them rule out more routes, and take longer to read.
FEW_RUNS, _RUNS = 300, 4000  # the small sample rules most routes out already
MANY_RUNS = 10_000  # for a spread, which a sample shows less well than a mean
_MARGIN = 6  # standard errors: a sample's mean strays this far about once in a billion
_STD_MARGIN = 3  # the same for a normal sample's spread; more solves more routes, and misses fewer steady ones

# The screening of plans. Larger counts miss fewer good plans and take longer.
# `benchmarks/rally_plans.py` shows the misses, against exact searches of the sets of two builds.
_SCREENING_RUNS = 600  # of the dice
_ALL_SETS_UP_TO, _MOST_BUILDS = 2, 4
_SETS_GROWN = 4  # of each larger size, for a budget of 1
_ROUTES_TIMED = 3  # for each set
_FORESIGHT = 0.5  # the share that real play gets of the gain from building only in the runs where it pays
_RELAXATION_BIAS = {"road": 0.05, "settle": 0.15, "city": 0.15}  # turns by which the relaxed race flatters each build


class SampledIncome(NamedTuple):
    """What a racer has earned and spent in each run of the dice."""

    racer: Racer  # with the builds made
    earned: Ints  # [run, turn, resource], the hand included
    spent: Ints  # [resource], or [run, resource]


class RelaxedRace:
    """One fixed sample of the dice, for a racer's seat."""

    def __init__(self, racer: Racer, runs: int) -> None:
        self._track = track_of(racer.board, racer.rules)
        rng = np.random.default_rng(0)
        self._totals = np.array(THROWS, np.int8)[rng.integers(36, size=(racer.players, runs, _HORIZON), dtype=np.int8)]
        self._totals[racer.seat :, :, 0] = 7  # a 7 pays nothing, so it stands for no roll
        # Evenly spread, since the desert's wait varies more than all else.
        self._desert_draws = (np.arange(runs) + 0.5) / runs
        self._runs = np.arange(runs)
        self._earned = lru_cache(_INCOMES_KEPT)(self._add_up_payouts)

    def _add_up_payouts(self, production: tuple[tuple[int, Counts], ...]) -> Ints:
        """[run, turn, resource]: what these payouts add up to by each turn."""
        pays = np.zeros((13, len(RESOURCES)), np.int16)
        for total, cards in production:
            pays[total] = cards
        return np.cumsum(sum(pays.take(totals, axis=0) for totals in self._totals), axis=1, dtype=np.int16)

    def _earned_by(self, racer: Racer) -> Ints:
        return self._earned(tuple((total, cards.counts) for total, cards in racer.production.items()))

    def sample(self, racer: Racer, pieces: Sequence[str] = ()) -> SampledIncome:
        """For a racer whose buildings all pay from the first turn, and who still owes the price of these pieces."""
        spent = np.array([COSTS[piece].counts for piece in pieces], np.int16).reshape(-1, len(RESOURCES)).sum(axis=0)
        earned = self._earned_by(racer) + np.array(racer.hand.counts, np.int16)
        return SampledIncome(racer, earned, spent.astype(np.int16))

    def after_build(self, income: SampledIncome, piece: str, owner: Racer) -> SampledIncome:
        """With a piece built as soon as it can be paid. `owner` is the racer who has it.

        The trades for a building cannot be taken back. That is closer to real play, but no longer a bound on it.
        """
        spent = income.spent + np.array(COSTS[piece].counts, np.int16)
        if piece == "road":
            return SampledIncome(owner, income.earned, spent)
        built_on = self._first_turn_affording(income, spent).clip(max=_HORIZON - 1)
        more = self._earned_by(owner) - self._earned_by(income.racer)
        more = np.maximum(more - more[self._runs, built_on][:, None], 0)
        spare = income.earned[self._runs, built_on] - spent
        return SampledIncome(owner, income.earned + more, spent + self._trades(spare, income.racer))

    def _trades(self, spare: Ints, racer: Racer) -> Ints:
        """[run, resource]: the cards given less those taken, if the largest piles are traded for all that is short."""
        rates = np.array(list(racer.rates.values()), np.int16)
        given = spare.clip(max=0)
        short = -given.sum(axis=1)
        for lot in range(short.max()):
            piles = ((spare - given) / rates).argmax(axis=1)
            given[self._runs, piles] += rates[piles] * (short > lot)
        return given

    def _first_turn_affording(self, income: SampledIncome, need: Ints) -> NDArray[np.int64]:
        """For each run, the first turn (from 0) when `need` can be met, by bisection."""
        rates = np.array(list(income.racer.rates.values()), np.int16)
        earned = income.earned.reshape(-1, len(RESOURCES))
        first_rows = self._runs * _HORIZON
        rows = first_rows.copy()
        for half in _HALVES:
            spare = earned.take(rows + (half - 1), axis=0) - need
            rows += half * (np.minimum(spare, spare // rates) @ np.ones(len(RESOURCES), np.int16) < 0)
        return rows - first_rows

    def times(self, income: SampledIncome, steps: Sequence[Step]) -> Floats:
        """For each run, the own turns that these steps take."""

        def unpaid(some: Sequence[Step]) -> Ints:
            return np.subtract(bill_of(some), income.racer.stash.counts).clip(0).astype(np.int16)

        times: Floats = self._first_turn_affording(income, unpaid(steps) + income.spent).astype(float)
        for at, step in enumerate(steps):
            if (chance := self._track.chance_in_a_turn(step)) < 1:
                ready = self._first_turn_affording(income, unpaid(steps[: at + 1]))
                times = np.maximum(times, ready + np.floor(np.log(self._desert_draws) / math.log(1 - chance)))
        return times + 1


def _is_past_horizon(times: Floats) -> bool:
    """Whether so many runs were cut short that a sample says little more than that the race is long."""
    return bool(np.mean(times > _HORIZON) > _FEW_CUT_SHORT)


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
    """The routes from a tile that no other covers. One route covers another if it asks no more at any point."""
    racer = positions.racers[NO_BUILDS]
    ways = _uncovered(racer, _road_sets(positions), start, open_steps(racer, start, avoid_desert).adj)
    return [route.tiles for route in ways[_FINISH]]


def _road_sets(positions: Positions) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(racer.roads for racer in positions.racers.values()))


def legs_from(positions: Positions, start: str) -> list[Tiles]:
    """The ways from a tile that end at the finish or on entering the desert, and that no other such way covers."""
    racer = positions.racers[NO_BUILDS]
    onward = track_of(racer.board, racer.rules).onward | dict.fromkeys((*racer.rules.finish, racer.board.desert), ())
    ways = _uncovered(racer, _road_sets(positions), start, onward)
    return [way.tiles for end in (_FINISH, racer.board.desert) for way in ways[end]]


def contenders_among(racer: Racer, starts: Iterable[str]) -> list[Tiles]:
    """The routes from any of these tiles that no other such route covers."""
    rivals: list[_PartialRoute] = []
    for start in starts:
        for route in _uncovered(racer, [racer.roads], start, open_steps(racer, start, avoid_desert=False).adj)[_FINISH]:
            _admit(route, rivals, racer.rules.stash)
    return [route.tiles for route in rivals]


def _admit(route: _PartialRoute, rivals: list[_PartialRoute], stash: bool) -> bool:
    """Add a route to the list unless one there covers it, and drop those that it covers."""
    if any(rival.covers(route, stash) for rival in rivals):
        return False
    rivals[:] = [rival for rival in rivals if not route.covers(rival, stash)] + [route]
    return True


def _uncovered(
    racer: Racer, road_sets: Sequence[Collection[str]], start: str, onward: Mapping[str, Iterable[str]]
) -> dict[str, list[_PartialRoute]]:
    """By the tile where they end, with all finish tiles as one: the ways that no other covers."""
    track = track_of(racer.board, racer.rules)
    best: dict[str, list[_PartialRoute]] = defaultdict(list)
    queue = [_PartialRoute((start,), ((),) * len(road_sets), (), (), 1.0)]
    for route in queue:
        if len(queue) > _MAX_PARTIAL_ROUTES:
            raise LimitError(
                f"this race has more than the limit of {_MAX_PARTIAL_ROUTES:,} routes that are worth comparing; "
                "take some edges out of rally_graph, or compare cheapest_routes with rally_time"
            )
        here = route.tiles[-1]
        if not _admit(route, best[_FINISH if here in racer.rules.finish else here], racer.rules.stash):
            continue
        for there in onward[here]:
            if there not in route.tiles:
                so_far = zip(route.steps, road_sets, strict=True)
                steps = tuple((*earlier, track.step(roads, here, there)) for earlier, roads in so_far)
                bills = tuple(cards for priced in steps for cards in bill_of(priced))
                chance = steps[0][-1].chance
                way_out = (bills, chance) if chance < 1 else (route.exit_bills, route.exit_chance)
                queue.append(_PartialRoute((*route.tiles, there), steps, bills, *way_out))
    return best


class LowerBounds:
    """Lower bounds on the means of one racer's routes. With a deadline `within`, being late costs `lateness` turns.

    One is the mean in the relaxed race, where every build pays from the first turn; that is sampled, with a wide
    margin. Long races outrun the sample. For them there is the `steady_bound`: the time in which the mean income,
    traded in fractions, meets the bill. By Wald's identity, no play has a smaller mean.
    """

    def __init__(self, positions: Positions, within: int = 0, lateness: float = 0.0) -> None:
        self._positions, self._racer = positions, positions.racers[NO_BUILDS]
        self._within, self._lateness = within, lateness
        self._track = track_of(self._racer.board, self._racer.rules)
        self._relaxed, self._income = cache(partial(RelaxedRace, self._racer)), cache(self._sample_income)
        self._times, self.steady_bound = cache(self._sample_times), cache(self._steady_bound)

    def _sample_income(self, built: Built, runs: int) -> SampledIncome:
        return self._relaxed(runs).sample(self._positions.racers[built], [build.piece for build in built])

    def _sample_times(self, route: Tiles, runs: int) -> Floats:
        by_builds = [
            self._relaxed(runs).times(self._income(built, runs), self._track.steps_along(racer.roads, route))
            for built, racer in self._positions.racers.items()
        ]
        return np.asarray(np.min(by_builds, axis=0))

    def _costs(self, route: Tiles, runs: int) -> Floats:
        times = self._times(route, runs)
        return times + self._lateness * (times > self._within)

    def _steady_bound(self, route: Tiles) -> float:
        racer, rolls = self._racer, math.inf
        held = np.add(racer.hand.counts, racer.stash.counts)
        for built, after in self._positions.racers.items():
            need = self._track.bill(after.roads, route) + self._income(built, FEW_RUNS).spent - held
            (time,) = steady_time(need[None], list(after.income.values()), tuple(after.rates.values()))
            if after.production or time < 1:  # with no income, only a bill that the hand can pay is ever met
                rolls = min(rolls, float(time))
        return 1 + max(0, rolls - racer.seat) / racer.players

    def rough_bound(self, route: Tiles) -> float:
        return max(self.steady_bound(route), float(self._costs(route, FEW_RUNS).mean()))

    def rules_out(self, route: Tiles, cost: float) -> bool:
        """Whether the route surely costs more than this on average."""
        if self.steady_bound(route) > cost or _least_mean(self._times(route, FEW_RUNS)) > cost:
            return True
        # The large sample takes time, and can only help where the small one has come close.
        may_help = self._within or self._times(route, FEW_RUNS).mean() > cost
        return bool(may_help) and _least_mean(self._costs(route, _RUNS)) > cost

    def least_mean_and_std(self, route: Tiles, runs: int) -> tuple[float, float]:
        """A bound on the mean, and a low guess at the spread, which sevens seldom make smaller.

        A race that outruns the sample gets an infinite spread, so that it can win only on its cards or its mean.
        """
        times = self._times(route, runs)
        mean = max(self.steady_bound(route), _least_mean(times))
        if _is_past_horizon(times):
            return mean, math.inf
        return mean, float(times.std()) * (1 - _STD_MARGIN / math.sqrt(2 * runs))


def _least_mean(sample: Floats) -> float:
    return float(sample.mean() - _MARGIN * sample.std() / math.sqrt(len(sample)))


class _Order(NamedTuple):
    """Builds, each made as soon as it can be paid."""

    builds: tuple[Build, ...]
    built: Built  # the same, in no order
    incomes: tuple[SampledIncome, ...]  # before the first build, and after each

    @property
    def racer(self) -> Racer:
        return self.incomes[-1].racer


class _PlanScreener:
    """Times orders of builds in the relaxed race, and keeps what several of them share."""

    def __init__(self, racer: Racer, start: str) -> None:
        self._racer = racer
        self._track = track_of(racer.board, racer.rules)
        self._relaxed = RelaxedRace(racer, _SCREENING_RUNS)
        # The contenders as things are, and as they would be if each road in reach were built.
        road_sets = (racer.roads, (*racer.roads, *road_sites(pieces_of(racer))))
        onward = open_steps(racer, start, avoid_desert=False).adj
        found = (route.tiles for roads in road_sets for route in _uncovered(racer, [roads], start, onward)[_FINISH])
        self._routes = list(dict.fromkeys(found))
        self._bills = np.array([self._track.bill(racer.roads, route) for route in self._routes])
        self._waits = np.array([self._desert_wait(route) for route in self._routes])
        self._savings, self.likely_routes = cache(self._find_savings), cache(self._quickest_by_mean_income)
        self._racers = {NO_BUILDS: racer}
        self._times: dict[tuple[tuple[Build, ...], Tiles], Floats] = {}
        self.no_builds = _Order((), NO_BUILDS, (self._relaxed.sample(racer),))

    def _desert_wait(self, route: Tiles) -> float:
        return max(map(self._track.delay, self._track.steps_along((), route)))

    def _find_savings(self, road: str) -> Floats:
        """[route, resource]: the cards that one more road saves."""
        roads = (*self._racer.roads, road)
        return np.asarray(self._bills - [self._track.bill(roads, route) for route in self._routes], float)

    def longer(self, order: _Order) -> Iterator[_Order]:
        """With each legal build added."""
        pieces = pieces_of(order.racer)
        for build in (Build(piece, place) for piece in PIECES for place in pieces.sites(piece)):
            built = order.built | {build}
            if built not in self._racers:
                self._racers[built] = with_build(order.racer, build)
            income = self._relaxed.after_build(order.incomes[-1], build.piece, self._racers[built])
            yield _Order((*order.builds, build), built, (*order.incomes, income))

    def times(self, order: _Order, made: int, route: Tiles) -> Floats:
        """The turns in each run, if only so many of the builds are made."""
        key, income = (order.builds[:made], route), order.incomes[made]
        if key not in self._times:
            self._times[key] = self._relaxed.times(income, self._track.steps_along(income.racer.roads, route))
        return self._times[key]

    def _quickest_by_mean_income(self, built: Built) -> list[Tiles]:
        """Of routes with one bill and one wait, only the first counts."""
        racer = self._racers[built]
        savings = [self._savings(place) for piece, place in built if piece == "road"]
        bills = self._bills - np.sum(savings, axis=0)
        price = np.sum([NO_CARDS, *(COSTS[piece].counts for piece, _ in built)], axis=0)
        needs = (bills - racer.stash.counts).clip(0) + price - racer.hand.counts
        rolls = steady_time(needs, list(racer.income.values()), tuple(racer.rates.values()))
        different: dict[tuple[float, ...], Tiles] = {}
        for at in quickest_first(rolls / racer.players, self._waits).tolist():
            different.setdefault((*bills[at], self._waits[at]), self._routes[at])
            if len(different) == _ROUTES_TIMED:
                break
        return list(different.values())

    def promise(self, order: _Order) -> float:
        """The mean turns if all the builds are made."""
        means = (self.times(order, len(order.builds), route).mean() for route in self.likely_routes(order.built))
        return round(float(min(means)), 6)

    def plans(self, order: _Order) -> Iterator[ScreenedPlan]:
        """These builds on each likely route. A build is never forced, so one may also stop after any of them."""
        for route in self.likely_routes(order.built):
            if not any(self._is_idle(build, order, route) for build in order.builds):
                times = np.array([self.times(order, made, route) for made in range(len(order.incomes))])
                decided_first, decided_last = times.mean(axis=1).min(), times.min(axis=0).mean()
                turns = decided_first + _FORESIGHT * (decided_last - decided_first)
                turns += math.fsum(_RELAXATION_BIAS[piece] for piece, _ in order.builds)
                yield ScreenedPlan(round(float(turns), 6), route, order.built)

    def _is_idle(self, build: Build, order: _Order, route: Tiles) -> bool:
        """Whether this is a road that neither halves a step nor leads to a later build."""
        if build.piece != "road":
            return False
        other_roads = set(order.racer.roads) - {build.place}
        if self._track.bill(other_roads, route) != self._track.bill(order.racer.roads, route):
            return False
        for at in range(order.builds.index(build) + 1, len(order.builds)):
            pieces = pieces_of(order.incomes[at].racer)
            if pieces._replace(roads=set(pieces.roads) - {build.place}).obstacle(*order.builds[at]):
                return False
        return True


def screen_plans(racer: Racer, start: str, budget: float) -> list[ScreenedPlan]:
    """Plans with builds, the best first. There are none if the race is too long to sample.

    Every set of up to two builds is timed on the routes that suit it. Only the best sets of each size grow further.
    """
    screen = _PlanScreener(racer, start)
    orders = [screen.no_builds]
    if all(_is_past_horizon(screen.times(orders[0], 0, route)) for route in screen.likely_routes(NO_BUILDS)):
        return []
    plans: list[ScreenedPlan] = []
    for size in range(1, _MOST_BUILDS + 1):
        best_of_set: dict[Built, _Order] = {}
        for longer in sorted(chain.from_iterable(map(screen.longer, orders)), key=screen.promise):
            best_of_set.setdefault(longer.built, longer)
        orders = list(best_of_set.values())
        plans += [plan for order in orders for plan in screen.plans(order)]
        if size >= _ALL_SETS_UP_TO:
            orders = orders[: math.ceil(_SETS_GROWN * budget)]
    # Plans that differ only in the way to a site have the very same times, and one of them is enough.
    different = {(plan.turns, plan.tiles): plan for plan in reversed(plans)}
    return sorted(different.values(), key=lambda plan: plan.turns)
