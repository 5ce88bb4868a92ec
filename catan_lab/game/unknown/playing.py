"""What a `Game` does otherwise when it has unknown cards."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from catan_lab._checks import not_none
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.game.unknown.certain import CertainCards, ShownCards
from catan_lab.game.unknown.filling import Record, replay, without_guess
from catan_lab.game.unknown.refusals import refusal
from catan_lab.game.unknown.search import Search

if TYPE_CHECKING:
    from catan_lab.game.game import Game


def play(game: Game, move: Move, search: Search) -> Move:
    """Make a move, with other guesses if need be. An illegal move changes nothing."""
    try:
        record, made = search.extend(_record_of(game), move)
    except RuleError as error:
        spare = replay(game._fresh_table, game._moves, game._filling).table
        raise refusal(spare, shown_cards(game), move, error) from None
    game._table, game._moves, game._filling = record
    return made


def drop_guessed_win(game: Game) -> None:
    """For a game that has just been set up or cut short, which may have lost the "wins" that its guesses served."""
    game._table, game._moves, game._filling = Search(game._fresh_table).without_guessed_win(_record_of(game))


def _record_of(game: Game) -> Record:
    return Record(game._table, game._moves, game._filling)


def shown_steps(game: Game) -> Iterator[tuple[Move | None, BaseGame, ShownCards]]:
    """One table and its cards as users are shown them, before the first move and after each."""
    shown = ShownCards()
    for move, table in game._steps():
        if move:
            shown.see(move, table)
        elif game._filling:
            shown = CertainCards(table, game._position)
        yield move, table, shown


def certain_cards(game: Game) -> ShownCards:
    """As `shown_cards`, but a guessed purchase or theft shows as "?" too, where `game.player` gives the guess."""
    if game._filling or not game.guesses:
        return shown_cards(game)
    steps = game._steps()
    _, start = next(steps)
    shown = CertainCards(start, game._position)
    for move, table in steps:
        shown.see(without_guess(not_none(move)), table)
    return shown


def shown_cards(game: Game) -> ShownCards:
    """The cards after the last move, as users are shown them."""
    if not game._filling:
        return ShownCards()
    *_, (_, _, shown) = shown_steps(game)
    return shown
