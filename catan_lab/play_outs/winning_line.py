"""The moves with which a player wins in this very turn, with no luck and no help."""

from collections import deque
from collections.abc import Iterator

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.errors import RuleError
from catan_lab.races import race_named

Line = tuple[Move, ...]

# Longer lines are nearly all plain runs to the finish, which the bots find by themselves. Set by trial.
_MOST_MOVES_TRIED = 400


def _sure_moves(table: BaseGame) -> Iterator[Move]:
    """The active player's moves that need neither a roll, a draw nor a partner."""
    for kind in (race_named(table.variant).advance_kind, "city", "settle", "play", "road", "trade"):
        yield from (move for move in table.legal(table.active, kind) if not table.takes_roll(move))


def _state(table: BaseGame) -> object:
    """All that such moves can change, as far as it matters to a win."""
    player = table.active
    cards = (*player.hand.values(), *player.stash.values(), *player.cards.values())
    pieces = frozenset(player.roads), frozenset(player.settlements), frozenset(player.cities)
    return cards, pieces, player.at, player.tolls


def winning_line(table: BaseGame) -> Line | None:
    """The shortest such line, by a breadth-first search of limited size. A roll that is to come brings nothing."""
    start = table.copy()
    start.rolled = True
    waiting: deque[tuple[BaseGame, Line]] = deque([(start, ())])
    seen = set()
    tried = 0
    while waiting and tried < _MOST_MOVES_TRIED:
        before, line = waiting.popleft()
        for move in _sure_moves(before):
            tried += 1
            after = before.copy()
            after.make(move, None)
            if after.winner:
                return (*line, move)
            if (state := _state(after)) not in seen:
                seen.add(state)
                waiting.append((after, (*line, move)))
    return None


def line_wins(table: BaseGame, line: Line) -> bool:
    """Whether a line that was found under other cards wins on this table too. The table is left as it is."""
    trial = table.copy()
    try:
        for move in line:
            if not trial.winner:
                trial.make(move, None)
    except RuleError:
        return False
    return trial.winner is not None
