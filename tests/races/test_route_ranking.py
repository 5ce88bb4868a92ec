"""The routes that no other beats, beside a forecast for every cheap route."""

import math

import pytest
from support.cases import long
from support.pictures import drawing_of, pixels

import catan_lab as cl
from catan_lab.plotting import svg
from catan_lab.plotting.island import beside
from catan_lab.plotting.rally import turns_map
from catan_lab.plotting.saving import png_of

SHORT = cl.Rules(finish=["C1", "C2", "C4", "C5"])


@pytest.mark.slow
@pytest.mark.parametrize(("start", "rules"), [long("C3", cl.Rules()), long("D2", cl.Rules(stash=False)), ("B3", SHORT)])
def test_every_route_is_listed_or_beaten_and_none_listed_is_beaten(me, start, rules):
    racer = me.replace(rules=rules)
    ranking = cl.rank_routes(racer, start)
    table = ranking.table
    assert [" ".join(route.tiles) for route in ranking.routes] == table.route.tolist()
    assert table["mean"].is_monotonic_increasing
    for route in cl.cheapest_routes(racer, start, 7):
        times = cl.rally_time(racer, route)
        as_good = (table.cards <= route.cards) & (table["mean"] <= times.mean() + 0.02)
        assert (as_good & (table["std"] <= times.std() + 0.02)).any()
    for _, row in table.iterrows():
        assert ((table.cards <= row.cards) & (table["mean"] <= row["mean"]) & (table["std"] <= row["std"])).sum() == 1


@pytest.mark.slow
def test_all_starts_compete_and_the_map_has_each_tiles_turns(me):
    racer = me.replace(rules=cl.Rules(finish=["B1", "B2", "B3", "B4"]), stash="3 wool 3 brick")
    ranking = cl.rank_routes(racer)
    assert ranking.table["mean"][0] == pytest.approx(cl.rank_starts(racer, "rally").table["mean"].min(), abs=0.02)
    exact = cl.rally_time(racer, cl.fastest_route(racer, "C2")).mean()
    assert ranking.turns_from[["C2", "B2"]].tolist() == pytest.approx([exact, 0], abs=0.05)
    assert f"{ranking.turns_from['C2']:.1f}" in drawing_of(ranking.plot_map())
    hover = [text for trace in ranking.plot().data for text in trace.hovertext or ()]
    assert [text.partition("<br>")[0] for text in hover] == ranking.table.route.tolist()
    named = {trace.name: trace.y[0] for trace in ranking.plot().data if trace.showlegend}
    assert named == pytest.approx({f"{at}: {row.route}": row["mean"] for at, row in ranking.table.iterrows()}, abs=1e-4)


def test_a_tiles_colour_is_that_of_its_value_on_the_colour_bar(me):
    turns = {"S2": 20, "A1": 15, "B3": 10, "C4": 5, "D4": 5.5, "E1": 0, "A3": math.inf}
    spec = turns_map(cl.cheapest_route(me, "S2"), turns)
    picture = pixels(png_of(svg.render(spec)))

    def colour_at(point):
        ((x, y),) = svg.pixels_of([point], spec["layout"])
        return picture[round(y), round(x)]

    (ticks,) = [trace for trace in spec["data"] if trace.get("text") == ["0", "5", "10", "15", "20"]]
    for tile in ("A1", "B3", "C4"):
        on_bar = ticks["x"][0] - 0.15, ticks["y"][ticks["text"].index(str(turns[tile]))] + 0.03
        assert colour_at(beside(tile, 0.4, 0)) == pytest.approx(colour_at(on_bar), abs=8)
    assert len({tuple(colour_at(beside(tile, -0.4, 0))) for tile in turns}) == len(turns)
    largest = max(spec["data"], key=lambda trace: trace.get("textfont", {}).get("size", 0))
    assert largest["text"] == [f"<b>{text}</b>" for text in ("20.0", "15.0", "10.0", "5.0", "5.5", "0.0", "∞")]


def test_hopeless_and_finished_racers_get_their_cheapest_route(board, me):
    hopeless = cl.rank_routes(cl.Racer(board), "C2")
    assert hopeless.routes[0].cards == cl.cheapest_route(cl.Racer(board), "C2").cards
    assert hopeless.table["mean"].tolist() == [math.inf]
    assert drawing_of(hopeless.plot())
    assert cl.rank_routes(me, "E1").table[["cards", "mean"]].to_numpy().tolist() == [[0, 0]]
