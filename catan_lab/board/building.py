"""What pieces cost, where they may stand and what they earn (rules B2 to B7)."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from catan_lab.board.board import Board
from catan_lab.board.places import CORNERS, CORNERS_OF, HARBOUR_SIDE, NEXT_CORNERS, SIDES_AT, TILES_AT
from catan_lab.board.resources import GENERIC, RESOURCES, Cards, Counts, fold_text
from catan_lab.errors import ReadError

# B2: what is in the box
BANK = 19  # cards of each resource
ALL_RESOURCE_CARDS = BANK * len(RESOURCES)
PIECES = {"road": 15, "settle": 5, "city": 4}  # per player, by the move that places one
DECK = {"knight": 14, "point": 5, "roads": 2, "plenty": 2, "monopoly": 2}  # the development cards
NOUN = {"road": "road", "settle": "settlement", "city": "city"}
PLURAL = {"road": "roads", "settle": "settlements", "city": "cities"}
PIECE_NAMED = {word: piece for piece, noun in NOUN.items() for word in (piece, noun)}  # as users type it
FEWEST_PLAYERS = 3
MOST_PLAYERS = 4


COSTS = {  # B7, by move
    "road": Cards(wood=1, brick=1),
    "settle": Cards(wood=1, brick=1, wool=1, grain=1),
    "city": Cards(grain=2, ore=3),
    "buy": Cards(wool=1, grain=1, ore=1),
}
_PURCHASES = PIECE_NAMED | dict.fromkeys(("development card", "dev card", "buy"), "buy")
YIELD = {"settle": 1, "city": 2}  # B4: cards from each tile that pays
# B6: how many like cards buy one other card
BANK_RATE = 4
GENERIC_RATE = 3  # at a 3:1 harbour
SPECIAL_RATE = 2  # at that resource's own harbour

_SERVED_CORNERS = {sea: CORNERS_OF[side] for sea, side in HARBOUR_SIDE.items()}  # by a harbour on each sea tile

_WITHIN_ONE_SIDE = {corner: (corner, *NEXT_CORNERS[corner]) for corner in CORNERS}


def production(board: Board, settlements: Iterable[str], cities: Iterable[str]) -> dict[int, Counts]:
    """B4: the cards that each total of the dice pays. Totals that pay nothing are left out."""
    chips = board.chips
    paid: dict[int, list[int]] = {}
    for piece, corners in (("settle", settlements), ("city", cities)):
        for corner in corners:
            for tile in TILES_AT[corner]:
                if tile in chips:
                    cards = paid.setdefault(chips[tile], [0] * len(RESOURCES))
                    cards[RESOURCES.index(board.resources[tile])] += YIELD[piece]
    return {total: tuple(paid[total]) for total in sorted(paid)}


def discards(cards: int, hand_limit: int) -> int:
    """B5: how many of `cards` a 7 takes."""
    return cards // 2 if cards > hand_limit else 0


def legal_rates(board: Board, buildings: Collection[str]) -> list[tuple[int, ...]]:
    """B6: for each resource, the rates at which it can go to the bank, best first."""
    own_harbours = {
        board.harbours[tile]
        for corner in buildings
        for tile in TILES_AT[corner]
        if tile in board.harbours and corner in _SERVED_CORNERS[tile]
    }
    usual = (GENERIC_RATE, BANK_RATE) if GENERIC in own_harbours else (BANK_RATE,)
    return [(SPECIAL_RATE, *usual) if resource in own_harbours else usual for resource in RESOURCES]


def read_cost(cards: object) -> Cards:
    """Some cards, or the price of one thing to buy, such as "city" or "a dev card"."""
    if not isinstance(cards, str):
        return Cards.read("the cards to afford", cards)
    thing = " ".join(fold_text(cards).split()).removeprefix("a ")
    if thing in _PURCHASES:
        return COSTS[_PURCHASES[thing]]
    try:
        return Cards.parse(cards)
    except ReadError as error:
        raise ReadError(f"{error}; or name one thing to buy: road, settlement, city or development card") from None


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
            is_own = place in self.settlements
            return None if is_own else f"a city replaces one's own settlement; {place} has none (rule B7)"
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
