"""The Regatta's pictures: the ring with its tolls, a ship's trail and buoys, and a study's waits and laps.

`study` is imported late, since it loads pandas, which the map of a game does not need.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from catan_lab._checks import check_int, not_none
from catan_lab._display import counted
from catan_lab.board.graphs import Edge, tiles_of
from catan_lab.board.places import TILES, Tiles, position
from catan_lab.board.race_graphs import ANY_RESOURCE, REGATTA_GRAPH, ways_along_coast
from catan_lab.board.racer import Racer
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import PlayerState
from catan_lab.errors import ReadError, quote
from catan_lab.plotting import maps, style
from catan_lab.plotting.charts import PERCENT, Panel, chart
from catan_lab.plotting.island import SCALE, Map, aside, beside, between
from catan_lab.plotting.maps import add_own_piece, racer_map, wait_tag
from catan_lab.plotting.style import INK, PAPER, SERIES, Point, Spec, dots, lines, tag, words
from catan_lab.races import VARIANTS, RacePosition
from catan_lab.races.regatta.race import TOLL_KINDS
from catan_lab.races.regatta.ring import ring_of

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.forecast.distribution import Distribution
    from catan_lab.study.study import Study

# Lengths on the map, in tiles.
_TRAIL_SPACING = 0.028  # between two ships' trails, as a share of their distance from the island's centre
_CLEAR_OF_HARBOUR = 0.73  # the share of the way to a harbour at which a trail stops, short of its label
_CLEAR_OF_SHIP = 0.27
_BUOY_RADIUS, _BUOY_SPACING, _BUOY_RISE = 0.05, 0.22, 0.025
_MIDDLE_SEAT = 1.5  # of the four seat indexes

# A study's laps. More of them, or more of their tails, leave less room for each bar.
_MOST_LAPS = 3
_TOLERANCE = 0.05  # own turns; a finer solve would not show in the picture
_LEAST_TURNS_SHOWN = 10
_SHARE_OF_SHIPS_SHOWN = 0.995  # the axis leaves out the slowest laps, and the far tail of each forecast
_SHARE_OF_FORECAST_SHOWN = 0.99


class RegattaPictures(maps.RacePictures):
    piece_size = 0.135
    piece_offset = (0.18, 0.2)  # the buoys lie between the upper ships and the lower ones
    crowded_tiles = ()

    def add_edits(self, island: Map, rules: Rules) -> None:
        if REGATTA_GRAPH.is_edited(island.board, rules):
            _add_ring(island, REGATTA_GRAPH.edges_on(island.board, rules))

    def plan_map(self, start: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        return ring_map(start.racer, self.race.question(start, route, ()).tiles[0], scale=scale)

    def shown_path(self, table: BaseGame, player: PlayerState) -> Sequence[tuple[int, str]]:
        """The last lap."""
        return player.path[-ring_of(table.board, table.rules).lap_length - 1 :]

    def trail(self, table: BaseGame, tiles: Sequence[str], seat_index: int) -> list[list[Point]]:
        """A ship's path, in a ring of its own that leaves a gap at each harbour."""

        def on_own_ring(tile: str) -> Point:
            return between((0, 0), position(tile), 1 + _TRAIL_SPACING * (_MIDDLE_SEAT - seat_index))

        def leg(sea: str, harbour: str) -> list[Point]:
            return [on_own_ring(sea), between(on_own_ring(sea), on_own_ring(harbour), _CLEAR_OF_HARBOUR)]

        ring = ring_of(table.board, table.rules)
        towards_harbours, from_harbours = [], []
        for tile in tiles[:-1]:
            for here, there in pairwise(ring.way_from[tile]):
                if here in ring.board.harbours:
                    from_harbours.append(leg(there, here))
                else:
                    towards_harbours.append(leg(here, there))
        return towards_harbours + from_harbours

    def markers(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """G5: a buoy marks the start, and a second one a lap done."""
        if player.start is None:
            return []
        x, y = beside(player.start, _BUOY_SPACING * (seat_index - _MIDDLE_SEAT), _BUOY_RISE)
        has_done_a_lap = player.tolls >= ring_of(table.board, table.rules).lap_length
        centres = [(x - _BUOY_RADIUS, y), (x + _BUOY_RADIUS, y)] if has_done_a_lap else [(x, y)]
        return [style.circle(centre, _BUOY_RADIUS, 8) for centre in centres]

    def prices_at(self, table: BaseGame, tile: str) -> list[str]:
        tolls = [toll for toll in ring_of(table.board, table.rules).toll_from.values() if toll.harbour == tile]
        prices = [f"{toll.cards} {toll.resource or 'of any one kind'}" if toll.cards else "nothing" for toll in tolls]
        return [f"a ship pays {price}" for price in prices]

    def study_plots(self) -> dict[str, Callable[..., Spec]]:
        return {"waits": waits, "laps": laps}


def _add_ring(island: Map, edges: Collection[Edge]) -> None:
    """The ring with its direction. A harbour shows its toll; any other toll gets a tag on its way."""
    legs: list[tuple[Point, Point]] = []
    open_tiles = tiles_of(edges)
    free_labels = {harbour for harbour in island.board.harbours if harbour not in open_tiles}
    for edge, way in ways_along_coast(edges).items():
        legs += pairwise(map(position, way))
        what = edge.resource or ANY_RESOURCE
        if edge.harbour in free_labels:
            island.labels[edge.harbour] = f"<b>pay {edge.cards}</b><br>{what}" if edge.cards else "<b>free</b>"
            free_labels.remove(edge.harbour)
        else:
            at = aside(position(way[0]), position(way[1]), 0.5, 1.2 * maps.PRICE_ASIDE)
            price = f"{edge.cards} {what}" if edge.cards else "free"
            island.tags.append(tag(at, f"<b>{price}</b>", island.px(11), maps.CHANGED))
    island.paths.append(lines(legs, SERIES[0], island.px(3)))
    island.add_arrows(legs, SERIES[0])
    maps.add_closed_tiles(island, [tile for tile in island.board.buoys if tile not in open_tiles], "no stop")


def ring_map(racer: Racer, ship: str, waits: Mapping[str, float] | None = None, scale: float = SCALE) -> Map:
    """The ring with its tolls, and a ship on one tile. `waits` are the mean turns spent on each tile."""
    island = racer_map(racer, scale=scale)
    island.fade()
    _add_ring(island, ring_of(racer.board, racer.rules).edges)
    for tile, wait in (waits or {}).items():
        towards_land = math.copysign(_CLEAR_OF_SHIP, -position(tile)[1] - 0.1)
        island.tags.append(wait_tag(beside(tile, 0, towards_land if tile == ship else 0), wait, island.px(12)))
    add_own_piece(island, "ship", [beside(ship, 0, 0.05)])
    return island


def mean_waits(study: Study) -> pd.DataFrame:
    """The mean own turns before a toll was paid: by harbour on one board, and by its kind on random ones."""
    from catan_lab.study import estimates
    from catan_lab.study.trajectories import flat_lists, steps_taken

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


def _exact_laps(study: Study, sample: int) -> list[tuple[Distribution, ...]]:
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
    from catan_lab.study.estimates import cut_off_note

    games = counted(study.games, "game")
    return f"{VARIANTS[study.variant].title}: {subject}, in {games}{cut_off_note(study.unfinished)}"


def waits(study: Study) -> Spec:
    """The mean waits: as discs on the map for one board, and else as intervals by kind of harbour."""
    from catan_lab.plotting.studies import interval_chart

    table = mean_waits(study)
    title = _title(study, "mean own turns before each toll that was paid")
    if not study.board:
        longest_first = table.sort_values("mean", ascending=False)
        return interval_chart(title, longest_first, "own turns, by kind of harbour (95% intervals)")
    island = Map(study.board)
    island.fade()
    waiting_at = {toll.harbour: toll.here for toll in ring_of(study.board, study.rules).toll_from.values()}
    for harbour, wait in table["mean"].items():
        here = position(waiting_at[str(harbour)])
        size = 62 * math.sqrt(wait / (table["mean"].max() or 1))
        island.paths.append(lines([[here, position(str(harbour))]], style.STUDY_COLOUR, 3))
        island.add_arrows([(here, position(str(harbour)))], style.STUDY_COLOUR, 0.58)
        island.pieces.append(dots([here], max(26, size), style.STUDY_COLOUR, PAPER))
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
    panel.traces.append(style.bars(turns, shares, SERIES[5], **legend("simulated")))
    if forecasts:
        chances = np.mean([forecast.pmf(turns) for forecast in forecasts], axis=0)
        panel.traces.append(lines([list(zip(turns, chances, strict=True))], INK, 2, **legend(label)))
    return panel


def laps(study: Study, forecast: Any = None, sample: int = 12) -> Spec:
    """The simulated times of each lap as bars, under the mean of some solo forecasts."""
    if forecast is not None and not hasattr(forecast, "laps"):
        raise ReadError(f"forecast must come from cl.regatta_time, unlike {quote(forecast)}")
    exact = [forecast.laps] if forecast else _exact_laps(study, check_int("sample", sample, 0))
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
