"""Filling in the cards that nobody saw drawn or stolen, so that the later moves stay legal.

The search is best-first. It replays the game under one set of guesses, and where a move fails, it tries changing each
guess that could be to blame, the latest first. Whichever set gets furthest is improved next.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import Luck
from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError
from catan_lab.game import wins
from catan_lab.island.resources import RESOURCES
from catan_lab.rules.supply import DECK

FILE_WORK, MOVE_WORK = 1_000_000, 100_000  # moves replayed


class Attempt(NamedTuple):
    table: BaseGame
    made: list[Move]
    error: CatanError | None


def with_card(move: Move, card: str) -> Move:
    return move._replace(card=card) if move.kind == "buy" else move._replace(resource=card)


def make_guessing(table: BaseGame, move: Move, luck: Luck | None = None) -> Move:
    """A guess stays if it is possible. Otherwise it is the likeliest card."""
    if move.kind == "win":
        return wins.confirm(table, move)
    if not move.guessed:
        return table.make(move, luck)
    victim = table.named[move.other or move.player]
    pile = table.deck if move.kind == "buy" else victim.stash if move.from_stash else victim.hand
    card = max(pile, key=lambda card: (card == move.outcome and pile[card] > 0, pile[card]))
    return table.make(with_card(move, card), None)._replace(guessed=True)


def _replay(table: BaseGame, moves: Sequence[Move], luck: Luck | None) -> Attempt:
    made: list[Move] = []
    try:
        for move in moves:
            made.append(make_guessing(table, move, luck))
    except CatanError as error:
        return Attempt(table, made, error)
    return Attempt(table, made, None)


def _changes(fresh: Callable[[], BaseGame], attempt: Attempt, failed: Move) -> Iterator[dict[int, str]]:
    """Other guesses that might let the failed move pass, the most promising first. Each maps moves to new cards."""
    if failed.kind == "win":
        # A win may take several point cards, which changing one guess at a time would seldom find.
        if dealt := wins.redeal(fresh(), attempt.table, attempt.made, failed.player):
            yield dealt
        return
    if attempt.table.over and attempt.made and attempt.made[-1].kind == "win":
        return  # the game ends there under any guesses
    guesses = [(at, move) for at, move in enumerate(attempt.made) if move.guessed][::-1]
    mover = attempt.table.mover.name
    involved = {failed.player, failed.other, mover} - {None}
    wanted = {failed.card, failed.resource, *failed.gives, *failed.gets}
    about_cards = failed.kind in ("play", "buy") or attempt.table.over
    options = [
        (
            move.kind == "buy" and failed.kind != "play",
            not involved & {move.player, move.other},
            card not in wanted,
            at,
            card,
        )
        for at, move in guesses
        for card in (DECK if move.kind == "buy" else RESOURCES)
        if card != move.outcome and (about_cards or move.kind != "buy")
    ]
    for *_, at, card in sorted(options, key=lambda option: option[:3]):
        yield {at: card}


def fill_in(fresh: Callable[[], BaseGame], moves: Sequence[Move], work: int, luck: Luck | None = None) -> Attempt:
    """All the moves, made on a fresh table; or else the attempt that got furthest."""
    best = _replay(fresh(), moves, luck)
    queue: list[tuple[int, int, list[Move], Iterator[dict[int, str]]]] = []
    order, seen, attempt = count(), set(), best
    while best.error and work > 0:
        if (guessed := tuple(move.outcome for move in attempt.made if move.guessed)) not in seen:
            seen.add(guessed)
            changes = _changes(fresh, attempt, moves[len(attempt.made)])
            heapq.heappush(queue, (-len(attempt.made), next(order), attempt.made, changes))
        while queue and (change := next(queue[0][3], None)) is None:
            heapq.heappop(queue)
        if not queue or change is None:
            break
        made = queue[0][2]
        changed = [*made, *moves[len(made) :]]
        for at, card in change.items():
            changed[at] = with_card(made[at], card)
        attempt = _replay(fresh(), changed, luck)
        work -= 50 + len(attempt.made)
        if len(attempt.made) > len(best.made):
            best = attempt
    return best
