"""`win_chances` and `weigh`, and what the hints and the review make of them."""

import math
import random

import pandas as pd
import pytest
from support.games import NAMES, midgame

import catan_lab as cl
from catan_lab import _progress
from catan_lab.strategy.play_outs import Outcome, PlayOuts

NO_TRADES = cl.Rules(player_trades=False)
ONE_TOLL_LEFT = {"tolls": 17, "hand": "3 wool"}
ON_WOOL_2_AND_4 = ["A2-A3-B3"]


def means(result):
    return result.table["mean"].to_dict()


def last_roll_decides(**blue):
    """Red needs a 2 or a 4 now, or else blue finishes."""
    red = {"tolls": 17, "hand": "2 wool", "settlements": ON_WOOL_2_AND_4}
    return midgame("regatta", NO_TRADES, rolled=False, red=red, blue=ONE_TOLL_LEFT | blue)


def sample_rally(rolled=True, top=None, **changes):
    players = {
        "red": {
            "settlements": ["B3-C3-C4", "D3-E2-E3"],
            "at": "C4",
            "hand": "2 wool 1 grain 1 ore",
            "stash": "2 grain",
        },
        "blue": {"settlements": ["A1-B1-B2", "D2-E1-E2"], "at": "C2", "hand": "2 brick 1 ore", "stash": "3 ore"},
        "white": {"settlements": ["C1-C2-D1", "C4-C5-D4"], "at": "C4", "hand": "3 wood", "stash": "3 grain"},
    }
    return midgame("rally", None, rolled, top, **{name: players[name] | changes.get(name, {}) for name in NAMES})


# Who wins


def test_one_batch_gives_the_closed_form_where_one_roll_decides():
    found = cl.win_chances(last_roll_decides(), games=36, seed=5)
    assert means(found) == pytest.approx({"red": 4 / 36, "blue": 32 / 36, "white": 0})
    assert (found.table.low <= found.table["mean"]).all()
    assert (found.table["mean"] < found.table.high).all()


@pytest.mark.parametrize(
    ("variant", "red"),
    [
        ("regatta", ONE_TOLL_LEFT),
        ("regatta", {"tolls": 17, "hand": "2 wool 1 brick 4 ore"}),
        ("rally", {"at": "D2", "hand": "3 brick", "cards": ["plenty"]}),
    ],
)
@pytest.mark.parametrize("rolled", [True, False])
def test_a_win_in_hand_is_certain(variant, red, rolled):
    game = midgame(variant, rolled=rolled, red=red)
    assert cl.win_chances(game, "red").table.loc["red"].tolist() == [1, 1, 1]
    assert cl.hints(game).chances["red"] == 1


def test_a_stash_that_cannot_pay_is_no_win():
    """Blue has stashed five cards beside the finish, but earns only wool, and red has seen it all."""
    blue = {"at": "D2", "hand": "5 wool"}
    red = {"at": "D2", "stash": "4 brick", "settlements": ["D1-D2-E1"]}
    game = midgame("rally", NO_TRADES, top={"turn": "blue", "seen_by": "red"}, red=red, blue=blue)
    game.play("blue stash 5 wool")
    assert means(cl.win_chances(game, "red", games=36, seed=1))["blue"] < 0.1


def test_unknown_cards_are_drawn_afresh_for_each_play_out():
    game = midgame("regatta", top={"turn": "blue"}, blue={"tolls": 17, "hand": "2 wool 1 ?"}, white=ONE_TOLL_LEFT)
    assert 0.05 < means(cl.win_chances(game, "red", games=180, seed=1))["blue"] < 0.6


def test_swapping_two_opponents_cards_changes_no_answer():
    swapped = sample_rally(
        blue={"hand": "3 wood", "stash": "3 grain"}, white={"hand": "2 brick 1 ore", "stash": "3 ore"}
    )
    games = [sample_rally(), swapped]
    one, other = (cl.win_chances(game, "red", games=36, seed=1) for game in games)
    assert one.table.equals(other.table)
    one, other = (cl.weigh(game, games=12, seed=1) for game in games)
    assert one.table.equals(other.table)
    one, other = (cl.win_chances(game, games=36, seed=1) for game in games)
    assert not one.table.equals(other.table)


def test_a_seed_repeats_an_answer_and_the_game_is_left_alone():
    game = sample_rally()
    before = [game.player(name) for name in NAMES], game.bank, game.moves
    first = cl.win_chances(game, "blue", games=20)
    assert cl.win_chances(game, "blue", games=20, seed=first.seed).table.equals(first.table)
    assert ([game.player(name) for name in NAMES], game.bank, game.moves) == before
    assert first.table["mean"].sum() == pytest.approx(1)


@pytest.mark.parametrize("moves", [0, 7, 20])
def test_an_opening_is_played_out_too(moves):
    game = cl.play("rally", seed=1, rules=cl.Rules(turn_limit=200)).at(moves)
    assert cl.win_chances(game, games=4, seed=1).table["mean"].sum() == pytest.approx(1)


def test_a_long_regatta_does_not_drift_to_equal_shares():
    rich = {"settlements": ["A1-A2-B2"], "cities": ["C1-C2-D1", "C4-D3-D4", "D2-E1-E2", "A3-B3-B4"], "tolls": 200}
    poor = {"settlements": ["B4-C4-C5"], "tolls": 200}
    game = midgame("regatta", cl.Rules(laps=50), red=rich, blue=poor)
    found = cl.win_chances(game, "red", games=4, seed=1)
    assert (means(found)["red"], found.unfinished) == (1, 0)


def test_a_race_that_nobody_can_finish_says_so_and_is_won_by_nobody():
    game = midgame("regatta", cl.Rules(turn_limit=6), red={"tolls": 9})
    found = cl.win_chances(game, games=6, seed=1)
    assert (found.unfinished, set(means(found).values())) == (6, {0})
    assert "6 met the turn limit" in repr(found)
    assert cl.weigh(game, ["end"], games=6, seed=1).table["mean"].item() == 0
    assert set(cl.review(game, builds=False).chances.chance) == {0}


def test_a_race_that_is_only_long_is_played_to_its_end():
    red = {"cities": ["C1-C2-D1", "C4-D3-D4", "D2-E1-E2", "A3-B3-B4"]}
    found = cl.win_chances(midgame("regatta", cl.Rules(laps=5, turn_limit=30), red=red), games=4, seed=1)
    assert (means(found)["red"], found.unfinished) == (1, 0)


def test_play_outs_stop_when_nobody_waits_for_them():
    with _progress.in_background(lambda: False), pytest.raises(_progress.UnwantedError):
        cl.win_chances(sample_rally(), games=100_000)


# What to do


def test_the_same_move_in_two_forms_is_never_behind():
    """So the choices share their deals and dice."""
    table = cl.weigh(sample_rally(), [["stash 2 wool", "end"], ["stash 1 wool", "stash 1 wool", "end"]], games=36).table
    assert (table.behind.tolist(), table["mean"].nunique()) == ([0, 0], 1)


def test_a_choice_that_is_clearly_behind_stops_early():
    game = midgame("regatta", red=ONE_TOLL_LEFT, blue=ONE_TOLL_LEFT)
    found = cl.weigh(game, ["end", "sail wool"], games=1000, seed=1)
    assert (str(found.best), found.too_close, found.games) == ("red sail wool", False, 36)
    assert means(found) == {"red sail wool": 1, "red end": 0}
    assert "The best choice is" in repr(found)


def test_equal_choices_are_too_close_to_call():
    found = cl.weigh(sample_rally(), ["stash 1 wool", "stash 2 wool"], games=36, seed=1)
    assert found.too_close
    assert "Too close to call" in repr(found)


def test_the_robber_goes_to_whoever_is_about_to_win():
    blue, white = ONE_TOLL_LEFT | {"settlements": ["C1-C2-D1"]}, {"hand": "3 ore", "settlements": ["C4-C5-D4"]}
    red = {"tolls": 17, "hand": "1 wool", "settlements": ON_WOOL_2_AND_4}
    game = midgame("regatta", NO_TRADES, rolled=False, red=red, blue=blue, white=white | {"hand": "3 ?"})
    game.play("red roll 7")
    assert cl.weigh(game, games=72, seed=1).best.other == "blue"
    hints = cl.hints(game)
    assert hints.moves[0].other == "blue"
    assert "You take a card from blue's hand. You then win" in hints.table.reason[1]


def test_a_card_that_wins_is_played():
    red, blue = {"at": "D2", "hand": "1 brick", "cards": ["monopoly"]}, {"at": "D2", "hand": "5 brick"}
    game = midgame("rally", top={"seen_by": "red"}, red=red, blue=blue, white={"hand": "1 ?"})
    assert str(cl.weigh(game, games=36, seed=1).best) == "red play monopoly brick"
    assert str(cl.hints(game).moves[0]) == "red play monopoly brick"


def test_buying_a_card_and_waiting_at_sea_are_among_the_plausible_choices():
    choices = set(cl.weigh(sample_rally(red={"at": "S2", "stash": "2 wool 4 wood 10 ore"}), games=1).table.index)
    assert "red buy" in choices
    assert any(choice.startswith("red drive") for choice in choices)
    assert any(choice.endswith("end") for choice in choices)


@pytest.mark.parametrize("offer", ["blue trade 1 ore for 1 wool with red", "red trade 1 wool for 1 ore with blue"])
def test_an_offer_is_answered_out_of_turn_from_either_side(offer):
    game = midgame("regatta", top={"turn": "blue"}, red=ONE_TOLL_LEFT, blue={"tolls": 17, "hand": "2 wool 1 ?"})
    found = cl.weigh(game, [offer], "red", games=36, seed=1)
    assert found.best is None
    assert means(found) == {"no trade": 1, "blue trade 1 ore for 1 wool with red": 0}


def test_an_own_offer_is_weighed_as_if_agreed():
    game = midgame("regatta", red={"tolls": 17, "hand": "2 wool 1 ore"}, blue={"hand": "2 ?"}, white=ONE_TOLL_LEFT)
    offer = "red trade 1 ore for 1 wool with blue"
    assert means(cl.weigh(game, [offer], games=36, seed=1))[offer] == 1


@pytest.mark.parametrize("move", ["drive E1", "city A1-A2-B2", "roll", "trade 4 wool for 1 ore", "play knight"])
def test_an_illegal_move_gets_the_engines_reason(move):
    with pytest.raises(cl.RuleError) as engines:
        sample_rally().play(move)
    with pytest.raises(cl.RuleError) as ours:
        cl.weigh(sample_rally(), ["end", move])
    assert str(ours.value) == str(engines.value)


def test_neither_a_refusal_nor_its_absence_shows_a_hidden_card():
    """Blue really holds no wood, but red cannot know that."""
    assert len(cl.weigh(sample_rally(), ["trade 1 wool for 1 wood with blue"], games=2).table) == 2
    with pytest.raises(cl.RuleError) as refusal:
        cl.weigh(sample_rally(), ["trade 1 wool for 4 brick with blue"])
    assert str(refusal.value) == "by what red has seen, blue has next to no chance of holding 4 brick (rule B6)"


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda game: cl.weigh(game, []), "moves is empty"),
        (lambda game: cl.weigh(game, ["end"] * 201), "up to 200 moves"),
        (lambda game: cl.weigh(sample_rally(rolled=False), [["roll", "end"]]), "must be the last move"),
        (lambda game: cl.weigh(game, [["end", "blue roll 7"]]), "play that roll first"),
        (lambda game: cl.weigh(game, ["wait"]), "'wait' is not a move.* drive"),
        (lambda game: cl.weigh(game, player="blue"), "blue has no move now"),
        (lambda game: cl.weigh(game, ["red buy"], "blue"), 'pass player="red"'),
        (lambda game: cl.win_chances(game, "green"), "green"),
        (lambda game: cl.win_chances(game, games=0), "games"),
        (lambda game: cl.win_chances(midgame("base")), "no race"),
        (lambda game: cl.weigh(sample_rally(red={"hand": "4 ?"})), "red's own cards"),
    ],
)
def test_bad_questions_name_the_cause(ask, message):
    with pytest.raises(cl.CatanError, match=message):
        ask(sample_rally())


def test_the_plots_draw_the_tables():
    chances = cl.win_chances(last_roll_decides(), games=36, seed=1)
    dots = [trace.x[0] for trace in chances.plot().data if trace.mode == "markers"]
    assert dots == pytest.approx(chances.table["mean"].tolist(), abs=0.01)
    weighing = cl.weigh(midgame("regatta", red=ONE_TOLL_LEFT, blue=ONE_TOLL_LEFT), ["end", "sail wool"], games=36)
    assert {trace.name: trace.x for trace in weighing.plot().data if trace.mode == "markers"} == {
        "the best": (0,),
        "clearly worse": (100,),
    }


def test_names_stay_text():
    names = ["<b>x", "blue", "white"]
    position = {"rolled": True, "players": {name: {"start": "S2"} | ONE_TOLL_LEFT for name in names}}
    game = cl.Game("regatta", board=cl.Board.beginners(), players=names, position=position)
    for result in (cl.win_chances(game, games=1), cl.weigh(game, games=1), cl.hints(game), cl.review(game)):
        assert "<b>x" not in result._repr_html_()
        assert "&lt;b&gt;x" in result._repr_html_()


# Hints and the review


def test_hints_play_out_only_when_their_chances_are_read(monkeypatch):
    game = last_roll_decides()
    with monkeypatch.context() as patch:
        patch.setattr("catan_lab.strategy.hints.win_chances", None)
        hints = cl.hints(game)
    expected = means(cl.win_chances(game, "red", seed=0))
    game.play("red roll 4")
    assert hints.chances == expected


def test_a_reason_says_what_one_waits_for_and_by_which_route():
    game = midgame("rally", red={"settlements": ["D1-D2-E1"], "at": "D2", "stash": "3 brick"})
    assert cl.hints(game).table.reason[1].startswith("End your turn. You are 2 brick short of E1, on the route E1.")


def test_the_reason_for_a_stash_names_the_open_routes_that_need_its_cards():
    red = {"settlements": ["D1-D2-E1", "D3-E2-E3"], "at": "D2", "hand": "2 brick 2 grain"}
    reasons = cl.hints(midgame("rally", red=red)).table.set_index("move").reason
    assert reasons["red stash 1 brick"].endswith("for the route E1.")
    assert reasons["red stash 2 grain"].endswith("for the route E2.")


def test_no_hint_passes_off_a_guess_as_the_hand():
    hints = cl.hints(sample_rally(red={"hand": "4 ?"}))
    assert (hints.moves, "red's own cards" in hints.note) == ((), True)


def test_the_curve_follows_the_race_and_names_the_roll_that_turned_it():
    game = last_roll_decides()
    game.play("red roll 4")
    game.play("red sail wool")
    review = cl.review(game, builds=False)
    curve = review.chances.pivot(index="round", columns="player", values="chance")
    pd.testing.assert_series_equal(curve.red, pd.Series([4 / 36, 1.0]), check_names=False, check_index=False)
    (point,) = review.turning_points.itertuples()
    assert (point.player, point.before, point.after, point.move) == ("red", pytest.approx(4 / 36), 1, 1)
    assert "red's chance of winning rose from 11% to 100%" in repr(review)
    drawn = {trace.name: trace.y for trace in review.plot("chances").data}
    assert drawn["blue"][:2] == pytest.approx([32 / 36, 0], abs=0.01)


def test_a_bad_trade_is_the_mistake_of_whoever_accepted_it():
    red = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "tolls": 14, "hand": "3 wood"}
    game = midgame("regatta", top={"turn": "blue"}, red=red, blue={"hand": "1 ore", "settlements": ["C4-C5-D4"]})
    game.play("blue trade 1 ore for 3 wood with red")
    (mistake,) = cl.review(game, builds=False).mistakes.itertuples()
    assert (mistake.player, mistake.played, mistake.better) == (
        "red",
        "red trade 3 wood for 1 ore with blue",
        "no trade",
    )


def test_a_full_table_time_takes_no_guess_for_a_fact():
    game = midgame("regatta", red={"tolls": 17, "hand": "2 wool 1 ?", "settlements": ["C1-C2-D1"]})
    assert 0.05 < cl.full_table_time(game, "red", games=60, seed=1).cdf(1) < 0.6


def test_a_race_that_does_not_end_counts_as_one_at_the_full_table():
    def finishes_at_once_or_never(view):
        return next(iter(view.legal_moves("sail" if view.turn == 1 else "end") or view.legal_moves()[-1:]))

    red = {"tolls": 17, "hand": "2 wool", "settlements": ["A2-A3-B3", "C4-C5-D4"]}
    game = midgame("regatta", cl.Rules(turn_limit=6), rolled=False, red=red)
    time = cl.full_table_time(game, "red", games=60, bots=[finishes_at_once_or_never] * 3, seed=1)
    finishing = 1 - time.unfinished / 60
    assert 0 < finishing < 0.5
    assert time.cdf(500) == time.pmf(1) == pytest.approx(finishing)
    assert time.mean() == time.median() == math.inf
    assert f"unfinished in {time.unfinished} games, else mean 1.00" in repr(time)
    slow_but_sure = cl.time_to_afford(game.racer("red"), "city")
    assert cl.compare([time, slow_but_sure]).chance_first.tolist() == pytest.approx([finishing, 1 - finishing])


def test_spare_cards_are_stashed_only_against_a_7_and_the_reason_says_so():
    def hints(hand, stash):
        red = {"settlements": ["B3-C3-C4", "D3-E2-E3"], "roads": ["B3-C4", "E2-E3"], "hand": hand, "stash": stash}
        return cl.hints(midgame("rally", red=red | {"at": "S3"}, white={"at": "S4"}), count=9).table

    assert "red stash 1 ore" not in hints("1 wood 2 wool 1 ore", "3 grain").move.tolist()
    saving_for_a_city = hints("3 brick 3 ore 1 grain", "9 grain")
    assert saving_for_a_city.move[1] == "red stash 3 brick"
    assert "which your route does not need" in saving_for_a_city.reason[1]


@pytest.mark.parametrize(
    ("red", "reason"),
    [
        ({"hand": "5 brick", "cards": ["knight", "monopoly"]}, "You win in this turn: drive E1."),
        ({"hand": "3 brick", "cards": ["monopoly"]}, "You win in this turn: play monopoly brick, then drive E1."),
    ],
)
def test_a_win_in_hand_is_the_first_hint_whatever_cards_are_held(red, reason):
    game = midgame("rally", red=red | {"at": "D2"}, blue={"hand": "2 brick 6 ?"})
    assert cl.hints(game).table.loc[1, ["turns", "reason"]].tolist() == [1, reason]


def test_every_monopoly_is_weighed():
    choices = cl.weigh(sample_rally(red={"cards": ["monopoly"]}), games=1).table.index
    assert choices.str.contains("monopoly").sum() == 5


@pytest.mark.parametrize("holder", ["blue", "white"])
def test_an_offer_goes_to_the_player_who_is_known_to_hold_the_card(holder):
    hands = {name: {"hand": "2 brick 2 ?" if name == holder else "4 ?"} for name in ("blue", "white")}
    game = midgame("rally", red={"at": "D2", "hand": "4 brick 1 wood", "settlements": ["C1-C2-D1"]}, **hands)
    assert str(cl.weigh(game, games=4, seed=1).best) == f"red trade 1 wood for 1 brick with {holder}"


def test_a_trade_is_weighed_for_the_player_whom_it_names_first():
    game = sample_rally(top={"turn": "blue"})
    assert cl.weigh(game, ["red trade 1 wool for 1 ore with blue", "no trade"], games=1).player == "red"
    assert cl.weigh(game, ["trade 1 ore for 1 wool with red"], games=1).player == "blue"


def test_nobody_is_blamed_for_guessed_cards():
    def mistakes(hand, discard):
        blue = {"settlements": ["A1-A2-B2"], "tolls": 17, "hand": hand}
        game = midgame("regatta", rolled=False, red={"hand": "1 ore"}, blue=blue)
        for move in ("roll 7", f"blue discard {discard}"):
            game.play(move)
        return cl.review(game, builds=False).mistakes.player.tolist()

    assert mistakes("4 wool 1 wood 1 brick 1 grain 1 ore", "4 wool") == ["blue"]
    assert mistakes("4 wool 4 ?", "4 wool") == []


def test_too_many_unknown_cards_are_blamed_on_the_largest_pile():
    with pytest.raises(cl.RuleError, match=r"of blue: hand has 90 unknown.* leaves only 87 "):
        midgame("rally", blue={"hand": "90 ?"}, white={"hand": "3 ?", "stash": "5 ?"})
    assert midgame("rally", blue={"cards": "2 ?"}).player("blue").cards == ("?", "?")


def test_a_discard_that_spares_a_resource_is_weighed_even_if_it_takes_all_the_rest():
    game = midgame("regatta", rolled=False, red={"tolls": 17, "hand": "4 wool 4 ore"})
    game.play("roll 7")
    assert {"red discard 4 wool", "red discard 4 ore"} <= set(cl.weigh(game, games=1).table.index)


def test_of_the_ways_to_stash_one_resource_the_hints_show_the_best():
    game = midgame(
        "rally", red={"settlements": ["D1-D2-E1"], "at": "D2", "hand": "4 brick"}, rules=cl.Rules(hand_limit=1)
    )
    (stash,) = (move for move in cl.hints(game, count=9).moves if move.kind == "stash")
    assert str(stash) == "red stash 3 brick"  # the fourth is for a road, which halves the price of E1


def test_the_hint_for_a_second_settlement_promises_no_further_one():
    game = cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=cl.Rules(laps=1, tolls=[1, 1]))
    last = max(at for at, move in enumerate(game.moves) if move.kind == "settle")
    assert "with both settlements placed" in cl.hints(game.at(last), count=1).table.reason[1]


# Noise


def with_chances(monkeypatch, chances):
    """Red's play-outs are won by independent draws, with the chance that goes with the choice's first kind of move."""

    def play(play_outs, number, choice=()):
        draw = random.Random(f"{play_outs._seed} {number} {choice}").random()
        return Outcome("red" if draw < chances.get(choice[0].kind, 0.1) else "blue", 1)

    monkeypatch.setattr(PlayOuts, "play", play)


def test_equal_choices_are_seldom_called_behind_however_many_they_are(monkeypatch):
    with_chances(monkeypatch, {"stash": 0.5})
    game = sample_rally(red={"hand": "8 wool"})
    stashes = [f"stash {count} wool" for count in range(1, 9)]
    tables = [cl.weigh(game, stashes, games=36, seed=seed).table for seed in range(20)]
    assert (pd.concat(tables).behind_low > 0).mean() < 0.025


def test_play_outs_go_on_until_a_call_is_clear_or_level(monkeypatch):
    with_chances(monkeypatch, {"buy": 0.1, "end": 0.1, "stash": 0.2})
    level, clear = (cl.weigh(sample_rally(), ["end", other], seed=1) for other in ("buy", "stash 1 wool"))
    assert (level.too_close, clear.too_close, clear.best.kind) == (True, False, "stash")
    assert level.table.behind_high.max() <= 0.08
    assert 72 < level.games < 720
    assert "it is level with" in repr(level)


@pytest.mark.parametrize(("chance", "is_first"), [(0.1, False), (0.3, True)])
def test_a_card_is_bought_only_for_a_real_gain(chance, is_first, monkeypatch):
    with_chances(monkeypatch, {"buy": chance})
    hints = cl.hints(midgame("rally", red={"settlements": ["D1-D2-E1"], "at": "D2", "hand": "1 wool 1 grain 1 ore"}))
    assert (hints.turn[-1].kind == "buy") == is_first
    assert ("level with the first" in hints.table.reason[2]) != is_first
