import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE

import catan_lab as cl
from catan_lab.figures.island import seat_position
from catan_lab.island.resources import RESOURCES
from catan_lab.races import race_named

pytestmark = pytest.mark.slow

NAMES = ["<b>x</b>", "=1+1", "</script><i>", "$a$"]


def assert_shows(view, game, at):
    expect(view.locator(".counter")).to_contain_text(f"Move {at} of", timeout=PATIENCE)
    expect(view.locator(".sentence")).to_have_text(game.move_table.sentence[at])
    players = [game.at(at).player(name) for name in game.players]
    for row, player in zip(view.locator("tr.hand").all(), players, strict=True):
        cards = [str(player.hand[resource] or "·") for resource in RESOURCES]
        assert row.locator("td").all_text_contents() == [*cards, str(player.points or player.tolls)]
    numbers = view.locator(".map").evaluate("plot => plot.data.at(-1)")
    spots = [
        seat_position(player.at, seat, race_named(game.variant).lane_radius)
        for seat, player in enumerate(players)
        if player.at
    ]
    assert [round(x, 3) for x in numbers["x"]] == [round(x, 3) for x, _ in spots]
    assert view.locator(".map .textpoint").count() == len(spots)


def test_the_controls_step_through_a_game_in_jupyterlab(lab):
    game = cl.play("rally", seed=3, players=NAMES)
    moves = game.move_table
    page = lab.run_cells(f"import catan_lab as cl\nview = cl.replay(cl.play('rally', seed=3, players={NAMES}))\nview")
    view = page.locator(".catan-replay")

    def press(name):
        view.get_by_role("button", name=name).click()

    press("Next move")
    assert_shows(view, game, 1)
    for turn in (0, 1):
        press("Next turn")
        assert_shows(view, game, at := moves[moves.turn == turn].index[-1])
    page.keyboard.press("ArrowLeft")
    assert_shows(view, game, at - 1)
    press("Next drive")
    assert_shows(view, game, moves[moves.kind == "drive"].index[0])
    view.get_by_role("slider").fill("25")
    assert_shows(view, game, 25)
    press("Next theft")
    assert_shows(view, game, moves[moves.text.str.contains("steals") & (moves.index > 25)].index[0])
    chart = view.locator(".race")
    chart.click(position={"x": 62 + 290 / 2, "y": 60})
    assert abs(view.get_by_role("slider").evaluate("slider => slider.valueAsNumber") - len(moves) / 2) <= 1
    view.get_by_role("slider").fill(str(len(moves) - 3))
    press("Play or pause")
    assert_shows(view, game, len(moves))
    assert view.locator("b, i, .MathJax, mjx-container").count() == 0

    # Python hears of the move, and can set it.
    code = f"assert view.move == {len(moves)} and view.game.winner; view.move = 40"
    page.evaluate(
        "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code}).done", code
    )
    assert_shows(view, game, 40)


def test_a_review_adds_its_curve_and_a_jump_to_each_slip(lab):
    made = "cl.play('regatta', bots=['planner', 'random', 'sprinter'], seed=1, rules=cl.Rules(laps=1))"
    game = cl.play("regatta", bots=["planner", "random", "sprinter"], seed=1, rules=cl.Rules(laps=1))
    slip = cl.review(game).mistakes.sort_values("move").iloc[0]
    view = lab.run_cells(f"import catan_lab as cl\ncl.replay({made}, review=True)").locator(".catan-replay")
    view.get_by_role("button", name="Next slip").click()
    expect(view.locator(".counter")).to_contain_text(f"Move {slip.move} of")
    expect(view.locator(".sentence")).to_contain_text(f"{slip.cost:.1f} turns; better: {slip.better}")
    expect(view.locator(".race").last).to_contain_text("finishing turn")


def test_the_html_export_plays_offline(browser, tmp_path):
    game = cl.play("regatta", seed=3, players=NAMES)
    game.save_html(tmp_path / "game.html")
    page, errors, requests = browser.new_context(offline=True).new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url[:5]))
    page.goto((tmp_path / "game.html").as_uri())
    view = page.locator(".catan-replay")
    view.get_by_role("button", name="Next toll").click()
    assert_shows(view, game, game.move_table.query("kind == 'sail'").index[0])
    page.keyboard.press("End")
    assert_shows(view, game, len(game.moves))
    assert view.locator("tr.hand th").all_text_contents() == [f"{at}{name}" for at, name in enumerate(NAMES, 1)]
    assert (errors, set(requests) - {"data:"}, page.locator("b, i").count()) == ([], {"file:"}, 0)
