"""A game: its setting and its moves, from which all else follows."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from catan_lab import _files
from catan_lab._checks import check_choice, check_int, check_type, check_within_limit
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board.board import Board
from catan_lab.board.racer import Racer, colour_names, in_colour, rules_or_default
from catan_lab.board.resources import UNKNOWN, Cards
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import Player
from catan_lab.errors import ReadError, RuleError
from catan_lab.game import guesses, history, saving, unknown
from catan_lab.game import guesses as wins
from catan_lab.game.notation import read_move, read_names, read_player
from catan_lab.game.position import Filling, lay_out
from catan_lab.game.revising import filling_before, make_filled, without_guess
from catan_lab.game.unknown import Search
from catan_lab.races import VARIANTS, all_kinds, variant_named

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

NAMES = ("red", "blue", "white", "orange")
MAX_SEED = 2**63 - 1  # the largest that TOML and Parquet hold


def read_seed(seed: object) -> int:
    """A user's seed, checked; or a fresh one for None."""
    return secrets.randbits(32) if seed is None else check_within_limit("seed", seed, 0, MAX_SEED)


class _Review(Protocol):
    """What a game needs of its review, which is made in a folder above this one."""

    def save_html(self, path: _files.FilePath, *, overwrite: bool = False) -> None: ...


class Game(ShowsPicture):
    """A game of the Rally, the Regatta or base Catan, to play move by move.

    It starts before its first move. `cl.play` gives a whole game between bots, and `cl.load` one from a file.
    `str(game)` is its game file. `copy.copy`, `copy.deepcopy` and `pickle` each give a separate game, with its own
    notes and the same dice.

    Parameters
    ----------
    variant : {"rally", "regatta", "base"}
        Which game is played.
    board : Board, optional
        The island. By default the seed picks a random one.
    players : list of str, default red, blue, white and orange
        Three or four names, in seat order. A name is one word of up to 40 letters, with no # or quotes.
    rules : Rules, optional
        The options, if they are not the usual ones.
    seed : int, optional
        Fixes every roll, draw and theft that a move leaves to chance. From 0 to 2**63 - 1; random by default.
    position : dict, optional
        A mid-game position, in place of the opening. Its keys are "turn" (whose it is), "rolled", "robber",
        "longest_road", "largest_army" and "players". The last has a dict for each name, with "settlements",
        "cities", "roads", "hand", "stash", "cards" and "played", as far as the variant has them. Only a car's "at"
        and a ship's "start" are required; a ship may also have "tolls". Cards that you have not seen are "?",
        as in `"hand": "2 wool 3 ?"`, `"stash": "5 ?"` or `"cards": ["?"]`.

    Attributes
    ----------
    notes : dict
        Further keys of the game's file, such as "title" and "bots". You may change them.

    Raises
    ------
    ReadError
        If an argument cannot be understood.
    RuleError
        If the rules do not allow the position.
    LimitError
        If there are more than four players, or the seed is too large.

    Examples
    --------
    >>> import catan_lab as cl
    >>> game = cl.Game("rally", board=cl.Board.beginners(), players=["ann", "bo", "cy"], seed=1)
    >>> game.play("start S2")
    <ann start S2>
    >>> game.to_move
    'bo'

    From the middle of a game:

    >>> game = cl.Game("base", position={"rolled": True, "players": {"red": {"hand": "4 wood"}}})
    >>> game.play("trade 4 wood for 1 ore")
    <red trade 4 wood for 1 ore>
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
        if board is None:
            board = Board.random(stream(self.seed, "board").getrandbits(64))
        check_type("board", board, Board)
        chosen = variant_named(variant)
        self._table = chosen.new_table(board, chosen.rules_on(board, rules_or_default(rules)), read_names(players))
        self._filling: Filling = {}  # the guesses for unknown cards; empty just if the game has none
        self._position = None if position is None else lay_out(self._table, position, self._filling)
        self._moves: list[Move] = []
        if self._filling:
            unknown.drop_guessed_win(self)
        # The checksum of the file that it was loaded from, if that file has no comments that a save would lose.
        self._source: int | None = None
        self.notes: dict[str, Any] = {}

    @property
    def variant(self) -> str:
        """Which game this is: "rally", "regatta" or "base"."""
        return self._table.variant

    @property
    def board(self) -> Board:
        """The island that it is played on."""
        return self._table.board

    @property
    def rules(self) -> Rules:
        """The options that it is played under."""
        return self._table.rules

    @property
    def seed(self) -> int:
        """The number that fixes every outcome that a move leaves to chance."""
        return self._luck.seed

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, in seat order."""
        return tuple(self._table.named)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far, each with its chance outcome. In a game with unknown cards, no guess is shown."""
        return tuple(map(without_guess, self._moves) if self._filling else self._moves)

    @property
    def turn(self) -> int:
        """How many turns have begun, all players counted; 0 in the opening."""
        return self._table.turn

    @property
    def to_move(self) -> str | None:
        """Who moves next; None when the game is over."""
        return None if self._table.over else self._table.mover.name

    @property
    def winner(self) -> str | None:
        """The winner's name; None while nobody has won."""
        return self._table.winner.name if self._table.winner else None

    @property
    def ended_by(self) -> str | None:
        """How it was decided: "finish", "points" or "turn limit". None while it is still open."""
        if self._table.won_by:
            return self._table.won_by
        just_past_limit = self.turn == self.rules.turn_limit + 1 and self._moves[-1].kind == "end"
        return "turn limit" if just_past_limit else None

    @property
    def robber(self) -> str:
        """The land tile where the robber stands."""
        return self._table.robber

    @property
    def bank(self) -> Cards:
        """The resource cards that the bank has left. In a game with unknown cards, "?" counts the uncertain."""
        return unknown.shown_cards(self).bank(self._table)

    def player(self, name: str) -> Player:
        """A player's cards, pieces and points, as they are now.

        Parameters
        ----------
        name : str
            The player's name.

        Returns
        -------
        Player
            A record that hides nothing, and that later moves do not change. In a game with unknown cards it names
            only those that are certain, and has "?" for the rest; `points` then leaves out unknown point cards.

        Raises
        ------
        ReadError
            If no player has that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.Game("rally", seed=1)
        >>> game.play("start S2")
        <red start S2>
        >>> game.player("red").at
        'S2'
        """
        player = self._table.named[read_player(name, self.players)]
        return unknown.shown_cards(self).player(self._table, player)

    def racer(self, name: str) -> Racer:
        """A player's position now, in the form that every forecast takes.

        Parameters
        ----------
        name : str
            The player's name.

        Returns
        -------
        Racer
            Their pieces and cards, the places that opponents have taken, and as `seat` the rolls until they act.
            In a game with unknown cards it holds only those that are certain, so its forecasts err on the slow side.

        Raises
        ------
        ReadError
            If no player has that name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.Game("base", position={"players": {"blue": {"settlements": ["A1-A2-B2"]}}})
        >>> game.racer("blue").seat
        2
        """
        player = self._table.named[read_player(name, self.players)]
        colour = colour_names(self.players)[self.players.index(player.name)]
        racer = in_colour(racer_at(self._table, player), colour)
        if not self._filling:
            return racer
        certain = unknown.shown_cards(self).stripped(player)
        return racer.replace(hand=certain.hand, stash=certain.stash)

    def legal_moves(self, kind: str | None = None) -> list[Move]:
        """The moves that can be made now, with their chance outcomes left open.

        Stashes are listed one resource at a time, trades with the bank one lot at a time, and trades between players
        one card for one. Larger ones are legal too, but too many to list. Robbing an opponent who has no cards is
        listed as the robber's move alone, such as "robber B2". Where cards are guessed, the list is for the present
        guess, and `play` also takes any move that another guess allows.

        Parameters
        ----------
        kind : str, optional
            Only moves of this kind, such as "road", "drive" or "offer" (a trade with a player).

        Returns
        -------
        list of Move
            Empty when the game is over. After a 7, it has the discards of everyone who must discard.

        Raises
        ------
        ReadError
            If no variant has that kind of move.

        Examples
        --------
        >>> import catan_lab as cl
        >>> cl.Game("rally", seed=1).legal_moves()
        [<red start S1>, <red start S2>, <red start S3>, <red start S4>]
        """
        kinds = all_kinds() if kind is None else [check_choice("kind", kind, all_kinds())]
        return [move for player in self._table.players for kind in kinds for move in self._table.legal(player, kind)]

    def play(self, move: Move | str) -> Move:
        """Make a move. An illegal move changes nothing.

        Earlier guesses, for any card typed as "?", are changed if the move needs that. "red wins" changes
        them so that red has won, and counts as a move only if the win rests on a guess.

        Parameters
        ----------
        move : Move or str
            One of the legal moves, or a line as in a game file, such as "red roll 8". The player can be left out.
            So can a roll, a card drawn or a card stolen, which the seed then decides.

        Returns
        -------
        Move
            The move as it was made, with its outcome.

        Raises
        ------
        ReadError
            If the text is not a move.
        RuleError
            If the rules do not allow it now. The message cites the rule.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.Game("base", position={}, seed=1)
        >>> game.play("Red rolls 3 and 5")
        <red roll 8>
        >>> game.play("roll")
        Traceback (most recent call last):
        catan_lab.errors.RuleError: red has rolled already, and a turn has one roll (rule B4)
        """
        wanted = read_move(move, self.players, self._table.mover.name)
        if self._filling or UNKNOWN in wanted.gives:
            if wanted.kind == "robber":  # the discard that is due first may rest on a guess
                wanted = read_move(move, self.players, self._table.active.name)
            return without_guess(unknown.play(self, wanted, Search(self._fresh_table, self._luck)))
        try:
            made = guesses.make_guessing(self._table, wanted, self._luck)
        except RuleError:
            if not self.guesses:
                raise
            found = guesses.fill_in(self._fresh_table, [*self._moves, wanted], guesses.MOVE_WORK, self._luck)
            if found.error:
                raise
            self._table = found.table
            *self._moves, made = found.made
        self._moves.append(made)
        if made.kind == "win":
            self._moves = wins.without_idle_claims(self._moves)
        return made

    @property
    def guesses(self) -> tuple[int, ...]:
        """The numbers, from 1, of the moves with a card that nobody saw drawn, stolen, discarded or stashed."""
        return tuple(number for number, move in enumerate(self._moves, 1) if move.guessed)

    def _fresh_table(self, filling: Filling | None = None) -> BaseGame:
        """The table before the first move, with the game's own guesses for unknown cards unless others are given."""
        table = VARIANTS[self.variant].new_table(self.board, self.rules, self.players)
        if self._position is not None:
            lay_out(table, self._position, self._filling if filling is None else filling)
        return table

    def _branch(self, moves: int, seed: int | None = None, rules: Rules | None = None) -> Game:
        """A separate game with the same setting and its first `moves`. The seed and the rules are its own if given."""
        game = Game(
            self.variant,
            board=self.board,
            players=self.players,
            rules=self.rules if rules is None else rules,
            seed=self.seed if seed is None else seed,
            position=self._position,
        )
        if self._filling:
            game._filling = filling_before(moves, self._filling)
            game._table = game._fresh_table()
        kept = enumerate(self._moves[:moves])
        game._moves = [make_filled(game._table, move, index, game._filling) for index, move in kept]
        if game._filling:
            unknown.drop_guessed_win(game)
        game.notes = copy.deepcopy(self.notes)
        return game

    def at(self, move: int, *, seed: int | None = None) -> Game:
        """A separate game, as this one stood after so many moves.

        Parameters
        ----------
        move : int
            How many moves to keep. A negative number counts from the end, so -1 leaves out the last.
        seed : int, optional
            A seed for new dice from there on. By default it meets the same dice as this game.

        Returns
        -------
        Game
            A game that can be played on without changing this one.

        Raises
        ------
        ReadError
            If the game does not have so many moves.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.play("regatta", seed=1)
        >>> game.at(30).moves == game.moves[:30]
        True
        """
        kept = check_int("move", move, -len(self._moves), len(self._moves))
        return self._branch(len(self._moves[:kept]), seed)

    def undo(self) -> Move:
        """Take back the last move.

        Returns
        -------
        Move
            The move that was taken back.

        Raises
        ------
        RuleError
            If no move has been made.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.Game("rally", seed=1)
        >>> game.play("start S2")
        <red start S2>
        >>> game.undo()
        <red start S2>
        >>> game.moves
        ()
        """
        if not self._moves:
            raise RuleError("there is no move to take back")
        last, before = self.moves[-1], self.at(-1)
        self._table, self._moves, self._filling = before._table, before._moves, before._filling
        return last

    def _steps(self) -> Iterator[tuple[Move | None, BaseGame]]:
        """One table, before the first move and after each. The moves are as in `moves`."""
        table = self._fresh_table()
        yield None, table
        for index, move in enumerate(self._moves):
            made = make_filled(table, move, index, self._filling)
            yield without_guess(made) if self._filling else made, table

    def save(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the game file, which `cl.load` reads.

        Parameters
        ----------
        path : str or path
            Where to write it.
        overwrite : bool, default False
            Whether to replace a file that someone has typed or edited. An earlier save is replaced in any case, and so
            is the file that this game was loaded from, if it has not changed since and has no comments to lose.

        Raises
        ------
        CatanError
            If the file is kept for that reason or cannot be written, or if a game file cannot hold the `notes`.
        LimitError
            If the file would have more than 5,000,000 characters.

        Examples
        --------
        >>> import catan_lab as cl
        >>> game = cl.play("rally", seed=1)
        >>> game.save("friday.toml")
        >>> cl.load("friday.toml") == game
        True
        """
        saving.save(self, path, overwrite)

    @property
    def move_table(self) -> pd.DataFrame:
        """A pandas table with a row for each move, numbered from 1.

        Its columns are "turn", "player", "kind", "place", "roll", the move's "text", and a "sentence" that tells it.
        """
        return history.move_table(self)

    @property
    def turn_table(self) -> pd.DataFrame:
        """A pandas table with a row for each player at the end of each turn. Turn 0 is the opening.

        It has their progress from 0 to 1, score, cards and pieces. It also counts the cards that have come in so far
        ("earned", "gained") and gone out ("spent", "traded", "discarded", "stolen"). In a game with unknown cards,
        progress, score and the five resources count only what is certain, and a column "?" has the rest of the hand.
        """
        return history.turn_table(self)

    def save_csv(self, path: _files.FilePath, table: str = "turns", *, overwrite: bool = False) -> None:
        """Write one of the game's tables for a spreadsheet.

        Parameters
        ----------
        path : str or path
            Where to write it.
        table : {"turns", "moves"}, default "turns"
            Whether to write `turn_table` or `move_table`.
        overwrite : bool, default False
            Whether to replace any file. Without it, only a table that the kit saved and nobody edited is replaced.

        Raises
        ------
        CatanError
            If there is no such table, or the file is kept or cannot be written.

        Examples
        --------
        >>> import catan_lab as cl
        >>> cl.play("regatta", seed=1).save_csv("moves.csv", "moves")
        """
        by_turn = check_choice("table", table, ("turns", "moves")) == "turns"
        _files.save_csv(path, self.turn_table if by_turn else self.move_table.reset_index(), overwrite)

    def save_html(self, path: _files.FilePath, *, review: _Review | None = None, overwrite: bool = False) -> None:
        """Write the replay as one web page that works offline.

        Parameters
        ----------
        path : str or path
            Where to write it.
        review : Review, optional
            `cl.review(game)`, to add the chances of winning, the expected finishing turns and the mistakes.
        overwrite : bool, default False
            Whether to replace even a file that was made or edited elsewhere.

        Raises
        ------
        CatanError
            If the file cannot be written or would lose someone's edits, or the review is not of this game.
        LimitError
            If the game has more than 50,000 moves.

        Examples
        --------
        >>> import catan_lab as cl
        >>> cl.play("regatta", seed=1).at(30).save_html("replay.html")
        """
        from catan_lab.plotting.replay import frames_of, save_page

        if review is None:
            save_page(path, frames_of(self), overwrite)
        elif getattr(review, "game", None) == self:
            review.save_html(path, overwrite=overwrite)
        else:
            raise ReadError("review must be the review of this very game: write review=cl.review(game)")

    def save_gif(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the game as a short film: the map, a caption and a progress chart, turn by turn.

        The film has up to 150 frames, so a long game's film skips turns. It lasts under a minute, and repeats.

        Parameters
        ----------
        path : str or path
            Where to write it. It ends in ".gif".
        overwrite : bool, default False
            Whether to replace even a file that was made or edited elsewhere.

        Raises
        ------
        ReadError
            If the path has another ending.
        CatanError
            If the file cannot be written, or would lose someone's edits. Nothing is changed then.

        Warns
        -----
        UserWarning
            If no font on this machine has a letter of a player's name.

        Examples
        --------
        >>> import catan_lab as cl
        >>> cl.play("rally", seed=1).at(50).save_gif("race.gif")
        """
        from catan_lab.plotting.games import film

        _files.check_suffix(path, [".gif"])
        _files.save(path, film(self), "gif", overwrite)

    def plot(self, what: str = "map") -> Figure:
        """Draw the game.

        Parameters
        ----------
        what : {"map", "progress", "timeline", "cards", "dice"}, default "map"
            The board with the pieces and the paths taken; each player's progress by turn; a lane for each player with
            drives, tolls, builds, thefts and discards; the cards that each has earned, spent and lost; or how often
            each total was rolled, against its expectation.

        Returns
        -------
        plotly.graph_objects.Figure

        Raises
        ------
        ReadError
            If there is no such plot.

        Examples
        --------
        >>> import catan_lab as cl
        >>> figure = cl.play("regatta", seed=1).plot("dice")
        >>> figure.data[0].name
        'rolled'
        """
        return figure(self._picture(what))

    def _picture(self, what: str = "map") -> Spec:
        from catan_lab.plotting import games

        return games.PLOTS[check_choice("what", what, games.PLOTS)](self)

    def __copy__(self) -> Game:
        """Even a shallow copy is a separate game, since a move in one would break another that shared its table."""
        return copy.deepcopy(self)

    def __str__(self) -> str:
        return saving.write(self)

    def __repr__(self) -> str:
        return f"<{history.headline(self)}>"

    def __eq__(self, other: object) -> bool:
        parts = ("variant", "board", "rules", "players", "_position", "moves")
        return isinstance(other, Game) and all(getattr(self, part) == getattr(other, part) for part in parts)


# What the rest of the kit needs of a game beyond what users get. These are not methods, so that they are not public.


def table_of(game: Game) -> BaseGame:
    """The engine's table, which shows every hidden card and guess. It must be changed only through `move_maker`."""
    return game._table


def steps_of(game: Game) -> Iterator[tuple[Move | None, BaseGame]]:
    """A separate table, before the first move and after each."""
    return game._steps()


def move_maker(game: Game) -> Callable[[Move], None]:
    """A quick `game.play`, for moves that need no reading and no guessing."""
    make = game._table.make
    record = game._moves.append
    luck = game._luck
    return lambda move: record(make(move, luck))


def continued(game: Game, seed: int, rules: Rules) -> Game:
    """A separate game with the same moves, and other dice and rules from here on."""
    return game._branch(len(game._moves), seed, rules)


def has_guesses(game: Game) -> bool:
    """Whether any card was typed as "?", so that other guesses may allow other moves."""
    return bool(game._filling or game.guesses)


def has_unknown_cards(game: Game, name: str) -> bool:
    """Whether `game.player(name)` shows a "?". It never does where only purchases and thefts are guessed."""
    player = game.player(name)
    return any(UNKNOWN in (pile or ()) for pile in (player.hand, player.stash, player.cards))
