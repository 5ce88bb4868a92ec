"""The lab's views of the board and of both races, without a browser."""

import pickle
import re
import subprocess
import sys
import threading

import ipywidgets
import pytest
from support.games import midgame
from support.lab_user import User, assert_code_prints_the_screen
from support.pictures import drawing_of, texts
from support.samples import random_racer

import catan_lab as cl
from catan_lab._progress import UnwantedError, watched
from catan_lab.board.rules import PLAIN_OPTIONS
from catan_lab.game import loading
from catan_lab.plotting.results import PLANNED
from catan_lab.widgets.lab import regatta_view, route_view, state, table_panels
from catan_lab.widgets.lab.board_pages import RULE_HELP
from catan_lab.widgets.lab.drafts import MOST_DRAFTS, Drafts
from catan_lab.widgets.surface import error_message

SHORT = cl.Rules(finish=["C2", "C4"], laps=1)


def test_the_code_prints_the_board_view(me, capsys):
    user = User(cl.lab(me, view="board"))
    user.set("ore in the hand", 13)
    user.press("board", "ore")
    user.click("A2")
    user.press("pieces")
    assert assert_code_prints_the_screen(user, capsys)["me"] == user.lab.racer != me


@pytest.mark.slow
def test_the_code_prints_the_routes_and_a_roads_savings(me, capsys):
    user = User(cl.lab(me.replace(roads=[], rules=cl.Rules(finish=["B2", "B3"]))))
    user.click("S3", "A3", "B3")
    user.press("pin yours", "tries a road")
    user.click("A2-B2")
    assert "once the road is paid for" in user.text
    assert_code_prints_the_screen(user, capsys)
    user.press("best plan")
    assert_code_prints_the_screen(user, capsys)


@pytest.mark.slow
def test_the_choosing_car_has_a_row_a_line_and_its_forks(me, capsys):
    me = me.replace(rules=cl.Rules(finish=["B2", "B3"]), roads=[], settlements=["B2-B3-C3", "C1-C2-D1"])
    user = User(cl.lab(me))
    user.click("S2")
    race = cl.rally_time(me, "S2")
    saved = cl.rally_time(me, cl.fastest_route(me, "S2")).mean() - race.mean()
    assert saved > 0.1
    assert f"Choosing late saves {saved:.2f} turns on the best fixed route. {race.mean():.2f}" in user.text
    assert f"S2: {race.mean():.2f}" in user.buttons
    user.press("forks", "race times")
    chances = {text for text in texts(drawing_of(race.plot_map())) if text.endswith("%")}
    assert {text for text in texts(user.map._picture) if text.endswith("%")} == chances != set()
    line = user.lab._frames["routes"]._chart.widget.data[2]
    assert line.y == pytest.approx(race.pmf(line.x), abs=1e-5)
    assert list(assert_code_prints_the_screen(user, capsys)["times"]) == ["cheapest", "quickest", "choosing"]
    user.click("A2")
    assert "%" not in "".join(texts(user.map._picture))


@pytest.mark.slow
def test_the_choosing_car_is_solved_after_the_fixed_routes_and_gives_way_to_a_click(me, monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def endless(racer, start):
        started.set()
        try:
            sum(watched(range(10**12), "solving"))
        finally:
            ended.set()

    def wait_until(is_shown):
        while not is_shown():
            assert user.lab._answers.news.wait(60)
            user.lab._link._handle_custom_msg("poll", [])

    monkeypatch.setattr(route_view, "_choosing_mean", endless)
    me = me.replace(rules=cl.Rules(finish=["B2"]))
    user = User(cl.lab(me), is_patient=False)
    wait_until(lambda: user.lab._answers._urgent[0] is endless)
    assert not re.search(r"≈ \d", times_on_screen(user))
    assert f"S2: ≤\N{NO-BREAK SPACE}{cl.rally_time(me, cl.fastest_route(me, 'S2')).mean():.2f}" in user.buttons
    assert started.wait(60)
    user.click("S1", "A1", "B1", "B2")
    assert ended.wait(60)
    yours = cl.rally_time(me, "S1 A1 B1 B2").mean()
    wait_until(lambda: f"{yours:.2f}" in user.text)
    user.open("Board and pieces")


@pytest.mark.slow
def test_the_regatta_colours_the_sites_and_its_code_prints_the_savings(board, capsys):
    me = cl.Racer(
        board,
        settlements=["A1-A2-B2", "C1-C2-D1"],
        roads=["C2-D1"],
        rules=SHORT,
        taken=["A2-B2", "A1-B2", "A1-A2", "C1-C2", "C1-D1"],
    )
    user = User(cl.lab(me, view="regatta"))
    user.lab.wait()
    assert user.lab.buoy == cl.rank_starts(me, "regatta").table.index[0]
    plain = cl.regatta_time(me, user.lab.buoy).mean()
    shades = user.lab._regatta._shades()
    assert all(user.map._targets[corner]["fill"] == shades[corner] for corner in set(shades) - set(me.settlements))
    shade_and_saving = [
        (
            regatta_view._SHADES.index(shades[corner]),
            plain - cl.regatta_time(me, user.lab.buoy, builds=builds).mean(),
        )
        for corner, builds in regatta_view._builds_by_corner(me).items()
    ]
    assert len({shade for shade, _ in shade_and_saving}) > 2
    assert all(
        saved < other + 0.2 for shade, saved in shade_and_saving for darker, other in shade_and_saving if shade < darker
    )
    user.click("C1-C2-D1")
    user.set("Tolls paid", 2)
    assert_code_prints_the_screen(user, capsys)


@pytest.mark.slow
def test_routes_opens_on_the_best_start_and_a_dot_draws_its_route(board):
    me = cl.Racer(board, settlements=["A3-B3-B4", "B4-C4-C5"], roads=["A3-B4"], rules=cl.Rules(finish=["B4"]))
    user = User(cl.lab(me))
    user.lab.wait()
    means = cl.rank_starts(me, "rally").table["mean"]
    assert user.buttons[1:5] == [f"{start}: {mean:.2f}" for start, mean in means.items()]
    assert user.lab.routes["quickest"].tiles[0] == means.index[0] != "S2"
    ranked = cl.rank_routes(me, means.index[0]).routes
    user.lab._frames["routes"]._chart._on_click(len(ranked) - 1)
    assert user.lab.routes["yours"] == ranked[-1]


@pytest.mark.slow
def test_a_trial_road_names_and_draws_the_route_that_needs_it(me):
    me = me.replace(roads=[], rules=cl.Rules(finish=["B2", "B3"]))
    user = User(cl.lab(me))
    user.click("S3")
    user.press("tries a road")
    user.click("A2-B2")
    paved = me.replace(roads=[*me.roads, "A2-B2"])
    route = cl.fastest_route(paved, "S3")
    assert f"is {' '.join(route.tiles)}, in {cl.rally_time(paved, route).mean():.2f} turns" in user.text
    assert {f"{step.cards} {step.resource}" for step in route.table.itertuples()} <= set(texts(user.map._picture))
    user.open("Board and pieces")
    user.press("their road")
    user.click("A2-B2")
    user.open("Routes")
    assert "With a road" not in user.text
    assert PLANNED not in user.map._picture


@pytest.mark.slow
def test_a_pin_goes_when_its_route_no_longer_ends_the_race(me, monkeypatch):
    monkeypatch.setattr(route_view, "_choosing_mean", lambda racer, start: 1.0)  # it would take seconds
    user = User(cl.lab(me.replace(rules=SHORT)))
    user.click("S2", "A2", "B2", "C2")
    user.press("pin yours")
    assert "pin 1" in user.lab.routes
    user.open("Board and pieces")
    user.press("rules")
    user.set("finish", "B2")
    user.open("Routes")
    assert list(user.lab.routes) == ["cheapest", "quickest"]
    assert not user.is_refused


@pytest.mark.slow
@pytest.mark.parametrize("view", ["routes", "regatta"])
def test_with_no_pieces_it_says_to_place_one(board, view):
    user = User(cl.lab(cl.Racer(board, rules=SHORT), view=view))
    user.lab.wait()
    assert "Place one under Board and pieces" in user.text
    assert not user.is_refused
    exec(user.lab.code, {})


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda user: user.click("A2-B2-B3"), "distance rule"),
        (lambda user: user.upload("ore 10, wool 2\nsand 3"), "'sand' is not a resource"),
        (lambda user: user.upload("ore 10".encode("utf-16")), "UTF-8"),
        (lambda user: user.upload(b" " * 5_000_001), "over the limit"),
        (lambda user: user.upload(str(cl.Game("rally"))), "open it at the table"),
        (lambda user: user.set("ore in the hand", -1), "0 or more"),
        (lambda user: user.set("ore in the hand", 1.5), "1.5 is not a whole number"),
        (lambda user: user.press("players") and user.set("Knights played", 0.5), "0.5 is not a whole number"),
        (lambda user: user.press("rules") and user.set("tolls", "2"), "two numbers"),
        (lambda user: user.press("rules") and user.set("laps", "two"), "whole number"),
        (lambda user: user.press("board") and user.set("Random, from seed", "x"), "whole number"),
        (lambda user: user.press("races", "sets a price") and user.set("New price, in cards", 20), "0 to 19"),
        (lambda user: user.press("players", "go on from here at the table"), "red's car is not on the map"),
    ],
)
def test_a_refused_step_says_why_and_changes_nothing(me, slip, cause):
    user = User(cl.lab(me, view="board"))
    assert cause in slip(user)
    assert user.is_refused
    assert user.lab.racer == me
    assert "undo" not in user.buttons


def test_a_refused_or_emptied_box_shows_what_holds(me):
    user = User(cl.lab(me.replace(rules=SHORT), view="board"))
    user.set("ore in the hand", 99)
    assert user.field("ore in the hand").value == 0
    user.press("rules")
    user.set("laps", "")
    assert (user.field("laps").value, user.lab.racer.rules.laps) == ("2", 2)
    user.press("board")
    user.set("Random, from seed", "5")
    user.set("Random, from seed", "")
    assert (user.lab.board, user.is_refused) == (cl.Board.random(5), False)


def test_the_view_and_alone_can_be_given_by_position():
    user = User(cl.lab(midgame("rally"), "table", True))
    assert user.widgets(ipywidgets.Tab)[0].titles == ("The table",)


def test_each_rule_has_a_line_of_help():
    user = User(cl.lab())
    user.press("rules")
    for option in PLAIN_OPTIONS:
        assert len(RULE_HELP[option]) > 20
        assert RULE_HELP[option] in user.text


@pytest.mark.parametrize(
    ("made", "in_full", "for_clicking"),
    [
        (
            cl.RuleError("too many hands", remedy="give a looser tolerance"),
            "too many hands; give a looser tolerance",
            "too many hands",
        ),
        (
            cl.RuleError("S1 takes 3 alike", remedy="name it, as in sail wool", rule="G4"),
            "S1 takes 3 alike; name it, as in sail wool (rule G4)",
            "S1 takes 3 alike (rule G4)",
        ),
        (cl.RuleError("A1 is closed; first open it"), "A1 is closed; first open it", "A1 is closed; first open it"),
    ],
)
def test_no_message_tells_someone_who_clicks_to_type(made, in_full, for_clicking):
    for error in (made, pickle.loads(pickle.dumps(made))):
        assert (str(error), error_message(error)) == (in_full, for_clicking)


@pytest.mark.parametrize(
    ("old", "new", "ending", "remedy"),
    [
        ("wood 11", "wood 12", "too many)", "custom=True"),
        ("[position]", "[rules]\nstash = false\n[position]", "red: these rules have no stash", "stash=True"),
    ],
)
def test_a_refused_file_has_its_remedy_in_code_only_outside_the_lab(old, new, ending, remedy):
    text = str(midgame("rally", red={"stash": "1 ore"})).replace(old, new)
    with pytest.raises(cl.CatanError, match=remedy):
        loading.read(text)
    user = User(cl.lab(midgame("rally")))
    user.press("file")
    user.upload(text)
    assert user.notice.rstrip(".").endswith(ending)


def test_the_lab_says_why_there_are_no_hints_and_asks_for_no_code(monkeypatch):
    monkeypatch.setattr(table_panels, "_chances", lambda now, viewer: None)  # they would take seconds
    game = midgame("rally", red={"hand": "2 ?"})
    assert cl.hints(game).note.endswith("or list your moves for weigh.")
    game.notes["lab"] = {"seats": ["person", *["unseen opponent"] * (len(game.players) - 1)]}
    user = User(cl.lab(game))
    user.press("hints and chances")
    assert "No hints: moves cannot be suggested" in user.text
    assert "list your moves" not in user.text


@pytest.mark.slow
def test_a_late_answer_never_shows_and_old_ones_are_let_go(me, monkeypatch):
    started, go = threading.Event(), threading.Event()

    def slow(racer, buoy, tolls, builds):
        started.set()
        go.wait(60)
        return 100.0 + tolls

    monkeypatch.setattr(regatta_view, "_mean", slow)
    monkeypatch.setattr(regatta_view, "_builds_by_corner", lambda racer: {})
    monkeypatch.setattr(state, "KEPT", 14)
    user = User(cl.lab(me, view="regatta"), is_patient=False)
    started.wait(60)
    user.set("Tolls paid", 17)
    assert user.lab._link.status["busy"]
    go.set()
    user.lab.wait()
    assert "117.00 turns to go" in user.text
    for tolls in (16, 15):
        user.set("Tolls paid", tolls)
        user.lab.wait()
    assert len(user.lab._answers._known) == 14


@pytest.mark.slow
def test_a_late_answer_moves_no_pin_button_and_comes_only_when_the_page_asks(me):
    """A click aimed at one route's button would pin another. And some hosts drop what a background thread sends."""
    with pytest.MonkeyPatch.context() as patch:
        senders = set()
        patch.setattr(ipywidgets.Widget, "_send", lambda *_, **__: senders.add(threading.current_thread()))
        user = User(cl.lab(me.replace(rules=cl.Rules(finish=["B2"])), view="board"), is_patient=False)

        def pin_buttons():
            return [one.description for one in user.widgets(ipywidgets.Button) if one.description.startswith("pin")]

        with user.lab._lock:  # holds the slow answers back
            user.open("Routes")
            assert "pin quickest" not in user.buttons
            before = pin_buttons()
        while user.lab._link.status["busy"]:
            user.lab._answers.news.wait(1)
            user.lab._link._handle_custom_msg("poll", [])
    assert "pin quickest" in user.buttons
    assert pin_buttons() == before
    assert senders == {threading.current_thread()}


def times_on_screen(user):
    return " ".join([user.text, *user.buttons])


@pytest.mark.slow
@pytest.mark.parametrize(("title", "variant"), [("Routes", "rally"), ("Regatta", "regatta")])
def test_rough_times_come_with_the_click_and_exact_ones_replace_them(title, variant, monkeypatch):
    monkeypatch.setattr(regatta_view, "_builds_by_corner", lambda racer: {})
    me = random_racer(7, rules=SHORT)
    user = User(cl.lab(me, view="board"), is_patient=False)
    with user.lab._lock:  # holds the slow answers back
        user.open(title)
        rough = dict(re.findall(r"(S\d+): ≈ (\d+)", times_on_screen(user)))
        assert "≈" in user.text.replace("≈ is rough", "")
        assert not re.search(r"\d\.\d", times_on_screen(user))
        assert "quickest" not in user.lab.routes
    user.lab.wait()
    assert not re.search(r"≈ \d", times_on_screen(user))
    exact = cl.rank_starts(me, variant).table["mean"].to_dict()
    assert {start: int(turns) for start, turns in rough.items()} == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("changes", [{"rules": cl.Rules(stash=False)}, {"settlements": [], "roads": []}])
def test_no_rough_time_is_given_where_it_could_be_far_off(me, changes):
    user = User(cl.lab(me.replace(**changes), view="board"), is_patient=False)
    with user.lab._lock:
        user.open("Routes")
        assert "S2: …" in user.buttons
        user.open("Board and pieces")


def test_a_click_ends_the_work_that_it_outdates_and_hides_the_old_times(me, monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def endless(racer, start):
        started.set()
        try:
            sum(watched(range(10**12), "solving"))
        except UnwantedError:
            ended.set()
            raise

    monkeypatch.setattr(route_view, "_quickest", endless)
    user = User(cl.lab(me), is_patient=False)
    routes = user.lab._boxes["routes"]
    assert started.wait(60)
    user.open("Board and pieces")
    assert ended.wait(60)
    assert "outdated" not in routes._dom_classes
    user.click("D3-D4-E3")
    assert "outdated" in routes._dom_classes
    user.open("Routes")
    assert "outdated" not in routes._dom_classes
    user.open("Board and pieces")


def test_clicks_make_no_new_widgets(me):
    """Or the kernel's memory would grow, since ipywidgets keeps each one."""
    user = User(cl.lab(me, view="board"))

    def click_around():
        user.click("D3-D4-E3", "D3-D4-E3")
        user.press("players", "blue", "board", "rules", "pieces")
        return len(ipywidgets.widgets.widget._instances)

    assert click_around() == click_around()


def test_unsaved_work_is_offered_to_the_next_lab(me):
    first = User(cl.lab(me, view="board"))
    first.press("board", "ore")
    first.click("A2")
    first.open("The table")
    first.press("from a real table", "new game")
    first.click("S2")
    assert "An earlier lab" not in User(cl.lab()).text
    first.lab.close()
    second = User(cl.lab())
    assert "An earlier lab left a game unsaved" in second.text
    assert f"Rally after {len(first.lab.game.moves)} moves: red to move" in second.text
    second.press("bring it back")
    assert (second.lab.view, second.lab.game.notes) == ("table", first.lab.game.notes)
    second.press("bring it back")
    assert (second.lab.game, second.lab.racer) == (first.lab.game, first.lab.racer)
    second.download()
    second.lab.close()
    third = User(cl.lab())
    third.press("forget it")
    assert "An earlier lab" not in third.text + User(cl.lab()).text


def test_every_draft_is_offered_with_what_it_holds_and_none_replaces_another(me):
    for cards in (1, 2):
        user = User(cl.lab(me.replace(hand=None), view="board"))
        user.set("ore in the hand", cards)
        user.lab.close()
    user, offered = User(cl.lab()), []
    for press in ("next of 2 drafts", "bring it back", "bring it back"):
        offered.append(int(re.search(r"red has A1-A2-B2, C1-C2-D1, 2 roads, (\d) card", user.text)[1]))
        user.press(press)
    assert offered in ([2, 1, 2], [1, 2, 1])
    assert user.lab.racer.hand["ore"] == offered[2]
    user.press("bring it back")
    assert user.lab.racer.hand["ore"] == offered[1]
    user.lab.close()
    assert "next of 2 drafts" in User(cl.lab()).buttons


@pytest.mark.parametrize(("typed", "cause"), [(1.5, "1.5 is not a whole number"), (25, "0 to 19")])
def test_the_click_after_a_refused_entry_still_tells_of_it(me, typed, cause):
    user = User(cl.lab(me, view="board"))
    user.press("races", "sets a price")
    user.set("New price, in cards", 4)
    user.set("New price, in cards", typed)
    assert re.search(f"{cause}.*the old value was kept", user.click("E1"))
    assert user.is_refused
    assert cause not in user.click("E2")


def test_a_draft_of_another_process_is_offered_only_once_that_has_ended():
    code = (
        "from catan_lab.widgets.lab.drafts import Drafts; d = Drafts(); d.keep('game', 'x'); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert Drafts().left("game") == []
        other.kill()
    assert Drafts().left("game")[0].path.read_text() == "x"


def test_pins_the_route_and_the_buoy_come_back_even_after_forgetting(me):
    first = User(cl.lab(me.replace(rules=SHORT)), is_patient=False)
    first.click("S2", "A2", "B2", "C2")
    first.press("pin yours")
    first.click("S3", "A3", "B3", "C4")
    first.open("Regatta")
    first.click("S8")
    first.set("Tolls paid", 2)
    first.open("Board and pieces")
    first.lab.close()
    second = User(cl.lab())
    second.press("forget it")
    (kept,) = Drafts()._folder.glob("*.toml")
    assert str(kept) in second.text
    assert "An earlier lab" not in User(cl.lab()).text
    second.press("offer the position again", "bring it back")
    routes = {name: " ".join(second.lab.routes[name].tiles) for name in ("yours", "pin 1")}
    assert routes == {"yours": "S3 A3 B3 C4", "pin 1": "S2 A2 B2 C2"}
    assert (second.lab.buoy, second.lab.tolls_paid) == ("S8", 2)


def test_a_game_at_the_table_leaves_the_draft_of_the_position_before(me):
    first = User(cl.lab(me, view="board"), is_patient=False)
    first.set("Seat", 2)
    first.open("The table")
    first.press("from a real table", "new game")
    first.open("Board and pieces")
    assert first.lab.racer.settlements == ()
    first.lab.close()
    second = User(cl.lab(view="board", alone=True))
    second.press("bring it back")
    assert second.lab.racer == me.replace(seat=2)


def test_only_old_drafts_of_ended_labs_go_and_a_locked_folder_is_told(me, monkeypatch, tmp_path):
    running = Drafts()
    running.keep("position", "the oldest")
    for _ in range(MOST_DRAFTS + 3):
        ended = Drafts()
        ended.keep("position", "")
        ended.leave()
    texts = [path.read_text() for path in running._folder.glob("*.toml")]
    assert sorted(texts) == [""] * (MOST_DRAFTS + 1) + ["the oldest"]
    (tmp_path / "a file").touch()
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "a file"))
    user = User(cl.lab(me, view="board"))
    user.set("Seat", 2)
    assert "No draft can be kept" in user.text
    assert user.lab.racer.seat == 2
