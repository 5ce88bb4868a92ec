"""`rally_time`, and the forecast of a car that chooses its route as the cards come."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from catan_lab._checks import as_list, check_type
from catan_lab._display import figure
from catan_lab.board.places import Tiles, read_tile, tile_words
from catan_lab.board.racer import NO_BUILDS, Build, Positions, Racer, read_builds
from catan_lab.board.resources import Cards, CardsLike
from catan_lab.board.rules import Rules
from catan_lab.errors import LimitError
from catan_lab.forecast.distribution import Floats
from catan_lab.forecast.solver.layers import LayerKey
from catan_lab.forecast.solver.levels import TOLERANCE, Solution, read_tolerance, with_room_for_policy
from catan_lab.forecast.solver.policy import Policy, policy_fits, read_deadline
from catan_lab.forecast.times import Advice, Forecast, ForecastToFinish, Situation, with_builds
from catan_lab.races.rally.contest import Contest
from catan_lab.races.rally.fastest import fastest_route
from catan_lab.races.rally.forecast import CAR_AT_A_TABLE, RallyForecast, route_time
from catan_lab.races.rally.forks import DrivingQuestion, driving_question
from catan_lab.races.rally.routes import Route, read_route
from catan_lab.races.rally.track import track_of

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from plotly.graph_objects import Figure

DRIVING_TOLERANCE = 0.05  # own turns
_MAX_BUILDS = 4
_ROOM = 140e6  # hands at level 0, as `DrivingQuestion` counts them; the choices for more would not fit into memory
_SMALL = 5e6  # so small a question costs little, and is made finer than it seems to need

# How the tolerance is spent. `benchmarks/driving.py` holds it against the truth.
_HANDS_SHARE, _SLACK_SHARE = 0.2, 0.3
_LOOSEST_SLACK = 0.12  # more drops whole groups of routes, which can lose more than the estimate says
_SURE_GAIN = 0.5  # turns in the relaxed race; where choosing saves so many, no fixed route needs to be solved

# `advice` solves afresh where the routes left out would save a + b * the turns to go, in the relaxed race.
_OFF_THE_PLAY = (0.07, 0.012)


class DrivingForecast(ForecastToFinish):
    """How many own turns a car takes if it picks each step as late as it pays. `rally_time` gives one for a tile.

    It is a `Forecast`, with a distribution, `at_a_table()`, `policy()` and `chain()`.

    Attributes
    ----------
    start : str
        The car's tile.
    routes : pandas.DataFrame
        Each `route` that the car may end up taking, and its `chance`.
    places : pandas.DataFrame
        The chance of being on each tile after each own turn. `animate()` shows it on the map.
    tolerance : float
        The estimated error of the mean, which also covers the routes that were left out.

    Examples
    --------
    >>> race = cl.rally_time(me, "C2")
    >>> round(race.mean(), 1), round(cl.rally_time(me, cl.fastest_route(me, "C2")).mean(), 1)
    (8.4, 8.8)
    """

    _race: DrivingQuestion
    _table_effect = CAR_AT_A_TABLE

    def __init__(
        self, race: DrivingQuestion, allowed: Positions, tolerance: float, by_turn: int | None, fixed: Forecast | None
    ) -> None:
        """The `race` may leave out the builds that are `allowed`."""
        self.start, self._aim, self._positions = race.contest.start, tolerance, allowed
        name = with_builds(f"Rally from {self.start}", allowed.builds)
        race.enough_states = _ROOM / 3 / (1 + read_deadline(by_turn) / 2)  # the next level about doubles them
        race.first_level = 0 if race.layers.size < 1.5 * race.enough_states else -1
        super().__init__(name, race, max(1e-6, _HANDS_SHARE * tolerance), by_turn)
        if race.marks:
            self.tolerance = max(tolerance, self.tolerance + race.loss())
        if fixed:  # this play may keep to that route, but is solved over fewer hands
            self._mean = min(self.mean(), fixed.mean())

    def _solve(self, key: LayerKey, racer: Racer, seat: int, within: int) -> Solution:
        solution = with_room_for_policy(super()._solve(key, racer, seat, within), key, seat, within)
        if len(self._race.routes) > 1 and not policy_fits(solution.solver, within):
            raise LimitError  # so that fewer routes are tried
        return solution

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self._solver, self._within, with_values=not self._within)

    @cached_property
    def _times_by_way(self) -> dict[Tiles, Floats]:
        """For each way from the start, the chance of coming to its end on each own turn from 0."""
        times = [np.ones(1), *self._times]
        turns = max(map(len, times))
        return {way: np.pad(own, (0, turns - len(own))) for way, own in zip(self._race.ways, times, strict=False)}

    def _chances(self) -> dict[Tiles, float]:
        """Of the routes that are taken, the likeliest first."""
        chances = {route: float(self._times_by_way[route].sum()) for route in self._race.routes}
        total = sum(chances.values()) if math.isfinite(self.mean()) else 1
        taken = sorted(filter(chances.get, chances), key=chances.__getitem__, reverse=True)
        return {route: chances[route] / total for route in taken}

    @property
    def routes(self) -> pd.DataFrame:
        """A DataFrame of each `route` that the car may end up taking, and its `chance`, the likeliest first.

        The chances sum to that of finishing, which is 1 for any racer with an income.

        Examples
        --------
        >>> cl.rally_time(me, "C2").routes.head(2).round(2)
              route  chance
        0  C2 D2 E1    0.45
        1  C2 D1 E1    0.44
        """
        import pandas as pd

        chances = self._chances()
        return pd.DataFrame({"route": list(map(" ".join, chances)), "chance": list(chances.values())})

    @property
    def places(self) -> pd.DataFrame:
        """A DataFrame of the chance that the car is on each tile, with a row for each own turn from 0.

        A row tells how that turn ends, and sums to 1. The finish tiles come last, and together are the `cdf`.
        The play is that of `advice`, so the car waits at a fork until its choice is made.

        Examples
        --------
        >>> cl.rally_time(me, "C2").places.loc[8, ["C2", "E1"]].round(1).to_dict()
        {'C2': 0.2, 'E1': 0.5}
        """
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        standing = {tile: np.zeros_like(self._times_by_way[self.start,]) for tile in self._race.tiles}
        for way, times in self._times_by_way.items():
            standing[way[-1]] += times.cumsum()
            if len(way) > 1:
                standing[way[-2]] -= times.cumsum()
        table = pd.DataFrame(standing).clip(lower=0)
        table = table.loc[:, table.max() > 1e-12].rename_axis(index="turn", columns="tile")
        return RoundedFrame(table.div(table.sum(axis=1), axis=0))

    def graph(self) -> nx.DiGraph[str]:
        """A new graph of the race's prices, as from `rally_graph`. Each edge also has its `chance_taken`.

        Examples
        --------
        >>> graph = cl.rally_time(me, "C2").graph()
        >>> round(graph.out_degree("C2", weight="chance_taken"), 2)
        1.0
        """
        graph = self._race.graph()
        for *_, edge in graph.edges(data=True):
            edge["chance_taken"] = 0.0
        for route, chance in self._chances().items():
            for step in set(pairwise(route)):
                graph.edges[step]["chance_taken"] += chance
        return graph

    def plot_map(self) -> Figure:
        """Draw the forks, with each step as wide as its chance. Hovering at a fork says what decides it."""
        from catan_lab.plotting.rally import forks_map

        ending = "the steps that the car takes" if math.isfinite(self.mean()) else "the car may never finish"
        return figure(forks_map(self.racer, self.start, self._chances()).spec(f"{self.name}: {ending}"))

    def animate(self) -> Figure:
        """Step through `places` on the map, while the finishing turns fill up beside it: a frame for each own turn."""
        from catan_lab.plotting.places import animation
        from catan_lab.plotting.rally import forks_map

        places, island = self.places, forks_map(self.racer, self.start, self._chances(), labelled=False)
        finish_count = sum(tile in self.racer.rules.finish for tile in places)
        return figure(animation(self.name, places, self._race, island, finish_count))

    def _situation(
        self, hand: CardsLike, passed: object, stash: CardsLike | None, built: Iterable[str], seat: int, left: int
    ) -> Situation:
        self._check_unfinished()
        tile, made = self.start if passed is None else read_tile(passed), self._positions.read(built)
        if stash is None:
            stash = self.racer.stash if tile == self.start else {}
        racer = self._positions.racers[made].replace(hand=hand, stash=stash, seat=seat)
        cards, stashed = racer.hand.counts, racer.stash.counts
        if not self._within and tile not in racer.rules.finish:
            keys = self._race.keys_at(tile, stashed, made)
            likely = [key for key in keys if not self._race.hand_set(key).is_rare]
            solved = [key for key in likely if self._solver.hands(key).find(cards) is not None]
            turns = {key: self._policy.turns_to_go(key, cards, tried=False) for key in solved}
            key = min(turns, key=turns.__getitem__, default=None)
            if key and self._race.shortfall(key, keys[key], stashed, cards) <= _allowed_shortfall(turns[key]):
                return Situation(keys[key], key, cards, self._policy)
        possible = {build for more in self._positions.racers if more > made for build in more - made}
        builds = [build for build in self._positions.builds if build in possible]
        afresh: DrivingForecast = driving_time(racer, tile, builds, self._aim, left or None)
        return afresh._at_the_start()

    def _at_the_start(self) -> Situation:
        self._check_unfinished()
        return Situation(0, self._start, self.racer.hand.counts, self._policy)

    def advice(  # type: ignore[override]
        self,
        hand: CardsLike,
        *,
        at: str | None = None,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
        tried: bool = False,
        turn: int = 1,
    ) -> Advice:
        """What to do with a hand on one's own turn, after the roll: the best `.moves`, and the mean `.turns` to go.

        The moves stop at a try out of the desert: a last drive with no "end" after it, short of the finish. Ask again
        once you know how it went. After the first call, a position
        that the play often reaches takes no time. Any other, and any with a deadline, is solved afresh.

        Parameters
        ----------
        hand : dict or str
            The cards in hand, such as `{"ore": 2}` or `"2 ore"`.
        at : str, optional
            The car's tile. By default it is the start.
        stash : dict or str, optional
            The cards in the stash. By default it is the racer's own at the start, and empty elsewhere.
        built : list of str, optional
            Those of the builds given to `rally_time` that have been made.
        tried : bool, default False
            Whether this turn's tries out of the desert have failed.
        turn : int, default 1
            Which own turn this is. It matters only in a forecast with `by_turn`.

        Examples
        --------
        >>> cl.rally_time(me, "C2").advice("2 brick", stash="4 wood 3 brick").moves
        ('drive D1', 'stash 2 brick', 'drive E1')
        """
        return self._advice(hand, at, stash, built, tried, turn)

    def discard(  # type: ignore[override]
        self,
        hand: CardsLike,
        *,
        rolls_left: int = 0,
        at: str | None = None,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
        turn: int = 1,
    ) -> Cards:
        """Which cards of a hand to give up on a 7. The arguments are those of `Forecast.discard`, with `at` a tile."""
        return self._discard(hand, at, stash, built, rolls_left, turn)


def _allowed_shortfall(turns: float) -> float:
    """It falls to nothing in the last turn, so that no sure finish is missed."""
    least, per_turn = _OFF_THE_PLAY
    return (least + per_turn * turns) * min(1.0, turns - 1)


def _fine_enough(contest: Contest, tolerance: float, fixed: Tiles, within: int) -> DrivingQuestion:
    """A question whose routes left out lose no more than their share of the tolerance, or else the finest that fits."""
    allowed, room = (1 - _HANDS_SHARE) * tolerance, _ROOM / (1 + within / 2)
    race = driving_question(contest, min(_SLACK_SHARE * tolerance, _LOOSEST_SLACK), room, fixed, within)
    if race.layers.size < _SMALL and race.racer.rules.stash:
        race = driving_question(contest, race.slack / 3, room, fixed, within)
    while (excess := race.loss() / allowed) > 1 and excess * race.layers.size < room / 2:
        finer = driving_question(contest, race.slack * max(0.5, 0.9 / excess), room, fixed, within)
        if finer.slack >= race.slack:
            break
        race = finer
    return race


def driving_time(
    racer: Racer,
    start: str,
    builds: Iterable[Build] = (),
    tolerance: float = DRIVING_TOLERANCE,
    by_turn: int | None = None,
) -> DrivingForecast:
    """`rally_time` from a tile."""
    track_of(racer.board, racer.rules).check_leads_to_finish(start)
    builds, within = list(builds), read_deadline(by_turn)
    if len(builds) > _MAX_BUILDS:
        cause = f"a car that chooses its route can be given up to {_MAX_BUILDS} builds, not {len(builds)}"
        raise LimitError(cause, remedy="leave some out, or give a whole route in place of the tile")
    allowed = Positions(racer, builds)
    found = _best_that_fits(allowed, builds, start, tolerance, by_turn)
    if builds and found.tolerance > tolerance:  # the routes that made room for the builds may be worth more than they
        without = _best_that_fits(allowed, [], start, tolerance, by_turn)
        if (without.sf(within) < found.sf(within)) if within else (without.mean() < found.mean()):
            without.tolerance = max(without.tolerance, found.tolerance - (found.mean() - without.mean()))
            return without
    return found


def _best_that_fits(
    allowed: Positions, builds: list[Build], start: str, tolerance: float, by_turn: int | None
) -> DrivingForecast:
    racer, within = allowed.racers[NO_BUILDS], read_deadline(by_turn)
    contest, fixed = Contest(Positions(racer, builds), start, _SLACK_SHARE * tolerance), None
    tiles: Tiles = ()
    is_like_relaxed_race = (
        racer.rules.stash and racer.rules.hand_limit >= Rules().hand_limit and not builds and not within
    )
    if not is_like_relaxed_race or contest.gain_of_choosing() < _SURE_GAIN:
        fine = min(TOLERANCE, tolerance)
        tiles = fastest_route(racer, start, builds=list(map(str, builds)), tolerance=fine, by_turn=by_turn).tiles
        fixed = None if within else route_time(racer, tiles, builds, fine)
    race = _fine_enough(contest, tolerance, tiles, within)
    while len(race.routes) > 1:
        with suppress(LimitError):
            return DrivingForecast(race, allowed, tolerance, by_turn, fixed)
        race = driving_question(contest, 2 * race.slack if racer.rules.stash else math.inf, _ROOM, tiles)
    return DrivingForecast(race, allowed, tolerance, by_turn, fixed)


def ways_worth_a_look(racer: Racer, start: str) -> Hashable:
    """The routes that `driving_time` starts with, without the start itself, but with the price of each first step."""
    slack, track = _SLACK_SHARE * DRIVING_TOLERANCE, track_of(racer.board, racer.rules)
    routes = Contest(Positions(racer, ()), start, slack).at_the_start(slack).kept
    return frozenset((route[1:], track.steps_along(racer.roads, route[:2])) for route in routes)


def rally_time(
    racer: Racer,
    route: Route | Iterable[str],
    *,
    builds: Iterable[str] = (),
    tolerance: float | None = None,
    by_turn: int | None = None,
) -> RallyForecast | DrivingForecast:
    """How many own turns does a car take from a tile, or on a route, under the best play?

    From a tile, the car may take any way, and picks each step as late as it pays: it stashes what several routes need,
    and decides at the fork. That is never slower than the quickest fixed route, and takes some seconds to solve.

    This is a solo forecast: it is exact for a racer who is alone with the dice, with no robber and no opponents.

    Parameters
    ----------
    racer : Racer
        The player's pieces, cards, seat and rules.
    route : Route, str or list of str
        The tile where the car stands, such as "S2"; or a fixed route from there to the finish, such as
        "S2 A2 B2 C2 D1 E1".
    builds : list of str, optional
        Builds that the racer may make, such as "city A1-A2-B2", "settle B3-B4-C4" or "road B2-C2": up to 4 from a tile,
        and 10 on a route. Each is made at the best moment, which may be never.
    tolerance : float, optional
        The error to aim for in the mean, in own turns, from 0.000001 to 1. By default it is 0.05 from a tile, and 0.01
        on a route. Where that would not fit into memory, the forecast's own `tolerance` is looser.
    by_turn : int, optional
        Play for the best chance of finishing by this own turn, up to 200, and not for the least mean. Read that chance
        with `.cdf(by_turn)`. Once it is too late, the play is for the mean again.

    Returns
    -------
    DrivingForecast or RallyForecast
        A `Distribution` of own turns, the turn of finishing included. From a tile, it also has the `routes` that the
        car ends up taking. On a route, it has a `timetable`.

    Raises
    ------
    CatanError
        If no way leads to the finish, a build can never be legal, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    >>> race = cl.rally_time(me, "C2 D1 E1")
    >>> round(race.mean(), 1), round(race.cdf(10), 2)
    (8.8, 0.82)
    >>> round(cl.rally_time(me, "C2").mean(), 1)
    8.4
    """
    check_type("racer", racer, Racer)
    words = tile_words(route) if isinstance(route, str) else as_list("a route", route)
    if len(words) == 1 and not isinstance(route, Route):
        aim = read_tolerance(DRIVING_TOLERANCE if tolerance is None else tolerance)
        return driving_time(racer, read_tile(words[0]), read_builds(builds, racer.board), aim, by_turn)
    tiles = read_route(racer, words)
    aim = TOLERANCE if tolerance is None else tolerance
    return route_time(racer, tiles, read_builds(builds, racer.board), aim, by_turn)
