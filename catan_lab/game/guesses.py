"""Filling in the cards that nobody saw drawn or stolen, so that the later moves stay legal.

The search is best-first. It replays the game under one set of guesses, and where a move fails, it tries changing each
guess that could be to blame, the latest first. Whichever set gets furthest is improved next.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.board.building import DECK
from catan_lab.board.resources import RESOURCES
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile
from catan_lab.errors import CatanError
from catan_lab.game import wins

# The search gives up after replaying so many moves: for a file, and for one move that a player is waiting on.
FILE_WORK = 1_000_000
MOVE_WORK = 100_000
_SET_UP_WORK = 50  # what a fresh table counts as, in moves, so that short attempts use up the work too; set by trial

Change = dict[int, str]  # new cards for some guesses, by the index of their move


class Attempt(NamedTuple):
    """How far a game got under one set of guesses: the moves made, and the error of the next, if any."""

    table: BaseGame
    made: list[Move]
    error: CatanError | None


def with_card(move: Move, card: str) -> Move:
    """A purchase or a theft, with this card as its outcome."""
    return move._replace(card=card) if move.kind == "buy" else move._replace(resource=card)


def make_guessing(table: BaseGame, move: Move, luck: Luck | None = None) -> Move:
    """Make any move. A guess stays if it is possible, and otherwise becomes the likeliest card."""
    if move.kind == "win":
        return wins.confirm(table, move)
    if not move.guessed:
        return table.make(move, luck)
    pile = _pile_drawn_from(table, move)
    card = move.outcome
    if not isinstance(card, str) or not pile[card]:
        card = max(pile, key=pile.__getitem__)
    return table.make(with_card(move, card), None)._replace(guessed=True)


def _pile_drawn_from(table: BaseGame, move: Move) -> Pile:
    if move.kind == "buy":
        return table.deck
    victim = table.named[not_none(move.other)]
    return victim.stash if move.from_stash else victim.hand


def _replay(table: BaseGame, moves: Sequence[Move], luck: Luck | None) -> Attempt:
    made: list[Move] = []
    try:
        for move in moves:
            made.append(make_guessing(table, move, luck))
    except CatanError as error:
        return Attempt(table, made, error)
    return Attempt(table, made, None)


def _changes(fresh: Callable[[], BaseGame], attempt: Attempt, failed: Move) -> Iterator[Change]:
    """Other guesses that might let the failed move pass, the most promising first."""
    if failed.kind == "win":
        # A win may take several point cards, which changing one guess at a time would seldom find.
        if dealt := wins.redeal(fresh(), attempt.table, attempt.made, failed.player):
            yield dealt
        return
    if attempt.table.over and attempt.made and attempt.made[-1].kind == "win":
        return  # the game ends there under any guesses
    for index, card in _single_changes(attempt, failed):
        yield {index: card}


def _single_changes(attempt: Attempt, failed: Move) -> list[tuple[int, str]]:
    """Each guess that could be to blame, as its move's index, with each other card that it could have been."""
    involved = {failed.player, failed.other, attempt.table.mover.name} - {None}
    wanted = {failed.card, failed.resource, *failed.gives, *failed.gets}
    purchases_matter = failed.kind in ("play", "buy") or attempt.table.over
    changes = []
    for index, move in reversed(list(enumerate(attempt.made))):
        if move.guessed and (purchases_matter or move.kind != "buy"):
            cards = DECK if move.kind == "buy" else RESOURCES
            changes += [(index, card) for card in cards if card != move.outcome]

    def doubts(change: tuple[int, str]) -> tuple[bool, bool, bool]:
        """The reasons to try a change late, the weightiest first."""
        index, card = change
        move = attempt.made[index]
        is_unlikely_purchase = move.kind == "buy" and failed.kind != "play"
        is_between_others = involved.isdisjoint({move.player, move.other})
        return is_unlikely_purchase, is_between_others, card not in wanted

    return sorted(changes, key=doubts)


class _Frontier:
    """The failed attempts that have changes left to try. Of those that got furthest, the oldest comes first."""

    def __init__(self, fresh: Callable[[], BaseGame], moves: Sequence[Move]) -> None:
        self._fresh = fresh
        self._moves = moves
        self._heap: list[tuple[int, int, list[Move], Iterator[Change]]] = []
        self._seen: set[tuple[object, ...]] = set()

    def add(self, attempt: Attempt) -> None:
        """Keep an attempt, unless an earlier one had the same guesses."""
        guesses = tuple(move.outcome for move in attempt.made if move.guessed)
        if guesses not in self._seen:
            self._seen.add(guesses)
            changes = _changes(self._fresh, attempt, failed=self._moves[len(attempt.made)])
            heapq.heappush(self._heap, (-len(attempt.made), len(self._seen), attempt.made, changes))

    def next_moves(self) -> list[Move] | None:
        """The whole game, with the next change made to its guesses. None when all changes have been tried."""
        while self._heap:
            _, _, made, changes = self._heap[0]
            change = next(changes, None)
            if change is None:
                heapq.heappop(self._heap)
                continue
            moves = [*made, *self._moves[len(made) :]]
            for index, card in change.items():
                moves[index] = with_card(made[index], card)
            return moves
        return None


def fill_in(fresh: Callable[[], BaseGame], moves: Sequence[Move], work: int, luck: Luck | None = None) -> Attempt:
    """All the moves, made on a `fresh` table; or else the attempt that got furthest within `work` replayed moves."""
    frontier = _Frontier(fresh, moves)
    best = attempt = _replay(fresh(), moves, luck)
    while best.error and work > 0:
        frontier.add(attempt)
        changed = frontier.next_moves()
        if changed is None:
            break
        attempt = _replay(fresh(), changed, luck)
        work -= _SET_UP_WORK + len(attempt.made)
        if len(attempt.made) > len(best.made):
            best = attempt
    return best
