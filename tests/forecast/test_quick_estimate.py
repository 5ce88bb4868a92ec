"""The parts of the quick estimate, each beside the same answer found another way."""

import numpy as np
import pytest
from scipy.optimize import linprog

import catan_lab as cl
from catan_lab.forecast.estimate import (
    NO_AMOUNTS,
    IncomeAndRates,
    Payments,
    corner_earnings,
    earnings_of,
    steady_time,
    turns_to_earn,
)

EARNINGS = IncomeAndRates((0.5, 0.3, 0.1, 0.6, 0.4), (4, 4, 3, 2, 4))


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize(
    ("settlements", "cities"),
    [(["A1-A2-B2", "C1-C2-D1"], []), (["A1-S1-S18"], ["C1-C2-D1"]), ([], ["A1-S1-S18", "C1-C2-D1"])],
)
def test_earnings_are_a_racers_income_over_a_round(board, players, settlements, cities):
    racer = cl.Racer(board, settlements=settlements, cities=cities, players=players)
    earnings = earnings_of(corner_earnings(board, players), settlements, cities)
    assert earnings.income == pytest.approx([players * cards for cards in racer.income.values()])
    assert list(earnings.rates) == list(racer.rates.values())


@pytest.mark.parametrize("need", [(3, 0, 0, 0, 0), (2, 2, 5, 0, 1), (-4, 6, 0, -2, 3), (-1, 0, 0, 0, 0)], ids=str)
def test_the_steady_time_solves_the_linear_programme(need):
    # The unknowns are the time, the cards of each resource bought, and the lots of each sold.
    enough = np.column_stack([EARNINGS.income, np.eye(5), -np.diag(EARNINGS.rates)])
    a_lot_for_each_card = [[0] + [1] * 5 + [-1] * 5]
    best = linprog([1] + [0] * 10, A_ub=-enough, b_ub=-np.array(need), A_eq=a_lot_for_each_card, b_eq=[0])
    assert steady_time(np.array([need]), *EARNINGS)[0] == pytest.approx(best.fun, abs=1e-6)


def test_a_long_bill_takes_about_the_steady_time():
    need = (200, 200, 500, 0, 100)
    assert turns_to_earn(need, EARNINGS) == pytest.approx(steady_time(np.array([need]), *EARNINGS)[0], rel=0.03)


def test_a_car_with_all_its_cards_waits_only_for_the_desert():
    bill = (0, 5, 0, 0, 3)
    course = Payments((), bill, 0, 1.0, delay=11.0, after=NO_AMOUNTS)
    assert course.time(EARNINGS, bill) == pytest.approx(11, abs=0.1)
