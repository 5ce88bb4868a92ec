"""The chain and the policy, each held against the forecast that it comes from."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import gmres

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.forecast import chain as chains

QUESTIONS = {
    "a purchase": lambda me: cl.time_to_afford(me, "road"),
    "tolls": lambda me: cl.regatta_time(me.replace(players=3, seat=0), "S2", tolls_paid=16),
    "the desert": lambda me: cl.rally_time(me.replace(hand="2 ore", stash="5 brick", seat=4), "C3 D2 E1"),
    "a build": lambda me: cl.rally_time(me.replace(stash="3 grain"), "D2 E2", builds=["city C1-C2-D1"]),
    "a deadline": lambda me: cl.rally_time(me, "D1 E1", by_turn=4),
}


@pytest.fixture(scope="module", params=QUESTIONS)
def forecast(request, me):
    return QUESTIONS[request.param](me)


@pytest.fixture
def one_ore(board):
    return cl.time_to_afford(cl.Racer(board, settlements=["A1-S1-S18"], seat=4), "2 ore")


def test_the_chain_gives_the_mean_and_the_distribution(forecast):
    chain = forecast.chain()
    size = len(chain.states)
    turns_to_go, _ = gmres(sparse.identity(size) - chain.matrix, np.ones(size), restart=100)
    assert chain.start @ turns_to_go == pytest.approx(forecast.mean(), abs=forecast.tolerance + 1e-3)
    unfinished = chain.start
    for turn in range(1, 12):
        unfinished = unfinished @ chain.matrix
        assert unfinished.sum() == pytest.approx(forecast.sf(turn), abs=1e-3)


def test_the_policy_visits_as_many_states_as_there_are_turns(forecast):
    assert forecast.policy(min_visits=1e-7).visits.sum() == pytest.approx(forecast.mean(), abs=0.02)


def test_the_policy_holds_the_advice(me):
    race = cl.regatta_time(me, "S2", tolls_paid=16)
    table = race.policy()
    for _, state in table.nlargest(200, "visits").iloc[::40].iterrows():
        advice = race.advice({resource: state[resource] for resource in RESOURCES}, passed=state["passed"])
        assert state["moves"] == ", ".join(advice.moves)
        assert state["turns"] == pytest.approx(advice.turns, abs=0.02)


def test_a_small_chain_is_that_of_the_binomial(one_ore):
    chain, hit = one_ore.chain(), 3 / 36
    assert chain.states.ore.tolist() == [0, 1]
    none, one = (1 - hit) ** 4, 4 * hit * (1 - hit) ** 3
    assert chain.matrix.toarray() == pytest.approx(np.array([[none, one], [0, none]]))
    graph = chain.graph()
    assert [total for _, total in graph.out_degree([0, 1], weight="weight")] == pytest.approx([1, 1])
    assert nx.has_path(graph, 0, chains.FINISHED)
    assert f"{one:.0%}" in chain._repr_svg_()


def test_a_large_chain_names_its_limits(me, monkeypatch):
    race = cl.regatta_time(me, "S2", tolls_paid=16)
    assert race.chain()._repr_svg_() is None
    with pytest.raises(cl.LimitError, match="30"):
        race.chain().plot()
    monkeypatch.setattr(chains, "MAX_CHAIN_STATES", 50)
    with pytest.raises(cl.LimitError, match="50"):
        cl.regatta_time(me, "S2", tolls_paid=16).chain()


def test_a_chain_shows_itself_up_to_the_limit_of_states(one_ore, monkeypatch):
    chain = one_ore.chain()
    for limit, is_drawn in ((len(chain.states), True), (len(chain.states) - 1, False)):
        monkeypatch.setattr(chains, "_MAX_DRAWN_STATES", limit)
        assert (chain._repr_svg_() is not None, "too many to draw" not in repr(chain)) == (is_drawn, is_drawn)
