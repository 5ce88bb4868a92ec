"""The board: what each tile yields, its chip, and the harbours."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from numbers import Real
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from catan_lab import _files
from catan_lab._checks import as_builtin, check_bool, check_choice, check_int, prefix_errors
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board import places, random_boards
from catan_lab.board import text as board_text
from catan_lab.board.places import CORNERS_OF, LAND, TILES
from catan_lab.board.random_boards import BOXED_HARBOURS, BOXED_TILES, Layout, Tile
from catan_lab.board.resources import CHIPS, DESERT, GENERIC, WORDS, fold_text
from catan_lab.errors import ReadError, RuleError, quote, suggest

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure


Value = TypeVar("Value")

_EXAMPLES = {"chips": '{"B2": 8}', "resources": '{"B2": "ore"}', "harbours": '{"S1": "ore"}'}


_BEGINNERS = """
ore 10, wool 2, wood 9
grain 12, brick 6, wool 4, brick 10
grain 9, wood 11, desert, wood 3, ore 8
wood 8, ore 3, grain 4, wool 5
brick 5, grain 6, wool 11
harbours: 3:1, grain, ore, 3:1, wool, 3:1, 3:1, brick, wood
"""


@dataclass(frozen=True, init=False, repr=False)
class Board(ShowsPicture):
    """The island: each tile's resource and chip, and the harbours.

    Do not call `Board(...)` itself. Get a board in one of these ways:

    - `Board.beginners()` is the fixed board for a first game.
    - `Board.random(seed)` shuffles one, and `Board.random(seed, balanced=True)` an even one.
    - `Board.parse(text)` reads one that you type, and `Board.load(path)` reads it from a file.
    - `board.replace(chips=..., resources=..., harbours=...)` gives a changed copy of another.

    A board never changes. Two with the same layout are equal, `str(board)` gives its text, and as a cell's last line
    it shows its map. The land tiles are A1 to E3, in five rows from north to south. The sea tiles are S1 to S18,
    clockwise from the north-west.

    Attributes
    ----------
    resources : mapping of str to str
        Each land tile's resource, or "desert".
    chips : mapping of str to int
        The number on each land tile but the desert.
    harbours : mapping of str to str
        The nine harbours by sea tile: "3:1", or the resource of a 2:1 harbour.
    desert : str
        The desert's tile.
    buoys : tuple of str
        The nine open-sea tiles, where a ship can start.

    Examples
    --------
    >>> import catan_lab as cl
    >>> board = cl.Board.beginners()
    >>> board.resources["B2"], board.chips["B2"], board.harbours["S3"], board.desert
    ('brick', 6, 'grain', 'C3')
    >>> cl.Board.parse(str(board)) == board
    True
    """

    resources: Mapping[str, str] = field(compare=False)
    chips: Mapping[str, int] = field(compare=False)
    harbours: Mapping[str, str] = field(compare=False)
    desert: str = field(compare=False)
    buoys: tuple[str, ...] = field(compare=False)
    _text: str  # it says all the rest, so boards are compared by this alone

    def __init__(self, *layout: Any, **unknown: Any) -> None:
        # Only the kit itself calls Board(tiles, harbours), with the parts of a `Layout`.
        if unknown or not _is_layout(layout):
            raise ReadError(
                "cl.Board(...) does not make a board: use cl.Board.beginners(), cl.Board.random(seed), "
                "cl.Board.parse(text) or cl.Board.load(path)"
            )
        tiles, harbours = layout
        vars(self).update(  # a frozen dataclass refuses plain assignment
            resources=MappingProxyType({tile: tiles[tile][0] for tile in LAND}),
            chips=MappingProxyType({tile: chip for tile in LAND if (chip := tiles[tile][1])}),
            harbours=MappingProxyType(dict(harbours)),
            desert=next(tile for tile in LAND if tiles[tile][0] == DESERT),
            buoys=tuple(sea for sea in places.SEA if sea not in harbours),
            _text=board_text.write(tiles, harbours),
        )

    @classmethod
    def beginners(cls) -> Board:
        """The fixed board for a first game.

        Examples
        --------
        >>> print(cl.Board.beginners())
        ore 10, wool 2, wood 9
        grain 12, brick 6, wool 4, brick 10
        grain 9, wood 11, desert, wood 3, ore 8
        wood 8, ore 3, grain 4, wool 5
        brick 5, grain 6, wool 11
        harbours: 3:1, grain, ore, 3:1, wool, 3:1, 3:1, brick, wood
        """
        return cls.parse(_BEGINNERS)

    @classmethod
    def random(cls, seed: int | None = None, *, chips: str = "spiral", balanced: bool = False) -> Board:
        """A shuffled island, from the tiles, chips and harbours in the box.

        Parameters
        ----------
        seed : int, optional
            0 or more. The same seed gives the same board, on every Python. Without one, each call gives a new board.
        chips : {"spiral", "shuffled"}, default "spiral"
            "spiral" lays the chips in their boxed order, anticlockwise and inwards from a corner of the island.
            "shuffled" lays them at random, with no 6 or 8 beside another.
        balanced : bool, default False
            True gives a board where all of these hold:

            - No two tiles that touch have the same number.
            - No 6 or 8 touches another 6 or 8.
            - No three tiles of one resource are joined, in a line or in a cluster. Two may touch.
            - Wood, wool and grain have 12 to 14 pips each, on their four tiles. Brick and ore have 9 to 11 each, on
              their three. A chip's pips are the ways, out of 36, to roll its number.

            `chips` still says how the chips are laid, and the criteria hold either way. The desert may lie anywhere,
            and the harbours are shuffled as usual. It takes a few milliseconds. A seed's balanced board is not a
            repair of its plain one, but another board.

        Examples
        --------
        >>> cl.Board.random(7) == cl.Board.random(7)
        True
        >>> len(cl.Board.random(7, chips="shuffled").chips)
        18

        The pips of ore on a balanced board:

        >>> board = cl.Board.random(7, balanced=True)
        >>> ore_chips = [chip for tile, chip in board.chips.items() if board.resources[tile] == "ore"]
        >>> 9 <= sum(6 - abs(chip - 7) for chip in ore_chips) <= 11
        True
        """
        if seed is not None:
            seed = check_int("seed", seed, 0)
        chip_order = check_choice("chips", chips, random_boards.CHIP_ORDERS)
        if check_bool("balanced", balanced):
            return cls(*random_boards.balanced_layout(Random(seed), chip_order))
        return cls(*random_boards.random_layout(Random(seed), chip_order))

    @classmethod
    def parse(cls, text: str, *, custom: bool = False) -> Board:
        """Read a board as people type it. `str(board)` gives such a text back.

        Parameters
        ----------
        text : str
            Five rows of tiles from north to south, then the harbours clockwise from S1. Any letter case, most
            separators, and other words such as "sheep" are read: see "Board text" in docs/formats.md.
        custom : bool, default False
            A mix of tiles, chips or harbours that is not the boxed one is most often a slip, and is refused. True
            admits it, as long as it has one desert, nine harbours and no 7.

        Raises
        ------
        ReadError
            If the text is not a board. One error lists every fault, by row and tile.
        LimitError
            If the text has over 100,000 characters.

        Examples
        --------
        >>> board = cl.Board.parse('''
        ...     10 stone, 2 sheep, 9 lumber
        ...     wheat 12, clay 6, sheep 4, clay 10
        ...     grain 9, wood 11, desert, wood 3, ore 8
        ...     wood 8, ore 3, grain 4, wool 5
        ...     brick 5, grain 6, wool 11
        ...     ports: ?, grain, ore, ?, wool, ?, ?, brick, wood
        ... ''')
        >>> board == cl.Board.beginners()
        True
        >>> cl.Board.parse(str(board).replace("wool 2", "ore 8"), custom=True).chips["A2"]
        8
        """
        if not isinstance(text, str):
            raise ReadError(f"a board text must be a string, not {quote(text)}; for a file, use Board.load")
        return cls(*board_text.read(text, check_bool("custom", custom)))

    @classmethod
    def load(cls, path: _files.FilePath, *, custom: bool = False) -> Board:
        """Read a board from a UTF-8 file, such as a spreadsheet's "CSV UTF-8", as `Board.parse` reads it from a text.

        `custom=True` admits a mix of tiles, chips or harbours that is not the boxed one.
        """
        return cls.parse(_files.read_text(path, board_text.MAX_CHARACTERS), custom=custom)

    def replace(
        self,
        *,
        chips: Mapping[str, int | str | None] | None = None,
        resources: Mapping[str, str] | None = None,
        harbours: Mapping[str, str] | None = None,
    ) -> Board:
        """A copy with some tiles changed, to ask "what if the board differed?".

        Each argument is a dict by tile of just the changes. Tiles and words are read as in a board text, so
        {"b2": "Sheep"} will do. The result need not be the boxed mix. Games and studies save and load it like any
        other board, but `Board.parse` and `Board.load` then need `custom=True` to read its text.

        Parameters
        ----------
        chips : dict of str to int, optional
            New numbers for land tiles, from 2 to 12 without 7, such as {"B2": 8}.
        resources : dict of str to str, optional
            New resources for land tiles, such as {"B2": "ore"}. A tile keeps its chip. To move the desert, set
            another tile to "desert": the two change places, so the old desert gets that tile's resource and chip,
            unless you give it others.
        harbours : dict of str to str, optional
            New kinds for the sea tiles that have a harbour: "3:1", or the resource of a 2:1 harbour, such as
            {"S1": "ore"}. The harbours stay on their tiles.

        Raises
        ------
        ReadError
            If a tile, a chip, a resource or a harbour cannot be understood.
        RuleError
            If a change does not suit its tile, such as a chip on the desert or a harbour on open sea, or if the
            board would not have exactly one desert.

        Examples
        --------
        >>> changed = board.replace(chips={"B2": 8}, harbours={"S1": "2:1 sheep"})
        >>> changed.chips["B2"], changed.harbours["S1"], board.chips["B2"]
        (8, 'wool', 6)

        The desert changes places with the ore 10 on A1:

        >>> moved = board.replace(resources={"A1": "desert"})
        >>> moved.desert, moved.resources["C3"], moved.chips["C3"]
        ('A1', 'ore', 10)
        """
        return Board(*_changed_layout(_layout_of(self), chips, resources, harbours))

    def tile_graph(self) -> nx.Graph[str]:
        """The 37 tiles of land and sea, joined where they touch.

        Returns
        -------
        networkx.Graph
            Each node has `pos`, its (x, y) on the map, and whichever of `resource`, `chip` and `harbour` it has.

        Examples
        --------
        >>> tiles = board.tile_graph()
        >>> sorted(tiles["C3"])
        ['B2', 'B3', 'C2', 'C4', 'D2', 'D3']
        >>> tiles.nodes["C5"]
        {'pos': (2.0, 0.0), 'resource': 'ore', 'chip': 8}
        """
        graph = _graph_of(TILES)
        graph.add_edges_from((tile, other) for tile in TILES for other in places.NEIGHBOURS[tile])
        for attribute, values in (("resource", self.resources), ("chip", self.chips), ("harbour", self.harbours)):
            graph.add_nodes_from((tile, {attribute: value}) for tile, value in values.items())
        return graph

    def corner_graph(self) -> nx.Graph[str]:
        """The 54 corners, where buildings stand, joined by the sides between them.

        Returns
        -------
        networkx.Graph
            Each node has `pos`, its (x, y) on the map, and `harbour` if one serves it. Each edge has its `side`.

        Examples
        --------
        >>> corners = board.corner_graph()
        >>> corners.edges["A1-A2-B2", "A2-B2-B3"]
        {'side': 'A2-B2'}
        >>> corners.nodes["A2-A3-S3"]["harbour"]
        'grain'
        """
        graph = _graph_of(places.CORNERS)
        for side in places.SIDES:
            one_end, other_end = CORNERS_OF[side]
            graph.add_edge(one_end, other_end, side=side)
        for sea, kind in self.harbours.items():
            graph.add_nodes_from(CORNERS_OF[places.HARBOUR_SIDE[sea]], harbour=kind)
        return graph

    def side_graph(self) -> nx.Graph[str]:
        """The 72 sides, where roads lie, joined where one road could run on into another.

        Returns
        -------
        networkx.Graph
            Each node has `pos`, its (x, y) on the map. Each edge has the `corner` where the two sides meet.

        Examples
        --------
        >>> board.side_graph().edges["A1-A2", "A2-B2"]
        {'corner': 'A1-A2-B2'}
        """
        graph = _graph_of(places.SIDES)
        for corner, sides in places.SIDES_AT.items():
            for side, other in permutations(sides, 2):
                if side < other:
                    graph.add_edge(side, other, corner=corner)
        return graph

    def plot(self, *, names: bool | str = False) -> Figure:
        """Draw the map, as a plotly figure.

        `names=True` or "tiles" writes each tile's name on it. "corners" and "sides" add the names of those places too,
        on a larger map.
        """
        return figure(self._picture(names))

    def _picture(self, names: bool | str = True) -> Spec:
        from catan_lab.plotting import island

        return island.Map(self, names, island.scale_for(names)).spec()

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Board\n{self._text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, _layout_of(self)


def mix_faults(board: Board) -> list[str]:
    """How a board's mix of tiles, chips or harbours differs from the boxed one."""
    return board_text.mix_faults(*_layout_of(board))


def is_custom(board: Board) -> bool:
    return bool(mix_faults(board))


def with_harbours_turned(board: Board) -> Board:
    """The board with its harbours on the other set of sea tiles."""
    tiles, harbours = _layout_of(board)
    step = 1 if "S1" in harbours else -1
    return Board(tiles, {places.clockwise(sea, step): kind for sea, kind in harbours.items()})


def _layout_of(board: Board) -> Layout:
    return {tile: (board.resources[tile], board.chips.get(tile)) for tile in LAND}, dict(board.harbours)


def _is_layout(parts: tuple[Any, ...]) -> bool:
    """Whether these arguments have the shape of a `Layout`, which a user's guess would not."""
    if len(parts) != 2 or not all(isinstance(part, Mapping) for part in parts):
        return False
    tiles, harbours = parts
    return bool(harbours) and all(isinstance(tiles.get(tile), tuple) for tile in LAND)


def _graph_of(nodes: tuple[str, ...]) -> nx.Graph[str]:
    """These places with their positions, and no edges yet."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from((node, {"pos": places.position(node)}) for node in nodes)
    return graph


def _changed_layout(layout: Layout, chips: object, resources: object, harbours: object) -> Layout:
    """A layout with a user's changes, each a dict by tile or None."""
    old_tiles, old_harbours = layout
    new_chips = _read_changes("chips", chips, _read_chip)
    new_resources = _read_changes("resources", resources, _read_resource)
    new_harbours = _read_changes("harbours", harbours, _read_harbour)
    for tile in new_harbours:
        if tile not in old_harbours:
            raise RuleError(f"{tile} has no harbour to change; name one of {', '.join(old_harbours)}")

    tiles = _with_desert_moved(old_tiles, new_resources)
    for name, (old_resource, old_chip) in tiles.items():
        tiles[name] = (new_resources.get(name, old_resource), new_chips.get(name, old_chip))
        _check_chip(name, tiles[name])
    return tiles, old_harbours | new_harbours


def _read_changes(argument: str, changes: object, read_value: Callable[[str, object], Value]) -> dict[str, Value]:
    """One argument's changes, under the kit's own names for tiles and values."""
    if changes is None:
        return {}
    changes = as_builtin(changes)
    if not isinstance(changes, Mapping):
        raise ReadError(f"{argument} must be a dict by tile, such as {_EXAMPLES[argument]}, not {quote(changes)}")
    values = {}
    for typed_tile, typed_value in changes.items():
        with prefix_errors(f"in {argument}, "):
            tile = places.read_tile(typed_tile)
        if tile in values:
            raise ReadError(f"{argument} names {tile} twice; keep one")
        values[tile] = read_value(tile, typed_value)
        if argument != "harbours" and tile not in LAND:
            raise RuleError(f"{tile} is sea, and only land has {argument}; name a tile from A1 to E3, or use harbours=")
    return values


def _read_chip(tile: str, typed: object) -> int | None:
    """A chip from a number or its text. None, 0 and 7 mean no chip, as beside the desert in a board text."""
    if typed is None:
        return None
    for number in (*CHIPS, *map(int, board_text.DESERT_NUMBERS)):
        as_text = isinstance(typed, str) and fold_text(typed).strip() == str(number)
        as_number = isinstance(typed, Real) and not isinstance(typed, bool) and typed == number
        if as_text or as_number:
            return number if number in CHIPS else None
    raise ReadError(f"{tile}: there is no chip {quote(typed)}; use a number from 2 to 12, other than 7")


def _read_resource(tile: str, typed: object) -> str:
    resource = WORDS.get(fold_text(typed).strip()) if isinstance(typed, str) else None
    if resource is None or resource not in BOXED_TILES:
        hint = suggest(typed, BOXED_TILES)
        raise ReadError(f"{tile}: {quote(typed)} is not a resource{hint}; use {', '.join(BOXED_TILES)}")
    return resource


def _read_harbour(tile: str, typed: object) -> str:
    """A harbour from its name, with or without its rate: "ore", "2:1 ore", "3:1" or "any 3:1"."""
    tokens = board_text.tokens_in(typed) if isinstance(typed, str) else []
    kinds = {board_text.harbour_kind(token) for token in tokens if token != "2:1"}
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind is None or (kind == GENERIC and "2:1" in tokens):
        hint = suggest(typed, BOXED_HARBOURS)
        raise ReadError(f'{tile}: {quote(typed)} is not a harbour{hint}; use "3:1", or the resource of a 2:1 harbour')
    return kind


def _with_desert_moved(tiles: Mapping[str, Tile], new_resources: Mapping[str, str]) -> dict[str, Tile]:
    """A copy of the tiles, where the desert has changed places with the tile that is to become the desert."""
    old_desert = next(name for name, (resource, _) in tiles.items() if resource == DESERT)
    new_deserts = [name for name, resource in new_resources.items() if resource == DESERT]
    if len(new_deserts) > 1:
        raise RuleError(f"{' and '.join(new_deserts)} would be deserts, but a board has exactly one; keep one of them")
    if not new_deserts and old_desert in new_resources:
        raise RuleError(
            f'{old_desert} is the desert, and a board has exactly one; set another tile to "desert" in resources too'
        )
    moved = dict(tiles)
    if new_deserts:
        (new_desert,) = new_deserts
        moved[old_desert], moved[new_desert] = tiles[new_desert], tiles[old_desert]
    return moved


def _check_chip(name: str, tile: Tile) -> None:
    resource, chip = tile
    if resource == DESERT and chip is not None:
        raise RuleError(
            f'{name} would be the desert, which has no chip; leave it out of chips, or set another tile to "desert" '
            "in resources"
        )
    if resource != DESERT and chip is None:
        raise RuleError(
            f'{name} yields {resource}, so it needs a chip from 2 to 12, other than 7; or set it to "desert" in '
            "resources"
        )
