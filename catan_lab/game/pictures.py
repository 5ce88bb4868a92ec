"""Pictures of one game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from catan_lab.board.resources import WAYS, chance
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import LEDGER
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks, stairs
from catan_lab.figures.icons import placed
from catan_lab.figures.island import OFF_THE_MAP, SCALE, Map, beside, seat_position
from catan_lab.figures.players import COLOURS, Colours, colours_of
from catan_lab.figures.style import (
    DASHES,
    FAINT,
    INK,
    PAPER,
    SERIES,
    Point,
    Spec,
    bars,
    dots,
    escaped,
    lines,
    shapes,
    tag,
    words,
)
from catan_lab.game.history import headline
from catan_lab.game.timeline import timeline
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

# Sizes and gaps, all set by eye. Those on the map are in the map's own units.
_ROBBER_OFFSET = 0.36
_ROBBER_SIZE = 0.17
_RACER_SIZE = 0.16
_LINE_GAP = 0.008  # between the players' progress lines, so that equal ones all show
_BAR_WIDTH = 0.12
_BAR_SPACING = 0.13

_LEDGER_LABELS = {
    "earned": "earned by rolls",
    "gained": "gained by thefts and cards",
    "spent": "spent",
    "traded": "net loss by trades",
    "discarded": "discarded",
    "stolen": "stolen from them",
}


def pieces(island: Map, table: BaseGame) -> list[Spec]:
    """All that can change on the map, always as the same traces in the same order."""
    return [*_trails(island, table), *_standing_pieces(island, table)]


def _trails(island: Map, table: BaseGame) -> list[Spec]:
    variant = VARIANTS[table.variant]
    if not isinstance(variant, Race):
        return []
    colours = colours_of(list(table.named))
    return [
        lines(variant.trail(table, player, index), colours[index].line, island.px(3), DASHES[index])
        for index, player in enumerate(table.players)
    ]


def robber_piece(tile: str) -> Spec:
    return shapes(placed("robber", [beside(tile, _ROBBER_OFFSET, 0)], _ROBBER_SIZE), INK, PAPER, 1.2)


def racing_piece(race: Race, tile: str, seat_index: int, fill: str) -> Spec:
    """A car or a ship in its lane, with no game behind it."""
    return shapes(placed(race.piece, [seat_position(tile, seat_index, race.lane_radius)], _RACER_SIZE), fill, INK, 1.2)


def _standing_pieces(island: Map, table: BaseGame) -> list[Spec]:
    variant = VARIANTS[table.variant]
    colours = colours_of(list(table.named))
    base_pieces = [robber_piece(table.robber)]
    for player, own in zip(table.players, colours, strict=True):
        base_pieces.append(island.roads(player.roads, own.fill))
        base_pieces.append(island.buildings(player.settlements, player.cities, own.fill))
    if not isinstance(variant, Race):
        return [*base_pieces, words([], [], island.px(12), [])]
    return [*base_pieces, *_racing_pieces(island, table, variant, colours)]


def _racing_pieces(island: Map, table: BaseGame, race: Race, colours: Sequence[Colours]) -> list[Spec]:
    """A trace for each player's car or ship, and one for the seat numbers on them."""
    traces, points, numbers, inks = [], [], [], []
    for index, player in enumerate(table.players):
        outlines: list[Sequence[Point]] = []
        if player.at is not None:
            point = seat_position(player.at, index, race.lane_radius)
            outlines += placed(race.piece, [point], _RACER_SIZE)
            points.append(point)
            numbers.append(f"<b>{index + 1}</b>")
            inks.append(colours[index].ink)
        outlines += race.markers(table, player, index)
        traces.append(shapes(outlines, colours[index].fill, INK, 1.2))
    return [*traces, words(points, numbers, island.px(12), inks)]


def island_of(game: Game, scale: float = SCALE) -> Map:
    """The game's map, without anything that can move."""
    island = Map(game.board, True, scale)
    VARIANTS[game.variant].mark_map(island, game.board, game.rules)
    return island


def _legend_names(game: Game) -> list[str]:
    return [f"{seat} {escaped(name)}" for seat, name in enumerate(game.players, 1)]


def _legend_square(fill: str, edge: str, name: str) -> Spec:
    return dots([OFF_THE_MAP], 12, fill, edge, symbol="square", name=name)


def _add_turn_numbers(island: Map, table: BaseGame, race: Race) -> None:
    """Beside each trail, the own turns in which the piece moved, each where that turn's moves ended."""
    for index, (player, colours) in enumerate(zip(table.players, colours_of(list(table.named)), strict=True)):
        last_tile_by_turn = dict(race.shown_path(table, player)[1:])
        for turn, tile in last_tile_by_turn.items():
            at = seat_position(tile, index, race.lane_radius)
            island.tags.append(tag(at, f"t{turn}", island.px(10), PAPER, colours.line, colours.line))


def game_map(game: Game) -> Spec:
    island, table, variant = island_of(game), game._table, VARIANTS[game.variant]
    island.paths += _trails(island, table)
    island.pieces += _standing_pieces(island, table)
    for name, colours in zip(_legend_names(game), colours_of(game.players), strict=True):
        island.pieces.append(_legend_square(colours.fill, INK, name))
    island.pieces.append(_legend_square(INK, INK, "robber"))
    if isinstance(variant, Race) and any(len(player.path) > 1 for player in table.players):
        island.fade()
        _add_turn_numbers(island, table, variant)
        island.pieces.append(lines([[OFF_THE_MAP]], FAINT, 3, "dash", name=f"{variant.piece}'s trail"))
        island.pieces.append(_legend_square(PAPER, PAPER, "t5: there in own turn 5"))
        if any(variant.markers(table, player, seat) for seat, player in enumerate(table.players)):
            island.pieces.append(dots([OFF_THE_MAP], 8, FAINT, INK, name="start; two after a lap"))
    return island.spec(escaped(headline(game)))


def progress_panel(game: Game, points: Sequence[Sequence[Point]], x_title: str) -> Panel:
    """A line for each player, through that player's `points`."""
    panel = Panel(x_title, VARIANTS[game.variant].progress_label, y=PERCENT | {"range": [-0.04, 1.04]})
    middle = (len(COLOURS) - 1) / 2
    for index, (name, colours) in enumerate(zip(_legend_names(game), colours_of(game.players), strict=True)):
        lift = _LINE_GAP * (middle - index)
        line = stairs([(x, y + lift) for x, y in points[index]])
        panel.traces.append(lines([line], colours.line, 2.2, DASHES[index], name=name))
    return panel


def progress(game: Game) -> Spec:
    table = game.turn_table
    rows_by_player = [table[table.player == name] for name in game.players]
    points = [list(zip(rows.turn, rows.progress, strict=True)) for rows in rows_by_player]
    return chart("Progress", [progress_panel(game, points, "turn, all players counted")])


def cards(game: Game) -> Spec:
    """A group of bars for each player, with a bar for each way in which cards come and go."""
    panel = Panel("", "cards", x=named_ticks(game.players))
    middle = (len(LEDGER) - 1) / 2
    for index, entry in enumerate(LEDGER):
        centres = [group + _BAR_SPACING * (index - middle) for group in range(len(game.players))]
        counts = [player.ledger[entry] for player in game._table.players]
        label = _LEDGER_LABELS[entry]
        panel.traces.append(bars(centres, counts, SERIES[index], _BAR_WIDTH, name=label, hoverinfo="y+name"))
    return chart("Cards in and out", [panel])


def dice(game: Game) -> Spec:
    seen = Counter(move.roll for move in game.moves if move.kind == "roll")
    expected = [(total, seen.total() * chance(total)) for total in WAYS]
    panel = Panel("total", "rolls", x={"range": [1.4, 12.6], "dtick": 1})
    panel.traces += [
        bars(WAYS, [seen[total] for total in WAYS], SERIES[5], name="rolled"),
        lines([expected], INK, 1.5, "dot"),
        dots(expected, 8, INK, PAPER, name="expected"),
    ]
    return chart(f"{seen.total():,} rolls against expectation", [panel])


PLOTS: dict[str, Callable[[Game], Spec]] = {
    "map": game_map,
    "progress": progress,
    "timeline": timeline,
    "cards": cards,
    "dice": dice,
}
