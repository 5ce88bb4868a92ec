"""One game as a short film: the map, a progress chart and a caption, turn by turn. Sizes are in pixels."""

from __future__ import annotations

import math
import textwrap
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from catan_lab.engine.moves import Move
from catan_lab.figures import svg
from catan_lab.figures.charts import chart
from catan_lab.figures.export.gif import gif_of
from catan_lab.figures.export.raster import warn_of_missing_letters
from catan_lab.figures.frame import text_width
from catan_lab.figures.island import Map
from catan_lab.figures.style import FONT, INK, PAPER, Spec, escaped
from catan_lab.game import pictures
from catan_lab.game.history import narrated_steps
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.game.game import Game

MAX_FRAMES = 150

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


class _Scene(NamedTuple):
    """What one frame shows."""

    turn: int
    pieces: list[Spec]
    progress: list[float]  # by seat
    sentences: list[str]


def film(game: Game) -> bytes:
    """The GIF."""
    island = pictures.island_of(game, _MAP_SCALE)
    if isinstance(VARIANTS[game.variant], Race):
        island.fade()
    scenes = _scenes(game, island)
    stage = _Stage(game, island)
    overlays = (stage.overlay(scenes[:count]) for count in range(1, len(scenes) + 1))
    warn_of_missing_letters(stage.backdrop)  # its legend has the names
    each = min(_FRAME_MILLISECONDS, _LONGEST_MILLISECONDS // len(scenes))
    return gif_of(stage.backdrop, overlays, [each] * (len(scenes) - 1) + [_LAST_MILLISECONDS])


def _moves_shown(game: Game) -> set[int]:
    """The numbers of the moves after which the film has a frame: the opening's last, each turn's, and each advance."""
    variant, moves = VARIANTS[game.variant], game.moves
    advance = variant.advance_kind if isinstance(variant, Race) else None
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
            sentences.append(_shortened(move, sentence))
        if number in numbers:
            progress = [shown.progress(table, player) for player in table.players]
            scenes.append(_Scene(turn, pictures.pieces(island, table), progress, list(sentences)))
        if table.turn != turn:
            sentences.clear()
    return scenes


def _shortened(move: Move, sentence: str) -> str:
    """A roll is told without what it pays."""
    return f"{move.player} rolls {move.roll}." if move.kind == "roll" else sentence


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


class _Stage:
    """The map is on the left. On the right, the caption stands over the chart."""

    def __init__(self, game: Game, island: Map) -> None:
        self._game = game
        board = island.spec()
        panel = pictures.progress_panel(game, [[] for _ in game.players], "turn, all players counted")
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
        look = f'font-family="{FONT}" text-anchor="middle" stroke-linejoin="round"'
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
        lines = pictures.progress_panel(self._game, points, "").traces
        moment = f"turn {scene.turn}" if scene.turn else "the opening"
        heading = f"{VARIANTS[self._game.variant].title}: {moment}"
        caption = _caption_lines(scene.sentences, self._chart_layout["width"] - _INSET)
        parts = [
            *svg.marks(scene.pieces, self._map_layout),
            self._at_chart("".join(svg.marks(lines, self._chart_layout))),
            self._line_of_text(heading, _HEADING_BASELINE, _HEADING_SIZE, "bold"),
            *(
                self._line_of_text(line, _CAPTION_BASELINE + row * _CAPTION_LINE_HEIGHT, _CAPTION_SIZE)
                for row, line in enumerate(caption)
            ),
        ]
        return self._picture("".join(parts))
