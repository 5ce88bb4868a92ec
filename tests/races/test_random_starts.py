"""Starts that are dealt at random."""

from collections import Counter

import pytest
from scipy.stats import chisquare
from support.lab_user import User

import catan_lab as cl

DEALT = cl.Rules(random_starts=True)
RACES = ["rally", "regatta"]


def starts_of(game):
    return tuple(game.player(name).start for name in game.players)


def before_the_starts(variant, seed=1):
    game = cl.play(variant, rules=DEALT.replace(turn_limit=1), seed=seed)
    return game.at([move.kind for move in game.moves].index("start"))


def test_every_way_to_deal_the_rallys_starts_is_as_likely():
    board, deals = cl.Board.beginners(), Counter()
    for seed in range(720):
        game = cl.Game("rally", board=board, rules=DEALT, seed=seed)
        deals[tuple(game.play("start").place for _ in game.players)] += 1
    assert {tuple(sorted(deal)) for deal in deals} == {("S1", "S2", "S3", "S4")}
    assert len(deals) == 24
    assert chisquare(list(deals.values())).pvalue > 0.001


@pytest.mark.parametrize("variant", RACES)
def test_a_seed_keeps_its_board_and_dice_and_any_bots_get_the_same_starts(variant):
    short = cl.Rules(turn_limit=12)
    chosen = cl.play(variant, rules=short, seed=3)
    dealt = cl.play(variant, rules=short.replace(random_starts=True), seed=3)
    others = cl.play(variant, rules=dealt.rules, seed=3, bots=["random", "sprinter", "builder", "random"])
    rolls = [[move.roll for move in game.moves if move.kind == "roll"] for game in (chosen, dealt)]
    assert (dealt.board, rolls[1]) == (chosen.board, rolls[0])
    assert starts_of(others) == starts_of(dealt) != starts_of(chosen)


@pytest.mark.parametrize("variant", RACES)
def test_a_file_holds_the_dealt_starts_whatever_its_seed(variant, tmp_path):
    path = tmp_path / "game.toml"
    game = cl.play(variant, rules=DEALT.replace(turn_limit=8), seed=3)
    game.save(path)
    text = path.read_text(encoding="utf-8")
    assert text.startswith("format = 2")
    path.write_text(text.replace("seed = 3", "seed = 4"), encoding="utf-8")
    assert cl.load(path).moves == game.moves
    path.write_text(text.replace(f"red start {starts_of(game)[0]}", "red start"), encoding="utf-8")
    with pytest.raises(cl.GameError, match="needs the tile that was dealt"):
        cl.load(path)


def test_a_start_needs_its_tile_unless_it_is_dealt():
    game = cl.Game("rally", rules=cl.Rules(random_starts=False), seed=1)
    assert str(game).startswith("format = 1")
    with pytest.raises(cl.CatanError, match="name the tile, as in start S1"):
        game.play("start")
    assert game.moves == ()


def test_a_real_tables_deal_can_be_typed_but_a_bot_cannot_pick():
    game = cl.Game("rally", rules=DEALT, seed=1)
    assert list(map(str, game.legal_moves())) == ["red start"]
    game.play("start S4")
    with pytest.raises(cl.RuleError, match="tile of its own"):
        game.play("start S4")
    with pytest.raises(cl.GameError, match="names its own chance outcome"):
        cl.play_on(game, bots=[lambda view: "start S2"] * 4)


@pytest.mark.slow
@pytest.mark.parametrize("variant", RACES)
def test_advice_and_the_expert_leave_the_start_to_chance(variant):
    game = before_the_starts(variant)
    hints = cl.hints(game)
    assert not hints.moves
    assert "dealt at random" in hints.note
    begun = cl.Game(variant, rules=DEALT, seed=game.seed)  # under a turn limit of 1, play-outs would have no winner
    begun.play(begun.legal_moves()[0])
    assert cl.win_chances(begun, games=36).table["mean"].sum() == pytest.approx(1)
    with_expert = cl.play(variant, bots=["expert", *["planner"] * 3], rules=game.rules, seed=game.seed)
    assert starts_of(with_expert) == starts_of(cl.play_on(game))


@pytest.mark.parametrize("real_dice", [False, True])
def test_the_lab_deals_a_start_or_asks_which_was_dealt(real_dice):
    user = User(lab := cl.lab(cl.Racer(cl.Board.beginners(), rules=DEALT), view="table", alone=True))
    user.set("Seed", "1")
    user.press("from a real table" if real_dice else "random", "new game")
    user.click("S4")
    if real_dice:
        assert "Which start was dealt to blue?" in user.text
        user.press("S1")
        assert lab.game.player("blue").start == "S1"
    else:
        assert (lab.game.moves, user.is_refused) == ((), True)
        user.press("draw a start")
    by_seed = cl.Game("rally", rules=DEALT, seed=1).play("start").place
    assert lab.game.player("red").start == ("S4" if real_dice else by_seed)
