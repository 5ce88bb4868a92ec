"""Cards as people type them."""

import pytest

import catan_lab as cl
from catan_lab.board.resources import Cards


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("", {}),
        ("ore", {"ore": 1}),
        ("wood ore", {"wood": 1, "ore": 1}),
        ("ore ore", {"ore": 2}),
        ("a wood and 2 ore", {"wood": 1, "ore": 2}),
        ("an ore 2 wood", {"wood": 2, "ore": 1}),
        ("wood, 2 ore", {"wood": 1, "ore": 2}),
        ("wood 2, ore", {"wood": 2, "ore": 1}),
        ("2 wood 3 ore grain", {"wood": 2, "grain": 1, "ore": 3}),
        ("2 wood ore 3", {"wood": 2, "ore": 3}),
        ("wood, 2, ore, 3", {"wood": 2, "ore": 3}),
        ("2 Rocks + rock", {"ore": 3}),
        ("木材×２、鉱石", {"wood": 2, "ore": 1}),
    ],
)
def test_typed_cards(text, cards):
    assert Cards.parse(text) == cards


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(text, "before it or after it") for text in ("wood 2 ore", "wood 2 ore 1 grain", "wool, wood 2 ore")],
        *[(text, "counts of 1 or more") for text in ("2", "2 3 ore", "0 ore", "ore -1", "1.5 ore", "wood, 2, ore")],
        ("wood gold", "not a resource"),
    ],
)
def test_unclear_cards_are_refused(text, cause):
    with pytest.raises(cl.ReadError, match=cause):
        Cards.parse(text)


@pytest.mark.slow
def test_text_serves_wherever_cards_are_asked_for(me):
    assert cl.Racer(me.board, hand="2 grain", stash="ore") == cl.Racer(me.board, hand={"grain": 2}, stash={"ore": 1})
    assert me.replace(hand="wood ore").hand == {"wood": 1, "ore": 1}
    race = cl.rally_time(me, "C2 D1 E1")
    assert race.advice("4 ore", stash="wood") == race.advice({"ore": 4}, stash={"wood": 1})
    assert race.discard("4 ore 4 wood", stash="brick") == race.discard({"ore": 4, "wood": 4}, stash={"brick": 1})


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        *[(text, "2 grain 3 ore") for text in ("2 grain 3 ore", "city", " A  City ")],
        *[(text, "1 wood 1 brick 1 wool 1 grain") for text in ("settlement", "settle")],
        *[(text, "1 wool 1 grain 1 ore") for text in ("development card", "a dev card", "buy")],
        ("road", "1 wood 1 brick"),
    ],
)
@pytest.mark.slow
def test_things_to_afford(me, text, cost):
    assert cl.time_to_afford(me, text).name == f"Affording {cost}"


@pytest.mark.slow
def test_an_unknown_thing_to_afford_lists_the_known_ones(me):
    with pytest.raises(cl.ReadError, match="road, settlement, city or development card"):
        cl.time_to_afford(me, "castle")
