import re

import pytest
from support.cases import long
from support.games import midgame
from support.masking import is_possible

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.game.loading import read


def unseen(game):
    """Its file as red would have typed it."""
    text = re.sub(r"(?m)^(?!red)(\w+ buy) \w+", r"\1 ?", str(game))
    return re.sub(r"(?m)^(?!red)(\w+ robber \w+ steals) \w+ (from (?!red))", r"\1 ? \2", text)


@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
@pytest.mark.parametrize("seed", [0, long(1), 2, 3])
def test_a_game_typed_from_one_seat_is_filled_in(variant, seed):
    game = cl.play(variant, seed=seed)
    text = unseen(game)
    guessed = read(text)
    assert (len(guessed.moves), len(guessed.guesses)) == (len(game.moves), text.count("?"))
    assert guessed.player("red").hand == game.player("red").hand or variant == "base"
    assert read(str(guessed)) == guessed
    assert is_possible(guessed.record, game.record.table)


def test_a_later_move_shows_a_stolen_card_and_an_impossible_one_changes_nothing():
    blue = {"settlements": ["A1-A2-B2"], "hand": "3 wool 1 brick"}
    game = midgame(red={"settlements": ["C1-C2-D1"], "hand": "1 wood"}, blue=blue, rolled=False)
    game.play("roll 7")
    assert str(game.play("robber B2 steals ? from blue")) == "red robber B2 steals ? from blue"
    assert (game.player("red").hand, game.player("blue").hand) == ({"wood": 1, "?": 1}, {"wool": 2, "?": 1})
    before = game.moves
    with pytest.raises(cl.RuleError, match="a city takes"):
        game.play("city C1-C2-D1")
    assert game.moves == before
    game.play("road C2-D1")
    assert (game.player("blue").hand, game.guesses) == ({"wool": 3}, (2,))


def test_a_guess_that_a_file_names_is_kept_and_binds_nothing():
    game = shopper(0)
    game.play("buy point?")
    assert (str(game.moves[0]), game.player("red").cards, game.player("red").points) == ("red buy point?", ("?",), 1)
    for move in ("end", "roll 2", "end", "roll 2", "end", "play knight"):
        game.play(move)
    assert read(str(game)).player("red").knights == 1


def test_a_file_that_no_guess_saves_names_its_move():
    game = midgame(red={"hand": "1 wool 1 grain 1 ore"})
    game.play("buy ?")
    with pytest.raises(cl.GameError, match=r"move 2, .*no choice for the unknown cards"):
        read(str(game).replace("?\n", "?\nred play monopoly ore\n"))


def onlooker(game):
    """Its file with no purchase seen."""
    return re.sub(r"(?m)^(\w+ buy) \w+", r"\1 ?", str(game))


def with_line(text, line):
    head, _, tail = text.rpartition('"""')
    return f'{head}{line}\n"""{tail}'


@pytest.mark.parametrize("bots", ["planner", pytest.param("random", marks=pytest.mark.slow)])
@pytest.mark.parametrize("seed", range(4))
def test_an_onlooker_records_the_win(bots, seed):
    game = cl.play("base", bots=[bots] * 4, seed=seed, rules=cl.Rules(turn_limit=3000))
    text = with_line(onlooker(game), f"{game.winner} wins")
    told = read(text)
    assert (told.winner, told.ended_by, len(told.guesses)) == (game.winner, "points", text.count("?"))
    again = read(str(told))
    assert (again, again.winner) == (told, game.winner)


def shopper(purchases, points=4):
    """Red has one point, and has bought cards unseen."""
    red = {"settlements": ["A1-A2-B2"], "hand": "7 wool 6 grain 6 ore"}
    game = midgame(rules=cl.Rules(points=points, hand_limit=20), red=red)
    for _ in range(purchases):
        game.play("buy ?")
    return game


def test_a_win_settles_several_guesses_for_good():
    game = shopper(4)
    for move in ("end", "roll 2", "end", "roll 2", "end", "roll 2", "play monopoly wool", "buy ?"):
        game.play(move)
    assert game.winner is None
    assert str(game.play("red wins")) == "red wins"
    assert game.player("red").cards == ("point", "point", "point", "?")
    assert game.move_table.sentence.iloc[-1] == "red shows the point cards that win. red wins on points!"
    for settled in (game, read(str(game))):
        with pytest.raises(cl.RuleError, match="red has won"):
            settled.play("end")
        settled.play("red wins")
        assert (settled.winner, len(settled.moves)) == ("red", 13)
    game.undo()
    game.play("end")
    assert game.winner is None


@pytest.mark.parametrize(
    ("purchases", "points", "moves", "name", "cause"),
    [
        (2, 4, [], "red", "takes 4 points, and red has 1"),
        (6, 7, [], "red", "takes 7 points"),  # the deck has only five
        (3, 4, [], "blue", "it is red's turn"),
        (3, 4, ["end"], "red", "it is blue's turn"),
        (3, 4, ["trade 4 wool for 1 wood"], "red", "takes 4 points"),  # the game would have ended before
    ],
)
def test_a_win_that_no_cards_make_true_is_refused(purchases, points, moves, name, cause):
    game = shopper(purchases, points)
    for move in moves:
        game.play(move)
    before = game.moves
    with pytest.raises(cl.RuleError, match=f"{name} has not won: .*{cause}"):
        game.play(f"{name} wins")
    assert (game.moves, game.winner) == (before, None)
    with pytest.raises(cl.GameError, match=f"move {len(before) + 1}, .*has not won"):
        read(with_line(str(game), f"{name} wins"))


@pytest.mark.parametrize("variant", ["base", "rally", "regatta"])
def test_a_win_that_is_already_true_adds_nothing(variant):
    game = cl.play(variant, seed=1)
    text, loser = str(game), next(name for name in game.players if name != game.winner)
    assert str(read(with_line(text, f"{game.winner} wins"))) == text
    game.play(f"{game.winner} won!")
    assert str(game) == text
    with pytest.raises(cl.RuleError, match=f"{loser} has not won: {game.winner} has"):
        game.play(f"{loser} wins")


@pytest.mark.parametrize(("purchases", "ending"), [(0, "to move"), (1, "(1 card guessed)"), (2, "(2 cards guessed)")])
def test_check_counts_its_guesses(purchases, ending, tmp_path, capsys):
    shopper(purchases).save(tmp_path / "a.toml")
    assert main(["check", str(tmp_path / "a.toml")]) == 0
    assert capsys.readouterr().out.endswith(f"{ending}\n")


def test_a_card_with_no_name_is_a_guess_in_a_file_and_drawn_in_play():
    game = shopper(0)
    assert read(with_line(str(game), "red buys dev card")).guesses == (1,)
    assert (game.play("buys dev card"), game.guesses) == (shopper(0).play("buy"), ())
