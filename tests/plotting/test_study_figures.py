"""The numbers that a study's figures draw, against the same numbers counted by hand."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from support.studies import with_column

import catan_lab as cl
from catan_lab.board.places import TILES, position

BOTS = ["sprinter"] * 3


@pytest.fixture(scope="module")
def regattas(board):
    """Short games, each of which ends with its winner's only lap."""
    return cl.simulate("regatta", games=6, bots=BOTS, seed=1, board=board, rules=cl.Rules(laps=1, tolls=[1, 1]))


def with_tracks(study, tracks):
    """The study with other progress, in percent after each own turn, for each of its rows."""
    return with_column(study, "track", tracks)


def heights(trace, turn):
    return sorted({y for x, y in zip(trace.x, trace.y, strict=True) if x == turn})


def test_the_fan_draws_the_median_the_middle_half_and_the_middle_80_percent(regattas):
    # After one turn, the 18 players are spread evenly from 0 to 34%, so the quantile q is at 0.34 q.
    study = with_tracks(regattas, [[2 * row, 4 * row] for row in range(18)])
    *_, outer, inner, median = study.plot("progress").data
    for turn, leader in ((1, 0.34), (2, 0.68)):
        assert heights(outer, turn) == pytest.approx([0.1 * leader, 0.9 * leader], abs=1e-3)
        assert heights(inner, turn) == pytest.approx([0.25 * leader, 0.75 * leader], abs=1e-3)
        assert heights(median, turn) == pytest.approx([0.5 * leader], abs=1e-3)


def test_the_fan_follows_only_the_games_still_going_until_few_are_left(regattas):
    study = with_tracks(regattas, [[10]] * 12 + [[10, 40]] * 3 + [[10, 40, 90]] * 3)
    *_, median = study.plot("progress").data
    assert list(median.y) == pytest.approx([0, 0.1, 0.4])


def test_each_group_has_a_dot_at_its_mean_and_a_line_along_its_interval(regattas):
    found = regattas.means("earned", by="seat")
    figure = found.plot()
    _, spans, middles = figure.data
    height_of = dict(zip(figure.layout.yaxis.ticktext, figure.layout.yaxis.tickvals, strict=True))
    for seat, row in found.table.iterrows():
        for trace, wanted in ((middles, [row["mean"]]), (spans, [row.low, row.high])):
            drawn = [
                x
                for x, y in zip(trace.x, trace.y, strict=True)
                if y == height_of[f"{seat} {regattas.game(0).players[seat - 1]}"]
            ]
            assert drawn == pytest.approx(wanted, abs=1e-3)


def test_the_bars_of_a_lap_are_shares_of_all_ships(regattas):
    (bars,) = regattas.plot("laps", sample=0).data
    ships = Counter(regattas.table.lap_1.dropna())
    assert ships.total() == 6
    assert list(bars.y) == pytest.approx([ships[turns] / 18 for turns in bars.x])
    assert sum(bars.y) >= 5 / 18  # the axis may leave out the slowest lap


def test_the_waits_of_a_lap_add_up_to_its_time(board):
    rules = cl.Rules(laps=1, tolls=[1, 1], race_on=True)
    study = cl.simulate("regatta", games=2, bots=BOTS, seed=1, board=board, rules=rules)
    texts = [text for trace in study.plot("waits").data for text in trace.text or ()]
    waits = [float(text[3:-4]) for text in texts if text.startswith("<b>") and "." in text]
    assert len(waits) == 9
    assert sum(waits) == pytest.approx(study.table.lap_1.mean(), abs=9 * 0.05)  # each is rounded to 0.1


@pytest.mark.slow
@pytest.mark.parametrize("winners", [False, True])
def test_the_traffic_labels_each_step_with_its_share_of_the_cars(board, winners):
    study = cl.simulate("rally", games=3, bots=BOTS, seed=1, board=board)
    paths = [row["path"] for row in study.record.rows.to_pylist() if row["won"] or not winners]
    cars = Counter(step for path in paths for step in set(pairwise(path)))
    labels = [label for label in study.plot("traffic", winners=winners).layout.annotations if label.text.endswith("%")]
    assert len(labels) == len(cars) > 3
    for step, count in cars.items():
        middle = np.mean([position(TILES[tile]) for tile in step], axis=0)
        texts = [label.text for label in labels if math.dist((label.x, label.y), middle) < 0.25]
        assert f"{count / len(paths):.0%}" in texts


def test_a_car_that_repeats_a_step_counts_once_in_the_traffic(board):
    study = cl.simulate("rally", games=1, bots=BOTS, seed=1, board=board, rules=cl.Rules(turn_limit=3))

    def labels(*paths):
        driven = with_column(study, "path", [[TILES.index(tile) for tile in path.split()] for path in paths])
        driven = with_column(driven, "arrivals", [list(range(len(path.split()))) for path in paths])
        return sorted(label.text for label in driven.plot("traffic").layout.annotations if label.text.endswith("%"))

    once_round = labels("S2 A2 B2 B3 A2", "S1", "S3")
    assert labels("S2 A2 B2 B3 A2 B2 B3 A2", "S1", "S3") == once_round == ["33%"] * 4
