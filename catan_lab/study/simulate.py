"""Running a study."""

import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import pairwise
from numbers import Real
from typing import Any

import pyarrow as pa

from catan_lab import __version__, _files, _progress
from catan_lab._checks import check_bool, check_type, check_within_limit
from catan_lab.board.board import Board
from catan_lab.board.racer import rules_or_default
from catan_lab.board.rules import Rules, has_own_graph
from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.game.game import Game, read_seed
from catan_lab.races import Variant, variant_named
from catan_lab.strategy.bots.play import DEFAULT, read_bots
from catan_lab.study import estimates
from catan_lab.study.folder import FILE, CollectedGames, Folder, StudyRecord, schema_of
from catan_lab.study.setting import NEWEST_FORMAT, SAMPLE_BOARDS, StudyRow, StudySetting, describe_rules, seed_of_game
from catan_lab.study.study import Study, grouping
from catan_lab.study.workers import ClientClosed, Runner, make_runner

_MAX_GAMES = 10_000_000
_DEFAULT_GAMES = 1000
_DEFAULT_MOST_GAMES = 100_000  # with `width`
_EVEN_ROTATION = 12  # after a multiple of this many games, the bots have had all of 3 or 4 seats equally often

# Larger batches cost less to send and to save, but lose more games when a run is killed, and leave workers idle at the
# end. benchmarks/studies.py times two workers against one.
_LARGEST_BATCH = 20  # games, and so the most that one part of a folder holds
_SMALLEST_BATCH = 2
_BATCHES_LEFT_PER_WORKER = 4  # towards the end, batches shrink so that each worker can still get this many
_FIRST_CHECKPOINT = 96  # with `width`, the games played before the intervals are first measured
_CHECKPOINT_GROWTH = 1.2  # less would waste fewer games, but measure more often


def simulate(
    variant: str,
    *,
    games: int | None = None,
    bots: Iterable[Any] = DEFAULT,
    seed: int | None = None,
    board: Board | None = None,
    rules: Rules | None = None,
    rotate: bool = True,
    workers: Any = 1,
    folder: _files.FilePath | None = None,
    width: float | None = None,
    of: estimates.Measure = "won",
    by: estimates.By = "auto",
) -> Study:
    """Play many games between bots, to see who wins and what a rule changes.

    One seed gives one table, whatever the workers, and two studies with one seed meet the same boards and dice.
    An interrupt, or closing the Dask client, gives back the games finished so far, with a warning.

    Parameters
    ----------
    variant : {"rally", "regatta", "base"}
        The game to play.
    games : int, optional
        How many to play: 1,000 by default, and at most 10,000,000. With `width`, the most to play: 100,000 by default.
    bots : list, optional
        Three or four bots, by name or your own. A bot's place in this list, from 1, is its slot. Each game gets its own
        copy of each bot. By default, four planners.
    seed : int, optional
        Decides every board and roll. By default, that of the study in `folder`, or else a fresh one.
    board : Board, optional
        One board for all games. By default, each game gets a fresh random board.
    rules : Rules, optional
        The options of the rules.
    rotate : bool, default True
        Whether the bots move one seat on with each game.
    workers : int or distributed.Client, default 1
        The number of local processes, at most 256, or a Dask client.
    folder : str or path, optional
        Where to save the games as they finish. The same call then resumes, and can ask for more games.
    width : float, optional
        Stop once every 95% interval of ``study.means(of, by=by)`` is this narrow from end to end: 0.05 is 5 percentage
        points of a win rate. There is a warning if the games run out first.
    of : str or function, default "won"
        What `width` measures, as in `Study.means`.
    by : str, list of str or None, default "auto"
        The groups that `width` measures. "auto" is by bot, or by seat if all bots are alike.

    Returns
    -------
    Study
        The games, with their table, statistics and plots.

    Raises
    ------
    ReadError
        If an argument cannot be understood, or a bot cannot be copied or sent to the workers.
    LimitError
        If `games` or `workers` is over its limit.
    GameError
        If a bot fails. The error holds the game up to that move.
    CatanError
        If the folder holds another study, is in use or cannot be written, or if one game keeps killing its worker.

    Examples
    --------
    >>> import catan_lab as cl
    >>> study = cl.simulate("regatta", games=6, bots=["planner", "sprinter", "sprinter"], seed=1)
    >>> study.win_rates().table.index.tolist()
    ['planner', 'sprinter']
    """
    stored = None if folder is None else Folder(folder)
    folder_format = NEWEST_FORMAT
    if stored and (recorded := stored.recorded()):
        recorded_setting, _ = recorded
        folder_format = recorded_setting.format
        if seed is None:
            seed = recorded_setting.seed
    if board is not None:
        check_type("board", board, Board)
    chosen, study_seed = variant_named(variant), read_seed(seed)
    rules, stored_rules = _study_rules(chosen, rules_or_default(rules), board, study_seed)
    players, rotate = read_bots(bots), check_bool("rotate", rotate)
    setting = StudySetting(chosen.name, players, study_seed, board, rules, rotate, stored_rules, folder_format)
    if games is None:
        games = _DEFAULT_MOST_GAMES if width else _DEFAULT_GAMES
    most_games = check_within_limit("games", games, 1, _MAX_GAMES)
    if width is not None and not (isinstance(width, Real) and float(width) > 0):
        raise ReadError(f"width is an interval's, from end to end, such as 0.05 for 5 points, not {quote(width)}")
    for slot in range(len(setting.bots)):
        setting.copy_of_bot(slot)  # a bot that cannot be copied is refused before a folder is made
    run = _Run(setting, stored)
    if width or not isinstance(by, str) or by != "auto":  # a misspelt column should not cost a run
        empty = run.study(0)
        estimates.grouped_values(empty.table, of, grouping(empty, by))
    goal = most_games
    widest = math.inf
    with ExitStack() as stack:
        runner = stack.enter_context(closing(make_runner(workers, setting, with_files=bool(stored))))
        if stored:
            run.resume(stored, stack.enter_context(stored.writing(setting)))
        run.bar = stack.enter_context(_progress.bar("games", most_games, len(run.done), delay=_progress.PATIENCE / 3))
        try:
            for goal in _checkpoints(most_games) if width else [most_games]:
                run.play_up_to(goal, runner)
                if width and (widest := _widest_interval(run.study(goal), of, by)) <= width:
                    break
        except KeyboardInterrupt:
            run.stopped_by = "interrupted"
        except ClientClosed as error:
            run.stopped_by = str(error)
    study = run.study(goal)
    if run.stopped_by:
        warnings.warn(f"{run.stopped_by}; the study has the {study.games:,} games that were finished", stacklevel=2)
    elif width and not widest <= width:
        shortfall = f"after {most_games:,} games an interval is still {widest:.3g} wide"
        warnings.warn(f"{shortfall}; allow more games", stacklevel=2)
    return study


def _widest_interval(study: Study, of: estimates.Measure, by: estimates.By) -> float:
    table = study.means(of, by=by).table
    return float((table.high - table.low).max())


def _study_rules(variant: Variant, rules: Rules, board: Board | None, seed: int) -> tuple[Rules, dict[str, Any]]:
    """The rules to play by, and as a folder records them. A graph that does not fit is refused before any game."""
    if board is not None:
        rules = variant.rules_on(board, rules)
        return rules, describe_rules(rules, board, ())
    rules = variant.without_other_graphs(rules)
    numbers = range(SAMPLE_BOARDS if has_own_graph(rules) else 0)
    sample = [Game(variant.name, seed=seed_of_game(seed, number), rules=rules).board for number in numbers]
    return rules, describe_rules(rules, None, sample)


class _Run:
    """One call of `simulate`: the games that it has so far, and where it saves them."""

    def __init__(self, setting: StudySetting, folder: Folder | None) -> None:
        self.setting = setting
        self.folder = folder
        self.version = __version__  # of the kit that began the study
        self.stopped_by: str | None = None
        self.collected = CollectedGames(schema_of(setting))
        self.done: set[int] = set()
        self.bar: Any = None
        self._bots_checked = False

    def resume(self, folder: Folder, version: str) -> None:
        """Take up the games that the folder holds."""
        self.version = version
        self.collected = folder.read(self.setting)
        self.done = self.collected.numbers()
        # Another version's bots may well play otherwise, which matters only once games are to be added.
        if self._was_begun_by_this_kit():
            self._prepare_to_add(folder)

    def _was_begun_by_this_kit(self) -> bool:
        return (self.version, self.setting.format) == (__version__, NEWEST_FORMAT)

    def play_up_to(self, goal: int, runner: Runner) -> None:
        if all(number in self.done for number in range(goal)):
            return
        if self.folder and not self._bots_checked:
            self._prepare_to_add(self.folder)
        runner.play(_batches(goal, self.done, runner), self.keep)

    def _prepare_to_add(self, folder: Folder) -> None:
        """Refuse bots that have changed and kept their names. If none has, make room to redo the damaged parts."""
        if self._was_begun_by_this_kit():
            sample = sorted(self.done)[: len(self.setting.bots)]
            remedy = "use another folder, and let your bot draw only from view.random"
        else:
            sample = sorted(self.done)  # all, since a better bot may differ in only one game of hundreds
            remedy = (
                f"that study was begun with Catan Lab {self.version}. Finish it with that release and the same bots, "
                "or use another folder; cl.load_study opens the games so far"
            )
        if self.setting.format == 1:
            raise CatanError(f"{folder.path} has format 1, which takes no more games; {remedy}")
        record = StudyRecord(self.setting, self.collected.first(max(sample, default=0) + 1))
        if not all(record.played_again(number) for number in _progress.watched(sample, "games checked")):
            raise CatanError(f"these bots do not play as those in {folder.path} did; {remedy}")
        folder.clear_away()
        self._bots_checked = True

    def keep(self, rows: list[StudyRow]) -> None:
        schema = self.collected.schema
        table = pa.Table.from_pylist(rows, schema.append(FILE) if self.folder else schema)
        if self.folder:
            self.folder.write(self.setting, table)
        self.collected.add(table)
        self.done.update(row["game"] for row in rows)
        self.bar.update(len(rows) // len(self.setting.bots))

    def study(self, games: int) -> Study:
        study = Study(self.setting, self.collected.first(games), self.version, self.folder)
        study.interrupted = self.stopped_by is not None
        return study


def _checkpoints(most_games: int) -> Iterator[int]:
    """The numbers of games at which the intervals are measured. They are fixed, so the workers cannot change them."""
    goal = _FIRST_CHECKPOINT
    while goal < most_games:
        yield goal
        goal = _EVEN_ROTATION * math.ceil(goal * _CHECKPOINT_GROWTH / _EVEN_ROTATION)
    yield most_games


def _batches(goal: int, done: set[int], runner: Runner) -> Iterator[range]:
    """The games still to play, in runs that shrink towards the end, so that the workers finish together."""
    for played, stop in pairwise([-1, *sorted(number for number in done if number < goal), goal]):
        start = played + 1
        while start < stop:
            size = _LARGEST_BATCH
            if runner.worker_count > 1:
                even_share = (goal - start) // (_BATCHES_LEFT_PER_WORKER * runner.worker_count)
                size = max(_SMALLEST_BATCH, min(size, even_share))
            yield range(start, min(stop, start + size))
            start += size
