"""Why a move is refused in a game with unknown cards, told without any guess."""

from catan_lab.board.building import ALL_RESOURCE_CARDS
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile
from catan_lab.errors import RuleError
from catan_lab.game.guesses import make_guessing
from catan_lab.game.unknown.certain import ShownCards
from catan_lab.game.unknown.resource_guesses import is_advance, is_theft, lend_cards

_NO_GUESS_FITS = "no choice for the unknown cards fits the moves so far and this one"


def refusal(table: BaseGame, shown: ShownCards, move: Move, error: RuleError) -> RuleError:
    """The engine's reason on a table with only the certain cards. `table` is a spare copy, and is spoiled.

    `error` is what the engine said under the guesses.
    """
    mover = table.named[move.player]
    if move.kind not in table.allowed_kinds(mover) and move.kind != "win":
        return error
    if move.kind == "stash" and table.rules.stash and (size := sum(mover.hand.values())) < sum(move.gives.values()):
        return RuleError(f"{mover.name}'s hand has {size} cards, too few to stash {sum(move.gives.values())} (rule R2)")
    unknown_piles = _unknown_piles(table, shown, move)
    _remove_guesses(table, shown)
    if move.kind == "robber":
        if is_theft(move) and _may_rob(table, move) and unknown_piles:
            cause = f"{move.other} has no {move.resource} to steal (rule B5)"
            return RuleError(f"{cause}: {unknown_piles}, and {_NO_GUESS_FITS}")
        return error
    reason = _reason(table, move) or str(error)
    lend_cards(table, ALL_RESOURCE_CARDS)
    is_about_cards = move.kind in ("discard", "play", "win") or _reason(table, move) != reason
    if is_about_cards and unknown_piles:
        return RuleError(f"{reason}. That counts only the known cards; {unknown_piles}, and {_NO_GUESS_FITS}")
    return RuleError(reason)


def _unknown_piles(table: BaseGame, shown: ShownCards, move: Move) -> str:
    """The piles that this move draws on and that have unknown cards, as in "blue's hand is 2 wool 3 ?"."""
    mover = shown.player(table, table.named[move.player])
    piles: dict[str, Cards | None] = {}
    if move.kind == "win" or (move.kind == "play" and move.card not in (mover.cards or ())):
        count = (mover.cards or ()).count(UNKNOWN)
        return f"{mover.name}'s development cards include {count} ?" if count else ""
    if move.kind not in ("robber", "play"):
        piles[f"{mover.name}'s hand"] = mover.hand
    if is_advance(table, move):
        piles[f"{mover.name}'s stash"] = mover.stash
    if move.other:
        other = shown.player(table, table.named[move.other])
        pile = "stash" if move.from_stash else "hand"
        piles[f"{other.name}'s {pile}"] = other.stash if move.from_stash else other.hand
    elif move.gets and any(shown.bank(table)[resource] < count for resource, count in move.gets.items()):
        piles["the bank"] = shown.bank(table)
    return ", ".join(f"{name} is {cards}" for name, cards in piles.items() if cards and cards[UNKNOWN])


def _remove_guesses(table: BaseGame, shown: ShownCards) -> None:
    """The unknown cards go under a key of their own, which pays for nothing and keeps each pile's size."""

    def as_pile(cards: Cards | None) -> Pile:
        return {kind: cards[kind] if cards else 0 for kind in (*RESOURCES, UNKNOWN)}

    table.bank = as_pile(shown.bank(table))
    for player in table.players:
        record = shown.player(table, player)
        player.cards = shown.stripped(player).cards
        player.hand, player.stash = as_pile(record.hand), as_pile(record.stash)


def _may_rob(table: BaseGame, move: Move) -> bool:
    piles = table.robbable_piles(table.named[move.player])
    is_exposed = any((name, stash) == (move.other, move.from_stash) and move.place in on for name, stash, on in piles)
    return is_exposed and move.place != table.robber


def _reason(table: BaseGame, move: Move) -> str | None:
    """Why the engine refuses a move; None if it does not."""
    try:
        make_guessing(table, move._replace(guessed=move.guessed and move.kind == "buy"), Luck(0))
    except RuleError as error:
        return str(error)
    return None
