"""The solver's discard, beside a forecast for each hand that could be kept."""

from itertools import product

import pytest

import catan_lab as cl
from catan_lab.board.resources import Cards

TOLERANCE = 1e-4


def halves(hand):
    """Every hand that a 7 can leave."""
    kept = sum(hand) - sum(hand) // 2
    return [cards for cards in product(*(range(count + 1) for count in hand)) if sum(cards) == kept]


@pytest.mark.slow
def test_the_best_discard_depends_on_the_rolls_before_ones_turn(me):
    hand, price = Cards.parse("2 wood 5 wool 2 ore"), "development card"
    forecast = cl.time_to_afford(me, price, tolerance=TOLERANCE)
    chosen = set()
    for rolls_left in range(me.players):
        racers = {kept: me.replace(hand=Cards.of(kept), seat=rolls_left) for kept in halves(hand.counts)}
        means = {kept: cl.time_to_afford(racer, price, tolerance=TOLERANCE).mean() for kept, racer in racers.items()}
        lost = forecast.discard(hand, rolls_left=rolls_left)
        kept = tuple(had - gone for had, gone in zip(hand.counts, lost.counts, strict=True))
        assert means[kept] == pytest.approx(min(means.values()), abs=2 * TOLERANCE)
        chosen.add(kept)
    assert len(chosen) > 1
