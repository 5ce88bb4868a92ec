import copy
import pickle
import random

import pytest
from soak import soak
from support.cases import first
from support.games import NAMES, RICH, midgame
from support.invariants import check_game, random_game, robberies, simple_moves

import catan_lab as cl
from catan_lab.board.places import CORNERS_OF, SIDES_AT
from catan_lab.game.game import continued
from catan_lab.game.notation import read_move

SHORE = ["A1-S1", "A1-S2", "A2-S2", "A2-S3", "A3-S3", "A3-S4", "A3-S5", "B4-S5", "B4-S6", "C5-S6", "C5-S7", "C5-S8"]
SHORE += ["D4-S8", "D4-S9", "E3-S9"]


def state(game):
    return [game.player(name) for name in game.players], game.bank, game.robber, game.legal_moves(), game.moves


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
@pytest.mark.parametrize("seed", first(2, range(6)))
def test_random_play(variant, seed, tmp_path):
    rng = random.Random(seed)
    game = random_game(rng, variant, ["random"] if seed % 2 else ["random", "sprinter", "builder", "planner"])
    check_game(game)
    game.save(tmp_path / "game.toml")
    loaded = cl.load(tmp_path / "game.toml")
    assert (loaded, state(loaded), loaded.ended_by, loaded.notes) == (game, state(game), game.ended_by, game.notes)

    moments = {move.kind: at for at, move in rng.sample(list(enumerate(game.moves)), len(game.moves))}
    for at in [*rng.sample(sorted(moments.values()), 4), len(game.moves)]:
        now = game.at(at)
        before, frozen = state(now), pickle.dumps(now)
        listed = now.legal_moves()
        assert len(listed) == len(set(listed))
        for move in listed:
            assert pickle.loads(frozen).play(move).kind == move.kind
        # Picking an opponent with no cards is listed as the robber's move alone, and is tested below.
        for tile, (_, empty_handed) in robberies(now).items() if now.legal_moves("robber") else ():
            listed += [read_move(f"{now.to_move} robber {tile} steals from {o}", now.players) for o in empty_handed]
        # A dealt start is listed without its tile, as a roll is without its total.
        if now.record.table.deals_start:
            listed += continued(now, now.seed, now.rules.replace(random_starts=False)).legal_moves("start")
        for name in {now.to_move or "red", rng.choice(now.players)}:
            for text in simple_moves(now, name):
                if read_move(f"{name} {text}", now.players) not in listed:
                    with pytest.raises(cl.RuleError):
                        now.play(f"{name} {text}")
        assert state(now) == before


@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
def test_the_robbers_moves_are_those_of_the_rules(variant):
    corners = {"red": "B2-B3-C3", "blue": "A1-A2-B2", "white": "B1-B2-C2"}
    crowded = midgame(variant, cl.Rules(turn_limit=20), **{name: {"settlements": [at]} for name, at in corners.items()})
    games, choices = [cl.play_on(crowded, bots=["random"] * 3, seed=seed) for seed in range(12)], 0
    for now in (game.at(at) for game in games for at, move in enumerate(game.moves) if move.kind == "robber"):
        wanted = set()
        for tile, (thefts, empty_handed) in robberies(now).items():
            wanted |= {(tile, *theft) for theft in thefts}
            if empty_handed or not thefts:
                wanted.add((tile, None, False))
            choices += bool(thefts and empty_handed)
        listed = [(move.place, move.other, move.from_stash) for move in now.legal_moves("robber")]
        assert (set(listed), len(listed)) == (wanted, len(wanted))
    assert choices


def after_a_seven(variant="base", **blue):
    """White has a card and a settlement on B2, where blue has a settlement too."""
    white = {"settlements": ["B2-C2-C3"], "hand": "1 ore"}
    game = midgame(variant, rolled=False, blue={"settlements": ["A1-A2-B2"]} | blue, white=white)
    game.play("roll 7")
    return game


@pytest.mark.parametrize("rest", ["", "steals nothing", "steals nothing from blue", "steals from blue"])
def test_the_thief_may_pick_an_opponent_with_no_cards(rest):
    game = after_a_seven()
    assert str(game.legal_moves()[-1]) == "red robber B2"
    assert str(game.play(f"robber B2 {rest}")) == "red robber B2"
    assert (game.robber, game.player("red").hand, game.player("white").hand) == ("B2", {}, {"ore": 1})


@pytest.mark.parametrize(
    ("setting", "move", "cause"),
    [
        ({"hand": "1 wool"}, "B2", "must rob blue's hand or white's hand"),
        ({"hand": "1 wool"}, "B2 steals nothing from blue", "must rob blue's hand"),
        ({}, "B2 steals nothing from white", "must rob white's hand, or get nothing from blue"),
        ({}, "B2 steals ore from blue", "or get nothing from blue"),
        ({}, "B2 steals ? from blue", "or get nothing from blue"),
        ({}, "C2", "must rob white's hand"),
        ({}, "E1 steals nothing from blue", "blue is not an opponent on E1"),
        ({"variant": "rally", "at": "B2", "stash": "1 wool"}, "B2", "white's hand or blue's stash"),
    ],
)
def test_a_card_must_be_taken_from_an_opponent_who_has_one(setting, move, cause):
    with pytest.raises(cl.RuleError, match=cause):
        after_a_seven(**setting).play(f"robber {move}")


@pytest.mark.parametrize(("blue", "tile"), [({"at": "A1", "stash": "1 wool"}, "B2"), ({"at": "C2"}, "C2")])
def test_in_the_rally_only_exposed_piles_count(blue, tile):
    assert str(after_a_seven("rally", **blue).play(f"robber {tile} steals nothing from blue")) == f"red robber {tile}"


def trader():
    """Red has a 3:1 harbour and the grain harbour, and the bank has one brick."""
    red = {"settlements": ["A1-S1-S2", "A2-A3-S3"], "hand": "12 wood 6 grain"}
    return midgame(red=red, blue={"hand": "18 brick"})


@pytest.mark.parametrize(
    ("trade", "hand"),
    [
        ("8 wood for 1 ore 1 grain", {"wood": 4, "grain": 7, "ore": 1}),
        ("7 wood for 2 ore", {"wood": 5, "grain": 6, "ore": 2}),
        ("12 wood for 3 ore", {"grain": 6, "ore": 3}),
        ("12 wood 6 grain for 7 ore", {"ore": 7}),
    ],
)
def test_several_lots_are_one_move(trade, hand):
    game = trader()
    game.play(f"trade {trade}")
    assert (game.player("red").hand, len(game.moves)) == (hand, 1)


@pytest.mark.parametrize(
    ("trade", "cause"),
    [
        ("5 wood for 2 ore", "wood at 3:1 or 4:1, so not 5 wood for 2 ore"),
        ("12 wood for 2 ore", "so not"),
        ("5 wood 1 grain for 2 ore", "so not"),
        ("2 wood 2 grain for 1 ore", "so not"),
        ("8 wood for 1 ore 1 wood", "both ways"),
        ("8 wood for 2 brick", "the bank cannot give"),
        ("999999996 wood for 333333332 ore", "whose hand has 12 wood"),
    ],
)
def test_lots_that_do_not_add_up_change_nothing(trade, cause):
    game = trader()
    with pytest.raises(cl.RuleError, match=cause):
        game.play(f"trade {trade}")
    assert state(game) == state(trader())


def test_a_bot_may_trade_several_lots_and_rob_an_empty_hand_but_not_claim_a_win():
    def first(move, game):
        answers = [move]
        return cl.play_on(game, bots=[lambda view: answers.pop() if answers else "no more"] * 3)

    for move, game, made in (
        ("trades 8 wood for ore and grain", trader(), "red trade 8 wood for 1 grain 1 ore"),
        ("robber B2 steals nothing from blue", after_a_seven(), "red robber B2"),
    ):
        with pytest.raises(cl.GameError, match="'no' is not a player") as caught:
            first(move, game)
        assert str(caught.value.game.moves[-1]) == made
    with pytest.raises(cl.GameError, match="not a move to choose"):
        first("wins", trader())


@pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game)), lambda game: game.at(len(game.moves))],
    ids=["copy", "deepcopy", "pickle", "at"],
)
def test_a_copy_is_a_whole_game_of_its_own(duplicate):
    game = cl.play_on(midgame("rally", red={"settlements": ["A1-A2-B2"], "hand": RICH}), bots=["random"] * 3).at(60)
    before = state(game), str(game)
    other = duplicate(game)
    assert (other, state(other), str(other)) == (game, *before)
    assert other.play(other.legal_moves()[0]) == game.at(60).play(game.legal_moves()[0])
    other.undo()
    other.undo()
    other.notes["bots"].append("mine")
    assert (state(game), str(game)) == before


@pytest.mark.slow
def test_a_short_soak():
    assert soak(30, seed=1)["finish"] > 0


def test_pieces_run_out_and_a_city_frees_its_settlement():
    towns = ["A1-S1-S2", "A2-A3-S3", "A3-B4-S5", "C5-S6-S7", "C5-D4-S8"]
    red = {"roads": SHORE, "settlements": towns, "cities": ["B1-B2-C2", "C1-C2-D1", "D1-D2-E1"], "hand": RICH}
    game = midgame("regatta", red=red)
    assert game.legal_moves("road") == game.legal_moves("settle") == []
    for move, cause in (("road E3-S10", "all 15 roads"), ("settle D4-E3-S9", "all 5 settlements")):
        with pytest.raises(cl.RuleError, match=cause):
            game.play(move)
    game.play("city A1-S1-S2")
    game.play("settle D4-E3-S9")
    with pytest.raises(cl.RuleError, match="all 4 cities"):
        game.play("city A2-A3-S3")


@pytest.mark.parametrize(("laid", "free"), [(13, 2), (14, 1), (15, 0)])
def test_road_building_places_what_is_left(laid, free):
    game = midgame(red={"roads": SHORE[:laid], "cards": ["roads"]})
    game.play("play roads")
    while not game.legal_moves("end"):
        game.play(game.legal_moves()[0])
    assert len(game.player("red").roads) == laid + free


def test_a_ring_of_six_counts_six_and_a_cut_with_a_tie_leaves_no_holder():
    def around(tile):
        return sorted({side for corner in CORNERS_OF[tile] for side in SIDES_AT[corner] if tile in side.split("-")})

    white = {"roads": ["A3-B4"], "hand": RICH}
    game = midgame(red={"roads": SHORE[3:10]}, blue={"roads": around("D1")}, white=white, top={"turn": "white"})
    assert [game.player(name).points for name in NAMES] == [2, 0, 0]
    game.play("settle A3-B4-S5")
    assert [game.player(name).points for name in NAMES] == [0, 2, 1]
    white["roads"] += around("E2")
    game = midgame(red={"roads": SHORE[3:10]}, blue={"roads": around("D1")}, white=white, top={"turn": "white"})
    game.play("settle A3-B4-S5")
    assert [game.player(name).points for name in NAMES] == [0, 0, 1]


def test_a_win_comes_in_the_middle_of_a_card_but_not_in_the_opening():
    rules = cl.Rules(points=2)
    for red, moves in (
        ({"played": ["knight"] * 2, "cards": ["knight"]}, ["play knight"]),
        ({"roads": SHORE[:4], "cards": ["roads"]}, ["play roads", f"road {SHORE[4]}"]),
    ):
        game = midgame(rules=rules, rolled=False, red=red)
        assert [game.play(move) and game.winner for move in moves][::-1] == ["red", None][: len(moves)]
        assert (game.legal_moves(), game.to_move) == ([], None)
    game = cl.play("base", rules=rules, seed=1)
    assert (game.winner, len(game.moves)) == ("red", 16)


def test_a_short_bank_pays_nobody_of_two_and_plenty_takes_the_rest():
    near = {"red": {"settlements": ["A1-A2-B2"]}, "blue": {"settlements": ["B2-C2-C3"], "cards": ["plenty"]}}
    game = midgame(rolled=False, white={"hand": "19 wood 18 brick 19 wool 19 grain 19 ore"}, **near)
    for move in ("roll 6", "end"):
        game.play(move)
    assert game.bank == {"brick": 1}
    assert list(map(str, game.legal_moves("play"))) == ["blue play plenty 1 brick"]


def test_a_finisher_races_on_by_only_rolling_and_ending():
    racers = {name: {"at": "D3", "hand": "6 grain"} for name in NAMES}
    game = midgame("rally", cl.Rules(race_on=True), **racers)
    for name in NAMES:
        assert game.to_move == name
        game.play("drive E2")
        if name != "white":
            assert [move.kind for move in game.legal_moves()] == ["end"]
            game.play("end")
            game.play("roll 2")
    assert (game.winner, game.ended_by, game.to_move) == ("red", "finish", None)


def test_larger_stashes_and_trades_than_those_listed_are_legal():
    game = midgame("rally", red={"hand": "3 wood 2 ore"}, blue={"hand": "2 wool"})
    game.play("trade 2 wood 1 ore for 2 wool with blue")
    game.play("stash 1 wood 2 wool")
    assert (game.player("red").hand, game.player("red").stash) == ({"ore": 1}, {"wood": 1, "wool": 2})


def test_an_error_gives_the_rule_and_the_numbers():
    game = midgame("rally", red={"at": "A2", "roads": ["A2-B2"], "hand": "1 brick", "stash": "1 brick"})
    with pytest.raises(
        cl.RuleError, match=r"3 brick \(6, halved by the road A2-B2\), but hand and stash hold 2 \(rule R4"
    ):
        game.play("drive B2")


def test_a_branch_meets_the_same_dice_and_leaves_the_game_alone():
    game = cl.play("regatta", seed=5)
    whole, at = game.moves, 60
    branch = cl.play_on(game.at(at), bots=["sprinter"] * 4)
    rolls = [[move.roll for move in one.moves if move.kind == "roll"][:40] for one in (game, branch)]
    assert (rolls[0], game.moves, branch.moves[:at]) == (rolls[1], whole, whole[:at])
    assert branch != game != cl.play_on(game.at(at), seed=6)
    assert (game.undo(), game.winner, state(game)) == (whole[-1], None, state(game.at(len(whole) - 1)))


@pytest.mark.slow
def test_any_player_at_any_move_is_a_racer_priced_like_the_engine():
    game = cl.play("rally", seed=2)
    for at, move in enumerate(game.moves):
        now = game.at(at)
        seats = [now.racer(name).seat for name in game.players]
        assert sorted(seats) in ([0, 1, 2, 3], [1, 2, 3, 4])
        if move.kind == "drive" and move.roll is None:
            before, after = now.player(move.player), game.at(at + 1).player(move.player)
            paid = before.hand_size + before.stash_size - after.hand_size - after.stash_size
            assert paid == cl.rally_graph(now.racer(move.player))[before.at][move.place]["weight"]


@pytest.mark.parametrize("rolled", [False, True])
def test_a_racers_seat_is_the_rolls_until_it_can_act(rolled):
    game = midgame(rolled=rolled, top={"turn": "blue"})
    seats = {name: game.racer(name).seat for name in NAMES}
    rolls, counted = 0, {}
    for _ in NAMES:
        if game.legal_moves("roll"):
            game.play("roll 2")
            rolls += 1
        counted[game.to_move] = rolls
        game.play("end")
    assert seats == counted


@pytest.mark.slow
def test_the_solvers_advice_can_be_played():
    game = midgame("regatta", red={"settlements": ["A1-A2-B2"], "hand": "2 grain 2 ore 1 wood"})
    for move in cl.regatta_time(game.racer("red"), "S2", laps=1).advice(game.player("red").hand).moves:
        game.play(move)
    assert (game.player("red").tolls, game.to_move) == (2, "blue")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"red": {"hand": "19 ore"}, "blue": {"hand": "1 ore"}}, "20 ore between them"),
        ({"red": {"cards": ["monopoly"] * 3}}, "only 2"),
        ({"red": {"settlements": ["A1-A2-B2"]}, "blue": {"cities": ["A2-B2-B3"]}}, "of blue: .*distance rule"),
        ({"red": {"played": ["knight"] * 3}, "blue": {"played": ["knight"] * 3}}, "given as red or blue"),
        ({"red": {"hnad": "1 ore"}}, "did you mean hand"),
        ({"variant": "rally", "red": {"at": "E1"}}, "before the finish"),
        ({"top": {"robber": "S1"}}, "on land"),
    ],
)
def test_an_impossible_position_is_refused(setting, cause):
    with pytest.raises(cl.CatanError, match=cause):
        midgame(**setting)


@pytest.mark.parametrize("variant", [pytest.param("base", marks=pytest.mark.slow), "rally", "regatta"])
def test_a_game_from_a_position_is_saved_with_it(variant, tmp_path):
    pieces = {"red": {"cities": ["A1-A2-B2", "C1-C2-D1"], "hand": RICH}, "white": {"settlements": ["C4-C5-D4"]}}
    game = cl.play_on(midgame(variant, cl.Rules(turn_limit=30), **pieces))
    game.save(tmp_path / "game.toml")
    assert state(cl.load(tmp_path / "game.toml")) == state(game)
    assert game.turn_table.query("turn == 0").hand.tolist() == [45, 0, 0]


def test_buying_is_listed_until_the_deck_is_empty():
    others = ["roads", "plenty", "monopoly"] * 2 + ["point"] * 5
    game = midgame(red={"hand": RICH}, blue={"cards": ["knight"] * 13}, white={"cards": others})
    (buy,) = game.legal_moves("buy")
    assert game.play(buy).card == "knight"
    assert not game.legal_moves("buy")
