"""A game told afterwards: in sentences and in tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import not_none
from catan_lab._display import counted
from catan_lab.board.building import NOUN
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards, cards_in
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move, as_seen
from catan_lab.engine.table import PlayerState
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    import pandas as pd

    from catan_lab.game.game import Game

CARD_NAMES = {
    "knight": "a knight",
    "point": "a point card",
    "roads": "Road Building",
    "plenty": "Year of Plenty",
    "monopoly": "Monopoly",
}
AWARD_NAMES = {"longest_road": "Longest Road", "largest_army": "Largest Army"}
NEEDS_SHORT_BANK = "fits only if the bank ran short at an earlier roll"
_HOW_WON = {"finish": "at the finish", "points": "on points"}


def headline(game: Game) -> str:
    """Where a game stands, as in "Rally after 30 moves: red to move"."""
    if game.winner:
        state = f"{game.winner} won {_HOW_WON[not_none(game.ended_by)]}"
    elif game.ended_by:
        state = "stopped at the turn limit"
    else:
        state = f"{game.to_move} to move"
    if game.record.doubt_from is not None:
        state += f", but move {game.record.doubt_from + 1} {NEEDS_SHORT_BANK}"
    return f"{VARIANTS[game.variant].title} after {counted(len(game.record.moves), 'move')}: {state}"


class _Before:
    """What a sentence needs to know of the table before its move."""

    def __init__(self, table: BaseGame) -> None:
        self.hands = {player.name: dict(player.hand) for player in table.players}
        self.with_unknown_hands = {player.name for player in table.players if player.unknown_hand}
        self.robber = table.robber
        self.winner = table.winner
        self.awards = {award: holder and holder.name for award, holder in table.awards.items()}
        self.turn = table.turn

    def gained_by(self, player: PlayerState) -> Cards:
        """The cards that have come into a player's hand since then."""
        return cards_in({kind: max(0, count - self.hands[player.name][kind]) for kind, count in player.hand.items()})


class NarratedStep(NamedTuple):
    move: Move | None
    table: BaseGame  # after the move
    turn: int  # that the move belongs to
    sentence: str


def narrated_steps(game: Game, start: int = 0, viewers: Collection[str] | None = None) -> Iterator[NarratedStep]:
    """The game before its first move and after each. The steps before move `start` are left out.

    Given `viewers`, a sentence names a drawn, stolen or stashed card only if one of those players saw it.
    """
    before = None
    for index, (move, table) in islice(enumerate(game.record.steps(), -1), max(0, start), None):
        if move is None or before is None:
            yield NarratedStep(move, table, table.turn, f"The game begins, and {table.mover.name} is to move.")
        else:
            doubts = [f"That {NEEDS_SHORT_BANK}."] if index == game.record.doubt_from else []
            yield NarratedStep(move, table, before.turn, " ".join([*_sentences(move, table, before, viewers), *doubts]))
        before = _Before(table)


def _sentences(move: Move, table: BaseGame, before: _Before, viewers: Collection[str] | None) -> Iterator[str]:
    player = table.named[move.player]
    variant = VARIANTS[table.variant]
    is_seen = viewers is None or move.player in viewers or move.other in viewers
    if move.kind == "stash" and not is_seen:
        yield f"{player.name} stashes {counted(sum(move.gives.values()), 'card')}."
    else:
        is_news = move.kind != "roll" or any(table.unpaid.values())
        seen = f" ({', '.join(as_seen(move, *one) for one in move.seen)})" if move.seen and is_news else ""
        yield f"{player.name} {_what_was_done(move, player, table, before, is_seen)}{seen}."
    yield from variant.remarks(table, move, before.robber)
    for award, holder in table.awards.items():
        if (holder and holder.name) != before.awards[award]:
            yield f"{AWARD_NAMES[award]} goes to {holder.name if holder else 'nobody'}."
    if table.winner and not before.winner:
        yield f"{table.winner.name} wins {_HOW_WON[not_none(table.won_by)]}!"
    elif player.finished and isinstance(variant, Race) and move.kind == variant.advance_kind:
        yield f"{player.name} has finished."


def _what_was_done(move: Move, player: PlayerState, table: BaseGame, before: _Before, is_seen: bool) -> str:
    """A move's sentence, without the player's name."""
    match move.kind:
        case "start":
            return f"starts on {move.place}"
        case "road" | "settle" | "city":
            builds = f"builds a {NOUN[move.kind]} on {move.place}"
            first_cards = before.gained_by(player)
            return f"{builds}, and gets {first_cards}" if first_cards else builds
        case "roll" if move.roll == 7:
            return "rolls 7"
        case "roll":
            incomes = [f"{name} gets {cards}" for name, cards in _incomes(table, move, before).items() if cards]
            return f"rolls {move.roll}: {', '.join(incomes) if incomes else 'nobody gets a card'}"
        case "robber" if move.other:
            pile = "stash" if move.from_stash else "hand"
            loot = f"1 {move.resource}" if is_seen else "a card"
            if move.guessed:
                loot = "an unknown card"
            return f"moves the robber to {move.place}, and steals {loot} from {move.other}'s {pile}"
        case "robber":
            return f"moves the robber to {move.place}"
        case "trade" | "offer":
            return f"trades {move.gives} for {move.gets} with {move.other or 'the bank'}"
        case "discard":
            return f"discards {move.gives}"
        case "buy" if move.guessed:
            return "buys an unknown card"
        case "buy":
            return f"buys {CARD_NAMES[not_none(move.card)] if is_seen else 'a card'}"
        case "play" if move.card == "monopoly":
            return f"plays Monopoly, and takes {_haul(move, before)}"
        case "play" if move.card == "plenty":
            return f"plays {CARD_NAMES[move.card]}, and takes {move.gets}"
        case "play":
            return f"plays {CARD_NAMES[not_none(move.card)]}"
        case "win":
            return "shows the point cards that win"
        case "end":
            return "ends the turn"
    return VARIANTS[table.variant].verbs[move.kind].tell(table, player, move)


def _incomes(table: BaseGame, roll: Move, before: _Before) -> dict[str, Cards]:
    claims = table.claims_on(not_none(roll.roll), before.robber)
    return {
        name: Cards.of(claims.get(kind, Counter())[name] - table.unpaid.get((name, kind), 0) for kind in RESOURCES)
        for name in table.named
    }


def _haul(move: Move, before: _Before) -> Cards | str:
    resource, victims = not_none(move.resource), before.hands.keys() - {move.player}
    if not move.seen and victims & before.with_unknown_hands:
        return f"all the {resource} in the others' hands"
    counts = dict(move.seen).values() or [before.hands[name][resource] for name in victims]
    return cards_in(dict.fromkeys(RESOURCES, 0) | {resource: sum(counts)})


def move_table(game: Game) -> pd.DataFrame:
    import pandas as pd

    from catan_lab._tables import RoundedFrame

    rows = [
        (turn, move.player, move.kind, move.place, move.roll, str(move), sentence)
        for move, _, turn, sentence in narrated_steps(game)
        if move
    ]
    columns = ["turn", "player", "kind", "place", "roll", "text", "sentence"]
    table = RoundedFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="move"))
    return table.astype({"roll": "Int64"})


def _player_row(table: BaseGame, player: PlayerState, has_unknown: bool) -> dict[str, Any]:
    variant = VARIANTS[table.variant]
    row: dict[str, Any] = {"player": player.name, "progress": table.progress(player)}
    if isinstance(variant, Race):
        row["at"] = player.at
    row[variant.score_name] = variant.score(table, player)
    row |= {"hand": player.hand_size, **player.hand}
    if has_unknown:
        row[UNKNOWN] = player.unknown_hand
    if variant.has_stash:
        row["stash"] = player.stash_size
    row |= {"roads": len(player.roads), "settlements": len(player.settlements), "cities": len(player.cities)}
    return row | player.ledger


def turn_table(game: Game) -> pd.DataFrame:
    import pandas as pd

    rows_by_turn: dict[int, list[dict[str, Any]]] = {}
    turn, has_unknown = 0, game.record.unknown is not None
    for _, table in game.record.steps():
        # Each move overwrites the rows of the turn in which it was made, so those of the turn's last move remain.
        rows_by_turn[turn] = [{"turn": turn} | _player_row(table, player, has_unknown) for player in table.players]
        turn = table.turn
    return pd.DataFrame([row for rows in rows_by_turn.values() for row in rows])
