"""One game as a timeline, with a lane for each player."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.figures.charts import Panel, chart, named_ticks
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import FAINT, GRID, INK, PAPER, Point, Spec, dots, escaped, faded, lines, shapes, words
from catan_lab.game.history import NarratedStep, headline, narrated_steps
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game


class _Look(NamedTuple):
    """How one kind of event is drawn. A lane has three rows: moves of the piece, builds, and cards."""

    symbol: str
    size: int
    rise: float  # above the lane's middle, in lanes
    shift: float  # to the right, in pixels, so that two kinds in one turn both show


_ADVANCE = "advance"
_LOOKS = {
    _ADVANCE: _Look("circle", 14, 0.15, 0),
    "road": _Look("square", 6, -0.06, -4),
    "settlement or city": _Look("diamond", 10, -0.06, 4),
    "steals": _Look("triangle-up", 11, -0.3, 0),
    "is robbed": _Look("triangle-down", 11, -0.27, 0),
    "discards": _Look("x", 8, -0.29, -9),
}
_EVENT_OF_MOVE = {"road": "road", "settle": "settlement or city", "city": "settlement or city", "discard": "discards"}

_WIDTH, _LANE_HEIGHT = 760, 76  # pixels
_LANE_HALF = 0.46
_PLACE_RISE = 0.35
_MOST_TURNS_WITH_PLACES = 120  # in a longer game the places' names would run into each other
_MOST_TURNS_ALL_TICKED = 10  # so that no tick falls between two turns
_OUT_OF_SIGHT = (0, -9)  # for the legend's marks

_Events = dict[tuple[str, str], dict[int, list[str]]]  # the sentences, by player and kind of event, and then by turn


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


def timeline(game: Game) -> Spec:
    variant = VARIANTS[game.variant]
    race = variant if isinstance(variant, Race) else None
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
    panel.traces += _legend(race)
    return chart(escaped(headline(game)), [panel], (_WIDTH, _LANE_HEIGHT * len(lanes)), left=84)


def _lanes(lanes: dict[str, int], end: float) -> list[Spec]:
    traces = []
    for lane, colours in zip(lanes.values(), colours_of(list(lanes)), strict=True):
        low, high = lane - _LANE_HALF, lane + _LANE_HALF
        traces.append(shapes([[(0, low), (end, low), (end, high), (0, high)]], faded(colours.line, 0.07), GRID, 0))
        height = lane + _LOOKS[_ADVANCE].rise
        traces.append(lines([[(0, height), (end, height)]], faded(colours.line, 0.35), 1))
    return traces


def _marks(events: _Events, lanes: dict[str, int], turns_per_pixel: float) -> list[Spec]:
    """One mark for each turn in which a kind of event happened. Its hover text tells them all."""
    colours = dict(zip(lanes, colours_of(list(lanes)), strict=True))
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


def _legend(race: Race | None) -> list[Spec]:
    names = {kind: kind for kind in _LOOKS if kind != _ADVANCE}
    if race:
        names = {_ADVANCE: f"{race.advance_event}s: how many, and to where"} | names
    return [
        dots([_OUT_OF_SIGHT], _LOOKS[kind].size, FAINT, PAPER, 0, _LOOKS[kind].symbol, name=name)
        for kind, name in names.items()
    ]
