"""What one viewer may see of a game. All that the table shows about cards comes from here, and never from the game."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from catan_lab._display import counted
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move
from catan_lab.engine.table import Pile, Player, PlayerState, player_record
from catan_lab.errors import CatanError, RuleError
from catan_lab.game.game import Game, table_of
from catan_lab.game.history import CARD_NAMES, narrated_steps
from catan_lab.game.unknown import certain_cards

_MOVES_IN_LOG = 40
_REFUSED = "that move was refused: the cards do not allow it"


class Sight:
    """A game as `viewer` sees it, or with None, as someone does who holds no cards."""

    def __init__(self, game: Game, viewer: str | None) -> None:
        self.viewer = viewer
        self._game = game
        table = table_of(game)
        self.players = [player_record(player, table.points(player), openly=False) for player in table.players]
        self.card_counts = {player.name: sum(player.cards.values()) for player in table.players}
        self.own: Player | None = None  # with "?" for each card that is only guessed
        if viewer is not None:
            self.own = certain_cards(game).player(table, table.named[viewer])

    @cached_property
    def hopeful_table(self) -> BaseGame:
        """A table on which each unseen card is of every kind at once. A move that could be legal is legal there."""
        return self._table_with_unseen_cards(each_counts_as=1)

    def _table_with_unseen_cards(self, each_counts_as: int) -> BaseGame:
        table = table_of(self._game).copy()
        for player in table.players:
            own = self.own if player.name == self.viewer else None
            player.hand = _at_most(own.hand if own else None, player.hand, each_counts_as)
            player.stash = _at_most(own.stash if own else None, player.stash, each_counts_as)
            if own is None or UNKNOWN in (own.cards or ()):
                _hide_development_cards(table, player)
        table.bank = dict.fromkeys(RESOURCES, BANK)
        table.deck = dict.fromkeys(DECK, sum(table.deck.values()))
        return table

    def kinds(self, name: str) -> tuple[str, ...]:
        """The kinds of move that it is time for."""
        table = table_of(self._game)
        return table.allowed_kinds(table.named[name])

    def possible_moves(self, name: str, kind: str) -> Sequence[Move]:
        """All that are legal, and any that only unseen cards rule out."""
        # Whom the robber can rob depends only on the sizes of the piles, which all see.
        table = table_of(self._game) if kind == "robber" else self.hopeful_table
        return table.legal(table.named[name], kind)

    def refusal(self, move: Move) -> RuleError:
        """Why the game refused a move, as far as the viewer can tell.

        The move is tried where unseen cards pay for anything. So no reason rests on them, or names them.
        """
        table = table_of(self._game)
        if move.kind == "discard":
            owed, given = table.cards_to_discard(table.named[move.player]), sum(move.gives.values())
            return RuleError(_REFUSED if owed == given else f"{move.player} must discard {owed}, not {given} (rule B5)")
        try:
            if UNKNOWN not in move.gives:
                self._table_with_unseen_cards(each_counts_as=ALL_RESOURCE_CARDS).make(move, Luck(0))
        except CatanError as error:
            return RuleError(*error.args)
        return RuleError(_REFUSED)

    @cached_property
    def log(self) -> list[str]:
        """The last moves in words, the newest first."""
        _, *steps = narrated_steps(self._game, start=len(self._game.moves) - _MOVES_IN_LOG)
        told = [self._as_seen(step.move, step.sentence) for step in steps if step.move and step.move.kind != "end"]
        return told[::-1]

    def _as_seen(self, move: Move, sentence: str) -> str:
        is_seen = self.viewer is not None and self.viewer in (move.player, move.other)
        if move.kind == "stash" and not is_seen:
            return f"{move.player} stashes {counted(sum(move.gives.values()), 'card')}."
        if is_seen and not move.guessed:
            return sentence
        sentence = sentence.replace(" That card is a guess.", "")
        if move.kind == "buy" and move.card:
            return sentence.replace(f"buys {CARD_NAMES[move.card]}", "buys a card")
        return sentence.replace(f"steals 1 {move.resource}", "steals a card") if move.kind == "robber" else sentence


def _at_most(seen: Cards | None, pile: Pile, each_counts_as: int) -> Pile:
    """Of each resource, the cards that are seen in a pile and all that are not."""
    unseen = sum(pile.values()) if seen is None else seen[UNKNOWN]
    return {resource: (seen[resource] if seen else 0) + each_counts_as * unseen for resource in RESOURCES}


def _hide_development_cards(table: BaseGame, player: PlayerState) -> None:
    """Any card from an earlier turn could be any that is played. None counts as a point, or it might end the game."""
    bought = len(table.bought) if player is table.active else 0
    older = sum(player.cards.values()) - bought
    player.cards = dict.fromkeys(DECK, older) | {"point": 0}
    if player is table.active:
        table.bought = []
