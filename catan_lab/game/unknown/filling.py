"""Making moves on a table whose unknown cards are filled in with guesses."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import holds
from catan_lab.errors import CatanError
from catan_lab.game.guesses import make_guessing
from catan_lab.game.position import Filling, evenly_from

FreshTable = Callable[[Filling], BaseGame]  # gives the table before the first move


class Record(NamedTuple):
    """A game's moves with their guesses, and the table after them. A theft or a purchase holds its own guess."""

    table: BaseGame
    moves: list[Move]
    filling: Filling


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


def filling_before(index: int, filling: Filling) -> Filling:
    """A copy with only the guesses for the position, and for the moves before this index."""
    return {slot: guess for slot, guess in filling.items() if not isinstance(slot, int) or slot < index}


def replay(fresh: FreshTable, moves: Sequence[Move], filling: Filling, luck: Luck | None = None) -> Record:
    """A separate record of these moves, as far as they are legal with this filling."""
    kept = filling_before(len(moves), filling)
    record = Record(fresh(kept), [], kept)
    for index, move in enumerate(moves):
        try:
            record.moves.append(make_filled(record.table, move, index, kept, luck))
        except CatanError:
            break
    return record


def without_guess(move: Move) -> Move:
    """A move as users see it: "buy ?" for "buy knight?"."""
    return move._replace(card=None, resource=None) if move.guessed else move
