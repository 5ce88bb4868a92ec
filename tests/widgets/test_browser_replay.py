from itertools import combinations_with_replacement

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, command
from support.games import midgame
from support.pictures import pixels
from support.replays import wasteful_finish

import catan_lab as cl
from catan_lab.board.places import position
from catan_lab.board.resources import RESOURCES
from catan_lab.races import race_named

pytestmark = pytest.mark.slow

NAMES = ["<b>x</b>", "=1+1", "</script><i>", "$a$"]
# The page's pixel for a point of a plot.
PIXEL = """(plot, [x, y]) => {
    const {xaxis, yaxis} = plot._fullLayout, {left, top} = plot.getBoundingClientRect();
    return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
}"""
# The parts of a replay that reach past it or past the window, and those that cannot hold what is in them.
STICKS_OUT = """view => {
    const right = Math.min(view.getBoundingClientRect().right, innerWidth);
    const parts = [...view.querySelectorAll("button, input, .main-svg, table, p, .pile, .die, .race, .name")];
    const boxes = [...view.querySelectorAll(".status, thead th, .hand td")];
    return [
        ...parts.filter(part => part.getBoundingClientRect().right > right + 0.5),
        ...boxes.filter(box => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight),
    ].map(part => part.outerHTML);
}"""


def assert_shows(view, game, at):
    expect(view.locator(".counter")).to_contain_text(f"Move {at} of", timeout=PATIENCE)
    expect(view.locator(".sentence")).to_have_text(game.move_table.sentence[at])
    players = [game.at(at).player(name) for name in game.players]
    for row, player in zip(view.locator("tr.hand").all(), players, strict=True):
        cards = [str(player.hand[resource] or "·") for resource in RESOURCES]
        assert row.locator("td").all_text_contents() == [*cards, str(player.points or player.tolls)]
    pictures = race_named(game.variant).pictures
    painted(view)
    for seat, player in enumerate(players):
        if player.at:  # the seat's number on its piece
            spot = pixel(view, pictures.piece_position(player.at, seat))
            numbers = [one.bounding_box() for one in view.locator(f".map text:has(:text-is('{seat + 1}'))").all()]
            centres = [[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in numbers]
            assert pytest.approx(spot, abs=3) in centres


def painted(view):
    view.locator(".race .main-svg").first.wait_for()
    for _ in range(3):  # a new size takes two drawings
        view.evaluate("() => new Promise(requestAnimationFrame)")


def pixel(view, point, plot=".map"):
    return view.locator(f"{plot} .js-plotly-plot").last.evaluate(PIXEL, list(point))


def tooltip(view, point, plot=".map"):
    view.page.mouse.move(*pixel(view, point, plot), steps=2)
    return view.locator(f"{plot} .hoverlayer").last


def in_kernel(page, code):
    run = "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code}).done"
    reply = page.evaluate(run, code)["content"]
    assert reply["status"] == "ok", reply


def lightness(element, colour):
    red, green, blue = element.evaluate(f"one => getComputedStyle(one).{colour}.match(/\\d+/g).slice(0, 3).map(Number)")
    return (red + green + blue) / (3 * 255)


def is_dark(view):
    """Whether the paper is dark. The text and the chart's labels must stand out from it in any case."""
    painted(view)
    paper = lightness(view, "backgroundColor")
    papers = [lightness(view.locator(f"{plot} .main-svg").first, "backgroundColor") for plot in (".map", ".race")]
    assert papers == [paper, paper]
    inks = [lightness(view, "color"), lightness(view.locator(".race text").first, "fill")]
    assert min(abs(ink - paper) for ink in inks) > 0.6
    return paper < 0.5


def piles(element):
    """The cards drawn inside an element, as their pictures' names with the counts beside them."""
    return element.locator(".pile").evaluate_all(
        "piles => piles.map(pile => [pile.querySelector(':has(> svg)').ariaLabel, parseInt(pile.textContent)])"
    )


def open_export(browser, path, **options):
    page = browser.new_page(**options)
    page.goto(path.as_uri())
    return page.locator(".catan-replay")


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
    view.locator(".race").scroll_into_view_if_needed()
    expect(tooltip(view, (60, 0.5), ".race")).to_contain_text("move 60")
    page.mouse.click(*pixel(view, (60, 0.5), ".race"))
    assert_shows(view, game, 60)
    view.get_by_role("slider").fill(str(len(moves) - 3))
    press("Play or pause")
    assert_shows(view, game, len(moves))
    assert view.locator("b, i, .MathJax, mjx-container").count() == 0

    # Python hears of the move, and can set it.
    in_kernel(page, f"assert view.move == {len(moves)} and view.game.winner; view.move = 40")
    assert_shows(view, game, 40)

    # A title and a trace of the user's show at once, stay, and hear of clicks.
    in_kernel(page, "view.figure.update_layout(title='Friday').add_scatter(x=[-3], y=[2.5], mode='text', text='mine')")
    in_kernel(page, "view.figure.data[-1].on_click(lambda _, points, __: points.xs and setattr(view, 'move', 90))")
    expect(view.locator(".map").get_by_text("mine")).to_be_visible()
    view.locator(".map").scroll_into_view_if_needed()
    expect(tooltip(view, (-3, 2.5))).to_contain_text("mine")
    page.mouse.click(*pixel(view, (-3, 2.5)))
    assert_shows(view, game, 90)
    assert [view.locator(".map").get_by_text(text).first.is_visible() for text in ("Friday", "mine")] == [True, True]

    # JupyterLab's theme counts, and not the system's.
    page.emulate_media(color_scheme="dark")
    assert not is_dark(view)
    page.emulate_media(color_scheme="light")
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false", timeout=PATIENCE)
    assert is_dark(view)
    page.set_viewport_size({"width": 360, "height": 800})
    command(page, "application:toggle-left-area")
    page.wait_for_function(f"view => view.offsetWidth > 200 && !({STICKS_OUT})(view).length", arg=view.element_handle())


def test_a_review_adds_its_curve_and_a_jump_to_each_mistake(lab):
    game = wasteful_finish()
    game.save(lab.folder / "wasteful.toml")
    mistake = cl.review(game).mistakes.sort_values("move").iloc[0]
    page = lab.run_cells("import catan_lab as cl\ncl.replay(cl.load('wasteful.toml'), review=True)")
    view = page.locator(".catan-replay")
    view.get_by_role("button", name="Next mistake").click()
    expect(view.locator(".counter")).to_contain_text(f"Move {mistake.move} of")
    expect(view.locator(".sentence")).to_contain_text(f"{mistake.cost:.1f} turns; better: {mistake.better}")
    expect(view.locator(".race").first).to_contain_text("chance of winning", timeout=PATIENCE)
    expect(view.locator(".race").last).to_contain_text("finishing turn")
    expect(view.locator(".winner")).to_have_count(0)
    page.keyboard.press("End")
    expect(view.locator(".chance")).to_have_text(["0%", "100%", "0%"])
    expect(view.locator("tbody:has(.winner) th")).to_have_text("2blue")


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


def test_the_map_fills_the_screen_tells_on_hover_and_keeps_its_zoom(browser, tmp_path):
    game = cl.play("regatta", seed=3, players=NAMES)
    cl.replay(game, move=200).save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html", viewport={"width": 1920, "height": 1080})
    painted(view)

    def tile_width():
        painted(view)
        return pixel(view, (1, 0))[0] - pixel(view, (0, 0))[0]

    whole = tile_width()
    assert 7 * whole > 950
    assert view.locator(".map").get_by_text("B2", exact=True).bounding_box()["height"] > 17
    corner = game.at(200).player(NAMES[2]).settlements[0]
    expect(tooltip(view, position(corner))).to_contain_text(f"{NAMES[2]}'s settlement on {corner}")
    expect(tooltip(view, position("B2"))).to_contain_text(f"B2: {game.board.resources['B2']}")
    shares = [f"{name} : {game.at(200).player(name).tolls / 18:.0%}" for name in NAMES]
    expect(tooltip(view, (200, 0.5), ".race").locator(".legendtext")).to_have_text(shares)
    view.locator(".map [data-title='Zoom in']").click()
    view.page.keyboard.press("End")
    assert tile_width() == pytest.approx(2 * whole, rel=0.01)
    view.locator(".map [data-title='Reset axes']").click()
    assert tile_width() == pytest.approx(whole, rel=0.01)
    view.get_by_role("button", name="Full screen").click()
    expect(view.page.locator(".catan-replay:fullscreen")).to_be_visible()


@pytest.mark.parametrize("variant", ["rally", "regatta"])
def test_stepping_to_a_move_draws_the_same_map_as_opening_there(browser, tmp_path, variant):
    game = cl.play(variant, seed=15)
    middle = 3 * len(game.moves) // 4
    cl.replay(game, move=middle).save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html")
    painted(view)
    opened = view.locator(".map").screenshot()
    for move in (0, len(game.moves), 12, middle - 1, middle):
        view.get_by_role("slider").fill(str(move))
        painted(view)
        if move in (0, middle):
            changed = np.abs(pixels(view.locator(".map").screenshot()) - pixels(opened)).max(axis=2) > 40
            assert changed.any() == (move != middle)


def test_the_animation_shows_the_right_turn_after_any_jump(browser, tmp_path):
    game = cl.play("rally", seed=3, players=NAMES)
    game.animate().write_html(tmp_path / "race.html", auto_play=False)
    page = browser.new_context(offline=True).new_page()
    page.goto((tmp_path / "race.html").as_uri())
    plot, moves = page.locator(".js-plotly-plot"), game.move_table
    rail = page.locator(".slider-rail-touch-rect")
    for share in (0.98, 0.3, 0.8):
        rail.click(position={"x": share * rail.bounding_box()["width"], "y": 10}, force=True)
        turn = plot.evaluate("plot => plot._fullLayout.sliders[0].active")
        expect(plot).to_contain_text(f"Rally: turn {turn}")
        shown = plot.evaluate("plot => Object.fromEntries(plot.data.map(trace => [trace.name, trace.x]))")
        still = game.at(moves[moves.turn == turn].index[-1]).plot()
        for trace in still.select_traces(lambda one: (one.name or "").endswith(("'s car", "'s roads", "robber"))):
            assert trace.showlegend or shown[trace.name] == pytest.approx(list(trace.x), abs=0.006)
    plot.get_by_text("play", exact=True).click(force=True)
    expect(plot).to_contain_text(f"Rally: turn {game.turn}", timeout=PATIENCE)


def test_the_dice_are_every_pair_that_makes_the_total(browser, tmp_path):
    game = midgame(rolled=False)
    for total in range(2, 13):
        game.play(f"roll {total}")
        if total == 7:
            game.play("robber A1")
        game.play("end")
    game.save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html")
    assert view.locator(".die").count() == 0
    pips = "pairs => pairs.map(pair => [...pair.children].map(die => die.querySelectorAll('circle').length))"
    for number, total in game.move_table.roll.dropna().items():
        view.get_by_role("slider").fill(str(number))
        pairs = [list(pair) for pair in combinations_with_replacement(range(1, 7), 2) if sum(pair) == total]
        assert view.locator(".pair").evaluate_all(pips) == pairs
        assert view.locator(".dice").text_content() == f"roll{total}=" + "or" * (len(pairs) - 1)


def test_a_full_table_shows_its_cards_and_what_was_withheld_at_any_width_in_either_theme(browser, tmp_path):
    red = {"cities": ["B1-B2-C2", "D3-E2-E3"], "hand": "19 grain 12 ore", "cards": ["knight", "knight", "?"]}
    blue = {"settlements": ["D2-E1-E2"], "hand": "2 ?", "stash": "3 wood 1 ?"}
    game = midgame("rally", rolled=False, top={"robber": "B2"}, red=red, blue=blue)
    game.play("roll 6")  # B2 is brick 6, and E2 is grain 6
    cl.replay(game, move=1).save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html")
    assert [piles(row) for row in view.locator("tr.hand").all()] == [[["grain", 19], ["ore", 12]], [["unknown", 2]], []]
    assert piles(view.locator(".stash")) == [["wood", 3], ["unknown", 1]]
    assert piles(view.locator(".development")) == [["knight", 2], ["unknown", 1]]
    expect(view.locator("p.block")).to_have_text("The robber on B2 blocked: 1red2")
    expect(view.locator("p.shortage")).to_contain_text("short of grain, and did not pay: 1red22blue1")
    assert piles(view.locator(".withheld")) == [["brick", 2], ["grain", 2], ["grain", 1]]
    expect(view.locator(".bank .shortage")).to_have_text("0")
    # JupyterLab leaves 240 pixels of a window of 360.
    for width, theme in ((240, "light"), (360, "dark"), (600, "light"), (760, "dark"), (1400, "light")):
        view.page.set_viewport_size({"width": width, "height": 700})
        view.page.emulate_media(color_scheme=theme)
        assert (view.evaluate(STICKS_OUT), is_dark(view)) == ([], theme == "dark")
