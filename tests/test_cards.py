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
