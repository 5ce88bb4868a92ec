"""Tables of means and differences, by any column of a study."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from catan_lab.checks import as_list, check_choice
from catan_lab.errors import ReadError, quote
from catan_lab.study import intervals

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Measure = str | Callable[[pd.DataFrame], Any]
By = str | Iterable[str] | None
Groups = dict[Any, pd.DataFrame]

_NOTHING = intervals.Estimate(math.nan, math.nan, math.nan)


class Summary(NamedTuple):
    table: pd.DataFrame
    rates: bool  # whether the values were yes or no
    cut_off: int  # the unfinished games among them


class Estimates:
    """Simulated means with their intervals. `table` has a row for each group."""

    kind = "simulated"

    def __init__(self, table: pd.DataFrame, name: str, basis: str, rates: bool) -> None:
        self.table, self.name, self._basis, self._rates = table, name, basis, rates

    def plot(self) -> Figure:
        """Each mean with its interval."""
        from catan_lab.figures import spec
        from catan_lab.study import pictures

        return spec.figure(pictures.intervals(self))

    def _repr_html_(self) -> str:
        digits = "{:.1%}".format if self._rates else "{:.2f}".format
        caption = f"<p><b>{html.escape(self.name)}</b>: {html.escape(self._basis)}</p>"
        table = self.table.to_html(float_format=digits, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{caption}{table}</div>'

    def __repr__(self) -> str:
        return f"{self.name}: {self._basis}\n{self.table.round(3).to_string()}"


def read_confidence(confidence: object) -> float:
    if not isinstance(confidence, Real) or not 0 < float(confidence) < 1:
        raise ReadError(f"confidence lies between 0 and 1, such as 0.95, unlike {quote(confidence)}")
    return float(confidence)


def measured(table: pd.DataFrame, of: Measure, by: By) -> tuple[Groups, list[str], bool]:
    """Each group's values, the columns that make the groups, and whether the values are yes or no."""
    values = pd.Series(of(table), table.index) if callable(of) else table[check_choice("of", of, table.columns)]
    if not pd.api.types.is_numeric_dtype(values):
        raise ReadError(f'{quote(of)} does not hold numbers; for a share, give of=lambda t: t.ended_by == "points"')
    keys = [check_choice("by", key, table.columns) for key in ([] if by is None else as_list("by", by))]
    rows = pd.DataFrame({"value": values.astype(float), "game": table.game, "open": table.unfinished})
    groups = dict(iter(rows.groupby([table[key] for key in keys], dropna=False))) if keys else {("all",): rows}
    return groups, keys, pd.api.types.is_bool_dtype(values)


def cut_off_note(games: int) -> str:
    """The end of a caption, for figures that include this many unfinished games."""
    if games == 0:
        return ""
    counted = "1 game" if games == 1 else f"{games:,} games"
    return f"; includes {counted} cut off by the turn limit"


def _cut_off(groups: Iterable[pd.DataFrame]) -> int:
    """How many unfinished games give a value to any of these groups."""
    return len({game for rows in groups for game in rows.game[rows.open & rows.value.notna()]})


def _known(rows: pd.DataFrame) -> intervals.Sample:
    rows = rows[rows.value.notna()]
    return rows.value, rows.game


def _counts(rows: pd.DataFrame) -> dict[str, int]:
    counts = {"games": rows.game.nunique(), "unfinished": rows.game[rows.open].nunique()}
    return counts | {"missing": int(rows.value.isna().sum())}


def _frame(rows: dict[Any, dict[str, Any]], keys: list[str]) -> pd.DataFrame:
    if not rows:
        raise ReadError("there are no games, or no groups in common, to take a mean of")
    index = pd.MultiIndex.from_tuples(list(rows), names=keys or [None])
    table = pd.DataFrame(list(rows.values()), index if len(keys) > 1 else index.get_level_values(0))
    return table if table.missing.any() else table.drop(columns="missing")


def means(table: pd.DataFrame, of: Measure, by: By, confidence: float) -> Summary:
    groups, keys, rates = measured(table, of, by)
    found = {}
    for group, rows in groups.items():
        values, games = _known(rows)
        if values.empty:
            estimate = _NOTHING
        elif rates:
            estimate = intervals.rate_of(values, games, confidence, of == "won")
        else:
            estimate = intervals.mean_of(values, games, confidence)
        found[group] = estimate._asdict() | _counts(rows)
    return Summary(_frame(found, keys), rates, _cut_off(groups.values()))


def differences(table: pd.DataFrame, other: pd.DataFrame, of: Measure, by: By, confidence: float) -> Summary:
    (groups, keys, rates), (others, _, _) = measured(table, of, by), measured(other, of, by)
    found, compared = {}, []
    for group in filter(others.__contains__, groups):
        first, second = _known(groups[group]), _known(others[group])
        if first[0].empty or second[0].empty:
            estimate = _NOTHING
        elif rates:
            estimate = intervals.rate_difference_of(first, second, confidence, of == "won")
        else:
            estimate = intervals.difference_of(first, second, confidence)
        both = pd.concat([groups[group], others[group]], ignore_index=True)
        found[group] = {"difference": estimate.mean, "low": estimate.low, "high": estimate.high}
        found[group] |= {"this": first[0].mean(), "other": second[0].mean()} | _counts(both)
        compared.append(both)
    return Summary(_frame(found, keys), rates, _cut_off(compared))
