"""A game: its setting and its moves, from which all else follows."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from catan_lab import files
from catan_lab.board.board import Board
from catan_lab.checks import check_bool, check_choice, check_int, check_type, check_within_limit
from catan_lab.display import ShowsPicture
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.luck import Luck, stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player, seen
from catan_lab.engine.racers import racer_at
from catan_lab.errors import RuleError
from catan_lab.game import guesses, history, saving, wins
from catan_lab.game.notation import read_move, read_names, read_player
from catan_lab.game.position import lay_out
from catan_lab.island.resources import Cards, cards_in
from catan_lab.races import VARIANTS, all_kinds, variant_named
from catan_lab.rules.options import Rules
from catan_lab.rules.racer import Racer, rules_or_default

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

NAMES = ("red", "blue", "white", "orange")
MAX_SEED = 2**63 - 1  # the largest that TOML and Parquet hold


def read_seed(seed: object) -> int:
    return secrets.randbits(32) if seed is None else check_within_limit("seed", seed, 0, MAX_SEED)


class Game(ShowsPicture):
    """A game of "rally", "regatta" or "base", from its opening or from a mid-game `position`.

    With no board, the seed picks a random one. It also fixes every outcome that a move leaves to chance.
    """

    def __init__(
        self,
        variant: str,
        *,
        board: Board | None = None,
        players: Iterable[str] = NAMES,
        rules: Rules | None = None,
        seed: int | None = None,
        position: Mapping[str, Any] | None = None,
    ) -> None:
        self._luck = Luck(read_seed(seed))
        board = Board.random(stream(self.seed, "board").getrandbits(64)) if board is None else board
        check_type("board", board, Board)
        self._table = variant_named(variant).new_table(board, rules_or_default(rules), read_names(players))
        self._position = None if position is None else lay_out(self._table, position)
        self._moves: list[Move] = []
        self._source: int | None = None  # the checksum of a file that a save would lose nothing of
        self.notes: dict[str, Any] = {}  # further keys of its file, such as "title" and "bots"

    @property
    def variant(self) -> str:
        return self._table.variant

    @property
    def board(self) -> Board:
        return self._table.board

    @property
    def rules(self) -> Rules:
        return self._table.rules

    @property
    def seed(self) -> int:
        return self._luck.seed

    @property
    def players(self) -> tuple[str, ...]:
        """The names, in seat order."""
        return tuple(self._table.named)

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(self._moves)

    @property
    def turn(self) -> int:
        """The turns begun, by all players; 0 in the opening."""
        return self._table.turn

    @property
    def to_move(self) -> str | None:
        """Who moves next; None when the game is over."""
        return None if self._table.over else self._table.mover.name

    @property
    def winner(self) -> str | None:
        return self._table.winner.name if self._table.winner else None

    @property
    def ended_by(self) -> str | None:
        """How it was decided: "finish", "points" or "turn limit". None while it is still open."""
        stopped = self.turn == self.rules.turn_limit + 1 and self._moves[-1].kind == "end"
        return self._table.won_by or ("turn limit" if stopped else None)

    @property
    def robber(self) -> str:
        return self._table.robber

    @property
    def bank(self) -> Cards:
        return cards_in(self._table.bank)

    def player(self, name: str) -> Player:
        """A player's cards, pieces and points, as they are now."""
        seat = self._table.named[read_player(name, self.players)]
        return seen(seat, self._table.points(seat), openly=True)

    def racer(self, name: str) -> Racer:
        """A player's position now, for any forecast."""
        return racer_at(self._table, self._table.named[read_player(name, self.players)])

    def legal_moves(self, kind: str | None = None) -> list[Move]:
        """The moves that can be made now, with their chance outcomes left open.

        Stashes are listed one resource at a time, trades with the bank one lot at a time, and trades between players
        one card for one. Larger ones are legal too, but too many to list.
        """
        kinds = all_kinds() if kind is None else [check_choice("kind", kind, all_kinds())]
        return [move for seat in self._table.players for kind in kinds for move in self._table.legal(seat, kind)]

    def play(self, move: Move | str) -> Move:
        """Make a move, such as "red roll 8" or just "roll", and give it back with its outcome.

        Earlier guesses, from "buy ?" or "steals ? from", are changed if the move needs that. "red wins" changes
        them so that red has won, and counts as a move only if the win rests on a guess.
        """
        read = read_move(move, self.players, self._table.mover.name)
        try:
            made = guesses.make_guessing(self._table, read, self._luck)
        except RuleError:
            if not self.guesses:
                raise
            found = guesses.fill_in(self._fresh_table, [*self._moves, read], guesses.MOVE_WORK, self._luck)
            if found.error:
                raise
            self._table, self._moves, made = found.table, found.made[:-1], found.made[-1]
        self._moves.append(made)
        if made.kind == "win":
            self._moves = wins.without_idle_claims(self._moves)
        return made

    @property
    def guesses(self) -> tuple[int, ...]:
        """The numbers of the moves whose card nobody saw."""
        return tuple(at for at, move in enumerate(self._moves, 1) if move.guessed)

    def _fresh_table(self) -> BaseGame:
        """The table before the first move."""
        table = VARIANTS[self.variant].new_table(self.board, self.rules, self.players)
        if self._position is not None:
            lay_out(table, self._position)
        return table

    def _branch(self, moves: Iterable[Move] = (), seed: int | None = None, rules: Rules | None = None) -> Game:
        setting: Any = {"board": self.board, "players": self.players, "position": self._position}
        game = Game(self.variant, seed=self.seed if seed is None else seed, rules=rules or self.rules, **setting)
        game._moves = [guesses.make_guessing(game._table, move) for move in moves]
        game.notes = copy.deepcopy(self.notes)
        return game

    def at(self, move: int, *, seed: int | None = None) -> Game:
        """A separate game, as this one stood after so many moves; negative numbers count from the end.

        It meets the same dice as this one would, unless it gets a `seed` of its own.
        """
        return self._branch(self._moves[: check_int("move", move, -len(self._moves), len(self._moves))], seed)

    def undo(self) -> Move:
        """Take back the last move, and give it."""
        if not self._moves:
            raise RuleError("there is no move to take back")
        self._table = self.at(-1)._table
        return self._moves.pop()

    def _steps(self) -> Iterator[tuple[Move | None, BaseGame]]:
        """One table, before the first move and after each."""
        table = self._fresh_table()
        yield None, table
        for move in self._moves:
            yield guesses.make_guessing(table, move), table

    def save(self, path: files.FilePath, *, overwrite: bool = False) -> None:
        """Write the game file. It replaces an earlier save, but a file that someone has edited only on request."""
        saving.save(self, path, check_bool("overwrite", overwrite))

    @property
    def move_table(self) -> pd.DataFrame:
        """A row per move, numbered from 1."""
        return history.move_table(self._steps())

    @property
    def turn_table(self) -> pd.DataFrame:
        """A row per turn and player: their state at the end of that turn. Turn 0 is the opening."""
        return history.turn_table(self._steps())

    def save_csv(self, path: files.FilePath, table: str = "turns") -> None:
        """Write the table of "turns" or "moves" for a spreadsheet."""
        by_turn = check_choice("table", table, ("turns", "moves")) == "turns"
        files.write_csv(path, self.turn_table if by_turn else self.move_table.reset_index())

    def save_html(self, path: files.FilePath) -> None:
        """Write the replay as one page that works offline."""
        from catan_lab.game.replay.frames import page

        files.write_whole(path, page(self))

    def plot(self, what: str = "map") -> Figure:
        """The "map" with the paths taken, "progress" by turn, "cards" earned, spent and lost, or the "dice"."""
        from catan_lab.figures import spec
        from catan_lab.game import pictures

        return spec.figure(pictures.PLOTS[check_choice("what", what, pictures.PLOTS)](self))

    def _repr_svg_(self) -> str:
        from catan_lab.figures import svg
        from catan_lab.game import pictures

        return svg.render(pictures.game_map(self))

    def __copy__(self) -> Game:
        """Even a shallow copy is a separate game, since a move in one would break another that shared its table."""
        return copy.deepcopy(self)

    def __str__(self) -> str:
        return saving.write(self)

    def __repr__(self) -> str:
        return f"<{history.headline(self)}>"

    def __eq__(self, other: object) -> bool:
        parts = ("variant", "board", "rules", "players", "_position", "_moves")
        return isinstance(other, Game) and all(getattr(self, part) == getattr(other, part) for part in parts)


# What the rest of the kit needs of a game beyond what users get. These are not methods, so that they are not public.


def table_of(game: Game) -> BaseGame:
    """The engine's table, which shows every hidden card. It must be changed only through `move_maker`."""
    return game._table


def steps_of(game: Game) -> Iterator[tuple[Move | None, BaseGame]]:
    """A separate table, before the first move and after each."""
    return game._steps()


def move_maker(game: Game) -> Callable[[Move], None]:
    """A quick `game.play`, for moves that need no reading and no guessing."""
    make, record, luck = game._table.make, game._moves.append, game._luck
    return lambda move: record(make(move, luck))


def continued(game: Game, seed: int, rules: Rules) -> Game:
    """A separate game with the same moves, and other dice and rules from here on."""
    return game._branch(game.moves, seed, rules)
