"""A study's rows as Arrow tables, and its folder: `study.json`, and Parquet parts in `games/`."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from catan_lab import __version__, _files
from catan_lab._checks import as_list, check_bool, check_int
from catan_lab.board.board import Board
from catan_lab.engine.table import LEDGER
from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.game.game import MAX_SEED, Game
from catan_lab.races import VARIANTS, Race, variant_named
from catan_lab.strategy.bots.play import read_bots
from catan_lab.study.setting import NEWEST_FORMAT, StoredBot, StudySetting, describe_rules, opening_checksum, read_rules

# The columns with a list in each row, which the plots read and `study.table` leaves out: progress in percent after each
# own turn, the tiles reached, the own turn in which each was reached, and the kind of each toll paid.
TRAJECTORIES = {"track": pa.int8(), "path": pa.int8(), "arrivals": pa.int32(), "harbours": pa.int8()}
FILE = pa.field("file", pa.string())  # the text of a game's file, in the first row of that game
OPENING = pa.field("opening", pa.int64())  # its checksum; a folder has no need to store it, as it has the game files
_MERGED_AT_ONCE = 16  # batches, since each small table costs memory of its own, and each merge a copy

_MAX_CHARACTERS = 100_000  # of study.json; far more than any setting takes
_PART = re.compile(r"(\d+)-(\d+)\.parquet")  # named by its first and last game
_MOVES = re.compile(r'^moves = """\n([^"]*)', re.MULTILINE)  # in a game file that the kit wrote; a TOML parser is slow
_KEYS = ("format", "version", "variant", "bots", "seed", "board", "rules", "rotate")


def schema_of(setting: StudySetting) -> pa.Schema:
    """The names and types of a study's columns, in order."""
    variant = VARIANTS[setting.variant]
    columns = {"game": pa.int32(), "seat": pa.int32(), "bot": pa.string(), "start": pa.string()}
    columns |= {"won": pa.bool_(), "turns": pa.int32(), "ended_by": pa.string(), "unfinished": pa.bool_()}
    if isinstance(variant, Race):
        columns["finished"] = pa.bool_()
    scores = variant.study_columns(setting.rules)
    builds = ["builds", "roads", "settlements", "cities"]
    if variant.has_development_cards:
        builds.append("bought")
    columns |= dict.fromkeys([*scores, *builds, *LEDGER, "game_turns", "slot"], pa.int32())
    columns["seed"] = pa.int64()
    return pa.schema(columns | {name: pa.list_(kind) for name, kind in TRAJECTORIES.items()}).append(OPENING)


class StudyRecord(NamedTuple):
    """What a study played, and the rows of its games in order of game and seat, with their trajectories."""

    setting: StudySetting
    rows: pa.Table

    def by_game(self, column: str) -> NDArray[Any]:
        """A column, with a row for each game and a column for each seat."""
        return np.reshape(self.rows[column].to_numpy(), (-1, len(self.setting.bots)))

    def played_again(self, number: int) -> Game | None:
        """The game, if it comes out as recorded."""
        game, again = self.setting.play(number)
        recorded = self.rows.slice(int(self.rows["game"].to_numpy().searchsorted(number)), len(again))
        return game if pa.Table.from_pylist(again, self.rows.schema).equals(recorded) else None


class CollectedGames:
    """The games so far, in any order."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self._merged: list[pa.Table] = []
        self._loose: list[pa.Table] = []

    def add(self, table: pa.Table) -> None:
        self._loose.append(table.select(self.schema.names))
        self._loose.sort(key=lambda part: part["game"][0].as_py())
        if len(self._loose) == 2 * _MERGED_AT_ONCE:  # the later half may still get earlier games between them
            self._merged.append(pa.concat_tables(self._loose[:_MERGED_AT_ONCE]).combine_chunks())
            self._loose = self._loose[_MERGED_AT_ONCE:]

    def _all(self) -> pa.Table:
        return pa.concat_tables([self.schema.empty_table(), *self._merged, *self._loose])

    def numbers(self) -> set[int]:
        return set(self._all()["game"].unique().to_pylist())

    def first(self, games: float = math.inf) -> pa.Table:
        """The games numbered below this, in order of game and seat."""
        table = self._all()
        numbers = table["game"].to_numpy()
        if (numbers[1:] < numbers[:-1]).any():  # seldom, and only then is there a copy
            table = table.take(numbers.argsort(kind="stable"))
        return table.slice(0, int((numbers < games).sum()))


class Folder:
    """Reads and writes one study's files. A part is the Parquet file of one batch of games."""

    def __init__(self, path: _files.FilePath) -> None:
        self.path = _files.check_path("folder", path).absolute()
        self._study_file = self.path / "study.json"
        self._parts_folder = self.path / "games"
        self.damaged: list[Path] = []  # the parts that `read` left out

    def recorded(self) -> tuple[StudySetting, str] | None:
        """The setting, and the version of the kit that began the study."""
        if self._study_file not in _entries(self.path):
            return None
        text = _files.read_text(self._study_file, _MAX_CHARACTERS)
        try:
            return _read_setting(json.loads(text))
        except json.JSONDecodeError as error:
            fault = f"it is not JSON ({error}); undo any edit to it"
        except (ValueError, RecursionError) as error:
            fault = str(error)[:300]
        raise ReadError(f"{self._study_file} cannot be read: {fault}")

    def _version_if_same(self, setting: StudySetting) -> str | None:
        """The version that began this study, if the folder has it already. Any other study is refused."""
        if (recorded := self.recorded()) is None:
            if self._parts():
                raise CatanError(f"{self.path} has games but no study.json; put it back, or use another folder")
            return None
        recorded_setting, version = recorded
        theirs, ours = recorded_setting.described(), setting.described()
        if changed := [key for key in ours if theirs[key] != ours[key]]:
            differences = "; ".join(f"{key} {quote(theirs[key])}, not {quote(ours[key])}" for key in changed)
            raise CatanError(f"the study in {self.path} has {differences}; use the same, or another folder")
        return version

    @contextmanager
    def writing(self, setting: StudySetting) -> Iterator[str]:
        """Hold the folder for one run, and give the version of the kit that began its study."""
        self._version_if_same(setting)
        lock = filelock.FileLock(self.path / ".lock", timeout=0)  # the system lets go of it when a run is killed
        try:
            self._parts_folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise CatanError(f"another run is writing to {self.path}; wait for it, or use another folder") from None
        except OSError as error:
            raise CatanError(f"cannot use the folder {self.path}: {error.strerror}; name another") from None
        try:
            if (version := self._version_if_same(setting)) is None:
                version = __version__
                about = {"format": setting.format, "version": version} | setting.described()
                _files.write_whole(self._study_file, json.dumps(about, indent=2, ensure_ascii=False) + "\n")
            yield version
        finally:
            lock.release()

    def _parts(self) -> list[tuple[range, Path]]:
        """The numbers of each part's games, and its file, in order."""
        named = ((_PART.fullmatch(path.name), path) for path in _entries(self._parts_folder))
        return [(range(int(found[1]), int(found[2]) + 1), path) for found, path in named if found]

    def read(self, setting: StudySetting) -> CollectedGames:
        """The games of the parts that are whole. The others are noted as `damaged`."""
        schema = schema_of(setting)
        collected = CollectedGames(schema)
        seats = len(setting.bots)
        games_end = 0  # no part may overlap the one before
        for numbers, path in self._parts():
            if (table := _read_part(path, schema)) is None:
                self.damaged.append(path)
                continue
            metadata = table.schema.metadata or {}
            fits = table.num_rows == len(numbers) * seats and table["game"].to_pylist()[::seats] == list(numbers)
            if not fits or numbers.start < games_end or metadata.get(b"catan_lab") != _setting_stamp(setting):
                raise ReadError(
                    f"{path} does not belong to this study; move it out of the folder, or undo any edit to study.json"
                )
            games_end = numbers.stop
            table = table.append_column(OPENING, _openings(table, seats))
            collected.add(table.replace_schema_metadata())
        return collected

    def clear_away(self) -> None:
        """Delete the damaged parts, and any that a killed run left half written."""
        for path in [*self.damaged, *self._parts_folder.glob(".*.part")]:
            try:
                path.unlink()
            except OSError as error:
                raise CatanError(f"cannot remove the damaged {path}: {error.strerror}; delete it yourself") from None

    def write(self, setting: StudySetting, table: pa.Table) -> None:
        """Save one batch of games as a part."""
        numbers = table["game"]
        buffer = pa.BufferOutputStream()
        stamped = table.drop_columns(OPENING.name).replace_schema_metadata({"catan_lab": _setting_stamp(setting)})
        pq.write_table(stamped, buffer, compression="zstd", write_page_checksum=True, write_statistics=False)
        name = f"{numbers[0].as_py():08}-{numbers[-1].as_py():08}.parquet"
        try:
            _files.write_whole(self._parts_folder / name, buffer.getvalue().to_pybytes())
        except CatanError as error:
            raise CatanError(f"{error}. The games saved so far are safe, and the same call goes on from them") from None

    def game_file(self, setting: StudySetting, number: int) -> str:
        """The text of one game's file."""
        for numbers, path in self._parts():
            if number in numbers:
                table = _read_part(path, schema_of(setting))
                if table is None or table.num_rows != len(numbers) * len(setting.bots):
                    raise ReadError(f"{path} is damaged; delete it, and run the study again to redo it")
                return str(table[FILE.name].drop_null()[numbers.index(number)].as_py())
        raise ReadError(f"game {number} is no longer in {self.path}; load the study again from where it is now")


def _unreadable(path: Path, error: OSError) -> ReadError:
    return ReadError(f"cannot read {path}: {error.strerror}; check its permissions, or name another folder")


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, if it exists. `glob` would take one that cannot be read for an empty one."""
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise _unreadable(folder, error) from None


def _read_part(path: Path, schema: pa.Schema) -> pa.Table | None:
    """A part's rows with their game files, or None if it is damaged."""
    try:
        content = path.read_bytes()
    except OSError as error:  # this is no sign of damage, so the part must not be redone
        raise _unreadable(path, error) from None
    schema = schema.remove(schema.get_field_index(OPENING.name)).append(FILE)
    try:
        with pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True) as part:
            table = part.read(schema.names, use_threads=False)
            metadata = part.schema_arrow.metadata
        table = table.cast(schema).replace_schema_metadata(metadata)
    except (pa.ArrowException, OSError, ValueError):
        return None
    # Checksums do not cover the pages' headers, where damage can drop values.
    has_every_file = len(table[FILE.name].drop_null()) == len(table["game"].unique())
    return table if has_every_file else None


def _openings(part: pa.Table, seats: int) -> pa.Array:
    """For each row, the checksum of its game's opening."""
    checksums = []
    for text in part[FILE.name].drop_null().to_pylist():
        moves = "".join(_MOVES.findall(text))
        checksums += [opening_checksum(moves.splitlines())] * seats
    return pa.array(checksums, OPENING.type)


def _setting_stamp(setting: StudySetting) -> bytes:
    """What each part carries, so that a part of another study is noticed."""
    return json.dumps({"format": setting.format} | setting.described(), sort_keys=True).encode()


def _read_setting(about: Any) -> tuple[StudySetting, str]:
    """The setting and the kit's version, from the content of study.json."""
    if isinstance(about, dict) and (version := check_int("format", about.get("format"), 1)) > NEWEST_FORMAT:
        raise ReadError(f"it has format {version}, which is newer than this kit; upgrade Catan Lab")
    if not isinstance(about, dict) or not about.keys() >= set(_KEYS) or not isinstance(about["rules"], dict):
        raise ReadError(f"it must have {', '.join(_KEYS)}")
    board = None if about["board"] is None else Board.parse(about["board"], custom=True)
    rules = read_rules(about["rules"], board)
    variant = variant_named(about["variant"]).name
    bots = read_bots(map(StoredBot, as_list("bots", about["bots"])))
    seed = check_int("seed", about["seed"], 0, MAX_SEED)
    rotate = check_bool("rotate", about["rotate"])
    setting = StudySetting(variant, bots, seed, board, rules, rotate, describe_rules(rules, board, ()), about["format"])
    return setting, str(about["version"])
