"""The results of many games."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from catan_lab import _files
from catan_lab._checks import as_list, check_choice, check_int, check_type
from catan_lab._display import counted, figure
from catan_lab.errors import CatanError, ReadError, quote, suggest
from catan_lab.game import loading
from catan_lab.game.game import Game
from catan_lab.races import VARIANTS
from catan_lab.strategy.bots.play import bot_name
from catan_lab.study import estimates, trajectories
from catan_lab.study.estimates import Basis, Benchmark, By, Estimates, Measure, read_confidence
from catan_lab.study.folder import OPENING, TRAJECTORIES, Folder, StudyRecord
from catan_lab.study.setting import StudySetting

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from catan_lab.plotting.report import Report


class Study:
    """Many games between bots, with their statistics, from `simulate` or `load_study`.

    It shows its win rates as a cell's last line. It can be pickled and copied; if a bot cannot be pickled, only the
    bots' names go along.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each game and player.
    games, unfinished : int
        How many games there are, and how many of them the turn limit stopped.
    openings : int
        How many different openings the games began with.
    interrupted : bool
        Whether the study was stopped before it had all its games.
    variant : str
        "rally", "regatta" or "base".
    bots : tuple of str
        The bots' names, by slot.
    seed : int
        The seed that gives this study again.
    board : Board or None
        The board of all games, or None if each had a random one.
    rules : Rules
        The options of the rules.
    version : str
        The version of the kit that began the study.

    Examples
    --------
    >>> import catan_lab as cl
    >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
    >>> study.games, len(study.table)
    (6, 18)
    """

    def __init__(self, setting: StudySetting, rows: pa.Table, version: str, folder: Folder | None = None) -> None:
        self.record = StudyRecord(setting, rows)  # for the kit; not public
        self._folder = folder
        self.variant = setting.variant
        self.seed = setting.seed
        self.board = setting.board
        self.rules = setting.rules
        self.bots = tuple(map(bot_name, setting.bots))
        self.version = version  # of the kit that began it
        self.games: int = rows.num_rows // len(self.bots)
        self.interrupted = False

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each game and player. Columns that you add to it can be used in `means`.

        `game`, `seed`, `seat`, `slot` and `bot` say who played where. `start`, `won`, `finished`, `turns` (own turns),
        `game_turns`, `ended_by` and `unfinished` say how it went. The score, the builds and the cards follow.
        `led_halfway` says whether the player alone led after half of the game's rounds, `lead_changes` how often the
        game's lead changed hands, and `margin` what share of the way the runner-up still had to go when it was won.
        """
        table: pd.DataFrame = self.record.rows.drop_columns([*TRAJECTORIES, OPENING.name]).to_pandas()
        table = table.astype({name: float for name in table.columns if str(name).startswith("lap_")})
        return table.assign(**trajectories.lead_columns(self))

    @property
    def openings(self) -> int:
        """How many different openings the games began with: all the moves before the first roll, starts included.

        On random boards, each game has its own. On one board, few openings make a study say little about the board.
        """
        return len(estimates.games_by_opening(self))

    @property
    def unfinished(self) -> int:
        """How many games the turn limit stopped. With `race_on`, they may have a winner."""
        return int(self.table.unfinished.sum()) // len(self.bots)

    def game(self, number: int) -> Game:
        """One of the study's games, to look at or to replay.

        `number` is as in the table's column `game`, from 0. The game is read from the study's folder. Without a folder
        it is played again from its seed, and a `CatanError` says if it comes out differently, as when a bot has random
        numbers of its own.
        """
        if check_int("a game's number", number, 0) not in self.record.rows["game"].to_numpy():
            raise ReadError(f"this study has no game {number}; its {self.games:,} games are numbered from 0")
        if self._folder:
            return loading.read(self._folder.game_file(self.record.setting, number))
        if game := self.record.played_again(number):
            return game
        raise CatanError(
            f"game {number} comes out differently when played again; let a bot of your own draw only from view.random, "
            "and a graph's function depend only on the board; or give the study a folder, which keeps every move"
        )

    def means(self, of: Measure, *, by: By = None, confidence: float = 0.95) -> Estimates:
        """The mean of anything in the table, with a confidence interval.

        Shares are of all games. Numbers that the turn limit cut short, such as an unfinished game's length, are left
        out, and so are empty values.

        Parameters
        ----------
        of : str or function
            A column, or a function of the table such as ``lambda t: t.ended_by == "points"``. Yes or no gives a share.
        by : str or list of str, optional
            The columns whose values make the groups. By default, all players are one group.
        confidence : float, default 0.95
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        Estimates
            A mean and its interval for each group.

        Examples
        --------
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> study.means("discarded", by="seat").table.index.tolist()
        [1, 2, 3]
        """
        level = read_confidence(confidence)
        of = _column_name(self, of)
        table, rates, cut_off_note = estimates.means(self.table, of, grouping(self, by), level)
        benchmark = fair_share(self.table) if of == "won" else None
        caveats = estimates.caveats_of(self, table.index.names)
        method = _method(self.games, self.seed, level)
        basis = Basis(VARIANTS[self.variant].title, method, rates, cut_off_note, benchmark, caveats)
        return Estimates(table, _measure_name(of, rates), basis)

    def win_rates(self, by: By = "auto", *, confidence: float = 0.95) -> Estimates:
        """One player's chance of winning, with a confidence interval.

        Four equal bots have 25% each. A game that the turn limit stopped before anyone won is a win for nobody.
        Where players choose among the starts in turn, as in the Rally, rates by "start" are confounded with the seat,
        and say so. ``Rules(random_starts=True)`` deals the starts instead.

        Parameters
        ----------
        by : str, list of str or None, default "auto"
            The columns that make the groups, such as "start". "auto" is by bot, or by seat if all bots are alike.
        confidence : float, default 0.95
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        Estimates
            A win rate and its interval for each group.

        Examples
        --------
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> round(float(study.win_rates().table["mean"].sum()), 6)
        1.0
        """
        return self.means("won", by=by, confidence=confidence)

    def versus(self, other: Study, of: Measure = "won", *, by: By = "slot", confidence: float = 0.95) -> Estimates:
        """What another rule or bot changes: this study's means less another's.

        The games that both have are paired by number, so the luck of their shared boards and dice cancels.

        Parameters
        ----------
        other : Study
            A study with the same seed and the same `board`.
        of : str or function, default "won"
            What to compare, as in `means`.
        by : str, list of str or None, default "slot"
            The columns that make the groups. A slot is a bot's place in the list `bots`.
        confidence : float, default 0.95
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        Estimates
            The difference, its interval and both means, for each group that both studies have.

        Examples
        --------
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> roomy = cl.simulate("regatta", games=6, bots=study.bots, seed=1, rules=cl.Rules(hand_limit=12))
        >>> roomy.versus(study, "discarded", by=None).table.difference.item() < 0
        True
        """
        check_type("other", other, Study)
        for part in ("seed", "board"):
            if getattr(self, part) != getattr(other, part):
                raise ReadError(f"a paired comparison needs the same boards and dice; give both studies one {part}")
        ours = self.table[self.table.game.isin(other.table.game)]
        theirs = other.table[other.table.game.isin(self.table.game)]
        titles = " less ".join(dict.fromkeys(VARIANTS[study.variant].title for study in (self, other)))
        level = read_confidence(confidence)
        of = _column_name(self, of)
        table, rates, cut_off_note = estimates.differences(ours, theirs, of, _column_names(self, by), level)
        caveats = estimates.caveats_of_pair(self, other, table.index.names)
        method = f"{_method(ours.game.nunique(), self.seed, level)}, paired"
        basis = Basis(titles, method, rates, cut_off_note, Benchmark(0, "no difference"), caveats)
        return Estimates(table, f"{_measure_name(of, rates)}, this study less the other", basis)

    def plot(self, what: str = "wins", **options: Any) -> Figure:
        """Draw all the games in one picture.

        Parameters
        ----------
        what : {"wins", "progress", "traffic", "flow", "waits", "laps"}, default "wins"
            - "wins": the win rates with their intervals and the fair share. It takes ``by=``, as `win_rates` does.
            - "progress": the median, middle half and middle 80% of progress after each own turn, among the games still
              going. It takes one column as ``by=``, and shows the four largest groups. Underneath is a thin line for
              each player of the first games, ``racers=200`` lines in all and at most 2,000. Winners have their own
              colour. Hovering names the game, which `game` gives.
            - "traffic", in the Rally: the share of the cars that took each step. ``winners=True`` counts only winners.
            - "flow", in the Rally: the steps taken so far and where the cars stand, with a slider for the own turn. It
              opens at ``turn=``, by default the median length of a game, and takes ``winners=``.
            - "waits", in the Regatta: the mean own turns before each toll.
            - "laps", in the Regatta: the times of the first three laps. They are drawn under ``forecast=``, from
              `regatta_time`, or under the mean solo forecast of ``sample=12`` of the study's ships.

        Examples
        --------
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> figure = study.plot("progress", by="seat")
        """
        from catan_lab.plotting.studies import plots_of

        plots = plots_of(self.variant)
        plot = plots[check_choice(f"a plot of a {self.variant} study", what, plots)]
        _check_plot_options(what, plot, options)
        if "by" in options:
            options["by"] = _column_names(self, options["by"])
        if not self.games:
            raise ReadError("this study has no games to plot")
        return figure(plot(self, **options))

    def report(self, *, confidence: float = 0.95) -> Report:
        """What the study found, on one page: who wins, how long games last, and how close they are.

        Each question gets a chart, and an answer in words with its interval at the level `confidence`. The report
        shows itself, and has `save_html`.
        """
        from catan_lab.plotting.report import Report

        if not self.games:
            raise ReadError("this study has no games to report on; run it again with the same call to simulate")
        return Report(self, read_confidence(confidence))

    def save_csv(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the table for a spreadsheet.

        Without `overwrite`, only a table that the kit saved and nobody edited is replaced.
        """
        _files.save_csv(path, self.table, overwrite)

    def _repr_html_(self) -> str:
        return f"<p>{_overview(self)}</p>" + (self.win_rates()._repr_html_() if self.games else "")

    def __repr__(self) -> str:
        return f"<{headline(self)}>"

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name != "record"]


def title_of(study: Study) -> str:
    boards = "one board" if study.board else "random boards"
    return f"{VARIANTS[study.variant].title} study of {counted(study.games, 'game')} on {boards}"


def openings_in_words(study: Study) -> str:
    return "1 opening" if study.openings == 1 else f"{study.openings:,} different openings"


def _overview(study: Study) -> str:
    about = f"{title_of(study)}, {openings_in_words(study)}, {study.unfinished:,} unfinished"
    return f"{about} (interrupted)" if study.interrupted else about


def headline(study: Study) -> str:
    """The one line that sums it up."""
    return f"{_overview(study)}; {', '.join(study.bots)}; seed {study.seed}"


def _method(games: int, seed: int, confidence: float) -> str:
    return f"{counted(games, 'game')}, seed {seed}, {100 * confidence:g}% intervals"


def _column_name(study: Study, given: Any) -> Any:
    """A column of the table, such as `table.seat`, stands for its name. Anything else is left as it is."""
    if isinstance(given, pd.Series) and given.name in study.table and given.equals(study.table[str(given.name)]):
        return given.name
    return given


def _column_names(study: Study, by: object) -> By:
    named = _column_name(study, by)
    if named is None or isinstance(named, str):
        return named
    names = [_column_name(study, column) for column in as_list("by", named)]
    if not all(isinstance(name, str) for name in names):
        raise ReadError(
            f'by takes the names of columns, as in by="seat", not {quote(names)}; '
            "for groups of your own, use study.table.groupby"
        )
    return names


def grouping(study: Study, by: By) -> By:
    """The names of the columns that a user's `by` stands for."""
    by = _column_names(study, by)
    if by == "auto":
        return "bot" if len(set(study.bots)) > 1 else "seat"
    return by


def fair_share(table: pd.DataFrame) -> Benchmark:
    """What each of equal players would win. It is less than one in so many if some games have no winner."""
    share = float(table.won.mean())
    return Benchmark(share, f"fair share, {round(100 * share, 1):g}%")


def _check_plot_options(what: str, plot: Callable[..., Any], options: Iterable[str]) -> None:
    known = list(inspect.signature(plot).parameters)[1:]  # the first is the study
    for option in options:
        if option not in known:
            remedy = f"it takes {' and '.join(known)}{suggest(option, known)}" if known else "it takes none"
            raise ReadError(f'the plot "{what}" has no option {quote(option)}; {remedy}')


def _measure_name(of: Measure, rates: bool) -> str:
    if of == "won":
        return "Win rate"
    name = "Share" if rates else "Mean"
    return f"{name} of {of}" if isinstance(of, str) else name


def load_study(folder: _files.FilePath) -> Study:
    """Open the games in a study's folder, even while it is being written.

    Damaged parts are left out, with a warning.

    Parameters
    ----------
    folder : str or path
        The folder that was given to `simulate`.

    Returns
    -------
    Study
        The games saved so far.

    Raises
    ------
    ReadError
        If the folder holds no study, cannot be read, has a newer format, or holds parts of another study.

    Examples
    --------
    >>> import catan_lab as cl
    >>> study = cl.simulate("regatta", games=2, bots=["sprinter"] * 3, seed=1, folder="regattas")
    >>> cl.load_study("regattas").table.equals(study.table)
    True
    """
    stored = Folder(folder)
    if (recorded := stored.recorded()) is None:
        raise ReadError(f"{folder} has no study.json; name the folder that was given to simulate")
    setting, version = recorded
    collected = stored.read(setting)
    if broken := stored.damaged:
        warnings.warn(f"left out {len(broken)} damaged parts, such as {broken[0]}; simulate redoes them", stacklevel=2)
    return Study(setting, collected.first(), version, stored)
