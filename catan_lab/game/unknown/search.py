"""Adding moves to a game with unknown cards, and revising its guesses where a move needs that."""

import math
from collections.abc import Iterator, Sequence

from catan_lab._checks import not_none
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile
from catan_lab.errors import RuleError
from catan_lab.game import wins
from catan_lab.game.guesses import with_card
from catan_lab.game.position import Filling, harmless_card
from catan_lab.game.unknown.development_guesses import other_development_cards, with_first_purchases
from catan_lab.game.unknown.filling import FreshTable, Record, make_filled, replay
from catan_lab.game.unknown.resource_guesses import Scope, claims_of, is_advance, other_resources

# The quickest first. A usual game has fewer than 40 guesses. Set by trial.
_SCOPES = (
    Scope(40, bank_may_run_short=False),
    Scope(40, bank_may_run_short=True),
    Scope(300, bank_may_run_short=False),
)
_ROUNDS = 4  # a move can lack two things, such as a knight that is held and a game that has not ended

Revision = tuple[list[Move], Filling]


class Search:
    """Revises the guesses of one game. It gives up once it has replayed `work` moves, over all calls."""

    def __init__(self, fresh: FreshTable, luck: Luck | None = None, work: float = math.inf) -> None:
        self._fresh = fresh
        self._work = work
        self._luck = luck

    @property
    def is_exhausted(self) -> bool:
        return self._work <= 0

    def extend(self, record: Record, move: Move) -> tuple[Record, Move]:
        """The record with one more move, and that move as it was made. The old record is used up, unless this raises.

        The error is the engine's under the present guesses, so it is not fit to be shown.
        """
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
                record = self._if_legal(record, other_resources(self._fresh, record, None, _SCOPES[0]))
        made = record.moves[-1]
        if made.kind == "win":
            claimed = with_first_purchases(record)
            if len(wins.without_idle_claims(claimed)) < len(claimed):
                record.moves.pop()
        return (self.without_guessed_win(record) if was_open else record), made

    def without_guessed_win(self, record: Record) -> Record:
        """Guessed point cards win only when their holder says so, or when the deck leaves no other guess."""
        if record.table.won_by != "points" or any(move.kind == "win" for move in record.moves):
            return record
        return self._if_legal(record, other_development_cards(self._fresh, record, None))

    def _if_legal(self, record: Record, revision: Revision | None) -> Record:
        """The record with the revised guesses, if its moves are legal with them, and otherwise as it is."""
        if revision is None or self.is_exhausted:
            return record
        revised = self._replay(*revision)
        return revised if len(revised.moves) == len(record.moves) else record

    def _revise(self, record: Record, move: Move) -> Record | None:
        moves = [*record.moves, move]
        for _ in range(_ROUNDS):
            if self.is_exhausted:
                return None
            furthest = None
            for revised_moves, filling in self._revisions(record, refused=moves[len(record.moves)]):
                attempt = self._replay([*revised_moves, *moves[len(revised_moves) :]], filling)
                if len(attempt.moves) == len(moves):
                    return attempt
                is_new = (attempt.moves, attempt.filling) != (record.moves, record.filling)
                if is_new and (furthest is None or len(attempt.moves) > len(furthest.moves)):
                    furthest = attempt
            if furthest is None:
                return None
            record = furthest
        return None

    def _revisions(self, record: Record, refused: Move) -> Iterator[Revision]:
        about_development = refused.kind in ("buy", "play", "win") or record.table.over
        if about_development and (revision := other_development_cards(self._fresh, record, refused)):
            yield revision
        guesses = sum(move.guessed for move in record.moves)
        for scope in _SCOPES if guesses > _SCOPES[0].guesses else _SCOPES[:-1]:
            if revision := other_resources(self._fresh, record, refused, scope):
                yield revision

    def _replay(self, moves: Sequence[Move], filling: Filling) -> Record:
        self._work -= len(moves)
        return replay(self._fresh, moves, filling, self._luck)


def _may_have_likelier_effect(move: Move, table: BaseGame, had_stash: bool, bank_before: Pile) -> bool:
    """Whether a move just made was a step that a stash may have paid, or a roll that the bank could not pay."""
    if move.kind == "roll":
        claims = claims_of(table, not_none(table.roll))
        return any(claimed.total() > bank_before[resource] for resource, claimed in claims.items())
    return had_stash and is_advance(table, move)
