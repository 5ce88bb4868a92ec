"""What a study plays, and the rows that one game gives. Workers import only this."""

import copy
import hashlib
import pickle
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NoReturn

import cloudpickle

from catan_lab._threads import using_threads
from catan_lab.board.board import Board
from catan_lab.board.places import TILES
from catan_lab.board.race_graphs import write_changes
from catan_lab.board.rules import GRAPH_KINDS, Rules, read_options, write_options
from catan_lab.engine.moves import stream
from catan_lab.engine.table import PlayerState
from catan_lab.errors import GameError, ReadError
from catan_lab.game.game import NAMES, Game, table_of
from catan_lab.races import VARIANTS
from catan_lab.strategy.bots.play import bot_name, run

StudyRow = dict[str, Any]

NEWEST_FORMAT = 3  # of a study's folder; it is raised whenever the kit's bots come to play otherwise
AT_FINISH = 100  # a track records progress in whole percent
_SEED_BITS = 48  # so that a game's seed fits in the 15 digits that spreadsheets keep
SAMPLE_BOARDS = 50  # the study's first ones, on which a function's graphs are compared


class StoredFunction:
    """Stands for a stored study's graph function, of which only a checksum is kept."""

    def __init__(self, checksum: str) -> None:
        self.checksum = checksum

    def __call__(self, board: Board) -> NoReturn:
        raise ReadError("a stored study keeps no code; study.game(number).rules has the graph of each of its games")

    def __repr__(self) -> str:
        return "<a function that was not stored>"


def describe_rules(rules: Rules, board: Board | None, sample: Iterable[Board]) -> dict[str, Any]:
    """As a folder records them. A function that makes graphs is recorded by what it makes on the sample."""
    functions: dict[str, Any] = {}
    for kind in GRAPH_KINDS:
        function = getattr(rules, kind.option)
        if isinstance(function, StoredFunction):
            functions[kind.option] = {"checksum": function.checksum}
        elif callable(function):
            graphs = "".join(write_changes(kind, kind.edges_on(one, rules), ()) for one in sample)
            functions[kind.option] = {"checksum": f"{zlib.crc32(graphs.encode()):08x}"}
    return write_options(rules.replace(**dict.fromkeys(functions)), board) | functions


def read_rules(described: Mapping[str, Any], board: Board | None) -> Rules:
    functions = {}
    for kind in GRAPH_KINDS:
        stored = described.get(kind.option)
        if isinstance(stored, dict) and "checksum" in stored:
            functions[kind.option] = StoredFunction(str(stored["checksum"]))
    others = {name: value for name, value in described.items() if name not in functions}
    return read_options(others, board).replace(**functions)


class StoredBot:
    """Stands for a stored study's bot, of which only the name is kept."""

    def __init__(self, name: object) -> None:
        self.name = str(name)

    def choose(self, view: object) -> None:
        raise ReadError("this stored study has only the names of its bots; give a study a folder to keep its games")


@dataclass(frozen=True)
class StudySetting:
    """All that decides a study's games. Any one of them can be played from this and its number."""

    variant: str
    bots: Sequence[Any]
    seed: int
    board: Board | None
    rules: Rules
    rotate: bool
    stored_rules: dict[str, Any]  # as plain data, worked out once by `describe_rules`
    format: int = NEWEST_FORMAT  # of the study's folder

    def __reduce__(self) -> tuple[Any, ...]:
        """A study pickles whatever its bots are. Plain pickle would refuse a lambda or a local class."""
        try:
            return _unpack, (cloudpickle.dumps(vars(self)),)
        except (TypeError, pickle.PicklingError):  # such as a bot that writes to an open file; the results still count
            stored = replace(self, bots=[StoredBot(bot_name(bot)) for bot in self.bots])
            return _unpack, (cloudpickle.dumps(vars(stored)),)

    def __deepcopy__(self, memo: object) -> "StudySetting":
        return self  # it never changes, since only copies of its bots play

    def copy_of_bot(self, slot: int) -> Any:
        """Each game gets copies, so that what a bot remembers cannot make the result depend on the workers."""
        try:
            return copy.deepcopy(self.bots[slot])
        except Exception as error:
            raise ReadError(
                f"each game needs its own copy of the bot {bot_name(self.bots[slot])}, which cannot be copied "
                f"({error}); let it open files and connections only while it uses them"
            ) from error

    def described(self) -> dict[str, Any]:
        """As a study's folder records it."""
        return {
            "variant": self.variant,
            "bots": list(map(bot_name, self.bots)),
            "seed": self.seed,
            "board": None if self.board is None else str(self.board),
            "rules": self.stored_rules,
            "rotate": self.rotate,
        }

    def play(self, number: int) -> tuple[Game, list[StudyRow]]:
        """One game of the study, and a row for each of its players."""
        seats = len(self.bots)
        shift = number if self.rotate else 0
        slots = [(seat - shift) % seats for seat in range(seats)]  # for each seat, its bot's place in `bots`
        seed = seed_of_game(self.seed, number)
        game = Game(self.variant, board=self.board, players=NAMES[:seats], rules=self.rules, seed=seed)
        table = table_of(game)
        tracks: dict[PlayerState, list[int]] = {player: [] for player in table.players}

        def record_progress(player: PlayerState) -> None:
            track = tracks[player]
            finish_is_recorded = player.finished and track[-1:] == [AT_FINISH]
            if not finish_is_recorded:
                track.append(int(AT_FINISH * table.progress(player)))

        try:
            run(game, [self.copy_of_bot(slot) for slot in slots], record_progress)
        except GameError as error:
            raise GameError(f"in game {number} of the study, {error}", error.game, error.move) from error.__cause__
        opening = opening_checksum(map(str, game.moves))
        rows = []
        for seat, (slot, player) in enumerate(zip(slots, table.players, strict=True)):
            who = {"game": number, "seat": seat + 1, "slot": slot + 1, "bot": game.notes["bots"][seat]}
            rows.append(who | _player_columns(game, player) | {"track": tracks[player], "opening": opening})
        return game, rows

    def rows(self, number: int, with_file: bool) -> list[StudyRow]:
        game, rows = self.play(number)
        if with_file:
            rows[0]["file"] = str(game)
        return rows


def _player_columns(game: Game, player: PlayerState) -> StudyRow:
    table = table_of(game)
    arrivals = [turn for turn, _ in player.path]
    row = {
        "start": player.start,
        "won": player is table.winner,
        "finished": player.finished,
        "turns": arrivals[-1] if player.finished else player.turns,
        "ended_by": game.ended_by,
        "unfinished": not table.over,
        "game_turns": min(game.turn, game.rules.turn_limit),
        "seed": game.seed,
        "builds": sum(player.builds.values()),
        **dict(zip(("roads", "settlements", "cities", "bought"), player.builds.values(), strict=True)),
        **player.ledger,
        "path": [TILES.index(tile) for _, tile in player.path],
        "arrivals": arrivals,
    }
    return row | VARIANTS[game.variant].study_values(table, player)


def opening_checksum(moves: Iterable[str]) -> int:
    """A number that stands for all the moves before a game's first roll, given as the lines of its file."""
    opening = "\n".join(takewhile(lambda move: " roll " not in move, moves))
    return int.from_bytes(hashlib.blake2b(opening.encode(), digest_size=8).digest(), signed=True)


def _unpack(packed: bytes) -> StudySetting:
    """A setting from its pickled fields."""
    return StudySetting(**cloudpickle.loads(packed))


def play_batch(packed: bytes, numbers: range, with_files: bool) -> list[StudyRow]:
    """A worker's job. The setting comes from the process that asked for it, never from a file."""
    setting = _unpack(packed)
    with using_threads(1):  # the other cores have workers of their own
        return [row for number in numbers for row in setting.rows(number, with_files)]


def seed_of_game(study_seed: int, number: int) -> int:
    return stream(study_seed, f"game {number}").getrandbits(_SEED_BITS)
