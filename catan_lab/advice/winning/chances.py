"""Who will win: each player's share of many play-outs."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from catan_lab._display import counted
from catan_lab._intervals import Estimate, share_of
from catan_lab._tables import RoundedFrame
from catan_lab.advice.arguments import check_race, read_games
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, read_seed, table_of
from catan_lab.game.notation import read_player
from catan_lab.play_outs.runner import Effort, Outcome, PlayOuts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CONFIDENCE = 0.95
_EFFORT = Effort(work=12_000, least=72, most=360)  # set by trial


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


class WinChances:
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

    def _basis(self) -> str:
        return describe_play_outs(self.games, self.unfinished, self.player, self.seed)

    def plot(self) -> Figure:
        """Draw each player's chance as a dot, and its confidence interval as a line.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import catan_lab as cl
        >>> figure = cl.win_chances(cl.play("rally", seed=1).at(100), games=36, seed=1).plot()
        """
        from catan_lab.advice.winning import pictures
        from catan_lab.figures import spec

        return spec.figure(pictures.players_chart(self))

    def _caption(self) -> str:
        return f"The chance of winning (mean), with its 95% confidence interval (low to high), in {self._basis()}."

    def _repr_html_(self) -> str:
        table = self.table.to_html(float_format="{:.0%}".format, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self._caption())}</p>{table}</div>'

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
    play_outs = PlayOuts(table_of(game), HiddenCards(game, viewer), viewer, seed)
    outcomes = [play_outs.play(number) for number in play_outs.numbers(count, _EFFORT)]
    rows = [chance_of(name, outcomes, play_outs) for name in game.players]
    return WinChances(RoundedFrame(rows, index=pd.Index(game.players, name="player")), viewer, outcomes, seed)
