"""How far a stash carries a car, against every way that it pays for."""

from hypothesis import given
from hypothesis import strategies as st

import catan_lab as cl
from catan_lab.board.places import NORTH, SIDES
from catan_lab.races.rally.track import furthest_way, track_of


def pays_for(track, roads, cards, tiles):
    return all(price <= held for price, held in zip(track.bill(roads, tiles), cards, strict=True))


@given(
    seed=st.integers(0, 99),
    start=st.sampled_from([*NORTH, "B2", "C5"]),
    roads=st.lists(st.sampled_from(SIDES), max_size=4, unique=True).map(tuple),
    cards=st.tuples(*[st.integers(0, 9)] * 5),
)
def test_no_way_that_the_cards_pay_for_ends_nearer_to_the_finish(seed, start, roads, cards):
    track = track_of(cl.Board.random(seed=seed), cl.Rules())
    steps_left = track.layout.steps_to_finish

    def fewest_steps_left(tiles):
        longer = [(*tiles, there) for there in track.onward[tiles[-1]] if there not in tiles]
        paid = [way for way in longer if pays_for(track, roads, cards, way)]
        return min([steps_left[tiles[-1]], *map(fewest_steps_left, paid)])

    found = furthest_way(track, roads, start, cards)
    assert (found[0], pays_for(track, roads, cards, found)) == (start, True)
    assert steps_left[found[-1]] == fewest_steps_left((start,))
