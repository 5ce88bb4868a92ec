"""What a `Game` keeps behind its public face: the engine's table, the moves, and the guesses for unknown cards."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import holds
from catan_lab.errors import CatanError
from catan_lab.game.guesses import make_guessing
from catan_lab.game.position import Filling, evenly_from, lay_out
from catan_lab.races import VARIANTS


@dataclass
class GameRecord:
    """A game as the rest of the kit reads it, with every hidden card and guess. Get it as `game.record`.

    A move or an undo may give the game another record, so do not keep one.
    """

    table: BaseGame  # after the last move
    position: dict[str, Any] | None  # that the game starts from, in its plain form; None for the usual opening
    moves: list[Move]  # a guessed theft or purchase holds its own guess
    filling: Filling  # the guesses for all other unknown cards; empty just if the game has none
    luck: Luck
    loaded_from: int | None = None  # the checksum of its file, if that has no comments that a save would lose

    def make(self, move: Move) -> None:
        """A quick `game.play`, for moves that need no reading and no guessing."""
        self.moves.append(self.table.make(move, self.luck))

    def fresh_table(self, filling: Filling | None = None) -> BaseGame:
        """The table before the first move, with the record's own guesses unless others are given."""
        table = VARIANTS[self.table.variant].new_table(self.table.board, self.table.rules, list(self.table.named))
        if self.position is not None:
            lay_out(table, self.position, self.filling if filling is None else filling)
        return table

    def steps(self) -> Iterator[tuple[Move | None, BaseGame]]:
        """One separate table, before the first move and after each. The moves are as in `game.moves`."""
        table = self.fresh_table()
        yield None, table
        for index, move in enumerate(self.moves):
            made = make_filled(table, move, index, self.filling)
            yield without_guess(made) if self.filling else made, table

    def replayed(self, moves: Sequence[Move], filling: Filling, luck: Luck | None = None) -> Self:
        """A separate record of these moves, as far as they are legal with this filling."""
        kept = filling_before(len(moves), filling)
        record = replace(self, table=self.fresh_table(kept), moves=[], filling=kept)
        for index, move in enumerate(moves):
            try:
                record.moves.append(make_filled(record.table, move, index, kept, luck))
            except CatanError:
                break
        return record


def filling_before(index: int, filling: Filling) -> Filling:
    """A copy with only the guesses for the position, and for the moves before this index."""
    return {slot: guess for slot, guess in filling.items() if not isinstance(slot, int) or slot < index}


def make_filled(table: BaseGame, move: Move, index: int, filling: Filling, luck: Luck | None = None) -> Move:
    """Make the move with this index. If its guess is missing or impossible, a new one is put in the `filling`."""
    if UNKNOWN not in move.gives:
        return make_guessing(table, move, luck)
    hand = table.named[move.player].hand
    guess = filling.get(index)
    if guess is None or not holds(hand, _with_guess(move.gives, guess)):
        guess = evenly_from(Counter(hand) - Counter(move.gives), move.gives[UNKNOWN])
        # What the hand lacks is asked for all the same, so that the engine refuses the move by its true size.
        guess[RESOURCES[0]] += move.gives[UNKNOWN] - guess.total()
    table.make(move._replace(gives=_with_guess(move.gives, guess)), None)
    filling[index] = guess
    return move


def _with_guess(cards: Cards, guess: Mapping[str, int]) -> Cards:
    return Cards.of(cards[resource] + guess.get(resource, 0) for resource in RESOURCES)


def without_guess(move: Move) -> Move:
    """A move as users see it: "buy ?" for "buy knight?"."""
    return move._replace(card=None, resource=None) if move.guessed else move
