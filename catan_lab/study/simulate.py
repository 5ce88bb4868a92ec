"""Running a study."""

import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

from catan_lab import files, progress
from catan_lab.board.board import Board
from catan_lab.bots.roster import DEFAULT, read_bots
from catan_lab.checks import check_bool, check_type, check_within_limit
from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.game.game import read_seed
from catan_lab.races import variant_named
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import rules_or_default
from catan_lab.study import estimates
from catan_lab.study.columns import FILE, Collected, as_table, schema_of
from catan_lab.study.folder import Folder
from catan_lab.study.setting import Row, StudySetting
from catan_lab.study.study import Study, plays_alike
from catan_lab.study.workers import ClientClosed, SerialRunner, make_runner
from catan_lab.version import __version__

MAX_GAMES = 10_000_000
USUAL_GAMES, USUAL_MOST = 1000, 100_000
BATCH = 20
_REPLAYED = 24  # recorded games that must come out alike before a study from another version goes on
_FIRST_LOOK, _GROWTH = 96, 1.2  # with `width`; looks are at multiples of 12, where 3 and 4 seats have rotated evenly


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
    folder: files.FilePath | None = None,
    width: float | None = None,
    of: estimates.Measure = "won",
    by: estimates.By = "auto",
) -> Study:
    """Play many games, each on a fresh random board unless one is given. One seed gives one table.

    `workers` is a number of processes, or a Dask client. With a `folder`, games are saved as they finish, and the same
    call resumes. With a `width`, it stops once every 95% interval of `study.means(of, by=by)` is that narrow, and
    `games` is the most to play. An interrupt, or closing the client, gives back the games finished so far.
    """
    stored = None if folder is None else Folder(folder)
    if seed is None and stored and (recorded := stored.recorded()):
        seed = recorded[0].seed
    if board is not None:
        check_type("board", board, Board)
    setting = StudySetting(
        variant_named(variant).name,
        read_bots(bots),
        read_seed(seed),
        board,
        rules_or_default(rules),
        check_bool("rotate", rotate),
    )
    most = check_within_limit("games", (USUAL_MOST if width else USUAL_GAMES) if games is None else games, 1, MAX_GAMES)
    if width is not None and not (isinstance(width, Real) and float(width) > 0):
        raise ReadError(f"width is an interval's, from end to end, such as 0.05 for 5 points, not {quote(width)}")
    for slot in range(len(setting.bots)):
        setting.copy_of_bot(slot)  # a bot that cannot be copied is refused before a folder is made
    run = _Run(setting, stored)
    if width or by != "auto":  # a misspelt column should not cost a run
        estimates.measured((empty := run.study(0)).table, of, empty._by(by))
    goal, widest = most, math.inf
    with ExitStack() as stack:
        team = stack.enter_context(closing(make_runner(workers, setting, with_files=bool(stored))))
        if stored:
            run.resume(stored, stack.enter_context(stored.writing(setting)))
        run.bar = stack.enter_context(progress.bar("games", most, len(run.done), delay=progress.PATIENCE / 3))
        try:
            for goal in _looks(most) if width else [most]:
                run.play_up_to(goal, team)
                if width:
                    found = run.study(goal).means(of, by=by).table
                    if (widest := (found.high - found.low).max()) <= width:
                        break
        except KeyboardInterrupt:
            run.stopped_by = "interrupted"
        except ClientClosed as error:
            run.stopped_by = str(error)
    study = run.study(goal)
    if run.stopped_by:
        warnings.warn(f"{run.stopped_by}; the study has the {study.games:,} games that were finished", stacklevel=2)
    elif width and not widest <= width:
        warnings.warn(f"after {most:,} games an interval is still {widest:.3g} wide; allow more games", stacklevel=2)
    return study


class _Run:
    def __init__(self, setting: StudySetting, folder: Folder | None) -> None:
        self.setting, self.folder = setting, folder
        self.version = __version__  # of the kit that began the study
        self.stopped_by: str | None = None
        self.collected = Collected(schema_of(setting))
        self.done: set[int] = set()
        self.bar: Any = None
        self._broken: list[Path] = []
        self._bots_checked = False

    def resume(self, folder: Folder, version: str) -> None:
        self.version = version
        for part in folder.read(self.setting, self._broken):
            self.collected.add(part)
        self.done = self.collected.numbers()
        # Another version's bots may well play otherwise, which matters only once games are to be added.
        if version == __version__:
            self._prepare_to_add(folder)

    def play_up_to(self, goal: int, team: SerialRunner) -> None:
        if all(number in self.done for number in range(goal)):
            return
        if self.folder and not self._bots_checked:
            self._prepare_to_add(self.folder)
        team.play(_batches(goal, self.done, team), self.keep)

    def _prepare_to_add(self, folder: Folder) -> None:
        """Refuse bots that have changed and kept their names. If none has, make room to redo the damaged parts."""
        if self.version == __version__:
            count = len(self.setting.bots)
            remedy = "use another folder, and let your bot draw only from view.random"
        else:
            count = _REPLAYED
            remedy = (
                f"that study was begun with Catan Lab {self.version}, and this is {__version__}. Finish it with "
                f"{self.version} and the same bots, or use another folder; cl.load_study opens the games so far"
            )
        sample = sorted(self.done)[:count]
        rows = self.collected.first(max(sample, default=0) + 1)
        if not all(plays_alike(self.setting, rows, number) for number in sample):
            raise CatanError(f"these bots do not play as those in {folder.path} did; {remedy}")
        folder.clear_away(self._broken)
        self._bots_checked = True

    def keep(self, rows: list[Row]) -> None:
        schema = self.collected.schema
        table = as_table(rows, schema.append(FILE) if self.folder else schema)
        if self.folder:
            self.folder.write(self.setting, table)
        self.collected.add(table)
        self.done.update(row["game"] for row in rows)
        self.bar.update(len(rows) // len(self.setting.bots))

    def study(self, games: int) -> Study:
        study = Study(self.setting, self.collected.first(games), self.version, self.folder)
        study.interrupted = self.stopped_by is not None
        return study


def _looks(most: int) -> Iterator[int]:
    """Fixed numbers of games, so that where a study stops does not depend on its workers."""
    goal = _FIRST_LOOK
    while goal < most:
        yield goal
        goal = 12 * math.ceil(goal * _GROWTH / 12)
    yield most


def _batches(goal: int, done: set[int], team: SerialRunner) -> Iterator[range]:
    """The games still to play, in runs that shrink towards the end, so that the workers finish together."""
    for played, stop in pairwise([-1, *sorted(number for number in done if number < goal), goal]):
        start = played + 1
        while start < stop:
            size = BATCH if team.size == 1 else max(2, min(BATCH, (goal - start) // (4 * team.size)))
            yield range(start, min(stop, start + size))
            start += size
