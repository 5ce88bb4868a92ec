"""Pictures of one game: its map and charts, its timeline, and a short film."""

from __future__ import annotations

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.board.resources import WAYS, chance
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import LEDGER
from catan_lab.game.history import NarratedStep, headline, narrated_steps
from catan_lab.plotting import style, svg
from catan_lab.plotting.charts import PERCENT, Panel, chart, named_ticks, stairs, text_width
from catan_lab.plotting.island import OFF_THE_MAP, SCALE, Map, beside, seat_position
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
_MOST_TURNS_ALL_TICKED = 10  # so that no tick falls between two turns
_OUT_OF_SIGHT = (0, -9)  # for the legend's marks

_Events = dict[tuple[str, str], dict[int, list[str]]]  # the sentences, by player and kind of event, and then by turn

# Sizes and gaps. Those on the map are in tiles.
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

MAX_FRAMES = 150  # of a film

# The film. Sizes are in pixels.
_MAP_SCALE = 70
_CHART_SIZE = (290, 190)
_CAPTION_LINES = 6
_CAPTION_SIZE, _HEADING_SIZE = 14, 18
_CAPTION_LINE_HEIGHT = 19
_INSET = 16
_FEWEST_TURNS = 8  # on the chart's axis, so that no tick falls between two turns
_HEADING_BASELINE, _CAPTION_BASELINE = 34, 60
_FRAME_MILLISECONDS, _LAST_MILLISECONDS = 600, 4000
_LONGEST_MILLISECONDS = 45_000  # a long game's frames are shorter, so that the film stays within this
_OPENING_KINDS = ("start", "settle", "road")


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
    panel = Panel("turn, all players counted; the opening is left out", "", x={"range": [0, end], "showgrid": True})
    if game.turn <= _MOST_TURNS_ALL_TICKED:
        panel.x["dtick"] = 1
    panel.y = named_ticks(game.players[::-1]) | {"range": [-0.5, len(lanes) - 0.5]}
    panel.traces += _lanes(lanes, end) + _marks(events, lanes, turns_per_pixel=end / _WIDTH)
    if game.turn <= _MOST_TURNS_WITH_PLACES:
        panel.traces.append(words(list(places), places.values(), 10))
    legend = {_ADVANCE: f"{race.advance_event}s: how many, and to where"} if race else {}
    for kind, name in (legend | {kind: kind for kind in _LOOKS if kind != _ADVANCE}).items():
        panel.traces.append(dots([_OUT_OF_SIGHT], _LOOKS[kind].size, FAINT, PAPER, 0, _LOOKS[kind].symbol, name=name))
    return chart(escaped(headline(game)), [panel], (_WIDTH, _LANE_HEIGHT * len(lanes)), left=84)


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


def pieces(island: Map, table: BaseGame) -> list[Spec]:
    """All that can change on the map, always as the same traces in the same order."""
    return [*_trails(island, table), *_standing_pieces(island, table)]


def _trails(island: Map, table: BaseGame) -> list[Spec]:
    race, colours = races().get(table.variant), style.colours_of(list(table.named))
    trails = [race.pictures.trail(table, player, index) for index, player in enumerate(table.players)] if race else []
    return [lines(trail, colours[index].line, island.px(3), style.DASHES[index]) for index, trail in enumerate(trails)]


def robber_piece(tile: str) -> Spec:
    return shapes(style.placed("robber", [beside(tile, _ROBBER_OFFSET, 0)], _ROBBER_SIZE), INK, PAPER, 1.2)


def racing_piece(race: Race, tile: str, seat_index: int, fill: str) -> Spec:
    """A car or a ship in its lane, with no game behind it."""
    spot = seat_position(tile, seat_index, race.lane_radius)
    return shapes(style.placed(race.piece, [spot], _RACER_SIZE), fill, INK, 1.2)


def _standing_pieces(island: Map, table: BaseGame) -> list[Spec]:
    """The robber, each player's roads and buildings, each one's car or ship, and the seat numbers on those."""
    race, colours = races().get(table.variant), style.colours_of(list(table.named))
    built, racing, points, numbers, inks = [], [], [], [], []
    for index, (player, own) in enumerate(zip(table.players, colours, strict=True)):
        built += [island.roads(player.roads, own.fill), island.buildings(player.settlements, player.cities, own.fill)]
        if race is None:
            continue
        outlines: list[Sequence[Point]] = []
        if player.at is not None:
            points.append(seat_position(player.at, index, race.lane_radius))
            outlines += style.placed(race.piece, points[-1:], _RACER_SIZE)
            numbers.append(f"<b>{index + 1}</b>")
            inks.append(own.ink)
        racing.append(shapes([*outlines, *race.pictures.markers(table, player, index)], own.fill, INK, 1.2))
    return [robber_piece(table.robber), *built, *racing, words(points, numbers, island.px(12), inks)]


def island_of(game: Game, scale: float = SCALE) -> Map:
    """The game's map, without anything that can move."""
    island = Map(game.board, True, scale)
    if race := races().get(game.variant):
        race.pictures.mark_map(island, game.rules)
    return island


def _legend_names(game: Game) -> list[str]:
    return [f"{seat} {escaped(name)}" for seat, name in enumerate(game.players, 1)]


def _legend_square(fill: str, edge: str, name: str) -> Spec:
    return dots([OFF_THE_MAP], 12, fill, edge, symbol="square", name=name)


def _add_turn_numbers(island: Map, table: BaseGame, race: Race) -> None:
    """Beside each trail, the own turns in which the piece moved, each where that turn's moves ended."""
    for index, (player, colours) in enumerate(zip(table.players, style.colours_of(list(table.named)), strict=True)):
        last_tile_by_turn = dict(race.pictures.shown_path(table, player)[1:])
        for turn, tile in last_tile_by_turn.items():
            at = seat_position(tile, index, race.lane_radius)
            island.tags.append(tag(at, f"t{turn}", island.px(10), PAPER, colours.line, colours.line))


def game_map(game: Game) -> Spec:
    island, table, race = island_of(game), game.record.table, races().get(game.variant)
    island.paths += _trails(island, table)
    island.pieces += _standing_pieces(island, table)
    for name, colours in zip(_legend_names(game), style.colours_of(game.players), strict=True):
        island.pieces.append(_legend_square(colours.fill, INK, name))
    island.pieces.append(_legend_square(INK, INK, "robber"))
    if race and any(len(player.path) > 1 for player in table.players):
        island.fade()
        _add_turn_numbers(island, table, race)
        island.pieces.append(lines([[OFF_THE_MAP]], FAINT, 3, "dash", name=f"{race.piece}'s trail"))
        island.pieces.append(_legend_square(style.faded(PAPER, 0), style.faded(PAPER, 0), "t5: there in own turn 5"))
        if any(race.pictures.markers(table, player, seat) for seat, player in enumerate(table.players)):
            island.pieces.append(dots([OFF_THE_MAP], 8, FAINT, INK, name="start; two after a lap"))
    return island.spec(escaped(headline(game)))


def progress_panel(game: Game, points: Sequence[Sequence[Point]], x_title: str) -> Panel:
    """A line for each player, through that player's `points`."""
    panel = Panel(x_title, VARIANTS[game.variant].progress_label, y=PERCENT | {"range": [-0.04, 1.04]})
    middle = (len(style.COLOURS) - 1) / 2
    for index, (name, colours) in enumerate(zip(_legend_names(game), style.colours_of(game.players), strict=True)):
        lift = _LINE_GAP * (middle - index)
        line = stairs([(x, y + lift) for x, y in points[index]])
        panel.traces.append(lines([line], colours.line, 2.2, style.DASHES[index], name=name))
    return panel


def _progress(game: Game) -> Spec:
    table = game.turn_table
    rows_by_player = [table[table.player == name] for name in game.players]
    points = [list(zip(rows.turn, rows.progress, strict=True)) for rows in rows_by_player]
    return chart("Progress", [progress_panel(game, points, "turn, all players counted")])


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


class _Scene(NamedTuple):
    """What one frame shows."""

    turn: int
    pieces: list[Spec]
    progress: list[float]  # by seat
    sentences: list[str]


def film(game: Game) -> bytes:
    """A GIF of the map, a progress chart and a caption, turn by turn."""
    from catan_lab.plotting.saving import gif_of, warn_of_missing_letters  # late, since it loads Pillow

    island = island_of(game, _MAP_SCALE)
    if game.variant in races():
        island.fade()
    scenes = _scenes(game, island)
    stage = _FilmLayout(game, island)
    overlays = (stage.overlay(scenes[:count]) for count in range(1, len(scenes) + 1))
    warn_of_missing_letters(stage.backdrop)  # its legend has the names
    each = min(_FRAME_MILLISECONDS, _LONGEST_MILLISECONDS // len(scenes))
    return gif_of(stage.backdrop, overlays, [each] * (len(scenes) - 1) + [_LAST_MILLISECONDS])


def _moves_shown(game: Game) -> set[int]:
    """The numbers of the moves after which the film has a frame: the opening's last, each turn's, and each advance."""
    race, moves = races().get(game.variant), game.moves
    advance = race.advance_kind if race else None
    opening = len(list(takewhile(lambda move: move.kind in _OPENING_KINDS, moves)))
    # A turn that ends on an advance has its frame already.
    numbers = [
        number
        for number, move in enumerate(moves[:-1], 1)
        if move.kind == advance or (move.kind == "end" and moves[number - 2].kind != advance)
    ]
    stride = math.ceil(len(numbers) / (MAX_FRAMES - 2)) or 1
    return {opening, *numbers[::stride], len(moves)}


def _scenes(game: Game, island: Map) -> list[_Scene]:
    numbers = _moves_shown(game)
    scenes: list[_Scene] = []
    sentences: list[str] = []
    for number, (move, table, shown, turn, sentence) in enumerate(narrated_steps(game)):
        if turn > 0 and move is not None and move.kind != "end":
            # A roll is told without what it pays.
            sentences.append(f"{move.player} rolls {move.roll}." if move.kind == "roll" else sentence)
        if number in numbers:
            progress = [shown.progress(table, player) for player in table.players]
            scenes.append(_Scene(turn, pieces(island, table), progress, list(sentences)))
        if table.turn != turn:
            sentences.clear()
    return scenes


def _caption_lines(sentences: list[str], width: float) -> list[str]:
    """As many of the last sentences as fit, since a turn's last moves matter the most."""
    lines: list[str] = []
    for sentence in reversed(sentences):
        letter_width = text_width(escaped(sentence), _CAPTION_SIZE) / len(sentence)
        wrapped = textwrap.wrap(sentence, int(width / letter_width), max_lines=_CAPTION_LINES, placeholder=" …")
        if len(lines) + len(wrapped) > _CAPTION_LINES:
            break
        lines = wrapped + lines
    return lines


class _FilmLayout:
    """The map is on the left. On the right, the caption stands over the chart."""

    def __init__(self, game: Game, island: Map) -> None:
        self._game = game
        board = island.spec()
        panel = progress_panel(game, [[] for _ in game.players], "turn, all players counted")
        panel.x = {"range": [0, 1.03 * max(_FEWEST_TURNS, game.turn)]}
        empty_chart = chart("", [panel], _CHART_SIZE)
        self._map_layout, self._chart_layout = board["layout"], empty_chart["layout"]
        self._left = self._map_layout["width"]
        self._width = self._left + self._chart_layout["width"]
        self._height = self._map_layout["height"]
        paper = f'<rect width="{self._width}" height="{self._height}" fill="{PAPER}"/>'
        self.backdrop = self._picture(paper + svg.render(board) + self._at_chart(svg.render(empty_chart)))

    def _picture(self, content: str) -> str:
        size = f'width="{self._width}" height="{self._height}"'
        look = f'font-family="{style.FONT}" text-anchor="middle" stroke-linejoin="round"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {look}>{content}</svg>'

    def _at_chart(self, content: str) -> str:
        return f'<g transform="translate({self._left} {self._height - self._chart_layout["height"]})">{content}</g>'

    def _line_of_text(self, text: str, baseline: float, size: int, weight: str = "normal") -> str:
        look = f'font-size="{size}" font-weight="{weight}" fill="{INK}" text-anchor="start"'
        return f'<text x="{self._left + _INSET}" y="{baseline}" {look}>{escaped(text)}</text>'

    def overlay(self, so_far: list[_Scene]) -> str:
        """All that changes, as of the last of these scenes: the pieces, the lines of the chart, and the caption."""
        scene = so_far[-1]
        points = [[(past.turn, past.progress[seat]) for past in so_far] for seat in range(len(scene.progress))]
        lines = progress_panel(self._game, points, "").traces
        moment = f"turn {scene.turn}" if scene.turn else "the opening"
        heading = f"{VARIANTS[self._game.variant].title}: {moment}"
        caption = _caption_lines(scene.sentences, self._chart_layout["width"] - _INSET)
        parts = svg.marks(scene.pieces, self._map_layout)
        parts.append(self._at_chart("".join(svg.marks(lines, self._chart_layout))))
        parts.append(self._line_of_text(heading, _HEADING_BASELINE, _HEADING_SIZE, "bold"))
        for row, line in enumerate(caption):
            parts.append(self._line_of_text(line, _CAPTION_BASELINE + row * _CAPTION_LINE_HEIGHT, _CAPTION_SIZE))
        return self._picture("".join(parts))
