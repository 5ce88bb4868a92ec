"""A game as frames for the browser, which steps through them without asking Python."""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab.checks import known
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.errors import LimitError
from catan_lab.figures import charts, svg
from catan_lab.figures.island import HALF_HEIGHT, HALF_WIDTH, Map
from catan_lab.figures.players import colours_of
from catan_lab.figures.style import Point, Spec
from catan_lab.game import pictures
from catan_lab.game.history import AWARD_NAMES, NarratedStep, headline, narrated_steps
from catan_lab.game.replay.scripts import SCRIPT, STYLE, plotly_expression
from catan_lab.game.unknown.certain import ShownCards
from catan_lab.island.resources import RESOURCES, UNKNOWN
from catan_lab.races import VARIANTS, Race
from catan_lab.words import counted

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAX_MOVES = 50_000
# Set by eye, in pixels.
_MAP_SCALE = 64
_CHART_SIZE = (290, 130)
_MAP_MARGINS = 8  # what a map's margins add to its width and height
_BUILDS = ("road", "settle", "city", "buy")
_KEEP_PROGRESS = ("roll", "end", "trade", "offer")  # after these moves, progress is not worked out anew


class _Frame(NamedTuple):
    """What is shown after one move. `frameAt` in replay.js reads these as a list, in this order."""

    pieces: int  # the pool's number for a list of the pool's numbers of the map's traces
    rows: list[int]  # the pool's number for each player's row in the table
    turn: int
    mover: int | None  # an index into the players
    roll: int | None
    events: list[str]  # what the "next" buttons look for
    sentence: str


class _Pool:
    """Values by number, each kept once. Most moves change little."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.values: list[Any] = []

    def number(self, value: Any) -> int:
        number = self.numbers.setdefault(repr(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class _Recorder:
    """Makes a game's frames and its progress lines, in one pass over its moves."""

    def __init__(self, game: Game, island: Map) -> None:
        variant = VARIANTS[game.variant]
        self._game = game
        self._island = island
        # The event that the race's own kind of move counts as.
        self.race_events = {variant.advance_kind: variant.advance_event} if isinstance(variant, Race) else {}
        self.pool = _Pool()
        self.frames: list[_Frame] = []
        self.progress: list[list[Point]] = [[] for _ in game.players]
        self._robber = game.board.desert  # where the last frame shows it

    def record(self) -> None:
        last_number = len(self._game._moves)
        for number, step in enumerate(narrated_steps(self._game)):
            move, table, shown, _, _ = step
            self.frames.append(self._frame(step))
            if move is None or move.kind not in _KEEP_PROGRESS or number == last_number:
                for line, player in zip(self.progress, table.players, strict=True):
                    line.append((number, shown.progress(table, player)))

    def _frame(self, step: NarratedStep) -> _Frame:
        move, table, shown, turn, sentence = step
        ends_turn = move is not None and move.kind == "end"
        return _Frame(
            pieces=self._pieces(move, table),
            rows=[self.pool.number(_player_row(table, player, shown)) for player in table.players],
            turn=turn,
            mover=self._game.players.index(move.player) if move else None,
            roll=self.frames[-1].roll if ends_turn else table.roll,  # the table has begun the next turn by now
            events=[self._event(move)],
            sentence=sentence,
        )

    def _pieces(self, move: Move | None, table: BaseGame) -> int:
        """Drawing is the slow part, so the pieces are drawn again only after a move that can change them."""
        if move is None or move.place or move.kind in self.race_events or table.robber != self._robber:
            self._robber = table.robber
            return self.pool.number([self.pool.number(trace) for trace in pictures.pieces(self._island, table)])
        return self.frames[-1].pieces

    def _event(self, move: Move | None) -> str:
        """Which "next" button stops at this move; empty if none does."""
        if move is None:
            return ""
        if (move.kind == "robber" and move.other) or (move.kind == "play" and move.card == "monopoly"):
            return "theft"
        if move.kind in _BUILDS:
            return "build"
        return self.race_events.get(move.kind, "")


def _card_columns(has_unknown_cards: bool) -> tuple[str, ...]:
    return (*RESOURCES, UNKNOWN) if has_unknown_cards else RESOURCES


def _player_row(table: BaseGame, player: PlayerState, shown: ShownCards) -> dict[str, Any]:
    record = shown.player(table, player)
    hand, stash = known(record.hand), known(record.stash)
    notes = [AWARD_NAMES[award] for award, holder in table.awards.items() if holder is player]
    if record.cards:
        notes.append(f"holds {', '.join(record.cards)}")
    if player.knights:
        notes.append(f"{counted(player.knights, 'knight')} played")
    return {
        "hand": [hand[kind] for kind in _card_columns(shown.has_unknown_cards)],
        "stash": [stash[kind] for kind in _card_columns(shown.has_unknown_cards)],
        "score": shown.score(table, player),
        "notes": "; ".join(notes),
    }


def _only_changes(line: list[Point]) -> list[Point]:
    """The points where a line of stairs changes height, and its end."""
    kept: list[Point] = []
    for x, y in line:
        if not kept or y != kept[-1][1]:
            kept.append((x, y))
    return [*kept, line[-1]]


def _backdrop(island: Map) -> Spec:
    """A layout with the fixed island as one image, so that a step redraws only the pieces."""
    fixed = island.spec()
    fixed["layout"]["width"] -= _MAP_MARGINS
    fixed["layout"]["height"] -= _MAP_MARGINS
    fixed["layout"]["margin"] = dict.fromkeys("ltrb", 0)
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.render(fixed).encode()).decode()
    box = {"x": -HALF_WIDTH, "y": HALF_HEIGHT, "sizex": 2 * HALF_WIDTH, "sizey": 2 * HALF_HEIGHT, "sizing": "stretch"}
    image = {"source": source, "xref": "x", "yref": "y", "layer": "below"} | box
    return dict(island.framed([], images=[image])["layout"])


def _small_chart(panel: charts.Panel, moves: int) -> Spec:
    panel.x["range"] = [0, max(1, moves)]
    return charts.chart("", [panel], _CHART_SIZE, legend=False)


def frames_of(
    game: Game, review_panel: charts.Panel | None = None, slips: Mapping[int, str] | None = None
) -> dict[str, Any]:
    """All that replay.js shows. A review adds a chart, and a sentence for each move that was a slip."""
    if len(game.moves) > MAX_MOVES:
        raise LimitError(f"a replay shows up to {MAX_MOVES:,} moves; replay a part, game.at({MAX_MOVES})")
    variant = VARIANTS[game.variant]
    island = pictures.island_of(game, _MAP_SCALE)
    recorder = _Recorder(game, island)
    recorder.record()
    frames = recorder.frames
    panels = [pictures.progress_panel(game, [_only_changes(line) for line in recorder.progress], "move")]
    events = [*recorder.race_events.values(), "theft", "build"]
    if review_panel:
        panels.append(review_panel)
        events.append("slip")
    if slips:
        for number, remark in slips.items():
            frame = frames[number]
            frames[number] = frame._replace(events=[*frame.events, "slip"], sentence=f"{frame.sentence} {remark}")
    colours = colours_of(game.players)
    return {
        "title": headline(game),
        "players": [[name, *own] for name, own in zip(game.players, colours, strict=True)],
        "resources": _card_columns(bool(game._filling)),
        "score": variant.score_name,
        "stashes": variant.uses_stash(game.rules),
        "events": events,
        "map": _backdrop(island),
        "charts": [_small_chart(panel, len(game.moves)) for panel in panels],
        "pool": recorder.pool.values,
        "frames": [list(frame) for frame in frames],
    }


def page(game: Game) -> str:
    """One HTML file with all that it needs."""
    # Neither the data nor the code may hold anything that would end the <script> element early.
    data = json.dumps(frames_of(game), separators=(",", ":")).replace("<", "\\u003c")
    code = f"{SCRIPT}\nPlotly = {plotly_expression()};".replace("</script", "<\\/script").replace("<!--", "\\x3C!--")
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{html.escape(headline(game))}</title>'
        f'<style>{STYLE}</style><body><div id="replay"></div>'
        '<p style="font: 12px sans-serif">Made with Catan Lab, an unofficial kit.</p>'
        f'<script type="module">{code}\nmount(document.getElementById("replay"), {data}, 0, () => {{}}).focus();'
        "</script></html>"
    )
