import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import REFERENCE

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
    ],
)
def test_moves_are_read_as_people_type_them(typed, plain):
    assert str(read_move(typed, ["red", "blue", "white"])) == plain


NAME = st.one_of(
    st.sampled_from(
        ["with", "from", "stash", "roll", "<b>x</b>", "=1+1", "a\\n", "Red", "red", "red:", ".", "赤", "2"]
    ),
    st.text(st.characters(categories=["L", "N", "S"]), min_size=1, max_size=6),
)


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
        (lambda text: text.replace("format = 1", "format = 2"), "upgrade"),
        (lambda text: text.replace("players", "player"), "players is missing"),
        (lambda text: text.replace('"rally"', "“rally”"), "straight quotes"),
        (lambda text: text + "laps = 1", "under .rules."),
        (lambda text: text + "[rule]\nlaps = 1", "under .rules."),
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
