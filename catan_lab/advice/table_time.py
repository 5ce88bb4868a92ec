"""A position's time at a full table, to set beside the solo forecast."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from catan_lab._display import counted
from catan_lab._intervals import mean_of
from catan_lab._progress import watched
from catan_lab.advice.arguments import check_race, read_games
from catan_lab.advice.winning.chances import CONFIDENCE
from catan_lab.board.rules import MAX_COUNT
from catan_lab.bots.play import run
from catan_lab.bots.roster import DEFAULT, read_bots
from catan_lab.engine.moves import stream
from catan_lab.errors import RuleError
from catan_lab.figures.players import colours_of, drawn_in
from catan_lab.forecast.distribution import Distribution
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, continued, read_seed, table_of
from catan_lab.game.notation import read_player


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

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.play("rally", seed=1).at(40)
    >>> time = cl.full_table_time(game, "red", games=5, seed=1)
    >>> time.kind, time.games
    ('simulated', 5)
    """

    kind = "simulated"

    def __init__(self, name: str, turns: list[int], games: int, seed: int) -> None:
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
    colours = colours_of(game.players)[game.players.index(name)]
    return drawn_in(colours, TableTime(f"{name} at the full table", turns, games, seed))
