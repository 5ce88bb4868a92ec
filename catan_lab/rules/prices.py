"""The base game's prices and payouts. The races' prices are in rally_graph.py and regatta_graph.py."""

from collections.abc import Collection, Iterable

from catan_lab.board.board import Board
from catan_lab.errors import ReadError
from catan_lab.island.places import CORNERS_OF, HARBOUR_SIDE, TILES_AT
from catan_lab.island.resources import GENERIC, RESOURCES, Cards, Counts, fold_text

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
YIELD = {"settle": 1, "city": 2}  # B4: cards from each tile that pays
# B6: how many like cards buy one other card
BANK_RATE = 4
GENERIC_RATE = 3  # at a 3:1 harbour
SPECIAL_RATE = 2  # at that resource's own harbour

_SERVED_CORNERS = {sea: CORNERS_OF[side] for sea, side in HARBOUR_SIDE.items()}  # by a harbour on each sea tile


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
