"""A game as frames for the browser, which steps through them without asking Python.

The map, the charts, the cards and the dice are SVG that scales with the page and suits either theme. replay.js shows
them, in a widget or in a web page of its own. Sizes are in pixels.
"""

from __future__ import annotations

import colorsys
import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import not_none
from catan_lab._display import counted, picture_address
from catan_lab._files import FilePath, asset, save
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.errors import LimitError
from catan_lab.game.history import AWARD_NAMES, NarratedStep, headline, narrated_steps
from catan_lab.game.unknown import ShownCards
from catan_lab.plotting import charts, games, svg
from catan_lab.plotting.island import COLOURS
from catan_lab.plotting.results import curve_panel, expected_panel
from catan_lab.plotting.style import DASHES, FAINT, INK, Point, Spec, colours_of, lines, placed
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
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
_SAMPLE_SIZE = (27, 10)  # pixels
_FEW_MOVES = 7
_PAINT = re.compile(r'(fill|stroke|color)="(#[0-9a-f]{6})"')

MAX_MOVES = 50_000
_MAP_SCALE = 64
_LONE_CHART_SIZE = (290, 116)
_CHART_SIZE = (200, 116)  # three to a row
_BUILDS = ("road", "settle", "city", "buy")
_KEEP_PROGRESS = ("roll", "end", "trade", "offer")  # after these moves, progress is not worked out anew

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


def _themed(colour: str) -> str:
    """A colour as CSS. In a dark theme it keeps its hue, and is as light as it was dark."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    flipped = colorsys.hls_to_rgb(hue, 1 - (1 - _DARKEST) * lightness, saturation)
    return f"light-dark({colour}, #{bytes(round(255 * part) for part in flipped).hex()})"


def _for_either_theme(picture: str) -> str:
    return _PAINT.sub(lambda paint: f'{paint[1]}="{_themed(paint[2])}"', picture)


def _without_paper(spec: Spec) -> str:
    return svg.render(spec | {"layout": spec["layout"] | {"paper_bgcolor": "none", "plot_bgcolor": "none"}})


def _backdrop(island: Spec) -> dict[str, Any]:
    """The fixed island as one image, so that a step redraws only the pieces."""
    source = picture_address(_without_paper(island))
    return {"image": source, "width": island["layout"]["width"], "height": island["layout"]["height"]}


def _move_chart(panel: charts.Panel, moves: int, size: Point) -> dict[str, Any]:
    """A chart over a game's moves. Its `plot` is the box inside the axes, as shares of the whole picture."""
    panel.x["range"] = [0, max(1, moves)]
    if moves < _FEW_MOVES:
        panel.x["dtick"] = 1  # or the ticks would fall between moves
    spec = charts.chart("", [panel], size, legend=False)
    width, height, margin = (spec["layout"][key] for key in ("width", "height", "margin"))
    corner = {"left": margin["l"] / width, "top": margin["t"] / height}
    plot = corner | {"width": size[0] / width, "height": size[1] / height}
    return {"svg": _for_either_theme(_without_paper(spec)), "plot": plot, "name": panel.y_title}


def _line_sample(colour: str, dash: str) -> str:
    """A short piece of a chart's line, for its legend."""
    width, height = _SAMPLE_SIZE
    axis = {"range": [-1, 1]}
    layout = {"width": width, "height": height, "margin": dict.fromkeys("ltrb", 0), "xaxis": axis, "yaxis": axis}
    (mark,) = svg.marks([lines([[(-1, 0), (1, 0)]], colour, 2, dash)], layout)
    return f'<svg width="{width}" height="{height}">{_for_either_theme(mark)}</svg>'


class _Withheld(NamedTuple):
    """The cards of one resource that a roll did not pay, because of the robber or of a bank that ran short (B4)."""

    resource: str
    missed: list[int]  # by each player
    robber: str | None  # the tile that the robber blocked; None if the bank ran short


class _BeforeRoll:
    """What has to be noted before a roll, since the roll pays out and may send the robber home."""

    def __init__(self, table: BaseGame) -> None:
        self._robber = table.robber
        self._hands = {player: dict(player.hand) for player in table.players}

    def withheld(self, table: BaseGame, total: int) -> list[_Withheld]:
        """Compare the claims on a total with what the engine has just paid."""
        claims = table.claims[total]
        found = []
        if blocked := Counter(player for tile, player, _ in claims if tile == self._robber):
            missed = [blocked[player] for player in table.players]
            found.append(_Withheld(table.board.resources[self._robber], missed, self._robber))
        due = Counter((player, resource) for tile, player, resource in claims if tile != self._robber)
        for resource in table.bank:
            paid = {player: player.hand[resource] - self._hands[player][resource] for player in table.players}
            missed = [due[player, resource] - paid[player] for player in table.players]
            if any(missed):
                found.append(_Withheld(resource, missed, None))
        return found


class Commentary(NamedTuple):
    """What a review adds to a replay."""

    panels: Sequence[charts.Panel] = ()  # each over the game's moves
    caption: str = ""
    remarks: Sequence[tuple[int, str, str]] = ()  # a move, the "next" button that stops there, and a sentence to add


class Frame(NamedTuple):
    """What is shown after one move. `frameAt` in replay.js reads these as a list, in this order."""

    pieces: int  # the pool's number for a list of the pool's numbers of the map's marks
    rows: list[int]  # the pool's number for each player's row in the table
    bank: int  # the pool's number for its count of each kind of card
    turn: int
    mover: int | None  # an index into the players
    roll: int | None  # of the turn
    tried: int | None  # what was rolled for this move alone, as in a try to leave the desert
    withheld: int  # the pool's number for a list of what the turn's roll did not pay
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

    def __init__(self, game: Game) -> None:
        variant = VARIANTS[game.variant]
        self._game = game
        self._island = games.island_of(game, _MAP_SCALE)
        self.map = self._island.spec()
        # The event that the race's own kind of move counts as.
        self.race_events = {variant.advance_kind: variant.advance_event} if isinstance(variant, Race) else {}
        self.columns = (*RESOURCES, UNKNOWN) if game.record.filling else RESOURCES
        self.pool = _Pool()
        self.frames: list[Frame] = []
        self.progress: list[list[Point]] = [[] for _ in game.players]
        self._robber = game.board.desert  # where the last frame shows it
        self._blocked = [0] * len(game.players)  # the cards that the robber has cost each player so far

    def record(self) -> None:
        last_number = len(self._game.record.moves)
        before: _BeforeRoll | None = None
        for number, step in enumerate(narrated_steps(self._game)):
            move, table, shown, _, _ = step
            withheld: list[_Withheld] = []
            if move and move.kind == "roll":
                withheld = not_none(before).withheld(table, not_none(move.roll))
            for cards in withheld:
                if cards.robber:
                    self._blocked = [so_far + more for so_far, more in zip(self._blocked, cards.missed, strict=True)]
            self.frames.append(self._frame(step, withheld))
            if move is None or move.kind not in _KEEP_PROGRESS or number == last_number:
                for line, player in zip(self.progress, table.players, strict=True):
                    line.append((number, shown.progress(table, player)))
            before = None if table.rolled else _BeforeRoll(table)

    def _frame(self, step: NarratedStep, withheld: Sequence[_Withheld]) -> Frame:
        move, table, shown, turn, sentence = step
        bank = shown.bank(table)
        is_roll = move is not None and move.kind == "roll"
        if self.frames and self.frames[-1].turn == turn and not is_roll:
            # A roll stays on show up to the end of its turn, when the table has already begun the next.
            roll, withheld_number = self.frames[-1].roll, self.frames[-1].withheld
        else:
            roll, withheld_number = table.roll, self.pool.number([_told(cards, bank) for cards in withheld])
        rows = [self._row(table, *player, shown) for player in zip(table.players, self._blocked, strict=True)]
        return Frame(
            pieces=self._pieces(move, table),
            rows=list(map(self.pool.number, rows)),
            bank=self.pool.number(self._counts(bank)),
            turn=turn,
            mover=self._game.players.index(move.player) if move else None,
            roll=roll,
            tried=move.roll if move and not is_roll else None,
            withheld=withheld_number,
            events=[*self._events(move), *("block" if cards.robber else "shortage" for cards in withheld)],
            sentence=sentence,
        )

    def _pieces(self, move: Move | None, table: BaseGame) -> int:
        """Drawing is the slow part, so the pieces are drawn again only after a move that can change them."""
        if move is None or move.place or move.kind in self.race_events or table.robber != self._robber:
            self._robber = table.robber
            marks = svg.marks(games.pieces(self._island, table), self.map["layout"])
            return self.pool.number(list(map(self.pool.number, marks)))
        return self.frames[-1].pieces

    def _events(self, move: Move | None) -> list[str]:
        """The "next" buttons that stop at this kind of move."""
        if move is None:
            return []
        if (move.kind == "robber" and move.other) or (move.kind == "play" and move.card == "monopoly"):
            return ["theft"]
        if move.kind in _BUILDS:
            return ["build"]
        return [self.race_events[move.kind]] if move.kind in self.race_events else []

    def _counts(self, cards: Cards) -> list[int]:
        return [cards[kind] for kind in self.columns]

    def _row(self, table: BaseGame, player: PlayerState, blocked: int, shown: ShownCards) -> dict[str, Any]:
        record = shown.player(table, player)
        notes = [AWARD_NAMES[award] for award, holder in table.awards.items() if holder is player]
        if player.knights:
            notes.append(f"{counted(player.knights, 'knight')} played")
        if blocked:
            notes.append(f"{counted(blocked, 'card')} blocked so far")
        return {
            "hand": self._counts(not_none(record.hand)),
            "stash": self._counts(not_none(record.stash)),
            "cards": dict(Counter(record.cards)),
            "score": shown.score(table, player),
            "notes": "; ".join(notes),
        }


def _told(cards: _Withheld, bank: Cards) -> dict[str, Any]:
    """Withheld cards, with the words that come before them."""
    if cards.robber:
        cause = f"The robber on {cards.robber} blocked"
    elif bank[UNKNOWN]:
        cause = f"By the kit's guess at the unknown cards, the bank ran short of {cards.resource}, and did not pay"
    else:
        cause = f"The bank ran short of {cards.resource}, and did not pay"
    return cards._asdict() | {"cause": cause}


def _only_changes(line: list[Point]) -> list[Point]:
    """The points where a line of stairs changes height, and its end."""
    kept: list[Point] = []
    for x, y in line:
        if not kept or y != kept[-1][1]:
            kept.append((x, y))
    return [*kept, line[-1]]


def _players(names: Sequence[str]) -> list[dict[str, str]]:
    """Each player's name, the colours of their token, and a sample of their line in the charts."""
    return [
        {"name": name, "fill": own.fill, "ink": own.ink, "line": _line_sample(own.line, DASHES[index])}
        for index, (name, own) in enumerate(zip(names, colours_of(names), strict=True))
    ]


def frames_of(game: Game, commentary: Commentary | None = None) -> dict[str, Any]:
    """All that replay.js shows."""
    if len(game.moves) > MAX_MOVES:
        raise LimitError(f"a replay shows up to {MAX_MOVES:,} moves; replay a part, game.at({MAX_MOVES})")
    variant = VARIANTS[game.variant]
    added = commentary or Commentary()
    recorder = _Recorder(game)
    recorder.record()
    frames = recorder.frames
    for move, event, sentence in added.remarks:
        frame = frames[move]
        frames[move] = frame._replace(events=[*frame.events, event], sentence=f"{frame.sentence} {sentence}")
    happened = {event for frame in frames for event in frame.events}
    rarer_events = dict.fromkeys(["block", "shortage", *(event for _, event, _ in added.remarks)])
    progress = games.progress_panel(game, [_only_changes(line) for line in recorder.progress], "move")
    chart_size = _CHART_SIZE if added.panels else _LONE_CHART_SIZE
    return {
        "title": headline(game),
        "players": _players(game.players),
        "resources": recorder.columns,
        "score": variant.score_name,
        "stashes": variant.uses_stash(game.rules),
        "events": [*recorder.race_events.values(), "theft", "build", *(one for one in rarer_events if one in happened)],
        "drawings": drawings(),
        "map": _backdrop(recorder.map),
        "charts": [_move_chart(panel, len(game.moves), chart_size) for panel in (progress, *added.panels)],
        "caption": added.caption,
        "pool": recorder.pool.values,
        "frames": [list(frame) for frame in frames],
    }


def save_page(path: FilePath, frames: dict[str, Any], overwrite: bool, move: int = 0) -> None:
    """Write what `frames_of` gave as one HTML file that needs no other, and that opens at this move."""
    # The data must not hold anything that would end the <script> element early.
    data = json.dumps(frames, separators=(",", ":")).replace("<", "\\u003c")
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(frames['title'])}</title><style>{STYLE}</style>"
        '<body class="catan-replay-page"><main></main><footer>Made with Catan Lab, an unofficial kit.</footer>'
        f'<script type="module">{SCRIPT}\nmount(document.querySelector("main"), {data}, {move}, () => {{}}).focus();'
        "</script></html>"
    )
    save(path, page.encode(), "html", overwrite)


def _remarks(review: Review) -> Iterator[tuple[int, str, str]]:
    for move, name, _, better, cost in review.mistakes.itertuples(index=False):
        loss = f"A mistake: it costs {name} {cost:.1f} turns"
        yield move, "mistake", f"{loss}; better: {better}." if isinstance(better, str) else f"{loss}."
    for _, name, before, after, move, _ in review.turning_points.itertuples(index=False):
        rise = f"{name}'s chance of winning rises from {before:.0%} to {after:.0%}"
        yield move, "turning point", f"A turning point: in this round, {rise}."


def commentary_of(review: Review) -> Commentary:
    caption = (
        f"Each chance of winning comes from at least {review.chances.games.min()} play-outs among bots, "
        "so small wiggles may be noise."
    )
    if len(review.turning_points):
        caption += " A dot ends a round that turned the race."
    panels = [curve_panel(review, "move", "move"), expected_panel(review)]
    return Commentary(panels, caption, list(_remarks(review)))
