"""The base game's moves and the order of a turn, and the start and finish that every race adds to them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, islice
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.board.board import Board
from catan_lab.board.building import COSTS, NOUN
from catan_lab.board.places import LAND, SIDES_AT, TILES_AT
from catan_lab.board.racer import Racer
from catan_lab.board.resources import RESOURCES, UNKNOWN, WAYS, Cards, cards_of_one
from catan_lab.board.rules import Rules
from catan_lab.engine.moves import NO_LOOT, Luck, Move, Selections, moves_by_place, require_luck, shared_move
from catan_lab.engine.table import Pile, PlayerState, Table, holds, pass_cards, steal
from catan_lab.errors import ReadError, RuleError

_PLAYABLE = ("knight", "roads", "plenty", "monopoly")
_FREE_ROADS = 2  # B8
_PLENTY_CARDS = 2  # B8

# Why it is not the moment for a kind of move.
_NOT_IN_THIS_GAME = {
    "offer": "these rules have no trades between players (player_trades)",
    "win": "a win is not a move to choose; it comes by itself (rules B10, R7, G5)",
}
_ONLY_WHEN_DUE = {
    "start": "every car or ship has its start already (rules R1, G1)",
    "discard": "nobody has to discard now; that follows a 7, for hands over the limit (rule B5)",
    "robber": "the robber moves only after a 7 or a knight (rules B5, B8)",
}


class StashPayment(NamedTuple):
    """A price that the stash pays first, and the hand after it (rule R4)."""

    resource: str
    cards: int
    is_paid: bool  # a try that fails needs the cards, but keeps them

    def from_stash(self, in_stash: int) -> int:
        return min(self.cards, in_stash)


class _BuildingMoves(Table):
    """Roads, settlements and cities (rules B3, B7, B8).

    A piece that is due, in the opening or after Road Building, is free. Any other is paid for.
    """

    def list_road(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "road") if self.due or holds(player.hand, COSTS["road"]) else ()

    def list_settle(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "settle") if self.due or holds(player.hand, COSTS["settle"]) else ()

    def list_city(self, player: PlayerState) -> Sequence[Move]:
        return self._list_piece(player, "city") if holds(player.hand, COSTS["city"]) else ()

    def _list_piece(self, player: PlayerState, piece: str) -> Sequence[Move]:
        is_opening_road = self.turn == 0 and piece == "road"
        sites = SIDES_AT[_newest_settlement(player)] if is_opening_road else self.open_sites(player, piece)
        if not sites:
            return ()
        moves = moves_by_place(player.name, piece)
        return [moves[site] for site in sites]

    def _make_piece(self, player: PlayerState, move: Move, _: object) -> Move:
        piece, place = move.kind, not_none(move.place)
        in_opening = self.turn == 0
        if obstacle := player.pieces.obstacle(piece, place, opening=in_opening):
            raise RuleError(f"{player.name} cannot build that {NOUN[piece]}: {obstacle}")
        if in_opening and piece == "road" and place not in SIDES_AT[_newest_settlement(player)]:
            raise RuleError(f"this road must touch the settlement just placed, {_newest_settlement(player)} (rule B3)")
        if not self.due:
            self.spend(player, COSTS[piece], f"a {NOUN[piece]}", "B7")
        self.place(player, piece, place)
        if not in_opening:
            player.builds[piece] += 1
        elif piece == "settle" and len(player.settlements) == 2:
            self._deal_first_cards(player, place)
        elif piece == "settle":
            self._deal_bonus_cards(player, place)
        if self.due:
            self.done()
        self.count_points()
        return move

    make_road = make_settle = make_city = _make_piece

    def _deal_first_cards(self, player: PlayerState, corner: str) -> None:
        """B3: the second settlement brings a card from each producing tile around it."""
        for tile in TILES_AT[corner]:
            if tile in self.board.chips:
                self.earn(player, self.board.resources[tile])

    def _deal_bonus_cards(self, player: PlayerState, corner: str) -> None:
        """The house rule `bonus_cards`: the tiles around the first settlement give a card each in turn."""
        resources = [self.board.resources[tile] for tile in TILES_AT[corner] if tile in self.board.chips]
        count = self.rules.bonus_cards[self.players.index(player)]
        for resource in islice(cycle(resources), count):
            self.earn(player, resource)


def _newest_settlement(player: PlayerState) -> str:
    return next(reversed(player.settlements))


class _DevelopmentMoves(Table):
    """Buying development cards (rule B7) and playing them (rule B8).

    A knight and Road Building only make further moves due: the robber's, and the roads.
    """

    def list_buy(self, player: PlayerState) -> Sequence[Move]:
        if holds(player.hand, COSTS["buy"]) and self.deck_size:
            return (shared_move(player.name, "buy"),)
        return ()

    def make_buy(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        card = None if move.guessed else move.card
        if not self.deck_size:
            raise RuleError("the deck has no development card left (rule B2)")
        if card is None and not move.guessed:
            card = require_luck(luck, "the card drawn, as in buy knight").pick("deck", self.draws["deck"], self.deck)
        if card and not self.deck[card]:
            raise RuleError(f"the deck has no {card} card left (rule B2)")
        self.spend(player, COSTS["buy"], "a development card", "B7")
        self.draws["deck"] += 1
        player.builds["buy"] += 1
        if card is None:
            player.unknown_cards += 1
            return move
        pass_cards({card: 1}, self.deck, player.cards)
        self.bought.append(card)
        self.count_points()
        return shared_move(player.name, "buy", card=card)

    def may_play(self, player: PlayerState, card: str) -> bool:
        """One card a turn, and not one that was bought in this turn."""
        return not self.card_played and player.cards[card] > self.bought.count(card)

    def list_play(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for card in _PLAYABLE:
            if player.cards[card] and self.may_play(player, card):
                moves += self._ways_to_play(player.name, card)
        return moves

    def _ways_to_play(self, name: str, card: str) -> Sequence[Move]:
        if card == "plenty":
            stock = {resource: min(_PLENTY_CARDS, left) for resource, left in self.bank.items()}
            return Selections(stock, self._plenty_size(), lambda cards: Move(name, "play", gets=cards, card=card))
        if card == "monopoly":
            return [shared_move(name, "play", card=card, resource=resource) for resource in RESOURCES]
        return [shared_move(name, "play", card=card)]

    def make_play(self, player: PlayerState, move: Move, _: object) -> Move:
        card = move.card
        if card not in _PLAYABLE:
            raise RuleError("a point card is never played; it counts as soon as it is bought (rule B10)")
        if not self.may_play(player, card):
            why = "has played a card this turn" if self.card_played else f"has no {card} card from an earlier turn"
            raise RuleError(f"{player.name} {why} (rule B8)")
        if card == "plenty":
            self._play_plenty(player, move.gets)
        elif card == "monopoly":
            self._play_monopoly(player, not_none(move.resource))
        elif card == "roads":
            self.due = [(player, "road")] * _FREE_ROADS if self.open_sites(player, "road") else []
        else:
            self._play_knight(player)
        player.cards[card] -= 1
        self.card_played = True
        return move

    def _plenty_size(self) -> int:
        """The cards that Year of Plenty takes: fewer than two if the bank is all but empty."""
        return min(_PLENTY_CARDS, sum(self.bank.values()))

    def _play_plenty(self, player: PlayerState, cards: Cards) -> None:
        count = sum(cards.values())
        if count != self._plenty_size():
            raise RuleError(f"plenty takes {self._plenty_size()} cards from the bank, not {count} (rule B8)")
        self.check_bank_holds(cards, "B8")
        player.ledger["gained"] += pass_cards(cards, self.bank, player.hand)

    def _play_monopoly(self, player: PlayerState, resource: str) -> None:
        for victim in self.players:
            if victim is not player:
                steal(player, victim, victim.hand, {resource: victim.hand[resource]})

    def _play_knight(self, player: PlayerState) -> None:
        player.knights += 1
        self.due = [(player, "robber")]
        self.update_award("largest_army")
        self.count_points()


class _RobberyMoves(Table):
    """What follows a 7 or a knight: discards, the robber's move, and the theft (rule B5).

    A race may open more to the thief, by overriding `robbable_piles` and `empty_handed`.
    """

    robbery_rules = "rule B5"  # the rules that a refusal cites

    def list_discard(self, player: PlayerState) -> Sequence[Move]:
        count = self.cards_to_discard(player)
        return Selections(player.hand, count, lambda cards: Move(player.name, "discard", gives=cards))

    def make_discard(self, player: PlayerState, move: Move, _: object) -> Move:
        owed, offered = self.cards_to_discard(player), sum(move.gives.values())
        if offered != owed:
            cause = f"{player.name} holds {player.hand_size} cards and must discard {owed}, not {offered}"
            raise RuleError(cause, rule="B5")
        player.ledger["discarded"] += self.give_up(player, move.gives, self.bank, "that discard", "B5")
        self.due.remove((player, "discard"))
        return move

    def robbable_piles(self, thief: PlayerState) -> list[tuple[str, bool, Collection[str]]]:
        """Each pile with cards: its owner, whether it is a stash, and the land tiles where it can be robbed."""
        return [
            (player.name, False, player.tiles) for player in self.players if player is not thief and player.hand_size
        ]

    def empty_handed(self, thief: PlayerState) -> list[tuple[str, Collection[str]]]:
        """The opponents who can be picked for nothing, each with the land tiles where that is so."""
        return [(player.name, player.tiles) for player in self.players if player is not thief and not player.hand_size]

    def list_robber(self, player: PlayerState) -> Sequence[Move]:
        """The thefts, then the tiles with nothing to steal, then those where the thief can choose to get nothing."""
        plain_moves = moves_by_place(player.name, "robber")
        without_theft = dict(plain_moves)
        del without_theft[self.robber]
        thefts = []
        for victim, from_stash, tiles in self.robbable_piles(player):
            theft_on = moves_by_place(player.name, "robber", victim, from_stash)
            for tile in tiles:
                if tile != self.robber:
                    thefts.append(theft_on[tile])
                    without_theft.pop(tile, None)
        for _, tiles in self.empty_handed(player):
            for tile in tiles:
                if tile != self.robber:
                    without_theft[tile] = plain_moves[tile]
        return [*thefts, *without_theft.values()]

    def make_robber(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place
        if tile not in LAND or tile == self.robber:
            raise RuleError(f"the robber is on {self.robber} and must move to another land tile, not {tile} (rule B5)")
        piles = [(victim, from_stash) for victim, from_stash, tiles in self.robbable_piles(player) if tile in tiles]
        if move.other and (move.other, move.from_stash) in piles and move.resource != NO_LOOT:
            move = self._rob(player, self.named[move.other], move, luck)
        elif piles or move.other:
            self._check_getting_nothing(player, move, piles)
            move = shared_move(player.name, "robber", tile)
        self.robber = tile
        del self.due[0]
        return move

    def _rob(self, thief: PlayerState, victim: PlayerState, move: Move, luck: Luck | None) -> Move:
        """Take one card, and give the move with that card named."""
        pile = victim.stash if move.from_stash else victim.hand
        loot = UNKNOWN if move.guessed else move.resource
        if loot is None:
            luck = require_luck(luck, "the card stolen, as in steals ore from")
            loot = luck.pick("thefts", self.draws["thefts"], pile)
        if not move.guessed and not pile[loot]:
            raise RuleError(f"{_pile_name(victim.name, move.from_stash)} has no {loot} to steal (rule B5)")
        self.draws["thefts"] += 1
        steal(thief, victim, pile, {loot: 1})
        if move.guessed:
            return move
        return shared_move(
            thief.name, "robber", move.place, other=victim.name, resource=loot, from_stash=move.from_stash
        )

    def _check_getting_nothing(self, thief: PlayerState, move: Move, piles: list[tuple[str, bool]]) -> None:
        """A move that robs none of the `piles` on its tile must pick an opponent there who has no cards."""
        empty_handed = [name for name, tiles in self.empty_handed(thief) if move.place in tiles]
        takes_a_card = move.guessed or move.from_stash or move.outcome is not None
        picks_empty_hand = move.other in empty_handed if move.other else bool(empty_handed)
        if picks_empty_hand and not takes_a_card:
            return
        if piles:
            cause = f"{thief.name} must rob " + " or ".join(_pile_name(*pile) for pile in piles)
            if empty_handed:
                cause += f", or get nothing from {' or '.join(empty_handed)}"
        elif takes_a_card:
            cause = "no opponent has a card that can be robbed"
        else:
            cause = f"{move.other} is not an opponent on {move.place}"
            raise RuleError(cause, remedy=f"write just robber {move.place}", rule="B5")
        raise RuleError(f"on {move.place}, {cause} ({self.robbery_rules})")


def _pile_name(owner: str, is_stash: bool) -> str:
    return f"{owner}'s stash" if is_stash else f"{owner}'s hand"


class _TradingMoves(Table):
    """A "trade" is with the bank, and an "offer" is with another player (rule B6).

    Only the smallest trades are listed, but any that the rules allow can be made. A lot is the cards that the bank
    takes for one of its own, such as 4 wood.
    """

    def list_trade(self, player: PlayerState) -> Sequence[Move]:
        moves: list[Move] = []
        for given, rate in player.rates:
            if player.hand[given] >= rate:
                moves += [move for taken, move in _trades_for_one_card(player.name, given, rate) if self.bank[taken]]
        return moves

    def make_trade(self, player: PlayerState, move: Move, _: object) -> Move:
        if len(move.gives) == 1 and sum(move.gets.values()) == 1 and move.gives.keys() != move.gets.keys():
            ((given, count),) = move.gives.items()
            if (given, count) not in player.rates:
                raise RuleError(f"{player.name} trades {_describe_rates(player, given)}, not {count}:1 (rule B6)")
        else:
            self._check_several_lots(player, move)
        self.check_holds(player, move.gives, "that trade", "B6")
        self.check_bank_holds(move.gets, "B6")
        player.ledger["traded"] += _swap(move, player.hand, self.bank)
        return move

    def _check_several_lots(self, player: PlayerState, move: Move) -> None:
        """The cards given must split, at the player's rates, into a lot for each card taken."""
        if not _is_exchange(move):
            raise RuleError(
                "the bank gives 1 card for each lot of another resource; no resource goes both ways (rule B6)"
            )
        self.check_holds(player, move.gives, "that trade", "B6")  # first, since it keeps the counts below small
        possible_totals = {0}
        for given, count in move.gives.items():
            lot_counts = _lot_counts(count, _rates_for(player, given))
            possible_totals = {total + lots for total in possible_totals for lots in lot_counts}
        if sum(move.gets.values()) not in possible_totals:
            rates = ", and ".join(_describe_rates(player, given) for given in move.gives)
            raise RuleError(f"{player.name} trades {rates}, so not {move.gives} for {move.gets} (rule B6)")

    def partners(self, player: PlayerState) -> list[PlayerState]:
        """The opponents who are still playing."""
        return [other for other in self.players if other is not player and not other.finished]

    def list_offer(self, player: PlayerState, blind: bool = False) -> Sequence[Move]:
        """The trades of one card for one. `blind` includes those for a card that the partner may not have."""
        return [
            move
            for partner in self.partners(player)
            if partner.hand_size
            for given, held in player.hand.items()
            if held
            for taken, move in _trades_for_one_card(player.name, given, 1, partner.name)
            if blind or partner.hand[taken]
        ]

    def check_offer(self, player: PlayerState, move: Move) -> PlayerState:
        """Refuse all that the one who offers can know to be wrong, and give the partner."""
        partner = self.named[not_none(move.other)]
        if partner not in self.partners(player):
            raise RuleError(
                f"{player.name} can trade only with an opponent who is still playing, not {partner.name} (rule B6)"
            )
        if not _is_exchange(move):
            raise RuleError("in a trade both sides give a card or more, and no resource goes both ways (rule B6)")
        self.check_holds(player, move.gives, "that trade", "B6")
        return partner

    def make_offer(self, player: PlayerState, move: Move, _: object) -> Move:
        partner = self.check_offer(player, move)
        self.check_holds(partner, move.gets, "that trade", "B6")
        lost = _swap(move, player.hand, partner.hand)
        player.ledger["traded"] += lost
        partner.ledger["traded"] -= lost
        return move


def _is_exchange(move: Move) -> bool:
    """Whether both sides give something, and no resource goes both ways."""
    return bool(move.gives and move.gets) and not move.gives.keys() & move.gets.keys()


def _swap(move: Move, hand: Pile, other_pile: Pile) -> int:
    """Exchange the move's cards, and give the number by which the hand shrank."""
    return pass_cards(move.gives, hand, other_pile) - pass_cards(move.gets, other_pile, hand)


def _rates_for(player: PlayerState, given: str) -> list[int]:
    return [rate for resource, rate in player.rates if resource == given]


def _describe_rates(player: PlayerState, given: str) -> str:
    return f"{given} at " + " or ".join(f"{rate}:1" for rate in _rates_for(player, given))


def _lot_counts(cards: int, rates: Sequence[int]) -> set[int]:
    """Into how many lots so many cards can be split with none left over: 12 at 3:1 or 4:1 make 3 or 4."""
    if cards == 0:
        return {0}
    return {lots + 1 for rate in rates if rate <= cards for lots in _lot_counts(cards - rate, rates)}


@lru_cache(maxsize=4096)
def _trades_for_one_card(name: str, given: str, count: int, partner: str | None = None) -> list[tuple[str, Move]]:
    """Each other resource, with the move that gets 1 of it for `count` of `given`. No partner means the bank."""
    kind = "offer" if partner else "trade"
    return [
        (taken, Move(name, kind, gives=cards_of_one(given, count), gets=cards_of_one(taken, 1), other=partner))
        for taken in RESOURCES
        if taken != given
    ]


class BaseGame(_BuildingMoves, _RobberyMoves, _TradingMoves, _DevelopmentMoves):
    """A table that checks and makes moves. A race is a subclass with more kinds of move.

    Each kind has two methods, which are found by name and called only when it is the moment for that kind:

    - `list_KIND(player)` gives the legal moves.
    - `make_KIND(player, move, luck)` makes one, and gives it back with its outcome. It checks everything before it
      changes anything, so that an illegal move leaves the table as it was.
    """

    before_roll: tuple[str, ...] = ("roll", "play")
    after_roll: tuple[str, ...] = ("road", "settle", "city", "buy", "play", "trade", "offer", "end")

    def __init__(
        self, variant: str, board: Board, rules: Rules, names: Sequence[str], refusals: Mapping[str, str]
    ) -> None:
        super().__init__(variant, board, rules, names, refusals)
        if not rules.player_trades:
            self.after_roll = tuple(kind for kind in self.after_roll if kind != "offer")
        kinds = {"discard", "robber", *self.before_roll, *self.after_roll, *(kind for _, kind in self.due)}
        cls = type(self)
        self.makers: dict[str, Callable[..., Move]] = {kind: getattr(cls, f"make_{kind}") for kind in kinds}
        self.listers: dict[str, Callable[..., Sequence[Move]]] = {kind: getattr(cls, f"list_{kind}") for kind in kinds}

    def allowed_kinds(self, player: PlayerState) -> tuple[str, ...]:
        """The kinds of move that this player may make now, cards and room permitting."""
        if self.over:
            return ()
        if self.due:
            first_player, kind = self.due[0]
            # Those who must discard may do so in any order.
            if player is first_player or (kind == "discard" and (player, kind) in self.due):
                return (kind,)
            return ()
        if player is not self.active:
            return ()
        if player.finished:
            return ("end",) if self.rolled else ("roll",)
        return self.after_roll if self.rolled else self.before_roll

    def legal(self, player: PlayerState, kind: str) -> Sequence[Move]:
        """The moves of one kind that this player can make now."""
        return self.listers[kind](self, player) if kind in self.allowed_kinds(player) else ()

    def make(self, move: Move, luck: Luck | None) -> Move:
        """Make a move, and give it back with its outcome. Without `luck`, the move must bring its own."""
        player = self.named[move.player]
        if move.kind not in self.allowed_kinds(player):
            raise RuleError(_why_not(self, player, move.kind))
        return self.makers[move.kind](self, player, move, luck)

    def takes_roll(self, move: Move) -> bool:
        """Whether dice are thrown for this move."""
        return move.kind == "roll"

    def awaits_chance(self, move: Move) -> bool:
        """Whether a move still lacks its roll, its drawn card, its stolen card or its dealt start."""
        if move.outcome is not None or move.guessed:
            return False
        if move.kind == "start":
            return self.deals_start and move.place is None
        return self.takes_roll(move) or move.kind == "buy" or (move.kind == "robber" and bool(move.other))

    def stash_payment(self, move: Move) -> StashPayment | None:
        """What a move that has its roll takes from stash and hand together, if it does."""
        return None

    def throw(self, move: Move, luck: Luck | None, dice: str, nth: int) -> int:
        """The total that the move brings, or else the `nth` roll of the stream named `dice`."""
        if move.roll is None:
            return require_luck(luck, "the total rolled, as in roll 8").roll(dice, nth)
        if move.roll not in WAYS:
            raise RuleError(f"two dice show 2 to 12, not {move.roll} (rule B4)")
        return move.roll

    def list_roll(self, player: PlayerState) -> Sequence[Move]:
        return player.just_roll

    def make_roll(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        total = self.throw(move, luck, "dice", self.turn)
        self.roll = total
        self.rolled = True
        self.unpaid.clear()
        if total == 7:
            self.call_for_discards(self.players)
        else:
            self.produce(total)
        return _rolls_by_total(player.name)[total]

    def list_end(self, player: PlayerState) -> Sequence[Move]:
        return player.just_end

    def make_end(self, player: PlayerState, move: Move, _: object) -> Move:
        next_index = (self.players.index(player) + 1) % len(self.players)
        self.begin_turn(self.players[next_index])
        return move


@lru_cache(maxsize=256)
def _rolls_by_total(name: str) -> dict[int, Move]:
    return {total: Move(name, "roll", roll=total) for total in WAYS}


def _why_not(table: BaseGame, player: PlayerState, kind: str) -> str:
    """The message for a kind of move that this player may not make now, or that the variant does not have."""
    if table.over and table.winner:
        return f"{table.winner.name} has won, and no move follows the end of the game (rules B10, R7, G5)"
    if kind not in table.makers:
        return table.refusals.get(kind) or _NOT_IN_THIS_GAME[kind]
    if table.due:
        return f"first {_describe_due_move(table, *table.due[0])}"
    if kind in _ONLY_WHEN_DUE:
        return _ONLY_WHEN_DUE[kind]
    if player is not table.active:
        active = table.active.name
        return f"it is {active}'s turn, not {player.name}'s, until {active} ends it (rules B4, B6)"
    if kind == "roll":
        return f"{player.name} has rolled already, and a turn has one roll (rule B4)"
    if player.finished and kind != "end":
        return f"{player.name} has finished, and now only rolls, discards, moves the robber and ends (race_on)"
    return f"{player.name} must roll first (rules B4, B6)"


def _describe_due_move(table: Table, player: PlayerState, kind: str) -> str:
    if kind == "discard":
        size, limit, owed = player.hand_size, table.rules.hand_limit, table.cards_to_discard(player)
        return f"{player.name}, who holds {size} cards, over the limit of {limit}, must discard {owed} (rule B5)"
    duties = {
        "start": "draw a start (random_starts)" if table.deals_start else "choose a start (rules R1, G1)",
        "settle": "place a settlement (rule B3)",
        "road": "place a free road (rule B8)" if table.turn else "place a road (rule B3)",
        "robber": "move the robber (rule B5)",
    }
    return f"{player.name} must {duties[kind]}"


class RaceGame(BaseGame):
    """A race's subclass says where one may start, and adds the move that takes its piece onward."""

    def starts(self) -> Sequence[str]:
        """The tiles where the next player may start."""
        raise NotImplementedError

    def check_start(self, tile: str) -> None:
        """Raise a `CatanError` unless the next player may start here."""
        raise NotImplementedError

    def list_start(self, player: PlayerState) -> Sequence[Move]:
        if self.deals_start:
            return [shared_move(player.name, "start")]
        return [shared_move(player.name, "start", tile) for tile in self.starts()]

    def make_start(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place or self._draw_start(player, luck)
        self.check_start(tile)
        player.go(tile)
        self.done()
        return shared_move(player.name, "start", tile)

    def _draw_start(self, player: PlayerState, luck: Luck | None) -> str:
        """From a stream of its own, so that a seed keeps its dice."""
        starts = self.starts()
        if not self.deals_start:
            raise ReadError(f"name the tile, as in start {starts[0]}; only Rules(random_starts=True) deals one")
        source = require_luck(luck, f"the tile that was dealt, as in start {starts[0]}")
        return source.pick("starts", self.players.index(player), dict.fromkeys(starts, 1))

    def finish(self, player: PlayerState) -> None:
        player.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(player.finished for player in self.players)


def racer_at(table: BaseGame, player: PlayerState) -> Racer:
    """A player at the table in the form that forecasts take."""
    players = len(table.players)
    turns_ahead = (table.players.index(player) - table.players.index(table.active)) % players
    rolls_before_acting = turns_ahead if table.rolled else turns_ahead + 1
    return Racer(
        table.board,
        settlements=player.settlements,
        roads=player.roads,
        cities=player.cities,
        hand=player.hand,
        stash=player.stash,
        players=players,
        seat=rolls_before_acting,
        rules=table.rules,
        taken=player.taken,
    )
