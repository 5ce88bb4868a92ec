"""The line "red wins": checking it, and dealing the unseen development cards so that it comes true."""

from collections import Counter
from collections.abc import Sequence

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.races import race_named


def confirm(table: BaseGame, claim: Move) -> Move:
    seat = table.named[claim.player]
    if table.winner is seat:
        return claim
    if table.winner:
        why = f"{table.winner.name} has (B10, R7, G5)"
    elif not table.goal:
        why = f"the {race_named(table.variant).piece} has not finished (G5)"
    elif seat is not table.active:
        why = f"it is {table.active.name}'s turn, and a player wins only on their own (B10)"
    else:
        why = f"that takes {table.goal} points, and {seat.name} has {table.points(seat)} (B10)"
    raise RuleError(f"{seat.name} has not won: {why}")


def without_idle_claims(moves: Sequence[Move]) -> list[Move]:
    """A claim stays only where it holds a guessed point card in place. Any other says what the moves already say."""
    kept: list[Move] = []
    unsettled: set[str] = set()
    for move in moves:
        if move.kind == "buy" and move.guessed and move.card == "point":
            unsettled.add(move.player)
        if move.kind == "win":
            if move.player not in unsettled:
                continue
            unsettled.remove(move.player)
        kept.append(move)
    return kept


def redeal(start: BaseGame, end: BaseGame, moves: Sequence[Move], winner: str) -> dict[int, str] | None:
    """A card for each guessed purchase, by its index in `moves`, that gives `winner` the points. None if none can.

    The moves lead from `start` to `end`. The winner's point cards are bought as late as possible, since the game
    would have stopped at an earlier win.
    """
    if not end.goal:
        return None
    dealt, unplayed = _played_guesses(start, moves)
    seen = Counter(move.card for move in moves if move.kind == "buy" and not move.guessed)
    deck = Counter({card: count - seen[card] for card, count in start.deck.items()}) - Counter(dealt.values())
    points = {seat.name: end.points(seat) for seat in end.players}
    for move in moves:
        if move.kind == "buy" and move.guessed and move.card == "point":
            points[move.player] -= 1

    def deal_point(name: str) -> None:
        dealt[unplayed[name].pop()] = "point"
        points[name] += 1

    point_cards = deck.pop("point", 0)
    lacking = max(0, end.goal - points[winner])
    if lacking > min(point_cards, len(unplayed[winner])):
        return None
    for _ in range(lacking):
        deal_point(winner)
    # When the deck is nearly sold out, somebody must hold the other point cards: whoever is furthest from winning.
    while sum(map(len, unplayed.values())) > deck.total():
        deal_point(min((name for name in unplayed if unplayed[name]), key=points.__getitem__))
    others = sorted(at for purchases in unplayed.values() for at in purchases)
    return dealt | dict(zip(others, deck.elements(), strict=False))


def _played_guesses(start: BaseGame, moves: Sequence[Move]) -> tuple[dict[int, str], dict[str, list[int]]]:
    """The guessed purchases that later plays account for, earliest first, and each player's remaining ones."""
    played: dict[int, str] = {}
    unplayed: dict[str, list[int]] = {seat.name: [] for seat in start.players}
    known = {seat.name: Counter(seat.cards) for seat in start.players}
    bought_this_turn: list[str] = []
    for at, move in enumerate(moves):
        if move.kind == "buy" and move.guessed:
            unplayed[move.player].append(at)
        elif move.kind == "buy" and move.card:
            bought_this_turn.append(move.card)
        elif move.kind == "end":
            known[move.player].update(bought_this_turn)
            bought_this_turn.clear()
        elif move.kind == "play" and move.card:
            if known[move.player][move.card]:
                known[move.player][move.card] -= 1
            else:
                played[unplayed[move.player].pop(0)] = move.card
    return played, unplayed
