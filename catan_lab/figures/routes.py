"""One racer's map: their pieces, their way over the tiles, and their waits."""

import math
from collections.abc import Sequence
from itertools import pairwise

from catan_lab.board.places import NEIGHBOURS, position
from catan_lab.figures.edits import bow
from catan_lab.figures.icons import placed
from catan_lab.figures.island import SCALE, BoardData, Map, PieceData, beside
from catan_lab.figures.style import INK, PAPER, SERIES, Point, Spec, escaped, lines, shapes, tag

_PIECE_SIZE = 0.19  # in tiles
_ARROW_AT = 0.58  # the share of a step's length, which clears the chips at both ends


def racer_map(board: BoardData, pieces: PieceData, names: bool | str = True, scale: float = SCALE) -> Map:
    """A map with one racer's pieces, ready for more marks."""
    island = Map(board, names, scale)
    island.add_racer(pieces)
    return island


def line_over(tiles: Sequence[str]) -> list[Point]:
    """From centre to centre. Between tiles that do not touch, the line follows the tunnel's curve."""
    points = [position(tile) for tile in tiles[:1]]
    for here, there in pairwise(tiles):
        points += [position(there)] if there in NEIGHBOURS[here] else bow(here, there)[1:]
    return points


def add_path(
    island: Map,
    tiles: Sequence[str],
    colour: str = SERIES[0],
    shift: float = 0,
    dash: str = "solid",
    name: str | None = None,
) -> None:
    """A line with arrows over some tiles. `shift` moves it aside, and a `name` puts it in the legend."""
    island.fade()
    points = [(x + shift, y + shift / 3) for x, y in line_over(tiles)]
    centres = [beside(tile, shift, shift / 3) for tile in tiles]
    steps = zip(pairwise(tiles), pairwise(centres), strict=True)
    legend = {} if name is None else {"name": escaped(name)}
    island.paths.append(lines([points], colour, island.px(6), dash, **legend))
    island.add_arrows([leg for (here, there), leg in steps if there in NEIGHBOURS[here]], colour, _ARROW_AT)


def add_own_piece(island: Map, icon: str, points: Sequence[Point]) -> None:
    """The racer's car or ship, at each of these points."""
    island.pieces.append(shapes(placed(icon, points, _PIECE_SIZE), island.own_fill, INK, 1.2))


def wait_tag(at: Point, turns: float, size: float) -> Spec:
    """A label with a mean wait in own turns."""
    text = f"{turns:.1f} turns" if math.isfinite(turns) else "never"
    return tag(at, text, size, fill=SERIES[0], ink=PAPER, edge=PAPER)
