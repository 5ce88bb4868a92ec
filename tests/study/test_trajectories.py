"""The flow of cars and the racers' thin lines, against the games that they name."""

import re
from collections import Counter
from itertools import compress, pairwise

import pytest
from support.pictures import drawing_of

import catan_lab as cl

SPRINTERS = ["sprinter"] * 3


@pytest.fixture(scope="module")
def rallies(board):
    return cl.simulate("rally", games=4, bots=SPRINTERS, seed=1, board=board)


@pytest.fixture(scope="module")
def games(rallies):
    return [rallies.game(number) for number in range(rallies.games)]


def tiles_by(game, name, own_turn):
    """The tiles that a car has reached by the end of this own turn."""
    tiles, turns = [], 0
    for count, move in enumerate(game.moves, 1):
        if move.player == name:
            turns += move.kind == "roll"
            if move.kind in ("start", "drive") and turns <= own_turn:
                tile = game.at(count).player(name).at
                if tile not in tiles[-1:]:  # a try at the desert can fail
                    tiles.append(tile)
    return tiles


def crowds_shown(figure, visible):
    """For each tile or step that answers the mouse, its share in percent and the games that it names."""
    shown = [trace for trace, is_visible in zip(figure.data, visible, strict=True) if is_visible]
    texts = [text for trace in shown for text in trace.hovertext or () if "study.game" in text]
    return {
        text.partition(":")[0]: (re.search(r"([\d.]+)%", text)[1], set(map(int, re.findall(r"game\((\d+)\)", text))))
        for text in texts
    }


@pytest.mark.parametrize("winners", [False, True])
def test_each_stop_of_the_slider_shows_the_cars_after_that_turn(rallies, games, winners):
    figure = rallies.plot("flow", winners=winners)
    cars = [
        (number, name) for number, game in enumerate(games) for name in ([game.winner] if winners else game.players)
    ]
    stops = figure.layout.sliders[0].steps
    for stop in (stops[0], stops[len(stops) // 2], stops[-1]):
        counts, seen_in = Counter(), {}
        for number, name in cars:
            tiles = tiles_by(games[number], name, int(stop.label))
            for place in {tiles[-1], *map(" to ".join, pairwise(tiles))}:
                counts[place] += 1
                seen_in.setdefault(place, set()).add(number)
        shown = crowds_shown(figure, stop.args[0]["visible"])
        assert shown.keys() == counts.keys()
        for place, (share, named) in shown.items():
            assert share == f"{100 * counts[place] / len(cars):.1f}"
            assert named == set(sorted(seen_in[place])[:3])
        names = [trace.name for trace in compress(figure.data, stop.args[0]["visible"]) if trace.showlegend]
        assert [name for name in names if "own turn" in name] == [f"share of the cars after own turn {stop.label}"]
        assert (stop.method, list(stop.args[0]), len(stop.args)) == ("restyle", ["visible"], 1)  # a title stays


def test_the_flow_opens_at_the_turn_asked_for_and_its_picture_shows_only_that(rallies):
    figure = rallies.plot("flow", turn=0)
    (slider,) = figure.layout.sliders
    assert slider.steps[slider.active].label == "0"
    assert [trace.visible is not False for trace in figure.data] == list(slider.steps[slider.active].args[0]["visible"])
    assert re.findall(r"after own turn (\d+)", drawing_of(figure)) == ["0"]
    shares = re.findall(r">(\d+)%<", drawing_of(figure))
    assert sum(map(int, shares)) == pytest.approx(100, abs=2)  # each is rounded


def test_each_thin_line_is_the_progress_of_the_player_that_it_names(rallies, games):
    lines = [trace for trace in rallies.plot("progress").data if trace.hovertext]
    assert len(lines) == 12
    for line in lines:
        name, number = re.search(r"seat \d (\w+).*study\.game\((\d+)\)", line.hovertext).groups()
        game = games[int(number)]
        own_turns = game.move_table.query("kind == 'roll' and player == @name").turn
        progress = game.turn_table.query("player == @name").set_index("turn").progress
        assert list(line.y) == pytest.approx([0, *progress[own_turns]], abs=0.0101)  # tracks keep whole percent
        assert (line.name == "a winner") == (name == game.winner)
    assert len({(line.name, line.line.color) for line in lines}) == len({line.line.color for line in lines}) == 2


def test_more_lines_change_neither_the_legend_nor_the_size(rallies):
    few, many = rallies.plot("progress", racers=3), rallies.plot("progress")
    assert sum(bool(trace.hovertext) for trace in few.data) == 3
    assert sum(trace.showlegend for trace in few.data) == sum(trace.showlegend for trace in many.data) == 5
    assert few.layout.height == many.layout.height


@pytest.mark.parametrize(
    ("what", "options", "cause"),
    [
        ("flow", {"turn": -1}, "turn must be"),
        ("flow", {"winners": "yes"}, "winners must be"),
        ("progress", {"racers": 2001}, "2,000"),
    ],
)
def test_a_bad_option_is_named(rallies, what, options, cause):
    with pytest.raises(cl.CatanError, match=cause):
        rallies.plot(what, **options)


def test_a_study_in_which_nobody_moves_or_wins_can_be_drawn():
    study = cl.simulate("rally", games=1, bots=SPRINTERS, seed=1, rules=cl.Rules(turn_limit=1))
    assert "0 winning cars" in study.plot("flow", winners=True).layout.title.text
    assert all(drawing_of(study.plot(what)) for what in ("flow", "traffic", "progress"))
