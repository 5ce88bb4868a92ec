"""The base game: which moves may be made when, and the roll and the end of a turn."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from catan_lab.board.board import Board
from catan_lab.board.resources import WAYS
from catan_lab.board.rules import Rules
from catan_lab.engine import timing
from catan_lab.engine.base_moves.building import BuildingMoves
from catan_lab.engine.base_moves.development import DevelopmentMoves
from catan_lab.engine.base_moves.robbery import RobberyMoves
from catan_lab.engine.base_moves.trading import TradingMoves
from catan_lab.engine.luck import Luck, require_luck
from catan_lab.engine.moves import Move, shared_move
from catan_lab.engine.player_state import PlayerState
from catan_lab.errors import RuleError

__all__ = ["BaseGame", "shared_move"]


class BaseGame(BuildingMoves, RobberyMoves, TradingMoves, DevelopmentMoves):
    """A table that checks and makes moves. A race is a subclass with more kinds of move.

    Each kind has two methods, which are found by name and called only when it is the moment for that kind:

    - `list_KIND(player)` gives the legal moves.
    - `make_KIND(player, move, luck)` makes one, and gives it back with its outcome. It checks everything before it
      changes anything, so that an illegal move leaves the table as it was.
    """

    before_roll: tuple[str, ...] = ("roll", "play")
    after_roll: tuple[str, ...] = ("road", "settle", "city", "buy", "play", "trade", "offer", "end")

    def __init__(
        self, variant: str, board: Board, rules: Rules, names: Sequence[str], refusals: Mapping[str, str]
    ) -> None:
        super().__init__(variant, board, rules, names, refusals)
        if not rules.player_trades:
            self.after_roll = tuple(kind for kind in self.after_roll if kind != "offer")
        kinds = {"discard", "robber", *self.before_roll, *self.after_roll, *(kind for _, kind in self.due)}
        self.makers: dict[str, Callable[..., Move]] = {}
        self.listers: dict[str, Callable[..., Sequence[Move]]] = {}
        for kind in kinds:
            self.makers[kind] = getattr(type(self), f"make_{kind}")
            self.listers[kind] = getattr(type(self), f"list_{kind}")

    def allowed_kinds(self, player: PlayerState) -> tuple[str, ...]:
        """The kinds of move that this player may make now, cards and room permitting."""
        if self.over:
            return ()
        if self.due:
            first_player, kind = self.due[0]
            # Those who must discard may do so in any order.
            if player is first_player or (kind == "discard" and (player, kind) in self.due):
                return (kind,)
            return ()
        if player is not self.active:
            return ()
        if player.finished:
            return ("end",) if self.rolled else ("roll",)
        return self.after_roll if self.rolled else self.before_roll

    def legal(self, player: PlayerState, kind: str) -> Sequence[Move]:
        """The moves of one kind that this player can make now."""
        return self.listers[kind](self, player) if kind in self.allowed_kinds(player) else ()

    def make(self, move: Move, luck: Luck | None) -> Move:
        """Make a move, and give it back with its outcome. Without `luck`, the move must bring its own."""
        player = self.named[move.player]
        if move.kind not in self.allowed_kinds(player):
            raise RuleError(timing.why_not(self, player, move.kind, in_variant=move.kind in self.makers))
        return self.makers[move.kind](self, player, move, luck)

    def takes_roll(self, move: Move) -> bool:
        """Whether dice are thrown for this move."""
        return move.kind == "roll"

    def throw(self, move: Move, luck: Luck | None, dice: str, nth: int) -> int:
        """The total that the move brings, or else the `nth` roll of the stream named `dice`."""
        if move.roll is None:
            return require_luck(luck, "the total rolled, as in roll 8").roll(dice, nth)
        if move.roll not in WAYS:
            raise RuleError(f"two dice show 2 to 12, not {move.roll} (rule B4)")
        return move.roll

    def list_roll(self, player: PlayerState) -> Sequence[Move]:
        return player.just_roll

    def make_roll(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        total = self.throw(move, luck, "dice", self.turn)
        self.roll = total
        self.rolled = True
        if total == 7:
            self.due = [(holder, "discard") for holder in self.players if self.cards_to_discard(holder)]
            self.due.append((player, "robber"))
        else:
            self.produce(total)
        return _rolls_by_total(player.name)[total]

    def list_end(self, player: PlayerState) -> Sequence[Move]:
        return player.just_end

    def make_end(self, player: PlayerState, move: Move, _: object) -> Move:
        next_index = (self.players.index(player) + 1) % len(self.players)
        self.begin_turn(self.players[next_index])
        return move


@lru_cache(maxsize=256)
def _rolls_by_total(name: str) -> dict[int, Move]:
    return {total: Move(name, "roll", roll=total) for total in WAYS}
