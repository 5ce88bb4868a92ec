import pickle
import random

import numpy as np
import pytest
from scipy import stats
from support.cases import long
from support.games import RICH, midgame
from support.invariants import check_game, random_game
from support.solo import solo_game

import catan_lab as cl
from catan_lab.strategy.review import CAUSES

PIECES = {"settlements": ["A1-A2-B2", "C1-C2-D1"], "roads": ["A2-B2", "C2-D1"]}


@pytest.fixture(scope="module")
def lapper(me):
    return me.replace(rules=cl.Rules(laps=1))


def perfect(race, blunder_at=None):
    """Plays the solver's own policy for one lap, but for one needless trade."""
    policy, blunders = race._policy, [blunder_at]

    def choose(view):
        key, hand = race._race.key(view.player().tolls, (0,) * 5, frozenset()), view.hand
        if policy.solver.hands(key).find(hand.counts) is None:
            return cl.bot("sprinter").choose(view)
        if "discard" in view.kinds:
            return f"discard {policy.discard(key, hand.counts, view.racer().seat)}"
        if blunders[0] is not None and view.turn > blunders[0] and hand["wood"] >= 4:
            blunders[0] = None
            return "trade 4 wood for 1 brick"
        return next(policy.turn(key, hand.counts, False))[0]

    return choose


@pytest.fixture(scope="module")
def race(lapper):
    return cl.regatta_time(lapper, "S2", tolerance=1e-4)


@pytest.mark.long
def test_a_perfect_racer_loses_nothing_to_choices_and_luck_averages_zero(lapper, race):
    games = [solo_game(lapper, "regatta", "S2", seed, perfect(race)) for seed in range(60)]
    red = np.array([cl.review(game, builds=False).summary.loc["red"] for game in games])
    first, dice, opponents, choices, last = red.T
    assert first == pytest.approx(race.mean(), abs=0.03)
    assert last.tolist() == [(game.turn + 3) // 4 for game in games]
    assert np.abs(choices).max() < 0.1
    assert np.abs(opponents).max() < 0.01
    assert stats.ttest_1samp(dice, 0).pvalue > 0.01
    assert dice.std() == pytest.approx(race.std(), rel=0.3)


@pytest.mark.slow
def test_a_planted_blunder_comes_first(lapper, race):
    game = solo_game(lapper, "regatta", "S2", 1, perfect(race, blunder_at=0))
    worst = cl.review(game, builds=False).mistakes.iloc[0]
    assert worst.played == "red trade 4 wood for 1 brick" != worst.better
    before = game.at(worst.move - 1)
    means = [
        cl.regatta_time(one.racer("red"), "S2", tolls_paid=one.player("red").tolls).mean()
        for one in (before, game.at(worst.move))
    ]
    assert worst.cost == pytest.approx(means[1] - means[0], abs=0.03)
    before.play(worst.better)


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_the_parts_of_a_review_add_up(variant):
    game = cl.play(variant, bots=["planner", "builder", "random"], seed=2, rules=cl.Rules(laps=1))
    review = cl.review(game)
    summary, table = review.summary, review.table
    assert summary["at first"].add(summary[CAUSES].sum(axis=1)).tolist() == pytest.approx(summary["at last"].tolist())
    assert (
        summary["at last"][game.winner]
        == game.move_table.query("kind == 'roll' and player == @game.winner").roll.count()
    )
    assert summary.choices.idxmax() == "white"
    kinds = game.move_table.kind
    assert set(kinds[table[table.dice != 0].move]) <= {"roll", "drive"}
    assert len(review.plot().data) == 6


@pytest.mark.parametrize(
    ("trade", "cause", "other_cause", "sign"),
    [("3 wood for 1 ore", "choices", "opponents", 1), ("1 wood for 3 ore", "opponents", "choices", -1)],
)
def test_a_bad_trade_is_ones_own_choice_and_a_good_one_is_owed_to_the_partner(trade, cause, other_cause, sign):
    game = midgame("regatta", red=PIECES | {"tolls": 14, "hand": "3 wood"}, blue={"hand": "3 ore"})
    game.play(f"red trade {trade} with blue")
    red = cl.review(game, builds=False).summary.loc["red"]
    assert sign * red[cause] > 0.05
    assert red[other_cause] == 0


def test_a_hint_is_the_solvers_advice_and_its_mean():
    game = midgame("regatta", red=PIECES | {"tolls": 16, "hand": "8 wool 2 ore"})
    race, hints = cl.regatta_time(game.racer("red"), "S2", tolls_paid=16), cl.hints(game)
    assert str(hints.moves[0]) == f"red {race.advice(game.player('red').hand).moves[0]}"
    assert hints.table.turns[1] == pytest.approx(race.mean(), abs=0.03)
    assert hints.table.turns.is_monotonic_increasing
    assert hints.chances["red"] > 0.99


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_every_kind_of_moment_has_legal_hints_that_ignore_hidden_cards(variant, few_play_outs):
    game = cl.play(
        variant,
        bots=["random", "planner", "builder"],
        seed=5,
        rules=cl.Rules(laps=1, finish=["C2", "C4"], hand_limit=5),
    )
    moments = {(move.kind, game.at(at).turn > 0): at for at, move in enumerate(game.moves)}
    for at in moments.values():
        now = game.at(at)
        other = pickle.loads(pickle.dumps(now))
        for player in other.record.table.players:
            if player.name != now.to_move:
                player.hand |= dict(zip(player.hand, reversed([*player.hand.values()]), strict=True))
        hints, blind = cl.hints(now), cl.hints(other)
        assert hints.moves
        assert set(hints.moves) <= set(now.legal_moves())
        assert hints.table.reason.str.len().min() > 5
        assert (blind.table.equals(hints.table), blind.chances) == (True, pytest.approx(hints.chances))
        assert (blind.turn, hints.turn[0]) == (hints.turn, hints.moves[0])
        for move in hints.turn:
            now.play(move)
    assert (cl.hints(game).moves, cl.hints(game).chances[game.winner]) == ((), 1)


def test_the_best_chance_by_a_turn_matches_a_closed_form():
    game = midgame("rally", red={"settlements": ["A1-S1-S18"], "at": "C2", "stash": "6 grain"}, rolled=False)
    for turn in (3, 12):  # 3 ore, on a 10
        chance = cl.hints(game, by_turn=turn).table.chance[1]
        assert chance == pytest.approx(stats.binom.sf(2, 1 + 3 * (turn - 1), 3 / 36), abs=1e-4)


def test_a_racer_who_is_behind_gambles():
    """The desert's 1 in 12 is worse on average than saving for the way round, but it is the only chance this turn."""
    red = PIECES | {"at": "B2", "stash": "3 ore 5 brick 4 wood"}
    track = cl.rally_graph(cl.Board.beginners())
    track.remove_edges_from([("C3", there) for there in track["C3"] if there != "D2"])  # or it could leave by C2
    game = midgame("rally", cl.Rules(rally_graph=track), red=red)
    calm, hurried = cl.hints(game), cl.hints(game, by_turn=1)
    assert (str(calm.moves[0]), str(hurried.moves[0])) == ("red end", "red drive C3")
    assert hurried.table.chance[1] == pytest.approx(1 / 12)


@pytest.mark.slow
def test_playing_for_a_deadline_is_never_worse_than_playing_for_the_mean():
    game = midgame("regatta", red=PIECES | {"tolls": 15, "hand": "3 wood"})
    race = cl.regatta_time(game.racer("red"), "S2", tolls_paid=15)
    gains = [cl.hints(game, by_turn=turn).table.chance[1] - race.cdf(turn) for turn in (2, 4, 6, 9)]
    assert -0.004 < min(gains) <= max(gains) < 0.1


def test_a_racer_who_can_finish_now_needs_one_turn_at_the_table():
    game = midgame("regatta", red=PIECES | {"tolls": 17, "hand": RICH})
    assert cl.full_table_time(game, "red", games=2, seed=1).pmf(1) == 1


@pytest.mark.slow
def test_an_empty_tables_time_is_near_the_solo_time():
    game = midgame("regatta", cl.Rules(player_trades=False), red=PIECES | {"tolls": 14}, rolled=False)
    table = cl.full_table_time(game, "red", games=150, bots=["sprinter"] * 3, seed=1)
    solo = cl.regatta_time(game.racer("red"), "S2", tolls_paid=14)
    assert solo.mean() - table.tolerance < table.mean() < 2 * solo.mean()
    assert (table.kind, table.games, table.cdf(1e3)) == ("simulated", 150, pytest.approx(1))
    assert list(cl.compare({"solo": solo, "table": table}).table["mean"]) == [solo.mean(), table.mean()]


@pytest.mark.parametrize("ask", [cl.hints, cl.review, lambda game: cl.full_table_time(game, "red")])
def test_the_base_game_has_no_race(ask):
    with pytest.raises(cl.CatanError, match="no race"):
        ask(cl.Game("base"))


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["base", long("rally"), long("regatta")])
def test_the_expert_plays_under_any_options(variant):
    rng = random.Random(4)
    for _ in range(2):
        check_game(random_game(rng, variant, ["expert", "planner"], turn_limit=40))
