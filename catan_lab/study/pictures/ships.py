"""The plots that only a study of Regattas has: the waits before tolls, and the times of laps."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab._checks import check_int, not_none
from catan_lab._display import counted
from catan_lab.board.places import TILES, position
from catan_lab.errors import ReadError, quote
from catan_lab.figures.charts import PERCENT, Panel, chart
from catan_lab.figures.island import Map
from catan_lab.figures.style import INK, PAPER, SERIES, Spec, bars, dots, lines, words
from catan_lab.races import VARIANTS
from catan_lab.races.regatta.race import TOLL_KINDS
from catan_lab.races.regatta.ring import ring_of
from catan_lab.study import estimates
from catan_lab.study.estimates import cut_off_note
from catan_lab.study.pictures.means import STUDY_COLOUR, interval_chart
from catan_lab.study.trajectories import flat_lists, steps_taken

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution
    from catan_lab.study.study import Study

# These were set by trial.
_MOST_LAPS = 3
_TOLERANCE = 0.05  # own turns; a finer solve would not show in the picture
_LEAST_TURNS_SHOWN = 10
_SHARE_OF_SHIPS_SHOWN = 0.995  # the axis leaves out the slowest laps, and the far tail of each forecast
_SHARE_OF_FORECAST_SHOWN = 0.99


def mean_waits(study: Study) -> pd.DataFrame:
    """The mean own turns before a toll was paid: by harbour on one board, and by its kind on random ones."""
    arrivals = flat_lists(study, "arrivals").values
    tiles = flat_lists(study, "path").values
    rows, here, there = steps_taken(study)
    if study.board:
        tolls_from = ring_of(study.board, study.rules).toll_from
        harbour_after = np.array([tolls_from[tile].harbour if tile in tolls_from else "" for tile in TILES])
        harbours = harbour_after[tiles[here]]
    else:
        harbours = np.array(TOLL_KINDS)[flat_lists(study, "harbours").values]
    turns_waited = arrivals[there] - arrivals[here]
    tolls = study.table[["game"]].iloc[rows].assign(wait=turns_waited, harbour=harbours)
    tolls["unfinished"] = False  # the wait for a toll that was paid is complete, however its game went on
    return estimates.means(tolls.reset_index(drop=True), "wait", "harbour", 0.95).table


def exact_laps(study: Study, sample: int) -> list[tuple[Distribution, ...]]:
    """The solo forecasts of some of the study's ships, each as it stood after the opening."""
    from catan_lab.races.regatta.forecast import regatta_time

    laps = []
    seats = len(study.bots)
    for index, number in enumerate(study.table.game.unique()[:sample]):
        game = study.game(number)
        opened = game.at(next(count for count, move in enumerate(game.moves) if move.kind == "roll"))
        # The bots move one seat on with each game. One more seat after each full rotation samples every bot.
        name = game.players[(index + index // seats) % seats]
        laps.append(regatta_time(opened.racer(name), not_none(opened.player(name).start), tolerance=_TOLERANCE).laps)
    return laps


def _title(study: Study, subject: str) -> str:
    games = counted(study.games, "game")
    return f"{VARIANTS[study.variant].title}: {subject}, in {games}{cut_off_note(study.unfinished)}"


def waits(study: Study) -> Spec:
    """The mean waits: as discs on the map for one board, and else as intervals by kind of harbour."""
    table = mean_waits(study)
    title = _title(study, "mean own turns before each toll that was paid")
    if not study.board:
        longest_first = table.sort_values("mean", ascending=False)
        return interval_chart(title, longest_first, "own turns, by kind of harbour (95% intervals)", rates=False)
    island = Map(study.board)
    island.fade()
    waiting_at = {toll.harbour: toll.here for toll in ring_of(study.board, study.rules).toll_from.values()}
    for harbour, wait in table["mean"].items():
        here = position(waiting_at[str(harbour)])
        size = 62 * math.sqrt(wait / (table["mean"].max() or 1))
        island.paths.append(lines([[here, position(str(harbour))]], STUDY_COLOUR, 3))
        island.add_arrows([(here, position(str(harbour)))], STUDY_COLOUR, 0.58)
        island.pieces.append(dots([here], max(26, size), STUDY_COLOUR, PAPER))
        island.pieces.append(words([here], [f"<b>{wait:.1f}</b>"], 13, PAPER))
    return island.spec(title)


def _lap_panel(number: int, times: pd.Series, forecasts: list[Distribution], label: str) -> Panel:
    """`times` is empty for a ship that did not end the lap. Only the first lap's panel has a legend."""
    axis_ends = [_LEAST_TURNS_SHOWN, *(forecast.ppf(_SHARE_OF_FORECAST_SHOWN) for forecast in forecasts)]
    if times.notna().any():
        axis_ends.append(times.quantile(_SHARE_OF_SHIPS_SHOWN))
    turns = np.arange(int(max(axis_ends)) + 1)
    shares = (times.value_counts() / len(times)).reindex(turns, fill_value=0)
    is_first = number == 1

    def legend(name: str) -> dict[str, Any]:
        return {"name": name} if is_first else {}

    x_title = f"lap {number}, own turns ({times.isna().mean():.0%} were cut off first)"
    panel = Panel(x_title, "share of all ships" if is_first else "", y=PERCENT)
    panel.traces.append(bars(turns, shares, SERIES[5], **legend("simulated")))
    if forecasts:
        chances = np.mean([forecast.pmf(turns) for forecast in forecasts], axis=0)
        panel.traces.append(lines([list(zip(turns, chances, strict=True))], INK, 2, **legend(label)))
    return panel


def laps(study: Study, forecast: Any = None, sample: int = 12) -> Spec:
    """The simulated times of each lap as bars, under the mean of some solo forecasts."""
    if forecast is not None and not hasattr(forecast, "laps"):
        raise ReadError(f"forecast must come from cl.regatta_time, unlike {quote(forecast)}")
    exact = [forecast.laps] if forecast else exact_laps(study, check_int("sample", sample, 0))
    label = "the exact solo forecast"
    if not forecast:
        label += f", mean of {len(exact)} of these ships with no builds"
    panels = []
    for lap in range(min(_MOST_LAPS, study.rules.laps)):
        forecasts = [ship[lap] for ship in exact if lap < len(ship) and math.isfinite(ship[lap].mean())]
        panels.append(_lap_panel(lap + 1, study.table[f"lap_{lap + 1}"], forecasts, label))
    title = _title(study, "lap times")
    if not study.rules.race_on:
        title += "; a game ends at its first win, so late laps show only the quickest ships"
    return chart(title, panels)
