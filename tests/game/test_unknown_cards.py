import copy
import json
import pickle
import random
import re

import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.cli import main
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import has_unknown_cards, table_of
from catan_lab.game.loading import read
from catan_lab.plotting.replay import replay_of

TOWN = {"settlements": ["A1-A2-B2"], "roads": ["A2-B2"]}


def blues_turn(variant="rally", *, rolled=True, rules=None, red=None, **blue):
    return midgame(variant, rules, rolled, {"turn": "blue"}, red=red or {}, blue=TOWN | blue)


def played(game, moves):
    for move in moves.split(";"):
        game.play(move)
    return game


def with_lines(game, lines):
    return str(game).replace('moves = """\n', 'moves = """\n' + "\n".join(lines))


@pytest.mark.parametrize(
    "typed",
    [
        "2 wool 3 ?",
        "3? 2 sheep",
        "２ wool ３？",
        "2 wool and 3 unknown cards",
        "2 wool ? ? ?",
        "2 wool ???",
        "wool 2, ? 3",
        {"wool": 2, "?": 3},
        {"Unknown": 3, "sheep": 2},
    ],
)
def test_unknown_cards_are_read_as_people_type_them(typed):
    blue = blues_turn(hand=typed).player("blue")
    assert (blue.hand, str(blue.hand), blue.hand_size) == ({"wool": 2, "?": 3}, "2 wool 3 ?", 5)
    if isinstance(typed, str):
        assert str(blues_turn(hand="5 wool 5 ?").play(f"stashes {typed}")) == "blue stash 2 wool 3 ?"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: blues_turn(hand="3 ??"), "'\\?\\?' is not a resource"),
        (lambda: blues_turn(hand="2 wool?"), "'wool\\?' is not a resource"),
        (lambda: blues_turn(hand="4 ?").play("trade 4 ? for 1 ore"), "only a game's position, a discard or"),
        (lambda: cl.Racer(cl.Board.beginners(), hand={"?": 1}), "only a game's position, a discard or"),
        (lambda: blues_turn(stash="1 ?", rules=cl.Rules(stash=False)), "blue: these rules have no stash"),
        (lambda: blues_turn(red={"hand": "9 ore"}, hand="80 ?", stash="7 ?"), "blue: hand has 80 unknown.* only 79"),
        (lambda: blues_turn(red={"hand": "9 ore"}, hand="7 ?", stash="80 ?"), "blue: stash has 80 unknown.* only 79"),
        (lambda: blues_turn(hand={"?": 10**30}), "blue: hand has 1000.* 95 resource cards"),
        (lambda: blues_turn(cards=["?"] * 25, played=["knight"]), "blue: cards has 25 unknown.* only 24"),
        (lambda: blues_turn(hand="1 ore 2 ?").play("stash 999999999 ?"), "999999999 cards, and blue's hand has 3"),
        (lambda: played(blues_turn(hand="9 ?", rolled=False), "roll 7; discard 3 ?"), "blue holds 9 .* 4, not 3"),
        (lambda: played(blues_turn(hand="9 ?", rolled=False), "roll 7; discard 999999999 ?"), "4, not 999999999"),
    ],
)
def test_bad_unknown_cards_are_refused(attempt, message):
    with pytest.raises(cl.CatanError, match=message):
        attempt()


def eventful_game():
    red = {"settlements": ["C1-C2-D1"], "hand": "2 ore 1 wool"}
    game = blues_turn(red=red, hand="2 wool 9 ?", stash="5 ?", cards=["？", "knight"], rolled=False)
    return played(game, "roll 7; discard 1 ore 4 ?; robber C1 steals ? from red; buy ?; stash 2 ?")


def test_unknown_cards_are_stored_as_typed(tmp_path):
    game = eventful_game()
    lines = ["roll 7", "discard 1 ore 4 ?", "robber C1 steals ? from red", "buy ?", "stash 2 ?"]
    assert list(map(str, game.moves)) == [f"blue {line}" for line in lines]
    assert (game.guesses, str(game).startswith("format = 2")) == ((2, 3, 4, 5), True)
    game.save(tmp_path / "game.toml")
    for other in (cl.load(tmp_path / "game.toml"), game.at(5), copy.copy(game), pickle.loads(pickle.dumps(game))):
        assert (other, str(other), other.player("blue")) == (game, str(game), game.player("blue"))
    assert (str(game.undo()), game) == ("blue stash 2 ?", eventful_game().at(4))


def test_a_game_is_format_1_until_it_has_unknown_cards():
    game = played(blues_turn(hand="2 ore 1 wool 2 grain"), "buy ?")
    before = str(game)
    assert ("format = 1" in before, "buy ?" in before, has_unknown_cards(game, "blue")) == (True, True, True)
    game.play("stash 1 ?")
    assert ("format = 2" in str(game), "buy ?" in str(game), has_unknown_cards(game, "blue")) == (True, True, True)
    assert game.bank == read(before).bank
    game.undo()
    assert str(game) == before


def test_only_certain_cards_are_shown(tmp_path, capsys):
    game = eventful_game()
    red, blue = game.player("red"), game.player("blue")
    assert (red.hand, game.racer("red").hand) == ({"ore": 1, "?": 1}, {"ore": 1})
    assert (blue.hand, blue.stash, blue.cards) == ({"?": 2}, {"?": 7}, ("knight", "?", "?"))
    assert (sum(game.bank.values()), game.bank["?"] > 0) == (95 - 11, True)
    assert [has_unknown_cards(game, name) for name in game.players] == [True, True, False]
    assert list(game.move_table.sentence[2:4]) == [
        "blue moves the robber to C1, and steals an unknown card from red's hand.",
        "blue buys an unknown card.",
    ]
    last_row = game.turn_table.query("player == 'blue'").iloc[-1]
    assert list(last_row[["hand", *RESOURCES, "?", "stash", "progress"]]) == [2, 0, 0, 0, 0, 0, 2, 7, 0]
    replay = replay_of(game)
    row = replay["pool"][replay["frames"][-1][1][1]]
    assert (replay["resources"][-1], row["stash"], row["cards"]) == ("?", [0, 0, 0, 0, 0, 7], {"knight": 1, "?": 2})
    game.save(tmp_path / "game.toml")
    assert main(["check", "--json", str(tmp_path / "game.toml")]) == 0
    assert json.loads(capsys.readouterr().out)["stashes"]["blue"] == {"?": 7}


def test_a_monopoly_shows_only_what_it_certainly_took():
    game = played(blues_turn(red={"hand": "1 ore 9 ?"}, cards=["monopoly"]), "play monopoly ore")
    assert game.player("blue").hand["ore"] == 1
    assert game.move_table.sentence[1] == "blue plays Monopoly, and takes all the ore in the others' hands."


@pytest.mark.parametrize(
    ("blue", "moves"),
    [
        ({"stash": "10 ?"}, "drive A1"),
        ({"hand": "10 ?"}, "stash 6 ?; drive A1"),
        ({"hand": "5 ?"}, "city A1-A2-B2"),
        ({"hand": "8 ?"}, "trade 8 wool for 2 ore; trade 1 ore for 1 brick with red"),
        ({"hand": "8 ?"}, "end; roll 7; blue discard 4 ?; robber C5; end; roll 3; end; roll 3; trade 4 ore for wool"),
        ({"hand": "2 ?"}, "end; roll 7; robber B2 steals ore from blue; end; roll 7; robber A1 steals ore from blue"),
        ({"cards": ["?", "?"]}, "play monopoly ore; end; roll 3; end; roll 3; end; play plenty 2 wool"),
        # The step costs 1 wool, and the 7 shows which pile paid it.
        ({"hand": "1 ?", "stash": "2 ?"}, "drive A2; end; roll 7; robber B2"),
        ({"hand": "2 ?", "stash": "1 ?"}, "drive A2; end; roll 7; robber A2 steals ? from blue stash"),
        ({"hand": "8 ?", "stash": "2 ?"}, "drive A2; end; roll 7; robber C5"),
        ({"hand": "8 ?", "stash": "2 ?"}, "drive A2; end; roll 7; blue discard 4 ?"),
    ],
)
def test_any_move_that_some_cards_allow_is_accepted(blue, moves):
    game = played(blues_turn(red={"hand": "1 brick"}, **blue), moves)
    assert read(str(game)) == game


def test_a_failed_try_in_the_desert_keeps_its_cards():
    game = played(blues_turn(at="C3", hand="6 ?"), "drive D2 roll 12")
    with pytest.raises(cl.RuleError, match="no choice for the unknown cards"):
        game.play("trade 4 wood for 1 wool")


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (
            "city A1-A2-B2",
            "whose hand has 0 grain 1 ore (rule B7). That counts only the known cards; blue's hand is 1 ore 3 ?",
        ),
        (
            "drive A1",
            "hand and stash hold 1 (rule R4). That counts only the known cards; blue's hand is 1 ore 3 ?, blue's",
        ),
        ("trade 40 wood for 10 ore", "whose hand has 0 wood (rule B6)"),
        ("play knight", "blue has no knight card from an earlier turn (rule B8)"),
        ("blue wins", "blue has 1 (rule B10)"),
    ],
)
def test_a_refusal_names_no_guess_and_changes_nothing(move, message):
    game = blues_turn(hand="1 ore 3 ?", stash="2 ?")
    with pytest.raises(cl.RuleError, match=re.escape(message)):
        game.play(move)
    assert game == blues_turn(hand="1 ore 3 ?", stash="2 ?")


def test_what_earlier_moves_showed_cannot_be_taken_back():
    game = played(blues_turn(hand="1 ?", cards=["?"] * 3, red={"cards": ["monopoly"]}), "play monopoly ore")
    played(game, "end; roll 3; end; roll 3; end")
    with pytest.raises(cl.RuleError, match=r"no monopoly card .* include 2 \?"):
        game.play("play monopoly wool")
    with pytest.raises(cl.GameError, match=r"move 2, line \d+: .* blue's hand is 1 \?") as caught:
        read(with_lines(blues_turn(hand="3 ?"), ["blue road B2-B3", "blue road B3-C3"]))
    assert len(caught.value.game.moves) == 1


def test_hidden_points_win_only_when_they_are_claimed():
    game = blues_turn(cards=["?"] * 3, rules=cl.Rules(points=3))
    assert (game.winner, game.player("blue").points) == (None, 1)
    game.play("blue wins")
    blue = game.player("blue")
    assert (game.winner, blue.points, blue.cards) == ("blue", 3, ("point", "point", "?"))
    assert read(str(game)).winner == "blue"
    game.undo()
    assert (game.winner, game.player("blue").points) == (None, 1)


def test_the_bank_runs_short_only_when_later_moves_need_it():
    red = {"settlements": ["B2-C2-C3"], "hand": "12 brick"}
    game = played(blues_turn(red=red, hand="7 ?", rolled=False), "roll 6")
    assert game.player("blue").hand == {"brick": 1, "?": 7}
    played(game, "end; roll 7; red discard 6 brick; robber C5")
    assert game.player("blue").hand_size == 7


@pytest.mark.parametrize("viewer", ["red", "blue", None])
def test_unknown_cards_are_dealt_afresh_and_named_ones_stay(viewer):
    game = played(blues_turn(hand="2 wool 3 ?", stash="5 ?", cards=["?", "roads"]), "stash 1 ?")
    hidden, table, source = HiddenCards(game, viewer), table_of(game.at(1)), random.Random(1)
    blue, stashes = table.named["blue"], set()
    for _ in range(50):
        hidden.deal(table, source)
        assert (sum(blue.hand.values()), sum(blue.stash.values()), sum(blue.cards.values())) == (4, 6, 2)
        assert (blue.hand["wool"] + blue.stash["wool"] >= 2, blue.cards["roads"] >= 1) == (True, True)
        assert all(table.bank[kind] + blue.hand[kind] + blue.stash[kind] == 19 for kind in RESOURCES)
        stashes.add(tuple(blue.stash.values()))
    assert len(stashes) > 10


def test_bots_play_on_from_unknown_cards():
    finished = cl.play_on(eventful_game())
    assert (finished.winner is not None, finished.moves[:5]) == (True, eventful_game().moves)
