"""Which routes are still in the running, for a car that chooses as the cards come. docs/solver.md has the method.

A route's *moments* are the runs of a fixed sample of the dice, and the turns of each run, in which it can be finished
in the relaxed race. They are the bits of one integer. So `|` gives the moments of a car that may take either of two
routes, and the bits that a route adds, per run, are the turns that it saves.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import add, or_, sub
from typing import Any, NamedTuple

import numpy as np

from catan_lab.board.building import COSTS
from catan_lab.board.places import Tiles
from catan_lab.board.racer import NO_BUILDS, Built, Positions
from catan_lab.board.resources import NO_CARDS, WAYS, Counts, chance, less
from catan_lab.forecast.estimate import steady_time
from catan_lab.forecast.kernels import Array
from catan_lab.forecast.solver.layers import Economy
from catan_lab.races.rally.relaxed import legs_from
from catan_lab.races.rally.track import bill_of, track_of

Routes = frozenset[Tiles]  # each from the car's tile
_Option = Tiles | list["_Option"]  # a route, or those that a car commits to together

# A larger sample judges a route's worth more closely, and takes longer. `benchmarks/driving.py` shows both.
_RUNS_PER_SLACK = 8  # runs in which a route saves a turn, if it saves just the slack
_FEWEST_RUNS, _MOST_RUNS = 400, 4000
_MOST_TURNS = 48  # that are sampled; a longer race is looked at only every few turns
_HORIZON = (2.5, 10)  # (a, b), where a race is followed for a * its steady time + b turns
_LONGEST = 2000  # turns; the steady time of a race that is longer still, or endless
_KEPT_BITS = 1e9  # of the moments that are remembered
_KEPT_WORTHS = 500

# Under this slack, a route through the desert keeps its twin that goes round. The relaxed race would have the car in
# the desert from the first, but a real one often waits outside until it can finish, and then should not risk a try.
_WORTH_THE_WAY_ROUND = 0.05


class Scenario(NamedTuple):
    """What a racer may have besides the stash."""

    built: Built
    spare: Counts  # the hand, less the price of those builds that are still to pay


class _Price(NamedTuple):
    bill: Counts
    to_leave_desert: Counts  # the part up to and including that step
    chance: float  # of a turn's tries; 1 if the route has none


class Verdict(NamedTuple):
    kept: Routes
    leader: Tiles  # the quickest on average
    loss: float  # the turns that the others would have saved


class Contest:
    """Judges one racer's routes from `start`, on a sample that can show a saving of `slack` turns."""

    def __init__(self, positions: Positions, start: str, slack: float) -> None:
        self.positions, self.start, self._slack = positions, start, slack
        self._racer = racer = positions.racers[NO_BUILDS]
        self._track = track_of(racer.board, racer.rules)
        self._economies = {built: Economy.of(owner) for built, owner in positions.racers.items()}
        self.candidates, self.price = cache(self._candidates), cache(self._price)
        self._earned, self._worth = cache(self._sample_income), lru_cache(_KEPT_WORTHS)(self._sample_worth)
        self._legs, self._scenarios = cache(lambda tile: legs_from(positions, tile)), cache(self._list_scenarios)
        self._arranged = cache(self._arrange)

        times, spare = _HORIZON
        turns = times * min(self._steady_time(self.candidates(start)), _LONGEST) + spare
        self._stride = math.ceil(turns / _MOST_TURNS)
        self._runs = int(np.clip(_RUNS_PER_SLACK / slack, _FEWEST_RUNS, _MOST_RUNS))
        self._turns_per_moment = self._stride / self._runs
        shape = (1 + math.ceil(turns / self._stride), self._runs)
        rolls = self._stride * racer.players
        throws = np.random.default_rng(0).multinomial(rolls, list(map(chance, WAYS)), shape)
        throws[0] = 0  # the present turn, in which only the cards held can pay
        self._throws = throws.cumsum(axis=0)
        self._can_pay = lru_cache(int(_KEPT_BITS / math.prod(shape)))(self._find_moments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Contest, (self.positions, self.start, self._slack)

    def _candidates(self, start: str) -> Routes:
        """Each route that is worth a look once the car has come as far as it may have to commit itself."""
        desert, finish = self._racer.board.desert, self._racer.rules.finish
        if start in finish:
            return frozenset([(start,)])
        if start == desert:
            beyond = (leg for there in self._track.onward[desert] for leg in self._legs(there))
            return frozenset((desert, *leg) for leg in beyond if leg[-1] in finish)
        return frozenset(leg[:-1] + rest for leg in self._legs(start) for rest in self.candidates(leg[-1]))

    def _price(self, route: Tiles, built: Built) -> _Price:
        steps = self._track.steps_along(self.positions.racers[built].roads, route)
        for at, step in enumerate(steps):
            if step.chance < 1:
                return _Price(bill_of(steps), bill_of(steps[: at + 1]), self._track.chance_in_a_turn(step))
        return _Price(bill_of(steps), NO_CARDS, 1.0)

    def _steady_time(self, routes: Routes) -> float:
        racer, prices = self._racer, [self.price(route, NO_BUILDS) for route in routes]
        unpaid = np.array([less(price.bill, racer.stash.counts) for price in prices])
        rolls = steady_time(unpaid, list(racer.income.values()), tuple(racer.rates.values()))
        return float(np.maximum(rolls / racer.players, [1 / price.chance for price in prices]).min())

    def _sample_income(self, economy: Economy, chance: float) -> Array:
        """[resource, turn, run]: the cards earned by each turn, less the wait for a try with this chance."""
        pays = np.array([dict(economy.production).get(total, NO_CARDS) for total in WAYS])
        earned = (self._throws @ pays).clip(max=_LONGEST).astype(np.int16)
        if chance < 1:
            evenly_spread = (np.arange(self._runs) + 0.5) / self._runs
            waits = (np.log(evenly_spread) / math.log(1 - chance) / self._stride).astype(int)
            first_tries = np.arange(len(earned))[:, None] - waits
            earned = earned[first_tries.clip(0), np.arange(self._runs)]
            earned[first_tries < 0] = -_LONGEST
        return np.ascontiguousarray(earned.transpose(2, 0, 1))

    def _sample_worth(self, built: Built, chance: float, resource: int, need: int) -> Array:
        """[turn, run]: the cards that one resource's surplus buys, or else minus those that it lacks."""
        economy = self._economies[built]
        spare = self._earned(economy, chance)[resource] - np.int16(need)
        return np.asarray(np.minimum(spare, spare // np.int16(economy.rates[resource])))

    def _find_moments(self, unpaid: Counts, scenario: Scenario, chance: float) -> int:
        needs = enumerate(map(sub, unpaid, scenario.spare))
        balance = reduce(add, [self._worth(scenario.built, chance, resource, need) for resource, need in needs])
        return int.from_bytes(np.packbits(balance >= 0).tobytes(), "big")

    def _moments(self, route: Tiles, stash: Counts, scenario: Scenario) -> int:
        bill, to_leave_desert, chance = self.price(route, scenario.built)
        moments = self._can_pay(less(bill, stash), scenario, 1.0)
        return moments & self._can_pay(less(to_leave_desert, stash), scenario, chance) if chance < 1 else moments

    def _list_scenarios(self, built: Built, hand: Counts) -> list[Scenario]:
        """With and without the hand, and with any of the builds that are still to come."""
        found = []
        for more in self.positions.racers:
            if more >= built:
                price = np.sum([NO_CARDS, *(COSTS[build.piece].counts for build in more - built)], axis=0).tolist()
                found += [Scenario(more, tuple(map(sub, held, price))) for held in dict.fromkeys([NO_CARDS, hand])]
        return found

    def _arrange(self, routes: Routes) -> list[_Option]:
        """Of routes that are worth the same, the first is kept: that with the fewest cards, and then steps."""
        in_order = sorted(routes, key=lambda route: (sum(self.price(route, NO_BUILDS).bill), len(route), route))
        return _by_commitment(in_order, self._racer.board.desert)

    def judge(self, routes: Routes, stash: Counts, built: Built, hand: Counts, slack: float) -> Verdict:
        """Keep the routes that save over `slack` turns in any scenario."""
        kept, loss, leaders = set[Tiles](), 0.0, []
        for scenario in self._scenarios(built, hand):
            moments = {route: self._moments(route, stash, scenario) for route in routes}
            own, of_any, _ = _thin_out(self._arranged(routes), moments, slack / self._turns_per_moment)
            kept.update(own)
            leaders.append(max((moments[route].bit_count(), -len(route), route) for route in own))
            if len(own) < len(routes):
                loss = max(loss, (_any_of(moments.values()) ^ of_any).bit_count() * self._turns_per_moment)
        if slack < _WORTH_THE_WAY_ROUND:
            kept |= routes & {tuple(tile for tile in route if tile != self._racer.board.desert) for route in kept}
        *_, leader = max(leaders)
        return Verdict(routes, leader, 0.0) if len(kept) == len(routes) else Verdict(frozenset(kept), leader, loss)

    def at_the_start(self, slack: float) -> Verdict:
        racer = self._racer
        return self.judge(self.candidates(self.start), racer.stash.counts, NO_BUILDS, racer.hand.counts, slack)

    def gain_of_choosing(self) -> float:
        """The turns that all routes save in the relaxed race, against the best single one."""
        leader = self.at_the_start(self._slack).leader
        return self.shortfall(frozenset([leader]), self._racer.stash.counts, NO_BUILDS, self._racer.hand.counts)

    def shortfall(self, routes: Routes, stash: Counts, built: Built, hand: Counts) -> float:
        """The turns that a car loses in the relaxed race by keeping to some routes from a tile, and not to all."""
        scenario = Scenario(built, hand)
        own, best = (
            _any_of(self._moments(route, stash, scenario) for route in some).bit_count()
            for some in (routes, self.candidates(min(routes)[0]))
        )
        return (best - own) * self._turns_per_moment


def _by_commitment(routes: list[Tiles], desert: str, steps_past_desert: int = 0) -> list[_Option]:
    """Once in the desert, a car has only the routes from there; and once out, only those from its exit."""
    by_way: dict[Tiles, list[Tiles]] = {}
    for route in routes:
        commits = desert in route and steps_past_desert <= 1
        by_way.setdefault(route[: route.index(desert) + 1 + steps_past_desert] if commits else route, []).append(route)
    return [
        alike[0] if len(alike) == 1 else _by_commitment(alike, desert, steps_past_desert + 1)
        for alike in by_way.values()
    ]


class _Kept(NamedTuple):
    """An option's routes that are left, and its moments."""

    routes: list[Tiles]
    hoped_for: int
    sure: int  # fewer in the desert, where a car tries one exit at a time and cannot know which will suit


def _thin_out(options: list[_Option], moments: dict[Tiles, int], slack: float, commitments: int = 0) -> _Kept:
    """Without the options that together add no more moments than the slack."""
    kept = [
        _thin_out(one, moments, slack, commitments + 1)
        if isinstance(one, list)
        else _Kept([one], moments[one], moments[one])
        for one in options
    ]
    while len(kept) > 1:
        added = _added_by_each(kept)
        least = min(added)
        if least > slack:
            break
        slack -= least
        del kept[len(kept) - 1 - added[::-1].index(least)]
    if len(kept) == 1:
        return kept[0]
    hoped_for = _any_of(one.hoped_for for one in kept)
    sure = max((one.sure for one in kept), key=int.bit_count) if commitments == 1 else hoped_for
    return _Kept([route for one in kept for route in one.routes], hoped_for, sure)


def _any_of(moments: Iterable[int]) -> int:
    return reduce(or_, moments)


def _added_by_each(options: Sequence[_Kept]) -> list[int]:
    """For each, how many moments it hopes for that no other is sure of."""
    once = twice = 0
    for _, _, sure in options:
        twice |= once & sure
        once |= sure
    added = []
    for _, hoped_for, sure in options:
        of_others = twice | (once ^ sure)
        added.append(((hoped_for | of_others) ^ of_others).bit_count())
    return added
