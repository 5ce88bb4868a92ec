"""The game at the table with its history, and who is looking at the screen."""

from __future__ import annotations

from catan_lab.engine.moves import Move
from catan_lab.errors import CatanError, RuleError
from catan_lab.game.game import table_of
from catan_lab.widgets.lab.lab_state import History
from catan_lab.widgets.lab.table import mending
from catan_lab.widgets.lab.table.match import PEOPLE, PERSON, UNSEEN, Moment, needs_chance
from catan_lab.widgets.lab.table.sight import Sight


class TableState:
    """Every move of a person's goes through `play` or `answer`, which keep hidden cards out of refusals."""

    def __init__(self) -> None:
        self.history = History[Moment | None](None)
        self.safe_moment: Moment | None = None  # as it was last given, opened or saved
        self._looking: tuple[str, int] | None = None  # who asked to see their cards, and in which turn
        self._last_sight: tuple[Moment, Sight] | None = None

    @property
    def now(self) -> Moment:
        if self.history.now is None:
            raise RuleError("there is no game yet; press new game")
        return self.history.now

    @property
    def is_unsaved(self) -> bool:
        now, safe = self.history.now, self.safe_moment
        return now is not None and bool(now.game.moves) and (safe is None or now.game is not safe.game)

    @property
    def has_several_viewers(self) -> bool:
        return self.now.controllers.count(PERSON) > 1

    @property
    def viewer(self) -> str | None:
        """Whose cards may be on screen. Of several people, only one who has asked since it became their decision."""
        now = self.now
        if now.controllers.count(PERSON) == 1:
            return now.game.players[now.controllers.index(PERSON)]
        return now.person if self._looking == (now.person, now.game.turn) else None

    @property
    def sight(self) -> Sight:
        last = self._last_sight
        if last is None or last[0].game is not self.now.game or last[1].viewer != self.viewer:
            last = self._last_sight = self.now, Sight(self.now.game, self.viewer)
        return last[1]

    def toggle_looking(self) -> None:
        person = self.now.person
        if person and self.now.played_by(person) == PERSON and self.viewer is None:
            self._looking = (person, self.now.game.turn)
        else:
            self._looking = None

    def go_to(self, moment: Moment) -> None:
        """A step that can be undone."""
        self._hide_cards_unless_same_person(moment)
        self.history.change(moment)

    def pass_on_to(self, moment: Moment) -> None:
        """A step by bots, which is undone together with the person's step before it."""
        self._hide_cards_unless_same_person(moment)
        self.history.now = moment

    def _hide_cards_unless_same_person(self, moment: Moment) -> None:
        if self.history.now is None or moment.person != self.now.person:
            self._looking = None

    def open(self, moment: Moment) -> None:
        self._looking = None
        self.history.change(moment)

    def can_undo(self) -> bool:
        return any(self.history.past) or self._before_last_decision() is not None

    def _before_last_decision(self) -> int | None:
        now = self.now
        moves = enumerate(now.game.moves)
        return max((at for at, move in moves if now.real_dice or now.played_by(move.player) in PEOPLE), default=None)

    def undo(self) -> None:
        """Past the steps made here, a game that was opened goes back by a person's move at a time."""
        history, now = self.history, self.now
        self._looking = None
        if history.past and history.past[-1] is not None:
            history.undo()
        elif (kept := self._before_last_decision()) is not None:
            history.future.append(now)
            history.now = Moment(now.game.at(kept), now.controllers, now.real_dice)

    def redo(self) -> None:
        self._looking = None
        self.history.redo()

    def mover(self) -> str:
        """The person who may move now. If there is none, the error says why."""
        now = self.now
        if now.stopped:
            raise RuleError("the game is over")
        if now.waiting and not now.bots_turn:
            raise RuleError("first answer the question beside the map")
        if now.waiting or not now.person:
            raise RuleError("wait for the bots to move")
        return now.person

    def play(self, move: Move) -> str | None:
        """Make a move, or set it waiting for its outcome or its answer."""
        now = self.now
        if self._is_unseen_draw(move):
            move = move._replace(guessed=True)
        try:
            after = now.after(move)
        except CatanError:
            raise self.sight.refusal(move) from None
        return self._go_on(after)

    def _is_unseen_draw(self, move: Move) -> bool:
        """Whether only unseen opponents see the card that this move draws or steals, so that nobody is asked for it."""
        now = self.now
        if move.kind not in ("buy", "robber") or not needs_chance(now.game, move):
            return False
        return all(now.played_by(name) == UNSEEN for name in (move.player, move.other) if name)

    def answer(self, accepted: bool) -> str | None:
        """Accept or decline the open offer."""
        now = self.now
        if now.waiting is None:
            return None
        try:
            after = now.answered(accepted)
        except CatanError:
            raise self.sight.refusal(now.waiting) from None
        return self._go_on(after)

    def _go_on(self, moment: Moment) -> str | None:
        notice = None
        if moment.postponed and not moment.waiting and not table_of(moment.game).due:
            moment, notice = mending.resumed(moment)
        self.go_to(moment)
        return notice

    def mend(self, index: int, total: int) -> str:
        moment, notice = mending.with_roll_mended(self.now, index, total)
        self.go_to(moment)
        return notice
