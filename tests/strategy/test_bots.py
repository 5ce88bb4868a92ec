import pickle
import random
from collections import Counter

import pytest
from scipy import stats
from support.cases import long
from support.games import midgame

import catan_lab as cl
from catan_lab.forecast.estimate import NO_AMOUNTS, corner_earnings, earnings_of
from catan_lab.races.rally.estimate import route_book
from catan_lab.strategy.bots.play import BotLoop
from catan_lab.strategy.bots.view import View


def view_of(game, name=None):
    return View(game.record.table, game.record.table.named[name or game.to_move], random.Random(1))


def test_random_is_even_among_kinds_and_then_within():
    view = view_of(midgame(red={"settlements": ["A1-A2-B2"], "hand": "4 wood 1 brick"}))
    kinds = Counter(move.kind for move in view.legal_moves())
    picks = Counter(cl.bot("random").choose(view) for _ in range(3000))
    assert kinds == {"road": 3, "trade": 4, "end": 1}
    assert stats.chisquare(list(picks.values()), [1000 / kinds[move.kind] for move in picks]).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
@pytest.mark.parametrize("name", ["random", "sprinter", "builder", "planner", long("expert")])
def test_what_a_player_cannot_see_changes_no_choice(variant, name):
    game, swaps = cl.play(variant, bots=["planner", "builder", name, name], seed=3), 0
    for at in range(len(game.moves) // 3, min(400, len(game.moves)), 23 if name == "expert" else 7):
        now = game.at(at)
        other = pickle.loads(pickle.dumps(now))
        first, second = [player for player in other.record.table.players if player.name != now.to_move][:2]
        # Swap a card between two opponents' hands, and a development card with the deck.
        for a, b in ((first.hand, second.hand), (first.cards, other.record.table.deck)):
            pairs = [(x, y) for x in a for y in b if x != y and a[x] and b[y]]
            for x, y in pairs[:1]:
                a[x], a[y], b[x], b[y], swaps = a[x] - 1, a[y] + 1, b[x] + 1, b[y] - 1, swaps + 1
        seen = [
            (v.legal_moves(), list(map(v.player, v.players)), cl.bot(name).choose(v))
            for v in map(view_of, (now, other))
        ]
        assert seen[0] == seen[1]
    assert swaps > 0


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_the_sprinter_builds_nothing_and_the_builder_builds_first(variant):
    game = cl.play(variant, bots=["sprinter", "builder"] * 2, seed=8, rules=cl.Rules(race_on=True))
    moves = game.move_table.query("turn > 0")
    assert not moves[moves.player == "red"].kind.isin(["road", "settle", "city", "buy"]).any()
    first = moves[(moves.player == "blue") & moves.kind.isin(["drive", "sail"])].index[0]
    builder = game.at(first).player("blue")
    assert len(builder.settlements) + 2 * len(builder.cities) >= 4


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
def test_the_planner_beats_the_others_and_trades_with_players(variant):
    games = [cl.play(variant, bots=["sprinter", "random", "builder", "planner"], seed=seed) for seed in range(30)]
    assert Counter(game.winner for game in games).most_common(1)[0][0] == "orange"
    assert any(move.kind == "offer" and move.player == "orange" for game in games for move in game.moves)


def test_the_planner_goes_for_points_when_they_are_nearer():
    red = {"cities": ["B1-B2-C2", "C4-C5-D4", "D1-D2-E1"], "settlements": ["A2-A3-B3"], "cards": ["point"] * 4}
    game = cl.play_on(midgame("rally", red=red | {"hand": "2 grain 2 ore 4 wool"}))
    assert (game.winner, game.ended_by, game.turn) == ("red", "points", 1)


def test_a_sprinter_keeps_to_the_route_that_its_stash_has_paid_for():
    red = {"at": "A2", "settlements": ["B4-C5-S6"], "roads": ["C4-D4"], "stash": "2 wood 8 brick 5 wool"}
    position = {"rolled": True, "players": {"red": red, "blue": {"at": "S1"}, "white": {"at": "S3"}}}
    game = cl.Game("rally", board=cl.Board.random(5), players=["red", "blue", "white"], position=position)
    assert [move.place for move in cl.play_on(game, bots=["sprinter"] * 3).moves] == ["B3", "C4", "D4", "E3"]


@pytest.mark.slow
def test_the_quick_estimate_is_near_the_exact_time(me):
    earnings = earnings_of(corner_earnings(me.board, 4), me.settlements, ())
    for tiles in (("S2", "A2", "B2", "C2", "D1", "E1"), ("S2", "A2", "B2", "C3", "D2", "E1")):
        course = route_book(me.board, me.rules).along(tiles, me.roads)
        assert course.time(earnings, NO_AMOUNTS) == pytest.approx(cl.rally_time(me, tiles).mean(), rel=0.2)


def test_ones_own_bot_is_a_function_a_class_or_an_instance():
    def dawdler(view):
        return "end" if "end" in view.kinds else view.legal_moves()[0]

    class Generous:
        def choose(self, view):
            return dawdler(view)

        def accept(self, view, offer):
            return True

    game = cl.play("regatta", bots=[dawdler, Generous, Generous(), "planner"], seed=1)
    assert (game.winner, game.notes["bots"]) == ("orange", ["dawdler", "Generous", "Generous", "planner"])
    assert {move.other for move in game.moves if move.kind == "offer"} == {"blue", "white"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda view: 1 / 0, "raised ZeroDivisionError"),
        (lambda view: "end", "must roll first"),
        (lambda view: "roll 6", "its own chance outcome"),
        (lambda view: "white roll", "another player"),
        (lambda view: None, "not None"),
        pytest.param(
            lambda view: (view.legal_moves("roll") or [f"trade 1 {min(view.hand)} for 19 ore with red"])[0],
            "without ending",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_faulty_bot_is_named_and_the_game_so_far_is_kept(answer, cause, tmp_path):
    def mine(view):
        return answer(view) if view.turn else view.legal_moves()[0]

    with pytest.raises(cl.GameError, match=f"the bot mine, playing blue, .*{cause}") as caught:
        cl.play("regatta", bots=["planner", mine, "planner"], seed=1, board=cl.Board.beginners())
    caught.value.game.save(tmp_path / "a.toml")
    assert cl.load(tmp_path / "a.toml").to_move == "blue"


@pytest.mark.parametrize(
    ("asked", "wanted"), [(["wool", "grain"], [{"wool": 1}]), (["ore"], []), (["ore", "wool", "grain"], [{"wool": 1}])]
)
def test_a_person_hears_one_offer_a_turn_and_only_one_that_they_could_accept(asked, wanted):
    game = midgame(red={"hand": "2 wood"}, blue={"hand": "1 wool 1 grain"})
    moves = iter([*(f"trade 1 wood for 1 {resource} with blue" for resource in asked), "end"])
    loop = BotLoop(game, {"red": lambda view: next(moves)})
    heard = []
    while offer := loop.play_turn():
        heard.append(offer.gets)
        loop.refused["red"].append(offer)
    assert (heard, game.to_move) == (wanted, "blue")


def test_three_named_players_get_three_planners():
    assert cl.play("regatta", players=["Jürgen", "bo", "cy"], seed=1).notes["bots"] == ["planner"] * 3
