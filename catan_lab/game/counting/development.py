"""Following the development cards through a game as one player sees them, and dealing the unseen ones."""

import random
from dataclasses import dataclass

from catan_lab.board.building import DECK
from catan_lab.board.resources import UNKNOWN
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Pile, PlayerState
from catan_lab.game.counting.sight import Sight

# The chance that a player keeps a card through a turn in which they could play it, and play no other. The bots keep
# only a monopoly. People keep more, so no card is ever ruled out.
_KEPT = {"knight": 0.15, "point": 1.0, "roads": 0.15, "plenty": 0.15, "monopoly": 0.5}
_MOST_TURNS_COUNTED = 2
_TURNS_KEPT_AT_START = 1  # for a card of a starting position, whose age nobody gives


@dataclass
class _HeldCard:
    kind: str | None  # None if the viewer has not seen it
    bought_in: int = 0  # the turn
    turns_kept: int = 0


class DevelopmentCount:
    """Each player's unplayed cards, and the `_unseen` ones, which are in the deck or in someone's hand."""

    def __init__(self, start: BaseGame, sight: Sight) -> None:
        self._sight = sight
        self._unseen: Pile = dict(start.deck)
        self._held: dict[str, list[_HeldCard]] = {}
        for player in start.players:
            part = sight.typed_start(player.name)
            seen = [] if part is None else [card for card in part.get("cards", ()) if card != UNKNOWN]
            for card, count in player.cards.items():
                self._unseen[card] += count - seen.count(card)
            kinds = [*seen, *[None] * (sum(player.cards.values()) - len(seen))]
            self._held[player.name] = [_HeldCard(kind, turns_kept=_TURNS_KEPT_AT_START) for kind in kinds]
        self._played_in = 0  # the last turn in which a card was played
        # The point cards that would have won, when it was last each player's turn.
        self._winning_cards = {player.name: _points_short(start, player) for player in start.players}
        self._see_points(start)

    def see(self, move: Move, table: BaseGame) -> None:
        """Take in a move that has just been made on this table."""
        held = self._held[move.player]
        if move.kind == "buy":
            held.append(_HeldCard(None, bought_in=table.turn))
            if move.card and self._sight.sees(move):
                self._reveal(held[-1], move.card)
        elif move.kind == "play" and move.card:
            self._see_play(held, move.card, table.turn)
        elif move.kind == "end":
            ended = table.turn - 1
            for card in held:
                if ended not in (card.bought_in, self._played_in):
                    card.turns_kept += 1
        self._see_points(table)

    def seen_cards(self, name: str) -> list[str]:
        """Those of a player's cards that the viewer knows."""
        return [card.kind for card in self._held[name] if card.kind]

    def _reveal(self, card: _HeldCard, kind: str) -> None:
        card.kind = kind
        self._unseen[kind] -= 1

    def _see_play(self, held: list[_HeldCard], kind: str, turn: int) -> None:
        """Of several unseen cards, the one that was played is taken to be the one kept for the shortest time."""
        playable = [card for card in held if card.bought_in != turn and card.kind in (kind, None)]
        played = min(playable, key=lambda card: (card.kind is None, card.turns_kept))
        if played.kind is None:
            self._reveal(played, kind)
        held.remove(played)
        self._played_in = turn

    def _see_points(self, table: BaseGame) -> None:
        """Whoever wins on points shows the cards that it takes. Until then, the active player does not have them."""
        if table.winner is None:
            self._winning_cards[table.active.name] = _points_short(table, table.active)
        elif self._winning_cards:
            self._winning_cards.clear()
            if table.won_by == "points":
                held = self._held[table.winner.name]
                lacking = _points_short(table, table.winner) - sum(card.kind == "point" for card in held)
                for card in [card for card in held if card.kind is None][: max(0, lacking)]:
                    self._reveal(card, "point")

    def deal(self, table: BaseGame, source: random.Random) -> None:
        """The active player's cards are drawn first, while there are surely enough that do not win."""
        table.deck.update(self._unseen)
        for player in sorted(table.players, key=lambda player: player is not table.active):
            held = self._held[player.name]
            player.cards.update(dict.fromkeys(DECK, 0))
            for kind in self.seen_cards(player.name):
                player.cards[kind] += 1
            kinds = [card.kind or self._draw(card, player, table.deck, source) for card in held]
            if player is table.active:
                table.bought = [kind for kind, card in zip(kinds, held, strict=True) if card.bought_in == table.turn]

    def _draw(self, card: _HeldCard, player: PlayerState, deck: Pile, source: random.Random) -> str:
        """Move a card from the deck to the player, and give its kind."""
        turns_kept = min(card.turns_kept, _MOST_TURNS_COUNTED)
        weights = {kind: left * _KEPT[kind] ** turns_kept for kind, left in deck.items()}
        winning_cards = self._winning_cards.get(player.name)
        would_have_won = winning_cards is not None and player.cards["point"] + 1 >= winning_cards
        if would_have_won and sum(deck.values()) > deck["point"]:
            weights["point"] = 0
        (kind,) = source.choices(list(weights), list(weights.values()))
        deck[kind] -= 1
        player.cards[kind] += 1
        return kind


def _points_short(table: BaseGame, player: PlayerState) -> int:
    """What a player lacks for a win, going by the points that everyone can see."""
    return (table.goal or 0) - (table.points(player) - player.cards["point"])
