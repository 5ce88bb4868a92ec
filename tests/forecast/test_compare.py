"""A comparison's numbers, beside SciPy's for waits that have a closed form."""

import pytest
from scipy import stats

import catan_lab as cl

PEERS = {f"{tries} tries": stats.geom(1 - (33 / 36) ** tries) for tries in (1, 3)}


@pytest.fixture(scope="module")
def waits(board):
    """The waits for a 2 or a 3, which gets the car out of the desert."""
    racers = [cl.Racer(board, stash="3 ore 5 brick", rules=cl.Rules(desert_tries=tries)) for tries in (1, 3)]
    return cl.compare({name: cl.rally_time(racer, "C3 D2 E1") for name, racer in zip(PEERS, racers, strict=True)})


@pytest.mark.parametrize("name", PEERS)
def test_each_column_holds_what_its_heading_says(waits, name):
    peer = PEERS[name]
    wanted = {"mean": peer.mean(), "std": peer.std(), "10%": peer.ppf(0.1), "median": peer.median()}
    wanted |= {"90%": peer.ppf(0.9), "tolerance": 0}
    assert waits.table.loc[name].to_dict() == pytest.approx(wanted, abs=0.01)


def test_the_chance_of_finishing_first_gives_ties_to_the_earlier_entry(waits):
    once, thrice = (peer.pmf(1) for peer in PEERS.values())
    first = once / (1 - (1 - once) * (1 - thrice))
    assert waits.chance_first.tolist() == pytest.approx([first, 1 - first], abs=1e-4)
    assert "independent" in repr(waits)
