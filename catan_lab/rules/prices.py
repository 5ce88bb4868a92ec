"""The base game's prices and payouts. A race's own prices are in its folder under races/."""

from collections.abc import Collection, Iterable

from catan_lab.board.board import Board
from catan_lab.errors import ReadError
from catan_lab.island.places import CORNERS_OF, HARBOUR_SIDE, TILES_AT
from catan_lab.island.resources import GENERIC, RESOURCES, Cards, Counts, fold

COSTS = {  # B7, by move
    "road": Cards(wood=1, brick=1),
    "settle": Cards(wood=1, brick=1, wool=1, grain=1),
    "city": Cards(grain=2, ore=3),
    "buy": Cards(wool=1, grain=1, ore=1),
}
_PURCHASES = {  # each thing's names, and the move that buys it
    "road": "road",
    "settlement": "settle",
    "settle": "settle",
    "city": "city",
    "development card": "buy",
    "dev card": "buy",
    "buy": "buy",
}
YIELD = {"settle": 1, "city": 2}  # B4
BANK_RATE, GENERIC_RATE, SPECIAL_RATE = 4, 3, 2  # B6
_PIERS = {sea: CORNERS_OF[side] for sea, side in HARBOUR_SIDE.items()}


def production(board: Board, settlements: Iterable[str], cities: Iterable[str]) -> dict[int, Counts]:
    """B4: the cards that each total pays."""
    paid: dict[int, list[int]] = {}
    for piece, corners in (("settle", settlements), ("city", cities)):
        for tile in (tile for corner in corners for tile in TILES_AT[corner] if tile in board.chips):
            cards = paid.setdefault(board.chips[tile], [0] * len(RESOURCES))
            cards[RESOURCES.index(board.resources[tile])] += YIELD[piece]
    return {total: tuple(paid[total]) for total in sorted(paid)}


def discards(cards: int, hand_limit: int) -> int:
    """B5: how many of `cards` a 7 takes."""
    return cards // 2 if cards > hand_limit else 0


def legal_rates(board: Board, buildings: Collection[str]) -> list[tuple[int, ...]]:
    """B6: for each resource, the rates at which it can go to the bank, best first."""
    served = (sea for at in buildings for sea in TILES_AT[at] if sea in board.harbours and at in _PIERS[sea])
    ports = {board.harbours[sea] for sea in served}
    usual = (GENERIC_RATE, BANK_RATE) if GENERIC in ports else (BANK_RATE,)
    return [(SPECIAL_RATE, *usual) if resource in ports else usual for resource in RESOURCES]


def read_cost(cards: object) -> Cards:
    """Some cards, or the price of one thing to buy, such as "city" or "a dev card"."""
    if not isinstance(cards, str):
        return Cards.read("the cards to afford", cards)
    thing = " ".join(fold(cards).split()).removeprefix("a ")
    if thing in _PURCHASES:
        return COSTS[_PURCHASES[thing]]
    try:
        return Cards.parse(cards)
    except ReadError as error:
        raise ReadError(f"{error}; or name one thing to buy: road, settlement, city or development card") from None
