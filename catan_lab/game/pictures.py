"""Pictures of one game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.player_state import LEDGER
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks, stairs
from catan_lab.figures.icons import placed
from catan_lab.figures.island import SCALE, Map, beside, lane
from catan_lab.figures.style import DASHES, INK, PAPER, SERIES, Point, Spec, bars, dots, lines, plain, shapes, words
from catan_lab.game.history import headline
from catan_lab.island.dice import WAYS, chance
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

# A piece's colour, a line's, and that of a letter on the piece. They differ in lightness as well as in hue.
COLOURS = {
    "red": ("#c1272d", "#c1272d", "#ffffff"),
    "blue": ("#0061a8", "#0061a8", "#ffffff"),
    "white": ("#ffffff", "#30343a", INK),
    "orange": ("#f5a623", "#c77c00", INK),
}
_FLOWS = {
    "earned": "earned by rolls",
    "gained": "gained by thefts and cards",
    "spent": "spent",
    "traded": "lost in trades",
    "discarded": "discarded",
    "stolen": "stolen from them",
}


def colours_of(players: Sequence[str]) -> list[tuple[str, str, str]]:
    """A player called by a colour gets it, and the others get those left."""
    own = {name.lower(): name for name in reversed(players) if name.lower() in COLOURS}
    left = iter(look for colour, look in COLOURS.items() if colour not in own)
    return [COLOURS[name.lower()] if name in own.values() else next(left) for name in players]


def pieces(island: Map, table: BaseGame) -> list[Spec]:
    """All that can move, always as the same traces in the same order."""
    variant, looks = VARIANTS[table.variant], colours_of(list(table.named))
    still = [shapes(placed("robber", [beside(table.robber, 0.36, 0)], 0.17), INK, PAPER, 1.2)]
    for player, (fill, _, _) in zip(table.players, looks, strict=True):
        still += [island.roads(player.roads, fill), island.buildings(player.settlements, player.cities, fill)]
    if not isinstance(variant, Race):
        return [*still, words([], [], island.px(12), [])]
    trails, racers, points, numbers, inks = [], [], [], [], []
    for index, (player, (fill, line, ink)) in enumerate(zip(table.players, looks, strict=True)):
        trails.append(lines(variant.trail(table, player, index), line, island.px(3), DASHES[index]))
        here = [] if player.at is None else [lane(player.at, index, variant.lane_radius)]
        outlines = [*placed(variant.piece, here, 0.16), *variant.markers(table, player, index)]
        racers.append(shapes(outlines, fill, INK, 1.2))
        for point in here:
            points.append(point)
            numbers.append(f"<b>{index + 1}</b>")
            inks.append(ink)
    return [*trails, *still, *racers, words(points, numbers, island.px(12), inks)]


def island_of(game: Game, scale: float = SCALE) -> Map:
    island = Map(game.board, True, scale)
    VARIANTS[game.variant].mark_map(island, game.board, game.rules)
    return island


def game_map(game: Game) -> Spec:
    island = island_of(game)
    island.pieces += pieces(island, game._table)
    for at, (name, look) in enumerate(zip(game.players, colours_of(game.players), strict=True)):
        island.pieces.append(shapes([[(9, 9)]], look[0], INK, 1, name=f"{at + 1} {plain(name)}"))
    return island.spec(plain(headline(game)))


def progress_panel(game: Game, points: Sequence[Sequence[Point]], x_title: str) -> Panel:
    """A line for each player, a little apart so that equal ones all show."""
    panel = Panel(x_title, VARIANTS[game.variant].progress_label, y=PERCENT | {"range": [-0.04, 1.04]})
    for at, (name, look) in enumerate(zip(game.players, colours_of(game.players), strict=True)):
        line = stairs([(x, y + 0.008 * (1.5 - at)) for x, y in points[at]])
        panel.traces.append(lines([line], look[1], 2.2, DASHES[at], name=f"{at + 1} {plain(name)}"))
    return panel


def progress(game: Game) -> Spec:
    table = game.turn_table
    own = [table[table.player == name] for name in game.players]
    points = [list(zip(rows.turn, rows.progress, strict=True)) for rows in own]
    return chart("Progress", [progress_panel(game, points, "turn, all players counted")])


def cards(game: Game) -> Spec:
    panel = Panel("", "cards", x=named_ticks(game.players))
    for at, flow in enumerate(LEDGER):
        places = [seat + 0.13 * (at - 2.5) for seat in range(len(game.players))]
        counts = [seat.ledger[flow] for seat in game._table.players]
        panel.traces.append(bars(places, counts, SERIES[at], 0.12, name=_FLOWS[flow], hoverinfo="y+name"))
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
