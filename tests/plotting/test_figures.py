import math
import re
import subprocess
import sys
from base64 import b64decode
from collections import Counter
from itertools import pairwise, product
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
from IPython.core.formatters import DisplayFormatter
from support.pictures import drawing_of, texts

import catan_lab as cl
from catan_lab.plotting import charts, maps, style, svg
from catan_lab.plotting.rally import forks_map


def test_the_board_draws_its_chips_harbours_and_names(board):
    shown = texts(board._repr_svg_())
    assert [shown.count(word) for word in ("8", "12", "3:1", "2:1", "desert", "wood", "S18")] == [2, 1, 4, 5, 1, 5, 1]
    assert "A1" not in texts(drawing_of(board.plot()))
    assert "A1-A2-B2" in texts(drawing_of(board.plot(names="corners")))
    assert "A2-B2" in texts(drawing_of(board.plot(names="sides")))


@pytest.mark.slow
def test_routes_and_rings_show_their_prices(me):
    route = cl.cheapest_route(me, "S2")
    assert {"1 wool", "3 brick", "free", "out on ≤ 3", "3 ore", "5 brick"} <= set(texts(route._repr_svg_()))
    race = cl.rally_time(me, route)
    in_desert = race.timetable.set_index("place").wait["D2"]
    assert in_desert == pytest.approx(12.05, abs=0.03)  # the order of stashing can tie, which moves the waits a little
    assert f"{in_desert:.1f} turns" in texts(drawing_of(race.plot_map()))
    ring = cl.regatta_time(me.replace(rules=cl.Rules(tolls=(1, 7))), "S2", laps=1, tolerance=1).plot_map()
    assert [texts(drawing_of(ring)).count(word) for word in ("pay 1", "pay 7", "alike")] == [5, 4, 4]


def forks_told(racer, routes):
    """The lines that hovering gives at each fork, for routes with these chances."""
    routes = {tuple(route.split()): chance for route, chance in routes.items()}
    (rings,) = (trace for trace in forks_map(racer, min(routes)[0], routes).pieces if "hovertext" in trace)
    return {re.search(r"at (\w+)", text)[1]: text.split("<br>")[1:] for text in rings["hovertext"]}


def test_a_fork_tells_its_chances_once_there_and_what_only_each_branch_needs(me):
    routes = {"C2 D2 E2": 0.33, "C2 D2 E1": 0.27, "C2 D1 E1": 0.4}
    assert forks_told(me, routes) == {
        "C2": ["D2 (60%) is favoured by 3 ore", "D1 (40%) is favoured by 4 wood 5 brick"],
        "D2": ["E2 (55%) is favoured by 6 grain", "E1 (45%) is favoured by 5 brick"],
    }
    assert forks_told(me, {"C2 D2 E1": 0.6, "C2 D1 E1": 0.4})["C2"][1] == "D1 (40%) is favoured by 4 wood"
    assert forks_told(me.replace(rules=cl.Rules(stash=False)), routes)["C2"][1] == "D1 (40%) is favoured by 4 wood"


def test_the_desert_tells_its_rolls_also_on_routes_that_come_to_a_tile_twice(me):
    told = forks_told(me.replace(rules=cl.Rules(desert_tries=2)), {"C2 C3 C2 D1 E1": 0.25, "C2 C3 D2 E1": 0.75})
    assert told["C2"][:2] == ["D1 (20%) is favoured by 4 wood 5 brick", "C3 (80%) is taken otherwise"]
    assert told["C3"][:2] == [
        "D2 (75%) takes 3 ore, and a roll of up to 3",
        "C2 (25%) takes 6 wood, and a roll of up to 11",
    ]
    for lines in told.values():
        assert re.search("rules out the ways round it.* 2 tries each turn", " ".join(lines))


def test_an_arrow_is_as_wide_as_its_chance_and_follows_a_tunnel(me):
    track = cl.rally_graph(me.board)
    track.add_edge("C2", "E2", weight=3, resource="wool")
    routes = {("C2", "D1", "E1"): 0.25, ("C2", "E2"): 0.75}
    island = forks_map(me.replace(rules=cl.Rules(rally_graph=track)), "C2", routes)
    step, _, tunnel = style.strokes_of(island.paths[0])
    tails = [math.dist(outline[0], outline[-2]) for outline in (step, tunnel)]
    assert tails[1] / tails[0] == pytest.approx(3, rel=0.05)
    assert all(min(math.dist(corner, point) for point in maps.bow("C2", "E2")) < 0.15 for corner in tunnel)
    assert {"25%", "75%", "tunnel", "3 wool", "4 wood", "5 brick"} <= set(texts(svg.render(island.spec())))


@pytest.mark.slow
def test_a_choosing_cars_map_and_animation_show_its_chances(me):
    race = cl.rally_time(me, "D2")
    taken = [chance for *_, chance in race.graph().out_edges("D2", data="chance_taken") if chance > 0.03]
    assert len(taken) > 1
    assert {f"{chance:.0%}" for chance in taken} <= set(texts(drawing_of(race.plot_map())))
    animation = race.animate()
    assert texts(drawing_of(animation)).count("finish") == len({"E1", "E2", "E3"} & set(race.places)) > 1
    for turn, frame in enumerate(animation.frames):
        discs, *_, bars = frame.data
        assert list(discs.hovertext) == [f"{tile}: {chance:.2%}" for tile, chance in race.places.loc[turn].items()]
        assert sum(bars.y) == pytest.approx(race.cdf(turn), abs=1e-3)


@pytest.mark.slow
def test_a_car_that_has_finished_or_never_will_has_no_forks(me):
    for race, finished in ((cl.rally_time(me, "E1"), 1), (cl.rally_time(cl.Racer(me.board), "D2"), 0)):
        shown = " ".join(texts(drawing_of(race.plot_map())))
        assert ("%" in shown, "fork" in shown, "may never finish" in shown) == (False, False, not finished)
        assert sum(race.animate().frames[-1].data[-1].y) == finished
        assert texts(drawing_of(race.animate())).count("finish") == finished


@pytest.mark.slow
def test_a_plot_is_an_ordinary_figure_of_the_pmf_and_cdf(me):
    times = cl.regatta_time(me, "S2")
    figure = times.plot()
    assert isinstance(figure, go.Figure)
    pmf, cdf = figure.data
    assert pmf.y == pytest.approx(times.pmf(pmf.x))
    assert cdf.y[1::2] == pytest.approx(times.cdf(cdf.x[1::2]), abs=1e-5)


def test_a_picture_is_also_an_html_image_with_a_description(me):
    game = cl.play("rally", seed=1, players=["a&b", "<b>", "Ł", "$x$"])
    for result in (me.board, me, cl.cheapest_route(me, "S2"), game):
        shown, _ = DisplayFormatter().format(result)
        image = ElementTree.fromstring(shown["text/html"] + "</img>")
        drawing = b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")).decode()
        assert drawing == shown["image/svg+xml"] == result._repr_svg_()
        assert image.get("alt").split() == repr(result).split()


@pytest.mark.slow
def test_a_result_with_no_picture_shows_its_text(board):
    shown, _ = DisplayFormatter().format(cl.time_to_afford(cl.Racer(board), {"ore": 1}))
    assert list(shown) == ["text/plain"]


@pytest.mark.slow
def test_names_stay_text(me):
    name = "<b>x</b> & $y$"
    both = cl.compare(
        {name: cl.time_to_afford(me, {"ore": 1}), "never": cl.time_to_afford(cl.Racer(me.board), {"ore": 1})}
    )
    assert any(text.startswith(name) for text in texts(drawing_of(both.plot())))
    assert "<b>" not in both._repr_html_() + both.plot().data[0].name


def test_each_chip_shows_as_many_pips_as_there_are_ways_to_roll_it(board):
    centres = dict(board.tile_graph().nodes(data="pos"))
    pips = min((trace for trace in board.plot().data if trace.mode == "markers"), key=lambda trace: trace.marker.size)
    drawn = Counter(
        min(centres, key=lambda tile: math.dist(centres[tile], pip)) for pip in zip(pips.x, pips.y, strict=True)
    )
    ways = Counter(first + second for first, second in product(range(1, 7), repeat=2))
    assert drawn == {tile: ways[chip] for tile, chip in board.chips.items()}


def test_stairs_enclose_the_area_of_a_step_function():
    corners = charts.stairs([(0, 1), (2, 5), (3, 2), (7, 0)])
    area = sum((x2 - x1) * (y1 + y2) / 2 for (x1, y1), (x2, y2) in pairwise(corners))
    assert area == 2 * 1 + 1 * 5 + 4 * 2
    assert all(x1 == x2 or y1 == y2 for (x1, y1), (x2, y2) in pairwise(corners))


def test_the_preview_draws_a_dot_level_with_the_ticks_of_its_value():
    panel = charts.Panel("", "", [style.dots([(3, 20), (5, 40)], 8, "red", "red")])
    drawing = ElementTree.fromstring(svg.render(charts.chart("", [panel])))
    labels = {node.text: node for node in drawing.iterfind(".//{*}text")}
    dot = drawing.find(".//{*}circle")
    assert float(dot.get("cx")) == float(labels["3"].get("x"))
    assert float(dot.get("cy")) == pytest.approx(float(labels["20"].get("y")), abs=5)  # a label's y is its baseline


def test_a_percent_axis_labels_a_chance_of_one_fifth_as_20():
    panel = charts.Panel("", "", [style.dots([(3, 0.2), (5, 0.4)], 8, "red", "red")], y=charts.PERCENT)
    drawing = ElementTree.fromstring(svg.render(charts.chart("", [panel])))
    labels = {node.text: node for node in drawing.iterfind(".//{*}text")}
    assert float(drawing.find(".//{*}circle").get("cy")) == pytest.approx(float(labels["20%"].get("y")), abs=5)


def test_a_racers_colour_survives_a_change_and_is_no_part_of_its_value():
    blue = cl.Game("rally", seed=1, players=["ann", "red", "cy"]).racer("ann")
    plain = cl.Racer(blue.board, players=3, seat=blue.seat)
    assert (blue.colour, blue.replace(hand="1 ore").colour, plain.colour) == ("blue", "blue", None)
    assert (blue, hash(blue), repr(blue)) == (plain, hash(plain), repr(plain))


@pytest.mark.slow
def test_the_map_of_a_game_or_a_racer_loads_no_large_library():
    draw = "game = cl.Game('rally', seed=1); game._repr_svg_(); game.racer('red')._repr_svg_()"
    large = "{'plotly', 'pandas', 'networkx', 'PIL', 'numba'}"
    script = f"import sys, catan_lab as cl; {draw}; print(*{large} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_an_axis_of_shares_is_labelled_in_percent():
    axis = {"range": [0, 1], "dtick": 0.25, "tickformat": ".0%"}
    panel = charts.Panel("", "", [style.dots([(3, 0.5), (5, 1)], 8, "red", "red")], y=axis)
    labels = [text for text in texts(svg.render(charts.chart("", [panel]))) if "%" in text]
    assert labels == ["0%", "25%", "50%", "75%", "100%"]
