import itertools
import random
from collections import Counter

import numpy as np
import pytest
from support.games import midgame
from support.invariants import random_game
from support.masking import is_possible

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.game import deals as deals_module
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import table_of


def cards_on(table):
    piles = [pile for player in table.players for pile in (player.hand, player.stash, player.cards)]
    return (*(tuple(pile.values()) for pile in (*piles, table.bank, table.deck)), tuple(table.bought))


def dealt_tables(game, viewer, count):
    """One table, dealt again and again."""
    hidden, table, source = HiddenCards(game, viewer), table_of(game.at(len(game.moves))), random.Random(1)
    for _ in range(count):
        hidden.deal(table, source)
        yield table


def deals(game, viewer, count=40):
    return [cards_on(table) for table in dealt_tables(game, viewer, count)]


def played(game, moves):
    for move in moves.split(";"):
        game.play(move)
    return game


def after_thefts(first, second, last_move):
    """Blue and white rob each other. Every card of theirs was dealt in the open, by the rolls."""
    blue, white = {"cities": ["A1-A2-B2"]}, {"settlements": ["C1-C2-D1"]}
    game = midgame(blue=blue, white=white, rolled=False)
    played(game, "roll 6; end; roll 10; end; roll 8; end; roll 9; end")
    played(game, f"roll 7; robber C1 steals {first} from white; end; roll 7; robber B2 steals {second} from blue")
    return played(game, last_move)


@pytest.mark.parametrize("last_move", ["end", "road C2-D1"])
def test_the_chances_are_those_of_listing_every_theft(last_move):
    expected = Counter()
    for first, second in itertools.product(RESOURCES, repeat=2):
        try:
            game = after_thefts(first, second, last_move)
        except cl.RuleError:
            continue
        first_at, second_at = (number for number, move in enumerate(game.moves) if move.kind == "robber")
        weight = game.at(first_at).player("white").hand[first] * game.at(second_at).player("blue").hand[second]
        expected[cards_on(table_of(game))] += weight
        possible_game = game
    found = Counter(deals(possible_game, "red", 2000))
    assert found.keys() == expected.keys()
    assert len(found) == (5 if last_move == "end" else 1)
    for cards, weight in expected.items():
        assert found[cards] / 2000 == pytest.approx(weight / expected.total(), abs=0.03)


@pytest.mark.parametrize("viewer", ["blue", "white", None])
def test_thief_victim_and_record_know_the_stolen_card(viewer):
    game = after_thefts("wood", "ore", "end")
    assert set(deals(game, viewer)) == {cards_on(table_of(game))}


def test_a_seen_theft_tells_of_an_unseen_one():
    """White had 1 wood 1 grain, and lost one to blue. Red then draws the other."""
    game = midgame(blue={"cities": ["A1-A2-B2"]}, white={"settlements": ["C1-C2-D1"]}, rolled=False)
    played(game, "roll 8; end; roll 9; end; roll 3; end; roll 3; end; roll 7; robber C1 steals wood from white; end")
    assert len(set(deals(game, "red"))) == 2
    played(game, "roll 3; end; roll 7; robber C2 steals grain from white")
    assert set(deals(game, "red")) == {cards_on(table_of(game))}


@pytest.mark.parametrize("key", ["hand", "stash", "cards"])
def test_swapping_two_opponents_cards_changes_no_deal(key):
    one, other = (["knight"], ["point"]) if key == "cards" else ("3 ore 1 wool", "2 wood 2 grain")
    games = [
        played(midgame("rally", red={"hand": "1 ore"}, blue={key: blues}, white={key: whites}), "end; roll 4")
        for blues, whites in [(one, other), (other, one)]
    ]
    assert deals(games[0], "red") == deals(games[1], "red")
    assert len(set(deals(games[0], "red"))) > 1
    assert deals(games[0], "blue") != deals(games[1], "blue")


@pytest.mark.parametrize(
    "versions",
    [
        ("stash 2 ore", "stash 1 wool 1 grain"),
        ("buy knight", "buy point"),
        ("end; roll 7; robber B2 steals ore from blue", "end; roll 7; robber B2 steals wool from blue"),
    ],
)
def test_what_an_opponent_hides_changes_no_deal(versions):
    blue = {"settlements": ["A1-A2-B2"], "hand": "2 ore 2 wool 2 grain"}
    one, other = (played(midgame("rally", blue=blue, top={"turn": "blue"}), moves) for moves in versions)
    assert deals(one, "red") == deals(other, "red")
    assert {cards_on(table_of(one)), cards_on(table_of(other))} <= set(deals(one, "red", 3000))


def test_a_stash_holds_no_card_that_came_later_or_that_a_drive_ran_out_of():
    blue = {"settlements": ["A1-A2-B2"], "hand": "6 ore 2 wool"}
    game = played(midgame("rally", blue=blue, top={"turn": "blue"}), "stash 1 ore 1 wool; end; roll 6; end; roll 3")
    stashes = {
        str(cl.Racer(game.board, stash=table.named["blue"].stash).stash) for table in dealt_tables(game, "red", 300)
    }
    assert stashes == {"2 ore", "1 wool 1 ore", "2 wool"}
    played(game, "end; roll 3; drive A2")
    assert set(deals(game, "red")) == {cards_on(table_of(game))}


def test_a_monopoly_shows_what_each_hand_had():
    game = midgame(red={"cards": ["monopoly"]}, blue={"hand": "2 ore 1 wool"}, white={"hand": "1 ore 2 wool"})
    assert len(set(deals(game, "red"))) > 1
    assert set(deals(played(game, "play monopoly ore"), "red")) == {cards_on(table_of(game))}


def point_cards(game, name):
    return Counter(table.named[name].cards["point"] for table in dealt_tables(game, "red", 300))


def test_nobody_is_dealt_points_that_would_have_won():
    blue = {"cities": ["A1-A2-B2"], "cards": ["knight"] * 4}
    game = midgame(rules=cl.Rules(points=4), blue=blue, top={"turn": "blue"})
    assert point_cards(game, "blue").keys() == {0, 1}


def test_a_card_that_is_kept_looks_like_a_point():
    game = played(midgame(blue={"hand": "1 wool 1 grain 1 ore"}, top={"turn": "blue"}), "buy knight")
    assert point_cards(game, "blue")[1] / 300 == pytest.approx(5 / 25, abs=0.07)
    for table in dealt_tables(game, "red", 20):
        assert table.named["blue"].cards[table.bought[0]] == 1
    played(game, "end; roll 3; " * 6 + "end")
    assert 0.7 < point_cards(game, "blue")[1] / 300 < 1


@pytest.mark.parametrize("max_cases", [deals_module.MAX_CASES, 2])
@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
def test_the_truth_stays_possible_and_deals_keep_sizes_and_supply(variant, max_cases, monkeypatch):
    monkeypatch.setattr(deals_module, "MAX_CASES", max_cases)
    game = random_game(random.Random(max_cases), variant, bots=("random", "sprinter"), turn_limit=60)
    for _, record in game.record.replay():
        assert is_possible(record.seen_by("red"), record.table)
    for moves in range(30, len(game.moves), 60):
        true = cards_on(table_of(game.at(moves)))
        for dealt in deals(game.at(moves), "red", 5):
            assert dealt[:3] == true[:3]
            assert np.array_equal(np.sum(dealt[:-1], axis=1), np.sum(true[:-1], axis=1))
            assert np.array_equal(np.sum(dealt[2:-1:3], axis=0) + dealt[-2], np.sum(true[2:-1:3], axis=0) + true[-2])
            assert (dealt[-3], np.min(dealt[:-1])) == (true[-3], 0)


def test_the_chances_of_holding_a_resource_are_calibrated():
    chances, outcomes = [], []
    for seed in range(14):
        game = cl.play("rally", seed=seed)
        source = random.Random(seed)
        for number, (_, table) in enumerate(game.record.steps()):
            if number > 40 and number % 20 == 0:
                hidden = HiddenCards(game.at(number), "red")
                copy, held = table_of(game.at(number)), []
                for _ in range(20):
                    hidden.deal(copy, source)
                    held.append(np.array(cards_on(copy)[:-3]) > 0)
                chances += list(np.mean(held, axis=0).ravel())
                outcomes += list(np.ravel(cards_on(table)[:-3]) > 0)
    chances, outcomes = np.array(chances), np.array(outcomes)
    for low, high in [(0, 0.5), (0.5, 1)]:
        chosen = (low < chances) & (chances < high)
        assert chosen.sum() > 60
        assert outcomes[chosen].mean() == pytest.approx(chances[chosen].mean(), abs=0.15)


def test_a_step_paid_from_the_hand_shows_that_the_stash_has_none_of_that_resource():
    game = played(midgame("rally", blue={"hand": "4 wool 3 ore"}, top={"turn": "blue"}), "stash 2 ore")

    def wool_in_the_stash():
        return {table.named["blue"].stash["wool"] for table in dealt_tables(game, "red", 300)}

    assert wool_in_the_stash() == {0, 1, 2}
    game.play("drive A2")
    assert wool_in_the_stash() == {0}


def test_after_a_monopoly_the_rest_of_that_resource_is_dealt_only_to_stashes():
    blue, white = {"hand": "2 wool 2 wood"}, {"stash": "3 ore"}
    game = played(midgame("rally", red={"cards": ["monopoly"]}, blue=blue, white=white), "play monopoly ore")
    assert set(deals(game, "red")) == {cards_on(table_of(game))}
