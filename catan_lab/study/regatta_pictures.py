"""The plots that only a study of Regattas has: the waits before tolls, and the times of laps."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catan_lab.checks import check_int
from catan_lab.errors import ReadError, quote
from catan_lab.figures.charts import PERCENT, Panel, chart
from catan_lab.figures.island import Map
from catan_lab.figures.style import INK, PAPER, SERIES, Spec, bars, dots, lines, words
from catan_lab.island.places import TILES, position
from catan_lab.races.regatta.race import TOLL_KINDS
from catan_lab.races.regatta.ring import ring_of
from catan_lab.study import estimates
from catan_lab.study.estimates import cut_off_note
from catan_lab.study.pictures import interval_chart
from catan_lab.study.trajectories import flat_lists, steps_taken

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution
    from catan_lab.study.study import Study

_MOST_LAPS = 3


def mean_waits(study: Study) -> pd.DataFrame:
    """The mean own turns before a toll was paid: by harbour on one board, and by its kind on random ones."""
    turns, tiles, (rows, here, there) = (
        flat_lists(study, "arrivals")[0],
        flat_lists(study, "path")[0],
        steps_taken(study),
    )
    if study.board:
        tolls_from = ring_of(study.board, study.rules).toll_from
        places = np.array([tolls_from[tile].harbour if tile in tolls_from else "" for tile in TILES])[tiles[here]]
    else:
        places = np.array(TOLL_KINDS)[flat_lists(study, "harbours")[0]]
    tolls = study.table[["game", "unfinished"]].iloc[rows].assign(wait=turns[there] - turns[here], harbour=places)
    return estimates.means(tolls.reset_index(drop=True), "wait", "harbour", 0.95).table


def exact_laps(study: Study, sample: int) -> list[tuple[Distribution, ...]]:
    """The solo forecasts of some of the study's ships, each as it stood after the opening."""
    from catan_lab.races.regatta.forecast import regatta_time

    laps, seats = [], len(study.bots)
    for at, number in enumerate(study.table.game.unique()[:sample]):
        game = study.game(number)
        opened = game.at(next(n for n, move in enumerate(game.moves) if move.kind == "roll"))
        name = game.players[(at + at // seats) % seats]
        laps.append(regatta_time(opened.racer(name), opened.player(name).start or "", tolerance=0.05).laps)
    return laps


def waits(study: Study) -> Spec:
    table = mean_waits(study)
    title = f"Mean own turns before each toll that was paid, in {study.games:,} games{cut_off_note(study.unfinished)}"
    if not study.board:
        return interval_chart(title, table.sort_values("mean", ascending=False), "own turns, with 95% intervals", False)
    island = Map(study.board)
    waiting_at = {toll.harbour: toll.here for toll in ring_of(study.board, study.rules).toll_from.values()}
    for harbour, wait in table["mean"].items():
        here = position(waiting_at[str(harbour)])
        size = 62 * math.sqrt(wait / (table["mean"].max() or 1))
        island.paths.append(lines([[here, position(str(harbour))]], SERIES[0], 3))
        island.add_arrows([(here, position(str(harbour)))], SERIES[0], 0.58)
        island.pieces.append(dots([here], max(26, size), SERIES[0], PAPER))
        island.pieces.append(words([here], [f"<b>{wait:.1f}</b>"], 13, PAPER))
    return island.spec(title)


def laps(study: Study, forecast: Any = None, sample: int = 12) -> Spec:
    if forecast is not None and not hasattr(forecast, "laps"):
        raise ReadError(f"forecast must come from cl.regatta_time, unlike {quote(forecast)}")
    exact = [forecast.laps] if forecast else exact_laps(study, check_int("sample", sample, 0))
    label = "the exact solo forecast" + f", mean of {len(exact)} of these ships with no builds" * (not forecast)
    panels = []
    for lap in range(min(_MOST_LAPS, study.rules.laps)):
        times = study.table[f"lap_{lap + 1}"]
        curves = [own[lap] for own in exact if lap < len(own) and math.isfinite(own[lap].mean())]
        last = int(max([10, *times.dropna().quantile([0.995]).dropna(), *(curve.ppf(0.99) for curve in curves)]))
        turns, seen = np.arange(last + 1), times.value_counts() / len(times)
        x_title = f"lap {lap + 1}, own turns ({times.isna().mean():.0%} did not end it)"
        panel = Panel(x_title, "share of all ships" * (not lap), y=PERCENT)
        names: list[Any] = [{} if lap else {"name": name} for name in ("simulated", label)]
        panel.traces.append(bars(turns, seen.reindex(turns, fill_value=0), SERIES[5], **names[0]))
        if curves:
            mixed = np.mean([curve.pmf(turns) for curve in curves], axis=0)
            panel.traces.append(lines([list(zip(turns, mixed, strict=True))], INK, 2, **names[1]))
        panels.append(panel)
    return chart(f"Lap times in {study.games:,} games{cut_off_note(study.unfinished)}", panels)


PLOTS: dict[str, Callable[..., Spec]] = {"waits": waits, "laps": laps}
