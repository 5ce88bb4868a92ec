"""Setting up a whole position by clicking, and its file."""

from pathlib import Path
from threading import RLock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.games import midgame
from support.lab_user import User

import catan_lab as cl
from catan_lab.widgets.controls import Controls
from catan_lab.widgets.lab.board_pages import RacesPage
from catan_lab.widgets.lab.position import Position, read_position, write_position
from catan_lab.widgets.lab.state import Answers, History, LabState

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
def test_a_player_in_mid_race_gets_chances_and_weighs_without_typing(me, few_play_outs):
    user = in_mid_rally(me.replace(rules=cl.Rules(finish=["C2", "C4"])))
    user.press("go on from here at the table", "hints and chances")
    mine = {"settlements": me.settlements, "roads": me.roads, "at": "B2", "hand": "3 wood", "cards": ["knight"]}
    players = {name: {"settlements": [corner], "at": tile, "hand": "4 ?"} for name, (corner, tile) in RIVALS.items()}
    players["orange"] |= {"hand": "1 ore 4 ?", "stash": "2 ?"}
    position = {"seen_by": "red", "rolled": True, "robber": "D3", "players": {"red": mine} | players}
    typed = cl.Game("rally", board=me.board, rules=user.lab.racer.rules, position=position)
    assert user.lab.game == typed
    for chance in cl.win_chances(typed, "red", seed=0).table["mean"]:
        assert f" {chance:.0%} " in user.text
    assert repr(cl.hints(typed)).splitlines()[0] in user.text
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
    user.is_patient = False
    user.press("races", "closes or opens a tile")
    user.click("B1")  # whose price is now kept out of sight
    user.open("Routes")
    user.press("pin cheapest")
    user.click("C3")
    user.open("Regatta")
    user.click("S8")
    user.open("Board and pieces")
    text = user.download()
    assert all(part in text for part in ("position_format = 2", "pins", "drawn", "other_tiles", "[closed]"))
    for saved in (text.encode(), text.replace("\n", "\r\n").replace(" = ", " =\xa0").encode("utf-8-sig")):
        other = User(cl.lab(cl.Board.random(1)))
        assert "The position was read" in other.upload(saved)
        assert other.lab._state.positions.now == user.lab._state.positions.now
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


def on_races_page(racer):
    user = User(cl.lab(racer, "board", alone=True))
    user.press("races")
    return user


def edit(user, tile, price=None):
    """Set a tile's price, or with none, close or open it."""
    user.press("closes or opens a tile" if price is None else "sets a price")
    if price is not None:
        user.set("New price, in cards", price)
    user.click(tile)
    assert not user.is_refused, user.notice


def prices(racer):
    return {
        (here, there): cards
        for here, there, cards in cl.rally_graph(racer.board, rules=racer.rules).edges(data="weight")
    }


def test_reopening_a_tile_keeps_a_later_price(me):
    user = on_races_page(me)
    for step in (["C4"], ["D3", 1], ["C4"]):
        edit(user, *step)
    assert prices(user.lab.racer)["C4", "D3"] == 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(["A1", "B1", "C4", "D3"]), st.sampled_from([None, None, 0, 1, 7])), max_size=8)
)
def test_edits_compose_in_any_order_and_across_a_file(edits):
    board = cl.Board.beginners()
    graph = cl.rally_graph(board)
    graph.add_edge("A1", "D3", weight=2, resource="ore")
    graph.remove_edge("C4", "D4")
    # The page alone, since drawing the map after each click would take most of the time.
    state = LabState(
        History(Position(cl.Racer(board, rules=cl.Rules(rally_graph=graph)))), Answers(RLock()), print, None, str
    )
    page, closed = RacesPage(state, Controls(print)), set()
    for tile, price in edits:
        if price is None:
            page._close_or_open(tile)
            closed ^= {tile}
        else:
            page._set_cards(price)
            page._set_step_price(tile)
            graph.add_weighted_edges_from([(here, tile, price) for here in graph.predecessors(tile)])
        assert read_position(write_position(state.positions.now)) == state.positions.now
        wanted = {(here, there): cards for here, there, cards in graph.edges(data="weight")}
        assert prices(state.positions.now.racer) == {
            step: cards for step, cards in wanted.items() if closed.isdisjoint(step)
        }


def test_a_tile_closed_in_a_file_of_format_1_reopens_at_its_neighbours_prices():
    position = read_position((Path(__file__).parents[1] / "releases/0.2.0/position.toml").read_text())
    assert write_position(position).startswith("position_format = 1")
    user = on_races_page(position.racer)
    edit(user, "C4")
    user = on_races_page(user.lab.racer)
    edit(user, "C4")
    assert user.lab.racer == position.racer


def test_a_closed_tile_that_is_repainted_reopens_at_its_new_price(me):
    user = on_races_page(me)
    for step in (["C4", 1], ["D3", 1], ["C4"], ["D3"]):
        edit(user, *step)
    user.press("board", "9")
    user.click("C4")
    user.press("races")
    edit(user, "C4")
    edit(user, "D3")
    assert [prices(user.lab.racer)[step] for step in (("D3", "C4"), ("C4", "D3"))] == [9, 1]


def test_routes_and_the_players_page_move_one_car(me):
    user = User(cl.lab(me, "routes"), is_patient=False)
    user.click("S3", "A3", "B3", "C3", "D3", "E3")
    for tile, yours in (("B3", "B3 C3 D3 E3"), ("D1", None)):
        user.open("Board and pieces")
        user.press("players", "car")
        user.click(tile)
        assert f"starts from {tile}" in user.open("Routes")
        routes = {name: " ".join(route.tiles) for name, route in user.lab.routes.items()}
        assert (routes["cheapest"][:2], routes.get("yours")) == (tile, yours)
    user.click("S1")
    assert 'tile = "S1"' in write_position(user.lab._state.positions.now)
    assert "Your car" not in user.press("whichever is best")
    user.open("Board and pieces")
    assert "tile" not in user.download()


def test_regatta_and_the_players_page_move_one_ship(me):
    user = User(cl.lab(me, "regatta"), is_patient=False)
    user.click("C1-C2-D1")
    user.set("Tolls paid", 3)
    assert "whichever is best" not in user.buttons  # neither has fixed the buoy
    user.click("S8")
    user.open("Board and pieces")
    user.press("players", "car")
    user.click("B2")
    user.set("Race", "regatta")
    assert (user.field("Tolls paid").value, user.lab.buoy) == (3, "S8")
    user.click("S12")
    user.set("Tolls paid", 5)
    user.set("Tolls paid", 18)  # the race would be over
    assert (user.is_refused, "17" in user.notice, user.field("Tolls paid").value) == (True, True, 5)
    user.open("Regatta")
    assert (user.field("Tolls paid").value, user.lab.buoy) == (5, "S12")
    user.open("Board and pieces")
    assert user.lab.routes["cheapest"].tiles[0] == "B2"


@pytest.mark.parametrize("players", [3, 4])
def test_the_seat_and_whose_turn_it_is_always_agree(board, players):
    position = Position(cl.Racer(board, players=players))
    for name in position.names:
        position = position.with_seat(name, tile="B2")
    position = position.played_as("blue")
    changed = [position.seated(seat, players) for seat in range(players + 1)]
    changed += [position.with_turn(turn=name, rolled=rolled) for name in position.names for rolled in (False, True)]
    assert [one.racer.seat for one in changed] == [one.game().racer("blue").seat for one in changed]


def test_the_position_follows_the_table_and_shows_no_hidden_card():
    game = midgame("rally", red={"at": "B2", "hand": "11 wood"}, blue={"hand": "3 ore"})
    game.notes["lab"] = {"seats": ["person", *["unseen opponent"] * (len(game.players) - 1)]}
    user = User(cl.lab(game, "table"), is_patient=False)
    assert user.lab.routes["cheapest"].tiles[0] == "B2"
    user.click("C2")
    assert "now that of the table" in user.open("Board and pieces")
    assert (user.lab.racer, user.lab.routes["cheapest"].tiles[0]) == (user.lab.game.racer("red"), "C2")
    assert 'hand = "3 ?"' in user.download()
    user.press("undo")
    assert user.lab.racer == game.racer("red")
    user.press("redo", "players", "go on from here at the table")
    assert user.lab.game.racer("red") == user.lab.racer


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
        ('[table]\nme = "green"', "'green' is not a player"),
        ('[red]\nhand = "1 ore"', "go under .racer"),
        ('[blue]\nroads = ["A1-A2"]\n[white]\nroads = ["A2-A1"]', "both blue and white"),
        ("[blue]\nknights = 99", "0 to 14"),
        ("[routes]\ndrawn = 3", "must be one text"),
        ('[routes]\npins = ["S1 A1", "S2 A1", "S2 A2", "S3 A2"]', "0 to 3"),
        ('[red]\nother_tiles = {regata = "S8"}', "'regata' is not a part"),
        ('[closed]\ntiles = ["F9"]', "F9"),
        ("[green]", "'green' is not a part"),
    ],
)
def test_a_faulty_position_file_names_the_cause(board, lines, cause):
    with pytest.raises(cl.CatanError, match=cause):
        read_position(f'position_format = 1\nboard = """{board}"""\n{lines}')


def test_a_newer_position_file_is_refused():
    with pytest.raises(cl.ReadError, match="upgrade"):
        read_position("position_format = 3")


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


def test_the_players_page_takes_over_the_tables_game_with_its_names_and_its_ships():
    ships = {"blue": {"start": "S2", "at": "S4", "lap": 2}, "Ann": {"start": "S6"}, "red": {"start": "S8", "tolls": 1}}
    ships["Ann"] |= {"settlements": ["10-2-6"], "hand": "2 ore"}
    game = cl.Game("regatta", board=cl.Board.beginners(), players=list(ships), position={"players": ships})
    user = User(cl.lab(game))
    user.open("Board and pieces")
    user.press("players", "Ann")
    user.set("unknown cards in the hand", 9)
    user.press("take over the table's game")
    assert user.field("unknown cards in the hand").value == 2
    user.press("ship")
    user.click("S10")
    user.set("Lap", 2)
    assert user.field("Tolls paid").value == 11
    text = user.download()
    assert read_position(text) == user.lab._state.positions.now
    typed = text.replace("tolls = 11", 'at = "S10"\nlap = 2').replace("A1-A2-B2", "6-2-10")
    assert typed != text
    assert read_position(typed) == read_position(text)
    user.press("go on from here at the table")
    after = user.lab.game
    assert [(name, after.player(name).tolls) for name in after.players] == [("blue", 10), ("Ann", 11), ("red", 1)]
    assert after.player("Ann").settlements == ("A1-A2-B2",)
