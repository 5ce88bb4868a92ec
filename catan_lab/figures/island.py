"""The island and the pieces on it."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol

from catan_lab.checks import check_choice
from catan_lab.figures.icons import circle, placed
from catan_lab.figures.style import FAINT, INK, PAPER, Point, Spec, dots, lines, shapes, sheet, tag, words
from catan_lab.island.dice import WAYS
from catan_lab.island.places import CORNERS, CORNERS_OF, HARBOUR_SIDE, LAND, SEA, SIDES, TILES, position
from catan_lab.island.resources import DESERT, GENERIC

SCALE = 88  # pixels from one tile's centre to the next
HALF_WIDTH, HALF_HEIGHT = 3.55, 3.22
OWN, OTHERS = "#d7263d", "#9aa0a8"

# Each tile, and the icon on it.
COLOURS = {
    "wood": ("#8fbf8a", "#24552b"),
    "brick": ("#e5a584", "#8f3414"),
    "wool": ("#d3e8a8", "#ffffff"),
    "grain": ("#f5dc7f", "#8d6508"),
    "ore": ("#b9bfcc", "#474e5e"),
    DESERT: ("#efe4c8", "#bb9d5c"),
}
_SEA, _SEA_INK, _PIER, _HOT = "#cfe4f2", "#3d6a8a", "#8a6f4d", "#b3121f"


class BoardData(Protocol):
    """What a map needs to know of a board."""

    @property
    def resources(self) -> Mapping[str, str]: ...
    @property
    def chips(self) -> Mapping[str, int]: ...
    @property
    def harbours(self) -> Mapping[str, str]: ...


class PieceData(Protocol):
    """One player's pieces, and the places that opponents hold."""

    @property
    def roads(self) -> Collection[str]: ...
    @property
    def settlements(self) -> Collection[str]: ...
    @property
    def cities(self) -> Collection[str]: ...
    @property
    def taken(self) -> Collection[str]: ...


def beside(place: str, right: float, up: float) -> Point:
    x, y = position(place)
    return x + right, y + up


def between(first: Point, second: Point, share: float) -> Point:
    return first[0] + share * (second[0] - first[0]), first[1] + share * (second[1] - first[1])


def lane(tile: str, seat_index: int, radius: float) -> Point:
    """Where one seat's piece stands on a tile, clear of the others and of the chip."""
    angle = math.pi * (0.75 - 0.5 * seat_index)
    return beside(tile, radius * math.cos(angle), radius * math.sin(angle))


def hexagon(tile: str) -> list[Point]:
    return circle(position(tile), 1 / math.sqrt(3), 6, math.pi / 6)


class Map:
    """A map under way. `ground` is drawn first, then `paths`, the chips, `pieces` and `tags`."""

    def __init__(self, board: BoardData, names: bool | str = True, scale: float = SCALE) -> None:
        self.board, self.scale = board, scale
        shown = "tiles" if names is True else names
        self.names = "" if shown is False else check_choice("names", shown, ("tiles", "corners", "sides"))
        self.paths: list[Spec] = []
        self.pieces: list[Spec] = []
        self.tags: list[Spec] = []
        self.labels = {  # what each harbour says
            sea: GENERIC if kind == GENERIC else f"2:1<br>{kind}" for sea, kind in board.harbours.items()
        }
        self.tagged: set[str] = set()  # tiles where a tag takes the place of the resource's name
        self.built: set[str] = set()

    def px(self, size: float) -> float:
        """A size in pixels at the usual scale, at this map's."""
        return round(size * self.scale / SCALE, 1)

    def ground(self) -> list[Spec]:
        traces = [shapes(map(hexagon, SEA), _SEA, PAPER, 1.5)]
        for kind, (fill, ink) in COLOURS.items():
            tiles = [tile for tile in LAND if self.board.resources[tile] == kind]
            icons = placed(kind, (beside(tile, 0, 0.36) for tile in tiles), 0.12)
            edge = FAINT if kind == "wool" else ink
            traces += [shapes(map(hexagon, tiles), fill, PAPER, 2), shapes(icons, ink, edge, 0.7)]
        piers = [(position(sea), position(at)) for sea in self.labels for at in CORNERS_OF[HARBOUR_SIDE[sea]]]
        return [*traces, lines(piers, _PIER, self.px(3))]

    def chips(self) -> list[Spec]:
        board, px = self.board, self.px
        chips, harbours = board.chips, list(map(position, self.labels))
        inks = [_HOT if chip in (6, 8) else INK for chip in chips.values()]
        pips = [
            (beside(tile, 0.052 * (pip - (WAYS[chip] - 1) / 2), -0.1), ink)
            for (tile, chip), ink in zip(chips.items(), inks, strict=True)
            for pip in range(WAYS[chip])
        ]
        hover = [f"{tile}: {board.resources[tile]} {chip}, {WAYS[chip]} in 36 rolls" for tile, chip in chips.items()]
        untagged = [tile for tile in LAND if tile not in self.tagged]
        traces = [
            dots(harbours, px(44), PAPER, _PIER, 1.5),
            words(harbours, self.labels.values(), px(12)),
            dots(list(map(position, chips)), px(36), "#fffdf6", FAINT, hovertext=hover),
            words([beside(tile, 0, 0.035) for tile in chips], (f"<b>{n}</b>" for n in chips.values()), px(16), inks),
            dots([at for at, _ in pips], px(3.4), [ink for _, ink in pips], INK, 0),
            words([beside(tile, 0, -0.31) for tile in untagged], map(board.resources.__getitem__, untagged), px(12)),
        ]
        if self.names:
            points = [beside(tile, -0.35, 0) if tile in LAND else self._outwards(tile) for tile in TILES]
            traces.append(words(points, TILES, px(11), [INK if tile in LAND else _SEA_INK for tile in TILES]))
        return traces

    @staticmethod
    def _outwards(sea: str) -> Point:
        return beside(sea, 0, 0.37 if position(sea)[1] >= 0 else -0.37)

    def roads(self, sides: Iterable[str], colour: str) -> Spec:
        planks = []
        for side in sides:
            (ax, ay), (bx, by) = ends = list(map(position, CORNERS_OF[side]))
            across = 0.075 * (ay - by), 0.075 * (bx - ax)
            corners = [
                (between(ends[0], ends[1], share), out) for share, out in ((0.1, 1), (0.9, 1), (0.9, -1), (0.1, -1))
            ]
            planks.append([(x + out * across[0], y + out * across[1]) for (x, y), out in corners])
        return shapes(planks, colour, INK, 1)

    def buildings(self, settlements: Iterable[str], cities: Iterable[str], colour: str) -> Spec:
        houses = placed("settle", map(position, settlements), 0.125) + placed("city", map(position, cities), 0.125)
        return shapes(houses, colour, INK, 1.2)

    def add_racer(self, racer: PieceData) -> None:
        self.built = {*racer.taken, *racer.roads, *racer.settlements, *racer.cities}
        self.pieces += [
            self.roads((place for place in racer.taken if place in SIDES), OTHERS),
            self.buildings((place for place in racer.taken if place in CORNERS), (), OTHERS),
            self.roads(racer.roads, OWN),
            self.buildings(racer.settlements, racer.cities, OWN),
        ]

    def add_finish(self, tiles: Sequence[str]) -> None:
        self.pieces.append(shapes(placed("flag", (beside(tile, 0.36, 0.02) for tile in tiles), 0.13), INK, INK, 1))

    def add_arrows(self, legs: Iterable[tuple[Point, Point]], colour: str, share: float = 0.5) -> None:
        heads = [
            outline
            for a, b in legs
            for outline in placed("arrow", [between(a, b, share)], 0.11, math.atan2(b[1] - a[1], b[0] - a[0]))
        ]
        self.paths.append(shapes(heads, colour, PAPER, 1))

    def spec(self, title: str = "") -> Spec:
        sites = {"corners": CORNERS, "sides": SIDES}.get(self.names, ())
        tags = [tag(beside(at, 0, -0.19 * (at in self.built)), at, self.px(8), edge=PAPER) for at in sites]
        return self.sheet(self.ground() + self.paths + self.chips() + self.pieces, title, annotations=tags + self.tags)

    def sheet(self, traces: list[Spec], title: str = "", wider: float = 0, **layout: Any) -> Spec:
        bare = {"visible": False, "fixedrange": True}
        return sheet(
            traces,
            title,
            ((2 * HALF_WIDTH + wider) * self.scale, 2 * HALF_HEIGHT * self.scale),
            (4, 4, 4, 4),
            xaxis=bare | {"range": [-HALF_WIDTH, HALF_WIDTH + wider]},
            yaxis=bare | {"range": [-HALF_HEIGHT, HALF_HEIGHT], "scaleanchor": "x"},
            **layout,
        )


def board_map(board: BoardData, names: bool | str, racer: PieceData | None = None) -> Spec:
    """A board, and perhaps a racer's pieces. The names of corners and sides need a larger map."""
    island = Map(board, names, SCALE * 1.3 if str(names) in ("corners", "sides") else SCALE)
    if racer is not None:
        island.add_racer(racer)
    return island.spec()
