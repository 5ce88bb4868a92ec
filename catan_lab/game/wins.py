"""The line "red wins": checking it, and dealing the unseen development cards so that it comes true."""

from collections import Counter
from collections.abc import Sequence

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.races import race_named


def confirm(table: BaseGame, claim: Move) -> Move:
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
