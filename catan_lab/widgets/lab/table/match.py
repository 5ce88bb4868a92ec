"""A game in which people and bots take turns."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from catan_lab._checks import as_list, not_none
from catan_lab.engine.moves import Luck, Move
from catan_lab.errors import RuleError
from catan_lab.game.game import Game, has_guesses, table_of
from catan_lab.game.notation import read_move
from catan_lab.strategy.bots.play import BOTS, BotLoop

PERSON = "person"  # whose cards the screen may show
UNSEEN = "unseen opponent"  # someone at a real table, whose moves are recorded and whose cards are never shown
PEOPLE = (PERSON, UNSEEN)
_NOTE_KEY = "lab"  # under which a game's notes say who plays, and where the dice come from
_REAL, _RANDOM = "real", "random"


def needs_chance(game: Game, move: Move) -> bool:
    """Whether a move still lacks its roll, its drawn card, its stolen card or its dealt start."""
    if move.outcome is not None or move.guessed:
        return False
    if move.kind == "start":
        return table_of(game).deals_start and move.place is None
    return table_of(game).takes_roll(move) or move.kind == "buy" or (move.kind == "robber" and bool(move.other))


class Moment(NamedTuple):
    """A game as it stood, which other threads can work on. It is known by its identity."""

    game: Game
    controllers: tuple[str, ...]  # for each seat, one of PEOPLE or the name of a bot
    real_dice: bool  # whether chance comes from a real table
    refused: tuple[Move, ...] = ()  # this turn's declined offers
    waiting: Move | None = None  # for its outcome, or for an answer to an offer
    postponed: tuple[Move, ...] = ()  # after a mended roll, the later moves that wait for a discard or the robber

    def __hash__(self) -> int:
        return hash((id(self.game), self[1:]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moment) and self.game is other.game and self[1:] == other[1:]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def played_by(self, name: str | None) -> str:
        return self.controllers[self.game.players.index(not_none(name))]

    @property
    def stopped(self) -> bool:
        """Whether the game is over, or past its turn limit."""
        return self.game.to_move is None or self.game.turn > self.game.rules.turn_limit

    @property
    def bots_turn(self) -> bool:
        if self.waiting:
            return self._offer_is_open and self.played_by(self.waiting.other) not in PEOPLE
        return not self.stopped and self.played_by(self.game.to_move) not in PEOPLE

    @property
    def _offer_is_open(self) -> bool:
        return self.waiting is not None and self.waiting.kind == "offer"

    @property
    def person(self) -> str | None:
        """Whose decision it is, if a person's."""
        name = self.waiting.other if self.waiting and self._offer_is_open else self.game.to_move
        return name if name and not self.stopped and self.played_by(name) in PEOPLE else None

    def copy(self) -> Game:
        """The game, with a note by which it reopens as it is played here."""
        game = self.game.at(len(self.game.moves))
        game.notes[_NOTE_KEY] = {"seats": list(self.controllers), "dice": _REAL if self.real_dice else _RANDOM}
        if self.postponed:
            game.notes[_NOTE_KEY]["postponed"] = list(map(str, self.postponed))
        return game

    def after(self, move: Move, game: Game | None = None) -> Moment:
        """With the move made, or waiting. It is made on a copy unless a game is given."""
        game = game or self.copy()
        if move.kind == "offer" and not self._offer_is_open:
            table = table_of(game)
            if move.kind not in table.allowed_kinds(table.named[move.player]):
                table.make(move, None)  # raises, with the reason
            if not has_guesses(game):
                table.check_offer(table.named[move.player], move)
            return self._replace(game=game, waiting=move)
        if self.real_dice and needs_chance(game, move):
            self.copy().play(move)  # an illegal one is refused before anyone rolls
            return self._replace(game=game, waiting=move)
        turn = game.turn
        game.play(move)
        return self._replace(game=game, waiting=None, refused=self.refused if game.turn == turn else ())

    def answered(self, accepted: bool, game: Game | None = None) -> Moment:
        """With the open offer accepted or declined."""
        if self.waiting is None or not self._offer_is_open:
            raise RuleError("nobody has made an offer")
        if accepted:
            return self.after(self.waiting, game)
        return self._replace(waiting=None, refused=(*self.refused, self.waiting))


def taken_over(game: Game) -> Moment:
    """A game from the lab goes on as it was played. In one between bots, a person plays whoever is to move."""
    game = game.at(len(game.moves))
    note = game.notes.get(_NOTE_KEY)
    if isinstance(note, dict) and (seats := _seats_in(note.get("seats"), game)):
        return Moment(game, tuple(seats), real_dice=note.get("dice") != _RANDOM, postponed=_postponed_in(note, game))
    if seats := _seats_in(game.notes.get("bots"), game):
        seats[game.players.index(game.to_move or game.players[0])] = PERSON
        return Moment(game, tuple(seats), real_dice=False)
    return Moment(game, (PERSON,) * len(game.players), real_dice=has_guesses(game) or _has_typed_rolls(game))


def _postponed_in(note: dict[str, object], game: Game) -> tuple[Move, ...]:
    """They wait only while something is due. Someone may have played on since, outside the lab."""
    lines = as_list("the postponed moves", note.get("postponed", ())) if table_of(game).due else []
    return tuple(read_move(line, game.players) for line in lines)


def _seats_in(names: object, game: Game) -> list[str] | None:
    """A planner stands in for a bot that is not the kit's."""
    if not isinstance(names, list) or len(names) != len(game.players):
        return None
    return [name if name in (*BOTS, *PEOPLE) else "planner" for name in names]


def _has_typed_rolls(game: Game) -> bool:
    """Whether any roll is not the one that the game's seed gives."""
    luck = Luck(game.seed)
    rolls = [move.roll for move in game.moves if move.kind == "roll"]
    skipped = int(table_of(game.at(0)).rolled)  # a position may start after its turn's roll
    return any(roll != luck.roll("dice", turn) for turn, roll in enumerate(rolls, 1 + skipped))


def bots_play(moment: Moment) -> Moment:
    """Let the bots play to the end of the turn, or until a person is needed."""
    game = moment.copy()
    bots = {name: moment.played_by(name) for name in game.players if moment.played_by(name) not in PEOPLE}
    loop = BotLoop(game, bots, f"table {len(game.moves)}")
    if moment.waiting:
        return moment.answered(loop.accepts(moment.waiting), game)
    refused = loop.refused[table_of(game).active.name]
    refused += moment.refused
    waiting = loop.play_turn(partial(needs_chance, game) if moment.real_dice else None)
    return moment._replace(game=game, refused=tuple(refused), waiting=waiting)
