"""What replay.js needs to step through a game's frames without asking Python, in a widget or in a page of its own.

The map and the charts are plotly's. The cards and the dice in the table are small SVG pictures, with sizes in pixels.
"""

from __future__ import annotations

import colorsys
import html
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from catan_lab._files import FilePath, asset, save
from catan_lab.board.resources import RESOURCES, UNKNOWN
from catan_lab.errors import LimitError
from catan_lab.game.history import headline
from catan_lab.plotting.fitting import size_note
from catan_lab.plotting.frames import MAP_SCALE, Recording
from catan_lab.plotting.island import COLOURS
from catan_lab.plotting.results import curve_panel
from catan_lab.plotting.style import DASHES, FAINT, INK, TEMPLATES, Point, Spec, colours_of, escaped, placed
from catan_lab.races import VARIANTS

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.game.game import Game
    from catan_lab.strategy.review import Review


_CARD_WIDTH, _CARD_HEIGHT = 18, 24
_ICON_SIZE = 6
_WHITE = "#ffffff"
_BACK_FILL = "#6b7480"
_QUESTION_MARK = "M-3-3.5a3 3 0 1 1 4.3 2.7Q0 0 0 2.2M0 6v.1"
_DEVELOPMENT_FILL, _DEVELOPMENT_INK = "#e4d7f3", "#56348a"
_DEVELOPMENT_PATHS = {
    "knight": "M0-7.5l6 2v5q0 5-6 8.5q-6-3.5-6-8.5v-5z",  # a shield
    "point": "M0-7l2 4.5 4.9.5-3.7 3.3 1.1 4.9L0 3.7l-4.3 2.5 1.1-4.9-3.7-3.3 4.9-.5z",  # a star
    "roads": "M-6.5 0l11-7 1.7 2.7-11 7zM-6.2 5.5l11-7 1.7 2.7-11 7z",
    "plenty": "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",  # a plus
    "monopoly": "M-6 5l-1-10 4 4 3-6 3 6 4-4-1 10z",  # a crown
}

_DIE_SIZE = 22
_PIP_SPACING, _PIP_RADIUS = 5.3, 2.1
# Pips come in pairs across the middle. A face takes the first few pairs, and an odd face the middle too.
_PIP_PAIRS = ((1, -1), (1, 1), (1, 0))

_DARKEST = 0.12  # the lightness that white takes in a dark theme
_SHARES = {"range": [-0.04, 1.04], "tickformat": ".1~%", "hoverformat": ".0%"}
_DECIMALS = 4  # of a chart's values

MAX_MOVES = 50_000

SCRIPT = asset(__package__, "replay.js")
STYLE = asset(__package__, "replay.css")


def _picture(width: int, height: int, content: str) -> str:
    """`content` is drawn around the origin."""
    return f'<svg viewBox="{-width / 2:g} {-height / 2:g} {width} {height}" stroke-linejoin="round">{content}</svg>'


def _rounded(width: int, height: int, radius: int, fill: str) -> str:
    """A rectangle that fills a picture of this size, its edge included."""
    box = f'x="{(1 - width) / 2:g}" y="{(1 - height) / 2:g}" width="{width - 1}" height="{height - 1}"'
    return f'<rect {box} rx="{radius}" fill="{fill}" stroke="{FAINT}"/>'


def _card(fill: str, content: str) -> str:
    return _picture(_CARD_WIDTH, _CARD_HEIGHT, _rounded(_CARD_WIDTH, _CARD_HEIGHT, 3, fill) + content)


def _path(outlines: Iterable[Sequence[Point]]) -> str:
    """The map's y runs upwards, and SVG's downwards."""
    return "".join("M" + " ".join(f"{x:.1f} {-y:.1f}" for x, y in outline) + "z" for outline in outlines)


def _resource_card(resource: str) -> str:
    fill, ink = COLOURS[resource]
    icon = _path(placed(resource, [(0, 0)], _ICON_SIZE))
    edge = FAINT if ink == _WHITE else ink
    return _card(fill, f'<path d="{icon}" fill="{ink}" stroke="{edge}" stroke-width="0.6"/>')


def _die(face: int) -> str:
    pips = [(side * x, side * y) for x, y in _PIP_PAIRS[: face // 2] for side in (-1, 1)]
    if face % 2:
        pips.append((0, 0))
    circles = "".join(
        f'<circle cx="{_PIP_SPACING * x:g}" cy="{_PIP_SPACING * y:g}" r="{_PIP_RADIUS}" fill="{INK}"/>' for x, y in pips
    )
    return _picture(_DIE_SIZE, _DIE_SIZE, _rounded(_DIE_SIZE, _DIE_SIZE, 4, _WHITE) + circles)


def drawings() -> dict[str, str]:
    """Each kind of card by its name, the back of a card as "?", the faces of a die as "1" to "6", and "robber"."""
    found = {resource: _resource_card(resource) for resource in RESOURCES}
    for card, path in _DEVELOPMENT_PATHS.items():
        found[card] = _card(_DEVELOPMENT_FILL, f'<path d="{path}" fill="{_DEVELOPMENT_INK}"/>')
    stroke = f'stroke="{_WHITE}" stroke-width="2.2" stroke-linecap="round"'
    found[UNKNOWN] = _card(_BACK_FILL, f'<path d="{_QUESTION_MARK}" fill="none" {stroke}/>')
    found |= {str(face): _die(face) for face in range(1, 7)}
    robber = _path(placed("robber", [(0, 0)], _CARD_HEIGHT / 2 - 1))
    return found | {"robber": _picture(_CARD_WIDTH, _CARD_HEIGHT, f'<path d="{robber}" fill="currentColor"/>')}


def _for_dark_theme(colour: str) -> str:
    """A colour of the same hue, as light as this one is dark."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    flipped = colorsys.hls_to_rgb(hue, 1 - (1 - _DARKEST) * lightness, saturation)
    return f"#{bytes(round(255 * part) for part in flipped).hex()}"


def _players(names: Sequence[str]) -> list[Spec]:
    """Each player's name, the colours of their token, and the look of their line in the charts."""
    return [
        {"name": name, "label": escaped(name), "dash": dash, "darkLine": _for_dark_theme(own.line)} | own._asdict()
        for name, own, dash in zip(names, colours_of(names), DASHES, strict=False)
    ]


def _zoomable(island: Spec) -> Spec:
    """The map with no size of its own, and with a legend only for what a user adds."""
    layout = {key: value for key, value in island["layout"].items() if key not in ("width", "height", "showlegend")}
    layout["xaxis"] = layout["xaxis"] | {"fixedrange": False}
    layout["yaxis"] = layout["yaxis"] | {"fixedrange": False}
    return island | {"layout": layout | {"meta": size_note(island)}}  # for saving it as a picture


def _chart(name: str, lines: Iterable[Iterable[float]], y_axis: Spec, dots: Sequence[Spec] = ()) -> Spec:
    """Each of the `lines` has one player's value after every move. `dots` are further traces."""
    values = [[round(value, _DECIMALS) if math.isfinite(value) else None for value in line] for line in lines]
    return {"name": name, "values": values, "yaxis": y_axis, "dots": list(dots)}


def _latest(table: pd.DataFrame, column: str, game: Game) -> Iterator[pd.Series[float]]:
    """For each player, the last value that a review's table has by each move."""
    for name in game.players:
        own = table[table.player == name].drop_duplicates("move", keep="last").set_index("move")
        yield own[column].reindex(range(len(game.moves) + 1), method="ffill")


def _remarks(review: Review) -> Iterator[tuple[int, str, str]]:
    """A move, the "next" button that stops there, and a sentence to add."""
    for move, name, _, better, cost in review.mistakes.itertuples(index=False):
        loss = f"A mistake: it costs {name} {cost:.1f} turns"
        yield move, "mistake", f"{loss}; better: {better}." if isinstance(better, str) else f"{loss}."
    for _, name, before, after, move, _ in review.turning_points.itertuples(index=False):
        rise = f"{name}'s chance of winning rises from {before:.0%} to {after:.0%}"
        yield move, "turning point", f"A turning point: in this round, {rise}."


def _review_charts(review: Review) -> list[Spec]:
    turning_points = curve_panel(review, "move", "move").traces[len(review.game.players) :]
    return [
        _chart("expected finishing turn", _latest(review.table, "expected", review.game), {"hoverformat": ".1f"}),
        _chart("chance of winning", _latest(review.chances, "chance", review.game), _SHARES, turning_points),
    ]


def _caption(review: Review) -> str:
    caption = (
        f"The chances are worked out after each round, from at least {review.chances.games.min()} play-outs among "
        "bots, so small wiggles may be noise."
    )
    return f"{caption} A dot ends a round that turned the race." if len(review.turning_points) else caption


def replay_of(game: Game, review: Review | None = None) -> dict[str, Any]:
    """All that replay.js shows. With a review, the last chart has the chances of winning."""
    if len(game.moves) > MAX_MOVES:
        raise LimitError(f"a replay shows up to {MAX_MOVES:,} moves; replay a part, game.at({MAX_MOVES})")
    variant, recording = VARIANTS[game.variant], Recording(game)
    frames = recording.frames
    remarks = list(_remarks(review)) if review else []
    for move, event, sentence in remarks:
        frame = frames[move]
        frames[move] = frame._replace(events=[*frame.events, event], sentence=f"{frame.sentence} {sentence}")
    happened = {event for frame in frames for event in frame.events}
    rarer = dict.fromkeys(["block", "shortage", *(event for _, event, _ in remarks)])
    progress = zip(*(recording.pool[frame.progress] for frame in frames), strict=True)
    return {
        "title": headline(game),
        "players": _players(game.players),
        "resources": recording.columns,
        "score": variant.score_name,
        "stashes": variant.uses_stash(game.rules),
        "events": [*recording.race_events.values(), "theft", "build", *(one for one in rarer if one in happened)],
        "drawings": drawings(),
        "templates": TEMPLATES,
        "map": _zoomable(recording.map),
        "mapScale": MAP_SCALE,
        "charts": [_chart(variant.progress_label, progress, _SHARES), *(_review_charts(review) if review else ())],
        "hasReview": review is not None,
        "caption": _caption(review) if review else "",
        "pool": recording.pool,
        "frames": [list(frame) for frame in frames],
    }


def plotly_script() -> str:
    """The plotly.js that comes with plotly."""
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def save_page(path: FilePath, replay: dict[str, Any], overwrite: bool, move: int = 0) -> None:
    """Write what `replay_of` gave as one HTML file that needs no other, and that opens at this move."""
    # The data must not hold anything that would end the <script> element early.
    data = json.dumps(replay, separators=(",", ":")).replace("<", "\\u003c")
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(replay['title'])}</title><style>{STYLE}</style>"
        '<body class="catan-replay-page"><main></main><footer>Made with Catan Lab, an unofficial kit.</footer>'
        f'<script>{plotly_script()}</script><script type="module">{SCRIPT}\n'
        f'mount(document.querySelector("main"), {data}, {move}, Plotly).focus();</script></html>'
    )
    save(path, page.encode(), "html", overwrite)
