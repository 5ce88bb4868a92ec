"""Every price and payout."""

from collections.abc import Collection, Iterable
from itertools import product
from typing import NamedTuple

from catan_lab.board.board import Board
from catan_lab.errors import ReadError, RuleError
from catan_lab.island.dice import WAYS
from catan_lab.island.places import CORNERS_OF, HARBOUR_SIDE, SIDE_BETWEEN, SIDES_OF, TILES_AT, clockwise, read_tile
from catan_lab.island.resources import GENERIC, RESOURCES, Cards, Counts, fold
from catan_lab.rules.options import Rules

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
TOLLS_PER_LAP = 9
# Every set of resources that could run short, and have to be traded for.
SHORTAGES = tuple(product((False, True), repeat=len(RESOURCES)))
_PIERS = {sea: CORNERS_OF[side] for sea, side in HARBOUR_SIDE.items()}


class Step(NamedTuple):
    """The price of driving onto one tile."""

    resource: str | None  # None for the desert
    cards: int
    road: str | None  # the road that halves it
    chance: float  # that one try succeeds; below 1 only out of the desert


class Toll(NamedTuple):
    """The price of sailing past one harbour."""

    harbour: str
    resource: str | None  # None where any one resource will do
    cards: int
    to: str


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


def step(board: Board, rules: Rules, roads: Collection[str], here: str, there: str) -> Step:
    """R4 to R6: the price of driving from `here` to the land tile beside it."""
    if there == board.desert:
        return Step(None, 0, None, 1.0)
    chip = board.chips[there]
    chance = sum(WAYS[total] for total in WAYS if escapes(total, chip)) / 36 if here == board.desert else 1.0
    for side in halving_sides(rules, here, there):
        if side in roads:
            return Step(board.resources[there], (chip + 1) // 2, side, chance)
    return Step(board.resources[there], chip, None, chance)


def halving_sides(rules: Rules, here: str, there: str) -> tuple[str, ...]:
    """R5: where a road would halve a step."""
    return SIDES_OF[there] if rules.discount == "touching" else (SIDE_BETWEEN[here, there],)


def escapes(total: int, chip: int) -> bool:
    """R6: whether a roll gets a car out of the desert."""
    return total <= chip


def escape_chance(chance: float, rules: Rules) -> float:
    """R6: the chance of getting out within one turn's tries."""
    return 1 - (1 - chance) ** rules.desert_tries


def toll(board: Board, rules: Rules, here: str) -> Toll:
    """G4: the price of sailing on from an open-sea tile."""
    harbour = clockwise(here, 1)
    kind = board.harbours[harbour]
    special, generic = rules.tolls
    resource, cards = (None, generic) if kind == GENERIC else (kind, special)
    return Toll(harbour, resource, cards, clockwise(here, 2))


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


def read_buoy(board: Board, name: object) -> str:
    """G1: a ship starts on the open sea."""
    tile = read_tile(name)
    if tile not in board.buoys:
        what = "a harbour" if tile in board.harbours else "land"
        raise RuleError(f"{tile} is {what}, and a ship starts on the open sea (G1): use {', '.join(board.buoys)}")
    return tile
