"""The moves of the base game. Each `make_` method checks everything before it changes anything."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache

from catan_lab.board.board import Board
from catan_lab.engine import timing
from catan_lab.engine.luck import Luck
from catan_lab.engine.moves import NO_LOOT, Move
from catan_lab.engine.player_state import Pile, PlayerState, holds, pass_cards
from catan_lab.engine.selections import Selections
from catan_lab.engine.table import Table
from catan_lab.errors import ReadError, RuleError
from catan_lab.island.dice import WAYS
from catan_lab.island.places import CORNERS, LAND, SIDES, SIDES_AT, TILES_AT
from catan_lab.island.resources import RESOURCES, Cards, alike, cards_in
from catan_lab.rules.options import Rules
from catan_lab.rules.prices import COSTS, discards
from catan_lab.rules.supply import NOUN

# Moves recur, so sharing them saves both time and a finished game's memory.
shared_move = lru_cache(maxsize=1 << 14)(Move)
_PLAYABLE = ("knight", "roads", "plenty", "monopoly")
_FREE_ROADS = _PLENTY = 2


class BaseGame(Table):
    """`list_KIND` gives the legal moves of a kind whose moment it is, and `make_KIND` makes one."""

    robbery_rules = "B5"  # for messages
    before_roll: tuple[str, ...] = ("roll", "play")
    after_roll: tuple[str, ...] = ("road", "settle", "city", "buy", "play", "trade", "offer", "end")

    def __init__(
        self, variant: str, board: Board, rules: Rules, names: Sequence[str], refusals: Mapping[str, str]
    ) -> None:
        super().__init__(variant, board, rules, names, refusals)
        if not rules.player_trades:
            self.after_roll = tuple(kind for kind in self.after_roll if kind != "offer")
        kinds = {"discard", "robber", *self.before_roll, *self.after_roll, *(kind for _, kind in self.due)}
        self.makers: dict[str, Callable[..., Move]] = {kind: getattr(type(self), f"make_{kind}") for kind in kinds}
        self.listers: dict[str, Callable[..., Sequence[Move]]] = {k: getattr(type(self), f"list_{k}") for k in kinds}

    def moment(self, player: PlayerState) -> tuple[str, ...]:
        """The kinds of move that this player may make now, cards and room permitting."""
        if self.over:
            return ()
        if self.due:
            owed = self.due[0][1]
            return (owed,) if player is self.due[0][0] or (owed == "discard" and (player, owed) in self.due) else ()
        if player is not self.active:
            return ()
        if player.finished:
            return ("end",) if self.rolled else ("roll",)
        return self.after_roll if self.rolled else self.before_roll

    def legal(self, player: PlayerState, kind: str) -> Sequence[Move]:
        return self.listers[kind](self, player) if kind in self.moment(player) else ()

    def make(self, move: Move, luck: Luck | None) -> Move:
        """Make a move, and give it back with its outcome. Without `luck`, the move must bring its own."""
        player = self.named[move.player]
        if move.kind not in self.moment(player):
            raise RuleError(timing.why_not(self, player, move.kind, move.kind in self.makers))
        return self.makers[move.kind](self, player, move, luck)

    def need(self, player: PlayerState, cards: Cards, what: str, rule: str) -> None:
        if not holds(player.hand, cards):
            held = " ".join(f"{player.hand[resource]} {resource}" for resource in cards)
            raise RuleError(f"{what} takes {cards} from {player.name}, whose hand has {held} ({rule})")

    def spend(self, player: PlayerState, cards: Cards, what: str, rule: str) -> None:
        self.need(player, cards, what, rule)
        player.ledger["spent"] += pass_cards(cards, player.hand, self.bank)

    def need_in_bank(self, cards: Cards, rule: str) -> None:
        if not holds(self.bank, cards):
            held = " ".join(f"{self.bank[resource]} {resource}" for resource in cards)
            raise RuleError(f"the bank cannot give {cards}, since it has {held} ({rule})")

    def takes_roll(self, move: Move) -> bool:
        """Whether dice are thrown for this move."""
        return move.kind == "roll"

    def throw(self, move: Move, luck: Luck | None, dice: str, nth: int) -> int:
        total = given(luck, "the total rolled, as in roll 8").roll(dice, nth) if move.roll is None else move.roll
        if total not in WAYS:
            raise RuleError(f"two dice show 2 to 12, not {total} (B4)")
        return total

    def list_roll(self, player: PlayerState) -> Sequence[Move]:
        return player.just_roll

    def make_roll(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        self.roll = total = self.throw(move, luck, "dice", self.turn)
        self.rolled = True
        if total == 7:
            self.due = [(other, "discard") for other in self.players if self.owed(other)] + [(player, "robber")]
        else:
            self.produce(total)
        return _rolls(player.name)[total]

    def list_end(self, player: PlayerState) -> Sequence[Move]:
        return player.just_end

    def make_end(self, player: PlayerState, move: Move, _: object) -> Move:
        self.begin_turn(self.players[self.players.index(player) + 1 - len(self.players)])
        return move

    def owed(self, player: PlayerState) -> int:
        return discards(sum(player.hand.values()), self.rules.hand_limit)

    def list_discard(self, player: PlayerState) -> Sequence[Move]:
        return Selections(player.hand, self.owed(player), lambda cards: Move(player.name, "discard", None, cards))

    def make_discard(self, player: PlayerState, move: Move, _: object) -> Move:
        if (count := sum(move.gives.values())) != self.owed(player):
            size = sum(player.hand.values())
            raise RuleError(f"{player.name} holds {size} cards and must discard {self.owed(player)}, not {count} (B5)")
        self.need(player, move.gives, "that discard", "B5")
        player.ledger["discarded"] += pass_cards(move.gives, player.hand, self.bank)
        self.due.remove((player, "discard"))
        return move

    def exposed(self, thief: PlayerState) -> list[tuple[str, bool, Collection[str]]]:
        """Each pile with cards: its owner, whether it is a stash, and the land tiles where it can be robbed."""
        return [
            (player.name, False, player.tiles)
            for player in self.players
            if player is not thief and any(player.hand.values())
        ]

    def empty_handed(self, thief: PlayerState) -> list[tuple[str, Collection[str]]]:
        """The opponents who can be picked for nothing, each with the land tiles where that is so."""
        return [
            (player.name, player.tiles)
            for player in self.players
            if player is not thief and not any(player.hand.values())
        ]

    def list_robber(self, player: PlayerState) -> Sequence[Move]:
        """The thefts, then the tiles with nothing to steal, then those where the thief can choose to get nothing."""
        placings = _placings(player.name, "robber")
        empty, thefts = dict(placings), []
        del empty[self.robber]
        for victim, stash, tiles in self.exposed(player):
            moves = _placings(player.name, "robber", victim, stash)
            for tile in tiles:
                if tile != self.robber:
                    thefts.append(moves[tile])
                    empty.pop(tile, None)
        for _, tiles in self.empty_handed(player):
            for tile in tiles:
                if tile != self.robber:
                    empty[tile] = placings[tile]
        return [*thefts, *empty.values()]

    def _without_theft(self, player: PlayerState, move: Move, piles: list[tuple[str, bool]]) -> Move:
        """The plain form of a robber's move that takes from none of the `piles` on its tile, if that is allowed."""
        spared = [name for name, tiles in self.empty_handed(player) if move.place in tiles]
        takes_a_card = move.guessed or move.from_stash or move.outcome is not None
        if not takes_a_card and (move.other in spared if move.other else spared or not piles):
            return shared_move(player.name, "robber", move.place)
        open_piles = " or ".join(f"{name}'s {'stash' if stash else 'hand'}" for name, stash in piles)
        if not piles and not takes_a_card:
            raise RuleError(f"{move.other} is not an opponent on {move.place}; write just robber {move.place} (B5)")
        must = f"{player.name} must rob {open_piles}" if piles else "no opponent has a card that can be robbed"
        if piles and spared:
            must += f", or get nothing from {' or '.join(spared)}"
        raise RuleError(f"on {move.place}, {must} ({self.robbery_rules})")

    def make_robber(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place
        if tile not in LAND or tile == self.robber:
            raise RuleError(f"the robber is on {self.robber} and must move to another land tile, not {tile} (B5)")
        piles = [(victim, stash) for victim, stash, tiles in self.exposed(player) if tile in tiles]
        if (move.other or "", move.from_stash) not in (piles or [("", False)]) or move.resource == NO_LOOT:
            move = self._without_theft(player, move, piles)
        if move.other:
            victim = self.named[move.other]
            pile, nth = victim.stash if move.from_stash else victim.hand, self.draws["thefts"]
            loot = move.resource or given(luck, "the card stolen, as in steals ore from").pick("thefts", nth, pile)
            if not pile[loot]:
                name = "stash" if move.from_stash else "hand"
                raise RuleError(f"{victim.name}'s {name} has {cards_in(pile)}, and no {loot} to steal (B5)")
            self.draws["thefts"] += 1
            _steal(player, victim, pile, {loot: 1})
            move = shared_move(
                player.name, "robber", tile, other=victim.name, resource=loot, from_stash=move.from_stash
            )
        self.robber = tile
        del self.due[0]
        return move

    def _list_piece(self, player: PlayerState, piece: str) -> Sequence[Move]:
        sites = self.open_sites(player, piece) if self.turn or piece != "road" else _beside_newest(player)
        return list(map(_placings(player.name, piece).__getitem__, sites)) if sites else ()

    def list_road(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "road") if self.due or holds(player.hand, COSTS["road"]) else ()

    def list_settle(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "settle") if self.due or holds(player.hand, COSTS["settle"]) else ()

    def list_city(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "city") if holds(player.hand, COSTS["city"]) else ()

    def _make_piece(self, player: PlayerState, move: Move, _: object) -> Move:
        piece, place = move.kind, move.place or ""
        if why := player.pieces.obstacle(piece, place, opening=not self.turn):
            raise RuleError(f"{player.name} cannot build that {NOUN[piece]}: {why}")
        if not self.turn and piece == "road" and place not in _beside_newest(player):
            raise RuleError(f"this road must touch the settlement just placed, {[*player.settlements][-1]} (B3)")
        if not self.due:
            self.spend(player, COSTS[piece], f"a {NOUN[piece]}", "B7")
        self.place(player, piece, place)
        if self.turn:
            player.builds[piece] += 1
        elif piece == "settle" and len(player.settlements) == 2:
            for tile in filter(self.board.chips.__contains__, TILES_AT[place]):
                self.earn(player, self.board.resources[tile])
        if self.due:
            self.done()
        self.count_points()
        return move

    make_road = make_settle = make_city = _make_piece

    def done(self) -> None:
        """Strike off the move that was due."""
        del self.due[0]
        if not self.turn and not self.due:
            self.sites.clear()
            self.begin_turn(self.players[0])
        elif self.turn and self.due and not self.open_sites(self.active, "road"):
            self.due.clear()

    def list_trade(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for give, rate in player.rates:
            if player.hand[give] >= rate:
                moves += [move for take, move in _lots(player.name, give, rate) if self.bank[take]]
        return moves

    def make_trade(self, player: PlayerState, move: Move, _: object) -> Move:
        if len(move.gives) != 1 or sum(move.gets.values()) != 1 or move.gives.keys() == move.gets.keys():
            self._check_lots(player, move)
        else:
            ((give, count),) = move.gives.items()
            if (give, count) not in player.rates:
                raise RuleError(f"{player.name} trades {_rates(player, give)}, not {count}:1 (B6)")
        self.need(player, move.gives, "that trade", "B6")
        self.need_in_bank(move.gets, "B6")
        player.ledger["traded"] += _swap(move, player.hand, self.bank)
        return move

    def _check_lots(self, player: PlayerState, move: Move) -> None:
        """Several lots at once: the cards given must split, at the player's rates, into a lot for each card taken."""
        if not move.gives or not move.gets or move.gives.keys() & move.gets.keys():
            raise RuleError("the bank gives 1 card for each lot of another resource; no resource goes both ways (B6)")
        self.need(player, move.gives, "that trade", "B6")  # first, since it keeps the counts below small
        totals = {0}
        for give, count in move.gives.items():
            rates = [rate for resource, rate in player.rates if resource == give]
            totals = {total + lots for total in totals for lots in _lot_counts(count, rates)}
        if sum(move.gets.values()) not in totals:
            offered = ", and ".join(_rates(player, give) for give in move.gives)
            raise RuleError(f"{player.name} trades {offered}, so not {move.gives} for {move.gets} (B6)")

    def partners(self, player: PlayerState) -> list[PlayerState]:
        return [other for other in self.players if other is not player and not other.finished]

    def list_offer(self, player: PlayerState, blind: bool = False) -> Sequence[Move]:
        """The trades of one card for one. `blind` includes those for a card that the partner may not have."""
        return [
            move
            for other in self.partners(player)
            if any(other.hand.values())
            for give, held in player.hand.items()
            if held
            for take, move in _lots(player.name, give, 1, other.name)
            if blind or other.hand[take]
        ]

    def check_offer(self, player: PlayerState, move: Move) -> PlayerState:
        """All that the one who offers can know to be wrong."""
        other = self.named[move.other or ""]
        if other not in self.partners(player):
            raise RuleError(
                f"{player.name} can trade only with an opponent who is still playing, not {other.name} (B6)"
            )
        if not move.gives or not move.gets or move.gives.keys() & move.gets.keys():
            raise RuleError("in a trade both sides give a card or more, and no resource goes both ways (B6)")
        self.need(player, move.gives, "that trade", "B6")
        return other

    def make_offer(self, player: PlayerState, move: Move, _: object) -> Move:
        other = self.check_offer(player, move)
        self.need(other, move.gets, "that trade", "B6")
        lost = _swap(move, player.hand, other.hand)
        player.ledger["traded"] += lost
        other.ledger["traded"] -= lost
        return move

    def list_buy(self, player: PlayerState) -> Sequence[Move]:
        return (
            (shared_move(player.name, "buy"),) if holds(player.hand, COSTS["buy"]) and any(self.deck.values()) else ()
        )

    def make_buy(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        if not (self.deck[move.card] if move.card else any(self.deck.values())):
            raise RuleError(f"the deck has no {move.card or 'development'} card left (B2)")
        card = move.card or given(luck, "the card drawn, as in buy knight").pick("deck", self.draws["deck"], self.deck)
        self.spend(player, COSTS["buy"], "a development card", "B7")
        self.draws["deck"] += 1
        pass_cards({card: 1}, self.deck, player.cards)
        player.builds["buy"] += 1
        self.bought.append(card)
        self.count_points()
        return shared_move(player.name, "buy", card=card)

    def _playable(self, player: PlayerState, card: str) -> bool:
        return not self.card_played and player.cards[card] > self.bought.count(card)

    def _plenty(self) -> int:
        return min(_PLENTY, sum(self.bank.values()))

    def list_play(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for card in _PLAYABLE:
            if player.cards[card] and self._playable(player, card):
                if card == "plenty":
                    stock = {resource: min(_PLENTY, left) for resource, left in self.bank.items()}
                    moves += Selections(
                        stock, self._plenty(), lambda gift: Move(player.name, "play", gets=gift, card="plenty")
                    )
                else:
                    named = RESOURCES if card == "monopoly" else (None,)
                    moves += [shared_move(player.name, "play", card=card, resource=resource) for resource in named]
        return moves

    def make_play(self, player: PlayerState, move: Move, _: object) -> Move:
        card = move.card or ""
        if card not in _PLAYABLE:
            raise RuleError("a point card is never played; it counts as soon as it is bought (B10)")
        if not self._playable(player, card):
            why = "has played a card this turn" if self.card_played else f"has no {card} card from an earlier turn"
            raise RuleError(f"{player.name} {why} (B8)")
        if card == "plenty":
            if (count := sum(move.gets.values())) != self._plenty():
                raise RuleError(f"plenty takes {self._plenty()} cards from the bank, not {count} (B8)")
            self.need_in_bank(move.gets, "B8")
            player.ledger["gained"] += pass_cards(move.gets, self.bank, player.hand)
        elif move.resource:
            for other in self.players:
                if other is not player:
                    _steal(player, other, other.hand, {move.resource: other.hand[move.resource]})
        elif card == "roads":
            self.due = [(player, "road")] * _FREE_ROADS * bool(self.open_sites(player, "road"))
        else:
            player.knights += 1
            self.due = [(player, "robber")]
            self.settle_award("largest_army")
            self.count_points()
        player.cards[card] -= 1
        self.card_played = True
        return move


def given(luck: Luck | None, outcome: str) -> Luck:
    if luck is None:
        raise ReadError(f"a game file holds every chance outcome, so this move needs {outcome}")
    return luck


def _steal(thief: PlayerState, victim: PlayerState, pile: Pile, cards: Mapping[str, int]) -> None:
    count = pass_cards(cards, pile, thief.hand)
    thief.ledger["gained"] += count
    victim.ledger["stolen"] += count


def _swap(move: Move, hand: Pile, partner: Pile) -> int:
    return pass_cards(move.gives, hand, partner) - pass_cards(move.gets, partner, hand)


def _rates(player: PlayerState, give: str) -> str:
    return f"{give} at " + " or ".join(f"{rate}:1" for resource, rate in player.rates if resource == give)


def _lot_counts(cards: int, rates: Sequence[int]) -> set[int]:
    """Into how many lots so many cards can be split with none left over: 12 at 3:1 or 4:1 make 3 or 4."""
    if cards == 0:
        return {0}
    return {lots + 1 for rate in rates if rate <= cards for lots in _lot_counts(cards - rate, rates)}


def _beside_newest(player: PlayerState) -> Sequence[str]:
    return SIDES_AT[next(reversed(player.settlements))]


@lru_cache(maxsize=4096)
def _lots(name: str, give: str, count: int, other: str | None = None) -> list[tuple[str, Move]]:
    kind, lot = "offer" if other else "trade", alike(give, count)
    return [(take, Move(name, kind, None, lot, alike(take, 1), other)) for take in RESOURCES if take != give]


@lru_cache(maxsize=256)
def _rolls(name: str) -> dict[int, Move]:
    return {total: Move(name, "roll", roll=total) for total in WAYS}


@lru_cache(maxsize=4096)
def _placings(name: str, kind: str, victim: str | None = None, stash: bool = False) -> dict[str, Move]:
    places = LAND if kind == "robber" else SIDES if kind == "road" else CORNERS
    return {place: Move(name, kind, place, other=victim, from_stash=stash) for place in places}
