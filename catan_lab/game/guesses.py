"""Filling in the cards that nobody saw drawn or stolen, so that the later moves and a line "red wins" come true.

The search is best-first. It replays the game under one set of guesses, and where a move fails, it tries changing each
guess that could be to blame, the latest first. Whichever set gets furthest is improved next.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab.board.building import DECK
from catan_lab.board.resources import RESOURCES
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile
from catan_lab.errors import CatanError, RuleError
from catan_lab.races import race_named

# The search gives up after replaying so many moves: for a file, and for one move that a player is waiting on.
FILE_WORK = 1_000_000
MOVE_WORK = 100_000
_SET_UP_WORK = 50  # what a fresh table counts as, in moves, so that short attempts use up the work too

Change = dict[int, str]  # new cards for some guesses, by the index of their move


def _confirm(table: BaseGame, claim: Move) -> Move:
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


def without_idle_claims(moves: Sequence[Move]) -> list[Move]:
    """A claim stays only where it holds a guessed point card in place. Any other says what the moves already say."""
    kept: list[Move] = []
    with_guessed_points: set[str] = set()
    for move in moves:
        if _is_guessed_point(move):
            with_guessed_points.add(move.player)
        if move.kind == "win":
            if move.player not in with_guessed_points:
                continue
            with_guessed_points.remove(move.player)
        kept.append(move)
    return kept


def redeal(start: BaseGame, end: BaseGame, moves: Sequence[Move], winner: str | None) -> dict[int, str] | None:
    """A card for each guessed purchase, by its index in `moves`, that gives `winner` the points. None if none can.

    The moves lead from `start` to `end`. The winner's point cards are bought as late as possible, since the game
    would have stopped at an earlier win. With no `winner`, the cards only account for those that are played.
    """
    if not end.goal:
        return None
    accounted_for = _played_guesses(start, moves)
    if accounted_for is None:
        return None
    dealt, unplayed = accounted_for
    deck = _unseen_cards(start, moves) - Counter(dealt.values())
    points = _certain_points(end, moves)

    def deal_point(name: str) -> None:
        dealt[unplayed[name].pop()] = "point"
        points[name] += 1

    point_cards = deck.pop("point", 0)
    if winner:
        lacking = max(0, end.goal - points[winner])
        if lacking > min(point_cards, len(unplayed[winner])):
            return None
        for _ in range(lacking):
            deal_point(winner)
    # When the deck is nearly sold out, somebody must hold the other point cards: whoever is furthest from winning.
    while sum(map(len, unplayed.values())) > deck.total():
        deal_point(min((name for name in unplayed if unplayed[name]), key=points.__getitem__))
    other_purchases = sorted(index for purchases in unplayed.values() for index in purchases)
    return dealt | dict(zip(other_purchases, deck.elements(), strict=False))


def _unseen_cards(start: BaseGame, moves: Sequence[Move]) -> Counter[str]:
    """The deck, without the cards that were seen to be bought."""
    seen = Counter(move.card for move in moves if move.kind == "buy" and not move.guessed)
    return Counter({card: count - seen[card] for card, count in start.deck.items()})


def _certain_points(end: BaseGame, moves: Sequence[Move]) -> dict[str, int]:
    """Each player's points, without the point cards that are only guessed."""
    points = {player.name: end.points(player) for player in end.players}
    for move in moves:
        if _is_guessed_point(move):
            points[move.player] -= 1
    return points


def _is_guessed_point(move: Move) -> bool:
    return move.kind == "buy" and move.guessed and move.card == "point"


def _played_guesses(start: BaseGame, moves: Sequence[Move]) -> tuple[dict[int, str], dict[str, list[int]]] | None:
    """The guessed purchases that later plays account for, earliest first, and each player's remaining ones.

    None if a card is played that no purchase accounts for.
    """
    played: dict[int, str] = {}
    unplayed: dict[str, list[int]] = {player.name: [] for player in start.players}
    seen_in_hand = {player.name: Counter(player.cards) for player in start.players}
    bought_this_turn: list[str] = []
    for index, move in enumerate(moves):
        if move.kind == "buy" and move.guessed:
            unplayed[move.player].append(index)
        elif move.kind == "buy" and move.card:
            bought_this_turn.append(move.card)
        elif move.kind == "end":
            seen_in_hand[move.player].update(bought_this_turn)
            bought_this_turn.clear()
        elif move.kind == "play" and move.card:
            if seen_in_hand[move.player][move.card]:
                seen_in_hand[move.player][move.card] -= 1
            elif unplayed[move.player]:
                played[unplayed[move.player].pop(0)] = move.card
            else:
                return None
    return played, unplayed


class _Attempt(NamedTuple):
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
        return _confirm(table, move)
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


def _replay(table: BaseGame, moves: Sequence[Move], luck: Luck | None) -> _Attempt:
    made: list[Move] = []
    try:
        for move in moves:
            made.append(make_guessing(table, move, luck))
    except CatanError as error:
        return _Attempt(table, made, error)
    return _Attempt(table, made, None)


def _changes(fresh: Callable[[], BaseGame], attempt: _Attempt, failed: Move) -> Iterator[Change]:
    """Other guesses that might let the failed move pass, the most promising first."""
    if failed.kind == "win":
        # A win may take several point cards, which changing one guess at a time would seldom find.
        if dealt := redeal(fresh(), attempt.table, attempt.made, failed.player):
            yield dealt
        return
    if attempt.table.over and attempt.made and attempt.made[-1].kind == "win":
        return  # the game ends there under any guesses
    for index, card in _single_changes(attempt, failed):
        yield {index: card}


def _single_changes(attempt: _Attempt, failed: Move) -> list[tuple[int, str]]:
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

    def add(self, attempt: _Attempt) -> None:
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


def fill_in(fresh: Callable[[], BaseGame], moves: Sequence[Move], work: int, luck: Luck | None = None) -> _Attempt:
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
