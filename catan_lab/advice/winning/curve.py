"""The chances of winning over a whole game, round by round, and the rounds in which they turned."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from catan_lab._checks import not_none
from catan_lab._progress import watched
from catan_lab._tables import RoundedFrame
from catan_lab.engine.base_game import BaseGame
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, steps_of
from catan_lab.play_outs.runner import PlayOuts
from catan_lab.play_outs.spread_luck import BATCH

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
    for moves, (_, table) in enumerate(steps_of(game)):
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
    for moves, (move, table) in enumerate(steps_of(game)):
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
