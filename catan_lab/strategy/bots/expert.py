"""The bot that plays the races from the solver's values.

It rates openings and rivals by a rough chance of winning, which takes a millisecond: each player's time comes from the
quick estimate, and the times are taken as independent. Users get play-outs instead.
"""

import math
from collections.abc import Iterator
from itertools import permutations
from operator import add, itemgetter
from typing import Any

import numpy as np
from scipy.special import gammaincc

from catan_lab._checks import not_none
from catan_lab.board.places import LAND, add_up
from catan_lab.board.resources import RESOURCES, Cards, cards_of_one
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import Player
from catan_lab.errors import LimitError
from catan_lab.forecast.estimate import NO_AMOUNTS, RESOURCE_NUMBERS, Amounts
from catan_lab.races import RacePosition, race_named, races
from catan_lab.strategy.bots.planner import Planner, StrictPlanner
from catan_lab.strategy.bots.spending import SCARCE, TINY
from catan_lab.strategy.bots.sprinter import draw_near_best
from catan_lab.strategy.bots.view import View, opening_of, rival_racer
from catan_lab.strategy.candidates import earnings_at, likely_builds, likely_courses
from catan_lab.strategy.evaluator import MoveEvaluator
from catan_lab.strategy.openings import is_start_after_settling, likely_opening_moves, solved_opening_moves
from catan_lab.strategy.values import CandidateValues, own_position, with_cards

# A wider search wins more and plays more slowly, and a harder bargain gains more from fewer trades.
# `benchmarks/expert.py` shows what a change does to the wins.
_PLANS_SOLVED = 3
_SOLVER_WORK = 5e6  # the most for one position: see `CandidateValues.refresh`
_OPENING_MOVES_TRIED = 7
_OFFER_SIZES = ((1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3))  # cards given and got
_TURNS_PER_CARD_GIVEN = 0.04  # own turns that a card in an average rival's hand is taken to cost
_LEAST_TURNS_SAVED = 0.12  # to accept an average rival's offer
_LEAST_THREAT, _THREAT_OF_ALL_CHANCES = 0.15, 2.5  # a rival with a third of the rivals' chances has a threat of about 1
_FIRST_CORNERS_IN_PLAY_OUT = 7  # the richest, which are tried for a first settlement
_NEARLY_EQUAL_CHANCES = 0.01  # of winning; between such moves chance decides, so that games on one board differ

# For the rough chances of winning.
_ROUTES = 3  # that are compared for each player
_HORIZON = 400  # turns that are looked ahead; more would be slower, and tell only hopeless racers apart
_LEAST_MEAN = 0.05  # turns; a gamma distribution needs a mean above 0


def _shared_out(cards: int, weights: Amounts) -> Amounts:
    """So many cards, split between the resources in proportion to the weights."""
    total = add_up(weights)
    return [cards * weight / total for weight in weights] if total else NO_AMOUNTS


def _turns_to_go(position: RacePosition, hidden_hand: int = 0, hidden_stash: int = 0) -> float:
    """The estimated turns beyond the next one in which the racer acts, with the best single thing to build.

    Hidden cards are given by their number. A hand is taken to follow the income, and a stash the bill.
    """
    if not position.race.can_finish(position):
        return math.inf
    racer = position.racer
    earnings = earnings_at(racer)
    hand = _shared_out(hidden_hand, earnings.income) if hidden_hand else racer.hand.counts
    stash: Amounts = racer.stash.counts
    if hidden_stash:
        stash = _shared_out(hidden_stash, likely_courses(position, 1, NO_AMOUNTS)[0].bill)
    # Add what the rolls before the racer's turn will bring.
    hand = [cards + income * racer.seat / racer.players for cards, income in zip(hand, earnings.income, strict=True)]
    held = list(map(add, hand, stash))
    courses = likely_courses(position, _ROUTES, held)
    builds = likely_builds(position, courses, held, hand)
    return min([courses[0].time(earnings, held), *(build.turns for build in builds)])


def race_to_finish(means: list[float], spread: tuple[float, float]) -> list[float]:
    """The chance that each racer is first, given their mean turns to go in the order of their next turns.

    Each time follows a gamma distribution, rounded to whole turns. With `spread=(a, b)`, its variance is
    a * mean + b * mean ** 2.
    """
    clipped = np.clip(means, _LEAST_MEAN, _HORIZON)[:, None]
    scales = spread[0] + spread[1] * clipped
    # By racer and turn: the chance of still racing after that turn, and before it.
    racing_after = gammaincc(clipped / scales, (np.arange(_HORIZON + 1) + 0.5) / scales)
    racing_before = np.hstack([np.ones((len(means), 1)), racing_after[:, :-1]])
    wins = []
    for racer in range(len(means)):
        finishes = racing_before[racer] - racing_after[racer]
        earlier_players_have_not = racing_after[:racer].prod(axis=0)
        later_players_have_not = racing_before[racer + 1 :].prod(axis=0)
        wins.append((finishes * earlier_players_have_not * later_players_have_not).sum())
    wins = [0.0 if math.isinf(mean) else win for mean, win in zip(means, wins, strict=True)]
    total = add_up(wins)
    return [float(win / total) if total else 1 / len(wins) for win in wins]


def everyones_turns_to_go(view: View) -> dict[str, float]:
    """By name, in the order of the players' next turns. Opponents' cards count only by their number."""
    race = race_named(view.variant)
    first = view.players.index(view.active)
    means = {}
    for name in view.players[first:] + view.players[:first]:
        if name == view.name:
            means[name] = _turns_to_go(own_position(view))
        else:
            rival = view.player(name)
            position = race.position_of(rival_racer(view, name), rival)
            means[name] = _turns_to_go(position, rival.hand_size, rival.stash_size)
    return means


def quick_chances(view: View) -> dict[str, float]:
    """Everyone's rough chance of winning: by name, in seat order."""
    if view.winner:
        return {name: float(name == view.winner) for name in view.players}
    means = everyones_turns_to_go(view)
    spread = race_named(view.variant).tuning.time_spread
    chances = dict(zip(means, race_to_finish(list(means.values()), spread), strict=True))
    return {name: chances[name] for name in view.players}


def _win_chance_after(view: View, move: Move) -> float:
    """Make the move on a table of one's own, and finish the opening: oneself by estimate, the rivals as planners."""
    table, planner = opening_of(view), StrictPlanner()
    me = table.mover
    table.make(move, None)
    while not table.turn:
        ranked = []
        if table.mover is me and not is_start_after_settling(table):
            ranked = likely_opening_moves(table, me, _FIRST_CORNERS_IN_PLAY_OUT)
        movers_view = View(table, table.mover, stream(0, "trial"))
        next_move = ranked[0][1] if ranked else planner.choose(movers_view)
        table.make(next_move, Luck(0))  # any dealt starts are the same for every move tried
    return quick_chances(View(table, me, stream(0, "trial")))[view.name]


def _opening_move(view: View) -> Move | None:
    """Of the likeliest moves, one that wins about the most if the rivals finish the opening as planners."""
    table = opening_of(view)
    if table.deals_start:
        return None
    if is_start_after_settling(table):
        return solved_opening_moves(table, table.mover, _OPENING_MOVES_TRIED)[0][1]
    likeliest = likely_opening_moves(table, table.mover)[:_OPENING_MOVES_TRIED]
    if not likeliest:
        return None
    chances_of_losing = {move: 1 - _win_chance_after(view, move) for _, move in likeliest}
    return draw_near_best(chances_of_losing, _NEARLY_EQUAL_CHANCES, view.random)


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
        evaluator = MoveEvaluator(self.values, view)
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
        if not view.turn and view.variant in races() and (move := _opening_move(view)):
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
        ranked = evaluator.ranked_moves()
        return ranked[0][1] if ranked and not self._could_get_stuck(ranked[0][1]) else None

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
