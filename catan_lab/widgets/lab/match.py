"""A game in which people and bots take turns."""

from __future__ import annotations

from typing import NamedTuple

from catan_lab.bots.play import MAX_TURN, Seated
from catan_lab.bots.view import View
from catan_lab.engine.luck import stream
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import holds
from catan_lab.errors import RuleError
from catan_lab.game.game import Game

PERSON = "person"


def needs_chance(game: Game, move: Move) -> bool:
    if move.outcome is not None or move.guessed:
        return False
    leaving = move.kind == "drive" and game.player(move.player).at == game.board.desert
    return leaving or move.kind in ("roll", "buy") or (move.kind == "robber" and bool(move.other))


class Moment(NamedTuple):
    """A game as it stood, which other threads can work on. It is known by its identity."""

    game: Game
    seats: tuple[str, ...]
    typed: bool  # whether chance comes from a real table
    refused: tuple[Move, ...] = ()
    waiting: Move | None = None  # for its outcome, or for an answer to an offer

    def __hash__(self) -> int:
        return hash((id(self.game), self[1:]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moment) and self.game is other.game and self[1:] == other[1:]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def seat_of(self, name: str | None) -> str:
        return self.seats[self.game.players.index(name or "")]

    @property
    def stopped(self) -> bool:
        return self.game.to_move is None or self.game.turn > self.game.rules.turn_limit

    @property
    def bots_turn(self) -> bool:
        if self.waiting:
            return self._asking and self.seat_of(self.waiting.other) != PERSON
        return not self.stopped and self.seat_of(self.game.to_move) != PERSON

    @property
    def _asking(self) -> bool:
        return self.waiting is not None and self.waiting.kind == "offer"

    @property
    def person(self) -> str | None:
        """Whose decision it is, if a person's."""
        name = self.waiting.other if self.waiting and self._asking else self.game.to_move
        return name if name and not self.stopped and self.seat_of(name) == PERSON else None

    def copy(self) -> Game:
        return self.game.at(len(self.game.moves))

    def after(self, move: Move, game: Game | None = None) -> Moment:
        """With the move made, or waiting. It is made on a copy unless a game is given."""
        game = game or self.copy()
        if move.kind == "offer" and not self._asking:
            table = game._table
            if move.kind not in table.moment(table.named[move.player]):
                table.make(move, None)  # raises, with the reason
            if not game.guesses:
                table.check_offer(table.named[move.player], move)
            return self._replace(game=game, waiting=move)
        if self.typed and needs_chance(game, move):
            self.copy().play(move)  # an illegal one is refused before anyone rolls
            return self._replace(game=game, waiting=move)
        turn = game.turn
        game.play(move)
        return self._replace(game=game, waiting=None, refused=self.refused if game.turn == turn else ())

    def answered(self, accepted: bool, game: Game | None = None) -> Moment:
        if self.waiting is None or not self._asking:
            raise RuleError("nobody has made an offer")
        if accepted:
            return self.after(self.waiting, game)
        return self._replace(waiting=None, refused=(*self.refused, self.waiting))


def bots_play(moment: Moment) -> Moment:
    """Until a person is needed, or for one turn."""
    game = moment.copy()
    moment, table, turn = moment._replace(game=game), game._table, game.turn
    views = {
        seat.name: View(table, seat, stream(game.seed, f"table {len(game.moves)} {seat.name}"))
        for seat in table.players
    }
    bots = {name: Seated(moment.seat_of(name), view) for name, view in views.items() if moment.seat_of(name) != PERSON}
    for _ in range(MAX_TURN):
        if not moment.bots_turn or game.turn != turn:
            break
        if offer := moment.waiting:
            asked = bots[offer.other or ""]
            able = holds(table.named[asked.view.name].hand, offer.gets) and holds(
                table.named[offer.player].hand, offer.gives
            )
            moment = moment.answered(able and asked.accept(asked.view, offer), game)
            continue
        views[name := game.to_move or ""]._refused[:] = moment.refused
        move = bots[name].choose()
        moment = moment.after(move, game)
        # A person hears one offer a turn, and only one that they could accept.
        if move.kind == "offer" and moment.person:
            pestered = any(other.other == move.other for other in moment.refused)
            if pestered or not holds(table.named[moment.person].hand, move.gets):
                moment = moment.answered(False)
    return moment
