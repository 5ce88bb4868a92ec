"""A study's rows as Arrow tables."""

import pyarrow as pa

from catan_lab.engine.player_state import LEDGER
from catan_lab.races import VARIANTS, Race
from catan_lab.study.setting import Row, StudySetting

TRAJECTORIES = {"track": pa.int8(), "path": pa.int8(), "arrivals": pa.int32(), "harbours": pa.int8()}
FILE = pa.field("file", pa.string())
_LOOSE = 16  # small tables kept apart; each costs memory of its own


def schema_of(setting: StudySetting) -> pa.Schema:
    count, text, yes = pa.int32(), pa.string(), pa.bool_()
    variant = VARIANTS[setting.variant]
    racing = isinstance(variant, Race)
    columns = {"game": count, "seat": count, "bot": text, "start": text}
    columns |= {"won": yes, "turns": count, "ended_by": text, "unfinished": yes} | ({"finished": yes} if racing else {})
    scores = variant.study_columns(setting.rules)
    builds = ["builds", "roads", "settlements", "cities"]
    if variant.has_development_cards:
        builds.append("bought")
    columns |= dict.fromkeys([*scores, *builds, *LEDGER, "game_turns", "slot"], count) | {"seed": pa.int64()}
    return pa.schema(columns | {name: pa.list_(kind) for name, kind in TRAJECTORIES.items()})


def as_table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist(rows, schema)


class Collected:
    """The games so far, in any order."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self._merged: list[pa.Table] = []
        self._loose: list[pa.Table] = []

    def add(self, table: pa.Table) -> None:
        self._loose.append(table.select(self.schema.names))
        self._loose.sort(key=lambda part: part["game"][0].as_py())
        if len(self._loose) == 2 * _LOOSE:  # the later half may still get earlier games between them
            merged = pa.concat_tables(self._loose[:_LOOSE]).combine_chunks()
            self._merged, self._loose = [*self._merged, merged], self._loose[_LOOSE:]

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
