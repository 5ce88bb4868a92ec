"""One player's side of the table."""

import copy
from collections.abc import Mapping
from typing import NamedTuple, Self

from catan_lab.board.building import BANK_RATE, DECK, Pieces
from catan_lab.board.resources import RESOURCES, Cards, cards_in
from catan_lab.engine.moves import Move

# Cards in (the first two) and out. "traded" is what trades cost beyond what they brought.
LEDGER = ("earned", "gained", "spent", "traded", "discarded", "stolen")

Pile = dict[str, int]


def copy_containers(shallow_copy: object) -> None:
    """Give an object its own copy of each dict, list and set among its attributes."""
    attributes = vars(shallow_copy)
    for name, value in attributes.items():
        if isinstance(value, dict | list | set):
            attributes[name] = value.copy()


class PlayerState:
    """The engine's own, changing record of a player. Users get a `Player` instead."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.hand: Pile = dict.fromkeys(RESOURCES, 0)
        self.stash: Pile = dict.fromkeys(RESOURCES, 0)
        self.cards: Pile = dict.fromkeys(DECK, 0)  # development cards not yet played
        self.knights = 0  # played
        self.roads: dict[str, None] = {}  # dicts, since a set's order changes with the hash seed
        self.settlements: dict[str, None] = {}
        self.cities: dict[str, None] = {}
        self.taken: set[str] = set()  # the opponents' corners and sides
        self.pieces = Pieces(self.roads, self.settlements, self.cities, self.taken)
        self.tiles: dict[str, None] = {}  # the land around its buildings
        self.rates = [(resource, BANK_RATE) for resource in RESOURCES]  # every legal rate with the bank
        self.just_roll = (Move(name, "roll"),)  # the legal moves of these two kinds, made once for speed
        self.just_end = (Move(name, "end"),)
        self.longest = 0  # the roads in its longest trail
        self.turns = 0  # own turns begun
        self.path: list[tuple[int, str]] = []  # the car's or ship's tiles, each with the own turn of arriving
        self.at: str | None = None
        self.start: str | None = None
        self.tolls = 0
        self.finished = False
        self.ledger = dict.fromkeys(LEDGER, 0)
        self.builds = dict.fromkeys(("road", "settle", "city", "buy"), 0)  # after the opening

    def copy(self) -> Self:
        """A separate record. It is many times quicker than a deep copy, since no container here holds another."""
        twin = copy.copy(self)
        copy_containers(twin)
        twin.pieces = Pieces(twin.roads, twin.settlements, twin.cities, twin.taken)
        return twin

    def go(self, tile: str) -> None:
        """Put the car or ship on a tile. The first such tile is its start."""
        if self.start is None:
            self.start = tile
        self.at = tile
        self.path.append((self.turns, tile))


class Player(NamedTuple):
    """A player's cards, pieces and points at one moment, from `game.player(name)` or a bot's `view.player(name)`.

    A bot sees no opponent's cards: their `hand`, `stash` and `cards` are None.

    Attributes
    ----------
    name : str
        The player's name.
    hand, stash : Cards or None
        The resource cards in the hand, and those put aside for driving in the Rally.
    cards : tuple of str or None
        The development cards not yet played.
    hand_size, stash_size : int
        How many cards those two piles have, which everyone can see.
    knights : int
        The knights played.
    points : int
        Victory points; always 0 in the Regatta. A bot does not see those of an opponent's point cards.
    roads, settlements, cities : tuple of str
        Where the pieces are.
    start, at : str or None
        The tile where the car or ship started, and where it is now. None while there is none on the board.
    tolls : int
        The tolls paid in the Regatta.
    finished : bool
        Whether the car or ship has finished.

    Examples
    --------
    >>> import catan_lab as cl
    >>> position = {"players": {"red": {"cities": ["A1-A2-B2"], "hand": "2 ore"}}}
    >>> red = cl.Game("base", position=position).player("red")
    >>> red.points, red.hand_size, red.cities
    (2, 2, ('A1-A2-B2',))
    """

    name: str
    hand: Cards | None
    stash: Cards | None
    cards: tuple[str, ...] | None
    hand_size: int
    stash_size: int
    knights: int
    points: int
    roads: tuple[str, ...]
    settlements: tuple[str, ...]
    cities: tuple[str, ...]
    start: str | None
    at: str | None
    tolls: int
    finished: bool


def player_record(player: PlayerState, points: int, openly: bool) -> Player:
    """The player as they see themselves if `openly`, and otherwise as an opponent does."""
    if points and not openly:
        points -= player.cards["point"]
    return Player(
        player.name,
        cards_in(player.hand) if openly else None,
        cards_in(player.stash) if openly else None,
        spread(player.cards) if openly else None,
        sum(player.hand.values()),
        sum(player.stash.values()),
        player.knights,
        points,
        tuple(player.roads),
        tuple(player.settlements),
        tuple(player.cities),
        player.start,
        player.at,
        player.tolls,
        player.finished,
    )


def spread(pile: Mapping[str, int]) -> tuple[str, ...]:
    """A pile card by card: {"knight": 2} gives ("knight", "knight")."""
    if not any(pile.values()):
        return ()  # the usual case, and a bot asks at every move
    return tuple(card for card, count in pile.items() for _ in range(count))


def holds(pile: Pile, cards: Cards) -> bool:
    for resource, count in cards.items():  # noqa: SIM110 - the engine's hottest loop
        if pile[resource] < count:
            return False
    return True


def pass_cards(cards: Mapping[str, int], source: Pile, target: Pile) -> int:
    """Move cards from one pile to another, unchecked, and give their number."""
    for resource, count in cards.items():
        source[resource] -= count
        target[resource] += count
    return sum(cards.values())


def steal(thief: PlayerState, victim: PlayerState, pile: Pile, cards: Mapping[str, int]) -> None:
    """Move cards from one of the victim's piles to the thief's hand, and enter that in both ledgers."""
    count = pass_cards(cards, pile, thief.hand)
    thief.ledger["gained"] += count
    victim.ledger["stolen"] += count
