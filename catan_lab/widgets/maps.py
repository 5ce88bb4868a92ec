"""The map as a small SVG widget on which places take clicks, and as an input for explorers of one's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import anywidget
import ipywidgets
import traitlets

from catan_lab._checks import as_list, check_choice, not_none
from catan_lab._files import asset
from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, SIDES, TILES, position, read_corner, read_side, read_tile
from catan_lab.board.racer import Racer
from catan_lab.errors import ReadError, quote
from catan_lab.game.game import Game
from catan_lab.plotting import games, svg
from catan_lab.plotting.island import Map
from catan_lab.plotting.maps import racer_and_edits
from catan_lab.plotting.style import Spec
from catan_lab.widgets.surface import KeepsHearing, LeavesPicture, script

SCALE = 70  # pixels from one tile's centre to the next, before the map is fitted to its room
_SMALLEST_FONT = 10.5  # pixels; a narrow window shrinks the map further
UNLIT = "transparent"  # the fill of a target that should not hide what lies under it
_KIND_OF_PLACE = dict.fromkeys(TILES, "tile") | dict.fromkeys(SIDES, "side") | dict.fromkeys(CORNERS, "corner")
_KINDS: dict[str, tuple[Sequence[str], Callable[[object, Board], str]]] = {
    "tiles": (TILES, lambda name, _board: read_tile(name)),
    "sides": (SIDES, read_side),
    "corners": (CORNERS, read_corner),
}


class Target(NamedTuple):
    """A place that a click does something on. It is lit, and in reach of the keyboard."""

    label: str
    fill: str = ""  # in place of the usual light


Targets = Mapping[str, Target | None]  # a place with None takes a click too, so that the lab can say why not


def _enlarge(fonts: Iterable[Spec]) -> None:
    for font in fonts:
        font["size"] = max(font["size"], _SMALLEST_FONT)


class ClickableMap(KeepsHearing, anywidget.AnyWidget):
    """It sends the name of each place that is clicked as a message."""

    _esm = script("clickable_map.js")
    _css = asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets", "clickable_map.css")
    _picture = traitlets.Unicode().tag(sync=True)
    _places = traitlets.Any().tag(sync=True)  # each place's kind and centre, in the picture's pixels
    _targets = traitlets.Any().tag(sync=True)
    _island: Map | None = None

    def _draw(self, island: Map, targets: Targets) -> None:
        for trace in island.paths + island.pieces:
            trace["showlegend"] = False
        _enlarge(tag["font"] for tag in island.tags)
        with self.hold_sync():
            # Placing the labels takes most of a click's time, and most clicks leave the map as it is.
            if self._island is None or vars(island) != vars(self._island):
                self._draw_island(island)
            self._targets = {place: target and target._asdict() for place, target in targets.items()}

    def _draw_island(self, island: Map) -> None:
        self._island = island
        spec = island.spec()
        _enlarge(trace["textfont"] for trace in spec["data"] if "textfont" in trace)
        spec["layout"] |= {"paper_bgcolor": "none", "plot_bgcolor": "none"}  # so it lies on the theme's own paper
        self._picture = svg.render(spec)
        centres = svg.pixels_of(map(position, _KIND_OF_PLACE), spec["layout"])
        kinds = zip(_KIND_OF_PLACE.items(), centres, strict=True)
        self._places = {place: [kind, *centre] for (place, kind), centre in kinds}


class LabMap(ClickableMap):
    """The map of one of the lab's views. `show` is kept from the picker, whose methods users see."""

    def show(self, island: Map, targets: Targets) -> None:
        self._draw(island, targets)


def racer_map(racer: Racer) -> Map:
    """The racer's pieces, and how the races differ from the usual ones."""
    return racer_and_edits(racer, True, SCALE)


def game_map(game: Game) -> Map:
    """All that lies openly on the board."""
    island = games.island_of(game, SCALE)
    island.pieces += games.pieces(island, game.record.table)
    return island


class MapPicker(LeavesPicture, ClickableMap, ipywidgets.ValueWidget):  # type: ignore[misc]
    """A map on which places are picked, from `map_picker`.

    Attributes
    ----------
    value : tuple of str
        The places picked, in the order of the clicks. Set it to a list of places, or to one place, to pick by code.

    Examples
    --------
    >>> import catan_lab as cl
    >>> picker = cl.map_picker(cl.Board.beginners(), "sides")
    >>> picker.value = "b2-a2"
    >>> picker.value
    ('A2-B2',)
    """

    _noun = "map"
    value = traitlets.Any(()).tag(sync=True, to_json=lambda places, _: list(places))
    description = traitlets.Unicode()  # `interact` gives each of its widgets one

    def __init__(self, island: Map, kind: str) -> None:
        self._kind, self._board = kind, island.board
        super().__init__()
        self._draw(island, {place: Target(place) for place in _KINDS[kind][0]})

    @traitlets.validate("value")
    def _read_places(self, proposal: Any) -> tuple[str, ...]:
        _, read = _KINDS[self._kind]
        given = () if proposal["value"] is None else as_list("value", proposal["value"])
        return tuple(dict.fromkeys(read(place, self._board) for place in given))

    def _still(self) -> str:
        return svg.render(not_none(self._island).spec())

    def __repr__(self) -> str:
        return f"<Map picker of {self._kind}: {' '.join(self.value) or 'none picked'}>"


def map_picker(subject: Board | Racer | Game, kind: str = "tiles") -> MapPicker:
    """Pick places by clicking on the map, for an explorer of your own.

    A click picks a place, and another drops it; Tab and Enter work too. The picker is one of ipywidgets' value widgets,
    so it works with `observe` and `interact`, and in any box. It needs a running kernel.

    Parameters
    ----------
    subject : Board, Racer or Game
        What the map shows.
    kind : {"tiles", "sides", "corners"}, default "tiles"
        Which places can be picked.

    Returns
    -------
    MapPicker
        The widget. Its `value` is a tuple of the places picked, in the order of the clicks.

    Raises
    ------
    ReadError
        If `subject` has no map, or there is no such kind.

    Examples
    --------
    >>> import catan_lab as cl
    >>> board = cl.Board.beginners()
    >>> picker = cl.map_picker(board, "corners")
    >>> picker.observe(lambda change: print(cl.Racer(board, settlements=change["new"]).production), "value")
    >>> picker.value = ["A1-A2-B2"]  # as a click there does
    {2: {'wool': 1}, 6: {'brick': 1}, 10: {'ore': 1}}
    """
    kind = check_choice("kind", kind, _KINDS)
    if isinstance(subject, Game):
        return MapPicker(game_map(subject), kind)
    if isinstance(subject, Board | Racer):
        return MapPicker(racer_map(subject if isinstance(subject, Racer) else Racer(subject)), kind)
    raise ReadError(f"the map picker shows a board, a racer or a game, not {quote(subject)}")
