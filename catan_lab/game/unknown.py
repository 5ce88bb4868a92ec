"""Playing a game with unknown cards, and showing only what is certain of them.

A card is certain if it is there under every filling. The piles' sizes are the engine's. They too can rest on a guess,
after a monopoly or a step from a stash with unknown cards, so nothing is concluded from such a size.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from catan_lab._checks import not_none
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards, cards_in
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile, Player, PlayerState, player_record, spread
from catan_lab.errors import RuleError
from catan_lab.game import revising
from catan_lab.game.counting import Sight
from catan_lab.game.dealing import DevelopmentCount
from catan_lab.game.guesses import make_guessing, with_card, without_idle_claims
from catan_lab.game.position import Filling, harmless_card
from catan_lab.game.record import GameRecord, make_filled, without_guess
from catan_lab.game.revising import Revision, Scope, is_advance, is_theft
from catan_lab.races import VARIANTS

# The quickest first: a wider scope can mend more, and takes longer to solve. A usual game has fewer than 40 guesses.
_SCOPES = (
    Scope(40, bank_may_run_short=False),
    Scope(40, bank_may_run_short=True),
    Scope(300, bank_may_run_short=False),
)
_ROUNDS = 4  # a move can lack two things, such as a knight that is held and a game that has not ended
_NO_GUESS_FITS = "no choice for the unknown cards fits the moves so far and this one"


class Search:
    """Revises the guesses of one game. It gives up once it has replayed `work` moves, over all calls."""

    def __init__(self, luck: Luck | None = None, work: float = math.inf) -> None:
        self._work = work
        self._luck = luck

    @property
    def is_exhausted(self) -> bool:
        return self._work <= 0

    def play(self, record: GameRecord, move: Move) -> tuple[GameRecord, Move]:
        """The record with one more move, and that move as it was made. The old one is used up, unless this raises."""
        try:
            return self._extend(record, move)
        except RuleError as error:
            raise _refusal(record, move, error) from None

    def _extend(self, record: GameRecord, move: Move) -> tuple[GameRecord, Move]:
        """As `play`, but the error is the engine's under the present guesses, so it is not fit to be shown."""
        if move.kind == "buy" and move.guessed:
            move = with_card(move, harmless_card(record.table.deck))
        table = record.table
        had_stash, bank, was_open = any(table.named[move.player].stash.values()), dict(table.bank), not table.winner
        try:
            record.moves.append(make_filled(table, move, len(record.moves), record.filling, self._luck))
        except RuleError:
            revised = self._revise(record, move)
            if revised is None:
                raise
            record = revised
        else:
            if _may_have_likelier_effect(move, table, had_stash, bank):
                record = self._if_legal(record, revising.other_resources(record, None, _SCOPES[0]))
        made = record.moves[-1]
        if made.kind == "win":
            claimed = revising.with_first_purchases(record)
            if len(without_idle_claims(claimed)) < len(claimed):
                record.moves.pop()
        return (self.without_guessed_win(record) if was_open else record), made

    def without_guessed_win(self, record: GameRecord) -> GameRecord:
        """Guessed point cards win only when their holder says so, or when the deck leaves no other guess."""
        if record.table.won_by != "points" or any(move.kind == "win" for move in record.moves):
            return record
        return self._if_legal(record, revising.other_development_cards(record, None))

    def _if_legal(self, record: GameRecord, revision: Revision | None) -> GameRecord:
        """The record with the revised guesses, if its moves are legal with them, and otherwise as it is."""
        if revision is None or self.is_exhausted:
            return record
        revised = self._replay(record, *revision)
        return revised if len(revised.moves) == len(record.moves) else record

    def _revise(self, record: GameRecord, move: Move) -> GameRecord | None:
        moves = [*record.moves, move]
        for _ in range(_ROUNDS):
            if self.is_exhausted:
                return None
            furthest = None
            for revised_moves, filling in self._revisions(record, refused=moves[len(record.moves)]):
                attempt = self._replay(record, [*revised_moves, *moves[len(revised_moves) :]], filling)
                if len(attempt.moves) == len(moves):
                    return attempt
                is_new = (attempt.moves, attempt.filling) != (record.moves, record.filling)
                if is_new and (furthest is None or len(attempt.moves) > len(furthest.moves)):
                    furthest = attempt
            if furthest is None:
                return None
            record = furthest
        return None

    def _revisions(self, record: GameRecord, refused: Move) -> Iterator[Revision]:
        about_development = refused.kind in ("buy", "play", "win") or record.table.over
        if about_development and (revision := revising.other_development_cards(record, refused)):
            yield revision
        guesses = sum(move.guessed for move in record.moves)
        for scope in _SCOPES if guesses > _SCOPES[0].guesses else _SCOPES[:-1]:
            if revision := revising.other_resources(record, refused, scope):
                yield revision

    def _replay(self, record: GameRecord, moves: Sequence[Move], filling: Filling) -> GameRecord:
        self._work -= len(moves)
        return record.replayed(moves, filling, self._luck)


def _may_have_likelier_effect(move: Move, table: BaseGame, had_stash: bool, bank_before: Pile) -> bool:
    """Whether a move just made was a step that a stash may have paid, or a roll that the bank could not pay."""
    if move.kind == "roll":
        claims = revising.claims_of(table, not_none(table.roll))
        return any(claimed.total() > bank_before[resource] for resource, claimed in claims.items())
    return had_stash and is_advance(table, move)


class ShownCards:
    """For a game without unknown cards, which shows all that lies on the table."""

    has_unknown_cards = False

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""

    def bank(self, table: BaseGame) -> Cards:
        return cards_in(table.bank)

    def player(self, table: BaseGame, player: PlayerState) -> Player:
        return player_record(player, table.points(player), openly=True)

    def stripped(self, player: PlayerState) -> PlayerState:
        """The player with only their certain cards, for reading."""
        return player

    def score(self, table: BaseGame, player: PlayerState) -> int:
        return VARIANTS[table.variant].score(table, player)

    def progress(self, table: BaseGame, player: PlayerState) -> float:
        return table.progress(player)


class _CertainCards(ShownCards):
    """Follows a game with unknown cards from its `start`. `position` is in its plain form."""

    has_unknown_cards = True

    def __init__(self, start: BaseGame, position: Mapping[str, Any] | None) -> None:
        sight = Sight(None, position)
        parts = {name: not_none(sight.typed_start(name)) for name in start.named}
        self._hands = {name: _named(part.get("hand", {})) for name, part in parts.items()}
        self._stashes = {name: _named(part.get("stash", {})) for name, part in parts.items()}
        self._bank = Counter[str]()
        self._development = DevelopmentCount(start, sight)
        self._with_guessed_sizes: set[str] = set()
        self._take_stock(start)

    def see(self, move: Move, table: BaseGame) -> None:
        self._development.see(move, table)
        hand = self._hands[move.player]
        if is_theft(move) and move.guessed:
            victim = table.named[not_none(move.other)]
            certain, left = (self._stashes, victim.stash) if move.from_stash else (self._hands, victim.hand)
            self._pass_unseen(1, victim.name, certain[victim.name], left, hand)
        elif UNKNOWN in move.gives:
            target = self._stashes[move.player] if move.kind == "stash" else self._bank
            hand -= _named(move.gives)
            target += _named(move.gives)
            self._pass_unseen(move.gives[UNKNOWN], move.player, hand, table.named[move.player].hand, target)
        elif move.kind == "play" and move.resource:
            self._see_monopoly(move.player, move.resource)
        elif is_advance(table, move):
            self._see_advance(move.player, table)
        else:
            for player in table.players:
                _follow(self._hands[player.name], self._hands_before[player.name], player.hand)
                _follow(self._stashes[player.name], self._stashes_before[player.name], player.stash)
            _follow(self._bank, self._bank_before, table.bank)
        self._take_stock(table)

    def _pass_unseen(self, count: int, owner: str, source: Counter[str], left: Pile, target: Counter[str]) -> None:
        """Any of the `source` may have gone, and those that the cards `left` have no room for must have."""
        if owner not in self._with_guessed_sizes:
            target += source - Counter(dict.fromkeys(RESOURCES, sum(left.values())))
        source -= Counter(dict.fromkeys(RESOURCES, count))

    def _see_monopoly(self, taker: str, resource: str) -> None:
        for name, hand in self._hands.items():
            if name != taker:
                if name in self._with_guessed_sizes or hand.total() < sum(self._hands_before[name].values()):
                    self._with_guessed_sizes |= {name, taker}
                self._hands[taker][resource] += hand.pop(resource, 0)

    def _see_advance(self, name: str, table: BaseGame) -> None:
        """The stash pays first. Its unknown cards may have paid, or the hand."""
        price = Counter(table.bank) - Counter(self._bank_before)
        beyond_stash = price - self._stashes[name]
        if beyond_stash and self._stashes[name].total() < sum(self._stashes_before[name].values()):
            self._with_guessed_sizes.add(name)
        self._stashes[name] -= price
        self._hands[name] -= beyond_stash
        self._bank += price

    def _take_stock(self, table: BaseGame) -> None:
        """Note the piles for the next move, and that the bank has all the cards that no player can."""
        self._hands_before = {player.name: dict(player.hand) for player in table.players}
        self._stashes_before = {player.name: dict(player.stash) for player in table.players}
        self._bank_before = dict(table.bank)
        piles = [*self._hands.values(), *self._stashes.values()]
        held = [sum(pile[resource] for pile in piles) for resource in RESOURCES]
        unknown = ALL_RESOURCE_CARDS - sum(table.bank.values()) - sum(held)
        for resource, count in zip(RESOURCES, held, strict=True):
            self._bank[resource] = max(self._bank[resource], BANK - count - unknown)

    def bank(self, table: BaseGame) -> Cards:
        return _with_rest_unknown(self._bank, table.bank)

    def player(self, table: BaseGame, player: PlayerState) -> Player:
        certain = self.stripped(player).cards
        guessed = super().player(table, player)
        return guessed._replace(
            hand=_with_rest_unknown(self._hands[player.name], player.hand),
            stash=_with_rest_unknown(self._stashes[player.name], player.stash),
            cards=spread(certain | {UNKNOWN: sum(player.cards.values()) - sum(certain.values())}),
            points=table.points(player) - player.cards["point"] + certain["point"],
        )

    def score(self, table: BaseGame, player: PlayerState) -> int:
        return super().score(*self._with_stripped(table, player))

    def progress(self, table: BaseGame, player: PlayerState) -> float:
        return super().progress(*self._with_stripped(table, player))

    def _with_stripped(self, table: BaseGame, player: PlayerState) -> tuple[BaseGame, PlayerState]:
        """The stripped player, and a table for reading on which they have the player's awards."""
        stripped, for_reading = self.stripped(player), copy(table)
        for_reading.awards = {award: stripped if holder is player else holder for award, holder in table.awards.items()}
        return for_reading, stripped

    def stripped(self, player: PlayerState) -> PlayerState:
        stripped = copy(player)
        stripped.hand = {resource: self._hands[player.name][resource] for resource in RESOURCES}
        stripped.stash = {resource: self._stashes[player.name][resource] for resource in RESOURCES}
        seen = self._development.seen_cards(player.name)
        stripped.cards = {card: seen.count(card) for card in DECK}
        return stripped


def _named(cards: Mapping[str, int]) -> Counter[str]:
    return Counter({resource: count for resource, count in cards.items() if resource != UNKNOWN})


def _follow(certain: Counter[str], before: Pile, after: Pile) -> None:
    """Cards that came or went in the open. What the certain cards could not pay, unknown ones did."""
    if before != after:
        for resource in RESOURCES:
            certain[resource] = max(0, certain[resource] + after[resource] - before[resource])


def _with_rest_unknown(certain: Counter[str], pile: Pile) -> Cards:
    named = Cards.of(certain[resource] for resource in RESOURCES)
    return named.with_unknown(sum(pile.values()) - certain.total())


def _refusal(record: GameRecord, move: Move, error: RuleError) -> RuleError:
    """The engine's reason on a table with only the certain cards. `error` is what it said under the guesses."""
    table, shown = record.replayed(record.moves, record.filling).table, shown_cards(record)  # a table to spoil
    mover = table.named[move.player]
    if move.kind not in table.allowed_kinds(mover) and move.kind != "win":
        return error
    if move.kind == "stash" and table.rules.stash and (size := sum(mover.hand.values())) < sum(move.gives.values()):
        return RuleError(f"{mover.name}'s hand has {size} cards, too few to stash {sum(move.gives.values())} (rule R2)")
    unknown_piles = _unknown_piles(table, shown, move)
    _remove_guesses(table, shown)
    if move.kind == "robber":
        if is_theft(move) and _may_rob(table, move) and unknown_piles:
            cause = f"{move.other} has no {move.resource} to steal (rule B5)"
            return RuleError(f"{cause}: {unknown_piles}, and {_NO_GUESS_FITS}")
        return error
    reason = _reason(table, move) or str(error)
    revising.lend_cards(table, ALL_RESOURCE_CARDS)
    is_about_cards = move.kind in ("discard", "play", "win") or _reason(table, move) != reason
    if is_about_cards and unknown_piles:
        return RuleError(f"{reason}. That counts only the known cards; {unknown_piles}, and {_NO_GUESS_FITS}")
    return RuleError(reason)


def _unknown_piles(table: BaseGame, shown: ShownCards, move: Move) -> str:
    """The piles that this move draws on and that have unknown cards, as in "blue's hand is 2 wool 3 ?"."""
    mover = shown.player(table, table.named[move.player])
    piles: dict[str, Cards | None] = {}
    if move.kind == "win" or (move.kind == "play" and move.card not in (mover.cards or ())):
        count = (mover.cards or ()).count(UNKNOWN)
        return f"{mover.name}'s development cards include {count} ?" if count else ""
    if move.kind not in ("robber", "play"):
        piles[f"{mover.name}'s hand"] = mover.hand
    if is_advance(table, move):
        piles[f"{mover.name}'s stash"] = mover.stash
    if move.other:
        other = shown.player(table, table.named[move.other])
        pile = "stash" if move.from_stash else "hand"
        piles[f"{other.name}'s {pile}"] = other.stash if move.from_stash else other.hand
    elif move.gets and any(shown.bank(table)[resource] < count for resource, count in move.gets.items()):
        piles["the bank"] = shown.bank(table)
    return ", ".join(f"{name} is {cards}" for name, cards in piles.items() if cards and cards[UNKNOWN])


def _remove_guesses(table: BaseGame, shown: ShownCards) -> None:
    """The unknown cards go under a key of their own, which pays for nothing and keeps each pile's size."""

    def as_pile(cards: Cards | None) -> Pile:
        return {kind: cards[kind] if cards else 0 for kind in (*RESOURCES, UNKNOWN)}

    table.bank = as_pile(shown.bank(table))
    for player in table.players:
        record = shown.player(table, player)
        player.cards = shown.stripped(player).cards
        player.hand, player.stash = as_pile(record.hand), as_pile(record.stash)


def _may_rob(table: BaseGame, move: Move) -> bool:
    piles = table.robbable_piles(table.named[move.player])
    is_exposed = any((name, stash) == (move.other, move.from_stash) and move.place in on for name, stash, on in piles)
    return is_exposed and move.place != table.robber


def _reason(table: BaseGame, move: Move) -> str | None:
    """Why the engine refuses a move; None if it does not."""
    try:
        make_guessing(table, move._replace(guessed=move.guessed and move.kind == "buy"), Luck(0))
    except RuleError as error:
        return str(error)
    return None


def shown_steps(record: GameRecord) -> Iterator[tuple[Move | None, BaseGame, ShownCards]]:
    """One table and its cards as users are shown them, before the first move and after each."""
    shown = ShownCards()
    for move, table in record.steps():
        if move:
            shown.see(move, table)
        elif record.filling:
            shown = _CertainCards(table, record.position)
        yield move, table, shown


def shown_cards(record: GameRecord) -> ShownCards:
    """The cards after the last move, as users are shown them."""
    return certain_cards(record) if record.filling else ShownCards()


def certain_cards(record: GameRecord) -> ShownCards:
    """As `shown_cards`, but a guessed purchase or theft shows as "?" too, where `game.player` gives the guess."""
    if not record.filling and not any(move.guessed for move in record.moves):
        return ShownCards()
    shown = _CertainCards(record.fresh_table(), record.position)
    for move, table in record.steps():
        if move:
            shown.see(without_guess(move), table)
    return shown
