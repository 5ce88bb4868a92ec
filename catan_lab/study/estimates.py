"""Tables of means and differences, by any column of a study."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Collection, Iterable, Sequence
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

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from catan_lab.study.trajectories import Caveat

Measure = str | Callable[[pd.DataFrame], Any]
By = str | Iterable[str] | None

_NO_ESTIMATE = _intervals.Estimate(math.nan, math.nan, math.nan)
_EMPTY_UNTIL_COMPLETE = ("lap_", "margin")  # how the names of such columns begin


class Rows(NamedTuple):
    """Some rows of a study's table, as arrays: for a small group, pandas takes far longer than the arithmetic."""

    value: NDArray[np.float64]  # NaN where it is empty
    game: NDArray[np.int64]
    unfinished: NDArray[np.bool_]
    cut_short: NDArray[np.bool_]

    def take(self, places: NDArray[Any]) -> Rows:
        return Rows._make(column[places] for column in self)

    def with_values(self) -> Rows:
        return self.take(~np.isnan(self.value) & ~self.cut_short)

    def followed_by(self, other: Rows) -> Rows:
        return Rows._make(map(np.concatenate, zip(self, other, strict=True)))


Groups = dict[Any, Rows]


class Summary(NamedTuple):
    table: pd.DataFrame
    rates: bool  # whether the values were yes or no
    cut_off_note: str  # on the unfinished games among them


class Basis(NamedTuple):
    """How some estimates came about."""

    variant: str  # its title
    games: int
    seed: int
    confidence: float
    paired: bool = False

    def __str__(self) -> str:
        text = f"{counted(self.games, 'game')}, seed {self.seed}, {100 * self.confidence:g}% intervals"
        return f"{text}, paired" if self.paired else text


class Benchmark(NamedTuple):
    """A value that estimates are to be held against."""

    value: float
    label: str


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
    >>> import catan_lab as cl
    >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
    >>> study.win_rates().table.columns.tolist()
    ['mean', 'low', 'high', 'games', 'unfinished']
    """

    kind = "simulated"

    def __init__(
        self, summary: Summary, name: str, basis: Basis, caveats: Sequence[Caveat], benchmark: Benchmark | None
    ) -> None:
        self.table = summary.table
        self.name = name
        self.caveats = tuple(caveat.text for caveat in caveats)
        self._brief_caveats = tuple(caveat.brief for caveat in caveats)
        self._rates = summary.rates
        self._cut_off_note = summary.cut_off_note
        self._basis = basis
        self._benchmark = benchmark

    def plot(self) -> Figure:
        """Draw each group's mean as a dot, and its interval as a line.

        Win rates get a line at the fair share, and differences one at zero.

        Returns
        -------
        plotly.graph_objects.Figure
            The first 40 groups that have a mean.

        Examples
        --------
        >>> import catan_lab as cl
        >>> study = cl.simulate("regatta", games=6, bots=["sprinter"] * 3, seed=1)
        >>> figure = study.means("discarded", by="seat").plot()
        """
        from catan_lab.plotting.studies import estimates_chart

        return figure(estimates_chart(self))

    def _caption(self) -> str:
        return f"simulated, {self._basis}{self._cut_off_note}"

    def _as_shown(self) -> pd.DataFrame:
        """The table with its estimates as short texts."""
        estimated = self.table.select_dtypes(float)
        texts = {str(name): [shown(value, self._rates) for value in estimated[name]] for name in estimated}
        table = self.table.assign(**texts)
        return table.rename(index=group_name)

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


def grouped_values(table: pd.DataFrame, of: Measure, by: By) -> tuple[Groups, list[str], bool]:
    """Each group's values, the columns that make the groups, and whether the values are yes or no."""
    values = pd.Series(of(table), table.index) if callable(of) else table[check_choice("of", of, table.columns)]
    if not pd.api.types.is_numeric_dtype(values):
        raise ReadError(f'{quote(of)} does not hold numbers; for a share, give of=lambda t: t.ended_by == "points"')
    named = [] if by is None else as_list("by", by)
    keys = [check_choice("by", key, table.columns) for key in named]
    rates = pd.api.types.is_bool_dtype(values)
    unfinished = table.unfinished.to_numpy(bool)
    left_out = np.zeros_like(unfinished) if rates else cut_short(table, of)
    rows = Rows(np.asarray(values.astype(float), np.float64), table.game.to_numpy(), unfinished, left_out)
    groups: Groups = {("all",): rows}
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


def _note_on(groups: Collection[Rows]) -> str:
    """On the unfinished games whose values these groups leave out, or else on those that they include."""
    if left_out := {game for rows in groups for game in rows.game[rows.cut_short]}:
        return cut_off_note(len(left_out), "leaves out")
    included = {game for rows in map(Rows.with_values, groups) for game in rows.game[rows.unfinished]}
    return cut_off_note(len(included))


def _sample(rows: Rows) -> _intervals.Sample:
    return _intervals.Sample(rows.value, rows.game)


def _mean(rows: Rows) -> float:
    return float(rows.value.mean()) if len(rows.value) else math.nan


def _counts(rows: Rows) -> dict[str, int]:
    return {
        "games": _intervals.count_games(rows.game),
        "unfinished": _intervals.count_games(rows.game[rows.unfinished]),
        "missing": int(np.isnan(rows.value).sum()),
    }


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
        found[group] = estimate._asdict() | _counts(rows)
    return Summary(_as_table(found, keys), rates, _note_on(groups.values()))


def differences(table: pd.DataFrame, other: pd.DataFrame, of: Measure, by: By, confidence: float) -> Summary:
    """For each group that both tables have, the first's mean less the other's, with its interval."""
    groups, keys, rates = grouped_values(table, of, by)
    others, _, _ = grouped_values(other, of, by)
    found = {}
    compared = []
    for group in groups:
        if group not in others:
            continue
        first, second = groups[group].with_values(), others[group].with_values()
        if len(first.value) == 0 or len(second.value) == 0:
            estimate = _NO_ESTIMATE
        elif rates:
            estimate = _intervals.rate_difference_of(
                _sample(first), _sample(second), confidence, once_a_game=of == "won"
            )
        else:
            estimate = _intervals.difference_of(_sample(first), _sample(second), confidence)
        both = groups[group].followed_by(others[group])
        found[group] = {"difference": estimate.mean, "low": estimate.low, "high": estimate.high}
        found[group] |= {"this": _mean(first), "other": _mean(second)} | _counts(both)
        compared.append(both)
    return Summary(_as_table(found, keys), rates, _note_on(compared))
