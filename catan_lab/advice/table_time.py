"""A position's time at a full table, to set beside the solo forecast."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from catan_lab.advice.hints import check_race
from catan_lab.bots.play import run
from catan_lab.bots.roster import DEFAULT, read_bots
from catan_lab.checks import check_within_limit
from catan_lab.engine.luck import stream
from catan_lab.errors import RuleError
from catan_lab.forecast.distribution import Distribution
from catan_lab.game.game import Game, continued, read_seed, table_of
from catan_lab.game.notation import read_player
from catan_lab.progress import watched
from catan_lab.study.intervals import mean_of

MAX_GAMES = 100_000


class TableTime(Distribution):
    """Simulated, so `tolerance` is half the width of the mean's 95% interval."""

    kind = "simulated"

    def __init__(self, name: str, turns: list[int], games: int, seed: int) -> None:
        self.games, self.seed, self.unfinished = games, seed, games - len(turns)
        times = pd.Series(turns, dtype=float)
        mean, _, high = mean_of(times, times.index.to_series(), 0.95) if turns else (math.inf, 0, math.inf)
        super().__init__(name, (np.bincount(turns, minlength=2) / max(1, len(turns))).copy, high - mean, mean)

    def _summary(self) -> str:
        left_out = f", without the {self.unfinished:,} that reached the turn limit" * bool(self.unfinished)
        basis = f"simulated in {self.games:,} games with seed {self.seed}{left_out}"
        return f"mean {self.mean():.2f} ± {self.tolerance:.2f} {self.unit}, {basis}"


def full_table_time(
    game: Game, player: str, *, games: int = 200, bots: Iterable[Any] | None = None, seed: int | None = None
) -> TableTime:
    """The own turns that a player still needs when bots race on from here, with the robber and all else."""
    check_race(game)
    name, seed = read_player(player, game.players), read_seed(seed)
    given = read_bots(DEFAULT[: len(game.players)] if bots is None else bots)
    seat = table_of(game).named[name]
    if seat.finished:
        raise RuleError(f"{name} has finished; go back first, with game.at(move)")
    behind, turns = seat.turns - (seat is table_of(game).active and game.turn > 0), []
    rules = game.rules.replace(race_on=True, turn_limit=min(1_000_000, game.turn + game.rules.turn_limit))
    for number in watched(range(check_within_limit("games", games, 1, MAX_GAMES)), "games"):
        branch = continued(game, stream(seed, f"game {number}").getrandbits(48), rules)
        racer = table_of(branch).named[name]
        run(branch, given, until=racer)
        turns += [racer.turns - behind] * racer.finished
    return TableTime(f"{name} at the full table", turns, games, seed)
