"""Who will win and when, from play-outs at a full table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab._checks import check_type, check_within_limit, not_none
from catan_lab._display import ShowsTables, counted, figure, html_table, paragraph
from catan_lab._intervals import Estimate, mean_of, share_of
from catan_lab._progress import watched
from catan_lab._tables import RoundedFrame
from catan_lab.board.racer import colour_names
from catan_lab.board.rules import MAX_COUNT
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import stream
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Distribution
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, continued, has_unknown_cards, read_seed, table_of
from catan_lab.game.notation import read_player
from catan_lab.races import races
from catan_lab.strategy.bots.play import DEFAULT, read_bots, run
from catan_lab.strategy.play_outs import BATCH, Effort, Outcome, PlayOuts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# ----------------------------------------------------------------------------
# Checks of the arguments that all advice on a game takes.

MAX_GAMES = 100_000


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
    return f'moves cannot be suggested while some of {name}\'s own cards are given as "?"'


# ----------------------------------------------------------------------------
# Who will win: each player's share of many play-outs.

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
        from catan_lab.plotting import results

        return figure(results.players_chart(self))

    def _caption(self) -> str:
        return f"The chance of winning (mean), with its 95% confidence interval (low to high), in {self._basis()}."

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
    play_outs = PlayOuts(table_of(game), HiddenCards(game, viewer), viewer, seed)
    outcomes = [play_outs.play(number) for number in play_outs.numbers(count, _EFFORT)]
    rows = [chance_of(name, outcomes, play_outs) for name in game.players]
    return WinChances(RoundedFrame(rows, index=pd.Index(game.players, name="player")), viewer, outcomes, seed)


# ----------------------------------------------------------------------------
# A position's time at a full table, to set beside the solo forecast.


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


# ----------------------------------------------------------------------------
# The chances of winning over a whole game, round by round, and the rounds in which they turned.

# These were set by trial.
_WORK = 120_000  # for the whole curve, as `PlayOuts` counts it
_FEWEST_GAMES, _MOST_GAMES = 2 * BATCH, 6 * BATCH  # for each point
_MOST_POINTS = 30
_LEAST_SWING = 0.15  # of a turning point; less could be the play-outs' own noise
_MOST_TURNING_POINTS = 3

_SEED = 0  # one for all points, so that they share the dice of the turns to come, and the curve is steadier
TURNING_POINT_COLUMNS = ["round", "player", "before", "after", "move", "what"]


def _moments(game: Game) -> dict[int, int]:
    """By the rounds played, the number of moves made: at the end of the opening, of some rounds, and of the game."""
    moves_by_round: dict[int, int] = {}
    for moves, (_, table) in enumerate(game.record.steps()):
        if not table.turn:
            continue
        if not moves_by_round:
            first_turn = table.turn
        rounds, turns_into_round = divmod(table.turn - first_turn, len(table.players))
        if turns_into_round == 0:
            moves_by_round.setdefault(rounds, moves)
        if table.winner:
            break
    if moves not in moves_by_round.values():
        moves_by_round[rounds + 1] = moves  # a round that is cut short
    *earlier, last = moves_by_round.items()
    return dict([*earlier[:: max(1, math.ceil(len(earlier) / _MOST_POINTS))], last])


def _tables_after(game: Game, numbers_of_moves: set[int]) -> Iterator[tuple[BaseGame, HiddenCards]]:
    hidden = HiddenCards(game.at(0), None)
    for moves, (move, table) in enumerate(game.record.steps()):
        if moves:
            hidden.see(not_none(move), table)
        if moves in numbers_of_moves:
            yield table, hidden


def _shares_of_wins(play_outs: PlayOuts, work: float) -> tuple[pd.Series, int]:
    """Each winner's share, and the number of play-outs: whole batches, while the next would fit in the work."""
    winners: list[str | None] = []
    while len(winners) < _FEWEST_GAMES or (
        len(winners) < _MOST_GAMES and play_outs.work * (1 + BATCH / len(winners)) <= work
    ):
        winners += [play_outs.play(number).winner for number in range(len(winners), len(winners) + BATCH)]
    return pd.Series(winners).value_counts() / len(winners), len(winners)


def chance_curve(game: Game) -> pd.DataFrame:
    """A row for each round and player, with the `move` at that round's end, the `chance`, and the `games` behind it."""
    moments = _moments(game)
    tables = _tables_after(game, set(moments.values()))
    rows = []
    for rounds, moves in watched(list(moments.items()), "chances of winning"):
        table, hidden = next(tables)
        shares, games = _shares_of_wins(PlayOuts(table, hidden, None, _SEED), _WORK / len(moments))
        rows += [(rounds, moves, name, shares.get(name, 0.0), games) for name in game.players]
    return RoundedFrame(rows, columns=["round", "move", "player", "chance", "games"])


def turning_points(game: Game, curve: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """The rounds in which someone's chance rose most, in the game's order.

    `changes` has the `turns` that each `move` added to each `player`'s expected finish.
    """
    chances = curve.pivot(index="round", columns="player", values="chance")
    moves = curve.groupby("round").move.first()
    swings = chances.diff().iloc[1:]
    rises = swings.max(axis=1)
    sentences = game.move_table.sentence
    rows: list[tuple[Any, ...]] = []
    for rounds in sorted(rises[rises >= _LEAST_SWING].nlargest(_MOST_TURNING_POINTS).index):
        swing = swings.loc[rounds]
        name, after = swing.idxmax(), chances.loc[rounds, swing.idxmax()]
        first, last = int(moves.shift()[rounds]) + 1, int(moves[rounds])
        move = _weightiest_move(changes[changes.move.between(first, last)], swing) or last
        rows.append((rounds, name, after - swing[name], after, move, sentences[move]))
    return RoundedFrame(rows, columns=TURNING_POINT_COLUMNS)


def _weightiest_move(changes: pd.DataFrame, swing: pd.Series) -> int | None:
    """The move that did most to speed those whose chances rose, and to delay those whose chances fell."""
    weights = (-changes.turns * changes.player.map(swing)).groupby(changes.move).sum()
    return int(weights.nlargest(1).index[0]) if len(weights) and weights.max() > 0 else None
