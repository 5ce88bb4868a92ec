"""All that lies on the table, and whose move it is."""

from collections import Counter
from collections.abc import Mapping, Sequence

from catan_lab.board.board import Board
from catan_lab.engine import awards
from catan_lab.engine.player_state import Pile, PlayerState
from catan_lab.island.dice import WAYS
from catan_lab.island.places import LAND, SIDES_AT, TILES_AT
from catan_lab.island.resources import RESOURCES
from catan_lab.rules.options import Rules
from catan_lab.rules.prices import YIELD, legal_rates
from catan_lab.rules.supply import BANK, DECK


class Table:
    """The state of a game, and the bookkeeping that needs no checks. `BaseGame` adds the moves."""

    usual_points: int | None = 10  # B10; None where points decide nothing

    def __init__(
        self, variant: str, board: Board, rules: Rules, names: Sequence[str], refusals: Mapping[str, str]
    ) -> None:
        self.variant, self.board, self.rules = variant, board, rules
        self.refusals = refusals  # why each kind of move that this variant lacks is not allowed
        self.players = [PlayerState(name) for name in names]
        self.named = {player.name: player for player in self.players}
        self.goal = self.usual_points and (rules.points or self.usual_points)
        self.bank: Pile = dict.fromkeys(RESOURCES, BANK)
        self.deck: Pile = dict(DECK)
        self.robber = board.desert
        self.awards: dict[str, PlayerState | None] = dict.fromkeys(awards.LEAST)
        self.claims: dict[int, list[tuple[str, PlayerState, str]]] = {total: [] for total in WAYS}  # one for each card
        self.sites: dict[tuple[PlayerState, str], list[str]] = {}  # where pieces fit, until the next is placed
        self.draws = Counter[str]()  # how many outcomes each stream of chance has given

        self.due: list[tuple[PlayerState, str]] = self.opening()  # moves that must come before any other
        self.turn = 0  # of all players, from 1; 0 in the opening
        self.active = self.players[0]
        self.roll: int | None = None
        self.rolled = self.card_played = False
        self.bought: list[str] = []
        self.tries = 0  # this turn, at a step that takes a roll
        self.winner: PlayerState | None = None
        self.won_by: str | None = None
        self.over = False

    def opening(self) -> list[tuple[PlayerState, str]]:
        """B3."""
        return [(player, piece) for player in self.players + self.players[::-1] for piece in ("settle", "road")]

    @property
    def mover(self) -> PlayerState:
        return self.due[0][0] if self.due else self.active

    def points(self, player: PlayerState) -> int:
        held = (self.awards["longest_road"] is player) + (self.awards["largest_army"] is player)
        points = len(player.settlements) + 2 * len(player.cities) + player.cards["point"] + awards.AWARD_POINTS * held
        return points if self.goal else 0

    def progress(self, player: PlayerState) -> float:
        """How much of the way to winning is behind, from 0 to 1."""
        return min(1.0, self.points(player) / (self.goal or 1))

    def begin_turn(self, player: PlayerState) -> None:
        self.active, self.roll, self.bought, self.tries = player, None, [], 0
        self.rolled = self.card_played = False
        self.turn += 1
        player.turns += 1
        self.count_points()

    def count_points(self) -> None:
        """B10: only the player whose turn it is can win."""
        if self.goal and self.turn and self.points(self.active) >= self.goal:
            self.win("points")

    def win(self, how: str) -> None:
        if self.winner is None:
            self.winner, self.won_by = self.active, how
        self.over = not self.goes_on()

    def goes_on(self) -> bool:
        """Whether there are moves after a win."""
        return False

    def place(self, player: PlayerState, piece: str, place: str) -> None:
        self.sites.clear()
        for other in self.players:
            if other is not player:
                other.taken.add(place)
        if piece == "road":
            player.roads[place] = None
            if self.goal:
                player.longest = max(player.longest, awards.trail_through(player, place))
                self.settle_award("longest_road")
            return
        more = YIELD[piece] - YIELD["settle"] * (place in player.settlements)
        for tile in TILES_AT[place]:
            if chip := self.board.chips.get(tile):
                self.claims[chip] += [(tile, player, self.board.resources[tile])] * more
        player.settlements.pop(place, None)
        (player.cities if piece == "city" else player.settlements)[place] = None
        player.tiles |= dict.fromkeys(tile for tile in TILES_AT[place] if tile in LAND)
        rates = zip(RESOURCES, legal_rates(self.board, player.settlements | player.cities), strict=True)
        player.rates = [(resource, rate) for resource, legal in rates for rate in legal]
        for other in self.players:
            if self.goal and other is not player and sum(side in other.roads for side in SIDES_AT[place]) > 1:
                other.longest = awards.longest_trail(other)
                self.settle_award("longest_road")

    def settle_award(self, award: str) -> None:
        self.awards[award] = awards.next_holder(award, self.awards[award], self.players)

    def produce(self, total: int) -> None:
        """B4."""
        bank, claims = self.bank, self.claims[total]
        if len(claims) > min(bank.values()):
            claims = [claim for claim in claims if claim[0] != self.robber]
            for resource, left in bank.items():
                owed = [player for _, player, wanted in claims if wanted == resource]
                if len(owed) > left and len(set(owed)) > 1:
                    claims = [claim for claim in claims if claim[2] != resource]
        for tile, player, resource in claims:
            if tile != self.robber:
                self.earn(player, resource)

    def earn(self, player: PlayerState, resource: str) -> None:
        if self.bank[resource]:
            self.bank[resource] -= 1
            player.hand[resource] += 1
            player.ledger["earned"] += 1

    def open_sites(self, player: PlayerState, piece: str) -> list[str]:
        if (player, piece) not in self.sites:
            self.sites[player, piece] = player.pieces.sites(piece, opening=not self.turn)
        return self.sites[player, piece]
