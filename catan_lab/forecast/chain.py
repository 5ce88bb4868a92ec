"""Looking inside a forecast: its states, its best play in them, and its Markov chain."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from catan_lab._display import ShowsPicture, Spec, counted, figure
from catan_lab._progress import watched
from catan_lab.board.resources import RESOURCES, Cards, Counts
from catan_lab.errors import LimitError, ReadError, quote
from catan_lab.forecast.distribution import Floats
from catan_lab.forecast.kernels import Array
from catan_lab.forecast.solver.flow import Flow, dice_in, hands_after
from catan_lab.forecast.solver.layers import LayerKey, States
from catan_lab.forecast.solver.policy import Policy, chances_in_time

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from plotly.graph_objects import Figure
    from scipy import sparse


_MAX_POLICY_ROWS = 250_000
_THRESHOLDS_PER_VISIT = 100  # in the rarest state listed, so that pooling hardly moves its visits

MAX_CHAIN_STATES = 100_000
_MAX_CHAIN_ENTRIES = 10_000_000  # of the matrix
FINISHED = "finish"  # the node
_MAX_GRAPH_STATES = 2000
_MAX_DRAWN_STATES = 30
_ROUNDING = 1e-12  # what a row's sum may lack from floats alone
_MOST_ENDS = 2  # of one turn: a try out of the desert works or fails
_LAYERS_KEPT = 64  # whose dice are at hand; the states of a layer are mostly found together


def moves_of_turn(policy: Policy, key: LayerKey, hand: Counts, tried: bool = False, left: int = 0) -> list[str]:
    """The best moves of one turn, in the notation of game files. They stop at a try out of the desert."""
    race, moves = policy.solver.question, []
    for move, payment in policy.turn(key, hand, tried, left):
        if move:
            moves.append(move)
        if payment:
            drives = race.drives(race.passed(key), race.passed(payment.to))
            moves += drives[:1] if payment.chance < 1 else drives
            key = payment.to
    return race.tidy(moves)


def as_sentence(moves: Sequence[str]) -> str:
    """The payment of `time_to_afford` is no move, so it is named here."""
    return ", ".join(moves) if moves else "pay"


def _state_table(policy: Policy, states: Sequence[States]) -> pd.DataFrame:
    """A row for each state: what `Forecast.advice` would need to be told of it."""
    from catan_lab._tables import RoundedFrame

    race = policy.solver.question
    sizes = [len(group.hands) for group in states]
    by_group: dict[str, list[Any]] = {}
    if policy.within:
        by_group["turn"] = [policy.within - group.left + 1 for group in states]
    for column in race.progress(race.first_key()):
        by_group[column] = [race.progress(group.key)[column] for group in states]
    stashes = [race.stash(group.key) for group in states]
    if any(stash is not None for stash in stashes):
        by_group["stash"] = [str(Cards.of(stash)) if stash and any(stash) else "" for stash in stashes]
    if race.positions.builds:
        by_group["built"] = [", ".join(map(str, sorted(group.key[-1]))) for group in states]
    table = RoundedFrame({name: np.repeat(values, sizes) for name, values in by_group.items()})
    hands = [policy.solver.hands(group.key).cards[group.hands] for group in states]
    table[list(RESOURCES)] = np.concatenate([np.zeros((0, len(RESOURCES)), int), *hands])
    return table


def policy_table(policy: Policy, start: LayerKey, min_visits: float) -> pd.DataFrame:
    """The states that occur often enough, with the best moves and what is still to come."""
    states, visits = _visited_states(policy, start, min_visits)
    table = _state_table(policy, states)
    table["moves"] = [
        as_sentence(moves_of_turn(policy, key, tuple(cards), left=left))
        for key, left, hands in watched(states, "listing the moves")
        for cards in policy.solver.hands(key).cards[hands].tolist()
    ]
    if policy.within:
        table["chance"] = np.concatenate([[], *chances_in_time(policy.solver, states, policy.within)])
    else:
        turns = policy.solver.turns_to_go({group.key: group.hands for group in states})
        table["turns"] = np.concatenate([[], *(turns[group.key] for group in states)])
    table["visits"] = np.concatenate([[], *visits])
    return table


def _visited_states(policy: Policy, start: LayerKey, min_visits: float) -> tuple[list[States], list[Array]]:
    flow = Flow(policy, most_pooled=min_visits / _THRESHOLDS_PER_VISIT)
    states, visits, rows = [], [], 0
    for key, by_turns_left in flow.visits(start, policy.solver.question.racer.seat):
        for left, of_hands in reversed(list(enumerate(by_turns_left))):
            hands = np.flatnonzero((of_hands >= min_visits) & (of_hands > 0))
            if len(hands):
                states.append(States(key, left, hands))
                visits.append(of_hands[hands])
                rows += len(hands)
        if rows > _MAX_POLICY_ROWS:
            raise LimitError(
                f"this policy has more than the limit of {_MAX_POLICY_ROWS:,} rows; "
                f"leave out more of the rare states, as with min_visits={max(10 * min_visits, 1e-5):g}"
            )
    return states, visits


def read_min_visits(min_visits: object) -> float:
    if not isinstance(min_visits, Real) or isinstance(min_visits, bool) or not 0 <= float(min_visits) <= 1:
        raise ReadError(f"min_visits must be a number from 0 to 1, not {quote(min_visits)}")
    return float(min_visits)


class Chain(ShowsPicture):
    """The Markov chain from one own turn to the next, under a forecast's best play. `Forecast.chain` gives one.

    A state is what the racer has while waiting for an own turn: at the start, or after ending the turn before. One step
    of the chain is the rolls up to that turn, and the best play in it. So each visit to a state counts one own turn.
    A small chain draws itself; see `plot` and `graph`. To watch that of a whole race, use its forecast's `animate`.

    Only likely hands are followed. So a rare, large hand can lose cards with no 7, at a cost that is within the
    forecast's tolerance. With `by_turn`, the `turn` after it stands for all later ones.

    Attributes
    ----------
    name : str
        The forecast's.
    states : pandas.DataFrame
        A row for each unfinished state, from the start to the finish. It has the columns that tell states apart in
        `Forecast.policy`, and the `rolls` before the racer can act: `seat` at the start, and a whole round later.
    matrix : scipy.sparse.csr_array
        `matrix[i, j]` is the chance that one step leads from state i to state j. What a row lacks of 1 is the chance of
        finishing in that step.
    start : numpy.ndarray
        The chance of starting in each state: 1 for the first, and 0 for the others.

    Examples
    --------
    The mean turns m from each state solve m = 1 + matrix @ m:

    >>> miner = cl.Racer(board, settlements=["A1-S1-S18"])  # it earns only ore, on a 10
    >>> chain = cl.time_to_afford(miner, "2 ore").chain()
    >>> import numpy as np
    >>> from scipy import sparse
    >>> size = len(chain.states)
    >>> turns = sparse.linalg.spsolve(sparse.eye_array(size) - chain.matrix, np.ones(size))
    >>> round(float(chain.start @ turns), 2)
    7.13
    """

    def __init__(self, name: str, states: pd.DataFrame, matrix: sparse.csr_array) -> None:
        self.name = name
        self.states = states
        self.matrix = matrix
        self.start = (np.arange(len(states)) == 0).astype(float)

    def _finishing(self) -> Floats:
        lacking = 1 - self.matrix.sum(axis=1)
        return np.where(lacking > _ROUNDING, lacking, 0.0)

    def _labels(self) -> list[str]:
        """Each state in words, without what all states share."""
        templates = {"turn": "turn {}", "passed": "{} passed", "at": "on {}", "stash": "stash {}", "built": "{}"}
        telling = [column for column in templates if column in self.states and self.states[column].nunique() > 1]
        labels = []
        for state in self.states.to_dict("records"):
            hand = Cards.of(state[resource] for resource in RESOURCES)
            parts = [templates[column].format(state[column]) for column in telling if state[column] != ""]
            labels.append("; ".join([*parts, str(hand) if hand else "empty hand"]))
        rolls = self.states.rolls.tolist()[0]
        labels[0] = f"start: {labels[0]}; {counted(rolls, 'roll')} to go"
        return labels

    def _check_size(self, limit: int, what: str) -> None:
        if len(self.states) > limit:
            raise LimitError(
                f"a chain {what} up to {limit:,} states, and this one has {len(self.states):,}",
                remedy="watch a race's chain with its forecast's animate(), use .states and .matrix, "
                "or ask about fewer cards for a racer who earns only one or two resources",
            )

    def graph(self) -> nx.DiGraph[int | str]:
        """The chain as a networkx graph, for up to 2,000 states. An edge's `weight` is its chance.

        There is a node for each row number of `states`, with that row's values and a `label`; and the node "finish".

        Examples
        --------
        >>> miner = cl.Racer(board, settlements=["A1-S1-S18"])  # it earns only ore, on a 10
        >>> chain = cl.time_to_afford(miner, "2 ore").chain()
        >>> graph = chain.graph()
        >>> graph.nodes[1]["label"], round(graph[1][1]["weight"], 3)  # four rolls with no 10
        ('empty hand', 0.706)
        """
        import networkx as nx

        self._check_size(_MAX_GRAPH_STATES, "gives a graph of")
        graph: nx.DiGraph[int | str] = nx.DiGraph()
        described = self.states.assign(label=self._labels())
        graph.add_nodes_from((state, dict(row)) for state, (_, row) in enumerate(described.astype(object).iterrows()))
        graph.add_node(FINISHED, label=FINISHED)
        entries = self.matrix.tocoo()
        steps = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
        graph.add_weighted_edges_from(steps)
        finishing = enumerate(self._finishing().tolist())
        graph.add_weighted_edges_from((state, FINISHED, chance) for state, chance in finishing if chance)
        return graph

    def _picture(self) -> Spec:
        from catan_lab.plotting.charts import chain_diagram

        self._check_size(_MAX_DRAWN_STATES, "is drawn with")
        matrix, labels = self.matrix.toarray(), self._labels()
        # Those with the most turns to go come first, so that most arcs lead down.
        turns = np.linalg.lstsq(np.eye(len(matrix)) - matrix, np.ones(len(matrix)))[0]
        order = [0, *(1 + np.argsort(-turns[1:].round(6), kind="stable"))]
        chances = np.column_stack([matrix[:, order], self._finishing()])[order]
        return chain_diagram(f"{self.name}, from turn to turn", [labels[at] for at in order], chances.tolist())

    def plot(self) -> Figure:
        """Draw the states, up to 30 of them, with an arrow for each likely step between them."""
        return figure(self._picture())

    def _can_be_drawn(self) -> bool:
        return len(self.states) <= _MAX_DRAWN_STATES

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.states), 'state')}, {counted(self.matrix.nnz, 'transition')}"
        too_large = (
            ", too many to draw; see .states, .matrix and .start" if len(self.states) > _MAX_DRAWN_STATES else ""
        )
        return f"<Chain of {self.name}: {sizes}{too_large}>"


class _ChainState(NamedTuple):
    """A moment before the rolls that lead up to an own turn. Those after the rolls are far more."""

    key: LayerKey
    left: int  # turns before a deadline, the coming one included
    rolls: int  # before the coming turn
    hand: int


class _TurnEnds(NamedTuple):
    """Where a turn in one layer leads, by the hand that it starts with."""

    is_known: Array  # [hand]
    states: Array  # [hand, end]
    chances: Array  # [hand, end]: 0 for an end that there is not


def build_chain(name: str, policy: Policy, start: LayerKey) -> Chain:
    """With every state that can occur from the solver's hand in the layer `start`, in the order of the race."""
    solver, seat = policy.solver, policy.solver.question.racer.seat
    explorer = _Explorer(policy, _ChainState(start, policy.within, seat, solver.hands(start).number(solver.hand)))
    matrix = explorer.explore()
    found = explorer.found

    def place_in_race(number: int) -> tuple[int, ...]:
        key, left, _, hand = found[number]
        return number > 0, -solver.schedule.numbers[key], -left, hand

    order = sorted(range(len(found)), key=place_in_race)
    in_order = [found[number] for number in order]
    states = [
        States(key, left, np.array([state.hand for state in group]))
        for (key, left), group in groupby(in_order, key=lambda state: (state.key, state.left))
    ]
    table = _state_table(policy, states).assign(rolls=[state.rolls for state in in_order])
    return Chain(name, table, matrix[np.array(order)][:, np.array(order)])


class _Explorer:
    """Numbers the states as it finds them, breadth first."""

    def __init__(self, policy: Policy, first: _ChainState) -> None:
        self._policy = policy
        self._players = policy.solver.question.racer.players
        self._dice = lru_cache(_LAYERS_KEPT)(partial(dice_in, policy))
        self._turn_ends = lru_cache(_LAYERS_KEPT)(self._no_ends_yet)
        self.found = [first]
        self._numbers = {first: 0}

    def explore(self) -> sparse.csr_array:
        """Follow every state for one turn, until no new one turns up. Returns the matrix."""
        from scipy import sparse  # late, since SciPy is slow to import

        columns, chances, row_starts = [], [], [0]
        for row in watched(range(MAX_CHAIN_STATES), "building the chain"):
            if row == len(self.found):
                break
            next_states, next_chances = self._row(self.found[row])
            columns.append(next_states)
            chances.append(next_chances)
            row_starts.append(row_starts[-1] + len(next_states))
            if len(self.found) > MAX_CHAIN_STATES or row_starts[-1] > _MAX_CHAIN_ENTRIES:
                raise LimitError(
                    f"this chain passes the limit of {MAX_CHAIN_STATES:,} states and {_MAX_CHAIN_ENTRIES:,} "
                    "transitions; ask about fewer steps, tolls or builds, or give a looser tolerance. "
                    "policy() lists a larger race's states"
                )
        entries = (np.concatenate(chances), np.concatenate(columns), np.array(row_starts, np.int32))
        return sparse.csr_array(entries, shape=(len(self.found), len(self.found)))

    def _row(self, state: _ChainState) -> tuple[Array, Array]:
        """The states that can follow one, and their chances."""
        key, left, rolls, hand = state
        hands, chances = hands_after(hand, self._dice(key), rolls, left)
        ends = self._turn_ends(key, left)
        for new in hands[~ends.is_known[hands]].tolist():
            ends.is_known[new] = True
            for end, (chance, last_key, last_hand) in enumerate(self._policy.ends_of_turn(key, new, left)):
                ends.states[new, end] = self._number(_ChainState(last_key, max(0, left - 1), self._players, last_hand))
                ends.chances[new, end] = chance
        weights = chances[:, None] * ends.chances[hands]
        next_states, places = np.unique(ends.states[hands][weights > 0], return_inverse=True)
        return next_states, np.bincount(places, weights[weights > 0]).astype(float)

    def _no_ends_yet(self, key: LayerKey, left: int) -> _TurnEnds:
        shape = (self._policy.solver.hands(key).count, _MOST_ENDS)
        return _TurnEnds(np.zeros(shape[0], bool), np.zeros(shape, np.int32), np.zeros(shape))

    def _number(self, state: _ChainState) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.found)
            self.found.append(state)
        return self._numbers[state]
