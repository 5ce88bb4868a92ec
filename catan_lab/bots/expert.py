"""The bot that plays the races from the solver's values."""

from collections.abc import Iterator
from itertools import permutations
from operator import itemgetter
from typing import Any

from catan_lab._checks import not_none
from catan_lab.board.places import LAND, add_up
from catan_lab.board.resources import RESOURCES, Cards, cards_of_one
from catan_lab.bots.card_worth import TINY
from catan_lab.bots.opening import played_out
from catan_lab.bots.planner import Planner
from catan_lab.bots.prospects import choices, evaluator_for, quick_chances
from catan_lab.bots.spending_bot import SCARCE
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.errors import LimitError
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.move_evaluator import MoveEvaluator, with_cards
from catan_lab.races import races

# These were set by trial in games between bots.
_PLANS_SOLVED = 3
_SOLVER_WORK = 5e6  # the most for one position: see `CandidateValues.refresh`
_OPENING_MOVES_TRIED = 7
_OFFER_SIZES = ((1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3))  # cards given and got
_TURNS_PER_CARD_GIVEN = 0.04  # own turns that a card in an average rival's hand is taken to cost
_LEAST_TURNS_SAVED = 0.12  # to accept an average rival's offer
_LEAST_THREAT, _THREAT_OF_ALL_CHANCES = 0.15, 2.5  # a rival with a third of the rivals' chances has a threat of about 1


class Expert(Planner):
    """Solves its likeliest routes and builds, and looks up every trade, discard and payment there.

    It plays its openings out, and asks its rivals for whatever saves turns. The planner stands in where the solo model
    has nothing to say: the robber, development cards, a race for points, a drained bank, free steps, and the base game.
    """

    name = "expert"
    most_refusals = 60
    # What each kept result was worked out for.
    _solved_for: object = None
    _offers_for: object = None
    _chances_for: object = None

    def __getstate__(self) -> dict[str, Any]:
        """Without its solved tables. With no view, it starts afresh at its next choice."""
        return vars(self) | {"values": None, "_view": None}

    def _evaluator(self, view: View, own_turn: bool) -> MoveEvaluator | None:
        """Catch up with the game, and solve what is needed. None means that the planner must stand in."""
        if view is not self._view:
            self.values = CandidateValues()
            self._solved_for = None
        self.look(view, own_turn)
        if not self.race or not view.turn or not self.course or self.is_jammed:
            return None
        evaluator = evaluator_for(view, self.values)
        moment = (view.turn, evaluator.state.pieces, evaluator.state.at)
        if (own_turn and moment != self._solved_for) or not self.values.covers(evaluator.state):
            self._solved_for = moment
            try:
                self.values.refresh(evaluator.position, _PLANS_SOLVED, work=_SOLVER_WORK)
            except LimitError:
                return None
        if own_turn:
            self.values.weigh_builds(evaluator.position, 0, _SOLVER_WORK)
        return evaluator

    def choose(self, view: View) -> Move:
        if not view.turn and view.variant in races() and (move := played_out(view, _OPENING_MOVES_TRIED)):
            return move
        return self._solved_move(view) or super().choose(view)

    def _solved_move(self, view: View) -> Move | None:
        """The move that leaves the fewest turns to finish. None means that the planner must stand in."""
        kinds = view.kinds
        can_spend = "end" in kinds and len(kinds) > 1
        if not can_spend and kinds != ("discard",):
            if view is not self._view:
                self._evaluator(view, own_turn=False)  # a new game needs new tables, before the planner looks at it
            return None
        evaluator = self._evaluator(view, own_turn=can_spend)
        if evaluator is None:
            return None
        if can_spend and (move := self.play_card() or self._next_offer(evaluator)):
            return move
        ranked = evaluator.ranked(choices(view))
        if not ranked:
            return None
        _, best = ranked[0]
        return None if self._could_get_stuck(best) else best

    def _could_get_stuck(self, move: Move) -> bool:
        """The solo model has an endless bank, and sees no harm in a free step there and back."""
        if move.kind == "stash":
            return self.me.at not in LAND and any(self.view.bank[resource] < SCARCE for resource in move.gives)
        if move.kind == self.advance_kind and self.has_routes:
            return self.book.may_circle(not_none(self.me.at), not_none(move.place))
        return move.kind == "end" and self.bank_is_out

    def _next_offer(self, evaluator: MoveEvaluator) -> Move | None:
        """The best offer that has not been turned down."""
        view = self.view
        if "offer" not in view.kinds or len(view.refused) >= self.most_refusals:
            return None
        if self._offers_for != (view.turn, evaluator.state):
            self._offers_for = (view.turn, evaluator.state)
            self._offers = sorted(self._useful_offers(evaluator), key=itemgetter(0), reverse=True)
        return next((offer for _, offer in self._offers if offer not in view.refused), None)

    def _useful_offers(self, evaluator: MoveEvaluator) -> Iterator[tuple[float, Move]]:
        """The offers that would save turns, each with what it saves less what it may bring the partner."""
        turns_now, view = evaluator.now(), self.view
        threats = {name: self.threat(view.player(name)) for name, _ in self.trade_partners()}
        for give, take in permutations(RESOURCE_NUMBERS, 2):
            for given, taken in _OFFER_SIZES:
                if self.hand[give] < given or self.held_by_rivals(take) < taken:
                    continue
                gives, gets = cards_of_one(RESOURCES[give], given), cards_of_one(RESOURCES[take], taken)
                turns_saved = turns_now - self._turns_after_trade(evaluator, gives, gets)
                for name, threat in threats.items():
                    net_gain = turns_saved - _TURNS_PER_CARD_GIVEN * given * threat
                    if net_gain > 0:
                        yield net_gain, Move(view.name, "offer", None, gives, gets, name)

    def _turns_after_trade(self, evaluator: MoveEvaluator, gives: Cards, gets: Cards) -> float:
        return self.values.value(with_cards(evaluator.state, gets.counts, gives.counts))

    def threat(self, rival: Player) -> float:
        """By the rival's share of all the rivals' chances of winning, which are worked out once a turn."""
        view = self.view
        if not self.race or view.winner or not view.turn:
            return super().threat(rival)
        if self._chances_for != (view, view.turn):
            self._chances = quick_chances(view)
            self._chances_for = (view, view.turn)
        all_rivals = TINY + add_up(chance for name, chance in self._chances.items() if name != view.name)
        return _LEAST_THREAT + _THREAT_OF_ALL_CHANCES * self._chances[rival.name] / all_rivals

    def accept(self, view: View, offer: Move) -> bool:
        evaluator = self._evaluator(view, own_turn=False)
        if evaluator is None:
            return super().accept(view, offer)
        turns_saved = evaluator.now() - self._turns_after_trade(evaluator, gives=offer.gets, gets=offer.gives)
        return turns_saved > _LEAST_TURNS_SAVED * self.threat(view.player(offer.player))
