"""What a `Game` keeps behind its public face: the engine's table, the moves, and what is known of unseen cards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from catan_lab.board.building import BANK
from catan_lab.board.resources import UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.errors import RuleError
from catan_lab.game.dealing import Dealer
from catan_lab.game.deals import SIZE, Spot
from catan_lab.game.position import Viewer, hide_from, lay_out, with_unknown_cards
from catan_lab.game.sightings import Sighting, as_said, check_keys, pile_at, sightings_of
from catan_lab.game.unknown import UnknownCards, confirm, is_theft, lay, piles_on
from catan_lab.races import VARIANTS

ONLOOKER = ""  # as a viewer: no player has this name, so it sees only what is open to all
_DEALS_FOR_A_GUESS = 8  # a few, since one may run into a dead end


@dataclass
class GameRecord:
    """A game as the rest of the kit reads it. Get it as `game.record`. An undo gives the game another one."""

    table: BaseGame  # after the last move, with the cards that are certain
    position: dict[str, Any] | None  # that the game starts from, in its plain form; None for the usual opening
    luck: Luck
    moves: list[Move] = field(default_factory=list)
    unknown: UnknownCards | None = None  # from the first card that nobody saw
    doubt_from: int | None = None  # the index of the first move that fits only if some roll found the bank short
    loaded_from: int | None = None  # the checksum of its file, if that has no comments that a save would lose
    viewer: Viewer | None = None  # in a record from `seen_by`
    _guess: BaseGame | None = None
    # What `_doubting_bank` and `seen_by` last gave, which only needs to catch up. Copies share these.
    _wider: GameRecord | None = None
    _views: dict[Viewer, tuple[GameRecord, GameRecord]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.unknown and any(player.has_unknown_cards for player in self.table.players):
            self.unknown = UnknownCards(self.table)

    @property
    def doubts_bank(self) -> bool:
        return self.doubt_from is not None

    @property
    def has_unknown_piles(self) -> bool:
        """Whether any "?" stands for more than a card drawn or stolen."""
        return bool(with_unknown_cards(self.position)) or any(UNKNOWN in move.gives for move in self.moves)

    def copy(self) -> GameRecord:
        """A separate record. A move replaces `unknown`, and never changes it, so the two can share that."""
        return replace(self, table=self.table.copy(), moves=list(self.moves), _guess=None)

    def fresh_table(self) -> BaseGame:
        """The table before the first move."""
        table = VARIANTS[self.table.variant].new_table(self.table.board, self.table.rules, list(self.table.named))
        if self.position is not None:
            lay_out(table, self.position)
            if self.viewer is not None:
                hide_from(self.viewer, table, self.position)
        return table

    # Moving

    def play(self, move: Move, luck: Luck | None = None) -> Move:
        """Make any move, and give it back with its outcome. One that is refused changes nothing."""
        try:
            return self.extend(move, luck)
        except RuleError:
            wider = self._doubting_bank()
            if wider is None or not wider.allows(move):
                raise
        self.table, self.unknown, self.doubt_from, self._views = wider.table.copy(), wider.unknown, len(self.moves), {}
        return self.extend(move, luck)

    def extend(self, move: Move, luck: Luck | None) -> Move:
        """As `play`, but with no second thoughts about the bank."""
        if move.kind == "win" and self.table.winner:
            return confirm(self.table, move)  # it says only what the moves already say
        if self.unknown or move.guessed:
            made = self._make_with_unknown_cards(self._with_outcome(move, luck))
        elif move.kind == "win":
            return confirm(self.table, move)
        else:
            if move.seen:
                self._check_seen(self.table.copy().make(move, luck)._replace(seen=move.seen))
            made = self.table.make(move, luck)
        self.moves.append(made._replace(seen=move.seen) if move.seen else made)
        return self.moves[-1]

    def _check_seen(self, move: Move) -> None:
        sightings = sightings_of(self.table, move)
        check_keys(move, sightings)
        for sighting in sightings:
            as_said(move, sighting, self.outcomes(sighting))

    def _with_outcome(self, move: Move, luck: Luck | None) -> Move:
        """With the roll or the card that chance decides, if it has none yet."""
        if not self.unknown or not self.table.awaits_chance(move):
            return move
        with suppress(RuleError):
            if is_theft(move):  # the card comes from a likely pile, if the guess allows the theft
                return self.guess.copy().make(move, luck)
        try:
            return self.unknown.hopeful(self.table, size=1).make(move, luck)._replace(seen=move.seen)
        except RuleError as error:
            raise self.unknown.refusal(self.table, move, error) from None

    def _make_with_unknown_cards(self, move: Move) -> Move:
        before = self.unknown or UnknownCards(self.table.copy())
        table, unknown = self.table.copy(), before.copy()
        try:
            made = unknown.make(table, move, self.doubts_bank)
        except RuleError as error:
            raise before.refusal(self.table, move, error) from None
        self.table, self.unknown, self._guess = table, unknown, None
        return made

    def _doubting_bank(self) -> GameRecord | None:
        """The same moves, where any roll that does not say so may have found the bank short; None if none can have."""
        if self.doubts_bank or not self.unknown or not self.unknown.has_trusted_bank:
            return None
        wider = self._wider.copy() if self._wider else replace(self, doubt_from=0).replayed([])
        for move in self.moves[len(wider.moves) :]:
            wider.play(move)
        self._wider = wider
        return wider

    def replayed(self, moves: Sequence[Move]) -> GameRecord:
        record = GameRecord(
            self.fresh_table(), self.position, self.luck, doubt_from=self.doubt_from, viewer=self.viewer
        )
        for move in moves:
            record.play(move)
        return record

    def at(self, count: int) -> GameRecord:
        """A separate record of the first moves."""
        if count == len(self.moves):
            return self.copy()
        return replace(self, doubt_from=None).replayed(self.moves[:count])

    def replay(self) -> Iterator[tuple[Move | None, GameRecord]]:
        """One separate record, before the first move and after each."""
        record = self.replayed([])
        yield None, record
        for move in self.moves:
            yield record.play(move), record

    def steps(self) -> Iterator[tuple[Move | None, BaseGame]]:
        """A separate table before the first move and after each. Later moves may change it."""
        return ((move, record.table) for move, record in self.replay())

    # What may happen next

    def _widest(self) -> GameRecord:
        """A short bank leaves hands smaller, which matters to discards and thefts."""
        is_about_sizes = any(kind == "robber" for _, kind in self.table.due)
        return (self._doubting_bank() if is_about_sizes else None) or self

    def hopeful_tables(self) -> list[BaseGame]:
        """Any move that some deal allows is legal on one of these."""
        widest = self._widest()
        return widest.unknown.hopeful_tables(widest.table) if widest.unknown else [self.table]

    def legal_moves(self, kinds: Sequence[str]) -> list[Move]:
        """All players' moves of these kinds that some deal allows."""
        tables = self.hopeful_tables()
        listed = [
            move
            for name in self.table.named
            for kind in kinds
            for table in tables
            for move in table.legal(table.named[name], kind)
        ]
        return list(filter(self._widest().allows, dict.fromkeys(listed))) if self.unknown else listed

    def allows(self, move: Move) -> bool:
        if is_theft(move) and not move.resource:
            move = move._replace(guessed=True)
        with suppress(RuleError):
            return bool(self.copy().extend(move, self.luck))
        return False

    # What the table sees

    def outcomes(self, sighting: Sighting) -> dict[int, list[int]]:
        if self.unknown:
            return self.unknown.outcomes(sighting)
        return sighting.outcomes([pile_at(self.table, sighting.spot)[sighting.resource]])

    def open_sightings(self, move: Move) -> list[Sighting]:
        """Those of a coming move that it does not say, and that cannot be worked out."""
        unsaid = [one for one in sightings_of(self.table, move) if one.key not in dict(move.seen)]
        return [sighting for sighting in unsaid if len(self.outcomes(sighting)) > 1]

    def with_sightings(self, move: Move) -> Move:
        """A coming move that also says all which can be worked out, unless some of it cannot."""
        if self.open_sightings(move):
            return move
        worked_out = {sighting.key: min(self.outcomes(sighting)) for sighting in sightings_of(self.table, move)}
        return move._replace(seen=tuple((worked_out | dict(move.seen)).items()))

    def follow(self, move: Move, ahead: BaseGame) -> None:
        """Make a move that was just made on a table which shows more. Its winner's point cards may be unknown here."""
        self.play(move)
        if ahead.winner and not self.table.winner:
            self.play(Move(ahead.winner.name, "win"))

    def seen_by(self, name: str, counts_bank: bool = True) -> GameRecord:
        """The game as one player, or the `ONLOOKER`, would have recorded it."""
        viewer = Viewer(name, counts_bank)
        if viewer in self._views:
            seen, known = (record.copy() for record in self._views[viewer])
        else:
            seen, known = replace(self, viewer=viewer).replayed([]), self.replayed([])
        for move in self.moves[len(known.moves) :]:
            told = known.with_sightings(move) if seen.unknown else move._replace(seen=())
            known.play(move)
            seen.follow(_as_seen_by(name, told), known.table)
        self._views = self._views | {viewer: (seen, known)}
        return seen

    # Guesses

    @property
    def guess(self) -> BaseGame:
        """The table with one of the possible deals, which the seed picks. Bots play on it, by way of `make`."""
        if self.unknown is None:
            return self.table
        if self._guess is None:
            source, guess = stream(self.luck.seed, f"guess {len(self.moves)}"), self.table.copy()
            sizes = piles_on(self.table)[..., SIZE]
            dealer = Dealer(self.table, self.unknown, sizes, _DEALS_FOR_A_GUESS, source.getrandbits(32))
            dealer.deal(guess, source)
            self._guess = guess
        return self._guess

    def make(self, move: Move) -> None:
        """A quick `play`, for a move that is legal on the `guess`. It says whatever the record could not work out."""
        if self.unknown is None:
            self.moves.append(self.table.make(move, self.luck))
            return
        guess = self.guess
        before = GameRecord(guess.copy(), None, self.luck)
        made = guess.make(move, self.luck)
        self.follow(before.with_sightings(made) if self.open_sightings(made) else made, guess)
        self._guess = guess

    def table_with_mean_cards(self) -> BaseGame:
        """Each pile has about its mean resource cards. Unlike guesses, these change little from move to move."""
        if self.unknown is None:
            return self.table
        table, deals, piles = self.table.copy(), self.unknown.deals, piles_on(self.table)
        for seat, pile in np.ndindex(len(table.players), 2):
            means, cards = deals.means(Spot(seat, pile)) @ deals.chances, piles[seat, pile]
            while cards[:SIZE].sum() < cards[SIZE]:
                cards[(means - cards[:SIZE]).argmax()] += 1
        piles[-1, 0, :SIZE] = (BANK - piles[:-1, :, :SIZE].sum(axis=(0, 1))).clip(min=0)
        lay(table, piles, piles[..., SIZE])
        return table


def _as_seen_by(viewer: str, move: Move) -> Move:
    """A stolen card is seen by thief and victim, and one that is bought or stashed by its holder alone."""
    if viewer in (move.player, move.other):
        return move
    if move.kind == "stash":
        return move._replace(gives=Cards({UNKNOWN: sum(move.gives.values())}), guessed=True)
    return move._replace(card=None, resource=None, guessed=True) if move.kind == "buy" or is_theft(move) else move
