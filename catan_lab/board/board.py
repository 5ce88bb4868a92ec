"""The board: what each tile yields, its chip, and the harbours."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab import files
from catan_lab.board import text
from catan_lab.checks import check_bool, check_choice, check_int
from catan_lab.display import ShowsPicture
from catan_lab.errors import ReadError, quote
from catan_lab.island import places
from catan_lab.island.places import CORNERS, CORNERS_OF, HARBOUR_SIDE, LAND, NEIGHBOURS, SEA, SIDES, SIDES_AT, TILES
from catan_lab.island.resources import DESERT

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

BEGINNERS = """
ore 10, wool 2, wood 9
grain 12, brick 6, wool 4, brick 10
grain 9, wood 11, desert, wood 3, ore 8
wood 8, ore 3, grain 4, wool 5
brick 5, grain 6, wool 11
harbours: 3:1, grain, ore, 3:1, wool, 3:1, 3:1, brick, wood
"""


class Board(ShowsPicture):
    """An island that never changes. Make one with `beginners`, `random`, `parse` or `load`."""

    def __init__(self, _tiles: Mapping[str, text.Tile], _harbours: Mapping[str, str]) -> None:
        self._text = text.write(_tiles, _harbours)
        self._resources = MappingProxyType({tile: _tiles[tile][0] for tile in LAND})
        self._chips = MappingProxyType({tile: chip for tile in LAND if (chip := _tiles[tile][1])})
        self._harbours = MappingProxyType(dict(_harbours))
        self._desert = next(tile for tile in LAND if tile not in self._chips)

    @classmethod
    def beginners(cls) -> Board:
        """The fixed board for a first game."""
        return cls.parse(BEGINNERS)

    @classmethod
    def random(cls, seed: int | None = None, *, chips: str = "spiral") -> Board:
        """A shuffled island (B1), with the chips in a "spiral" or "shuffled" with no 6 or 8 beside another."""
        lay = {"spiral": _spiral_chips, "shuffled": _shuffled_chips}
        rng = random.Random(None if seed is None else check_int("seed", seed, 0))
        kinds = dict(zip(LAND, rng.sample(list(text.BOXED_TILES.elements()), len(LAND)), strict=True))
        harbours = dict(zip(SEA[::2], rng.sample(list(text.BOXED_HARBOURS.elements()), 9), strict=True))
        laid = lay[check_choice("chips", chips, lay)]([tile for tile in LAND if kinds[tile] != DESERT], rng)
        return cls({tile: (kinds[tile], laid.get(tile)) for tile in LAND}, harbours)

    @classmethod
    def parse(cls, text: str, *, custom: bool = False) -> Board:
        """Read a board text. `custom=True` admits a mix of tiles, chips or harbours that is not the boxed one."""
        return cls(*_read(text, custom))

    @classmethod
    def load(cls, path: files.FilePath, *, custom: bool = False) -> Board:
        """Read a board text from a UTF-8 file."""
        return cls.parse(files.read_text(path, text.MAX_CHARACTERS), custom=custom)

    @property
    def resources(self) -> Mapping[str, str]:
        """Each land tile's resource, or "desert"."""
        return self._resources

    @property
    def chips(self) -> Mapping[str, int]:
        """The number on each land tile but the desert."""
        return self._chips

    @property
    def harbours(self) -> Mapping[str, str]:
        """The nine harbours by sea tile: "3:1", or the resource of a 2:1 harbour."""
        return self._harbours

    @property
    def desert(self) -> str:
        """The desert's tile."""
        return self._desert

    @property
    def buoys(self) -> tuple[str, ...]:
        """The nine open-sea tiles, where a ship can start."""
        return tuple(sea for sea in SEA if sea not in self._harbours)

    def tile_graph(self) -> nx.Graph[str]:
        """The 37 tiles, joined where they touch. Nodes have `pos`, and `resource`, `chip` or `harbour`."""
        graph = _graph(TILES, [(a, b, {}) for a in TILES for b in NEIGHBOURS[a]])
        for key, values in (("resource", self.resources), ("chip", self.chips), ("harbour", self.harbours)):
            graph.add_nodes_from((tile, {key: value}) for tile, value in values.items())
        return graph

    def corner_graph(self) -> nx.Graph[str]:
        """The 54 corners, joined by sides. Nodes have `pos` and perhaps `harbour`; edges have `side`."""
        graph = _graph(CORNERS, [(*CORNERS_OF[side], {"side": side}) for side in SIDES])
        for sea, kind in self.harbours.items():
            graph.add_nodes_from(CORNERS_OF[HARBOUR_SIDE[sea]], harbour=kind)
        return graph

    def side_graph(self) -> nx.Graph[str]:
        """The 72 sides, joined where a road could run on. Nodes have `pos`; edges have `corner`."""
        joints = [(a, b, {"corner": at}) for at, sides in SIDES_AT.items() for a in sides for b in sides if a < b]
        return _graph(SIDES, joints)

    def plot(self, *, names: bool | str = False) -> Figure:
        """The map. `names` is True or "tiles" for tile names, or "corners" or "sides"."""
        from catan_lab.figures import island, spec

        return spec.figure(island.board_map(self, names))

    def _repr_svg_(self) -> str:
        from catan_lab.figures import island, svg

        return svg.render(island.board_map(self, names=True))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Board\n{self._text}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[Any, ...]:
        tiles = {tile: (kind, self._chips.get(tile)) for tile, kind in self._resources.items()}
        return Board, (tiles, dict(self._harbours))


def _read(typed: object, custom: bool) -> tuple[dict[str, text.Tile], dict[str, str]]:
    if not isinstance(typed, str):
        raise ReadError(f"a board text must be a string, not {quote(typed)}; for a file, use Board.load")
    return text.read(typed, check_bool("custom", custom))


def _graph(nodes: tuple[str, ...], edges: list[Any]) -> nx.Graph[str]:
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from((node, {"pos": places.position(node)}) for node in nodes)
    graph.add_edges_from(edges)
    return graph


def _spiral_chips(tiles: list[str], rng: random.Random) -> dict[str, int]:
    corner = 60 * rng.randrange(6)

    def inwards(tile: str) -> tuple[int, int]:
        x, y = places.position(tile)
        return -round(math.hypot(x, y)), (round(math.degrees(math.atan2(y, x))) - corner) % 360

    return dict(zip(sorted(tiles, key=inwards), text.BOXED_CHIPS, strict=True))


def _shuffled_chips(tiles: list[str], rng: random.Random) -> dict[str, int]:
    while True:
        chips = dict(zip(tiles, rng.sample(text.BOXED_CHIPS, len(tiles)), strict=True))
        red = {tile for tile, chip in chips.items() if chip in (6, 8)}
        if all(red.isdisjoint(NEIGHBOURS[tile]) for tile in red):
            return chips
