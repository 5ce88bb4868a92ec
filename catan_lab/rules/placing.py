"""Where a piece may be placed (rules B2, B7)."""

from collections.abc import Collection
from typing import NamedTuple

from catan_lab.island.places import CORNERS, CORNERS_OF, NEXT_CORNERS, SIDES_AT
from catan_lab.rules.supply import PIECES, PLURAL

_WITHIN_ONE_SIDE = {corner: (corner, *NEXT_CORNERS[corner]) for corner in CORNERS}


class Pieces(NamedTuple):
    """One player's pieces, and the sides and corners that opponents hold."""

    roads: Collection[str]
    settlements: Collection[str]
    cities: Collection[str]
    taken: Collection[str]

    def built_on(self, corner: str) -> bool:
        """Whether anybody has a building on this corner."""
        return corner in self.settlements or corner in self.cities or corner in self.taken

    def left(self, piece: str) -> int:
        """How many of this piece are not yet on the board."""
        if piece == "road":
            return PIECES[piece] - len(self.roads)
        if piece == "settle":
            return PIECES[piece] - len(self.settlements)
        return PIECES[piece] - len(self.cities)

    def reaches(self, corner: str) -> bool:
        """Whether a new road may start from this corner."""
        if corner in self.settlements or corner in self.cities:
            return True
        return corner not in self.taken and any(side in self.roads for side in SIDES_AT[corner])

    def crowding(self, corner: str) -> str | None:
        """The building that keeps a settlement off this corner, if there is one."""
        _, settlements, cities, taken = self
        for near in _WITHIN_ONE_SIDE[corner]:
            if near in taken or near in settlements or near in cities:
                return near
        return None

    def obstacle(self, piece: str, place: str, opening: bool = False) -> str | None:
        """Why this piece cannot be built here; None if it can. In the opening, a settlement needs no road."""
        if not self.left(piece):
            return f"all {PIECES[piece]} {PLURAL[piece]} are on the board (rule B2)"
        if piece == "city":
            return (
                None
                if place in self.settlements
                else f"a city replaces one's own settlement; {place} has none (rule B7)"
            )
        if piece == "settle":
            if near := self.crowding(place):
                return too_close(place, near)
            joined = opening or any(side in self.roads for side in SIDES_AT[place])
            return None if joined else f"none of one's own roads leads to {place} (rule B7)"
        if place in self.roads or place in self.taken:
            return f"{place} already has a road (rule B7)"
        if not any(map(self.reaches, CORNERS_OF[place])):
            return f"{place} joins none of one's own buildings, nor an own road at a corner free of opponents (rule B7)"
        return None

    def ends(self) -> dict[str, None]:
        """The corners that one's own pieces touch, as the keys of a dict, which keeps their order."""
        road_ends = [corner for side in self.roads for corner in CORNERS_OF[side]]
        return dict.fromkeys((*road_ends, *self.settlements, *self.cities))

    def sites(self, piece: str, opening: bool = False) -> list[str]:
        """Every place with no obstacle to this piece."""
        if not self.left(piece):
            return []
        if piece == "city":
            return list(self.settlements)
        if piece == "settle":
            corners = CORNERS if opening else self.ends()
            return [corner for corner in corners if not self.crowding(corner)]
        sides = {side: None for corner in self.ends() if corner not in self.taken for side in SIDES_AT[corner]}
        return [side for side in sides if side not in self.roads and side not in self.taken]


def too_close(corner: str, near: str) -> str:
    """Why the building on `near` keeps a settlement off `corner`."""
    if corner == near:
        return f"{corner} already has a building (rule B7)"
    return f"{corner} is next to the building on {near}; the distance rule leaves a free corner between them (rule B7)"
