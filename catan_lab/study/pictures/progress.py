"""Everyone's progress: a thin line for each racer, under a fan of quantiles."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from catan_lab._checks import check_within_limit
from catan_lab._display import counted
from catan_lab.figures.charts import PERCENT, Panel, chart
from catan_lab.figures.style import FAINT, SERIES, Spec, escaped, faded, lines, shapes
from catan_lab.races import VARIANTS
from catan_lab.study import trajectories
from catan_lab.study.pictures.means import STUDY_COLOUR, seat_names
from catan_lab.study.trajectories import FlatLists

if TYPE_CHECKING:
    from catan_lab.study.study import Study

_MOST_RACERS = 2000  # each is a trace of its own, and browsers slow down with more
_USUAL_RACERS = 200
_PLOT_SIZE = (760, 320)

# Lines stop at this quantile of the racers' numbers of own turns, in the games that ended if there are any.
_LONGEST_LINE = 0.98
_WINNER_COLOUR = faded(SERIES[2], 0.6)
_OTHER_COLOUR = faded(FAINT, 0.3)


def fans_over_racers(study: Study, by: str | None = "auto", racers: int = _USUAL_RACERS) -> Spec:
    """A panel for each group. The fan is of all its racers, and the thin lines of those in the first games."""
    if by == "auto":
        by = "bot" if len(set(study.bots)) > 1 else None
    seats = len(study.bots)
    games_drawn = min(study.games, check_within_limit("racers", racers, 0, _MOST_RACERS) // seats)
    tracks = trajectories.flat_lists(study, "track")
    lengths, ended = np.diff(tracks.bounds), ~study._rows["unfinished"].to_numpy()
    last_turn = max(1, int(np.quantile(lengths[ended] if ended.any() else lengths, _LONGEST_LINE, method="higher")))
    panels = []
    for name, rows in trajectories.largest_groups(study, by):
        panel = Panel(f"own turns: {escaped(name)}" if by else "own turns", "")
        panel.y = PERCENT | {"range": [0, 1.03]}
        panel.traces += _racer_lines(study, tracks, rows[rows < games_drawn * seats], last_turn)
        panel.traces += _fan(trajectories.fan(tracks, rows, study.rules.race_on))
        panels.append(panel)
    last_drawn = max(1, *(max(trace["x"]) for panel in panels for trace in panel.traces))
    for panel in panels:
        panel.x = {"range": [0, last_drawn]}
    panels[0].y_title = VARIANTS[study.variant].progress_label

    title = f"{VARIANTS[study.variant].title}: progress in {counted(study.games, 'game')}"
    if games_drawn:
        which = "" if games_drawn == study.games else f" in the first {games_drawn:,}"
        title += f", with a thin line for each player{which}"
    _name_once(trace for panel in panels for trace in panel.traces)
    return chart(title, panels, _PLOT_SIZE)


def _racer_lines(study: Study, tracks: FlatLists, rows: NDArray[Any], last_turn: int) -> list[Spec]:
    """The winners' lines come last, and so lie on top."""
    racers = study._rows.select(["game", "seat", "bot", "won"]).take(rows).to_pylist()
    traces = []
    for row, racer in sorted(zip(rows, racers, strict=True), key=lambda pair: pair[1]["won"]):
        points = trajectories.track_points(tracks, row)[: last_turn + 1]
        (seat,) = seat_names([racer["seat"]])
        hover = f"game {racer['game']}, seat {seat}, {escaped(racer['bot'])}<br>study.game({racer['game']})"
        if racer["won"]:
            traces.append(lines([points], _WINNER_COLOUR, 1.2, name="a winner", hovertext=hover))
        else:
            traces.append(lines([points], _OTHER_COLOUR, 1, name="another player", hovertext=hover))
    return traces


def _fan(quantiles: NDArray[Any]) -> list[Spec]:
    lowest, low, median, high, highest = (list(enumerate(quantile)) for quantile in quantiles.T)
    return [
        shapes([lowest + highest[::-1]], faded(STUDY_COLOUR, 0.12), STUDY_COLOUR, 0, name="middle 80%"),
        shapes([low + high[::-1]], faded(STUDY_COLOUR, 0.25), STUDY_COLOUR, 0, name="middle half"),
        lines([median], STUDY_COLOUR, 3, name="median of games still going", hoverinfo="x+y"),
    ]


def _name_once(traces: Iterable[Spec]) -> None:
    """Give the legend one entry for each name, a click on which hides all the traces of that name."""
    named = set()
    for trace in traces:
        trace["showlegend"] = trace["name"] not in named
        trace["legendgroup"] = trace["name"]
        named.add(trace["name"])
