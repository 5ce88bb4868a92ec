"""The time to afford some cards."""

from collections.abc import Iterable
from typing import Any

from catan_lab._checks import check_type
from catan_lab.board.building import read_cost
from catan_lab.board.racer import Build, Racer, read_builds
from catan_lab.board.resources import CardsLike, Counts
from catan_lab.errors import LimitError
from catan_lab.forecast.times import Forecast
from catan_lab.solver.layers import FINISH, CourseQuestion, Key, Payment
from catan_lab.solver.levels import TOLERANCE

MAX_COST = 30  # cards


class Purchase(CourseQuestion):
    """One payment."""

    def __init__(self, racer: Racer, builds: Iterable[Build], cost: Counts) -> None:
        super().__init__(racer, builds)
        self.cost = cost
        self.cards = sum(cost)
        self.marks = ["paid"]
        self.aims.add(cost)

    def __reduce__(self) -> tuple[Any, ...]:
        return Purchase, (self.racer, self.positions.builds, self.cost)

    def advances(self, key: Key) -> list[Payment]:
        return [Payment(self.cost, FINISH, "")]


def time_to_afford(
    racer: Racer, cards: CardsLike, *, builds: Iterable[str] = (), tolerance: float = TOLERANCE
) -> Forecast:
    """Forecast the own turns until a racer can pay some cards from the hand.

    The racer trades with the bank and discards as well as can be. The stash cannot pay.

    Parameters
    ----------
    racer : Racer
        Who is to pay.
    cards : dict or str
        Cards, such as `{"ore": 2}` or `"2 grain 3 ore"`; or the price of a `"road"`, `"settlement"`, `"city"` or
        `"development card"`.
    builds : list of str, optional
        Builds that the racer may make first if they help, such as `"city A1-A2-B2"`, `"settle ..."` and `"road ..."`.
    tolerance : float, default 0.01
        The error to allow in the mean, in own turns, from 0.000001 to 1.

    Returns
    -------
    Forecast
        The distribution of own turns, the one of the payment included, with `advice` on how to play.

    Raises
    ------
    ReadError
        If an argument cannot be read.
    RuleError
        If a build can never be legal, or the game does not have so many cards.
    LimitError
        If the payment has more than 30 cards, or the question is too large to solve.

    Examples
    --------
    >>> import catan_lab as cl
    >>> me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    >>> round(cl.time_to_afford(me, "city").mean(), 1)
    8.0
    >>> round(cl.time_to_afford(me, {"ore": 2}).cdf(5), 2)
    0.68
    """
    check_type("racer", racer, Racer)
    cost = read_cost(cards)
    if sum(cost.counts) > MAX_COST:
        raise LimitError(f"one payment can have up to {MAX_COST} cards, not {sum(cost.counts):,}; ask about fewer")
    racer.replace(hand=cost, stash={})  # the game must have that many cards
    return Forecast(f"Affording {cost}", Purchase(racer, read_builds(builds), cost.counts), tolerance)
