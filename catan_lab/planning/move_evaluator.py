"""What each legal move leaves of a race, read off an outlook."""

import math
from collections.abc import Iterable, Sequence
from operator import add, sub

from catan_lab.engine.moves import Move
from catan_lab.engine.selections import Selections
from catan_lab.island.resources import RESOURCES, Cards, Counts
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.value_table import ENDED, TRIED, RaceState, state_of
from catan_lab.races import RacePosition
from catan_lab.rules import prices
from catan_lab.rules.builds import Build

# Values this close are equal, and then progress goes before ending the turn, and that before a trade.
_TIE = 5e-4
_EAGERNESS = {"city": 3, "settle": 3, "road": 3, "stash": 2, "end": 1}
_ADVANCING_EAGERNESS = 4
_MOST_DISCARDS = 3000


def plus(state: RaceState, gets: Counts, gives: Counts = (0,) * 5) -> RaceState:
    return state._replace(hand=tuple(map(sub, map(add, state.hand, gets), gives)))


class MoveEvaluator:
    """For one seat at one moment. It reads nothing that the seat cannot see."""

    def __init__(
        self, values: CandidateValues, position: RacePosition, *, tries_left: int, free: bool, owing: bool
    ) -> None:
        """`free` says that the next piece costs nothing, and `owing` that a discard is due."""
        self.values, self.position, self.state = values, position, state_of(position)
        self.tries, self.free, self.owing = tries_left, free, owing
        if not self.state.rolls and tries_left <= 0:
            self.state = self.state._replace(rolls=TRIED)

    def now(self, state: RaceState | None = None) -> float:
        """After the best discard, if one is owed."""
        state = state or self.state
        if not self.owing:
            return self.values.value(state)
        owed = prices.discards(sum(state.hand), self.position.racer.rules.hand_limit)
        ways = Selections(
            dict(zip(RESOURCES, state.hand, strict=True)), owed, lambda lost: Move("", "discard", gives=lost)
        )
        return min(map(self.after, thinned(ways)))

    def _paid(self, cost: Cards) -> RaceState:
        return plus(self.state, (0,) * 5, cost.counts)

    def state_after(self, move: Move) -> RaceState:
        """Where a move leads, if its try succeeds and leaving aside what it draws or steals."""
        state = self.state
        match move.kind:
            case "end":
                return state._replace(rolls=ENDED)
            case "stash":
                return self._paid(move.gives)._replace(stash=tuple(map(add, state.stash, move.gives.counts)))
            case "buy":
                return self._paid(prices.COSTS["buy"])
            case "road" | "settle" | "city":
                paid = state if self.free else self._paid(prices.COSTS[move.kind])
                return paid._replace(pieces=state.pieces | {Build(move.kind, move.place or "")})
            case self.position.race.advance_kind:
                cost, stage, _ = self.position.race.advance(self.position, move)
                from_stash = tuple(map(min, cost, state.stash))
                paid = plus(state, from_stash, cost)
                return paid._replace(stash=tuple(map(sub, state.stash, from_stash)), at=stage)
        return plus(state, move.gets.counts, move.gives.counts)

    def after(self, move: Move) -> float:
        """Infinite too for a move that leaves every idea in the outlook."""
        value = self.values.value(self.state_after(move))
        race = self.position.race
        if move.kind == race.advance_kind and (failing := (1 - race.advance(self.position, move).chance) ** self.tries):
            return (1 - failing) * value + failing * self.values.value(self.state._replace(rolls=TRIED))
        return value

    def ranked(self, moves: Iterable[Move]) -> list[tuple[float, Move]]:
        """The best first, without those that the outlook cannot judge."""
        valued = [(self.after(move), move) for move in moves]
        eagerness = _EAGERNESS | {self.position.race.advance_kind: _ADVANCING_EAGERNESS}
        valued.sort(key=lambda pair: pair[0] - _TIE * (eagerness.get(pair[1].kind, 0) + 0.01 * _stashed(pair[1])))
        return [pair for pair in valued if math.isfinite(pair[0])]


def _stashed(move: Move) -> int:
    return sum(move.gives.values()) * (move.kind == "stash")


def thinned(moves: Sequence[Move]) -> list[Move]:
    """All of them, or an even sample of a huge hand's."""
    return [moves[at] for at in range(0, len(moves), 1 + len(moves) // _MOST_DISCARDS)]
