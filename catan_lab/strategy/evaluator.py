"""What each of a player's moves is worth, by the tables of `values.py`."""

import math
from collections.abc import Sequence
from operator import add, sub

from catan_lab._checks import not_none
from catan_lab.board import building
from catan_lab.board.racer import Build
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards
from catan_lab.engine.moves import Move, Selections
from catan_lab.strategy.bots.view import View
from catan_lab.strategy.values import (
    HUGE_HAND,
    CandidateValues,
    PointInTurn,
    RaceState,
    own_position,
    state_of,
    with_cards,
)

_MOST_MOVES = 3000  # of one kind that are weighed

# Of moves with nearly equal values, the more eager goes first: advancing, then building, stashing, ending the turn,
# an advance that can wait, a trade, and last an idle road. A wider tie would overrule real gains.
_TIE, _ROUGH_TIE = 5e-4, 5e-3  # turns that one point of eagerness is worth
_EAGERNESS = {"city": 3, "settle": 3, "road": 3, "stash": 2, "end": 1}
_ADVANCING_EAGERNESS, _WAITING_EAGERNESS, _IDLE_EAGERNESS = 4, 0.5, -1
_EAGERNESS_PER_STASHED_CARD = 0.01

_OUTSIDE_THE_MODEL = ("offer", "robber", "play", "start")


class MoveEvaluator:
    """How much of the race is left after each of a player's moves at one moment. Lower is better.

    Where it `advises` a person, an advance that can as well wait does so, if it would give up a route that may yet pay.
    It then also takes a huge hand's rough values with a wider tie, or their errors would ask for trade upon trade.
    """

    def __init__(self, values: CandidateValues, view: View, advises: bool = False) -> None:
        self._advises = advises
        self.values = values
        self.view = view
        self.position = own_position(view)
        self.kinds = view.kinds
        self.free = self.kinds in (("road",), ("settle",))  # whether the next piece costs nothing
        self._tries_left = view.rules.desert_tries - view.tries
        self.state = state_of(self.position)
        if self.state.rolls == 0 and self._tries_left <= 0:
            self.state = self.state._replace(rolls=PointInTurn.TRIED)

    def now(self, state: RaceState | None = None) -> float:
        """The value of the present state, or of the one given. If a discard is due, the best one is made."""
        state = state or self.state
        if self.kinds != ("discard",):
            return self.values.value(state)
        owed = building.discards(sum(state.hand), self.position.racer.rules.hand_limit)
        hand = dict(zip(RESOURCES, state.hand, strict=True))
        discards = Selections(hand, owed, lambda lost: Move("", "discard", gives=lost))
        return min(map(self.after, _sample_of_moves(discards)))

    def state_after(self, move: Move) -> RaceState:
        """Where a move leads, if its try succeeds and leaving aside what it draws or steals."""
        state = self.state
        match move.kind:
            case "end":
                return state._replace(rolls=PointInTurn.ENDED)
            case "stash":
                return _after_paying(state, move.gives)._replace(stash=tuple(map(add, state.stash, move.gives.counts)))
            case "buy":
                return _after_paying(state, building.COSTS["buy"])
            case "road" | "settle" | "city":
                paid = state if self.free else _after_paying(state, building.COSTS[move.kind])
                built = paid._replace(pieces=state.pieces | {Build(move.kind, not_none(move.place))})
                # A road that no candidate needs is worth as much as throwing its cards away.
                may_be_idle = move.kind == "road" and self.values.building and not self.free
                return paid if may_be_idle and self.values.value(paid) < self.values.value(built) else built
            case self.position.race.advance_kind:
                cost, stage, _ = self.position.race.advance(self.position, move)
                from_stash = tuple(map(min, cost, state.stash))
                paid = with_cards(state, from_stash, cost)
                return paid._replace(stash=tuple(map(sub, state.stash, from_stash)), at=stage)
        return with_cards(state, move.gets.counts, move.gives.counts)

    def after(self, move: Move) -> float:
        """The value after a move, with the risk that every try fails. Infinite if it fits no solved candidate."""
        value = self.values.value(self.state_after(move))
        race = self.position.race
        if move.kind != race.advance_kind:
            return value
        all_fail = (1 - race.advance(self.position, move).chance) ** self._tries_left
        if all_fail == 0:
            return value
        return (1 - all_fail) * value + all_fail * self.values.value(self.state._replace(rolls=PointInTurn.TRIED))

    def ranked_moves(self) -> list[tuple[float, Move]]:
        """The legal moves with their values, the best first, without those that fit no solved candidate."""
        kinds = [kind for kind in self.view.kinds if kind not in _OUTSIDE_THE_MODEL]
        valued = [(self.after(move), move) for kind in kinds for move in _sample_of_moves(self.view.legal_moves(kind))]
        valued = [(value, move) for value, move in valued if math.isfinite(value)]
        tie = _ROUGH_TIE if self._advises and sum(self.state.hand) >= HUGE_HAND else _TIE
        return sorted(valued, key=lambda entry: entry[0] - tie * self._eagerness(entry[1]))

    def is_idle_road(self, move: Move) -> bool:
        """Whether a move builds a road that no candidate needs."""
        return move.kind == "road" and self.state_after(move).pieces == self.state.pieces

    def _eagerness(self, move: Move) -> float:
        if self.is_idle_road(move):
            return _IDLE_EAGERNESS
        if move.kind == self.position.race.advance_kind:
            can_wait = self._advises and self.after(move) > 0 and self.position.race.closes_a_fork(self.position, move)
            return _WAITING_EAGERNESS if can_wait else _ADVANCING_EAGERNESS
        if move.kind == "stash":
            return _EAGERNESS["stash"] + _EAGERNESS_PER_STASHED_CARD * sum(move.gives.values())
        return _EAGERNESS.get(move.kind, 0)


def _after_paying(state: RaceState, cost: Cards) -> RaceState:
    return with_cards(state, NO_CARDS, cost.counts)


def _sample_of_moves(moves: Sequence[Move]) -> list[Move]:
    """All the moves, or an even sample where a huge hand has too many."""
    stride = 1 + len(moves) // _MOST_MOVES
    return [moves[index] for index in range(0, len(moves), stride)]
