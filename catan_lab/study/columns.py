"""A study's rows as Arrow tables."""

import pyarrow as pa

from catan_lab.engine.table import LEDGER
from catan_lab.races import VARIANTS, Race
from catan_lab.study.setting import Row, StudySetting

# The columns with a list in each row, which the plots read and `study.table` leaves out: progress in percent after each
# own turn, the tiles reached, the own turn in which each was reached, and the kind of each toll paid.
TRAJECTORIES = {"track": pa.int8(), "path": pa.int8(), "arrivals": pa.int32(), "harbours": pa.int8()}
FILE = pa.field("file", pa.string())  # the text of a game's file, in the first row of that game
OPENING = pa.field("opening", pa.int64())  # its checksum; a folder has no need to store it, as it has the game files
_MERGED_AT_ONCE = 16  # batches, since each small table costs memory of its own; set by trial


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


def as_table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist(rows, schema)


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

    def first(self, games: float) -> pa.Table:
        """The games numbered below this, in order of game and seat."""
        table = self._all()
        numbers = table["game"].to_numpy()
        if (numbers[1:] < numbers[:-1]).any():  # seldom, and only then is there a copy
            table = table.take(numbers.argsort(kind="stable"))
        return table.slice(0, int((numbers < games).sum()))
