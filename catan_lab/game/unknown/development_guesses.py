"""Other guesses for the unknown development cards. Those of the position count as bought before the first move."""

from collections import Counter

from catan_lab._checks import not_none
from catan_lab.engine.moves import Move
from catan_lab.engine.table import pass_cards, spread
from catan_lab.game import wins
from catan_lab.game.guesses import with_card
from catan_lab.game.position import Filling
from catan_lab.game.unknown.filling import FreshTable, Record


def with_first_purchases(record: Record) -> list[Move]:
    """The record's moves, after a guessed purchase for each unknown development card of the position."""
    purchases = [
        Move(name, "buy", card=card, guessed=True)
        for name in record.table.named
        for card in spread(record.filling.get((name, "cards"), {}))
    ]
    return purchases + record.moves


def other_development_cards(
    fresh: FreshTable, record: Record, refused: Move | None
) -> tuple[list[Move], Filling] | None:
    """The record's moves and filling with new guesses, which may let the `refused` move follow. None if none do.

    Nobody gets a point card, except for a claim of a win, or when the deck has nothing else.
    """
    moves = with_first_purchases(record)
    first_purchases = len(moves) - len(record.moves)
    start = fresh(record.filling)
    for purchase in moves[:first_purchases]:
        pass_cards({not_none(purchase.card): 1}, start.named[purchase.player].cards, start.deck)
    # Only a card that is played or seen says anything of the others.
    evidence = [*moves, refused] if refused and not refused.guessed else moves
    claimant = next((move.player for move in evidence if move.kind == "win"), None)
    dealt = wins.redeal(start, record.table, evidence, claimant)
    if not dealt or Counter(dealt.values()) - Counter(start.deck):
        return None
    for index, card in dealt.items():
        moves[index] = with_card(moves[index], card)
    at_start: dict[str, Counter[str]] = {}
    for purchase in moves[:first_purchases]:
        at_start.setdefault(purchase.player, Counter())[not_none(purchase.card)] += 1
    return moves[first_purchases:], record.filling | {(name, "cards"): cards for name, cards in at_start.items()}
