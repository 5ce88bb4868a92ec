"""The island, the pieces on it, and room for their labels.

Positions and lengths are in tiles, so that neighbouring centres are 1 apart. Fonts, dots and strokes are in pixels.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catan_lab._checks import as_builtin, check_choice
from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, CORNERS_OF, HARBOUR_SIDE, LAND, SEA, SIDES, TILES, position
from catan_lab.board.racer import Racer
from catan_lab.board.resources import DESERT, GENERIC, RED_CHIPS, WAYS
from catan_lab.plotting import style
from catan_lab.plotting.charts import drawing, tag_size, text_size
from catan_lab.plotting.style import FAINT, INK, PAPER, Point, Spec, dots, lines, shapes, tag, words

# Finding room for a label. Finer steps find nearer spots, and take longer.
_CLEARANCE = 0.012  # around a label
_SEARCHES = ((0.42, 0.03), (1.2, 0.06), (7.0, 0.14))  # ever wider: how far from the wanted spot, and in what steps
_LARGEST_PIECE = 0.8  # a wider shape is the shading of a tile
_LINE_STEP = 0.06  # between the points at which a line is checked

_Box = tuple[float, float, float, float]  # left, bottom, right and top

SCALE = 88  # pixels from one tile's centre to the next
HALF_WIDTH = 3.55
_HALF_HEIGHT = 3.22
OFF_THE_MAP = (0, 9)  # where a mark is drawn that is there only for its entry in the legend
_OTHERS = "#9aa0a8"  # the opponents' pieces

# The colours of each kind of tile, and of the icon on it.
COLOURS = {
    "wood": ("#8fbf8a", "#24552b"),
    "brick": ("#e5a584", "#8f3414"),
    "wool": ("#d3e8a8", "#ffffff"),
    "grain": ("#f5dc7f", "#8d6508"),
    "ore": ("#b9bfcc", "#474e5e"),
    DESERT: ("#efe4c8", "#bb9d5c"),
}
_SEA_FILL = "#cfe4f2"
_SEA_INK = "#3d6a8a"
_PIER_COLOUR = "#8a6f4d"
_CHIP_FILL = "#fffdf6"
_RED_CHIP_INK = "#b3121f"

# Where things sit on a tile, as (right, up) from its centre.
_ICON_OFFSET = (0, 0.36)
_NUMBER_OFFSET = (0, 0.035)
_RESOURCE_NAME_OFFSET = (0, -0.31)
_LAND_NAME_OFFSET = (-0.35, 0)
_FLAG_OFFSET = (0.36, 0.02)
_SEA_NAME_RISE = 0.44  # away from the island
_PIPS_DROP = 0.1
_PIP_SPACING = 0.052

_FADING = 0.6  # how much of the paper's colour covers a faded board
_ON_TILE = 0.44  # a label whose centre is so near to a tile's is read as that tile's
_NAME_DETOUR, _TAG_DETOUR = 0.6, 0.08  # how much further a label moves to keep off a line
_LONGEST_PLAIN_MOVE = 0.3  # a tag that moves further, and is not on its tile, gets a line to where it belongs

_ICON_SIZE = 0.12
_BUILDING_SIZE = 0.125
_FLAG_SIZE = 0.13
_ARROW_SIZE = 0.11
_LANE_OFFSET = (0.12, 0.11)  # of the trails from the tiles' centres: under the chips, and clear of the names
# A road's measures, as shares of its side's length.
_ROAD_START = 0.2
_ROAD_END = 0.8
_ROAD_HALF_WIDTH = 0.075

_NAMED_SITES = {"corners": CORNERS, "sides": SIDES}
_ZOOM_FOR_SITE_NAMES = 1.3


def _around(centre: Point, size: Point) -> _Box:
    (x, y), (width, height) = centre, size
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _is_line(trace: Spec) -> bool:
    return trace["mode"] == "lines" and "fill" not in trace


def _solid_boxes(trace: Spec, scale: float) -> Iterator[_Box]:
    """The box of each piece, disc or word in a trace. `scale` is the pixels in a tile."""
    if trace["mode"] == "text":
        for x, y, text in zip(trace["x"], trace["y"], trace["text"], strict=False):  # a piece may not have started
            width, height = text_size(text, trace["textfont"]["size"])
            yield _around((x, y), (width / scale, height / scale))
    elif trace["mode"] == "markers" and trace["marker"]["line"]["width"]:  # one with no edge is only there for hovering
        diameter = trace["marker"]["size"] / scale
        yield from (_around(centre, (diameter, diameter)) for centre in zip(trace["x"], trace["y"], strict=True))
    elif "fill" in trace:
        for outline in style.strokes_of(trace):
            xs, ys = zip(*outline, strict=True)
            if max(xs) - min(xs) < _LARGEST_PIECE:
                yield min(xs), min(ys), max(xs), max(ys)


def _line_boxes(trace: Spec, scale: float) -> Iterator[_Box]:
    """Small boxes all along a trace's lines, or those of its arrowheads."""
    if not _is_line(trace):
        yield from _solid_boxes(trace, scale)
        return
    width = trace["line"]["width"] / scale
    for stroke in style.strokes_of(trace):
        for start, end in pairwise(stroke):
            for x, y in np.linspace(start, end, 2 + int(math.dist(start, end) / _LINE_STEP)).tolist():
                yield _around((x, y), (width, width))


def _as_array(boxes: Iterable[_Box]) -> NDArray[np.float64]:
    return np.array(list(boxes), dtype=float).reshape(-1, 4)


def _touching(spots: NDArray[np.float64], size: Point, boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each spot, whether a label of this size would touch any of the boxes there."""
    reach = np.array(size) / 2 + _CLEARANCE
    lows, highs = boxes[:, :2] - reach, boxes[:, 2:] + reach
    are_near = (lows < spots.max(axis=0)).all(axis=1) & (highs > spots.min(axis=0)).all(axis=1)
    (left, bottom), (right, top) = lows[are_near].T, highs[are_near].T
    x, y = spots[:, :1], spots[:, 1:]
    return np.asarray(((x > left) & (x < right) & (y > bottom) & (y < top)).any(axis=1))


def _fit_frame(spots: NDArray[np.float64], size: Point) -> NDArray[np.bool_]:
    return np.asarray((np.abs(spots) + np.array(size) / 2 <= (HALF_WIDTH, _HALF_HEIGHT)).all(axis=1))


class _FreeRoom:
    """What is still free on a map. Labels never cover the `taken` boxes, and try to keep off the `crossed` ones.

    A label goes to the free spot that is nearest to where it is wanted.
    """

    def __init__(self, taken: Iterable[_Box], crossed: Iterable[_Box]) -> None:
        self._taken = _as_array(taken)
        self._crossed = _as_array(crossed)

    def is_clear(self, spot: Point, size: Point) -> bool:
        """Whether a label there would touch nothing at all."""
        return not any(_touching(np.array([spot]), size, boxes)[0] for boxes in (self._taken, self._crossed))

    def take(self, wanted: Point, size: Point, detour: float, within: tuple[Point, float] | None = None) -> Point:
        """A spot for a label's centre, which is then taken.

        The label moves up to `detour` further to keep off a line. `within` is a centre and a radius to stay inside,
        as long as there is any room there.
        """
        spot = self._best_spot(wanted, size, detour, within)
        self._taken = np.vstack([self._taken, _around(spot, size)])
        return spot

    def _best_spot(self, wanted: Point, size: Point, detour: float, within: tuple[Point, float] | None) -> Point:
        if self.is_clear(wanted, size) and _fit_frame(np.array([wanted]), size)[0]:
            return wanted
        for reach, step in _SEARCHES:
            offsets = step * np.arange(-round(reach / step), round(reach / step) + 1)
            spots = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2) + wanted
            spots = spots[_fit_frame(spots, size) & ~_touching(spots, size, self._taken)]
            if within is not None:
                inside = np.hypot(*(spots - within[0]).T) <= within[1]
                spots = spots[inside] if inside.any() or reach == _SEARCHES[0][0] else spots
            if len(spots):
                costs = np.hypot(*(spots - wanted).T) + detour * _touching(spots, size, self._crossed)
                x, y = spots[costs.argmin()].tolist()
                return x, y
        return wanted  # the whole map is full


def beside(place: str, right: float, up: float) -> Point:
    """A point near a tile, side or corner."""
    x, y = position(place)
    return x + right, y + up


def between(first: Point, second: Point, share: float) -> Point:
    """The point at `share` of the way from the first to the second."""
    return first[0] + share * (second[0] - first[0]), first[1] + share * (second[1] - first[1])


def aside(start: Point, end: Point, share: float, left: float) -> Point:
    """A point on the way from `start` to `end`, moved to the left of it."""
    x, y = between(start, end, share)
    angle = heading(start, end)
    return x - left * math.sin(angle), y + left * math.cos(angle)


def heading(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def seat_position(tile: str, seat_index: int, offset: Point = _LANE_OFFSET) -> Point:
    """One seat's own spot on a tile: north-west of the centre by `offset`, and then clockwise."""
    east, north = ((-1, 1), (1, 1), (1, -1), (-1, -1))[seat_index]
    return beside(tile, east * offset[0], north * offset[1])


def hexagon(tile: str) -> list[Point]:
    """A tile's outline."""
    return style.circle(position(tile), radius=1 / math.sqrt(3), corners=6, turn=math.pi / 6)


def _road_outline(side: str) -> list[Point]:
    first, second = map(position, CORNERS_OF[side])
    left = _ROAD_HALF_WIDTH * math.dist(first, second)
    corners = (_ROAD_START, left), (_ROAD_END, left), (_ROAD_END, -left), (_ROAD_START, -left)
    return [aside(first, second, *corner) for corner in corners]


def _name_position(tile: str) -> Point:
    if tile in LAND:
        return beside(tile, *_LAND_NAME_OFFSET)
    in_north = position(tile)[1] >= 0
    return beside(tile, 0, _SEA_NAME_RISE if in_north else -_SEA_NAME_RISE)


def _chip_ink(chip: int) -> str:
    return _RED_CHIP_INK if chip in RED_CHIPS else INK


def _read_names(names: bool | str) -> str | None:
    """Which places a user wants named: "tiles", "corners", "sides" or None."""
    names = as_builtin(names)
    if isinstance(names, bool):
        return "tiles" if names else None
    return check_choice("names", names, ("tiles", *_NAMED_SITES))


class Map:
    """A map under way: add to its lists, and then ask for its `spec`.

    The ground is drawn first, then `paths`, the chips, `pieces` and `tags`. A tag or a tile's name that would cover
    something is moved aside, and a resource's name is left out.
    """

    def __init__(self, board: Board, names: bool | str = True, scale: float = SCALE) -> None:
        self.board = board
        self.scale = scale
        self.names = _read_names(names)
        self.paths: list[Spec] = []
        self.pieces: list[Spec] = []
        self.tags: list[Spec] = []
        # What each harbour says.
        self.labels = {sea: GENERIC if kind == GENERIC else f"2:1<br>{kind}" for sea, kind in board.harbours.items()}
        self.tagged: set[str] = set()  # tiles where a tag takes the place of the resource's name
        self.own_fill = style.COLOURS["red"].fill  # of the one racer's pieces
        self._is_faded = False

    def px(self, size: float) -> float:
        """A size in pixels at the usual scale, at this map's."""
        return round(size * self.scale / SCALE, 1)

    def fade(self) -> None:
        """Make the board pale, so that the paths or the shading on it stand out."""
        self._is_faded = True

    def _ground(self) -> list[Spec]:
        """The sea, the land with its icons, and the harbours' piers."""
        traces = [shapes(map(hexagon, SEA), _SEA_FILL, PAPER, width=1.5)]
        for resource, (fill, ink) in COLOURS.items():
            tiles = [tile for tile in LAND if self.board.resources[tile] == resource]
            icons = style.placed(resource, (beside(tile, *_ICON_OFFSET) for tile in tiles), _ICON_SIZE)
            icon_edge = FAINT if resource == "wool" else ink  # a white sheep needs a darker edge
            traces.append(shapes(map(hexagon, tiles), fill, PAPER, width=2))
            traces.append(shapes(icons, ink, icon_edge, width=0.7))
        piers = [(position(sea), position(corner)) for sea in self.labels for corner in CORNERS_OF[HARBOUR_SIDE[sea]]]
        traces.append(lines(piers, _PIER_COLOUR, width=self.px(3)))
        if self._is_faded:
            traces.append(shapes(map(hexagon, TILES), style.faded(PAPER, _FADING), PAPER, width=0))
        return traces

    def _discs(self) -> list[Spec]:
        """The harbours' labels and the chips."""
        chips, resources, harbours = self.board.chips, self.board.resources, list(map(position, self.labels))
        hover = [f"{tile}: {resources[tile]} {chip}, {WAYS[chip]} in 36 rolls" for tile, chip in chips.items()]
        spots = [beside(tile, *_NUMBER_OFFSET) for tile in chips]
        numbers = [f"<b>{chip}</b>" for chip in chips.values()]
        return [
            dots(harbours, self.px(44), PAPER, _PIER_COLOUR, width=1.5),
            words(harbours, self.labels.values(), self.px(12)),
            dots(list(map(position, chips)), self.px(36), _CHIP_FILL, FAINT, hovertext=hover),
            words(spots, numbers, self.px(16), list(map(_chip_ink, chips.values()))),
        ]

    def _pips(self) -> Spec:
        points, inks = [], []
        for tile, chip in self.board.chips.items():
            middle = (WAYS[chip] - 1) / 2
            for pip in range(WAYS[chip]):
                points.append(beside(tile, _PIP_SPACING * (pip - middle), -_PIPS_DROP))
                inks.append(_chip_ink(chip))
        return dots(points, self.px(3.4), inks, INK, width=0)

    def _in_tiles(self, pixels: Point) -> Point:
        return pixels[0] / self.scale, pixels[1] / self.scale

    def _resource_names(self, room: _FreeRoom) -> Spec:
        size, spots, names = self.px(12), [], []
        for tile in LAND:
            spot, name = beside(tile, *_RESOURCE_NAME_OFFSET), self.board.resources[tile]
            if tile not in self.tagged and room.is_clear(spot, self._in_tiles(text_size(name, size))):
                spots.append(spot)
                names.append(name)
        return words(spots, names, size, FAINT if self._is_faded else INK)

    def _tile_names(self, room: _FreeRoom) -> Spec:
        size, spots = self.px(11), []
        for tile in TILES:
            extent = self._in_tiles(text_size(tile, size))
            spots.append(room.take(_name_position(tile), extent, _NAME_DETOUR, within=(position(tile), _ON_TILE)))
        return words(spots, TILES, size, colour=[INK if tile in LAND else _SEA_INK for tile in TILES])

    def _site_names(self, room: _FreeRoom) -> list[Spec]:
        """A tag on every corner or on every side, if their names were asked for."""
        if self.names not in _NAMED_SITES:
            return []
        tags = [tag(position(site), site, size=self.px(8), edge=PAPER) for site in _NAMED_SITES[self.names]]
        # Those that a piece pushes aside go last, so that they take no other site's spot.
        return sorted(tags, key=lambda one: not room.is_clear((one["x"], one["y"]), self._in_tiles(tag_size(one))))

    def _placed_tags(self, tags: Sequence[Spec], room: _FreeRoom) -> tuple[list[Spec], Spec]:
        """The tags in free spots, and a trace of lines from those that had to move far."""
        placed_tags, pointers = [], []
        for one in tags:
            wanted = one["x"], one["y"]
            centre = next((centre for centre in map(position, TILES) if math.dist(centre, wanted) <= _ON_TILE), None)
            within = None if centre is None else (centre, _ON_TILE)
            spot = room.take(wanted, self._in_tiles(tag_size(one)), _TAG_DETOUR, within)
            placed_tags.append(one | {"x": round(spot[0], 4), "y": round(spot[1], 4)})
            if centre is not None and math.dist(spot, centre) > _ON_TILE:
                pointers.append((spot, centre))
            elif centre is None and math.dist(spot, wanted) > _LONGEST_PLAIN_MOVE:
                pointers.append((spot, wanted))
        return placed_tags, lines(pointers, INK, width=1)

    def _free_room(self, discs: Sequence[Spec]) -> _FreeRoom:
        solid = [trace for trace in (*discs, *self.pieces) if not _is_line(trace)]
        trails = filter(_is_line, self.pieces)
        taken = [box for trace in solid for box in _solid_boxes(trace, self.scale)]
        crossed = [box for trace in (*self.paths, *trails) for box in _line_boxes(trace, self.scale)]
        return _FreeRoom(taken, crossed)

    def roads(self, sides: Iterable[str], colour: str) -> Spec:
        """A trace of roads, for the caller to add to `pieces`."""
        return shapes(map(_road_outline, sides), colour, INK, width=1)

    def buildings(self, settlements: Iterable[str], cities: Iterable[str], colour: str) -> Spec:
        """A trace of buildings, for the caller to add to `pieces`."""
        outlines = style.placed("settle", map(position, settlements), _BUILDING_SIZE)
        outlines += style.placed("city", map(position, cities), _BUILDING_SIZE)
        return shapes(outlines, colour, INK, width=1.2)

    def add_racer(self, racer: Racer) -> None:
        """One player's pieces, in red unless the racer comes from a game, and the opponents' in grey."""
        self.own_fill = style.COLOURS[racer.colour or "red"].fill
        self.pieces += [
            self.roads((place for place in racer.taken if place in SIDES), _OTHERS),
            self.buildings((place for place in racer.taken if place in CORNERS), (), _OTHERS),
            self.roads(racer.roads, self.own_fill),
            self.buildings(racer.settlements, racer.cities, self.own_fill),
        ]

    def add_finish(self, tiles: Sequence[str]) -> None:
        """A flag on each of these tiles."""
        flags = style.placed("flag", (beside(tile, *_FLAG_OFFSET) for tile in tiles), _FLAG_SIZE)
        self.pieces.append(shapes(flags, INK, INK, width=1))

    def add_arrows(self, legs: Iterable[tuple[Point, Point]], colour: str, share: float = 0.5) -> None:
        """An arrowhead on each leg, at `share` of the way from its start to its end."""
        heads = [style.placed("arrow", [between(*leg, share)], _ARROW_SIZE, heading(*leg))[0] for leg in legs]
        self.paths.append(shapes(heads, colour, PAPER, width=1))

    def spec(self, title: str = "") -> Spec:
        """The finished figure."""
        discs = self._discs()
        room = self._free_room(discs)
        # Names go first, since a tag that has to leave its tile can point back to it.
        names = [] if self.names is None else [self._tile_names(room)]
        tags, pointers = self._placed_tags([*self._site_names(room), *self.tags], room)
        above_paths = [pointers, *discs, self._pips(), self._resource_names(room), *names]
        return self.framed(self._ground() + self.paths + above_paths + self.pieces, title, annotations=tags)

    def framed(self, traces: list[Spec], title: str = "", wider: float = 0, **layout: Any) -> Spec:
        """Any traces in this map's frame, with `wider` tiles of extra room on the right."""
        size = (2 * HALF_WIDTH + wider) * self.scale, 2 * _HALF_HEIGHT * self.scale
        ranges = (-HALF_WIDTH, HALF_WIDTH + wider), (-_HALF_HEIGHT, _HALF_HEIGHT)
        return drawing(traces, title, *ranges, size, yaxis={"scaleanchor": "x"}, **layout)


def scale_for(names: bool | str) -> float:
    """A scale that is large enough for these names: those of corners and sides need more room."""
    return SCALE * _ZOOM_FOR_SITE_NAMES if _read_names(names) in _NAMED_SITES else SCALE
