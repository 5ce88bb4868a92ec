"""No label on a map covers another, a chip or a piece. The boxes are read back from the drawing."""

import math
import random
from itertools import combinations, product
from xml.etree import ElementTree

import pytest
from support.edits import edited_race
from support.pictures import plain_spec
from support.samples import random_racer

import catan_lab as cl
from catan_lab.board.places import TILES, position
from catan_lab.plotting import svg
from catan_lab.plotting.island import Map
from catan_lab.plotting.rally import route_map
from catan_lab.plotting.regatta import ring_map
from catan_lab.plotting.style import COLOURS, INK, SERIES, tag

PIECE_FILLS = {colours.fill for colours in COLOURS.values()} | {INK}


def numbers(node, *names):
    return [float(node.get(name)) for name in names]


def outlines(path):
    for stroke in path.get("d").split("M")[1:]:
        values = list(map(float, stroke.split()))
        yield values[::2], values[1::2]


def boxes(spec):
    """Those of the labels, and those of the chips and pieces, as (left, top, right, bottom)."""
    drawing = ElementTree.fromstring(svg.render(spec))
    labels, solids = [], []
    for node in drawing.iterfind(".//{*}rect[@rx]"):
        x, y, width, height = numbers(node, "x", "y", "width", "height")
        labels.append((x, y, x + width, y + height))
    for node in drawing.iterfind(".//{*}text"):
        if node.text in TILES:
            x, baseline, size = numbers(node, "x", "y", "font-size")
            half_width = 0.28 * size * len(node.text)
            labels.append((x - half_width, baseline - 0.72 * size, x + half_width, baseline))
    for node in drawing.iterfind(".//{*}circle"):
        x, y, radius = numbers(node, "cx", "cy", "r")
        solids.append((x - radius, y - radius, x + radius, y + radius))
    for node in drawing.iterfind(".//{*}path"):
        if node.get("fill") in PIECE_FILLS and (node.get("stroke") == INK or node.get("fill") == INK):
            solids += [(min(xs), min(ys), max(xs), max(ys)) for xs, ys in outlines(node)]
    return labels, solids


def overlap(one, other):
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def collisions(spec):
    labels, solids = boxes(spec)
    assert len(labels) >= len(TILES) < len(solids)
    return [pair for pair in (*combinations(labels, 2), *product(labels, solids)) if overlap(*pair)]


@pytest.mark.slow
def test_nothing_collides_on_random_positions(is_long):
    for seed in range(50 if is_long else 10):
        rng, racer = random.Random(seed), random_racer(seed)
        if seed % 5 == 0:
            racer = racer.replace(rules=cl.Rules(**edited_race(rng, "rally", racer.board, racer.rules.finish)))
        start = rng.choice([tile for tile in ("S1", "S2", "S3", "S4") if tile in cl.rally_graph(racer)])
        route = cl.cheapest_route(racer, start)
        game = cl.play(("rally", "regatta")[seed % 2], seed=seed)
        maps = [
            route_map({"": route}, waits=[rng.uniform(0, 20) for _ in route.tiles[1:]]).spec(),
            ring_map(racer, racer.board.buoys[0], dict.fromkeys(racer.board.buoys, 12.5)).spec(),
            plain_spec(game.at(rng.randrange(len(game.moves) // 2, len(game.moves))).plot()),
        ]
        assert [collisions(spec) for spec in maps] == [[], [], []], seed


@pytest.mark.slow
def test_a_builds_number_covers_no_price(me):
    plan = cl.best_plan(me.replace(roads=[], hand="2 wood 2 brick"), "rally", "B2", budget=0.05)
    assert plan.builds
    assert collisions(plain_spec(plan.plot())) == []


def test_no_route_runs_through_a_tiles_name(me):
    spec = route_map({"": cl.Route(me, "S2 A2 A1 B1 B2 B3 B4 C5 C4 D3 D2 D1 E1")}).spec()
    drawing = ElementTree.fromstring(svg.render(spec))
    ((xs, ys),) = outlines(drawing.find(f".//{{*}}path[@fill='none'][@stroke='{SERIES[0]}']"))
    on_route = [
        (xs[at] + share / 40 * (xs[at + 1] - xs[at]), ys[at] + share / 40 * (ys[at + 1] - ys[at]))
        for at, share in product(range(len(xs) - 1), range(40))
    ]
    names = boxes(spec)[0][-len(TILES) :]
    assert not any(overlap(name, (x - 2, y - 2, x + 2, y + 2)) for name, (x, y) in product(names, on_route))


def test_the_board_is_faded_only_behind_a_route_or_a_trail(me):
    def is_faded(figure):
        return any(str(trace.fillcolor).startswith("rgba(251, 249, 244") for trace in figure.data)

    game = cl.play("rally", seed=1)
    figures = [me.plot(), game.at(20).plot(), cl.cheapest_route(me, "S2").plot(), game.plot()]
    assert list(map(is_faded, figures)) == [False, False, True, True]


def test_the_game_map_numbers_the_turns_in_which_a_car_moved():
    game = cl.play("rally", seed=1)
    rows = game.turn_table
    expected = []
    for _, own in rows.groupby("player"):
        turns_with_a_move = own.turn[own["at"] != own["at"].shift()].iloc[1:]
        expected += [f"t{(turn + 3) // 4}" for turn in turns_with_a_move]
    assert sorted(tag.text for tag in game.plot().layout.annotations) == sorted(expected) != []


def test_a_player_has_one_colour_everywhere(me):
    game = cl.play("regatta", seed=1, players=["Ann", "blue", "Cy", "Di"]).at(40)
    in_progress = [trace.line.color for trace in game.plot("progress").data]
    waits = {name: cl.time_to_afford(game.racer(name).replace(hand={}), "ore") for name in game.players[::-1]}
    assert [trace.line.color for trace in cl.compare(waits).plot().data if trace.name] == in_progress[::-1]
    assert cl.full_table_time(game, "Di", games=2, seed=1).plot().data[1].line.color == in_progress[3]
    assert game.racer("blue").plot().data[-1].fillcolor == COLOURS["blue"].fill

    by_name = cl.compare(dict.fromkeys(["Blue, alone", "red", "hired"], cl.time_to_afford(me, "ore")))
    drawn = [trace.line.color for trace in by_name.plot().data if trace.name]
    assert drawn[:2] == [COLOURS["blue"].line, COLOURS["red"].line]
    assert drawn[2] not in in_progress


def test_only_a_tag_that_was_pushed_far_gets_a_line_to_its_corner(board):
    island, corner = Map(board), position("B2-B3-C3")
    tags, pointers = island._placed_tags([tag(corner, "1.5", size=15)] * 8, island._free_room([]))
    spots = [(one["x"], one["y"]) for one in tags]
    far = [spot for spot in spots if math.dist(spot, corner) > 0.3]
    assert 0 < len(far) < len(spots)
    ends = [point for point in zip(pointers["x"], pointers["y"], strict=True) if None not in point]
    assert ends == [pytest.approx(end, abs=1e-3) for spot in far for end in (spot, corner)]
