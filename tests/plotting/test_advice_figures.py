"""The numbers that the pictures of advice draw, and the tables behind them."""

import pytest
from support.games import midgame

import catan_lab as cl
from catan_lab.strategy.openings import pips

PIECES = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "roads": ["A2-B2", "C2-D1"]}


@pytest.fixture(scope="module")
def openings(board):
    racer = cl.Racer(board, settlements=["D2-D3-E2"], roads=["D3-E2"], rules=cl.Rules(laps=1))
    return cl.rank_openings(racer, "regatta", start="S2", budget=0.1)


def lightness(colour):
    return sum(bytes.fromhex(colour.removeprefix("#")))


@pytest.mark.slow
@pytest.mark.parametrize(("side", "column", "low_is_good"), [(0, "turns", True), (1, "pips", False)])
def test_the_heat_map_is_darkest_on_the_best_corners(openings, side, column, low_is_good):
    values, traces = openings.corners[column], openings.plot().data
    on_corners = [trace for trace in traces if trace.hovertext and trace.hovertext[0].count("-") == 2]
    others, best = on_corners[2 * side : 2 * side + 2]
    told = [text.split(": ") for text in best.hovertext + others.hovertext]
    colours = dict(zip((corner for corner, _ in told), best.marker.color + others.marker.color, strict=True))
    best_first = [lightness(colours[corner]) for corner in values.sort_values(ascending=low_is_good).index]
    assert best_first == sorted(best_first)
    assert best_first[0] < best_first[-1]
    assert {corner: float(text) for corner, text in told} == pytest.approx(values.to_dict(), abs=0.051)
    labels = traces[traces.index(best) + 1]
    assert (labels.x, list(labels.text)) == (best.x, [text for _, text in told[: len(best.x)]])


@pytest.mark.slow
def test_the_rank_by_pips_counts_the_richer_openings(openings, board):
    for _, row in openings.table.iterrows():
        assert row["pips"] == pips(board, row["first"], row["second"])
        assert row["by pips"] == 1 + (openings.corners.pips > pips(board, row["second"])).sum()


@pytest.mark.slow
def test_a_reviews_chart_draws_its_tables():
    game = midgame("regatta", cl.Rules(laps=1), red=PIECES | {"tolls": 7, "hand": "4 wood 4 ore"})
    game.play("trade 4 wood for 1 ore")
    game.play("end")
    game.play("roll 6")
    review = cl.review(game, builds=False)
    traces = {trace.name: trace for trace in review.plot().data}
    expected = set(review.table.query("player == 'red'").expected)
    assert sorted(set(traces["1 red"].y) - {None}) == pytest.approx(sorted(expected), abs=1e-5)  # drawn to 5 places
    for cause, label in {"dice": "dice", "opponents": "robber and opponents", "choices": "own choices"}.items():
        assert list(traces[label].y) == list(review.summary[cause])
    assert review.summary.choices["red"] > 0
