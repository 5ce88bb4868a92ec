"""The order of a turn in the base game, and the start and finish that every race adds to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from catan_lab.board.board import Board
from catan_lab.board.racer import Racer
from catan_lab.board.resources import WAYS
from catan_lab.board.rules import Rules
from catan_lab.engine.base_moves import BuildingMoves, DevelopmentMoves, RobberyMoves, TradingMoves
from catan_lab.engine.moves import Luck, Move, require_luck, shared_move
from catan_lab.engine.table import PlayerState, Table
from catan_lab.errors import ReadError, RuleError

# ----------------------------------------------------------------------------
# Why it is not the moment for a move.

_NOT_IN_THIS_GAME = {
    "offer": "these rules have no trades between players (player_trades)",
    "win": "a win is not a move to choose; it comes by itself (rules B10, R7, G5)",
}
_ONLY_WHEN_DUE = {
    "start": "every car or ship has its start already (rules R1, G1)",
    "discard": "nobody has to discard now; that follows a 7, for hands over the limit (rule B5)",
    "robber": "the robber moves only after a 7 or a knight (rules B5, B8)",
}


def why_not(table: Table, player: PlayerState, kind: str, in_variant: bool) -> str:
    """The message for a kind of move that this player may not make now, or that the variant does not have."""
    if table.over and table.winner:
        return f"{table.winner.name} has won, and no move follows the end of the game (rules B10, R7, G5)"
    if not in_variant:
        return table.refusals.get(kind) or _NOT_IN_THIS_GAME[kind]
    if table.due:
        return f"first {_describe_due_move(table, *table.due[0])}"
    if kind in _ONLY_WHEN_DUE:
        return _ONLY_WHEN_DUE[kind]
    if player is not table.active:
        return (
            f"it is {table.active.name}'s turn, not {player.name}'s, until {table.active.name} ends it (rules B4, B6)"
        )
    if kind == "roll":
        return f"{player.name} has rolled already, and a turn has one roll (rule B4)"
    if player.finished and kind != "end":
        return f"{player.name} has finished, and now only rolls, discards, moves the robber and ends (race_on)"
    return f"{player.name} must roll first (rules B4, B6)"


def _describe_due_move(table: Table, player: PlayerState, kind: str) -> str:
    if kind == "discard":
        size = sum(player.hand.values())
        limit = table.rules.hand_limit
        owed = table.cards_to_discard(player)
        return f"{player.name}, who holds {size} cards, over the limit of {limit}, must discard {owed} (rule B5)"
    duties = {
        "start": "draw a start (random_starts)" if table.deals_start else "choose a start (rules R1, G1)",
        "settle": "place a settlement (rule B3)",
        "road": "place a free road (rule B8)" if table.turn else "place a road (rule B3)",
        "robber": "move the robber (rule B5)",
    }
    return f"{player.name} must {duties[kind]}"


# ----------------------------------------------------------------------------
# The base game: which moves may be made when, and the roll and the end of a turn.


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
            raise RuleError(why_not(self, player, move.kind, in_variant=move.kind in self.makers))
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


# ----------------------------------------------------------------------------
# What all races add to the base game alike: a start, and a finish.


class RaceGame(BaseGame):
    """A race's subclass says where one may start, and adds the move that takes its piece onward."""

    def starts(self) -> Sequence[str]:
        """The tiles where the next player may start."""
        raise NotImplementedError

    def check_start(self, tile: str) -> None:
        """Raise a `CatanError` unless the next player may start here."""
        raise NotImplementedError

    def list_start(self, player: PlayerState) -> Sequence[Move]:
        if self.deals_start:
            return [shared_move(player.name, "start")]
        return [shared_move(player.name, "start", tile) for tile in self.starts()]

    def make_start(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        tile = move.place or self._draw_start(player, luck)
        self.check_start(tile)
        player.go(tile)
        self.done()
        return shared_move(player.name, "start", tile)

    def _draw_start(self, player: PlayerState, luck: Luck | None) -> str:
        """From a stream of its own, so that a seed keeps its dice."""
        starts = self.starts()
        if not self.deals_start:
            raise ReadError(f"name the tile, as in start {starts[0]}; only Rules(random_starts=True) deals one")
        source = require_luck(luck, f"the tile that was dealt, as in start {starts[0]}")
        return source.pick("starts", self.players.index(player), dict.fromkeys(starts, 1))

    def finish(self, player: PlayerState) -> None:
        player.finished = True
        self.win("finish")

    def goes_on(self) -> bool:
        return self.rules.race_on and not all(player.finished for player in self.players)


# ----------------------------------------------------------------------------
# A player at the table as a `Racer`, which is what forecasts take.


def racer_at(table: BaseGame, player: PlayerState) -> Racer:
    players = len(table.players)
    turns_ahead = (table.players.index(player) - table.players.index(table.active)) % players
    rolls_before_acting = turns_ahead if table.rolled else turns_ahead + 1
    return Racer(
        table.board,
        settlements=player.settlements,
        roads=player.roads,
        cities=player.cities,
        hand=player.hand,
        stash=player.stash,
        players=players,
        seat=rolls_before_acting,
        rules=table.rules,
        taken=player.taken,
    )
