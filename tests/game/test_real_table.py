"""Recording a game as one player at a real table sees it."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.games import midgame
from support.invariants import random_game
from support.masking import CardBuyer, assert_exact, is_possible, seen_by

import catan_lab as cl
from catan_lab.game import deals
from catan_lab.game.loading import read
from catan_lab.game.notation import read_move

TABLES = Path(__file__).with_name("tables")
HAUL = "red play monopoly wool, 2 from blue, 5 from white, 6 from orange"


def played(game, moves):
    for move in moves.split(";"):
        game.play(move)
    return game


def record(true, share, hides_discards):
    typed, lines = seen_by(true, "red", share, hides_discards=hides_discards)
    for line, real in lines:
        typed.play(line)
        assert_exact(typed, real, "red")
    assert typed.winner == true.winner
    return typed


@pytest.mark.parametrize("share", [0, 0.4])
@pytest.mark.parametrize(
    ("variant", "bot", "seed"),
    [("rally", CardBuyer, 4), ("rally", "sprinter", 1), ("regatta", "planner", 0), ("base", "planner", 0)],
)
def test_sizes_and_own_cards_are_exact_and_the_real_deal_is_possible(variant, bot, seed, share):
    typed = record(cl.play(variant, bots=[bot] * 4, seed=seed), share, hides_discards=bool(share))
    assert read(str(typed)) == typed


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["base", "rally", "regatta"]), st.sampled_from([2, deals.MAX_CASES]))
def test_the_same_holds_under_any_rules_and_with_few_cases(seed, variant, cases):
    true = random_game(random.Random(seed), variant, bots=("random", "sprinter"), turn_limit=30)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deals, "MAX_CASES", cases)
        record(true, share=0, hides_discards=True)


@pytest.mark.parametrize(("bot", "seed"), [(CardBuyer, 5), ("sprinter", 3), ("sprinter", 5)])
def test_a_game_that_leaves_out_what_the_table_saw_still_goes_in(bot, seed):
    true = cl.play("rally", bots=[bot] * 4, seed=seed)
    typed, lines = seen_by(true, "red", says_all=False)
    for line, _ in lines:
        typed.play(line)
    assert typed.winner == true.winner


def with_haul():
    return read((TABLES / "after_monopoly.toml").read_text().replace("red play monopoly wool", HAUL))


def test_a_haul_keeps_every_hand_exact():
    game = with_haul()
    after = game.at(list(map(str, game.moves)).index(HAUL) + 1)
    assert after.player("red").hand == {"wool": 13, "grain": 4}
    played(game, "end; roll 4; end; roll 4; end; roll 8; stash 5 grain; end; roll 7")
    assert (game.player("white").hand_size, str(game).startswith("format = 3")) == (6, True)
    assert not [move for move in game.legal_moves("discard") if move.player == "white"]


def test_a_player_who_is_not_named_gave_none():
    game = cl.load(TABLES / "monopoly.toml").at(1)
    game.play("play monopoly wool, 3 from blue")
    assert [game.player(name).hand for name in game.players] == [{"wool": 3}, {"?": 2}, {"?": 4}]
    assert game.move_table.sentence[2] == "red plays Monopoly, and takes 3 wool (3 from blue)."
    assert game.count_cards("red").wool.tolist() == [3, 0, 0]


@pytest.mark.parametrize("seen", [", 2 from stash", ""])
def test_a_hand_that_two_steps_may_have_emptied_can_be_robbed(seen):
    game = played(
        cl.load(TABLES / "before_a_drive.toml"), f"roll 5; drive C4{seen}; drive D4{seen}; stash 1 ?; end; roll 7"
    )
    assert "white robber A3 steals from blue" in map(str, game.legal_moves("robber"))
    game.play("robber A3 steals ? from blue")
    assert (game.player("blue").hand_size, game.player("blue").stash_size) == (0, 1)


def short_of_brick(blue_hand):
    """A 6 is worth a brick each to red and blue."""
    red, white = {"settlements": ["B2-C2-C3"]}, {"hand": "12 brick"}
    return midgame(rolled=False, red=red, blue={"settlements": ["A1-A2-B2"], "hand": blue_hand}, white=white)


@pytest.mark.parametrize("blue_hand", ["6 brick 1 ore", "7 ?"])
def test_a_short_bank_pays_what_the_move_says(blue_hand):
    game = short_of_brick(blue_hand)
    assert str(game.play("roll 6, bank pays 0 brick")) == "red roll 6, bank pays 0 brick"
    assert (game.player("red").hand, game.player("blue").hand["brick"], game.player("blue").hand_size) == ({}, 6, 7)
    assert game.move_table.sentence[1] == "red rolls 6: nobody gets a card (bank pays 0 brick)."
    assert read(str(game)) == game


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Red rolls 3 and 3 (the bank paid no bricks)", "red roll 6, bank pays 0 brick"),
        ("roll 6 bank pays 0 brick and 0 ore", "red roll 6, bank pays 0 brick, bank pays 0 ore"),
        ("roll 6,bank pays ０ brick; bank pays none ore.", "red roll 6, bank pays 0 brick, bank pays 0 ore"),
        (
            "plays monopoly on sheep, takes two wool from Blue and 0 from white",
            "red play monopoly wool, 2 from blue, 0 from white",
        ),
        ("play monopoly wool 2 from blue", "red play monopoly wool, 2 from blue"),
        ("drives to C4 with 3 from the stash", "red drive C4, 3 from stash"),
        ("drive D2 roll 5, 1 card from his stash", "red drive D2 roll 5, 1 from stash"),
    ],
)
def test_what_the_table_saw_is_read_as_people_type_it(typed, plain):
    players = ["red", "blue", "white"]
    assert str(read_move(typed, players, "red")) == str(read_move(plain, players)) == plain


def with_known_cards(**red):
    return midgame("rally", red={"at": "S2", "cards": ["monopoly"]} | red, blue={"at": "S1", "hand": "2 wool"})


@pytest.mark.parametrize(
    ("game", "line", "message"),
    [
        (short_of_brick("6 brick 1 ore"), "roll 6, bank pays 2 brick", "count is 0 .rule B4"),
        (short_of_brick("7 ?"), "roll 6, bank pays 1 brick", "count is 0 or 2"),
        (short_of_brick("7 ?"), "roll 6, bank pays 1 ore", "takes no such card"),
        (short_of_brick("1 ?"), "roll 6, bank pays 0 brick", "count is 2"),
        (short_of_brick("7 ?"), "roll 6, bank pays brick", "as in roll 8, or roll 8, bank pays 0 wool"),
        (
            with_known_cards(),
            "play monopoly wool, 1 from blue",
            '"1 from blue" cannot be right: by the cards, that count is 2',
        ),
        (with_known_cards(), "play monopoly wool, 0 from white", "leaving out blue cannot be right"),
        (with_known_cards(), "play monopoly wool, 2 from blue, 1 from red", '"1 from red" cannot be right'),
        (with_known_cards(), "play monopoly wool, 2 from blue, 2 from blue", "two counts"),
        (with_known_cards(), "play monopoly wool, 2 from bleu", "not a player"),
        (with_known_cards(cards=["knight"]), "play knight, 2 from blue", "cannot be read"),
        (with_known_cards(hand="2 wool", stash="1 wool"), "drive A2, 2 from stash", "count is 1 .rule R4"),
        (with_known_cards(hand="2 wool"), "drive A2, 2 from hand", "as in drive B2, or drive B2, 3 from stash"),
        (with_known_cards(hand="3 ?", stash="1 ?"), "drive A2, 2 from stash", "count is 0 or 1"),
        (with_known_cards(hand="3 ?", stash="1 ?"), "drive C2, 1 from stash", "cannot drive to C2"),
    ],
)
def test_what_the_table_cannot_have_seen_is_refused(game, line, message):
    before = str(game)
    with pytest.raises(cl.CatanError, match=message):
        game.play(line)
    assert str(game) == before


def test_a_needless_count_is_taken_in_any_game():
    true = cl.play("rally", bots=["sprinter"] * 4, seed=1)
    typed, lines = seen_by(true, "red", share=0)
    for move, (line, _) in zip(true.moves, lines, strict=True):
        typed.play(str(move) + "".join(line.partition(",")[1:]))
    assert list(map(typed.player, typed.players)) == list(map(true.player, true.players))
    assert ("from stash" in str(typed), "bank pays" in str(typed), read(str(typed))) == (True, True, typed)


def test_an_unseen_theft_is_no_fact_and_is_counted_exactly():
    game = cl.load(TABLES / "theft.toml")
    assert (game.player("blue").hand, game.player("white").hand) == ({"?": 1}, {"wood": 1, "?": 1})
    counts = game.count_cards("red")
    assert (list(counts.index), list(counts)) == (["red", "blue", "white"], ["wood", "brick", "wool", "grain", "ore"])
    assert counts.loc["blue"].tolist() == pytest.approx([2 / 3, 0, 0, 1 / 3, 0])
    assert counts.loc["white"].tolist() == pytest.approx([4 / 3, 0, 0, 2 / 3, 0])


def with_reds_cards(red, **top):
    blue = {"settlements": ["A1-A2-B2"], "hand": "1 wool 3 ?", "at": "D2"}
    return midgame("rally", top=top, red={"at": "D1"} | red, blue=blue, white={"hand": "2 ?", "at": "S3"})


@pytest.mark.parametrize(("rest", "top"), [("", {}), ("", {"seen_by": "red"}), (" 1 ?", {"seen_by": "Red"})])
def test_the_cards_of_whoever_sees_a_position_are_private(rest, top):
    one, other = (
        with_reds_cards({"hand": hand + rest, "cards": [card]}, **top)
        for hand, card in (("5 brick", "knight"), ("5 ore", "monopoly"))
    )
    assert one.count_cards("blue").equals(other.count_cards("blue"))
    assert one.count_cards("red").brick["red"] >= 5 > other.count_cards("red").brick["red"]
    assert one.count_cards("white").wool["blue"] >= 1
    chances = [cl.win_chances(game, "blue", games=12, seed=1).table for game in (one, other)]
    assert chances[0].equals(chances[1])
    assert (read(str(one)), str(one).startswith("format = 3")) == (one, bool(top))


def test_whoever_sees_a_position_knows_all_that_it_names():
    parts = {"red": {"hand": "1 ore"}, "blue": {"hand": "3 wool"}, "white": {"hand": "2 ?"}}
    assert midgame(top={"seen_by": "red"}, **parts).count_cards("red").wool["blue"] == 3
    assert midgame(**parts).count_cards("red").wool["blue"] < 3


@pytest.mark.parametrize("seed", range(4))
def test_bots_play_on_from_a_record_and_say_what_the_table_saw(seed):
    start, _ = seen_by(cl.play("rally", seed=seed), "red")
    finished = cl.play_on(start, seed=seed)
    again = read(str(finished))
    assert (again, again.winner, finished.winner is None) == (finished, finished.winner, False)
    assert is_possible(again.record, finished.record.guess)


def test_a_move_that_needs_an_unsaid_short_bank_is_pointed_out():
    game = played(short_of_brick("7 ?"), "roll 6; end; roll 7; white discard 6 brick")
    assert "short" not in repr(game)
    game.play("robber C5")  # blue, with 8 cards, would have to discard
    for told in (game, read(str(game))):
        assert "move 5 fits only if the bank ran short" in repr(told)
        assert ["ran short" in sentence for sentence in told.move_table.sentence] == [False] * 4 + [True]
    game.undo()
    assert ("short" in repr(game), game.to_move) == (False, "blue")


def test_among_unknown_cards_a_card_with_no_name_is_an_unseen_one():
    game = midgame("rally", red={"hand": "6 cards"}, blue={"hand": "1", "settlements": ["A1-A2-B2"]}, rolled=False)
    played(
        game, "roll 7; moves the robber to B2 and steals a card from blue; buys a development card; stashes two cards"
    )
    assert list(map(str, game.moves[1:])) == ["red robber B2 steals ? from blue", "red buy ?", "red stash 2 ?"]
