"""Pictures of one game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.player_state import LEDGER
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks, stairs
from catan_lab.figures.icons import placed
from catan_lab.figures.island import SCALE, Map, beside, seat_position
from catan_lab.figures.style import DASHES, INK, PAPER, SERIES, Point, Spec, bars, dots, escaped, lines, shapes, words
from catan_lab.game.history import headline
from catan_lab.island.dice import WAYS, chance
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game


class Colours(NamedTuple):
    """A player's colours."""

    fill: str  # of a piece
    line: str  # of a trail, or of a line in a chart
    ink: str  # of a number on a piece


# They differ in lightness as well as in hue.
COLOURS = {
    "red": Colours("#c1272d", "#c1272d", "#ffffff"),
    "blue": Colours("#0061a8", "#0061a8", "#ffffff"),
    "white": Colours("#ffffff", "#30343a", INK),
    "orange": Colours("#f5a623", "#c77c00", INK),
}
# Sizes and gaps, all set by eye. Those on the map are in the map's own units.
_ROBBER_OFFSET = 0.36
_ROBBER_SIZE = 0.17
_RACER_SIZE = 0.16
_OFF_THE_MAP = (9, 9)  # for a shape that is there only for its entry in the legend
_LINE_GAP = 0.008  # between the players' progress lines, so that equal ones all show
_BAR_WIDTH = 0.12
_BAR_SPACING = 0.13

_LEDGER_LABELS = {
    "earned": "earned by rolls",
    "gained": "gained by thefts and cards",
    "spent": "spent",
    "traded": "lost in trades",
    "discarded": "discarded",
    "stolen": "stolen from them",
}


def colours_of(players: Sequence[str]) -> list[Colours]:
    """A player called by a colour gets it, and the others get those left. Of "Red" and "red", the first gets it."""
    owners = {name.lower(): name for name in reversed(players) if name.lower() in COLOURS}
    unclaimed = (colours for colour_name, colours in COLOURS.items() if colour_name not in owners)
    return [COLOURS[name.lower()] if name in owners.values() else next(unclaimed) for name in players]


def pieces(island: Map, table: BaseGame) -> list[Spec]:
    """All that can change on the map, always as the same traces in the same order."""
    variant = VARIANTS[table.variant]
    colours = colours_of(list(table.named))
    robber = placed("robber", [beside(table.robber, _ROBBER_OFFSET, 0)], _ROBBER_SIZE)
    base_pieces = [shapes(robber, INK, PAPER, 1.2)]
    for player, own in zip(table.players, colours, strict=True):
        base_pieces.append(island.roads(player.roads, own.fill))
        base_pieces.append(island.buildings(player.settlements, player.cities, own.fill))
    if not isinstance(variant, Race):
        return [*base_pieces, words([], [], island.px(12), [])]
    trails = [
        lines(variant.trail(table, player, index), colours[index].line, island.px(3), DASHES[index])
        for index, player in enumerate(table.players)
    ]
    return [*trails, *base_pieces, *_racing_pieces(island, table, variant, colours)]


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


def game_map(game: Game) -> Spec:
    island = island_of(game)
    island.pieces += pieces(island, game._table)
    for name, colours in zip(_legend_names(game), colours_of(game.players), strict=True):
        island.pieces.append(shapes([[_OFF_THE_MAP]], colours.fill, INK, 1, name=name))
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


PLOTS: dict[str, Callable[[Game], Spec]] = {"map": game_map, "progress": progress, "cards": cards, "dice": dice}
