"""The bot that plays the races from the solver's values."""

from collections.abc import Iterator
from itertools import permutations
from operator import itemgetter
from typing import Any

from catan_lab.bots.opening import played_out
from catan_lab.bots.planner import Planner
from catan_lab.bots.prospects import choices, evaluator_for, win_chances
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.player_state import Player
from catan_lab.errors import LimitError
from catan_lab.island.arithmetic import add_up
from catan_lab.island.resources import RESOURCES, alike
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.move_evaluator import MoveEvaluator, plus
from catan_lab.races import races

_LOTS = ((1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3))  # cards given and got
_WORK = 5e6  # for one look ahead
_NEVER: object = None


class Expert(Planner):
    """Solves its likeliest routes and builds, and looks up every trade, discard and payment there.

    It plays its openings out, and asks its rivals for whatever saves turns. The planner stands in where the solo model
    has nothing to say: the robber, development cards, a race for points, an empty bank, and the base game.
    """

    name = "expert"
    candidates, trials = 3, 7
    offers = 60
    caution = 0.04  # own turns that a card in an average rival's hand is taken to cost
    _asked = _rated = _NEVER

    def __getstate__(self) -> dict[str, Any]:
        """Without its solved tables. With no view, it starts afresh at its next choice."""
        return vars(self) | {"values": None, "_view": None}

    def evaluator(self, view: View, own_turn: bool) -> MoveEvaluator | None:
        if view is not self._view:
            self.values, self._fresh = CandidateValues(), _NEVER
        self.look(view, own_turn)
        if not self.race or not view.turn or not self.course:
            return None
        evaluator = evaluator_for(view, self.values)
        moment = view.turn, evaluator.state.pieces, evaluator.state.at
        if (own_turn and moment != self._fresh) or not self.values.covers(evaluator.state):
            self._fresh = moment
            try:
                self.values.refresh(evaluator.position, self.candidates, work=_WORK)
            except LimitError:
                return None
        return evaluator

    def choose(self, view: View) -> Move:
        kinds = view.kinds
        if not view.turn and view.variant in races():
            return played_out(view, self.trials) or super().choose(view)
        acting = "end" in kinds and len(kinds) > 1
        evaluator = self.evaluator(view, acting) if acting or kinds == ("discard",) or view is not self._view else None
        if evaluator is None or not (acting or kinds == ("discard",)):
            return super().choose(view)
        if acting and (move := self.play_card() or self.ask(evaluator)):
            return move
        ranked = evaluator.ranked(choices(view))
        if not ranked or (ranked[0][1].kind == "end" and self.dry):
            return super().choose(view)
        return ranked[0][1]

    def ask(self, evaluator: MoveEvaluator) -> Move | None:
        view = self.view
        if "offer" not in view.kinds or len(view.refused) >= self.offers:
            return None
        if self._asked != (view.turn, evaluator.state):
            self._asked = view.turn, evaluator.state
            self._wishes = sorted(self.wishes(evaluator), key=itemgetter(0), reverse=True)
        return next((move for _, move in self._wishes if move not in view.refused), None)

    def wishes(self, evaluator: MoveEvaluator) -> Iterator[tuple[float, Move]]:
        """The offers that would save turns, by what they save less what they may bring the partner."""
        now, view = evaluator.now(), self.view
        dangers = {name: self.threat(view.player(name)) for name, _ in self.rivals()}
        for give, take in permutations(range(len(RESOURCES)), 2):
            for gives, gets in _LOTS:
                if self.hand[give] >= gives and self.out(take) >= gets:
                    lots = alike(RESOURCES[give], gives), alike(RESOURCES[take], gets)
                    gain = now - self.values.value(plus(evaluator.state, lots[1].counts, lots[0].counts))
                    for name, danger in dangers.items():
                        if (net := gain - self.caution * gives * danger) > 0:
                            yield net, Move(view.name, "offer", None, *lots, name)

    def threat(self, rival: Player) -> float:
        """By the rival's chance of winning; 1 is about par."""
        view = self.view
        if not self.race or view.winner or not view.turn:
            return super().threat(rival)
        if self._rated != (view, view.turn):
            self._rated, self._chances = (view, view.turn), win_chances(view)
        rivals = 1e-9 + add_up(chance for name, chance in self._chances.items() if name != view.name)
        return 0.15 + 2.5 * self._chances[rival.name] / rivals

    def accept(self, view: View, offer: Move) -> bool:
        if (evaluator := self.evaluator(view, False)) is None:
            return super().accept(view, offer)
        gain = evaluator.now() - self.values.value(plus(evaluator.state, offer.gives.counts, offer.gets.counts))
        return gain > 0.12 * self.threat(view.player(offer.player))
