"""Places as a real board shows them: a corner or a side by its numbers, and a ship by its tile and lap."""

import re
from random import Random

import pytest

import catan_lab as cl
from catan_lab.board.places import CORNERS, SIDES
from catan_lab.cli import main

BOARD = cl.Board.beginners()


def fitting(board, part, typed):
    """The place that a racer reads, or the candidates that it names."""
    try:
        return set(getattr(cl.Racer(board, **{part: [typed]}), part))
    except cl.ReadError as error:
        return set(re.findall(r"([A-ES\d-]+) \(", str(error)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("part", "places"), [("settlements", CORNERS), ("roads", SIDES)])
def test_numbers_give_just_the_places_that_have_them(seed, part, places):
    board, rng = cl.Board.random(seed), Random(seed)
    tiles = {
        place: sorted((board.chips[tile], board.resources[tile]) for tile in place.split("-") if tile in board.chips)
        for place in places
    }
    chips = {place: [chip for chip, _ in tiles[place]] for place in places}
    for place in filter(tiles.get, places):
        mixed = rng.sample(tiles[place], len(tiles[place]))
        same_chips = {other for other in places if chips[other] == chips[place]}
        same_tiles = {other for other in places if tiles[other] == tiles[place]}
        assert fitting(board, part, "-".join(str(chip) for chip, _ in mixed)) == same_chips
        assert fitting(board, part, " ".join(f"{chip} {resource}" for chip, resource in mixed)) == same_tiles
        assert fitting(board, part, ", ".join(f"{resource} {chip}" for chip, resource in mixed)) == same_tiles


@pytest.mark.parametrize(
    ("typed", "corner"),
    [
        ("6-10-2", "A1-A2-B2"),
        ("１０ー２ー６", "A1-A2-B2"),
        ("2 Sheep, 6clay and 10", "A1-A2-B2"),
        ("10/2", "A1-A2-S2"),
        ("10 2 sea", "A1-A2-S2"),
        ("6-4-desert", "B2-B3-C3"),
        ("6-0-4", "B2-B3-C3"),
        ("6 brick 4 wool", "B2-B3-C3"),
        ("2", "A2-S2-S3"),
    ],
)
def test_numbers_are_read_as_people_type_them(typed, corner):
    assert cl.Racer(BOARD, cities=[typed]).cities == (corner,)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("4-3", r"B3-C3-C4 \(4 wool, desert, 3 wood\) or C3-C4-D3 .* or C3-D2-D3 "),
        ("10 ore", r"A1-S1-S2 \(north of 10 ore\) or A1-S1-S18 \(north-west of 10 ore\)"),
        ("6-6-6", "no corner of this board fits"),
        ("10 wood 2 6", "no corner of this board fits"),
        ("10 2 6 " * 9, "no corner of this board fits"),
        ("10 2 wol 6", "did you mean wool"),
        ("A1-A2-6", "name three tiles"),
    ],
)
def test_numbers_that_name_no_one_corner_are_refused(typed, cause):
    with pytest.raises(cl.ReadError, match=cause):
        cl.Racer(BOARD, settlements=[typed])


def test_a_game_reads_numbers_and_saves_names(tmp_path):
    by_numbers, by_names = (cl.Game("base", board=BOARD, seed=1) for _ in range(2))
    by_numbers.play("red builds a settlement on 10 ore, 2 wool and 6 brick")
    by_numbers.play("road 2-6")
    by_names.play("settle A1-A2-B2")
    by_names.play("road A2-B2")
    assert str(by_numbers) == str(by_names)
    typed = tmp_path / "typed.toml"
    typed.write_text(str(by_names).replace("A1-A2-B2", "6-2-10").replace("A2-B2", "6-2"), encoding="utf-8")
    assert cl.load(typed).moves == by_names.moves


def test_a_position_reads_numbers_and_saves_names():
    def text(corner):
        return str(cl.Game("base", board=BOARD, seed=1, position={"players": {"red": {"cities": [corner]}}}))

    assert text("6-2-10") == text("A1-A2-B2")


def test_builds_read_numbers():
    me = cl.Racer(BOARD, settlements=["10-2-6"])
    named = cl.regatta_time(me, "S2", tolls_paid=17, builds=["city A1-A2-B2"])
    assert cl.regatta_time(me, "S2", tolls_paid=17, builds=["city 6-2-10"]).name == named.name


def test_a_map_picker_and_a_weighing_read_numbers():
    picker = cl.map_picker(BOARD, "corners")
    picker.value = "10-2-6"
    assert picker.value == ("A1-A2-B2",)
    red = {"settlements": ["10-2-6"], "hand": "2 grain 3 ore"}
    game = regatta(red | {"start": "S2", "tolls": 17}, laps=2)
    assert "red city A1-A2-B2" in cl.weigh(game, ["city 10-2-6"], games=2).table.index


def regatta(red, **rules):
    players = {"red": red, "blue": {"start": "S2"}, "white": {"start": "S2"}}
    position = {"rolled": True, "players": players}
    return cl.Game("regatta", board=BOARD, players=list(players), rules=cl.Rules(**rules), seed=1, position=position)


@pytest.mark.parametrize("is_clockwise", [True, False])
def test_a_tile_and_a_lap_are_where_a_ship_gets_by_sailing(is_clockwise):
    free = cl.regatta_graph(BOARD)
    for _, _, toll in free.edges(data=True):
        toll["weight"] = 0
    ring = free if is_clockwise else free.reverse()
    sailing = regatta({"start": "S8"}, regatta_graph=ring)
    for tolls in range(18):
        placed = regatta({"start": "S8", "at": sailing.player("red").at, "lap": 1 + tolls // 9}, regatta_graph=ring)
        assert str(placed) == str(regatta({"start": "S8", "tolls": tolls}, regatta_graph=ring))
        sailing.play("sail")


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"at": "S3"}, "does not stop on S3: use S2, S4"),
        ({"at": "S4", "lap": 3}, "lap must be a whole number from 1 to 2"),
        ({"at": "S4", "lap": 0}, "lap must be a whole number from 1 to 2"),
        ({"at": "S4", "tolls": 2}, "tolls = 2 means S6 in lap 1"),
        ({"lap": 1, "tolls": 10}, "tolls = 10 means S4 in lap 2"),
    ],
)
def test_a_place_that_no_ship_has_is_refused(place, cause):
    with pytest.raises(cl.CatanError, match=cause):
        regatta({"start": "S2"} | place)


def test_forecasts_plans_and_the_command_take_a_tile_and_a_lap(tmp_path, capsys):
    me = cl.Racer(BOARD, settlements=["A1-A2-B2"])
    mean = cl.regatta_time(me, "S2", tolls_paid=17).mean()
    assert cl.regatta_time(me, "S2", at="s18", lap=2).mean() == mean
    assert cl.best_plan(me, "regatta", "S2", at="S18", lap=2, budget=0.01).forecast.mean() == pytest.approx(mean)
    with pytest.raises(cl.ReadError, match="the Rally has no tolls"):
        cl.best_plan(me, "rally", "S2", at="B2")
    (tmp_path / "board.txt").write_text(str(BOARD))
    place = ["--start", "S2", "--at", "S18", "--lap", "2"]
    main(["laps", str(tmp_path / "board.txt"), "--settlements", "10 ore 2 wool 6 brick", *place])
    assert f"{mean:.2f}" in capsys.readouterr().out
