"""A game as frames for the browser, which steps through them without asking Python."""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState, spread
from catan_lab.errors import LimitError
from catan_lab.figures import charts, svg
from catan_lab.figures.island import HALF_HEIGHT, HALF_WIDTH, Map
from catan_lab.figures.style import Point, Spec
from catan_lab.game import pictures
from catan_lab.game.history import AWARD_NAMES, headline, told
from catan_lab.game.replay.scripts import SCRIPT, STYLE, plotly_expression
from catan_lab.island.resources import RESOURCES
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAX_MOVES = 50_000
_SCALE = 64
_EVENTS = {"road": "build", "settle": "build", "city": "build", "buy": "build"}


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


def _event(move: Move | None, race_events: Mapping[str, str]) -> str:
    if move and ((move.kind == "robber" and move.other) or (move.kind, move.card) == ("play", "monopoly")):
        return "theft"
    return (_EVENTS | dict(race_events)).get(move.kind, "") if move else ""


def _row(table: BaseGame, seat: PlayerState) -> dict[str, Any]:
    notes = [AWARD_NAMES[award] for award, holder in table.awards.items() if holder is seat]
    notes += [f"holds {', '.join(spread(seat.cards))}"] * any(seat.cards.values())
    notes += [f"{seat.knights} knight{'s' * (seat.knights > 1)} played"] * bool(seat.knights)
    score = VARIANTS[table.variant].score(table, seat)
    return {"hand": [*seat.hand.values()], "stash": [*seat.stash.values()], "score": score, "notes": "; ".join(notes)}


def _backdrop(island: Map) -> Spec:
    """A layout with the fixed island as one image, so that a step redraws only the pieces."""
    still = island.spec()
    still["layout"] |= {"width": still["layout"]["width"] - 8, "height": still["layout"]["height"] - 8}
    still["layout"]["margin"] = dict.fromkeys("ltrb", 0)
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.render(still).encode()).decode()
    box = {"x": -HALF_WIDTH, "y": HALF_HEIGHT, "sizex": 2 * HALF_WIDTH, "sizey": 2 * HALF_HEIGHT, "sizing": "stretch"}
    image = {"source": source, "xref": "x", "yref": "y", "layer": "below"} | box
    return dict(island.sheet([], images=[image])["layout"])


def _small(panel: charts.Panel, moves: int) -> Spec:
    panel.x["range"] = [0, max(1, moves)]
    return charts.chart("", [panel], (290, 130), legend=False)


def frames_of(
    game: Game, review_panel: charts.Panel | None = None, slips: Mapping[int, str] | None = None
) -> dict[str, Any]:
    """All that replay.js shows. A review adds a chart, and a sentence for each move that was a slip."""
    if len(game.moves) > MAX_MOVES:
        raise LimitError(f"a replay shows up to {MAX_MOVES:,} moves; replay a part, game.at({MAX_MOVES})")
    variant = VARIANTS[game.variant]
    race_events = {variant.advance_kind: variant.advance_event} if isinstance(variant, Race) else {}
    island, pool = pictures.island_of(game, _SCALE), _Pool()
    progress: list[list[Point]] = [[] for _ in game.players]
    frames: list[list[Any]] = []
    roll, robber, drawn = None, "", 0
    for at, (move, table, turn, sentence) in enumerate(told(game._steps())):
        if move is None or move.place or move.kind in race_events or table.robber != robber:
            drawn = pool.number([pool.number(trace) for trace in pictures.pieces(island, table)])
        robber, roll = table.robber, table.roll if move is None or move.kind != "end" else roll
        rows = [pool.number(_row(table, seat)) for seat in table.players]
        mover = game.players.index(move.player) if move else None
        frames.append([drawn, rows, turn, mover, roll, [_event(move, race_events)], sentence])
        for line, seat in zip(progress, table.players, strict=True):
            if not line or at == len(game._moves) or (move and move.kind not in ("roll", "end", "trade", "offer")):
                line.append((at, table.progress(seat)))
    progress = [[b for a, b in pairwise([(0, -1), *line]) if b[1] != a[1]] + line[-1:] for line in progress]
    panels = [pictures.progress_panel(game, progress, "move")]
    events = [*race_events.values(), "theft", "build"]
    if review_panel:
        panels.append(review_panel)
        events.append("slip")
    for at, sentence in (slips or {}).items():
        frames[at][-2].append("slip")
        frames[at][-1] += f" {sentence}"
    return {
        "title": headline(game),
        "players": [[name, *look] for name, look in zip(game.players, pictures.colours_of(game.players), strict=True)],
        "resources": RESOURCES,
        "score": variant.score_name,
        "stashes": variant.uses_stash(game.rules),
        "events": events,
        "map": _backdrop(island),
        "charts": [_small(panel, len(game.moves)) for panel in panels],
        "pool": pool.values,
        "frames": frames,
    }


def page(game: Game) -> str:
    """One HTML file with all that it needs."""
    data = json.dumps(frames_of(game), separators=(",", ":")).replace("<", "\\u003c")
    code = f"{SCRIPT}\nPlotly = {plotly_expression()};".replace("</script", "<\\/script").replace("<!--", "\\x3C!--")
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{html.escape(headline(game))}</title>'
        f'<style>{STYLE}</style><body><div id="replay"></div>'
        '<p style="font: 12px sans-serif">Made with Catan Lab, an unofficial kit.</p>'
        f'<script type="module">{code}\nmount(document.getElementById("replay"), {data}, 0, () => {{}}).focus();'
        "</script></html>"
    )
