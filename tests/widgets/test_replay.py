"""The replay without a browser: what it shows is read from the frames that it sends."""

import json
from collections import Counter

import numpy as np
import plotly.graph_objects as go
import pytest
from support.games import RICH, midgame
from support.replays import hover_texts, saved_frames, trace_named, wasteful_finish

import catan_lab as cl
from catan_lab.board.places import position
from catan_lab.plotting.frames import Frame
from catan_lab.plotting.replay import replay_of


def frames(replay):
    return [Frame(*frame) for frame in replay["frames"]]


def withheld(replay, number):
    """By cause and resource, what each player missed."""
    lines = replay["pool"][Frame(*replay["frames"][number]).withheld]
    return {(line["robber"] or "bank", line["resource"]): line["missed"] for line in lines}


@pytest.fixture(scope="module")
def review():
    return cl.review(wasteful_finish(), builds=False)


def test_a_mistake_is_told_at_the_move_that_made_it(review):
    (mistake,) = review.mistakes.itertuples()
    shown = frames(cl.replay(review.game, review=review)._replay)
    told = {number: frame.sentence for number, frame in enumerate(shown) if "mistake" in frame.events}
    remark = f"A mistake: it costs red {mistake.cost:.1f} turns; better: {mistake.better}."
    assert list(told) == [1]
    assert told[1].startswith(f"{review.game.move_table.sentence[1]} {remark}")


def test_the_chances_are_drawn_by_move_and_the_turning_points_are_marked_and_told(review):
    replay = cl.replay(review.game, review=review)._replay
    _, expected, chances = replay["charts"]
    for move, name, chance in review.chances[["move", "player", "chance"]].itertuples(index=False):
        assert chances["values"][review.game.players.index(name)][move] == pytest.approx(chance, abs=1e-4)
    last = review.table.groupby("player", sort=False).expected.last().replace(np.inf, None)
    assert [line[-1] for line in expected["values"]] == pytest.approx(list(last[list(review.game.players)]), abs=1e-4)
    (point,) = review.turning_points.itertuples()
    (dots,) = chances["dots"]
    assert (dots["x"], dots["y"]) == ([len(review.game.moves)], [pytest.approx(point.after)])
    (frame,) = [frame for frame in frames(replay) if "turning point" in frame.events]
    assert frame.sentence.startswith(point.what)
    assert frame.sentence.endswith(f"blue's chance of winning rises from {point.before:.0%} to 100%.")
    assert replay["events"] == ["toll", "theft", "build", "mistake", "turning point"]


def test_each_way_to_export_keeps_the_review(review, tmp_path):
    view = cl.replay(review.game, review=review, move=2)
    view.save_html(tmp_path / "view.html")
    review.save_html(tmp_path / "review.html")
    review.game.save_html(tmp_path / "game.html", review=review)
    shown = json.loads(json.dumps(view._replay))
    saved = [saved_frames(tmp_path / f"{name}.html") for name in ("view", "review", "game")]
    assert saved == [(shown, 2), (shown, 0), (shown, 0)]


def test_a_replay_leaves_little_in_a_notebook_that_stores_its_widgets():
    view = cl.replay(cl.play("regatta", bots=["sprinter"] * 4, seed=1))
    assert len(json.dumps([view.get_state(), view._repr_mimebundle_()])) < 1e6  # plotly.js alone has 5 MB


def test_the_figure_follows_the_move_and_keeps_what_the_user_adds(tmp_path):
    game = cl.play("rally", seed=3)
    view = cl.replay(game)
    assert isinstance(view.figure, go.FigureWidget)
    view.figure.update_layout(title="Friday").add_scatter(x=np.arange(2.0), y=[0, 1], name="mine")
    view.figure.data = view.figure.data[-1:] + view.figure.data[:-1]  # under the island
    trace_named(view.figure, "red's trail").line.width = 9
    sent = view._styled_map
    for move in (len(game.moves), 40, 0):
        view.move = move
        for name in ("red's trail", "blue's roads", "white's buildings", "orange's car", "robber"):
            drawn, still = trace_named(view.figure, name), trace_named(game.at(move).plot(), name)
            assert drawn.x + drawn.y == pytest.approx(still.x + still.y, abs=1e-3)
    assert view._styled_map == sent  # a step sends nothing
    assert (sent["layout"]["title"]["text"], sent["data"][0]["name"]) == ("Friday", "mine")
    assert [trace["line"]["width"] for trace in sent["data"] if trace.get("name") == "red's trail"] == [9]
    assert "template" not in sent["layout"]  # the page's theme picks it
    view.figure.update_layout(template="plotly_dark")
    view.save_html(tmp_path / "game.html")
    assert saved_frames(tmp_path / "game.html")[0]["map"]["layout"]["template"]["layout"]["font"]["color"] == "#f2f5fa"


def test_hovering_tells_prices_builders_and_what_each_step_cost():
    red = {"at": "A2", "settlements": ["A1-A2-B2"], "roads": ["A2-B2"], "hand": "1 wood 3 brick", "stash": "1 brick"}
    game = midgame("rally", cl.Rules(discount="crossing"), red=red)
    for move in ("drive B2", "road A1-B2"):
        game.play(move)
    told = hover_texts(cl.replay(game, move=2).figure)

    def at(place):
        return [text for point, text in told if point == pytest.approx(position(place), abs=1e-3)]

    prices = "price for red: 6 brick; 3 brick from A1, A2<br>price for blue: 6 brick<br>price for white: 6 brick"
    assert at("B2") == [f"<b>B2</b>: brick 6, 5 pips<br>{prices}"]
    assert at("A1-B2") == ["red's road on A1-B2<br>built in turn 1, move 2"]
    assert at("A1-A2-B2") == ["red's settlement on A1-A2-B2<br>there from the start"]
    assert {text for _, text in told if "paid" in text} == {"red to B2 in turn 1, move 1<br>paid 3 brick"}


def test_a_ships_trail_tells_the_last_toll_paid_on_each_stretch():
    game = cl.play("regatta", seed=1)
    tolls = game.move_table.query("kind == 'sail' and player == @game.winner").tail(9)
    told = {text for _, text in hover_texts(cl.replay(game, move=len(game.moves)).figure)}
    assert {text.split(" in ")[1] for text in told if text.startswith(f"{game.winner} to ")} == {
        f"turn {toll.turn}, move {toll.Index}<br>paid {' '.join(toll.sentence.split()[2:4])}"
        for toll in tolls.itertuples()
    }


def test_the_faint_trail_goes_as_far_as_the_stash_alone_pays():
    def ahead(stash):
        red = {"at": "S2", "hand": "9 ore", "stash": stash}
        view = cl.replay(midgame("rally", red=red, blue={"at": "S1"}))
        told = {text.split()[-1] for _, text in hover_texts(view.figure) if text.startswith("red's stash")}
        return len(trace_named(view.figure, "red's way ahead").x[2:]), told

    assert ahead("1 wool") == (0, set())
    assert ahead("2 wool 5 brick") == (1, {"A2"})
    assert ahead("2 wool 5 brick 9 ?") == (1, {"A2"})  # unknown cards pay for nothing
    assert ahead("2 wool 6 brick") == (3, {"C3"})  # the desert is free
    assert ahead("2 wool 6 brick 11 wood 3 ore 6 grain")[1] == {"E2"}


def test_an_export_that_fails_says_why_and_leaves_no_file(review, tmp_path):
    for game, wrong in ((review.game.at(1), review), (review.game, "yes"), (review.game, True)):
        with pytest.raises(cl.ReadError, match=r"write review=cl.review\(game\)"):
            game.save_html(tmp_path / "game.html", review=wrong)
    for source in (review, cl.replay(review.game)):
        with pytest.raises(cl.CatanError, match="cannot write"):
            source.save_html(tmp_path / "missing" / "game.html")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("blue_corner", "missed"),
    [("D1-D2-E1", [1, 0, 0]), ("D2-D3-E2", [2, 1, 0])],
    ids=["a lone claimant takes what is left", "two claimants get nothing"],
)
def test_a_shortage_is_shown_from_its_roll_to_the_end_of_that_turn(blue_corner, missed):
    red, white = {"cities": ["D3-D4-E3"]}, {"hand": "18 grain"}
    game = midgame(rolled=False, red=red, blue={"settlements": [blue_corner]}, white=white)
    for move in ("roll 4", "end", "roll 2"):  # D3 is grain 4
        game.play(move)
    replay = replay_of(game)
    shortage = {("bank", "grain"): missed}
    assert [withheld(replay, number) for number in range(4)] == [{}, shortage, shortage, {}]
    assert [frame.events for frame in frames(replay)] == [[], ["shortage"], [], []]
    assert replay["pool"][frames(replay)[1].withheld][0]["cause"].startswith("The bank ran short of grain")


def test_a_shortage_that_rests_on_unknown_cards_is_called_a_guess():
    game = midgame(rolled=False, red={"cities": ["D3-D4-E3"]}, white={"hand": "18 grain 2 ?"})
    game.play("roll 4")
    replay = replay_of(game)
    frame = frames(replay)[1]
    assert replay["pool"][frame.withheld][0]["cause"].startswith("By the kit's guess")
    assert replay["pool"][frame.bank] == [game.bank[kind] for kind in replay["resources"]]


@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_what_was_paid_blocked_and_short_adds_up_to_what_the_buildings_produce(variant):
    """In the Regatta, the roll that the robber blocks also sends it home."""
    red = {"cities": ["B1-B2-C2", "D3-D4-E3"], "hand": RICH}
    blue = {"cities": ["D2-D3-E2", "B2-B3-C3"], "hand": RICH}  # that leaves the bank one card of each kind
    rules = cl.Rules(turn_limit=80, hand_limit=95, points=99)
    start = midgame(variant, rules, rolled=False, top={"robber": "B2"}, red=red, blue=blue)
    for move in ("roll 4", "end", "roll 6"):
        start.play(move)
    whole = cl.play_on(start, bots=["random"] * 3, seed=1)
    replay, game, seen, blocked_so_far = replay_of(whole), whole.at(0), Counter(), Counter()
    for number, move in enumerate(whole.moves, 1):
        robber, before = game.robber, [game.player(name) for name in game.players]
        game.play(move)
        if move.kind != "roll":
            continue
        missed = withheld(replay, number)
        seen.update("bank" if cause == "bank" else "robber" for cause, _ in missed)
        for seat, player in enumerate(before):
            corners = [*player.settlements, *player.cities, *player.cities]
            tiles = [
                tile for corner in corners for tile in corner.split("-") if game.board.chips.get(tile) == move.roll
            ]
            paid = Counter(game.player(player.name).hand) - Counter(player.hand)
            blocked = Counter({kind: cards[seat] for (cause, kind), cards in missed.items() if cause == robber})
            short = Counter({kind: cards[seat] for (cause, kind), cards in missed.items() if cause == "bank"})
            assert blocked.total() == tiles.count(robber)
            assert paid + blocked + short == Counter(game.board.resources[tile] for tile in tiles)
            blocked_so_far[seat] += blocked.total()
        assert replay["pool"][Frame(*replay["frames"][number]).bank] == [game.bank[one] for one in replay["resources"]]
    assert set(seen) == {"bank", "robber"}
    seat, most = blocked_so_far.most_common(1)[0]
    assert f"{most} cards blocked so far" in replay["pool"][frames(replay)[-1].rows[seat]]["notes"]


def test_a_try_to_leave_the_desert_shows_its_own_dice_for_that_move_only():
    game = midgame("rally", rolled=False, red={"at": "C3", "hand": "4 grain"})
    for move in ("roll 5", "drive D3 roll 9", "end"):
        game.play(move)
    assert [(frame.roll, frame.tried) for frame in frames(replay_of(game))[1:]] == [(5, None), (5, 9), (5, None)]
