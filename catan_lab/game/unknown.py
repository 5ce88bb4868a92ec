"""Playing a game in which some cards are unknown.

The table shows only the cards that are certain, and counts the rest. To check a move, the engine makes it on a table
where each pile has the most that it may of every kind. What it took then narrows the possible deals.
"""

import copy
from typing import NamedTuple, Self

import numpy as np

from catan_lab._checks import not_none
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK, discards
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import NO_LOOT, Luck, Move
from catan_lab.engine.table import Pile, PlayerState, holds, pass_cards, shown_cards
from catan_lab.errors import RuleError
from catan_lab.game.deals import BOTH, HAND, SIZE, STASH, THE_BANK, Array, Deals, Spot
from catan_lab.game.sightings import Sighting, as_said, check_keys, pile_at, sightings_of, spot_of
from catan_lab.races import race_named

_NO_DEAL = "no choice for the unknown cards fits the moves so far and this one"
_TURNS_KEPT_AT_START = 1  # for a development card of a starting position, whose age nobody gives


class _NoDealError(RuleError):
    """The engine may allow the move, but not with any one deal."""


class UnknownCard(NamedTuple):
    """A development card in someone's hand."""

    bought_in: int  # the turn
    turns_kept: int  # in which its holder could have played it, and played no other


def is_theft(move: Move) -> bool:
    return move.kind == "robber" and move.other is not None and move.resource != NO_LOOT


def points_short(table: BaseGame, player: PlayerState) -> int:
    return (table.goal or 0) - table.points(player)


def piles_on(table: BaseGame) -> Array:
    """The known cards and the sizes, as `Deals.of` takes them."""
    rows = [[[*one.hand.values(), one.hand_size], [*one.stash.values(), one.stash_size]] for one in table.players]
    in_bank = ALL_RESOURCE_CARDS - sum(one.hand_size + one.stash_size for one in table.players)
    return np.array([*rows, [[*table.bank.values(), in_bank], [0] * (SIZE + 1)]])


def lay(table: BaseGame, counts: Array, sizes: Array) -> None:
    """Put cards on a table, by holder and pile. The unknown ones make up the sizes, even if their count is negative."""
    holders = len(table.players) + 1
    cards = counts[:holders, :BOTH, :SIZE]
    unknown = (sizes[:holders, :BOTH] - cards.sum(axis=-1)).tolist()
    *held, (in_bank, _) = cards.tolist()
    for player, (hand, stash), own_unknown in zip(table.players, held, unknown, strict=False):
        player.hand.update(zip(RESOURCES, hand, strict=True))
        player.stash.update(zip(RESOURCES, stash, strict=True))
        player.unknown_hand, player.unknown_stash = own_unknown
    table.bank.update(zip(RESOURCES, in_bank, strict=True))
    table.unknown_bank = unknown[-1][HAND]


class UnknownCards:
    """All that the moves so far allow for the cards that one table does not show.

    Attributes
    ----------
    deals : Deals
        Of the resource cards.
    cards : dict
        Each player's unknown development cards.
    most_points : dict
        How many of those can be points, given that the player has not won.
    has_trusted_bank : bool
        Whether a roll was taken to be paid in full, though the bank may have been short.
    """

    def __init__(self, table: BaseGame) -> None:
        self.deals = Deals.of(piles_on(table))
        self.cards = {one.name: (UnknownCard(0, _TURNS_KEPT_AT_START),) * one.unknown_cards for one in table.players}
        self.most_points = {one.name: one.unknown_cards for one in table.players}
        self.has_trusted_bank = False
        self._may_discard = tuple(player.name for player, kind in table.due if kind == "discard")  # after a 7
        self.show(table)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.cards, twin.most_points = dict(self.cards), dict(self.most_points)
        return twin

    # Tables

    def _lay(self, table: BaseGame, counts: Array, sizes: Array) -> None:
        lay(table, counts, sizes)
        if self._may_discard:
            table.call_for_discards(table.named[name] for name in self._may_discard)

    def show(self, table: BaseGame) -> None:
        """Lay the certain cards. An open size is the likeliest, and a stash has paid all that it could."""
        sizes = self.deals.low[:, :, SIZE, self.deals.chances.argmax()].copy()
        sizes[:, HAND] = sizes[:, BOTH] - sizes[:, STASH]
        self._lay(table, self.deals.low.min(axis=-1), sizes)

    def _lay_most(self, table: BaseGame, size: int = 0) -> None:
        """The most of each resource, in piles that are as near to this size as they can be."""
        least, most = self.deals.low[:, :, SIZE].min(axis=-1), self.deals.high.max(axis=-1)
        self._lay(table, most, np.minimum(np.maximum(least, size), most[..., SIZE]))

    def hopeful(self, table: BaseGame, size: int = 0) -> BaseGame:
        """A separate table, where any move is legal that some deal with such sizes allows."""
        hopeful = table.copy()
        self._lay_most(hopeful, size)
        for card in DECK:
            if card != "point" and self._may_play_unknown(table, card):
                hopeful.active.cards[card] += 1
        return hopeful

    def hopeful_tables(self, table: BaseGame) -> list[BaseGame]:
        """One for each size that a hand may have, since that decides what is discarded and who can be robbed."""
        hands = [self.deals.possible(spot_of(table, name), SIZE) for name in table.named]
        sizes = {0, 1}.union(*(sizes for sizes in hands if len(sizes) > 1))
        return [self.hopeful(table, size) for size in sorted(sizes)]

    # Moves

    def make(self, table: BaseGame, move: Move, doubts_bank: bool) -> Move:
        """Make a move that has its outcome. A `RuleError` spoils this and the table, and `refusal` says it better.

        A roll that does not say what the bank paid was paid in full if it could be, unless one `doubts_bank`.
        """
        player = table.named[move.player]
        if move.kind == "win":
            self._reveal_winning_cards(table, player)
            return confirm(table, move)
        self._see_development_cards(table, player, move)
        self._see_sizes(table, move)
        self._lay_most(table)
        if payment := table.stash_payment(move):
            both = spot_of(table, move.player)._replace(pile=BOTH)
            self._keep(self.deals.given(both, RESOURCES.index(payment.resource), payment.cards))
        sightings = sightings_of(table, move)
        check_keys(move, sightings)
        for sighting in sightings:
            self._see(sighting, table, move, trusts_bank=move.kind == "roll" and not doubts_bank)
        hands = [dict(one.hand) for one in table.players]
        made = table.make(move, None)
        if not sightings:
            self._see_cards_move(table, made, hands)
        if move.kind == "discard":
            self._may_discard = tuple(name for name in self._may_discard if name != move.player)
        else:
            self._may_discard = tuple(table.named) if move.kind == "roll" and table.due else ()
        self.show(table)
        return made

    def _keep(self, *branches: Deals) -> None:
        if not any(branches):
            raise _NoDealError
        self.deals = Deals.any_of(branches)

    def _see_sizes(self, table: BaseGame, move: Move) -> None:
        """What a move shows of the piles' sizes, which earlier moves may have left open."""
        count = sum(move.gives.values())
        if move.kind == "discard":
            self._see_discarding(table, move.player, count)
        elif move.kind == "stash":
            self._keep(self.deals.where(spot_of(table, move.player), SIZE, count))
        elif move.kind == "robber":
            for name in self._may_discard:
                self._see_discarding(table, name, 0)
            if is_theft(move):
                self._keep(self.deals.where(spot_of(table, not_none(move.other), move.from_stash), SIZE, 1))
            else:
                self._see_getting_nothing(self.hopeful(table, size=1), move)

    def _see_discarding(self, table: BaseGame, name: str, count: int) -> None:
        hand, limit = spot_of(table, name), table.rules.hand_limit
        sizes = [size for size in self.deals.possible(hand, SIZE) if discards(size, limit) == count]
        self._keep(self.deals.where(hand, SIZE, min(sizes, default=1), max(sizes, default=0)))

    def _see_getting_nothing(self, hopeful: BaseGame, move: Move) -> None:
        """Of the opponents on the robber's tile, one has nothing there to take."""
        thief = hopeful.named[move.player]
        if any(move.place in tiles and move.other in (None, name) for name, tiles in hopeful.empty_handed(thief)):
            return
        emptied: dict[str, Deals] = {}
        for name, is_stash, tiles in hopeful.robbable_piles(thief):
            if move.place in tiles and move.other in (None, name):
                emptied[name] = emptied.get(name, self.deals).where(spot_of(hopeful, name, is_stash), SIZE, 0, 0)
        if emptied:
            self._keep(*emptied.values())

    def outcomes(self, sighting: Sighting) -> dict[int, list[int]]:
        return sighting.outcomes(self.deals.possible(sighting.spot, sighting.column))

    def _see(self, sighting: Sighting, table: BaseGame, move: Move, trusts_bank: bool) -> None:
        """Follow each outcome that the move leaves open, and lay the likeliest for the engine."""
        outcomes = as_said(move, sighting, self.outcomes(sighting))
        branches = {}
        for leaving, counts in reversed(outcomes.items()):
            deals = self.deals.given(sighting.spot, sighting.column, counts[0], counts[-1])
            for source, target, cards in sighting.transfers(counts[0]):
                deals = deals.after_seen(source, target, sighting.column, cards)
            branches[counts[0]] = deals
            if deals and trusts_bank and leaving in sighting.outcomes([BANK]):
                self.has_trusted_bank |= len(outcomes) > 1
                break
        self._keep(*filter(None, branches.values()))
        likeliest = max(branches, key=lambda count: (bool(branches[count]), branches[count].chances.sum()))
        pile_at(table, sighting.spot)[sighting.resource] = likeliest

    def _see_cards_move(self, table: BaseGame, move: Move, hands_before: list[Pile]) -> None:
        hand = spot_of(table, move.player)
        if is_theft(move):
            pile = spot_of(table, not_none(move.other), move.from_stash)
            loot = range(SIZE) if move.guessed else [RESOURCES.index(not_none(move.resource))]
            self._keep(self.deals.after_draw(pile, hand, loot))
            return
        target = hand._replace(pile=STASH) if move.kind == "stash" else THE_BANK
        changes = [
            (after - before[resource], Spot(seat), column)
            for seat, (player, before) in enumerate(zip(table.players, hands_before, strict=True))
            for column, (resource, after) in enumerate(player.hand.items())
            if after != before[resource]
        ]
        for gain, spot, column in sorted(changes):  # a trade between players goes through the bank, losses first
            giver, taker = (target, spot) if gain > 0 else (spot, target)
            self._keep(self.deals.after_seen(giver, taker, column, abs(gain)))
        if UNKNOWN in move.gives:
            self._keep(self.deals.after_unseen(hand, target, move.gives[UNKNOWN]))

    # Development cards

    def _may_play_unknown(self, table: BaseGame, kind: str) -> bool:
        return table.deck[kind] > 0 and any(card.bought_in != table.turn for card in self.cards[table.active.name])

    def _reveal(self, table: BaseGame, kind: str, card: UnknownCard) -> None:
        player, cards = table.active, list(self.cards[table.active.name])
        cards.remove(card)
        self.cards[player.name], player.unknown_cards = tuple(cards), len(cards)
        self.most_points[player.name] = min(self.most_points[player.name], len(cards))
        pass_cards({kind: 1}, table.deck, player.cards)

    def _see_development_cards(self, table: BaseGame, player: PlayerState, move: Move) -> None:
        """Before the move. That the game goes on shows that the player whose turn it is lacks the points to win."""
        name, cards = table.active.name, self.cards[table.active.name]
        if table.goal and not table.winner:
            self.most_points[name] = min(self.most_points[name], points_short(table, table.active) - 1)
        if move.kind == "buy" and move.guessed:
            self.cards[name] += (UnknownCard(table.turn, 0),)
            self.most_points[name] += 1
        elif move.kind == "play" and not table.may_play(player, kind := not_none(move.card)):
            if self._may_play_unknown(table, kind):
                older = [card for card in cards if card.bought_in != table.turn]
                self._reveal(table, kind, min(older, key=lambda card: card.turns_kept))
        elif move.kind == "end" and not table.card_played:
            self.cards[name] = tuple(UnknownCard(turn, kept + (turn != table.turn)) for turn, kept in cards)

    def _reveal_winning_cards(self, table: BaseGame, player: PlayerState) -> None:
        lacking = points_short(table, player)
        if (
            player is table.active
            and not table.winner
            and lacking <= min(self.most_points[player.name], table.deck["point"])
        ):
            for card in self.cards[player.name][: max(0, lacking)]:
                self._reveal(table, "point", card)
            table.count_points()

    # Refusals

    def refusal(self, table: BaseGame, move: Move, error: RuleError) -> RuleError:
        """Why `make` raised this error, in words that name only the certain cards."""
        with_certain, hopeful = table.copy(), self.hopeful(table)
        if move.gets and holds(hopeful.named[move.player].hand, move.gives):  # then the other side is at fault
            with_certain.named[move.player].hand |= move.gives
        reason = _reason(with_certain, move)
        if move.seen and not isinstance(error, _NoDealError) and not _reason(hopeful, move):
            return error  # about what the table saw
        if reason is None:
            return RuleError(_NO_DEAL) if isinstance(error, _NoDealError) else error
        with_any_cards = table.copy()
        lay(with_any_cards, np.full_like(self.deals.high[..., 0], ALL_RESOURCE_CARDS), piles_on(table)[..., SIZE])
        is_about_cards = move.kind in ("play", "win") or str(_reason(with_any_cards, move)) != str(reason)
        if is_about_cards and (piles := _piles_with_unknown_cards(table, move)):
            return RuleError(f"{reason}. That counts only the known cards; {piles}, and {_NO_DEAL}")
        return reason


def _reason(table: BaseGame, move: Move) -> RuleError | None:
    """Why the engine refuses a move; None if it does not."""
    try:
        if move.kind == "win":
            confirm(table, move)
        else:
            table.make(move, Luck(0))
    except RuleError as error:
        return error
    return None


def _piles_with_unknown_cards(table: BaseGame, move: Move) -> str:
    """Of those that this move draws on, as in "blue's hand is 2 wool 3 ?"."""
    mover = table.named[move.player]
    if move.kind == "win" or (move.kind == "play" and not mover.cards[not_none(move.card)]):
        return f"{mover.name}'s development cards include {mover.unknown_cards} ?" if mover.unknown_cards else ""
    piles: dict[str, Cards] = {}
    if move.kind not in ("robber", "play"):
        piles[f"{mover.name}'s hand"] = shown_cards(mover.hand, mover.unknown_hand)
    if table.stash_payment(move):
        piles[f"{mover.name}'s stash"] = shown_cards(mover.stash, mover.unknown_stash)
    other = table.named[move.other] if move.other else None
    if other and move.from_stash:
        piles[f"{other.name}'s stash"] = shown_cards(other.stash, other.unknown_stash)
    elif other:
        piles[f"{other.name}'s hand"] = shown_cards(other.hand, other.unknown_hand)
    elif not holds(table.bank, move.gets):
        piles["the bank"] = shown_cards(table.bank, table.unknown_bank)
    return ", ".join(f"{name} is {cards}" for name, cards in piles.items() if UNKNOWN in cards)


def confirm(table: BaseGame, claim: Move) -> Move:
    """Give back a claim of a win if it is true, and otherwise say why not."""
    player = table.named[claim.player]
    if table.winner is player:
        return claim
    if table.winner:
        why = f"{table.winner.name} has (rules B10, R7, G5)"
    elif not table.goal:
        why = f"the {race_named(table.variant).piece} has not finished (rule G5)"
    elif player is not table.active:
        why = f"it is {table.active.name}'s turn, and a player wins only on their own (rule B10)"
    else:
        why = f"that takes {table.goal} points, and {player.name} has {table.points(player)} (rule B10)"
    raise RuleError(f"{player.name} has not won: {why}")
