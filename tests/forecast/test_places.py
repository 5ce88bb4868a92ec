"""Where a racer is after each turn, held against the chain and against dice; and the animation that shows it."""

import pickle
import random
import re
from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import pytest
from support.browser import chromium
from support.pictures import drawing_of, texts
from support.policy import layers_played
from support.solo import solo_game

import catan_lab as cl


def on_a_short_ring(me):
    ring = nx.DiGraph()
    nx.add_cycle(ring, ["S2", "S12"], weight=1, toll="grain")
    return cl.regatta_time(me.replace(rules=cl.Rules(regatta_graph=ring, laps=4)), "S2")


def through_a_tunnel(me):
    track = cl.rally_graph(me.board)
    track.add_edge("A2", "D1", weight=2, resource="grain")
    return cl.rally_time(me.replace(rules=cl.Rules(rally_graph=track, stash=False)), "S2 A2 D1 E1")


RACES = {
    "tolls": lambda me: cl.regatta_time(me.replace(hand="2 wood", players=3, seat=0), "S2", tolls_paid=15),
    "a ring of one's own": on_a_short_ring,
    "the desert": lambda me: cl.rally_time(me.replace(stash="4 brick"), "B2 C3 D2 E1"),
    "a road that halves": lambda me: cl.rally_time(me.replace(stash="4 brick"), "C2 D2 E1", builds=["road D1-D2"]),
    "a deadline": lambda me: cl.regatta_time(me, "S2", tolls_paid=15, by_turn=4),
    "a tunnel, and no stash": through_a_tunnel,
    "a tile twice": lambda me: cl.rally_time(me.replace(stash="4 wood"), "D1 D2 D1 E1"),
}


@pytest.fixture(scope="module", params=RACES)
def race(request, me):
    return RACES[request.param](me)


def shares(paths, places):
    """In the form of `places`. A path has the place after each own turn from 0, up to the finish."""
    counts = [Counter(path[min(turn, len(path) - 1)] for path in paths) for turn in places.index]
    return np.array([[count[place] for place in places] for count in counts]) / len(paths)


def assert_within_chance(paths, places):
    chances = places.to_numpy()
    allowed = 4.5 * np.sqrt(chances * (1 - chances) / len(paths)) + 2 / len(paths)
    assert (np.abs(shares(paths, places) - chances) <= allowed).all()


def test_each_row_is_a_distribution_that_ends_in_the_cdf(race):
    places = race.places
    assert places.index.tolist() == list(range(len(places)))
    assert (places.iloc[0, 0], places.iloc[-1, -1]) == (1, pytest.approx(1))
    assert places.min(axis=None) >= 0
    assert places.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-12)
    assert places.iloc[:, -1].tolist() == race.cdf(places.index).tolist()
    assert pickle.loads(pickle.dumps(race)).places.equals(places)


def test_races_with_dice_are_where_the_forecast_says(race):
    rng, question = random.Random(1), race._race
    passed = [[0, *map(question.passed, layers_played(race, rng))] for _ in range(400)]
    assert_within_chance([[question.stages[marks] for marks in path] for path in passed], race.places)


@pytest.mark.long
@pytest.mark.parametrize(("variant", "builds"), [("rally", []), ("rally", ["road D1-D2"]), ("regatta", [])])
def test_real_games_that_follow_the_advice_are_there_too(me, variant, builds):
    """The engine moves the piece here, and the forecast is asked only what a user could ask."""
    ring = nx.DiGraph()
    nx.add_cycle(ring, ["S2", "S12"], weight=2, toll="3:1")
    racer = me.replace(rules=cl.Rules(regatta_graph=ring)) if variant == "regatta" else me
    is_rally, route = variant == "rally", ["C2", "D2", "E1"]
    race = cl.rally_time(racer, route, builds=builds) if is_rally else cl.regatta_time(racer, "S2")
    advice, discard = cache(race.advice), cache(race.discard)

    def path(seed):
        places, moves = [race.places.columns[0]], []

        def choose(view):
            red = view.player("red")
            built = tuple(build for build in builds if build.split()[1] in red.roads)
            state = {"passed": route.index(red.at) if is_rally else red.tolls, "stash": red.stash, "built": built}
            if "discard" in view.kinds:
                return f"discard {discard(red.hand, rolls_left=(1 - view.turn) % 4, **state)}"
            moves[:] = moves or advice(red.hand, **state).moves
            if moves[0] == "end":
                places.append(red.at if is_rally else red.tolls)
            return moves.pop(0)

        assert solo_game(racer, variant, "C2" if is_rally else "S2", seed, choose).winner == "red"
        return [*places, race.places.columns[-1]]

    assert_within_chance(list(map(path, range(200))), race.places)


def test_powers_of_the_chain_give_the_places(me):
    race = cl.regatta_time(me, "S2", tolls_paid=16)
    chain = race.chain()
    assert race.places.columns.tolist() == [16, 17, 18]
    chances = chain.start
    for turn in range(10):
        by_tolls = np.bincount(chain.states.passed, chances)
        assert race.places.loc[turn].tolist() == pytest.approx([*by_tolls, 1 - chances.sum()], abs=1e-4)
        chances = chances @ chain.matrix


def test_races_that_end_at_once_or_never(me):
    stranded = cl.Racer(me.board, hand="8 wood", seat=1)  # a 7 takes half of the first step's price
    for race, rows in [
        (cl.rally_time(me, "E1"), [[1]]),
        (cl.rally_time(me.replace(stash="5 brick"), "D1 E1"), [[1, 0], [0, 1]]),
        (cl.rally_time(stranded, "C2 D1 E1"), [[1, 0, 0], [1 / 6, 5 / 6, 0]]),
        (cl.rally_time(stranded.replace(stash="5 brick"), "C2 D1 E1"), [[1, 0, 0], [1 / 6, 0, 5 / 6]]),
    ]:
        assert race.places.to_numpy() == pytest.approx(np.array(rows))
        assert [frame.name for frame in race.animate().frames] == ["0", "1"]


def test_each_frame_shows_its_row_and_the_distribution_so_far(race):
    figure = race.animate()
    assert [int(frame.name) for frame in figure.frames] == list(range(int(race.ppf(0.999)) + 1))
    answering = [index for index, trace in enumerate(figure.data) if trace.hoverinfo == "text"]
    assert answering == [figure.frames[0].traces[0]]
    for turn, frame in enumerate(figure.frames):
        discs, figures, _, bars = frame.data
        on_tiles = [float(re.search(r"([\d.]+)%", hover)[1]) for hover in discs.hovertext]
        on_discs = [sum(map(float, re.findall(r"([\d.]+)%", text))) for text in figures.text]
        by_tile = Counter()
        for stage, chance in race.places.loc[turn].iloc[:-1].items():
            by_tile[race._race.tiles[race._race.passed_at(stage)]] += 100 * chance
        assert on_tiles == pytest.approx([*by_tile.values(), 100 * race.cdf(turn)], abs=0.006)
        assert on_discs == pytest.approx(on_tiles, abs=1.1)
        assert sum(bars.y) == pytest.approx(race.cdf(turn), abs=1e-3)


@pytest.mark.slow
def test_a_still_picture_is_of_a_race_under_way_with_its_laps_apart(me):
    race = cl.regatta_time(me, "S2")
    figure, turn = race.animate(), int(race.ppf(0.25))
    first_lap, second_lap = race.places.loc[turn, [8, 17]]
    shown = {f"turn {turn}", f"lap 1: {first_lap:.1%}", f"lap 2: {second_lap:.0%}", f"{race.cdf(turn):.0%}"}
    assert shown <= set(texts(drawing_of(figure)))
    assert figure.layout.sliders[0].active == turn
    assert len(figure.to_json()) < 200_000


def test_a_long_race_skips_turns_and_loses_no_chance(board):
    race = cl.rally_time(cl.Racer(board, settlements=["A1-S1-S18"]), "C2 D1 E1")
    frames = race.animate().frames
    assert len(frames) <= 51 < race.ppf(0.999) <= int(frames[-1].name)
    assert sum(frames[-1].data[-1].y) == pytest.approx(race.cdf(int(frames[-1].name)), abs=1e-3)


@pytest.mark.long
def test_the_slider_jumps_to_the_right_picture(me, tmp_path):
    figure = cl.regatta_time(me, "S2").animate()
    figure.write_html(tmp_path / "race.html", auto_play=False)
    with chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "race.html").as_uri())
        rail = page.locator(".slider-rail-touch-rect")
        rail.scroll_into_view_if_needed()
        for share in (0.9, 0.3, 0.01, 0.6):
            rail.click(position={"x": share * rail.bounding_box()["width"], "y": 10}, force=True)
            turn = int(page.locator(".slider-label", has_text="own turn").text_content().split()[-1])
            assert turn == pytest.approx(share * len(figure.frames), abs=2)
            page.locator(".textpoint", has_text=re.compile(f"turn {turn}$")).wait_for()
            drawn = "|".join(filter(None, page.locator(".textpoint").all_text_contents()))
            assert re.sub("<.*?>", "", "|".join(filter(None, figure.frames[turn].data[1].text))) in drawn
