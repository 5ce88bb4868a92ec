"""A forecast beside a frozen SciPy distribution with the same chances."""

import numpy as np
import pytest
from scipy import stats

import catan_lab as cl

PEER = stats.geom(3 / 36)
TURNS = [-np.inf, -1, 0, 1, 4.5, 30, 1e6, np.nan]


@pytest.fixture(scope="module")
def times(board):
    """The wait for a 2 or a 3, which gets the car out of the desert."""
    return cl.rally_time(cl.Racer(board, stash="3 ore 5 brick"), "C3 D2 E1")


@pytest.mark.parametrize(
    ("method", "keyword", "values"),
    [
        ("pmf", "k", TURNS),
        ("cdf", "x", [*TURNS, np.inf]),
        ("sf", "x", [*TURNS, np.inf]),
        ("ppf", "q", [0.01, 0.5, 0.99, 1, np.nan]),
        ("interval", "confidence", [0, 0.5, 0.9, np.nan]),
    ],
)
def test_values_shapes_and_keywords(times, method, keyword, values):
    ours, theirs = getattr(times, method), getattr(PEER, method)
    for value in (*values, values, [values, values], []):
        for answer in (ours(value), ours(**{keyword: value})):
            assert np.shape(answer) == np.shape(theirs(value))
            np.testing.assert_allclose(answer, theirs(**{keyword: value}), atol=1e-6)


def test_draws_follow_numpys_global_seed(times):
    state, draws = np.random.get_state(), []
    for seed in (1, 1, 2):
        np.random.seed(seed)
        draws.append(times.rvs(20).tolist())
    np.random.set_state(state)
    assert times.rvs(20, np.random.RandomState(1)).tolist() == draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize("size", [None, 0, 3, np.int64(3), (), (2, 3), [2, 3], np.array([2, 3])], ids=repr)
def test_draws_have_scipys_shapes(times, size):
    ours, theirs = times.rvs(size, 1), PEER.rvs(size, 1)
    assert (type(ours), np.shape(ours)) == (type(theirs), np.shape(theirs))


def test_the_differences_that_the_manual_lists(times):
    assert (times.ppf(0), PEER.ppf(0)) == (1, 0)
    assert times.rvs(5, 1).tolist() == times.ppf(np.random.default_rng(1).random(5)).tolist()


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda times: times.interval([50, 90]), "write 90% as 0.9"),
        (lambda times: times.cdf("3"), "a number or an array"),
        (lambda times: times.cdf([1, [2, 3]]), "a number or an array"),
        (lambda times: times.rvs(size=1e3), "size must be a whole number"),
        (lambda times: times.rvs(size=(2, -1)), "size must be a whole number"),
        (lambda times: times.rvs(size=10**30), "memory"),
        (lambda times: times.rvs(random_state=-1), "random_state"),
        (lambda times: times.rvs(random_state="1"), "random_state"),
    ],
)
def test_bad_arguments_name_their_cause(times, ask, cause):
    with pytest.raises(cl.CatanError, match=cause):
        ask(times)
