"""The map as a small SVG widget, on which places take clicks."""

from collections.abc import Mapping
from typing import NamedTuple

import anywidget
import traitlets

from catan_lab._files import asset
from catan_lab.board.places import CORNERS, SIDES, TILES, position
from catan_lab.plotting import svg
from catan_lab.plotting.island import Map
from catan_lab.widgets.parts.hearing import KeepsHearing, script

SCALE = 70  # pixels from one tile's centre to the next, before the map is fitted to its room
_KIND_OF_PLACE = dict.fromkeys(TILES, "tile") | dict.fromkeys(SIDES, "side") | dict.fromkeys(CORNERS, "corner")


class Target(NamedTuple):
    """A place that a click does something on. It is lit, and in reach of the keyboard."""

    label: str
    fill: str = ""  # in place of the usual light


Targets = Mapping[str, Target | None]  # a place with None takes a click too, so that the lab can say why not


class ClickableMap(KeepsHearing, anywidget.AnyWidget):
    """It sends the name of each place that is clicked as a message."""

    _esm = script("clickable_map.js")
    _css = asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets.parts", "clickable_map.css")
    _picture = traitlets.Unicode().tag(sync=True)
    _places = traitlets.Any().tag(sync=True)  # each place's kind and centre, in the picture's pixels
    _targets = traitlets.Any().tag(sync=True)
    _island: Map | None = None

    def _draw(self, island: Map, targets: Targets) -> None:
        for trace in island.paths + island.pieces:
            trace["showlegend"] = False
        with self.hold_sync():
            # Placing the labels takes most of a click's time, and most clicks leave the map as it is.
            if self._island is None or vars(island) != vars(self._island):
                self._draw_island(island)
            self._targets = {place: target and target._asdict() for place, target in targets.items()}

    def _draw_island(self, island: Map) -> None:
        self._island = island
        spec = island.spec()
        spec["layout"] |= {"paper_bgcolor": "none", "plot_bgcolor": "none"}  # so it lies on the theme's own paper
        self._picture = svg.render(spec)
        centres = svg.pixels_of(map(position, _KIND_OF_PLACE), spec["layout"])
        kinds = zip(_KIND_OF_PLACE.items(), centres, strict=True)
        self._places = {place: [kind, *centre] for (place, kind), centre in kinds}


class LabMap(ClickableMap):
    """The map of one of the lab's views."""

    def show(self, island: Map, targets: Targets) -> None:
        self._draw(island, targets)
