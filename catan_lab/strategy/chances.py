"""Who will win and when, from play-outs at a full table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab._checks import check_type, check_within_limit
from catan_lab._display import ShowsTables, counted, figure, html_table, paragraph
from catan_lab._intervals import Estimate, mean_of, share_of
from catan_lab._progress import watched
from catan_lab._tables import RoundedFrame
from catan_lab.board.racer import colour_names
from catan_lab.board.rules import MAX_COUNT
from catan_lab.engine.moves import stream
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Distribution
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, continued, has_unknown_cards, read_seed, table_of
from catan_lab.game.notation import read_player
from catan_lab.races import races
from catan_lab.strategy.bots.play import DEFAULT, read_bots, run
from catan_lab.strategy.play_outs import Effort, Outcome, PlayOuts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


MAX_GAMES = 100_000
CONFIDENCE = 0.95
_EFFORT = Effort(work=12_000, least=72, most=360)  # accuracy against speed: `benchmarks/chances.py` shows both


def check_race(game: Game) -> None:
    check_type("game", game, Game)
    if game.variant not in races():
        raise RuleError("the base game has no race to forecast; this is for a Rally or a Regatta")


def read_games(games: object) -> int:
    return check_within_limit("games", games, 1, MAX_GAMES)


def why_cards_are_needed(game: Game, name: str) -> str | None:
    """Moves that are picked for a guessed hand would pass the guess off as a fact."""
    if not has_unknown_cards(game, name):
        return None
    return (
        f'moves cannot be suggested while some of {name}\'s own cards are given as "?" or not seen; '
        "mend the theft, Monopoly or position that left them unknown"
    )


def chance_of(name: str, outcomes: Sequence[Outcome], play_outs: PlayOuts) -> Estimate:
    """A player's share of the wins, with its confidence interval."""
    wins = sum(outcome.winner == name for outcome in outcomes)
    if wins in (0, len(outcomes)) and play_outs.is_certain(outcomes):
        return Estimate(*[wins / len(outcomes)] * 3)
    return share_of(wins, len(outcomes), CONFIDENCE)


def describe_play_outs(games: int, unfinished: int, viewer: str | None, seed: int) -> str:
    """How some chances came about, as in "200 play-outs among bots, from what red can know, with seed 1"."""
    knowledge = f"from what {viewer} can know" if viewer else "from all the cards that the game's record shows"
    basis = f"{counted(games, 'play-out')} among bots, {knowledge}, with seed {seed}"
    if unfinished:
        basis += f"; {unfinished:,} met the turn limit with nobody getting further, and had no winner"
    return basis


class WinChances(ShowsTables):
    """Each player's chance of winning a race. `win_chances` returns it.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each player, in seat order. `mean` is the chance, from 0 to 1. `low` and `high` are the ends of its
        95% confidence interval, which narrows with more games.
    player : str or None
        From whose view the cards were counted.
    games, seed : int
        How many play-outs were made, and the seed that repeats them.
    unfinished : int
        The play-outs that stalled: nobody got further in `turn_limit` turns. They are a win for nobody.
    kind : str
        Always "simulated".

    Examples
    --------
    >>> import catan_lab as cl
    >>> chances = cl.win_chances(cl.play("rally", seed=1).at(100), games=36, seed=1)
    >>> list(chances.table), list(chances.table.index)
    (['mean', 'low', 'high'], ['red', 'blue', 'white', 'orange'])
    """

    kind = "simulated"

    def __init__(self, table: pd.DataFrame, player: str | None, outcomes: Sequence[Outcome], seed: int) -> None:
        self.table = table
        self.player = player
        self.games = len(outcomes)
        self.seed = seed
        self.unfinished = sum(outcome.winner is None for outcome in outcomes)

    def plot(self) -> Figure:
        """Draw each player's chance as a dot, and its confidence interval as a line."""
        from catan_lab.plotting import results

        return figure(results.players_chart(self))

    def _caption(self) -> str:
        basis = describe_play_outs(self.games, self.unfinished, self.player, self.seed)
        return f"The chance of winning (mean), with its 95% confidence interval (low to high), in {basis}."

    def _html_parts(self) -> list[str]:
        return [paragraph(self._caption()), html_table(self.table, "{:.0%}")]

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self.table.to_string(float_format='{:.0%}'.format)}"


def win_chances(
    game: Game, player: str | None = None, *, games: int | None = None, seed: int | None = None
) -> WinChances:
    """Who will win this race?

    Quick bots play it to its end many times. Each such play-out first deals the hidden cards afresh, by counting the
    cards that have been seen. These are chances among bots, and people may play otherwise.

    Parameters
    ----------
    game : Game
        A Rally or a Regatta, at any point. It is not changed.
    player : str, optional
        Use only what this player can know. By default, every card that the game's record shows is known.
    games : int, optional
        How many play-outs to make, up to 100,000. By default 72 to 360: as many as take a second or two.
    seed : int, optional
        The same seed gives the same answer. By default, a new one is drawn.

    Returns
    -------
    WinChances
        Its `table` has each player's chance. A player who holds the cards to win in this turn has 100%.

    Raises
    ------
    CatanError
        If the game is no race or has no such player, or `games` or `seed` is out of range.

    Examples
    --------
    Red has one toll left, and the cards to pay it:

    >>> import catan_lab as cl
    >>> ships = {"blue": {"start": "S2", "hand": "3 ?"}, "white": {"start": "S2"}}
    >>> ships["red"] = {"start": "S2", "tolls": 17, "hand": "3 wool"}
    >>> position = {"rolled": True, "players": ships}
    >>> game = cl.Game("regatta", board=cl.Board.beginners(), players=["red", "blue", "white"], position=position)
    >>> cl.win_chances(game, "red").table["mean"].to_dict()
    {'red': 1.0, 'blue': 0.0, 'white': 0.0}
    """
    check_race(game)
    viewer = None if player is None else read_player(player, game.players)
    count = None if games is None else read_games(games)
    seed = read_seed(seed)
    play_outs = PlayOuts(game, viewer, seed)
    outcomes = [play_outs.play(number) for number in play_outs.numbers(count, _EFFORT)]
    rows = [chance_of(name, outcomes, play_outs) for name in game.players]
    return WinChances(RoundedFrame(rows, index=pd.Index(game.players, name="player")), viewer, outcomes, seed)


class TableTime(Distribution):
    """The own turns that a player needed in simulated games. `full_table_time` returns one.

    It has the methods of any `Distribution`, and `compare` can set it beside a solo forecast.

    Attributes
    ----------
    games, seed : int
        How many games were played, and the seed that repeats them.
    unfinished : int
        The games in which the player had not finished at the turn limit. They count as never finishing, so the chances
        then add up to less than 1, and the mean is infinite.
    tolerance : float
        Half the width of the mean's 95% confidence interval, in own turns.
    colour : str
        The player's colour, in which it is drawn.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(40)
    >>> time = cl.full_table_time(game, "red", games=5, seed=1)
    >>> time.kind, time.games
    ('simulated', 5)
    """

    kind = "simulated"

    def __init__(self, name: str, turns: list[int], games: int, seed: int, colour: str) -> None:
        self.games = games
        self.seed = seed
        self.unfinished = games - len(turns)
        mean = tolerance = math.inf
        if not self.unfinished:
            times = pd.Series(turns, dtype=float)
            mean, _, high = mean_of(times, times.index.to_series(), CONFIDENCE)
            tolerance = high - mean
        chances = np.bincount(turns, minlength=2) / games
        super().__init__(name, chances.copy, tolerance, mean)
        self.colour = colour

    def _summary(self) -> str:
        basis = f"simulated in {counted(self.games, 'game')} with seed {self.seed}"
        if not self.unfinished:
            return f"mean {self.mean():.2f} ± {self.tolerance:.2f} {self.unit}, {basis}"
        if self.unfinished == self.games:
            return f"unfinished at the turn limit every time, {basis}"
        mean_of_rest = np.average(self.table.index, weights=self.table.pmf)
        cut_off = f"unfinished in {counted(self.unfinished, 'game')}"
        return f"{cut_off}, else mean {mean_of_rest:.2f} {self.unit}, {basis}"


def full_table_time(
    game: Game, player: str, *, games: int = 200, bots: Iterable[Any] | None = None, seed: int | None = None
) -> TableTime:
    """How long will I really take, with opponents, the robber and all else?

    Bots race on from the game's position many times, each time until the player finishes. Only what the player
    can know is used: all other cards are dealt afresh for each game, as in `win_chances`.

    Parameters
    ----------
    game : Game
        A Rally or a Regatta. It is not changed.
    player : str
        Whose time to measure.
    games : int, default 200
        How many games to play, up to 100,000.
    bots : list, optional
        A bot or a bot's name for each seat. By default, planners.
    seed : int, optional
        The same seed gives the same answer. By default, a new one is drawn.

    Returns
    -------
    TableTime
        The simulated distribution of the own turns still needed, with a turn in progress included.

    Raises
    ------
    CatanError
        If the game is no race, the player is unknown or has finished, or `games` or `bots` does not fit.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(40)
    >>> time = cl.full_table_time(game, "red", games=5, seed=1)
    >>> time.mean() > 1
    True
    """
    check_race(game)
    name = read_player(player, game.players)
    seed = read_seed(seed)
    seated_bots = read_bots(DEFAULT[: len(game.players)] if bots is None else bots)
    at_first = table_of(game).named[name]
    if at_first.finished:
        raise RuleError(f"{name} has finished; go back first, with game.at(move)")
    in_own_turn = at_first is table_of(game).active and game.turn > 0
    turns_completed = at_first.turns - 1 if in_own_turn else at_first.turns
    rules = game.rules.replace(race_on=True, turn_limit=min(MAX_COUNT, game.turn + game.rules.turn_limit))
    turns = []
    hidden = HiddenCards(game, name)
    for number in watched(range(read_games(games)), "games"):
        branch = continued(game, stream(seed, f"game {number}").getrandbits(48), rules)
        hidden.deal(table_of(branch), stream(seed, f"deal {number}"))
        timed = table_of(branch).named[name]
        run(branch, seated_bots, until=timed)
        if timed.finished:
            turns.append(timed.turns - turns_completed)
    colour = colour_names(game.players)[game.players.index(name)]
    return TableTime(f"{name} at the full table", turns, games, seed, colour)
