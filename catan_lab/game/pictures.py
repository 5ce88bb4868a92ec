"""Pictures of one game."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from catan_lab.engine.player_state import LEDGER, PlayerState
from catan_lab.engine.table import Table
from catan_lab.figures.charts import PERCENT, Panel, chart, named_ticks, stairs
from catan_lab.figures.icons import circle, placed
from catan_lab.figures.island import SCALE, Map, beside, between
from catan_lab.figures.style import DASHES, INK, PAPER, SERIES, Point, Spec, bars, dots, lines, plain, shapes, words
from catan_lab.game.history import headline
from catan_lab.island.dice import WAYS, chance
from catan_lab.island.places import clockwise, position
from catan_lab.rules.prices import TOLLS_PER_LAP

if TYPE_CHECKING:
    from catan_lab.game.game import Game

# A piece's colour, a line's, and that of a letter on the piece. They differ in lightness as well as in hue.
COLOURS = {
    "red": ("#c1272d", "#c1272d", "#ffffff"),
    "blue": ("#0061a8", "#0061a8", "#ffffff"),
    "white": ("#ffffff", "#30343a", INK),
    "orange": ("#f5a623", "#c77c00", INK),
}
PROGRESS = {"base": "share of the points to win", "rally": "share of the way paid", "regatta": "share of the tolls"}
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


def lane(tile: str, seat: int, variant: str) -> Point:
    """Where one seat's car or ship stands on a tile, clear of the others and of the chip."""
    radius, angle = 0.36 if variant == "regatta" else 0.33, math.pi * (0.75 - 0.5 * seat)
    return beside(tile, radius * math.cos(angle), radius * math.sin(angle))


def trail(seat: PlayerState, at: int, variant: str) -> list[list[Point]]:
    """A ship's trail is that of its last lap, in a ring of its own that ducks under the harbours."""
    tiles = [tile for _, tile in seat.path]
    if variant == "rally":
        return [[lane(tile, at, variant) for tile in tiles]]

    def on_ring(tile: str) -> Point:
        return between((0, 0), position(tile), 1 + 0.028 * (1.5 - at))

    legs = [(tile, clockwise(tile, 1)) for tile in tiles[-TOLLS_PER_LAP - 1 : -1]]
    legs += [(tile, clockwise(tile, -1)) for tile in tiles[1:][-TOLLS_PER_LAP:]]
    return [[on_ring(sea), between(on_ring(sea), on_ring(harbour), 0.73)] for sea, harbour in legs]


def pieces(island: Map, table: Table, variant: str) -> list[Spec]:
    """All that can move, always as the same traces in the same order."""
    looks = colours_of(list(table.named))
    seats = list(zip(range(len(looks)), table.players, looks, strict=True))
    racing = seats if variant != "base" else []
    traces = [lines(trail(seat, at, variant), look[1], island.px(3), DASHES[at]) for at, seat, look in racing]
    traces.append(shapes(placed("robber", [beside(table.robber, 0.36, 0)], 0.17), INK, PAPER, 1.2))
    for _, seat, (fill, _, _) in seats:
        traces += [island.roads(seat.roads, fill), island.buildings(seat.settlements, seat.cities, fill)]
    spots, numbers, inks = [], [], []
    for at, seat, (fill, _, ink) in racing:
        here = [lane(seat.at, at, variant)] if seat.at else []
        outlines = placed("car" if variant == "rally" else "ship", here, 0.16)
        if variant == "regatta" and seat.start:  # a second buoy marks a lap done
            x, y = position(seat.start)
            x, y = x + 0.14 * (at - 1.5), y - 0.06
            outlines += [circle((x, y + 0.13 * n), 0.06, 10) for n in range(1 + (seat.tolls >= TOLLS_PER_LAP))]
        traces.append(shapes(outlines, fill, INK, 1.2))
        for spot in here:
            spots.append(spot)
            numbers.append(f"<b>{at + 1}</b>")
            inks.append(ink)
    return [*traces, words(spots, numbers, island.px(12), inks)]


def island_of(game: Game, scale: float = SCALE) -> Map:
    island = Map(game.board, True, scale)
    if game.variant == "rally":
        island.add_finish(game.rules.finish)
    return island


def game_map(game: Game) -> Spec:
    island = island_of(game)
    island.pieces += pieces(island, game._table, game.variant)
    for at, (name, look) in enumerate(zip(game.players, colours_of(game.players), strict=True)):
        island.pieces.append(shapes([[(9, 9)]], look[0], INK, 1, name=f"{at + 1} {plain(name)}"))
    return island.spec(plain(headline(game)))


def progress_panel(game: Game, points: Sequence[Sequence[Point]], x_title: str) -> Panel:
    """A line for each player, a little apart so that equal ones all show."""
    panel = Panel(x_title, PROGRESS[game.variant], y=PERCENT | {"range": [-0.04, 1.04]})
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
