"""Setting up a whole position by clicking, and its file."""

import pytest
from support.lab_user import User

import catan_lab as cl
from catan_lab.widgets.lab.position_file import read_position

RIVALS = {"blue": ("B3-B4-C4", "S3"), "white": ("D2-D3-E2", "A3"), "orange": ("C5-D4-S8", "S4")}


def in_mid_rally(me):
    user = User(cl.lab(me, view="board"))
    user.press("players", "car")
    user.click("B2")
    user.set("wood in the hand", 3)
    user.set("knight in the cards", 1)
    for name, (corner, tile) in RIVALS.items():
        user.press(name, "settlement")
        user.click(corner)
        user.press("car")
        user.click(tile)
        user.set("unknown cards in the hand", 4)
    user.set("unknown cards in the stash", 2)
    user.set("ore in the hand", 1)
    user.press("robber")
    user.click("D3")
    user.set("has rolled", True)
    return user


@pytest.mark.slow
def test_a_player_in_mid_race_gets_chances_and_weighs_without_typing(me):
    user = in_mid_rally(me.replace(rules=cl.Rules(finish=["C2", "C4"])))
    user.press("go on from here at the table", "hints and chances")
    mine = {"settlements": me.settlements, "roads": me.roads, "at": "B2", "hand": "3 wood", "cards": ["knight"]}
    players = {name: {"settlements": [corner], "at": tile, "hand": "4 ?"} for name, (corner, tile) in RIVALS.items()}
    players["orange"] |= {"hand": "1 ore 4 ?", "stash": "2 ?"}
    position = {"rolled": True, "robber": "D3", "players": {"red": mine} | players}
    typed = cl.Game("rally", board=me.board, rules=user.lab.racer.rules, position=position)
    assert user.lab.game == typed
    for chance in cl.win_chances(typed, "red", seed=0).table["mean"]:
        assert f" {chance:.0%} " in user.text
    user.press("weigh my choices")
    for label, chance in cl.weigh(typed, seed=0).table["mean"].items():
        assert f"{label.removeprefix('red ')} {chance:.0%}" in user.text


def test_the_whole_position_comes_back_from_its_file(me):
    user = in_mid_rally(me)
    user.set("I am", "white")
    user.press("board", "ore")
    user.click("A2")  # which makes it a custom board
    user.press("races")
    user.click("C2")
    user.press("sets a price")
    user.click("S3", "B1")
    user.press("rules")
    user.set("laps", "3")
    user.press("pieces", "their road")
    user.click("E1-E2")
    text = user.download()
    for saved in (text.encode(), text.replace("\n", "\r\n").replace(" = ", " =\xa0").encode("utf-8-sig")):
        other = User(cl.lab(cl.Board.random(1)))
        assert "The position was read" in other.upload(saved)
        assert other.lab._state.position == user.lab._state.position
    assert "A custom board" in User(cl.lab()).upload(str(user.lab.board))


def test_closing_and_pricing_edit_the_graphs(me):
    user = User(cl.lab(me, view="board"))
    user.press("races")
    user.click("C2")
    user.press("sets a price")
    user.set("New price, in cards", 5)
    user.click("B2", "S3")
    track, ring = cl.rally_graph(me.board), cl.regatta_graph(me.board)
    track.remove_node("C2")
    for _, _, step in track.in_edges("B2", data=True):
        step["weight"] = 5
    ring["S2"]["S4"]["weight"] = 5
    for graph, wanted in ((cl.rally_graph, track), (cl.regatta_graph, ring)):
        assert set(graph(me.board, rules=user.lab.racer.rules).edges(data="weight")) == set(wanted.edges(data="weight"))
    user.press("undo", "undo", "closes or opens a tile")
    user.click("C2")
    assert user.lab.racer == me
    assert "no car could reach" in user.click("E1", "E2", "E3")


def test_a_grey_piece_needs_an_owner(me):
    user = in_mid_rally(me.replace(taken=["E1-E2"]))
    assert "E1-E2 has no owner" in user.press("go on from here at the table")
    user.press("white", "road")
    user.click("E1-E2")
    user.press("go on from here at the table")
    assert user.lab.game.player("white").roads == ("E1-E2",)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("[racer]\nsetlements = []", "'setlements' is not a part of .racer"),
        ("racer = 3", "must be a table"),
        ('[table]\nme = "green"', "me must be one of"),
        ('[red]\nhand = "1 ore"', "go under .racer"),
        ('[blue]\nroads = ["A1-A2"]\n[white]\nroads = ["A2-A1"]', "both blue and white"),
        ("[blue]\nknights = 99", "0 to 14"),
        ("[green]", "'green' is not a part"),
    ],
)
def test_a_faulty_position_file_names_the_cause(board, lines, cause):
    with pytest.raises(cl.CatanError, match=cause):
        read_position(f'position_format = 1\nboard = """{board}"""\n{lines}')


def test_a_newer_position_file_is_refused():
    with pytest.raises(cl.ReadError, match="upgrade"):
        read_position("position_format = 2")


def test_a_car_stands_only_on_an_open_tile_and_routes_start_from_it(me):
    user = User(cl.lab(me, view="board"), is_patient=False)
    user.press("races")
    user.click("C3")
    user.press("players", "car")
    assert "C3" not in user.map._targets
    user.click("D1")
    assert user.lab.routes["cheapest"].tiles[0] == "D1"
    user.set("Race", "regatta")
    user.click("S8")
    user.set("Tolls paid", 4)
    assert (user.lab.buoy, user.lab.tolls_paid) == ("S8", 4)
