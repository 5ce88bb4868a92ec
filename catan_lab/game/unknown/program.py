"""A small integer linear program, built up one variable and one condition at a time."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

Terms = Mapping[int, int]  # a sum of variables: the factor of each, by its number

_MOST_NODES = 2000  # of the solver's search; a limit on its time would give other guesses on other machines


def sum_of(added: Iterable[Terms], subtracted: Iterable[Terms] = ()) -> Terms:
    factors: dict[int, int] = {}
    for sign, parts in ((1, added), (-1, subtracted)):
        for terms in parts:
            for variable, factor in terms.items():
                factors[variable] = factors.get(variable, 0) + sign * factor
    return {variable: factor for variable, factor in factors.items() if factor}


class IntegerProgram:
    def __init__(self) -> None:
        self._lows: list[int] = []
        self._highs: list[int] = []
        self._costs: list[float] = []
        self._conditions: dict[tuple[tuple[int, int], ...], tuple[float, float]] = {}

    def variable(self, low: int, high: int, cost: float = 0) -> int:
        """Add a whole number, and give its place in the solution."""
        self._lows.append(low)
        self._highs.append(high)
        self._costs.append(cost)
        return len(self._costs) - 1

    def require(self, terms: Terms, low: float = -math.inf, high: float = math.inf) -> None:
        """Bound a sum. The same sum recurs often, and only its tightest bounds are kept."""
        key = tuple(terms.items())
        old_low, old_high = self._conditions.get(key, (low, high))
        self._conditions[key] = max(low, old_low), min(high, old_high)

    def prefer(self, variable: int, value: int, cost: float) -> None:
        """Add this cost for each step by which a variable is above or below a value."""
        distance = self.variable(0, self._highs[variable] - self._lows[variable], cost)
        self.require({distance: 1, variable: -1}, low=-value)
        self.require({distance: 1, variable: 1}, low=value)

    def solve(self) -> list[int] | None:
        """The cheapest values that meet all conditions, or None if none were found."""
        if not self._costs or any(low > high for low, high in self._conditions.values()):
            return None
        from scipy.optimize import Bounds, LinearConstraint, milp  # late, since it is slow to import
        from scipy.sparse import csr_array

        entries = [(row, *term) for row, terms in enumerate(self._conditions) for term in terms]
        rows, columns, factors = np.array(entries).T
        matrix = csr_array((factors, (rows, columns)), shape=(len(self._conditions), len(self._costs)))
        lows, highs = zip(*self._conditions.values(), strict=True)
        result = milp(
            self._costs,
            integrality=np.ones(len(self._costs), dtype=int),
            bounds=Bounds(self._lows, self._highs),
            constraints=LinearConstraint(matrix, lows, highs),
            options={"node_limit": _MOST_NODES},
        )
        return None if result.x is None else [round(value) for value in result.x]
