"""A study says what could mislead its reader, and shows its numbers so that they can be read."""

import re
from itertools import takewhile

import pytest
from support.studies import repeated

import catan_lab as cl

SPRINTERS = ["sprinter"] * 3
ONE_ROUND = cl.Rules(turn_limit=3)
SHORT = cl.Rules(laps=1, tolls=[1, 1])


def first_or_last_start(view):
    """Opens in one of two ways in the first seat, and in one way in the others."""
    moves = view.legal_moves()
    if view.kinds == ("start",) and len(moves) == 4:
        return view.random.choice([moves[0], moves[-1]])
    return "end" if "end" in view.kinds else moves[0]


def openings_replayed(study):
    games = map(study.game, range(study.games))
    return len({tuple(map(str, takewhile(lambda move: move.kind != "roll", game.moves))) for game in games})


def tags(figure):
    return [tag.text for tag in figure.layout.annotations]


@pytest.fixture(scope="module")
def regattas():
    return cl.simulate("regatta", games=6, bots=SPRINTERS, seed=1, rules=SHORT)


def test_a_study_counts_its_openings_and_warns_of_few(board, tmp_path):
    asked = {"bots": [first_or_last_start] * 3, "seed": 1, "board": board, "rules": ONE_ROUND, "folder": tmp_path}
    cl.simulate("rally", games=8, **asked)
    resumed = cl.simulate("rally", games=16, **asked)  # half of its games are read, and half are played
    for study in (resumed, cl.load_study(tmp_path)):
        assert study.openings == openings_replayed(study) == 2
        assert "2 different openings" in repr(study)
        assert "only 2 different openings" in study.means("earned")._repr_html_()
        assert "The games met only 2 openings." in tags(study.plot())


def test_varied_openings_get_no_warning(board, regattas):
    study = cl.simulate("regatta", games=8, bots=["random"] * 3, seed=1, board=board, rules=ONE_ROUND)
    assert study.openings == openings_replayed(study) == 8
    assert study.win_rates().caveats == regattas.win_rates().caveats == ()


def test_start_is_confounded_with_seat_where_players_take_starts_from_each_other(regattas):
    rallies = cl.simulate("rally", games=2, bots=SPRINTERS, seed=1, rules=ONE_ROUND)
    rates = rallies.win_rates("start")
    for shown in (repr(rates), rates._repr_html_()):
        assert re.search(r"confounded with seat.*Rules\(random_starts=True\)", shown)
    assert "Start is confounded with seat." in tags(rates.plot())
    assert rallies.win_rates(["start", "seat"]).caveats == regattas.win_rates("start").caveats == ()


def test_dealt_starts_are_not_confounded_with_seat():
    dealt = cl.simulate("rally", games=2, bots=SPRINTERS, seed=1, rules=ONE_ROUND.replace(random_starts=True))
    assert dealt.win_rates("start").caveats == ()
    assert "confounded" not in repr(dealt.report())


@pytest.mark.parametrize("rotate", [False, True])
def test_bots_that_keep_their_seats_are_confounded_with_them(rotate):
    study = cl.simulate("regatta", games=1, bots=["random", *SPRINTERS], seed=1, rules=ONE_ROUND, rotate=rotate)
    assert ("Bot is confounded with seat" in repr(study.win_rates())) != rotate


@pytest.mark.parametrize(("variant", "seats", "label"), [("rally", 4, "25%"), ("regatta", 3, "33.3%")])
def test_a_chart_of_wins_names_the_race_and_draws_the_fair_share(variant, seats, label):
    study = cl.simulate(variant, games=2, bots=["sprinter"] * seats, seed=1, rules=SHORT)
    figure = study.plot("wins")
    assert figure.layout.title.text == f"{variant.capitalize()}: win rate, by seat"
    assert list(figure.data[0].x) == pytest.approx([1 / seats] * 2, abs=1e-4)
    assert tags(figure) == [f"fair share, {label}"]


def test_a_chart_has_the_starts_in_their_order_round_the_island(regattas):
    top_down = regattas.plot("wins", by="start").layout.yaxis.ticktext[::-1]
    assert list(top_down) == sorted(set(regattas.table.start), key=lambda tile: int(tile[1:]))


def test_tables_show_few_digits_and_no_negative_zero(regattas):
    study = repeated(regattas, 2)
    study.table["third"] = study.table.seat / 3
    tables = [
        study.means(lambda table: table.earned / 7, by="third"),
        study.means(lambda table: -table.earned / 1e9),
        study.versus(study, by="seat"),
        study.win_rates(),
    ]
    for found in [*tables, *(found.table for found in tables[1:]), study.report().table]:
        for shown in (repr(found), found._repr_html_()):
            assert re.search(r"\d\.\d", shown)
            assert not re.search(r"\.\d{4}|-0\.0+\b|\de-", shown)


def test_long_names_stay_whole_in_tables_and_distinct_in_charts(regattas):
    study = repeated(regattas, 1)
    study.table["plan"] = [f"{'a very long name, ' * 6}number {seat}" for seat in study.table.seat]
    rates = study.win_rates("plan")
    assert all(name in repr(rates) and name in rates._repr_html_() for name in study.table.plan)
    assert len(set(rates.plot().layout.yaxis.ticktext)) == 3


def test_a_changed_column_is_not_taken_for_the_one_whose_name_it_keeps(regattas):
    assert regattas.win_rates(regattas.table.seat).table.equals(regattas.win_rates("seat").table)
    with pytest.raises(cl.ReadError, match="by takes the names of columns"):
        regattas.win_rates(regattas.table.seat % 2)
