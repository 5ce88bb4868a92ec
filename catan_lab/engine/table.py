"""All that lies on the table, and whose move it is."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from catan_lab.board.board import Board
from catan_lab.board.building import BANK, BANK_RATE, DECK, YIELD, Pieces, discards, legal_rates
from catan_lab.board.places import CORNERS_OF, LAND, SIDES_AT, TILES_AT, WAYS_FROM
from catan_lab.board.resources import RESOURCES, UNKNOWN, WAYS, Cards, cards_in
from catan_lab.board.rules import Rules
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError

# Cards in (the first two) and out. "traded" is what trades cost beyond what they brought.
LEDGER = ("earned", "gained", "spent", "traded", "discarded", "stolen")
_AWARD_POINTS = 2  # B9
MINIMUM = {"longest_road": 5, "largest_army": 3}  # the roads or the knights that an award takes

Pile = dict[str, int]


def _copy_containers(shallow_copy: object) -> None:
    """Give an object its own copy of each dict, list and set among its attributes."""
    attributes = vars(shallow_copy)
    for name, value in attributes.items():
        if isinstance(value, dict | list | set):
            attributes[name] = value.copy()


class PlayerState:
    """The engine's own, changing record of a player. Users get a `Player` instead.

    A pile has the cards that are known. Any others are only counted, and `game/unknown.py` keeps those counts.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.hand: Pile = dict.fromkeys(RESOURCES, 0)
        self.stash: Pile = dict.fromkeys(RESOURCES, 0)
        self.cards: Pile = dict.fromkeys(DECK, 0)  # development cards not yet played
        self.unknown_hand = self.unknown_stash = self.unknown_cards = 0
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
        _copy_containers(twin)
        twin.pieces = Pieces(twin.roads, twin.settlements, twin.cities, twin.taken)
        return twin

    @property
    def hand_size(self) -> int:
        return sum(self.hand.values()) + self.unknown_hand

    @property
    def stash_size(self) -> int:
        return sum(self.stash.values()) + self.unknown_stash

    @property
    def card_count(self) -> int:
        return sum(self.cards.values()) + self.unknown_cards

    @property
    def has_unknown_cards(self) -> bool:
        return bool(self.unknown_hand or self.unknown_stash or self.unknown_cards)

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
        shown_cards(player.hand, player.unknown_hand) if openly else None,
        shown_cards(player.stash, player.unknown_stash) if openly else None,
        spread(player.cards) + (UNKNOWN,) * player.unknown_cards if openly else None,
        player.hand_size,
        player.stash_size,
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


def shown_cards(pile: Pile, unknown: int) -> Cards:
    return cards_in(pile).with_unknown(unknown) if unknown else cards_in(pile)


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
    """Move the known ones of some cards from one pile to another, unchecked, and give the number of all."""
    for resource, count in cards.items():
        if resource != UNKNOWN:
            source[resource] -= count
            target[resource] += count
    return sum(cards.values())


def steal(thief: PlayerState, victim: PlayerState, pile: Pile, cards: Mapping[str, int]) -> None:
    """Move cards from one of the victim's piles to the thief's hand, and enter that in both ledgers."""
    count = pass_cards(cards, pile, thief.hand)
    thief.ledger["gained"] += count
    victim.ledger["stolen"] += count


def trail_through(player: PlayerState, road: str) -> int:
    """The longest trail that has this road in it: the roads that can be walked in one go, each of them once."""
    unused = set(player.roads) - {road}
    blocked = player.taken

    def walk(corner: str, other_end: str | None) -> int:
        # Wherever one end stops, the other may grow over the roads that are left.
        best = walk(other_end, None) if other_end else 0
        if corner not in blocked:
            for side, there in WAYS_FROM[corner]:
                if side in unused:
                    unused.remove(side)
                    best = max(best, 1 + walk(there, other_end))
                    unused.add(side)
        return best

    return 1 + walk(*CORNERS_OF[road])


def longest_trail(player: PlayerState) -> int:
    return max((trail_through(player, road) for road in player.roads), default=0)


def leaders(award: str, players: list[PlayerState]) -> list[PlayerState]:
    """The players with the best score for an award, if that score is enough for it."""
    scores = {player: player.longest if award == "longest_road" else player.knights for player in players}
    best = max(MINIMUM[award], *scores.values())
    return [player for player in players if scores[player] == best]


def payouts(claims: Mapping[str, int], in_bank: int) -> Mapping[str, int]:
    """B4: a bank that is short of a resource pays a single claimant what it has, and several of them nothing."""
    if sum(claims.values()) <= in_bank:
        return claims
    return dict.fromkeys(claims, in_bank if len(claims) == 1 else 0)


Claim = tuple[str, PlayerState, str]  # to one card when a number is rolled: the tile, the player and the resource


class Table:
    """The state of a game, and the bookkeeping that its moves share. `BaseGame` adds the moves."""

    usual_points: int | None = 10  # B10; None where points decide nothing

    def __init__(
        self, variant: str, board: Board, rules: Rules, names: Sequence[str], refusals: Mapping[str, str]
    ) -> None:
        self.variant = variant
        self.board = board
        self.rules = rules
        self.refusals = refusals  # why each kind of move that this variant lacks is not allowed
        self.players = [PlayerState(name) for name in names]
        self.named = {player.name: player for player in self.players}
        self.goal: int | None = None  # the points that win
        if self.usual_points is not None:
            self.goal = self.usual_points if rules.points is None else rules.points
        self.bank: Pile = dict.fromkeys(RESOURCES, BANK)
        self.unknown_bank = 0
        self.deck: Pile = dict(DECK)  # with any cards that players hold unknown
        self.robber = board.desert
        self.awards: dict[str, PlayerState | None] = dict.fromkeys(MINIMUM)
        self.claims: dict[int, list[Claim]] = {total: [] for total in WAYS}
        self.sites: dict[tuple[PlayerState, str], list[str]] = {}  # where pieces fit, until the next is placed
        self.draws = Counter[str]()  # how many outcomes each stream of chance has given

        self.due: list[tuple[PlayerState, str]] = self.opening()  # moves that must come before any other
        self.turn = 0  # of all players, from 1; 0 in the opening
        self.active = self.players[0]  # whose turn it is
        self.roll: int | None = None
        self.rolled = False  # can be true with no `roll`, in a game that starts from a position
        self.unpaid: dict[tuple[str, str], int] = {}  # what a short bank owed at the last roll, by player and resource
        self.last_spent = Cards()
        self.card_played = False  # this turn
        self.bought: list[str] = []  # the development cards of this turn
        self.tries = 0  # this turn, at a step that takes a roll
        self.winner: PlayerState | None = None
        self.won_by: str | None = None
        self.over = False

    def copy(self) -> Self:
        """A separate table in the same state, without a replay of the moves."""
        table = copy.copy(self)
        _copy_containers(table)
        twin = {player: player.copy() for player in self.players}
        table.players = list(twin.values())
        table.named = {player.name: player for player in table.players}
        table.active = twin[self.active]
        table.winner = twin[self.winner] if self.winner else None
        table.awards = {award: twin[holder] if holder else None for award, holder in self.awards.items()}
        table.due = [(twin[player], kind) for player, kind in self.due]
        table.claims = {
            total: [(tile, twin[player], resource) for tile, player, resource in claims]
            for total, claims in self.claims.items()
        }
        table.sites = {}
        return table

    def opening(self) -> list[tuple[PlayerState, str]]:
        """The moves that are due before the first turn (rule B3)."""
        return [(player, piece) for player in self.players + self.players[::-1] for piece in ("settle", "road")]

    @property
    def mover(self) -> PlayerState:
        """Who moves next, which after a 7 need not be the player whose turn it is."""
        return self.due[0][0] if self.due else self.active

    @property
    def deals_start(self) -> bool:
        """Whether the next move is a start that chance decides."""
        return self.rules.random_starts and bool(self.due) and self.due[0][1] == "start"

    @property
    def deck_size(self) -> int:
        return sum(self.deck.values()) - sum(player.unknown_cards for player in self.players)

    def points(self, player: PlayerState) -> int:
        """B10. Always 0 in a variant without points."""
        if not self.goal:
            return 0
        points = len(player.settlements) + 2 * len(player.cities) + player.cards["point"]
        if self.awards["longest_road"] is player:
            points += _AWARD_POINTS
        if self.awards["largest_army"] is player:
            points += _AWARD_POINTS
        return points

    def progress(self, player: PlayerState) -> float:
        """How much of the way to winning is behind, from 0 to 1."""
        return min(1.0, self.points(player) / self.goal) if self.goal else 0.0

    def cards_to_discard(self, player: PlayerState) -> int:
        """What a 7 costs this player (rule B5)."""
        return discards(player.hand_size, self.rules.hand_limit)

    def call_for_discards(self, players: Iterable[PlayerState]) -> None:
        """After a 7, those of these players who are over the limit discard, and then the robber moves (rule B5)."""
        self.due = [(player, "discard") for player in players if self.cards_to_discard(player)]
        self.due.append((self.active, "robber"))

    def begin_turn(self, player: PlayerState) -> None:
        self.active = player
        self.roll = None
        self.rolled = False
        self.card_played = False
        self.bought = []
        self.tries = 0
        self.turn += 1
        player.turns += 1
        self.count_points()

    def done(self) -> None:
        """Strike off the start or the free piece that was due."""
        del self.due[0]
        if self.turn == 0:
            if not self.due:
                self.sites.clear()  # from now on, a settlement needs a road
                self.begin_turn(self.players[0])
        elif self.due and not self.open_sites(self.active, "road"):
            self.due.clear()  # B8: the second free road has no room

    def count_points(self) -> None:
        """Declare a win on points, if there is one. Only the player whose turn it is can win (rule B10)."""
        if self.goal and self.turn and self.points(self.active) >= self.goal:
            self.win("points")

    def win(self, how: str) -> None:
        if self.winner is None:
            self.winner = self.active
            self.won_by = how
        self.over = not self.goes_on()

    def goes_on(self) -> bool:
        """Whether there are moves after a win."""
        return False

    def place(self, player: PlayerState, piece: str, place: str) -> None:
        """Put a piece on the board, unchecked and unpaid."""
        self.sites.clear()
        for opponent in self.players:
            if opponent is not player:
                opponent.taken.add(place)
        if piece == "road":
            self._place_road(player, place)
        else:
            self._place_building(player, piece, place)

    def _place_road(self, player: PlayerState, side: str) -> None:
        player.roads[side] = None
        if self.goal:
            player.longest = max(player.longest, trail_through(player, side))
            self.update_award("longest_road")

    def _place_building(self, player: PlayerState, piece: str, corner: str) -> None:
        more_cards = YIELD[piece]
        if corner in player.settlements:
            del player.settlements[corner]
            more_cards -= YIELD["settle"]
        buildings = player.cities if piece == "city" else player.settlements
        buildings[corner] = None
        for tile in TILES_AT[corner]:
            if tile in LAND:
                player.tiles[tile] = None
            if chip := self.board.chips.get(tile):
                self.claims[chip] += [(tile, player, self.board.resources[tile])] * more_cards
        rates = zip(RESOURCES, legal_rates(self.board, player.settlements | player.cities), strict=True)
        player.rates = [(resource, rate) for resource, legal in rates for rate in legal]
        if self.goal:
            self._cut_trails(player, corner)

    def _cut_trails(self, builder: PlayerState, corner: str) -> None:
        """B9: a new building cuts the trail of an opponent who has two roads at its corner."""
        for opponent in self.players:
            if opponent is not builder and sum(side in opponent.roads for side in SIDES_AT[corner]) > 1:
                opponent.longest = longest_trail(opponent)
                self.update_award("longest_road")

    def update_award(self, award: str) -> None:
        """B9: the holder keeps an award in a tie. Otherwise it goes to a sole leader, or to nobody."""
        best = leaders(award, self.players)
        if self.awards[award] not in best:
            self.awards[award] = best[0] if len(best) == 1 else None

    def claims_on(self, total: int, robber: str) -> dict[str, Counter[str]]:
        """What a roll pays from a full bank: for each resource, the cards of each player."""
        claims: dict[str, Counter[str]] = {}
        for tile, player, resource in self.claims.get(total, ()):
            if tile != robber:
                claims.setdefault(resource, Counter())[player.name] += 1
        return claims

    def produce(self, total: int) -> None:
        """Hand out the cards for a roll (rule B4)."""
        if len(self.claims[total]) <= min(self.bank.values()):  # the usual case, and the quicker
            for tile, player, resource in self.claims[total]:
                if tile != self.robber:
                    self.earn(player, resource)
            return
        for resource, claims in self.claims_on(total, self.robber).items():
            for name, count in payouts(claims, self.bank[resource]).items():
                player = self.named[name]
                player.ledger["earned"] += pass_cards({resource: count}, self.bank, player.hand)
                self.unpaid[name, resource] = claims[name] - count

    def earn(self, player: PlayerState, resource: str) -> None:
        """Give a player one card, if the bank has it."""
        if self.bank[resource]:
            self.bank[resource] -= 1
            player.hand[resource] += 1
            player.ledger["earned"] += 1

    def check_holds(self, player: PlayerState, cards: Cards, what: str, rule: str) -> None:
        """Refuse a move unless the hand has these cards. The message names `what` takes them, and the `rule`."""
        if not holds(player.hand, cards):
            held = " ".join(f"{player.hand[resource]} {resource}" for resource in cards)
            raise RuleError(f"{what} takes {cards} from {player.name}, whose hand has {held} (rule {rule})")

    def give_up(self, player: PlayerState, cards: Cards, target: Pile, what: str, rule: str) -> int:
        """Pass on cards of a hand, of which some may be unknown, and give their number."""
        if (count := sum(cards.values())) > player.hand_size and UNKNOWN in cards:
            raise RuleError(
                f"{what} takes {count} cards, and {player.name}'s hand has {player.hand_size} (rule {rule})"
            )
        self.check_holds(player, cards.with_unknown(0) if UNKNOWN in cards else cards, what, rule)
        return pass_cards(cards, player.hand, target)

    def spend(self, player: PlayerState, cards: Cards, what: str, rule: str) -> None:
        """Pay cards from the hand to the bank, or refuse as `check_holds` does."""
        self.check_holds(player, cards, what, rule)
        player.ledger["spent"] += pass_cards(cards, player.hand, self.bank)
        self.last_spent = cards

    def check_bank_holds(self, cards: Cards, rule: str) -> None:
        if not holds(self.bank, cards):
            held = " ".join(f"{self.bank[resource]} {resource}" for resource in cards)
            raise RuleError(f"the bank cannot give {cards}, since it has {held} (rule {rule})")

    def open_sites(self, player: PlayerState, piece: str) -> list[str]:
        """Where the player may put such a piece, whatever it costs."""
        if (player, piece) not in self.sites:
            self.sites[player, piece] = player.pieces.sites(piece, opening=not self.turn)
        return self.sites[player, piece]
