"""The value of each legal move: how much of the race is left after it. Lower is better."""

import math
from collections.abc import Iterable, Sequence
from operator import add, sub

from catan_lab._checks import not_none
from catan_lab.board import building
from catan_lab.board.racer import Build
from catan_lab.board.resources import NO_CARDS, RESOURCES, Cards, Counts
from catan_lab.engine.moves import Move, Selections
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.value_table import ENDED, TRIED, RaceState, state_of
from catan_lab.races import RacePosition

# Of moves with nearly equal values, the more eager goes first: advancing, then building, stashing, ending the turn,
# a trade, and last an idle road. All set by trial.
_TIE = 5e-4  # turns that one point of eagerness is worth
_EAGERNESS = {"city": 3, "settle": 3, "road": 3, "stash": 2, "end": 1}
_ADVANCING_EAGERNESS, _IDLE_EAGERNESS = 4, -1
_EAGERNESS_PER_STASHED_CARD = 0.01

_MOST_MOVES = 3000  # of one kind that are weighed; set by trial


def with_cards(state: RaceState, gets: Counts, gives: Counts = NO_CARDS) -> RaceState:
    """The state once the hand has got some cards and given others."""
    return state._replace(hand=tuple(map(sub, map(add, state.hand, gets), gives)))


class MoveEvaluator:
    """Values one player's moves at one moment. It reads nothing that the player cannot see."""

    def __init__(
        self, values: CandidateValues, position: RacePosition, *, tries_left: int, free: bool, owing: bool
    ) -> None:
        """`free` says that the next piece costs nothing, and `owing` that a discard is due.

        `tries_left` counts the rolls that the player may still make, this turn, to leave the desert.
        """
        self.values = values
        self.position = position
        self.tries_left = tries_left
        self.free = free
        self.owing = owing
        self.state = state_of(position)
        if self.state.rolls == 0 and tries_left <= 0:
            self.state = self.state._replace(rolls=TRIED)

    def now(self, state: RaceState | None = None) -> float:
        """The value of the present state, or of the one given. If a discard is due, the best one is made."""
        if state is None:
            state = self.state
        if not self.owing:
            return self.values.value(state)
        owed = building.discards(sum(state.hand), self.position.racer.rules.hand_limit)
        hand = dict(zip(RESOURCES, state.hand, strict=True))
        discards = Selections(hand, owed, lambda lost: Move("", "discard", gives=lost))
        return min(map(self.after, sample_of_moves(discards)))

    def _after_paying(self, cost: Cards) -> RaceState:
        return with_cards(self.state, NO_CARDS, cost.counts)

    def state_after(self, move: Move) -> RaceState:
        """Where a move leads, if its try succeeds and leaving aside what it draws or steals."""
        state = self.state
        match move.kind:
            case "end":
                return state._replace(rolls=ENDED)
            case "stash":
                return self._after_paying(move.gives)._replace(stash=tuple(map(add, state.stash, move.gives.counts)))
            case "buy":
                return self._after_paying(building.COSTS["buy"])
            case "road" | "settle" | "city":
                paid = state if self.free else self._after_paying(building.COSTS[move.kind])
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
        all_fail = (1 - race.advance(self.position, move).chance) ** self.tries_left
        if all_fail == 0:
            return value
        return (1 - all_fail) * value + all_fail * self.values.value(self.state._replace(rolls=TRIED))

    def ranked(self, moves: Iterable[Move]) -> list[tuple[float, Move]]:
        """The moves with their values, the best first, without those that fit no solved candidate."""
        valued = [(self.after(move), move) for move in moves]
        valued.sort(key=lambda entry: entry[0] - _TIE * self._eagerness(entry[1]))
        return [(value, move) for value, move in valued if math.isfinite(value)]

    def is_idle_road(self, move: Move) -> bool:
        """Whether a move builds a road that no candidate needs."""
        return move.kind == "road" and self.state_after(move).pieces == self.state.pieces

    def _eagerness(self, move: Move) -> float:
        if self.is_idle_road(move):
            return _IDLE_EAGERNESS
        if move.kind == self.position.race.advance_kind:
            return _ADVANCING_EAGERNESS
        if move.kind == "stash":
            return _EAGERNESS["stash"] + _EAGERNESS_PER_STASHED_CARD * sum(move.gives.values())
        return _EAGERNESS.get(move.kind, 0)


def sample_of_moves(moves: Sequence[Move]) -> list[Move]:
    """All the moves, or an even sample where a huge hand has too many."""
    stride = 1 + len(moves) // _MOST_MOVES
    return [moves[index] for index in range(0, len(moves), stride)]
