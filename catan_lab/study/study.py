"""The results of many games."""

from __future__ import annotations

import inspect
import warnings
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from catan_lab import files
from catan_lab.bots.roster import bot_name
from catan_lab.checks import check_choice, check_int, check_type
from catan_lab.errors import CatanError, ReadError, quote, suggest
from catan_lab.game import loading
from catan_lab.game.game import Game
from catan_lab.races import VARIANTS
from catan_lab.study import estimates
from catan_lab.study.columns import TRAJECTORIES, Collected, as_table, schema_of
from catan_lab.study.estimates import By, Estimates, Measure, cut_off_note, read_confidence
from catan_lab.study.folder import Folder
from catan_lab.study.setting import StudySetting

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def plays_alike(setting: StudySetting, rows: pa.Table, number: int) -> Game | None:
    """A game played again, if it comes out as recorded."""
    game, again = setting.play(number)
    at = int(rows["game"].to_numpy().searchsorted(number))
    return game if as_table(again, rows.schema).equals(rows.slice(at, len(again))) else None


class Study:
    """What `simulate` and `load_study` return."""

    def __init__(self, setting: StudySetting, rows: pa.Table, version: str, folder: Folder | None = None) -> None:
        self._setting, self._rows, self._folder = setting, rows, folder
        self.variant, self.seed, self.board, self.rules = setting.variant, setting.seed, setting.board, setting.rules
        self.bots = tuple(map(bot_name, setting.bots))
        self.version = version  # of the kit that began it
        self.games: int = rows.num_rows // len(self.bots)
        self.interrupted = False

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per game and player. Columns that you add to it can be used in `means`."""
        table: pd.DataFrame = self._rows.drop_columns(list(TRAJECTORIES)).to_pandas()
        return table.astype({name: float for name in table.columns if str(name).startswith("lap_")})

    @property
    def unfinished(self) -> int:
        """The games that the turn limit stopped. With `race_on`, they may have a winner."""
        return int(self.table.unfinished.sum()) // len(self.bots)

    def game(self, number: int) -> Game:
        """Any game by its number, from 0, to look at or to replay."""
        if check_int("a game's number", number, 0) not in self._rows["game"].to_numpy():
            raise ReadError(f"this study has no game {number}; its {self.games:,} games are numbered from 0")
        if self._folder:
            return loading.read(self._folder.game_file(self._setting, number))
        if game := plays_alike(self._setting, self._rows, number):
            return game
        raise CatanError(
            f"game {number} comes out differently when played again; let your bot draw only from view.random, "
            "or give the study a folder, which keeps every move"
        )

    def _by(self, by: By) -> By:
        return ("bot" if len(set(self.bots)) > 1 else "seat") if by == "auto" else by

    def _basis(self, confidence: float, games: int) -> str:
        return f"simulated, {games:,} games, seed {self.seed}, {100 * confidence:g}% intervals"

    def means(self, of: Measure, *, by: By = None, confidence: float = 0.95) -> Estimates:
        """The mean of a column, or of a function of the table, for each value of the columns `by`."""
        table, rates, cut_off = estimates.means(self.table, of, self._by(by), read_confidence(confidence))
        return Estimates(table, _name(of, rates), self._basis(confidence, self.games) + cut_off_note(cut_off), rates)

    def win_rates(self, by: By = "auto", *, confidence: float = 0.95) -> Estimates:
        """One player's chance of winning: by bot, or by seat if all bots are alike. Nobody wins an unfinished game."""
        return self.means("won", by=by, confidence=confidence)

    def versus(self, other: Study, of: Measure = "won", *, by: By = "slot", confidence: float = 0.95) -> Estimates:
        """This study's means less another's, paired on the same boards and dice. A slot is a place in `bots`."""
        check_type("other", other, Study)
        for part in ("seed", "board"):
            if getattr(self, part) != getattr(other, part):
                raise ReadError(f"a paired comparison needs the same boards and dice; give both studies one {part}")
        both = self.table[self.table.game.isin(other.table.game)], other.table[other.table.game.isin(self.table.game)]
        table, rates, cut_off = estimates.differences(*both, of, by, read_confidence(confidence))
        basis = f"{self._basis(confidence, both[0].game.nunique())}, paired{cut_off_note(cut_off)}"
        return Estimates(table, f"{_name(of, rates)}, this less the other", basis, rates)

    def plot(self, what: str = "wins", **options: Any) -> Figure:
        """Plot "wins", "progress", a Rally's "traffic", or a Regatta's "waits" and "laps"."""
        from catan_lab.figures import spec
        from catan_lab.study import pictures, regatta_pictures

        every_plot = pictures.PLOTS | regatta_pictures.PLOTS
        plots = {name: every_plot[name] for name in ("wins", "progress", *VARIANTS[self.variant].study_plots)}
        plot = plots[check_choice(f"a plot of a {self.variant} study", what, plots)]
        known = list(inspect.signature(plot).parameters)[1:]  # the first is the study
        for option in options:
            if option not in known:
                remedy = f"it takes {' and '.join(known)}{suggest(option, known)}" if known else "it takes none"
                raise ReadError(f'the plot "{what}" has no option {quote(option)}; {remedy}')
        if not self.games:
            raise ReadError("this study has no games to plot")
        return spec.figure(plot(self, **options))

    def save_csv(self, path: files.FilePath) -> None:
        """Write the table for a spreadsheet."""
        files.write_csv(path, self.table)

    def _headline(self) -> str:
        boards = "one board" if self.board else "random boards"
        about = (
            f"{VARIANTS[self.variant].title} study of {self.games:,} games on {boards}, {self.unfinished:,} unfinished"
        )
        return f"{about} (interrupted)" if self.interrupted else about

    def _repr_html_(self) -> str:
        return f"<p>{self._headline()}</p>" + (self.win_rates()._repr_html_() if self.games else "")

    def __repr__(self) -> str:
        return f"<{self._headline()}; {', '.join(self.bots)}; seed {self.seed}>"


def _name(of: Measure, rates: bool) -> str:
    if of == "won":
        return "Win rate"
    return ("Share" if rates else "Mean") + (f" of {of}" if isinstance(of, str) else "")


def load_study(folder: files.FilePath) -> Study:
    """The games that a study's folder holds, even while it is being written."""
    stored = Folder(folder)
    if (recorded := stored.recorded()) is None:
        raise ReadError(f"{folder} has no study.json; name the folder that was given to simulate")
    setting, version = recorded
    collected, broken = Collected(schema_of(setting)), list[Path]()
    for part in stored.read(setting, broken):
        collected.add(part)
    if broken:
        warnings.warn(f"left out {len(broken)} damaged parts, such as {broken[0]}; simulate redoes them", stacklevel=2)
    return Study(setting, collected.first(float("inf")), version, stored)
