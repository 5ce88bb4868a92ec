"""The lab's table, without a browser."""

import random
import re
from pathlib import Path

import pytest
from support.cases import long
from support.games import RICH, midgame
from support.lab_user import User, assert_code_prints_the_screen
from support.masking import CardBuyer, assert_exact, enter_at_table, seen_by

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.game import loading
from catan_lab.game.history import CARD_NAMES
from catan_lab.widgets.lab.drafts import Drafts
from catan_lab.widgets.lab.match import Moment, TableState

TABLES = Path(__file__).parents[1] / "game" / "tables"
NOT_MOVES = ("show the code", "set-up", "file", "mend a move", "hints and chances", "count cards", "weigh", "review")


def new_table(race="Rally", dice="random", seats=("person",), seed="1"):
    user = User(cl.lab(view="table", alone=True))
    user.press(race, dice)
    for seat, controller in enumerate(seats, 1):
        user.set(f"Seat {seat}", controller)
    user.set("Seed", seed)
    user.press("new game")
    return user


def at_real_table(game):
    user = User(cl.lab(game))
    user.press("set-up", "from a real table", "go on with this game")
    return user


def pick(user, row, cards):
    _, *buttons = user.lab._table._moves._pick_rows[row.lower()].widget.children
    for kind, count in cards.items():
        for _ in range(count):
            buttons[(*RESOURCES, "?").index(kind)].click()


def random_step(user, rng, skipped=NOT_MOVES, wrong_clicks=0.1):
    """A button, a lit place, or now and then any place."""
    labels = [label for label in user.buttons if not label.startswith(skipped)]
    weights = [6 if label in ("end turn", "roll", "discard", "clear") else 1 for label in labels]
    if rng.random() < wrong_clicks:
        return "click", rng.choice(sorted(user.map._targets))
    if user.lit and (not labels or rng.random() < 0.4):
        return "click", rng.choice(sorted(user.lit))
    return "press", rng.choices(labels, weights)[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("race", "dice", "second"),
    [
        long("Rally", "random", "random"),
        long("Regatta", "from a real table", "person"),
        ("Rally", "from a real table", "unseen opponent"),
    ],
)
def test_random_clicks_at_the_table_meet_no_fault(race, dice, second):
    user, rng = new_table(race, dice, ("person", second)), random.Random(1)
    for _ in range(200):
        if user.lab.game.winner:
            break
        do, what = random_step(user, rng, (*NOT_MOVES, "undo"))
        getattr(user, do)(what)
        assert "lit" not in user.notice.split() or user.lit
    assert user.lab.game.turn > 4


def shuffled_rivals(rng, variant, viewer):
    """A position in which all but the viewer hold other cards with each `rng`, in piles of the same sizes."""
    parts = {}
    places = [
        ("A1-A2-B2", "A2-B2", "A2"),
        ("B3-B4-C4", "B3-C4", "B3"),
        ("C1-C2-D1", "C2-D1", "C2"),
        ("D2-D3-E2", "D2-D3", "B1"),
    ]
    for name, (corner, side, tile) in zip(("red", "blue", "white", "orange"), places, strict=True):
        own = random.Random(0) if name == viewer else rng
        parts[name] = {
            "settlements": [corner],
            "roads": [side],
            "hand": " ".join(f"1 {kind}" for kind in own.choices(RESOURCES, k=8)),
        }
        if variant == "rally":
            stash = " ".join(f"1 {kind}" for kind in own.choices(RESOURCES, k=2))
            parts[name] |= {"at": tile, "stash": stash, "cards": [own.choice(["knight", "point"])]}
        else:
            parts[name]["start"] = "S18"
    return cl.Game(variant, board=cl.Board.beginners(), seed=3, position={"players": parts})


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "seed"), [("rally", 0), long("rally", 1), long("regatta", 0), long("regatta", 1)])
def test_games_that_differ_only_in_others_hidden_cards_show_the_same_screens(variant, seed):
    rng = random.Random(seed)
    users = [at_real_table(shuffled_rivals(rng, variant, viewer="red")) for _ in range(2)]
    # Monopoly shows, in the open, what the others held.
    skipped = (*NOT_MOVES, "show blue", "show white", "show orange", "redo", "play Monopoly")
    refusals = 0
    for _ in range(120):
        do, what = random_step(users[0], rng, skipped, wrong_clicks=0.2)
        for user in users:
            getattr(user, do)(what)
        refusals += users[0].is_refused
        if users[0].is_refused != users[1].is_refused:
            refused, allowed = sorted(users, key=lambda user: not user.is_refused)
            assert refused.notice == "that move was refused: the cards do not allow it"
            allowed.press("undo")
            users = [User(cl.lab(user.lab.game)) for user in users]  # with no half-made choice in either
        assert users[0].everything_sent() == users[1].everything_sent()
    assert refusals > 3
    for user in users:
        user.press("show the code")
        user.open("Board and pieces")
    assert users[0].everything_sent() == users[1].everything_sent()


def test_hidden_cards_stay_hidden():
    game = midgame("rally", red={"hand": "1 wool 1 grain 4 ore"}, blue={"hand": "7 brick"})
    for move in ("buy monopoly", "stash 3 ore", "end"):
        game.play(move)
    user = User(cl.lab(game))
    assert "7 brick" not in user.text
    assert not user.lab.racer.hand
    user.press("show blue's cards")
    assert "7 brick" in user.text
    assert re.search("red stashes 3 cards.* red buys a card", user.text)
    assert not re.search("onopoly|3 ore", str(user.everything_sent()) + user.lab.code)
    user.press("hide blue's cards")
    assert "7 brick" not in str(user.everything_sent())


def test_no_refusal_names_a_hidden_hand():
    blue = {"settlements": ["B3-B4-C4"], "hand": "3 brick 3 ore"}
    white = {"hand": "3 wool"}  # or counting the bank would show blue's hand
    user = at_real_table(midgame("rally", red={"hand": "1 wood", "cards": ["knight"]}, blue=blue, white=white))
    user.press("show red's cards")
    pick(user, "Give", {"wood": 1})
    pick(user, "Get", {"wool": 1})
    notices = [user.press("offer to blue", "accept")]
    user.press("decline", "play a knight")
    user.click("B3")
    notices.append(user.press("wool"))
    assert notices == ["that move was refused: the cards do not allow it"] * 2
    user.press("ore")
    user.press("undo", "undo", "undo")
    assert "wood" not in user.click("A1-S1-S2")


@pytest.mark.slow
def test_every_legal_move_can_be_clicked():
    red = {"settlements": ["A1-A2-B2"], "roads": ["A2-B2", "B2-B3"], "hand": RICH, "at": "A2"}
    game = midgame("rally", red=red | {"cards": ["knight", "roads", "plenty", "monopoly"]}, blue={"hand": "1 ore"})
    examples = {(move.kind, move.card): move for move in game.legal_moves()}
    for move in examples.values():
        user = User(cl.lab(game))
        user.press("show red's cards")
        pick(user, "Give", move.gives)
        pick(user, "Get", move.gets)
        labels = {
            "trade": "trade with the bank",
            "offer": f"offer to {move.other}",
            "buy": "buy one",
            "end": "end turn",
        }
        if move.place:
            assert move.place in user.lit
            user.click(move.place)
        elif move.card:
            user.press(f"play {CARD_NAMES[move.card]}" + (f" on {move.resource}" if move.resource else ""))
        else:
            user.press(labels.get(move.kind, move.kind))
        if move.other:
            user.press("accept")
        assert user.lab.game.moves[0]._replace(card=move.card) == move
    assert len(examples) == 13


def test_an_ordinary_turn_at_a_real_table_takes_two_clicks():
    user = at_real_table(midgame("regatta"))
    user.press("end turn", "8", "end turn", "5", "end turn")
    assert list(map(str, user.lab.game.moves[1:])) == ["blue roll 8", "blue end", "white roll 5", "white end"]


def test_a_mended_roll_keeps_the_later_moves_that_stay_legal():
    game = midgame(
        "rally", red={"settlements": ["A1-A2-B2"], "roads": ["A2-B2"], "hand": "1 wood"}, top={"rolled": False}
    )
    lines = ["red roll 6", "red road B2-B3", "red end", "blue roll 10", "blue end"]
    for line in lines:
        game.play(line)
    user = at_real_table(game)

    def mend_first_roll(total):
        user.press("mend a move")
        user.field("Which").label = "move 1, turn 1: red rolled 6"
        return user.press(total)

    assert "red's road on B2-B3 in turn 1." in mend_first_roll("5")
    assert list(map(str, user.lab.game.moves)) == ["red roll 5", *lines[2:]]
    user.press("undo")
    assert "First record what is due" in mend_first_roll("7")
    reopened = User(cl.lab(loading.read(str(user.lab.game))))  # as from a file or a draft
    for one in (user, reopened):
        one.click("D3")
        assert list(map(str, one.lab.game.moves)) == ["red roll 7", "red robber D3", *lines[2:]]
    user.press("undo", "undo")
    assert user.lab.game == game
    user.press("redo", "redo")
    assert user.lab.game.robber == "D3"


@pytest.mark.parametrize(
    ("dice", "seats"),
    [
        ("from a real table", ("person", "unseen opponent", "person", "person")),
        ("random", ("person", "sprinter", "random", "planner")),
    ],
)
def test_a_saved_game_reopens_with_its_players_and_its_dice(dice, seats, tmp_path):
    user = new_table("Regatta", dice, seats)
    user.press("file")
    user.set("File", str(tmp_path / "ours.toml"))
    user.press("save")
    uploader = User(cl.lab(view="table"))
    uploader.upload(user.download())
    for reopened in (cl.lab(cl.load(tmp_path / "ours.toml")), uploader.lab):
        now = reopened._table.table.now
        assert (now.controllers, now.real_dice) == (seats, dice != "random")


@pytest.mark.parametrize("is_typed", [False, True])
def test_no_roll_is_made_up_in_a_game_that_was_typed_in(is_typed):
    game = midgame("regatta", top={"rolled": False})
    drawn = game.at(0).play("roll").roll
    game.play(f"roll {next(total for total in (5, 6) if total != drawn) if is_typed else drawn}")
    while game.legal_moves("robber"):
        game.play(game.legal_moves("robber")[0])
    game.play("end")
    assert ("roll" in User(cl.lab(game)).buttons) != is_typed


def test_the_set_up_takes_the_players_own_names_and_order():
    user = User(cl.lab(view="table"))
    for seat, name in enumerate(["blue", "Ann Lee", ""], 1):
        user.set(f"Name {seat}", name)
    user.set("Seat 4", "nobody")
    assert "a name is one word" in user.press("new game")
    user.set("Name 2", " Ann ")
    user.press("new game")
    assert user.lab.game.players == ("blue", "Ann", "white")
    user.press("set-up")
    user.set("Name 2", "Bo")
    assert "other names need a new game" in user.press("go on with this game")


def test_a_failed_weighing_says_why_and_asks_for_nothing_off_the_screen(monkeypatch):
    def refuse(*_arguments, **_options):
        raise cl.RuleError("no choice can be named", remedy="list the moves to weigh")

    monkeypatch.setattr("catan_lab.widgets.lab.table_panels.weigh", refuse)
    user = User(cl.lab(midgame("rally")))
    user.press("show red's cards", "weigh my choices")
    assert "There is no answer: no choice can be named." in user.text
    assert "Playing each choice out" not in user.text
    assert user.notice.startswith("red: ")


def test_a_finished_game_marks_its_winner_and_numbers_every_move_in_the_log():
    game = cl.play("rally", seed=1, rules=cl.Rules(finish=["B2", "B3"]))
    user = User(cl.lab(game))
    assert f"{game.winner} winner" in user.text
    log = user.html.partition('class="log"')[2].partition("</div>")[0]
    numbered = re.findall(r'<span class="note">(\d+)</span> (?:Turn \d+: )?(\w+)', log)
    assert numbered[::-1] == [(str(number), move.player) for number, move in enumerate(game.moves, 1)]
    assert "winner" not in User(cl.lab(game.at(len(game.moves) - 1))).text


def test_a_new_game_asks_first_and_can_be_undone():
    user = new_table(seats=("person",) * 4)
    user.click("S2")
    running = user.lab.game
    user.press("set-up")
    user.set("Seed", "")
    user.press("new game", "new game", "cancel")
    assert user.lab.game == running
    user.press("new game", "start the new game")
    assert user.lab.game.moves == ()
    user.press("undo")
    assert user.lab.game == running


def test_a_save_asks_before_it_replaces_anything_but_its_own_past(tmp_path):
    user, path = User(cl.lab(midgame("rally"))), tmp_path / "ours.toml"
    path.write_text("ours")
    user.press("file")
    user.set("File", str(path))
    user.press("save", "save")
    assert path.read_text() == "ours"
    user.press("replace it", "end turn", "save")
    assert cl.load(path) == user.lab.game
    user.press("undo", "save")
    assert "replace it" in user.buttons
    assert "more than this game" in user.text


def with_illegal_second_move():
    game = cl.Game("rally", seed=1)
    for _ in range(3):
        game.play(game.legal_moves()[0])
    return str(game).replace(str(game.moves[1]), "blue end")


def test_the_moves_after_an_illegal_one_are_not_dropped_unsaid(tmp_path):
    user, path = User(cl.lab(midgame("rally"))), tmp_path / "ours.toml"
    path.write_text(typed := with_illegal_second_move())
    user.press("file")
    user.set("File", str(path))
    user.press("open")
    assert "save or download from here lacks that move and all after it" in user.notice
    user.press("set-up", "new game")
    assert "is not saved" in user.text
    user.press("cancel", "file", "save")
    assert f"Move 2 of {path} is not legal. That move and all after it would be lost." in user.text
    assert path.read_text() == typed
    user.press("replace it")
    assert len(cl.load(path).moves) == 1


def test_a_draft_with_an_illegal_move_is_kept():
    earlier = Drafts()
    earlier.keep("game", typed := with_illegal_second_move())
    earlier.leave()
    draft = Drafts().left("game")[0]
    user = User(cl.lab())
    user.press("bring it back")
    assert "Move 2 of the file is not legal" in user.notice
    assert draft.path.read_text() == typed


@pytest.mark.slow
def test_it_takes_over_a_replay_undoes_and_keeps_names_as_text():
    game = cl.play("regatta", seed=1, players=["<i>x</i>", "b", "c", "d"])
    user = User(cl.lab(cl.replay(game, move=20)))
    user.press("roll", "end turn")
    while "decline" in user.buttons:
        user.press("decline")
    assert user.lab.game.turn == 5
    while len(user.lab.game.moves) > 21:
        user.press("undo")
    assert user.lab.game == game.at(21)
    assert "<i>" not in user.html
    assert "<i>x</i>" in user.text


@pytest.mark.slow
def test_the_code_prints_the_table_and_all_stays_in_sight(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    whole = cl.play("rally", seed=1, rules=cl.Rules(finish=["B2", "B3"]))
    last_roll = max(number for number, move in enumerate(whole.moves, 1) if move.kind == "roll")
    for game, buttons in (
        (whole.at(last_roll), ["hints and chances"]),
        (whole, ["review the game, with everyone's cards"]),
    ):
        user = User(cl.lab(game))
        user.press(*buttons, "file")
        user.set("File", f"{len(game.moves)}.toml")
        user.press("save", "file")
        assert all(part in user.text for part in ("played by", " rolled ", "'s hand:", " rolls "))
        assert assert_code_prints_the_screen(user, capsys)["game"] == game


def test_the_thief_can_choose_an_opponent_with_no_cards(board):
    players = {
        "red": {"at": "S1"},
        "blue": {"at": "S2", "settlements": ["A1-A2-B2"], "hand": "1 ore"},
        "white": {"at": "B2"},
    }
    game = cl.Game("rally", board=board, players=list(players), position={"players": players})
    game.play("roll 7")
    user = User(cl.lab(game))
    user.click("B2")
    assert {"take nothing", "rob blue's hand"} <= set(user.buttons)


def test_the_table_shows_unknown_cards_as_unknown():
    red = {"settlements": ["A1-A2-B2"], "hand": "1 ore 8 ?", "stash": "5 ?", "cards": ["?"]}
    game = midgame("rally", red=red, blue={"hand": "3 ?"}, top={"turn": "blue", "seen_by": "red"})
    for move in ("buy ?", "end", "roll 3", "end", "roll 3"):
        game.play(move)
    user = User(cl.lab(game, alone=True))
    for part in ("hand: 1 ore 8 unknown", "stash: 5 unknown", "cards: 1 unknown", "blue buys an unknown card."):
        assert part in user.text
    assert user.lab._table.table.now.controllers == ("person", "unseen opponent", "unseen opponent")
    user.press("play Monopoly on ore")  # blue has paid all three cards, so there is nothing to ask
    assert str(user.lab.game.moves[-1]) == "red play monopoly ore"


def test_a_guess_is_not_shown_as_certain_and_a_harbour_takes_only_its_own_resource():
    blue = {"settlements": ["B3-B4-C4"], "hand": "2 grain 2 ore"}
    game = midgame("regatta", red={"hand": "1 grain", "start": "S2"}, blue=blue, top={"rolled": False})
    for move in ("roll 7", "robber B3 steals ? from blue"):
        game.play(move)
    user = User(cl.lab(game))
    user.press("show red's cards")
    assert "hand: 1 grain 1 unknown" in user.text
    assert "steals an unknown card" in user.text
    assert [label for label in user.buttons if label.startswith("sail")] == ["sail grain"]


def last_move(user):
    return str(user.lab.game.moves[-1])


def test_the_table_asks_for_a_haul_and_counts_the_cards(capsys, tmp_path):
    user = User(cl.lab(cl.load(TABLES / "monopoly.toml").at(1)))
    assert user.lab._table.table.now.controllers == ("person", "unseen opponent", "unseen opponent")
    user.press("count cards", "play Monopoly on wool")
    assert "How much wool did blue hand over?" in user.text
    user.press("3", "2")
    assert last_move(user) == "red play monopoly wool, 3 from blue, 2 from white"
    assert "hand: 5 wool" in user.text
    assert re.search(r"red 0 0 5 0 0 blue \d\.\d \d\.\d 0 ", user.text)
    user.press("end turn", "2", "mend a move")
    user.field("Which").label = "move 2, turn 1: red's Monopoly, 2 from white"
    assert user.press("4").startswith("Move 2 is mended. All later moves were kept.")
    assert "hand: 8 wool" in user.text  # the 2 has paid one


def test_the_table_asks_what_a_stash_paid_and_then_offers_the_theft():
    user = User(cl.lab(cl.load(TABLES / "before_a_drive.toml")))
    user.press("5")
    user.click("C4")
    assert "did blue's stash pay for C4?" in user.text
    user.press("2")
    user.click("D4")
    user.press("2", "unseen", "stash", "end turn", "7")
    user.click("A3")
    user.press("rob blue's hand")
    assert last_move(user) == "white robber A3 steals ? from blue"


def test_the_table_asks_what_the_bank_paid_only_if_it_may_be_short():
    red, white = {"settlements": ["B2-C2-C3"]}, {"hand": "12 brick 7 ?"}
    user = User(cl.lab(midgame("rally", rolled=False, red=red, blue={"hand": "1 ?"}, white=white)))
    user.press("6")
    assert {"in full", "0 brick"} <= set(user.buttons)
    user.press("0 brick")
    assert (last_move(user), user.lab.game.player("red").hand) == ("red roll 6, bank pays 0 brick", {})
    user.press("end turn", "11")
    assert last_move(user) == "blue roll 11"


def test_a_discard_that_rests_on_an_unsaid_haul_may_be_made_or_left_out():
    game = cl.load(TABLES / "after_monopoly.toml")
    for move in ("end", "roll 4", "end", "roll 4", "end", "roll 8", "stash 5 grain", "end", "roll 7"):
        game.play(move)
    user = User(cl.lab(game))
    assert re.search(r"white unseen opponent \S+ \d to \d", user.text)
    user.press("white discards", "unseen", "1 unseen", "2 unseen", "3 unseen", "discard")
    assert last_move(user) == "white discard 4 ?"
    user.press("undo", "nobody else discards")
    user.click("E3")
    assert user.lab.game.robber == "E3"
    user.press("mend a move")
    (haul,) = (label for label, _ in user.field("Which").options if "Monopoly" in label)
    user.field("Which").label = haul
    moves = user.lab.game.moves
    user.press("2", "5")
    assert cl.lab(loading.read(str(user.lab.game))).game.moves == moves  # saved in the middle of the questions
    user.press("6")
    assert "red play monopoly wool, 2 from blue, 5 from white, 6 from orange" in str(user.lab.game)


def test_a_stashed_count_and_a_desert_roll_can_be_mended():
    blue = {"at": "C3", "hand": "9 ?"}
    user = User(cl.lab(midgame("rally", blue=blue, top={"turn": "blue"})))
    user.press("unseen", "stash")
    user.click("D2")
    user.press("9", "end turn", "mend a move")
    user.field("Which").label = "move 1, turn 1: blue stashed 1 unseen"
    user.press("2", "mend a move")
    user.field("Which").label = "move 2, turn 1: blue rolled 9 for D2"
    assert "wait for your answer" in user.press("3")
    user.press("1")
    assert list(map(str, user.lab.game.moves)) == ["blue stash 2 ?", "blue drive D2 roll 3, 1 from stash", "blue end"]


@pytest.mark.parametrize(
    ("variant", "bot", "share"), [("rally", "sprinter", 0), ("rally", CardBuyer, 0.4), long("regatta", "planner", 0.4)]
)
def test_a_whole_game_goes_in_through_what_the_table_offers(variant, bot, share):
    start, lines = seen_by(cl.play(variant, bots=[bot] * 4, seed=3), "red", share)
    table = TableState()
    table.open(Moment(start, ("person", *["unseen opponent"] * 3), real_dice=True))
    for line, real in lines:
        enter_at_table(table, line)
        assert_exact(table.now.game, real, "red")
    assert table.now.stopped


def test_an_unseen_theft_can_be_named_later_and_the_mending_closes_as_play_goes_on():
    red, blue = {"settlements": ["B3-B4-C4"], "hand": "1 wool 1 ore"}, {"hand": "2 ?"}
    user = User(cl.lab(midgame("rally", rolled=False, top={"turn": "blue"}, red=red, blue=blue)))
    assert user.lab._table.table.now.controllers == ("person", "unseen opponent", "unseen opponent")
    user.press("7")
    user.click("B3")
    user.press("not seen", "mend a move", "end turn")
    assert "was really" not in user.text
    user.press("mend a move")
    assert user.field("Which").label == "move 2, turn 1: blue robbed red of an unseen card"
    user.press("wool")
    assert user.lab.game.player("red").hand == {"ore": 1}
