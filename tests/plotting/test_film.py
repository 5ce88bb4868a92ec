import io
from collections import Counter

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image, ImageSequence
from support.pictures import drawing_of, texts

import catan_lab as cl
from catan_lab.board.places import CORNERS, SIDES
from catan_lab.cli import main
from catan_lab.plotting import film, games, svg
from catan_lab.plotting.frames import MAP_SCALE
from catan_lab.plotting.island import Map
from catan_lab.plotting.saving import png_of
from catan_lab.races import race_named


@pytest.fixture(scope="module")
def rally():
    return cl.play("rally", seed=4, players=["<b>x</b>", "a&b", "white", "orange"])


def frames_of(path):
    with Image.open(path) as picture:
        return [np.asarray(frame.convert("RGB")).astype(int) for frame in ImageSequence.Iterator(picture)]


@pytest.mark.slow
def test_each_frame_shows_the_game_as_it_then_stood(rally, tmp_path):
    rally.save_gif(tmp_path / "whole.gif")
    frames = frames_of(tmp_path / "whole.gif")
    numbers = film.Film(rally).moves_in_gif()
    assert len(frames) == len(numbers)
    assert {n for n, move in enumerate(rally.moves, 1) if move.kind == "drive"} <= set(numbers)
    rally.at(numbers[6]).save_gif(tmp_path / "part.gif")
    map_width = games.island_of(rally, MAP_SCALE).spec()["layout"]["width"]
    last_of_part = frames_of(tmp_path / "part.gif")[-1][:, :map_width]

    def pixels_unlike(frame):  # the two films have palettes of their own
        return (np.abs(frame[:, :map_width] - last_of_part).max(axis=2) > 70).sum()

    assert pixels_unlike(frames[6]) < 20
    assert pixels_unlike(frames[-1]) > 500


def test_the_animation_has_a_whole_frame_for_each_turn_and_tells_the_end_in_plain_text(rally):
    figure = rally.animate()
    assert [frame.name for frame in figure.frames] == [str(turn) for turn in range(rally.turn + 1)]
    assert len({(frame.traces, *(tuple(one.to_plotly_json()) for one in frame.data)) for frame in figure.frames}) == 1
    figure.layout.sliders[0].active = rally.turn
    caption = " ".join(texts(drawing_of(figure)))
    assert f"Rally: turn {rally.turn}" in caption
    assert rally.move_table.sentence.iloc[-1] in caption
    progress = [line.y[-1] for line in go.Figure(figure.to_dict()).select_traces({"showlegend": True})]
    assert progress == pytest.approx(list(rally.turn_table.progress[-4:]), abs=0.013)  # the lines lie a little apart
    assert len(cl.Game("regatta", seed=1).animate().frames) == 1


@pytest.mark.parametrize(("variant", "tile"), [("rally", "C2"), ("regatta", "S2"), ("regatta", "S12")])
def test_no_piece_hides_a_name_a_chip_or_another_piece(variant, tile):
    """On a tile with all four racers, the robber, and a city or a road wherever one can be."""
    island, race = Map(cl.Board.beginners()), race_named(variant)
    cities = island.buildings((), [corner for corner in CORNERS if tile in corner.split("-")], "red")
    roads = island.roads([side for side in SIDES if tile in side.split("-")], "red")
    racers = [[games.racing_piece(race, tile, seat, "red")] for seat in range(4)]
    bare = island.spec()
    chips_and_names = [one for one in bare["data"] if one["mode"] == "markers" or tile in one.get("text", ())]

    def covered(traces):
        layout = bare["layout"] | {"paper_bgcolor": "none", "plot_bgcolor": "none"}
        drawing = svg.render({"data": traces, "layout": layout})
        return np.asarray(Image.open(io.BytesIO(png_of(drawing, 2))).convert("RGBA"))[..., 3] > 127

    layers = [covered(traces) for traces in (chips_and_names, [cities, roads], [games.robber_piece("C2")], *racers)]
    assert (np.sum(layers, axis=0) > 1).sum() < 0.05 * layers[-1].sum()  # outlines may touch


def test_a_long_game_skips_turns_and_an_empty_one_is_one_frame(tmp_path):
    long = cl.play("base", bots=["random"] * 4, seed=1)
    assert long.turn > film.MAX_FRAMES
    assert film.MAX_FRAMES // 2 < len(film.Film(long).moves_in_gif()) <= film.MAX_FRAMES
    cl.Game("regatta", seed=1).save_gif(tmp_path / "empty.gif")
    assert len(frames_of(tmp_path / "empty.gif")) == 1


def test_the_command_line_writes_the_film_and_the_replay(rally, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rally.at(30).save("game.toml")
    assert main(["check", "game.toml", "--gif", "check.gif", "--html", "check.html"]) == 0
    assert main(["play", "rally", "--seed", "1", "--rule", "turn_limit=3", "--gif", "play.gif"]) == 0
    assert min(len(frames_of("check.gif")), len(frames_of("play.gif"))) > 2
    assert "Rally after 30 moves" in (tmp_path / "check.html").read_text()
    for arguments, message in [
        (["game.toml", "game.toml", "--gif", "two.gif"], "one game, not 2"),
        (["game.toml", "--gif", "film.mp4"], "change the suffix to .gif"),
        (["game.toml", "--html", "./game.toml"], "made or edited elsewhere"),
    ]:
        assert main(["check", *arguments]) != 0
        assert message in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"game.toml", "check.gif", "check.html", "play.gif"}


@pytest.mark.parametrize("variant", ["rally", "regatta", "base"])
def test_the_timeline_marks_each_event_in_its_players_lane(variant):
    game = cl.play(variant, seed=5)
    symbols = {
        "drive": "circle",
        "sail": "circle",
        "road": "square",
        "settle": "diamond",
        "city": "diamond",
        "discard": "x",
    }
    expected = Counter()
    for move, turn in zip(game.moves, game.move_table.turn, strict=True):
        if turn and move.kind in symbols:
            expected[move.player, symbols[move.kind], turn] += 1
        elif move.kind == "robber" and move.other:
            expected.update([(move.player, "triangle-up", turn), (move.other, "triangle-down", turn)])
    figure = game.plot("timeline")
    drawn = Counter()
    for trace in (trace for trace in figure.data if trace.hovertext):
        for x, y, hover in zip(trace.x, trace.y, trace.hovertext, strict=True):
            heading, *sentences = hover.split("<br>")
            turn = int(heading.removeprefix("turn "))
            assert x == pytest.approx(turn, abs=0.02 * game.turn)
            drawn[figure.layout.yaxis.ticktext[round(y)], trace.marker.symbol, turn] += len(sentences)
    assert drawn == expected
    assert "discards" in texts(drawing_of(figure))
