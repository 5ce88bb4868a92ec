"""Small pictures for the replay, as SVG: cards, dice and the robber. Sizes are in pixels, and were set by eye."""

from collections.abc import Iterable, Sequence

from catan_lab.board.resources import RESOURCES, UNKNOWN
from catan_lab.figures.icons import placed
from catan_lab.figures.island import COLOURS
from catan_lab.figures.style import FAINT, INK, Point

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
