"""One player's side of the table."""

from collections.abc import Mapping
from typing import NamedTuple

from catan_lab.engine.moves import Move
from catan_lab.island.resources import RESOURCES, Cards, cards_in
from catan_lab.rules.placing import Pieces
from catan_lab.rules.prices import BANK_RATE
from catan_lab.rules.supply import DECK

# Cards in (the first two) and out. "traded" is what trades cost beyond what they brought.
LEDGER = ("earned", "gained", "spent", "traded", "discarded", "stolen")

Pile = dict[str, int]


class PlayerState:
    """The engine's own, changing record."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.hand: Pile = dict.fromkeys(RESOURCES, 0)
        self.stash: Pile = dict.fromkeys(RESOURCES, 0)
        self.cards: Pile = dict.fromkeys(DECK, 0)
        self.knights = 0
        self.roads: dict[str, None] = {}  # dicts, since a set's order changes with the hash seed
        self.settlements: dict[str, None] = {}
        self.cities: dict[str, None] = {}
        self.taken: set[str] = set()
        self.pieces = Pieces(self.roads, self.settlements, self.cities, self.taken)
        self.tiles: dict[str, None] = {}  # the land around its buildings
        self.rates = [(resource, BANK_RATE) for resource in RESOURCES]  # every legal one
        self.just_roll, self.just_end = (Move(name, "roll"),), (Move(name, "end"),)
        self.longest = 0
        self.turns = 0
        self.path: list[tuple[int, str]] = []  # the car's or ship's tiles, each with the own turn of arriving
        self.at: str | None = None
        self.start: str | None = None
        self.tolls = 0
        self.finished = False
        self.ledger = dict.fromkeys(LEDGER, 0)
        self.builds = dict.fromkeys(("road", "settle", "city", "buy"), 0)  # after the opening

    def go(self, tile: str) -> None:
        self.start, self.at = self.start or tile, tile
        self.path.append((self.turns, tile))


class Player(NamedTuple):
    """A player at one moment. Seen from another seat, `hand`, `stash` and `cards` are None."""

    name: str
    hand: Cards | None
    stash: Cards | None
    cards: tuple[str, ...] | None  # development cards not yet played
    hand_size: int
    stash_size: int
    knights: int
    points: int  # from another seat, without point cards
    roads: tuple[str, ...]
    settlements: tuple[str, ...]
    cities: tuple[str, ...]
    start: str | None
    at: str | None
    tolls: int
    finished: bool


def seen(player: PlayerState, points: int, openly: bool) -> Player:
    return Player(
        player.name,
        cards_in(player.hand) if openly else None,
        cards_in(player.stash) if openly else None,
        spread(player.cards) if openly else None,
        sum(player.hand.values()),
        sum(player.stash.values()),
        player.knights,
        points if openly or not points else points - player.cards["point"],
        tuple(player.roads),
        tuple(player.settlements),
        tuple(player.cities),
        player.start,
        player.at,
        player.tolls,
        player.finished,
    )


def spread(pile: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(card for card, count in pile.items() for _ in range(count))


def holds(pile: Pile, cards: Cards) -> bool:
    for resource, count in cards.items():  # noqa: SIM110 - the engine's hottest loop
        if pile[resource] < count:
            return False
    return True


def pass_cards(cards: Mapping[str, int], source: Pile, target: Pile) -> int:
    for resource, count in cards.items():
        source[resource] -= count
        target[resource] += count
    return sum(cards.values())
