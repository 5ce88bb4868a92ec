"""The lab without a browser: its controls are read from the screen that it writes."""

import json
import random
import re
import threading
from html import unescape

import pytest
from support.games import RICH, midgame

import catan_lab as cl
from catan_lab.widgets.lab import answers, ring_pane


def act(lab, *action):
    lab._act(lab.view, *action)
    lab.wait()
    return lab._notice


def text(lab):
    return unescape(re.sub(r"<[^>]*>", " ", lab._html))


def controls(lab):
    pressed = re.findall(r'<(?:button|circle)([^>]*)data-do="([^"]*)"([^>]*)>', lab._html)
    return [
        json.loads(unescape(do))
        for before, do, after in pressed
        if "data-from" not in after and ("cx=" not in before or "role=" in before)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "clicks"),
    [
        ("board", [("page", "board"), ("click", "A1"), ("rule", "laps", 1), ("cards", "hand", "ore", 2)]),
        ("routes", [("start", "S3"), ("click", "A2"), ("click", "B2"), ("click", "C2-D2")]),
        ("regatta", [("click", "S8"), ("tolls", 10), ("click", "C1-C2-D1")]),
        ("table", [("seed", 1), ("new",), ("save", False, "game.toml")]),
    ],
)
def test_the_code_of_each_view_reproduces_it(view, clicks, me, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure: None)
    lab, names = (
        cl.lab(me.replace(rules=cl.Rules(finish=["B2"])) if view == "routes" else me, view=view, alone=True),
        {},
    )
    for click in clicks:
        act(lab, *click)
        assert not lab._refused
    exec(lab.code, names)
    assert names["game"] == lab.game if view == "table" else names["me"] == lab.racer
    if view == "routes":
        assert all(f"{cl.rally_time(lab.racer, route).mean():.2f}" in text(lab) for route in names["routes"].values())
    if view == "regatta":
        assert f"saves {float(capsys.readouterr().out.split()[-1]):.2f} turns" in text(lab)


@pytest.mark.parametrize(
    ("click", "cause"),
    [
        (("click", "A2-B2-B3"), "distance rule"),
        (("paste", "ore 10, wool 2\nsand 3"), "'sand' is not a resource"),
        (("paste", "\ufffd\ufffdo"), "UTF-8"),
        (("cards", "hand", "ore", -1), "0 or more"),
        (("rule", "tolls", "2"), "two numbers"),
        (("step", True), "nothing to undo"),
    ],
)
def test_a_refused_click_says_why_and_changes_nothing(me, click, cause):
    lab = cl.lab(me, view="board")
    assert cause in act(lab, *click)
    assert (lab.racer, lab._answers.thread) == (me, None)


@pytest.mark.slow
def test_a_late_answer_never_shows_and_old_ones_are_let_go(me, monkeypatch):
    started, go = threading.Event(), threading.Event()

    def slow(racer, buoy, tolls, builds):
        started.set()
        go.wait(60)
        return 100.0 + tolls

    monkeypatch.setattr(ring_pane, "_mean", slow)
    monkeypatch.setattr(answers, "KEPT", 12)
    lab = cl.lab(me, view="regatta")
    started.wait(60)
    lab._act("regatta", "tolls", 17)
    assert 'aria-busy="true"' in lab._html
    go.set()
    lab.wait()
    assert "117.00 turns to go" in text(lab)
    act(lab, "tolls", 16)
    assert len(lab._answers._known) == 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "typed", "second"),
    [("rally", False, "random"), ("regatta", True, "person"), ("rally", True, "planner")],
)
def test_random_clicks_at_the_table_meet_no_fault(variant, typed, second):
    lab, rng = cl.lab(view="table", alone=True), random.Random(1)
    for click in (("variant", variant), ("typed", typed), ("seat", 1, second), ("seed", 1), ("new",)):
        act(lab, *click)
    for _ in range(250):
        if lab.game.winner:
            break
        options = [one for one in controls(lab) if one[0] not in ("view", "code", "set_up", "hints", "undo")]
        kind = rng.choice(sorted({one[0] for one in options}))
        act(lab, *rng.choice([one for one in options if one[0] == kind]))
        assert "fault in Catan Lab" not in lab._html
    assert lab.game.turn > 4


@pytest.mark.slow
def test_every_legal_move_can_be_clicked():
    red = {"settlements": ["A1-A2-B2"], "roads": ["A2-B2", "B2-B3"], "hand": RICH, "at": "A2"}
    game = midgame("rally", red=red | {"cards": ["knight", "roads", "plenty", "monopoly"]}, blue={"hand": "1 ore"})
    examples = {(move.kind, move.card): move for move in game.legal_moves()}
    for move in examples.values():
        lab = cl.lab(game)
        act(lab, "look")
        clicks = [
            ["pick", giving, kind, 1]
            for giving, cards in ((True, move.gives), (False, move.gets))
            for kind in cards
            for _ in range(cards[kind])
        ]
        if move.place:
            clicks.append(["click", move.place])
        elif not clicks:
            clicks.append(["move", str(move)])
        elif move.other:
            clicks.append(["cards", move.card or move.kind, move.other])
        else:
            clicks.append(["cards", move.card or move.kind])
        if move.other:
            clicks.append(["answer", True])
        for click in clicks:
            assert click in controls(lab)
            act(lab, *click)
        assert lab.game.moves[0]._replace(card=move.card) == move
    assert len(examples) == 13


def test_hidden_cards_stay_hidden():
    game = midgame("rally", red={"hand": "1 wool 1 grain 4 ore"}, blue={"hand": "7 brick"})
    for move in ("buy monopoly", "stash 3 ore", "end"):
        game.play(move)
    lab = cl.lab(game)
    assert "show blue's cards" in text(lab)
    assert "<b>7</b>" not in lab._html
    act(lab, "look")
    assert "<b>7</b>" in lab._html
    assert re.search("red stashes 3 cards.* red buys a card", text(lab))
    assert "onopoly" not in lab._html + lab.code
    assert "3 ore" not in lab._html


def test_a_save_asks_before_it_replaces(tmp_path):
    lab, path = cl.lab(midgame("rally")), tmp_path / "ours.toml"
    path.write_text("ours")
    assert "exists" in act(lab, "save", True, str(path))
    assert path.read_text() == "ours"
    act(lab, "save", True, str(path))
    assert cl.load(path) == lab.game


@pytest.mark.slow
def test_it_takes_over_a_replay_undoes_and_keeps_names_as_text():
    game = cl.play("regatta", seed=1, players=["<i>x</i>", "b", "c", "d"])
    lab = cl.lab(cl.replay(game, move=20))
    for move in ("roll", "end"):
        act(lab, "move", move)
    while ["answer", False] in controls(lab):
        act(lab, "answer", False)
    assert lab.game.turn == 5
    act(lab, "undo")
    assert lab.game == game.at(21)
    assert "<i>" not in lab._html


def test_the_thief_can_choose_an_opponent_with_no_cards(board):
    players = {
        "red": {"at": "S1"},
        "blue": {"at": "S2", "settlements": ["A1-A2-B2"], "hand": "1 ore"},
        "white": {"at": "B2"},
    }
    game = cl.Game("rally", board=board, players=list(players), position={"players": players})
    game.play("roll 7")
    lab = cl.lab(game)
    lab._act("table", "look")
    lab._act("table", "click", "B2")
    assert "take nothing" in lab._html
    assert "rob blue&#x27;s hand" in lab._html


def test_the_table_shows_unknown_cards_as_unknown():
    red = {"settlements": ["A1-A2-B2"], "hand": "1 ore 8 ?", "stash": "5 ?", "cards": ["?"]}
    game = midgame("rally", red=red, blue={"hand": "3 ?"}, top={"turn": "blue"})
    for move in ("buy ?", "end", "roll 3", "end", "roll 3"):
        game.play(move)
    lab = cl.lab(game, alone=True)
    act(lab, "look")
    shown = " ".join(text(lab).split())
    for part in ("hand 0 0 0 0 1 8 ?", "stash 0 0 0 0 0 5 ?", "Cards: ?", "blue buys an unknown card."):
        assert part in shown
    act(lab, "move", "red play monopoly ore")
    assert str(lab.game.moves[-1]) == "red play monopoly ore"


def test_a_late_answer_moves_no_row_of_the_routes(me):
    """Or a click that was aimed at one route's button would pin another."""
    lab = cl.lab(me.replace(rules=cl.Rules(finish=["B2"])), view="routes")

    def row_names():
        return re.findall(r"<tr><td>.*?>(cheapest|quickest|yours)</span></td>", lab._html)

    with lab._lock:  # holds the slow answers back
        for click in [("start", "S3"), ("click", "A2"), ("click", "B2")]:
            lab._act(lab.view, *click)
        assert "pin quickest" not in lab._html
        before = row_names()
    lab.wait()
    assert "pin quickest" in lab._html
    assert before == row_names() == ["cheapest", "quickest", "yours"]
