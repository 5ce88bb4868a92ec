"""A game told afterwards: in sentences and in tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import PlayerState
from catan_lab.island.resources import Cards, cards_in
from catan_lab.races import VARIANTS, Race
from catan_lab.rules.supply import NOUN

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.game.game import Game

Steps = Iterable[tuple[Move | None, BaseGame]]

CARD_NAMES = {
    "knight": "a knight",
    "point": "a point card",
    "roads": "Road Building",
    "plenty": "Year of Plenty",
    "monopoly": "Monopoly",
}
AWARD_NAMES = {"longest_road": "Longest Road", "largest_army": "Largest Army"}
_HOW = {"finish": "at the finish", "points": "on points"}


def headline(game: Game) -> str:
    if game.winner:
        state = f"{game.winner} won {_HOW[game.ended_by or '']}"
    else:
        state = "stopped at the turn limit" if game.ended_by else f"{game.to_move} to move"
    return f"{VARIANTS[game.variant].title} after {len(game._moves):,} moves: {state}"


class _Before:
    """What a sentence needs to know of the table before its move."""

    def __init__(self, table: BaseGame) -> None:
        self.hands = {seat: dict(seat.hand) for seat in table.players}
        self.robber, self.winner, self.awards, self.turn = table.robber, table.winner, dict(table.awards), table.turn

    def got(self, seat: PlayerState) -> Cards:
        return cards_in({kind: max(0, count - self.hands[seat][kind]) for kind, count in seat.hand.items()})


def told(steps: Steps, start: int = 0) -> Iterator[tuple[Move | None, BaseGame, int, str]]:
    """Each step, with the turn that its move belongs to and a sentence. Those before move `start` are left out."""
    before = None
    for move, table in islice(steps, max(0, start), None):
        if move is None or before is None:
            yield move, table, table.turn, f"The game begins, and {table.mover.name} is to move."
        else:
            yield move, table, before.turn, " ".join(_sentences(move, table, before))
        before = _Before(table)


def _sentences(move: Move, table: BaseGame, before: _Before) -> Iterator[str]:
    seat, variant = table.named[move.player], VARIANTS[table.variant]
    yield f"{seat.name} {_deed(move, seat, table, before)}."
    if move.guessed:
        yield "That card is a guess."
    yield from variant.remarks(table, move, before.robber)
    for award, holder in table.awards.items():
        if holder is not before.awards[award]:
            yield f"{AWARD_NAMES[award]} goes to {holder.name if holder else 'nobody'}."
    if table.winner and not before.winner:
        yield f"{table.winner.name} wins {_HOW[table.won_by or '']}!"
    elif seat.finished and isinstance(variant, Race) and move.kind == variant.advance_kind:
        yield f"{seat.name} has finished."


def _deed(move: Move, seat: PlayerState, table: BaseGame, before: _Before) -> str:
    match move.kind:
        case "start":
            return f"starts on {move.place}"
        case "road" | "settle" | "city":
            got = before.got(seat)
            return f"builds a {NOUN[move.kind]} on {move.place}" + f", and gets {got}" * bool(got)
        case "roll" if move.roll == 7:
            return "rolls 7"
        case "roll":
            paid = [f"{other.name} gets {before.got(other)}" for other in table.players if before.got(other)]
            return f"rolls {move.roll}: {', '.join(paid) or 'nobody gets a card'}"
        case "robber":
            pile = "stash" if move.from_stash else "hand"
            theft = f", and steals 1 {move.resource} from {move.other}'s {pile}"
            return f"moves the robber to {move.place}" + theft * bool(move.other)
        case "trade" | "offer":
            return f"trades {move.gives} for {move.gets} with {move.other or 'the bank'}"
        case "discard":
            return f"discards {move.gives}"
        case "buy":
            return f"buys {CARD_NAMES[move.card or '']}"
        case "play":
            takes = move.card in ("plenty", "monopoly")
            return f"plays {CARD_NAMES[move.card or '']}" + f", and takes {before.got(seat)}" * takes
        case "win":
            return "shows the point cards that win"
        case "end":
            return "ends the turn"
    return VARIANTS[table.variant].verbs[move.kind].tell(table, seat, move)


def move_table(steps: Steps) -> pd.DataFrame:
    import pandas as pd

    rows = [
        (turn, move.player, move.kind, move.place, move.roll, str(move), sentence)
        for move, _, turn, sentence in told(steps)
        if move
    ]
    columns = ["turn", "player", "kind", "place", "roll", "text", "sentence"]
    table = pd.DataFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="move"))
    return table.astype({"roll": "Int64"})


def _standing(table: BaseGame, seat: PlayerState) -> dict[str, Any]:
    variant = VARIANTS[table.variant]
    own: dict[str, Any] = {"at": seat.at} if isinstance(variant, Race) else {}
    own[variant.score_name] = variant.score(table, seat)
    own |= {"hand": sum(seat.hand.values()), **seat.hand}
    own |= {"stash": sum(seat.stash.values())} if variant.has_stash else {}
    pieces = {"roads": len(seat.roads), "settlements": len(seat.settlements), "cities": len(seat.cities)}
    return {"player": seat.name, "progress": table.progress(seat)} | own | pieces | seat.ledger


def turn_table(steps: Steps) -> pd.DataFrame:
    import pandas as pd

    turns: dict[int, list[dict[str, Any]]] = {}
    turn = 0
    for _, table in steps:
        turns[turn] = [{"turn": turn} | _standing(table, seat) for seat in table.players]
        turn = table.turn
    return pd.DataFrame([row for rows in turns.values() for row in rows])
