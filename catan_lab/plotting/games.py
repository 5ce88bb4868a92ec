"""Pictures of one game: its map, its charts and its timeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.board.resources import WAYS, chance
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import LEDGER, PlayerState
from catan_lab.game.history import NarratedStep, headline, narrated_steps
from catan_lab.plotting import charts, style
from catan_lab.plotting.charts import Panel, chart, counting_axis, named_ticks, stairs
from catan_lab.plotting.island import OFF_THE_MAP, SCALE, Map, beside
from catan_lab.plotting.style import FAINT, INK, PAPER, SERIES, Point, Spec, dots, escaped, lines, shapes, tag, words
from catan_lab.races import VARIANTS, Race, races

if TYPE_CHECKING:
    from catan_lab.game.game import Game


_ADVANCE = "advance"
_EVENT_OF_MOVE = {"road": "road", "settle": "settlement or city", "city": "settlement or city", "discard": "discards"}

_WIDTH, _LANE_HEIGHT = 760, 76  # of the timeline, in pixels
_LANE_HALF = 0.46
_PLACE_RISE = 0.35
_MOST_TURNS_WITH_PLACES = 120  # in a longer game the places' names would run into each other
_OUT_OF_SIGHT = (0, -9)  # for the legend's marks

_Events = dict[tuple[str, str], dict[int, list[str]]]  # the sentences, by player and kind of event, and then by turn

# Sizes and gaps. Those on the map are in tiles.
_ROBBER_OFFSET, _ROBBER_SIZE = (0.325, 0.03), 0.14  # between the chip, a road and two cities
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


class _Look(NamedTuple):
    """How one kind of event is drawn. A lane has three rows: moves of the piece, builds, and cards."""

    symbol: str
    size: int
    rise: float  # above the lane's middle, in lanes
    shift: float  # to the right, in pixels, so that two kinds in one turn both show


_LOOKS = {
    _ADVANCE: _Look("circle", 14, 0.15, 0),
    "road": _Look("square", 6, -0.06, -4),
    "settlement or city": _Look("diamond", 10, -0.06, 4),
    "steals": _Look("triangle-up", 11, -0.3, 0),
    "is robbed": _Look("triangle-down", 11, -0.27, 0),
    "discards": _Look("x", 8, -0.29, -9),
}


def _events_of(step: NarratedStep, race: Race | None) -> Iterator[tuple[str, str]]:
    """Who is concerned by a move, and in which kind of event."""
    move = step.move
    if move is None or step.turn == 0:
        return
    if race and move.kind == race.advance_kind:
        yield move.player, _ADVANCE
    elif move.kind in _EVENT_OF_MOVE:
        yield move.player, _EVENT_OF_MOVE[move.kind]
    elif move.kind == "robber" and move.other:
        yield move.player, "steals"
        yield move.other, "is robbed"


def _timeline(game: Game) -> Spec:
    """A lane for each player, with a mark for each event."""
    race = races().get(game.variant)
    lanes = {name: len(game.players) - seat for seat, name in enumerate(game.players, 1)}  # seat 1 is at the top
    events: _Events = {}
    places: dict[Point, str] = {}
    for step in narrated_steps(game):
        for name, kind in _events_of(step, race):
            events.setdefault((name, kind), {}).setdefault(step.turn, []).append(step.sentence)
            if kind == _ADVANCE and (place := step.table.named[name].at):
                places[step.turn, lanes[name] + _PLACE_RISE] = place

    end = 1.03 * game.turn + 1
    panel = Panel("turn, all players counted; the opening is left out", "", x=counting_axis(0, end))
    panel.x["showgrid"] = True
    panel.y = named_ticks(game.players[::-1]) | {"range": [-0.5, len(lanes) - 0.5]}
    panel.traces += _lanes(lanes, end) + _marks(events, lanes, turns_per_pixel=end / _WIDTH)
    if game.turn <= _MOST_TURNS_WITH_PLACES:
        panel.traces.append(words(list(places), places.values(), 10))
    legend = {_ADVANCE: f"{race.advance_event}s: how many, and to where"} if race else {}
    for kind, name in (legend | {kind: kind for kind in _LOOKS if kind != _ADVANCE}).items():
        panel.traces.append(dots([_OUT_OF_SIGHT], _LOOKS[kind].size, FAINT, PAPER, 0, _LOOKS[kind].symbol, name=name))
    return chart(escaped(headline(game)), [panel], (_WIDTH, _LANE_HEIGHT * len(lanes)))


def _lanes(lanes: dict[str, int], end: float) -> list[Spec]:
    traces = []
    for lane, colours in zip(lanes.values(), style.colours_of(list(lanes)), strict=True):
        low, high = lane - _LANE_HALF, lane + _LANE_HALF
        outline = [(0, low), (end, low), (end, high), (0, high)]
        traces.append(shapes([outline], style.faded(colours.line, 0.07), style.GRID, 0))
        height = lane + _LOOKS[_ADVANCE].rise
        traces.append(lines([[(0, height), (end, height)]], style.faded(colours.line, 0.35), 1))
    return traces


def _marks(events: _Events, lanes: dict[str, int], turns_per_pixel: float) -> list[Spec]:
    """One mark for each turn in which a kind of event happened. Its hover text tells them all."""
    colours = dict(zip(lanes, style.colours_of(list(lanes)), strict=True))
    traces = []
    for (name, kind), by_turn in events.items():
        look = _LOOKS[kind]
        points = [(turn + look.shift * turns_per_pixel, lanes[name] + look.rise) for turn in by_turn]
        hover = ["<br>".join([f"turn {turn}", *map(escaped, sentences)]) for turn, sentences in by_turn.items()]
        traces.append(dots(points, look.size, colours[name].fill, INK, 1, look.symbol, hovertext=hover))
        if kind == _ADVANCE:
            counts = [f"<b>{len(sentences)}</b>" if len(sentences) > 1 else "" for sentences in by_turn.values()]
            traces.append(words(points, counts, 10, colours[name].ink))
    return traces


def named(player: PlayerState, what: str) -> Spec:
    """A trace's name, such as "red's trail", by which users can pick it out."""
    return {"name": f"{escaped(player.name)}'s {what}", "showlegend": False}


def pieces(island: Map, table: BaseGame) -> list[Spec]:
    """All that can change on the map."""
    return [*trails(island, table), *standing_pieces(island, table)]


def trails(island: Map, table: BaseGame) -> list[Spec]:
    """A trace for each player of a race."""
    race, traces = races().get(table.variant), []
    if race is None:
        return []
    for seat, (player, colours) in enumerate(zip(table.players, style.colours_of(list(table.named)), strict=True)):
        paths = race.pictures.trail(table, [tile for _, tile in race.pictures.shown_path(table, player)], seat)
        traces.append(lines(paths, colours.line, island.px(3), style.DASHES[seat], **named(player, "trail")))
    return traces


def robber_position(tile: str) -> Point:
    return beside(tile, *_ROBBER_OFFSET)


def robber_piece(tile: str) -> Spec:
    outlines = style.placed("robber", [robber_position(tile)], _ROBBER_SIZE)
    return shapes(outlines, INK, PAPER, 1.2, name="robber", showlegend=False)


def racing_piece(race: Race, tile: str, seat_index: int, fill: str) -> Spec:
    """A car or a ship in its lane, with no game behind it."""
    spot = race.pictures.piece_position(tile, seat_index)
    return shapes(style.placed(race.piece, [spot], race.pictures.piece_size), fill, INK, 1.2)


def standing_pieces(island: Map, table: BaseGame) -> list[Spec]:
    """The robber, the roads, the buildings, and each car or ship with its seat's number: always the same traces."""
    race, colours = races().get(table.variant), style.colours_of(list(table.named))
    roads, buildings, racing = [], [], []
    for seat, (player, own) in enumerate(zip(table.players, colours, strict=True)):
        roads.append(island.roads(player.roads, own.fill) | named(player, "roads"))
        buildings.append(island.buildings(player.settlements, player.cities, own.fill) | named(player, "buildings"))
        if race:
            spots = [race.pictures.piece_position(player.at, seat)] if player.at else []
            outlines = style.placed(race.piece, spots, race.pictures.piece_size)
            outlines += race.pictures.markers(table, player, seat)
            racing.append(shapes(outlines, own.fill, INK, 1.2, **named(player, race.piece)))
            racing.append(words(spots, [f"<b>{seat + 1}</b>"], island.px(12), own.ink))
    return [robber_piece(table.robber), *roads, *buildings, *racing]


def island_of(game: Game, scale: float = SCALE) -> Map:
    """The game's map, without anything that can move."""
    island = Map(game.board, True, scale)
    if race := races().get(game.variant):
        race.pictures.mark_map(island, game.rules)
    return island


def _legend_square(fill: str, edge: str, name: str) -> Spec:
    return dots([OFF_THE_MAP], 12, fill, edge, symbol="square", name=name)


def _add_turn_numbers(island: Map, table: BaseGame, race: Race) -> None:
    """Beside each trail, the own turns in which the piece moved, each where that turn's moves ended."""
    for index, (player, colours) in enumerate(zip(table.players, style.colours_of(list(table.named)), strict=True)):
        last_tile_by_turn = dict(race.pictures.shown_path(table, player)[1:])
        for turn, tile in last_tile_by_turn.items():
            at = race.pictures.piece_position(tile, index)
            island.tags.append(tag(at, f"t{turn}", island.px(10), PAPER, colours.line, colours.line))


def game_map(game: Game) -> Spec:
    island, table, race = island_of(game), game.record.table, races().get(game.variant)
    island.paths += trails(island, table)
    island.pieces += standing_pieces(island, table)
    for seat, (name, colours) in enumerate(zip(game.players, style.colours_of(game.players), strict=True), 1):
        island.pieces.append(_legend_square(colours.fill, INK, f"{seat} {escaped(name)}"))
    island.pieces.append(_legend_square(INK, INK, "robber"))
    if race and any(len(player.path) > 1 for player in table.players):
        island.fade()
        _add_turn_numbers(island, table, race)
        island.pieces.append(lines([[OFF_THE_MAP]], FAINT, 3, "dash", name=f"{race.piece}'s trail"))
        island.pieces.append(_legend_square(style.faded(PAPER, 0), style.faded(PAPER, 0), "t5: there in own turn 5"))
        if any(race.pictures.markers(table, player, seat) for seat, player in enumerate(table.players)):
            island.pieces.append(dots([OFF_THE_MAP], 8, FAINT, INK, name="start; two after a lap"))
    return island.spec(escaped(headline(game)))


def progress_panel(game: Game, points: Sequence[Sequence[Point]]) -> Panel:
    """A line for each player, through that player's `points`."""
    label = VARIANTS[game.variant].progress_label
    return charts.progress_panel("turn, all players counted", label, game.players, list(map(stairs, points)))


def _progress(game: Game) -> Spec:
    table = game.turn_table
    rows_by_player = [table[table.player == name] for name in game.players]
    points = [list(zip(rows.turn, rows.progress, strict=True)) for rows in rows_by_player]
    title = f"{VARIANTS[game.variant].title}: each player's progress"
    return chart(title, [progress_panel(game, points)])


def _cards(game: Game) -> Spec:
    """A group of bars for each player, with a bar for each way in which cards come and go."""
    panel = Panel("", "cards", x=named_ticks(game.players))
    middle = (len(LEDGER) - 1) / 2
    for index, entry in enumerate(LEDGER):
        centres = [group + _BAR_SPACING * (index - middle) for group in range(len(game.players))]
        counts = [player.ledger[entry] for player in game.record.table.players]
        label = _LEDGER_LABELS[entry]
        panel.traces.append(style.bars(centres, counts, SERIES[index], _BAR_WIDTH, name=label, hoverinfo="y+name"))
    return chart("Cards in and out", [panel])


def _dice(game: Game) -> Spec:
    seen = Counter(move.roll for move in game.moves if move.kind == "roll")
    expected = [(total, seen.total() * chance(total)) for total in WAYS]
    rolled = style.bars(WAYS, [seen[total] for total in WAYS], SERIES[5], name="rolled")
    traces = [rolled, lines([expected], INK, 1.5, "dot"), dots(expected, 8, INK, PAPER, name="expected")]
    panel = Panel("total", "rolls", traces, x={"range": [1.4, 12.6], "dtick": 1})
    return chart(f"{seen.total():,} rolls against expectation", [panel])


PLOTS = {"map": game_map, "progress": _progress, "timeline": _timeline, "cards": _cards, "dice": _dice}
