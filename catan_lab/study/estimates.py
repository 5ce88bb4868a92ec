"""Tables of means and differences, by any column of a study, and what could mislead their reader."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catan_lab import _intervals
from catan_lab._checks import as_list, check_choice
from catan_lab._display import ShowsTables, counted, figure, html_table
from catan_lab._tables import RoundedFrame
from catan_lab.errors import ReadError, quote
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from catan_lab.study.study import Study

Measure = str | Callable[[pd.DataFrame], Any]
By = str | Iterable[str] | None

_NO_ESTIMATE = _intervals.Estimate(math.nan, math.nan, math.nan)
_EMPTY_UNTIL_COMPLETE = ("lap_", "margin")  # how the names of such columns begin
_MOST_PAIRS_ALIKE = 1 / 20  # openings are few if a larger share of all pairs of games open alike


class _Group(NamedTuple):
    """One group of a study's rows. pandas finds the groups, but a frame for each would double the time of a mean."""

    value: NDArray[np.float64]  # NaN where it is empty
    game: NDArray[np.int64]
    unfinished: NDArray[np.bool_]
    cut_short: NDArray[np.bool_]

    def take(self, places: NDArray[Any]) -> _Group:
        return _Group._make(column[places] for column in self)

    def with_values(self) -> _Group:
        return self.take(~np.isnan(self.value) & ~self.cut_short)

    def followed_by(self, other: _Group) -> _Group:
        return _Group._make(map(np.concatenate, zip(self, other, strict=True)))

    def mean(self) -> float:
        return float(self.value.mean()) if len(self.value) else math.nan

    def counts(self) -> dict[str, int]:
        games, unfinished = _intervals.count_games(self.game), _intervals.count_games(self.game[self.unfinished])
        return {"games": games, "unfinished": unfinished, "missing": int(np.isnan(self.value).sum())}


class Summary(NamedTuple):
    table: pd.DataFrame
    rates: bool  # whether the values were yes or no
    cut_off_note: str  # on the unfinished games among them


class Benchmark(NamedTuple):
    """A value that estimates are to be held against."""

    value: float
    label: str


class Caveat(NamedTuple):
    brief: str  # fits under a chart
    text: str  # with the cause and the remedy


class Basis(NamedTuple):
    """What a caption and a chart say of some estimates."""

    variant: str  # its title
    method: str  # the games, the seed and the level of the intervals
    rates: bool
    cut_off_note: str
    benchmark: Benchmark | None
    caveats: Sequence[Caveat]


class Estimates(ShowsTables):
    """Simulated means with their confidence intervals, from `Study.win_rates`, `Study.means` or `Study.versus`.

    It shows itself as a table, under a caption with the number of games and the seed. It can be pickled and copied.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each group. `mean` lies between `low` and `high`, the ends of its interval. `games` counts the games
        that the group took part in, and `unfinished` those that the turn limit stopped. If some values were empty,
        `missing` counts them. From `versus`, the first column is `difference`, and `this` and `other` are the two
        studies' means.
    name : str
        What was measured, such as "Win rate".
    kind : str
        Always "simulated".
    caveats : tuple of str
        What could mislead, such as games that all opened alike. They are shown under the table.

    Examples
    --------
    >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
    >>> study.win_rates().table.columns.tolist()
    ['mean', 'low', 'high', 'games', 'unfinished']
    """

    kind = "simulated"

    def __init__(self, table: pd.DataFrame, name: str, basis: Basis) -> None:
        self.table = table
        self.name = name
        self.caveats = tuple(caveat.text for caveat in basis.caveats)
        self.basis = basis  # for the kit's charts; not public

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name != "basis"]

    def plot(self) -> Figure:
        """Draw each group's mean as a dot, and its interval as a line, for the first 40 groups that have a mean.

        Win rates get a line at the fair share, and differences one at zero.
        """
        from catan_lab.plotting.studies import estimates_chart

        return figure(estimates_chart(self))

    def _caption(self) -> str:
        return f"simulated, {self.basis.method}{self.basis.cut_off_note}"

    def _as_shown(self) -> pd.DataFrame:
        """The table with its estimates as short texts."""
        estimated = self.table.select_dtypes(float)
        texts = {str(name): [shown(value, self.basis.rates) for value in estimated[name]] for name in estimated}
        return self.table.assign(**texts).rename(index=group_name)

    def _html_parts(self) -> list[str]:
        caption = f"<p><b>{html.escape(self.name)}</b>: {html.escape(self._caption())}</p>"
        return [caption, html_table(self._as_shown()), *map(caveat_html, self.caveats)]

    def __repr__(self) -> str:
        return "\n".join([f"{self.name}: {self._caption()}", self._as_shown().to_string(), *self.caveats])


def shown(value: float, rate: bool) -> str:
    """An estimate or an end of its interval, for reading. What rounds to zero has no sign."""
    if math.isnan(value):
        return "none"
    if math.isinf(value):
        return "no bound"
    return f"{value:z.1%}" if rate else f"{value:z.2f}"


def group_name(value: object) -> str:
    """The value that a group's rows have in one column, for reading."""
    if isinstance(value, float):
        return "none" if math.isnan(value) else f"{round(value, 3):z.12g}"
    return str(value)


def caveat_html(text: str) -> str:
    return f'<p style="max-width: 46em"><b>Take care.</b> {html.escape(text)}</p>'


def read_confidence(confidence: object) -> float:
    if not isinstance(confidence, Real) or not 0 < float(confidence) < 1:
        raise ReadError(f"confidence lies between 0 and 1, such as 0.95, unlike {quote(confidence)}")
    return float(confidence)


def grouped_values(table: pd.DataFrame, of: Measure, by: By) -> tuple[dict[Any, _Group], list[str], bool]:
    """Each group's values, the columns that make the groups, and whether the values are yes or no."""
    values = pd.Series(of(table), table.index) if callable(of) else table[check_choice("of", of, table.columns)]
    if not pd.api.types.is_numeric_dtype(values):
        raise ReadError(f'{quote(of)} does not hold numbers; for a share, give of=lambda t: t.ended_by == "points"')
    named = [] if by is None else as_list("by", by)
    keys = [check_choice("by", key, table.columns) for key in named]
    rates = pd.api.types.is_bool_dtype(values)
    unfinished = table.unfinished.to_numpy(bool)
    left_out = np.zeros_like(unfinished) if rates else cut_short(table, of)
    rows = _Group(np.asarray(values.astype(float), np.float64), table.game.to_numpy(), unfinished, left_out)
    groups: dict[Any, _Group] = {("all",): rows}
    if keys:
        places = pd.Series(np.arange(len(table)), table.index).groupby([table[key] for key in keys], dropna=False)
        groups = {group: rows.take(own.to_numpy()) for group, own in places}
    return groups, keys, rates


def cut_short(table: pd.DataFrame, of: Measure) -> NDArray[np.bool_]:
    """The rows whose number depends on where the turn limit lies, and so would bend a mean."""
    unfinished = table.unfinished.to_numpy(bool)
    if of == "turns" and "finished" in table:
        return np.asarray(unfinished & ~table.finished.to_numpy(bool))
    if of in ("turns", "game_turns"):
        return unfinished
    # If no game ended, all were stopped at the same turn, and their counts can be compared.
    if unfinished.all() or str(of).startswith(_EMPTY_UNTIL_COMPLETE):
        return np.zeros_like(unfinished)
    return unfinished


def cut_off_note(games: int, verb: str = "includes") -> str:
    """The end of a caption, on this many unfinished games."""
    if games == 0:
        return ""
    return f"; {verb} {counted(games, 'game')} cut off by the turn limit"


def _note_on(groups: Collection[_Group]) -> str:
    """On the unfinished games whose values these groups leave out, or else on those that they include."""
    if left_out := {game for rows in groups for game in rows.game[rows.cut_short]}:
        return cut_off_note(len(left_out), "leaves out")
    included = {game for rows in map(_Group.with_values, groups) for game in rows.game[rows.unfinished]}
    return cut_off_note(len(included))


def _as_table(rows: dict[Any, dict[str, Any]], keys: list[str]) -> pd.DataFrame:
    if not rows:
        raise ReadError("there are no games, or no groups in common, to take a mean of")
    index = pd.MultiIndex.from_tuples(list(rows), names=keys or [None])
    records = list(rows.values())
    if not any(record["missing"] for record in records):
        records = [{name: value for name, value in record.items() if name != "missing"} for record in records]
    return RoundedFrame(records, index if len(keys) > 1 else index.get_level_values(0))


def means(table: pd.DataFrame, of: Measure, by: By, confidence: float) -> Summary:
    """The mean of each group, with its interval."""
    groups, keys, rates = grouped_values(table, of, by)
    found = {}
    for group, rows in groups.items():
        values, games, *_ = rows.with_values()
        if len(values) == 0:
            estimate = _NO_ESTIMATE
        elif rates:
            estimate = _intervals.rate_of(values, games, confidence, once_a_game=of == "won")
        else:
            estimate = _intervals.mean_of(values, games, confidence)
        found[group] = estimate._asdict() | rows.counts()
    return Summary(_as_table(found, keys), rates, _note_on(groups.values()))


def differences(table: pd.DataFrame, other: pd.DataFrame, of: Measure, by: By, confidence: float) -> Summary:
    """For each group that both tables have, the first's mean less the other's, with its interval."""
    groups, keys, rates = grouped_values(table, of, by)
    others, _, _ = grouped_values(other, of, by)
    compared = {name: rows.followed_by(others[name]) for name, rows in groups.items() if name in others}
    found = {}
    for name, both in compared.items():
        ours, theirs = groups[name].with_values(), others[name].with_values()
        first, second = _intervals.Sample(ours.value, ours.game), _intervals.Sample(theirs.value, theirs.game)
        if len(ours.value) == 0 or len(theirs.value) == 0:
            difference, low, high = _NO_ESTIMATE
        elif rates:
            difference, low, high = _intervals.rate_difference_of(first, second, confidence, once_a_game=of == "won")
        else:
            difference, low, high = _intervals.difference_of(first, second, confidence)
        row = {"difference": difference, "low": low, "high": high, "this": ours.mean(), "other": theirs.mean()}
        found[name] = row | both.counts()
    return Summary(_as_table(found, keys), rates, _note_on(compared.values()))


def games_by_opening(study: Study) -> NDArray[Any]:
    """How many games began with each of the different openings. No two boards share one."""
    if study.board is None:
        return np.ones(study.games, np.int64)
    _, games = np.unique(study.record.by_game("opening")[:, 0], return_counts=True)
    return games


def caveats_of(study: Study, grouped_by: Collection[Hashable]) -> list[Caveat]:
    """Those that apply to means by these columns."""
    found = [_few_openings(study)]
    if "start" in grouped_by and "seat" not in grouped_by:
        found.append(_start_follows_seat(study))
    if {"seat", "slot", "bot"}.intersection(grouped_by):
        found.append(_bot_follows_seat(study))
    return [caveat for caveat in found if caveat]


def caveats_of_pair(one: Study, other: Study, grouped_by: Collection[Hashable]) -> list[Caveat]:
    """Those that apply to the differences between two studies."""
    found = list(dict.fromkeys(caveats_of(one, grouped_by) + caveats_of(other, grouped_by)))
    if one.record.setting.format != other.record.setting.format:
        brief = "The two studies' bots may play differently."
        cause = "One study's folder has an older format, from a kit with other bots. Play it again in a new folder."
        found.append(Caveat(brief, f"{brief} {cause}"))
    return found


def _few_openings(study: Study) -> Caveat | None:
    games = games_by_opening(study)
    pairs_alike = int((games * (games - 1)).sum())
    if pairs_alike <= _MOST_PAIRS_ALIKE * study.games * (study.games - 1):
        return None
    if len(games) == 1:
        cause = f"All {study.games:,} games began with the same opening. The figures describe that opening"
    else:
        cause = (
            f"These {study.games:,} games met only {len(games):,} different openings, and {games.max():,} of them "
            "began with the commonest. The figures describe those openings"
        )
    return Caveat(
        f"The games met only {counted(len(games), 'opening')}.",
        f"{cause} on this board, and the intervals allow for no others. To judge the game itself, use random boards.",
    )


def _start_follows_seat(study: Study) -> Caveat | None:
    race = VARIANTS[study.variant]
    if study.rules.random_starts or not (isinstance(race, Race) and race.exclusive_starts):
        return None
    return Caveat(
        "Start is confounded with seat.",
        "Start is confounded with seat: the seats choose in turn, and the last to choose take what is left. "
        "To see what a start itself is worth, deal the starts with Rules(random_starts=True).",
    )


def _bot_follows_seat(study: Study) -> Caveat | None:
    if study.record.setting.rotate or len(set(study.bots)) == 1:
        return None
    return Caveat(
        "Bot is confounded with seat.",
        "Bot is confounded with seat: each bot kept its seat in all games. To tell them apart, leave out rotate=False.",
    )
