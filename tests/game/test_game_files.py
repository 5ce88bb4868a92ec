import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import REFERENCE

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.game.loading import read
from catan_lab.game.notation import read_move

GAMES = REFERENCE / "games"


@pytest.fixture(scope="module")
def game():
    return cl.play("rally", seed=4)


@pytest.mark.parametrize("folder", [GAMES, *map(Path, os.environ.get("MORE_GAMES", "").split())], ids=str)
def test_check_agrees_with_the_reference(folder, capsys):
    assert main(["check", "--json", *map(str, sorted(folder.glob("*.toml")))]) == 1
    expected = {line["file"]: line for line in map(json.loads, (folder / "expected.jsonl").read_text().splitlines())}
    for line in map(json.loads, capsys.readouterr().out.splitlines()):
        line["file"] = Path(line["file"]).name
        assert "error" not in line or line["error"].pop("message")
        assert line == expected.pop(line["file"])
    assert expected == {}


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Red: Rolls ８", "red roll 8"),
        ("ｒｅｄ　settlement b2, a1, a2.  # ours", "red settle A1-A2-B2"),
        ("red discard 2 木材、sheep 1, 1 wood", "red discard 3 wood 1 wool"),
        ("red robber to b2, steals 1 Wheat from Blue's stash", "red robber B2 steals grain from blue stash"),
        ("red trades 1 clay for 2 ore with BLUE", "red trade 1 brick for 2 ore with blue"),
        ("red plays Year of Plenty 2 stone", "red play plenty 2 ore"),
        ("red buys victory point", "red buy point"),
        ("red drives to d2, rolls 5", "red drive D2 roll 5"),
        ("red drove to D2 and rolled 2+3", "red drive D2 roll 5"),
        ("red moves the car to B2", "red drive B2"),
        ("red rolled 8", "red roll 8"),
        ("red rolls an 8", "red roll 8"),
        ("red rolls 3 5", "red roll 8"),
        ("red rolls 1, 2", "red roll 3"),
        ("red rolls a 3 and a 5", "red roll 8"),
        ("red rolls 3 + 5 = 8", "red roll 8"),
        ("red starts on S2", "red start S2"),
        ("red starts from S1", "red start S1"),
        ("red puts his car on S3", "red start S3"),
        ("red rolls a six", "red roll 6"),
        ("red lays a road between A2 and B2", "red road A2-B2"),
        ("red builds her first settlement at A1, A2 and B2", "red settle A1-A2-B2"),
        ("red builds a road A2-B3", "red road A2-B3"),
        ("red placed settlement at A1-A2-B2", "red settle A1-A2-B2"),
        ("red buys a city on A1 A2 B2", "red city A1-A2-B2"),
        ("red upgrades A1-A2-B2 to a city", "red city A1-A2-B2"),
        ("red moves robber to C1", "red robber C1"),
        ("red moves the robber to C1 and stole a sheep from blue", "red robber C1 steals wool from blue"),
        ("red robber C1, takes a card from blue", "red robber C1 steals ? from blue"),
        ("red buys dev card", "red buy ?"),
        ("red bought a development card", "red buy ?"),
        ("red buys road building", "red buy roads"),
        ("red buys a point card", "red buy point"),
        ("red plays monopoly on sheep", "red play monopoly wool"),
        ("red plays road builder", "red play roads"),
        ("red played a knight card", "red play knight"),
        ("red play plenty wood ore", "red play plenty 1 wood 1 ore"),
        ("red plays year of plenty for two rock", "red play plenty 2 ore"),
        ("red discards wood, 3 ore", "red discard 1 wood 3 ore"),
        ("red discards wood 3, ore", "red discard 3 wood 1 ore"),
        ("red trade 4 wood for ore", "red trade 4 wood for 1 ore"),
        ("red trade 4 wood for 1 ore with the bank", "red trade 4 wood for 1 ore"),
        ("red trades with bank: 4 wood -> ore", "red trade 4 wood for 1 ore"),
        ("red traded 2 wood at the harbour for an ore", "red trade 2 wood for 1 ore"),
        ("red trades a forest to blue for two wool", "red trade 1 wood for 2 wool with blue"),
        ("red trade 8 wood for 1 ore 1 grain", "red trade 8 wood for 1 grain 1 ore"),
        ("red sails with wool", "red sail wool"),
        ("red ends the turn", "red end"),
        ("Red wins!", "red wins"),
    ],
)
def test_moves_are_read_as_people_type_them(typed, plain):
    assert str(read_move(typed, ["red", "blue", "white"])) == plain


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("rolls 7 1", "a die shows 1 to 6"),
        ("rolls 3+5=9", "those dice make 8"),
        ("rolls 1 2 3", "as in roll 8"),
        ("builds a house A1-A2-B2", "builds a road"),
        ("moves to B2", "moves the robber"),
        ("buys knight point", "as in buy knight"),
        ("plays knight on B2", "as in play knight"),
        ("trade 4 wood for ore with bleu", "did you mean blue"),
        ("trade 4 wood with blue for ore with the bank", "'with' is not a resource"),
        ("trade 4 wood for", "as in trade 4 wood"),
        ("stash cards", "as in stash 2 ore"),
        ("robber B2 steals 2 ore from blue", "not a resource"),
        ("robber B2 steals ore", "steals ore from blue"),
        ("wins longest road", "as in wins"),
    ],
)
def test_no_word_of_a_move_is_dropped(typed, cause):
    with pytest.raises(cl.ReadError, match=cause):
        read_move(f"red {typed}", ["red", "blue", "white"])


def test_a_player_called_bank_is_not_the_bank():
    players = ["red", "Bank", "white"]
    assert read_move("red trade wood for ore with bank", players).other == "Bank"
    assert read_move("red trade 4 wood for ore with the bank", players).other is None


NAME = st.one_of(
    st.sampled_from(
        ["with", "from", "stash", "roll", "<b>x</b>", "=1+1", "a\\n", "Red", "red", "red:", ".", "赤", "2"]
    ),
    st.text(st.characters(categories=["L", "N", "S"]), min_size=1, max_size=6),
)


@pytest.mark.slow
@given(st.lists(NAME, min_size=3, max_size=4, unique=True), st.integers(0, 99))
def test_any_names_survive_a_file(names, seed):
    game = cl.play("rally", bots=["random"] * len(names), players=names, seed=seed, rules=cl.Rules(turn_limit=20))
    assert read(str(game)) == game


def test_a_faulty_move_is_named_and_those_before_it_load(game, tmp_path):
    lines = str(game).splitlines()
    at = lines.index('moves = """') + 30
    lines[at : at + 1] = ["# a comment", "", "red rol 8"]
    (tmp_path / "a.toml").write_text("\ufeff" + "\r\n".join(lines), encoding="utf-8", newline="")
    with pytest.raises(cl.GameError, match=f"move 30, line {at + 3}: .*did you mean roll") as caught:
        cl.load(tmp_path / "a.toml")
    assert (caught.value.move, caught.value.game) == (30, game.at(29))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:700], "cut off"),
        (lambda text: text.replace("format = 1", "format = 4"), "upgrade"),
        (lambda text: text.replace("players", "player"), "players is missing"),
        (lambda text: text.replace('"rally"', "“rally”"), "straight quotes"),
        (lambda text: text + "laps = 1", "under .rules."),
        (lambda text: text + "[rule]\nlaps = 1", "under .rules."),
        (lambda text: text + "Hand_Limit = 5", "'Hand_Limit' has no effect"),
        (lambda text: text + "hand-limit = 5", "under .rules."),
        (lambda text: text + "hand_limt = 5", "under .rules."),
        (lambda text: text + 'robber = "B2"', "under .position."),
        (lambda text: text + "[settings]\nmax_cards = 5", "under .rules."),
        (lambda text: text + "[house]\npoints = 8", "under .rules."),
        (lambda text: text + '[[club.evening]]\nhost = "bo"\nLaps = 1', "under .rules."),
        (lambda text: text + '[about]\nhost = "bo"\nseed = 5', "the seed above"),
        (lambda text: text + "[rules]\nhand_limit = 5\nHand-Limit = 6", "hand_limit is given twice"),
        (lambda text: text.replace("seed = 4", 'seed = "5"'), "seed must be a whole number"),
        (lambda text: text.replace("seed = 4", "seed = -1"), "seed must be a whole number"),
        (lambda text: text + "[rules]\nlap = 1", "did you mean laps"),
        (lambda text: text + "x = " + "[" * 9000, "not a game file"),
        (lambda text: text + " " * 5_000_000, "over the limit"),
        (lambda text: text[: text.index(" roll ")] + ' roll\n"""', "every chance outcome"),
    ],
)
def test_a_bad_file_gets_a_short_message(game, change, cause, tmp_path):
    (tmp_path / "a.toml").write_text(change(str(game)), encoding="utf-8")
    with pytest.raises(cl.CatanError, match=cause) as caught:
        cl.load(tmp_path / "a.toml")
    assert len(str(caught.value)) < 400


def test_keys_are_read_in_any_spelling_and_ones_own_are_notes(game):
    own = 'finished = true\n[result]\nwinner = "red"\npoints = 10\n'
    loaded = read(f"Custom-Board = true\n{game.at(0)}{own}[Rules]\nHand-Limit = 5\n".replace("seed =", "SEED ="))
    assert (loaded.rules, loaded.seed) == (cl.Rules(hand_limit=5), 4)
    assert loaded.notes == game.notes | {"finished": True, "result": {"winner": "red", "points": 10}}


def test_a_saved_game_opens_whole_whatever_its_notes(game, tmp_path):
    odd = game.at(20)
    odd.notes |= {"Hand_Limit": 5, "laps": 1, "Seed": "5", "title": "金曜\u3000夜", "settings": {"stash": False}}
    odd.save(tmp_path / "a.toml")
    (tmp_path / "b.toml").write_bytes(b"\xef\xbb\xbf" + (tmp_path / "a.toml").read_bytes().replace(b"\n", b"\r\n"))
    for loaded in map(cl.load, tmp_path.iterdir()):
        assert (loaded, loaded.notes, loaded.seed) == (odd, odd.notes, 4)


def test_a_save_needs_a_path(game):
    with pytest.raises(cl.ReadError, match="path must be"):
        game.save(None)


def test_a_save_replaces_a_save_but_not_an_edited_file(game, tmp_path):
    path = tmp_path / "a.toml"
    game.at(20).save(path)
    game.at(30).save(path)
    edited = 'title = "ours"\n' + path.read_text()
    path.write_text(edited)
    with pytest.raises(cl.CatanError, match="overwrite=True"):
        game.save(path)
    assert path.read_text() == edited
    cl.load(path).save(path)
    assert cl.load(path).notes["title"] == "ours"
    path.write_text("# worth keeping\n" + edited)
    with pytest.raises(cl.CatanError, match="edited"):
        cl.load(path).save(path)
    game.save(path, overwrite=True)
    assert cl.load(path) == game


def test_a_failed_save_leaves_the_old_file_whole(game, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    game.at(20).save(tmp_path / "a.toml")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(cl.CatanError, match="No space"):
        game.save(tmp_path / "a.toml")
    assert [cl.load(path) for path in tmp_path.iterdir()] == [game.at(20)]


def test_a_custom_board_is_marked(board):
    custom = cl.Board.parse(str(board).replace("ore 10", "wood 10"), custom=True)
    assert read(str(cl.Game("base", board=custom))).board == custom


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
def test_one_seed_gives_one_game_whatever_the_hash_seed(variant):
    bots = ["planner", "random", "builder", "sprinter"]
    command = [sys.executable, "-m", "catan_lab", "play", variant, "--seed", "7", "--bots", *bots]
    texts = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}, text=True) for n in "12"}
    assert texts == {str(cl.play(variant, bots=bots, seed=7))}


def test_tables_tell_the_game_and_names_stay_text(tmp_path):
    game = cl.play("regatta", seed=1, players=["=1+1", "<b>x</b>", "赤", "d"])
    moves, turns = game.move_table, game.turn_table
    assert moves.text.tolist() == list(map(str, game.moves))
    assert moves.sentence.iloc[-1].endswith(f"{game.winner} wins at the finish!")
    last = turns[turns.turn == game.turn].set_index("player")
    assert last.tolls.to_dict() == {name: (moves[moves.kind == "sail"].player == name).sum() for name in game.players}
    assert (last.earned + last.gained - last.spent - last.traded - last.discarded - last.stolen == last.hand).all()
    for table in ("turns", "moves"):
        game.save_csv(tmp_path / "a.csv", table)
        cells = {cell for row in csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()) for cell in row}
        assert {"'=1+1", "赤"} <= cells
        assert not any(cell.startswith("=") for cell in cells)
