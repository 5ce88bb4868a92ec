"""A game: its setting and its moves, from which all else follows."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol

import tomli_w

from catan_lab import _files
from catan_lab._checks import check_choice, check_int, check_type, check_within_limit
from catan_lab._display import ShowsPicture, Spec, figure
from catan_lab.board.board import Board, is_custom
from catan_lab.board.racer import COLOUR_NAMES, Racer, colour_names, in_colour, rules_or_default
from catan_lab.board.resources import RESOURCES, Cards
from catan_lab.board.rules import Rules, needs_format_2, write_options
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import Player, player_record, shown_cards
from catan_lab.errors import LimitError, ReadError, RuleError
from catan_lab.game import history
from catan_lab.game.dealing import Dealer
from catan_lab.game.notation import read_move, read_names, read_player
from catan_lab.game.position import lay_out
from catan_lab.game.record import GameRecord
from catan_lab.races import all_kinds, variant_named

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

NAMES = COLOUR_NAMES  # of the players, unless they are given others
MAX_SEED = 2**63 - 1  # the largest that TOML and Parquet hold

# Of a game file. `loading.py` reads one.
NEWEST_FORMAT = 3  # a game is written in the oldest format that can hold it
MAX_CHARACTERS = 5_000_000
OWN_KEYS = ("format", "variant", "players", "seed", "custom_board", "board", "moves", "rules", "position")


def read_seed(seed: object) -> int:
    """A user's seed, checked; or a fresh one for None."""
    return secrets.randbits(32) if seed is None else check_within_limit("seed", seed, 0, MAX_SEED)


class _SavesHtml(Protocol):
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
        and a ship's "start" are required; a ship may also have "at" and "lap", or "tolls". Unseen cards are "?",
        as in `"hand": "2 wool 3 ?"`, `"stash": "5 ?"` or `"cards": ["?"]`. "seen_by" names the player whose view
        that is, and advice for the others never uses that player's cards.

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
        luck = Luck(read_seed(seed))
        if board is None:
            board = Board.random(stream(luck.seed, "board").getrandbits(64))
        check_type("board", board, Board)
        chosen = variant_named(variant)
        table = chosen.new_table(board, chosen.rules_on(board, rules_or_default(rules)), read_names(players))
        start = None if position is None else lay_out(table, position)
        self.record = GameRecord(table, start, luck)  # for the kit; not public
        self.notes: dict[str, Any] = {}

    @property
    def variant(self) -> str:
        """Which game this is: "rally", "regatta" or "base"."""
        return self.record.table.variant

    @property
    def board(self) -> Board:
        """The island that it is played on."""
        return self.record.table.board

    @property
    def rules(self) -> Rules:
        """The options that it is played under."""
        return self.record.table.rules

    @property
    def seed(self) -> int:
        """The number that fixes every outcome that a move leaves to chance."""
        return self.record.luck.seed

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, in seat order."""
        return tuple(self.record.table.named)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far, each with its chance outcome as far as that was seen."""
        return tuple(self.record.moves)

    @property
    def turn(self) -> int:
        """How many turns have begun, all players counted; 0 in the opening."""
        return self.record.table.turn

    @property
    def to_move(self) -> str | None:
        """Who moves next; None when the game is over."""
        return None if self.record.table.over else self.record.table.mover.name

    @property
    def winner(self) -> str | None:
        """The winner's name; None while nobody has won."""
        return self.record.table.winner.name if self.record.table.winner else None

    @property
    def ended_by(self) -> str | None:
        """How it was decided: "finish", "points" or "turn limit". None while it is still open."""
        if self.record.table.won_by:
            return self.record.table.won_by
        just_past_limit = self.turn == self.rules.turn_limit + 1 and self.record.moves[-1].kind == "end"
        return "turn limit" if just_past_limit else None

    @property
    def robber(self) -> str:
        """The land tile where the robber stands."""
        return self.record.table.robber

    @property
    def bank(self) -> Cards:
        """The resource cards that the bank has left. In a game with unknown cards, "?" counts the uncertain."""
        return shown_cards(self.record.table.bank, self.record.table.unknown_bank)

    def player(self, name: str) -> Player:
        """The named player's cards, pieces and points, as a `Player` that hides nothing and never changes.

        In a game with unknown cards it names only those that are certain, and has "?" for the rest; `points` then
        leaves out unknown point cards.
        """
        player = self.record.table.named[read_player(name, self.players)]
        return player_record(player, self.record.table.points(player), openly=True)

    def racer(self, name: str) -> Racer:
        """The named player's position now, as the `Racer` that every forecast takes.

        It has their pieces and cards, the places that opponents have taken, and as `seat` the rolls until they act.
        In a game with unknown cards it holds only those that are certain, so its forecasts err on the slow side.
        """
        player = self.record.table.named[read_player(name, self.players)]
        colour = colour_names(self.players)[self.players.index(player.name)]
        return in_colour(racer_at(self.record.table, player), colour)

    def count_cards(self, player: str) -> pd.DataFrame:
        """The mean number of each resource (columns) in each player's hand (rows), from what `player` can know.

        Unseen thefts are counted exactly. Which cards went into a stash, or were given as "?", is estimated from what
        players earn and what their routes need.

        Examples
        --------
        >>> white = {"settlements": ["D2-D3-E2"], "hand": "2 wood 1 grain"}
        >>> game = cl.Game("base", position={"turn": "blue", "players": {"white": white}})
        >>> game.play("roll 7"), game.play("robber E2 steals ? from white")
        (<blue roll 7>, <blue robber E2 steals ? from white>)
        >>> game.count_cards("red").loc["blue", ["wood", "grain"]].round(2).to_dict()
        {'wood': 0.67, 'grain': 0.33}
        """
        import pandas as pd

        from catan_lab._tables import RoundedFrame

        seen = self.record.seen_by(read_player(player, self.players))
        hands = Dealer(seen.table, seen.unknown, sizes=None).mean_hands()
        return RoundedFrame(hands, pd.Index(self.players, name="player"), RESOURCES)

    def legal_moves(self, kind: str | None = None) -> list[Move]:
        """The moves that can be made now, with their chance outcomes left open.

        `kind` keeps only one kind, such as "road", "drive" or "offer" (a trade with a player). The list is empty when
        the game is over. After a 7, it has the discards of everyone who must discard.

        Stashes are listed one resource at a time, trades with the bank one lot at a time, and trades between players
        one card for one. Larger ones are legal too, but too many to list. Robbing an opponent who has no cards is
        listed as the robber's move alone, such as "robber B2". Where cards are unknown, the list has every move that
        some deal of them allows.

        Examples
        --------
        >>> cl.Game("rally", seed=1).legal_moves()
        [<red start S1>, <red start S2>, <red start S3>, <red start S4>]
        """
        kinds = all_kinds() if kind is None else [check_choice("kind", kind, all_kinds())]
        return self.record.legal_moves(kinds)

    def play(self, move: Move | str) -> Move:
        """Make a move, and give it back as it was made, with its outcome.

        `move` is one of the legal moves, or a line as in a game file, such as "red roll 8". The player can be left out.
        So can a roll, a card drawn or a card stolen, which the seed then decides. A text that is no move raises a
        `ReadError`. An illegal move raises a `RuleError` that cites the rule, and changes nothing.

        Where cards are unknown, a move is legal if some deal of them allows it. "red wins" shows red's point cards,
        and counts as a move only if those were unknown. A line may add what the table saw, which keeps every pile's
        size exact: "play monopoly wool, 2 from blue, 5 from white", "drive C4, 3 from stash", or
        "roll 8, bank pays 0 wool".

        Examples
        --------
        >>> game = cl.Game("base", position={}, seed=1)
        >>> game.play("Red rolls 3 and 5")
        <red roll 8>
        >>> game.play("roll")
        Traceback (most recent call last):
        catan_lab.errors.RuleError: red has rolled already, and a turn has one roll (rule B4)
        """
        table, has_unknown = self.record.table, self.record.unknown is not None
        read = partial(read_move, move, self.players, board=self.board, unseen=has_unknown)
        wanted = read(table.mover.name)
        if wanted.kind == "robber" and has_unknown:  # a discard may only seem to be due first
            wanted = read(table.active.name)
        return self.record.play(wanted, self.record.luck)

    @property
    def guesses(self) -> tuple[int, ...]:
        """The numbers, from 1, of the moves with a card that nobody saw drawn, stolen, discarded or stashed."""
        return tuple(number for number, move in enumerate(self.record.moves, 1) if move.guessed)

    def at(self, move: int, *, seed: int | None = None) -> Game:
        """A separate game, as this one stood after so many moves. It can be played on without changing this one.

        A negative `move` counts from the end, so -1 leaves out the last. The new game meets the same dice as this one,
        unless it is given another `seed`.

        Examples
        --------
        >>> game = cl.play("regatta", seed=1)
        >>> game.at(30).moves == game.moves[:30]
        True
        """
        kept = check_int("move", move, -len(self.record.moves), len(self.record.moves))
        return _with_record(self, self.record.at(len(self.record.moves[:kept])), self.seed if seed is None else seed)

    def undo(self) -> Move:
        """Take back the last move, and give it. With no move to take back, it raises a `RuleError`."""
        if not self.record.moves:
            raise RuleError("there is no move to take back")
        last = self.moves[-1]
        self.record = replace(self.at(-1).record, loaded_from=self.record.loaded_from)
        return last

    def save(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the game file, which `cl.load` reads. It holds the `notes` too, and up to 5,000,000 characters.

        A file that someone has typed or edited is replaced only with `overwrite`. An earlier save is replaced in any
        case, and so is the file that this game was loaded from, if it has not changed since and has no comments to
        lose.

        Examples
        --------
        >>> game = cl.play("rally", seed=1)
        >>> game.save("friday.toml")
        >>> cl.load("friday.toml") == game
        True
        """
        content = str(self).encode()
        if len(_files.signed(content, "game").decode()) > MAX_CHARACTERS:
            cause = f"a game file holds {MAX_CHARACTERS:,} characters"
            raise LimitError(cause, remedy="save fewer moves with game.at(...)")
        _files.save(path, content, "game", overwrite, self.record.loaded_from)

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
        """Write `turn_table` for a spreadsheet, or `move_table` if `table` is "moves" and not "turns".

        Without `overwrite`, only a table that the kit saved and nobody edited is replaced.
        """
        by_turn = check_choice("table", table, ("turns", "moves")) == "turns"
        _files.save_csv(path, self.turn_table if by_turn else self.move_table.reset_index(), overwrite)

    def save_html(self, path: _files.FilePath, *, review: _SavesHtml | None = None, overwrite: bool = False) -> None:
        """Write the replay, of up to 50,000 moves, as one web page that works offline.

        `review=cl.review(game)` adds the chances of winning, the expected finishing turns and the mistakes. A file that
        was made or edited elsewhere is replaced only with `overwrite`.
        """
        from catan_lab.plotting.replay import replay_of, save_page

        if review is None:
            save_page(path, replay_of(self), overwrite)
        elif getattr(review, "game", None) == self:
            review.save_html(path, overwrite=overwrite)
        else:
            raise ReadError("review must be the review of this very game: write review=cl.review(game)")

    def save_gif(self, path: _files.FilePath, *, overwrite: bool = False) -> None:
        """Write the game as a short film: the map, a caption and a progress chart, turn by turn.

        The film has up to 150 frames, so a long game's film skips turns. It lasts under a minute, and repeats. `path`
        ends in ".gif", and a file that was made or edited elsewhere is replaced only with `overwrite`. It warns if no
        font on this machine has a letter of a player's name.
        """
        from catan_lab.plotting.film import gif

        _files.check_suffix(path, [".gif"])
        _files.save(path, gif(self), "gif", overwrite)

    def animate(self) -> Figure:
        """The game as a plotly figure with a frame for each turn, a slider and a play button.

        It shows the map with its trails, a caption and the progress chart, and plays with no kernel.

        Examples
        --------
        >>> game = cl.play("rally", seed=1)
        >>> figure = game.animate()
        >>> len(figure.frames) == game.turn + 1  # the first is the opening
        True
        >>> figure.write_html("race.html", auto_play=False)
        """
        from catan_lab.plotting.film import animation

        return figure(animation(self))

    def plot(self, what: str = "map") -> Figure:
        """Draw the game, as a plotly figure.

        Parameters
        ----------
        what : {"map", "progress", "timeline", "cards", "dice"}, default "map"
            The board with the pieces and the paths taken; each player's progress by turn; a lane for each player with
            drives, tolls, builds, thefts and discards; the cards that each has earned, spent and lost; or how often
            each total was rolled, against its expectation.
        """
        return figure(self._picture(what))

    def _picture(self, what: str = "map") -> Spec:
        from catan_lab.plotting import games

        return games.PLOTS[check_choice("what", what, games.PLOTS)](self)

    def __copy__(self) -> Game:
        """Even a shallow copy is a separate game, since a move in one would break another that shared its table."""
        return copy.deepcopy(self)

    def __str__(self) -> str:
        """The text of the game's file, without the line that `save` adds."""
        if clash := set(self.notes) & set(OWN_KEYS):
            raise ReadError(f"the notes cannot have the key {clash.pop()}, which the file needs; rename it")
        version = _oldest_format(self.record)
        keys: dict[str, Any] = {"format": version, "variant": self.variant, "players": self.players, "seed": self.seed}
        keys |= self.notes
        if is_custom(self.board):
            keys["custom_board"] = True
        keys["board"] = str(self.board)
        keys["moves"] = "\n".join(map(str, self.moves)) + "\n"
        if options := write_options(self.rules, self.board):
            keys["rules"] = options
        if self.record.position:
            keys["position"] = self.record.position
        try:
            return tomli_w.dumps(keys, multiline_strings=True)
        except TypeError as error:
            raise ReadError(f"the notes must hold text, numbers, dates, lists and dicts: {error}") from None

    def __repr__(self) -> str:
        return f"<{history.headline(self)}>"

    def __eq__(self, other: object) -> bool:
        parts = attrgetter("variant", "board", "rules", "players", "record.position", "moves")
        return isinstance(other, Game) and parts(self) == parts(other)

    def __dir__(self) -> list[str]:
        """Tab offers only what is public."""
        return [name for name in super().__dir__() if name != "record"]


def _oldest_format(record: GameRecord) -> int:
    if any(move.seen for move in record.moves) or "seen_by" in (record.position or ()):
        return 3
    return 2 if record.has_unknown_piles or needs_format_2(record.table.rules) else 1


def _with_record(game: Game, record: GameRecord, seed: int) -> Game:
    branch = object.__new__(Game)
    branch.record = replace(record, luck=Luck(read_seed(seed)), loaded_from=None)
    branch.notes = copy.deepcopy(game.notes)
    return branch


# What the rest of the kit often asks of `game.record`. These are not methods, so that they are not public.


def table_of(game: Game) -> BaseGame:
    """The engine's table with every card, and a guess at any unknown ones. Change it only by `GameRecord.make`."""
    return game.record.guess


def continued(game: Game, seed: int, rules: Rules) -> Game:
    """A separate game for bots to play out, with the guess for true. The `rules` may differ only in when it ends."""
    table = table_of(game).copy()
    table.rules = rules
    table.over = table.over and not table.goes_on()
    return _with_record(game, GameRecord(table, game.record.position, game.record.luck, list(game.moves)), seed)


def has_unknown_cards(game: Game, name: str) -> bool:
    """Whether `game.player(name)` shows a "?"."""
    return game.record.table.named[name].has_unknown_cards
