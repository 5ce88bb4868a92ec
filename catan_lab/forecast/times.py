"""Exact forecasts: how many own turns a race or a purchase takes under the best play."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from catan_lab._checks import check_bool, check_int, check_type
from catan_lab._display import figure
from catan_lab.board.building import read_cost
from catan_lab.board.racer import Build, Racer, read_builds
from catan_lab.board.resources import Cards, CardsLike, Counts
from catan_lab.board.rules import Rules
from catan_lab.errors import LimitError, ReadError, RuleError
from catan_lab.forecast.chain import Chain, as_sentence, build_chain, moves_of_turn, policy_table, read_min_visits
from catan_lab.forecast.distribution import (
    MAX_MEAN,
    Distribution,
    FittedTime,
    Floats,
    TableEffect,
    key_figures,
    usual_range,
)
from catan_lab.forecast.solver.flow import passing_times
from catan_lab.forecast.solver.layers import FINISH, LayerKey, Payment, Question, RaceQuestion
from catan_lab.forecast.solver.levels import TOLERANCE, Solution, read_tolerance, solve, with_room_for_policy
from catan_lab.forecast.solver.policy import Policy, read_deadline
from catan_lab.forecast.solver.solver import Solver

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from plotly.graph_objects import Figure

    from catan_lab.plotting.island import Map

_MAX_COST = 30  # cards, in one `time_to_afford`
_LONGEST_AT_A_TABLE = 60  # own turns of a solo mean; a longer race is far from the fitted ones

# `advice` solves once for all usual hands. More cards answer more calls at once, and make the first one slower.
_USUAL_HAND = 9  # cards
_MOST_USUAL_STATES = 40_000_000  # beyond this, solving for each hand is the lesser wait


@dataclass(frozen=True)
class Advice:
    """The best moves of one turn. You get one from `Forecast.advice`.

    Attributes
    ----------
    moves : tuple of str
        In order, in the notation of game files. The payment of `time_to_afford` is not a move, and is left out.
    turns : float
        The mean own turns to finish, this one included.
    chance : float or None
        In a forecast with `by_turn`, the chance of finishing by then.

    Examples
    --------
    >>> race = cl.regatta_time(me, "S2", laps=1)
    >>> advice = race.advice({"grain": 2})
    >>> advice.moves, round(advice.turns)
    (('sail grain', 'end'), 16)
    """

    moves: tuple[str, ...]
    turns: float
    chance: float | None = None

    def __repr__(self) -> str:
        in_time = "" if self.chance is None else f"; {self.chance:.1%} to be in time"
        return f"<{as_sentence(self.moves)}: {self.turns:.2f} own turns to finish, this one included{in_time}>"


class Situation(NamedTuple):
    """What the arguments of `advice` or `discard` describe, and the best play from there."""

    passed: int
    key: LayerKey
    hand: Counts
    policy: Policy


class Forecast(Distribution):
    """The own turns that a racer needs under the best play: a `Distribution` that can also say how to play.

    You get one from `time_to_afford`, `rally_time` or `regatta_time`. The mean is found at once, and the whole
    distribution on first use. `help(cl.Distribution)` lists the methods shared with SciPy; docs/model.md says what
    is computed.

    A forecast can be pickled and copied, so it can come back from a process pool. It takes along its mean and
    whatever else has been worked out, but not the solver's tables.

    Attributes
    ----------
    racer : Racer
        Whom the forecast is for.
    by_turn : int or None
        The own turn by which the play tries to finish; None if it plays for the least mean.
    name, unit, kind, tolerance, table
        As in `Distribution`.

    Examples
    --------
    >>> times = cl.time_to_afford(me, "city")
    >>> round(times.mean(), 1)
    8.0
    >>> times.advice({"grain": 2, "ore": 2, "wool": 4}).moves
    ('trade 4 wool for 1 ore',)
    """

    def __init__(self, name: str, race: Question, tolerance: float = TOLERANCE, by_turn: int | None = None) -> None:
        self.racer = racer = race.racer
        self._within = read_deadline(by_turn)
        self.by_turn = self._within or None
        self._race = race
        self._tolerance_asked = read_tolerance(tolerance)
        self._start = race.first_key()
        if not race.marks:
            super().__init__(name, np.ones(1).copy, 0.0, 0.0)
            return
        solution = self._solve(self._start, racer, racer.seat, self._within)
        self._solver = solution.solver
        self._least_mean = solution.mean
        if self._within:  # the mean of that play is known only from its distribution
            super().__init__(f"{name}, playing for turn {self._within}", self._finish, solution.tolerance)
        else:
            super().__init__(name, self._finish, solution.tolerance, solution.mean)

    def _summary(self) -> str:
        if not self._within:
            return super()._summary()
        return f"{self.cdf(self._within):.1%} in time; {super()._summary()}"

    def __getstate__(self) -> dict[str, Any]:
        """What has been worked out, without the solver's tables, which are large and can be laid out again."""
        return {
            name: value for name, value in vars(self).items() if name not in ("_solver", "_policy", "_usual_policy")
        }

    @cached_property
    def _solver(self) -> Solver:
        """For a copy: found in the same way again, so that it gives the same distribution."""
        return self._solve(self._start, self.racer, self.racer.seat, self._within).solver

    def _solve(self, key: LayerKey, racer: Racer, seat: int, within: int) -> Solution:
        solution = solve(self._race, key, racer.hand.counts, seat, self._tolerance_asked)
        return with_room_for_policy(solution, key, seat, within) if within else solution

    def _check_can_follow(self) -> None:
        if MAX_MEAN < self._least_mean < math.inf:
            raise LimitError(
                f"the mean is {self._least_mean:,.0f} turns, and whole distributions are given only up to {MAX_MEAN:,}",
                remedy="use mean(), or ask about a shorter race",
            )

    def _follow(self, restarts: Iterable[int] = ()) -> list[Floats]:
        """For each mark, the chance of passing it on each own turn. See `passing_times`."""
        self._check_can_follow()
        return passing_times(self._policy, self._start, self.racer.seat, restarts=set(restarts))

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self._solver, self._within)

    @cached_property
    def _usual_policy(self) -> Policy | None:
        """For every usual hand in every layer, at the level that the forecast needed; None if that is too much."""
        with suppress(LimitError):
            own = self._solver
            solver = Solver(own.schedule, own.hand, own.level, own.tolerance, any_up_to=_USUAL_HAND)
            if solver.states <= _MOST_USUAL_STATES and math.isfinite(self._least_mean):
                return Policy(solver, with_values=True)
        return None

    @cached_property
    def _times(self) -> list[Floats]:
        return self._follow() if self._race.marks else []

    def _finish(self) -> Floats:
        return self._times[-1]

    def _turns_left(self, turn: int) -> int:
        """Those before the deadline, this one included."""
        return max(0, self._within - check_int("turn", turn, 1) + 1)

    def _check_unfinished(self) -> None:
        if not self._race.marks:
            raise ReadError("the car already stands on a finish tile, so there is nothing left to choose")

    def _situation(
        self, hand: CardsLike, passed: object, stash: CardsLike | None, built: Iterable[str], seat: int, left: int
    ) -> Situation:
        self._check_unfinished()
        passed = check_int("passed", passed, 0, len(self._race.marks) - 1)
        if stash is None:
            stash = {} if passed else self.racer.stash
        racer = self.racer.replace(hand=hand, stash=stash)
        key = self._race.key(passed, racer.stash.counts, self._race.positions.read(built))
        cards = racer.hand.counts
        is_usual = not self._within and sum(cards) <= _USUAL_HAND and key in self._solver.schedule.numbers
        usual = self._usual_policy if is_usual else None
        policy = usual or Policy(self._solve(key, racer, seat, left).solver, left, with_values=not left)
        return Situation(passed, key, cards, policy)

    def advice(
        self,
        hand: CardsLike,
        *,
        passed: int = 0,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
        tried: bool = False,
        turn: int = 1,
    ) -> Advice:
        """What to do with a hand on one's own turn, after the roll: the best `.moves`, and the mean `.turns` to go.

        The moves stop at a try out of the desert. Ask again once you know how it went. The first call solves for all
        hands of up to 9 cards, so later ones take no time, unless there is a deadline or the race is very large.

        Parameters
        ----------
        hand : dict or str
            The cards in hand, such as `{"ore": 2}` or `"2 ore"`.
        passed : int, default 0
            The harbours passed or steps driven since this forecast's start.
        stash : dict or str, optional
            The cards in the stash. By default it is the racer's own at the start, and empty later.
        built : list of str, optional
            Those of the forecast's `builds` that have been made.
        tried : bool, default False
            Whether this turn's tries out of the desert have failed.
        turn : int, default 1
            Which own turn this is. It matters only in a forecast with `by_turn`.

        Examples
        --------
        >>> cl.regatta_time(me, "S2", laps=1).advice({"grain": 2, "ore": 2}).moves
        ('sail grain', 'sail ore', 'end')
        """
        return self._advice(hand, passed, stash, built, tried, turn)

    def _advice(
        self, hand: CardsLike, where: object, stash: CardsLike | None, built: Iterable[str], tried: bool, turn: int
    ) -> Advice:
        left = self._turns_left(turn)
        passed, key, cards, policy = self._situation(hand, where, stash, built, 0, left)
        race = policy.solver.question
        in_desert = key is not FINISH and bool(policy.solver.schedule.kind(key).fails)
        tried = check_bool("tried", tried) and in_desert
        moves = (*race.drives(passed, race.passed(key)), *moves_of_turn(policy, key, cards, tried, left))
        if left and key is not FINISH:
            self._check_can_follow()
            times = Distribution(self.name, passing_times(policy, key, 0, tried)[-1].copy, self.tolerance)
            return Advice(moves, times.mean(), times.cdf(left))
        return Advice(moves, policy.turns_to_go(key, cards, tried), float(left > 0) if self._within else None)

    def discard(
        self,
        hand: CardsLike,
        *,
        rolls_left: int = 0,
        passed: int = 0,
        stash: CardsLike | None = None,
        built: Iterable[str] = (),
        turn: int = 1,
    ) -> Cards:
        """Which cards of a hand to give up on a 7. There are none if it is within the limit.

        `rolls_left` counts the rolls after this 7 and before one can act: 0 on one's own roll, and at most
        `players - 1`. `turn` is the own turn in which one next acts. The other arguments are those of `advice`.

        Examples
        --------
        >>> print(cl.regatta_time(me, "S2", laps=1).discard({"grain": 1, "wool": 7}))
        4 wool
        """
        return self._discard(hand, passed, stash, built, rolls_left, turn)

    def _discard(
        self, hand: CardsLike, where: object, stash: CardsLike | None, built: Iterable[str], rolls_left: int, turn: int
    ) -> Cards:
        rolls_left = check_int("rolls_left", rolls_left, 0, self.racer.players - 1)
        left = self._turns_left(turn)
        _, key, cards, policy = self._situation(hand, where, stash, built, rolls_left + 1, left)
        if key is FINISH:
            raise RuleError("that stash covers the rest of the route, so it does not matter what is discarded")
        return policy.discard(key, cards, rolls_left, left)

    def _check_has_states(self) -> None:
        self._check_unfinished()
        if self._start is FINISH:
            raise RuleError("the stash covers the whole route, so there is nothing to choose or to wait for")

    def policy(self, min_visits: float = 1e-5) -> pd.DataFrame:
        """The best play as a table: the states that occur, with the best moves and the turns to go.

        A state is the moment after one's own roll and any discard, before one acts. Steps that are free or already
        paid for are driven at once, so the first rows may have `passed` some.

        Parameters
        ----------
        min_visits : float, default 0.00001
            Leave out the states with fewer `visits` than this. With 0, only those under about 1e-10 are left out.
            The table can have up to 250,000 rows.

        Returns
        -------
        pandas.DataFrame
            A row for each state, from the start to the finish, with these columns:

            - `passed`, and where they can differ `stash` and `built`: as in `advice`. A car that chooses its route
              has instead the tile that it is `at`, and the number of `routes` that it still keeps open.
            - `wood` to `ore`: the hand.
            - `moves`: the best moves of this turn. They stop at a try out of the desert.
            - `turns`: the mean own turns to finish, this one included.
            - `visits`: how often a race comes to this state, on average. All visits add up to the mean.

            With `by_turn`, the first column is the own `turn`, where `by_turn + 1` stands for all later ones, and the
            `chance` of finishing in time takes the place of `turns`.

        Examples
        --------
        >>> miner = cl.Racer(board, settlements=["A1-S1-S18"])  # it earns only ore, on a 10
        >>> cl.time_to_afford(miner, "2 ore").policy()[["ore", "moves", "turns"]].head(3).round(2)
           ore moves  turns
        0    0   end   7.37
        1    1   end   4.40
        2    2   pay   1.00
        """
        min_visits = read_min_visits(min_visits)
        self._check_has_states()
        self._check_can_follow()
        return policy_table(self._policy, self._start, min_visits)

    def chain(self) -> Chain:
        """The Markov chain from one own turn to the next, under the best play.

        It has `.states`, a sparse `.matrix` among them, and the chances at the `.start`. A small one has a `.graph()`,
        and draws itself. More than 100,000 states or 10,000,000 transitions, as a whole Rally can have, raise a
        `LimitError`. That shows only while the chain is built, which can take some seconds.

        Examples
        --------
        >>> miner = cl.Racer(board, settlements=["A1-S1-S18"])  # it earns only ore, on a 10
        >>> chain = cl.time_to_afford(miner, "2 ore").chain()
        >>> chain.states[["ore", "rolls"]]
           ore  rolls
        0    0      1
        1    0      4
        2    1      4
        >>> chain.matrix.toarray().round(2)
        array([[0.  , 0.92, 0.08],
               [0.  , 0.71, 0.26],
               [0.  , 0.  , 0.71]])
        """
        self._check_has_states()
        return build_chain(self.name, self._policy, self._start)


class ForecastToFinish(Forecast):
    """A `Forecast` of the rest of a race, on a fixed course or not, which also says what to expect among opponents."""

    # That of a race of tolls, from the Regatta. A car has its own.
    _table_effect = TableEffect(
        medians=(0.9, 0.93),
        early_scale=0.128,
        late_scales=(0.181, 0.218),
        mean_error=0.13,
        usual_options=("hand_limit", "player_trades", "robber_returns", "tolls", "regatta_graph"),
    )

    def at_a_table(self) -> Distribution:
        """The own turns that this race takes at a full table, with the robber, trades and a short bank.

        It stretches the solo time by a random factor, and plays no games. The factor is fitted to games among bots
        under the usual rules, for a racer who plays as well as the forecast and makes no offers. It knows the number
        of players, but not where they or the robber stand.

        Use `full_table_time` for a race that is far from those: one with another `hand_limit`, `player_trades`,
        `stash` or `robber_returns`, prices of your own, over two laps, or a mean above 60 own turns. Its summary
        says so.

        Returns
        -------
        Distribution
            Its `kind` is "fitted". A racer who may never finish alone has the same chance of that here.

        Examples
        --------
        >>> race = cl.regatta_time(me, "S2")
        >>> race.interval(0.8), race.at_a_table().interval(0.8)
        ((26.0, 38.0), (22.0, 43.0))
        """
        return FittedTime(self, self._table_effect, self.racer.players, self.racer.seat, self._is_like_fitted_races())

    def _is_like_fitted_races(self) -> bool:
        rules, options = self.racer.rules, self._table_effect.usual_options
        is_usual = all(getattr(rules, option) == getattr(Rules, option) for option in options)
        return is_usual and self.mean() <= _LONGEST_AT_A_TABLE

    def _remark(self) -> str:
        if not 0 < self.mean() <= MAX_MEAN:
            return ""
        try:
            alone = f"80% of races take {usual_range(self)} alone"
        except LimitError:  # a mean can fit into memory where its distribution does not
            return ""
        if not self._is_like_fitted_races():
            return f"{alone}; for so unusual a race at a table, use full_table_time"
        return f"{alone}, and {usual_range(self.at_a_table())} at a table (fitted to games among bots)"


class RaceForecast(ForecastToFinish):
    """A `Forecast` of a whole race, which also says when each tile or harbour is passed.

    You get one from `rally_time` or `regatta_time`. `at_a_table()` gives the time among opponents.

    Attributes
    ----------
    passes : tuple of Distribution
        The own turn on which each tile is entered, or each harbour passed.
    timetable : pandas.DataFrame
        The same as a table, with the mean wait for each.
    places : pandas.DataFrame
        The chance of being at each place after each own turn. `animate()` shows it on the map.
    racer, by_turn, name, unit, kind, tolerance, table
        As in `Forecast`.

    Examples
    --------
    >>> race = cl.regatta_time(me, "S2", laps=1)
    >>> race.passes[0].name, round(race.passes[0].mean(), 1)
    ('S3', 5.1)
    >>> list(race.timetable.columns)
    ['place', 'wait', 'mean', 'std', '10%', 'median', '90%']
    """

    _race: RaceQuestion

    @cached_property
    def passes(self) -> tuple[Distribution, ...]:
        """A `Distribution` for each tile or harbour, in order: the own turn on which it is entered or passed."""
        marks = zip(self._race.marks, self._times, strict=True)
        return tuple(Distribution(place, times.copy, self.tolerance) for place, times in marks)

    @property
    def timetable(self) -> pd.DataFrame:
        """A DataFrame with a row for each tile or harbour, indexed by how many have then been `passed`.

        `place` names it, and `wait` is the mean own turns since the one before. `mean`, `std`, `10%`, `median` and
        `90%` describe the own turn on which it is passed.
        """
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        waits = zip(self.passes, self._waits(), strict=True)
        rows = [{"place": at.name, "wait": wait} | key_figures(at) for at, wait in waits]
        columns = ["place", "wait", "mean", "std", "10%", "median", "90%"]
        return RoundedFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="passed"))

    def _waits(self) -> list[float]:
        means = [0.0, *(at.mean() for at in self.passes)]
        return [max(0.0, after - before) if math.isfinite(after) else after for before, after in pairwise(means)]

    @property
    def places(self) -> pd.DataFrame:
        """A DataFrame of the chance that the racer is at each place, with a row for each own turn from 0.

        The columns are the tiles of the route, or the numbers of tolls paid. A row tells how that turn ends, and sums
        to 1. The last column is the finish, and so the `cdf`.

        The play is that of `advice`. So a car drives as soon as its stash covers a step, unless it waits for a road in
        `builds` or for a roll out of the desert.

        Examples
        --------
        >>> cl.rally_time(me, "C2 D1 E1").places.loc[[0, 4, 8]].round(2)
        tile    C2    D1    E1
        turn
        0     1.00  0.00  0.00
        4     0.93  0.07  0.00
        8     0.15  0.38  0.47
        """
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        turns = pd.RangeIndex(max(map(len, self._times), default=1), name="turn")
        reached = np.array([np.ones(len(turns)), *(at.cdf(turns) for at in self.passes)])
        reached[-1] = self.cdf(turns)
        # Each of these has lost its own far tail, which must not make a later place likelier than an earlier one.
        reached = np.maximum.accumulate(reached[::-1])[::-1]
        stages = pd.Index(self._race.stages, name=self._race.stage_name)
        standing = pd.DataFrame(reached - np.vstack([reached[1:], np.zeros(len(turns))]), stages, turns)
        return RoundedFrame(standing.groupby(level=0, sort=False).sum().T)  # a route may come to a tile twice

    def animate(self) -> Figure:
        """Step through the race's Markov chain: a plotly figure with a frame for each own turn. It needs no kernel.

        The map shows the chances in `places`, while the distribution of finishing turns fills up beside it. The frames
        run until 99.9% of the races have ended. If that takes over 100 turns, they skip evenly.

        Examples
        --------
        >>> figure = cl.rally_time(me, "C2 D1 E1").animate()
        >>> [frame.name for frame in figure.frames[:3]]
        ['0', '1', '2']
        """
        from catan_lab.plotting.places import animation

        return figure(animation(self.name, self.places, self._race, self._course_map()))

    def _course_map(self) -> Map:
        from catan_lab.plotting import maps

        island = maps.racer_map(self.racer)
        maps.add_path(island, self._race.tiles)
        return island

    def graph(self) -> nx.DiGraph[str]:
        """A new graph of the race's prices, as from `rally_graph` or `regatta_graph`, with the time spent waiting.

        Each edge that the racer takes also has `waits`, the mean own turns for each time that it is taken, and `wait`,
        their sum.

        Examples
        --------
        >>> race = cl.regatta_time(me, "S2", laps=1)
        >>> round(race.graph().size("wait")), round(race.mean())
        (17, 17)
        """
        graph = self._race.graph()
        for step, wait in zip(pairwise(self._race.tiles), self._waits(), strict=True):
            waits = (*graph.edges[step].get("waits", ()), wait)
            graph.edges[step].update(waits=waits, wait=sum(waits))
        return graph


def with_builds(name: str, builds: Sequence[Build]) -> str:
    """A forecast's name, with the builds that it allows."""
    if not builds:
        return name
    return f"{name}, with {builds[0]}" if len(builds) == 1 else f"{name}, with {len(builds)} builds"


class _Purchase(Question):
    """One payment."""

    def __init__(self, racer: Racer, builds: Iterable[Build], cost: Counts) -> None:
        super().__init__(racer, builds)
        self.cost = cost
        self.cards = sum(cost)
        self.marks = ["paid"]
        self.aims.add(cost)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Purchase, (self.racer, self.positions.builds, self.cost)

    def advances(self, key: LayerKey) -> list[Payment]:
        return [Payment(self.cost, FINISH, "")]


def time_to_afford(
    racer: Racer, cards: CardsLike, *, builds: Iterable[str] = (), tolerance: float = TOLERANCE
) -> Forecast:
    """Forecast the own turns until a racer can pay some cards from the hand.

    The racer trades with the bank and discards as well as can be. The stash cannot pay.

    Parameters
    ----------
    racer : Racer
        Who is to pay.
    cards : dict or str
        Cards, such as `{"ore": 2}` or `"2 grain 3 ore"`; or the price of a `"road"`, `"settlement"`, `"city"` or
        `"development card"`.
    builds : list of str, optional
        Builds that the racer may make first if they help, such as `"city A1-A2-B2"`, `"settle ..."` and `"road ..."`.
    tolerance : float, default 0.01
        The error to allow in the mean, in own turns, from 0.000001 to 1.

    Returns
    -------
    Forecast
        The distribution of own turns, the one of the payment included, with `advice` on how to play.

    Raises
    ------
    ReadError
        If an argument cannot be read.
    RuleError
        If a build can never be legal, or the game does not have so many cards.
    LimitError
        If the payment has more than 30 cards, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> round(cl.time_to_afford(me, "city").mean(), 1)
    8.0
    >>> round(cl.time_to_afford(me, {"ore": 2}).cdf(5), 2)
    0.68
    """
    check_type("racer", racer, Racer)
    cost = read_cost(cards)
    if sum(cost.counts) > _MAX_COST:
        raise LimitError(f"one payment can have up to {_MAX_COST} cards, not {sum(cost.counts):,}; ask about fewer")
    racer.replace(hand=cost, stash={})  # the game must have that many cards
    return Forecast(f"Affording {cost}", _Purchase(racer, read_builds(builds, racer.board), cost.counts), tolerance)
